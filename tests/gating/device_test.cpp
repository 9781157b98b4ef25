// The integer code against wide arithmetic and the C library, and on models that are hostile or damaged.
#include "gating/model/descriptors.h"
#include "gating/model/evaluate.h"
#include "gating/random_model.h"
#include "testing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

using namespace tacet;
using namespace tacet::gating;

namespace {

std::vector<std::int16_t> random_features(const GatedModel& model, Random& random) {
    std::vector<std::int16_t> features(model.input.feature_count());
    const bool extreme = random.below(4) == 0;
    for (std::int16_t& feature : features) {
        feature =
            static_cast<std::int16_t>(extreme ? random.below(2) * 65535 - 32768 : random.below(6000) - 3000);
    }
    return features;
}

using Message = std::vector<std::uint8_t>;

// The first device of a random network with memory, which speaks for every sample, and its centre. The radio
// is in the test's hands.
struct Link {
    GatedModel model;
    GatedModel talkative = model.opened();
    Runner device{talkative};
    Runner centre{model};
    Random random;

    explicit Link(int seed) : model(with_features(seed)), random(seed) {}

    // Thresholds would give different boots the same digest.
    static GatedModel with_features(int seed) {
        GatedModel made = testing::random_model(seed, 8, true);
        return made.devices[0].steps ? with_features(seed + 1000) : made;
    }

    std::vector<std::int16_t> features() {
        std::vector<std::int16_t> drawn(model.input.feature_count());
        std::ranges::generate(drawn, [&] { return static_cast<std::int16_t>(1500 * random.normal()); });
        return drawn;
    }

    Message next(const std::vector<std::int16_t>& from) {
        device.predict(from);
        return {device.message(0).begin(), device.message(0).end()};
    }

    Message next() { return next(features()); }
};

double squashed(double output) {
    const double x = std::clamp(output / TACET_MEMORY_OUTPUT_ONE, -2.0, 2.0);
    return x - x * std::abs(x) / 4;
}

} // namespace

class DeviceTest : public QObject {
    Q_OBJECT

private slots:
    void rescaling_rounds_once() {
        Random random(1);
        for (int trial = 0; trial < 100'000; ++trial) {
            const auto value = static_cast<std::int32_t>(random.next()) >> random.below(32);
            Scales scale;
            append_scale(scale, 0, std::exp2(10 - 40 * random.uniform()));
            const int shift = scale[1] % 256;
            const std::int64_t exact =
                (std::int64_t{value} * (scale[1] / 256) + (std::int64_t{1} << (shift - 1))) >> shift;
            QCOMPARE(tacet_dense_rescale(value, scale.data(), 0, 4095),
                     std::clamp<std::int64_t>(exact, -4096, 4095));
        }
    }

    void packed_weights_give_the_plain_sum() {
        Random random(2);
        for (int bits = 2; bits <= 16; ++bits) {
            for (int count = 1; count <= 15; ++count) {
                std::vector<std::int16_t> inputs(count);
                std::ranges::generate(inputs,
                                      [&] { return static_cast<std::int16_t>(random.below(8192) - 4096); });
                std::vector<int> row(count);
                std::ranges::generate(
                    row, [&] { return static_cast<int>(random.below(1U << bits)) - (1 << (bits - 1)); });
                Layer layer;
                layer.append_row(std::vector(count, -1), bits);
                layer.append_row(row, bits);
                QCOMPARE(std::ssize(layer.weights), 2 * ((count * bits + 7) / 8));
                QCOMPARE(layer.row(1, bits), row);
                const tacet_dense dense = layer.descriptor(bits);
                QCOMPARE(tacet_dense_sum(&dense, 1, inputs.data()),
                         std::inner_product(row.begin(), row.end(), inputs.begin(), 0));
            }
        }
    }

