// How a network fares when messages are lost or late, or a device is dead.
#pragma once

#include "gating/model/replay.h"
#include "gating/run.h"

namespace tacet::gating {

// Fills in the run's accuracies under faults. Its `accuracy` is that of the playlist, which gave `encoded`.
void measure_faults(GatingRun& run, const Dataset& data, const Playlist& playlist, const Encoded& encoded,
                    int threads, const Poll& poll);

} // namespace tacet::gating
