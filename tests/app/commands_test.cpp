// The command line from end to end.
#include "experiment/file.h"
#include "support/files.h"
#include "testing.h"

#include <QRegularExpression>
#include <QTemporaryDir>

using namespace tacet;
using namespace tacet::testing;

class CommandsTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    const QString log_ = TACET_SOURCE_DIR "/docs/simulated-log.csv";

    CliResult run(const QString& words, const QString& data = {}) const {
        return run_cli(words.split(' ').replaceInStrings("DATA", data), folder_.path());
    }

    QByteArray content(const QString& name) const { return read_file(folder_.filePath(name).toStdString()); }

private slots:
    void real_data_becomes_verified_firmware() {
        SKIP_WITHOUT_REAL_DATA();
        const QString data = qEnvironmentVariable("TACET_DATA");
        const QJsonObject gated =
            run("gate DATA/wall-following.zip --recipe wall-following --split random --lambda 0.03 "
                "--bits 8 --save robot.tacet --json",
                data)
                .json();
        QVERIFY(gated["accuracy"].toDouble() >= 0.90 && gated["saving"].toDouble() >= 1.3);
        const QJsonObject federated =
            run("federate DATA/arem.zip --recipe arem --split none --structure tan --bits 3 "
                "--sync dynamic --delta 1200 --save arem.tacet --json",
                data)
                .json();
        QVERIFY(federated["final_accuracy"].toDouble() >= 0.70);
        QVERIFY(2 * federated["syncs"].toInt() < federated["rounds"].toInt());
        for (const char* name : {"robot", "arem"}) {
            QCOMPARE(run("export DATA.tacet --out DATA", name).exit_code, 0);
            QCOMPARE(run("verify DATA --json", name).json()["mismatches"], 0);
        }
    }

    void the_tutorial_works() {
        const QString page = read_file(TACET_SOURCE_DIR "/docs/tutorial.md");
        QString script = "PATH=$(dirname \"$TACET_CLI\"):$PATH\n";
        for (const auto& block :
             QRegularExpression("```sh\n(.*?)```", QRegularExpression::DotMatchesEverythingOption)
                 .globalMatch(page)) {
            script += block.captured(1);
        }
        QFile::copy(log_, folder_.filePath("simulated-log.csv"));
        QProcess shell;
        shell.setWorkingDirectory(folder_.path());
        shell.start("sh", {"-ec", script});
        shell.waitForFinished(-1);
        QVERIFY2(shell.exitCode() == 0, shell.readAllStandardError());
        QVERIFY(load_experiment(folder_.filePath("gait.tacet").toStdString())
                    .find_run("quiet")
                    .gating()
                    .accuracy > 0.8);
        QVERIFY(content("frontier.pdf").startsWith("%PDF"));
        QVERIFY(content("predictions.csv").startsWith("file,line,prediction,label,transmissions\n"));
    }

    void predict_repeats_the_reported_accuracy() {
        const double reported =
            run("gate DATA --split time --method hard --steps 300 --save late.tacet --json", log_)
                .json()["accuracy"]
                .toDouble();
        const Run saved = load_experiment(folder_.filePath("late.tacet").toStdString()).find_run("gating");
        const Dataset data = make_dataset(read_table(saved.source), 1);
        const QStringList rows = run("predict late.tacet DATA", log_).out.split('\n');
        const auto right = std::ranges::count_if(data.test, [&](int sample) {
            return rows[sample + 1].section(',', 2, 2) == rows[sample + 1].section(',', 3, 3);
        });
        QCOMPARE(1.0 * right / data.test.size(), reported);
    }

    void saving_loses_nothing() {
        QCOMPARE(run("gate demo:gaussians-a --steps 50 --save both.tacet --pin first").exit_code, 0);
        QCOMPARE(run("federate demo:gaussians-a --save both.tacet").exit_code, 0);
        const Experiment both = load_experiment(folder_.filePath("both.tacet").toStdString());
        QVERIFY(both.latest(RunKind::gating) && both.latest(RunKind::federated) && both.find_run("first"));
        write_file(folder_.filePath("precious.csv").toStdString(), "a,b\n");
        QCOMPARE(run("gate demo:body --save precious.csv").exit_code, 2);
        QCOMPARE(run("plot both.tacet --out precious.csv").exit_code, 2);
        QCOMPARE(content("precious.csv"), "a,b\n");
    }

    void every_plot_is_drawn_from_a_saved_file() {
        const QString sample = TACET_SOURCE_DIR "/tests/experiment/version-1.tacet";
        for (const QString kind : {"gating", "federated"}) {
            const QString refusal = run("plot DATA --out p.csv --plot ? --run " + kind, sample).err;
            QStringList names = refusal.section("It has: ", 1).trimmed().chopped(1).split(", ");
            QVERIFY(names.size() >= 10);
            names.removeIf(
                [](const QString& name) { return name.startsWith("recovery") && name != "recovery-loss-1"; });
            for (const QString& name : names) {
                const CliResult result =
                    run(QString("plot DATA --out p.csv --run %1 --plot %2").arg(kind, name), sample);
                // The sample has no clock and no alarms, and its federated run saved no scores of classes.
                if (name == "delay" || name == "out-of-phase" || name == "alarm-curve" ||
                    (name == "classes" && kind == "federated")) {
                    QVERIFY2(result.exit_code == 2 && result.err.contains("This needs"), qPrintable(name));
                    continue;
                }
                QVERIFY2(result.exit_code == 0 &&
                             content("p.csv").count('\n') > (name == "trade-off" ? 1 : 2),
                         qPrintable(name + result.err));
            }
        }
    }

    void bad_usage_names_the_cause_data() {
        QTest::addColumn<QString>("words");
        QTest::addColumn<QString>("cause");
        QTest::newRow("range") << "gate demo:body --bits 1"
                               << "--bits is \"1\", but must be a whole number from 2 to 16";
        QTest::newRow("option") << "gate demo:body --lamda 1" << "--lamda";
        QTest::newRow("file") << "federate absent.csv" << "absent.csv";
        QTest::newRow("folder") << "gate demo:body --save nowhere/a.tacet" << "folder does not exist";
        QTest::newRow("kind") << "sweep demo:body --kind gating --delta 5" << "--delta does not apply";
        QTest::newRow("format") << "sweep demo:body --out a.jpg" << "must end in";
    }

    void bad_usage_names_the_cause() {
        QFETCH(QString, words);
        QFETCH(QString, cause);
        const CliResult result = run(words);
        QCOMPARE(result.exit_code, 2);
        QVERIFY2(result.err.contains(cause), qPrintable(result.err));
        QVERIFY(result.out.isEmpty());
    }
};

QTEST_GUILESS_MAIN(CommandsTest)
#include "commands_test.moc"
