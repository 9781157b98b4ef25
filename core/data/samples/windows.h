// Cutting recordings into samples. A sample is a window of one row or more. Windows run on through a
// recording whatever its labels say, as they do on a device.
#pragma once

#include "data/recordings/table.h"

namespace tacet {

// Tells a pause in a recording from the ordinary step between rows.
class PauseFinder {
public:
    // `step` is the usual time from row to row. With 0, there are no pauses.
    explicit PauseFinder(double step) : step_(step) {}

    // Takes the time from each row to the next, in order.
    bool is_pause(double elapsed);

private:
    double step_;
    int rows_at_same_time_ =
        1; // A coarse clock or a burst gives several rows about one time, and then jumps.
};

struct Windows {
    std::vector<int> starts; // The first position of each window.
    std::vector<int> breaks; // The windows that begin a recording or follow a pause.

    // Adds the window, if any, that ends at `position`, which is row `run` (from 1) since the last break.
    void add_row(int position, std::int64_t run, int length, int stride) {
        if (run == length) {
            breaks.push_back(static_cast<int>(starts.size()));
        }
        if (run >= length && (run - length) % stride == 0) {
            starts.push_back(position - length + 1);
        }
    }
};

// The positions that begin a recording or follow a pause. `times` are those of the sheet's rows, or empty.
std::vector<int> find_run_starts(const Sequence& sequence, const std::vector<double>& times);

// No window crosses the end of a recording or a pause.
Windows cut_windows(const Sequence& sequence, const std::vector<double>& times, int length, int stride);

struct WindowLabels {
    std::vector<int>
        labels; // The commonest of each window's rows, even `unlabelled`. A tie goes to the last seen.
    std::vector<int> ages; // As in Dataset.
};

WindowLabels label_windows(std::span<const int> rows, const Codes& labels, std::span<const int> starts,
                           int length);

// Fills in `table.classes` and the samples of `table.sequence`. `labels` and `times` are those of the sheet's
// rows.
void cut_samples(Table& table, const Codes& labels, const std::vector<int>& group_of_recording,
                 const std::vector<double>& times);

} // namespace tacet
