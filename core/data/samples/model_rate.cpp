#include "data/samples/model_rate.h"

#include "data/infer/column_names.h"

#include <algorithm>
#include <cmath>

namespace tacet {
namespace {

// Sensors run a few per cent off their nominal rates, and phones lose up to a fifth of their rows.
constexpr double same_rate_factor = 1.05;
constexpr double faster_rate_factor = 1.1;
constexpr double slower_rate_factor = 1.25;
constexpr double other_rate_factor = 1.5;

bool within_factor(double ratio, double factor) {
    return ratio < factor && ratio * factor > 1;
}

std::string describe_rates(const InputSpec& input, const RelativeRate& rate, const std::string& source) {
    return rate.row_seconds > 0
               ? fmt::format("The rows of {} come at {:.4g} Hz, and the model takes {:.4g} Hz", source,
                             1 / rate.row_seconds, 1 / (rate.row_seconds * rate.rows))
               : fmt::format("By the column \"{}\", the rows of {} come at {:.3g} times the model's rate",
                             excerpt(input.columns.time), source, rate.rows);
}

} // namespace

bool is_named_like_time(const Column& column) {
    return column.has_dates || name_kind(column.name) == NameKind::time ||
           (mentions_time(column.name) && seconds_per_unit(column.name) > 0);
}

RelativeRate RelativeRate::of(const InputSpec& input, double step, double tick_seconds, bool same_clock) {
    if (!(step > 0)) {
        return {};
    }
    const double model_step = same_clock ? input.columns.time_step.value_or(0) : 0;
    if (model_step > 0 &&
        (within_factor(model_step / step, same_rate_factor) || tick_seconds <= 0 || input.row_seconds <= 0)) {
        return {model_step / step, input.row_seconds * step / model_step};
    }
    const double seconds = step * tick_seconds;
    return {seconds > 0 && input.row_seconds > 0 ? input.row_seconds / seconds : 1, seconds};
}

bool RelativeRate::is_faster() const {
    return rows >= faster_rate_factor;
}

bool RelativeRate::differs_from(const RelativeRate& other) const {
    return !within_factor(rows / other.rows, other_rate_factor);
}

std::optional<Downsampler> match_rate(const InputSpec& input, const RelativeRate& rate,
                                      const std::string& source, Warnings& warnings) {
    if (within_factor(rate.rows, same_rate_factor)) {
        return std::nullopt;
    }
    const std::string rates = describe_rates(input, rate, source);
    if (rate.rows * slower_rate_factor < 1) {
        throw InputError("{}. Record at the model's rate, or train at this one with --rate.", rates);
    }
    if (!rate.is_faster()) {
        warnings.add("{}. They are played as they are.", rates);
        return std::nullopt;
    }
    // The clock's unit may be unknown, so time is counted in the new rows.
    InputSpec lowered = input;
    const double whole = std::round(rate.rows);
    lowered.row_seconds = std::abs(whole - rate.rows) < 0.01 * rate.rows ? whole : rate.rows;
    warnings.add("{}, so it takes one row for every {:.3g}, as its firmware would.", rates,
                 lowered.row_seconds);
    return Downsampler(lowered, 1);
}

} // namespace tacet
