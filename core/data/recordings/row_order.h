// Puts rows in the order in which they were recorded, whatever their clock did meanwhile.
#pragma once

#include "data/read/sheet.h"

#include <span>
#include <vector>

namespace tacet {

// Makes one file's `times` run on where a counter wrapped, a day ended or daylight saving did, and returns
// those jumps. A lone stamp that is far from both its neighbours is put between them. With `dates`, the times
// are seconds that were written as dates or times of day.
std::vector<ClockJump> unwrap_clock(std::span<double> times, bool dates);

// The times between `first` and `last` at which a clock with these jumps showed `stamp`, in rising order.
std::vector<double> times_of_stamp(double stamp, std::span<const ClockJump> jumps, double first, double last);

// Sorts rows that were written late, reversed or shuffled, and returns the places in `rows` at which the
// clock starts, or starts again. Rows after a small step back of the clock itself keep their order. `times`
// has an entry for each row of the sheet.
std::vector<int> order_by_time(std::span<int> rows, std::span<const double> times);

} // namespace tacet
