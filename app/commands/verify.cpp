#include "cli/command.h"
#include "cli/data_options.h"
#include "cli/experiment_options.h"

#include "data/recordings/table.h"
#include "firmware/verify/playback.h"
#include "firmware/verify/verify.h"

#include <optional>

namespace tacet::cli {
namespace {

class VerifyCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        Argument experiment = run_.argument();
        experiment.help =
            "The experiment that was exported. With it, recordings are played through the export too.";
        experiment.required = false;
        return {{"DIR", "A folder that export wrote.", &folder_},
                experiment,
                {"DATA", "The recordings to play. Default: the held-out part of the training data.",
                 &data_.path, false}};
    }

    std::vector<OptionGroup> options() override {
        return {{"Verification", settings_.fields()},
                {"Experiment", run_.fields()},
                {"Data (by default, read as in training)", data_.fields()}};
    }

    int run(Console& console) override {
        const bool plays = !run_.path().empty();
        const Progress progress = console.progress();
        const std::optional<firmware::Playback> playback =
            plays ? std::optional(play(progress.part(0, 0.5))) : std::nullopt;
        const firmware::Report report =
            firmware::verify(folder_, settings_, console.threads, progress.part(plays ? 0.5 : 0, 1));
        const bool passed = report.passed() && (!playback || playback->passed());
        QJsonObject json = report_json(report);
        if (playback) {
            console.warn(playback->warnings);
            json["playback"] = playback->json();
            json["passed"] = passed;
        }
        console.warn(report.warnings);
        console.warn(report.lateness());
        console.result(json, report_text(report) + (playback ? playback->text() : ""));
        for (const std::string& problem : report.problems()) {
            console.note("error: " + problem);
        }
        return passed ? 0 : 1;
    }

private:
    firmware::Playback play(const Progress& progress) const {
        const Run run = run_.load();
        const firmware::PlaybackSource source =
            data_.path.empty()
                ? firmware::PlaybackSource{run.source, true}
                : firmware::PlaybackSource{data_.source(effective_recipe(run.source).to_json())};
        return run.visit(
            [&](const auto& result) { return firmware::play_back(folder_, result, source, progress); });
    }

    std::string folder_;
    firmware::VerifySettings settings_;
    RunOptions run_;
    DataOptions data_;
};

const Registration<VerifyCommand> verify_registration(
    "verify", "Compiles an export for a chip, runs it, and compares its answers with the desktop's.");

} // namespace
} // namespace tacet::cli
