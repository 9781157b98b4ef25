// Working backwards: from what a deployment can afford to the settings.
#pragma once

#include "experiment/experiment.h"

namespace tacet {

struct Target {
    enum class Kind {
        battery_days, // This long must pass before the first battery is flat.
        bytes,        // A whole federated run may send this many.
    };
    static constexpr const char* any_chip = "any";

    Kind kind = Kind::battery_days;
    double amount = 365;

    // These apply to gating only.
    std::optional<double> longest_delay; // It is in seconds.
    std::string chip = any_chip;         // This is a target of `verify`, whose memory the devices must fit.
    bool grid = false;                   // Every window is tried at every rate.

    Settings fields();
};

// What ranks designs.
enum class Measure {
    accuracy, // The data has no clock.
    time,     // It is the time accuracy, as the mean of the recorded and the shuffled order.
    events,   // It is the share of events found within the limit on false alarms.
};

// A design that a search has trained, with its figures on validation samples.
struct DesignPoint {
    Setup setup;
    std::string description;
    std::string sensor;
    Measure measure = Measure::accuracy;
    double accuracy = 0;
    std::optional<double> held_out; // The answer has the same measure on the test samples too.
    double life_days = 0;
    double delay_seconds = 0;
    bool within_target = false;
    bool given = false; // It is the set-up that the search started from, with nothing saved.
    bool timer = false; // It is the plainest rival of a board, whose sensors all sleep between windows.
    bool chosen = false;
};

struct TargetAnswer {
    Run run; // If the target is not met, this is the nearest.
    bool met = false;
    std::string sentence;
    std::vector<DesignPoint> points;   // Only gating has any. They are in order of battery life.
    std::optional<StreamScores> timer; // A board that senses in doubt scores this on a timer instead.
};

// It is called from any of the job's threads, one call at a time.
using DesignPreview = std::function<void(const std::vector<DesignPoint>&)>;

// Gating gets a whole design, and federated learning gets a threshold and a bit width. `data` is made from
// setup.source. The choice is made on validation samples, and the answer tells how it did on test samples.
TargetAnswer meet_target(RunKind kind, const Setup& setup, const Dataset& data, const Target& target,
                         int threads, const Progress& progress = {}, const DesignPreview& preview = {});

} // namespace tacet
