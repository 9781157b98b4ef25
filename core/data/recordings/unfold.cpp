#include "data/recordings/unfold.h"

#include "data/infer/column_facts.h"
#include "data/recordings/cell_copier.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tacet {
namespace {

// The mean square difference between the numbers of a line that lie `lag` columns apart, in some of the
// lines.
double difference_at(const Sheet& sheet, std::size_t lag) {
    constexpr int enough_lines = 200;
    double sum = 0;
    double count = 0;
    for (std::size_t column = lag; column < sheet.columns.size(); ++column) {
        for (int row = 0; row < sheet.rows(); row += 1 + sheet.rows() / enough_lines) {
            sum += std::pow(sheet.columns[column].cells[row] - sheet.columns[column - lag].cells[row], 2);
            ++count;
        }
    }
    return sum / count;
}

} // namespace

void refuse_folded_windows(const Sheet& sheet) {
    constexpr std::size_t shortest_window = 8;
    constexpr std::size_t most_axes = 9;
    constexpr double alike =
        0.15; // An axis differs this much less from itself a row later than from the other axes.
    const std::size_t width = sheet.columns.size();
    if (sheet.named || width < 2 * shortest_window) {
        return;
    }
    double nearest = difference_at(sheet, 1); // Any text or gap makes it NaN, and nothing is refused.
    for (std::size_t axes = 2; axes <= std::min(most_axes, width / shortest_window); ++axes) {
        const double difference = difference_at(sheet, axes);
        if (width % axes == 0 && difference < alike * nearest) {
            throw InputError("Each line of {} looks like a whole window: {} rows of {} axes, as NanoEdge AI "
                             "Studio writes them.",
                             sheet.files[0].path, width / axes, axes)
                .fixed_by("row-values",
                          fmt::format(
                              "Give --row-values {} --window {}, or --row-values {} if each line is one row.",
                              axes, width / axes, width));
        }
        nearest = std::min(nearest, difference);
    }
}

Sheet unfold_windows(const Sheet& sheet, int row_values) {
    std::vector<const Column*> numbers;
    std::vector<const Column*> texts;
    for (const Column& column : sheet.columns) {
        (examine(column).is_text() ? texts : numbers).push_back(&column);
    }
    const int length = static_cast<int>(numbers.size()) / row_values;
    if (length == 0 || length * row_values != std::ssize(numbers)) {
        throw InputError("The lines of {} have {} numbers, which make no whole rows of {}.",
                         sheet.files[0].path, numbers.size(), row_values)
            .fixed_by("row-values", "Check --row-values.");
    }
    check_size(std::int64_t{sheet.rows()} * length, row_values + std::ssize(texts));
    Sheet rows{.warnings = sheet.warnings};
    rows.columns.resize(row_values + texts.size());
    for (int line = 0; line < sheet.rows(); ++line) {
        rows.files.push_back({sheet.files[sheet.file_of(line)].path, rows.rows()});
        rows.lines.insert(rows.lines.end(), length, sheet.lines[line]);
    }
    std::vector<std::string> names(rows.columns.size());
    for (int index = 0; index < std::ssize(rows.columns); ++index) {
        Column& column = rows.columns[index];
        column.cells.resize(rows.lines.size());
        for (int step = 0; step < length; ++step) {
            const Column& from =
                index < row_values ? *numbers[step * row_values + index] : *texts[index - row_values];
            names[index] = index >= row_values && sheet.named ? from.name : "";
            CellCopier copy(from, column);
            for (int line = 0; line < sheet.rows(); ++line) {
                column.cells[line * length + step] = copy(line);
            }
        }
    }
    rows.name_columns(names);
    return rows;
}

} // namespace tacet
