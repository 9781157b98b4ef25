// What docs/window.md promises, done with real mouse and key events.
#include "desktop.h"
#include "experiment/file.h"
#include "window/page/network_diagram.h"
#include "window/page/playback_bar.h"

#include <QClipboard>
#include <QLabel>
#include <QTableWidget>
#include <QTextBrowser>
#include <QToolButton>
#include <QToolTip>

using namespace tacet;
using namespace tacet::testing;

#define SOON(condition) QVERIFY2(eventually([&] { return condition; }), #condition)

class RealInputTest : public QObject {
    Q_OBJECT

    PrivateHome home_;
    QTemporaryDir folder_;
    std::unique_ptr<Driver> user_;

    ui::MainWindow& window() const { return user_->window; }
    const Setup& setup() const { return window().workspace().setup(); }
    const std::vector<Run>& pins() const { return window().workspace().experiment().pinned; }
    bool settled() const { return !window().busy() && window().page().updater().settled(); }
    QString file(const QString& name) const { return folder_.filePath(name); }

    template <class Widget = ui::Plot>
    Widget* find(const QString& name) const {
        return look([&] { return user_->find<Widget>(name); });
    }

    template <class Button = QAbstractButton>
    void push(const QString& text, const QWidget* within = nullptr) const {
        const auto button = [&]() -> const QWidget* {
            for (const Button* each : (within != nullptr ? within : &window())->findChildren<Button*>()) {
                if (each->isVisible() && each->text().remove('&') == text) {
                    return each;
                }
            }
            return nullptr;
        };
        SOON(button());
        reach(look(button));
    }

    void reach(const QWidget* widget) const {
        look([&] {
            if (window().page().controls().isAncestorOf(widget)) {
                window().page().controls().ensureWidgetVisible(const_cast<QWidget*>(widget));
            }
            return true;
        });
        click(place_in(widget));
    }

    void enter(const QString& setting, const QString& text) const {
        reach(find<QLineEdit>(setting));
        press("ctrl+a BackSpace");
        type_text(text);
        press("Return");
    }

    QTabBar* tabs() const { return window().page().findChild<QTabBar*>(); }
    QString view() const { return tabs()->tabText(tabs()->currentIndex()); }

    void open_view(const QString& title) const {
        click(look([&] {
            int index = 0;
            while (index < tabs()->count() && tabs()->tabText(index) != title) {
                ++index;
            }
            return tabs()->mapToGlobal(tabs()->tabRect(index).center());
        }));
        SOON(view() == title);
    }

    void slide(const QString& setting, double share) const {
        const auto* slider = find<QSlider>(setting + "_slider");
        const double now = look([&] { return 1.0 * slider->value() / slider->maximum(); });
        drag(place_in(slider, 0.03 + 0.94 * now), place_in(slider, 0.03 + 0.94 * share));
    }

    static QPoint point_of(const ui::Plot* plot, int series, int point) {
        QThread::msleep(150); // The plot is laid out when it is next painted.
        return look([&] { return plot->mapToGlobal(plot->position_of(series, point)); });
    }

private slots:
    void init() {
        if (QGuiApplication::platformName() != "xcb") {
            QVERIFY(!qEnvironmentVariableIsSet("TACET_REQUIRE_TOOLCHAINS"));
            QSKIP("This needs Xvfb, xdotool and openbox");
        }
        user_ = std::make_unique<Driver>(quick_setup());
        QVERIFY(QTest::qWaitForWindowActive(&window(), patience_ms) && user_->settle());
    }

    void cleanup() { user_.reset(); }

