#include "gating/train/assess.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tacet::gating {

std::vector<int> spread_over(std::span<const int> samples, std::size_t most) {
    std::vector<int> some(std::min(samples.size(), most));
    // A scattered place within each interval, in case the classes take turns.
    Random random(0);
    for (std::size_t index = 0; index < some.size(); ++index) {
        const std::size_t first = index * samples.size() / some.size();
        some[index] = samples[first + random.below((index + 1) * samples.size() / some.size() - first)];
    }
    return some;
}

double Assessment::transmissions() const {
    return std::reduce(rates.begin(), rates.end());
}

Assessment assess(Pass& pass, const Network& network, std::span<const int> samples,
                  const Conditions& conditions) {
    constexpr float least_probability = 0.02F;
    const int classes = network.shape.classes;
    Assessment result{.rates = std::vector<double>(network.devices.size())};
    double total_weight = 1e-30;
    int labelled = 0;
    const auto visit = [&](std::span<const int> batch) {
        for (std::size_t lane = 0; lane < batch.size(); ++lane) {
            int best = 0;
            for (int label = 1; label < classes; ++label) {
                best = pass.score(label)[lane] > pass.score(best)[lane] ? label : best;
            }
            const float top = pass.score(best)[lane];
            float sum = 0;
            for (int label = 0; label < classes; ++label) {
                sum += std::exp(pass.score(label)[lane] - top);
            }
            result.predictions.push_back(best);
            if (const int truth = pass.inputs().labels[batch[lane]]; truth >= 0) {
                const double weight = pass.inputs().class_weights[truth];
                const float probability = std::exp(pass.score(truth)[lane] - top) / sum;
                result.loss -= weight * std::log(std::lerp(least_probability, 1.F, probability));
                result.accuracy += best == truth ? 1 : 0;
                result.weighted_accuracy += best == truth ? weight : 0;
                total_weight += weight;
                ++labelled;
            }
        }
        for (int device = 0; device < std::ssize(result.rates); ++device) {
            result.rates[device] += std::reduce(pass.sent(device), pass.sent(device) + batch.size());
        }
    };
    for_each_batch(pass, network, samples, visit, conditions);
    const auto count = static_cast<double>(samples.size());
    result.accuracy /= std::max(labelled, 1);
    result.weighted_accuracy /= total_weight;
    result.loss /= total_weight;
    for (double& rate : result.rates) {
        rate /= count;
    }
    return result;
}

std::vector<std::vector<float>> gate_margins(Pass& pass, const Network& network,
                                             std::span<const int> samples) {
    std::vector<std::vector<float>> margins(network.devices.size());
    for_each_batch(pass, network, samples, [&](std::span<const int> batch) {
        for (int index = 0; index < std::ssize(margins); ++index) {
            const DeviceNetwork& device = network.devices[index];
            for (std::size_t lane = 0; lane < batch.size() && device.decides(); ++lane) {
                float margin = device.gates > 0 ? -INFINITY : device.threshold - pass.entropy(index)[lane];
                for (int gate = 0; gate < device.gates; ++gate) {
                    margin = std::max(margin, pass.device_output(index, gate)[lane] - device.threshold);
                }
                margins[index].push_back(margin);
            }
        }
    });
    return margins;
}

} // namespace tacet::gating
