#include "data/recordings/sequence.h"

#include "data/infer/column_names.h"
#include "data/limits.h"
#include "data/read/cells.h"
#include "data/recordings/clock.h"
#include "data/recordings/row_order.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace tacet {
namespace {

// Sorts the names, merges those that are equal, and removes the empty one.
void tidy(Codes& codes) {
    std::vector<std::string> sorted = codes.names;
    std::ranges::sort(sorted, natural_less);
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    std::erase(sorted, "");
    std::unordered_map<std::string, int> places;
    for (const std::string& name : sorted) {
        places.emplace(name, static_cast<int>(places.size()));
    }
    std::vector<int> place_of;
    place_of.reserve(codes.names.size());
    for (const std::string& name : codes.names) {
        place_of.push_back(name.empty() ? -1 : places[name]);
    }
    for (int& code : codes.of_row) {
        code = code < 0 ? -1 : place_of[code];
    }
    codes.names = std::move(sorted);
}

bool all_within(const Column& column, double low, double high) {
    return column.has_dates &&
           std::ranges::none_of(column.cells, [&](double cell) { return cell < low || cell > high; });
}

// The steps from row to row within the recordings from `first` up to `end`, or enough of them.
std::vector<double> steps_of(const Sequence& sequence, const std::vector<double>& times, std::size_t first,
                             std::size_t end) {
    constexpr std::size_t enough_steps = 20'000;
    std::vector<double> steps;
    for (std::size_t recording = first; recording < end && !times.empty(); ++recording) {
        for (int at = sequence.recordings[recording] + 1;
             at < sequence.end_of_recording(recording) && steps.size() < enough_steps; ++at) {
            steps.push_back(times[sequence.rows[at]] - times[sequence.rows[at - 1]]);
        }
    }
    return steps;
}

// Firmware reads at one period, so a model must not be trained on recordings of several.
void check_one_rate(const Sheet& sheet, const Sequence& sequence, const std::vector<double>& times,
                    double tick) {
    std::vector<FileClock> clocks;
    for (std::size_t recording = 0; recording < sequence.recordings.size(); ++recording) {
        if (const std::vector<double> steps = steps_of(sequence, times, recording, recording + 1);
            std::ssize(steps) >= rows_to_see_a_trend) {
            clocks.push_back({sheet.files[sheet.file_of(sequence.rows[sequence.recordings[recording]])].path,
                              measure_clock(steps, tick)});
        }
    }
    std::erase_if(clocks, [](const FileClock& file) { return !file.clock.is_steady(); });
    if (!clocks.empty()) {
        const Clock fastest =
            std::ranges::min(clocks, {}, [](const FileClock& file) { return file.clock.step; }).clock;
        // The mean step of a short recording with jitter or bursts is less certain.
        const bool exact = std::ranges::all_of(
            clocks, [](const FileClock& file) { return file.clock.kind == Clock::Kind::exact; });
        refuse_slow_files(clocks, fastest.step, exact ? 1.1 : 1.4, tick);
    }
}

} // namespace

Codes read_codes(const Sheet& sheet, const std::string& source,
                 const std::map<std::string, std::string>& renames) {
    Codes codes;
    const int found = source.empty() ? -1 : ColumnFinder(sheet).named(source);
    if (found >= 0) {
        const Column& column = sheet.columns[found];
        std::unordered_map<std::uint64_t, int> numbers;
        codes.of_row.reserve(column.cells.size());
        for (const double cell : column.cells) {
            const auto [entry, added] =
                numbers.try_emplace(std::bit_cast<std::uint64_t>(cell),
                                    Column::is_empty(cell) ? -1 : static_cast<int>(codes.names.size()));
            if (added && entry->second >= 0) {
                codes.names.push_back(column.text(cell));
            }
            if (column.overflowed() || codes.names.size() > limits::texts) {
                throw InputError(
                    "\"{}\" has more than {} different values, so it holds neither classes nor groups.",
                    source, limits::texts);
            }
            codes.of_row.push_back(entry->second);
        }
    } else if (path_part(source, "")) {
        for (int file = 0; file < std::ssize(sheet.files); ++file) {
            const std::string part = *path_part(source, sheet.files[file].path);
            codes.of_row.resize(sheet.end_of_file(file),
                                part.empty() ? -1 : static_cast<int>(codes.names.size()));
            if (!part.empty()) {
                codes.names.push_back(part);
            }
        }
    }
    std::set<std::string> removed;
    for (const auto& [from, to] : renames) {
        if (to.empty() && from.size() > 1) {
            removed.insert(folded(from)); // "Rest" is the class "rest", so it goes too.
        }
    }
    for (std::string& name : codes.names) {
        if (const auto renamed = renames.find(name); renamed != renames.end()) {
            name = renamed->second;
        } else if (!removed.empty() && removed.contains(folded(name))) {
            name.clear();
        }
    }
    tidy(codes);
    return codes;
}

