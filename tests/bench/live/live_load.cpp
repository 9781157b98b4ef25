// Records six channels at 1 kHz from a pseudo-terminal through the Record dialog, and then watches them.
//
//     live_load [SECONDS [SPEED]]     600 and 1 by default. At a SPEED of 10, the board's clock runs that
//     much faster.
//
// A stall is the processor time of the UI thread in one turn of its event loop, which other programs do not
// inflate.
#include "live/fake_port.h"
#include "live/record_dialog.h"
#include "live/watch_panel.h"
#include "support/files.h"

#include <QApplication>
#include <QComboBox>
#include <QDeadlineTimer>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTemporaryDir>
#include <QThread>

#include <atomic>
#include <chrono>
#include <ctime>
#include <functional>
#include <thread>

namespace {

using namespace tacet;

double thread_seconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double resident_megabytes() {
    return read_file("/proc/self/statm").split(' ').at(1).toDouble() *
           static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

void wait_until(const std::function<bool()>& holds) {
    while (!holds()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
}

class FastBoard {
public:
    testing::FakePort port;
    std::atomic<int> sent = 0;
    std::atomic<int> waits = 0; // The port's buffer was full this often, where a UART would have lost bytes.

    // Prints `rows` more rows, and changes the gesture every ten seconds.
    std::jthread print(int rows, double speed) {
        return std::jthread([this, rows, speed, first = sent.load()] {
            const auto start = std::chrono::steady_clock::now();
            while (sent < first + rows) {
                std::string text = sent == 0 ? "time_ms,ax,ay,az,gx,gy,gz\n" : "";
                const double due =
                    1000 * speed *
                    std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
                int row = sent;
                for (; row < first + std::min<double>(rows, due) && text.size() < 2000; ++row) {
                    text += fmt::format("{},{}", row,
                                        testing::gesture_row(row / 10'000 % 3, row / 1000.0, random_));
                }
                while (!text.empty()) {
                    text.erase(0, std::max<ssize_t>(0, ::write(port.handle(), text.data(), text.size())));
                    waits += text.empty() ? 0 : 1;
                    QThread::usleep(text.empty() ? 0 : 1000);
                }
                sent = row;
                QThread::usleep(row - first < due - 1 ? 0 : 2000);
            }
        });
    }

private:
    Random random_{1};
};

// `finish` ends the job, and its time counts.
void measure(const char* job, FastBoard& board, int rows, double speed, const std::function<void()>& finish) {
    const int first = board.sent;
    const std::jthread printer = board.print(rows, speed);
    const double start = thread_seconds();
    double turn = start;
    double longest = 0;
    const auto end_turn = [&] {
        longest = std::max(longest, thread_seconds() - std::exchange(turn, thread_seconds()));
    };
    wait_until([&] { return end_turn(), board.sent >= first + rows / 5; });
    const double early = resident_megabytes();
    wait_until([&] { return end_turn(), board.sent >= first + rows; });
    const double late = resident_megabytes();
    wait_until([&, deadline = QDeadlineTimer(1000)] { return end_turn(), deadline.hasExpired(); });
    finish();
    end_turn();
    fmt::print("{}: {} rows; longest stall {:.1f} ms; UI thread {:.1f} s; memory {:.1f} MB after a fifth, "
               "{:.1f} MB at the end; port full {} times\n",
               job, rows, 1000 * longest, thread_seconds() - start, early, late, board.waits.exchange(0));
}

void connect_to(const QWidget& widget, const FastBoard& board) {
    widget.findChild<QComboBox*>("port1")->setCurrentText(board.port.path());
    widget.findChild<QPushButton*>("connect")->click();
}

} // namespace

int main(int argc, char** argv) {
    const QTemporaryDir folder;
    qputenv("XDG_CONFIG_HOME", folder.path().toUtf8());
    const QApplication application(argc, argv);
    const int rows = 1000 * (argc > 1 ? QString(argv[1]).toInt() : 600);
    const double speed = argc > 2 ? QString(argv[2]).toDouble() : 1;
    {
        FastBoard board;
        ui::RecordDialog dialog;
        dialog.show();
        auto* place = dialog.findChild<QLineEdit*>("folder");
        place->setText(folder.filePath("takes"));
        emit place->editingFinished();
        dialog.findChild<QSpinBox*>("length")->setValue(0);
        dialog.findChild<QSpinBox*>("countdown")->setValue(0);
        connect_to(dialog, board);
        board.print(100, speed).join();
        auto* record = dialog.findChild<QPushButton*>("record");
        wait_until(
            [&, deadline = QDeadlineTimer(1000)] { return record->isEnabled() && deadline.hasExpired(); });
        record->click();
        measure("Record", board, rows, speed, [&] { record->click(); });
        fmt::print("  {} rows are in the file. {}\n",
                   read_file(folder.filePath("takes/p1/idle_001.csv").toStdString()).count('\n') - 1,
                   dialog.findChild<QLabel*>("board_status")->text().toStdString());
    }

    Random random(2);
    std::string text = "time_ms,ax,ay,az,gx,gy,gz,label\n";
    for (int row = 0; row < 36'000; ++row) {
        text += fmt::format("{},{}", row, testing::gesture_row(row / 3000 % 3, row / 1000.0, random));
        text.insert(text.size() - 1, fmt::format(",{}", testing::gestures.at(row / 3000 % 3)));
    }
    Setup setup{{folder.filePath("train.csv").toStdString(),
                 {{"one-device", true}, {"window", 400}, {"stride", 100}}}};
    write_file(setup.source.path, QByteArray::fromStdString(text));
    apply_settings(
        setup.gating.fields(),
        {{"method", "change"}, {"encoder", "features"}, {"turn", 10}, {"lambda", 0.02}, {"steps", 100}});
    FastBoard board;
    ui::WatchPanel panel;
    panel.set_run(run_method(RunKind::gating, setup, make_dataset(read_table(setup.source), 1), 1), nullptr);
    panel.resize(1000, 560);
    panel.show();
    connect_to(panel, board);
    measure("Watch", board, rows, speed, [] {});
    fmt::print("  {}\n  {}\n", panel.findChild<QLabel*>("board_status")->text().toStdString(),
               panel.findChild<QLabel*>("live_figures")->text().section('\n', 0, 0).toStdString());
}
