// The points of a frontier that need no training of their own.
#pragma once

#include "gating/model/replay.h"
#include "gating/run.h"

namespace tacet::gating {

// Whether a network of this method can be set to another saving once it is trained.
bool has_movable_gates(Method method);

// Returns the network of `trained`, which was asked for a saving, with its thresholds and periods set for
// settings.saving on training samples. The run has only the plain figures.
GatingRun with_moved_gates(const GatingRun& trained, const Dataset& data, const GatingSettings& settings,
                           const Poll& poll);

} // namespace tacet::gating
