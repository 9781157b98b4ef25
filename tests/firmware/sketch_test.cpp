// Whole sketches on a simulated Uno with an MPU-6050, and the sensor code of the other boards.
#include "data/samples/new_data.h"
#include "energy/runs.h"
#include "experiment/file.h"
#include "firmware/export/boards.h"
#include "firmware/hapt_files.h"
#include "firmware/sketch_runner.h"
#include "gating/model/replay.h"
#include "gating/random_model.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

using namespace tacet;
using namespace tacet::firmware;
using namespace tacet::testing;

namespace {

// What the desktop and the sketch make of one recording.
struct Comparison {
    QString problem;
    QStringList predicted;
    QStringList printed;
    UnoRun run;
    energy::DeviceEstimate estimate;
    double sensor_microamperes = 0;
};

// `rows` are in the data's units, of which a gyroscope's is `degrees` a second. Both sides get them as the
// sensor rounds them.
Comparison compare_with_uno(const QDir& folder, std::vector<SixValues> rows, double hertz, double degrees) {
    const Run saved = load_experiment(folder.filePath("m.tacet").toStdString()).find_run({});
    const gating::GatedModel& model = saved.gating().model;
    std::string sensor;
    std::string table = "acc_x,acc_y,acc_z,gyro_x,gyro_y,gyro_z\n";
    for (SixValues& row : rows) {
        for (int column = 0; column < 6; ++column) {
            const double counts = column < 3 ? 2048 : 16.4 * degrees;
            row[column] = std::round(row[column] * counts) / counts;
            sensor += fmt::format("{} ", row[column] * (column < 3 ? 1 : degrees));
        }
        table += fmt::format("{}\n", fmt::join(row, ","));
    }
    write_file(folder.filePath("sensor.txt").toStdString(), QByteArray::fromStdString(sensor));
    write_file(folder.filePath("rows.csv").toStdString(), QByteArray::fromStdString(table));

    Comparison result;
    const QJsonObject recipe{{"row-seconds", 1 / hertz}};
    const CliResult predicted =
        run_cli({"predict", "m.tacet", "rows.csv", "--json", "--recipe", QJsonDocument(recipe).toJson()},
                folder.path());
    result.predicted = predicted.json()["predictions"].toVariant().toStringList();
    const CliResult exported =
        run_cli({"export", "m.tacet", "--board", "uno-mpu6050", "--out", "out"}, folder.path());
    if (predicted.exit_code != 0 || exported.exit_code != 0 || !exported.err.isEmpty()) {
        return {predicted.err + exported.err};
    }
    const UnoSketch uno(folder.filePath("out"), "Device");
    result.problem = uno.problem;
    result.run = uno.run({.sensor_rows = folder.filePath("sensor.txt"), .sensor_hz = hertz});
    result.printed =
        result.run.lines.filter("answer ").replaceInStrings("answer ", "").mid(0, result.predicted.size());

    gating::Runner runner(model);
    gating::Trace trace;
    read_samples({folder.filePath("rows.csv").toStdString(), recipe}, model.input, model.classes, {},
                 {.remembers = true, .see_readings = [&](std::span<const std::int32_t> readings) {
                      runner.predict(model.input.features(readings), runner.facts(readings));
                      trace.add(runner);
                  }});
    result.estimate =
        energy::estimate(model, gating::usage_of(model, trace), {}, saved.energy).network.devices.front();
    result.sensor_microamperes = 1e6 * result.estimate.power.sensing / saved.energy.hardware().volts;
    return result;
}

void verify_agreement(const Comparison& result) {
    QVERIFY2(result.problem.isEmpty(), qPrintable(result.problem));
    QVERIFY(QSet(result.predicted.begin(), result.predicted.end()).size() >= 3);
    QCOMPARE(result.printed, result.predicted);
    bool close = true;
    for (const auto& [name, measured, estimated] :
         {std::tuple{"awake", result.run.awake, result.estimate.busy_share},
          {"accelerometer", result.run.accelerometer, result.estimate.sensors[0].duty},
          {"gyroscope", result.run.gyroscope, result.estimate.sensors[1].duty},
          {"sensor's microamperes", result.run.sensor_microamperes, result.sensor_microamperes}}) {
        qInfo("%s: measured %.4f, estimated %.4f", name, measured, estimated);
        close = close && std::abs(measured - estimated) <= 0.2 * estimated;
    }
    QVERIFY(close);
}

QStringList for_uno(const QString& options) {
    return (options + " --radio uno --sensor mpu6050 --steps 200 --encoder features --turn 0 --save m.tacet")
        .split(' ');
}

gating::GatingRun board_run(const std::string& accelerometer, const std::string& gyroscope) {
    gating::GatingRun run{.model = random_board(1, 8, 8), .transmit_rates = {0}};
    for (int index = 0; Channel & channel : run.model.input.devices[0].channels) {
        const std::string& unit = index < 3 ? accelerometer : gyroscope;
        channel.name = fmt::format("{}{}", index < 3 ? 'a' : 'g', "xyz"[index % 3]);
        channel.unit = unit.empty() ? std::nullopt : std::optional(unit);
        channel.decimals = 3;
        ++index;
    }
    return run;
}

// The readings that the Uno's sketch makes of one count of its sensor.
double readings_a_count(const Bundle& bundle, int channel) {
    const QRegularExpressionMatch match =
        QRegularExpression(
            QString(R"(readings\[%1\] = reading_of\(counts\[\d\], (\d+)U, (\d+)UL)").arg(channel))
            .match(QString::fromStdString(bundle.files.at("examples/Device/Device.ino")));
    return match.captured(1).toDouble() + std::ldexp(match.captured(2).toDouble(), -32);
}

} // namespace

