#include "experiment/file.h"
#include "experiment/lesson.h"
#include "experiment/run_cache.h"
#include "experiment/run_table.h"
#include "support/files.h"
#include "support/random.h"
#include "testing.h"

#include <QCryptographicHash>
#include <QTemporaryDir>

using namespace tacet;
using namespace tacet::testing;

namespace {

const std::string version_1_sample = TACET_SOURCE_DIR "/tests/experiment/version-1.tacet";

// The last release that wrote format 2 made this from the demos.
const std::string version_2_sample = TACET_SOURCE_DIR "/tests/experiment/version-2.tacet";

// True if everything in `part` is in `whole`, which later formats may add to. Only the examples, which
// were rows of the data, and an empty `from_fleet` may go.
bool contains(const QJsonValue& whole, const QJsonValue& part) {
    if (part.isObject()) {
        return std::ranges::all_of(part.toObject().keys(), [&](const QString& key) {
            const bool kept = key == "examples" || (key == "from_fleet" && part[key].isNull()) ||
                              contains(whole[key], part[key]);
            if (!kept) {
                qWarning() << "Changed:" << key;
            }
            return kept;
        });
    }
    if (part.isArray() && part.toArray().size() == whole.toArray().size()) {
        bool all = true;
        for (qsizetype index = 0; index < part.toArray().size(); ++index) {
            all = all && contains(whole[index], part[index]);
        }
        return all;
    }
    return whole == part;
}

// Changes one value somewhere inside.
QJsonValue damaged(const QJsonValue& value, Random& random) {
    if (QJsonObject object = value.toObject(); !object.isEmpty()) {
        const QString key = object.keys().at(static_cast<qsizetype>(random.below(object.size())));
        object[key] = damaged(object[key], random);
        return object;
    }
    if (QJsonArray array = value.toArray(); !array.isEmpty()) {
        const auto index = static_cast<qsizetype>(random.below(array.size()));
        if (random.below(4) == 0) {
            array.removeAt(index);
        } else {
            array[index] = damaged(array[index], random);
        }
        return array;
    }
    const std::array<QJsonValue, 6> others{-1, 0, 70'000, value.toInt() + 1, "", value.toString().left(8)};
    return others.at(random.below(others.size()));
}

} // namespace

class ExperimentTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    std::string at(const QString& name) const { return folder_.filePath(name).toStdString(); }

private slots:
    void format_version_1_opens_whole() {
        const Experiment experiment = load_experiment(version_1_sample);
        QCOMPARE(experiment.pinned.size(), 1U);
        QCOMPARE(experiment.find_run("quiet").kind(), RunKind::gating);
        QCOMPARE(experiment.find_run("").kind(), RunKind::federated);
        save_experiment(experiment, at("again.tacet"));
        QJsonObject original = parse_json_object(read_file(version_1_sample), "");
        original.remove("format_version");
        QVERIFY(contains(parse_json_object(read_file(at("again.tacet")), ""), original));
    }

    // The file holds what the release that saved it answered for the held-out samples.
    void format_version_1_predicts_the_same() {
        const Experiment experiment = load_experiment(version_1_sample);
        const Dataset data = make_dataset(read_table(experiment.setup.source), 1);
        for (const Run& run : {experiment.find_run("quiet"), experiment.latest(RunKind::gating)}) {
            std::vector<std::int32_t> confusion(4);
            for (const int sample : data.test) {
                ++confusion.at(2 * data.labels[sample] +
                               run.gating().model.predict(data.features_of(sample)).label);
            }
            QVERIFY(std::ranges::equal(confusion, run.gating().confusion));
        }
        const federated::FederatedRun& tree = experiment.latest(RunKind::federated).federated();
        const auto right = std::ranges::count_if(data.test, [&](int sample) {
            return tree.model.predict(data.features_of(sample)) == data.labels[sample];
        });
        QCOMPARE(static_cast<double>(right) / static_cast<double>(data.test.size()),
                 tree.test_accuracy.value());
    }

    // Each digest is of the column of answers that the release which saved the file printed.
    void format_version_2_opens_whole_and_predicts_the_same() {
        save_experiment(load_experiment(version_2_sample), at("again.tacet"));
        QJsonObject original = parse_json_object(read_file(version_2_sample), "");
        const QJsonObject again = parse_json_object(read_file(at("again.tacet")), "");
        QCOMPARE(original.take("format_version"), 2);
        QCOMPARE(again["format_version"], 3);
        QVERIFY(contains(again, original));
        for (const auto& [run, digest] : {std::pair{"hard", "e72fc3ae3450d3d2"},
                                          {"gating", "974ce048665e72a6"},
                                          {"federated", "ae9796ebead8e433"}}) {
            for (const std::string& file : {version_2_sample, at("again.tacet")}) {
                const CliResult predicted =
                    run_cli({"predict", QString::fromStdString(file), "demo:body", "--run", run});
                QCryptographicHash answers(QCryptographicHash::Sha256);
                for (const QString& line : QString(predicted.out).split('\n', Qt::SkipEmptyParts)) {
                    answers.addData(line.section(',', 2, 2).toUtf8() + '\n');
                }
                QCOMPARE(answers.result().toHex().left(16), digest);
            }
        }
    }