    void curves_follow_the_real_ones() {
        for (int x = -32768; x <= 32767; ++x) {
            QVERIFY(std::abs(tacet_gate_sigmoid(static_cast<std::int16_t>(x)) / 4096.0 -
                             1 / (1 + std::exp(-x / 256.0))) < 0.003);
        }
        Random random(3);
        for (int trial = 0; trial < 2000; ++trial) {
            std::vector<std::int16_t> scores(2 + random.below(20));
            std::ranges::generate(scores, [&] { return static_cast<std::int16_t>(600 * random.normal()); });
            double sum = 0;
            double weighted = 0;
            for (const int score : scores) {
                sum += std::exp(score / 256.0);
                weighted += std::exp(score / 256.0) * score / 256;
            }
            const double entropy = std::log(sum) - weighted / sum;
            for (const double above : {-0.04, 0.04}) {
                std::vector<std::int16_t> work = scores;
                const auto threshold = static_cast<std::int16_t>(256 * (entropy + above));
                QCOMPARE(tacet_gate_confident(work.data(), work.size(), threshold), above > 0);
                QVERIFY(std::abs(work[0] / 4096.0 - std::exp(scores[0] / 256.0) / sum) < 0.005);
            }
        }
    }

    void runner_and_saved_copy_agree_with_predict() {
        Random random(4);
        for (int seed = 0; seed < 150; ++seed) {
            const GatedModel model = testing::random_model(seed, 2 + seed % 15);
            const auto copy = from_json<GatedModel>(to_json(model));
            Runner runner(copy);
            for (int sample = 0; sample < 20; ++sample) {
                const auto features = random_features(model, random);
                const Prediction expected = model.predict(features);
                QCOMPARE(runner.predict(features), expected.label);
                QCOMPARE(runner.scores(), expected.scores);
                for (int device = 0; device < std::ssize(model.devices); ++device) {
                    QVERIFY(std::ranges::equal(runner.message(device), expected.messages[device]));
                    QVERIFY(!runner.spoke(device) ||
                            std::ssize(runner.message(device)) == model.device_cost(device).message_bytes);
                }
            }
        }
    }

    void bad_messages_count_as_silence() {
        Random random(5);
        int tried = 0;
        for (int seed = 0; seed < 60; ++seed) {
            const GatedModel model = testing::random_model(seed, 2 + seed % 15);
            std::vector<std::uint8_t> message = model.predict(random_features(model, random)).messages[0];
            if (message.empty()) {
                continue;
            }
            ++tried;
            GatedModel other = model;
            other.id ^= 1;
            Runner centre(model);
            const auto taken = [&](Runner& by, int device, std::size_t length) {
                return by.receive(device, std::span(message).first(length));
            };
            for (std::size_t bit = 0; bit < 8 * message.size(); ++bit) {
                message[bit / 8] ^= 1U << bit % 8;
                QVERIFY(!taken(centre, 0, message.size()));
                message[bit / 8] ^= 1U << bit % 8;
                QVERIFY(!taken(centre, 0, bit / 8));
            }
            QVERIFY(!taken(centre, 1, message.size()));
            Runner foreign(other);
            QVERIFY(!taken(foreign, 0, message.size()));
            QCOMPARE(std::ranges::count(centre.held(), 0), std::ssize(centre.held()));
            QVERIFY(taken(centre, 0, message.size()));
        }
        QVERIFY(tried > 20);
    }

