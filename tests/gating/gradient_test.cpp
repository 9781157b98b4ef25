// The kernels' gradients against finite differences of the objective, written out in double precision.
#include "gating/random_model.h"
#include "gating/train/pass.h"
#include "testing.h"

#include <numeric>

using namespace tacet;
using namespace tacet::gating;

namespace {

using Values = std::vector<double>;

constexpr float price = 0.2F;

double sigmoid(double x) {
    return 1 / (1 + std::exp(-x));
}

double cross_entropy(const Values& scores, int label) {
    double sum = 0;
    for (const double score : scores) {
        sum += std::exp(score);
    }
    return std::log(sum) - scores[label];
}

Values apply(const Values& weights, const Dense& layer, const Values& inputs, bool rectify) {
    Values outputs;
    for (int output = 0; output < layer.outputs; ++output) {
        const double* row = &weights[layer.at(output)];
        const double sum = std::inner_product(inputs.begin(), inputs.begin() + layer.inputs, row + 1, row[0]);
        outputs.push_back(rectify ? std::clamp<double>(sum, 0, activation_limit) : sum);
    }
    return outputs;
}

Values standardised(const Inputs& inputs, const DeviceNetwork& device, int sample) {
    Values features;
    for (int at = device.first_feature; at < device.first_feature + device.features; ++at) {
        features.push_back((inputs.data.features_of(sample)[at] - inputs.means[at]) * inputs.gains[at]);
    }
    return features;
}

Values device_outputs(const Values& weights, const DeviceNetwork& device, Values features) {
    const Values hidden = apply(weights, device.hidden, features, true);
    features.insert(features.end(), hidden.begin(), hidden.end());
    return apply(weights, device.output, features, false);
}

// What does not pass a gradient on (a step, a device's own prediction) is computed from the weights `base`.
// Steps are those of `base` too, except that gate number `flip` is flipped.
double objective(const Network& network, const Values& weights, const Values& base, const Inputs& inputs,
                 int sample, bool leaky, int flip = -1) {
    const int label = inputs.data.labels[sample];
    Values heard(network.shape.summed ? network.shape.values : network.values);
    Values flags;
    double total = 0;
    for (const DeviceNetwork& device : network.devices) {
        flags.push_back(device.kind == GateKind::never ? 0 : 1);
        if (device.kind == GateKind::never) {
            continue;
        }
        const Values features = standardised(inputs, device, sample);
        const Values outputs = device_outputs(weights, device, features);
        const Values fixed = device_outputs(base, device, features);
        const int first_gate = static_cast<int>(flags.size() - 1) * network.shape.gates;
        const auto gate = [&](int index, double score, double fixed_score) {
            return device.kind == GateKind::relu ? std::max(score, 0.0)
                   : device.kind == GateKind::step
                       ? (fixed_score > 0) != (first_gate + index == flip)
                       : sigmoid(score) * (leaky || fixed_score > device.threshold);
        };
        Values content =
            device.compresses() ? Values(outputs.begin() + device.gates, outputs.end()) : features;
        Values gates(device.gates > 0 ? 0 : 1, 1);
        for (int index = 0; index < device.gates; ++index) {
            gates.push_back(gate(index, outputs[index], fixed[index]));
        }
        if (device.gates > 0) {
            const auto top = std::max_element(fixed.begin(), fixed.begin() + device.gates) - fixed.begin();
            flags.back() = std::ranges::max(gates);
            total += price * (device.kind == GateKind::step ? sigmoid(outputs[top]) : gates[top]);
        } else if (device.kind == GateKind::entropy) {
            total += inputs.class_weights[label] * cross_entropy(outputs, label);
            double entropy = 0;
            for (int index = 0; index < device.values; ++index) {
                content[index] = std::exp(-cross_entropy(fixed, index));
                entropy -= content[index] * std::log(content[index]);
            }
            gates[0] = entropy < device.threshold;
        }
        for (std::size_t index = 0; index < content.size(); ++index) {
            heard[(network.shape.summed ? 0 : device.first_value) + index % device.values] +=
                gates[index / device.values] * content[index];
        }
    }
    heard.insert(heard.end(), flags.begin(), flags.end());
    for (const Dense& layer : network.fusion) {
        heard = apply(weights, layer, heard, &layer != &network.fusion.back());
    }
    return total + inputs.class_weights[label] * cross_entropy(heard, label);
}

// The scores of all step gates by their numbers, with minus infinity where a device has none.
Values step_scores(const Network& network, const Values& weights, const Inputs& inputs, int sample) {
    Values scores;
    for (const DeviceNetwork& device : network.devices) {
        Values own(network.shape.gates, -INFINITY);
        if (device.kind == GateKind::step) {
            own = device_outputs(weights, device, standardised(inputs, device, sample));
        }
        scores.insert(scores.end(), own.begin(), own.begin() + network.shape.gates);
    }
    return scores;
}

// The chance that the gate is picked.
double chance_of(const Values& scores, int gate) {
    const auto slope = [](double score) { return sigmoid(score) * sigmoid(-score); };
    return slope(scores[gate]) / std::transform_reduce(scores.begin(), scores.end(), 0.0, std::plus(), slope);
}

// Steps a state cell, whose layer reads `inputs` and then the old state.
void step_cell(const Values& weights, const Dense& layer, Values inputs, Values& state) {
    const auto squash = [](double output) {
        const double x = std::clamp(output, -2.0, 2.0);
        return x - x * std::abs(x) / 4;
    };
    inputs.insert(inputs.end(), state.begin(), state.end());
    const Values outputs = apply(weights, layer, inputs, false);
    for (int value = 0; value < layer.state; ++value) {
        state[value] +=
            (squash(outputs[layer.state + value]) + 1) / 2 * (squash(outputs[value]) - state[value]);
    }
}

// What a device's layers read: its features or their cuts, and any switched sensor's flag.
Values encoded(const Network& network, int index, Pass& pass, int sample, std::size_t lane) {
    const Shape& shape = network.shape;
    const DeviceNetwork& device = network.devices[index];
    const Values features = standardised(pass.inputs(), device, sample);
    const auto sensed = [&](int feature) {
        return shape.switched.empty() || shape.switch_of_feature[feature] < 0 ? 1 : pass.sensed(0)[lane];
    };
    Values inputs;
    for (int feature = 0; shape.cuts.empty() && feature < device.features; ++feature) {
        inputs.push_back(features[feature] * sensed(feature));
    }
    for (const Cut cut : shape.cuts.empty() ? std::vector<Cut>() : shape.cuts[index]) {
        const bool above =
            pass.inputs().data.features_of(sample)[device.first_feature + cut.feature] > cut.value;
        inputs.push_back((above ? 1.0 : -1.0) * sensed(cut.feature));
    }
    inputs.insert(inputs.end(), shape.switched.size(), pass.sensed(0)[lane]);
    return inputs;
}

// The objective of one batch through time. A gate's step is that of the pass, and moves from there as its
// smooth stand-in does. `smooth` keeps the stand-ins from the first call, which has the true weights.
double stream_objective(const Network& network, const Values& weights, Pass& pass,
                        std::span<const int> samples, Values& smooth) {
    const Inputs& inputs = pass.inputs();
    std::size_t kept = 0;
    const auto at_first = [&](double value) {
        return kept++ < smooth.size() ? smooth[kept - 1] : smooth.emplace_back(value);
    };
    double total = 0;
    for (std::size_t stream = 0; stream < training_streams; ++stream) {
        std::vector<Values> states(network.devices.size(), Values(network.shape.values));
        std::vector<Values> held = states;
        Values centre_state(network.shape.centre_state);
        for (std::size_t lane = stream; lane < samples.size(); lane += training_streams) {
            Values heard;
            Values flags;
            for (int index = 0; index < std::ssize(states); ++index) {
                const DeviceNetwork& device = network.devices[index];
                Values read = encoded(network, index, pass, samples[lane], lane);
                std::ranges::copy(apply(weights, device.hidden, read, true), std::back_inserter(read));
                step_cell(weights, device.output, read, states[index]);
                double gate = 1;
                if (device.has_news() && lane != stream) {
                    const double* logs = &weights[device.news.offset];
                    double news = 0;
                    for (int value = 0; value < device.values; ++value) {
                        news += std::exp(logs[0] + logs[1 + value]) *
                                std::abs(states[index][value] - held[index][value]) / device.threshold;
                    }
                    const double opening = std::pow(news, 4) / (1 + std::pow(news, 4));
                    gate = pass.sent(index)[lane] + opening - at_first(opening);
                }
                flags.push_back(pass.spoke(index)[lane]);
                total += price * gate * flags.back();
                for (int value = 0; value < device.values; ++value) {
                    held[index][value] += gate * (states[index][value] - held[index][value]);
                    heard.push_back(held[index][value] * flags.back());
                }
            }
            heard.insert(heard.end(), flags.begin(), flags.end());
            for (const Dense& layer : network.fusion) {
                if (layer.state > 0) {
                    step_cell(weights, layer, heard, centre_state);
                }
                heard = layer.state > 0 ? centre_state
                                        : apply(weights, layer, heard, &layer != &network.fusion.back());
            }
            total += inputs.weight_of(samples[lane]) *
                     cross_entropy(heard, std::max(inputs.labels[samples[lane]], 0));
        }
    }
    return total / static_cast<double>(samples.size());
}

struct Variant {
    Shape shape;
    bool leaky = false;
};

} // namespace

