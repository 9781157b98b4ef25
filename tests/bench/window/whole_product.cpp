// Processor seconds of every command that works on data or on a model, and of the window's main actions, on a
// simulated log and on one ten times as long. A ratio above 10 grows faster than its input. Arguments keep
// only the rows whose names contain one of them; the first training of each kind always runs. TACET_CLI names
// another build to measure. The fleet's commands wait for a broker and for one another, and are left out.
#include "charts/report.h"
#include "common/figure_dialog.h"
#include "support/random.h"
#include "timing.h"
#include "window/driver.h"

#include <numbers>

using namespace tacet;
using namespace tacet::testing;

namespace {

constexpr std::array log_rows{30'000, 300'000};

// Three accelerometers on each of six conveyors, at 50 Hz. A state lasts 5 to 15 s, and shakes each place at
// its own frequency and strength.
void write_conveyor_log(const QString& path, int rows) {
    constexpr int machines = 6;
    constexpr std::array states{"idle", "running", "slipping", "jammed"};
    Random random(17);
    std::string csv =
        "machine,time,motor_x,motor_y,motor_z,belt_x,belt_y,belt_z,frame_x,frame_y,frame_z,state\n";
    for (int machine = 0; machine < machines; ++machine) {
        const double gain = 0.8 + 0.4 * random.uniform();
        for (int row = 0, state = 0, left = 0; row < rows / machines; ++row) {
            if (left-- == 0) {
                state = static_cast<int>(random.below(states.size()));
                left = 250 + static_cast<int>(random.below(500));
            }
            csv += fmt::format("m{},{:.2f}", machine, row / 50.0);
            for (int channel = 0; channel < 9; ++channel) {
                const double strength = gain * 0.1 * (state * (channel / 3 + 1) % 4);
                const double phase = 2 * std::numbers::pi * (2 + 1.5 * state) * row / 50 + channel;
                csv += fmt::format(",{:.3f}", (channel % 3 == 2 ? 1 : 0) + strength * std::sin(phase) +
                                                  random.uniform() - 0.5);
            }
            csv += fmt::format(",{}\n", states.at(state));
        }
    }
    write_file(path.toStdString(), QByteArray::fromStdString(csv));
}

// `act` takes the number of the log, and returns a remark such as a failure.
void measure(const QString& name, const std::function<std::string(int)>& act, bool always = false) {
    const QStringList wanted = QCoreApplication::arguments().mid(1);
    if (!always && !wanted.empty() &&
        std::ranges::none_of(wanted, [&](const QString& part) { return name.contains(part); })) {
        return;
    }
    std::array<double, 2> seconds{};
    std::string remark;
    for (const int size : {0, 1}) {
        const double start = processor_seconds();
        remark = act(size);
        seconds.at(size) = processor_seconds() - start;
    }
    fmt::print("{:<28}{:>9.2f}{:>9.2f}{:>7.1f}  {}\n", name.toStdString(), seconds[0], seconds[1],
               seconds[1] / seconds[0], remark);
    std::fflush(stdout);
}

void measure_commands(const std::array<QTemporaryDir, 2>& folders) {
    const QString data = " log.csv --group machine --window 50";
    const auto command = [&](const QString& name, const QString& line, bool always = false) {
        measure(
            name,
            [&](int size) {
                const CliResult result = run_cli(line.split(' '), folders.at(size).path());
                return result.exit_code == 0 ? ""
                                             : "exit code " + std::to_string(result.exit_code) + ": " +
                                                   result.err.left(80).simplified().toStdString();
            },
            always);
    };
    command("inspect", "inspect" + data);
    command("gate", "gate" + data + " --save work.tacet --pin gated", true);
    command("gate, one board", "gate" + data + " --one-device");
    command("gate, alarms", "gate" + data + " --event jammed");
    command("federate", "federate" + data + " --save work.tacet", true);
    command("sweep", "sweep" + data + " --seeds 1");
    command("sweep, federated", "sweep" + data + " --kind federated");
    command("sweep, design search", "sweep" + data + " --one-device --battery-days 100");
    command("predict", "predict work.tacet log.csv --run gating");
    command("predict, federated", "predict work.tacet log.csv --run federated");
    command("plot", "plot work.tacet --run gating --plot confusion --out plot.png");
    command("plot, timeline", "plot work.tacet --run gating --plot timeline --out plot.png");
    command("report", "report work.tacet --run gating --out report.html");
    command("runs", "runs work.tacet");
    command("export", "export work.tacet --run gating --out firmware", true);
    command("verify", "verify firmware");
    command("footprint", "footprint firmware");
}

void measure_window(const std::array<QTemporaryDir, 2>& folders) {
    std::array<std::unique_ptr<Driver>, 2> users;
    const auto action = [&](const QString& name,
                            const std::function<void(Driver&, const QTemporaryDir&)>& act,
                            bool always = false) {
        measure(
            "window: " + name,
            [&](int size) {
                std::unique_ptr<Driver>& user = users.at(size);
                user = user ? std::move(user) : std::make_unique<Driver>();
                user->window.show();
                const StallMeter stalls;
                act(*user, folders.at(size));
                run_until([&] { return !user->window.busy(); });
                user->window.repaint();
                QTest::qWait(5);
                user->window.hide();
                return fmt::format("longest stall {:.0f} ms", stalls.longest());
            },
            always);
    };
    using Folder = const QTemporaryDir&;
    action(
        "open an experiment",
        [](Driver& user, Folder folder) {
            user.window.workspace().set_page(
                RunKind::federated); // This ends the training of the opening demo.
            user.window.open(folder.filePath("work.tacet"));
        },
        true);
    action("drag Threshold", [](Driver& user, Folder) { user.drag("delta", 0.7); });
    action("show the gated run", [](Driver& user, Folder) { user.trigger("show_gating"); }, true);
    action("drag Lambda", [](Driver& user, Folder) { user.drag("lambda", 0.7); });
    action("drag Lambda again", [](Driver& user, Folder) { user.drag("lambda", 0.4); });
    action("drag Bits", [](Driver& user, Folder) { user.drag("bits", 0.3); });
    action("undo", [](Driver& user, Folder) { user.window.workspace().history().undo(); });
    for (const char* view : {"timeline", "explain", "faults"}) {
        action(QString("view ") + view, [view](Driver& user, Folder) { user.window.page().show_view(view); });
    }
    action("preview a saved timeline", [](Driver& user, Folder) {
        user.window.page().show_view("timeline");
        user.settle();
        user.trigger("save_plot");
        delete user.window.findChild<ui::FigureDialog*>();
    });
    action("pin", [](Driver& user, Folder) { user.trigger("pin"); });
    action("write a report", [](Driver& user, Folder) { ui::html_report(user.scene()); });
    action("save", [](Driver& user, Folder folder) {
        user.window.workspace().save(folder.filePath("again.tacet").toStdString());
    });
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const PrivateHome home;
    qputenv("TACET_CLI", qEnvironmentVariable("TACET_CLI", TACET_CLI_PATH).toUtf8());
    const std::array<QTemporaryDir, 2> folders;
    for (const int size : {0, 1}) {
        write_conveyor_log(folders.at(size).filePath("log.csv"), log_rows.at(size));
    }
    fmt::print("{:<28}{:>9}{:>9}{:>7}\n", "Processor seconds, for rows:", log_rows[0], log_rows[1], "ratio");
    measure_commands(folders);
    measure_window(folders);
    return 0;
}
