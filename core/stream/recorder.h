// Writes the rows of boards into takes as they arrive, so that a crash or a pulled cable loses nothing.
#pragma once

#include "stream/board.h"
#include "stream/take_folder.h"

#include <QFile>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tacet::stream {

struct TakeRequest {
    std::string label;
    std::string person;
    std::optional<double> seconds; // These count from the first row. Without both, it lasts until finish().
    std::optional<int> rows;       // These are the first board's.
};

// One take. The folder and the boards must outlive it.
class Recorder {
public:
    // Throws InputError for a bad name, or boards that do not fit the folder.
    Recorder(TakeFolder& folder, const std::vector<std::unique_ptr<Board>>& boards, TakeRequest request);

    // Takes what a board's poll() gave. Throws InputError if the board turns out not to fit the folder, and
    // JobError if a file cannot be written. finish() keeps what was written until then.
    void add(std::size_t board, const Batch& batch);

    bool complete() const; // It is as long as was asked, or a board has gone.
    double seconds() const;
    std::int64_t rows() const { return files_[0].rows; }
    std::int64_t dropped_lines() const;
    const TakeRequest& request() const { return request_; }

    // Adds the take to the folder, and returns its files. A take that lacks a board's rows, or has another
    // rate than the folder, is discarded, and there are none.
    std::vector<std::string> finish();

private:
    struct File {
        std::unique_ptr<QFile> file = std::make_unique<QFile>();
        std::vector<std::string> columns;
        std::int64_t rows = 0;
        std::int64_t dropped_before = 0;
    };

    std::vector<TakeColumns> describe(bool roughly) const;
    void begin_file(std::size_t board);
    void append(File& target, std::string_view text);

    TakeFolder& folder_;
    const std::vector<std::unique_ptr<Board>>& boards_;
    TakeRequest request_;
    std::vector<File> files_;
    std::vector<std::string> paths_;
    std::optional<double> start_; // The first row arrived at this steady_seconds().
    double latest_ = 0;
    bool rates_known_ = false;
    bool misfit_ = false;
};

// "board" for a lone one, and otherwise "board1", "board2" and so on.
std::string board_name(std::size_t index, std::size_t count);

} // namespace tacet::stream
