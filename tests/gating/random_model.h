// Small data sets and models made from a seed, for the tests of the device code and of its export.
#pragma once

#include "gating/run.h"
#include "support/random.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace tacet::testing {

// Readings that are their own features.
inline InputSpec plain_input(const std::vector<int>& features) {
    InputSpec input;
    for (const int count : features) {
        DeviceInput& device = input.devices.emplace_back("d" + std::to_string(input.devices.size()));
        for (int channel = 0; channel < count; ++channel) {
            device.channels.push_back({device.name + "_" + std::to_string(channel)});
        }
    }
    return input;
}

// Device d can tell only the classes c with c % devices == d from the rest. A third is held out.
inline Dataset clustered_data(const std::vector<int>& features, int classes, int samples, int seed = 1) {
    Dataset data{.summary = {.name = "simulated", .split = "random"}, .input = plain_input(features)};
    for (int label = 0; label < classes; ++label) {
        data.classes.push_back("c" + std::to_string(label));
    }
    const int devices = static_cast<int>(features.size());
    Random random(seed);
    for (int sample = 0; sample < samples; ++sample) {
        const int label = static_cast<int>(random.below(classes));
        data.labels.push_back(label);
        data.groups.push_back(0);
        (sample % 3 == 2 ? data.test : data.train).push_back(sample);
        Random centre(0, label);
        for (int device = 0; device < devices; ++device) {
            for (int feature = 0; feature < features[device]; ++feature) {
                const double offset =
                    label % devices == device ? (centre.below(2) == 0 ? 3 : -3) + centre.normal() : 0;
                data.features.push_back(static_cast<std::int16_t>(500 * (offset + random.normal())));
            }
        }
    }
    return data;
}

// Makes valid parts of a model, with weights all over their range and no training.
class RandomParts {
public:
    RandomParts(std::uint64_t seed, int bits) : random_(seed), bits_(bits), codes_(1 << (bits - 1)) {}

    int between(int low, int high) { return low + static_cast<int>(random_.below(high - low + 1)); }

    gating::Scales scales(int count, int offset, double gain) {
        gating::Scales table;
        for (int index = 0; index < count; ++index) {
            gating::append_scale(table, between(-offset, offset), gain * std::exp(random_.normal()));
        }
        return table;
    }

