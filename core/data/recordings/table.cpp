#include "data/recordings/table.h"

#include "data/catalogue/demos.h"
#include "data/infer/column_names.h"
#include "data/read/cells.h"
#include "data/recordings/assemble.h"
#include "data/recordings/clock.h"
#include "data/recordings/copies.h"
#include "data/recordings/digest.h"
#include "data/recordings/groups.h"
#include "data/recordings/labels.h"
#include "data/samples/test_split.h"
#include "data/samples/windows.h"
#include "support/text.h"

#include <QDir>
#include <QFileInfo>

namespace tacet {
namespace {

void warn_of_gaps(Table& table, int index) {
    const Sheet& sheet = *table.sheet;
    const Column& column = sheet.columns[index];
    const ColumnFacts& facts = table.roles.facts[index];
    if (table.roles.categorical[index] || facts.missing + facts.texts == 0) {
        return;
    }
    int gaps = 0;
    int first = 0;
    for (const int row : table.sequence.rows) {
        if (const double cell = column.cells[row]; std::isnan(cell)) {
            first = gaps++ == 0 ? row : first;
            if (const std::string& text = column.texts()[Column::text_number(cell)];
                facts.texts > 0 && !means_missing(text)) {
                table.warnings.add("{}: \"{}\" in \"{}\" is not a number, and counts as missing.",
                                   sheet.where(row), excerpt(text), column.name);
            }
        }
    }
    if (gaps > 0) {
        table.warnings.add(
            "\"{}\" has {} missing value{} (first: {}), filled with the median of the training rows.",
            column.name, gaps, gaps == 1 ? "" : "s", sheet.where(first));
    }
}

void index_rows(Table& table, const Progress& progress) {
    const Sheet& sheet = *table.sheet;
    Codes labels = read_labels(table, table.warnings);
    Codes groups = read_groups(table, labels, table.warnings);
    progress.report(0.2, "Ordering rows");
    std::vector<double> times = read_times(sheet, table.roles.time);
    const Sequence& sequence = table.sequence = arrange(sheet, labels.of_row, groups.of_row, times,
                                                        tick_seconds(sheet, table.roles.time, table.recipe));
    progress.report(0.4, "Ordering rows");

    std::vector<int> group_of_recording;
    group_of_recording.reserve(sequence.recordings.size());
    for (const int first : sequence.recordings) {
        group_of_recording.push_back(groups.of_row.empty() ? static_cast<int>(group_of_recording.size())
                                                           : groups.of_row[sequence.rows[first]]);
    }
    cut_samples(table, labels, group_of_recording, times);
    times = std::vector<double>();
    table.sha256 = digest(table, labels, group_of_recording);
    table.group_names = groups.names;

    std::vector<int> channels;
    for (const DeviceRoles& device : table.roles.devices) {
        channels.insert(channels.end(), device.columns.begin(), device.columns.end());
    }
    for (const int column : channels) {
        warn_of_gaps(table, column);
    }
    // In another group or at another time, an equal row is a new reading rather than a copy.
    const bool unordered = table.roles.group.empty() && table.roles.time.empty();
    const bool single_rows =
        table.samples.window_length == 1 && (unordered || table.recipe.split == "random");
    table.samples.originals = find_copies(sheet, sequence, channels, single_rows, progress.part(0.5, 1));
    unite_families(
        table, group_of_recording,
        static_cast<int>(groups.of_row.empty() ? sequence.recordings.size() : groups.names.size()));
}

} // namespace

Recipe effective_recipe(const DataSource& source) {
    QJsonObject json = is_demo(source.path) ? demo_recipe(source.path) : QJsonObject();
    if (const QFileInfo own(QDir(QString::fromStdString(source.path)), "tacet-recipe.json");
        !source.path.empty() && own.isFile()) {
        json = load_recipe(own.filePath().toStdString());
    }
    for (auto entry = source.recipe.begin(); entry != source.recipe.end(); ++entry) {
        json.insert(entry.key(), entry.value());
    }
    return Recipe::from_json(json);
}

LoadedSheet load_sheet(const std::string& path, const Recipe& recipe, const Progress& progress,
                       std::vector<FileUse>* files) {
    if (is_demo(path)) {
        return {demo_title(path), std::make_shared<Sheet>(resampled(demo_sheet(path, progress.part(0, 0.9)),
                                                                    recipe, progress.part(0.9, 1)))};
    }
    if (path.empty()) {
        throw InputError("No data is named. Give a file, a folder, an archive or a demo such as demo:body.");
    }
    const QString name = QDir(QDir(QString::fromStdString(path)).absolutePath()).dirName();
    return {name.toStdString(),
            std::make_shared<Sheet>(read_recordings(path, recipe, progress, nullptr, files))};
}

std::shared_ptr<const Table> make_table(const LoadedSheet& loaded, const Recipe& recipe, Roles roles,
                                        const Progress& progress) {
    if (roles.label.empty()) {
        throw InputError("Nothing in {} looks like a label.", loaded.name)
            .fixed_by("label", "Name its column with --label, or give --label @folder or "
                               "--label @name to take it from the names of folders or files. Name a file of "
                               "labels with --intervals.");
    }
    if (roles.devices.empty()) {
        throw InputError("{} has no column of readings. {}", loaded.name, join(roles.warnings.list(), " "));
    }
    auto table = std::make_shared<Table>(Table{loaded.name, {}, recipe, loaded.sheet, std::move(roles)});
    table->sensors = find_sensors(*loaded.sheet, recipe, table->roles);
    table->units = find_units(*loaded.sheet, recipe);
    table->warnings.add(loaded.sheet->warnings);
    table->warnings.add(table->roles.warnings);
    index_rows(*table, progress.part(0, 0.8));
    if (table->classes.size() < 2) {
        throw InputError(
            "Every sample has the label \"{}\" (from \"{}\"), and training needs two classes or more.",
            table->classes[0], table->roles.label);
    }
    choose_split(*table);
    progress.report(0.9, "Ordering rows");
    const double seconds = tick_seconds(*loaded.sheet, table->roles.time, recipe) * table->sequence.step;
    const double resampled_seconds = loaded.sheet->layout ? loaded.sheet->layout->row_seconds : 0;
    table->row_seconds = resampled_seconds > 0 ? resampled_seconds
                                               : recipe.period.value_or(std::isfinite(seconds) ? seconds : 0);
    return table;
}

std::shared_ptr<const Table> read_table(const DataSource& source, const Progress& progress) {
    const Recipe recipe = effective_recipe(source);
    const LoadedSheet loaded = load_sheet(source.path, recipe, progress.part(0, 0.85));
    return make_table(loaded, recipe, assign_roles(*loaded.sheet, recipe, progress.part(0.85, 0.9)),
                      progress.part(0.9, 1));
}

} // namespace tacet
