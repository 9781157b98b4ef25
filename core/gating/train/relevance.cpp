#include "gating/train/relevance.h"

#include "gating/train/assess.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tacet::gating {

namespace {

// This is the chi-squared statistic of a table of bins and classes, made normal by Wilson and Hilferty's cube
// root.
double feature_relevance(const Inputs& inputs, int feature, std::span<const int> samples) {
    constexpr int bins = 8; // They are half a deviation wide.
    std::vector<std::array<double, bins>> table(inputs.class_weights.size());
    std::array<double, bins> in_bin{};
    for (const int sample : samples) {
        const float deviations =
            (inputs.features_of(sample)[feature] - inputs.means[feature]) * inputs.gains[feature];
        const auto bin = static_cast<int>(std::clamp(2 * deviations + bins / 2.F, 0.F, bins - 1.F));
        ++table[inputs.labels[sample]][bin];
        ++in_bin[bin];
    }
    double statistic = 0;
    for (const auto& of_class : table) {
        const double share =
            std::reduce(of_class.begin(), of_class.end()) / static_cast<double>(samples.size());
        for (int bin = 0; bin < bins; ++bin) {
            const double expected = share * in_bin[bin];
            statistic += expected > 0 ? std::pow(of_class[bin] - expected, 2) / expected : 0;
        }
    }
    const auto used_bins = static_cast<double>(bins - std::ranges::count(in_bin, 0.0));
    const double freedom = std::max((used_bins - 1) * (static_cast<double>(table.size()) - 1), 1.0);
    const double variance = 2 / (9 * freedom);
    return (std::cbrt(statistic / freedom) - 1 + variance) / std::sqrt(variance);
}

} // namespace

std::vector<double> device_relevance(const Inputs& inputs, std::span<const int> samples, const Poll& poll) {
    const InputSpec& input = inputs.data.input;
    const std::vector<int> some = spread_over(samples, 4096);
    std::vector<double> relevance(input.devices.size(), -INFINITY);
    for (int device = 0, feature = 0; device < std::ssize(relevance); ++device) {
        for (const int end = feature + input.feature_count(device); feature < end; ++feature) {
            relevance[device] = std::max(relevance[device], feature_relevance(inputs, feature, some));
        }
        poll();
    }
    return relevance;
}

std::vector<int> useless_devices(const Inputs& inputs, std::span<const int> samples, const Poll& poll) {
    // Devices that tell something only together would be missed, so this many stay whatever they tell.
    constexpr std::size_t always_kept = 64;
    constexpr double beyond_chance = 3.5; // One useless feature in 4,000 passes this.
    if (inputs.data.input.devices.size() <= always_kept) {
        return {};
    }
    const std::vector<double> relevance = device_relevance(inputs, samples, poll);
    std::vector<int> devices(relevance.size());
    std::iota(devices.begin(), devices.end(), 0);
    std::ranges::stable_sort(devices, {}, [&](int device) { return relevance[device]; });
    devices.resize(devices.size() - always_kept);
    std::erase_if(devices, [&](int device) { return relevance[device] > beyond_chance; });
    return devices;
}

} // namespace tacet::gating
