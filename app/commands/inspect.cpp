#include "cli/command.h"
#include "cli/data_options.h"
#include "data/overview.h"
#include "data/read/cells.h"
#include "support/text.h"

namespace tacet::cli {
namespace {

constexpr std::size_t most_lines = 40; // A list is cut after this many, but --json has them all.

QJsonObject as_json(const Table& table, const Overview& overview) {
    QJsonObject json = to_json(overview.summary).toObject();
    QJsonObject classes;
    for (const ClassOverview& entry : overview.classes) {
        classes.insert(QString::fromStdString(entry.name), entry.samples);
    }
    QJsonArray devices;
    for (const DeviceRoles& device : table.roles.devices) {
        QJsonArray columns;
        for (const int column : device.columns) {
            columns.append(to_json(table.sheet->columns[column].name));
        }
        devices.append(QJsonObject{{"name", to_json(device.name)}, {"columns", columns}});
    }
    QJsonObject unused;
    for (std::size_t column = 0; column < table.roles.unused.size(); ++column) {
        if (!table.roles.unused[column].empty()) {
            unused.insert(QString::fromStdString(table.sheet->columns[column].name),
                          to_json(table.roles.unused[column]));
        }
    }
    const auto role = [](const std::string& source) {
        return source.empty() ? QJsonValue() : to_json(source);
    };
    json["rows"] = to_json(table.samples.starts.size());
    json["file_rows"] = to_json(table.sequence.rows.size());
    json["files"] = to_json(count_files(*table.sheet));
    json["layout"] = Recipe{.layout = table.sheet->layout->settings}.to_json();
    json["classes"] = classes;
    json["devices"] = devices;
    json["columns"] = to_json(overview.columns);
    json["unused"] = unused;
    json["label"] = role(table.roles.label);
    json["group"] = role(table.roles.group);
    json["time"] = role(table.roles.time);
    json["window"] = table.samples.window_length;
    json["row_seconds"] = table.row_seconds > 0 ? QJsonValue(table.row_seconds) : QJsonValue();
    return json;
}

// The first `words` columns are aligned left, and the rest right.
std::string aligned(std::vector<std::vector<std::string>> rows, std::size_t words) {
    const std::size_t hidden = rows.size() - std::min(rows.size(), most_lines + 1);
    rows.resize(rows.size() - hidden);
    std::vector<std::size_t> widths(rows[0].size());
    for (auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            row[column] = excerpt(row[column]);
            widths[column] =
                std::max<std::size_t>(widths[column], QString::fromStdString(row[column]).size());
        }
    }
    std::string text = "\n";
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            text += column < words ? fmt::format("{:<{}}  ", row[column], widths[column])
                                   : fmt::format("{:>{}}  ", row[column], widths[column]);
        }
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return hidden == 0 ? text : text + fmt::format("and {} more\n", hidden);
}

std::string as_text(const Table& table, const Overview& overview) {
    const auto role = [](const std::string& source) { return source.empty() ? "none" : source; };
    const std::size_t files = count_files(*table.sheet);
    std::string text = fmt::format("{}: {} rows{}", table.name, table.sequence.rows.size(),
                                   files > 1 ? fmt::format(" in {} files", files) : "");
    if (table.samples.window_length > 1) {
        text += fmt::format(
            ", {} windows of {} ({})", table.samples.starts.size(), table.samples.window_length,
            table.recipe.chooses_features() ? "features chosen in training"
                                            : join(feature_set_names(table.recipe.statistics()), ", "));
    }
    text += fmt::format(", {} classes, {} devices\nLabel: {}   Group: {}   Time: {}\nSplit: {} ({})\n",
                        table.classes.size(), table.roles.devices.size(), table.roles.label,
                        role(table.roles.group), role(table.roles.time), overview.summary.split,
                        overview.summary.held_out());
    if (const std::vector<std::string>& steps = table.sheet->layout->steps; !steps.empty()) {
        text += fmt::format("Layout: {}\n", join(steps, ", "));
    }

    std::vector<std::vector<std::string>> rows{{"Class", "Samples", "Train", "Test"}};
    for (const ClassOverview& entry : overview.classes) {
        rows.push_back({entry.name, std::to_string(entry.samples), std::to_string(entry.train),
                        std::to_string(entry.test)});
    }
    text += aligned(rows, 1);

    rows = {{"Device", "Column", "Mean", "Minimum", "Maximum", "Missing"}};
    const auto number = [](double value) { return std::isnan(value) ? "" : fmt::format("{:.6g}", value); };
    for (const ColumnOverview& column : overview.columns) {
        const std::string unit = column.unit.value_or("");
        rows.push_back({column.device,
                        unit.empty() || unit == unit_in_brackets(column.name)
                            ? column.name
                            : fmt::format("{} ({})", column.name, unit),
                        column.categorical ? "categories" : number(column.mean), number(column.minimum),
                        number(column.maximum), std::to_string(column.missing)});
    }
    text += aligned(rows, 2);

    rows = {{"Not used", "Because it is"}};
    for (std::size_t column = 0; column < table.roles.unused.size(); ++column) {
        if (!table.roles.unused[column].empty()) {
            rows.push_back({table.sheet->columns[column].name, table.roles.unused[column]});
        }
    }
    return rows.size() > 1 ? text + aligned(rows, 2) : text;
}

class Inspect : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"DATA", "A file, a folder, an archive or demo:NAME.", &data_.path}};
    }

    std::vector<OptionGroup> options() override {
        return {{"Data", data_.fields()},
                {"Options",
                 {setting({"seed", "Seed", "Picks the held-out samples."}, seed_,
                          {0, std::numeric_limits<int>::max()}),
                  setting({"save-recipe", "Save recipe",
                           "Write the recipe in use, guesses included, to this file."},
                          recipe_file_)}}};
    }

    int run(Console& console) override {
        const Progress progress = console.progress();
        if (!recipe_file_.empty() && !recipe_file_.ends_with(".json")) {
            throw InputError("--save-recipe is \"{}\", but must end in .json.", recipe_file_);
        }
        const auto table = read_table(data_.source(), progress.part(0, 0.95));
        const Overview overview = make_overview(*table, seed_, progress.part(0.95, 1));
        if (!recipe_file_.empty()) {
            save_recipe(recipe_file_, pin_roles(table->recipe, *table->sheet, table->roles));
        }
        console.warn(overview.summary.warnings);
        console.result(as_json(*table, overview), as_text(*table, overview));
        return 0;
    }

private:
    DataOptions data_;
    int seed_ = 1;
    std::string recipe_file_;
};

const Registration<Inspect> inspect_registration("inspect",
                                                 "Show how data is read: its classes, devices and split.");

} // namespace
} // namespace tacet::cli
