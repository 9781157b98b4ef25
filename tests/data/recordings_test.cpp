// Devices with their own files and clocks, long tables, resampling, and labels as intervals.
#include "data/fixtures.h"
#include "data/infer/column_names.h"
#include "data/recordings/clock.h"
#include "data/samples/new_data.h"

#include <numbers>

using namespace tacet;
using namespace tacet::testing;

namespace {

using Signal = std::function<double(double seconds)>;

constexpr double epoch_ms = 1'710'500'000'000;

struct Logger {
    double hertz = 50;
    double from = 0; // These three are in seconds.
    double to = 10;
    double jitter = 0;
    double origin_ms = epoch_ms;
    std::pair<double, double> silent{};
};

// A log of "time_ms,x". By default each reading is the second at which it was stamped.
QByteArray log_of(const Logger& logger, const Signal& signal = std::identity()) {
    std::string text = "time_ms,x\n";
    Random random(static_cast<int>(logger.hertz));
    for (int row = 0; row < std::lround((logger.to - logger.from) * logger.hertz); ++row) {
        const double ms = std::round(
            1000 * (logger.from + row / logger.hertz + logger.jitter * (2 * random.uniform() - 1)));
        if (ms < 1000 * logger.silent.first || ms >= 1000 * logger.silent.second ||
            logger.silent.second == 0) {
            text += fmt::format("{:.0f},{:.4f}\n", logger.origin_ms + ms, signal(ms / 1000));
        }
    }
    return QByteArray::fromStdString(text);
}

Signal tone(double hertz) {
    return [hertz](double seconds) { return std::sin(2 * std::numbers::pi * hertz * seconds); };
}

const std::vector<double>& cells_of(const Sheet& sheet, const std::string& name) {
    return sheet.columns.at(ColumnFinder(sheet).named(name)).cells;
}

QString names_of(const Sheet& sheet) {
    std::vector<std::string> names(sheet.columns.size());
    std::ranges::transform(sheet.columns, names.begin(), &Column::name);
    return joined(names);
}

// The key of the setting that the error points to.
QString key_of_error(const std::string& path, const char* recipe = "{}") {
    try {
        read_table({path, json(recipe)});
    } catch (const InputError& error) {
        return error.key().empty() ? error.what() : QString::fromStdString(error.key());
    }
    return "no error";
}

// Three subjects, each with a wrist at 10 Hz, an ankle at 25 Hz and a file of intervals.
void add_study(const Folder& folder) {
    for (int subject = 1; subject <= 3; ++subject) {
        const double origin = epoch_ms + subject * 3.6e6;
        const auto level = [subject](double seconds) {
            return (seconds < 5 ? 0 : 3) + std::sin(40 * subject * seconds);
        };
        folder.add(QString("p%1/wrist.csv").arg(subject), log_of({10, 0.33, 10, 0.002, origin}, level));
        folder.add(QString("p%1/ankle.csv").arg(subject), log_of({25, 0, 10, 0.002, origin}, level));
        folder.add(QString("p%1/labels.csv").arg(subject),
                   QByteArray::fromStdString(
                       fmt::format("start_ms,end_ms,label\n{:.0f},{:.0f},sit\n{:.0f},{:.0f},run\n",
                                   origin + 1000, origin + 5000, origin + 5000, origin + 9000)));
    }
}

} // namespace