    // The reference follows the definitions in double precision.
    void a_state_follows_its_definition() {
        Random random(6);
        for (int seed = 0; seed < 40; ++seed) {
            const GatedModel model = testing::random_model(seed, 8, true);
            const DeviceModel& tables = model.devices[0];
            const tacet_memory memory = tables.memory->descriptor();
            const tacet_dense layer = tables.compress.descriptor(8);
            const int values = tables.values();
            std::vector<std::int16_t> state(values, 1234);
            std::vector<std::int16_t> work(layer.inputs + layer.outputs);
            for (int sample = 0; sample < 50; ++sample) {
                std::ranges::generate(work,
                                      [&] { return static_cast<std::int16_t>(random.below(2000) - 1000); });
                const std::vector<std::int16_t> before =
                    sample == 0 ? std::vector<std::int16_t>(values) : state;
                std::vector<std::int16_t> inputs = work;
                for (int value = 0; tables.has_cell() && value < values; ++value) {
                    inputs[layer.inputs - values + value] =
                        static_cast<std::int16_t>(std::floor(before[value] / 32.0 + 0.5));
                }
                const auto output = [&](int row) {
                    return squashed(tacet_dense_output(&layer, row, inputs.data(), INT16_MAX));
                };
                tacet_memory_step(&memory, &layer, sample == 0 ? 1 : 0, work.data(), state.data());
                for (int value = 0; value < values; ++value) {
                    const double rate = tables.has_cell() ? (output(values + value) + 1) / 2
                                        : sample == 0     ? 1
                                                          : tables.memory->rates[value] / 4096.0;
                    QVERIFY(std::abs(state[value] - std::lerp(1.0 * before[value],
                                                              TACET_MEMORY_ONE * output(value), rate)) < 3);
                }
            }
        }
    }

    void a_device_speaks_for_news_and_heartbeats() {
        Random random(7);
        int news_messages = 0;
        int heartbeats = 0;
        for (int seed = 0; seed < 40; ++seed) {
            const GatedModel model = testing::random_model(seed, 8, true);
            const Memory& memory = *model.devices[0].memory;
            const DeviceDescriptor code(model, 0);
            const int values = code.gate.values;
            tacet_device_state state{};
            std::vector<std::int16_t> kept(kept_count(model.devices[0]));
            std::vector<std::int16_t> sent(values);
            Message message(model.device_cost(0).message_bytes);
            for (int sample = 0, due = 0; sample < 200; ++sample) {
                int news = 0;
                for (int value = 0; value < values; ++value) {
                    kept[value] = static_cast<std::int16_t>(300 * random.normal());
                    news += memory.weights[value] * std::abs(kept[value] - sent[value]) / 4096;
                }
                const bool spoke = tacet_device_speak(&code.device, &state, kept.data(), TACET_DEVICE_READY,
                                                      message.data()) > 0;
                QCOMPARE(spoke, sample == due || news > memory.threshold);
                if (spoke) {
                    ++(sample == due ? heartbeats : news_messages);
                    due = sample + (sample == 0 ? memory.first_wait : memory.heartbeat);
                    std::copy_n(kept.begin(), values, sent.begin());
                }
            }
        }
        QVERIFY(news_messages > 200 && heartbeats > 200);
    }

    void thresholds_give_steps_in_place() {
        const std::array<std::uint16_t, 4> features{1, 0, 1, 1};
        const std::array<std::int16_t, 4> cuts{4, -8, 5, 6};
        const std::array<std::uint8_t, 4> switched{1, 0, 1, 1};
        const tacet_gate gate{.cut_features = features.data(),
                              .cuts = cuts.data(),
                              .switched = switched.data(),
                              .features = 2,
                              .inputs = 5,
                              .flags = 1};
        for (const int sensed : {0, 1}) {
            std::vector<std::int16_t> work{-7, 5};
            work.resize(tacet_gate_work_count(&gate));
            tacet_gate_encode(&gate, work.data(), sensed, work.data());
            work.resize(gate.inputs);
            QCOMPARE(work, (sensed != 0 ? std::vector<std::int16_t>{256, 256, -256, -256, 256}
                                        : std::vector<std::int16_t>{0, 256, 0, 0, 0}));
        }
    }

    void a_replay_gives_what_one_runner_does() {
        for (int seed = 0; seed < 30; ++seed) {
            const GatedModel model = testing::random_model(seed, 2 + seed % 15, seed % 5 != 0);
            Dataset data{.input = model.input, .labels = std::vector<int>(60)};
            Random random(seed);
            Playlist playlist{.stretches = {{0, 25}, {25, 1}, {26, 34}}};
            Runner runner(model);
            Trace expected;
            for (int sample = 0; sample < 60; ++sample) {
                if (sample == 25 || sample == 26) {
                    runner.restart();
                }
                const auto features = random_features(model, random);
                data.features.insert(data.features.end(), features.begin(), features.end());
                playlist.samples.push_back(sample);
                runner.predict(features);
                expected.add(runner);
            }
            const Trace trace = replay(model, data, playlist, 1 + seed % 3);
            QVERIFY(trace.answers == expected.answers && trace.scores == expected.scores &&
                    trace.spoke == expected.spoke && trace.ages == expected.ages);
        }
    }

