#include "data/samples/input_spec.h"

#include "data/limits.h"
#include "device/tacet_feature_magnitude.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace tacet {
namespace {

constexpr int max_decimals = 40;

double power_of_ten(int decimals) {
    static const auto powers = [] {
        std::array<double, 2 * max_decimals + 1> table{};
        for (int index = 0; index < std::ssize(table); ++index) {
            table[index] = *parse_number(fmt::format("1e{}", index - max_decimals));
        }
        return table;
    }();
    return powers[decimals + max_decimals];
}

// What follows the name of a numeric channel in the name of each of its features.
std::vector<std::string> output_suffixes(const InputSpec& input) {
    std::vector<std::string> suffixes;
    for (const WindowFeature& kind : input.kinds()) {
        for (const std::string& output : kind.outputs) {
            suffixes.push_back(" " + output);
        }
    }
    return input.statistics == 0 ? std::vector<std::string>(1) : suffixes;
}

// A channel that the device scales: one that it reads, or a magnitude.
struct ScaledChannel {
    const Channel* channel = nullptr;
    int reading = 0; // For a magnitude, it is that of the first axis.
    int sensor = 0;
    int magnitude = -1;
};

// They come in the order of their features.
std::vector<ScaledChannel> scaled_channels(const DeviceInput& device) {
    std::vector<ScaledChannel> scaled;
    scaled.reserve(device.channels.size());
    for (const Channel& channel : device.channels) {
        scaled.push_back({&channel, static_cast<int>(scaled.size())});
    }
    for (int sensor = 0; device.parts && sensor < std::ssize(*device.parts); ++sensor) {
        for (const int channel : (*device.parts)[sensor].channels) {
            scaled[channel].sensor = sensor;
        }
    }
    for (int index = 0; device.axes && index < std::ssize(*device.axes); ++index) {
        if (const Axes& axes = (*device.axes)[index]; axes.magnitude) {
            scaled.push_back({&*axes.magnitude, axes.channels[0], scaled[axes.channels[0]].sensor, index});
        }
    }
    return scaled;
}

std::int64_t features_of_device(const InputSpec& input, const DeviceInput& device) {
    const std::int64_t outputs = input.statistics == 0 ? 1 : std::ssize(output_suffixes(input));
    std::int64_t count = 0;
    for (const ScaledChannel& scaled : scaled_channels(device)) {
        count += scaled.channel->categories.empty() ? outputs : std::ssize(scaled.channel->categories);
    }
    return count * (input.statistics == 0 ? input.window_length : 1);
}

// The bit in a FeatureSet of each kind in `set`.
std::vector<FeatureSet> kind_bits(FeatureSet set) {
    std::vector<FeatureSet> bits;
    for (; set != 0; set &= set - 1) {
        bits.push_back(set & -set);
    }
    return bits;
}

void check_sensors(const DeviceInput& device) {
    std::vector<int> owned;
    for (const SensorInput& sensor : device.sensors()) {
        owned.insert(owned.end(), sensor.channels.begin(), sensor.channels.end());
        if (sensor.channels.empty()) {
            throw InputError("the sensor \"{}\" has no channels.", sensor.name);
        }
    }
    std::vector<int> all(device.channels.size());
    std::iota(all.begin(), all.end(), 0);
    std::ranges::sort(owned);
    if (owned != all) {
        throw InputError("each channel of \"{}\" must belong to one sensor.", device.name);
    }
    for (const SensorInput& sensor : device.sensors()) {
        for (const int channel : sensor.channels) {
            if (std::ranges::count(sensor.channels, channel + device.channels[channel].partner.value_or(0)) ==
                0) {
                throw InputError("the partner of \"{}\" belongs to another sensor.",
                                 device.channels[channel].name);
            }
        }
    }
    for (const Axes& axes : device.axes.value_or(std::vector<Axes>())) {
        const auto is_number = [&](int channel) {
            return channel >= 0 && channel < std::ssize(all) && device.channels[channel].categories.empty();
        };
        if (axes.channels.size() != 3 || !std::ranges::all_of(axes.channels, is_number) ||
            (axes.magnitude && (!axes.magnitude->categories.empty() || axes.magnitude->partner))) {
            throw InputError("the axes of \"{}\" are out of range.", device.name);
        }
    }
}

} // namespace

std::int32_t Channel::reading(double value) const {
    constexpr double largest = std::numeric_limits<std::int32_t>::max();
    if (std::isnan(value)) {
        return missing_reading;
    }
    const double scaled = std::clamp((value - origin) * power_of_ten(decimals), -largest, largest);
    return static_cast<std::int32_t>(scaled + std::copysign(0.5, scaled));
}

