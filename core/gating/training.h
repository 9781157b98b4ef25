// Ways into training beside train(), for searches that try many settings.
#pragma once

#include "gating/run.h"

namespace tacet::gating {

// Returns the settings with the choices that train() makes once for a data set: the encoder, the turning of
// copies, and under auto `hard` if memory does harm.
GatingSettings settled(const Dataset& data, GatingSettings settings, int threads,
                       const Progress& progress = {});

// A brief training with no candidates and no faults. It learns from data.train, and both tunes and reports on
// data.test, which must therefore be validation samples. With no lambda and no saving, transmissions are
// free.
GatingRun train_trial(const Dataset& data, const GatingSettings& settings, int threads,
                      const Progress& progress = {});

// Returns a model of the sizes that training would give, for its costs. Its answers mean nothing.
GatedModel untrained_model(const InputSpec& input, const std::vector<std::string>& classes,
                           const GatingSettings& settings);

} // namespace tacet::gating
