#include "testing.h"

#include "energy/estimate.h"
#include "energy/runs.h"
#include "energy/sensors.h"
#include "gating/settings.h"
#include "support/json.h"
#include "support/text.h"

using namespace tacet;
using namespace tacet::energy;

namespace {

Workload speaker(const std::string& name, double rate, double bytes = 10) {
    return {.name = name,
            .sensing = {{name, {{name, {Quantity::unknown}, 3}}}},
            .operations = 2000,
            .wake_ups = rate,
            .sent = {{rate, bytes}}};
}

Network network_of(const std::vector<double>& rates) {
    Network network;
    for (const double rate : rates) {
        network.devices.push_back(speaker(fmt::format("device {}", network.devices.size()), rate));
    }
    return network;
}

Estimate estimate_of(const std::vector<double>& rates, EnergySettings settings) {
    settings.sensors.insert(settings.sensors.begin(), "none");
    return estimate(network_of(rates), network_of(std::vector<double>(rates.size(), 1)), settings);
}

QString problems_of(const std::vector<double>& rates, const EnergySettings& settings) {
    return QString::fromStdString(join(estimate_of(rates, settings).problems, "\n"));
}

DeviceInput device_of(const std::vector<std::string>& columns) {
    DeviceInput device{"node"};
    for (const std::string& column : columns) {
        device.channels.push_back({column});
    }
    return device;
}

DeviceInput board() {
    DeviceInput device = device_of({"aX", "aY", "aZ", "gX", "gY", "gZ"});
    device.parts = {{"a", {0, 1, 2}}, {"g", {3, 4, 5}}};
    return device;
}

// The accelerometer and the gyroscope run for these shares of the time.
double board_microamperes(double first, double second, double hz, const EnergySettings& settings,
                          double still = 0) {
    SensorSet set = sensors_of(board(), "");
    set.sensors[0].duty = first;
    set.sensors[1].duty = second;
    set.still_share = still;
    return sensor_microamperes(set, hz, settings);
}

} // namespace

class EnergyTest : public QObject {
    Q_OBJECT

private slots:
    void every_figure_of_every_profile_has_a_source_and_a_setting() {
        for (const Profile& radio : radios()) {
            for (const Profile& battery : batteries()) {
                EnergySettings settings{.radio = radio.name, .battery = battery.name};
                const Hardware before = settings.hardware();
                Settings fields = settings.edit_fields();
                fields.erase(fields.begin(), fields.begin() + 3); // The three about sensors have no profile.
                QCOMPARE(fields.size(), radio.figures.size() + battery.figures.size());
                for (const Setting& field : fields) {
                    QVERIFY(!profile_figure(settings, field.name).source.empty());
                    field.set(profile_figure(settings, field.name).value);
                }
                QVERIFY(settings.hardware() == before);
            }
        }
    }

    void edits_replace_figures_and_are_saved() {
        EnergySettings settings;
        find_setting(settings.fields(), "battery-mah").parse("460");
        const double gain =
            estimate_of({1}, settings).network.life_days / estimate_of({1}, {}).network.life_days;
        QVERIFY(gain > 1.99 && gain < 2); // A larger battery also leaks more.
        find_setting(settings.fields(), "sensor").parse("wrist=bma400+bme280");
        QVERIFY(from_json<EnergySettings>(to_json(settings)) == settings);
        settings.edits.spreading_factor = 3;
        VERIFY_REFUSED(settings.hardware(), "spreading-factor");
        VERIFY_REFUSED(EnergySettings{.radio = "smoke"}.hardware(), "nrf52840");
    }

    void lora_air_time_matches_published_values() {
        EnergySettings settings{.radio = "sx1276"};
        settings.edits.overhead_bytes = 0;
        QCOMPARE(air_seconds(20, settings.hardware()), 0.056576);
        settings.edits.spreading_factor = 12;
        QCOMPARE(air_seconds(20, settings.hardware()), 1.318912);
        QCOMPARE(settings.hardware().payload_bytes, 51.0);
        settings.radio = "sx1276-us915";
        VERIFY_REFUSED(settings.hardware(), "at most 10");
        settings.edits.spreading_factor = 10;
        QCOMPARE(settings.hardware().payload_bytes, 11.0);
    }

