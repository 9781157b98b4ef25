// Time accuracy, events, alarms and unknown answers, against counts made row by row.
#include "data/samples/class_scores.h"
#include "data/source.h"
#include "gating/decision/alarms.h"
#include "gating/decision/sensitivity.h"
#include "gating/decision/tuning.h"
#include "gating/run.h"
#include "support/files.h"
#include "support/random.h"
#include "testing.h"

#include <QJsonArray>
#include <QTemporaryDir>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

using namespace tacet;
using namespace tacet::gating;
using namespace tacet::testing;

namespace {

// One recording of ten rows a second, with an answer at every `stride`th row from row `length - 1` on.
LabelTrack track_of(const std::vector<int>& rows, int length, int stride) {
    InputSpec input;
    input.window_length = length;
    input.window_stride = stride;
    LabelTrack track(input, 0.1);
    for (int row = 0; row < std::ssize(rows); ++row) {
        if (row + 1 >= length && (row + 1 - length) % stride == 0) {
            track.add_answer();
        }
        track.add_rows(rows[row], 1);
    }
    return track;
}

// An hour with a fall of one second in every minute.
std::vector<int> hour_of_falls() {
    std::vector<int> rows(36'000);
    for (int row = 0; row < std::ssize(rows); ++row) {
        rows[row] = row % 600 / 10 == 30 ? 1 : 0;
    }
    return rows;
}

std::vector<int> starts_of(const Alarm& alarm, const std::vector<int>& leads) {
    const tacet_alarm rule = alarm.descriptor();
    tacet_alarm_state state{};
    std::vector<int> starts;
    for (int place = 0; place < std::ssize(leads); ++place) {
        if (tacet_alarm_step(&rule, &state, static_cast<std::int16_t>(leads[place])) != 0) {
            starts.push_back(place);
        }
    }
    return starts;
}

// The people from `first` up to `end` each fall 20 times, and knock their wrist more often.
std::string falls_log(int first, int end) {
    std::string text = "person,seconds,wrist_a,wrist_b,hip_a,hip_b,label\n";
    for (int person = first; person < end; ++person) {
        Random random(person);
        for (int row = 0; row < 4000; ++row) {
            const bool falls = row % 200 / 5 == 20;
            const bool knocks = row % 70 < 4;
            text += fmt::format("p{},{:.1f}", person, 0.2 * row);
            for (int channel = 0; channel < 4; ++channel) {
                text += fmt::format(",{}", std::lround(100 * random.normal()) +
                                               (falls || (knocks && channel < 2) ? 200 : 0));
            }
            text += falls ? ",fall\n" : ",rest\n";
        }
    }
    return text;
}

// People move a board in three ways, each `strong` along one axis and `weak` along the others.
std::string gesture_log(int people, double strong = 4, double weak = 1) {
    Random random(people);
    std::string text = "person,seconds,ax,ay,az,gesture\n";
    for (int person = 0; person < people; ++person) {
        const double vigour = 0.8 + 0.4 * random.uniform();
        for (int row = 0; row < 1800; ++row) {
            const int gesture = (row / 150 + person) % 3;
            text += fmt::format("p{},{:.2f}", person, 0.02 * row);
            for (int axis = 0; axis < 3; ++axis) {
                const double swing = vigour * (axis == gesture ? strong : weak) * std::sin(0.5 * row + axis);
                text += fmt::format(",{:.2f}", (axis == 2 ? 9.8 : 0) + swing + 0.05 * random.normal());
            }
            text += fmt::format(",{}\n", std::array{"flex", "punch", "wave"}[gesture]);
        }
    }
    return text;
}

} // namespace

class DecisionTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    CliResult run(const QString& words) const { return run_cli(words.split(' '), folder_.path()); }

