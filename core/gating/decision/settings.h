// What users ask of the stage after the scores.
#pragma once

#include "support/setting.h"

#include <optional>
#include <string>
#include <vector>

namespace tacet::gating {

enum class Unknown { automatic, on, off };

struct AlarmSettings {
    static constexpr double most_sensitivity = 8;    // These two are in nats.
    static constexpr double sensitivity_step = 0.25; // A run holds its figures at every step.

    std::vector<std::string> events;     // Alarms are raised for these classes.
    double false_alarms = 1;             // All of them together may raise this many false ones an hour.
    std::optional<double> longest_delay; // An event is missed unless its alarm comes within these seconds.
    double sensitivity = 0;              // The tuned thresholds are lowered by this.
    Unknown unknown = Unknown::automatic;

    Settings fields();
    bool operator==(const AlarmSettings&) const = default;

    // Returns the place of each event among `classes`. Throws InputError for one that is not there.
    std::vector<int> labels(const std::vector<std::string>& classes) const;
};

} // namespace tacet::gating
