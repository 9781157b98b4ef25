#include "data/read/settle_dates.h"

#include "data/infer/column_names.h"
#include "data/read/times.h"

#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace tacet {
namespace {

// "10:30" counts hours and minutes, unless the column's name says otherwise or it passes 24:00.
void settle_short_clocks(Column& column, Warnings& warnings) {
    static const QRegularExpression names_seconds(R"((?<![a-z:])(mm?|min):(ss?|sec)\b)");
    constexpr double hour = 3600;
    const auto is_longer = [](double cell) {
        return cell < 0 || cell >= 100 * hour || std::fmod(cell, 60) > 0;
    };
    if (std::ranges::any_of(column.cells, is_longer)) {
        return;
    }
    if (names_seconds.match(QString::fromStdString(folded(column.name))).hasMatch() ||
        std::ranges::any_of(column.cells, [](double cell) { return cell > 24 * hour; })) {
        for (double& cell : column.cells) {
            cell = std::isnan(cell) ? cell : cell / 60;
        }
        column.has_short_clocks = false;
    } else if (!column.cells.empty() && column.cells[0] < hour && !names_start(column.name) &&
               !names_end(column.name)) {
        warnings.add(
            "\"{}\" is read as hours and minutes. If it counts minutes and seconds, put mm:ss in its name.",
            column.name);
    }
}

// Files may count the time since 1970 in different units under one name, or some may hold dates. Then all
// come to count seconds.
void settle_epochs(const Sheet& sheet, Column& column) {
    const auto cells_of = [&](int file) {
        const int first = sheet.files[file].first_row;
        return std::span(column.cells).subspan(first, sheet.end_of_file(file) - first);
    };
    std::set<double> ticks;
    for (int file = 0; file < std::ssize(sheet.files); ++file) {
        ticks.insert(epoch_tick(cells_of(file)));
    }
    if (!column.has_dates && (ticks.size() < 2 || ticks.contains(0) || seconds_per_unit(column.name) > 0)) {
        return;
    }
    for (int file = 0; file < std::ssize(sheet.files); ++file) {
        const double tick = epoch_tick(cells_of(file));
        for (double& cell : tick > 0 && tick < 1 ? cells_of(file) : std::span<double>()) {
            cell = std::isnan(cell) ? cell : cell / std::round(1 / tick);
        }
    }
}

} // namespace

void settle_dates(Sheet& sheet, const TextFormat& format) {
    for (Column& column : sheet.columns) {
        if (column.has_short_clocks) {
            settle_short_clocks(column, sheet.warnings);
        }
        if (column.has_dates || mentions_time(column.name)) {
            settle_epochs(sheet, column);
        }
        std::set<int> firsts;
        std::set<int> seconds;
        int example = 0;
        for (int row = 0; column.has_dates && row < sheet.rows(); ++row) {
            if (const std::optional<OpenDate> date = open_date(column.cells[row])) {
                firsts.insert(date->first);
                seconds.insert(date->second);
                example = date->first != date->second ? row : example;
            }
        }
        if (firsts.empty()) {
            continue;
        }
        const bool proven = *firsts.rbegin() > 12 || *seconds.rbegin() > 12;
        // While only one of the two numbers changes, either reading puts the rows in the same order.
        if (format.dates.empty() && !proven && firsts.size() > 1 && seconds.size() > 1) {
            const OpenDate date = open_date(column.cells[example]).value_or(OpenDate{});
            throw InputError("{}: {}/{}/{} may have the day or the month first.", sheet.where(example),
                             date.first, date.second, date.year)
                .fixed_by("dates", "Give --dates day-first or --dates month-first.");
        }
        const bool day_first = !format.dates.empty() ? format.dates == "day-first"
                               : proven              ? *firsts.rbegin() > 12
                                                     : firsts.size() > seconds.size();
        for (double& cell : column.cells) {
            if (const std::optional<OpenDate> date = open_date(cell)) {
                cell = settle_date(*date, day_first).value_or(Column::empty);
            }
        }
    }
}

} // namespace tacet