Q_DECLARE_METATYPE(Variant)

class GradientTest : public QObject {
    Q_OBJECT

private slots:
    void matches_finite_differences_data() {
        QTest::addColumn<Variant>("variant");
        const Shape plain{.features = {2, 18, 3}, .classes = 3, .values = 3, .hidden = {7, 5}};
        for (const auto& [gate, kind] :
             {std::pair{"step", GateKind::step}, {"relu", GateKind::relu}, {"sigmoid", GateKind::sigmoid}}) {
            const auto add = [&](const char* name, const auto& change) {
                Variant variant{plain};
                variant.shape.kinds.assign(3, kind);
                variant.shape.flags = kind == GateKind::step;
                change(variant.shape, variant.leaky);
                QTest::addRow("%s %s", gate, name) << variant;
            };
            add("concom", [](Shape&, bool& leaky) { leaky = true; });
            add("lodim", [](Shape& shape, bool&) { shape.summed = true; });
            add("uncom", [](Shape& shape, bool&) { shape.values = 0, shape.device_hidden = 3; });
            add("vector", [](Shape& shape, bool&) { shape.gates = 3, shape.device_hidden = 4; });
            add("no hidden layer",
                [](Shape& shape, bool&) { shape.hidden = {}, shape.features = {1, 2, 1}; });
            add("subset", [](Shape& shape, bool&) {
                shape.kinds[0] = GateKind::never, shape.kinds[2] = GateKind::always, shape.device_hidden = 2;
            });
        }
        Shape baseline = plain;
        baseline.kinds.assign(3, GateKind::entropy);
        baseline.summed = true;
        QTest::newRow("greedyent") << Variant{baseline};
        QTest::newRow("base") << Variant{
            {plain.features, std::vector(3, GateKind::always), 3, 1, 0, 0, false, false, {9}}};
    }