double Channel::value_of(double reading) const {
    return origin + reading / power_of_ten(decimals);
}

std::uint8_t Channel::scale_code() const {
    if (logarithm) {
        return logarithm->knee +
               (logarithm->of_distance ? TACET_INPUT_LOG_OF_DISTANCE : TACET_INPUT_LOG_OF_READING);
    }
    return exponent + TACET_INPUT_EXPONENT_BIAS;
}

std::int16_t Channel::feature(double value) const {
    return tacet_input_scale(reading(value), offset, scale_code());
}

double Channel::value_of_feature(double feature) const {
    if (!logarithm) {
        return value_of(offset + std::ldexp(feature, -exponent));
    }
    const std::int32_t zero = logarithm->of_distance ? offset : 0;
    const double octaves = (feature + tacet_input_logarithm(offset, zero, logarithm->knee)) / 512;
    return value_of(zero +
                    std::copysign(std::ldexp(std::exp2(std::abs(octaves)) - 1, logarithm->knee), octaves));
}

std::string Channel::reading_rule() const {
    if (!categories.empty()) {
        std::vector<std::string> codes;
        codes.reserve(categories.size());
        for (const std::string& category : categories) {
            codes.push_back(fmt::format("{} = {}", codes.size(), category));
        }
        return join(codes, ", ");
    }
    const std::string value =
        origin == 0 ? "value" : fmt::format("(value {} {})", origin < 0 ? '+' : '-', std::abs(origin));
    if (decimals == 0) {
        return value + ", rounded";
    }
    return fmt::format("{} {} {}, rounded", value, decimals < 0 ? '/' : 'x',
                       power_of_ten(std::abs(decimals)));
}

void Channel::check() const {
    if (decimals < -max_decimals || decimals > max_decimals || exponent < -31 || exponent > 14 ||
        !std::isfinite(origin) || categories.size() > limits::categories ||
        (logarithm && (logarithm->knee < 0 || logarithm->knee > 30)) ||
        (range && !(range->below >= 0 && range->above >= 0))) {
        throw InputError("the scaling of \"{}\" is out of range.", name);
    }
}

std::vector<SensorInput> DeviceInput::sensors() const {
    if (parts) {
        return *parts;
    }
    SensorInput only{name, std::vector<int>(channels.size())};
    std::iota(only.channels.begin(), only.channels.end(), 0);
    return {only};
}

tacet_input InputTables::descriptor() const {
    const auto table = [](const auto& values) { return values.empty() ? nullptr : values.data(); };
    const std::size_t magnitudes = axes.size() / 3;
    return {offsets.data(),
            exponents.data(),
            table(categories),
            table(partners),
            table(skipped),
            table(sensors),
            table(axes),
            axes.empty() ? nullptr : tacet_magnitude,
            kinds.data(),
            static_cast<std::uint32_t>(state_words),
            static_cast<std::uint16_t>(offsets.size() - magnitudes),
            static_cast<std::uint16_t>(magnitudes),
            window_length,
            static_cast<std::uint8_t>(kinds.size())};
}

bool InputSpec::filtered() const {
    if (resampling) {
        return resampling->method == "filter";
    }
    // Devices that were joined by their clocks have a rate even if it is their own. Other data has one only
    // if it was lowered.
    const QJsonObject layout = columns.layout.value_or(QJsonObject());
    return layout.contains("rate") && layout["join"] != "time" && layout["join"] != "start";
}

void InputSpec::refuse_filtered() const {
    if (filtered()) {
        throw InputError(
            "This model was trained at a lower rate on filtered readings, which firmware does not "
            "have, so its answers would be wrong. Train it again.");
    }
}

int InputSpec::feature_count() const {
    return first_feature(static_cast<int>(devices.size()));
}

int InputSpec::feature_count(int device) const {
    return static_cast<int>(features_of_device(*this, devices[device]));
}

int InputSpec::first_feature(int device) const {
    int first = 0;
    for (int earlier = 0; earlier < device; ++earlier) {
        first += feature_count(earlier);
    }
    return first;
}

std::vector<FeatureInfo> InputSpec::feature_info() const {
    std::vector<FeatureInfo> features;
    const std::vector<std::string> suffixes = output_suffixes(*this);
    const int rows = statistics == 0 ? window_length : 1;
    for (int device = 0; device < std::ssize(devices); ++device) {
        const std::vector<ScaledChannel> channels = scaled_channels(devices[device]);
        for (int row = 0; row < rows; ++row) {
            const std::string when = rows > 1 ? fmt::format(" [{}]", row + 1) : "";
            for (const ScaledChannel& scaled : channels) {
                const Channel& channel = *scaled.channel;
                const auto add = [&](const std::string& suffix, int category) {
                    features.push_back({fmt::format("{}{}{}", channel.name, suffix, when), device,
                                        scaled.reading, category, channel.constant, scaled.sensor,
                                        scaled.magnitude});
                };
                for (int category = 0; category < std::ssize(channel.categories); ++category) {
                    add("=" + channel.categories[category], category);
                }
                if (channel.categories.empty()) {
                    for (const std::string& suffix : suffixes) {
                        add(suffix, -1);
                    }
                }
            }
        }
    }
    return features;
}

