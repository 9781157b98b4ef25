#include "experiment/kinds.h"
#include "firmware/export/footprint.h"
#include "support/text.h"

namespace tacet {

Run run_method(RunKind kind, const Setup& setup, const Dataset& data, int threads, const Progress& progress,
               const RunPreview& preview) {
    std::function<void(Result)> forward;
    if (preview) {
        forward = [&](Result partial) { preview({setup.source, setup.energy, std::move(partial)}); };
    }
    return {setup.source, setup.energy, describe(kind).run(setup, data, threads, progress, forward)};
}

Figures figures_of(const Run& run) {
    const energy::Estimate estimate = run.estimate();
    Figures figures = describe(run.kind()).figures(run);
    figures.insert(
        {{"life_days", estimate.network.life_days},
         {"life_gain", estimate.life_gain},
         {"flash_bytes", run.visit([](const auto& held) { return firmware::table_bytes(held); })}});
    return figures;
}

std::string command_line(const Run& run) {
    Setup defaults;
    Setup setup = run.applied_to({});
    if (setup.gating.saving || setup.gating.sensor_duty) {
        setup.gating.lambda.reset(); // A budget replaces it, and the command takes only one of them.
    }
    std::string line = fmt::format("tacet-cli {}", describe(run.kind()).command);
    for (const auto& arguments :
         {data_arguments(run.source),
          settings_to_arguments(setup.method_fields(run.kind()), defaults.method_fields(run.kind())),
          settings_to_arguments(setup.trials.fields(), defaults.trials.fields()),
          settings_to_arguments(setup.energy.fields(), defaults.energy.fields())}) {
        for (const std::string& argument : arguments) {
            line += " " + shell_word(argument);
        }
    }
    return line;
}

} // namespace tacet
