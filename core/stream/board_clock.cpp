#include "stream/board_clock.h"

#include "data/recordings/clock.h"
#include "data/samples/model_rate.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tacet::stream {
namespace {

constexpr std::size_t fewest_clock_steps = 20;
constexpr std::size_t most_clock_steps = 400;

} // namespace

void BoardClock::add(const Sheet& rows, double seconds) {
    add_arrival(rows.rows(), seconds);
    if (stamps_ == 0) {
        named_ = rows.named;
        const auto timed = std::ranges::find_if(rows.columns, is_named_like_time);
        candidate_ = !named_                       ? 0
                     : timed == rows.columns.end() ? -1
                                                   : static_cast<int>(timed - rows.columns.begin());
    }
    if (candidate_ < 0) {
        return;
    }
    const Column& stamps = rows.columns[candidate_];
    stated_tick_ = stated_tick_ > 0 || !named_ ? stated_tick_ : tacet::tick_seconds(stamps, {});
    const std::size_t known_steps = steps_.size();
    for (const double stamp : stamps.cells) {
        add_stamp(stamp);
    }
    if (steps_.size() > known_steps && steps_.size() >= fewest_clock_steps) {
        const Clock clock = measure_clock(steps_, stated_tick_);
        step_ = clock.step;
        regular_ = clock.kind == Clock::Kind::exact || clock.kind == Clock::Kind::jittery;
    }
}

void BoardClock::add_stamp(double stamp) {
    // The first line may have lost its first digits.
    if (std::isnan(stamp) || stamps_++ == 0) {
        return;
    }
    const double step = stamp - std::exchange(stamp_, stamp);
    falls_ += step <= 0 ? 1 : 0;
    if (step >= 0 && steps_.size() < most_clock_steps) {
        steps_.push_back(step);
    }
    constexpr double longest_gap_rows = 1e4; // A longer jump is a garbled stamp.
    if (regular_ && step > 1.75 * step_ && step < longest_gap_rows * step_) {
        missing_rows_ += std::llround(step / step_) - 1;
    }
}

void BoardClock::add_arrival(int rows, double seconds) {
    // After a pause, as when the board was reset, the line starts anew. Its first point is the end of the
    // first burst, so what had piled up before does not count.
    const double pause = std::max(1.0, 5 * arrival_period(true).value_or(HUGE_VAL));
    if (fit_.points == 0 || seconds - fit_.last_seconds > pause) {
        fit_ = {.first_seconds = seconds};
    }
    fit_.last_seconds = seconds;
    fit_.rows += rows;
    const double away = fit_.rows - fit_.mean_rows;
    fit_.mean_rows += away / ++fit_.points;
    fit_.mean_seconds += (seconds - fit_.mean_seconds) / fit_.points;
    fit_.variance += away * (fit_.rows - fit_.mean_rows);
    fit_.covariance += away * (seconds - fit_.mean_seconds);
}

std::optional<double> BoardClock::arrival_period(bool roughly) const {
    const double span = fit_.last_seconds - fit_.first_seconds;
    if (fit_.points < (roughly ? 3 : 5) || span < (roughly ? 0.1 : 1) || !(fit_.covariance > 0)) {
        return std::nullopt;
    }
    // Boards are set to whole rates, which the measurement misses by the jitter of some milliseconds.
    const double rate = fit_.variance / fit_.covariance;
    const double tolerance = rate * std::max(0.001, 0.005 / span);
    for (const double unit : {10.0, 1.0}) {
        if (const double whole = unit * std::round(rate / unit); std::abs(whole - rate) < tolerance) {
            return 1 / whole;
        }
    }
    return 1 / rate;
}

double BoardClock::tick_seconds() const {
    const std::optional<double> period = arrival_period(true);
    const bool rises = named_ || falls_ <= 1 + stamps_ / 1000;
    for (const double tick : {1.0, 1e-3, 1e-6}) {
        if (stated_tick_ == 0 && rises && period && std::abs(step_ * tick / *period - 1) < 0.1) {
            return tick;
        }
    }
    return stated_tick_;
}

int BoardClock::column() const {
    return named_ || tick_seconds() > 0 ? candidate_ : -1;
}

std::optional<double> BoardClock::row_seconds(bool roughly) const {
    const double own = step_ * tick_seconds();
    return own > 0 ? own : arrival_period(roughly);
}

} // namespace tacet::stream
