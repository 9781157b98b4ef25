// From a board to a model on that board, with real mouse and key events.
#include "desktop/desktop.h"
#include "fake_port.h"
#include "firmware/sketch_runner.h"
#include "live/answer_view.h"
#include "live/label_timeline.h"
#include "stream/board.h"
#include "stream/logger_sketch.h"

#include <QLabel>
#include <QSpinBox>

#include <atomic>

using namespace tacet;
using namespace tacet::testing;

#define SOON(condition) QVERIFY2(eventually([&] { return condition; }), #condition)

namespace {

// Prints the present gesture at 50 Hz by its own clock, which runs four times as fast as the test's.
class GestureBoard {
public:
    FakePort port;
    std::atomic<int> gesture = 0;

private:
    std::jthread printer_{[this](const std::stop_token& stop) {
        Random random(1);
        for (int row = 0; !stop.stop_requested(); QThread::msleep(5)) {
            std::string line = fmt::format("time_ms:{}", 20 * row);
            const QByteArrayList values =
                QByteArray::fromStdString(gesture_row(gesture, row / 50.0, random)).split(',');
            for (int index = 0; const char* name : {"ax", "ay", "az", "gx", "gy", "gz"}) {
                line += fmt::format(",{}:{}", name, values[index++].toStdString());
            }
            row += port.print(line) ? 1 : 0;
        }
    }};
};

template <class Widget = QWidget>
Widget* part(const QWidget* within, const QString& name) {
    return within->findChild<Widget*>(name);
}

void push(const QWidget* within, const QString& name) {
    SOON(part(within, name)->isEnabled());
    click(place_in(look([&] { return part(within, name); })));
}

void fill(const QWidget* within, const QString& name, const QString& text) {
    click(place_in(look([&] { return part(within, name); }), 0.2));
    press("ctrl+a");
    type_text(text);
    press("Return");
}

// Set TACET_SCREENSHOTS to a folder to see the steps.
void picture(QWidget* widget, const QString& name) {
    look([&] {
        return qEnvironmentVariableIsSet("TACET_SCREENSHOTS") &&
               widget->grab().save(qEnvironmentVariable("TACET_SCREENSHOTS") + '/' + name + ".png");
    });
}

} // namespace

class LoopTest : public QObject {
    Q_OBJECT

    PrivateHome home_;
    QTemporaryDir folder_;
    std::unique_ptr<Driver> user_;

    ui::MainWindow& window() const { return user_->window; }
    const Run& run() const { return window().workspace().experiment().latest(RunKind::gating); }
    bool settled() const { return !window().busy() && window().page().updater().settled(); }
    QString answer() const { return user_->find<ui::AnswerView>("live_answer")->answer().headline; }

    void open_menu(const QString& key, const QString& item) const {
        SOON(QApplication::activeWindow() == &window());
        press(key);
        QVERIFY(choose(item));
    }

    // The simulated sensor shows each gesture for six seconds, in turn.
    QString gesture_file(const std::vector<int>& shown) const {
        Random random(2);
        std::string rows;
        for (std::size_t row = 0; row < 6000; ++row) {
            rows +=
                gesture_row(shown[row / 300 % shown.size()], 0.02 * static_cast<double>(row), random, ' ');
        }
        write_file(folder_.filePath("sensor.txt").toStdString(), QByteArray::fromStdString(rows));
        return folder_.filePath("sensor.txt");
    }

private slots:
    void initTestCase() {
        if (QGuiApplication::platformName() != "xcb") {
            QVERIFY(!qEnvironmentVariableIsSet("TACET_REQUIRE_TOOLCHAINS"));
            QSKIP("This needs Xvfb, xdotool and openbox");
        }
        Setup setup = quick_setup();
        apply_settings(
            setup.gating.fields(),
            {{"method", "change"}, {"encoder", "features"}, {"turn", 10}, {"lambda", 0.02}, {"steps", 400}});
        user_ = std::make_unique<Driver>(setup);
        QVERIFY(QTest::qWaitForWindowActive(&window(), patience_ms) && user_->settle());
    }

