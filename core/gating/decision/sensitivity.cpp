#include "gating/decision/sensitivity.h"

#include "gating/decision/alarms.h"
#include "gating/model/evaluate.h"

namespace tacet::gating {

std::optional<GatingRun> with_sensitivity(const GatingRun& last, const Dataset& data,
                                          const GatingSettings& settings, int threads,
                                          const Progress& progress) {
    const double sensitivity = settings.alarms.sensitivity;
    GatingSettings moved = last.settings;
    moved.alarms.sensitivity = sensitivity;
    if (last.preview || to_json(moved) != to_json(settings)) {
        return std::nullopt;
    }
    GatingRun run = last;
    run.settings = moved;
    if (run.resolved) {
        run.resolved->alarms.sensitivity = sensitivity;
    }
    if (!run.model.decision || run.model.decision->alarms.empty()) {
        return run;
    }
    for (Alarm& alarm : run.model.decision->alarms) {
        alarm = more_sensitive(more_sensitive(alarm, -last.settings.alarms.sensitivity), sensitivity);
    }
    evaluate(
        run, data, run.playlist(data), {}, threads, [&progress] { progress.report(0, "Replaying"); },
        Figures::plain);
    run.float_accuracy = last.float_accuracy;
    run.disagreement = last.disagreement;
    if (!run.curve.empty()) {
        run.curve.back().transmit_rates = run.transmit_rates;
    }
    return run;
}

} // namespace tacet::gating