class SketchTest : public QObject {
    Q_OBJECT

private slots:
    void an_uno_gives_predicts_answers_at_the_estimated_cost_data() {
        QTest::addColumn<QString>("options");
        QTest::newRow("in doubt") << "--sensor-duty 0.3";
        QTest::newRow("gaps") << "--window 15 --stride 45 --sensor-duty 1";
        QTest::newRow("means") << "--rate 12.5 --downsample average --window 12 --sensor-duty 0.3";
    }

    void an_uno_gives_predicts_answers_at_the_estimated_cost() {
        QFETCH(QString, options);
        NEED_PACKAGES(sketch_packages());
        const QTemporaryDir folder;
        const CliResult trained = run_cli(for_uno("gate demo:board " + options), folder.path());
        QVERIFY2(trained.exit_code == 0, qPrintable(trained.err));
        const Dataset data = load("demo:board");
        std::vector<SixValues> rows;
        for (const int sample : std::span(data.test).first(120)) {
            const Example example = data.example(sample);
            for (std::size_t at = 0; at < example.readings.size(); ++at) {
                (at % 6 == 0 ? rows.emplace_back() : rows.back())[at % 6] =
                    data.input.devices[0].channels[at % 6].value_of(example.readings[at]);
            }
        }
        verify_agreement(compare_with_uno(folder.path(), rows, 25, 1));
    }

