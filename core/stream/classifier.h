// A trained model of either kind, played over sample after sample as its firmware would be.
#pragma once

#include "data/samples/new_data.h"
#include "federated/model.h"
#include "gating/model/replay.h"
#include "support/progress.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tacet::stream {

// A federated model fills only the trace's answers, and has scores of its own.
struct Answers {
    gating::Trace trace;
    std::vector<std::uint32_t> tree_scores; // A floating-point model has none.

    std::size_t size() const { return trace.answers.size(); }
};

class Classifier {
public:
    // The model must outlive it. Both throw InputError for a model that no firmware can follow.
    explicit Classifier(const gating::GatedModel& model);
    explicit Classifier(const federated::FederatedModel& model);
    Classifier(const Classifier&) = delete;
    Classifier& operator=(const Classifier&) = delete;

    const InputSpec& input() const { return gated_ != nullptr ? gated_->input : tree_->input; }
    const std::vector<std::string>& classes() const {
        return gated_ != nullptr ? gated_->classes : tree_->classes;
    }
    const gating::GatedModel* gated() const { return gated_; } // It is null for a federated model.

    // Every sample that is cut with these options must be played, in order.
    SampleOptions sample_options();
    Answers play(const Samples& samples, const Progress& progress = {});

    // For flashed devices, with this as their centre. hear() returns whether a device of this model sent the
    // message, and classify_heard() ends a sample.
    bool hear(std::span<const std::uint8_t> message);
    void classify_heard(Answers& answers);

    // These tell of one answer.
    std::string name(const Answers& answers, std::size_t place) const; // It may be "unknown".
    std::vector<std::int64_t> scores(const Answers& answers, std::size_t place) const;
    std::vector<double> probabilities(const Answers& answers, std::size_t place) const;
    std::vector<std::string> alarms(const Answers& answers, std::size_t place) const; // These started there.

private:
    const gating::GatedModel* gated_ = nullptr;
    const federated::FederatedModel* tree_ = nullptr;
    std::optional<gating::Runner> runner_;
    std::optional<federated::Predictor> predictor_;
    std::vector<gating::RowFacts> facts_; // Each sample that waits to be played has one for each device.
    std::vector<std::uint8_t> heard_;     // Each device has a 1 if it was heard in this sample.
};

} // namespace tacet::stream
