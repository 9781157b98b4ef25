#include "gating/train/inputs.h"

#include "device/tacet_input.h"
#include "gating/kernels/kernels.h"
#include "support/statistics.h"

#include <algorithm>
#include <cmath>

namespace tacet::gating {

namespace {

struct Bounds {
    int low;
    int high;
};

// What a feature's mean and deviation are taken within: three times the range of its middle 96%, not counting
// saturated values. A few failed readings would otherwise squeeze all the others together.
Bounds usual_bounds(const Dataset& data, int feature, std::size_t feature_count) {
    constexpr std::size_t enough = 1024;
    const std::size_t count = std::min(enough, data.train.size());
    std::vector<int> values;
    for (std::size_t index = 0; index < count; ++index) {
        const int value =
            data.features[data.train[index * data.train.size() / count] * feature_count + feature];
        if (std::abs(value) < TACET_INPUT_MAX) {
            values.push_back(value);
        }
    }
    constexpr Bounds everything{-TACET_INPUT_MAX, TACET_INPUT_MAX};
    if (values.empty()) {
        return everything;
    }
    const int low = quantile(values, 0.02);
    const int high = quantile(values, 0.98);
    return high > low ? Bounds{2 * low - high, 2 * high - low} : everything;
}

// A class counts by a power of how many times rarer it is than the commonest. Balancing in full suits one
// rare event beside a common state. With many classes it costs much plain accuracy, so the power falls as
// they grow.
std::vector<float> weigh_classes(const Dataset& data, ClassWeights choice) {
    constexpr double ordinary_ratio = 1.5; // Classes up to this much rarer are not weighted.
    std::vector<double> counts(data.classes.size());
    for (const int sample : data.train) {
        ++counts[data.labels[sample]];
    }
    const double most = std::ranges::max(counts);
    const double power = 1 / std::sqrt(std::max(static_cast<double>(counts.size()) - 1, 1.0));
    std::vector<float> weights;
    double total = 0;
    for (const double count : counts) {
        const double ratio = count > 0 ? most / count : 1;
        const double weight = choice == ClassWeights::none ? 1
                              : choice == ClassWeights::balanced
                                  ? ratio
                                  : std::pow(std::max(ratio / ordinary_ratio, 1.0), power);
        weights.push_back(static_cast<float>(weight));
        total += weight * count;
    }
    for (float& weight : weights) {
        weight *= static_cast<float>(static_cast<double>(data.train.size()) / total);
    }
    return weights;
}

} // namespace

Inputs::Inputs(const Dataset& dataset, ClassWeights weights, Aim aim, const Progress& progress)
    : data(dataset), feature_count(dataset.input.feature_count()),
      class_weights(weigh_classes(dataset, weights)), aim_(aim) {
    index(data);

    std::vector<Bounds> bounds(feature_count);
    for (int feature = 0; feature < feature_count; ++feature) {
        if (feature % 64 == 0) {
            progress.report(0, "Standardising");
        }
        bounds[feature] = usual_bounds(data, feature, feature_count);
    }
    std::vector<std::int64_t> sums(feature_count);
    std::vector<std::int64_t> squares(feature_count);
    const std::size_t report_every = 1 + 4'000'000 / feature_count;
    for (std::size_t index = 0; index < data.train.size(); ++index) {
        if (index % report_every == 0) {
            progress.report(0, "Standardising");
        }
        const std::int16_t* sample =
            &data.features[static_cast<std::size_t>(data.train[index]) * feature_count];
        for (int feature = 0; feature < feature_count; ++feature) {
            const int value = std::clamp<int>(sample[feature], bounds[feature].low, bounds[feature].high);
            sums[feature] += value;
            squares[feature] += value * value;
        }
    }
    const auto count = static_cast<double>(data.train.size());
    for (int feature = 0; feature < feature_count; ++feature) {
        const double mean = static_cast<double>(sums[feature]) / count;
        const double variance = static_cast<double>(squares[feature]) / count - mean * mean;
        means.push_back(static_cast<float>(std::round(mean)));
        // A feature that never changed in training is ignored, whatever it does later.
        gains.push_back(variance < 1e-6 ? 0 : static_cast<float>(1 / std::sqrt(std::max(variance, 1.0))));
    }
}

void Inputs::add_copies(std::shared_ptr<const Dataset> more) {
    const int first = static_cast<int>(labels.size());
    index(*copies.emplace_back(std::move(more), first).data);
}

// Only the last samples are copied, to give them their padding.
void Inputs::index(const Dataset& part) {
    const std::size_t count = part.labels.size();
    const std::size_t unpadded = count - std::min(count, std::size_t{1} + readable_features / feature_count);
    const auto tail = std::make_shared<std::vector<std::int16_t>>(
        part.features.begin() + static_cast<std::ptrdiff_t>(unpadded * feature_count), part.features.end());
    tail->resize(tail->size() + readable_features);
    tails_.push_back(tail);
    for (std::size_t sample = 0; sample < count; ++sample) {
        features_.push_back(sample < unpadded ? &part.features[sample * feature_count]
                                              : &(*tail)[(sample - unpadded) * feature_count]);
        const int standing =
            aim_ == Aim::time && !part.standing_labels.empty() ? part.standing_labels[sample] : -1;
        labels.push_back(standing >= 0 ? standing : part.labels[sample]);
    }
}

std::vector<Inputs::Part> Inputs::parts(std::span<const int> samples) const {
    std::vector<Part> all{{&data, 0, {samples.begin(), samples.end()}}};
    for (const Copies& each : copies) {
        Part& part = all.emplace_back(each.data.get(), each.first);
        std::ranges::copy_if(each.data->train, std::back_inserter(part.samples), [&](int sample) {
            return std::ranges::binary_search(samples, each.data->origins[sample]);
        });
    }
    return all;
}

} // namespace tacet::gating
