// Boards, takes, label files and watching, without the window.
#include "data/fixtures.h"
#include "experiment/file.h"
#include "fake_port.h"
#include "stream/labelling.h"
#include "stream/recorder.h"
#include "stream/watcher.h"
#include "support/files.h"

#include <QJsonArray>

using namespace tacet;
using namespace tacet::stream;
using namespace tacet::testing;

namespace {

// A board on a script, whose times are those that it is given.
class ScriptedBoard {
public:
    explicit ScriptedBoard(std::vector<std::unique_ptr<Board>>& boards) {
        auto source = std::make_unique<Source>();
        source_ = source.get();
        board_ = boards.emplace_back(std::make_unique<Board>("port", std::move(source))).get();
    }

    Batch print(std::string bytes, double seconds) const {
        source_->next = {std::move(bytes), seconds};
        return board_->poll().value();
    }

    Board* operator->() const { return board_; }

private:
    struct Source : ByteSource {
        Arrival next;
        std::optional<Arrival> take() override { return std::exchange(next, {}); }
    };

    Source* source_;
    Board* board_;
};

const double script_start = steady_seconds() + 1e4;
const std::string sensor_names = "ax,ay,az,gx,gy,gz";

// Each gesture lasts 8 s.
std::string session(double hertz, int seconds, bool labelled, int seed = 1) {
    Random random(seed);
    std::string text = "time_ms," + sensor_names + (labelled ? ",label\n" : "\n");
    for (int row = 0; row < hertz * seconds; ++row) {
        const int gesture = static_cast<int>(row / hertz) / 8 % 3;
        text += fmt::format("{},{}", 1000 * row / hertz, gesture_row(gesture, row / hertz, random));
        text.insert(text.size() - 1, labelled ? fmt::format(",{}", gestures.at(gesture)) : "");
    }
    return text;
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    for (const QByteArray& line : QByteArray::fromStdString(text).trimmed().split('\n')) {
        lines.push_back(line.toStdString() + '\n');
    }
    return lines;
}

} // namespace

class StreamTest : public QObject {
    Q_OBJECT

    Folder folder_;
    Run run_;

    CliResult cli(const QString& arguments) const {
        return run_cli(arguments.split(' '), QString::fromStdString(folder_.path()));
    }

    std::string add(const QString& name, const std::string& text) {
        return folder_.add(name, QByteArray::fromStdString(text));
    }

    std::vector<int> predicted(const std::string& file) const {
        Classifier classifier(run_.gating().model);
        return classifier
            .play(read_samples({file, run_.source.recipe}, run_.input(), run_.classes(), {},
                               classifier.sample_options()))
            .trace.answers;
    }

private slots:
    void initTestCase() {
        add("train.csv", session(50, 144, true));
        const CliResult trained = cli("gate train.csv --one-device --window 40 --stride 20 --features mean "
                                      "--features deviation --method change --encoder features --turn 10 "
                                      "--lambda 0.02 --steps 400 --threads 1 --save model.tacet");
        QVERIFY2(trained.exit_code == 0, qPrintable(trained.err));
        run_ = load_experiment(folder_.path("model.tacet")).find_run("");
    }

    void every_line_format_gives_its_rows_and_rate_data() {
        QTest::addColumn<QString>("start");
        QTest::addColumn<QString>("line");
        QTest::newRow("forwarder, commas") << "" << "%2,%3,0.5\n";
        QTest::newRow("forwarder, tabs") << "Edge Impulse Inferencing Demo\r\n" << "%2\t%3\t0.5\r\n";
        QTest::newRow("spaces") << "" << "%2 %3 0.5\n";
        QTest::newRow("header") << "rst:0x1 (POWERON_RESET),boot:0x13\nax,ay,az\n" << "%2,%3,0.5\n";
        QTest::newRow("unnamed clock") << "" << "%1,%2,%3,0.5\n";
        QTest::newRow("clock with no unit") << "time,ax,ay,az\n" << "%1,%2,%3,0.5\n";
        QTest::newRow("plotter") << "" << "time_us:%1,ax:%2,ay:%3,az:0.5\n";
        QTest::newRow("JSON") << "" << "{\"t_us\":%1,\"ax\":%2,\"ay\":%3,\"az\":0.5}\n";
    }

    // The rows of 119 Hz come in bursts of 16 ms, as from a USB adapter.
    void every_line_format_gives_its_rows_and_rate() {
        QFETCH(QString, start);
        QFETCH(QString, line);
        std::vector<std::unique_ptr<Board>> boards;
        const ScriptedBoard board(boards);
        board.print(start.toStdString(), script_start);
        std::vector<double> values;
        int row = 0;
        for (int burst = 0; burst < 250; ++burst) {
            const double now = 0.016 * burst;
            QString text;
            for (; row / 119.0 <= now; ++row) {
                text += QString(line)
                            .replace("%1", QString::number(row * 1'000'000LL / 119))
                            .replace("%2", QString::number(row * 7 % 13))
                            .replace("%3", "-1.25");
            }
            if (const Batch batch = board.print(text.toStdString(), script_start + now);
                batch.rows.rows() > 0) {
                std::ranges::copy(batch.rows.columns.end()[-3].cells, std::back_inserter(values));
            }
        }
        QCOMPARE(std::ssize(values), row);
        QVERIFY(std::ranges::all_of(values,
                                    [index = 0](double value) mutable { return value == index++ * 7 % 13; }));
        QCOMPARE(board->status(), "3 channels at 119 Hz, no dropped lines");
    }

