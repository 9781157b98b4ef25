#include "gating/model/health.h"

#include "device/tacet_rows.h"
#include "gating/model/replay.h"
#include "support/statistics.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <numeric>
#include <utility>

namespace tacet::gating {

namespace {

constexpr std::size_t most_watched_channels = 24; // Each takes up to 8 bytes of a device's RAM.
constexpr std::size_t most_health_samples = 40'000;
constexpr double stray_share = 0.002; // This share of each class may itself come from a faulty sensor.

using HealthCheck = std::array<std::int16_t, TACET_HEALTH_WORDS>;

std::int16_t saturated(std::int64_t value) {
    return static_cast<std::int16_t>(std::clamp<std::int64_t>(value, INT16_MIN, INT16_MAX));
}

// One feature over the training samples. Each class counts alike, so that what is usual in a rare one is
// sound.
class FeatureHistory {
public:
    FeatureHistory(const Dataset& data, std::span<const int> samples, int feature)
        : data_(data), samples_(samples) {
        const std::size_t width = data.features.size() / data.labels.size();
        for (const int sample : samples) {
            values_.push_back(data.features[sample * width + feature]);
        }
        low = std::ranges::min(by_class(values_, stray_share));
        high = std::ranges::max(by_class(values_, 1 - stray_share));
    }

    // A value is odd if it lies three times as far from the median as training did, or is saturated where
    // training never came near. `flat` is the feature of readings that do not move. If training stayed clear
    // of that, as a deviation does, a value is also odd when it comes four times as near.
    HealthCheck limits(int flat, int least_reach) const {
        const int median = quantile(std::vector(values_), 0.5);
        const int least =
            std::max((high - low) / 8, least_reach); // A lopsided range gets some room on its short side.
        constexpr int near_saturation = 3 * INT16_MAX / 4;
        HealthCheck check{};
        check[TACET_HEALTH_LOW] =
            saturated(clear_of(flat) ? flat + (low - flat) / 4
                                     : std::max(median - 3 * std::max(median - low, least),
                                                low > -near_saturation ? 1 - INT16_MAX : INT16_MIN));
        check[TACET_HEALTH_HIGH] = saturated(std::min(median + 3 * std::max(high - median, least),
                                                      high < near_saturation ? INT16_MAX - 1 : INT16_MAX));
        return check;
    }

    bool clear_of(int flat) const { return low >= flat + 8; }

    // The feature is stuck when it stays, for four times as long as in training, within a sixteenth of its
    // usual step in the calmest class. One that often stayed, such as a switch, never is.
    void add_patience(HealthCheck& check, int least_samples) const {
        std::vector<int> steps(values_.size(), INT16_MAX);
        for (std::size_t at = 1; at < values_.size(); ++at) {
            steps[at] = std::abs(values_[at] - values_[at - 1]);
        }
        const int tolerance = std::ranges::min(by_class(steps, 0.5)) / 16;
        std::vector<int> stays(values_.size());
        for (std::size_t at = 1; at < values_.size(); ++at) {
            const int anchor = values_[at - 1 - stays[at - 1]];
            stays[at] = std::abs(values_[at] - anchor) <= tolerance ? stays[at - 1] + 1 : 0;
        }
        const bool often = std::ranges::max(by_class(stays, 2.0 / 3)) > 0;
        const int longest = std::ranges::max(by_class(stays, 1 - stray_share));
        check[TACET_HEALTH_TOLERANCE] = saturated(tolerance);
        check[TACET_HEALTH_PATIENCE] = saturated(often ? 0 : std::max(4 * (longest + 1), least_samples));
    }

    int low = 0;
    int high = 0;

private:
    // Returns a quantile of each class that has samples.
    std::vector<int> by_class(const std::vector<int>& values, double share) const {
        std::vector<std::vector<int>> classes(data_.classes.size());
        for (std::size_t at = 0; at < values.size(); ++at) {
            classes[data_.labels[samples_[at]]].push_back(values[at]);
        }
        std::vector<int> quantiles;
        for (std::vector<int>& each : classes) {
            if (!each.empty()) {
                quantiles.push_back(quantile(each, share));
            }
        }
        return quantiles;
    }

