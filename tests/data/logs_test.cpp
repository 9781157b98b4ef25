// Logs as serial monitors, sketches, brokers and data-mining tools write them, as files and as streams.
#include "data/fixtures.h"
#include "data/read/known_columns.h"
#include "data/read/text_reader.h"

using namespace tacet;
using namespace tacet::testing;

namespace {

constexpr int log_rows = 330; // This is more than the head from which a format is recognised.

double reading(int row, int channel) {
    return static_cast<double>(Random(row, channel).below(2000)) / 100 - 10 + 0.001;
}

// In `pattern`, $X, $Y and $Z stand for the readings, $LABEL for the label, and $CLOCK and $MILLIS for the
// time.
QByteArray log_line(QByteArray pattern, int row) {
    for (int channel = 0; channel < 3; ++channel) {
        pattern.replace(QByteArray("$") + "XYZ"[channel], QByteArray::number(reading(row, channel), 'f', 3));
    }
    return pattern.replace("$LABEL", row / 20 % 2 == 0 ? "sit" : "walk")
        .replace("$CLOCK", fmt::format("12:00:{:02}.{}00", row / 10, row % 10).c_str())
        .replace("$COMMA_CLOCK", fmt::format("12:00:{:02},{}00", row / 10, row % 10).c_str())
        .replace("$MILLIS", QByteArray::number(100 * row));
}

QByteArray log_lines(const QByteArray& pattern, int first = 0, int end = log_rows) {
    QByteArray text;
    for (int row = first; row < end; ++row) {
        text += log_line(pattern, row) + '\n';
    }
    return text;
}

Sheet sheet_of_text(const QByteArray& text) {
    TextReader reader("log", {});
    reader.feed(text.toStdString());
    reader.finish();
    return std::move(reader.sheet);
}

std::vector<std::string> names_in(const Sheet& sheet) {
    std::vector<std::string> names;
    names.reserve(sheet.columns.size());
    for (const Column& column : sheet.columns) {
        names.push_back(column.name);
    }
    return names;
}

std::vector<std::string> channels_in(const Table& table) {
    std::vector<int> columns;
    for (const DeviceRoles& device : table.roles.devices) {
        columns.insert(columns.end(), device.columns.begin(), device.columns.end());
    }
    std::ranges::sort(columns);
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const int column : columns) {
        names.push_back(table.sheet->columns[column].name);
    }
    return names;
}

bool holds_readings(const Sheet& sheet, const std::vector<std::string>& channels, int rows) {
    for (int channel = 0; channel < 3; ++channel) {
        const auto column = std::ranges::find(sheet.columns, channels.at(channel), &Column::name);
        for (int row = 0; row < rows; ++row) {
            if (column == sheet.columns.end() || sheet.rows() != rows ||
                !(std::abs(column->cells[row] - reading(row, channel)) < 1e-9)) {
                return false;
            }
        }
    }
    return true;
}

StreamOptions skipping() {
    return {{{"ax", "ay", "az", "label"}, "label"}, {"ax", "ay", "az"}, true};
}

} // namespace

