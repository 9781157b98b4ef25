// Files as other tools export them, clocks that misbehave, and what must never become a sensor.
#include "data/exports.h"
#include "data/fixtures.h"
#include "data/infer/column_names.h"
#include "data/overview.h"
#include "data/recordings/clock.h"
#include "data/recordings/row_order.h"

#include <QCborValue>
#include <QDateTime>
#include <QJsonDocument>
#include <QTimeZone>

#include <functional>
#include <numeric>

using namespace tacet;
using namespace tacet::testing;

namespace {

QByteArray lines_of(const std::string& header, int rows, const std::function<std::string(int)>& line) {
    std::string text = header.empty() ? "" : header + "\n";
    for (int row = 0; row < rows; ++row) {
        text += line(row) + "\n";
    }
    return QByteArray::fromStdString(text);
}

// Readings at 10 Hz, on a clock that starts at half a second.
QByteArray take_log(int rows = 40, int seed = 1) {
    Random random(seed);
    return lines_of("time_s,x", rows,
                    [&](int row) { return fmt::format("{:.1f},{:.3f}", 0.5 + row / 10.0, random.normal()); });
}

QString channels_of(const Table& table) {
    std::vector<std::string> names;
    for (const ColumnOverview& column : make_overview(table, 1).columns) {
        names.push_back(column.unit ? fmt::format("{} in {}", column.name, *column.unit) : column.name);
    }
    return joined(names);
}

std::string local_time(double seconds) {
    constexpr double one_at_night =
        1'729'990'800; // This is 2024-10-27 01:00, and the clock goes back at 03:00.
    return QDateTime::fromSecsSinceEpoch(std::llround(one_at_night + seconds - (seconds >= 7200 ? 3600 : 0)),
                                         QTimeZone::utc())
        .toString("yyyy-MM-dd HH:mm:ss")
        .toStdString();
}

} // namespace

class ExportsTest : public QObject {
    Q_OBJECT

private slots:
    void counters_run_on_when_they_wrap_data() {
        QTest::addColumn<double>("lowest");
        QTest::addColumn<double>("size");
        QTest::addColumn<double>("step");
        QTest::newRow("32 bits") << 0.0 << 0x1p32 << 20'000.0;
        QTest::newRow("signed") << -0x1p31 << 0x1p32 << 20'000.0;
        QTest::newRow("16 bits") << 0.0 << 0x1p16 << 20.0;
        QTest::newRow("divided") << 0.0 << 0x1p32 / 1e6 << 0.02;
    }

    void counters_run_on_when_they_wrap() {
        QFETCH(double, lowest);
        QFETCH(double, size);
        QFETCH(double, step);
        const double start = lowest + size - 50.5 * step;
        std::vector<double> times(100);
        for (int row = 0; row < 100; ++row) {
            times[row] = lowest + std::fmod(start + row * step - lowest, size);
        }
        times[20] = 3; // A digit was lost on the wire.
        QCOMPARE(unwrap_clock(times, false).size(), 1U);
        for (int row = 0; row < 100; ++row) {
            QVERIFY(std::abs(times[row] - (start + row * step)) < step / 1000);
        }
    }

    void late_rows_are_sorted_and_restarts_are_cut() {
        for (int seed = 0; seed < 50; ++seed) {
            Random random(seed);
            // Two takes of 300 rows. In each, some runs of rows change places with the next.
            std::vector<int> rows(600);
            std::iota(rows.begin(), rows.end(), 0);
            const std::vector<int> truth = rows;
            std::vector<double> times(rows.size());
            std::ranges::transform(rows, times.begin(), [](int row) { return row % 300; });
            for (const int first : {40, 120, 200, 340, 500}) {
                const auto begin = rows.begin() + first;
                const auto middle = begin + 1 + random.below(20);
                std::rotate(begin, middle, middle + 1 + random.below(20));
            }
            QCOMPARE(order_by_time(rows, times), (std::vector{0, 300}));
            QCOMPARE(rows, truth);
        }
    }

    void a_clock_that_is_set_back_stops_no_join_and_mixes_no_rows() {
        const Folder folder;
        folder.add("wrist.csv", lines_of("time_ms,x", 400, [](int row) {
                       return fmt::format("{},{}", 20 * row - (row < 300 ? 0 : 400), row % 200);
                   }));
        folder.add("ankle.csv", lines_of("time_ms,y", 190,
                                         [](int row) { return fmt::format("{},{}", 40 * row, row % 7); }));
        const Sheet sheet = sheet_of(folder.path());
        QCOMPARE(sheet.files.size(), 1U);
        const std::vector<double>& cells = sheet.columns[ColumnFinder(sheet).named("wrist_x")].cells;
        QVERIFY(std::is_sorted(cells.begin() + 200, cells.end()));
    }

