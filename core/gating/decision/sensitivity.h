#pragma once

#include "gating/run.h"

#include <optional>

namespace tacet::gating {

// Where `settings` differ from those of `last` in the alarms' sensitivity alone, returns what train() would
// give, from one replay. `last` was trained on `data`.
std::optional<GatingRun> with_sensitivity(const GatingRun& last, const Dataset& data,
                                          const GatingSettings& settings, int threads,
                                          const Progress& progress = {});

} // namespace tacet::gating