    void an_older_message_never_replaces_a_newer() {
        for (int seed = 0; seed < 40; ++seed) {
            Link link(seed);
            std::vector<Message> sent(300);
            std::ranges::generate(sent, [&] { return link.next(); });
            int newest = -1;
            for (int arrival = 0; arrival < 600; ++arrival) {
                const int index = static_cast<int>(link.random.below(arrival / 2 + 1));
                QCOMPARE(link.centre.receive(0, sent[index]), index > newest);
                newest = std::max(newest, index);
            }
        }
    }

    void numbers_wrap_round() {
        tacet_sender sender{.number = 0xFFFFFE};
        tacet_peer peer{};
        std::vector<Message> sent(4, Message(5));
        for (Message& message : sent) {
            QCOMPARE(tacet_sender_seal(&sender, 0, 1, message.data(), 0), message.size());
            QVERIFY(message[0] != 0 && tacet_peer_is_new(&peer, message.data(), message.size()) != 0);
        }
        QVERIFY(tacet_peer_is_new(&peer, sent[0].data(), 5) == 0);
    }

    void the_centre_follows_a_restart_and_refuses_repeats_from_before_it() {
        for (int seed = 0; seed < 40; ++seed) {
            Link link(seed);
            const Message overtaken = link.next();
            const Message old = link.next();
            QVERIFY(link.centre.receive(0, old));
            link.device.restart();
            QVERIFY(link.centre.receive(0, link.next()));
            QVERIFY(!link.centre.receive(0, old) && !link.centre.receive(0, overtaken));
            QVERIFY(link.centre.receive(0, link.next()));
            link.centre.restart();
            QVERIFY(link.centre.receive(0, link.next()));
        }
    }

    void a_restart_on_the_same_readings_is_followed_after_the_expiry() {
        for (const bool first_is_lost : {false, true}) {
            Link link(2);
            const std::vector<std::int16_t> constant = link.features();
            for (int sample = 0; sample < 500; ++sample) {
                QVERIFY(link.centre.receive(0, link.next(constant)));
            }
            link.centre.classify();
            link.device.restart();
            if (first_is_lost) {
                link.next(constant);
            }
            int refused = 0;
            for (; !link.centre.receive(0, link.next(constant)); ++refused) {
                link.centre.classify();
            }
            QCOMPARE(refused, std::max(link.model.expiry() + 1, first_is_lost ? 15 : 2));
            QVERIFY(link.centre.receive(0, link.next(constant)));
        }
    }

    void a_centre_that_hears_nobody_says_so() {
        Link link(3);
        QCOMPARE(link.centre.classify(), unknown_class);
        link.next();
        const Message last = link.next();
        link.centre.receive(0, last);
        for (int age = 0; age <= link.model.expiry(); ++age) {
            QVERIFY(link.centre.classify() >= 0);
            QCOMPARE(link.centre.age(0), age);
        }
        // Echoes of its last message do not bring a dead device back.
        for (int echo = 0; echo < 30; ++echo) {
            QCOMPARE(link.centre.classify(), unknown_class);
            QCOMPARE(link.centre.age(0), -1);
            QVERIFY(link.centre.missing(0) && !link.centre.receive(0, last));
        }
        QVERIFY(link.centre.receive(0, link.next()));
        QVERIFY(link.centre.classify() >= 0);
    }