    void a_garbled_first_or_last_stamp_stops_no_join() {
        for (const int garbled : {0, 119}) {
            const Folder folder;
            for (const std::string device : {"wrist", "ankle"}) {
                folder.add(
                    QString::fromStdString("p1/" + device + ".csv"), lines_of("time,x", 120, [&](int row) {
                        return fmt::format(
                            "{},{}",
                            row == garbled && device == "wrist" ? 17105 : 1'710'504'000'000 + 100 * row,
                            row % 7);
                    }));
            }
            folder.add("p1/labels.csv", "start_s,end_s,label\n0,6,sit\n6,12,walk\n");
            QCOMPARE(runs_of(sheet_of(folder.path())), "sit*60|walk*60");
        }
    }

    void short_clocks_of_intervals_count_what_fits_the_recording() {
        const Folder folder;
        folder.add("labels.csv", "from,to,what\n0:00,0:02,sit\n0:02,0:04,walk\n");
        for (const int step : {100, 6000}) {
            folder.add("take.csv", lines_of("time_ms,x", 40, [&](int row) {
                           return fmt::format("{},{}", row * step, row % 7);
                       }));
            QCOMPARE(runs_of(sheet_of(folder.path())), "sit*20|walk*20");
        }
    }

    void the_autumn_hour_is_labelled_by_order_or_refused() {
        const Folder folder;
        folder.add("p1/wrist.csv", lines_of("time,x", 240, [](int row) {
                       return fmt::format("{},{}", local_time(60 * row), row % 7);
                   }));
        folder.add("p1/labels.csv", lines_of("start,end,label", 6, [](int row) {
                       return fmt::format("{},{},c{}", local_time(2400 * row), local_time(2400 * (row + 1)),
                                          row);
                   }));
        const QString expected = "c0*40|c1*40|c2*40|c3*40|c4*40|c5*40";
        QCOMPARE(runs_of(sheet_of(folder.path())), expected);
        folder.add("p1/ankle.csv", lines_of("time,y", 120, [](int row) {
                       return fmt::format("{},{}", local_time(120 * row), row % 5);
                   }));
        QCOMPARE(runs_of(sheet_of(folder.path())), expected);
        folder.add("p1/labels.csv", "start,end,label\n2024-10-27 01:00:00,2024-10-27 02:30:00,a\n");
        VERIFY_REFUSED(sheet_of(folder.path()), "daylight saving");
    }

    void devices_may_count_time_in_different_units_data() {
        QTest::addColumn<double>("origin");
        QTest::newRow("since 1970") << 1.7118e9;
        QTest::newRow("since boot") << 0.0;
    }

    void devices_may_count_time_in_different_units() {
        QFETCH(double, origin);
        const Folder folder;
        folder.add("p1/ankle.csv", lines_of("time,x", 40, [&](int row) {
                       return fmt::format("{:.1f},{}", origin + row / 10.0, row % 7);
                   }));
        folder.add("p1/wrist.csv", lines_of("time,x", 80, [&](int row) {
                       return fmt::format("{:.0f},{}", 1000 * origin + 50 * row, row % 5);
                   }));
        folder.add("p1/labels.csv", "start_s,end_s,label\n0,2,sit\n2,4,walk\n");
        QCOMPARE(runs_of(sheet_of(folder.path())), "sit*40|walk*40");
    }

    void files_of_mixed_rates_need_one() {
        const Folder folder;
        for (const auto& [name, step] : {std::pair("sit_1.csv", 1), {"sit_2.csv", 10}, {"walk_1.csv", 1}}) {
            folder.add(name, lines_of("time_minute,x", 400, [every = step](int row) {
                           return fmt::format("{:.6f},{}", row * every / 60.0, row * row % 11);
                       }));
        }
        VERIFY_REFUSED(read_table({folder.path()}), "sit_2.csv is as low as 0.1 Hz");
        VERIFY_REFUSED(read_table({folder.path(), json("{'rate': 1}")}), "sit_2.csv is as low as 0.1 Hz");
        QCOMPARE(read_table({folder.path(), json("{'rate': 0.1}")})->row_seconds, 10);
    }

