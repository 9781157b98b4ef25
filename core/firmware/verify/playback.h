// Whether an export, given only raw rows, reaches the desktop's figures on the user's own recordings.
#pragma once

#include "data/source.h"
#include "support/progress.h"

#include <QJsonObject>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tacet::gating {
struct GatingRun;
}
namespace tacet::federated {
struct FederatedRun;
}

namespace tacet::firmware {

struct PlaybackSource {
    DataSource data;
    bool held_out = false; // It is the training data, of which the run's held-out part is played.
};

struct Playback {
    struct Scores {
        std::optional<double> accuracy;      // It needs labels,
        std::optional<double> time_accuracy; // and this a clock too.
    };

    bool held_out = false;
    std::int64_t samples = 0;
    std::int64_t mismatches = 0; // For this many samples, the two differ in their answer or alarms.
    std::int64_t alarms = 0;     // The export raised this many.
    Scores exported;
    Scores desktop;
    std::vector<std::string> warnings;

    bool passed() const { return mismatches == 0; }
    QJsonObject json() const;
    std::string text() const; // Whole lines.
};

// Both throw InputError if `folder` is not an export of the run.
Playback play_back(const std::string& folder, const gating::GatingRun& run, const PlaybackSource& source,
                   const Progress& progress = {});
Playback play_back(const std::string& folder, const federated::FederatedRun& run,
                   const PlaybackSource& source, const Progress& progress = {});

} // namespace tacet::firmware