    void matches_finite_differences() {
        QFETCH(Variant, variant);
        const Dataset data =
            testing::clustered_data(variant.shape.features, 3, 105); // 70 fill no whole vector
        const Inputs inputs(data, ClassWeights::balanced);
        Network network(variant.shape);
        Random random(7);
        network.start(random, 0);
        for (float& weight : network.weights) {
            weight += static_cast<float>(0.1 * random.normal());
        }
        for (DeviceNetwork& device : network.devices) {
            device.threshold = device.kind == GateKind::entropy   ? 0.95F
                               : device.kind == GateKind::sigmoid ? -0.1F
                                                                  : 0;
        }

        std::vector<Values> gradients;
        std::vector<int> picks;
        for (int rank = 0; kernels(rank) != nullptr; ++rank) {
            Pass pass(network, inputs, 70, [] {}, *kernels(rank));
            Optimiser optimiser(network, *kernels(rank));
            pass.forward(network, data.train, {.leaky = variant.leaky});
            optimiser.begin_step(0, 0);
            pass.backward(network, std::vector(3, price), false, optimiser);
            gradients.emplace_back(optimiser.gradient(), optimiser.gradient() + network.weight_count);
            picks.assign(pass.picks(), pass.picks() + 70);
        }

        // Each row is checked along a random direction, to which every one of its entries contributes.
        constexpr double nudge = 1e-7;
        const Values base(network.weights.begin(), network.weights.end());
        // If a step opened with the chance sigmoid(score), the expected loss would be linear in that chance.
        // Only the picked gate's term counts, divided by the chance of picking it.
        Values worth;
        for (std::size_t lane = 0; lane < picks.size() && variant.shape.flags; ++lane) {
            const int sample = data.train[lane];
            const Values scores = step_scores(network, base, inputs, sample);
            const double rise = objective(network, base, base, inputs, sample, false, picks[lane]) -
                                objective(network, base, base, inputs, sample, false);
            worth.push_back((scores[picks[lane]] > 0 ? -rise : rise) / chance_of(scores, picks[lane]));
        }
        const auto mean_objective = [&](const Values& weights) {
            double sum = 0;
            for (const int sample : data.train) {
                sum += objective(network, weights, base, inputs, sample, variant.leaky);
            }
            for (std::size_t lane = 0; lane < worth.size(); ++lane) {
                sum += worth[lane] *
                       sigmoid(step_scores(network, weights, inputs, data.train[lane])[picks[lane]]);
            }
            return sum / static_cast<double>(data.train.size());
        };
        const double at_base = mean_objective(base);
        double steepest = 0;
        for (const Dense& layer : network.layers()) {
            for (int output = 0; output < layer.outputs; ++output) {
                Values moved = base;
                Values slopes(gradients.size());
                for (std::size_t at = layer.at(output); at <= layer.at(output) + layer.inputs; ++at) {
                    const double direction = random.normal();
                    moved[at] += nudge * direction;
                    for (std::size_t rank = 0; rank < gradients.size(); ++rank) {
                        slopes[rank] += direction * gradients[rank][at];
                    }
                }
                const double expected = (mean_objective(moved) - at_base) / nudge;
                steepest = std::max(steepest, std::abs(expected));
                for (const double slope : slopes) {
                    QVERIFY2(std::abs(slope - expected) < 1e-5 + 1e-3 * std::abs(expected),
                             fmt::format("row {}: {} against {}", layer.first_row + output, slope, expected)
                                 .c_str());
                }
            }
        }
        QVERIFY(steepest > 0.01);
    }