    void scattered_bursts_keep_their_mean_rate() {
        Random random(1);
        std::vector<double> steps;
        for (int burst = 0; burst < 200; ++burst) {
            const double slow = burst % 2 == 0 ? 12 : 2;
            steps.insert(steps.end(), {2, 1, slow, 2, 95 - slow + static_cast<double>(random.below(11)) - 5});
        }
        QVERIFY(std::abs(measure_clock(steps, 1e-3).step - 20) < 0.2);
    }

    void intervals_may_be_of_one_class_on_a_background() {
        const Folder folder;
        folder.add("data/p1/take.csv", take_log());
        folder.add("data/p2/take.csv", take_log(40, 2));
        folder.add("falls.csv", "filename,start_time,end_time\np2/take,1.0,2.5\n");
        VERIFY_REFUSED(sheet_of(folder.path()), "--interval-label");
        QCOMPARE(runs_of(sheet_of(folder.path(), "{'interval-label': 'fall', 'background': 'normal'}")),
                 "normal*45|fall*15|normal*20");
    }

    void overlapping_intervals_match_a_search_of_them_all() {
        for (int seed = 0; seed < 20; ++seed) {
            Random random(seed);
            std::vector<std::pair<int, int>> spans;
            const Folder folder;
            folder.add("log.csv", noise_rows(60, seed));
            folder.add("labels.csv", lines_of("first_row,last_row,label", 8, [&](int index) {
                           const int first = 1 + static_cast<int>(random.below(60));
                           spans.emplace_back(first, first + static_cast<int>(random.below(20)));
                           return fmt::format("{},{},{}", first, spans.back().second, index);
                       }));
            const Sheet sheet = sheet_of(folder.path());
            for (int row = 1; row <= 60; ++row) {
                int latest = -1;
                for (int index = 0; index < 8; ++index) {
                    const bool covers = spans[index].first <= row && row <= spans[index].second;
                    latest =
                        covers && (latest < 0 || spans[index].first >= spans[latest].first) ? index : latest;
                }
                const double cell = sheet.columns.back().cells[row - 1];
                QCOMPARE(std::isnan(cell) ? -1 : cell, latest);
            }
        }
    }

    void annotation_tools_label_from_the_first_row() {
        for (const auto& [name, content] : annotation_files()) {
            const Folder folder;
            folder.add("take.csv", take_log());
            folder.add(name, content);
            QCOMPARE(runs_of(sheet_of(folder.path())), "-*10|sit*10|walk*15|-*5");
        }
        const Folder folder;
        folder.add("take.csv", take_log());
        folder.add("project-1-at-2024-03-15.csv", label_studio_file);
        QCOMPARE(runs_of(sheet_of(folder.path())), "-*10|sit*10|walk*15|-*5");
    }

    void faults_in_labels_are_refused() {
        const Folder folder;
        folder.add("take.csv", take_log());
        folder.add("take_labels.txt",
                   "posture\t\t0.0\t2.0\tsit\nposture\t\t2.0\t4.0\twalk\nspeech\t\t1.0\t3.0\thello\n");
        VERIFY_REFUSED(sheet_of(folder.path()), "--interval-match tier=");
        QCOMPARE(runs_of(sheet_of(folder.path(), "{'interval-match': 'tier=posture'}")), "sit*20|walk*20");
        folder.add("take_labels.txt", "Time\tSubject\tBehavior\tStatus\n1\t\tsit\tSTART\n");
        VERIFY_REFUSED(sheet_of(folder.path()), "line 2: each START");
        folder.add("take_labels.txt", "start,end,label\n#REF!,2,sit\n2,3,walk\n");
        VERIFY_REFUSED(sheet_of(folder.path()), "line 2");
        folder.add("take_labels.txt", "0.000000\t0.000000\tsit\n2.000000\t2.000000\twalk\n");
        VERIFY_REFUSED(sheet_of(folder.path()), "mark moments");
        QCOMPARE(runs_of(sheet_of(folder.path(), "{'interval-columns': '1,3'}")), "sit*20|walk*20");
    }

    void loggers_settings_are_no_readings() {
        for (const auto& [name, content] : logger_files()) {
            const Folder folder;
            const Sheet sheet = sheet_of(folder.add("log.txt", content));
            QVERIFY2(sheet.columns.back().cells == (std::vector{1.5, 3.0, 2.0}), name);
            if (name != "sktime") {
                const Column& clock = sheet.columns.at(clock_column(sheet, {}));
                QCOMPARE((clock.cells[2] - clock.cells[0]) * tick_seconds(clock, {}), 1);
                QCOMPARE(sheet.columns.back().unit, name == "empatica" ? "" : "g");
            }
        }
    }