class LogsTest : public QObject {
    Q_OBJECT

private slots:
    void every_tool_gives_the_same_rows_data() {
        QTest::addColumn<QByteArray>("start");
        QTest::addColumn<QByteArray>("pattern");
        QTest::addColumn<QString>("channels");
        QTest::addColumn<QString>("time");
        const auto row = [](const char* name, const QByteArray& start, const QByteArray& pattern,
                            const char* channels, const char* time = "") {
            QTest::newRow(name) << start << pattern << channels << time;
        };
        const char* const named = "ax|ay|az";
        const char* const numbered = "column1|column2|column3";
        const QByteArray header = "ax,ay,az,label\n";
        const QByteArray csv = "$X,$Y,$Z,$LABEL";
        const QByteArray pairs = "ax:$X,ay:$Y,az:$Z,label:$LABEL";
        const QByteArray object = R"({"ax":$X,"ay":$Y,"az":$Z,"label":"$LABEL"})";
        const QByteArray esp32 =
            "ets Jun  8 2016 00:22:57\r\n\r\nrst:0x1 (POWERON_RESET),boot:0x13 (SPI_FAST_FLASH_BOOT)\r\n"
            "configsip: 0, SPIWP:0xee\r\nclk_drv:0x00,q_drv:0x00,d_drv:0x00,cs0_drv:0x00\r\nmode:DIO, clock "
            "div:1\r\n"
            "load:0x3fff0030,len:1184\r\nload:0x40078000,len:13260\r\nentry 0x400805e4\r\n";

        row("Arduino monitor", "", "$CLOCK -> " + csv, numbered, "line_time");
        row("Arduino monitor, spaces", "11:59:59.000 -> Ready\n11:59:59.000 -> \n",
            "$CLOCK -> $X $Y $Z $LABEL", numbered, "line_time");
        row("Arduino monitor, tabs", "11:59:59.000 -> ax\tay\taz\tlabel\n", "$CLOCK -> $X\t$Y\t$Z\t$LABEL",
            named, "line_time");
        row("Arduino monitor, header added", header, "$CLOCK -> $X, $Y, $Z, $LABEL", named, "line_time");
        row("Arduino monitor, time named", "time," + header, "$CLOCK -> " + csv, named, "line_time");
        row("Arduino monitor, pairs", "", "$CLOCK -> " + pairs, named, "line_time");
        row("Arduino monitor, JSON", "", "$CLOCK -> " + object, named, "line_time");
        row("PlatformIO",
            "--- Terminal on COM3 | 115200 8-N-1\n--- Available filters: colorize, debug, default, time\n",
            "$CLOCK > " + csv, numbered, "line_time");
        row("PuTTY", "=~=~=~=~=~=~= PuTTY log 2024.03.15 12:00:00 =~=~=~=~=~=~=\r\n" + esp32, csv + '\r',
            numbered);
        row("CoolTerm", "2024-03-15 11:59:59\t" + header, "2024-03-15 $CLOCK\t" + csv, named, "line_time");
        row("Tera Term", "", "[Fri Mar 15 $CLOCK 2024] " + csv, numbered, "line_time");
        row("Android terminal", "", "$CLOCK " + csv, numbered, "line_time");
        row("ESP-IDF",
            esp32 + "\x1B[0;32mI (29) boot: ESP-IDF v5.1 2nd stage bootloader\x1B[0m\nI (80) esp_image: "
                    "segment 0: paddr=00010020 size=0a0b0h\n",
            "\x1B[0;32mI ($MILLIS) imu: ax=$X ay=$Y az=$Z label=$LABEL\x1B[0m", named, "line_time");
        row("Python's logging", "", "2024-03-15 $COMMA_CLOCK - INFO - " + csv, numbered, "line_time");
        row("a tag in brackets", "", "[IMU] " + csv, numbered);
        row("a word before the rows", header, "DATA: " + csv, named);
        row("a greeting", "Sensor test has started!\n", "$X $Y $Z $LABEL", numbered);
        row("ESP-IDF, values", "", "I ($MILLIS) imu: " + csv, numbered, "line_time");
        row("Arduino for ESP32", "", "[  $MILLIS][I][main.cpp:20] loop(): " + csv, numbered, "line_time");
        row("Zephyr", "*** Booting Zephyr OS build v3.5.0 ***\n", "[$CLOCK,000] <inf> main: " + pairs, named,
            "line_time");
        row("noise before the header", "\xFC\x8C\x03l\xE0" + header, csv, named);
        row("noise copied from a monitor", "⸮⸮d,⸮,l⸮,x\n", csv, numbered);
        row("line-end semicolon", "ax,ay,az,label;\n", csv + ';', named);
        row("line-end comma and semicolon", "", csv + ",;", numbered);
        row("angle brackets", "", '<' + csv + '>', numbered);
        row("Python bytes", "", "b'" + csv + "\\r\\n'", numbered);
        row("optional last column", "ax,ay,az,label,event\n", csv, named);

        row("plotter", esp32, pairs, named);
        row("plotter, tabs", "", "ax:$X\tay:$Y\taz:$Z\tlabel:$LABEL\t", named);
        row("plotter, label after", "", "ax:$X ay:$Y az:$Z,$LABEL", named);
        row("pairs with units", "Sample rate = 10 Hz\n",
            "ax = $X m/s^2 | ay = $Yg | az = $Z °C | label = $LABEL", named);
        row("pairs run together", "", "ax:$Xay:$Yaz:$Z label:$LABEL", named);
        row("axes under one name", "", "Accel X: $X, Y: $Y, Z: $Z m/s^2\nlabel: $LABEL\n",
            "Accel X|Accel Y|Accel Z");
        row("heading", "", "label=$LABEL Gyro: x=$X y=$Y z=$Z", "Gyro x|Gyro y|Gyro z");
        row("list", "", "Gyro: ($X, $Y, $Z) label: $LABEL", "Gyro_1|Gyro_2|Gyro_3");
        row("Teleplot", "", ">ax:$X\n>ay:$Y\n>az:$Z\n>label:$LABEL", named);

        row("JSON Lines", "{\"status\":\"online\"}\n", object, named);
        row("JSON in its own order", "", R"({"ms":$MILLIS,"z":$X,"b":{"y":$Y,"x":$Z},"label":"$LABEL"})",
            "z|b_y|b_x", "ms");
        row("JSON arrays", "", R"({"a":[$X,$Y,$Z],"gps":NaN,"label":"$LABEL"})", "a_1|a_2|a_3");
        row("JSON array of rows", "[\n", "  " + object + ',', named);
        row("Python dictionaries", "", "{'ax': $X, 'ay': $Y, 'az': $Z, 'label': '$LABEL'}", named);
        row("mosquitto_sub -v", "", "home/imu " + object, named);
        row("mosquitto_sub -v, values", "", "home/imu " + csv, numbered);
        row("mosquitto_sub -F", "", "2024-03-15T$CLOCK+0100 imu " + object, named, "line_time");
        row("a topic for each value", "", "a/x $X\na/y $Y\na/z $Z\na/label $LABEL", "a/x|a/y|a/z");
        row("a topic for each device", "",
            "wrist {\"x\":$X,\"y\":$Y,\"label\":\"$LABEL\"}\nankle {\"x\":$Z,\"label\":\"$LABEL\"}",
            "wrist/x|wrist/y|ankle/x");
        row("mosquitto_sub -F %J", "",
            R"({"tst":"2024-03-15T$CLOCK+0100","topic":"imu","qos":0,"payload":)" + object + '}', named,
            "time");

        const QByteArray arff = "% Moves\n@RELATION moves\n\n@ATTRIBUTE ax REAL\n@attribute 'ay' "
                                "numeric\n@attribute \"az\"\tnumeric\n@attribute move {sit, 'walk'}\n@DATA\n";
        row("ARFF", arff, "$X, $Y, $Z, '$LABEL' % note", named);
        row("ARFF with weights", arff, csv + ",{2}", named);
        row("sparse ARFF", arff, "{0 $X, 1 $Y, 2 $Z, 3 $LABEL}", named);
        row("Orange", "move\tax\tay\taz\tremote\nsit walk\tc\tc\tcontinuous\tc\nclass\t\t\t\tmeta\n",
            "$LABEL\t$X\t$Y\t$Z\t$X", named);
        row("Orange, short form", "C#ax,C#ay,C#az,cD#move\n", csv, named);
        row("names, units and statistics", "ax,ay,az,label\ng,g,g,\nAvg,Avg,Avg,Smp\n", csv, named);
        row("two levels of names", "wrist,,ankle,\nx,y,x,label\n", csv, "wrist_x|wrist_y|ankle_x");

        // These look like the forms above, but are plain tables.
        row("a clock among tabs", "time\tax\tay\taz\tlabel\n", "$CLOCK\t$X\t$Y\t$Z\t$LABEL", named, "time");
        row("a date and a clock among spaces", "date time ax ay az label\n",
            "2024-03-15 $CLOCK $X $Y $Z $LABEL", named, "date time");
        row("a zone after a space", "", "2024-03-15 $CLOCK +0100," + csv, "column2|column3|column4",
            "column1");
        row("a pair among the cells", "mode," + header, "gain=2," + csv, named);
        row("a month before a clock", "", "Mar 15 2024 12:00;$X;$Y;$Z;$LABEL", "column2|column3|column4");
        row("dashes for units", header + "-,-,-,\n", csv, named);
        row("settings above a table", "Rate: 10\nRange: 2\n" + header, csv, named);
    }

