// Runs the trials of a run, and sums them up.
#pragma once

#include "data/samples/stream_scores.h"
#include "experiment/experiment.h"
#include "support/statistics.h"

namespace tacet {

// Throws InputError if `data` has too few groups, so that no training need come first.
void check_trials(const TrialSettings& settings, const Dataset& data, int seed);

// `run` with its trials. It keeps its own model, which is the one that is plotted and exported.
Run with_trials(Run run, const TrialSettings& settings, const Dataset& data, int threads,
                const Progress& progress = {});

// Nothing unless the run has several trials that all have this figure.
std::optional<Summary> spread_of(const Run& run, const std::string& figure);

// The figures of all trials' held-out samples together.
struct Pooled {
    double accuracy = 0;
    double balanced_accuracy = 0;
    double majority_accuracy = 0;

    // These are the means over the seeds, with the counts rounded, since every seed meets the same events.
    double hours = 0;
    std::vector<EventScores> events;
};
std::optional<Pooled> pooled_of(const Run& run);

// Null for data without a clock.
const StreamScores* stream_of(const Run& run);

// Adds `folds` or `repeats`, `spread` and `pooled`. The text is whole lines. Both do nothing for a run
// without trials.
void add_trials_json(const Run& run, QJsonObject& json);
std::string trials_text(const Run& run, bool named = true); // Or else it counts the held-out groups.

} // namespace tacet
