#include "data/samples/feature_choice.h"

#include "data/recordings/table.h"
#include "data/samples/channels.h"
#include "data/samples/discriminant.h"
#include "support/random.h"
#include "support/selection.h"

namespace tacet {
namespace {

constexpr double least_gain = 0.003; // in the probability of the right class
constexpr int most_channels = 64;

// While choosing, this bit of a set says that the magnitudes give its features too.
constexpr FeatureSet of_magnitudes = 1 << 16;

// The model's input with every feature, and only so many numeric channels, evenly spread, that judging is
// quick.
InputSpec trial_input(InputSpec input) {
    input.statistics = every_feature();
    const auto is_number = [](const Channel& channel) {
        return channel.categories.empty() && !channel.constant;
    };
    std::ptrdiff_t channels = 0;
    for (DeviceInput& device : input.devices) {
        const std::vector<Channel> all = device.channels;
        std::erase_if(device.channels, std::not_fn(is_number));
        device.channels.resize(std::min<std::size_t>(device.channels.size(), most_channels));
        device.parts.reset();
        std::vector<Axes> axes = device.axes.value_or(std::vector<Axes>());
        for (Axes& each : axes) {
            for (int& channel : each.channels) {
                channel =
                    static_cast<int>(std::ranges::find(device.channels, all[channel].name, &Channel::name) -
                                     device.channels.begin());
            }
        }
        std::erase_if(axes, [&](const Axes& each) {
            return std::ranges::max(each.channels) == std::ssize(device.channels);
        });
        device.axes = std::move(axes);
        channels += std::ssize(device.channels);
    }
    const std::ptrdiff_t step = 1 + (channels - 1) / most_channels;
    std::vector<DeviceInput> devices;
    std::ptrdiff_t place = 0;
    for (DeviceInput& device : input.devices) {
        if (!device.channels.empty() && place++ % step == 0) {
            pair_channels(devices.emplace_back(std::move(device)));
        }
    }
    input.devices = std::move(devices);
    return input;
}

// For each of the input's features, the set that holds just what it needs.
std::vector<FeatureSet> kind_of_each_feature(const InputSpec& input) {
    std::vector<FeatureSet> of_channel;
    FeatureSet set = 1;
    for (const WindowFeature& kind : input.kinds()) {
        of_channel.insert(of_channel.end(), kind.outputs.size(), set);
        set <<= 1;
    }
    std::vector<FeatureSet> kinds;
    for (const FeatureInfo& feature : input.feature_info()) {
        kinds.push_back(of_channel[kinds.size() % of_channel.size()] |
                        (feature.magnitude < 0 ? 0 : of_magnitudes));
    }
    return kinds;
}

// The set with one more kind or the magnitudes, and the set without the levels. Those say much the same as
// one another, so they go together: they can tell how a person wore the sensor rather than what the person
// did.
std::vector<FeatureSet> next_sets(FeatureSet set) {
    std::vector<FeatureSet> sets{set & ~feature_set({"mean", "minimum", "maximum"}), set | of_magnitudes};
    for (FeatureSet kind = 1; kind <= every_feature(); kind <<= 1) {
        sets.push_back(set | kind);
    }
    std::erase(sets, set);
    return sets;
}

// Some training samples with every feature, split into kept and held ones in up to three ways.
class Trial {
public:
    Trial(const Dataset& data, const InputSpec& input, int seed, const Progress& progress)
        : kinds_(kind_of_each_feature(input)) {
        const std::vector<int> samples =
            pick_samples(data, std::clamp(4'000'000 / input.reading_count(), 200, 4000), seed);
        const Table& table = *data.table;
        SampleReader reader(*table.sheet, input, table.recipe);
        std::vector<std::int16_t> features;
        std::vector<int> labels;
        for (const int sample : samples) {
            if (labels.size() % 64 == 0) {
                progress.report(static_cast<double>(labels.size()) / static_cast<double>(samples.size()),
                                "Choosing features");
            }
            reader.append_features(
                std::span(table.sequence.rows).subspan(table.samples.starts[sample], input.window_length),
                features);
            labels.push_back(data.labels[sample]);
        }
        const auto places_in = [&](const std::vector<int>& side) {
            std::vector<int> places;
            for (int place = 0; place < std::ssize(samples); ++place) {
                if (std::ranges::binary_search(side, samples[place])) {
                    places.push_back(place);
                }
            }
            return places;
        };
        std::vector<int> counts(data.classes.size());
        for (int turn = 0; turn < (data.split == SplitKind::group ? 3 : 1); ++turn) {
            const Holdout split = hold_out(data, 1.0 / 3, seed ^ (turn << 16));
            const std::vector<int> kept = places_in(split.kept);
            const std::vector<int> held = places_in(split.held);
            if (!kept.empty() && !held.empty()) {
                judges_.emplace_back(features, labels, static_cast<int>(data.classes.size()), kept, held);
                for (const int place : held) {
                    ++counts[labels[held_.emplace_back(place)]];
                }
            }
        }
        // Rare classes weigh more, though not so much that a few samples decide.
        double total = 0;
        for (const int place : held_) {
            total += weights_.emplace_back(1 / std::sqrt(counts[labels[place]]));
        }
        for (double& weight : weights_) {
            weight /= total;
        }
    }

