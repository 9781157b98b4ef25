#include "data/samples/windows.h"

#include "data/recordings/labels.h"
#include "data/recordings/resample.h"

namespace tacet {
namespace {

constexpr double pause_steps = 10;

// Renumbers `codes` so that every name is in use, and returns the names that were not.
std::vector<std::string> keep_used(std::vector<int>& codes, std::vector<std::string>& names) {
    std::vector<int> places = count_codes(codes, names.size());
    std::vector<std::string> used;
    std::vector<std::string> unused;
    for (std::size_t code = 0; code < names.size(); ++code) {
        (std::exchange(places[code], static_cast<int>(used.size())) > 0 ? used : unused)
            .push_back(names[code]);
    }
    for (int& code : codes) {
        code = code == unlabelled ? code : places[code];
    }
    names = std::move(used);
    return unused;
}

void count_group_rows(Table& table, const Codes& labels, const std::vector<int>& group_of_recording) {
    const Sequence& sequence = table.sequence;
    std::vector<ClassCounts>& counts = table.samples.group_rows;
    for (std::size_t recording = 0; recording < sequence.recordings.size(); ++recording) {
        const int group = group_of_recording[recording];
        counts.resize(std::max<int>(static_cast<int>(counts.size()), group + 1));
        for (int position = sequence.recordings[recording]; position < sequence.end_of_recording(recording);
             ++position) {
            if (const int label = labels.of_row[sequence.rows[position]]; label != unlabelled) {
                ++counts[group][label];
            }
        }
    }
}

// `classes` gives the table's class for each of the names in `labels`.
RowLabels label_rows(const Table& table, const Codes& labels, const std::vector<int>& classes) {
    const auto class_of = [&](int row) {
        return labels.of_row[row] < 0 ? unlabelled : classes[labels.of_row[row]];
    };
    const std::vector<int>& rows = table.sequence.rows;
    RowLabels found{std::vector<int>(rows.size())};
    std::ranges::transform(rows, found.of_position.begin(), class_of);
    if (!table.sheet->layout || table.sheet->layout->own.firsts.empty()) {
        return found;
    }
    const OwnRows& own = table.sheet->layout->own;
    // Each row that was kept is the first of those that it stands for, which tells the class of its code.
    const Codes codes = own.labels.name != table.roles.label
                            ? Codes()
                            : read_codes({.columns = {own.labels},
                                          .lines = std::vector<int>(own.labels.cells.size()),
                                          .files = {{}}},
                                         own.labels.name, table.recipe.label_names());
    std::vector<int> class_of_code(codes.names.size(), unlearnt_label);
    for (const int row : rows) {
        if (!codes.of_row.empty() && own.firsts[row] < own.firsts[row + 1] &&
            codes.of_row[own.firsts[row]] >= 0) {
            class_of_code[codes.of_row[own.firsts[row]]] = class_of(row);
        }
    }
    found.own_firsts.push_back(0);
    for (const int row : rows) {
        for (int each = own.firsts[row]; each < own.firsts[row + 1]; ++each) {
            found.own.push_back(codes.of_row.empty()     ? class_of(row)
                                : codes.of_row[each] < 0 ? unlabelled
                                                         : class_of_code[codes.of_row[each]]);
        }
        found.own_firsts.push_back(static_cast<int>(found.own.size()));
    }
    return found;
}

Windows windows_of_runs(const std::vector<int>& run_starts, int positions, int length, int stride) {
    Windows windows;
    for (std::size_t run = 0; run < run_starts.size(); ++run) {
        const int end = run + 1 < run_starts.size() ? run_starts[run + 1] : positions;
        for (int start = run_starts[run]; start + length <= end; start += stride) {
            if (start == run_starts[run]) {
                windows.breaks.push_back(static_cast<int>(windows.starts.size()));
            }
            windows.starts.push_back(start);
        }
    }
    return windows;
}

} // namespace

bool PauseFinder::is_pause(double elapsed) {
    const bool pause = step_ > 0 && elapsed > (pause_steps + rows_at_same_time_) * step_;
    rows_at_same_time_ = elapsed > step_ / 3 ? 1 : rows_at_same_time_ + 1;
    return pause;
}

std::vector<int> find_run_starts(const Sequence& sequence, const std::vector<double>& times) {
    std::vector<int> starts;
    for (std::size_t recording = 0; recording < sequence.recordings.size(); ++recording) {
        PauseFinder pauses(sequence.step);
        starts.push_back(sequence.recordings[recording]);
        for (int position = starts.back() + 1;
             !times.empty() && position < sequence.end_of_recording(recording); ++position) {
            if (pauses.is_pause(times[sequence.rows[position]] - times[sequence.rows[position - 1]])) {
                starts.push_back(position);
            }
        }
    }
    return starts;
}

Windows cut_windows(const Sequence& sequence, const std::vector<double>& times, int length, int stride) {
    return windows_of_runs(find_run_starts(sequence, times), static_cast<int>(sequence.rows.size()), length,
                           stride);
}

WindowLabels label_windows(std::span<const int> rows, const Codes& labels, std::span<const int> starts,
                           int length) {
    struct Tally {
        int rows = 0;  // in the window
        int last = 0;  // position
        int onset = 0; // the first position of the label's latest run

        auto operator<=>(const Tally&) const = default;
    };
    std::vector<Tally> tallies(labels.names.size() + 1); // from `unlabelled` on
    const auto tally_at = [&](int position) -> Tally& { return tallies[labels.of_row[rows[position]] + 1]; };
    WindowLabels windows;
    windows.labels.reserve(starts.size());
    int begin = 0;
    int end = 0;
    for (const int start : starts) {
        for (; end < start + length; ++end) {
            Tally& tally = tally_at(end);
            tally = {tally.rows + 1, end,
                     tally.last + 1 == end && &tally == &tally_at(end - 1) ? tally.onset : end};
        }
        for (; begin < start; ++begin) {
            --tally_at(begin).rows;
        }
        const Tally& best =
            2 * tally_at(end - 1).rows >= length ? tally_at(end - 1) : *std::ranges::max_element(tallies);
        windows.labels.push_back(static_cast<int>(&best - tallies.data()) - 1);
        if (length > 1) {
            windows.ages.push_back(end - 1 - best.onset);
        }
    }
    return windows;
}

void cut_samples(Table& table, const Codes& labels, const std::vector<int>& group_of_recording,
                 const std::vector<double>& times) {
    const Sequence& sequence = table.sequence;
    SampleIndex& index = table.samples;
    index.window_length = table.recipe.window_length();
    index.window_stride = table.recipe.window_stride();
    index.positions = static_cast<int>(sequence.rows.size());
    index.run_starts = find_run_starts(sequence, times);
    Windows windows =
        windows_of_runs(index.run_starts, index.positions, index.window_length, index.window_stride);
    index.starts = std::move(windows.starts);
    index.breaks = std::move(windows.breaks);
    WindowLabels labelled = label_windows(sequence.rows, labels, index.starts, index.window_length);
    index.labels = std::move(labelled.labels);
    index.ages = std::move(labelled.ages);
    if (std::ranges::count(index.labels, unlabelled) == std::ssize(index.labels)) {
        throw InputError("No recording has a labelled window of {} rows.", index.window_length)
            .fixed_by("window", "Give a shorter --window.");
    }
    index.times.reserve(times.empty() ? 0 : sequence.rows.size());
    for (std::size_t position = 0; !times.empty() && position < sequence.rows.size(); ++position) {
        index.times.push_back(times[sequence.rows[position]]);
    }
    index.groups.reserve(index.starts.size());
    std::size_t recording = 0;
    for (const int start : index.starts) {
        while (start >= sequence.end_of_recording(recording)) {
            ++recording;
        }
        index.groups.push_back(group_of_recording[recording]);
    }
    count_group_rows(table, labels, group_of_recording);

    const std::vector<int> rows_of_label = count_codes(labels.of_row, labels.names.size());
    table.classes = labels.names;
    for (const std::string& name : keep_used(index.labels, table.classes)) {
        if (rows_of_label[std::ranges::find(labels.names, name) - labels.names.begin()] > 0) {
            table.warnings.add("The class \"{}\" never fills most of a window, so it cannot be learnt. It "
                               "needs a shorter window.",
                               name);
        }
    }
    if (table.classes.size() == 1 &&
        std::ranges::count_if(rows_of_label, [](int rows) { return rows > 0; }) > 1) {
        throw InputError("Only the class \"{}\" ever fills most of {} rows.", table.classes[0],
                         index.window_length)
            .fixed_by("window", "Give a shorter --window.");
    }
    index.classes = static_cast<int>(table.classes.size());
    std::vector<int> classes; // The table's classes are in the order of the labels' names.
    classes.reserve(labels.names.size());
    for (int next = 0; const std::string& name : labels.names) {
        classes.push_back(next < index.classes && table.classes[next] == name ? next++ : unlearnt_label);
    }
    index.row_labels = label_rows(table, labels, classes);
}

} // namespace tacet
