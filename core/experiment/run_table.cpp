#include "experiment/run_table.h"

#include "experiment/trials.h"
#include "support/json_text.h"
#include "support/text.h"

#include <limits>
#include <set>

namespace tacet {
namespace {

std::string latex_text(const std::string& text) {
    static const std::map<QChar, QString> replacements{{'\\', R"(\textbackslash{})"},
                                                       {'~', R"(\textasciitilde{})"},
                                                       {'^', R"(\textasciicircum{})"},
                                                       {'<', R"(\textless{})"},
                                                       {'>', R"(\textgreater{})"},
                                                       {'|', R"(\textbar{})"},
                                                       {'[', "{[}"},
                                                       {'*', "{*}"},
                                                       {u'±', R"($\pm$)"},
                                                       {u'×', R"($\times$)"},
                                                       {u'µ', R"($\mu$)"}};
    QString escaped;
    for (const QChar letter : QString::fromStdString(text)) {
        escaped += replacements.contains(letter)                ? replacements.at(letter)
                   : QStringLiteral("#$%&_{}").contains(letter) ? "\\" + QString(letter)
                   : letter < ' '                               ? " "
                                                                : QString(letter);
    }
    return escaped.toStdString();
}

// Different data under one name is told apart by its digest.
std::string data_name(const Run& run, const std::vector<Run>& runs) {
    const bool shared = std::ranges::any_of(runs, [&](const Run& other) {
        return other.data().name == run.data().name && other.data().sha256 != run.data().sha256;
    });
    return run.data().name + (shared ? " (" + run.data().sha256.substr(0, 6) + ")" : "");
}

struct ColumnUnit {
    double size;
    const char* name;
    int decimals;
};

// Takes the largest unit in which the column's smallest figure is still at least 1.
void write_in_one_unit(RunTable::Column& column, const std::vector<ColumnUnit>& units) {
    double least = std::numeric_limits<double>::max();
    for (const RunTable::Cell& cell : column.cells) {
        least = cell.number > 0.0 ? std::min(least, *cell.number) : least;
    }
    ColumnUnit unit = units.front();
    for (const ColumnUnit& larger : units) {
        unit = least >= larger.size && least < std::numeric_limits<double>::max() ? larger : unit;
    }
    for (RunTable::Cell& cell : column.cells) {
        if (cell.number) {
            const auto written = [&](double value) {
                return fmt::format("{:.{}f}", value / unit.size, unit.decimals);
            };
            cell.text = written(*cell.number) + (cell.deviation ? " ± " + written(*cell.deviation) : "") +
                        unit.name + cell.text;
        }
    }
}

bool all_alike(const RunTable::Column& column) {
    std::set<std::string> values;
    for (const RunTable::Cell& cell : column.cells) {
        values.insert(cell.text);
    }
    values.erase("");
    return values.size() < 2;
}

} // namespace

std::string setting_text(const Setting& field, const QJsonObject& found) {
    const QJsonValue value = found[QString::fromStdString(field.name)];
    return value.isUndefined() ? field.text() : "auto (" + brief_text(value) + ")";
}

RunTable::RunTable(const std::vector<Run>& runs, const std::map<std::string, bool>& chosen) {
    const std::vector<ColumnUnit> per_cent{{0.01, "%", 1}};
    const std::vector<ColumnUnit> bytes{{1, " B", 0}, {1024, " KB", 1}, {1024 * 1024, " MB", 1}};
    const std::vector<ColumnUnit> days{{1.0 / 24, " hours", 1}, {1, " days", 1}};
    std::map<std::string, std::vector<ColumnUnit>> units;
    for (std::size_t row = 0; row < runs.size(); ++row) {
        const Run& run = runs[row];
        const auto put = [&](const std::string& title, Cell cell, bool is_setting = false) {
            auto column = std::ranges::find(columns, title, &Column::title);
            if (column == columns.end()) {
                column = columns.insert(column, {title, std::vector<Cell>(runs.size()), is_setting});
            }
            column->cells[row] = std::move(cell);
        };
        const Figures figures = figures_of(run);
        const auto add = [&](const char* title, const char* key, const std::vector<ColumnUnit>& in) {
            units[title] = in;
            if (const auto spread = spread_of(run, key)) {
                put(title, {"", spread->mean, spread->deviation});
            } else if (figures.contains(key)) {
                put(title, {run.trials.empty() ? "" : " (one run)", figures.at(key)});
            }
        };
        put("Name", {run.name});
        put("Data", {data_name(run, runs)});
        put("Split", {run.trial_settings.folds ? "group" : run.data().split});
        add("Accuracy", "headline_accuracy", per_cent);
        add("Balanced", "balanced_accuracy", per_cent);
        add("Saving", "saving", {{1, "×", 2}});
        add("Traffic", "bytes", bytes);
        add("Events found", "events_found", per_cent);
        add("False alarms", "false_alarms_per_hour", {{1, " an hour", 1}});
        if (!run.trials.empty()) {
            put("± is", {"SD of " + run.trial_settings.describe()});
        }
        add("Battery life", "life_days", days);
        put("Life is with", {run.estimate().sensor_brief});
        add("Flash", "flash_bytes", bytes);

        Setup setup = run.applied_to({});
        std::vector<std::string> reading = data_arguments(run.source);
        reading.erase(reading.begin());
        put("Page", {kind_name(run.kind())}, true);
        put("Read with", {reading.empty() ? "defaults" : join(reading, " ")}, true);
        const QJsonObject found = run.found_settings();
        for (const Settings& fields : {setup.method_fields(run.kind()), setup.energy.fields()}) {
            for (const Setting& field : fields) {
                // A saving that was asked for sets the price, whatever lambda says.
                const bool overridden = field.name == "lambda" && setup.gating.saving;
                put(units.contains(field.label) ? field.label + " asked" : field.label,
                    overridden ? Cell() : Cell{setting_text(field, found), parse_number(field.text())}, true);
            }
        }
    }
    std::ranges::stable_partition(columns, std::logical_not(), &Column::is_setting);
    for (Column& column : columns) {
        if (!column.is_setting && units.contains(column.title)) {
            write_in_one_unit(column, units.at(column.title));
        }
        if (&column != &columns.front()) {
            titles.push_back(column.title);
        }
    }
    std::erase_if(columns, [&](const Column& column) {
        return chosen.contains(column.title) ? !chosen.at(column.title)
                                             : column.is_setting && all_alike(column);
    });
}

std::string RunTable::csv() const {
    static const std::map<std::string, std::string> units{{"Traffic", " (bytes)"},
                                                          {"Flash", " (bytes)"},
                                                          {"Battery life", " (days)"},
                                                          {"False alarms", " (an hour)"}};
    std::vector<std::vector<std::string>> rows(columns.empty() ? 0 : 1 + columns.front().cells.size());
    for (const Column& column : columns) {
        const bool spread =
            std::ranges::any_of(column.cells, [](const Cell& cell) { return cell.deviation.has_value(); });
        rows[0].push_back(
            csv_field(column.title + (units.contains(column.title) ? units.at(column.title) : "")));
        if (spread) {
            rows[0].push_back(csv_field(column.title + " SD"));
        }
        for (std::size_t row = 1; const Cell& cell : column.cells) {
            rows[row].push_back(cell.number ? fmt::format("{}", *cell.number) : csv_field(cell.text));
            if (spread) {
                rows[row].push_back(cell.deviation ? fmt::format("{}", *cell.deviation) : "");
            }
            ++row;
        }
    }
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        text += join(row, ",") + "\n";
    }
    return text;
}

std::string RunTable::latex() const {
    std::string alignment;
    std::vector<std::vector<std::string>> rows(columns.empty() ? 0 : 1 + columns.front().cells.size());
    for (const Column& column : columns) {
        alignment +=
            std::ranges::any_of(column.cells, [](const Cell& cell) { return cell.number.has_value(); }) ? 'r'
                                                                                                        : 'l';
        rows[0].push_back(latex_text(column.title));
        for (std::size_t row = 1; const Cell& cell : column.cells) {
            rows[row++].push_back(latex_text(cell.text));
        }
    }
    std::string text = "\\begin{tabular}{" + alignment + "}\n\\hline\n";
    for (std::size_t row = 0; row < rows.size(); ++row) {
        text += join(rows[row], " & ") + (row == 0 ? " \\\\\n\\hline\n" : " \\\\\n");
    }
    return text + "\\hline\n\\end{tabular}\n";
}

} // namespace tacet