    void sliders_add_points_to_the_trade_off_and_can_be_undone() {
        act([&] {
            const Setup first = look([&] { return setup(); });
            QVERIFY(
                look([&] { return user_->find<QLabel>("introduction")->text(); }).contains("Drag Lambda"));
            const ui::Plot* plot = find("trade-off");
            push("Aim at a saving");
            for (const char* slider : {"lambda", "bits", "saving"}) {
                const auto before = look([&] { return user_->scene().visits.size(); });
                slide(slider, 0.15);
                SOON(settled() && user_->scene().visits.size() > before);
            }
            SOON(setup().gating.saving && setup().gating.bits < 8);
            press("ctrl+z ctrl+z ctrl+z");
            SOON(setup() == first);
            press("ctrl+shift+z");
            SOON(setup() != first && settled());
            click(point_of(plot, 0, 0));
            SOON(setup() == first);
            enter("lambda", "9");
            SOON(setup().gating.lambda == 9);
            enter("lambda", "");
            SOON(!setup().gating.lambda && settled() &&
                 user_->find<QLineEdit>("lambda")->placeholderText() != "auto");
            push("Advanced");
            SOON(user_->find<QLineEdit>("device-hidden")->placeholderText().startsWith("auto ("));
        });
    }

    void every_view_of_both_pages_draws() {
        act([&] {
            for (const char* page : {"ctrl+1", "ctrl+2"}) {
                press(page);
                SOON(window().page().isVisible() && settled());
                for (int views = look([&] { return static_cast<int>(user_->views().size()); }); views > 0;
                     --views) {
                    const QString before = look([&] { return view(); });
                    press("ctrl+Next");
                    SOON(view() != before);
                    SOON(std::ranges::all_of(
                        window().page().findChildren<ui::Plot*>(), [&](const ui::Plot* plot) {
                            return !plot->isVisible() || !plot->chart().empty() || view() == "Live";
                        }));
                }
                press("ctrl+Prior");
                SOON(tabs()->currentIndex() == tabs()->count() - 1);
            }
        });
    }

    void a_plot_reads_out_zooms_and_saves() {
        act([&] {
            open_view("Training");
            const ui::Plot* plot = find("accuracy");
            const QPoint start = point_of(plot, 0, 2);
            point_at(start);
            SOON(QToolTip::text().contains("Training step"));
            const auto zoomed = [&] { return plot->mapToGlobal(plot->position_of(0, 2)) != start; };
            click(place_in(plot), 4);
            SOON(zoomed());
            click(place_in(plot), 1, 2);
            SOON(!zoomed());
            QThread::msleep(500); // A third click would count with the two before.
            drag(place_in(plot, 0.3, 0.3), place_in(plot, 0.7, 0.7));
            SOON(zoomed());
            press("0");
            SOON(!zoomed());
            press("plus");
            SOON(zoomed());
            click(place_in(plot), 3);
            QVERIFY(choose("Reset zoom"));
            SOON(!zoomed());
            press("Right");
            SOON(plot->accessibleDescription().contains("Training step"));

            click(place_in(plot), 3);
            QVERIFY(choose("Copy picture"));
            SOON(!QGuiApplication::clipboard()->image().isNull());
            click(place_in(plot), 3);
            QVERIFY(choose("Save plot"));
            const QWidget* dialog = active_window("Save plot");
            QVERIFY(dialog);
            const auto picture = [&] { return dialog->findChild<QLabel*>("preview")->pixmap().toImage(); };
            const QImage before = look(picture);
            click(place_in(look([&] { return dialog->findChild<QLineEdit*>("width-mm"); })));
            press("ctrl+a");
            type_text("90\t\t\t");
            press("ctrl+a");
            type_text("My title");
            SOON(picture() != before);
            push("Save…", dialog);
            QVERIFY(name_file(file("figure.svg")));
            SOON(QFile::exists(file("figure.svg")));
            const QByteArray svg = read_file(file("figure.svg").toStdString());
            QVERIFY(svg.contains("My title") && (svg.contains("width=\"90") || svg.contains("width=\"89.")));
            QVERIFY(active_window("Tacet"));
            press("ctrl+shift+p");
            QVERIFY(active_window("Save plot"));
        });
    }

