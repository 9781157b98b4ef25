// The settings that validation chooses, from short trainings. Each such trial is kept, so a choice that does
// not depend on a slider is made once for a data set.
#pragma once

#include "gating/run.h"
#include "gating/train/monitor.h"
#include "gating/train/training_data.h"

#include <optional>

namespace tacet::gating {

// Fills in the encoder, the turning of copies, whether devices remember, and an early stop. With its gates
// open, each candidate is scored on folds of the training groups. There is no Choice if there was one
// candidate.
std::optional<Choice> choose_network(const TrainingData& training, GatingSettings& settings,
                                     Monitor& monitor);

// Returns the highest price that costs about a point of validation accuracy.
double choose_lambda(const TrainingData& training, const GatingSettings& settings, Monitor& monitor);

} // namespace tacet::gating