    void garbled_and_missing_lines_are_counted() {
        std::vector<std::unique_ptr<Board>> boards;
        const ScriptedBoard board(boards);
        const std::vector<std::string> lines = lines_of(session(50, 4, false));
        for (int line = 0; line < std::ssize(lines); ++line) {
            board.print(line == 60                  ? "12\xFF,3\n"
                        : line >= 100 && line < 103 ? ""
                                                    : lines[line],
                        script_start + line / 50.0);
        }
        QCOMPARE(board->rows(), 196);
        QCOMPARE(board->dropped_lines(), 4);
    }

    void a_start_up_message_does_not_pass_for_the_table() {
        std::vector<std::unique_ptr<Board>> boards;
        const ScriptedBoard board(boards);
        board.print("1,2\n3,4\n", script_start);
        QCOMPARE(board.print(session(50, 1, false), script_start + 1).rows.rows(), 50);
        QCOMPARE(board->channels().size(), 6U);
    }

    void takes_load_with_no_options_data() {
        QTest::addColumn<int>("count");
        QTest::addColumn<QString>("header");
        QTest::newRow("unnamed") << 1 << "";
        QTest::newRow("named") << 1 << "ax,ay,az,gx,gy,gz\n";
        QTest::newRow("two boards") << 2 << "ax,ay,az,gx,gy,gz\n";
    }

    void takes_load_with_no_options() {
        QFETCH(int, count);
        QFETCH(QString, header);
        const Folder parent;
        TakeFolder takes(parent.path("takes"));
        std::vector<std::unique_ptr<Board>> boards;
        std::vector<ScriptedBoard> scripts;
        for (int board = 0; board < count; ++board) {
            scripts.emplace_back(boards).print(header.toStdString(), script_start);
        }
        Random random(1);
        int row = 0;
        for (int take = 0; take < 9; ++take) {
            Recorder recorder(takes, boards,
                              {gestures.at(take % 3), fmt::format("Zoë, {}", take / 3), {}, 300});
            for (; !recorder.complete(); ++row) {
                for (int board = 0; board < count; ++board) {
                    recorder.add(board, scripts[board].print(gesture_row(take % 3, row / 50.0, random),
                                                             script_start + row / 50.0));
                }
            }
            QCOMPARE(std::ssize(recorder.finish()), count);
        }
        takes.saved_recipe();
        QCOMPARE(takes.window().rows, 40);
        QCOMPARE(TakeFolder(takes.path()).totals()["wave"].rows, 900);
        const Dataset data = make_dataset(read_table({takes.path()}), 1);
        QCOMPARE(data.classes, (std::vector<std::string>{"idle", "shake", "wave"}));
        QCOMPARE(data.group_names.size(), 3U);
        QCOMPARE(std::ssize(data.input.devices), count);
        QCOMPARE(data.input.reading_count(), count * 6 * 40);
        QVERIFY(std::abs(data.input.row_seconds - 0.02) < 1e-4);

        std::vector<std::unique_ptr<Board>> others;
        for (int board = 0; board < count; ++board) {
            ScriptedBoard(others).print("1,2\n3,4\n", script_start);
        }
        VERIFY_REFUSED(Recorder(takes, others, {"idle", "p1"}), "have the columns");
    }