    void the_timeline_is_the_reported_replay_and_zooms_to_a_mistake() {
        act([&] {
            SOON(
                static_cast<ui::NetworkDiagram*>(user_->find<QWidget>("network"))->frame().devices.at(0).age);
            open_view("Timeline");
            const ui::Plot* plot = find("timeline");
            SOON(settled() && !plot->chart().empty());
            const ui::Chart chart = look([&] { return plot->chart(); });
            const Run run = look([&] { return user_->scene().run; });
            const auto mistakes = std::ranges::find(chart.series, "mistake", &ui::Series::name);
            const double samples = run.data().test_samples;
            QCOMPARE(1 - static_cast<double>(mistakes->x.size()) / samples, run.gating().accuracy);
            QCOMPARE(static_cast<double>(chart.series.back().x.size()) / samples,
                     run.gating().transmit_rates.back());

            const int series = static_cast<int>(mistakes - chart.series.begin());
            const int middle = static_cast<int>(mistakes->x.size() / 2);
            const auto spread = [&] {
                return plot->position_of(series, middle + 20).x() - plot->position_of(series, middle).x();
            };
            QThread::msleep(150);
            const int opening = look(spread);
            click(place_in(plot), 1, 2);
            SOON(5 * spread() < opening);
            QThread::msleep(500); // A third click would count with the two before.
            const QPoint mistake = point_of(plot, series, middle);
            const int before = look(spread);
            click(mistake);
            SOON(spread() > 10 * before);
        });
    }

    void frontiers_are_picked_pinned_overlaid_and_saved() {
        act([&] {
            open_view("Frontier");
            enter("points", "3");
            enter("seeds", "1");
            SOON(settled() && user_->scene().run.frontier);
            const ui::Plot* plot = find("frontier");
            const Setup before = look([&] { return setup(); });
            click(point_of(plot, 0, 1));
            SOON(setup() != before && settled() && user_->scene().run.frontier);
            press("ctrl+d");
            SOON(pins().size() == 1 && pins()[0].frontier);
            enter("bits", "3");
            SOON(settled() && QString::fromStdString(user_->plotted("frontier")).count("\nRun 1,") == 3);
            press("ctrl+s");
            QVERIFY(name_file(file("work.tacet")));
            SOON(!window().isWindowModified());
            const std::string drawn = look([&] { return user_->plotted("frontier"); });
            QVERIFY(active_window("work.tacet"));
            press("ctrl+n");
            SOON(pins().empty());
            press("ctrl+o");
            QVERIFY(name_file(file("work.tacet")));
            SOON(pins().size() == 1 && settled() && user_->plotted("frontier") == drawn);
            QVERIFY(load_experiment(file("work.tacet").toStdString()).find_run("").frontier);
        });
    }

    void pins_show_their_spread_and_stay_off_other_plots() {
        act([&] {
            push("Error bars");
            enter("folds", "3");
            SOON(settled() && user_->scene().run.trials.size() == 3);
            SOON(std::ranges::any_of(window().page().findChildren<QWidget*>(), [](const QWidget* widget) {
                return widget->accessibleName().contains("±") &&
                       widget->accessibleDescription().contains("3 folds");
            }));
            press("ctrl+d");
            const auto* table = look([&] { return window().findChild<QTableWidget*>(); });
            SOON(table->isVisible() && table->item(0, 3)->text().contains("±"));
            SOON(user_->plotted("trade-off").find("Run 1") != std::string::npos);
            push("Rename");
            type_text("mine");
            press("Return");
            SOON(pins()[0].name == "mine");
            push("Save table…");
            QVERIFY(name_file(file("runs.tex")));
            SOON(QFile::exists(file("runs.tex")));
            QVERIFY(read_file(file("runs.tex").toStdString()).contains("$\\pm$"));
            QVERIFY(active_window("Tacet"));
            press("ctrl+r");
            QVERIFY(name_file(file("report.html")));
            SOON(QFile::exists(file("report.html")));
            QVERIFY(active_window("Tacet"));
            press("ctrl+shift+c");
            SOON(QGuiApplication::clipboard()->text().contains("--folds 3"));

            enter("folds", "");
            reach(find<QComboBox>("data"));
            QVERIFY(choose("Four Gaussians A"));
            SOON(setup().source.path == "demo:gaussians-a" && settled());
            QVERIFY(look([&] { return user_->plotted("trade-off"); }).find("mine") == std::string::npos);
            push("Restore");
            SOON(setup().source == pins()[0].source);
            push("Delete");
            SOON(pins().empty());
        });
    }