class RecordingsTest : public QObject {
    Q_OBJECT

private slots:
    void each_row_holds_the_latest_reading_of_every_device() {
        const Folder folder;
        folder.add("wrist.csv", log_of({7, 0.61, 10, 0.004}));
        folder.add("ankle.csv", log_of({50, 0, 9.5, 0.004}));
        const Sheet sheet = sheet_of(folder.path());
        QCOMPARE(names_of(sheet), "time_ms|ankle_x|wrist_x");
        QCOMPARE(sheet.layout->row_seconds, 0.02);
        QVERIFY(sheet.rows() > 440 && sheet.rows() < 450);
        for (const char* device : {"wrist", "ankle"}) {
            const std::vector<double> stamps = cells_of(sheet_of(folder.path(device + QString(".csv"))), "x");
            for (int row = 0; row < sheet.rows(); ++row) {
                const double now = (cells_of(sheet, "time_ms")[row] - epoch_ms) / 1000;
                QCOMPARE(cells_of(sheet, device + std::string("_x"))[row],
                         *std::prev(std::ranges::upper_bound(stamps, now + 1e-6)));
            }
        }
        // Despite its jitter, every reading of the faster device is used exactly once.
        const std::vector<double>& ankle = cells_of(sheet, "ankle_x");
        QVERIFY(std::ranges::adjacent_find(ankle, [](double one, double next) {
                    return next <= one || next > one + 0.03;
                }) == ankle.end());
    }

    void a_row_of_totals_is_no_reading() {
        const Folder folder;
        folder.add("acc.csv", log_of({10, 0, 3}) + "Total,999\n");
        folder.add("gyro.csv", log_of({20, 0, 3}));
        const Sheet sheet = sheet_of(folder.path());
        QCOMPARE(std::ranges::max(cells_of(sheet, "acc_x")), 2.9);
        VERIFY_WARNED(sheet.warnings.list(), "acc.csv, line 32");
    }

    void clocks_in_different_units_are_joined() {
        const Folder folder;
        folder.add("acc.csv", log_of({10, 0, 3}));
        folder.add("gyro.csv",
                   "timestamp,x\n2024-03-15T10:53:20Z,7\n2024-03-15T10:53:21Z,8\n2024-03-15T10:53:22Z,9\n");
        const Sheet sheet = sheet_of(folder.path());
        QCOMPARE(sheet.rows(), 30);
        QCOMPARE(cells_of(sheet, "gyro_x")[9], 7);
        QCOMPARE(cells_of(sheet, "gyro_x")[10], 8);
    }

    void no_row_depends_on_a_later_reading() {
        const Folder folder;
        const auto resample = [&](const Signal& signal) {
            folder.add("wrist.csv", log_of({100, 0, 10, 0.003}, signal));
            folder.add("ankle.csv", log_of({8, 0.2, 10, 0.003}, signal));
            return sheet_of(folder.path(), "{'rate': 20}");
        };
        const Sheet calm = resample(tone(1));
        const Sheet shaken = resample([](double seconds) { return seconds < 5 ? tone(1)(seconds) : 100; });
        for (const char* name : {"wrist_x", "ankle_x"}) {
            const auto row = std::ranges::mismatch(cells_of(calm, name), cells_of(shaken, name)).in1 -
                             cells_of(calm, name).begin();
            const double first_change = cells_of(calm, "time_ms").at(row) - epoch_ms;
            QVERIFY(first_change >= 5000 && first_change < 5200);
        }
    }

    void resampling_keeps_labels_groups_and_codes_whole() {
        std::string text = "subject,x,mode,label\n";
        for (int row = 0; row < 600; ++row) {
            text += fmt::format("{},{:.2f},{},{}\n", row / 200 + 1, std::sin(row), row / 7 % 2 * 8,
                                row / 50 % 2 * 5);
        }
        const QByteArray log = QByteArray::fromStdString(text);
        const auto table = table_of(log, "{'row-seconds': 0.02, 'rate': 10, 'categorical': 'mode'}");
        QCOMPARE(table->sheet->rows(), 120);
        QCOMPARE(table->row_seconds, 0.1);
        QCOMPARE(joined(table->classes), "0|5");
        QCOMPARE(joined(table->group_names), "1|2|3");
        QCOMPARE(joined(read_codes(*table->sheet, "mode").names), "0|8");
        const Folder folder;
        QCOMPARE(key_of_error(folder.add("log.csv", log), "{'row-seconds': 0.02, 'rate': 60}"), "rate");
        QCOMPARE(key_of_error(folder.path("log.csv"), "{'rate': 10}"), "row-seconds");
    }

