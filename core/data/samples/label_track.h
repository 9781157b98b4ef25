// The truth beneath a replay: the labelled rows at the data's own rate, and the row from which each answer
// stands. Rows are numbered from 0, on through all stretches.
#pragma once

#include "data/samples/dataset.h"

#include <cstdint>
#include <span>
#include <vector>

namespace tacet {

struct LabelTrack {
    // Rows of one label within one stretch. The label is -1 for unlabelled rows, and past the last class for
    // one that the model lacks.
    struct Run {
        int label = -1;
        int stretch = 0;
        std::int64_t first = 0;
        std::int64_t end = 0;
    };

    double row_seconds = 0; // It is 0 if the period is unknown.
    int window_rows = 1;    // A window spans this many rows...
    bool has_gaps = false;  // ...and some rows are in no window.

    std::vector<Run> runs;
    std::vector<Stretch> stretches;        // These count answers.
    std::vector<std::int64_t> answer_rows; // Each answer stands from this row on.

    // `input` is the model's, and `own_row_seconds` is the period of the rows that will be added.
    LabelTrack(const InputSpec& input, double own_row_seconds);

    // Call these in the order of time. An answer stands for the rows that are added after it, of which the
    // first is the last row of its window.
    void begin_stretch();
    void add_rows(int label, std::int64_t count);
    void add_answer();

    std::int64_t rows() const { return runs.empty() ? 0 : runs.back().end; }
};

// `samples` were played in this order, and `stretches` count places among them.
LabelTrack label_track(const Dataset& data, std::span<const int> samples, std::span<const Stretch> stretches);

} // namespace tacet
