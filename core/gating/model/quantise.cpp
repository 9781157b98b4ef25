#include "gating/model/quantise.h"

#include "gating/train/assess.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tacet::gating {

namespace {

constexpr std::size_t calibration_samples = 1024;

// Ranges to try, as shares of the full one. Clipping a few outliers buys finer steps for the rest.
constexpr std::array<float, 10> range_shares = {1.F,   0.87F, 0.75F, 0.64F, 0.53F,
                                                0.43F, 0.34F, 0.26F, 0.19F, 0.13F};

float nearest(float value) {
    constexpr float shifter = 12582912.F; // Adding this leaves no bits for a fraction.
    return (value + shifter) - shifter;
}

struct Grid {
    float step = 1;
    float centre = 0;

    float round(float value, float lowest) const {
        return (nearest(std::clamp(value * (1 / step) - centre, lowest, -lowest - 1)) + centre) * step;
    }

    float squared_error(std::span<const float> values, float lowest) const {
        float sum = 0;
        for (const float value : values) {
            const float error = round(value, lowest) - value;
            sum += error * error;
        }
        return sum;
    }
};

// Tries ever narrower ranges until the error has clearly turned upwards.
Grid best_grid(std::span<const float> values, float lowest, const auto& grid_of) {
    Grid best = grid_of(range_shares.front());
    float least = INFINITY;
    for (const float share : range_shares) {
        const Grid grid = grid_of(share);
        const float error = grid.squared_error(values, lowest);
        if (error < least) {
            best = grid;
            least = error;
        } else if (error > 1.5F * least) {
            break;
        }
    }
    return best;
}

// No value can pass `limit` in magnitude.
Grid message_grid(std::span<const float> values, float lowest, float limit) {
    // A device that hardly spoke has not shown its range.
    constexpr std::size_t enough = 16;
    float low = values.size() < enough ? -4 : INFINITY;
    float high = -low;
    float mean = 0;
    for (const float value : values) {
        low = std::min(low, value);
        high = std::max(high, value);
        mean += value / static_cast<float>(values.size());
    }
    const float levels = -2 * lowest - 1;
    const auto grid_of = [&](float share) {
        const float step = std::max({(high - low) * share, std::abs(mean) / 16, 1e-6F}) / levels;
        return Grid{step, std::round(std::lerp(mean, low, share) / step) - lowest};
    };
    // With levels to spare, leave room for larger values than were seen: new people give them.
    constexpr float plenty = 250;
    if (levels > plenty) {
        low = std::max(std::lerp(mean, low, 2.F), -limit);
        high = std::min(std::lerp(mean, high, 2.F), limit);
    }
    return levels > plenty || values.size() < enough ? grid_of(1) : best_grid(values, lowest, grid_of);
}

// The greatest magnitudes met on the calibration samples.
struct Extents {
    std::vector<float> scores; // Only scores above zero count.
    std::vector<float> content;
    float heard = 1;
};

Extents measure(const Network& network, Pass& pass, std::span<const int> samples) {
    const std::vector<float> least(network.devices.size(), 1e-3F);
    Extents extents{least, least};
    for_each_batch(pass, network, samples, [&](std::span<const int> batch) {
        const auto widen = [&](float& extent, const float* row, bool either_sign) {
            const auto [low, high] = std::ranges::minmax(std::span(row, batch.size()));
            extent = std::max({extent, high, either_sign ? -low : 0});
        };
        for (int index = 0; index < std::ssize(network.devices); ++index) {
            const DeviceNetwork& device = network.devices[index];
            for (int output = 0; output < device.output.outputs; ++output) {
                const bool content = output >= device.gates;
                widen((content ? extents.content : extents.scores)[index], pass.device_output(index, output),
                      content);
            }
        }
        for (int input = 0; input < network.fusion.front().inputs; ++input) {
            widen(extents.heard, pass.centre_input(input), true);
        }
    });
    return extents;
}

// `input_unit` and `output_unit` are the integers that stand for 1.
Layer integer_layer(const Network& network, const Dense& layer, int first, int end, double input_unit,
                    double output_unit, const Pass& pass) {
    constexpr double accumulator_room = 1.9e9; // This is 2^31, less what rounding 65,535 weights can add.
    const double lowest = network.lowest_code();
    Layer result;
    std::vector<int> codes(layer.inputs);
    for (int output = first; output < end; ++output) {
        const double bias = network.weights[layer.at(output)] * input_unit;
        const std::span row(&network.weights[layer.at(output) + 1], layer.inputs);
        double worst = std::abs(bias);
        for (const float weight : row) {
            worst += std::abs(weight) * (TACET_DENSE_LIMIT + 1);
        }
        // A long row of wide weights gives up its lowest bits, so that no input can overflow the sum.
        const double step =
            std::max<double>(network.row_steps[layer.first_row + output], worst / accumulator_room);
        std::ranges::transform(row, codes.begin(), [&](float weight) {
            return static_cast<int>(
                nearest(static_cast<float>(std::clamp(weight / step, lowest, -lowest - 1))));
        });
        result.append_row(codes, network.bits);
        append_scale(result.scales, static_cast<std::int32_t>(std::lround(bias / step)),
                     output_unit * step / input_unit);
        if (output % 64 == 63) {
            pass.poll();
        }
    }
    return result;
}

Memory integer_memory(const Network& network, const DeviceNetwork& device) {
    std::vector<double> weights(device.values, 1);
    for (int value = 0; value < device.values && device.has_news(); ++value) {
        weights[value] = network.news_weight(device, value);
    }
    const double weight_unit = INT16_MAX / std::ranges::max(weights);
    Memory memory{.threshold =
                      Memory::threshold_near(device.threshold * weight_unit * TACET_MEMORY_ONE / 4096),
                  .heartbeat = device.heartbeat,
                  .first_wait = device.first_wait};
    for (const double weight : weights) {
        memory.weights.push_back(static_cast<std::int16_t>(std::lround(weight * weight_unit)));
    }
    return memory;
}

void add_encoder(DeviceModel& model, const Network& network, int index, const Inputs& inputs) {
    const DeviceNetwork& device = network.devices[index];
    if (!network.shape.switched.empty()) {
        model.switched = network.shape.switched;
    }
    if (!network.shape.cuts.empty()) {
        Steps& steps = model.steps.emplace();
        for (const Cut cut : network.shape.cuts[index]) {
            steps.features.push_back(static_cast<std::uint16_t>(cut.feature));
            steps.cuts.push_back(static_cast<std::int16_t>(cut.value));
        }
        return;
    }
    for (int feature = device.first_feature; feature < device.first_feature + device.features; ++feature) {
        append_scale(model.standardise, -static_cast<std::int32_t>(inputs.means[feature]),
                     double{TACET_DENSE_ONE} * inputs.gains[feature]);
    }
}

DeviceModel integer_device(const Network& network, int index, const Extents& extents, double heard_unit,
                           const Pass& pass) {
    constexpr double one = TACET_DENSE_ONE;
    constexpr double headroom = 2;
    const DeviceNetwork& device = network.devices[index];
    DeviceModel model{.kind = device.kind};
    if (device.kind == GateKind::never) {
        return model;
    }
    add_encoder(model, network, index, pass.inputs());

    // Only the sign of a step's score matters, so it gets a fine unit and may saturate.
    const double score_unit = device.kind == GateKind::step ? 16 * one
                              : device.kind == GateKind::relu
                                  ? TACET_DENSE_LIMIT / (headroom * extents.scores[index])
                                  : one;
    const bool entropy = device.kind == GateKind::entropy;
    const bool remembers = device.output.state > 0;
    const double content_unit = remembers ? TACET_MEMORY_OUTPUT_ONE
                                : device.compresses() && !entropy
                                    ? 32767 / (headroom * extents.content[index])
                                    : one;
    const double message_unit = remembers                          ? TACET_MEMORY_ONE
                                : entropy                          ? TACET_GATE_CERTAIN
                                : device.kind == GateKind::sigmoid ? content_unit * TACET_GATE_CERTAIN
                                : device.kind == GateKind::relu    ? content_unit * score_unit
                                                                   : content_unit;
    if (remembers) {
        model.memory = integer_memory(network, device);
    } else {
        model.threshold =
            static_cast<int>(std::lround(std::clamp(device.threshold * one, -32767.0, 32767.0)));
    }
    model.hidden = integer_layer(network, device.hidden, 0, device.hidden.outputs, one, one, pass);
    model.gates = integer_layer(network, device.output, 0, device.gates, one, score_unit, pass);
    model.compress =
        integer_layer(network, device.output, device.gates, device.output.outputs, one, content_unit, pass);
    for (int value = device.first_value; value < device.first_value + device.values; ++value) {
        const double step = network.message_steps[value];
        const double centre = network.message_centres[value];
        const double offset = std::clamp(-centre * step * message_unit, -1e9, 1e9);
        append_scale(model.encode, static_cast<std::int32_t>(std::lround(offset)), 1 / (step * message_unit));
        append_scale(model.decode, static_cast<std::int32_t>(centre), step * heard_unit);
    }
    return model;
}

int digest(const GatedModel& model) {
    std::uint16_t crc = 0xFFFF;
    const auto add = [&](const auto& table) {
        crc = tacet_crc16(crc, reinterpret_cast<const std::uint8_t*>(table.data()),
                          std::span(table).size_bytes());
    };
    // Every row's scale depends on its weights, so the scales tell models apart.
    for (const DeviceModel& device : model.devices) {
        for (const Scales* scales :
             {&device.standardise, &device.gates.scales, &device.compress.scales, &device.encode}) {
            add(*scales);
        }
    }
    for (const Layer& layer : model.fusion) {
        add(layer.scales);
    }
    return crc;
}

} // namespace