    void cleanupTestCase() { user_.reset(); }

    void the_simulated_board_plays_the_open_demo() {
        act([&] {
            open_menu("alt+r", "Watch a board");
            QWidget* panel = look([&] { return user_->find<QWidget>("watch_panel"); });
            fill(panel, "port1", "Simulated board");
            SOON(part<QLabel>(panel, "live_figures")->text().contains("% right"));
            QVERIFY(look([&] { return std::ranges::count(run().classes(), answer().toStdString()); }) == 1);
            picture(&window(), "simulated");
            push(panel, "connect");
        });
    }

    void three_gestures_are_recorded_trained_and_watched() {
        GestureBoard board;
        act([&] {
            open_menu("alt+f", "Record");
            QWidget* dialog = active_window("Record");
            QVERIFY(dialog);
            fill(dialog, "folder", folder_.filePath("takes"));
            fill(dialog, "countdown", "0");
            fill(dialog, "length", "1");
            fill(dialog, "new_class", "wave");
            fill(dialog, "new_class", "shake");
            fill(dialog, "port1", board.port.path());
            SOON(part<QLabel>(dialog, "board_status")->text().contains("6 channels at 50 Hz"));
            for (int take = 0; take < 9; ++take) {
                board.gesture = take % 3;
                QThread::msleep(100);
                press(QString::number(1 + take % 3));
                picture(dialog, "record");
                SOON(part<QLabel>(dialog, "outcome")
                         ->text()
                         .contains(QString("0 dropped lines: %1/p1/%2_00%3.csv")
                                       .arg(folder_.filePath("takes"), gestures.at(take % 3))
                                       .arg(1 + take / 3)));
            }
            push(dialog, "train");
            SOON(settled() && run().classes().size() == 3);
            QVERIFY(look([&] { return run().gating().accuracy; }) > 0.9);

            open_menu("alt+r", "Watch a board");
            QWidget* panel = look([&] { return user_->find<QWidget>("watch_panel"); });
            fill(panel, "port1", board.port.path());
            for (const int gesture : {1, 0, 2}) {
                board.gesture = gesture;
                SOON(answer() == gestures.at(gesture));
            }
            SOON(part<QLabel>(panel, "live_figures")->text().contains("battery life"));
            QVERIFY(!look([&] { return part<QLabel>(panel, "live_figures")->text(); }).contains("faulty"));
            picture(&window(), "watch");

            const int bits = look([&] { return run().gating().model.bits; });
            click(place_in(look([&] { return user_->find<QSlider>("bits_slider"); }), 0.9));
            SOON(settled() && run().gating().model.bits != bits);
            board.gesture = 1;
            SOON(answer() == "wave");
            press("ctrl+z");
            SOON(settled() && run().gating().model.bits == bits);
            push(panel, "connect");
        });
    }

    void the_flashed_sketch_answers_in_the_window() {
        NEED_PACKAGES(sketch_packages());
        act([&] {
            press("ctrl+e");
            QWidget* dialog = active_window("Export");
            QVERIFY(dialog);
            press("alt+o Down");
            SOON(part<QComboBox>(dialog, "board")->currentData() == "uno-mpu6050");
            fill(dialog, "folder", folder_.filePath("firmware"));
            SOON(part<QLabel>(dialog, "status")->text().startsWith("Exported"));
            picture(dialog, "export");
            press("Escape");
            SOON(window().isActiveWindow());
        });
        const UnoSketch uno(folder_.filePath("firmware"), "Device");
        QVERIFY2(uno.problem.isEmpty(), qPrintable(uno.problem));
        const FakePort port;
        QProcess simulator;
        connect(&simulator, &QProcess::readyReadStandardOutput, this,
                [&] { port.print(simulator.readAllStandardOutput().toStdString()); });
        const QStringList command = uno.command(
            {.seconds = 100, .real_time = true, .sensor_rows = gesture_file({2, 1, 0}), .sensor_hz = 50});
        act([&] {
            QWidget* panel = look([&] { return user_->find<QWidget>("watch_panel"); });
            fill(panel, "port1", port.path());
            look([&] { return simulator.start(command.front(), command.mid(1)), true; });
            for (const char* gesture : {"shake", "wave", "idle"}) {
                SOON(answer() == gesture);
            }
            picture(&window(), "flashed");
            push(panel, "connect");
        });
        simulator.kill();
        simulator.waitForFinished();
    }

