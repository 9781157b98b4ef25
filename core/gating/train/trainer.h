// Trains one network, on one thread, in two stages: explore(), after which rivals can be compared, and
// finish(). A copy carries on independently.
#pragma once

#include "gating/train/assess.h"
#include "gating/train/batches.h"
#include "gating/train/plan.h"

#include <functional>

namespace tacet::gating {

class Trainer {
public:
    using StepCallback = std::function<void(Trainer&)>;

    // Trainers of one seed differ by their `stream`.
    Trainer(const Plan& plan, const Inputs& inputs, int stream, const Poll& poll,
            const Kernels& with = *kernels());

    // Takes the first three quarters of the steps, in which the price ramps in and the gates' noise fades.
    void explore(std::span<const int> samples, const StepCallback& after_step = {});

    // Takes the rest, rounded to `bits` unless that is 0. The gates are fixed for the last of them.
    void finish(std::span<const int> samples, int bits, const StepCallback& after_step = {});

    // Divides the budget of transmissions, if there is one.
    void tighten(double factor);

    // Takes all steps, hearing a random `size` of the devices for each sample, or any number if that is 0.
    void train_on_subsets(std::span<const int> samples, int size, const StepCallback& after_step = {});

    // Takes one optimiser step on a batch of the samples last given to use(). It allocates nothing.
    void use(std::span<const int> samples);
    void step(double learning_rate, Conditions conditions, double ramp, bool gates_fixed);

    Network& network() { return network_; }
    Pass& pass() { return pass_; }
    const Plan& plan() const { return plan_; }
    double lambda() const { return pricing_.lambda(); }
    int steps_taken() const { return steps_taken_; }
    double seconds() const { return seconds_; } // This is the time spent in step().

    static int exploring_steps(const Plan& plan);

private:
    void meet_budget(std::span<const int> samples);
    void check_divergence() const;

    Plan plan_;
    Random random_;
    Network network_;
    Pass pass_;
    Optimiser optimiser_;
    Pricing pricing_;
    Batches batches_;
    std::vector<int> batch_;
    std::vector<float> rates_;
    int steps_taken_ = 0;
    double seconds_ = 0;
};

} // namespace tacet::gating
