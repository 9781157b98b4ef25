#pragma once

#include "gating/decision/settings.h"
#include "support/setting.h"

#include <optional>
#include <vector>

namespace tacet::gating {

// methods/methods.cpp has a row for each.
enum class Method {
    automatic, // Validation chooses among `change`, `timer` and `hard`. Without a clock it is `hard`.
    change,    // The centre holds each device's last message, and a device speaks when it has news.
    timer,     // The centre holds each device's last message, and the devices speak in turn.
    hard,      // On-off gates are priced by the transmission.
    paper,     // ReLU or sigmoid gates bear the l1 penalty.
    base,      // BaseM: every device sends its features.
    limbase,   // LimBaseM: the best fixed subset of devices sends its features.
    greedyent, // GreedyEntM: a device sends its own prediction when it is sure of it.
    open,      // The default's network has its gates open, so every device sends every sample.
};

enum class Model {
    automatic, // This is concom, with a message length that suits the data.
    lodim,     // A device sends one value a class, and the centre sums the messages.
    concom,    // A device sends one value a class, and the centre sets the messages side by side.
    uncom,     // A device sends its features, and the centre sets the messages side by side.
};

enum class SoftGate { relu, sigmoid };

enum class Budget {
    total,   // The saving is devices / mean transmissions a sample.
    busiest, // The saving is 1 / the highest transmit rate.
};

enum class ClassWeights { automatic, balanced, none };

enum class Encoder {
    automatic,
    features,   // A device's layers read its standardised features.
    thresholds, // They read only whether some features are above learnt thresholds.
};

// Which label a window is trained for.
enum class Aim {
    automatic, // This is `time` where windows leave gaps, unless they raise alarms, or else `windows`.
    windows,   // It is that of the window's own rows.
    time,      // It is that of the rows for which its answer stands.
};

// When a lone device runs its dear sensors.
enum class Sensing { automatic, always, doubt, timer };

// An empty optional is left to Tacet. GatingRun::resolved has the value that it took.
struct GatingSettings {
    std::optional<double> lambda;
    std::optional<double> saving; // It replaces lambda.
    int bits = 8;
    Method method = Method::automatic;
    Model model = Model::automatic;
    Budget budget = Budget::total;
    std::vector<int> message_prices; // Empty, or one for each device. Only their ratios count.
    ClassWeights class_weights = ClassWeights::automatic;
    std::optional<int> heartbeat;
    std::optional<int> splice;
    SoftGate gate = SoftGate::relu;
    double gate_threshold = 0.1;
    int gates = 1;
    std::optional<int> device_hidden;
    std::optional<int> message_values;
    std::vector<int> hidden = {64, 16};
    std::optional<int> steps;
    std::optional<int> batch;
    std::optional<double> learning_rate;
    std::optional<double> weight_decay;
    std::optional<double> dropout;
    std::optional<double> input_noise;
    int seed = 1;
    Encoder encoder = Encoder::automatic;
    std::optional<int> centre_state;
    std::optional<int> copies;
    std::optional<double> turn; // It is in degrees.
    Aim aim = Aim::automatic;
    Sensing sensing = Sensing::automatic;
    std::optional<double> sensor_duty; // It replaces lambda for the dear sensors.
    AlarmSettings alarms;

    // These come from the hardware before each training. They are no options, and a run does not keep them.
    std::vector<double>
        sensor_prices; // Running each sensor of a lone device for a sample costs this many messages.
    double start_up_seconds = 0; // The slowest sensor takes this long to give readings.
    bool wake_on_motion = false; // The cheapest sensor can wait for motion.

    Settings fields();
    bool operator==(const GatingSettings&) const = default;

    // Throws InputError for a value out of range, or values that do not go together.
    void check() const;
};

} // namespace tacet::gating
