// Puts the rows of devices with their own clocks on one grid of times. No row of the result depends on a
// reading from after its own time.
#pragma once

#include "data/recordings/clock.h"

namespace tacet {

// An unbroken run of one device's rows, in order of time. It is empty if the device took no part.
struct Track {
    std::vector<int> rows;     // These are rows of the device's sheet.
    std::vector<double> times; // There is one for each row, in a unit that all devices share.
    Clock clock;
    double longest_gap = 0; // A reading stands in for later ones for at most this long.
};

struct TimeGrid {
    std::vector<double> times;
    std::vector<int> breaks; // The recording starts, or starts again, at these indexes of `times`.

    // For each track and each time, this is the index of the latest reading, or -1 in a gap.
    std::vector<std::vector<int>> latest;
};

// Delays the rows of each burst so that they follow one another at the clock's mean step.
void spread_bursts(Track& track);

// Gives a time every `step`. Times at which all tracks are in a gap are left out, and with `break_at_gaps`
// also those at which any is. More than `most_rows` is an InputError.
TimeGrid make_grid(std::span<const Track> tracks, double step, bool break_at_gaps, std::int64_t most_rows);

// Appends, for each of the grid's times, the mean of the readings of `column` since the time before, rounded
// to whole multiples of 1 / `scale` unless that is 0. After a break, or where there is no new one, it is the
// latest reading. `latest` is the track's entry in the grid, and `missing` lists the numbers that mean no
// reading.
void append_averaged(const Column& column, const Track& track, const TimeGrid& grid,
                     std::span<const int> latest, double scale, std::span<const double> missing,
                     std::vector<double>& cells);

// What is kept of the rows at the data's own rate when that is lowered, so that answers are scored on them
// all.
struct OwnRows {
    Column labels; // It has no name and no cells if the labels come from the paths.
    std::vector<int>
        firsts; // Row R of the result stands for the own rows from firsts[R] up to firsts[R + 1].
    double row_seconds = 0;

    // Adds the rows of the only track of a grid whose times are `step` apart. `label` may name no column.
    void add(const Sheet& sheet, const std::string& label, const Track& track, const TimeGrid& grid,
             double step);
};

// The smallest power of ten that makes all of the column's numbers whole, or 0 if none up to 10^9 does.
double decimal_scale(const Column& column);

} // namespace tacet
