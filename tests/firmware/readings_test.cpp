// The generated readings of an export: what they cover, and that the user's rows stay out of what is shared.
#include "firmware/fixtures.h"

#include "data/catalogue/catalogue.h"
#include "experiment/file.h"
#include "firmware/export/test_readings.h"
#include "support/random.h"

#include <set>

using namespace tacet;
using namespace tacet::firmware;
using namespace tacet::testing;

namespace {

// Three classes, of which the last is rare. Six-digit readings cannot turn up in a file by chance.
struct PrivateLog {
    std::vector<std::array<std::int32_t, 4>> rows;
    QByteArray text = "left_x,left_y,right_x,right_y,label\n";

    PrivateLog() {
        Random random(5);
        for (int line = 0; line < 900; ++line) {
            const int label = line % 30 == 0 ? 2 : line % 2;
            for (int column = 0; std::int32_t& reading : rows.emplace_back()) {
                reading =
                    static_cast<int>(400'000 + (column++ == label ? 90'000 : 0) + 15'000 * random.normal());
                text += QByteArray::number(reading) + ",";
            }
            text += "class" + QByteArray::number(label) + "\n";
        }
    }

    // How many rows have two neighbouring readings in `content`: as text, or as the bytes of a base-64 list.
    int rows_in(const QString& content) const {
        static const QRegularExpression blob(R"re("([A-Za-z0-9+/]{12,}=*)")re");
        const QByteArray dense = QString(content).remove(QRegularExpression("\\s")).toUtf8();
        QByteArray bytes;
        for (const auto& match : blob.globalMatch(content)) {
            bytes += QByteArray::fromBase64(match.captured(1).toLatin1());
        }
        return static_cast<int>(std::ranges::count_if(rows, [&](const auto& row) {
            return dense.contains(fmt::format("{},{}", row[0], row[1]).c_str()) ||
                   bytes.contains(QByteArray(reinterpret_cast<const char*>(row.data()), 8));
        }));
    }
};

// The classes that the model answers for test samples, and the gate outcomes, must all be generated too.
void verify_coverage(const gating::GatedModel& model, const Dataset& data) {
    std::set<std::pair<int, int>> wanted;
    const auto outcomes = [&](std::span<const std::int16_t> features) {
        const gating::Prediction answer = model.predict(features);
        std::set<std::pair<int, int>> seen{{-1, answer.label}};
        for (int device = 0; device < std::ssize(answer.messages); ++device) {
            seen.emplace(device, answer.messages[device].empty());
        }
        return seen;
    };
    for (const int sample : data.test) {
        wanted.merge(outcomes(data.features_of(sample)));
    }
    std::set<std::pair<int, int>> generated;
    for (const Example& sample : covering_samples(model)) {
        generated.merge(outcomes(model.input.features(sample.readings)));
        QCOMPARE(sample.label, model.predict(model.input.features(sample.readings)).label);
    }
    for (const auto& [device, outcome] : wanted) {
        QVERIFY2(generated.contains({device, outcome}), fmt::format("{} {}", device, outcome).c_str());
    }
}

void verify_coverage(const federated::FederatedModel& model, const Dataset& data) {
    federated::Predictor predictor(model);
    std::set<int> generated;
    for (const Example& sample : covering_samples(model)) {
        QCOMPARE(sample.label, predictor.predict(model.input.features(sample.readings)));
        generated.insert(sample.label);
    }
    for (const int sample : data.test) {
        QVERIFY(generated.contains(predictor.predict(data.features_of(sample))));
    }
}

} // namespace

class ReadingsTest : public QObject {
    Q_OBJECT

private slots:
    void they_cover_every_class_and_both_outcomes_of_every_gate() {
        const Dataset body = load("demo:body");
        verify_coverage(gated_run().model, body);
        verify_coverage(gated_run(3).model, body);
        verify_coverage(federated_run().model, load("demo:gaussians-a"));
    }

    void they_cover_a_board_that_refuses_unfamiliar_readings() {
        const Dataset tool = load("demo:board", {{"window", 15}, {"stride", 45}});
        const gating::GatedModel model =
            gating::train(tool,
                          {.lambda = 0, .steps = 200, .encoder = gating::Encoder::features, .copies = 0}, 0)
                .model;
        QVERIFY(model.decision && model.decision->novelty);
        std::set<int> answers;
        for (const Example& sample : covering_samples(model)) {
            answers.insert(sample.label);
        }
        answers.erase(-1);
        QCOMPARE(answers.size(), model.classes.size());
    }

    void they_cover_models_of_public_sets_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"arem", "gas-drift", "wall-following"}) {
            QTest::newRow(name) << name;
        }
    }

    void they_cover_models_of_public_sets() {
        QFETCH(QString, name);
        SKIP_WITHOUT_REAL_DATA();
        const auto set = std::ranges::find(public_sets(), name.toStdString(), &PublicSet::name);
        const Dataset data = load(real_data(set->name + ".zip"), set->recipe);
        verify_coverage(gating::train(data, {.saving = 2, .steps = 300}, 0).model, data);
        verify_coverage(federated::simulate(data, {.learners = 2}, 0).model, data);
    }

    void no_row_reaches_an_experiment_or_an_export_data() {
        QTest::addColumn<QStringList>("command");
        QTest::newRow("gating") << QStringList{"gate", "--steps", "200"};
        QTest::newRow("federated") << QStringList{"federate", "--learners", "2"};
    }

    void no_row_reaches_an_experiment_or_an_export() {
        QFETCH(QStringList, command);
        const PrivateLog log;
        const QTemporaryDir folder;
        write_file(folder.filePath("log.csv").toStdString(), log.text);
        QCOMPARE(log.rows_in(log.text), 900);
        const QString experiment = folder.filePath("model.tacet");
        QCOMPARE(run_cli(command + QStringList{folder.filePath("log.csv"), "--save", experiment}).exit_code,
                 0);
        QCOMPARE(run_cli({"export", experiment, "--out", folder.filePath("out")}).exit_code, 0);

        QString shared = read_file(experiment.toStdString());
        for (QDirIterator files(folder.filePath("out"), QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();) {
            shared += read_file(files.next().toStdString());
        }
        QCOMPARE(log.rows_in(shared), 0);
    }

    void a_released_experiment_loses_its_rows_when_saved() {
        const std::string released = QFINDTESTDATA("../experiment/version-1.tacet").toStdString();
        QVERIFY(read_file(released).contains("\"readings\""));
        const QTemporaryDir folder;
        const std::string path = folder.filePath("again.tacet").toStdString();
        save_experiment(load_experiment(released), path);
        QVERIFY(!read_file(path).contains("\"readings\""));
        QCOMPARE(run_cli({"export", path.c_str(), "--out", folder.filePath("out")}).exit_code, 0);
        VERIFY_PASSED(verify(folder.filePath("out").toStdString(), {"host", "all"}));
    }
};

QTEST_GUILESS_MAIN(ReadingsTest)
#include "readings_test.moc"