    void every_tool_gives_the_same_rows() {
        QFETCH(QByteArray, start);
        QFETCH(QByteArray, pattern);
        QFETCH(QString, channels);
        QFETCH(QString, time);
        const auto table = table_of(start + log_lines(pattern));
        const std::vector<std::string> names = channels_in(*table);
        QCOMPARE(joined(names), channels);
        QVERIFY(holds_readings(*table->sheet, names, log_rows));
        QCOMPARE(joined(table->classes), "sit|walk");
        QCOMPARE(QString::fromStdString(table->roles.time), time);
        if (const auto clock = std::ranges::find(table->sheet->columns, "line_time", &Column::name);
            time == "line_time") {
            QVERIFY(clock->has_dates && std::abs(clock->cells[25] - clock->cells[5] - 2) < 1e-6);
        }

        // As a stream, each row is there once its last line is. Only a row of several lines must come twice
        // first.
        TextReader stream("stream", {}, true, {{names_in(*table->sheet), table->roles.label}, names});
        for (const QByteArray& line : start.split('\n')) {
            stream.feed(line.toStdString() + '\n');
        }
        for (int row = 0; row < 50; ++row) {
            for (const char& byte : log_line(pattern, row) + '\n') {
                stream.feed({&byte, 1});
            }
            if (row > 0 || !pattern.contains('\n')) {
                QCOMPARE(stream.sheet.rows(), row + 1);
            }
        }
        QVERIFY(holds_readings(stream.sheet, names, 50));
    }

