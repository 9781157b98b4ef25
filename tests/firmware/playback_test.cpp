// The reported figures, from exports that are given nothing but raw rows.
#include "experiment/file.h"
#include "firmware/compiled_network.h"
#include "firmware/hapt_files.h"

#include <algorithm>
#include <array>
#include <cmath>

using namespace tacet;
using namespace tacet::testing;

namespace {

// Plays the held-out people as firmware would: it reads a row each period, and only the sensors that it has
// asked for. Returns the share of the labelled rows for which the standing answer is right.
double firmware_time_accuracy(const gating::GatingRun& run, const HaptFiles& hapt) {
    const std::array activities{
        "",           "WALKING",      "WALKING_UPSTAIRS", "WALKING_DOWNSTAIRS", "SITTING",
        "STANDING",   "LAYING",       "STAND_TO_SIT",     "SIT_TO_STAND",       "SIT_TO_LIE",
        "LIE_TO_SIT", "STAND_TO_LIE", "LIE_TO_STAND"};
    const InputSpec& input = run.model.input;
    const CompiledNetwork network(run.model);
    double labelled = 0;
    double right = 0;
    for (const HaptFiles::Recording& recording : hapt.recordings) {
        if (std::ranges::count(run.data.test_groups.value(), recording.user) == 0) {
            continue;
        }
        network.restart();
        std::optional<int> standing;
        for (std::size_t row = 0, taken = 0; row < recording.rows.size(); ++row) {
            const bool due =
                0.02 * static_cast<double>(row) > input.row_seconds * static_cast<double>(taken) - 1e-6;
            taken += due ? 1 : 0;
            for (int device = 0; due && device < std::ssize(input.devices); ++device) {
                const DeviceInput& wiring = input.devices[device];
                std::vector<std::int32_t> readings(wiring.channels.size(), INT32_MAX);
                for (int bit = 0; const SensorInput& sensor : wiring.sensors()) {
                    const bool runs = (network.devices[device].sensors() >> bit++ & 1) != 0;
                    for (const int index : runs ? sensor.channels : std::vector<int>()) {
                        const Channel& channel = wiring.channels[index];
                        const int column =
                            (channel.name.starts_with("gyro") ? 3 : 0) + channel.name.back() - 'x';
                        readings[index] = channel.reading(recording.rows[row].at(column));
                    }
                }
                network.receive(device, network.step(device, readings.data()));
            }
            if (due && network.devices[0].decided(0) != 0) {
                standing = network.classify();
            }
            if (standing && recording.labels[row] > 0) {
                ++labelled;
                right +=
                    *standing >= 0 && run.model.classes[*standing] == activities.at(recording.labels[row])
                        ? 1
                        : 0;
            }
        }
    }
    return right / labelled;
}

// Trains and exports in `folder`, and returns what the training printed.
QJsonObject train_and_export(const QStringList& command, const QTemporaryDir& folder) {
    const CliResult trained = run_cli(command + QStringList{"--save", "m.tacet", "--json"}, folder.path());
    if (run_cli({"export", "m.tacet", "--out", "out"}, folder.path()).exit_code != 0) {
        qWarning() << trained.err;
    }
    return trained.json();
}

} // namespace

class PlaybackTest : public QObject {
    Q_OBJECT

private slots:
    void raw_rows_of_hapt_reach_the_time_accuracy_data() {
        QTest::addColumn<QString>("command");
        QTest::newRow("own rate") << "gate --lambda 0.01";
        QTest::newRow("12.5 Hz") << "gate --lambda 0.01 --rate 12.5 --window 32 --stride 16";
        QTest::newRow("a sleeping gyroscope") << "gate --one-device --sensor-duty 0.3 --features all";
        QTest::newRow("searched") << "sweep --one-device --sensor bmi270 --battery-days 200";
    }

    void raw_rows_of_hapt_reach_the_time_accuracy() {
        QFETCH(QString, command);
        SKIP_WITHOUT_REAL_DATA();
        static const HaptFiles hapt(6);
        const QTemporaryDir folder;
        const double reported =
            train_and_export((command + " --recipe hapt --steps 200 --encoder features --turn 0").split(' ')
                                 << hapt.folder(),
                             folder)["time_accuracy"]
                .toDouble();
        const Run run = load_experiment(folder.filePath("m.tacet").toStdString()).find_run({});
        const double reached = firmware_time_accuracy(run.gating(), hapt);
        qInfo("reported %.4f, reached %.4f", reported, reached);
        QVERIFY(reported > 0.6 && std::abs(reached - reported) <= 0.005);

        const CliResult verified = run_cli({"verify", "out", "m.tacet", "--json"}, folder.path());
        QVERIFY2(verified.exit_code == 0, qPrintable(verified.err + verified.out));
        QCOMPARE(verified.json()["playback"].toObject()["time_accuracy"].toDouble(), reported);
    }

    void verify_plays_held_out_and_new_recordings_data() {
        QTest::addColumn<QString>("command");
        QTest::addColumn<QString>("figure");
        QTest::newRow("alarms") << "gate demo:falls --event fall --steps 200 --encoder features --turn 0"
                                << "accuracy";
        QTest::newRow("no memory") << "gate demo:body --method hard --lambda 0.02 --split random --steps 100 "
                                      "--encoder features --turn 0"
                                   << "accuracy";
        QTest::newRow("federated") << "federate demo:body --learners 2" << "test_accuracy";
    }

    void verify_plays_held_out_and_new_recordings() {
        QFETCH(QString, command);
        QFETCH(QString, figure);
        const QTemporaryDir folder;
        const QJsonObject reported = train_and_export(command.split(' '), folder);
        const CliResult held_out = run_cli({"verify", "out", "m.tacet", "--json"}, folder.path());
        QVERIFY2(held_out.exit_code == 0, qPrintable(held_out.err + held_out.out));
        QCOMPARE(held_out.json()["playback"].toObject()["accuracy"].toDouble(), reported[figure].toDouble());

        const QString data = command.section(' ', 1, 1);
        const QJsonObject predicted = run_cli({"predict", "m.tacet", data, "--json"}, folder.path()).json();
        const QJsonObject played = run_cli({"verify", "out", "m.tacet", data, "--json"}, folder.path())
                                       .json()["playback"]
                                       .toObject();
        QCOMPARE(played["mismatches"], 0);
        QCOMPARE(played["accuracy"], predicted["accuracy"]);
        QCOMPARE(played["alarms"].toInt(), predicted["alarms"].toArray().size());
        QCOMPARE(played["alarms"].toInt() > 0, command.contains("--event"));
    }

    void verify_notices_wrong_firmware_and_another_model() {
        const QTemporaryDir folder;
        const QStringList training =
            QString("gate demo:board --steps 100 --encoder features --turn 0").split(' ');
        train_and_export(training, folder);

        const std::string path = folder.filePath("out/src/m_board.h").toStdString();
        write_file(path, read_file(path).replace("    return (uint32_t)(", "    return 2U & (uint32_t)("));
        const CliResult wrong = run_cli({"verify", "out", "m.tacet", "--json"}, folder.path());
        QCOMPARE(wrong.exit_code, 1);
        QVERIFY(wrong.json()["playback"].toObject()["mismatches"].toInt() > 0 &&
                !wrong.json()["passed"].toBool());

        run_cli(training + QStringList{"--seed", "2", "--save", "m.tacet"}, folder.path());
        const CliResult other = run_cli({"verify", "out", "m.tacet"}, folder.path());
        QVERIFY(other.exit_code == 2 && other.err.contains("another model"));
    }
};

QTEST_GUILESS_MAIN(PlaybackTest)
#include "playback_test.moc"
