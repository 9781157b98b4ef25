// Learns the thresholds of the threshold encoder, by boosting stumps.
#pragma once

#include "gating/model/replay.h"
#include "gating/train/network.h"

#include <span>
#include <vector>

namespace tacet::gating {

// Returns at least one cut for each device, in ascending order, from the labelled ones of `samples` alone.
std::vector<std::vector<Cut>> fit_cuts(const Inputs& inputs, std::span<const int> samples, const Poll& poll);

} // namespace tacet::gating
