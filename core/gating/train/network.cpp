#include "gating/train/network.h"

#include "gating/kernels/kernels.h"

#include <algorithm>
#include <cmath>

namespace tacet::gating {

std::vector<int> Shape::speakers() const {
    std::vector<int> devices;
    for (int device = 0; device < std::ssize(kinds); ++device) {
        if (kinds[device] != GateKind::never) {
            devices.push_back(device);
        }
    }
    return devices;
}

Network::Network(Shape wanted) : shape(std::move(wanted)) {
    const auto place = [&](int inputs, int outputs, int state = 0) {
        const std::ptrdiff_t stride = ((inputs + state) / weight_row_multiple + 1) * weight_row_multiple;
        const Dense layer{weight_count, stride, inputs + state, outputs + state, rows, state};
        weight_count += stride * layer.outputs;
        rows += layer.outputs;
        return layer;
    };
    int first_feature = 0;
    for (std::size_t index = 0; index < shape.features.size(); ++index) {
        DeviceNetwork& device =
            devices.emplace_back(shape.kinds[index], first_feature, shape.features[index]);
        device.first_value = values;
        first_feature += device.features;
        if (device.kind == GateKind::never) {
            continue;
        }
        device.encoded = (shape.cuts.empty() ? device.features : static_cast<int>(shape.cuts[index].size())) +
                         static_cast<int>(shape.switched.size());
        device.values = shape.values > 0 ? shape.values : device.encoded;
        device.gates = device.kind <= GateKind::sigmoid ? shape.gates : 0;
        const int outputs = device.gates + std::max(device.gates, 1) * shape.values;
        device.hidden = place(device.encoded, outputs > 0 ? shape.device_hidden : 0);
        device.output =
            place(device.encoded + device.hidden.outputs, outputs, shape.remembers() ? device.values : 0);
        values += device.values;
        if (shape.remembers()) {
            device.heartbeat = shape.heartbeats[index];
            device.news = place(device.values, device.heartbeat > 1 && !shape.is_board() ? 1 : 0);
            const auto turn = static_cast<int>(index * device.heartbeat / shape.features.size());
            device.first_wait = device.heartbeat - (shape.timer ? turn : 0);
            device.threshold = shape.is_board() ? 0 : shape.timer ? INFINITY : 1;
        }
    }
    int inputs =
        (shape.summed ? shape.values : values) + (shape.flags ? static_cast<int>(devices.size()) : 0);
    if (shape.centre_state > 0) {
        fusion.push_back(place(inputs, shape.centre_state, shape.centre_state));
        inputs = shape.centre_state;
    }
    for (const int outputs : shape.hidden) {
        fusion.push_back(place(inputs, outputs));
        inputs = outputs;
    }
    fusion.push_back(place(inputs, shape.classes));
}

std::vector<Dense> Network::layers() const {
    std::vector<Dense> all;
    for (const DeviceNetwork& device : devices) {
        all.push_back(device.hidden);
        all.push_back(device.output);
    }
    all.insert(all.end(), fusion.begin(), fusion.end());
    return all;
}

float Network::news_weight(const DeviceNetwork& device, int value) const {
    const float* row = &weights[device.news.offset];
    return std::exp(std::clamp(row[0] + row[1 + value], -12.F, 12.F));
}

void Network::start(Random& random, float gate_bias) {
    weights.assign(weight_count, 0);
    const auto fill = [&](const Dense& layer, int first, int end, double gain) {
        const double reach = gain * std::sqrt(3.0 / layer.inputs);
        for (int output = first; output < end; ++output) {
            std::generate_n(&weights[layer.at(output) + 1], layer.inputs,
                            [&] { return static_cast<float>(reach * (2 * random.uniform() - 1)); });
        }
    };
    // A cell starts as running means, at rates from 0.2 to 0.9.
    const auto start_rates = [&](const Dense& cell) {
        fill(cell, cell.state, 2 * cell.state, 0.2);
        for (int value = 0; value < cell.state; ++value) {
            weights[cell.at(cell.state + value)] =
                static_cast<float>(std::lerp(-0.7, 1.1, (value + 0.5) / cell.state));
        }
    };
    for (const DeviceNetwork& device : devices) {
        fill(device.hidden, 0, device.hidden.outputs, 1);
        // Biases spread the kinks over the data, which matters with one or two features.
        for (int unit = 0; unit < device.hidden.outputs; ++unit) {
            weights[device.hidden.at(unit)] = static_cast<float>(random.uniform() - 0.5);
        }
        // Several gates must start out different, or they would stay alike.
        fill(device.output, 0, device.gates, device.gates > 1 ? 1 : 0.1);
        fill(device.output, device.gates, device.output.outputs, 0.7);
        for (int gate = 0; gate < device.gates; ++gate) {
            weights[device.output.at(gate)] = gate_bias / static_cast<float>(device.gates);
        }
        start_rates(device.output);
        if (device.news.outputs > 0) {
            // The gate starts nearly open: the mean change need only pass an eighth.
            weights[device.news.offset] = static_cast<float>(std::log(8.0 / device.values));
        }
    }
    for (const Dense& layer : fusion) {
        fill(layer, 0, layer.outputs, 1);
        // A narrow layer must not start dead.
        for (int unit = 0; unit < layer.outputs; ++unit) {
            weights[layer.at(unit)] = 0.1F;
        }
        start_rates(layer);
    }
}

void Network::inherit(const Network& smaller) {
    const auto copy_columns = [&](const Dense& from, int from_first, const Dense& to, int to_first,
                                  int count) {
        for (int output = 0; output < to.outputs; ++output) {
            std::copy_n(&smaller.weights[from.at(output) + from_first], count,
                        &weights[to.at(output) + to_first]);
        }
    };
    const auto copy = [&](const Dense& from, const Dense& to) {
        copy_columns(from, 0, to, 0, to.inputs + 1);
    };
    for (std::size_t index = 1; index < fusion.size(); ++index) {
        copy(smaller.fusion[index], fusion[index]);
    }
    const Dense& from = smaller.fusion.front();
    const Dense& to = fusion.front();
    const int count = static_cast<int>(devices.size());
    std::fill_n(&weights[to.offset], to.outputs * to.stride, 0.F);
    copy_columns(from, 0, to, 0, shape.summed ? 1 + shape.values : 1);
    for (int index = 0; index < count; ++index) {
        const DeviceNetwork& old = smaller.devices[index];
        const DeviceNetwork& device = devices[index];
        if (old.kind == GateKind::never) {
            continue;
        }
        copy(old.hidden, device.hidden);
        copy(old.output, device.output);
        copy_columns(from, 1 + old.first_value, to, 1 + device.first_value, shape.summed ? 0 : device.values);
        copy_columns(from, 1 + from.inputs - count + index, to, 1 + to.inputs - count + index,
                     shape.flags ? 1 : 0);
    }
}

} // namespace tacet::gating