    void the_logger_sketch_prints_rows_that_record_reads() {
        NEED_PACKAGES(sketch_packages());
        stream::write_logger_sketch(folder_.filePath("logger/examples").toStdString());
        const UnoSketch uno(folder_.filePath("logger"), "Logger");
        QVERIFY2(uno.problem.isEmpty(), qPrintable(uno.problem));
        const UnoRun printed = uno.run({.seconds = 1, .sensor_rows = gesture_file({0}), .sensor_hz = 50});
        const FakePort port;
        stream::Board board("port", stream::open_bytes(port.path().toStdString(), stream::usual_baud));
        QVERIFY(printed.lines.size() > 40 && port.print((printed.lines.join("\r\n") + "\r\n").toStdString()));
        Sheet rows;
        QVERIFY(QTest::qWaitFor(
            [&] { return append_rows(rows, board.poll().value().rows), rows.rows() == printed.lines.size(); },
            patience_ms));
        QCOMPARE(board.status(), "6 channels at 50 Hz, no dropped lines");
        QVERIFY(rows.columns[3].name == "az" && std::abs(rows.columns[3].cells.back() - 1) < 0.1);
    }

    void stretches_are_labelled_moved_undone_and_proposed() {
        const std::string file = folder_.filePath("takes/all.tacet-labels.csv").toStdString();
        const auto drawn = [&] { return read_label_file(file); };
        act([&] {
            open_menu("alt+f", "Label");
            QWidget* dialog = active_window("Label");
            QVERIFY(dialog);
            SOON(part<QComboBox>(dialog, "recordings")->count() == 9);
            auto* timeline = look([&] { return part<ui::LabelTimeline>(dialog, "label_timeline"); });
            const auto at = [&](int row, bool on_band) {
                return look([&] {
                    return timeline->mapToGlobal(
                        QPoint(timeline->pixel_of_row(row),
                               (on_band ? timeline->band_rect(0) : timeline->lanes_rect()).center().y()));
                });
            };
            press("3");
            drag(at(5, false), at(60, false));
            SOON(drawn() == (std::vector<LabelInterval>{{"p1/idle_001.csv", 7, 61, "wave"}}));
            SOON(part(dialog, "next_disagreement")->isEnabled());
            drag(at(60, true), at(90, true));
            SOON(drawn().at(0).last_line == 91);
            press("ctrl+z");
            SOON(drawn().at(0).last_line == 61);
            press("n");
            SOON(part<QLabel>(dialog, "label_status")
                     ->text()
                     .contains(R"(is "wave", and the model says "idle")"));
            picture(dialog, "label");

            click(at(30, false), 3);
            SOON(drawn().at(0).label.empty());
            push(dialog, "accept_proposals");
            SOON(std::ranges::all_of(
                drawn(), [](const LabelInterval& left) { return left.last_line - left.first_line < 20; }));
            press("ctrl+z ctrl+z");
            SOON(drawn().size() == 1 && drawn()[0].label == "wave");
            const std::string digest = look([&] { return run().data().sha256; });
            push(dialog, "done");
            SOON(settled() && run().data().sha256 != digest);
        });
    }
};

int main(int argc, char** argv) {
    std::optional<Desktop> desktop;
    if (Desktop::available()) {
        desktop.emplace();
    }
    const QApplication application(argc, argv);
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QApplication::setQuitOnLastWindowClosed(false);
    LoopTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "loop_test.moc"
