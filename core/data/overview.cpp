#include "data/overview.h"

#include "data/samples/channels.h"
#include "data/samples/test_split.h"

namespace tacet {
namespace {

ColumnOverview describe(const Table& table, const DeviceRoles& device, int index) {
    const Column& column = table.sheet->columns[index];
    const MissingValues missing(table.recipe);
    ColumnOverview result{column.name,   device.name,   table.roles.categorical[index],
                          Column::empty, Column::empty, Column::empty};
    result.unit = table.units[index].empty() ? std::nullopt : std::optional(table.units[index]);
    double sum = 0;
    int count = 0;
    for (const int row : table.sequence.rows) {
        const double cell = column.cells[row];
        if (result.categorical && std::isnan(cell) ? Column::is_empty(cell) : missing(cell)) {
            ++result.missing;
        } else if (!result.categorical) {
            result.minimum = count == 0 ? cell : std::min(result.minimum, cell);
            result.maximum = count == 0 ? cell : std::max(result.maximum, cell);
            sum += cell;
            ++count;
        }
    }
    result.mean = count == 0 ? Column::empty : sum / count;
    return result;
}

} // namespace

std::size_t count_files(const Sheet& sheet) {
    return sheet.layout && !sheet.layout->files.empty() ? sheet.layout->files.size() : 1;
}

Overview make_overview(const Table& table, int seed, const Progress& progress) {
    Overview overview;
    const Holdout split = split_table(table, seed, overview.summary);
    for (const std::string& name : table.classes) {
        overview.classes.push_back({name});
    }
    for (const int label : table.samples.labels) {
        if (label != unlabelled) {
            ++overview.classes[label].samples;
        }
    }
    for (const int sample : split.kept) {
        ++overview.classes[table.samples.labels[sample]].train;
    }
    for (const int sample : split.held) {
        ++overview.classes[table.samples.labels[sample]].test;
    }
    for (const DeviceRoles& device : table.roles.devices) {
        for (const int column : device.columns) {
            progress.report(static_cast<double>(overview.columns.size()) /
                                static_cast<double>(table.sheet->columns.size()),
                            "Summing up");
            overview.columns.push_back(describe(table, device, column));
        }
    }
    return overview;
}

} // namespace tacet
