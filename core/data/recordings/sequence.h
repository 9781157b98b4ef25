// The rows of a sheet in the order in which they were recorded, cut into recordings and windows.
#pragma once

#include "data/infer/roles.h"

namespace tacet {

// An unlabelled row is played through a model but never scored. One that is left out is in no recording.
inline constexpr int unlabelled = -1;
inline constexpr int left_out = -2;

// A name for each row: its class, or its group.
struct Codes {
    std::vector<int> of_row;        // Each indexes `names` or is -1. It is empty without such a column.
    std::vector<std::string> names; // They are in natural order.
};

// Reads the names from a column, or from a part of each file's path. One that is renamed to nothing becomes
// -1.
Codes read_codes(const Sheet& sheet, const std::string& source,
                 const std::map<std::string, std::string>& renames = {});

// Gives nothing for "@row" and for no time. A row with no time has that of the row before. The times run on
// where the clock wrapped, and `jumps` gains a list of those places for each file.
std::vector<double> read_times(const Sheet& sheet, const std::string& source,
                               std::vector<std::vector<ClockJump>>* jumps = nullptr);

// A place in `rows` is called a position.
struct Sequence {
    std::vector<int> rows;
    std::vector<int> recordings; // These are first positions. A recording has one file, group and clock.
    double step = 0;             // This is the usual time from row to row, or 0.

    int end_of_recording(std::size_t recording) const {
        return recording + 1 < recordings.size() ? recordings[recording + 1] : static_cast<int>(rows.size());
    }
};

// Leaves out the rows whose label is `left_out`. `labels` is empty for new data; training data is refused if
// its recordings differ in their rates. Knowing the length of the clock's
// tick helps to tell bursts of rows from pauses.
Sequence arrange(const Sheet& sheet, const std::vector<int>& labels, const std::vector<int>& groups,
                 const std::vector<double>& times, double tick_seconds = 0);

} // namespace tacet