const Channel& InputSpec::channel_of(const FeatureInfo& feature) const {
    const DeviceInput& device = devices[feature.device];
    return feature.magnitude < 0 ? device.channels[feature.channel]
                                 : device.axes.value()[feature.magnitude].magnitude.value();
}

void InputSpec::skip_unread(const std::vector<bool>& read) {
    // This is the kind of each of a numeric channel's features.
    std::vector<FeatureSet> outputs(statistics == 0 ? 1 : 0, 1);
    for (const FeatureSet bit : kind_bits(statistics)) {
        outputs.insert(outputs.end(), window_features(bit, window_length)[0].outputs.size(), bit);
    }
    std::size_t feature = 0;
    for (DeviceInput& device : devices) {
        const std::vector<ScaledChannel> channels = scaled_channels(device);
        std::vector<FeatureSet> unread(channels.size(), std::max(statistics, 1));
        for (int row = 0; row < (statistics == 0 ? window_length : 1); ++row) {
            for (std::size_t index = 0; index < channels.size(); ++index) {
                if (const std::size_t categories = channels[index].channel->categories.size();
                    categories > 0) {
                    unread[index] = 0; // Counting them costs next to nothing.
                    feature += categories;
                    continue;
                }
                for (const FeatureSet bit : outputs) {
                    unread[index] &= read.at(feature++) ? ~bit : ~0;
                }
            }
        }
        for (std::size_t index = 0; index < channels.size(); ++index) {
            const int axes = channels[index].magnitude;
            (axes < 0 ? device.channels[index] : device.axes.value()[axes].magnitude.value()).skipped =
                unread[index] == 0 ? std::nullopt : std::optional(unread[index]);
        }
    }
}

FeatureCost InputSpec::cost(int device, int sensor) const {
    // These are fitted to the counts of tests/bench/firmware/features, as the costs of the kinds are.
    constexpr double scaling = 42;
    constexpr double moments = 30;
    constexpr double magnitude = 90;
    // Windows that overlap scale a row once between them.
    const double share =
        statistics == 0 ? 1 : std::min(1.0, static_cast<double>(window_stride) / window_length);
    const InputTables table = tables(device);
    const std::vector<WindowFeature> all = kinds();
    const std::vector<ScaledChannel> channels = scaled_channels(devices[device]);
    FeatureCost total;
    for (std::size_t index = 0; index < channels.size(); ++index) {
        const int skipped = table.skipped.empty() ? 0 : table.skipped[index];
        if (skipped == TACET_INPUT_IDLE || (sensor >= 0 && channels[index].sensor != sensor)) {
            continue;
        }
        total.row +=
            share * (scaling + (channels[index].magnitude < 0 ? 0 : magnitude)) + (all.empty() ? 0 : moments);
        for (std::size_t kind = 0; kind < all.size(); ++kind) {
            if ((skipped >> kind & 1) == 0) {
                total.row += all[kind].row_operations;
                total.finish += all[kind].finish_operations;
            }
        }
    }
    return total;
}

std::vector<std::string> InputSpec::feature_names() const {
    std::vector<std::string> names;
    for (FeatureInfo& feature : feature_info()) {
        names.push_back(std::move(feature.name));
    }
    return names;
}

int InputSpec::reading_count() const {
    return first_reading(static_cast<int>(devices.size()));
}

int InputSpec::reading_count(int device) const {
    return window_length * static_cast<int>(devices[device].channels.size());
}

int InputSpec::first_reading(int device) const {
    int first = 0;
    for (int earlier = 0; earlier < device; ++earlier) {
        first += reading_count(earlier);
    }
    return first;
}

