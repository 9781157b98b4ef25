// Sensors, the rows for which answers stand, lower rates, and copies of the recordings.
#include "data/fixtures.h"
#include "data/samples/augment.h"
#include "data/samples/block_features.h"
#include "data/samples/downsampler.h"
#include "data/samples/filtered.h"
#include "device/tacet_feature_magnitude.h"
#include "support/text.h"

#include <rapidcheck.h>

#include <array>
#include <cmath>
#include <map>
#include <set>

using namespace tacet;
using namespace tacet::testing;

namespace {

constexpr int subject_rows = 600;

// A "tap" lasts one row, which no window and no picked row shows.
const char* label_of(int row) {
    return row % 200 == 101 ? "tap" : std::array{"sit", "walk", "", "run"}[row / 50 % 4];
}

// Six subjects at 50 Hz. `mark` tells the row and is no trend. Both sensors' vectors have a fixed length.
QByteArray motion_log() {
    std::string text = "subject,seconds,acc_x (g),acc_y (g),acc_z (g),gyro_x,gyro_y,gyro_z,mark,label\n";
    Random random(1);
    for (int row = 0; row < 6 * subject_rows; ++row) {
        const double angle = row / 50 % 4 + random.normal() / 5;
        text +=
            fmt::format("p{},{:.2f},{:.4f},{:.4f},{:.2f},{:.2f},{:.2f},{:.2f},{},{}\n", row / subject_rows,
                        row % subject_rows / 50.0, 0.8 * std::cos(angle), 0.8 * std::sin(angle),
                        row % 2 == 0 ? 0.6 : -0.6, 80 * std::cos(angle), 80 * std::sin(angle),
                        row % 2 == 0 ? 60.0 : -60.0, row % 2 == 0 ? row / 2 : -(row + 1) / 2, label_of(row));
    }
    return QByteArray::fromStdString(text);
}

Dataset motion_samples(const char* recipe) {
    return make_dataset(table_of(motion_log(), recipe), 1);
}

// "board(accelerometer:3 gyroscope:3)|heat(heat:1)" and the number of three-axis sensors.
QString sensors_of(const std::string& header, const char* recipe = "{'window': 2}") {
    std::string text = header + ",label\n";
    Random random(1);
    for (int row = 0; row < 60; ++row) {
        for (std::ptrdiff_t column = 0; column <= std::ranges::count(header, ','); ++column) {
            text += fmt::format("{:.3f},", random.normal());
        }
        text += row / 10 % 2 == 0 ? "a\n" : "b\n";
    }
    std::vector<std::string> devices;
    std::size_t axes = 0;
    for (const DeviceInput& device :
         make_dataset(table_of(QByteArray::fromStdString(text), recipe), 1).input.devices) {
        std::vector<std::string> sensors;
        for (const SensorInput& sensor : device.sensors()) {
            sensors.push_back(fmt::format("{}:{}", sensor.name, sensor.channels.size()));
        }
        devices.push_back(device.parts ? fmt::format("{}({})", device.name, join(sensors, " ")) : sensors[0]);
        axes += device.axes ? device.axes->size() : 0;
    }
    return joined(devices) + QString(" %1").arg(axes);
}

std::vector<std::string> spelt_out(const Dataset& data, const std::vector<LabelRun>& runs) {
    std::vector<std::string> rows;
    for (const LabelRun& run : runs) {
        rows.insert(rows.end(), run.rows,
                    run.label == unlearnt_label ? "tap"
                    : run.label < 0             ? ""
                                                : data.classes[run.label]);
    }
    return rows;
}

// The values that a sample's raw features stand for, by the names of their channels.
std::map<std::string, std::vector<double>> values_of(const Dataset& data,
                                                     const std::vector<FeatureInfo>& features, int sample) {
    std::map<std::string, std::vector<double>> values;
    for (std::size_t feature = 0; feature < features.size(); ++feature) {
        const Channel& channel = data.input.channel_of(features[feature]);
        values[channel.name].push_back(channel.value_of_feature(data.features_of(sample)[feature]));
    }
    return values;
}

// Two devices, of which the first has two sensors, a magnitude and a category.
InputSpec mixed_input(int length, FeatureSet statistics) {
    DeviceInput first{"a",
                      {{.name = "x", .partner = 1},
                       {.name = "y", .offset = 7, .exponent = 2, .partner = 1},
                       {"z"},
                       {"mode", 0, {"off", "on"}},
                       {"heat"}}};
    first.parts = {{"motion", {0, 1, 2}}, {"rest", {3, 4}}};
    first.axes = {{Axes{{0, 1, 2}, Channel{.name = "size", .offset = 900}}}};
    return {{first, {"b", {{.name = "light", .logarithm = Logarithm{3}}}}}, length, length, statistics};
}

std::vector<std::int32_t> random_readings(std::size_t count, Random& random) {
    std::vector<std::int32_t> readings(count);
    for (std::int32_t& reading : readings) {
        const int size = 1 << random.below(17);
        reading = random.below(30) == 0
                      ? missing_reading
                      : static_cast<int>(random.below(2 * static_cast<std::size_t>(size))) - size;
    }
    return readings;
}

} // namespace

class CopiesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { qputenv("RC_PARAMS", "seed=1 max_success=100"); }

    void sensors_and_axes_are_found_from_names() {
        const QString board = "board(accelerometer:3 gyroscope:3)";
        QCOMPARE(sensors_of("aX,aY,aZ,gX,gY,gZ"), board + " 2");
        QCOMPARE(sensors_of("AccX,AccY,AccZ,GyrX,GyrY,GyrZ"), board + " 2");
        QCOMPARE(sensors_of("ax (m/s2),ay (m/s2),az (m/s2),gx (deg/s),gy (deg/s),gz (deg/s),heat"),
                 board + "|heat:1 2");
        QCOMPARE(sensors_of("accel_x,accel_y,accel_z,gyro_x,gyro_y,gyro_z,mag_x,mag_y,mag_z"),
                 "board(accelerometer:3 gyroscope:3 magnetometer:3) 3");
        QCOMPARE(sensors_of("hip_ax,hip_ay,hip_az,hip_gx,hip_gy,hip_gz,arm_x,arm_y,arm_z"),
                 "hip(accelerometer:3 gyroscope:3)|arm:3 3");
        QCOMPARE(sensors_of("xAcc,yAcc,zAcc,xGyro,yGyro,zGyro"), board + " 2");
        QCOMPARE(sensors_of("ax (g),ay (g),az (g),heat"), "accelerometer:3|heat:1 1");
        QCOMPARE(sensors_of("AcX,AcY,AcZ,GyX,GyY,GyZ"), board + " 2");
        QCOMPARE(sensors_of("linear_acceleration.x,linear_acceleration.y,linear_acceleration.z,angular_"
                            "velocity.x,angular_velocity.y,angular_velocity.z"),
                 board + " 2");
        QCOMPARE(sensors_of("acc_x_hip,acc_y_hip,acc_z_hip,gyro_x_hip,gyro_y_hip,gyro_z_hip,acc_x_arm,acc_y_"
                            "arm,acc_z_arm,gyro_x_arm,gyro_y_arm,gyro_z_arm"),
                 "hip(accelerometer:3 gyroscope:3)|arm(accelerometer:3 gyroscope:3) 4");
        QCOMPARE(sensors_of("x,y,z,heat", "{'window': 2, 'one-device': true}"), "board(axes:3 heat:1) 1");
        QCOMPARE(sensors_of("acc1_x,acc1_y,acc1_z,gyro2_x,gyro2_y,gyro2_z"), "acc1:3|gyro2:3 2");
        QCOMPARE(sensors_of("acc_std_x,acc_std_y,acc_std_z,q_x,q_y,q_z,q_w"), "acc:3|q:4 0");
        QCOMPARE(sensors_of("box_x,box_y,box_z,heat", "{}"), "box:3|heat:1 0");
    }

    void the_recipe_corrects_sensors_and_an_old_one_keeps_its_devices() {
        const std::string header = "ax,ay,az,gx,gy,gz,heat";
        QCOMPARE(sensors_of(header, "{'version': 2}"), "a:3|g:3|heat:1 2");
        QCOMPARE(sensors_of(header, "{'one-device': true, 'axes': '@none'}"),
                 "board(accelerometer:3 gyroscope:3 heat:1) 0");
        QCOMPARE(sensors_of("leg_up,leg_out,leg_on,heat", "{'axes': 'leg_*'}"), "leg:3|heat:1 1");
        VERIFY_REFUSED(sensors_of(header, "{'axes': 'ax,ay'}"), "three columns");
        const InputSpec input = motion_samples("{'units': 'gyro_x=deg/s'}").input;
        QCOMPARE(input.devices[0].channels[0].unit.value_or(""), "g");
        QCOMPARE(input.devices[0].channels[3].unit.value_or(""), "deg/s");
        QVERIFY(!input.devices[0].channels[4].unit);
    }

    void roots_and_magnitudes_match_floating_point() {
        QVERIFY(rc::check([](std::uint64_t seed) {
            Random random(seed);
            for (int bits = 1; bits <= 32; ++bits) {
                const auto square = static_cast<std::uint32_t>(random.next() >> (64 - bits));
                RC_ASSERT(tacet_root(square) == std::round(std::sqrt(square)));
                const auto reading = [&] {
                    return std::max(static_cast<std::int32_t>(random.next()) >> (32 - bits),
                                    missing_reading + 1);
                };
                const std::array readings{reading(), reading(), reading()};
                const double exact =
                    std::min(std::hypot(readings[0], readings[1], readings[2]), 2147483647.0);
                const std::array<std::int16_t, 3> axes{2, 0, 1};
                RC_ASSERT(std::abs(tacet_magnitude(axes.data(), readings.data()) - exact) <=
                          (bits < 16 ? 0.5 : 0.5 + exact / 7000));
            }
        }));
    }

    void a_magnitude_needs_no_reading_of_its_own() {
        const Dataset data = motion_samples("{'window': 4, 'features': 'raw', 'magnitude': 'yes'}");
        QCOMPARE(data.input.reading_count(), 4 * 7);
        const auto saved = from_json<InputSpec>(to_json(data.input));
        QVERIFY(std::ranges::equal(saved.features(data.example(9).readings), data.features_of(9)));
        // One axis is written with fewer decimals than the others.
        QVERIFY(std::abs(values_of(data, data.input.feature_info(), 9).at("acc magnitude")[0] - 1) < 1e-3);
        QCOMPARE(motion_samples("{'window': 4, 'features': 'raw'}").input.feature_count(), 4 * 7);
    }

    void a_magnitude_is_chosen_where_sensors_lie_any_way_round() {
        std::string text = "acc_x,acc_y,acc_z,label\n";
        Random random(1);
        for (int row = 0; row < 6000; ++row) {
            const std::array way{random.normal(), random.normal(), random.normal()};
            const double gain = (row / 40 % 2 == 0 ? 1 : 1.1) / std::hypot(way[0], way[1], way[2]);
            text += fmt::format("{:.3f},{:.3f},{:.3f},c{}\n", gain * way[0], gain * way[1], gain * way[2],
                                row / 40 % 2);
        }
        const auto has_magnitude = [&](const char* recipe) {
            return joined(make_dataset(table_of(QByteArray::fromStdString(text), recipe), 1)
                              .input.feature_names())
                .contains("magnitude");
        };
        QVERIFY(has_magnitude("{'window': 4}"));
        QVERIFY(!has_magnitude("{'window': 4, 'magnitude': 'no'}"));
        QVERIFY(!has_magnitude("{'window': 4, 'version': 2}"));
    }

    void skipping_keeps_what_is_read_and_blocks_match_the_device() {
        QVERIFY(rc::check([](std::uint64_t seed) {
            Random random(seed);
            const InputSpec whole =
                mixed_input(2 + static_cast<int>(random.below(70)),
                            random.below(4) == 0 ? 0 : static_cast<int>(random.below(256)));
            const std::vector<std::int32_t> readings = random_readings(whole.reading_count(), random);
            const std::vector<std::int16_t> all = whole.features(readings);
            std::vector<bool> read(all.size());
            const std::size_t rarity = 1 + random.below(20);
            std::generate(read.begin(), read.end(), [&] { return random.below(rarity) == 0; });
            InputSpec some = whole;
            some.skip_unread(read);
            const std::vector<std::int16_t> kept = from_json<InputSpec>(to_json(some)).features(readings);
            for (std::size_t feature = 0; feature < all.size(); ++feature) {
                RC_ASSERT(kept[feature] == all[feature] || (!read[feature] && kept[feature] == 0));
            }
            std::vector<std::int16_t> block(all.size());
            BlockFeatures(some).run(readings, 1, block);
            RC_ASSERT(block == kept);
        }));
    }

    void what_is_unread_costs_nothing() {
        InputSpec input = mixed_input(32, every_feature());
        const InputSpec whole = input;
        QCOMPARE(whole.cost(0, 0).row + whole.cost(0, 1).row, whole.cost(0).row);
        std::vector<bool> read(input.feature_count());
        read[0] = true; // It is the mean of x.
        input.skip_unread(read);
        QVERIFY(input.cost(0, 0).row < whole.cost(0, 0).row / 12);
        QCOMPARE(input.cost(1).row + input.cost(1).finish, 0);
        QCOMPARE(input.tables(0).state_words, 6 * TACET_MOMENT_WORDS + 2);
    }

    void answers_stand_for_every_row_at_the_own_rate() {
        for (const auto& [recipe, first_answer] :
             {std::pair("{'window': 8, 'stride': 20}", 7), std::pair("{'window': 8, 'stride': 3}", 7),
              std::pair("{'window': 4, 'rate': 12.5}", 12),
              std::pair("{'window': 4, 'rate': 20, 'downsample': 'average'}", 7)}) {
            const Dataset data = motion_samples(recipe);
            QCOMPARE(data.own_row_seconds, 0.02);
            std::vector<std::string> rows;
            for (int sample = 0; sample < std::ssize(data.labels); ++sample) {
                const std::vector<std::string> leading = spelt_out(data, data.leading(sample));
                QCOMPARE(std::ssize(leading), rows.size() % subject_rows == 0 ? first_answer : 0);
                std::ranges::copy(leading, std::back_inserter(rows));
                std::ranges::copy(spelt_out(data, data.standing(sample)), std::back_inserter(rows));
            }
            QCOMPARE(std::ssize(rows), 6 * subject_rows);
            for (int row = 0; row < std::ssize(rows); ++row) {
                QCOMPARE(rows[row], label_of(row));
            }
        }
    }

    void no_training_answer_stands_for_a_test_row() {
        const Dataset data =
            motion_samples("{'window': 10, 'group': '@none', 'time': '@row', 'split': 'time'}");
        for (const int sample : data.train) {
            const bool before_test = std::ranges::binary_search(data.test, sample + 1);
            QVERIFY(!before_test || spelt_out(data, data.standing(sample)).size() == 1);
        }
        QVERIFY(std::ranges::binary_search(data.train, data.test[0] - 1) ||
                data.labels[data.test[0] - 1] == unlabelled);
    }

    void a_lower_rate_picks_or_averages_as_a_stream_does() {
        const Dataset own = motion_samples("{}");
        for (const bool average : {false, true}) {
            const Dataset data =
                motion_samples(average ? "{'rate': 12.5, 'downsample': 'average'}" : "{'rate': 12.5}");
            QVERIFY(!data.input.filtered());
            Downsampler stream(data.input, 0.02);
            for (int row = 0; row < subject_rows; ++row) {
                std::vector<std::int32_t> readings = own.example(row).readings;
                QCOMPARE(stream.push(readings), row % 4 == 0);
                if (row % 4 == 0) {
                    QCOMPARE(readings[0], data.example(row / 4).readings[0]);
                    // The last four marks are two pairs of opposite numbers.
                    QCOMPARE(data.example(row / 4).readings[6], average ? 0 : row / 2);
                }
            }
        }
    }

    void a_model_of_the_old_filter_is_known() {
        InputSpec input = motion_samples("{'rate': 12.5}").input;
        input.resampling.reset();
        VERIFY_REFUSED(input.refuse_filtered(), "Train it again");

        // Devices that were joined by their clocks have a rate either way.
        input.columns.layout = json("{'rate': 50, 'join': 'time'}");
        const Folder folder;
        const DataSource source{folder.add("log.csv", motion_log()), json("{'version': 2, 'rate': 50}")};
        for (const bool same : {true, false}) {
            InputSpec saved = input;
            settle_filtered(saved, source, {.sha256 = same ? read_table(source)->sha256 : "other"});
            QCOMPARE(saved.filtered(), !same);
        }
    }

    void copies_hold_only_rows_of_their_samples() {
        QVERIFY(rc::check([](std::uint64_t seed) {
            Random random(seed);
            static const std::array sets{
                motion_samples("{'window': 8, 'stride': 4, 'features': 'raw'}"),
                motion_samples("{'window': 8, 'features': 'raw', 'split': 'time'}"),
                motion_samples("{'window': 8, 'stride': 5, 'features': 'raw', 'split': 'random'}")};
            const Dataset& data = sets[random.below(sets.size())];
            const Holdout split = hold_out(data, 0.3, static_cast<int>(random.below(9)));
            const CopySettings settings{.copies = 2,
                                        .degrees = 10,
                                        .splice = static_cast<int>(random.below(3)),
                                        .most_values = 5'000 + random.below(80'000),
                                        .seed = static_cast<int>(random.below(99))};
            const Dataset copies = make_copies(data, split.kept, settings, 1);
            RC_ASSERT(!copies.train.empty() && copies.features.size() <= settings.most_values);

            // The last features are the marks of the window's rows, which turning leaves alone.
            std::set<std::int16_t> forbidden;
            for (const std::vector<int>* others : {&data.test, &split.held}) {
                for (const int sample : *others) {
                    std::ranges::copy(data.features_of(sample).last(8),
                                      std::inserter(forbidden, forbidden.end()));
                }
            }
            const Channel& mark = data.input.devices.back().channels[0];
            RC_ASSERT(mark.exponent >= 0); // So no two rows share a feature.
            for (int sample = 0; sample < std::ssize(copies.labels); ++sample) {
                std::map<std::string, int> rows;
                for (const std::int16_t feature : copies.features_of(sample).last(8)) {
                    RC_ASSERT(!forbidden.contains(feature));
                    const int value = static_cast<int>(mark.value_of_feature(feature));
                    ++rows[label_of(value >= 0 ? 2 * value : -2 * value - 1)];
                }
                const int most = std::ranges::max_element(rows, {}, [](const auto& entry) {
                                     return entry.second;
                                 })->second;
                if (copies.labels[sample] != unlabelled) {
                    RC_ASSERT(rows[data.classes[copies.labels[sample]]] == most);
                }
                RC_ASSERT(std::ranges::binary_search(split.kept, copies.origins[sample]));
            }
        }));
    }

    void sensors_of_a_device_turn_together() {
        const Dataset data = motion_samples("{'window': 2, 'features': 'raw'}");
        const std::vector<FeatureInfo> features = data.input.feature_info();
        const Dataset copies = make_copies(data, data.train, {.copies = 3, .degrees = 180}, 1);
        QCOMPARE(make_copies(data, data.train, {.copies = 3, .degrees = 180}, 3).features, copies.features);
        std::set<int> heights;
        for (const int sample : copies.train) {
            auto values = values_of(copies, features, sample);
            // The readings of z have one decimal, so they are rounded by up to 0.05.
            QVERIFY(
                std::abs(std::hypot(values["acc_x (g)"][0], values["acc_y (g)"][0], values["acc_z (g)"][0]) -
                         1) < 0.052);
            QVERIFY(std::abs(values["gyro_y"][0] - 100 * values["acc_y (g)"][0]) < 1);
            heights.insert(static_cast<int>(10 * values["acc_z (g)"][0]));
        }
        QVERIFY(heights.size() > 12);
    }

    void a_shuffled_copy_has_the_same_rows_in_another_order() {
        const Dataset data = motion_samples("{'ignore': 'mark'}");
        const Dataset copy = make_copies(data, data.test, {.shuffle = true}, 1);
        std::vector<int> origins;
        for (const int sample : copy.train) {
            QCOMPARE(copy.labels[sample], data.labels[origins.emplace_back(copy.origins[sample])]);
            QVERIFY(std::ranges::equal(copy.features_of(sample), data.features_of(origins.back())));
        }
        QVERIFY(origins != data.test);
        std::ranges::sort(origins);
        QCOMPARE(origins, data.test);
    }

    void plain_tables_give_no_copies() {
        const Dataset table = make_dataset(read_table({"demo:gaussians-a"}), 1);
        QVERIFY(!has_axes(table));
        QVERIFY(make_copies(table, table.train, {.copies = 7, .degrees = 10, .splice = 2}, 1).labels.empty());
        Dataset by_hand = motion_samples("{'window': 4}");
        by_hand.table.reset();
        QVERIFY(make_copies(by_hand, by_hand.train, {.copies = 7}, 1).labels.empty());
    }

    void groups_are_known_by_number_too() {
        const DataSummary summary = motion_samples("{'hold-out': ['#2', 'p4']}").summary;
        QCOMPARE(summary.held_out(), "2 of 6 subjects held out (p1, p4)");
        QCOMPARE(summary.held_out_by_number(), "2 of 6 subjects held out (numbers 2, 5)");
    }
};

QTEST_GUILESS_MAIN(CopiesTest)
#include "copies_test.moc"