    void a_run_on_filtered_readings_plots_but_neither_predicts_nor_exports() {
        const QString file = QString::fromStdString(version_2_sample);
        QCOMPARE(run_cli({"plot", file, "--run", "filtered", "--out", folder_.filePath("old.csv")}).exit_code,
                 0);
        for (const QStringList& command : {QStringList{"predict", file, "demo:workout"},
                                           {"export", file, "--out", folder_.filePath("old")}}) {
            const CliResult refused = run_cli(command + QStringList{"--run", "filtered"});
            QVERIFY2(refused.exit_code != 0 && refused.err.contains("trained again"),
                     qPrintable(refused.err));
        }
    }

    void a_column_of_the_table_has_one_unit_and_can_be_chosen() {
        std::vector<Run> runs(2, load_experiment(version_2_sample).find_run("hard"));
        runs[1].energy.edits.battery_mah = 1;
        const RunTable table(runs, {{"Flash", false}, {"Seed", true}});
        const auto column = [&](const char* title) {
            return std::ranges::find(table.columns, title, &RunTable::Column::title);
        };
        const auto unit = [](const RunTable::Cell& cell) { return cell.text.substr(cell.text.find(' ')); };
        const std::vector<RunTable::Cell>& lives = column("Battery life")->cells;
        QVERIFY(*lives[0].number > 100 * *lives[1].number);
        QCOMPARE(unit(lives[0]), unit(lives[1]));
        QVERIFY(column("Flash") == table.columns.end() && column("Seed") != table.columns.end());
    }

    void unreadable_files_name_the_cause() {
        const QByteArray whole = read_file(version_1_sample);
        const auto open = [&](const QByteArray& content) {
            write_file(at("bad.tacet"), content);
            load_experiment(at("bad.tacet"));
        };
        for (const qsizetype length :
             {qsizetype(0), qsizetype(5), qsizetype(40), whole.size() / 2, whole.size() - 2}) {
            VERIFY_REFUSED(open(whole.left(length)), "cut short");
        }
        VERIFY_REFUSED(open(QByteArray(whole).replace("\"format_version\":1", "\"format_version\":99")),
                       "newer Tacet");
        VERIFY_REFUSED(open("a,b\n1,2\n"), "not a Tacet experiment");
        VERIFY_REFUSED(load_experiment(at("absent.tacet")), "Cannot read");
    }

    void a_damaged_run_is_refused_or_usable() {
        const QJsonObject whole = parse_json_object(read_file(version_1_sample), "");
        Random random(1);
        int refused = 0;
        for (int trial = 0; trial < 1500; ++trial) {
            const QJsonObject run = whole["latest"][trial % 2].toObject();
            const QString key = trial % 2 == 0 ? "gating" : "federated";
            QJsonObject changed = run;
            changed[key] = damaged(run[key], random);
            refused += !refusal_of([&] {
                            const auto loaded = from_json<Run>(changed);
                            figures_of(loaded);
                            loaded.visit([](const auto& result) {
                                result.model.predict(
                                    std::vector<std::int16_t>(result.model.input.feature_count(), 900));
                            });
                        }).isEmpty();
        }
        QVERIFY(refused > 300);
    }

    void data_is_found_after_a_move() {
        QDir(folder_.path()).mkpath("before/logs");
        write_file(at("before/logs/a.csv"), "x");
        Experiment experiment = load_experiment(version_1_sample);
        experiment.setup.source.path = experiment.pinned[0].source.path = at("before/logs/a.csv");
        save_experiment(experiment, at("before/work.tacet"));

        QFile::copy(folder_.filePath("before/work.tacet"), folder_.filePath("alone.tacet"));
        QCOMPARE(load_experiment(at("alone.tacet")).setup.source.path, at("before/logs/a.csv"));
        QDir(folder_.path()).rename("before", "after");
        QCOMPARE(load_experiment(at("after/work.tacet")).pinned[0].source.path, at("after/logs/a.csv"));
    }