    void a_gap_gives_missing_values_or_a_break() {
        const Folder folder;
        folder.add("wrist.csv", log_of({.hertz = 10, .silent = {4, 6}}));
        folder.add("ankle.csv", log_of({.hertz = 20}));
        const Sheet whole = sheet_of(folder.path());
        QCOMPARE(whole.rows(), 200);
        QCOMPARE(whole.files.size(), 1);
        QCOMPARE(std::ranges::count_if(cells_of(whole, "wrist_x"), Column::is_empty), 31); // 4.45 s to 5.95 s
        const Sheet broken = sheet_of(folder.path(), "{'gaps': 'break'}");
        QCOMPARE(broken.rows(), 169);
        QCOMPARE(broken.files.size(), 2);
        QCOMPARE(std::ranges::count_if(cells_of(sheet_of(folder.path(), "{'longest-gap': 3}"), "wrist_x"),
                                       Column::is_empty),
                 0);

        // A pause of all devices always breaks the recording, and costs nothing however long it lasts.
        for (const char* file : {"wrist.csv", "ankle.csv"}) {
            folder.add(file, log_of({20}) + log_of({20, 1e8, 1e8 + 10, file[0] == 'w' ? 0.001 : 0}));
        }
        const Sheet paused = sheet_of(folder.path());
        QCOMPARE(paused.files.size(), 2);
        QVERIFY(paused.rows() < 420);
    }

    void files_without_clocks_are_joined_row_for_row() {
        const Folder folder;
        int seed = 0;
        for (const char* name :
             {"walk_acc_1", "walk_gyro_1", "run_acc_1", "run_gyro_1", "run_acc_2", "run_gyro_2"}) {
            folder.add(name + QString(".txt"), noise_rows(30, ++seed));
        }
        const auto table = read_table({folder.path()});
        QCOMPARE(devices_of(*table), "acc:2|gyro:2");
        QCOMPARE(joined(table->classes), "run|walk");
        QCOMPARE(table->sheet->rows(), 90);
        QCOMPARE(cells_of(*table->sheet, "gyro_2").back(),
                 sheet_of(folder.path("walk_gyro_1.txt")).columns[1].cells.back());
        folder.add("run_gyro_0.txt", noise_rows(30, 8));
        QCOMPARE(std::ranges::count_if(cells_of(sheet_of(folder.path()), "acc_1"), Column::is_empty), 30);
        folder.add("walk_gyro_1.txt", noise_rows(60, 9));
        QCOMPARE(key_of_error(folder.path()), "device-from");
    }

    void ordinary_layouts_are_guessed_data() {
        QTest::addColumn<QStringList>("files");
        QTest::addColumn<QString>("columns");
        const QString two = "time_ms|acc_x|gyro_x";
        QTest::newRow("folders") << QStringList{"acc/walk.csv", "gyro/walk.csv", "acc/run.csv",
                                                "gyro/run.csv"}
                                 << two;
        QTest::newRow("numbered takes")
            << QStringList{"walk/acc1.csv", "walk/gyro1.csv", "run/acc2.csv", "run/gyro2.csv"} << two;
        QTest::newRow("stamped names")
            << QStringList{"walk/acc_1001.csv", "walk/gyro_1002.csv", "run/acc_1500.csv", "run/gyro_1503.csv"}
            << two;
        QTest::newRow("sides") << QStringList{"walk_left_foot.csv", "walk_right_foot.csv",
                                              "run_left_foot.csv", "run_right_foot.csv"}
                               << "time_ms|left_foot_x|right_foot_x";
        QTest::newRow("nodes") << QStringList{"walk/node1.csv", "walk/node2.csv", "run/node1.csv",
                                              "run/node2.csv"}
                               << "time_ms|node1_x|node2_x";
        QTest::newRow("subjects") << QStringList{"walk/p1.csv", "walk/p2.csv", "run/p1.csv", "run/p2.csv"}
                                  << "time_ms|x";
    }

