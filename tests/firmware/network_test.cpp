// Raw rows through compiled exports: sleeping sensors, a board's answers and alarms, faulty sensors and a bad
// radio.
#include "firmware/compiled_network.h"
#include "gating/model/health.h"
#include "gating/model/replay.h"
#include "gating/random_model.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <utility>

using namespace tacet;
using namespace tacet::gating;
using namespace tacet::testing;

namespace {

using Row = std::vector<std::int32_t>;

// Six channels, which by turns move and lie nearly still at some level.
std::vector<Row> board_rows(int count, int seed) {
    Random random(seed);
    std::vector<Row> rows;
    std::array<double, 6> levels{};
    for (int row = 0; row < count; ++row) {
        const bool moving = row / 150 % 2 == 0;
        Row& readings = rows.emplace_back();
        for (double& level : levels) {
            level = moving && row % 30 == 0 ? 1500 * random.normal() : level;
            readings.push_back(static_cast<std::int32_t>(level + (moving ? 600 : 5) * random.normal()));
        }
    }
    return rows;
}

// What the desktop makes of the windows of one device's rows.
Trace desktop_trace(const GatedModel& model, const std::vector<Row>& rows) {
    Runner runner(model);
    Trace trace;
    for (std::size_t first = 0; first + model.input.window_length <= rows.size();
         first += model.input.window_stride) {
        Row readings;
        for (const Row& row : std::span(rows).subspan(first, model.input.window_length)) {
            readings.insert(readings.end(), row.begin(), row.end());
        }
        runner.predict(model.input.features(readings), runner.facts(readings));
        trace.add(runner);
    }
    return trace;
}

// A random board that changes its answer often enough to test.
GatedModel lively_board(int length, int stride) {
    for (int seed = length + stride;; ++seed) {
        GatedModel model = random_board(seed, length, stride);
        const Trace trace = desktop_trace(model, board_rows(60 * stride + 900, 1));
        if (std::ranges::count(trace.spoke, 1) > 12) {
            return model;
        }
    }
}

// Three devices with two channels each, of which any two tell the three classes apart. The first also has a
// switch, which is seldom moved.
struct Plant {
    static constexpr std::array<int, 3> first_column{0, 3, 5};

    explicit Plant(int count, int seed) {
        Random random(seed);
        int label = 0;
        for (int row = 0; row < count; ++row) {
            label = row % 120 == 0 ? (label + 1 + static_cast<int>(random.below(2))) % 3 : label;
            labels.push_back(label);
            Row& readings = rows.emplace_back();
            for (int device = 0; device < 3; ++device) {
                readings.push_back(
                    static_cast<std::int32_t>(5000 + (label == device ? 900 : 0) + 300 * random.normal()));
                readings.push_back(
                    static_cast<std::int32_t>((label == (device + 1) % 3 ? 700 : 0) + 300 * random.normal()));
                if (device == 0) {
                    readings.push_back(row / 170 % 2);
                }
            }
        }
    }

    std::vector<Row> rows;
    std::vector<int> labels;
};

GatedModel plant_model(Method method, int window) {
    const QTemporaryDir folder;
    const Plant plant(6000, 1);
    std::string text = "time,a_x,a_y,a_switch,b_x,b_y,c_x,c_y,label\n";
    for (std::size_t row = 0; row < plant.rows.size(); ++row) {
        text += fmt::format("{:.1f},{},c{}\n", 0.1 * row, fmt::join(plant.rows[row], ","), plant.labels[row]);
    }
    const std::string path = folder.filePath("plant.csv").toStdString();
    write_file(path, QByteArray::fromStdString(text));
    const Dataset data = load(path, {{"window", window}, {"stride", window}});
    GatedModel model = train(data,
                             {.lambda = 0,
                              .method = method,
                              .heartbeat = method == Method::change ? std::optional(20) : std::nullopt,
                              .steps = 200,
                              .encoder = Encoder::features},
                             1)
                           .model;
    fit_health(model, data);
    return model;
}

struct Trained {
    explicit Trained(Method method, int window) : model(plant_model(method, window)), network(model) {}

