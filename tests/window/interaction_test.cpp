// Exploring: sliders, undo, pinned runs, plots and lessons.
#include "common/chart_file.h"
#include "driver.h"
#include "experiment/file.h"
#include "window/page/network_diagram.h"
#include "window/panels/lesson_panel.h"

#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QTableWidget>
#include <QXmlStreamReader>

using namespace tacet;
using namespace tacet::testing;

class InteractionTest : public QObject {
    Q_OBJECT

    PrivateHome home_;

    static QJsonValue model_of(const Run& run) {
        return run.visit([](const auto& result) { return to_json(result.model); });
    }

private slots:
    void opens_already_training_and_plots_on_the_way() {
        Driver user;
        bool previewed = false;
        connect(&user.window.page().updater(), &ui::RunUpdater::scene_changed,
                [&] { previewed = previewed || (user.scene().run && user.scene().run.gating().preview); });
        QVERIFY(user.window.busy());
        QVERIFY(user.settle());
        QVERIFY(previewed);
        QCOMPARE(user.scene().run.gating().transmit_rates.size(), 4U);
        QVERIFY(!user.window.isWindowModified());
    }

    void a_result_does_not_depend_on_the_path_and_is_remembered() {
        Driver direct(quick_setup());
        direct.type("lambda", "0.2");
        QVERIFY(direct.settle());
        Driver wandering(quick_setup());
        QVERIFY(wandering.settle());
        const Run first = wandering.scene().run;
        wandering.drag("lambda", 0.9);
        QTest::qWait(60);
        wandering.type("lambda", "0.2");
        QVERIFY(wandering.settle());
        QCOMPARE(model_of(wandering.scene().run), model_of(direct.scene().run));

        // One undo for the typing and one for the whole drag; the first run comes back with no training.
        QUndoStack& history = wandering.window.workspace().history();
        QCOMPARE(history.count(), 2);
        history.setIndex(0);
        QVERIFY(wandering.scene().run.result == first.result);
        QVERIFY(wandering.window.page().updater().settled());
        history.setIndex(2);
        QCOMPARE(wandering.setup().gating.lambda, 0.2);
    }

    void undo_works_from_the_box_that_was_typed_in() {
        Driver user;
        QVERIFY(QTest::qWaitForWindowActive(&user.window));
        auto* box = user.find<QLineEdit>("bits");
        box->setFocus();
        user.type("bits", "5");
        QCOMPARE(user.setup().gating.bits, 5);
        QTest::keySequence(box, QKeySequence::Undo);
        QVERIFY(user.setup() == Setup());
    }

    void a_bad_number_changes_nothing() {
        Driver user;
        user.type("bits", "99");
        QVERIFY(user.setup() == Setup());
        QCOMPARE(user.find<QLineEdit>("bits")->text(), "8");
    }

    void pinned_runs_are_named_compared_restored_and_deleted() {
        Driver user(quick_setup());
        for (const char* bits : {"16", "4"}) {
            user.type("bits", bits);
            QVERIFY(user.settle());
            user.trigger("pin");
        }
        auto* table = user.window.findChild<QTableWidget*>();
        const int last = table->columnCount() - 1;
        QCOMPARE(table->horizontalHeaderItem(last)->text(), "Bits");
        QCOMPARE(table->horizontalHeaderItem(last - 1)->text(), "Flash"); // no other setting differs
        table->sortByColumn(last, Qt::AscendingOrder);
        QCOMPARE(table->item(0, last)->text(), "4");

        const auto& pinned = user.window.workspace().experiment().pinned;
        table->item(1, 0)->setText("wide");
        QTRY_COMPARE(pinned[0].name, "wide");
        QVERIFY(user.plotted("trade-off").find("\nwide,") != std::string::npos);
        table->item(1, 0)->setCheckState(Qt::Unchecked);
        QTRY_VERIFY(user.plotted("trade-off").find("\nwide,") == std::string::npos);

        table->selectRow(1);
        user.trigger("restore");
        QCOMPARE(user.setup().gating.bits, 16);
        QVERIFY(user.scene().run.result == pinned[0].result);
        user.trigger("delete");
        QCOMPARE(pinned.size(), 1U);
        user.window.workspace().history().undo();
        QCOMPARE(pinned[0].name, "wide");
    }

