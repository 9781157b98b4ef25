// The sampling rate, and the search for a design that meets a battery life.
#include "testing.h"

#include "data/recipe.h"
#include "experiment/design/design_space.h"
#include "experiment/design/sampling_rate.h"
#include "firmware/export/export.h"
#include "firmware/export/footprint.h"
#include "support/files.h"
#include "support/random.h"

#include <QTemporaryDir>

using namespace tacet;
using namespace tacet::testing;

namespace {

// Six people at 32 Hz. An accelerometer and a gyroscope both swing harder with each of three activities.
QByteArray simulated_log() {
    Random random(3);
    std::string text = "person,acc_x,acc_y,gyro_x,gyro_y,activity\n";
    for (int person = 0; person < 6; ++person) {
        for (int row = 0; row < 4608; ++row) {
            const int activity = (row / 768 + person) % 3;
            text += fmt::format("p{}", person);
            for (int channel = 0; channel < 4; ++channel) {
                text += fmt::format(",{:.2f}",
                                    (1 + activity) * std::sin(0.3 * row + channel) + 0.3 * random.normal());
            }
            text += fmt::format(",a{}\n", activity);
        }
    }
    return QByteArray::fromStdString(text);
}

// People rest, and stumble for a second in every sixteen. Only the channels from `first` on show it, two of
// them.
QByteArray stumbles_log(int first) {
    Random random(4);
    std::string text = "person,acc_x,acc_y,gyro_x,gyro_y,activity\n";
    for (int row = 0; row < 6 * 6144; ++row) {
        const bool stumbles = (row + row / 512 * 37 % 200) % 512 / 32 == 8;
        const int activity = row / 3072 % 2;
        text += fmt::format("p{}", row / 6144);
        for (int channel = 0; channel < 4; ++channel) {
            const bool shows = stumbles && channel / 2 == first / 2;
            text += fmt::format(",{:.2f}", 3 * activity + (shows ? 10 : 0) + 0.3 * random.normal());
        }
        text += stumbles ? ",stumble\n" : fmt::format(",a{}\n", activity);
    }
    return QByteArray::fromStdString(text);
}

} // namespace

class DesignTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    Setup setup_;
    Dataset data_;

    CliResult cli(const QString& command, const QStringList& options, const QString& file = "log.csv") const {
        return run_cli(QStringList{command, folder_.filePath(file), "--label", "activity", "--group",
                                   "person", "--row-seconds", "0.03125", "--window", "32", "--stride", "16",
                                   "--features", "mean,deviation", "--json"} +
                       options);
    }

    TargetAnswer search(const Target& target, int threads = 0) const {
        return meet_target(RunKind::gating, setup_, data_, target, threads);
    }