    void data_of_format_version_1_is_found() {
        QDir(folder_.path()).mkpath("old/logs");
        write_file(at("old/logs/b.csv"), "x");
        QJsonObject json = parse_json_object(read_file(version_1_sample), "");
        QJsonObject setup = json["setup"].toObject();
        setup["source"] = QJsonObject{{"path", "logs/b.csv"}, {"recipe", QJsonObject()}};
        json["setup"] = setup;
        json["saved_in"] = folder_.filePath("old");
        for (const char* name : {"old/in-place.tacet", "moved-alone.tacet"}) {
            write_file(at(name), QJsonDocument(json).toJson());
            QCOMPARE(load_experiment(at(name)).setup.source.path, at("old/logs/b.csv"));
            QCOMPARE(load_experiment(at(name)).setup.source.recipe.value("device-from"), "@none");
        }
    }

    void the_cache_drops_what_was_used_least() {
        const Experiment sample = load_experiment(version_1_sample);
        const auto held = [](RunCache& cache, const Run& run) {
            return static_cast<bool>(cache.find(run.kind(), run.applied_to({}), run.data().sha256));
        };
        for (RunCache cache : {RunCache(2, 1000), RunCache(10, 250)}) {
            cache.add(sample.latest(RunKind::gating), 100);
            cache.add(sample.latest(RunKind::federated), 100);
            QVERIFY(held(cache, sample.latest(RunKind::gating)));
            cache.add(sample.pinned[0], 100);
            QVERIFY(held(cache, sample.latest(RunKind::gating)) && held(cache, sample.pinned[0]) &&
                    !held(cache, sample.latest(RunKind::federated)));
            QVERIFY(
                !cache.find(RunKind::gating, sample.latest(RunKind::gating).applied_to({}), "other data"));
        }
    }

    void every_slider_matters_on_the_opening_demo() {
        const auto table = read_table(Setup().source);
        const Dataset data = make_dataset(table, 1);
        const auto figures = [&](RunKind kind, const QJsonObject& settings) {
            Setup setup;
            apply_settings(setup.method_fields(kind), settings);
            return figures_of(run_method(kind, setup, make_dataset(table, setup.gating.seed), 0));
        };
        const auto gated = [&](double lambda, int bits, int seed = 1) {
            return figures(RunKind::gating, {{"lambda", lambda}, {"bits", bits}, {"seed", seed}})
                .at("accuracy");
        };
        QVERIFY(gated(0.01, 8) - gated(3, 8) >= 0.10); // The slider ends at 3.
        QVERIFY(gated(0.01, 8) - gated(0.01, 2) >= 0.01);
        double cost_of_two_bits = 0; // Single seeds lose from nothing to four points.
        for (int seed = 1; seed <= 4; ++seed) {
            cost_of_two_bits += (gated(0.1, 8, seed) - gated(0.1, 2, seed)) / 4;
        }
        qInfo() << cost_of_two_bits;
        QVERIFY(cost_of_two_bits >= 0.01);
        const federated::FederatedRun usual = federated::simulate(data, {}, 0);
        const Figures often = figures(RunKind::federated, {{"delta", usual.lowest_threshold}});
        const Figures rarely = figures(RunKind::federated, {{"delta", usual.highest_threshold}});
        QVERIFY(often.at("headline_accuracy") - rarely.at("headline_accuracy") >= 0.03);
        QVERIFY(often.at("bytes") > 5 * rarely.at("bytes"));
    }

    void lessons_keep_their_word_data() {
        QTest::addColumn<QString>("path");
        QVERIFY(built_in_lessons().size() >= 6);
        for (const std::string& path : built_in_lessons()) {
            QTest::newRow(path.c_str()) << QString::fromStdString(path);
        }
    }

    void lessons_keep_their_word() {
        QFETCH(QString, path);
        const Lesson lesson = load_lesson(path.toStdString());
        const std::vector<Verdict> verdicts = check_claims(lesson, 0);
        QVERIFY(verdicts.size() >= lesson.steps.size());
        for (const Verdict& verdict : verdicts) {
            QVERIFY2(verdict.holds, verdict.sentence.c_str());
        }
    }

    void a_teachers_mistakes_are_found() {
        const auto lesson = [&](const QByteArray& step) {
            write_file(at("lesson.json"),
                       R"({"title":"T","introduction":"","page":"federated","data":"demo:gaussians-a",
                                              "steps":[{"text":"",)" +
                           step + "}]}");
            return load_lesson(at("lesson.json"));
        };
        VERIFY_REFUSED(lesson(R"("setings":{})"), "no key \"setings\"");
        VERIFY_REFUSED(lesson(R"("settings":{"bits":40})"), "bits is \"40\"");
        QVERIFY(!check_claims(lesson(R"("claims":[{"figure":"accuracy","below":0.1}])"), 0).at(0).holds);
    }
};

QTEST_GUILESS_MAIN(ExperimentTest)
#include "experiment_test.moc"