    const Dataset& data_;
    std::span<const int> samples_;
    std::vector<int> values_;
};

// Returns up to most_health_samples training samples, in pieces of 256, with every sample of a rare class.
std::vector<int> health_samples(const Dataset& data) {
    std::vector<std::size_t> counts(data.classes.size());
    for (const int sample : data.train) {
        ++counts[data.labels[sample]];
    }
    std::vector<int> samples;
    for (std::size_t at = 0; at < data.train.size(); ++at) {
        const std::size_t every =
            1 + counts[data.labels[data.train[at]]] * counts.size() / most_health_samples;
        if (at / 256 % every == 0) {
            samples.push_back(data.train[at]);
        }
    }
    return samples;
}

// A device must have those readings that training had in all but a few of its windows.
void require_readings(GatedModel& model, const Dataset& data, std::span<const int> samples) {
    const std::vector<RowFacts> facts = row_facts(model, data, samples);
    const std::size_t devices = model.devices.size();
    for (std::size_t device = 0; device < devices && !facts.empty(); ++device) {
        std::vector<double> excess(data.classes.size());
        for (std::size_t place = 0; place < samples.size(); ++place) {
            excess[data.labels[samples[place]]] +=
                (facts[place * devices + device].lacks != 0 ? 1 : 0) - stray_share;
        }
        if (std::optional<Health>& health = model.devices[device].health;
            health && std::ranges::max(excess) > 0) {
            health->roles.clear();
        }
    }
}

} // namespace

void fit_health(GatedModel& model, const Dataset& data) {
    const InputSpec& input = model.input;
    const std::vector<FeatureInfo> info = input.feature_info();
    const std::vector<bool> read = model.features_read();
    const std::vector<int> samples = health_samples(data);
    const std::vector<std::int16_t> flat =
        input.features(std::vector(input.reading_count(), missing_reading));
    const int new_rows = std::min(input.window_length, input.window_stride);
    for (int index = 0, first = 0; index < std::ssize(model.devices) && !samples.empty();
         first += input.feature_count(index++)) {
        DeviceModel& device = model.devices[index];
        if (device.kind == GateKind::never) {
            continue;
        }
        const std::vector<Channel>& channels = input.devices[index].channels;
        // Without a clock, one column may well stay the same from row to row.
        Health health{.odd_samples = std::max(8 / new_rows, 3), .together = !data.clocked};
        health.roles.resize(channels.size());

        // The features that are read go by whether they are switched, and then by their channel.
        std::map<std::array<int, 3>, std::vector<int>> of_channel;
        for (int feature = first, end = first + input.feature_count(index); feature < end; ++feature) {
            const FeatureInfo& about = info[feature];
            if (!read[feature] || about.constant) {
                continue;
            }
            const bool switched = device.switches(about.sensor);
            if (const auto& range = channels[about.channel].range; !range || !range->has_gaps) {
                health.roles[about.channel] = switched ? TACET_ROWS_SWITCHED : TACET_ROWS_REQUIRED;
            }
            if (about.category < 0) {
                of_channel[{switched ? 1 : 0, about.magnitude, about.channel}].push_back(feature);
            }
        }
        const std::size_t every =
            1 + (std::max<std::size_t>(of_channel.size(), 1) - 1) / most_watched_channels;
        for (std::size_t place = 0; const auto& [key, features] : of_channel) {
            // A magnitude fails with its axes, so it is watched only where few channels are.
            if (place++ % every != 0 || (key[1] >= 0 && health.checks.size() >= 3 * TACET_HEALTH_WORDS)) {
                continue;
            }
            // The first feature shows the channel's level. The first that training kept from flat shows its
            // spread.
            for (const int feature : features) {
                const FeatureHistory history(data, samples, feature);
                const bool level = feature == features.front();
                const bool spread = input.statistics != 0 && history.clear_of(flat[feature]);
                if (level || spread) {
                    // A mean that whole repeats of a movement kept near 0 moves as far as the readings do in
                    // a part of one.
                    const bool mean = input.statistics != 0 && info[feature].name.ends_with(" mean");
                    HealthCheck check = history.limits(spread && !mean ? flat[feature] : INT16_MAX,
                                                       mean ? TACET_INPUT_ONE : 16);
                    check[TACET_HEALTH_FEATURE] = static_cast<std::int16_t>(feature - first);
                    if (level) {
                        history.add_patience(check, std::max(24 / new_rows, 4));
                    }
                    health.checks.insert(health.checks.end(), check.begin(), check.end());
                    health.unswitched += key[0] == 0 ? 1 : 0;
                }
                if (spread || input.statistics == 0) {
                    break;
                }
            }
        }
        device.health = std::move(health);
    }
    require_readings(model, data, samples);
}

} // namespace tacet::gating