private slots:
    void initTestCase() {
        setup_.source = {folder_.filePath("log.csv").toStdString(),
                         {{"label", "activity"},
                          {"group", "person"},
                          {"row-seconds", 1 / 32.0},
                          {"window", 32},
                          {"stride", 16},
                          {"features", QJsonArray{"mean", "deviation"}}}};
        setup_.gating.steps = 100;
        write_file(setup_.source.path, simulated_log());
        data_ = make_dataset(read_table(setup_.source), 1);
    }

    void a_lower_sampling_rate_trains_on_resampled_rows_data() {
        QTest::addColumn<QStringList>("command");
        QTest::newRow("gate") << QStringList{"gate", "--method", "base", "--steps", "200"};
        QTest::newRow("federate") << QStringList{"federate", "--learners", "2"};
    }

    void a_lower_sampling_rate_trains_on_resampled_rows() {
        QFETCH(QStringList, command);
        const auto at = [&](const char* hz) {
            return cli(command[0], command.mid(1) + QStringList{"--sampling-rate", hz});
        };
        const QJsonObject half = at("16").json();
        QCOMPARE(half["energy"]["sampling_hz"].toDouble(), 16.0);
        QVERIFY(half["balanced_accuracy"].toDouble() > 0.9);
        const CliResult faster = at("64");
        QCOMPARE(faster.exit_code, 2);
        QVERIFY2(faster.err.contains("recorded at 32 Hz"), qPrintable(faster.err));
        QVERIFY(cli(command[0], {"--sensor", "knee=bma400"}).err.contains("knee"));
    }

    void windows_keep_their_seconds() {
        const DataSource slower = at_rate(setup_.source, data_.input, 8);
        const InputSpec input = make_dataset(read_table(slower), 1).input;
        QCOMPARE(input.window_length * input.row_seconds, 1.0);
        QCOMPARE(input.window_stride * input.row_seconds, 0.5);
        QCOMPARE(read_table(at_rate(slower, input, 16)) != nullptr, true);
        VERIFY_REFUSED(read_table(at_rate(slower, input, 64)), "32 Hz");
    }

    void the_answer_meets_the_target_and_its_set_up_gives_it_again() {
        const TargetAnswer answer = search({.amount = 400});
        QVERIFY2(answer.met, answer.sentence.c_str());
        QVERIFY(answer.run.estimate().network.life_days >= 400);
        QVERIFY(answer.run.gating().accuracy > 0.85);
        QCOMPARE(answer.run.input().devices.size(), 1U);
        QVERIFY(answer.run.gating().stream->time_accuracy > 0.85);
        QVERIFY(answer.run.data().test_groups == data_.summary.test_groups);
        QCOMPARE(std::ranges::count(answer.points, true, &DesignPoint::chosen), 1);

        const Setup found = answer.run.applied_to({});
        const Run again = run_method(RunKind::gating, found, make_dataset(read_table(found.source), 1), 1);
        QCOMPARE(to_json(again.gating().model), to_json(answer.run.gating().model));
    }

    void test_labels_choose_nothing() {
        QByteArrayList lines = simulated_log().split('\n');
        for (QByteArray& line : lines) {
            if (std::ranges::count(*data_.summary.test_groups, line.left(2).toStdString()) > 0) {
                line.back() = static_cast<char>('0' + (line.back() - '0' + 1) % 3);
            }
        }
        Setup mislabelled = setup_;
        mislabelled.source.path = folder_.filePath("mislabelled.csv").toStdString();
        mislabelled.source.recipe["hold-out"] = to_json(*data_.summary.test_groups);
        write_file(mislabelled.source.path, lines.join('\n'));
        const Target target{.amount = 200, .longest_delay = 3};
        const TargetAnswer honest = search(target, 1);
        const TargetAnswer misled = meet_target(RunKind::gating, mislabelled,
                                                make_dataset(read_table(mislabelled.source), 1), target, 2);
        QCOMPARE(to_json(misled.run.gating().model), to_json(honest.run.gating().model));
        QVERIFY(honest.met && misled.run.gating().accuracy < 0.2);
        const InputSpec& input = honest.run.input();
        QVERIFY((input.window_length + input.window_stride) * input.row_seconds <= 3);
    }

    void a_target_out_of_reach_is_called_so() {
        const CliResult result = cli("sweep", {"--steps", "100", "--battery-days", "5000"});
        QCOMPARE(result.exit_code, 1);
        QCOMPARE(result.json()["met"], false);
        QVERIFY(search({.amount = 1, .longest_delay = 0.1}).sentence.starts_with("Out of reach"));
    }

    void labels_that_the_readings_do_not_tell_give_no_answer() {
        QByteArray text = "person,acc_x,acc_y,activity\n";
        Random random(5);
        for (int row = 0; row < 6 * 2048; ++row) {
            text += fmt::format("p{},{:.2f},{:.2f},a{}\n", row / 2048, random.normal(), random.normal(),
                                (row / 128 * 7 + row / 2048) % 5 == 0 ? 1 : 0)
                        .c_str();
        }
        write_file(folder_.filePath("noise.csv").toStdString(), text);
        const CliResult result = cli("sweep", {"--steps", "100", "--battery-days", "100"}, "noise.csv");
        QCOMPARE(result.exit_code, 1);
        QCOMPARE(result.json()["met"], false);
        QVERIFY2(result.json()["sentence"].toString().contains("no better than"), qPrintable(result.out));
    }

    // Any one window tells the activity, so only the time between windows can count against a design.
    void a_design_is_not_paid_for_looking_away() {
        Setup board = setup_;
        board.source.recipe["one-device"] = true;
        const TargetAnswer answer = meet_target(
            RunKind::gating, board, make_dataset(read_table(board.source), 1), {.amount = 200}, 1);
        const auto timer = std::ranges::find(answer.points, true, &DesignPoint::timer);
        QVERIFY(answer.met && timer != answer.points.end() && timer->within_target && !timer->chosen);
        const Run rival =
            run_method(RunKind::gating, timer->setup, make_dataset(read_table(timer->setup.source), 1), 1);
        QVERIFY(rival.gating().stream->leads() && rival.gating().accuracy > 0.95 && timer->accuracy < 0.85);
        QVERIFY(answer.run.gating().stream->criterion() > rival.gating().stream->criterion() + 0.1);
    }

    void a_rare_class_is_not_given_up() {
        const auto search_with = [&](int first_channel) {
            write_file(folder_.filePath("stumbles.csv").toStdString(), stumbles_log(first_channel));
            return cli("sweep", {"--steps", "200", "--battery-days", "300"}, "stumbles.csv");
        };
        const CliResult kept = search_with(0);
        const QJsonValue events = kept.json().value("events")["stumble"];
        QCOMPARE(kept.exit_code, 0);
        QVERIFY(events["events"].toInt() >= 24 && events["found"].toInt() >= 0.9 * events["events"].toInt());

        // The battery cannot feed the gyroscope, and the other classes alone would score over 90%.
        const CliResult lost = search_with(2);
        QCOMPARE(lost.exit_code, 1);
        QVERIFY2(lost.json()["sentence"].toString().contains("misses stumble"), qPrintable(lost.out));
    }

    void a_search_for_events_names_each_once() {
        write_file(folder_.filePath("stumbles.csv").toStdString(), stumbles_log(0));
        const QJsonObject result = cli("sweep",
                                       {"--steps", "100", "--battery-days", "300", "--event", "stumble",
                                        "--event", "a1", "--false-alarms", "60"},
                                       "stumbles.csv")
                                       .json();
        QCOMPARE(result["command"].toString().count("--event "), 2);
        QCOMPARE(result["events"]["stumble"]["false_alarms_limit"].toDouble(), 30.0);
        QVERIFY(result["events"]["stumble"]["found"].toInt() >= 22);
    }

    void the_method_that_was_asked_for_is_kept() {
        Setup paper = setup_;
        paper.source.recipe["devices"] =
            Recipe{.devices = {{"left", {"acc_x"}}, {"right", {"acc_y"}}}}.to_json()["devices"];
        paper.gating.method = gating::Method::paper;
        const TargetAnswer answer = meet_target(
            RunKind::gating, paper, make_dataset(read_table(paper.source), 1), {.amount = 200}, 1);
        QCOMPARE(answer.run.gating().method(), gating::Method::paper);
        for (const DesignPoint& point : answer.points) {
            QCOMPARE(point.setup.gating.method, gating::Method::paper);
        }
    }

    void a_chips_memory_rules_designs_out() {
        Setup wide = setup_;
        wide.gating.device_hidden = 1000;
        const auto affordable = [&](const Setup& setup, const std::string& chip) {
            const Target target{.amount = 1, .chip = chip};
            const DesignSpace space(setup, data_, target);
            return space.afford(space.as_given(), {}).has_value();
        };
        QVERIFY(affordable(setup_, "avr") && affordable(wide, "cortex-m4") && !affordable(wide, "avr"));

        const gating::GatingRun run = gating::train(data_, setup_.gating, 1);
        const firmware::Program program = firmware::make_bundle(run, {}).manifest.programs.front();
        QCOMPARE(firmware::device_memory(run.model).table_bytes, program.table_bytes);
        QVERIFY(firmware::device_memory(run.model).ram_bytes >= program.state_bytes);
    }

    void it_shows_its_designs_as_it_goes_and_can_be_stopped() {
        std::atomic<std::size_t> shown = 0;
        const Progress impatient([&](double, std::string_view) { return shown < 2; });
        QVERIFY_THROWS_EXCEPTION(
            Cancelled, meet_target(RunKind::gating, setup_, data_, {.amount = 100}, 1, impatient,
                                   [&](const std::vector<DesignPoint>& points) { shown = points.size(); }));
        QCOMPARE(shown.load(), 2U);
    }

    void a_longer_message_has_a_higher_price() {
        const QStringList uneven{"--device", "one=acc_x", "--device",         "three=acc_y,gyro_x,gyro_y",
                                 "--method", "hard",      "--model",          "uncom",
                                 "--lambda", "0.1",       "--steps",          "50",
                                 "--radio",  "cc2420",    "--price-by-energy"};
        const QJsonObject result = cli("gate", uneven).json();
        const QJsonArray prices = result["settings"]["message-prices"].toArray();
        QCOMPARE(prices.size(), 2);
        QVERIFY(prices[0].toInt() < prices[1].toInt());
    }
};

QTEST_GUILESS_MAIN(DesignTest)
#include "design_test.moc"
