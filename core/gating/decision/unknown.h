// Decides whether a model answers unknown, and for how unfamiliar a sample.
#pragma once

#include "gating/decision/decision.h"
#include "gating/model/replay.h"

#include <optional>
#include <span>

namespace tacet::gating {

// Returns nothing where the model is always to name a class.
std::optional<Novelty> tune_novelty(const GatedModel& model, const Dataset& data,
                                    std::span<const Validation> validations, Unknown wish, int threads,
                                    const Poll& poll);

} // namespace tacet::gating