    // Only the last of 100 devices is heard by the layers, so only its death costs anything.
    void the_device_that_matters_is_found_among_many() {
        constexpr int devices = 100;
        GatingRun run{
            .model = {.input = testing::plain_input(std::vector(devices, 1)), .classes = {"low", "high"}}};
        DeviceModel device{.kind = GateKind::always};
        append_scale(device.standardise, 0, 1);
        device.encode = device.decode = device.standardise;
        run.model.devices.assign(devices, device);
        Layer& layer = run.model.fusion.emplace_back();
        for (const int weight : {0, 1}) {
            std::vector<int> row(devices);
            row.back() = weight;
            layer.append_row(row, 8);
            append_scale(layer.scales, 0, 1);
        }
        Dataset data{.input = run.model.input, .classes = run.model.classes};
        for (int sample = 0; sample < 40; ++sample) {
            data.test.push_back(sample);
            data.labels.push_back(sample % 2);
            data.features.insert(data.features.end(), devices, sample % 2 == 0 ? -50 : 50);
        }
        evaluate(run, data, run.playlist(data), {}, 2, [] {});
        std::vector<double> expected(devices, 1);
        expected.back() = 0.5;
        QCOMPARE(run.dead_device_accuracy, expected);
    }

    void the_range_proof_is_tight() {
        // Sixteen of the widest weights times the lowest input make exactly 2^31.
        const auto model_with = [](int weight) {
            GatedModel model{.input = testing::plain_input({16}), .classes = {"only"}, .bits = 16};
            DeviceModel& device = model.devices.emplace_back(GateKind::always);
            for (int feature = 0; feature < 16; ++feature) {
                append_scale(device.standardise, 0, 1);
                append_scale(device.decode, 0, 2); // features saturate at half of the centre's range
            }
            device.encode = device.standardise;
            model.fusion.emplace_back().append_row(std::vector(16, weight), 16);
            append_scale(model.fusion[0].scales, 0, 0x1p-17);
            return model;
        };
        VERIFY_REFUSED(model_with(-32768).check(), "overflow");
        const GatedModel widest = model_with(-32767);
        QCOMPARE(widest.prove_ranges(), std::int64_t{16} * 32767 * 4096);
        QCOMPARE(widest.predict(std::vector<std::int16_t>(16, -32768)).scores[0], 16384);
    }

    void damaged_models_are_refused() {
        const std::vector<void (*)(GatedModel&)> damages = {
            [](GatedModel& model) { model.bits = 17; },
            [](GatedModel& model) { model.classes.pop_back(); },
            [](GatedModel& model) { model.devices.pop_back(); },
            [](GatedModel& model) { model.fusion.clear(); },
            [](GatedModel& model) { model.fusion[0].weights.pop_back(); },
            [](GatedModel& model) { model.fusion[0].outputs = -1; },
            [](GatedModel& model) { model.fusion[0].scales[1] = 47; },
            [](GatedModel& model) { model.fusion[0].scales[0] = INT32_MAX; },
            [](GatedModel& model) { model.devices[0].kind = static_cast<GateKind>(6); },
            [](GatedModel& model) { model.devices[0].decode.clear(); },
            [](GatedModel& model) { model.devices[0].standardise.push_back(0); },
            [](GatedModel& model) { model.devices[0].steps = {{99}, {0}}; },
            [](GatedModel& model) { model.devices[0].switched = {{0}}; },
            [](GatedModel& model) { model.devices[0].health = {.checks = {99, 0, 0, 0, 0}}; },
            [](GatedModel& model) { model.centre_cell = static_cast<int>(model.fusion.size()) - 1; },
            [](GatedModel& model) { model.sensing = {.rule = SensingRule::doubt}; },
            [](GatedModel& model) { model.sensing = {.calm_samples = 1}; },
            [](GatedModel& model) { ++model.devices[0].gates.inputs; },
        };
        for (int seed = 0; seed < 20; ++seed) {
            for (const auto damage : damages) {
                GatedModel model = testing::random_model(seed, 5);
                damage(model);
                VERIFY_REFUSED(model.check(), "damaged");
            }
        }
    }
};

QTEST_GUILESS_MAIN(DeviceTest)
#include "device_test.moc"