    // At 50 Hz, the step that ends a sample outlasts a row.
    void an_uno_plays_a_held_out_person() {
        SKIP_WITHOUT_REAL_DATA();
        NEED_PACKAGES(sketch_packages());
        const HaptFiles hapt(5);
        const QTemporaryDir folder;
        const CliResult trained = run_cli(
            for_uno(
                "gate --recipe hapt --one-device --window 64 --stride 64 --hold-out user05 --sensor-duty 0.3 "
                "--hidden 24 --message-values 12 --device-hidden 12")
                << hapt.folder(),
            folder.path());
        QVERIFY2(trained.exit_code == 0, qPrintable(trained.err));
        const std::vector<SixValues>& rows = hapt.recordings.back().rows;
        verify_agreement(compare_with_uno(folder.path(), {rows.begin(), rows.begin() + 10'000}, 50,
                                          180 / std::numbers::pi));
        QVERIFY(
            read_file(folder.filePath("out/examples/Device/Device.ino").toStdString()).contains("backlog"));

        // With no sensor on the bus, it says so and answers nothing else.
        const QStringList alone = UnoSketch(folder.filePath("out"), "Device").run({.seconds = 3}).lines;
        QCOMPARE(alone.value(0), "The sensor does not answer.");
        QCOMPARE(alone.filter("answer "), QStringList(2, "answer unknown"));
    }

    void counts_are_converted_to_the_recorded_unit() {
        const auto bundle = [](const gating::GatingRun& run, const char* units) {
            return make_bundle(run, {.board = "uno-mpu6050", .units = units});
        };
        const Bundle metric = bundle(board_run("m/s²", "rad/s"), "");
        QVERIFY(metric.warnings.empty());
        QVERIFY(std::abs(readings_a_count(metric, 2) - 9806.65 / 2048) < 1e-6);
        QVERIFY(std::abs(readings_a_count(metric, 3) - 1000 * std::numbers::pi / 180 / 16.4) < 1e-6);
        QCOMPARE(readings_a_count(bundle(board_run("g", "°/s"), "0.5 mg"), 0), 2e6 / 2048);

        gating::GatingRun guessed = board_run("", "dps");
        VERIFY_REFUSED(bundle(guessed, ""), "--units");
        VERIFY_REFUSED(bundle(guessed, "g, furlongs"), "does not give the units");
        guessed.model.input.devices[0].channels[2].offset = 9700;
        QCOMPARE(bundle(guessed, "").warnings,
                 std::vector<std::string>{
                     "The accelerometer's columns are taken to be in m/s2. If they are not, give --units."});
        guessed.model.input.devices[0].axes.reset();
        VERIFY_REFUSED(bundle(guessed, ""), "--axes");
    }

    void a_model_too_large_for_an_uno_is_named() {
        gating::GatingRun run = board_run("g", "deg/s");
        run.model.classes.front() = std::string(1000, 'x');
        const std::vector<std::string> warnings = make_bundle(run, {.board = "uno-mpu6050"}).warnings;
        QVERIFY(warnings.size() == 1 && warnings[0].starts_with("The sketch may need"));
    }

    void the_helper_converts_as_the_desktop_does() {
        gating::GatingRun run = board_run("g", "*/ rad/s");
        std::vector<Channel>& channels = run.model.input.devices[0].channels;
        channels[1].decimals = -2;
        channels[4].origin = -1e9;
        std::string source = "#include \"model_board.h\"\n#include <math.h>\nint main(void) { return "
                             "model_board_reading(0, NAN) != TACET_MISSING";
        for (std::size_t index = 0; index < channels.size(); ++index) {
            for (const double value : {0.0, 0.0126, -0.0124, 951.0, -999'999'999.25, 1e30, -1e30}) {
                source += fmt::format("\n|| model_board_reading({}, {:#}) != {}", index, value,
                                      channels[index].reading(value));
            }
        }
        const Exported exported(make_bundle(run, {}));
        write_file(exported.scratch("main.c").toStdString(), QByteArray::fromStdString(source + "; }\n"));
        VERIFY_RAN(QStringList({"cc", "-I" + exported.file("src"), "-o", exported.scratch("main"),
                                exported.scratch("main.c")}) +
                   strict_flags());
        VERIFY_RAN(QStringList{exported.scratch("main")});
    }

    void boards_that_were_never_built_say_so_and_a_still_board_sleeps_through_samples() {
        gating::GatingRun run = board_run("g", "deg/s");
        run.model.sensing = {gating::SensingRule::never, 0, 0, 1, 1'000'000};
        for (const Board& board : boards()) {
            const Bundle bundle = make_bundle(run, {.board = board.name});
            const QString sketch = QString::fromStdString(bundle.files.at("examples/Device/Device.ino"));
            const QString warnings = QString::fromStdString(join(bundle.warnings, " "));
            QCOMPARE(sketch.contains("NOT BUILT"), board.name != "uno-mpu6050");
            QCOMPARE(warnings.contains("NOT BUILT"), board.name != "uno-mpu6050");
            QCOMPARE(sketch.contains("model_board_rest("), !warnings.contains("detects motion by itself"));
        }
        NEED_PACKAGES(sketch_packages());
        const Exported generic(make_bundle(run, {}));
        const UnoSketch uno(generic.file(""), "Device");
        QVERIFY2(uno.problem.isEmpty(), qPrintable(uno.problem));
        QCOMPARE(uno.run({.seconds = 3.5}).lines.filter("answer ").size(), 10);
    }
};

QTEST_GUILESS_MAIN(SketchTest)
#include "sketch_test.moc"