    void a_copied_command_reproduces_the_run() {
        const QTemporaryDir folder;
        write_log(folder.filePath("it's $HOME.csv"));
        Driver user(quick_setup());
        const QJsonObject recipe{{"label", "activity"}, {"ignore", QJsonArray{"wrist_y"}}, {"split", "time"}};
        user.window.workspace().open_data({folder.filePath("it's $HOME.csv").toStdString(), recipe});
        for (const char* page : {"show_gating", "show_federated"}) {
            user.trigger(page);
            QVERIFY(user.settle());
            user.type("bits", "5");
            user.type("seed", "7");
            QVERIFY(user.settle());
            user.trigger("copy_command");
            const QString line = QApplication::clipboard()->text().replace("tacet-cli", "\"$TACET_CLI\"");
            QCOMPARE(QProcess::execute(
                         "sh", {"-c", line + " --save " + folder.filePath("again.tacet") + " >/dev/null"}),
                     0);
            QCOMPARE(model_of(load_experiment(folder.filePath("again.tacet").toStdString()).find_run("")),
                     model_of(user.scene().run));
        }
    }

    void clicking_a_frontier_point_selects_it_data() {
        QTest::addColumn<QString>("page");
        QTest::newRow("gating") << "show_gating";
        QTest::newRow("federated") << "show_federated";
    }

    void clicking_a_frontier_point_selects_it() {
        QFETCH(QString, page);
        Driver user(quick_setup());
        user.trigger(page);
        if (page == "show_gating") {
            user.type("seeds", "1");
        }
        user.type("points", "3");
        user.window.page().show_view("frontier");
        QVERIFY(user.settle());
        auto* plot = user.find<ui::Plot>("frontier");
        QTest::qWait(50);
        const ui::Series before = plot->chart().series.front();
        const QPoint at = plot->position_of(0, 1);
        QVERIFY(plot->read_out(at).contains("ccuracy (%): "));
        QTest::mouseClick(plot->childAt(at), Qt::LeftButton, {}, at);
        QVERIFY(user.settle());
        QCOMPARE(plot->chart().series.front().y, before.y);
        QCOMPARE(plot->chart().series.back().name, "this run");
        QCOMPARE(plot->chart().series.back().y, std::vector{before.y[1]});

        QTest::qWait(50);
        const QPoint unzoomed = plot->position_of(0, 0);
        QTest::keyClick(plot, Qt::Key_Plus);
        QVERIFY(plot->position_of(0, 0) != unzoomed);
        QTest::keyClick(plot, Qt::Key_0);
        QCOMPARE(plot->position_of(0, 0), unzoomed);
    }

    void a_plot_saves_in_four_formats() {
        const QTemporaryDir folder;
        const ui::Chart chart{
            "A < B", {"Step"}, {"Rate (%)"}, {{.name = "=SUM(1)", .x = {1, 2}, .y = {0.5, 3}}}};
        const auto saved = [&](const QString& name) {
            ui::save_chart(chart, folder.filePath(name).toStdString());
            return read_file(folder.filePath(name).toStdString());
        };
        QCOMPARE(saved("a.csv"),
                 "series,Step,Rate (%),value,low,high,note\n'=SUM(1),1,0.5,,,,\n'=SUM(1),2,3,,,,\n");
        QCOMPARE(QImage::fromData(saved("a.PNG")).size(), QSize(1920, 1200));
        QVERIFY(saved("a.pdf").startsWith("%PDF"));
        QXmlStreamReader svg(saved("a.svg"));
        QStringList texts;
        while (!svg.atEnd()) {
            texts << (svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : "");
        }
        QVERIFY(!svg.hasError());
        QCOMPARE(texts.count("A < B"), 2); // the document's title and the plot's
        VERIFY_REFUSED(saved("a.jpg"), "must end in");
    }

