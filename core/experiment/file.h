// The .tacet file. docs/file-formats.md describes it.
#pragma once

#include "experiment/experiment.h"

namespace tacet {

inline constexpr int experiment_format_version = 3;

// Atomic. Throws JobError.
void save_experiment(const Experiment& experiment, const std::string& path);

// Reads the file if there is one, applies `change` and saves, while no other Tacet can. Throws as both do.
void update_experiment(const std::string& path, const std::function<void(Experiment&)>& change);

// Needs no data, but points each source at where its data is now, if it can be found. Throws InputError.
Experiment load_experiment(const std::string& path);

// Why a saved run must be trained again before it predicts or exports, as whole sentences. It is empty for a
// run that need not be.
std::string retraining_reason(const Run& run);

} // namespace tacet
