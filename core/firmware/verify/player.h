// Plays raw readings through an export that is compiled for this computer.
#pragma once

#include "data/samples/input_spec.h"
#include "firmware/manifest.h"
#include "support/progress.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace tacet::firmware {

// Samples that follow each other in time.
struct RawSamples {
    std::vector<bool> restarts; // For each sample, whether every node starts anew before it.
    std::function<std::vector<std::int32_t>(std::size_t)> readings; // They lie as InputSpec says.
};

struct PlayedAnswer {
    std::int32_t label = 0;  // -1 is unknown.
    std::int32_t alarms = 0; // An alarm that starts sets the bit of its class, modulo 31.

    bool operator==(const PlayedAnswer&) const = default;
};

// Returns the export's answer to each sample. It gets the rows one by one, and never those between
// windows or those of a sensor that it has switched off. `devices` has the number of each device that has a
// program. Throws JobError if the export does not build or run.
std::vector<PlayedAnswer> play_export(const std::string& folder, const InputSpec& input,
                                      const std::vector<int>& devices, const RawSamples& samples,
                                      const Progress& progress = {});

} // namespace tacet::firmware
