#include "experiment/kinds.h"

#include "energy/runs.h"
#include "experiment/trials.h"

#include <algorithm>

namespace tacet {
namespace {

template <auto method>
Result run_with(const auto& settings, const Dataset& data, int threads, const Progress& progress,
                const std::function<void(Result)>& preview) {
    const auto forward = [&](const auto& partial) { preview(make_result(partial)); };
    return make_result(preview ? method(data, settings, threads, progress, forward)
                               : method(data, settings, threads, progress, {}));
}

Result run_gating(const Setup& setup, const Dataset& data, int threads, const Progress& progress,
                  const std::function<void(Result)>& preview) {
    return run_with<gating::train>(energy::with_hardware(setup.gating, data, setup.energy), data, threads,
                                   progress, preview);
}

Result run_federated(const Setup& setup, const Dataset& data, int threads, const Progress& progress,
                     const std::function<void(Result)>& preview) {
    return run_with<federated::simulate>(setup.federated, data, threads, progress, preview);
}

Figures with_scores(const Run& run, Figures figures) {
    if (const StreamScores* stream = stream_of(run)) {
        figures.merge(stream->figures());
        if (stream->leads()) {
            figures["headline_accuracy"] = *stream->time_accuracy;
        }
    }
    if (const auto scores = run.scores()) {
        figures.insert({{"balanced_accuracy", scores->balanced_accuracy},
                        {"majority_accuracy", scores->majority_accuracy}});
    }
    return figures;
}

Figures gating_figures(const Run& run) {
    const gating::GatingRun& result = run.gating();
    Figures figures{{"accuracy", result.accuracy},
                    {"headline_accuracy", result.accuracy},
                    {"saving", result.saving},
                    {"busiest_saving", result.busiest_saving}};
    if (result.validation_accuracy) {
        figures["validation_accuracy"] = *result.validation_accuracy;
    }
    if (result.open_accuracy) {
        figures["open_accuracy"] = *result.open_accuracy;
    }
    if (result.sensor_duty && result.model.sends_answers()) {
        figures["dear_sensor_duty"] = std::ranges::min(result.sensor_duty->front());
    }
    return with_scores(run, figures);
}

Figures federated_figures(const Run& run) {
    const federated::FederatedRun& result = run.federated();
    return with_scores(run, {{"accuracy", result.final_accuracy},
                             {"overall_accuracy", result.accuracy},
                             {"headline_accuracy", result.test_accuracy.value_or(result.final_accuracy)},
                             {"bytes", result.bytes},
                             {"syncs", result.syncs}});
}

} // namespace

const KindDescription& describe(RunKind kind) {
    static const std::array<KindDescription, run_kinds.size()> kinds{{
        {"gating", "gate", [](Setup& setup) { return setup.gating.fields(); },
         [](const Run& run, Setup& setup) { setup.gating = run.gating().settings; }, run_gating,
         [](const Run& run) { return std::optional(run.gating().scores()); }, gating_figures},
        {"federated", "federate", [](Setup& setup) { return setup.federated.fields(); },
         [](const Run& run, Setup& setup) { setup.federated = run.federated().settings; }, run_federated,
         [](const Run& run) { return run.federated().class_scores(); }, federated_figures},
    }};
    return kinds.at(static_cast<int>(kind));
}

} // namespace tacet
