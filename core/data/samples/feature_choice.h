// Which kinds of window feature pay for themselves, judged on validation samples.
#pragma once

#include "data/recipe.h"
#include "data/samples/dataset.h"
#include "support/progress.h"

namespace tacet {

// Starts from the basic features, and adds or drops kinds while that makes a linear discriminant clearly
// better on samples held out of training. `data` needs its split and its scales, but no features yet.
// It sets them in data.input, whose magnitudes it also drops if they are to be chosen and do not pay.
void choose_features(Dataset& data, int seed, const Progress& progress);

bool chooses_magnitudes(const Recipe& recipe);

} // namespace tacet