    void edge_impulse_gives_names_units_period_labels_and_split() {
        const Folder folder;
        folder.add("training/sit.1abc.json", "\xEF\xBB\xBF" + edge_impulse_sample(30, 1));
        folder.add("training/walk.2abc.json", "\n" + edge_impulse_sample(30, 2));
        folder.add(
            "training/old.3abc.cbor",
            QCborValue::fromJsonValue(QJsonDocument::fromJson(edge_impulse_sample(30, 3)).object()).toCbor());
        folder.add("testing/both.4abc.json", edge_impulse_sample(30, 4));
        const auto entry = [](const QByteArray& path, const QByteArray& label) {
            return "{'path': '" + path + "', 'label': {'label': '" + label + "'}}";
        };
        folder.add("training/info.labels",
                   QByteArray("{'files': [" + entry("sit.1abc.json", "sit") + "," +
                              entry("walk.2abc.json", "walk") + "," + entry("old.3abc.cbor", "walk") + "]}")
                       .replace('\'', '"'));
        folder.add("testing/structured_labels.labels",
                   QByteArray("{'structuredLabels': {'both.4abc.json': [{'startIndex': 0, 'endIndex': 9, "
                              "'label': 'sit'}, {'startIndex': 10, 'endIndex': 29, 'label': 'walk'}]}}")
                       .replace('\'', '"'));
        const auto table = read_table({folder.path()});
        QCOMPARE(runs_of(*table->sheet), "sit*10|walk*50|sit*30|walk*30");
        QCOMPARE(channels_of(*table), "accX in m/s2|light");
        QCOMPARE(table->row_seconds, 0.016);
        const auto pinned =
            read_table({folder.path(), pin_roles(table->recipe, *table->sheet, table->roles).to_json()});
        for (int seed = 1; seed <= 4; ++seed) {
            QCOMPARE(make_overview(seed == 4 ? *pinned : *table, seed).summary.test_groups,
                     std::vector<std::string>{"testing/both.4abc.json"});
        }
        VERIFY_REFUSED(table_of(edge_impulse_sample(30, 1).chopped(9)), "damaged");
    }

    void workbooks_are_read_with_their_dates() {
        const Folder folder;
        const QByteArray book = workbook({{"Log", worksheet_rows(40)}, {"Empty", ""}});
        for (const std::string& path :
             {folder.add("one.xlsx", book), folder.add("one.zip", pack({{"in/one.xlsx", book}}))}) {
            const auto table = read_table({path});
            QCOMPARE(runs_of(*table->sheet), "sit*20|walk*20");
            QCOMPARE(table->row_seconds, 0.5);
            QCOMPARE(table->sheet->columns[0].display(table->sheet->columns[0].cells[0]),
                     "2024-03-15 12:00:00");
            QCOMPARE(table->sheet->columns[1].cells[2], 4.5);
            QCOMPARE(table->sheet->lines[0], 4);
        }
        const Sheet two = sheet_of(
            folder.add("two.xlsx", workbook({{"anna", worksheet_rows(4)}, {"bob", worksheet_rows(6)}})));
        QCOMPARE(two.where(4), "bob.xlsx, line 4");
        folder.add("phone/walk.xlsx",
                   workbook({{"Accelerometer", worksheet_rows(4)}, {"Metadata Time", worksheet_rows(2)}}));
        QCOMPARE(sheet_of(folder.path("phone")).rows(), 4);
        VERIFY_REFUSED(sheet_of(folder.add("bad.xlsx", workbook({{"Log", "<row><c>"}}))), "damaged");
        VERIFY_REFUSED(
            sheet_of(folder.add(
                "far.xlsx", workbook({{"Log", "<row r='1000000'><c r='XFD1000000'><v>1</v></c></row>"}}))),
            "limit");
    }

    void other_kinds_of_file_are_refused_by_name() {
        const Folder folder;
        VERIFY_REFUSED(table_of(QByteArray("RIFF\x24\0\0\0WAVEfmt \xFF\xFE", 18)), "is a WAV file");
        VERIFY_REFUSED(table_of("MATLAB 5.0 MAT-file, 1,2\n3,4\n"), "writetable");
        folder.add("walk.parquet", "PAR1");
        VERIFY_REFUSED(sheet_of(folder.path()), "walk.parquet is a Parquet");
    }