    // The first two files share their time, and so do the other two.
    void ordinary_layouts_are_guessed() {
        QFETCH(QStringList, files);
        const Folder folder;
        for (int file = 0; file < 4; ++file) {
            folder.add(files[file],
                       log_of({20.0 + file % 2, 0, 4, 0, epoch_ms + (file < 2 ? 0 : 1e6)}, tone(1.1 + file)));
        }
        const auto table = read_table({folder.path()});
        QTEST(names_of(*table->sheet), "columns");
        QCOMPARE(joined(table->classes), "run|walk");
    }

    void files_that_were_not_recorded_together_stay_apart() {
        const Folder gestures;
        gestures.add("hand.csv", log_of({.origin_ms = 0}, tone(1)));
        gestures.add("foot.csv", log_of({.origin_ms = 0}, tone(2)));
        QCOMPARE(joined(read_table({gestures.path()})->classes), "foot|hand");
        const Folder sessions;
        int hour = 0;
        for (const char* file : {"walk/wrist.csv", "walk/ankle.csv", "run/wrist.csv", "run/ankle.csv"}) {
            sessions.add(file, log_of({.origin_ms = epoch_ms + 3.6e6 * ++hour}));
        }
        QCOMPARE(names_of(sheet_of(sessions.path())), "time_ms|x");
        QCOMPARE(key_of_error(sessions.path(), "{'device-from': '@file'}"), "join");
        QCOMPARE(sheet_of(sessions.path(), "{'device-from': '@file', 'join': 'start'}").rows(), 1000);
    }

    void an_unclear_layout_names_the_choice() {
        const Folder folder;
        int seed = 0;
        for (const char* file : {"walk/red.csv", "walk/blue.csv", "run/red.csv", "run/blue.csv"}) {
            ++seed;
            folder.add(file, log_of({.origin_ms = epoch_ms + (seed > 2 ? 1e6 : 0)}, tone(seed)));
        }
        QCOMPARE(key_of_error(folder.path()), "device-from");
        QCOMPARE(devices_of(*read_table({folder.path(), json("{'device-from': '@file'}")})), "blue:1|red:1");
        QCOMPARE(devices_of(*read_table({folder.path(), json("{'device-from': '@none'}")})), "x:1");
        // A recipe that was saved for the stacked files keeps its meaning.
        QCOMPARE(
            devices_of(*read_table({folder.path(), json("{'devices': [{'name': 'a', 'columns': ['x']}]}")})),
            "a:1");
    }

    void labels_tell_devices_from_subjects() {
        const Folder one_labelled;
        one_labelled.add("red.csv", log_of({10}).replace("\n", ",a\n").replace("x,a", "x,label"));
        one_labelled.add("blue.csv", log_of({20}));
        QCOMPARE(names_of(sheet_of(one_labelled.path())), "time_ms|label|blue_x|red_x");

        const Folder pair;
        pair.add("ann.csv", log_of({10}));
        pair.add("bob.csv", log_of({10}, tone(1)));
        pair.add("labels.csv", "start_s,end_s,label\n0,5,a\n5,10,b\n");
        QCOMPARE(names_of(sheet_of(pair.path())), "time_ms|ann_x|bob_x|label");
        pair.add("labels.csv", "subject,start_s,end_s,label\nann,0,10,a\nbob,0,10,b\n");
        QCOMPARE(runs_of(sheet_of(pair.path())), "a*100|b*100");
    }

    void a_key_to_the_labels_is_no_list_of_intervals() {
        const Folder folder;
        folder.add("log.txt", "0.5 0.25 1\n0.25 0.5 2\n0.75 0.5 1\n");
        folder.add("activity_labels.txt", "1 walk\n2 run\n3 sit\n");
        QCOMPARE(key_of_error(folder.path()), "files");
    }