    void long_messages_pay_the_overhead_of_each_packet() {
        const Hardware bluetooth = EnergySettings().hardware();
        QCOMPARE(air_seconds(244, bluetooth), 8e-6 * (10 + 251));
        QCOMPARE(air_seconds(245, bluetooth), 8e-6 * (245 + 2 * 17));
        QCOMPARE(air_seconds(116, EnergySettings{.radio = "cc2420"}.hardware()), 0.004256);
    }

    void breakdown_matches_a_calculation_by_hand() {
        EnergySettings settings{
            .radio = "cc2420", .battery = "aa", .sampling_hz = 5, .reading_uj = 2, .sensor_ua = 10};
        settings.edits.cycles_per_operation = 4;
        settings.edits.retry_percent = 20;
        Workload work = speaker("one", 0.5, 8);
        work.received = {{0.1, 133}};
        const Network network{10, {work}};
        const DeviceEstimate device = estimate(network, network, settings).network.devices[0];

        // Milliseconds of a period of 2 s, at 3 V. A byte takes 32 µs, and the long message two packets.
        const double waking = 0.5 * 0.194;
        const double sending = (0.5 * 25 * 0.032 + 0.1 * 2 * 0.544) / 0.8;
        const double listening = (0.5 * 0.544 + 0.1 * (133 + 34) * 0.032) / 0.8;
        const double computing = 2;
        const auto watts = [](double ms, double ma) { return ms / 2000 * ma / 1000 * 3; };
        QCOMPARE(device.power.wake_up, watts(waking, 18.8));
        QCOMPARE(device.power.transmit, watts(sending, 17.4));
        QCOMPARE(device.power.receive, watts(listening, 18.8));
        QCOMPARE(device.power.compute, watts(computing, 1.7));
        QCOMPARE(device.power.sensing, 30e-6 + 30e-6);
        QCOMPARE(device.power.sleep, watts(2000 - waking - sending - listening - computing - 1.5, 0.0242));
        QCOMPARE(device.power.polling, watts(1.5, 1.7));
        QCOMPARE(device.power.self_discharge, 3 * 2.2 * 0.025 / 8766);
        QCOMPARE(device.life_days, 2.2 * 3 / device.power.total() / 24);
        QCOMPARE(joules_of(work, 2, 5, settings, settings.hardware()), 2 * device.power.total());
    }

    void the_busiest_device_limits_the_gain_but_not_the_saving() {
        const Estimate uneven = estimate_of({0, 1, 0, 0}, {});
        QCOMPARE(uneven.transmission_saving, 4.0);
        QCOMPARE(uneven.life_gain, 1.0);
        QCOMPARE(uneven.network.first_to_die, 1);
        const Estimate even = estimate_of({0.25, 0.25, 0.25, 0.25}, {});
        QCOMPARE(even.transmission_saving, 4.0);
        QVERIFY(even.life_gain > 2 && even.life_gain < 4);
    }

    void the_sampling_rate_is_that_of_the_training_data_where_known() {
        Network network = network_of({1});
        QCOMPARE(estimate(network, network, {}).sampling_hz, 25.0);
        QCOMPARE(estimate(network, network, {.sampling_hz = 2}).period_seconds, 0.5);
        network.row_seconds = 0.25;
        QCOMPARE(estimate(network, network, {}).sampling_hz, 4.0);
        const Estimate slower = estimate(network, network, {.sampling_hz = 2});
        QCOMPARE(slower.sampling_hz, 4.0);
        QVERIFY(slower.notes.back().find("trained for 4 Hz") != std::string::npos);
    }