    void stepping_replays_the_rounds() {
        Driver user(quick_setup());
        user.trigger("show_federated");
        QVERIFY(user.settle());
        user.trigger("step_replay");
        const std::size_t points = user.find<ui::Plot>("energy")->chart().series.back().x.size();
        user.trigger("step_replay");
        const auto& history = user.scene().run.federated().history;
        QCOMPARE(user.find<ui::Plot>("energy")->chart().series.back().x.size(), points % history.size() + 1);
        const auto& entry = history[points % history.size()];
        const ui::ReplayFrame& frame =
            static_cast<ui::NetworkDiagram*>(user.find<QWidget>("network"))->frame();
        QCOMPARE(frame.truth, user.scene().run.federated().model.classes[entry.truth]);
        QCOMPARE(frame.devices[3].speaks, entry.synced[3] != 0);
    }

    void a_lesson_loads_its_set_up_and_can_be_undone() {
        Driver user;
        user.trigger("lessons");
        user.window.findChild<QPushButton*>("next_step")->click();
        QCOMPARE(user.setup().source.path, "demo:gaussians-a");
        QVERIFY(user.settle());
        QVERIFY(user.find<ui::Plot>("silence")->isVisible());
        QVERIFY(user.find<ui::Plot>("silence")->chart().grid);
        user.window.workspace().history().undo();
        QVERIFY(user.setup() == Setup());
    }

    void a_lesson_highlights_its_plot_and_keeps_its_steps_figures() {
        Driver user(quick_setup());
        QVERIFY(user.settle() && !user.views().contains("Regions") && !user.views().contains("Recovery"));
        Driver::button(user.window, "New here? Start the first lesson")->click();
        QVERIFY(user.settle() && user.views().contains("Regions") &&
                user.find<ui::Plot>("decisions")->highlighted());
        const double first = user.scene().run.gating().accuracy;
        user.window.findChild<QPushButton*>("next_step")->click();
        QVERIFY(user.settle() && user.find<ui::Plot>("silence")->highlighted());
        QVERIFY(user.window.findChild<QLabel*>("changes")->text().contains("Lambda: 0.01"));
        QVERIFY(user.window.findChild<QLabel*>("step_figures")
                    ->text()
                    .contains(QString::number(100 * first, 'f', 1)));
        QCOMPARE(user.scene().visits.size(), 2U);
        Q_EMIT user.window.findChild<ui::LessonPanel*>()->findChild<QComboBox*>()->activated(0);
        QVERIFY(user.settle());
        QCOMPARE(user.scene().visits.size(), 1U);
    }

    void a_slider_with_no_effect_says_why_and_settings_stay_with_their_data_set() {
        Driver user(quick_setup());
        user.choose("method", "Timer");
        QVERIFY(user.settle());
        QVERIFY(!user.find<QSlider>("lambda_slider")->isEnabled() &&
                user.find<QLabel>("lambda_reason")->isVisible());
        QVERIFY(user.find<QSlider>("saving_slider")->isVisible());
        QVERIFY(!user.find<QLabel>("introduction")->text().contains("Lambda"));
        user.type("bits", "6");
        user.window.workspace().open_data({"demo:gaussians-a"});
        QVERIFY(user.settle() && user.find<QSlider>("lambda_slider")->isEnabled());
        QCOMPARE(user.setup().gating.method, gating::Method::automatic);
        QCOMPARE(user.setup().gating.bits, 6);

        user.trigger("show_federated");
        user.choose("sync", "Talk on a timetable");
        QVERIFY(user.settle() && !user.find<QSlider>("delta_slider")->isEnabled());
        QVERIFY(!user.find<QLabel>("introduction")->text().contains("drift"));
    }

