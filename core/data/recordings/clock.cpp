#include "data/recordings/clock.h"

#include "data/infer/column_facts.h"
#include "data/infer/column_names.h"
#include "data/read/times.h"
#include "support/statistics.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>

namespace tacet {
namespace {

double median_step(std::vector<double> steps) {
    return steps.empty() ? 0 : quantile(steps, 0.5);
}

// The steps above `low` and up to `high`.
std::vector<double> steps_within(std::span<const double> steps, double low, double high) {
    std::vector<double> found;
    std::ranges::copy_if(steps, std::back_inserter(found),
                         [&](double step) { return step > low && step <= high; });
    return found;
}

double total_time(const std::vector<double>& steps) {
    return std::accumulate(steps.begin(), steps.end(), 0.0);
}

double mean_step(const std::vector<double>& steps) {
    return steps.empty() ? 0 : total_time(steps) / static_cast<double>(steps.size());
}

// Devices are set to round rates or periods, such as 64 Hz or 30 ms. This gives the nearest of two digits,
// if it lies within `tolerance` as a share of the step.
double round_step(double step, double tolerance) {
    const auto two_digits = [](double value) {
        return parse_number(fmt::format("{:.1e}", value)).value_or(value);
    };
    if (!std::isnormal(step)) {
        return step;
    }
    const double by_period = two_digits(step);
    const double by_rate = 1 / two_digits(1 / step);
    const double nearest =
        std::abs(by_period - step) <= std::abs(by_rate - step) * (1 + 1e-6) ? by_period : by_rate;
    return std::abs(nearest - step) <= tolerance * step ? nearest : step;
}

// Whether most of the time passes in long steps that are alike and frequent. Short takes with pauses between
// them look the same, but their rows are further apart and their pauses longer.
bool comes_in_bursts(std::span<const double> steps, double median, const std::vector<double>& long_steps,
                     double tick) {
    constexpr std::size_t fewest_bursts = 5;
    const double usual = median_step(long_steps);
    const std::vector<double> alike = steps_within(long_steps, usual / 3, usual * 3);
    const double rows_per_burst = static_cast<double>(steps.size()) / static_cast<double>(alike.size());
    return alike.size() >= fewest_bursts && 4 * alike.size() >= 3 * long_steps.size() &&
           total_time(alike) > total_time(steps_within(steps, 0, 3 * median)) &&
           (tick > 0 ? median * tick <= 0.005 && usual * tick <= 1.5 && rows_per_burst <= 128
                     : rows_per_burst <= 12);
}

// A first look at a column spares a pass over all the cells of those that are plainly readings.
bool starts_one_way(const Column& column) {
    constexpr std::size_t enough_rows = 200;
    int rises = 0;
    int falls = 0;
    for (std::size_t row = 1; row < std::min(enough_rows, column.cells.size()); ++row) {
        rises += column.cells[row] > column.cells[row - 1] ? 1 : 0;
        falls += column.cells[row] < column.cells[row - 1] ? 1 : 0;
    }
    return 2 * std::min(rises, falls) <= std::max(rises, falls);
}

} // namespace

Clock measure_clock(std::span<const double> steps, double tick_seconds) {
    constexpr double rough = 0.005;
    constexpr double infinite = std::numeric_limits<double>::max();
    const double median = median_step({steps.begin(), steps.end()});
    // The steps within a burst scatter widely too, but stay well below those between bursts.
    std::vector<double> long_steps = steps_within(steps, 3 * median, infinite);
    const double longest_short =
        std::max(3 * median, long_steps.size() < 8 ? 0 : quantile(long_steps, 0.75) / 4);
    long_steps = steps_within(steps, longest_short, infinite);
    if (!long_steps.empty() && (median == 0 || comes_in_bursts(steps, median, long_steps, tick_seconds))) {
        // The mean is taken over whole bursts, from the start of one to the start of another.
        const double usual = median_step(long_steps);
        const auto is_long = [&](double step) { return step > longest_short; };
        const auto first = std::ranges::find_if(steps, is_long) + 1;
        const auto last = std::find_if(steps.rbegin(), steps.rend(), is_long).base();
        const double step =
            mean_step(steps_within(first < last ? std::span(first, last) : steps, -1, 3 * usual));
        return {Clock::Kind::bursty, round_step(step, rough), usual};
    }
    const std::vector<double> usual = steps_within(steps, 0.5 * median, 1.5 * median);
    if (10 * usual.size() < 7 * steps.size()) {
        const double step = round_step(mean_step(steps_within(steps, -1, 10 * median)), rough);
        return {Clock::Kind::irregular, step, step};
    }
    const bool exact = steps_within(usual, 0.999 * median, 1.001 * median).size() == usual.size();
    const double step = round_step(mean_step(usual), exact ? 1e-5 : rough);
    return {exact ? Clock::Kind::exact : Clock::Kind::jittery, step, step};
}

void refuse_slow_files(const std::vector<FileClock>& files, double step, double tolerance,
                       double tick_seconds) {
    std::vector<std::string> slow;
    double slowest = 0;
    for (const auto& [path, clock] : files) {
        if (clock.is_steady() && clock.step > tolerance * step) {
            slow.insert(slow.end(), slow.empty() || slow.back() != path ? 1 : 0, path);
            slowest = std::max(slowest, clock.step);
        }
    }
    if (slow.empty()) {
        return;
    }
    if (tick_seconds == 0) {
        throw InputError("No one rate fits all the recordings. The clock of {} steps by up to {:.4g}, and "
                         "that of others by {:.4g}.",
                         listed(slow, 5), slowest, step)
            .fixed_by(
                "rate",
                "Give --time-unit and the slowest --rate, or --time @row if the clock does not matter.");
    }
    const double rate = 1 / (slowest * tick_seconds);
    throw InputError("No one rate fits all the recordings. The rate of {} is as low as {:.4g} Hz, where the "
                     "rest come at {:.4g} Hz.",
                     listed(slow, 5), rate, 1 / (step * tick_seconds))
        .fixed_by("rate", fmt::format("Give --rate {:.4g}, or leave the slow files out with --files.", rate));
}

double tick_seconds(const Column& column, const Recipe& recipe) {
    if (column.has_dates) {
        return 1;
    }
    for (const std::string& name : {recipe.layout.time_unit, column.unit, column.name}) {
        if (const double stated = seconds_per_unit(name); stated > 0) {
            return stated;
        }
    }
    if (const double tick = epoch_tick(column.cells); tick > 0) {
        return tick;
    }
    // Clocks of smaller units step by whole numbers, so one that steps by small fractions counts seconds.
    constexpr std::size_t enough_steps = 200;
    std::vector<double> rises;
    for (std::size_t row = 1; row < column.cells.size() && rises.size() < enough_steps; ++row) {
        if (const double step = column.cells[row] - column.cells[row - 1]; step > 0) {
            rises.push_back(step);
        }
    }
    const double step = mean_step(rises);
    return step > 0.0009 && step < 0.21 ? 1 : 0;
}

double tick_seconds(const Sheet& sheet, const std::string& time, const Recipe& recipe) {
    const int column = time.empty() ? -1 : ColumnFinder(sheet).named(time);
    return column < 0 ? 0 : tick_seconds(sheet.columns[column], recipe);
}

bool holds_times(const Column& column, const ColumnFacts& facts) {
    return (column.has_dates && !facts.is_text()) || name_kind(column.name) == NameKind::time ||
           (mentions_time(column.name) && facts.rises > 0 && facts.falls * 10 <= facts.rises);
}

int find_clock(const Sheet& sheet, const std::function<bool(int column)>& is_free) {
    int named = -1;
    int running = -1;
    ColumnFacts best;
    for (int index = 0; index < std::ssize(sheet.columns); ++index) {
        const Column& column = sheet.columns[index];
        if (!is_free(index) || !(column.has_dates || mentions_time(column.name) ||
                                 (named < 0 && running < 0 && starts_one_way(column)))) {
            continue;
        }
        // The finest clock wins, so a time of day beats its date.
        if (const ColumnFacts facts = examine(column); holds_times(column, facts)) {
            if (!facts.is_text() && (facts.distinct > best.distinct ||
                                     (facts.distinct == best.distinct && facts.blocks > 2 * best.blocks))) {
                named = index;
                best = facts;
            }
        } else if (running < 0 && runs_one_way(sheet, facts) &&
                   name_kind(column.name) != NameKind::row_number &&
                   (!numbers_rows(sheet, index, facts) || epoch_tick(column.cells) > 0)) {
            running = index;
        }
    }
    return named >= 0 ? named : running;
}

int clock_column(const Sheet& sheet, const Recipe& recipe) {
    if (recipe.time.starts_with('@') || sheet.rows() == 0) {
        return -1;
    }
    const int stated = recipe.time.empty() ? -1 : ColumnFinder(sheet).single(recipe.time);
    const int found = stated >= 0 ? stated : find_clock(sheet, [](int) { return true; });
    // With no header, a clock that counts whole seconds looks like the numbers of the rows.
    return found < 0 && !sheet.named && numbers_rows(sheet, 0, examine(sheet.columns[0])) ? 0 : found;
}

} // namespace tacet