    void sensors_are_guessed_from_names() {
        const auto guess = [](const std::vector<std::string>& columns, const std::string& title = "") {
            std::vector<std::string> names;
            for (const Chip& chip : chips_of(sensors_of(device_of(columns), title), {})) {
                names.push_back(chip.profile->name);
            }
            return join(names, "+");
        };
        QCOMPARE(guess({"aX", "aY", "aZ", "gX", "gY", "gZ"}), "bmi160");
        QCOMPARE(guess({"AcX", "AcY", "AcZ", "GyX", "GyY", "GyZ"}), "bmi160");
        QCOMPARE(guess({"a_x", "a_y", "a_z", "G_X", "G_Y", "G_Z"}), "bmi160");
        QCOMPARE(guess({"accel_g_x", "accel_g_y", "accel_g_z"}), "bma400");
        QCOMPARE(guess({"ax", "ay", "az"}), "bma400");
        QCOMPARE(guess({"wrist_x", "wrist_y", "wrist_z"}), "bma400");
        QCOMPARE(guess({"accX", "accY", "gyroX"}), "bmi160");
        QCOMPARE(guess({"tBodyGyro-mean()-X"}), "bmi160");
        QCOMPARE(guess({"Temperature", "acc_z"}), "bma400+bme280");
        QCOMPARE(guess({"temp", "CO2"}), "bme680");
        QCOMPARE(guess({"f1", "f2"}, "Gas sensor array"), "bme680");
        QCOMPARE(guess({"accuracy", "attempts", "gasket"}), "generic");
        for (const SensorProfile& sensor : sensor_profiles()) {
            QVERIFY(!sensor.source.empty());
            for (const SensorMode& mode : sensor.modes) {
                QVERIFY(std::ranges::is_sorted(mode.currents, {}, &SensorMode::Current::hz));
                QCOMPARE(mode.gyroscope_ua.has_value(), sensor.gives(Quantity::rotation));
            }
        }
    }

    void an_accelerometer_and_a_gyroscope_in_one_chip_count_once() {
        const EnergySettings bmi270{.sensors = {"bmi270"}};
        QCOMPARE(board_microamperes(1, 1, 25, bmi270), 420.0);
        QCOMPARE(board_microamperes(1, 0, 25, bmi270), 10.0);
        QCOMPARE(board_microamperes(1, 0.1, 25, bmi270), 0.1 * 420 + 0.9 * 10);
        QCOMPARE(board_microamperes(0.4, 0, 25, bmi270, 0.5), 0.4 * 10 + 0.5 * 13 + 0.1 * 3.5);
        QCOMPARE(board_microamperes(1, 0.5, 25, {.sensors = {"bmi270"}, .sensor_mode = "normal"}),
                 (685 + 210) / 2.0);
        QCOMPARE(board_microamperes(1, 0, 52, {.sensors = {"lsm6dso"}, .sensor_mode = "ultra-low-power"}),
                 9.5);
        QCOMPARE(board_microamperes(1, 0, 12.5, {.sensors = {"mpu6050"}}), 70.0);
        // An accelerometer cannot give the gyroscope's columns, so a second chip is guessed.
        QCOMPARE(board_microamperes(1, 1, 100, {.sensors = {"adxl362"}}), 1.8 + 925);
        QCOMPARE(board_microamperes(1, 1, 100, {.sensors = {"none"}}), 0.0);
    }

    void a_sensors_price_is_its_energy_in_messages() {
        const InputSpec input{
            .devices = {board()}, .window_length = 25, .window_stride = 25, .row_seconds = 0.04};
        EnergySettings settings{.reading_uj = 0, .sensors = {"bmi270"}};
        settings.edits.cycles_per_operation = 0.01;
        const gating::GatingSettings priced = with_hardware({}, input, "", settings);
        const double messages = 3 * (420 - 10) * 1e-6 / message_joules(6, settings.hardware());
        QVERIFY(std::abs(priced.sensor_prices.at(1) / messages - 1) < 0.001);
        QVERIFY(priced.sensor_prices[0] < priced.sensor_prices[1]);
        QCOMPARE(priced.start_up_seconds, 0.045);
        QVERIFY(with_hardware({}, input, "", {.sensors = {"bmi160"}}).wake_on_motion);
        QVERIFY(!with_hardware({}, input, "", {.sensors = {"mpu6050"}}).wake_on_motion);
    }

    void the_processor_wakes_at_the_latest_when_the_buffer_is_full() {
        const Network network{1, {{.sensing = {sensors_of(device_of({"ax", "ay", "az"}), "")}}}, 0.02};
        EnergySettings settings{.sensors = {"lis2dw12"}};
        const auto polling = [&] {
            return estimate(network, network, settings).network.devices[0].power.polling;
        };
        const double each_row = polling();
        settings.edits.wake_rows = 1000;
        QCOMPARE(polling(), each_row / 32);
    }

