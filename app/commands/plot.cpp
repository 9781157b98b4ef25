#include "charts/page_description.h"
#include "cli/experiment_options.h"
#include "cli/figure_options.h"
#include "experiment/file.h"
#include "support/text.h"

namespace tacet::cli {
namespace {

class PlotCommand : public Command {
public:
    std::vector<Argument> arguments() override { return {run_.argument()}; }

    std::vector<OptionGroup> options() override {
        Settings fields{setting({"plot", "Plot",
                                 "Gating: " + ui::gating_page().chart_names() +
                                     ".\nFederated: " + ui::federated_page().chart_names() + "."},
                                name_)};
        fields.push_back(setting(
            {"overlay", "Overlay", "Also draw this pinned run, and its frontier. Repeatable."}, overlays_));
        std::ranges::copy(figure_.fields(), std::back_inserter(fields));
        return {{"Model", run_.fields()}, {"Plot", fields}};
    }

    bool draws() const override { return true; }

    int run(Console& console) override {
        figure_.check(true);
        Experiment experiment = load_experiment(run_.path());
        const Run run = experiment.find_run(run_.name());
        for (const std::string& name : overlays_) {
            const auto pinned = std::ranges::find(experiment.pinned, name, &Run::name);
            if (pinned != experiment.pinned.end()) {
                pinned->overlaid = true;
            }
            if (pinned == experiment.pinned.end() || !is_overlaid_on(*pinned, run)) {
                throw InputError("--overlay {}: no run of that name is pinned for the same data and kind.",
                                 name);
            }
        }
        ui::Scene scene = ui::scene_of(run, experiment.pinned);
        const RunKind kind = run.kind();
        const ui::ChartKind& chart = ui::page_of(kind).chart(name_);
        try {
            if (chart.study != Study::frontier || !run.frontier) {
                scene.findings = study(chart.study, run, console);
            }
        } catch (const InputError& error) {
            if (!chart.study_is_optional) {
                throw;
            }
            console.warn({std::string(error.what()) + " The plot shows the saved run alone."});
        }
        figure_.save(chart.draw(scene));
        console.result({{"plot", to_json(name_)}, {"out", to_json(figure_.path())}},
                       "Saved " + figure_.path());
        return 0;
    }

private:
    static Findings study(Study study, const Run& run, Console& console) {
        const Setup setup = run.applied_to({});
        std::optional<LoadedData> data;
        if (study != Study::none && study != Study::recovery) {
            data.emplace(run.source, setup.seed(run.kind()), console.progress());
            if (data->sha256() != run.data().sha256) {
                throw InputError("{} has changed since this model was trained.", run.source.path);
            }
        }
        StudyRequest request = request_for(study, run.kind(), setup, {}, {}, ui::is_one_board(run));
        request.result = run.result;
        return run_study(request, data ? &*data : nullptr, console.threads, console.progress());
    }

    RunOptions run_;
    std::string name_ = "accuracy";
    std::vector<std::string> overlays_;
    FigureOptions figure_;
};

const Registration<PlotCommand> plot_registration("plot",
                                                  "Save a plot of an experiment as PNG, SVG, PDF or CSV.");

} // namespace
} // namespace tacet::cli