    void a_kill_or_a_pulled_cable_loses_no_row() {
        for (const bool killed : {true, false}) {
            FakePort port;
            const Folder parent;
            const QString takes = QString::fromStdString(parent.path("takes"));
            QProcess process;
            process.start(qEnvironmentVariable("TACET_CLI"),
                          {"record", port.path(), "--out", takes, "--class", "wave", "--json"});
            QByteArray said;
            QVERIFY(QTest::qWaitFor(
                [&] { return (said += process.readAllStandardError()).contains("Recording"); }, 60'000));
            QVERIFY(port.print(session(50, 1, false)));
            QVERIFY(QTest::qWaitFor(
                [&] {
                    QFile file(takes + "/p1/wave_001.csv");
                    return QFile::exists(takes + "/tacet-recipe.json") && file.open(QIODevice::ReadOnly) &&
                           file.readAll().count('\n') == 51;
                },
                60'000));
            killed ? process.kill() : port.unplug();
            QVERIFY(process.waitForFinished());
            QCOMPARE(TakeFolder(takes.toStdString()).totals()["wave"].rows, 50);
            if (!killed) {
                const QJsonObject result = QJsonDocument::fromJson(process.readAllStandardOutput()).object();
                QCOMPARE(result["rate_hz"].toDouble(), 50);
                QCOMPARE(result["dropped_lines"], 0);
            }
        }
    }

    void recording_refuses_what_it_would_spoil() {
        QVERIFY(cli("record demo:board --class still --rows 5 --out .").err.contains("holds other data"));
        QVERIFY(cli("record demo:board --class =1+1").err.contains("must start with"));
        QVERIFY(cli("record /dev/ttyNone --class wave").err.contains("Cannot open the serial port"));
    }

    // Every second row of the fast file is the slow file, so firmware would give both the same answers.
    void faster_rows_are_brought_to_the_rate_and_slower_ones_refused() {
        const std::vector<std::string> fast = lines_of(session(100, 24, true, 2));
        std::string picked = fast[0];
        for (std::size_t line = 1; line < fast.size(); line += 2) {
            picked += fast[line];
        }
        const std::vector<int> expected = predicted(add("picked.csv", picked));
        QCOMPARE(predicted(add("fast.csv", session(100, 24, true, 2))), expected);
        const QJsonObject played = cli("predict model.tacet fast.csv --json").json();
        QVERIFY(played["time_accuracy"].toDouble() > 0.8);
        QVERIFY(std::abs(played["time_accuracy"].toDouble() -
                         cli("predict model.tacet picked.csv --json").json()["time_accuracy"].toDouble()) <
                0.005);

        Classifier classifier(run_.gating().model);
        SampleStream text(run_.source.recipe, run_.input(), run_.classes(), false,
                          classifier.sample_options());
        std::vector<int> streamed;
        for (const std::string& line : fast) {
            std::ranges::copy(classifier.play(text.feed(line)).trace.answers, std::back_inserter(streamed));
        }
        QCOMPARE(streamed, expected);
        VERIFY_REFUSED(predicted(add("slow.csv", session(25, 24, true))), "come at 25 Hz");
        VERIFY_REFUSED(
            SampleStream(run_.source.recipe, run_.input(), run_.classes()).feed(session(25, 24, true)),
            "come at 25 Hz");
    }

    void watching_a_bare_board_gives_the_answers_of_predict() {
        const std::string file = add("watched.csv", session(100, 24, false, 3));
        std::vector<std::unique_ptr<Board>> boards;
        const ScriptedBoard board(boards);
        Classifier classifier(run_.gating().model);
        Watcher watcher(classifier, run_.source.recipe, boards);
        std::vector<int> answers;
        const std::vector<std::string> lines = lines_of(session(100, 24, false, 3));
        for (int line = 1; line < std::ssize(lines); ++line) {
            const double now = script_start + line / 100.0;
            watcher.add(0, board.print(lines[line].substr(lines[line].find(',') + 1), now));
            std::ranges::copy(watcher.answer(now).answers.trace.answers, std::back_inserter(answers));
        }
        QCOMPARE(answers, predicted(file));
    }

    void drawn_labels_hold_over_those_of_any_file() {
        const Folder data;
        const QByteArray rows = QByteArray::fromStdString(session(50, 24, false));
        data.add("by-folder/idle/a.csv", rows);
        data.add("by-folder/wave/a.csv", QByteArray::fromStdString(session(50, 24, false, 2)));
        data.add("bare.csv", rows);
        data.add("column.csv", QByteArray::fromStdString(session(50, 24, true)));
        for (const char* name : {"by-folder", "bare.csv", "column.csv"}) {
            const DataSource source{data.path(name)};
            Labelling labelling(source, {});
            const auto first_new = static_cast<int>(labelling.classes.size());
            labelling.classes.insert(labelling.classes.end(), {"x, \"y\"", "z"});
            labelling.set(std::array<LabelSpan, 3>{
                {{100, 500, first_new}, {200, 300, first_new + 1}, {450, 600, unlabelled}}});
            labelling.save();
            const Labelling again(source, {});
            const auto named = [](const Labelling& from) {
                std::string text;
                for (const LabelSpan& span : from.spans(from.rows_of(0))) {
                    text += fmt::format("{} {}; ", span.end, span.label < 0 ? "" : from.classes[span.label]);
                }
                return text;
            };
            QCOMPARE(named(again), named(labelling));
            const Dataset loaded = make_dataset(read_table(source), 1);
            QCOMPARE(loaded.classes.back(), "z");
            QCOMPARE(loaded.input.reading_count(), 6);
        }
        QCOMPARE(read_file(data.path("bare.csv")), rows);
    }

    void the_model_proposes_labels_and_finds_the_wrong_one() {
        Labelling labelling({add("half.csv", session(50, 24, true, 4)), run_.source.recipe}, {});
        QCOMPARE(labelling.classes, run_.classes()); // They are idle, shake and wave.
        labelling.set(std::array<LabelSpan, 2>{{{500, 700, unlabelled}, {900, 1100, 0}}});
        Classifier classifier(run_.gating().model);
        const std::vector<ModelSpan> answers = labelling.ask(classifier, run_.source.recipe, {});
        QCOMPARE(labelling.proposals(answers), (std::vector<LabelSpan>{{500, 700, 2}}));
        QCOMPARE(labelling.disagreements(answers).at(0), (LabelSpan{900, 1100, 1}));
    }
};

QTEST_GUILESS_MAIN(StreamTest)
#include "stream_test.moc"