    void matches_finite_differences_through_time_data() {
        QTest::addColumn<Variant>("variant");
        const auto add = [](const char* name, const auto& change) {
            Shape shape{.features = {2, 5},
                        .classes = 3,
                        .device_hidden = 4,
                        .values = 3,
                        .flags = true,
                        .hidden = {7},
                        .heartbeats = {most_heartbeat, most_heartbeat}};
            change(shape);
            shape.kinds.assign(shape.features.size(), GateKind::always);
            QTest::newRow(name) << Variant{shape};
        };
        add("change", [](Shape&) {});
        add("timer", [](Shape& shape) { shape.timer = true, shape.heartbeats = {3, 3}; });
        add("centre's state", [](Shape& shape) { shape.centre_state = 5; });
        add("thresholds", [](Shape& shape) { shape.cuts = {{{1, 0}}, {{0, -200}, {0, 300}, {4, 50}}}; });
        add("sleeping sensor", [](Shape& shape) {
            shape.features = {4}, shape.switched = {1}, shape.switch_of_feature = {-1, -1, 0, 0};
        });
    }

    void matches_finite_differences_through_time() {
        QFETCH(Variant, variant);
        constexpr int lanes = 128;
        const Dataset data = testing::clustered_data(variant.shape.features, 3, 3 * lanes / 2);
        Inputs inputs(data, ClassWeights::balanced);
        inputs.labels[data.train[40]] = -1;
        Network network(variant.shape);
        Random random(7);
        network.start(random, 0);
        std::vector<Dense> layers = network.layers();
        for (const DeviceNetwork& device : network.devices) {
            if (device.has_news()) {
                network.weights[device.news.offset] = 0; // About half of the samples then bring news.
                layers.insert(layers.end(), variant.shape.timer ? 0 : 1, device.news);
            }
        }
        std::vector<Values> gradients;
        std::optional<Pass> pass;
        for (int rank = 0; kernels(rank) != nullptr; ++rank) {
            pass.emplace(network, inputs, lanes, [] {}, *kernels(rank));
            for (int lane = 0; lane < lanes; ++lane) {
                pass->spoke(static_cast<int>(network.devices.size()) - 1)[lane] =
                    lane % training_streams == 3 ? 0 : 1;
                pass->spoke(0)[lane] = 1;
                std::fill_n(pass->sensed(0) + lane, variant.shape.switched.size(), lane % 3 == 0 ? 1 : 0);
            }
            Optimiser optimiser(network, *kernels(rank));
            pass->forward(network, data.train, {.masked = true, .timeline = {.training = true}});
            optimiser.begin_step(0, 0);
            pass->backward(network, std::vector(2, price), false, optimiser);
            gradients.emplace_back(optimiser.gradient(), optimiser.gradient() + network.weight_count);
        }
        const float messages = std::reduce(pass->sent(0), pass->sent(0) + lanes);
        QVERIFY(!network.devices[0].has_news() || (messages > 0.15 * lanes && messages < 0.85 * lanes));

        constexpr double nudge = 1e-7;
        const Values base(network.weights.begin(), network.weights.end());
        Values smooth;
        const double at_base = stream_objective(network, base, *pass, data.train, smooth);
        for (const Dense& layer : layers) {
            double steepest = 0;
            for (int output = 0; output < layer.outputs; ++output) {
                Values moved = base;
                Values slopes(gradients.size());
                for (std::size_t at = layer.at(output); at <= layer.at(output) + layer.inputs; ++at) {
                    const double direction = random.normal();
                    moved[at] += nudge * direction;
                    for (std::size_t rank = 0; rank < gradients.size(); ++rank) {
                        slopes[rank] += direction * gradients[rank][at];
                    }
                }
                const double expected =
                    (stream_objective(network, moved, *pass, data.train, smooth) - at_base) / nudge;
                steepest = std::max(steepest, std::abs(expected));
                for (const double slope : slopes) {
                    QVERIFY2(std::abs(slope - expected) < 1e-6 + 1e-3 * std::abs(expected),
                             fmt::format("row {}: {} against {}", layer.first_row + output, slope, expected)
                                 .c_str());
                }
            }
            QVERIFY(steepest > 2e-5);
        }
    }

