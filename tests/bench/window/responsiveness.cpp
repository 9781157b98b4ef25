// How the window answers a slider: until the first new plot, until the settled result, and its longest stall.
// Give it a large data set and its recipe to drag Lambda on that, and to measure stalls while it loads.
#include "data/recipe.h"
#include "timing.h"
#include "window/driver.h"

using namespace tacet;
using namespace tacet::testing;

namespace {

void run_for(int duration_ms) {
    const QDeadlineTimer deadline(duration_ms);
    run_until([&] { return deadline.hasExpired(); });
}

std::string spread(std::vector<double> times) {
    std::ranges::sort(times);
    return fmt::format("{:6.0f} /{:5.0f}", times[times.size() / 2], times.back());
}

void drag_through(Driver& user, const QString& page, const QString& slider) {
    user.trigger(page);
    user.settle();
    const StallMeter stalls;
    std::vector<double> first_plot;
    std::vector<double> settled;
    std::vector<double> work;
    for (const double share : {0.15, 0.35, 0.55, 0.75, 0.95}) {
        const Run before = user.scene().run;
        const double start = processor_seconds();
        QElapsedTimer timer;
        timer.start();
        user.drag(slider, share);
        run_until([&] { return user.scene().run != before || !user.window.busy(); });
        QCoreApplication::processEvents(); // the queued replots
        user.window.repaint();
        first_plot.push_back(milliseconds(timer));
        run_until([&] { return user.window.page().updater().settled(); });
        settled.push_back(milliseconds(timer));
        work.push_back(1000 * (processor_seconds() - start));
        run_for(100);
    }
    fmt::print("{:<10}{:<8}{:>18}{:>18}{:>18}{:>14.0f}\n", page.mid(5).toStdString(), slider.toStdString(),
               spread(first_plot), spread(settled), spread(work), stalls.longest());
    user.trigger("reset");
}

void load_and_train(Driver& user, const DataSource& source, bool drags) {
    const StallMeter stalls;
    QElapsedTimer timer;
    timer.start();
    user.window.workspace().open_data(source);
    run_until([&] { return !user.window.workspace().opening(); });
    const double loading = milliseconds(timer);
    if (drags) {
        drag_through(user, "show_gating", "lambda");
    }
    for (const char* page : {"show_gating", "show_federated"}) {
        user.trigger(page);
        run_for(4000);
        user.drag("bits", 0.3);
        run_for(4000);
    }
    fmt::print("{}: loaded in {:.1f} s, then trained on both pages; longest stall {:.0f} ms\n",
               QFileInfo(QString::fromStdString(user.setup().source.path)).fileName().toStdString(),
               loading / 1000, stalls.longest());
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const PrivateHome home;
    Driver user;
    fmt::print("Milliseconds on the demo (median / worst of 5 drags)\n{:<18}{:>18}{:>18}{:>18}{:>14}\n", "",
               "first plot", "settled", "processor time", "longest stall");
    drag_through(user, "show_gating", "lambda");
    drag_through(user, "show_gating", "bits");
    drag_through(user, "show_federated", "delta");
    drag_through(user, "show_federated", "bits");
    const QStringList arguments = QApplication::arguments();
    for (qsizetype index = 1; index + 1 < arguments.size(); index += 2) {
        load_and_train(
            user, {arguments[index].toStdString(), load_recipe(arguments[index + 1].toStdString())}, true);
    }
    load_and_train(user, {"demo:large"}, false);
    return 0;
}
