// The rate of a board's rows: by its own clock if it prints one, and otherwise by their arrival.
#pragma once

#include "data/read/sheet.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace tacet::stream {

class BoardClock {
public:
    // The last of the rows arrived at `seconds`.
    void add(const Sheet& rows, double seconds);

    // This is known after some dozens of rows or about a second. With `roughly`, it gives what there is.
    std::optional<double> row_seconds(bool roughly = false) const;

    // The column of the board's own clock, or -1. Without names, it is a first column that keeps time with
    // the computer.
    int column() const;
    double tick_seconds() const; // It is 0 unless there is such a column and its unit is known.

    std::int64_t missing_rows() const { return column() < 0 ? 0 : missing_rows_; }

private:
    // A straight line through the points (rows so far, arrival). Counting rows for a second, in contrast, is
    // off by a whole burst.
    struct Fit {
        double points = 0;
        double first_seconds = 0;
        double last_seconds = 0;
        double rows = 0;
        double mean_rows = 0;
        double mean_seconds = 0;
        double variance = 0; // Both are sums over the points.
        double covariance = 0;
    };

    void add_arrival(int rows, double seconds);
    void add_stamp(double stamp);
    std::optional<double> arrival_period(bool roughly) const;

    Fit fit_;
    int candidate_ = -1; // This column may be a clock.
    bool named_ = false;
    double stated_tick_ = 0;
    std::vector<double> steps_; // These are its first steps,
    double step_ = 0;           // and this is the usual one.
    bool regular_ = false;
    double stamp_ = Column::empty;
    std::int64_t stamps_ = 0;
    std::int64_t falls_ = 0;
    std::int64_t missing_rows_ = 0;
};

} // namespace tacet::stream
