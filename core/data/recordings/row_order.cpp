#include "data/recordings/row_order.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tacet {
namespace {

constexpr double hour_seconds = 3600;

// The longest of the last few steps forwards, which for rows in bursts is that between two bursts.
double longest_recent_step(std::span<const double> earlier) {
    constexpr std::size_t recent_rows = 32;
    const auto recent = earlier.last(std::min(earlier.size(), recent_rows));
    std::array<double, 2> longest{};
    for (std::size_t at = 1; at < recent.size(); ++at) {
        longest[1] = std::max(longest[1], recent[at] - recent[at - 1]);
        std::ranges::sort(longest, std::greater());
    }
    return longest[1] > 0 && longest[0] > 10 * longest[1] ? longest[1] : longest[0]; // The longer is a pause.
}

// The amount by which the clock wrapped, if adding it makes the step from `before` to `stamp` a usual one.
double wrap_size(double before, double stamp, double next, double step, bool dates) {
    // Counters have 16, 24 or 32 bits, and a sketch may divide micros() or millis() before it prints them.
    static constexpr std::array counters{0x1p16, 0x1p24, 0x1p31, 0x1p32, 0x1p32 / 1e3, 0x1p32 / 1e6};
    static constexpr std::array dials{hour_seconds, 12 * hour_seconds, 24 * hour_seconds};
    constexpr double fewest_steps = 100; // A shorter turn could be a take that was started again.
    const auto fits = [&](double size) { return std::abs(stamp + size - before) <= 3 * step; };
    if (dates && stamp > 24 * hour_seconds) {
        // Everywhere, daylight saving ends by going back to a whole hour between 23:00 and 03:00.
        const double after_eleven = std::fmod(stamp + hour_seconds, 24 * hour_seconds);
        const bool at_night =
            after_eleven < 5 * hour_seconds && std::fmod(after_eleven, hour_seconds) <= 3 * step;
        // After two rows that were merely swapped, the next is later than both.
        return at_night && fits(hour_seconds) && stamp + hour_seconds >= before && next <= before
                   ? hour_seconds
                   : 0;
    }
    for (const double size : dates ? std::span<const double>(dials) : std::span<const double>(counters)) {
        if (fits(size) && size >= (dates ? 12 : fewest_steps) * step && before < size + 2 * hour_seconds) {
            return size;
        }
    }
    return 0;
}

enum class StepBack { late_rows, set_back, restart };

// Tells why a clock went back. `reached` holds the latest time so far for each row since the clock started,
// and `later` the times of the rows from the step on.
StepBack judge_step_back(std::span<const double> reached, std::span<const double> later) {
    constexpr std::ptrdiff_t most_late_rows = 256;
    constexpr std::ptrdiff_t fewest_set_back = 8; // Fewer rows were merely overtaken on their way.
    constexpr std::ptrdiff_t shortest_take = 5;
    constexpr double pause_steps = 20;
    std::ptrdiff_t count = 1;
    while (count < std::ssize(later) && later[count] >= later[count - 1] && later[count] < reached.back()) {
        ++count;
    }
    const double last = later[count - 1];
    const double span = reached.back() - reached.front();
    // Late rows fill a hole. A clock that was restarted or set back covers the same times again.
    const bool again =
        2 * (std::ranges::upper_bound(reached, last) - std::ranges::lower_bound(reached, later[0])) >= count;
    const bool apart = reached.front() - last > pause_steps * span / static_cast<double>(reached.size());
    const bool far = std::ssize(reached) >= shortest_take && 2 * (reached.back() - later[0]) > span;
    if (count > most_late_rows || (far && (again || apart) && (count > 1 || later.size() == 1))) {
        return StepBack::restart;
    }
    return again && count >= fewest_set_back ? StepBack::set_back : StepBack::late_rows;
}

} // namespace

