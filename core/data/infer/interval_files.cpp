#include "data/infer/interval_files.h"

#include "data/infer/column_facts.h"
#include "data/infer/column_names.h"
#include "data/infer/path_parts.h"
#include "data/read/unpack.h"
#include "support/text.h"

#include <algorithm>

namespace tacet {
namespace {

// With `one_class`, only text or a telling name makes a column the label.
IntervalColumns guess_interval_columns(const Sheet& sheet, bool one_class) {
    const int width = static_cast<int>(sheet.columns.size());
    const auto find = [&](const auto& test) {
        const auto found = std::ranges::find_if(sheet.columns, test);
        return found == sheet.columns.end() ? -1 : static_cast<int>(found - sheet.columns.begin());
    };
    const auto named = [&](bool (*test)(const std::string&)) {
        return find([&](const Column& column) { return test(column.name); });
    };
    const auto is_text = [](const Column& column) { return examine(column).is_text(); };
    if (!sheet.named) {
        // Audio editors and annotation tools write the start, the end and the label, or the label first.
        return width == 3 && is_text(sheet.columns[0])    ? IntervalColumns{1, 2, 0}
               : width == 3 && !is_text(sheet.columns[1]) ? IntervalColumns{0, 1, 2}
               : width == 2 && !is_text(sheet.columns[0]) && is_text(sheet.columns[1])
                   ? IntervalColumns{0, -1, 1}
               : width == 2 && one_class ? IntervalColumns{0, 1}
                                         : IntervalColumns{};
    }
    IntervalColumns columns{named(names_start), named(names_end), find([](const Column& column) {
                                return name_kind(column.name) == NameKind::label;
                            })};
    columns.start = columns.start >= 0 ? columns.start : named(mentions_time);
    columns.end = columns.end >= 0 ? columns.end : named(names_duration);
    const auto is_other = [&](const Column& column) {
        const auto index = &column - sheet.columns.data();
        return index != columns.start && index != columns.end && !names_recording(column.name) &&
               !names_duration(column.name);
    };
    if (columns.label < 0) {
        const bool only_one = !one_class && std::ranges::count_if(sheet.columns, is_other) == 1;
        columns.label =
            find([&](const Column& column) { return is_other(column) && (only_one || is_text(column)); });
    }
    return columns;
}

struct IntervalShape {
    IntervalColumns columns;
    bool surely_labels = false; // The labels are text, or their column is named so.
};

// The columns of a pool of files, if they could hold intervals.
std::optional<IntervalShape> interval_shape(const Sheet& sheet, bool named_like_labels) {
    constexpr std::size_t most_columns = 8;
    if (sheet.lists_intervals) {
        return IntervalShape{{0, 1, 2}, true};
    }
    if (sheet.columns.size() > most_columns || sheet.sparse ||
        !(named_like_labels || std::ranges::any_of(sheet.columns, names_start, &Column::name))) {
        return std::nullopt;
    }
    const IntervalColumns columns = guess_interval_columns(sheet, false);
    if (columns.start < 0 || examine(sheet.columns[columns.start]).is_text()) {
        return std::nullopt;
    }
    if (columns.label < 0) { // A list of events of one class holds nothing but their bounds and recordings.
        const auto is_bound = [](const std::string& name) {
            return names_start(name) || names_end(name) || names_duration(name) || names_recording(name);
        };
        return columns.end >= 0 && std::ranges::all_of(sheet.columns, is_bound, &Column::name)
                   ? std::optional(IntervalShape{columns, true})
                   : std::nullopt;
    }
    const Column& labels = sheet.columns[columns.label];
    const bool sure = name_kind(labels.name) == NameKind::label || examine(labels).is_text();
    const auto others = std::ranges::count_if(sheet.columns, names_recording, &Column::name);
    if (columns.end < 0 && !(named_like_labels && sure && std::ssize(sheet.columns) - others == 2)) {
        return std::nullopt;
    }
    return IntervalShape{columns, sure};
}

// A file of readings must never pass for intervals, so doubtful columns must also hold fitting values.
bool has_interval_rows(const FileTable& file, const IntervalShape& shape) {
    const auto cell = [&](int column, int row) { return file.pool->columns[column].cells[row]; };
    const auto& [start, end, label] = shape.columns;
    // A list that numbers its labels from one row to the next is a key to their codes.
    if (end < 0 &&
        cell(start, file.first_row + file.rows - 1) - cell(start, file.first_row) == file.rows - 1 &&
        !file.pool->named) {
        return false;
    }
    for (int row = file.first_row; end >= 0 && row < file.first_row + file.rows; ++row) {
        const bool follows = row == file.first_row || cell(start, row) > cell(start, row - 1);
        if ((!file.pool->named && cell(start, row) > cell(end, row)) ||
            !(shape.surely_labels || (follows && cell(label, row) == std::floor(cell(label, row))))) {
            return false;
        }
    }
    return true;
}

std::string literal_pattern(const std::string& text) {
    std::string pattern;
    for (const char letter : text) {
        pattern += letter == '[' || letter == '*' || letter == '?' ? fmt::format("[{}]", letter)
                                                                   : std::string(1, letter);
    }
    return pattern;
}

} // namespace

IntervalColumns interval_columns(const Sheet& intervals, const LayoutSettings& settings) {
    const ColumnFinder finder(intervals);
    const bool one_class = !settings.interval_label.empty();
    std::vector<int> found;
    for (const std::string& selector : settings.interval_columns) {
        std::ranges::copy(finder.select_list(selector, "the intervals"), std::back_inserter(found));
    }
    const bool bounds_alone =
        found.size() == 2 && one_class && !examine(intervals.columns[found[1]]).is_text();
    const IntervalColumns columns = found.size() == 3   ? IntervalColumns{found[0], found[1], found[2]}
                                    : bounds_alone      ? IntervalColumns{found[0], found[1]}
                                    : found.size() == 2 ? IntervalColumns{found[0], -1, found[1]}
                                    : found.empty()     ? guess_interval_columns(intervals, one_class)
                                                        : IntervalColumns{};
    if (columns.start >= 0 && columns.end >= 0 && columns.label < 0 && !one_class) {
        throw InputError("{} lists intervals, but no column names their class.", intervals.files[0].path)
            .fixed_by("interval-label",
                      "Name it with --interval-label, and the class of all other rows with --background.");
    }
    if (columns.start < 0 || (columns.label < 0 && columns.end < 0)) {
        throw InputError("It is not clear which columns of {} hold each interval's start, end and label.",
                         intervals.files[0].path)
            .fixed_by("interval-columns", "Name the three in that order, as in --interval-columns 4,5,3.");
    }
    return columns;
}

std::vector<bool> find_interval_files(const std::vector<FileTable>& files) {
    std::map<const Sheet*, std::optional<IntervalShape>> shapes;
    std::vector<bool> found;
    found.reserve(files.size());
    for (const FileTable& file : files) {
        const auto [entry, added] = shapes.try_emplace(file.pool);
        entry->second = added ? interval_shape(*file.pool, file.named_like_labels) : entry->second;
        found.push_back(entry->second && has_interval_rows(file, *entry->second));
    }
    return found;
}

std::vector<std::string> patterns_for(const std::vector<std::string>& wanted,
                                      const std::vector<std::string>& others) {
    const auto fits = [&](const std::string& pattern) {
        const auto matches = path_matcher(pattern);
        return std::ranges::all_of(wanted, matches) && std::ranges::none_of(others, matches);
    };
    std::vector<std::string> patterns{literal_pattern(wanted[0].substr(wanted[0].rfind('/') + 1))};
    for (const std::string& word : path_words(wanted[0])) {
        if (names_labels(word)) {
            patterns.insert(patterns.end(), {"*" + word + "*", "*" + word + "*/*"});
        }
    }
    if (const auto found = std::ranges::find_if(patterns, fits); found != patterns.end()) {
        return {*found};
    }
    patterns.clear();
    for (const std::string& path : wanted) {
        patterns.push_back("/" + literal_pattern(path));
    }
    return patterns;
}

} // namespace tacet
