// What a column of times says about when and how often its device took readings.
#pragma once

#include "data/infer/column_facts.h"
#include "data/read/sheet.h"
#include "data/recipe.h"

#include <algorithm>
#include <functional>
#include <span>

namespace tacet {

// Times are in ticks, which are whatever the column counts.
struct Clock {
    enum class Kind {
        exact,     // Every step is the same, apart from dropped rows.
        jittery,   // The steps scatter around one value.
        bursty,    // Rows were stamped in batches as they arrived, or by a clock too coarse to part them.
        irregular, // Rows come when something happens.
    };

    Kind kind = Kind::exact;
    double step = 0;    // The mean time from row to row, without pauses. It is 0 if time never advances.
    double longest = 0; // The longest step that is still usual, such as that between two bursts.

    bool is_steady() const { return kind != Kind::irregular && step > 0; }

    // A step longer than this is a pause in the recording.
    double pause() const { return 10 * step + longest; }
};

struct FileClock {
    std::string path;
    Clock clock;
};

// Throws an InputError that names the files whose steady step is longer than `step` by over `tolerance`
// times.
void refuse_slow_files(const std::vector<FileClock>& files, double step, double tolerance,
                       double tick_seconds);

// The time from the first row of a file or a sensor to its last.
struct Period {
    double begin = Column::empty; // Both are in seconds if the unit is known, and NaN without a clock.
    double end = Column::empty;
    bool absolute = false; // The clock tells the date or the time of day, not just the time since a start.

    bool overlaps(const Period& other) const {
        return 2 * (std::min(end, other.end) - std::max(begin, other.begin)) >
               std::min(end - begin, other.end - other.begin);
    }
};

// `steps` are the times from each row to the next, in order. `tick_seconds` is 0 if it is unknown.
Clock measure_clock(std::span<const double> steps, double tick_seconds);

// The length of one tick in seconds, or 0 if it is unknown. It comes from dates, the recipe, the column's
// unit or name, values that can only be times since 1970, or steps that are small fractions.
double tick_seconds(const Column& column, const Recipe& recipe);

// The same for the column named `time`, which need not be one.
double tick_seconds(const Sheet& sheet, const std::string& time, const Recipe& recipe);

// Whether the column holds dates, or is named like a time.
bool holds_times(const Column& column, const ColumnFacts& facts);

// The free column that holds the finest times, or else the first that runs one way from row to row, or -1.
int find_clock(const Sheet& sheet, const std::function<bool(int column)>& is_free);

// The column that the recipe states or else that find_clock() finds, for joining and labelling, or -1.
int clock_column(const Sheet& sheet, const Recipe& recipe);

} // namespace tacet
