// Choosing the network to finish. A method may train several candidates, and compare them on validation
// samples, which are set aside from the training samples.
#pragma once

#include "gating/train/monitor.h"
#include "gating/train/trainer.h"
#include "gating/train/training_data.h"
#include "support/selection.h"

#include <memory>
#include <optional>

namespace tacet::gating {

// Validation groups tell two networks apart no better than this, so within it the one listed first wins.
inline constexpr double validation_noise = 0.015;

// A network after the first stage of its training, Trainer::explore().
struct Candidate {
    std::unique_ptr<Trainer> trainer;
    Curve curve;
    Assessment validation;
    std::optional<FixedSubset> fixed_subset;
    std::optional<TimerRival> timer;
};

// It must outlive its candidates.
class ModelSelection {
public:
    ModelSelection(const TrainingData& training, GatingSettings wanted, int fold, Monitor& job);
    ModelSelection(const ModelSelection&) = delete;

    int devices() const { return static_cast<int>(plan.shape.features.size()); }

    // Starts a stage of about `steps` steps, which ends when the share `until` of the selection is done.
    void begin(const char* stage, double until, std::int64_t steps) const;

    // Returns the plan of other settings, fitted to the same samples.
    Plan plan_of(const GatingSettings& other) const;

    // Candidates of one seed differ by `stream`. Only one at a time may be `previewed`. `start` is a network
    // with fewer devices, whose weights are taken over.
    Candidate explore(const Plan& wanted, int stream, bool previewed, const Network* start = nullptr) const;

    // The objective on validation samples. Under a budget, all candidates transmit alike.
    double cost(const Candidate& candidate) const;

    // Returns how many times more the candidate may transmit on new samples than on those that it has learnt.
    double surprise(const Candidate& candidate) const;

    const TrainingData& shared;
    const GatingSettings settings;
    const int fold_number;
    const Plan plan;
    const Inputs inputs;
    Monitor& monitor;
    Holdout samples; // Candidates train on the kept samples, and are compared on the held ones.
};

} // namespace tacet::gating
