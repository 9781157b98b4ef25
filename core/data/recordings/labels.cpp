#include "data/recordings/labels.h"

#include "data/limits.h"

#include <algorithm>

namespace tacet {
namespace {

// A misspelt class must not stay in the data unnoticed.
void check_dropped(const Table& table) {
    const Recipe& recipe = table.recipe;
    if (recipe.drop.empty()) {
        return;
    }
    const std::vector<std::string> all = read_codes(*table.sheet, table.roles.label, recipe.classes).names;
    for (const std::string& name : recipe.drop) {
        const Recipe alone{.classes = recipe.classes, .drop = {name}};
        if (read_codes(*table.sheet, table.roles.label, alone.label_names()).names == all) {
            throw InputError("There is no class \"{}\" to drop.", excerpt(name)).fixed_by("drop");
        }
    }
}

// A row that holds a logger's event and no reading is no sample.
void leave_out_events(const Table& table, Codes& labels) {
    for (int row = 0; !table.roles.events.empty() && row < table.sheet->rows(); ++row) {
        const auto is_empty = [&](int column) {
            return Column::is_empty(table.sheet->columns[column].cells[row]);
        };
        const auto is_silent = [&](const DeviceRoles& device) {
            return std::ranges::all_of(device.columns, is_empty);
        };
        if (!std::ranges::all_of(table.roles.events, is_empty) &&
            std::ranges::all_of(table.roles.devices, is_silent)) {
            labels.of_row[row] = left_out;
        }
    }
}

} // namespace

std::vector<int> count_codes(const std::vector<int>& codes, std::size_t names) {
    std::vector<int> counts(names);
    for (const int code : codes) {
        if (code >= 0) {
            ++counts[code];
        }
    }
    return counts;
}

void merge_spellings(Codes& codes, Warnings& warnings) {
    const std::vector<int> counts = count_codes(codes.of_row, codes.names.size());
    std::map<std::string, int> commonest;
    const auto key = [&](int code) {
        return codes.names[code].size() > 1 ? folded(codes.names[code]) : codes.names[code];
    };
    for (int code = 0; code < std::ssize(counts); ++code) {
        int& best = commonest.try_emplace(key(code), code).first->second;
        best = counts[code] > counts[best] ? code : best;
    }
    std::vector<int> merged;
    for (int code = 0; code < std::ssize(counts); ++code) {
        merged.push_back(commonest[key(code)]);
        if (merged.back() != code) {
            warnings.add("\"{}\" is counted as \"{}\".", codes.names[code], codes.names[merged.back()]);
        }
    }
    for (int& code : codes.of_row) {
        code = code < 0 ? -1 : merged[code];
    }
}

Codes read_labels(const Table& table, Warnings& warnings) {
    const Sheet& sheet = *table.sheet;
    Codes labels = read_codes(sheet, table.roles.label, table.recipe.label_names());
    check_dropped(table);
    if (labels.names.size() > limits::classes) {
        throw InputError(
            "\"{}\" has {} different values, and the limit is {} classes. Is it really the label?",
            table.roles.label, labels.names.size(), limits::classes);
    }
    if (labels.names.empty()) {
        throw InputError("\"{}\" gives no row a label.", table.roles.label);
    }
    if (table.recipe.classes.empty()) {
        merge_spellings(labels, warnings);
    }
    // Rows without a label are no surprise between intervals, or where the recipe asks for them.
    const bool expected = !table.recipe.unlabelled.empty() || !table.recipe.drop.empty() ||
                          (sheet.layout && !sheet.layout->settings.interval_columns.empty());
    leave_out_events(table, labels);
    for (int row = 0; row < sheet.rows(); ++row) {
        if (labels.of_row[row] != unlabelled) {
            continue;
        }
        labels.of_row[row] = table.has_clock() ? unlabelled : left_out;
        if (!expected) {
            warnings.add("{}: no label; the row {}.", sheet.where(row),
                         table.has_clock() ? "is played but not scored" : "was left out");
        }
    }
    // A logger that loses power leaves "wal" for "walk".
    const std::vector<int> counts = count_codes(labels.of_row, labels.names.size());
    for (int file = 0; file < std::ssize(sheet.files); ++file) {
        const int row = sheet.end_of_file(file) - 1;
        int& label = labels.of_row[row];
        if (sheet.files[file].cut && label >= 0 && counts[label] == 1 && row > 0 &&
            sheet.columns.back().name == table.roles.label && labels.of_row[row - 1] >= 0 &&
            labels.names[labels.of_row[row - 1]].starts_with(labels.names[label])) {
            warnings.add("{}: the last line is unfinished, and was left out.", sheet.where(row));
            label = left_out;
        }
    }
    return labels;
}

} // namespace tacet