    void a_faster_pace_is_played_and_stated() {
        Driver user(quick_setup());
        QVERIFY(user.settle());
        const double before = user.find<QLineEdit>("pace")->placeholderText().toDouble();
        user.type("pace", "4");
        QVERIFY(user.settle());
        const double reached = user.find<QLineEdit>("pace")->text().toDouble();
        QVERIFY2(before > 10 && reached > 3 && reached < 5,
                 qPrintable(QString("%1 %2").arg(before).arg(reached)));
    }

    void a_plot_fills_the_window_and_its_legend_hides_series() {
        Driver user(quick_setup());
        QVERIFY(user.settle());
        auto* plot = user.find<ui::Plot>("energy");
        plot->findChild<QAction*>("fill")->trigger();
        QTRY_VERIFY(plot->width() > 0.95 * user.window.width() &&
                    plot->height() > 0.75 * user.window.height());
        const QPoint entry = plot->legend_entry(0).center();
        const std::string name = "\n" + plot->chart().series[0].name + ",";
        QTest::mouseClick(plot->childAt(entry), Qt::LeftButton, {}, entry);
        QTest::keyClick(plot, Qt::Key_Escape);
        user.type("bits", "4");
        QVERIFY(user.settle() && user.find<ui::Plot>("trade-off")->isVisible());
        QVERIFY(user.plotted("energy").find(name) == std::string::npos);
        QCOMPARE(user.find<ui::Plot>("trade-off")->chart().series[0].tags,
                 (std::vector<std::string>{"", "4 bits"}));
    }

    void the_ring_of_a_mean_is_at_the_mean_and_counts_are_whole() {
        Driver user(quick_setup());
        user.trigger("show_federated");
        user.type("repeats", "2");
        QVERIFY(user.settle());
        const std::vector<Trial>& trials = user.scene().run.trials;
        const auto& series = user.find<ui::Plot>("trade-off")->chart().series;
        QCOMPARE(
            series.back().x,
            std::vector{(trials[0].figures["bytes"].toDouble() + trials[1].figures["bytes"].toDouble()) / 2});
        for (int step = 0; step < 5; ++step) {
            user.trigger("step_replay");
            for (const ui::Series& bars : user.find<ui::Plot>("activations")->chart().series) {
                QVERIFY(bars.style != ui::Style::bars ||
                        std::ranges::all_of(bars.y, [](double count) { return count == std::round(count); }));
            }
        }
    }

    void a_closed_panel_stays_closed_after_a_presentation() {
        Driver user(quick_setup());
        QVERIFY(user.settle());
        user.trigger("pin");
        auto* panel = user.window.findChild<QDockWidget*>("Pinned runs");
        for (const bool open : {true, false}) {
            panel->setVisible(open);
            user.trigger("present");
            user.trigger("present");
            QCOMPARE(panel->isHidden(), !open);
        }
    }

    void every_control_has_a_name_and_the_window_fits_a_projector() {
        Driver user(quick_setup());
        QVERIFY(user.settle());
        user.trigger("pin");
        user.trigger("lessons");
        for (const QWidget* widget : user.window.findChildren<QWidget*>()) {
            if (qobject_cast<const QLineEdit*>(widget) || qobject_cast<const QSlider*>(widget) ||
                qobject_cast<const QComboBox*>(widget)) {
                QVERIFY2(!widget->accessibleName().isEmpty(), qPrintable(widget->objectName()));
                QVERIFY((widget->focusProxy() != nullptr ? widget->focusProxy() : widget)->focusPolicy() &
                        Qt::TabFocus);
            }
        }
        const double normal = user.window.font().pointSizeF();
        user.trigger("present");
        QTRY_VERIFY(user.find<ui::Plot>("trade-off")->font().pointSizeF() > 1.3 * normal);
        const QSize least = user.window.minimumSizeHint();
        user.trigger("present");
        QVERIFY2(least.width() <= 1280 && least.height() <= 800,
                 qPrintable(QString("%1 x %2").arg(least.width()).arg(least.height())));
    }
};

QTEST_MAIN(InteractionTest)
#include "interaction_test.moc"
