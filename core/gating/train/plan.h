// The settings with every choice made. Choices depend on the shape of the data, and on nothing else.
#pragma once

#include "gating/settings.h"
#include "gating/train/network.h"
#include "gating/train/pricing.h"

namespace tacet::gating {

struct Plan {
    Method method = Method::hard;
    Shape shape;
    Goal goal;
    float gate_threshold = 0; // It applies to the score.
    int steps = 0;
    int batch = 0;
    double learning_rate = 0;
    double weight_decay = 0;
    double input_noise = 0;
    double dropout = 0;
    int splice = 0;
    int seed = 0;
    Encoder encoder = Encoder::features;
    Aim aim = Aim::windows;
    int copies = 0;
    double turn = 0;

    // The devices in `subset` always speak, and the rest of those that can speak become `others`.
    Plan with_subset(const std::vector<int>& subset, GateKind others) const;

    // Returns the settings with the value that this plan gives to each "auto".
    GatingSettings resolve(GatingSettings settings) const;
};

// Replaces auto. Throws InputError if the method needs a clock that the data lacks.
Method method_for(const Dataset& data, const GatingSettings& settings);

Aim aim_for(const InputSpec& input, const GatingSettings& settings);

// This many steps rank networks much as a full training does.
int trial_steps(const Plan& plan);

// Throws InputError if the data cannot be trained on, or the network would be too large.
Plan make_plan(const Dataset& data, const GatingSettings& settings);

// A sensor that is strapped on again is off by about this many degrees.
inline constexpr double slight_turn = 10;

// The baselines aim at this when no saving is given.
inline constexpr double baseline_saving = 2;

} // namespace tacet::gating
