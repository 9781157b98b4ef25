// What a transmission costs in training: lambda as given, or whatever meets the budget.
#pragma once

#include "gating/settings.h"
#include "gating/train/network.h"

#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace tacet::gating {

struct Goal {
    double lambda = 0;
    std::optional<double> rate; // The mean transmit rate, or the busiest device's, replaces lambda.
    Budget budget = Budget::total;
    std::vector<double> relative_prices; // Each device has one, and their mean is 1.

    // Returns the mean messages a sample, each counted at its device's relative price.
    double messages(std::span<const double> rates) const {
        return std::transform_reduce(rates.begin(), rates.end(), relative_prices.begin(), 0.0);
    }
};

class Pricing {
public:
    Pricing(const Goal& goal, const Network& network, int steps);

    // Takes each batch's transmit rates. The goal comes into force as `ramp` goes from 0 to 1.
    void update(std::span<const float> rates, double ramp);

    void aim_at(double rate) { goal_.rate = rate; }

    std::span<const float> prices() const { return prices_; }

    // Returns lambda, or under a budget the price that now holds it.
    double lambda() const;

    // Returns what to add to each device's gate margins so that they meet the goal's rate exactly.
    std::vector<float> shifts(std::vector<std::vector<float>> margins) const;

private:
    void follow_rates(double ramp);

    Goal goal_;
    double always_speaking_ = 0; // This many devices have no gate.
    double gain_;
    std::vector<double> rates_; // They are smoothed over a few steps.
    std::vector<double> log_prices_;
    std::vector<float> prices_;
};

} // namespace tacet::gating