    void no_amount_of_silence_passes_the_stated_bound() {
        for (const Profile& radio : radios()) {
            for (const double hz : {0.01, 1.0, 25.0}) {
                const EnergySettings settings{
                    .radio = radio.name, .battery = "aa", .sampling_hz = hz, .sensors = {"bma400"}};
                const Estimate now = estimate_of({0.1, 0.05}, settings);
                const double silent = estimate_of({0, 0}, settings).network.life_days;
                QCOMPARE(now.network.life_days * (1 + now.drain.silence_gain), silent);
            }
        }
    }

    void a_lorawan_learner_pays_for_listening() {
        Network network = network_of({0.001});
        network.devices[0].listens = true;
        const Estimate listening = estimate(
            network, network, {.radio = "sx1276", .battery = "aa", .sampling_hz = 1, .sensors = {"none"}});
        QVERIFY(listening.network.life_days > 8.3 && listening.network.life_days < 2200 / 10.8 / 24);
        QVERIFY(listening.drain.advice.find("listening") != std::string::npos);
    }

    void a_board_with_no_radio_pays_for_no_message() {
        const Estimate alone = estimate_of({1}, {.radio = "none"});
        QCOMPARE(alone.network.devices[0].power.messages() + alone.network.devices[0].power.upkeep, 0.0);
        QVERIFY(alone.problems.empty());
        QVERIFY(problems_of({1, 1}, {.radio = "none"}).contains("need a radio"));
    }

    void each_device_has_its_own_sensor() {
        const EnergySettings settings{.sampling_hz = 50, .sensors = {"device 1=bmi160", "adxl345"}};
        const Estimate mixed = estimate_of({0.1, 0.01}, settings);
        const double reading_watts = 50 * 3 * 0.2e-6;
        QCOMPARE(mixed.network.devices[0].power.sensing, 3 * 90e-6 + reading_watts);
        QCOMPARE(mixed.network.devices[1].power.sensing, 3 * 925e-6 + reading_watts);
        QVERIFY(mixed.network.life_days > 9 && mixed.network.life_days < 10.5);
        const QString text = QString::fromStdString(report_text(mixed));
        QVERIFY2(text.contains("days with BMI160") && text.contains("The sensor takes 9") &&
                     text.contains("would add at most 1%") && text.contains("gyroscope"),
                 qPrintable(text));
        QCOMPARE(estimate_of({1}, {}).drain.key, "radio");
        VERIFY_REFUSED(estimate_of({1}, {.sensors = {"a=b"}}), "bmi160");
        VERIFY_REFUSED(settings.check_devices({.devices = {{"wrist"}}}), "device 1");
    }

    void a_sensor_is_switched_off_between_windows_that_do_not_touch() {
        const InputSpec input{.devices = {{"gyro", {{"x"}}}}, .window_length = 46, .window_stride = 500};
        const Network network{500, {{.sensing = {sensing_of(input, 0, "")}}}, 0.02};
        const Estimate gapped = estimate(network, network, {.reading_uj = 0});
        QCOMPARE(gapped.network.devices[0].power.sensing, 3e-6 * (0.1 * 925 + 0.9 * 3));
    }

    void wifi_stays_connected_or_joins_anew_whichever_is_cheaper() {
        const auto power = [](double hz) {
            return estimate_of({1}, {.radio = "esp8266", .battery = "aa", .sampling_hz = hz})
                .network.devices[0]
                .power;
        };
        QCOMPARE(power(0.1).upkeep, 3.3 * 2.6e-3);
        QCOMPARE(power(0.001).upkeep, 0.0);
        QCOMPARE(power(0.001).wake_up, 3.3 * 0.07 * 2.7 / 1000);
        QVERIFY(power(0.001).sleep > 3.3 * 0.39e-3);
    }

    void no_battery_outlasts_its_shelf_life() {
        const Estimate idle = estimate_of({0}, {.battery = "aa", .sampling_hz = 0.01});
        QCOMPARE(idle.network.life_days, 7 * 365.25);
        QVERIFY(idle.drain.advice.find("shelf life") != std::string::npos);
    }

