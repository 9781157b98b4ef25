// Plays live boards through a model: their rows as its firmware would, or their messages as its centre would.
#pragma once

#include "stream/board.h"
#include "stream/classifier.h"

#include <QJsonObject>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tacet::stream {

struct Watched {
    Answers answers;
    std::vector<int> labels; // Each answer has the class that the board said was being done, or -1.
    std::vector<std::string> warnings;
};

// The classifier and the boards must outlive it.
class Watcher {
public:
    // `recipe` is that of the training data.
    Watcher(Classifier& classifier, QJsonObject recipe, const std::vector<std::unique_ptr<Board>>& boards);

    // Takes what a board's poll() gave.
    void add(std::size_t board, const Batch& batch);

    // Returns the answers that are due by this steady_seconds(). Throws InputError if the rows do not fit the
    // model, after which it must not be used.
    Watched answer(double now);

    bool hears_messages() const { return taken_messages_ + refused_messages_ > 0; }
    std::int64_t taken_messages() const { return taken_messages_; }
    std::int64_t refused_messages() const { return refused_messages_; }

private:
    bool start_cutting(double now);
    Sheet lone_rows();
    Sheet joined_rows(double now);
    void classify_heard(double now, Watched& watched);

    Classifier& classifier_;
    QJsonObject recipe_;
    const std::vector<std::unique_ptr<Board>>& boards_;
    std::vector<Batch> waiting_; // Each board has one, with the rows that have not been played.
    std::size_t lead_ = 0;       // The fastest board sets the pace.
    std::optional<double> first_row_;
    std::optional<SampleCutter> cutter_;
    std::optional<double> next_sample_; // The centre classifies at this time.
    std::int64_t taken_messages_ = 0;
    std::int64_t refused_messages_ = 0;
};

} // namespace tacet::stream
