// Judging a model on a stream: its scores, and readings that it was not made for.
#include "data/fixtures.h"
#include "data/samples/class_scores.h"
#include "data/samples/new_data.h"
#include "data/samples/stream_scores.h"

using namespace tacet;
using namespace tacet::testing;

namespace {

// Rows of a temperature near 20 and a signal near 0, each multiplied by its factor. NaN leaves it out.
QByteArray climate_log(int rows, double heat_factor = 1, double signal_factor = 1) {
    std::string text = "heat,signal,label\n";
    Random random(rows);
    const auto cell = [](double value) { return std::isnan(value) ? "" : fmt::format("{:.3f}", value); };
    for (int row = 0; row < rows; ++row) {
        const double heat = 20 + random.normal();
        text += fmt::format("{},{},{}\n", cell(heat * heat_factor),
                            cell((random.normal() + row % 2) * signal_factor), row % 2);
    }
    return QByteArray::fromStdString(text);
}

Samples samples_of(const QByteArray& text, const Dataset& data) {
    const Folder folder;
    return read_samples({folder.add("new.csv", text), data.table->recipe.to_json()}, data.input,
                        data.classes);
}

} // namespace

class StreamTest : public QObject {
    Q_OBJECT

private slots:
    void class_scores_follow_the_confusion_matrix() {
        const ClassScores scores({"rest", "fall", "never"}, std::vector{90, 0, 0, 6, 2, 2, 0, 0, 0});
        QCOMPARE(scores.accuracy, 0.92);
        QCOMPARE(scores.balanced_accuracy, 0.6);
        QCOMPARE(scores.majority_accuracy, 0.9);
        QCOMPARE(scores.precision, (std::vector{90.0 / 96, 1.0, 0.0}));
        QVERIFY(std::isnan(scores.recall[2]));
        QCOMPARE(scores.verdict(), "no better than always answering \"rest\" (90.0%)");
        QCOMPARE(ClassScores({"rest", "fall"}, std::vector{900, 0, 80, 20}).verdict(), "");
    }

    void delays_run_from_the_row_where_the_class_changes() {
        // Windows of four rows end at rows 3, 5, 7 and so on, and the class changes at row 5.
        QByteArray text = "a,label\n";
        for (int row = 0; row < 14; ++row) {
            text += QByteArray::number(row * row % 7) + (row < 5 ? ",x\n" : ",y\n");
        }
        const Dataset data = make_dataset(
            table_of(text, "{'window': 4, 'stride': 2, 'split': 'none', 'row-seconds': 0.5}"), 1);
        QCOMPARE(data.labels, (std::vector{0, 0, 1, 1, 1, 1}));
        const auto score = [&](const std::vector<int>& answers) {
            QJsonObject json;
            score_stream(data, data.train, answers).value_or(StreamScores()).add_to(json);
            return json.value("delay_seconds");
        };
        QCOMPARE(score({0, 1, 1, 1, 1, 1}), 0);
        QCOMPARE(score({0, 0, 1, 1, 1, 1}), 1);
        QCOMPARE(score({1, 0, 0, 0, 1, 1}), 3);
        QVERIFY(score({0, 0, 0, 0, 0, 0}).isNull());
    }

    void labels_do_not_move_the_windows_of_new_readings() {
        const Dataset data = make_dataset(table_of(gait_log(), "{'window': 7, 'stride': 3}"), 1);
        const Samples bare = samples_of(gait_log().replace("activity", "note"), data);
        QCOMPARE(bare.features, data.features);
        QCOMPARE(std::ranges::count(bare.restarts, true), 6);
        QCOMPARE(samples_of(gait_log(), data).labels, data.labels);
    }

    void a_stream_restarts_where_the_file_does() {
        QByteArray text = "time,a,label\n";
        for (int row = 0; row < 90; ++row) {
            text += QByteArray::fromStdString(fmt::format("{},{},{}\n",
                                                          row < 31   ? row
                                                          : row < 62 ? row + 500
                                                                     : row - 62,
                                                          row * row % 11, row / 9 % 2));
        }
        const Dataset data = make_dataset(table_of(text, "{'window': 4, 'stride': 3}"), 1);
        SampleStream stream({}, data.input, data.classes);
        Samples all;
        for (const QByteArray& line : text.split('\n')) {
            const Samples some = stream.feed((line + "\n").toStdString());
            std::ranges::copy(some.features, std::back_inserter(all.features));
            std::ranges::copy(some.restarts, std::back_inserter(all.restarts));
        }
        QCOMPARE(all.features, data.features);
        QCOMPARE(all.restarts, samples_of(text, data).restarts);
        QCOMPARE(std::ranges::count(all.restarts, true), 3);
    }

    void wrong_units_and_dead_sensors_are_named() {
        Dataset data = make_dataset(table_of(climate_log(600)), 1);
        for (const bool has_ranges : {true, false}) {
            const auto suspects = [&](const QByteArray& text) {
                const Samples samples = samples_of(text, data);
                return fmt::format("{} {}", joined(samples.suspect_channels).toStdString(),
                                   std::ranges::count(samples.suspect, true));
            };
            QCOMPARE(suspects(climate_log(500)), " 0");
            QCOMPARE(suspects(climate_log(500) + "9999,1,0\n,1,0\n20,1,0\n"), " 0");
            QCOMPARE(suspects(climate_log(500, 1000, 1000)), "heat|signal 500");
            QCOMPARE(suspects(climate_log(500, 0.001)), "heat 500");
            QCOMPARE(suspects(climate_log(3, 1, 1000)), "signal 3");
            QCOMPARE(suspects(climate_log(500, 1, Column::empty)), "signal 500");
            QCOMPARE(data.input.devices[0].channels[0].range.has_value(), has_ranges);
            for (DeviceInput& device : data.input.devices) {
                device.channels[0].range.reset();
            }
        }
    }

    void a_rare_class_is_within_the_range() {
        const QByteArray fall = "20,500,fall\n";
        const Dataset data =
            make_dataset(table_of(climate_log(3000) + fall.repeated(6), "{'split': 'none'}"), 1);
        QVERIFY(samples_of("heat,signal,label\n" + fall.repeated(50), data).suspect_channels.empty());
    }

    void a_stream_that_goes_wrong_is_named_once() {
        const Dataset data = make_dataset(table_of(climate_log(600)), 1);
        SampleStream stream({}, data.input, data.classes);
        QVERIFY(stream.feed(climate_log(100).toStdString()).warnings.empty());
        const std::string wrong = QByteArray("20000,1,0\n").repeated(60).toStdString();
        const Samples first = stream.feed(wrong);
        VERIFY_WARNED(first.warnings, "\"heat\" lie far outside");
        QVERIFY(std::ranges::count(first.suspect, false) <= 12);
        QVERIFY(stream.feed(wrong).warnings.empty());
    }
};

QTEST_GUILESS_MAIN(StreamTest)
#include "stream_test.moc"
