// Choosing how a numeric channel's values become readings and then features, from training values alone.
#pragma once

#include "data/samples/input_spec.h"

namespace tacet {

// Sets all but the name and the partner of `channel`. `classes` holds some of the
// values of each class.
// With `decimals`, readings have that many and no origin.
void fit_scale(Channel& channel, const std::vector<double>& values, std::vector<std::vector<double>> classes,
               bool windowed, std::optional<int> decimals = {});

} // namespace tacet
