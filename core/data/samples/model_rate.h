// Compares the rate of new rows with a model's, and decides whether they are played, lowered or refused.
#pragma once

#include "data/read/sheet.h"
#include "data/samples/downsampler.h"

#include <optional>
#include <string>

namespace tacet {

// A stream must be judged before its values show anything.
bool is_named_like_time(const Column& column);

// The rate of new rows beside a model's.
struct RelativeRate {
    double rows = 1;        // This many come in the time of one of the model's.
    double row_seconds = 0; // This is their period, or 0 if the clock's unit is unknown.

    // For rows that lie `step` apart on a clock whose tick lasts `tick_seconds`, which is 0 if it is unknown.
    // With `same_clock`, it is the column that the model was trained with.
    static RelativeRate of(const InputSpec& input, double step, double tick_seconds, bool same_clock);

    bool is_faster() const;
    bool
    differs_from(const RelativeRate& other) const; // It does so by more than jitter and lost rows explain.
};

// Returns nothing if every row is to be played. Throws InputError if the rows of `source` are too slow.
std::optional<Downsampler> match_rate(const InputSpec& input, const RelativeRate& rate,
                                      const std::string& source, Warnings& warnings);

} // namespace tacet
