// Which files hold labels as intervals, and in which of their columns.
#pragma once

#include "data/read/read_sheet.h"

namespace tacet {

struct IntervalColumns {
    int start = -1;
    int end = -1;   // It may hold durations. Without one, each interval lasts until the next starts.
    int label = -1; // Without one, the recipe names the class of all intervals.
};

// Finds the columns that the settings state, or else guesses them. Two stated columns are the start and the
// label or, with an interval label, the start and the end. Throws InputError if it cannot.
IntervalColumns interval_columns(const Sheet& intervals, const LayoutSettings& settings);

// Says for each file whether its columns, and for doubtful columns also its path, show that it lists
// intervals.
std::vector<bool> find_interval_files(const std::vector<FileTable>& files);

// Patterns that match the `wanted` paths and none of the `others`, and are as general as that allows.
std::vector<std::string> patterns_for(const std::vector<std::string>& wanted,
                                      const std::vector<std::string>& others);

} // namespace tacet