    void a_window_on_each_line_is_unfolded() {
        const Folder folder;
        Random random(1);
        for (const char* name : {"sit_1.csv", "walk_1.csv", "sit_2.csv", "walk_2.csv"}) {
            folder.add(name, lines_of("", 5, [&](int) {
                           std::string line;
                           for (int value = 0; value < 24; ++value) {
                               line += fmt::format("{:.2f} ", value % 3 * 10 + random.normal());
                           }
                           return line;
                       }));
        }
        VERIFY_REFUSED(read_table({folder.path()}), "--row-values 3 --window 8");
        const auto table = read_table({folder.path(), json("{'row-values': 3, 'window': 8, 'stride': 1}")});
        QCOMPARE(table->samples.starts.size(), 20U);
        QVERIFY(std::abs(make_overview(*table, 1).columns.at(2).mean - 20) < 0.5);
        QCOMPARE(read_table({folder.path(), json("{'row-values': 24}")})->sheet->rows(), 20);
    }

    void bookkeeping_and_annotations_are_no_sensors() {
        Random random(1);
        const QByteArray log =
            lines_of("hh,mm,ss,ms,table,x,min,max,anomaly,changepoint,phase,Elements", 400, [&](int row) {
                const bool event = row == 7;
                const std::string readings =
                    fmt::format("{:.3f},{},{}", random.normal(), random.below(5), 5 + random.below(9));
                return fmt::format("12,0,{},{},0,{},{},{},{},{}", row / 10, row % 10 * 100,
                                   event ? ",," : readings, row / 50 % 2, row % 50 == 0 ? 1 : 0,
                                   std::array{"up", "down", "left", "right"}[row / 25 % 4],
                                   event ? "connected" : "");
            });
        const auto table = table_of(log);
        QCOMPARE(table->roles.label, "anomaly");
        QCOMPARE(channels_of(*table), "x|min|max");
        QCOMPARE(table->sequence.rows.size(), 399U);
        QCOMPARE(
            channels_of(*table_of(log, "{'devices': [{'name': 'pump', 'columns': ['x', 'changepoint']}]}")),
            "x|changepoint");
    }

    void second_opinions_codes_and_margin_notes_are_no_sensors() {
        Random random(1);
        const auto table =
            table_of(lines_of("entry_id,time,dt,x,state,anna,label_2nd,label,", 1500, [&](int row) {
                const std::array names{"sit", "walk", "run"};
                return fmt::format("{},{},1,{:.3f},{},{},{},{},{}", row + 7, row, random.normal(),
                                   row / 40 % 3, names[(row + 2) / 40 % 3], (row + 3) / 40 % 3,
                                   names[row / 40 % 3], row == 3 ? "5" : "");
            }));
        QCOMPARE(channels_of(*table), "x");
        QCOMPARE(table->roles.label, "label");
        QCOMPARE(table->split, SplitKind::time);
    }

    void dates_ids_and_rates_in_names_make_no_classes_data() {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("channels");
        QTest::newRow("dated folders") << "%1-2024-03-1%2_12-00-00/log.csv" << "x";
        QTest::newRow("weekdays") << "%1 %5 1%2 March 2024.csv" << "x";
        QTest::newRow("ids") << "%1_3f2a9c1e-%4-4e0%2.csv" << "x";
        QTest::newRow("dots") << "%1.json.2k9%2q7c2m.ingestion-6d5f8c7b9.csv" << "x";
        QTest::newRow("people") << "%6-%1-heavy%2_Board_2024-03-15T16.10.08.270.csv" << "x";
        QTest::newRow("copies") << "%1%7.csv" << "x";
        QTest::newRow("rates") << "%1_Board_2024-03-1%2T16.10.08.270_C42732BE255C_%3_1.4.4.csv"
                               << "Accelerometer_x|Gyroscope_x";
    }

    void dates_ids_and_rates_in_names_make_no_classes() {
        QFETCH(QString, pattern);
        const Folder folder;
        for (int file = 0; file < 8; ++file) {
            const int take = file / 2;
            QString name = pattern;
            name.replace("%1", take % 2 == 0 ? "sit" : "walk").replace("%2", QString::number(take));
            name.replace("%3", file % 2 == 0 ? "Accelerometer_12.500Hz" : "Gyroscope_25.000Hz");
            name.replace("%4", std::array{"12ab", "face", "9c1e", "77d0"}[take]);
            name.replace("%6", take < 2 ? "A" : "B").replace("%7", take < 2 ? "" : " - Copy");
            folder.add(name.replace("%5", std::array{"Monday", "Tuesday", "Friday", "Sunday"}[take]),
                       take_log(40, file));
        }
        const auto table = read_table({folder.path()});
        QCOMPARE(joined(table->classes), "sit|walk");
        QTEST(channels_of(*table), "channels");
    }
};

QTEST_GUILESS_MAIN(ExportsTest)
#include "exports_test.moc"