    std::string add_file(const QString& name, const std::string& text) const {
        std::string path = folder_.filePath(name).toStdString();
        write_file(path, QByteArray::fromStdString(text));
        return path;
    }

private slots:
    void time_accuracy_equals_a_count_of_rows() {
        Random random(1);
        for (int trial = 0; trial < 200; ++trial) {
            const int length = 1 + static_cast<int>(random.below(9));
            const int stride = 1 + static_cast<int>(random.below(20));
            std::vector<int> rows;
            while (rows.size() < 200) {
                const int label = static_cast<int>(random.below(4)) - 1;
                rows.insert(rows.end(), 1 + random.below(15), label);
            }
            const LabelTrack track = track_of(rows, length, stride);
            std::vector<int> answers(track.answer_rows.size());
            std::ranges::generate(answers, [&] { return static_cast<int>(random.below(4)) - 1; });
            double right = 0;
            double labelled = 0;
            for (int row = length - 1; row < std::ssize(rows); ++row) {
                labelled += rows[row] >= 0 ? 1 : 0;
                right += rows[row] >= 0 && answers[(row + 1 - length) / stride] == rows[row] ? 1 : 0;
            }
            const StreamScores scores = score_stream(track, answers, {"a", "b", "c"});
            QCOMPARE(scores.time_accuracy.value_or(-1), right / labelled);
            QCOMPARE(scores.hours, labelled / 36'000);
            QCOMPARE(scores.leads(), stride > length);
        }
    }

    void events_come_from_rows_and_an_alarm_is_one_moment() {
        for (const int stride : {5, 50, 1000}) {
            const LabelTrack track = track_of(hour_of_falls(), 400, stride);
            const EventScores always_on =
                score_stream(track, std::vector(track.answer_rows.size(), 1), {"rest", "fall"}).rare.at(0);
            QCOMPARE(always_on.events, 60);
            QCOMPARE(always_on.found, 0);
            QCOMPARE(always_on.false_alarms, 1);
        }
        std::vector<int> rows = hour_of_falls();
        rows[5000] = -1;
        const LabelTrack track = track_of(rows, 1, 1);
        // The falls begin at rows 300, 900, 1500 and 2100.
        const std::vector alarms{280, 305, 879, 929, 1530, 2105, 5000};
        const EventScores scores = EventCounter(track, 1).count(alarms);
        QCOMPARE(scores.found, 3);
        QCOMPARE(scores.false_alarms, 2);
        QCOMPARE(scores.delay_seconds.value_or(0), 0.5);
        QCOMPARE(scores.longest_delay_seconds.value_or(0), 2.9);
        const EventScores hurried = EventCounter(track, 1, 0.5).count(alarms);
        QCOMPARE(hurried.found, 2);
        QCOMPARE(hurried.false_alarms, 2);
    }

    void intervals_match_the_tables() {
        const auto near = [](Range range, double low, double high) {
            return std::abs(range.minimum - low) < 1e-3 && std::abs(range.maximum - high) < 1e-3;
        };
        QVERIFY(near(share_interval(5, 10), 0.187, 0.813));
        QVERIFY(near(share_interval(10, 10), std::pow(0.025, 0.1), 1));
        QVERIFY(near(share_interval(5000, 10'000), 0.490, 0.510));
        QVERIFY(near(count_interval(0), 0, -std::log(0.025)));
        QVERIFY(near(count_interval(10), 4.795, 18.390));
        const StreamScores brief{.hours = 0.5,
                                 .rare = {{.name = "fall", .events = 3, .found = 3, .limit = 1}}};
        QVERIFY(QString::fromStdString(brief.text()).contains("only that it is under 7.38"));
    }

    void the_majority_is_beaten_by_recording_and_not_by_sample() {
        // Six recordings of 500 samples hold one class each, and the model gets four of them right.
        std::vector<int> labels;
        std::vector<int> answers;
        std::vector<int> recordings;
        for (int recording = 0; recording < 6; ++recording) {
            labels.insert(labels.end(), 500, recording % 2);
            answers.insert(answers.end(), 500, recording < 4 ? recording % 2 : 1 - recording % 2);
            recordings.insert(recordings.end(), 500, recording);
        }
        const std::vector confusion{1000, 500, 500, 1000};
        QVERIFY(!ClassScores({"a", "b"}, confusion).no_better_than_majority);
        QVERIFY(ClassScores({"a", "b"}, confusion, {}, beats_majority(labels, answers, {}, recordings))
                    .no_better_than_majority);

        // The same accuracy counts if every one of six people shows it.
        for (int sample = 0; sample < std::ssize(labels); ++sample) {
            labels[sample] = sample / 50 % 2;
            answers[sample] = sample % 3 > 0 ? labels[sample] : 1 - labels[sample];
        }
        QVERIFY(beats_majority(labels, answers, recordings, recordings));
    }

    void an_alarm_obeys_its_four_settings() {
        const std::vector leads{11, 10, 11, 11, 6, 11, 11, 5, 11, 11, 11, 11, TACET_DECISION_NO_LEAD, 11, 11};
        QCOMPARE(starts_of({.threshold = 10, .release = 0}, leads), (std::vector{0, 2, 5, 8}));
        QCOMPARE(starts_of({.threshold = 10, .release = 5}, leads), (std::vector{0, 8}));
        QCOMPARE(starts_of({.threshold = 10, .samples = 2, .release = 5}, leads), (std::vector{3, 9}));
        QCOMPARE(starts_of({.threshold = 10, .samples = 2, .release = 5, .quiet = 3}, leads),
                 (std::vector{3, 11}));
    }

    void tuning_keeps_the_limit_on_new_samples() {
        // Falls lead by 3 for a second. Single spikes lead by more, so no threshold alone would do.
        const std::vector<int> rows = hour_of_falls();
        const LabelTrack track = track_of(rows, 1, 2);
        const auto leads_of = [&](int seed) {
            Random random(seed);
            std::vector<std::int16_t> scores;
            for (const std::int64_t row : track.answer_rows) {
                const double mean = rows[row] == 1 ? 3 : random.below(100) == 0 ? 5 : -4;
                scores.insert(scores.end(),
                              {0, static_cast<std::int16_t>(score_of_a_nat * (mean + random.normal()))});
            }
            return Leads(track, std::vector(track.answer_rows.size(), 0), scores, 1, {});
        };
        const Alarm alarm = best_alarm(std::vector{leads_of(1), leads_of(2)}, 1, 1, 0.2);
        const EventScores scores = leads_of(3).count(alarm);
        QVERIFY(alarm.samples > 1 && scores.found >= 57 && scores.false_alarms <= 3);
        QVERIFY(leads_of(3).count({.label = 1}).false_alarms > 100);
    }

    void sensitivity_needs_no_training() {
        const Dataset data = make_dataset(read_table({"demo:falls"}), 1);
        GatingSettings settings{.lambda = 0.01, .steps = 150};
        settings.alarms = {.events = {"Fall"}, .false_alarms = 2};
        const GatingRun first = train(data, settings, 0);
        settings.alarms.sensitivity = 1.5;
        GatingRun moved = with_sensitivity(first, data, settings, 0).value_or(first);
        const GatingRun trained = train(data, settings, 0);
        moved.train_seconds = trained.train_seconds;
        QCOMPARE(to_json(moved), to_json(trained));

        const EventScores before = first.stream.value_or(StreamScores()).rare.at(0);
        const EventScores after = moved.stream.value_or(StreamScores()).rare.at(0);
        const std::vector<OperatingPoint> curve = before.curve.value_or(std::vector<OperatingPoint>());
        const auto point = std::ranges::find(curve, 1.5, &OperatingPoint::sensitivity);
        QVERIFY(point != curve.end() && point->found == after.found &&
                point->false_alarms == after.false_alarms);
        QVERIFY(after.false_alarms > before.false_alarms);
        settings.bits = 4;
        QVERIFY(!with_sensitivity(first, data, settings, 0));
        settings.alarms.events = {"trip"};
        VERIFY_REFUSED(train(data, settings, 0), "fall, normal");
        settings.alarms.events = {"positive"};
        VERIFY_REFUSED(train(make_dataset(read_table({"demo:gaussians-a"}), 1), settings, 0), "by the hour");
    }

    void a_c_program_raises_the_same_alarms_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<QStringList>("flags");
        QTest::newRow("network") << "" << QStringList();
        QTest::newRow("board") << " --one-device" << QStringList{"-DBOARD"};
    }

    void a_c_program_raises_the_same_alarms() {
        QFETCH(QString, options);
        QFETCH(QStringList, flags);
        add_file("falls.csv", falls_log(0, 6));
        const std::string held_out = add_file("held.csv", falls_log(5, 6));
        const QJsonObject reported = run("gate falls.csv --group person --hold-out p5 --window 4 --stride 2 "
                                         "--event fall --false-alarms 30 "
                                         "--sensitivity 1 --steps 150 --json --save falls.tacet" +
                                         options)
                                         .json()
                                         .value("events")["fall"]
                                         .toObject();
        const QString name = QTest::currentDataTag();
        QCOMPARE(run("export falls.tacet --name falls --out " + name).exit_code, 0);
        const QString program = folder_.filePath(name + "/play");
        QCOMPARE(QProcess::execute("cc", flags << "-std=c99" << "-I" + folder_.filePath(name + "/src") << "-o"
                                               << program << TACET_SOURCE_DIR "/tests/alarms/play_alarms.c"),
                 0);
        const auto play = [&](const QStringList& more) {
            QProcess process;
            process.setStandardInputFile(QString::fromStdString(held_out));
            process.start(program, more);
            process.waitForFinished();
            std::vector<int> rows;
            for (const QString& row : QString(process.readAll()).split('\n', Qt::SkipEmptyParts)) {
                rows.push_back(row.toInt());
            }
            return rows;
        };
        const std::vector<int> alarms = play({});

        // Rows come five a second, and a fall takes rows 100 to 104 of every 200.
        std::set<int> found;
        int false_alarms = 0;
        for (const int row : alarms) {
            if (row % 200 >= 90 && row % 200 < 115) {
                found.insert(row / 200);
            } else {
                ++false_alarms;
            }
        }
        QVERIFY(found.size() > 10);
        QCOMPARE(reported["events"].toInt(), 20);
        QCOMPARE(reported["found"].toInt(), std::ssize(found));
        QCOMPARE(reported["false_alarms"].toInt(), false_alarms);
        QVERIFY(play({"32767"}).empty());

        std::vector<int> predicted;
        const QStringList lines = run("predict falls.tacet held.csv").out.split('\n', Qt::SkipEmptyParts);
        const auto column = lines.value(0).split(',').indexOf("alarm");
        for (int sample = 0; sample + 1 < lines.size(); ++sample) {
            if (lines[sample + 1].split(',').value(column) == "fall") {
                predicted.push_back(3 + 2 * sample);
            }
        }
        QCOMPARE(predicted, alarms);
    }

    void spliced_recordings_change_class_within_seconds() {
        Random random(2);
        std::string text = "take,seconds,a,b,label\n";
        for (int take = 0; take < 24; ++take) {
            for (int row = 0; row < 400; ++row) {
                text += fmt::format("t{},{:.2f},{:.2f},{:.2f},c{}\n", take, 0.05 * row,
                                    10 * (take % 3) + random.normal(), random.normal(), take % 3);
            }
        }
        add_file("takes.csv", text);
        const QJsonObject json =
            run("gate takes.csv --group take --window 20 --stride 10 --steps 150 --json").json();
        QVERIFY(json["class_changes"].toInt() > 0);
        QVERIFY(json["delay_seconds"].toDouble() > 0 && json["delay_seconds"].toDouble() < 3);
    }

    void a_still_board_is_no_gesture() {
        add_file("gestures.csv", gesture_log(9));
        add_file("still.csv", gesture_log(1, 0, 0));
        add_file("shaken.csv", gesture_log(1, 4, 4));
        const QString gate = "gate gestures.csv --group person --window 25 --stride 25 --steps 150 --json ";
        const double accuracy = run(gate + "--save gestures.tacet").json()["accuracy"].toDouble();
        const double without = run(gate + "--unknown off --save plain.tacet").json()["accuracy"].toDouble();
        QVERIFY2(without > 0.9 && accuracy > without - 0.005,
                 fmt::format("{} and {}", accuracy, without).c_str());
        QCOMPARE(run("predict gestures.tacet still.csv").out.count("unknown"), 1800 / 25);
        // A still board also looks like a stuck sensor, but a shaken one passes the sensor's checks.
        QCOMPARE(run("predict gestures.tacet shaken.csv").out.count("unknown"), 1800 / 25);
        QCOMPARE(run("predict plain.tacet shaken.csv").out.count("unknown"), 0);
    }
};

QTEST_GUILESS_MAIN(DecisionTest)
#include "decision_test.moc"