    void a_stopped_run_says_so_and_the_replay_steps() {
        act([&] {
            const auto frame = [&] { return window().page().playback().frame(); };
            press("ctrl+k");
            SOON(window().page().playback().steered());
            const int paused = look(frame);
            press("ctrl+j");
            SOON(frame() == paused + 1);
            push("Advanced");
            enter("steps", "900000");
            SOON(window().busy() && !window().page().updater().settled());
            press("ctrl+period");
            SOON(!window().busy() && user_->notice().contains("Stopped"));
            SOON(std::ranges::any_of(window().page().findChildren<QWidget*>(), [](const QWidget* widget) {
                return widget->accessibleDescription() == "stopped before the end";
            }));
        });
    }

    void presenting_answers_a_remote_control() {
        act([&] {
            press("F11");
            SOON(window().isFullScreen());
            for (const char* key : {"Next", "Right", "Down"}) {
                press(key);
                SOON(view() == "Training");
                press(key[0] == 'N' ? "Prior" : key[0] == 'R' ? "Left" : "Up");
                SOON(tabs()->currentIndex() == 0);
            }
            press("ctrl+l");
            press("Next");
            SOON(setup().source.path == "demo:gaussians-a");
            press("ctrl+l Escape");
            SOON(!window().isFullScreen());
        });
    }

    void help_opens_offline() {
        act([&] {
            press("F1");
            const QWidget* manual = active_window("manual");
            QVERIFY(manual);
            const auto text = [&] { return manual->findChild<QTextBrowser*>()->toPlainText(); };
            SOON(text().contains("Tutorial"));
            push("Glossary", manual);
            SOON(text().contains("Balanced accuracy"));
            press("Escape");
            QVERIFY(active_window("– Tacet"));
            press("alt+h");
            QVERIFY(choose("The papers"));
            SOON(text().contains("Saligrama") && text().contains("Heppe"));
        });
    }

    void data_is_imported_and_firmware_exported() {
        write_log(file("log.csv"));
        act([&] {
            press("ctrl+o");
            QVERIFY(name_file(file("log.csv")));
            SOON(QApplication::activeModalWidget() &&
                 QApplication::activeModalWidget()->findChild<QPushButton*>("open") &&
                 QApplication::activeModalWidget()->findChild<QPushButton*>("open")->isEnabled());
            click(place_in(
                look([] { return QApplication::activeModalWidget()->findChild<QPushButton*>("open"); })));
            SOON(setup().source.path.ends_with("log.csv") && settled() && window().isActiveWindow());
            for (const char* keys : {"ctrl+i", "ctrl+shift+o"}) {
                press(keys);
                SOON(QApplication::activeModalWidget() &&
                     QApplication::activeModalWidget()->isActiveWindow());
                press("Escape");
                SOON(window().isActiveWindow());
            }
            press("ctrl+e");
            const QWidget* dialog = active_window("Export");
            QVERIFY(dialog);
            click(place_in(look([&] { return dialog->findChild<QLineEdit*>("folder"); })));
            press("ctrl+a");
            type_text(file("firmware"));
            const auto* write = look([&] { return dialog->findChild<QPushButton*>("export"); });
            SOON(write->isEnabled());
            click(place_in(write));
            SOON(QFile::exists(file("firmware/README.md")));
        });
    }

    void plots_never_overlap_in_the_smallest_window() {
        user_->trigger("pin");
        window().resize(1, 1);
        QTRY_VERIFY(window().width() < 1100 && window().height() < 720);
        QRegion taken;
        for (const ui::Plot* plot : window().page().findChildren<ui::Plot*>()) {
            const QRect area(plot->mapTo(&window(), QPoint()), plot->size());
            QVERIFY(!plot->isVisible() || (!taken.intersects(area) && window().rect().contains(area)));
            taken += plot->isVisible() ? area : QRect();
        }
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
    RealInputTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "real_input_test.moc"
