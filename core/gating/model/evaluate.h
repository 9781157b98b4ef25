// A run's figures, from the device code.
#pragma once

#include "gating/model/replay.h"
#include "gating/run.h"

#include <optional>
#include <span>

namespace tacet::gating {

enum class Figures {
    plain,  // One replay gives accuracy, savings, rates, duties, confusion, strip and the stream's scores.
    orders, // These add the shuffled figures.
    all,    // These add a board's sensing curve, and the accuracies with open gates and under faults.
};

// Replays `run.model` and fills in its figures; those that are not asked for stay as they are. A preview gets
// only the plain ones. `float_answers` has one for each place of the playlist, or is empty.
void evaluate(GatingRun& run, const Dataset& data, const Playlist& playlist,
              std::span<const int> float_answers, int threads, const Poll& poll,
              Figures figures = Figures::all);

// Where `settings` differ from those of `last` only in lambda and the sensors' duty and prices, and `last` is
// a board with sensing_choices, returns the run under the plan that they now choose. It is a preview if it
// has a decision stage, which is to be tuned again.
std::optional<GatingRun> retune_sensing(const GatingRun& last, const Dataset& data,
                                        const GatingSettings& settings, int threads, const Poll& poll);

} // namespace tacet::gating