    gating::Layer layer(int inputs, int outputs, double gain = 2) {
        const int reach = std::min(codes_, 400'000 / inputs);
        gating::Layer made{.scales = scales(outputs, 100 * reach, gain / (reach * std::sqrt(inputs)))};
        std::vector<int> row(inputs);
        for (int output = 0; output < outputs; ++output) {
            std::ranges::generate(row, [&] { return between(-reach, reach - 1); });
            made.append_row(row, bits_);
        }
        return made;
    }

    // A third of the encoders are thresholds.
    void add_encoder(gating::DeviceModel& device, int features) {
        if (between(0, 2) > 0) {
            device.standardise = scales(features, 500, 0.2);
            return;
        }
        gating::Steps& steps = device.steps.emplace();
        for (int left = between(1, 12); left > 0; --left) {
            steps.features.push_back(static_cast<std::uint16_t>(between(0, features - 1)));
            steps.cuts.push_back(static_cast<std::int16_t>(between(-1000, 1000)));
        }
    }

    // With no `values`, the device sends its inputs.
    void add_layers(gating::DeviceModel& device, int values, bool cell) {
        using gating::GateKind;
        const int gates = device.kind <= GateKind::sigmoid ? between(1, 3) : 0;
        const bool weighted = device.kind == GateKind::relu || device.kind == GateKind::sigmoid;
        device.threshold = device.kind == GateKind::entropy ? between(0, 400) : between(-100, 100);
        device.hidden = layer(device.inputs(), between(0, 1) * between(1, 8));
        const int read = device.inputs() + device.hidden.outputs;
        device.gates = layer(read, gates);
        device.compress =
            cell ? layer(read + values, 2 * values, 12) : layer(read, std::max(gates, 1) * values);
        values = values > 0 ? values : device.inputs();
        device.encode = scales(values, 100, codes_ / (weighted ? 1e6 : cell ? 8e3 : 1e3));
        device.decode = scales(values, 2, 1000.0 / codes_);
    }

    void add_memory(gating::DeviceModel& device, bool cell) {
        gating::Memory& memory = device.memory.emplace();
        memory.threshold = between(1, 8000);
        memory.heartbeat = between(1, 30);
        memory.first_wait = between(1, memory.heartbeat);
        for (int value = 0; value < device.values(); ++value) {
            memory.weights.push_back(static_cast<std::int16_t>(between(0, INT16_MAX)));
            if (!cell) {
                memory.rates.push_back(static_cast<std::int16_t>(between(1, TACET_MEMORY_RATE_ONE)));
            }
        }
    }

    // The centre hears that many values. With `cell`, one of its layers is a cell.
    void add_centre(gating::GatedModel& model, int heard, bool cell) {
        const int layers = between(cell ? 2 : 1, 3);
        model.centre_cell = cell ? std::optional(between(0, layers - 2)) : std::nullopt;
        int inputs =
            heard + (model.centre_cell == 0 ? 1 : between(0, 1)) * static_cast<int>(model.devices.size());
        for (int index = 0; index < layers; ++index) {
            const int outputs = between(2, 10);
            model.fusion.push_back(index == model.centre_cell ? layer(inputs + outputs, 2 * outputs, 12)
                                                              : layer(inputs, outputs));
            inputs = outputs;
        }
        for (int label = 0; label < inputs; ++label) {
            model.classes.push_back("c" + std::to_string(label));
        }
    }

private:
    Random random_;
    int bits_;
    int codes_;
};

// A valid network of any kind and shape. Its first device is used.
inline gating::GatedModel random_model(std::uint64_t seed, int bits, bool memory = false) {
    using namespace gating;
    RandomParts parts(seed, bits);
    std::vector<int> features(parts.between(1, 4));
    std::ranges::generate(features, [&] { return parts.between(1, 9); });
    GatedModel model{.input = plain_input(features),
                     .bits = bits,
                     .id = parts.between(0, 65535),
                     .summed = parts.between(0, 2) == 0};
    const int summed_values = parts.between(1, 6);
    const bool cells = memory && seed % 3 != 0;
    int heard = 0;
    for (const int count : features) {
        const auto kind = static_cast<GateKind>(parts.between(0, heard > 0 ? 5 : 4));
        DeviceModel& device =
            model.devices.emplace_back(memory && kind != GateKind::never ? GateKind::always : kind);
        if (kind == GateKind::never) {
            continue;
        }
        const bool compresses = memory || kind == GateKind::entropy || parts.between(0, 2) > 0;
        parts.add_encoder(device, count);
        parts.add_layers(device, model.summed ? summed_values : compresses ? parts.between(1, 6) : 0, cells);
        if (memory) {
            parts.add_memory(device, cells);
        }
        heard = model.summed ? device.values() : heard + device.values();
    }
    parts.add_centre(model, heard, cells && seed % 2 == 0);
    return model;
}

// A board with two three-axis sensors, of which the second is switched and always on. Its windows give the
// basic features.
inline gating::GatedModel random_board(std::uint64_t seed, int length, int stride) {
    using namespace gating;
    RandomParts parts(seed, 8);
    GatedModel model{.input = plain_input({6}), .id = parts.between(0, 65535)};
    model.input.window_length = length;
    model.input.window_stride = stride;
    model.input.statistics = basic_features;
    model.input.row_seconds = 0.04;
    DeviceInput& board = model.input.devices.front();
    board.name = "board";
    board.parts = {{"acc", {0, 1, 2}}, {"gyro", {3, 4, 5}}};
    board.axes = {{{0, 1, 2}}, {{3, 4, 5}}};
    DeviceModel& device = model.devices.emplace_back(GateKind::always);
    device.switched = {{1}};
    parts.add_encoder(device, model.input.feature_count());
    parts.add_layers(device, 6, true);
    parts.add_memory(device, true);
    device.memory->threshold = 0;
    device.memory->heartbeat = device.memory->first_wait = 40;
    parts.add_centre(model, device.values(), false);
    return model;
}

} // namespace tacet::testing
