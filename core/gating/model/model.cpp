#include "gating/model/model.h"

#include "gating/model/descriptors.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tacet::gating {

namespace {

std::int64_t table_bytes(const Scales& scales) {
    return static_cast<std::int64_t>(scales.size() * sizeof(std::int32_t));
}

std::int64_t table_bytes(const Layer& layer) {
    return static_cast<std::int64_t>(layer.weights.size()) + table_bytes(layer.scales);
}

// Rescaling an output counts as one more.
std::int64_t multiply_adds(const Layer& layer) {
    return static_cast<std::int64_t>(layer.inputs + 1) * layer.outputs;
}

} // namespace

void append_scale(Scales& scales, std::int32_t offset, double gain) {
    int exponent = 0;
    std::frexp(gain, &exponent);
    const int shift = std::clamp(15 - exponent, 1, 46);
    const auto multiplier = static_cast<std::int32_t>(std::min(std::round(std::ldexp(gain, shift)), 32767.0));
    scales.push_back(offset);
    scales.push_back(multiplier * 256 + shift);
}

void Layer::append_row(std::span<const int> row, int bits) {
    std::uint32_t window = 0;
    int held = 0;
    for (const int weight : row) {
        window |= (static_cast<std::uint32_t>(weight) & ((1U << bits) - 1)) << held;
        for (held += bits; held >= 8; held -= 8, window >>= 8U) {
            weights.push_back(static_cast<std::uint8_t>(window));
        }
    }
    if (held > 0) {
        weights.push_back(static_cast<std::uint8_t>(window));
    }
    inputs = static_cast<int>(row.size());
    ++outputs;
}

std::vector<int> Layer::row(int output, int bits) const {
    const std::uint8_t* at = weights.data() + output * tacet_dense_packed_bytes(inputs, bits);
    std::vector<int> values(inputs);
    std::uint32_t window = 0;
    int held = 0;
    for (int& value : values) {
        for (; held < bits; held += 8) {
            window |= static_cast<std::uint32_t>(*at++) << held;
        }
        value = tacet_dense_signed(static_cast<std::uint16_t>(window), bits);
        window >>= bits;
        held -= bits;
    }
    return values;
}

int Memory::threshold_near(double value) {
    return static_cast<int>(std::lround(std::min<double>(value, 1 << 30)));
}

int DeviceModel::inputs() const {
    return static_cast<int>(steps ? steps->cuts.size() : standardise.size() / TACET_DENSE_SCALE_WORDS) +
           flags();
}

bool DeviceModel::switches(int sensor) const {
    return switched && std::ranges::find(*switched, sensor) != switched->end();
}

bool GatedModel::remembers() const {
    return std::ranges::any_of(devices, [](const DeviceModel& device) { return device.memory.has_value(); });
}

bool GatedModel::sends_answers() const {
    return devices.size() == 1 && devices.front().has_cell() && devices.front().memory->threshold == 0;
}

GatedModel GatedModel::opened() const {
    GatedModel open = *this;
    for (DeviceModel& device : open.devices) {
        if (device.memory) {
            device.memory->heartbeat = device.memory->first_wait = 1;
        }
    }
    if (sensing) {
        open.sensing = {.start_up_rows = sensing->start_up_rows};
    }
    return open;
}

std::vector<bool> GatedModel::features_read() const {
    std::vector<bool> read;
    for (int index = 0; index < std::ssize(devices); ++index) {
        const DeviceModel& device = devices[index];
        const std::size_t first = read.size();
        read.resize(first + input.feature_count(index), device.kind != GateKind::never && !device.steps);
        for (std::size_t step = 0; device.steps && step < device.steps->features.size(); ++step) {
            read[first + device.steps->features[step]] = true;
        }
    }
    return read;
}

// A sensor's own detector has one threshold for its three axes, and sees every row.
std::vector<int> GatedModel::motion_channels() const {
    const DeviceInput& board = input.devices.front();
    if (!sends_answers() || input.window_length < 2 || input.window_stride != input.window_length) {
        return {};
    }
    const std::vector<SensorInput> sensors = board.sensors();
    for (const Axes& axes : board.axes.value_or(std::vector<Axes>())) {
        const auto owner = std::ranges::find_if(sensors, [&](const SensorInput& sensor) {
            return std::ranges::find(sensor.channels, axes.channels.front()) != sensor.channels.end();
        });
        const auto same_unit = [&](int channel) {
            return board.channels[channel].decimals == board.channels[axes.channels.front()].decimals;
        };
        if (!devices.front().switches(static_cast<int>(owner - sensors.begin())) &&
            std::ranges::all_of(axes.channels, same_unit)) {
            return axes.channels;
        }
    }
    return {};
}