std::vector<ClockJump> unwrap_clock(std::span<double> times, bool dates) {
    std::vector<ClockJump> jumps;
    double offset = 0;
    for (std::size_t at = 1; at < times.size(); ++at) {
        const double stamp = times[at];
        const double before = times[at - 1] - offset;
        const double next = times[std::min(at + 1, times.size() - 1)];
        times[at] += offset;
        if (stamp >= before && next >= stamp) {
            continue;
        }
        const double step = longest_recent_step(times.first(at));
        if (const double size = stamp < before ? wrap_size(before, stamp, next, step, dates) : 0; size > 0) {
            offset += size;
            times[at] += size;
            jumps.push_back({times[at], size});
        } else if (!jumps.empty() && std::abs(times[at] - jumps.back().size - times[at - 1]) <= 3 * step) {
            times[at] -= jumps.back().size; // This row was stamped before the jump, and written after it.
        } else if (step > 0 && std::abs(stamp - before) > 30 * step && next - before > 1.5 * step &&
                   next - before <= 3 * step) {
            times[at] = offset + (before + next) / 2;
        }
    }
    // A log may start before its clock is set, and end in the middle of a stamp.
    if (constexpr std::size_t fewest_rows = 10; times.size() >= fewest_rows) {
        constexpr double far_steps = 1000;
        const std::size_t last = times.size() - 1;
        const double step = (times[last - 1] - times[1]) / static_cast<double>(last - 2);
        if (step > 0 && times[1] - times[0] > far_steps * step * static_cast<double>(last)) {
            times[0] = times[1] - step;
        }
        if (step > 0 && times[last] < times[1] - far_steps * step) {
            times[last] = times[last - 1] + step;
        }
    }
    return jumps;
}

std::vector<double> times_of_stamp(double stamp, std::span<const ClockJump> jumps, double first,
                                   double last) {
    std::vector<double> times;
    double time = stamp;
    for (std::size_t part = 0; part <= jumps.size(); ++part) {
        if (time >= (part == 0 ? first : jumps[part - 1].time) &&
            (part == jumps.size() ? time <= last : time < jumps[part].time)) {
            times.push_back(time);
        }
        time += part < jumps.size() ? jumps[part].size : 0;
    }
    return times;
}

std::vector<int> order_by_time(std::span<int> rows, std::span<const double> times) {
    const auto time_of = [&](int row) { return times[row]; };
    std::vector<int> starts{0};
    if (times.empty() || std::ranges::is_sorted(rows, {}, time_of)) {
        return starts;
    }
    std::vector<double> keys(rows.size());
    std::ranges::transform(rows, keys.begin(), time_of);
    int back = 0;
    int forward = 0;
    for (std::size_t at = 1; at < keys.size(); ++at) {
        back += keys[at] < keys[at - 1] ? 1 : 0;
        forward += keys[at] > keys[at - 1] ? 1 : 0;
    }
    // A clock that goes back so often belongs to rows that are reversed or shuffled.
    const bool shuffled = back > forward / 4;
    std::vector<double> reached = keys;
    StepBack cause = StepBack::late_rows;
    for (int at = 1; !shuffled && at < std::ssize(keys); ++at) {
        if (times[rows[at]] < times[rows[at - 1]]) {
            cause = judge_step_back(std::span(reached).subspan(starts.back(), at - starts.back()),
                                    std::span(keys).subspan(at));
            if (cause == StepBack::restart) {
                starts.push_back(at);
                continue;
            }
        }
        reached[at] = std::max(reached[at - 1], keys[at]);
        keys[at] = cause == StepBack::set_back ? reached[at] : keys[at];
    }
    std::vector<int> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t take = 0; take < starts.size(); ++take) {
        std::ranges::stable_sort(order.begin() + starts[take],
                                 take + 1 < starts.size() ? order.begin() + starts[take + 1] : order.end(),
                                 {}, [&](int at) { return keys[at]; });
    }
    std::ranges::transform(order, order.begin(), [&](int at) { return rows[at]; });
    std::ranges::copy(order, rows.begin());
    return starts;
}

} // namespace tacet