    void whole_counts_stay_apart_behind_a_prefix() {
        for (const char* prefix : {"12:00:00.000 -> ", "12:00:00\t", "[12:00:00] "}) {
            const Sheet sheet = sheet_of_text((prefix + QByteArray("452,420,474\n")).repeated(9));
            QCOMPARE(joined(names_in(sheet)), "line_time|column1|column2|column3");
            QCOMPARE(sheet.columns[2].cells[0], 420);
        }
        QCOMPARE(sheet_of_text("time\tvalue\n12:00:00\t1,5\n12:00:01\t2,5\n").columns[1].cells,
                 (std::vector{1.5, 2.5}));
        QCOMPARE(sheet_of_text("12:00:00 1,5 3,5\n12:00:01 2,5 4,5\n").columns[2].cells,
                 (std::vector{3.5, 4.5}));
        QCOMPARE(sheet_of_text("a=1,5; b=3,5\na=2,5; b=4,5\n").columns[1].cells, (std::vector{3.5, 4.5}));
    }

    void noise_is_left_out_with_its_line() {
        for (const QByteArray pattern : {"$X,$Y,$Z", "ax:$X,ay:$Y,az:$Z", R"({"ax":$X,"ay":$Y,"az":$Z})"}) {
            for (const QByteArray& noise :
                 {QByteArray("\xFC\x8C\xE2r"), QByteArray("\"\x9C\x03,1,2"),
                  QByteArray("rst:0x1 (SW_RESET),boot:0x13,a"),
                  log_line(pattern, 0).replace("0", "0\xFF").replace("1", "1\xFF")}) {
                for (const int before : {0, 7, 320}) {
                    const Sheet sheet = sheet_of_text(log_lines(pattern, 0, before) + noise + '\n' +
                                                      log_lines(pattern, before));
                    QVERIFY2(holds_readings(sheet, names_in(sheet), log_rows) && sheet.columns.size() == 3,
                             qPrintable(noise.toPercentEncoding()));
                    VERIFY_WARNED(sheet.warnings.list(), QString("line %1:").arg(before + 1));
                }
            }
        }
    }

