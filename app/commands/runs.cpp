#include "cli/command.h"
#include "experiment/file.h"
#include "experiment/run_table.h"
#include "support/text.h"

namespace tacet::cli {
namespace {

class RunsCommand : public Command {
public:
    std::vector<Argument> arguments() override { return {{"FILE", "An experiment (.tacet).", &path_}}; }

    std::vector<OptionGroup> options() override {
        return {{"Table",
                 {setting({"latex", "LaTeX", "Print a LaTeX table in place of CSV."}, latex_),
                  setting({"column", "Column",
                           "Print only the runs' names and the columns of these titles. Repeatable."},
                          wanted_)}}};
    }

    int run(Console& console) override {
        const Experiment experiment = load_experiment(path_);
        if (experiment.pinned.empty()) {
            throw InputError("{} has no pinned runs. Pin one with --save FILE --pin NAME.", path_);
        }
        const RunTable table(experiment.pinned, chosen_columns(RunTable(experiment.pinned).titles));
        QJsonArray runs;
        for (std::size_t row = 0; row < experiment.pinned.size(); ++row) {
            QJsonObject entry;
            for (const RunTable::Column& column : table.columns) {
                const RunTable::Cell& cell = column.cells[row];
                entry[QString::fromStdString(column.title)] =
                    cell.number ? to_json(cell.number) : to_json(cell.text);
            }
            runs.append(entry);
        }
        console.result({{"runs", runs}}, latex_ ? table.latex() : table.csv());
        return 0;
    }

private:
    std::map<std::string, bool> chosen_columns(const std::vector<std::string>& titles) const {
        std::map<std::string, bool> chosen;
        for (const std::string& title : wanted_) {
            if (std::ranges::count(titles, title) == 0) {
                throw InputError("--column {}: the table has no such column. It has: {}.", title,
                                 join(titles, ", "));
            }
            chosen[title] = true;
        }
        for (const std::string& title : wanted_.empty() ? wanted_ : titles) {
            chosen.emplace(title, false);
        }
        return chosen;
    }

    std::vector<std::string> wanted_;
    std::string path_;
    bool latex_ = false;
};

const Registration<RunsCommand> runs_registration("runs", "Print the table of pinned runs, as CSV or LaTeX.");

} // namespace
} // namespace tacet::cli
