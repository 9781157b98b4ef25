// tacet-cli gate, on simulated and on public data.
#include "testing.h"

#include <QJsonArray>
#include <QTemporaryDir>

using namespace tacet;

namespace {

testing::CliResult gate(const QString& data, const QString& options) {
    return testing::run_cli(QStringList{"gate", data, "--json"} + QProcess::splitCommand(options));
}

QJsonObject gate_public(const QString& recipe, const QString& options) {
    const std::string archive = recipe.toStdString() + (recipe == "daily-sports" ? "-quarter.zip" : ".zip");
    return gate(QString::fromStdString(testing::real_data(archive)),
                "--split random --recipe " + recipe + " " + options)
        .json();
}

} // namespace

class CommandTest : public QObject {
    Q_OBJECT

private slots:
    void reports_and_saves() {
        const QTemporaryDir folder;
        const QString file = folder.filePath("body.tacet");
        const QJsonObject result = gate("demo:body", "--saving 2 --steps 800 --save \"" + file + "\"").json();
        QCOMPARE(result["steps"].toInt(), 800);
        QCOMPARE(result["split"].toString(), "group");
        QCOMPARE(result["auto"]["device-hidden"].toInt(), 32);
        QCOMPARE(result["test_groups"].toArray().size(), 3);
        QVERIFY(result["recall"].toObject().size() == 6 &&
                result["balanced_accuracy"].toDouble() > result["majority_accuracy"].toDouble());
        QVERIFY(result["lambda"].isNull() && result["train_seconds"].toDouble() > 0);
        double transmissions = 0;
        for (const auto& rate : result["transmit_rates"].toArray()) {
            transmissions += rate.toDouble();
        }
        QCOMPARE(result["saving"].toDouble(), 5 / transmissions);
        QVERIFY(QFile::exists(file));
    }

    void a_recording_gets_memory_and_a_shuffled_table_does_not() {
        const QJsonObject result = gate("demo:body", "--saving 10 --steps 200 --heartbeat 50").json();
        QCOMPARE(result["method"], "change");
        QCOMPARE(result["auto"]["method"], "change");
        QCOMPARE(result["heartbeat"], 50);
        QVERIFY(result["class_changes"].toInt() > 20 && result["acknowledged_loss"].toArray().size() == 6);
        QCOMPARE(gate("demo:body", "--saving 10 --steps 20 --split random").json()["method"], "hard");
    }

    void names_what_went_wrong_data() {
        QTest::addColumn<int>("exit_code");
        QTest::addColumn<QString>("message");
        QTest::newRow("--bits 17") << 2 << "bits";
        QTest::newRow("--lambda 0.1 --saving 2") << 2 << "not both";
        QTest::newRow("--method change --split random") << 2 << "clock";
        QTest::newRow("--method limbase --budget busiest") << 2 << "busiest";
        QTest::newRow("--method hard --learning-rate 100") << 1 << "diverged";
    }

    void names_what_went_wrong() {
        QFETCH(int, exit_code);
        QFETCH(QString, message);
        const testing::CliResult result = gate("demo:body", QTest::currentDataTag());
        QCOMPARE(result.exit_code, exit_code);
        QVERIFY2(result.err.contains(message), qPrintable(result.err));
    }

    void figure_2_needs_gates() {
        const QString linear = "--hidden , --steps 2000 ";
        const QString gated = linear + "--method paper --model lodim ";
        const QJsonObject a = gate("demo:gaussians-a", gated + "--message-values 1 --saving 1.33").json();
        QVERIFY(a["accuracy"].toDouble() > 0.995);
        QVERIFY(a["saving"].toDouble() > 1.28);
        QVERIFY(gate("demo:gaussians-b", gated + "--gates 2 --lambda 0.001").json()["accuracy"].toDouble() >
                0.995);
        for (const char* demo : {"demo:gaussians-a", "demo:gaussians-b"}) {
            QVERIFY(gate(demo, linear + "--method base").json()["accuracy"].toDouble(1) < 0.9);
        }
    }

    void a_price_saves_on_the_robot() {
        SKIP_WITHOUT_REAL_DATA();
        const QJsonObject result = gate_public("wall-following", "--lambda 0.03 --bits 8");
        QVERIFY(result["accuracy"].toDouble() >= 0.9);
        QVERIFY(result["saving"].toDouble() >= 1.3);
    }

    void the_default_price_keeps_what_little_there_is() {
        SKIP_WITHOUT_REAL_DATA();
        const QJsonObject result = gate_public("dota2", "");
        QVERIFY(result["accuracy"].toDouble() >= 0.58);
        QVERIFY(!result["no_better_than_majority"].toBool(true));
    }

    void memory_reaches_its_targets_data() {
        QTest::addColumn<double>("saving");
        QTest::addColumn<double>("accuracy");
        QTest::newRow("har") << 20.0 << 0.93;
        QTest::newRow("wall-following") << 7.0 << 0.96;
        QTest::newRow("arem") << 15.0 << 0.73;
    }

    void memory_reaches_its_targets() {
        SKIP_WITHOUT_REAL_DATA();
        QFETCH(double, saving);
        QFETCH(double, accuracy);
        const QString recipe = QTest::currentDataTag();
        QMap<QString, double> mean;
        for (int seed = 1; seed <= 3; ++seed) {
            const QJsonObject result =
                gate(QString::fromStdString(testing::real_data(recipe.toStdString() + ".zip")),
                     QString("--recipe %1 --saving %2 --seed %3").arg(recipe).arg(saving).arg(seed))
                    .json();
            for (const char* key : {"accuracy", "saving"}) {
                mean[key] += result[key].toDouble() / 3;
            }
        }
        qInfo() << mean;
        // A budget counts as kept within 5%, beyond which `gate` warns. Rounding moves it by nearly that.
        QVERIFY(mean["accuracy"] >= accuracy && mean["saving"] >= 0.95 * saving);
    }

    void reaches_the_frontier_data() {
        QTest::addColumn<QString>("recipe");
        QTest::addColumn<double>("saving");
        QTest::addColumn<double>("accuracy");
        QTest::newRow("wall-following") << "wall-following" << 1.93 << 0.93;
        QTest::newRow("wall-following, quiet") << "wall-following" << 3.7 << 0.904;
        QTest::newRow("arem") << "arem" << 1.58 << 0.735;
        QTest::newRow("har") << "har" << 2.81 << 0.978;
        QTest::newRow("gas-drift") << "gas-drift" << 7.5 << 0.985;
        QTest::newRow("daily-sports") << "daily-sports" << 2.9 << 0.975;
    }

    void reaches_the_frontier() {
        SKIP_WITHOUT_REAL_DATA();
        QFETCH(QString, recipe);
        QFETCH(double, saving);
        QFETCH(double, accuracy);
        QMap<QString, double> mean;
        for (int seed = 1; seed <= 3; ++seed) {
            const QJsonObject result =
                gate_public(recipe, QString("--saving %1 --seed %2").arg(saving).arg(seed));
            QVERIFY(std::abs(result["saving"].toDouble() / saving - 1) <= 0.05);
            for (const char* key : {"accuracy", "float_accuracy", "saving"}) {
                mean[key] += result[key].toDouble() / 3;
            }
        }
        qInfo() << mean;
        QVERIFY(mean["accuracy"] >= accuracy);
        QVERIFY(mean["saving"] >= saving);
        QVERIFY(mean["accuracy"] >= mean["float_accuracy"] - 0.005);
    }
};

QTEST_GUILESS_MAIN(CommandTest)
#include "command_test.moc"