    void gates_are_picked_by_their_slope() {
        const Dataset data = testing::clustered_data({2, 2, 2}, 3, 3);
        const Inputs inputs(data);
        Network network({{2, 2, 2}, std::vector(3, GateKind::step), 3, 2, 0, 3, false, true});
        Random random(3);
        network.start(random, 2);
        Pass pass(network, inputs, 256, [] {});
        Optimiser optimiser(network, *kernels());
        constexpr int batches = 100;
        Values shares(6);
        for (std::uint32_t seed = 0; seed < batches; ++seed) {
            pass.forward(network, std::vector(256, 0), {.noise_seed = seed * 2654435761U});
            optimiser.begin_step(0, 0);
            pass.backward(network, std::vector(3, price), false, optimiser);
            for (const float pick : std::span(pass.picks(), 256)) {
                shares[static_cast<int>(pick)] += 1.0 / 256 / batches;
            }
        }
        const Values scores =
            step_scores(network, Values(network.weights.begin(), network.weights.end()), inputs, 0);
        for (int gate = 0; gate < 6; ++gate) {
            QVERIFY(std::abs(shares[gate] - chance_of(scores, gate)) < 0.02);
        }
    }
};

QTEST_GUILESS_MAIN(GradientTest)
#include "gradient_test.moc"
