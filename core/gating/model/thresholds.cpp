#include "gating/model/thresholds.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tacet::gating {

std::vector<double> transmit_rates(const GatedModel& model, const Playlist& playlist,
                                   const Encoded& encoded) {
    std::vector<double> rates(model.devices.size());
    const double share = 1 / static_cast<double>(playlist.samples.size());
    Runner runner(model);
    for (const Stretch stretch : playlist.stretches) {
        runner.restart();
        for (int place = stretch.first; place < stretch.first + stretch.count; ++place) {
            for (int device = 0; device < std::ssize(rates); ++device) {
                rates[device] += runner.transmit(device, encoded.at(place)).empty() ? 0 : share;
            }
        }
    }
    return rates;
}

std::vector<double> meet_rate(GatedModel& model, const Playlist& playlist, const Encoded& encoded,
                              double rate, Budget budget, const Poll& poll) {
    std::vector<double> trained;
    trained.reserve(model.devices.size());
    for (const DeviceModel& device : model.devices) {
        trained.push_back(device.memory ? device.memory->threshold : 0);
    }
    const auto apply = [&](const std::vector<double>& factors) {
        for (std::size_t device = 0; device < factors.size(); ++device) {
            if (std::optional<Memory>& memory = model.devices[device].memory) {
                memory->threshold = Memory::threshold_near(trained[device] * factors[device]);
            }
        }
    };
    // This is a bisection of the factor's logarithm, between 1/256 and 256 and to within 0.3%.
    std::vector<double> factors(trained.size(), 256);
    for (int halving = 0; halving < 12; ++halving) {
        std::vector<double> lower = factors;
        for (double& factor : lower) {
            factor /= std::exp2(8.0 / (1 << halving));
        }
        apply(lower);
        const std::vector<double> rates = transmit_rates(model, playlist, encoded);
        const double mean = std::reduce(rates.begin(), rates.end()) / static_cast<double>(rates.size());
        for (std::size_t device = 0; device < rates.size(); ++device) {
            if ((budget == Budget::busiest ? rates[device] : mean) <= rate) {
                factors[device] = lower[device];
            }
        }
        poll();
    }
    // Quiet devices stay quiet, unless none would reach the limit.
    const double least = std::min(std::ranges::max(factors), 1.0);
    for (double& factor : factors) {
        factor = std::max(factor, least);
    }
    apply(factors);
    return factors;
}

} // namespace tacet::gating