    // These are the rows of the table in docs/energy.md: mean currents in microamperes. Each node is given
    // what its source says of it, and the estimate must come within 30% of what was measured.
    void estimates_stand_beside_published_measurements_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<double>("seconds");
        QTest::addColumn<int>("bytes");
        QTest::addColumn<double>("published");
        // Its 19 bytes of advertising data include the 4 that the profile counts as overhead.
        const QString beacon = "radio=nrf52840-advertising volts=3.3 sleep-ua=1.4";
        QTest::newRow("BlueJoule, Zephyr") << beacon << 1.0 << 15 << 33.4 / 3.3;
        QTest::newRow("BlueJoule, EM Script") << beacon << 1.0 << 15 << 32.4 / 3.3;
        QTest::newRow("ItsyBitsy asleep") << "radio=nrf52840" << 1.0 << 0 << 2.7;
        QTest::newRow("weather station, tuned") << "radio=esp8266 sleep-ua=20" << 300.0 << 50 << 54 * 12.0;
        QTest::newRow("weather station, untuned")
            << "radio=esp8266 sleep-ua=20 join-ms=8300" << 300.0 << 50 << 164 * 12.0;
        QTest::newRow("LowPowerDemo") << "radio=esp8266" << 60.0 << 50 << 3000.0;
        QTest::newRow("LoRaEnergySim, SF7")
            << "radio=sx1276 transmit-ma=44.4" << 60.0 << 20 << (12830 / 60.0 + 5.7) / 3.3;
        QTest::newRow("LoRaEnergySim, SF12") << "radio=sx1276 spreading-factor=12 transmit-ma=44.4" << 600.0
                                             << 20 << (273430 / 600.0 + 5.7) / 3.3;
        QTest::newRow("ATmega328 asleep") << "radio=sx1276" << 1.0 << 0 << 6.0;
    }

    void estimates_stand_beside_published_measurements() {
        QFETCH(QString, options);
        QFETCH(double, seconds);
        QFETCH(int, bytes);
        QFETCH(double, published);
        EnergySettings settings{.sampling_hz = 1 / seconds};
        for (const QString& option : options.split(' ')) {
            find_setting(settings.fields(), option.section('=', 0, 0).toStdString())
                .parse(option.section('=', 1).toStdString());
        }
        const double messages = bytes > 0 ? 1 : 0;
        const Network node{1, {{.wake_ups = messages, .sent = {{messages, static_cast<double>(bytes)}}}}};
        const Breakdown power = estimate(node, node, settings).network.devices[0].power;
        const double microamperes = 1e6 * (power.total() - power.self_discharge) / settings.hardware().volts;
        qInfo("%.1f against %.1f", microamperes, published);
        QVERIFY(std::abs(microamperes / published - 1) <= 0.3);
    }

    void impossible_set_ups_are_flagged() {
        QCOMPARE(problems_of({1, 1, 1, 1, 1}, {}), "");
        QVERIFY(problems_of({1}, {.radio = "esp8266", .sampling_hz = 0.01}).contains("CR2032"));
        QCOMPARE(problems_of({1}, {.radio = "esp8266", .battery = "lipo", .sampling_hz = 0.01}), "");
        QVERIFY(problems_of({1}, {.radio = "sx1276", .battery = "aa"}).contains("period of 40 ms"));
        QVERIFY(
            problems_of({1}, {.radio = "sx1276", .battery = "aa", .sampling_hz = 1}).contains("duty cycle"));
        QVERIFY(problems_of(std::vector<double>(200, 1), {}).contains("one channel"));
        const Estimate quiet = estimate_of({0.01}, {.radio = "esp8266", .battery = "lipo"});
        QVERIFY(quiet.problems.empty());
        QVERIFY(quiet.notes.front().find("notional") != std::string::npos);
    }

    void reports_cope_with_total_silence() {
        const Estimate silent = estimate_of({0, 0}, {});
        QVERIFY(report_json(silent)["transmission_saving"].isNull());
        QVERIFY(report_json(silent)["life_gain"].toDouble() > 1);
        QVERIFY(QString::fromStdString(report_text(silent)).contains("Nothing is transmitted"));
        QCOMPARE(format_life(0.5), "12 hours");
        QCOMPARE(format_life(1096), "3.0 years");
        QCOMPARE(format_power(38.2e-6), "38 µW");
        QCOMPARE(format_power(0.99999e-3), "1.0 mW");
    }
};

QTEST_GUILESS_MAIN(EnergyTest)
#include "energy_test.moc"
