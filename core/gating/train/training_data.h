// All that trainings on one data set share. What is slow to make is kept from one training to the next, so
// that a slider pays for it once. It changes no result.
#pragma once

#include "gating/train/plan.h"
#include "support/memo.h"

#include <string>

namespace tacet::gating {

// Fold 0 holds out a small share of the training samples. Folds 1 to 3 hold out a third each.
inline constexpr int cross_folds = 3;

class TrainingData {
public:
    TrainingData(const Dataset& data, const GatingSettings& settings, int threads, const Progress& progress);

    const Dataset& data() const { return inputs_.data; }
    int threads() const { return threads_; }

    // It is the same for equal samples, labels, split, class weights, aim and seed.
    const std::string& key() const { return key_; }

    // With too few samples to spare any, the training samples are on both sides.
    std::shared_ptr<const Holdout> fold(int number) const;

    // Returns the inputs with the plan's copies.
    Inputs inputs_for(const Plan& plan) const;

    // Gives the plan what is learnt from the fold's kept samples before training: the devices that are worth
    // hearing, and the encoder's thresholds. A fold of -1 keeps all training samples.
    void fit(Plan& plan, int number) const;

private:
    const Progress& progress_;
    Inputs inputs_;
    int threads_;
    int seed_;
    std::string key_;
};

} // namespace tacet::gating
