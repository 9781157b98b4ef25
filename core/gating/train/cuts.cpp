#include "gating/train/cuts.h"

#include "gating/train/assess.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

namespace tacet::gating {

namespace {

constexpr int cut_bins = 16;
constexpr int boosting_rounds = 40;
constexpr std::size_t most_boosted_samples = 4096;
constexpr std::size_t most_sums_a_round = 8'000'000; // Wider data shows each round only some of its features.
constexpr float stump_shrinkage = 0.5F;
constexpr float leaf_prior = 1; // This much curvature is added to each side of a stump.

struct BinnedFeature {
    std::array<int, cut_bins - 1> edges; // Bin b holds the values up to edges[b].
    std::vector<std::uint8_t> bins;      // Each sample has one.
};

struct Stump {
    float gain = 0;
    int feature = 0;
    int bin = 0; // This is the last of the low side.
    float low = 0;
    float high = 0;
};

BinnedFeature bin_feature(const Inputs& inputs, int feature, std::span<const int> samples) {
    std::vector<int> values(samples.size());
    std::ranges::transform(samples, values.begin(),
                           [&](int sample) { return inputs.features_of(sample)[feature]; });
    std::vector<int> sorted = values;
    std::ranges::sort(sorted);
    // Training compares standardised features, which saturate.
    const float reach = (feature_limit - 1) / std::max(inputs.gains[feature], 1e-4F);
    BinnedFeature binned{};
    for (int bin = 0; bin < cut_bins - 1; ++bin) {
        const int edge = sorted[(bin + 1) * sorted.size() / cut_bins];
        const auto above = std::ranges::upper_bound(sorted, edge);
        const int middle = above == sorted.end() ? edge : edge + (*above - edge - 1) / 2;
        binned.edges[bin] = std::clamp(middle, static_cast<int>(inputs.means[feature] - reach),
                                       static_cast<int>(inputs.means[feature] + reach));
    }
    for (const int value : values) {
        binned.bins.push_back(
            static_cast<std::uint8_t>(std::ranges::lower_bound(binned.edges, value) - binned.edges.begin()));
    }
    return binned;
}

// `slopes` holds each sample's gradient for each class, and then its curvatures.
void try_feature(const BinnedFeature& binned, int feature, std::span<const float> slopes,
                 std::vector<Stump>& best) {
    const std::size_t classes = best.size();
    const std::size_t width = 2 * classes;
    std::vector<float> sums(cut_bins * width);
    for (std::size_t sample = 0; sample < binned.bins.size(); ++sample) {
        float* sum = &sums[binned.bins[sample] * width];
        std::transform(sum, sum + width, &slopes[sample * width], sum, std::plus());
    }
    for (std::size_t at = width; at < sums.size(); ++at) {
        sums[at] += sums[at - width];
    }
    const float* all = &sums[(cut_bins - 1) * width];
    for (int bin = 0; bin < cut_bins - 1; ++bin) {
        const float* below = &sums[bin * width];
        for (std::size_t label = 0; label < classes; ++label) {
            const float above = all[label] - below[label];
            const float low = -below[label] / (below[classes + label] + leaf_prior);
            const float high = -above / (all[classes + label] - below[classes + label] + leaf_prior);
            if (const float gain = -low * below[label] - high * above; gain > best[label].gain) {
                best[label] = {gain, feature, bin, low, high};
            }
        }
    }
}

} // namespace

std::vector<std::vector<Cut>> fit_cuts(const Inputs& inputs, std::span<const int> samples, const Poll& poll) {
    // Each class gives an equal share of the samples, so that a rare one has bins of its own.
    const std::size_t classes = inputs.class_weights.size();
    std::vector<std::vector<int>> by_class(classes);
    for (const int sample : samples) {
        if (inputs.labels[sample] >= 0) {
            by_class[inputs.labels[sample]].push_back(sample);
        }
    }
    std::vector<int> some;
    std::vector<float> weights;
    for (const std::vector<int>& own : by_class) {
        const std::vector<int> part = spread_over(own, 1 + most_boosted_samples / classes);
        for (const int sample : part) {
            some.push_back(sample);
            weights.push_back(inputs.weight_of(sample) * static_cast<float>(own.size()) /
                              static_cast<float>(part.size()));
        }
    }
    std::vector<BinnedFeature> binned;
    for (int feature = 0; feature < inputs.feature_count; ++feature) {
        binned.push_back(bin_feature(inputs, feature, some));
        poll();
    }

    std::vector<int> order(inputs.feature_count);
    std::iota(order.begin(), order.end(), 0);
    std::vector<float> scores(some.size() * classes);
    std::vector<float> slopes(2 * scores.size());
    std::set<Cut> found;
    Random random(0, 5000);
    for (int round = 0; round < boosting_rounds; ++round) {
        for (std::size_t index = 0; index < some.size(); ++index) {
            const std::span own(&scores[index * classes], classes);
            const std::span slope(&slopes[2 * index * classes], 2 * classes);
            const float top = std::ranges::max(own);
            std::ranges::transform(own, slope.begin(), [top](float score) { return std::exp(score - top); });
            const float sum = std::reduce(slope.data(), slope.data() + classes);
            for (std::size_t label = 0; label < classes; ++label) {
                const float chance = slope[label] / sum;
                slope[label] = weights[index] *
                               (std::cmp_equal(label, inputs.labels[some[index]]) ? chance - 1 : chance);
                slope[classes + label] = weights[index] * chance * (1 - chance);
            }
        }
        std::vector<Stump> best(classes);
        random.shuffle(order);
        for (const int feature :
             std::span(order).first(std::min(order.size(), 1 + most_sums_a_round / slopes.size()))) {
            try_feature(binned[feature], feature, slopes, best);
        }
        for (std::size_t label = 0; const Stump& stump : best) {
            const BinnedFeature& feature = binned[stump.feature];
            found.insert({stump.feature, feature.edges[stump.bin]});
            for (std::size_t index = 0; index < some.size(); ++index) {
                // A Newton step on a nearly pure side can be huge, so it is held within two nats.
                scores[index * classes + label] +=
                    stump_shrinkage *
                    std::clamp(feature.bins[index] > stump.bin ? stump.high : stump.low, -2.F, 2.F);
            }
            ++label;
        }
        poll();
    }

    const InputSpec& input = inputs.data.input;
    std::vector<std::vector<Cut>> cuts(input.devices.size());
    auto next = found.begin();
    for (int device = 0, first = 0; device < std::ssize(cuts); first += input.feature_count(device++)) {
        for (; next != found.end() && next->feature < first + input.feature_count(device); ++next) {
            cuts[device].push_back({next->feature - first, next->value});
        }
        if (cuts[device].empty()) {
            cuts[device].push_back({0, binned[first].edges[cut_bins / 2]});
        }
    }
    return cuts;
}

} // namespace tacet::gating