    void messages_among_the_rows_do_not_refuse_the_file() {
        for (const QByteArray prefix : {"", "I ($MILLIS) imu: "}) {
            QByteArray text;
            for (int row = 0; row < log_rows; ++row) {
                text += log_lines(prefix + "$X,$Y,$Z", row, row + 1);
                text += row % 5 != 1   ? ""
                        : row % 2 == 0 ? "Connected\n"
                                       : "W (9) mqtt: retry 3, next in 5, of 7\n";
            }
            const Sheet sheet = sheet_of_text(text);
            QVERIFY(holds_readings(sheet, {"column1", "column2", "column3"}, log_rows));
            VERIFY_WARNED(sheet.warnings.list(), "line 3:");
        }
    }

    void totals_are_no_row() {
        const Sheet sheet =
            sheet_of_text("time,a,b,c,label\n" + log_lines("$CLOCK,$X,$Y,$Z,$LABEL") + "Total,5,6,7,\n");
        QVERIFY(holds_readings(sheet, {"a", "b", "c"}, log_rows));
        VERIFY_WARNED(sheet.warnings.list(), "line 332:");
    }

    void a_capture_may_start_and_end_in_mid_line() {
        for (const char* start : {"03,7.35,sit\n", ",7.35,walk\n", "it\n"}) {
            const Sheet sheet = sheet_of_text(start + log_lines("$X,$Y,$Z,$LABEL"));
            QVERIFY2(!sheet.named && holds_readings(sheet, names_in(sheet), log_rows), start);
        }
        for (const QByteArray pattern : {"ax:$X,ay:$Y,az:$Z", R"({"ax":$X,"ay":$Y,"az":$Z})"}) {
            const QByteArray line = log_line(pattern, 0);
            for (qsizetype cut = 1; cut < line.size(); ++cut) {
                const Sheet sheet =
                    sheet_of_text(line.mid(cut) + '\n' + log_lines(pattern, 0, 30) + line.left(12));
                QCOMPARE(joined(names_in(sheet)), "ax|ay|az");
                QVERIFY2(holds_readings(sheet, names_in(sheet), 30), line.mid(cut).constData());
            }
        }
    }

    void names_may_move_be_missing_or_come_late() {
        const Sheet sheet =
            sheet_of_text(log_lines("a:1,b:2") + "b:4,a:3\na:5\na:6,b:7,event:fall\nBattery: 80\n");
        QCOMPARE(joined(names_in(sheet)), "a|b|event");
        QCOMPARE(sheet.rows(), log_rows + 3);
        QCOMPARE(sheet.columns[0].cells[log_rows], 3);
        QVERIFY(Column::is_empty(sheet.columns[1].cells[log_rows + 1]));
        QCOMPARE(sheet.columns[2].text(sheet.columns[2].cells.back()), "fall");
        VERIFY_WARNED(sheet.warnings.list(), "\"Battery\"");
    }

    void last_columns_may_be_optional() {
        const QByteArray header = "ax,ay,az,gps\n";
        for (const int full : {1, 100, 250}) {
            const Sheet sheet =
                sheet_of_text(header + log_lines("$X,$Y,$Z,7", 0, full) + log_lines("$X,$Y,$Z", full));
            QVERIFY(holds_readings(sheet, names_in(sheet), log_rows));
            QCOMPARE(std::ranges::count(sheet.columns[3].cells, 7), full);
        }
        QCOMPARE(sheet_of_text(header + log_lines("$X,$Y,$Z") + "1,2,3,7\n").rows(), log_rows + 1);
        // With no full row, nothing shows which column the rows lack.
        VERIFY_REFUSED(sheet_of_text(header + log_lines("$X,$Y,$Z")),
                       "line 1 names 4 columns, but line 2 has 3");
    }

    void arff_declares_its_roles() {
        const QByteArray text = QByteArray("% A long description\n").repeated(400) +
                                "@relation r\n@attribute gear {1,2}\n@attribute a real\n@attribute note "
                                "string\n@attribute move {3,4}\n@data\n" +
                                QByteArray("1,0.5,'it\\'s, 5%',3\n2,?,\"b\",4\n{1 2.5}\n").repeated(9);
        const auto table = table_of(text);
        QCOMPARE(table->roles.label, "move");
        QVERIFY(table->roles.categorical[0] && !table->roles.categorical[1]);
        const std::vector<Column>& columns = table->sheet->columns;
        QCOMPARE(columns[2].text(columns[2].cells[0]), "it's, 5%");
        QVERIFY(Column::is_empty(columns[1].cells[1]));
        QCOMPARE(columns[3].cells[2], 3); // A sparse row that leaves out a nominal value means its first.
        VERIFY_REFUSED(sheet_of_text("@relation r\n@attribute bag relational\n"), "line 2");
    }