    GatedModel model;
    CompiledNetwork network;
};

const Trained& trained(Method method = Method::change, int window = 8) {
    static std::map<std::pair<Method, int>, Trained> all;
    return all.try_emplace({method, window}, method, window).first->second;
}

struct Outcome {
    std::vector<int> answers; // These and the shares leave out the first 100 rows.
    double accuracy = 0;
    std::array<double, 3> missing{};
};

// `change` may alter a device's readings, and returns whether its radio works.
Outcome play(const CompiledNetwork& network, const Plant& plant,
             const std::function<bool(int, std::span<std::int32_t>)>& change) {
    Outcome outcome;
    network.restart();
    for (std::size_t row = 0; row < plant.rows.size(); ++row) {
        Row readings = plant.rows[row];
        for (int device = 0; device < 3; ++device) {
            const auto own = std::span(readings).subspan(Plant::first_column[device], device == 0 ? 3 : 2);
            const bool heard = change(device, own);
            if (const Message message = network.step(device, own.data()); heard) {
                network.receive(device, message);
            }
        }
        if (const int answer = network.devices[0].decided(0) != 0 ? network.classify() : -2;
            answer > -2 && row >= 100) {
            outcome.answers.push_back(answer);
            outcome.accuracy += answer == plant.labels[row] ? 1 : 0;
            for (int device = 0; device < 3; ++device) {
                outcome.missing[device] += network.missing(device);
            }
        }
    }
    const auto count = static_cast<double>(outcome.answers.size());
    outcome.accuracy /= count;
    std::ranges::for_each(outcome.missing, [&](double& share) { share /= count; });
    return outcome;
}

// Plays rows of the second device until it speaks.
Message next_message(const CompiledNetwork& network, const Plant& plant, std::size_t& row, int unit = 0) {
    for (;;) {
        if (Message message = network.step(1, &plant.rows[row++ % plant.rows.size()][3], unit);
            !message.empty()) {
            return message;
        }
    }
}

} // namespace

class NetworkTest : public QObject {
    Q_OBJECT

private slots:
    void a_board_that_sleeps_gives_the_desktops_answers_and_duties_data() {
        QTest::addColumn<int>("length");
        QTest::addColumn<int>("stride");
        QTest::addColumn<SensingPlan>("plan");
        QTest::newRow("doubt") << 8 << 8 << SensingPlan{SensingRule::doubt, 0, 2};
        QTest::newRow("doubt with overlap") << 12 << 4 << SensingPlan{SensingRule::doubt, 0, 1};
        QTest::newRow("timer with gaps") << 5 << 20 << SensingPlan{SensingRule::timer, 1000, 3};
        QTest::newRow("waking on motion") << 8 << 8 << SensingPlan{SensingRule::timer, 1500, 9, 2, 60};
    }

    // The firmware skips idle rows, leaves motion to a detector, and gives nonsense for any sensor that is
    // off or has not yet started.
    void a_board_that_sleeps_gives_the_desktops_answers_and_duties() {
        QFETCH(int, length);
        QFETCH(int, stride);
        QFETCH(SensingPlan, plan);
        GatedModel model = lively_board(length, stride);
        const std::vector<Row> rows = board_rows(400 * stride, 2);
        Trace trace;
        do {
            plan.level += plan.rule == SensingRule::doubt ? 100 : 0;
            model.sensing = plan;
            trace = desktop_trace(model, rows);
        } while (std::ranges::count(trace.sensed, 1) < 40 && plan.rule == SensingRule::doubt);
        const Usage usage = usage_of(model, trace);
        QVERIFY(usage.sensor_duty[0][1] > 0.05 && usage.sensor_duty[0][1] < 0.95);
        QCOMPARE(usage.still_share > 0.25, plan.calm_samples > 0);

        const CompiledNetwork network(model);
        const CompiledNetwork::Device& board = network.devices[0];
        for (const bool thrifty : {false, true}) {
            network.restart();
            QCOMPARE(network.answer(), unknown_class);
            Random random(3);
            std::vector<int> answers;
            std::vector<std::uint8_t> spoke;
            std::array<int, 2> rows_on{};
            std::array<int, 2> running{plan.start_up_rows, 0};
            for (std::size_t row = 0; row < rows.size();) {
                Message message(64);
                if (const int idle = board.idle_rows(); thrifty && idle > 0) {
                    board.skip(idle);
                    row += idle;
                    running = {};
                    continue;
                }
                if (thrifty && network.still != nullptr && network.still() != 0) {
                    bool moved = false;
                    for (int at = 3; at < 3 * stride; ++at) {
                        moved |= std::abs(rows[row + at / 3][at % 3] - rows[row + at / 3 - 1][at % 3]) >
                                 plan.motion;
                    }
                    QCOMPARE(board.sensors(), 1U);
                    message.resize(network.rest(moved ? 1 : 0, message.data()));
                    rows_on[0] += stride;
                    running[1] = 0;
                    row += stride;
                } else {
                    Row readings = rows[row++];
                    for (int sensor = 0; sensor < 2; ++sensor) {
                        const bool on = (board.sensors() >> sensor & 1) != 0;
                        rows_on[sensor] += on ? 1 : 0;
                        running[sensor] = on ? running[sensor] + 1 : 0;
                        for (int axis = 0; thrifty && running[sensor] <= plan.start_up_rows && axis < 3;
                             ++axis) {
                            readings[3 * sensor + axis] = random.below(2) == 0 ? missing_reading : INT32_MAX;
                        }
                    }
                    message = network.step(0, readings.data());
                }
                QCOMPARE(network.receive(0, message), !message.empty());
                if (board.decided(0) != 0) {
                    answers.push_back(network.classify());
                    spoke.push_back(message.empty() ? 0 : 1);
                    QCOMPARE(network.answer(), answers.back());
                }
            }
            QCOMPARE(answers, trace.answers);
            QCOMPARE(spoke, trace.spoke);
            for (int sensor = 0; sensor < 2; ++sensor) {
                QVERIFY(std::abs(1.0 * rows_on[sensor] / rows.size() - usage.sensor_duty[0][sensor]) < 0.01);
            }
        }
        for (std::size_t place = 1, quiet = 0; place < trace.answers.size(); ++place) {
            const bool due = ++quiet == 40 || trace.answers[place] != trace.answers[place - 1];
            QCOMPARE(trace.spoke[place] != 0, due);
            quiet = due ? 0 : quiet;
        }
    }