    // For each held sample, the probability of its class.
    std::vector<double> probabilities(FeatureSet set) const {
        std::vector<int> columns;
        for (int feature = 0; feature < std::ssize(kinds_); ++feature) {
            if ((kinds_[feature] & ~set) == 0) {
                columns.push_back(feature);
            }
        }
        std::vector<double> all;
        for (const Discriminant& judge : judges_) {
            std::ranges::copy(judge.probabilities(columns), std::back_inserter(all));
        }
        return all;
    }

    // The mean gain, or 0 if it is within 2.5 standard errors of none.
    double sure_gain(const std::vector<double>& before, const std::vector<double>& after) const {
        // A sample that several judges hold out is still one piece of evidence.
        std::map<int, double> changes;
        for (std::size_t entry = 0; entry < weights_.size(); ++entry) {
            changes[held_[entry]] += weights_[entry] * (after[entry] - before[entry]);
        }
        double gain = 0;
        double variance = 0;
        for (const auto& [sample, change] : changes) {
            gain += change;
            variance += change * change;
        }
        return gain > 2.5 * std::sqrt(variance) ? gain : 0;
    }

private:
    // At most `most` training samples, ascending, among which a rare class keeps up to an equal share.
    static std::vector<int> pick_samples(const Dataset& data, int most, int seed) {
        std::vector<int> samples = data.train;
        Random(seed, 0xFEA7).shuffle(samples);
        std::vector<int> counts(data.classes.size());
        const int share = 1 + most / (2 * static_cast<int>(counts.size()));
        std::vector<int> first;
        std::vector<int> rest;
        for (const int sample : samples) {
            (++counts[data.labels[sample]] <= share ? first : rest).push_back(sample);
        }
        first.insert(first.end(), rest.begin(), rest.end());
        first.resize(std::min<std::size_t>(first.size(), most));
        std::ranges::sort(first);
        return first;
    }

    std::vector<FeatureSet> kinds_;
    std::vector<Discriminant> judges_;
    std::vector<int> held_; // The held samples, judge after judge.
    std::vector<double> weights_;
};

} // namespace

bool chooses_magnitudes(const Recipe& recipe) {
    return recipe.magnitude.empty() && recipe.version >= 3 && recipe.chooses_features();
}

void choose_features(Dataset& data, int seed, const Progress& progress) {
    const InputSpec input = trial_input(data.input);
    const bool has_magnitudes = std::ranges::any_of(
        input.feature_info(), [](const FeatureInfo& feature) { return feature.magnitude >= 0; });
    const bool chooses = chooses_magnitudes(data.table->recipe);
    FeatureSet chosen = basic_features | (chooses && has_magnitudes ? 0 : of_magnitudes);
    if (!input.devices.empty()) {
        const Trial trial(data, input, seed, progress.part(0, 0.8));
        for (FeatureSet before = 0; before != chosen;) {
            before = chosen;
            const std::vector<double> probabilities = trial.probabilities(before);
            std::vector<FeatureSet> sets = next_sets(before);
            sets.insert(sets.begin(), before);
            const auto gain = [&](std::size_t candidate, int) {
                progress.report(0.9, "Choosing features");
                return candidate == 0 ? least_gain
                                      : trial.sure_gain(probabilities, trial.probabilities(sets[candidate]));
            };
            chosen = sets[select_candidates(sets.size(), {}, gain)[0].index];
        }
    }
    data.input.statistics = chosen & ~of_magnitudes;
    for (DeviceInput& device : data.input.devices) {
        for (Axes& axes : device.axes ? std::span(*device.axes) : std::span<Axes>()) {
            if (chooses && (!has_magnitudes || (chosen & of_magnitudes) == 0)) {
                axes.magnitude.reset();
            }
        }
    }
}

} // namespace tacet