    void a_pairing_can_be_corrected() {
        const Folder folder;
        add_study(folder);
        const Sheet right = sheet_of(folder.path());
        QFile::rename(QString::fromStdString(folder.path("p2/wrist.csv")),
                      QString::fromStdString(folder.path("p1/spare.csv")));
        const Sheet corrected = sheet_of(folder.path(), "{'device-from': '@file', 'pairs': {'p1/spare.csv': "
                                                        "{'device': 'wrist', 'recording': 'p2/*.csv'}}}");
        QCOMPARE(names_of(corrected), names_of(right));
        QCOMPARE(cells_of(corrected, "wrist_x"), cells_of(right, "wrist_x"));
    }

    void a_long_table_gives_the_wide_one() {
        std::string wide = "time,subject,hall,door,label\n";
        std::string values = "time,subject,sensor,value,unit,label\n";
        Random random(1);
        for (int row = 0; row < 120; ++row) {
            const std::string lead = fmt::format("{},s{}", row % 40 * 100, row / 40);
            const std::array readings{random.normal(), random.normal()};
            const char* label = row / 10 % 2 == 0 ? "in" : "out";
            wide += fmt::format("{},{},{},{}\n", lead, readings[0], readings[1], label);
            values += fmt::format("{0},hall,{1},lux,{3}\n{0},door,{2},mm,{3}\n", lead, readings[0],
                                  readings[1], label);
        }
        const auto expected = table_of(QByteArray::fromStdString(wide));
        const auto table = table_of(QByteArray::fromStdString(values));
        QCOMPARE(devices_of(*table), "door:1|hall:1");
        QCOMPARE(table->samples.labels, expected->samples.labels);
        QCOMPARE(table->samples.groups, expected->samples.groups);
        QCOMPARE(cells_of(*table->sheet, "door"), cells_of(*expected->sheet, "door"));
    }

    void a_long_table_may_hold_several_axes_at_several_rates() {
        std::string text = "time_ms,type,x,y,label\n";
        for (int row = 0; row < 200; ++row) {
            text += fmt::format("{},acc,{},{},{}\n", row * 10, row % 7, row % 5, row < 100 ? "a" : "b");
            text += row % 4 == 0 ? fmt::format("{},gyro,{},{},{}\n", row * 10, row % 9, row % 11,
                                               row < 100 ? "a" : "b")
                                 : "";
        }
        const auto table = table_of(QByteArray::fromStdString(text));
        QCOMPARE(devices_of(*table), "board:4");
        QCOMPARE(table->sheet->rows(), 200);
        QCOMPARE(std::ranges::count(table->samples.labels, 0), 100);
    }

    void intervals_label_rows_data() {
        QTest::addColumn<QByteArray>("intervals");
        QTest::addColumn<QByteArray>("recipe");
        const auto row = [](const char* name, const char* intervals, const char* recipe = "{}") {
            QTest::newRow(name) << QByteArray(intervals) << QByteArray(recipe);
        };
        row("clock", "start_ms,end_ms,label\n1710500001000,1710500002000,a\n1710500002000,1710500003500,b\n");
        row("dates", "activity,from,to\nb,2024-03-15 10:53:22,2024-03-15 10:53:23.5\na,2024-03-15 "
                     "10:53:21,2024-03-15 10:53:22\n");
        row("seconds, no header", "1.0\t2.0\ta\n2.0\t3.5\tb\n");
        row("durations", "onset_s,duration_ms,label\n1,1000,a\n2,1500,b\n");
        row("rows", "first_row,last_row,label\n11,20,a\n21,35,b\n");
        row("offsets", "start,end,label\n10,20,a\n20,35,b\n", "{'interval-unit': 'offsets'}");
        row("nested", "start_s,end_s,label\n1,3.5,a\n2,3.5,b\n");
        row("changes", "time_s,label\n1,a\n2,b\n3.5,\n");
        row("stated", "7 1 a 11 20\n7 1 b 21 35\n",
            "{'intervals': 'labels.*', 'interval-columns': [4, 5, 3], 'interval-unit': 'rows'}");
    }