    void each_alarm_is_reported_once_whatever_is_lost() {
        GatedModel model = lively_board(8, 8);
        const std::vector<Row> rows = board_rows(12'000, 4);
        const std::vector<int> answers = desktop_trace(model, rows).answers;
        const int label =
            *std::ranges::find_if(answers, [&](int answer) { return answer != answers.back(); });
        model.decision = {.alarms = {{.label = label, .release = 1, .quiet = 40}}};
        const Trace trace = desktop_trace(model, rows);
        const auto expected = std::ranges::count(trace.alarms, 1);
        QVERIFY(expected >= 5);

        const CompiledNetwork network(model);
        QVERIFY(Exported(firmware::make_bundle(GatingRun{.model = model, .transmit_rates = {0}}, {}))
                    .verify()
                    .passed());
        for (const int lead : {0, INT16_MAX}) {
            network.restart();
            network.set_threshold(label, lead);
            int raised = 0;
            int heard = 0;
            int failures_left = 0;
            for (std::size_t row = 0; row < rows.size(); ++row) {
                const Message message = network.step(0, rows[row].data());
                if (network.raised_alarm() == label) {
                    QVERIFY(trace.alarms[row / 8] == 1 && network.raised_alarm() == -1);
                    failures_left = row + 400 < rows.size() ? ++raised % 6 : (++raised, 0);
                }
                // The last failure is only of the acknowledgement.
                if (!message.empty() && failures_left <= 1) {
                    network.receive(0, message);
                }
                if (!message.empty() && failures_left > 0) {
                    --failures_left;
                    network.devices[0].lost();
                }
                heard += network.heard_alarm() == label ? 1 : 0;
            }
            QCOMPARE(raised, lead == 0 ? expected : 0);
            QCOMPARE(heard, raised);
        }
    }

    void any_lone_device_has_the_centres_answer() {
        for (int seed = 0, tried = 0; tried < 2; ++seed) {
            const GatedModel model = random_model(seed, 8, tried == 1);
            if (model.devices.size() > 1 || model.input.feature_count() > 6) {
                continue;
            }
            ++tried;
            const CompiledNetwork network(model);
            Runner runner(model);
            for (const Row& row : board_rows(300, seed)) {
                network.receive(0, network.step(0, row.data()));
                const int expected =
                    runner.predict(model.input.features(std::span(row).first(model.input.reading_count())));
                QCOMPARE(network.classify(), expected);
                QCOMPARE(network.answer(), expected);
            }
        }
    }

    void a_faulty_sensor_costs_no_more_than_a_dead_device_data() {
        QTest::addColumn<Method>("method");
        QTest::addColumn<int>("window");
        QTest::newRow("memory") << Method::change << 8;
        QTest::newRow("single rows") << Method::change << 1;
        QTest::newRow("no memory") << Method::base << 8;
    }

    void a_faulty_sensor_costs_no_more_than_a_dead_device() {
        QFETCH(Method, method);
        QFETCH(int, window);
        const CompiledNetwork& network = trained(method, window).network;
        const Plant plant(3000, 2);

        // A switch that is never moved is not stuck.
        const Outcome sound = play(network, plant, [](int device, auto readings) {
            readings.back() = device == 0 ? 1 : readings.back();
            return true;
        });
        QVERIFY(sound.accuracy > 0.9);
        QCOMPARE(sound.missing, (std::array<double, 3>{}));

        const Outcome dead = play(network, plant, [](int device, auto) { return device != 1; });
        const std::map<std::string, std::int32_t (*)(std::int32_t)> faults{
            {"missing", [](std::int32_t) { return missing_reading; }},
            {"stuck", [](std::int32_t reading) { return reading > 2500 ? 5900 : 700; }},
            {"saturated", [](std::int32_t) { return 32767; }},
            {"ten times", [](std::int32_t reading) { return 10 * reading; }},
            {"a thousandth", [](std::int32_t reading) { return reading / 1000; }}};
        for (const auto& [name, fault] : faults) {
            for (const int channels : {1, 2}) {
                const Outcome one = play(network, plant, [&, &fault = fault](int device, auto readings) {
                    std::ranges::transform(readings.first(device == 1 ? channels : 0), readings.begin(),
                                           fault);
                    return true;
                });
                QVERIFY2(one.missing == (std::array<double, 3>{0, 1, 0}), name.c_str());
                QVERIFY2(network.devices[1].faulty() != 0 && one.accuracy > dead.accuracy - 0.01,
                         name.c_str());
            }
            const Outcome all = play(network, plant, [&fault = fault](int, auto readings) {
                std::ranges::transform(readings, readings.begin(), fault);
                return true;
            });
            QVERIFY2(std::ranges::count(all.answers, unknown_class) == std::ssize(all.answers), name.c_str());
        }

        // The switch is checked for nothing else, and a sensor that comes back is trusted again.
        const Outcome no_switch = play(network, plant, [](int device, auto readings) {
            readings.back() = device == 0 ? missing_reading : readings.back();
            return true;
        });
        QCOMPARE(no_switch.missing[0], 1);
        int calls = 0;
        const Outcome mended = play(network, plant, [&](int, auto readings) {
            readings[0] *= calls++ < 3 * 1000 ? 1000 : 1;
            return true;
        });
        QVERIFY(mended.missing[1] > 0.3 && mended.missing[1] < 0.35);
    }

    void another_network_neither_locks_out_nor_takes_over() {
        const CompiledNetwork& network = trained().network;
        const Plant ours(3000, 3);
        const Plant theirs(3000, 4);
        for (const int number : {0, 7}) {
            network.restart();
            network.init_centre(number);
            network.devices[1].set_network(0, number);
            std::size_t our_row = 0;
            std::size_t their_row = 0;
            for (int message = 0; message < 40; ++message) {
                QVERIFY(network.receive(1, next_message(network, ours, our_row)));
                network.classify();
                if (message % 3 == 0) {
                    QCOMPARE(network.receive(1, next_message(network, theirs, their_row, 1)), number == 0);
                }
            }
        }
    }

    void a_device_that_boots_for_every_sample_is_heard_on_constant_readings() {
        const CompiledNetwork& network = trained().network;
        const Plant plant(8, 5);
        for (const bool counts_boots : {false, true}) {
            network.restart();
            for (int sample = 0; sample < 500; ++sample) {
                network.devices[1].init(0);
                if (counts_boots) {
                    network.devices[1].set_boot_number(sample);
                }
                std::size_t row = 0;
                const Message message = next_message(network, plant, row);
                QVERIFY(network.receive(1, message) && !network.receive(1, message));
                QVERIFY(network.classify() >= 0);
            }
        }
    }

    void repeats_of_two_old_messages_do_not_keep_a_dead_device_trusted() {
        const auto& [model, network] = trained();
        const Plant plant(3000, 6);
        for (const auto& [first, second] : {std::pair{0, 1}, {0, 9}, {3, 4}, {8, 9}}) {
            network.restart();
            std::vector<Message> sent(10);
            for (std::size_t row = 0; Message & message : sent) {
                message = next_message(network, plant, row);
                QVERIFY(network.receive(1, message));
            }
            for (int sample = 0; sample < 500; ++sample) {
                QVERIFY(!network.receive(1, sent[sample % 2 == 0 ? first : second]));
                network.classify();
                QCOMPARE(network.missing(1) != 0, sample > model.expiry());
            }
        }
    }

    void repeats_back_off_while_the_centre_is_away() {
        GatedModel model = trained().model;
        for (DeviceModel& device : model.devices) {
            QVERIFY(device.memory);
            device.memory->threshold = Memory::threshold_near(INFINITY);
            device.memory->heartbeat = device.memory->first_wait = 50;
        }
        const CompiledNetwork network(model);
        const Plant plant(4000, 7);
        std::size_t row = 0;
        std::vector<int> waits;
        while (waits.size() < 15) {
            const std::size_t before = row;
            next_message(network, plant, row);
            waits.push_back(static_cast<int>(row - before) / 8);
            if (waits.size() != 12) {
                network.devices[1].lost();
            }
        }
        QCOMPARE(waits, (std::vector{1, 1, 1, 1, 2, 4, 8, 16, 32, 50, 50, 50, 50, 1, 1}));
    }
};

QTEST_GUILESS_MAIN(NetworkTest)
#include "network_test.moc"