std::vector<double> read_times(const Sheet& sheet, const std::string& source,
                               std::vector<std::vector<ClockJump>>* jumps) {
    const int found = source.empty() ? -1 : ColumnFinder(sheet).named(source);
    if (found < 0) {
        const std::vector<int> order = read_codes(sheet, source).of_row;
        return {order.begin(), order.end()};
    }
    const Column& column = sheet.columns[found];
    std::vector<double> times = column.cells;
    const auto is_word = [&](double cell) {
        return std::isnan(cell) && !means_missing(column.texts()[Column::text_number(cell)]);
    };
    if (std::ranges::count_if(times, is_word) * 2 > sheet.rows()) {
        const auto word = std::ranges::find_if(times, is_word);
        throw InputError(
            "{}: cannot read \"{}\" as a time. Use a number or a date such as 2024-03-05 10:00:00.",
            sheet.where(static_cast<int>(word - times.begin())), excerpt(column.text(*word)))
            .fixed_by("time", "Give --time @row if the rows are in order.");
    }
    constexpr double day = 86400;
    if (all_within(column, 0, day)) {
        // A time of day gets its date from another column, if there is one.
        const auto dates = std::ranges::find_if(sheet.columns, [](const Column& other) {
            return other.has_dates &&
                   std::ranges::none_of(other.cells, [](double cell) { return std::fmod(cell, day) > 0; });
        });
        if (dates != sheet.columns.end()) {
            std::ranges::transform(times, dates->cells, times.begin(), std::plus());
        }
    }
    const auto first = std::ranges::find_if(times, [](double time) { return !std::isnan(time); });
    double previous = first == times.end() ? 0 : *first;
    for (double& time : times) {
        previous = time = std::isnan(time) ? previous : time;
    }
    for (int file = 0; file < std::ssize(sheet.files); ++file) {
        const SheetFile& entry = sheet.files[file];
        const std::vector<ClockJump> own =
            unwrap_clock(std::span(times).subspan(entry.first_row, sheet.end_of_file(file) - entry.first_row),
                         column.has_dates);
        if (jumps != nullptr) {
            jumps->push_back(own.empty() ? entry.jumps : own);
        }
    }
    return times;
}

Sequence arrange(const Sheet& sheet, const std::vector<int>& labels, const std::vector<int>& groups,
                 const std::vector<double>& times, double tick_seconds) {
    Sequence sequence;
    std::vector<int>& rows = sequence.rows;
    rows.reserve(sheet.rows());
    const auto group_of = [&](int row) { return groups.empty() ? 0 : groups[row]; };
    for (int file = 0; file < std::ssize(sheet.files); ++file) {
        int begin = static_cast<int>(rows.size());
        for (int row = sheet.files[file].first_row; row < sheet.end_of_file(file); ++row) {
            if (labels.empty() || labels[row] != left_out) {
                rows.push_back(row);
            }
        }
        if (!std::ranges::is_sorted(rows.begin() + begin, rows.end(), {}, group_of)) {
            std::ranges::stable_sort(rows.begin() + begin, rows.end(), {}, group_of);
        }
        for (int end = begin; begin < std::ssize(rows); begin = end) {
            while (end < std::ssize(rows) && group_of(rows[end]) == group_of(rows[begin])) {
                ++end;
            }
            for (const int start : order_by_time(std::span(rows).subspan(begin, end - begin), times)) {
                sequence.recordings.push_back(begin + start);
            }
        }
    }
    if (!labels.empty()) {
        check_one_rate(sheet, sequence, times, tick_seconds);
    }
    sequence.step =
        measure_clock(steps_of(sequence, times, 0, sequence.recordings.size()), tick_seconds).step;
    return sequence;
}

} // namespace tacet