    void intervals_label_rows() {
        QFETCH(QByteArray, intervals);
        QFETCH(QByteArray, recipe);
        const Folder folder;
        folder.add("log.csv", log_of({10, 0, 4}));
        folder.add("labels.txt", intervals);
        QCOMPARE(runs_of(sheet_of(folder.path(), recipe.constData())), "-*10|a*10|b*15|-*5");
    }

    void intervals_find_their_recordings() {
        const auto runs = [](const QList<std::pair<QString, QByteArray>>& files, const char* recipe = "{}") {
            const Folder folder;
            folder.add("data/user01.csv", noise_rows(6, 1));
            folder.add("data/user02.csv", noise_rows(6, 2));
            for (const auto& [name, content] : files) {
                folder.add(name, "start,end,label" + content);
            }
            const QString key = key_of_error(folder.path(), recipe);
            return key == "no error" ? runs_of(sheet_of(folder.path(), recipe)) : key;
        };
        QCOMPARE(runs({{"labels/user01.csv", "\n1,6,a\n"}, {"labels/user02.csv", "\n1,6,b\n"}}), "a*6|b*6");
        QCOMPARE(runs({{"data/user01_labels.csv", "\n1,6,a\n"}, {"data/user02_labels.csv", "\n1,6,b\n"}}),
                 "a*6|b*6");
        QCOMPARE(runs({{"my_list.csv", ",user\n1,6,b,2\n1,6,a,1\n"}}), "a*6|b*6");
        QCOMPARE(runs({{"labels.csv", ",file\n1,6,a,user01.csv\n1,6,b,user02.csv\n"}}), "a*6|b*6");
        QCOMPARE(runs({{"labels.csv", "\n1,3,a\n4,6,b\n"}}), "interval-match");
        QCOMPARE(runs({{"labels.csv", "\n1,3,a\n4,6,b\n"}}, "{'interval-match': '@none'}"),
                 "a*3|b*3|a*3|b*3");
        QCOMPARE(runs({{"labels.csv", ",user\n6,1,a,1\n"}}), "interval-columns");
    }

    void readings_in_a_folder_named_like_labels_are_no_intervals() {
        const Folder folder;
        folder.add("events/tilt.txt", "0.1 0.9 0.25\n0.2 0.8 0.5\n0.3 0.9 0.75\n");
        folder.add("events/flat.txt", "0.9 0.1 0.25\n0.8 0.2 0.5\n0.9 0.3 0.75\n");
        QCOMPARE(sheet_of(folder.path()).rows(), 6);
    }

    void rows_do_not_pass_for_times_on_a_short_clock() {
        const Folder folder;
        std::string text = "time,x\n";
        for (int row = 0; row < 400; ++row) {
            text += fmt::format("{},{}\n", row / 50.0, row * 7 % 13);
        }
        folder.add("log.csv", QByteArray::fromStdString(text));
        folder.add("labels.csv", "start,end,label\n1,200,a\n201,400,b\n");
        QCOMPARE(key_of_error(folder.path()), "interval-unit");
    }

    void intervals_may_lie_beside_a_single_file() {
        const Folder folder;
        const std::string log = folder.add("log.csv", log_of({10, 0, 4}));
        folder.add("notes.csv", "start,end,label\n1,2,a\n2,3,b\n");
        QCOMPARE(key_of_error(log, "{'intervals': 'notes.csv'}"), "interval-unit");
        QCOMPARE(runs_of(sheet_of(log, "{'intervals': 'notes.csv', 'interval-unit': 'elapsed'}")),
                 "-*10|a*10|b*10|-*10");
        QCOMPARE(key_of_error(log, "{'intervals': 'absent.csv'}"), "intervals");
    }

