// Losing nothing: bad files, data that moves or changes, closing, crashing, and impatient users.
#include "driver.h"
#include "experiment/file.h"
#include "support/random.h"

#include <QMessageBox>
#include <QSettings>
#include <QStandardPaths>

using namespace tacet;
using namespace tacet::testing;

class SafetyTest : public QObject {
    Q_OBJECT

    PrivateHome home_;

    static void answer_with(QMessageBox::StandardButton button) {
        QTimer::singleShot(0, [button] {
            qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(button)->click();
        });
    }

    static QStringList recovery_copies() {
        const QDir folder(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) +
                          "/recovery");
        QStringList paths;
        for (const QFileInfo& file : folder.entryInfoList({"*.tacet"})) {
            paths << file.filePath();
        }
        return paths;
    }

private slots:
    void a_bad_file_leaves_the_experiment_as_it_was() {
        const QTemporaryDir folder;
        write_file(folder.filePath("cut.tacet").toStdString(), R"({"format":"tacet-experiment",)");
        Driver user;
        QVERIFY(user.settle());
        const Run before = user.scene().run;
        const auto refusal = [&] {
            auto* box = user.settle() ? user.window.findChild<QMessageBox*>() : nullptr;
            const QString text = box ? box->text() : QString();
            delete box;
            return text;
        };
        user.window.open(folder.filePath("cut.tacet"));
        QVERIFY(refusal().contains("cut short"));
        user.window.workspace().open_data({folder.filePath("absent.csv").toStdString()});
        QVERIFY(refusal().contains("absent.csv"));
        QVERIFY(user.scene().run == before);
        QVERIFY(user.setup() == Setup());
    }

    void an_experiment_outlives_its_data_file() {
        const QTemporaryDir folder;
        const QString log = folder.filePath("log.csv");
        const QString file = folder.filePath("work.tacet");
        write_log(log);
        std::string curve;
        {
            Driver author;
            author.window.workspace().open_data({log.toStdString()});
            QVERIFY(author.settle());
            author.trigger("pin");
            author.window.workspace().save(file.toStdString());
            QVERIFY(!author.window.isWindowModified());
            curve = author.plotted("activations");
        }
        QFile::remove(log);
        Driver reader;
        reader.window.open(file);
        QVERIFY(reader.settle());
        QVERIFY(reader.notice().contains("saved results"));
        QCOMPARE(reader.plotted("activations"), curve);
        QCOMPARE(reader.window.workspace().experiment().pinned.size(), 1U);
        QVERIFY(reader.window.findChild<QAction*>("export_firmware")->isEnabled());

        write_log(log, 5);
        reader.window.open(file);
        QVERIFY(reader.settle());
        QVERIFY(reader.notice().contains("data has changed"));
        const std::string saved_hash = reader.scene().run.data().sha256;
        reader.type("bits", "4");
        QVERIFY(reader.settle());
        reader.window.workspace().history().undo();
        QVERIFY(reader.settle());
        QCOMPARE(reader.scene().run.data().sha256, saved_hash);
        reader.window.page().show_view("frontier"); // it would be of other data than the run
        QVERIFY(!reader.window.busy() && reader.find<ui::Plot>("frontier")->chart().empty());
        reader.window.page().show_view("overview");
        QTRY_VERIFY(Driver::button(reader.window, "Train again"));
        Driver::button(reader.window, "Train again")->click();
        QVERIFY(reader.settle());
        QVERIFY(reader.scene().run.data().sha256 != saved_hash);
        QVERIFY(reader.window.isWindowModified());
    }

    void saving_asks_before_it_replaces_the_work_of_another_program() {
        const QTemporaryDir folder;
        const QString file = folder.filePath("shared.tacet");
        Driver user(quick_setup());
        QVERIFY(user.settle());
        user.window.workspace().save(file.toStdString());
        QTest::qWait(50); // file times are coarse
        write_file(file.toStdString(), "theirs");
        answer_with(QMessageBox::Cancel);
        user.trigger("save");
        QCOMPARE(read_file(file.toStdString()), "theirs");
    }

    void saving_asks_before_it_replaces_a_model_by_unrelated_work() {
        const QTemporaryDir folder;
        const std::string file = folder.filePath("thesis.tacet").toStdString();
        Driver user(quick_setup());
        QVERIFY(user.settle());
        ui::Workspace& workspace = user.window.workspace();
        workspace.save(file);
        const QByteArray saved = read_file(file);
        Setup lesson = user.setup();
        lesson.gating.bits = 3;
        const std::array<std::function<void()>, 2> detours{[&] { workspace.open_data({"demo:gaussians-a"}); },
                                                           [&] { workspace.take_lesson_step(lesson); }};
        for (const auto& detour : detours) {
            detour();
            QVERIFY(user.settle());
            answer_with(QMessageBox::Cancel);
            user.trigger("save");
            QCOMPARE(read_file(file), saved);
            workspace.history().undo();
            QVERIFY(user.settle() && !workspace.strayed_from_file());
        }
        user.type("bits", "5");
        QVERIFY(user.settle());
        user.trigger("save");
        QVERIFY(read_file(file) != saved);
    }

    void a_traced_frontier_is_unsaved_work() {
        const QTemporaryDir folder;
        Driver user(quick_setup());
        user.trigger("show_federated");
        user.type("points", "2");
        QVERIFY(user.settle());
        user.window.workspace().save(folder.filePath("work.tacet").toStdString());
        user.window.page().show_view("frontier");
        QVERIFY(user.settle() && user.window.isWindowModified());
        user.trigger("save");
        user.window.open(folder.filePath("work.tacet"));
        QVERIFY(user.settle() && user.scene().run.frontier && !user.window.isWindowModified());
    }

    void a_model_of_filtered_readings_exports_only_once_it_is_trained_again() {
        Driver user(quick_setup());
        user.window.workspace().restore(
            load_experiment(TACET_SOURCE_DIR "/tests/experiment/version-2.tacet").find_run("filtered"));
        const auto* exporting = user.window.findChild<QAction*>("export_firmware");
        QVERIFY(user.settle() && !user.find<ui::Plot>("trade-off")->chart().empty());
        QVERIFY(user.notice().contains("trained again") && !exporting->isEnabled());
        QTRY_VERIFY(Driver::button(user.window, "Train again"));
        Driver::button(user.window, "Train again")->click();
        QVERIFY(user.settle() && exporting->isEnabled());
    }

    void a_full_disk_keeps_the_file_and_the_recovery_copy() {
        const QTemporaryDir folder;
        const std::string file = folder.filePath("work.tacet").toStdString();
        Driver user(quick_setup());
        QVERIFY(user.settle());
        user.window.workspace().save(file);
        user.trigger("pin");
        QTRY_COMPARE_WITH_TIMEOUT(recovery_copies().size(), 1, patience_ms);
        const std::string copy = recovery_copies().front().toStdString();
        const std::array before{read_file(file), read_file(copy)};
        auto* notice = static_cast<ui::Notice*>(user.window.findChild<QWidget*>("recovery"));
        for (const qint64 bytes : FileSizeLimit::within(before[0].size())) {
            notice->clear();
            QString failure;
            {
                const FileSizeLimit limit(bytes);
                user.trigger("pin");
                failure = failure_of([&] { user.window.workspace().save(file); });
                std::ignore = QTest::qWaitFor([&] { return !notice->text().isEmpty(); }, patience_ms);
            }
            QVERIFY(failure.contains(FileSizeLimit::cause) && notice->text().contains(FileSizeLimit::cause));
            QVERIFY(before == (std::array{read_file(file), read_file(copy)}));
            QVERIFY(user.window.isWindowModified());
        }
    }

    void closing_asks_first() {
        Driver user(quick_setup());
        user.type("bits", "6");
        answer_with(QMessageBox::Cancel);
        QVERIFY(!user.window.close());
        answer_with(QMessageBox::Discard);
        QVERIFY(user.window.close());
    }

    void work_comes_back_after_a_crash() {
        const QTemporaryDir folder;
        {
            Driver victim(quick_setup());
            victim.window.workspace().save(folder.filePath("thesis.tacet").toStdString());
            victim.type("bits", "5");
            QTRY_COMPARE_WITH_TIMEOUT(recovery_copies().size(), 1, patience_ms);
            const Driver second_window;
            QVERIFY(!Driver::button(second_window.window, "Recover")); // its owner is alive
            // A crash leaves the copy behind with no living owner.
            QFile::copy(recovery_copies().front(),
                        QFileInfo(recovery_copies().front()).path() + "/crashed.tacet");
            const QString key = "recovery/" + QFileInfo(recovery_copies().front()).baseName();
            const QString other = "recovery/" + QFileInfo(recovery_copies().back()).baseName();
            QSettings().setValue("recovery/crashed", QSettings().value(key, QSettings().value(other)));
        }
        {
            Driver survivor;
            QVERIFY(Driver::button(survivor.window, "Recover"));
            Driver::button(survivor.window, "Recover")->click();
            QVERIFY(survivor.settle());
            QCOMPARE(survivor.setup().gating.bits, 5);
            QVERIFY(survivor.window.isWindowModified());
            QVERIFY(survivor.window.windowTitle().startsWith("thesis.tacet"));
        }
        QVERIFY(recovery_copies().isEmpty());
    }

    // Mostly for the sanitizers.
    void hundreds_of_rapid_changes_end_in_the_right_result() {
        Driver user(quick_setup());
        Random random(1);
        const std::array sources{"demo:body", "demo:gaussians-a", "demo:drift"};
        const std::array views{"overview", "frontier", "explain", "rounds",
                               "regions",  "tree",     "faults",  "recovery"};
        for (int change = 0; change < 250; ++change) {
            const bool gating = user.window.workspace().experiment().page == RunKind::gating;
            const std::array<std::function<void()>, 8> moves{
                [&] { user.drag(gating ? "lambda" : "delta", random.uniform()); },
                [&] { user.drag("bits", random.uniform()); },
                [&] { user.drag(gating ? "saving" : "delta", random.uniform() / 2); },
                [&] { user.trigger(gating ? "show_federated" : "show_gating"); },
                [&] { user.window.workspace().open_data({sources.at(random.below(sources.size()))}); },
                [&] { user.window.page().show_view(views.at(random.below(views.size()))); },
                [&] { user.window.workspace().history().undo(); },
                [&] { user.trigger(random.below(2) == 0 ? "pin" : "stop"); }};
            moves.at(random.below(moves.size()))();
            QTest::qWait(static_cast<int>(random.below(25)));
        }
        user.window.page().show_view("overview");
        user.window.workspace().open_data({"demo:body"});
        QVERIFY(QTest::qWaitFor([&] { return !user.window.workspace().opening(); }, patience_ms));
        Setup last = quick_setup();
        last.source = user.setup().source;
        user.window.workspace().edit("shortening", last);
        user.type("seed", "2");
        QVERIFY(user.settle());
        const RunKind kind = user.window.workspace().experiment().page;
        const Run expected = run_method(kind, user.setup(), make_dataset(read_table({"demo:body"}), 2), 1);
        const auto model = [](const auto& result) { return to_json(result.model); };
        QCOMPARE(user.scene().run.visit(model), expected.visit(model));
        user.type("seed", "3");
        QVERIFY(user.window.busy()); // and so it closes in the middle of a run
    }
};

QTEST_MAIN(SafetyTest)
#include "safety_test.moc"