InputTables InputSpec::tables(int device) const {
    InputTables tables;
    tables.window_length = static_cast<std::uint16_t>(window_length);
    const std::vector<WindowFeature> all = kinds();
    const std::vector<FeatureSet> bits = kind_bits(statistics);
    for (const WindowFeature& kind : all) {
        tables.kinds.push_back(kind.code);
    }
    const std::vector<ScaledChannel> channels = scaled_channels(devices[device]);
    for (const ScaledChannel& scaled : channels) {
        const Channel& channel = *scaled.channel;
        tables.offsets.push_back(channel.offset);
        tables.exponents.push_back(channel.scale_code());
        tables.categories.push_back(static_cast<std::uint8_t>(channel.categories.size()));
        tables.sensors.push_back(scaled.sensor < 8 ? 1 << scaled.sensor : 0);
        int skipped = 0;
        int words = 0;
        bool partnered = false;
        for (std::size_t kind = 0; kind < all.size(); ++kind) {
            if ((channel.skipped.value_or(0) & bits[kind]) != 0) {
                skipped |= 1 << kind;
            } else {
                words += all[kind].code.words;
                partnered = partnered || all[kind].needs_partner;
            }
        }
        tables.skipped.push_back(static_cast<std::int16_t>(skipped));
        tables.partners.push_back(static_cast<std::int16_t>(partnered ? channel.partner.value_or(0) : 0));
        if (statistics != 0) {
            tables.state_words +=
                TACET_MOMENT_WORDS + (channel.categories.empty() ? words : tables.categories.back());
        }
        for (int axis = 0; scaled.magnitude >= 0 && axis < 3; ++axis) {
            tables.axes.push_back(
                static_cast<std::int16_t>(devices[device].axes.value()[scaled.magnitude].channels[axis]));
        }
    }
    // The moments of a channel that nothing reads are still needed if it is another's partner.
    std::vector<bool> is_partner(channels.size());
    for (int index = 0; index < std::ssize(channels); ++index) {
        if (tables.partners[index] != 0) {
            is_partner[index + tables.partners[index]] = true;
        }
    }
    for (std::size_t index = 0; index < channels.size(); ++index) {
        if (channels[index].channel->skipped == std::max(statistics, 1) && !is_partner[index]) {
            tables.skipped[index] = TACET_INPUT_IDLE;
        }
    }
    const auto drop_if_zeros = [](auto& values) {
        if (std::ranges::all_of(values, std::logical_not())) {
            values.clear();
        }
    };
    drop_if_zeros(tables.categories);
    drop_if_zeros(tables.partners);
    drop_if_zeros(tables.skipped);
    if (!devices[device].parts || statistics == 0) {
        tables.sensors.clear();
    }
    return tables;
}

std::vector<std::int16_t> InputSpec::features(std::span<const std::int32_t> readings) const {
    if (std::ssize(readings) != reading_count()) {
        throw InputError("A sample has {} readings, but the model takes {}.", readings.size(),
                         reading_count());
    }
    std::vector<std::int16_t> result(feature_count());
    FrontEnd(*this).run(readings, result);
    return result;
}

void InputSpec::check() const {
    const auto fits = [](int rows) { return rows >= 1 && rows <= limits::window_length; };
    if (!fits(window_length) || !fits(window_stride) || statistics < 0 || statistics > every_feature() ||
        !std::isfinite(row_seconds) || row_seconds < 0) {
        throw InputError("the window is out of range.");
    }
    std::int64_t channels = 0;
    std::int64_t features = 0;
    for (const DeviceInput& device : devices) {
        if (device.channels.empty()) {
            throw InputError("the device \"{}\" has no channels.", device.name);
        }
        for (std::int64_t index = 0; index < std::ssize(device.channels); ++index) {
            if (const std::int64_t partner = index + device.channels[index].partner.value_or(0);
                partner < 0 || partner >= std::ssize(device.channels)) {
                throw InputError("the partner of \"{}\" is out of range.", device.channels[index].name);
            }
        }
        check_sensors(device);
        channels += std::ssize(device.channels);
        features += features_of_device(*this, device);
    }
    if (channels == 0 || channels > limits::columns) {
        throw InputError("there must be from 1 to {} channels.", limits::columns);
    }
    if (std::max(features, channels * window_length) > limits::sample_size) {
        throw InputError("A window holds more than {} readings or features. Shorten it.",
                         limits::sample_size);
    }
}

FrontEnd::FrontEnd(const InputSpec& input) {
    for (int device = 0; device < std::ssize(input.devices); ++device) {
        tables_.push_back(input.tables(device));
        feature_counts_.push_back(input.feature_count(device));
        state_.resize(std::max<std::size_t>(state_.size(), tables_.back().state_words));
    }
}

void FrontEnd::run(std::span<const std::int32_t> readings, std::span<std::int16_t> features) {
    for (std::size_t device = 0; device < tables_.size(); ++device) {
        const tacet_input input = tables_[device].descriptor();
        std::uint16_t row = 0;
        for (bool complete = false; !complete; readings = readings.subspan(input.channels)) {
            complete =
                tacet_input_push(&input, &row, state_.data(), readings.data(), 0, features.data()) != 0;
        }
        features = features.subspan(feature_counts_[device]);
    }
}

} // namespace tacet