    void unlabelled_and_dropped_rows_stay_in_the_recording() {
        for (const char* recipe :
             {"{'unlabelled': 'Walk'}", "{'drop': 'stroll', 'classes': {'walk': 'stroll'}}"}) {
            const auto table = table_of(gait_log(), recipe);
            QCOMPARE(joined(table->classes), "run|sit");
            QCOMPARE(table->sequence.rows.size(), 180);
            QCOMPARE(std::ranges::count(table->samples.labels, unlabelled), 60);
            QCOMPARE(joined(table->warnings.list()), "");
        }
        const Folder folder;
        QCOMPARE(key_of_error(folder.add("log.csv", gait_log()), "{'drop': 'wlak'}"), "drop");
    }

    void parts_of_a_path() {
        const auto part = [](const char* source, const char* path) {
            return path_part(source, path).value_or("none");
        };
        QCOMPARE(part(R"(@S(\d+)R)", "data/s03R02.txt"), "03");
        QCOMPARE(part(R"(@S(\d+)R)", "data/other.txt"), "");
        QCOMPARE(part("@part2+", "a/walk_left_foot.csv"), "left_foot");
        QCOMPARE(part("@name", "stairs up Mar 5 2024 10.00 PM.csv"), "stairs_up");
        QCOMPARE(part("@name", "slow_march_01.csv"), "slow_march");
        QCOMPARE(part("speed (m/s)", "a.csv"), "none");
        QVERIFY_THROWS_EXCEPTION(InputError, part("@(a", "a.csv"));
    }

    void ids_in_names_are_no_classes() {
        for (const char* mark : {".", "_"}) {
            const Folder folder;
            int seed = 0;
            for (const char* name : {"stairs_up", "stairs_down"}) {
                for (const char* id : {"2k81mq0z", "bnrtwxcv", "77ab01cd"}) {
                    folder.add(QString("%1%2%3.csv").arg(name, mark, id), noise_rows(10, ++seed));
                }
            }
            QCOMPARE(joined(read_table({folder.path()})->classes), "stairs_down|stairs_up");
        }
    }

    void a_clock_without_a_unit_counts_seconds_only_in_small_fractions() {
        const auto row_seconds = [](const std::string& name, double step) {
            std::string text = name + ",x,label\n";
            for (int row = 0; row < 600; ++row) {
                text += fmt::format("{:.2f},{},{}\n", row * step, row * 7 % 13, row / 100 % 2);
            }
            return table_of(QByteArray::fromStdString(text), "{'label': 'label'}")->row_seconds;
        };
        QCOMPARE(row_seconds("time", 0.04), 0.04);
        QCOMPARE(row_seconds("time", 20), 0.0);
        QCOMPARE(row_seconds("time_min", 0.1), 6.0);
    }

    void a_bursty_clock_gives_the_mean_period_and_no_pauses() {
        for (const int burst : {3, 8, 25}) {
            std::string text = "time_ms,x,label\n";
            for (int row = 0; row < 600; ++row) {
                text += fmt::format("{},{},{}\n", row / burst * burst * 20 + row % burst, row * 7 % 13,
                                    row / 100 % 2);
            }
            const auto table = table_of(QByteArray::fromStdString(text), "{'window': 50}");
            QCOMPARE(table->row_seconds, 0.02);
            QCOMPARE(table->samples.starts.size(), 12);
        }
        std::vector<double> steps(300, 100);
        for (std::size_t at = 9; at < steps.size(); at += 10) {
            steps[at] = 60'000; // These are pauses between short takes.
        }
        QCOMPARE(measure_clock(steps, 1e-3).step, 100);
    }

