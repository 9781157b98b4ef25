// How much each device tells of the class by itself. It costs far less than any training.
#pragma once

#include "gating/model/replay.h"
#include "gating/train/inputs.h"

#include <span>
#include <vector>

namespace tacet::gating {

// Returns, for each device, by how many standard deviations its best feature passes chance.
std::vector<double> device_relevance(const Inputs& inputs, std::span<const int> samples, const Poll& poll);

// Among very many devices, returns those that tell no more than chance. Training then does without them, so
// that its time does not grow with their number.
std::vector<int> useless_devices(const Inputs& inputs, std::span<const int> samples, const Poll& poll);

} // namespace tacet::gating
