// Dates and clocks, as seconds.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace tacet {

// Reads a date, a clock or both, as seconds since 1970. 01/02/2024 is either of two days, so every date of
// that form gives a stand-in, for settle_date() once the whole column is known.
std::optional<double> parse_time(std::string_view text);

// The seconds in a tick, if the first number among the cells can only be a time since 1970, or else 0.
double epoch_tick(std::span<const double> cells);

// A date whose day and month could be either way round.
struct OpenDate {
    int first;
    int second;
    int year;
    double seconds; // These count from midnight.
};

// Returns nothing unless `time` is a stand-in.
std::optional<OpenDate> open_date(double time);
std::optional<double> settle_date(const OpenDate& date, bool day_first);

} // namespace tacet