    void indented_json_is_refused_with_the_way_out() {
        VERIFY_REFUSED(sheet_of_text("[\n" + log_lines("  {\n    \"ax\": $X\n  },") + "]\n"),
                       "one object on each line");
    }

    void a_folder_is_searched_for_other_formats_only_without_tables() {
        const Folder folder;
        folder.add("log.jsonl", log_lines(R"({"a":$X,"label":"$LABEL"})"));
        QCOMPARE(read_table({folder.path()})->sheet->files[0].path, "log.jsonl");
        folder.add("log.csv", "a,label\n" + log_lines("$X,$LABEL"));
        const auto table = read_table({folder.path()});
        QCOMPARE(table->sheet->rows(), log_rows);
        VERIFY_WARNED(table->warnings.list(), "log.jsonl");
    }

    void a_prefix_may_come_or_go_between_training_and_use() {
        const auto names = [](const QByteArray& pattern, const SourceColumns& known) {
            Sheet sheet = sheet_of_text(log_lines(pattern, 0, 5));
            adopt_names(sheet, known, {});
            return joined(names_in(sheet));
        };
        const SourceColumns monitored{{"line_time", "a", "b", "label"}, "label", "", "line_time"};
        QCOMPARE(names("$X,$Y", monitored), "a|b");
        QCOMPARE(names("$X,$Y,$LABEL", monitored), "a|b|label");
        const SourceColumns plain{{"ms", "a", "b", "label"}, "label", "", "ms"};
        QCOMPARE(names("$CLOCK -> $MILLIS,$X,$Y", plain), "line_time|ms|a|b");
        QCOMPARE(names("$CLOCK -> $X,$Y,$LABEL", plain), "ms|a|b|label");
        QCOMPARE(names("$CLOCK -> $X,$Y", plain), "ms|a|b");
        VERIFY_REFUSED(names("$X,$Y", plain), "2 columns and no header");
    }

    void a_stream_can_skip_and_count_bad_lines() {
        for (const QByteArray pattern : {"$X,$Y,$Z,$LABEL", "ax:$X,ay:$Y,az:$Z,label:$LABEL",
                                         R"({"ax":$X,"ay":$Y,"az":$Z,"label":"$LABEL"})"}) {
            const QByteArray good = log_line(pattern, 0);
            const QByteArrayList bad{"Hello",
                                     good.left(12),
                                     good + good,
                                     '"' + good.left(8),
                                     QByteArray(good).replace("sit", "s\xFCt"),
                                     QByteArray(good).replace('.', ".#"),
                                     QByteArray(5 << 20, '7')};
            TextReader stream("port", {}, true, skipping());
            for (int row = 0; row < bad.size(); ++row) {
                stream.feed(bad[row].toStdString());
                stream.feed('\n' + log_lines(pattern, row, row + 1).toStdString());
                QCOMPARE(stream.sheet.rows(), row + 1);
                QCOMPARE(stream.bad_lines(), row + 1);
            }
            QVERIFY(holds_readings(stream.sheet, names_in(stream.sheet), static_cast<int>(bad.size())));
        }
    }

    void a_skipping_stream_outlives_a_long_start_without_rows() {
        TextReader stream("port", {}, true, skipping());
        stream.feed(QByteArray("Waiting for the sensor\n").repeated(700).toStdString());
        stream.feed(log_lines("$X,$Y,$Z", 0, 1).toStdString());
        QCOMPARE(stream.sheet.rows(), 1);
        QCOMPARE(stream.bad_lines(), 700);
    }
};

QTEST_GUILESS_MAIN(LogsTest)
#include "logs_test.moc"