    void a_saved_recipe_and_new_files_keep_the_layout() {
        const Folder folder;
        add_study(folder);
        const DataSource source{folder.path(), json("{'window': 10, 'features': 'mean'}")};
        const auto table = read_table(source);
        QCOMPARE(devices_of(*table), "ankle:1|wrist:1");
        QCOMPARE(joined(table->group_names), "p1|p2|p3");
        const Dataset data = make_dataset(table, 1);
        const Recipe pinned = pin_roles(table->recipe, *table->sheet, table->roles);
        QCOMPARE(pinned.layout.rate, 25);
        QCOMPARE(make_dataset(read_table({folder.path(), pinned.to_json()}), 1).features, data.features);

        const Samples all = read_samples(source, data.input, data.classes);
        QCOMPARE(all.features, data.features);
        QCOMPARE(all.labels, data.labels);
        QFile::remove(QString::fromStdString(folder.path("p1/labels.csv")));
        const Samples one = read_samples({folder.path("p1"), source.recipe}, data.input, data.classes);
        QVERIFY(!one.features.empty() &&
                std::ranges::equal(one.features, std::span(all.features).first(one.features.size())));
    }

    void a_fast_stream_is_lowered_and_a_slow_one_refused() {
        const auto log = [](int step) {
            std::string text = "time_ms,x,label\n";
            for (int row = 0; row < 400; ++row) {
                text += fmt::format("{},{},{}\n", row * step, row * 7 % 13, row / 50 % 2);
            }
            return QByteArray::fromStdString(text);
        };
        const Dataset data = make_dataset(table_of(log(10), "{'rate': 50, 'window': 2}"), 1);
        QCOMPARE(SampleStream({}, data.input, data.classes).feed(log(20).toStdString()).labels.size(), 200);
        QCOMPARE(SampleStream({}, data.input, data.classes).feed(log(10).toStdString()).labels.size(), 100);
        VERIFY_REFUSED(SampleStream({}, data.input, data.classes).feed(log(40).toStdString()), "come at");
    }

    void public_recordings_load() {
        SKIP_WITHOUT_REAL_DATA();
        const auto hapt = read_table({real_data("hapt.zip"), load_recipe("hapt")});
        QCOMPARE(devices_of(*hapt), "accelerometer:3|gyroscope:3");
        QCOMPARE(hapt->sequence.rows.size(), 1'122'772);
        QCOMPARE(std::ranges::count_if(hapt->sheet->columns.back().cells, Column::is_empty),
                 1'122'772 - 815'614);
        QCOMPARE(hapt->classes.size(), 12);
        QCOMPARE(hapt->group_names.size(), 30);
        const auto daphnet = read_table({real_data("daphnet-part.zip"), load_recipe("daphnet")});
        QCOMPARE(devices_of(*daphnet), "ankle:3|thigh:3|trunk:3");
        QCOMPARE(daphnet->sequence.rows.size(), 417'906);
        QCOMPARE(joined(daphnet->classes), "freeze|no freeze");
        QCOMPARE(joined(daphnet->group_names), "S01|S02|S03|S06|S07");
        const auto skab = read_table({real_data("skab.zip"), load_recipe("skab")});
        QCOMPARE(devices_of(*skab), "pump:8");
        QCOMPARE(skab->group_names.size(), 34);
        QCOMPARE(read_table({real_data("skab.zip")})->roles.label, "anomaly");
        // Its stamps come in bursts and go back in 24 files. Only two recordings really lost rows of both
        // sensors.
        const auto weda = read_table({real_data("weda.zip"), load_recipe("weda")});
        QCOMPARE(devices_of(*weda), "watch:6");
        QCOMPARE(joined(weda->classes), "fall|normal");
        QCOMPARE(weda->sequence.recordings.size(), 969 + 2);
        QCOMPARE(runs_of(*weda->sheet).count("fall"), 350);
    }
};

QTEST_GUILESS_MAIN(RecordingsTest)
#include "recordings_test.moc"