// One lost heartbeat is forgiven, and the half more allows for clocks that drift and messages that come late.
int GatedModel::expiry() const {
    int longest = 0;
    for (const DeviceModel& device : devices) {
        longest = std::max(longest, device.memory ? 5 * device.memory->heartbeat / 2 + 1 : 0);
    }
    return longest;
}

Cost GatedModel::device_cost(int device) const {
    const DeviceModel& model = devices[device];
    if (model.kind == GateKind::never) {
        return {};
    }
    const tacet_gate gate = device_descriptor(device);
    const std::int64_t values = gate.values;
    Cost cost{.message_bytes = static_cast<int>(tacet_dense_packed_bytes(gate.values, gate.bits)) + 2,
              .weight_bytes = table_bytes(model.standardise) + table_bytes(model.hidden) +
                              table_bytes(model.gates) + table_bytes(model.compress) +
                              table_bytes(model.encode) +
                              (model.steps ? 4 * std::ssize(model.steps->cuts) : 0) +
                              (gate.flags > 0 ? gate.inputs - gate.flags : 0),
              .multiply_adds = gate.inputs + multiply_adds(model.hidden) + multiply_adds(model.gates),
              .message_multiply_adds = values,
              .work_count = static_cast<int>(tacet_gate_work_count(&gate)),
              .state_bytes = static_cast<int>(sizeof(tacet_device_state) + sizeof(tacet_rows_state)) +
                             2 * kept_count(model)};
    (model.kind == GateKind::entropy || model.memory ? cost.multiply_adds : cost.message_multiply_adds) +=
        multiply_adds(model.compress);
    if (model.memory) {
        cost.message_bytes += TACET_RADIO_NUMBER_BYTES;
        cost.weight_bytes += 2 * (values + std::ssize(model.memory->rates));
        cost.multiply_adds += 3 * values;
        cost.work_count = std::max(cost.work_count, model.compress.inputs + model.compress.outputs);
    }
    if (model.health) {
        cost.weight_bytes += 2 * std::ssize(model.health->checks) + std::ssize(model.health->roles);
        cost.multiply_adds += std::ssize(model.health->checks);
    }
    if (devices.size() == 1) {
        const Cost centre = centre_cost();
        cost.weight_bytes += centre.weight_bytes;
        cost.multiply_adds += centre.multiply_adds;
        cost.state_bytes += centre.state_bytes + 2 * centre.work_count;
    }
    if (sends_answers()) {
        const auto alarms = static_cast<std::uint8_t>(decision ? decision->alarms.size() : 0);
        cost.message_bytes =
            static_cast<int>(tacet_board_content_bytes(alarms) + TACET_RADIO_NUMBER_BYTES + 2);
        cost.multiply_adds += std::exchange(cost.message_multiply_adds, 0);
        cost.state_bytes +=
            sizeof(tacet_board_state) - sizeof(tacet_device_state) + sizeof(tacet_motion_state);
    }
    return cost;
}

std::int64_t GatedModel::device_multiply_adds() const {
    std::int64_t sum = 0;
    for (int device = 0; device < std::ssize(devices); ++device) {
        const Cost cost = device_cost(device);
        sum += cost.multiply_adds + cost.message_multiply_adds;
    }
    return sum;
}

Cost GatedModel::centre_cost() const {
    const CentreDescriptor centre(*this);
    Cost cost{.weight_bytes = decision ? decision->table_bytes() : 0,
              .multiply_adds = centre.fusion.values + 3 * centre.fusion.cell_size +
                               (decision ? decision->multiply_adds() : 0),
              .work_count = static_cast<int>(tacet_fusion_work_count(&centre.fusion)),
              .state_bytes =
                  static_cast<int>(sizeof(tacet_centre_state) + devices.size() * sizeof(tacet_peer) +
                                   centre.alarms.size() * sizeof(tacet_alarm_state) + 2 * classes.size())};
    for (const DeviceModel& device : devices) {
        cost.weight_bytes += table_bytes(device.decode);
    }
    for (const Layer& layer : fusion) {
        cost.weight_bytes += table_bytes(layer);
        cost.multiply_adds += multiply_adds(layer);
    }
    return cost;
}

Prediction GatedModel::predict(std::span<const std::int16_t> features) const {
    Runner runner(*this);
    Prediction result{runner.predict(features), runner.scores()};
    for (int device = 0; device < runner.devices(); ++device) {
        result.messages.emplace_back(runner.message(device).begin(), runner.message(device).end());
    }
    return result;
}

} // namespace tacet::gating
