#include "data/recordings/label_file.h"

#include "data/infer/column_names.h"
#include "data/infer/roles.h"
#include "data/read/text_reader.h"
#include "data/recordings/sequence.h"
#include "support/files.h"
#include "support/text.h"

#include <QDir>
#include <QDirIterator>
#include <QFileInfo>

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

namespace tacet {
namespace {

constexpr const char* label_file_suffix = ".tacet-labels.csv";

// Each key is a line from which its label holds, until the next key. Nothing leaves the data's own label.
using LabelSteps = std::map<int, std::optional<std::string>>;

std::map<std::string, LabelSteps> label_steps_by_file(const std::vector<LabelInterval>& intervals) {
    std::map<std::string, LabelSteps> files;
    for (const LabelInterval& interval : intervals) {
        LabelSteps& steps = files[interval.file];
        steps.try_emplace(0);
        steps.try_emplace(interval.last_line + 1,
                          std::prev(steps.upper_bound(interval.last_line + 1))->second);
        steps.erase(steps.lower_bound(interval.first_line), steps.upper_bound(interval.last_line));
        steps[interval.first_line] = interval.label;
    }
    return files;
}

// Undoes the guard that csv_field() puts before text like a formula.
std::string unguarded_text(const Column& column, int row) {
    const std::string text = column.text(column.cells[row]);
    return text.starts_with('\'') && csv_field(text.substr(1)).find(text) <= 1 ? text.substr(1) : text;
}

// Those of single files within a folder come first, so that the folder's own hold over them.
std::vector<LabelInterval> gather_label_intervals(const std::string& data_path) {
    std::vector<LabelInterval> all;
    const QDir folder(QString::fromStdString(data_path));
    const std::string own = label_file_path(data_path);
    QStringList inner;
    for (QDirIterator files(folder.path(), {QString("*") + label_file_suffix}, QDir::Files,
                            QDirIterator::Subdirectories);
         files.hasNext();) {
        inner.append(files.next());
    }
    inner.removeAll(QString::fromStdString(own));
    inner.sort();
    for (const QString& path : std::as_const(inner)) {
        const QString place = QFileInfo(folder.relativeFilePath(path)).path();
        for (LabelInterval& interval : read_label_file(path.toStdString())) {
            interval.file.insert(0, place == "." ? "" : place.toStdString() + "/");
            all.push_back(std::move(interval));
        }
    }
    std::ranges::move(read_label_file(own), std::back_inserter(all));
    return all;
}

// Labels from paths become a column with the name of their source, which then takes the source's place.
Column& editable_labels(Sheet& sheet, const std::string& source) {
    const std::string name = source.empty() ? "label" : source;
    if (const int found = ColumnFinder(sheet).named(name); found >= 0) {
        return sheet.columns[found];
    }
    Codes codes = read_codes(sheet, source);
    codes.of_row.resize(sheet.rows(), unlabelled);
    Column& column = sheet.columns.emplace_back(name);
    column.declared = Declared::label;
    for (const int code : codes.of_row) {
        column.cells.push_back(code < 0 ? Column::empty : column.text_cell(codes.names[code]));
    }
    return column;
}

} // namespace

std::string label_file_path(const std::string& data_path) {
    const QString path = QString::fromStdString(data_path);
    return (QFileInfo(path).isDir() ? QDir(path).filePath("all") : path).toStdString() + label_file_suffix;
}

std::vector<LabelInterval> read_label_file(const std::string& path) {
    if (!QFileInfo::exists(QString::fromStdString(path))) {
        return {};
    }
    TextReader reader(path, {.header = "yes"});
    reader.feed(read_file(path).toStdString());
    reader.finish();
    const Sheet& sheet = reader.sheet;
    if (reader.bad_lines() > 0) {
        throw InputError("The file of labels is damaged. {}", sheet.warnings.list().front());
    }
    std::vector<LabelInterval> intervals;
    for (int row = 0; row < sheet.rows(); ++row) {
        const bool wide_enough = sheet.columns.size() >= 4;
        const double first = wide_enough ? sheet.columns[1].cells[row] : 0;
        const double last = wide_enough ? sheet.columns[2].cells[row] : 0;
        if (!(first >= 1 && last >= first && last < std::numeric_limits<int>::max())) {
            throw InputError("{} should hold a file, a first line, a last line and a label.",
                             sheet.where(row));
        }
        intervals.push_back({unguarded_text(sheet.columns[0], row), static_cast<int>(first),
                             static_cast<int>(last), unguarded_text(sheet.columns[3], row)});
    }
    return intervals;
}

void write_label_file(const std::string& path, const std::vector<LabelInterval>& intervals) {
    if (intervals.empty()) {
        QFile::remove(QString::fromStdString(path));
        return;
    }
    std::string text = "file,first_line,last_line,label\n";
    for (const auto& [file, steps] : label_steps_by_file(intervals)) {
        for (auto step = steps.begin(), next = step; step != steps.end(); step = next) {
            next = std::find_if(step, steps.end(),
                                [&](const auto& later) { return later.second != step->second; });
            if (step->second) {
                text += fmt::format("{},{},{},{}\n", csv_field(file), step->first, next->first - 1,
                                    csv_field(*step->second));
            }
        }
    }
    write_file(path, QByteArray::fromStdString(text));
}

void apply_label_file(Sheet& sheet, const std::string& data_path, const Recipe& recipe,
                      const SourceColumns* known) {
    std::map<std::string, LabelSteps> files = label_steps_by_file(gather_label_intervals(data_path));
    if (files.empty()) {
        return;
    }
    // A recipe may name a label column that only this file brings.
    const std::string source = known != nullptr          ? known->label
                               : recipe.label == "label" ? recipe.label
                                                         : assign_roles(sheet, recipe).label;
    Column& labels = editable_labels(sheet, source);
    const bool lone_file =
        files.size() == 1 && sheet.files.size() == 1 && QFileInfo(QString::fromStdString(data_path)).isFile();
    for (int file = 0; file < std::ssize(sheet.files); ++file) {
        const auto steps =
            lone_file ? files.begin() : files.find(sheet.files[file].path); // It may have been renamed.
        for (int row = sheet.files[file].first_row; steps != files.end() && row < sheet.end_of_file(file);
             ++row) {
            if (const auto& label = std::prev(steps->second.upper_bound(sheet.lines[row]))->second) {
                labels.cells[row] = labels.text_cell(*label);
            }
        }
    }
    for (const SheetFile& file : sheet.files) {
        files.erase(file.path);
    }
    for (auto file = files.begin(); !lone_file && file != files.end(); ++file) {
        sheet.warnings.add("The file of labels names {}, which is not among the recordings.", file->first);
    }
}

} // namespace tacet