void check_weights(const Network& network) {
    constexpr float largest_weight = 1e4F;
    int out_of_range = 0;
    for (const Dense& layer : network.layers()) {
        for (int output = 0; output < layer.outputs; ++output) {
            for (const float weight : std::span(&network.weights[layer.at(output)], layer.inputs + 1)) {
                out_of_range += std::abs(weight) < largest_weight ? 0 : 1;
            }
        }
    }
    if (out_of_range > 0) {
        throw JobError("training diverged; try a lower learning rate");
    }
}

void round_weights(Network& network, int bits, const Poll& poll) {
    network.bits = bits;
    network.row_steps.resize(network.rows);
    const float lowest = network.lowest_code();
    for (const Dense& layer : network.layers()) {
        for (int output = 0; output < layer.outputs; ++output) {
            const std::span row(&network.weights[layer.at(output) + 1], layer.inputs);
            const auto [low, high] = std::ranges::minmax(row);
            const float full = std::max({low / lowest, high / (-lowest - 1), 1e-9F});
            const Grid grid = best_grid(row, lowest, [&](float share) { return Grid{full * share}; });
            network.row_steps[layer.first_row + output] = grid.step;
            for (float& weight : row) {
                weight = grid.round(weight, lowest);
            }
            if (output % 16 == 15) {
                poll();
            }
        }
    }
}

