// From cells to samples: roles, windows and splits.
#include "data/fixtures.h"
#include "data/infer/column_names.h"
#include "support/text.h"

#include <rapidcheck.h>

#include <set>

using namespace tacet;
using namespace tacet::testing;

namespace {

// Puts a column in front of rows with no header.
QByteArray with_column(const QByteArray& rows, const std::function<std::string(int)>& cell) {
    QByteArray text;
    int row = 0;
    for (const QByteArray& line : rows.trimmed().split('\n')) {
        text += QByteArray::fromStdString(cell(row++)) + "," + line + "\n";
    }
    return text;
}

QByteArray two_classes() {
    return noise_rows(60, 1, ",on") + noise_rows(60, 2, ",off");
}

// The readings of every row behind some samples, taken from the sheet itself.
std::set<std::pair<double, double>> rows_behind(const Dataset& data, const std::vector<int>& samples) {
    const Table& table = *data.table;
    std::set<std::pair<double, double>> rows;
    for (const int sample : samples) {
        for (int step = 0; step < data.input.window_length; ++step) {
            const int row = table.sequence.rows[table.samples.starts[sample] + step];
            rows.emplace(table.sheet->columns[0].cells[row], table.sheet->columns[1].cells[row]);
        }
    }
    return rows;
}

std::set<int> values_at(const std::vector<int>& values, const std::vector<int>& samples) {
    std::set<int> found;
    for (const int sample : samples) {
        found.insert(values[sample]);
    }
    return found;
}

template <class T>
bool disjoint(const std::set<T>& one, const std::set<T>& other) {
    return std::ranges::none_of(one, [&](const T& item) { return other.contains(item); });
}

} // namespace

class SplittingTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { qputenv("RC_PARAMS", "seed=1"); }

    void roles_are_guessed_and_groups_are_held_out() {
        const Dataset data = make_dataset(table_of(gait_log()), 1);
        QCOMPARE(joined({data.input.columns.label, data.input.columns.group, data.input.columns.time}),
                 "activity|subject|time");
        QCOMPARE(data.summary.split_description, "2 of 6 subjects held out");
        QCOMPARE(data.input.row_seconds, 1);
        QVERIFY(disjoint(values_at(data.groups, data.train), values_at(data.groups, data.test)));
        const Holdout inner = hold_out(data, 0.2, 1);
        QCOMPARE(inner.held.size(), 30);
        QVERIFY(disjoint(values_at(data.groups, inner.kept), values_at(data.groups, inner.held)));
        QVERIFY(make_dataset(data.table, 1).test == data.test);
        QVERIFY(make_dataset(data.table, 2).test != data.test ||
                make_dataset(data.table, 3).test != data.test);
    }

    void bookkeeping_columns_never_become_features() {
        const auto check = [](const char* name, const char* split,
                              const std::function<std::string(int)>& cell) {
            const QByteArray text = QByteArray(name) + ",s_x,s_y,label\n" + with_column(two_classes(), cell);
            for (const char* recipe : {"{}", "{'devices': [{'name': 's', 'columns': '1-4'}]}"}) {
                const auto table = table_of(text, recipe);
                QVERIFY2(devices_of(*table) == "s:2" && split_name(table->split) == split, name);
            }
        };
        check("", "random", [](int row) { return fmt::format("{}", row); });
        check("", "random", [](int row) { return fmt::format("{}", row * 37 % 120); });
        check("ID", "random", [](int row) { return fmt::format("{}", row * 37 % 120); });
        check("q", "time", [](int row) { return fmt::format("{}", row * 20 + row % 3); });
        check("Time (ms)", "time", [](int row) { return fmt::format("{}", row / 4); });
        check("when", "time", [](int row) { return fmt::format("10:{:02}:00", row / 2); });
        check("userId", "group", [](int row) { return fmt::format("{}", row % 6); });
        check("label_id", "random", [](int row) { return fmt::format("{}", row / 60); });
        check("state", "random", [](int row) { return row < 60 ? "An" : "Aus"; });
        check("note", "random", [](int row) { return fmt::format("note {}", row); });
    }

    void the_recipe_overrules_guesses() {
        const QByteArray text = "odometer,a,b,label\n" + with_column(two_classes(), [](int row) {
                                    return fmt::format("{}", row * 1.5);
                                });
        QCOMPARE(devices_of(*table_of(text, "{'devices': [{'name': 'car', 'columns': ['ODOMETER', 3]}]}")),
                 "car:2");
        QCOMPARE(devices_of(*table_of(gait_log(), "{'ignore': ['*_y', 'ankle_x']}")), "wrist_x:1");
        QCOMPARE(table_of(gait_log(), "{'group': '@none'}")->split, SplitKind::time);
        VERIFY_REFUSED(table_of(gait_log(), "{'label': 'mood'}"),
                       "no column \"mood\" for the label. The columns are time, subject");
        VERIFY_REFUSED(table_of(gait_log(), "{'label': 7, 'group': 7}"), "both");
        VERIFY_REFUSED(table_of(gait_log(), "{'time': 'subject'}"), "line 2: cannot read \"p1\"");
        VERIFY_REFUSED(
            table_of(gait_log(),
                     "{'devices': [{'name': 'a', 'columns': '3-5'}, {'name': 'b', 'columns': 5}]}"),
            "both");
        VERIFY_REFUSED(table_of(noise_rows(50, 1)), "--label");
        VERIFY_REFUSED(table_of("a,b,label\n" + noise_rows(50, 1, ",on")), "two classes");
    }

    void devices_come_from_prefixes() {
        const auto devices = [](const std::vector<std::string>& names) {
            std::vector<std::string> found;
            for (const DeviceColumns& device : devices_by_prefix(names)) {
                found.push_back(device.name);
            }
            return joined(found);
        };
        QCOMPARE(devices({"wrist_acc_x", "wrist_gyro_x", "hip.x", "hip.y", "heart_rate"}),
                 "wrist|hip|heart_rate");
        QCOMPARE(devices({"left_arm_x", "left_arm_y", "left_leg_x", "left_leg_y"}), "left_arm|left_leg");
        QCOMPARE(devices({"imu_1_x", "imu_1_y", "imu_2_x", "imu_2_y"}), "imu_1|imu_2");
        QCOMPARE(devices({"accX", "accY", "gx", "gy"}), "acc|g");
        QCOMPARE(devices({"sonar_1", "sonar_2"}), "sonar_1|sonar_2");
        QCOMPARE(devices({"wrist_x", "wrist_y"}), "wrist");
    }

    void a_folder_of_logs_needs_no_recipe_data() {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("roles");
        QTest::newRow("a folder for each class") << "%1/p%2.csv" << "@folder|@file";
        QTest::newRow("a folder for each subject") << "p%2/%1.csv" << "@name|@folder";
        QTest::newRow("subject and class in the name") << "%1/%1_p%2.csv" << "@folder|@part2";
        QTest::newRow("flat") << "%1_%2.txt" << "@name|@number";
        QTest::newRow("unique names") << "%1/%1%2.log" << "@folder|@path";
    }

    void a_folder_of_logs_needs_no_recipe() {
        QFETCH(QString, pattern);
        QFETCH(QString, roles);
        const Folder folder;
        for (int file = 0; file < 6; ++file) {
            folder.add(pattern.arg(file % 2 == 0 ? "walk" : "run").arg(file / 2), noise_rows(20, file));
        }
        const Dataset data = make_dataset(read_table({folder.path()}), 1);
        QCOMPARE(joined(data.classes), "run|walk");
        QCOMPARE(joined({data.input.columns.label, data.input.columns.group}), roles);
        QCOMPARE(data.split, SplitKind::group);
        QCOMPARE(data.test.size(), 40);
    }

    void a_group_is_known_by_its_shape_or_as_an_id() {
        for (const auto& [name, interleaved] : {std::pair{"take", false}, {"cow_id", true}}) {
            std::string csv = fmt::format("{},a,label\n", name);
            for (int row = 0; row < 120; ++row) {
                csv += fmt::format("{},{:.3f},{}\n", interleaved ? row % 6 : row / 20, std::sin(row),
                                   row / 6 % 2);
            }
            const auto table = table_of(QByteArray::fromStdString(csv));
            QCOMPARE(table->roles.group, name);
            QCOMPARE(table->roles.devices.size(), 1U);
        }
    }

    void copies_of_detailed_rows_stay_on_one_side() {
        const auto split = [](int levels) {
            Random random(1);
            std::vector<std::string> rows;
            for (int row = 0; row < 200; ++row) {
                rows.insert(rows.end(), 3,
                            fmt::format("{},{},{},{},{}\n", random.below(levels), random.below(levels),
                                        random.below(levels), random.below(levels), row % 2));
            }
            random.shuffle(rows);
            return make_dataset(table_of(QByteArray::fromStdString("a,b,c,d,label\n" + join(rows, ""))), 1);
        };
        const Dataset detailed = split(10'000);
        QVERIFY(detailed.test.size() >= 190);
        for (const int tested : detailed.test) {
            QVERIFY(std::ranges::none_of(detailed.train, [&](int trained) {
                return std::ranges::equal(detailed.features_of(trained), detailed.features_of(tested));
            }));
        }
        QVERIFY(split(3).summary.warnings.empty()); // coarse readings are equal by chance
    }

    void one_file_for_each_class_is_split_in_time() {
        const Folder folder;
        folder.add("run.csv", noise_rows(6, 1));
        folder.add("walk.csv", noise_rows(6, 2));
        const Dataset data = make_dataset(read_table({folder.path()}), 1);
        QCOMPARE(data.test, (std::vector{4, 5, 10, 11}));
        VERIFY_WARNED(data.summary.warnings, "single group");
        VERIFY_REFUSED(make_dataset(read_table({folder.path(), json("{'split': 'group'}")}), 1),
                       "nothing to test on");
    }

    void later_rows_are_held_out_whatever_their_order_in_the_file() {
        QByteArray text = "time,a,label\n";
        for (int row = 0; row < 90; ++row) {
            text += QByteArray::fromStdString(fmt::format("{},{},{}\n", row * 31 % 90, row % 7, row % 2));
        }
        const Dataset data = make_dataset(table_of(text), 1);
        QCOMPARE(data.test.size(), 30);
        for (const int sample : data.test) {
            QVERIFY(data.table->sheet->columns[0].cells[data.table->sequence.rows[sample]] >= 60);
        }
        QCOMPARE(hold_out(data, 0.1, 1).held, (std::vector{54, 55, 56, 57, 58, 59}));
    }

    void a_class_in_one_group_trains_and_is_reported() {
        const auto table = table_of(gait_log() + "2024-03-05 10:03:00,p6,1,2,3,4,fall\n");
        for (int seed = 1; seed <= 10; ++seed) {
            const Dataset data = make_dataset(table, seed);
            QCOMPARE(values_at(data.labels, data.train).size(), 4);
            VERIFY_WARNED(data.summary.warnings, "\"fall\" is missing from the test");
        }
    }

    void windows_run_through_labels_and_stop_at_groups_and_pauses() {
        QCOMPARE(table_of(gait_log(), "{'window': 4, 'stride': 3}")->samples.starts.size(), 6 * 9);
        VERIFY_REFUSED(table_of(gait_log(), "{'window': 31}"), "shorter --window");
        const auto table = table_of("time,a,label\n0,1,x\n1,2,x\n2,1,x\n90,3,x\n91,1,x\n92,5,\n93,1,\n94,2,"
                                    "y\n95,1,y\n0,4,y\n1,1,y\n2,1,x\n",
                                    "{'window': 3, 'stride': 1}");
        QCOMPARE(table->samples.starts, (std::vector{0, 3, 4, 5, 6, 9}));
        QCOMPARE(table->samples.labels, (std::vector{0, 0, -1, -1, 1, 1}));
        QCOMPARE(table->samples.breaks, (std::vector{0, 1, 5}));
    }

    void stretches_play_unlabelled_samples_but_never_the_other_side() {
        const Dataset data{.labels = {-1, 0, -1, 1, -1, 0, -1, -1, 1, 0, 0},
                           .groups = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1},
                           .breaks = {0, 7}};
        QCOMPARE(data.stretches(std::vector{1, 3}), (std::vector<Stretch>{{0, 4}}));
        QCOMPARE(data.stretches(std::vector{5, 8, 9, 10}), (std::vector<Stretch>{{5, 2}, {7, 3}, {10, 1}}));
    }

    void only_time_that_the_split_keeps_is_a_clock() {
        QVERIFY(make_dataset(table_of(gait_log()), 1).clocked);
        QVERIFY(!make_dataset(table_of(gait_log(), "{'split': 'random'}"), 1).clocked);
        QVERIFY(!make_dataset(table_of("a,b,label\n" + two_classes(), "{'split': 'time'}"), 1).clocked);
        QCOMPARE(make_dataset(table_of(gait_log(), "{'window': 4, 'stride': 3}"), 1).sample_seconds(), 3);
    }

    void windows_do_not_change_the_held_out_groups() {
        for (int seed = 1; seed <= 8; ++seed) {
            const auto groups = [&](const char* recipe) {
                return make_dataset(table_of(gait_log(), recipe), seed).summary.test_groups;
            };
            QCOMPARE(groups("{}").value_or(std::vector<std::string>()).size(), 2);
            QCOMPARE(groups("{'window': 7, 'stride': 2}"), groups("{}"));
            QCOMPARE(groups("{'window': 12, 'features': 'raw'}"), groups("{}"));
        }
    }

    void named_groups_are_held_out() {
        const Dataset data = make_dataset(table_of(gait_log(), "{'hold-out': ['p5', 'P2', 'p3']}"), 1);
        QCOMPARE(data.summary.held_out(), "3 of 6 subjects held out (p2, p3, p5)");
        QCOMPARE(values_at(data.groups, data.test), (std::set{1, 2, 4}));
        QCOMPARE(data.train.size(), 90);
        VERIFY_REFUSED(make_dataset(table_of(gait_log(), "{'hold-out': 'p7'}"), 1), "groups are p1, p2");
        VERIFY_REFUSED(make_dataset(table_of(gait_log(), "{'hold-out': 'p1', 'group': '@none'}"), 1),
                       "--group");
        VERIFY_REFUSED(
            make_dataset(table_of(gait_log(), "{'hold-out': ['p1', 'p2', 'p3', 'p4', 'p5', 'p6']}"), 1),
            "to train on");
    }

    void folds_test_every_group_once() {
        const auto table = table_of(gait_log());
        for (const int count : {2, 4, 6}) {
            std::multiset<int> tested;
            for (int fold = 0; fold < count; ++fold) {
                const Dataset data = make_dataset(table, 1, {}, Fold{fold, count});
                QVERIFY(!data.test.empty() && data.train.size() + data.test.size() == 180);
                tested.merge(values_at(data.groups, data.test));
            }
            QCOMPARE(tested, (std::multiset{0, 1, 2, 3, 4, 5}));
        }
        VERIFY_REFUSED(make_dataset(table, 1, {}, Fold{0, 7}), "has 6");
    }

    void no_row_or_copy_of_one_serves_both_sides() {
        QVERIFY(rc::check([] {
            const Folder folder;
            const int files = *rc::gen::inRange(3, 6);
            for (const int label : {0, 1}) {
                for (int file = 0; file < files; ++file) {
                    folder.add(QString("class%1/%2.csv").arg(label).arg(file),
                               noise_rows(150, 10 * label + file));
                }
            }
            // One whole copy, and one that begins part-way.
            folder.add("class0/copy.csv", noise_rows(150, 1));
            folder.add("class1/overlap.csv",
                       noise_rows(150, 12).mid(noise_rows(*rc::gen::inRange(1, 50), 12).size()) +
                           noise_rows(20, 99));
            QJsonObject recipe = json("{'label': '@folder', 'group': '@path'}");
            recipe["split"] = *rc::gen::element<const char*>("group", "time", "random");
            recipe["window"] = *rc::gen::inRange(1, 8);
            recipe["stride"] = *rc::gen::inRange(1, 8);
            const int seed = *rc::gen::inRange(0, 1000);
            const Dataset data = make_dataset(read_table({folder.path(), recipe}), seed);
            const Holdout inner = hold_out(data, 0.2, seed);
            RC_ASSERT(disjoint(rows_behind(data, data.train), rows_behind(data, data.test)));
            RC_ASSERT(disjoint(rows_behind(data, inner.kept), rows_behind(data, inner.held)));
            RC_ASSERT(std::ranges::includes(data.train, inner.held) &&
                      std::ranges::includes(data.train, inner.kept));
            RC_ASSERT(values_at(data.labels, inner.kept).size() == 2U);
            RC_ASSERT(!inner.held.empty());
            RC_ASSERT(data.test.size() * 8 > data.labels.size() &&
                      data.test.size() * 5 < data.labels.size() * 3);
        }));
    }

    void random_thirds_are_stratified_even_where_rows_repeat() {
        const Dataset data =
            make_dataset(table_of("a,label\n" + QByteArray("0,rest\n1,rest\n").repeated(150) +
                                  QByteArray("1,move\n").repeated(30)),
                         1);
        QCOMPARE(data.test.size(), 110);
        QCOMPARE(std::ranges::count_if(data.test, [&](int sample) { return data.labels[sample] == 0; }), 10);
    }

    void test_rows_do_not_affect_scaling_or_categories() {
        const auto input = [](const QByteArray& late) {
            const QByteArray text = "a,b,mode,label\n" + noise_rows(20, 1, ",low,x") +
                                    noise_rows(20, 2, ",high,y") + noise_rows(10, 3, ",low,x") +
                                    noise_rows(10, 4, ",low,y") + late.repeated(5) +
                                    noise_rows(10, 5, ",low,x") + noise_rows(10, 6, ",low,y");
            return to_json(make_dataset(table_of(text, "{'split': 'time'}"), 1).input);
        };
        QCOMPARE(input("0,0,low,x\n"), input("1e6,0.123456,new,x\n"));
    }

    void recipes_round_trip_and_refuse_mistakes() {
        const QJsonObject full =
            json("{'version': 2, 'files': ['a*'], 'label': '@folder', 'window': 8, 'features': ['mean'], "
                 "'decimal': 'comma', "
                 "'classes': {'1': 'on'}, 'alongside': {'y': 'y.txt'}, 'column-names': 'n.txt', "
                 "'devices': [{'name': 'a', 'columns': ['1-3']}], 'row-seconds': 0.5}");
        QCOMPARE(Recipe::from_json(full).to_json(), full);
        VERIFY_REFUSED(load_recipe(R"({"version": 4})"), "newer Tacet");
        VERIFY_REFUSED(load_recipe(R"({"lable": "a"})"), "lable");
        VERIFY_REFUSED(load_recipe(R"({"window": 0})"), "window");
        VERIFY_REFUSED(load_recipe(R"({"features": ["median"]})"), "median");
        VERIFY_REFUSED(load_recipe(R"({"devices": [{"name": "a"}]})"), "devices");
        VERIFY_REFUSED(load_recipe("{"), "JSON");
        VERIFY_REFUSED(load_recipe("unknown"), "wall-following");

        const auto table = table_of(gait_log());
        const Folder folder;
        const auto pinned = read_table(
            {folder.add("log.csv", gait_log()), pin_roles({}, *table->sheet, table->roles).to_json()});
        QCOMPARE(make_dataset(pinned, 1).features, make_dataset(table, 1).features);
    }

    void arguments_are_as_short_as_can_be() {
        QCOMPARE(joined(data_arguments({"demo:body"})), "demo:body");
        QJsonObject recipe = load_recipe("har");
        recipe["split"] = "random";
        QCOMPARE(joined(data_arguments({"a.zip", recipe})), "a.zip|--recipe|har|--split|random");
        QCOMPARE(joined(data_arguments(
                     {"-a", json("{'label': 3, 'devices': [{'name': 'w', 'columns': [1, 'x*']}]}")})),
                 "./-a|--label|3|--device|w=1,x*");
        const QJsonObject awkward = json("{'version': 2, 'devices': [{'name': 'a=b', 'columns': ['c,d']}]}");
        QCOMPARE(load_recipe(data_arguments({"a", awkward}).at(2)), awkward);
    }
};

QTEST_GUILESS_MAIN(SplittingTest)
#include "splitting_test.moc"
