#include "common/chart.h"

#include "support/text.h"

#include <fmt/core.h>

#include <cmath>

namespace tacet::ui {
namespace {

std::string number(double value) {
    return std::isfinite(value) ? fmt::format("{}", value) : "";
}

std::string position(const Axis& axis, double value) {
    const bool named =
        value >= 0 && value < static_cast<double>(axis.names.size()) && value == std::floor(value);
    return named ? csv_field(axis.names[static_cast<std::size_t>(value)]) : number(value);
}

std::string cell_position(const Axis& axis, int index, int count) {
    return position(axis,
                    axis.from && axis.to ? std::lerp(*axis.from, *axis.to, (index + 0.5) / count) : index);
}

} // namespace

std::string to_csv(const Chart& chart) {
    std::string csv =
        fmt::format("series,{},{},value,low,high,note\n", csv_field(chart.x.label), csv_field(chart.y.label));
    for (const Series& series : chart.series) {
        for (std::size_t point = 0; !series.hidden && point < series.y.size(); ++point) {
            const bool spread = point < series.low.size();
            csv += fmt::format("{},{},{},,{},{},{}\n", csv_field(series.name),
                               point < series.x.size() ? position(chart.x, series.x[point]) : "",
                               position(chart.y, series.y[point]), spread ? number(series.low[point]) : "",
                               spread ? number(series.high[point]) : "",
                               point < series.notes.size() ? csv_field(series.notes[point]) : "");
        }
    }
    if (const auto& grid = chart.grid) {
        for (int cell = 0; cell < grid->rows * grid->columns; ++cell) {
            csv += fmt::format(
                "{},{},{},{},,,\n",
                csv_field(grid->cell_series.empty() ? grid->label
                                                    : chart.series[grid->cell_series[cell]].name),
                cell_position(chart.x, cell % grid->columns, grid->columns),
                cell_position(chart.y, cell / grid->columns, grid->rows), number(grid->values[cell]));
        }
    }
    return csv;
}

} // namespace tacet::ui