void round_messages(Network& network, Pass& pass, std::span<const int> samples) {
    if (network.shape.remembers()) {
        // States lie from -1 to 1.
        network.message_steps.assign(network.values, 1 / (-network.lowest_code() - 1));
        network.message_centres.assign(network.values, 0);
        return;
    }
    network.message_steps.clear();
    network.message_centres.clear();
    std::vector<std::vector<float>> sent(network.values);
    for_each_batch(pass, network, spread_over(samples, calibration_samples), [&](std::span<const int> batch) {
        for (int index = 0; index < std::ssize(network.devices); ++index) {
            const DeviceNetwork& device = network.devices[index];
            for (int value = device.first_value; value < device.first_value + device.values; ++value) {
                for (std::size_t lane = 0; lane < batch.size(); ++lane) {
                    if (pass.spoke(index)[lane] > 0) {
                        sent[value].push_back(pass.message(value)[lane]);
                    }
                }
            }
            pass.poll();
        }
    });
    const bool raw = network.shape.values == 0 && network.shape.kinds.front() != GateKind::relu;
    const float limit = raw ? feature_limit : INFINITY;
    for (const std::vector<float>& values : sent) {
        const Grid grid = message_grid(values, network.lowest_code(), limit);
        network.message_steps.push_back(grid.step);
        network.message_centres.push_back(grid.centre);
        if (network.message_steps.size() % 64 == 0) {
            pass.poll();
        }
    }
}

GatedModel quantise(Network network, int bits, Pass& pass, std::span<const int> samples) {
    if (network.bits == 0) {
        check_weights(network);
        round_weights(network, bits, [&] { pass.poll(); });
        round_messages(network, pass, samples);
    }
    const Extents extents = measure(network, pass, spread_over(samples, calibration_samples));
    const Dataset& data = pass.inputs().data;
    GatedModel model{
        .input = data.input, .classes = data.classes, .bits = bits, .summed = network.shape.summed};
    model.presence = std::max(static_cast<int>(TACET_DENSE_LIMIT / (2 * extents.heard)), 1);
    if (network.fusion.front().state > 0) {
        // A cell reads its old state in 256ths, so the messages must count in those too.
        model.centre_cell = 0;
        model.presence = TACET_DENSE_ONE;
    }
    for (int index = 0; index < std::ssize(network.devices); ++index) {
        model.devices.push_back(integer_device(network, index, extents, model.presence, pass));
    }
    for (const Dense& layer : network.fusion) {
        const double input_unit = model.fusion.empty() ? model.presence : TACET_DENSE_ONE;
        const double output_unit = layer.state > 0 ? TACET_MEMORY_OUTPUT_ONE : TACET_DENSE_ONE;
        model.fusion.push_back(
            integer_layer(network, layer, 0, layer.outputs, input_unit, output_unit, pass));
    }
    model.id = digest(model);
    return model;
}

} // namespace tacet::gating
