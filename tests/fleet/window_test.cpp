// Watching real processes from the Federated page.
#include "fleet/processes.h"
#include "window/driver.h"

#include <QFileDialog>

using namespace tacet;
using namespace tacet::testing;

class WindowTest : public QObject {
    Q_OBJECT

    PrivateHome home_;

private slots:
    void the_page_plots_a_running_fleet() {
        using fleet::testing::Process;
        const QTemporaryDir folder;
        const QString file = folder.filePath("fleet.tacet");
        fleet::testing::Broker broker;
        broker.start();
        Driver user;
        user.trigger("show_federated");
        user.window.workspace().open_data({"demo:gaussians-a"});
        QVERIFY(user.settle());
        user.type("learners", "3");
        QVERIFY(user.settle());
        user.window.workspace().save(file.toStdString());
        const auto simulated = user.scene().run;

        user.trigger("watch_fleet");
        auto* dialog = user.window.findChild<QDialog*>();
        Driver::button(*dialog, "Watch")->click();
        QVERIFY(dialog->isVisible()); // there is no default broker
        auto* address = dialog->findChild<QLineEdit*>("broker");
        QTest::keyClicks(address, broker.address());
        QTest::keyClick(address, Qt::Key_Return);
        QTRY_COMPARE_WITH_TIMEOUT(user.notice(), "Waiting for the fleet.", patience_ms);

        const QString cli = qEnvironmentVariable("TACET_CLI");
        Process coordinator(cli, {"coordinator", file, "--broker", broker.address(), "--interval", "0.02"});
        std::vector<std::unique_ptr<Process>> learners;
        for (const char* id : {"0", "1", "2"}) {
            learners.push_back(std::make_unique<Process>(
                cli, QStringList{"learner", file, "--broker", broker.address(), "--id", id}));
        }
        QTRY_VERIFY_WITH_TIMEOUT(user.notice().contains("last seen"), patience_ms);
        QVERIFY(user.scene().run.result != simulated.result);
        QCOMPARE(user.scene().run.federated().bytes, simulated.federated().bytes);
        user.window.page().show_view("rounds");
        QCOMPARE(user.find<ui::Plot>("accuracy")->chart().x.label, "Round");
        user.window.page().show_view("overview");
        QVERIFY(user.plotted("energy").find(fmt::format("this run,{},", simulated.federated().rounds)) !=
                std::string::npos);

        QTRY_VERIFY(Driver::button(user.window, "Back to the simulation"));
        Driver::button(user.window, "Back to the simulation")->click();
        QVERIFY(user.settle());
        QVERIFY(user.scene().run.result == simulated.result);

        Process live(cli, {"coordinator", file, "--broker", broker.address(), "--timeout", "0.2", "--json"});
        Process(cli,
                {"learner", file, "--broker", broker.address(), "--id", "0", "demo:gaussians-b", "--json"})
            .result();
        live.signal(SIGTERM);
        const std::string learnt = live.result()["model_sha256"].toString().toStdString();
        user.trigger("pin_fleet");
        static_cast<QDialog*>(user.window.findChild<QFileDialog*>())->accept(); // It offers the right file.
        const std::vector<Run>& pinned = user.window.workspace().experiment().pinned;
        QTRY_COMPARE_WITH_TIMEOUT(pinned.size(), 1U, patience_ms);
        QCOMPARE(pinned[0].federated().model.sha256(), learnt);
        QVERIFY(learnt != simulated.federated().model.sha256() && pinned[0].federated().test_accuracy);
        user.window.workspace().restore(pinned[0]);
        QVERIFY(user.settle());
        QCOMPARE(user.scene().run.federated().model.sha256(), learnt);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
