// From bytes to cells: spellings, packings and limits.
#include "data/archives.h"
#include "data/fixtures.h"
#include "data/limits.h"
#include "data/read/cells.h"
#include "data/read/text_reader.h"

#include <QRegularExpression>
#include <QScopeGuard>

#include <rapidcheck.h>

#include <clocale>

using namespace tacet;
using namespace tacet::testing;

namespace {

QByteArray edited(const QByteArray& text, const QString& pattern, const QString& replacement) {
    return QString(text)
        .replace(QRegularExpression(pattern, QRegularExpression::MultilineOption), replacement)
        .toUtf8();
}

QByteArray with_line(int number, const QByteArray& line) {
    QByteArrayList lines = gait_log().split('\n');
    lines.insert(number - 1, line);
    return lines.join('\n');
}

} // namespace

class ReadingTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { qputenv("RC_PARAMS", "seed=1"); }

    void every_spelling_gives_the_clean_result_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("warning");
        const QByteArray log = gait_log();
        const auto row = [](const char* name, const QByteArray& text, const char* warning = "") {
            QTest::newRow(name) << text << warning;
        };
        row("semicolons and decimal commas", edited(edited(log, ",", ";"), "\\.", ","));
        row("quoted decimal commas", edited(log, R"((-?\d+)\.(\d+))", R"("\1,\2")"));
        row("tabs", edited(log, ",", "\t"));
        row("bars", edited(log, ",", " | "));
        row("aligned with spaces", edited(log, ",", "   "));
        row("spaces and decimal commas", edited(edited(log, ",", " "), "\\.", ","));
        row("byte-order mark and CRLF", "\xEF\xBB\xBF" + edited(log, "\n", "\r\n"));
        row("carriage returns", edited(log, "\n", "\r"));
        row("all quoted", edited(log, "([^,\n]+)", "\"\\1\""));
        row("trailing separators", edited(log, "(t|k|n)$", "\\1,"));
        row("title", "Gait trial 7\n\n" + log);
        row("padded title", "Gait trial,,,,,,\nRate,50,,,,,\n,,,,,,\n" + log);
        row("title as wide as the header",
            "Gait trial,ward B,left hip,logger v2,50 Hz,range 4 g,raw\n" + log);
        row("header in a comment", "# Logger 2\n# Columns: " + log);
        row("line of units", with_line(2, "s,,g,g,g,g,"));
        row("comment and empty rows", with_line(50, "# battery low\n\n,,,,,,"));
        row("repeated header", with_line(50, log.left(log.indexOf('\n'))));
        row("exponents", edited(log, R"(,(\d+)\.(\d\d))", R"(,+\1\2E-02)"));
        row("German dates", edited(log, "2024-03-05", "05.03.2024"));
        row("American dates", edited(log, R"(2024-03-05 (\S{8}))", R"(3/5/2024 \1 AM)"));
        row("zoned dates", edited(log, R"( 10(:\d\d:\d\d))", R"(T11\1+01:00)"));
        row("padding of a memory card", log + QByteArray(500, '\0'));
        row("half-written line", log + "2024-03-05 10:03:00,p6,20.4", "line 182");
        row("half-written quote", log + "2024-03-05 10:03:00,\"p", "line 182");
        row("garbled line", with_line(9, "rst:0x1 (POWERON_RESET)"), "line 9:");
    }

    void every_spelling_gives_the_clean_result() {
        QFETCH(QByteArray, text);
        QFETCH(QString, warning);
        const auto table = table_of(text);
        QCOMPARE(table->sha256, table_of(gait_log())->sha256);
        QCOMPARE(devices_of(*table), "wrist:2|ankle:2");
        QCOMPARE(table->warnings.list().size(), warning.isEmpty() ? 0 : 1);
        VERIFY_WARNED(table->warnings.list(), warning);
    }

    void numbers() {
        QCOMPARE(parse_reading("1,234", ','), 1234);
        QCOMPARE(parse_reading("1,234", '.'), 1.234);
        QCOMPARE(parse_reading("1.234", '.'), 1234);
        QCOMPARE(parse_reading("0.234", '.'), 0.234);
        QCOMPARE(parse_reading("-1.234.567,5", 0), -1234567.5);
        QCOMPARE(parse_reading("12 345,5", '.'), 12345.5);
        QCOMPARE(parse_reading("\xE2\x88\x92"
                               "2.5",
                               0),
                 -2.5);
        QCOMPARE(parse_reading("(2.5)", 0), -2.5);
        QCOMPARE(parse_reading("0x1F", 0), 31);
        for (const char* text : {"", "-", "1,2,3", "1.2.3", "--1", "1e999", "nan", "12abc", "0x"}) {
            QVERIFY2(!parse_reading(text, 0), text);
        }
    }

    void times_agree_with_qt() {
        QVERIFY(rc::check([] {
            const QDateTime time = QDateTime::fromSecsSinceEpoch(
                *rc::gen::resize(100, rc::gen::inRange<qint64>(0, 4'000'000'000)), Qt::UTC);
            const QString format = *rc::gen::element<const char*>(
                "yyyy-MM-ddTHH:mm:ss'Z'", "yyyy/M/d H:mm:ss", "d.M.yyyy HH:mm:ss", "d MMM yyyy HH:mm:ss",
                "MMMM d, yyyy h:mm:ss AP");
            RC_ASSERT(parse_time(QLocale::c().toString(time, format).toStdString()).value_or(-1) ==
                      double(time.toSecsSinceEpoch()));
        }));
        QVERIFY(!parse_time("2023-02-29"));
    }

    void ambiguity_is_refused_with_the_option_that_settles_it() {
        const QByteArray amounts = "a;b;label\n1,234;2,500;x\n3,125;4,000;y\n";
        VERIFY_REFUSED(table_of(amounts), "line 2: \"1,234\"");
        QCOMPARE(table_of(amounts, "{'decimal': 'comma'}")->sheet->columns[0].cells[0], 1.234);
        QCOMPARE(table_of(amounts, "{'decimal': 'point'}")->sheet->columns[0].cells[0], 1234);
        const QByteArray dates = "date,a,label\n01/02/2024,1,x\n03/01/2024,2,y\n";
        VERIFY_REFUSED(table_of(dates), "--dates");
        QCOMPARE(table_of(dates, "{'dates': 'day-first'}")->sequence.rows, (std::vector{1, 0}));
        QCOMPARE(table_of(dates, "{'dates': 'month-first'}")->sequence.rows, (std::vector{0, 1}));
    }

    void encodings() {
        const QByteArray western = gait_log().replace("wrist_x", "wrist_x \xB0\x80");
        VERIFY_REFUSED(table_of(western), "--encoding");
        QCOMPARE(table_of(western, "{'encoding': 'windows-1252'}")->sheet->columns[2].name, "wrist_x °€");
        const QByteArray wide =
            QStringEncoder(QStringEncoder::Utf16, QStringEncoder::Flag::WriteBom)(QString(gait_log()));
        QCOMPARE(table_of(wide, "{'encoding': 'UTF-16'}")->sha256, table_of(gait_log())->sha256);
        VERIFY_REFUSED(table_of(gait_log(), "{'encoding': 'morse'}"), "morse");
        // Leaving out the rows of a label in another encoding would lose its class.
        VERIFY_REFUSED(table_of(gait_log().replace("run", "h\xFCpfen")), "--encoding");
        VERIFY_REFUSED(table_of(gait_log().replace("run", "\x91\x96\x8D\x73")), "--encoding");
    }

    void a_byte_order_mark_declares_the_encoding() {
        for (const auto encoding :
             {QStringEncoder::Utf16LE, QStringEncoder::Utf16BE, QStringEncoder::Utf32LE}) {
            const QByteArray wide =
                QStringEncoder(encoding, QStringEncoder::Flag::WriteBom)(QString(gait_log()));
            QCOMPARE(table_of(wide)->sha256, table_of(gait_log())->sha256);
            TextReader reader("file", {});
            for (const char& byte : wide) {
                reader.feed({&byte, 1});
            }
            reader.finish();
            QCOMPARE(reader.sheet.rows(), 180);
            QCOMPARE(reader.sheet.columns[0].name, "time");
        }
    }

    void clocks_in_other_spellings() {
        const double noon = QDateTime(QDate(2024, 3, 15), QTime(12, 0, 7), Qt::UTC).toSecsSinceEpoch();
        for (const char* text :
             {"2024/03/15/ 12:00:07::250", "2024-03-15 12:00:07:250", "2024-03-15 13:00:07.250 +0100",
              "2024-03-15 13:00:07,25 UTC+01:00", "20240315T120007.25Z", "20240315_120007_250",
              "2024-03-15_12-00-07-250", "15.3.2024 12.00.07,25", "Fri Mar 15 12:00:07.250 2024",
              "Fri, 15 Mar 2024 12:00:07.25 GMT", "2024/3/15 (Friday) 12:0:7.25", "12:00:07.25 15.03.2024",
              "2024年3月15日 12:00:07.25"}) {
            QVERIFY2(parse_time(text) == noon + 0.25, text);
        }
        QCOMPARE(parse_time("02:07.5"), 127.5);
        QCOMPARE(parse_time("102:07,5"), 6127.5);
        QCOMPARE(parse_time("02:07:500"), 127.5);
        QCOMPARE(parse_time("02:07"), 7620);
        QCOMPARE(parse_time("1 days 00:00:01.5"), 86401.5);
        QCOMPARE(parse_time("1h02m03.5s"), 3723.5);
        QCOMPARE(parse_time("00:00:01.250,500").value_or(0), 1.2505);
        for (const char* text :
             {"10.0.0.1", "1 2 3", "12:61", "3c:71:bf:10:20:30", "12:00:00 -452", "p1-2-3", "123:45"}) {
            QVERIFY2(!parse_time(text), text);
        }
    }

    void two_part_clocks_are_minutes_and_seconds_only_if_they_show_it() {
        const auto step = [](const char* name, int rows) {
            std::string text = fmt::format("{},a,label\n", name);
            for (int row = 0; row < rows; ++row) {
                text += fmt::format("{:02}:{:02},{},{}\n", row / 60, row % 60, row * 7 % 5,
                                    row / 10 % 2 == 0 ? "x" : "y");
            }
            return table_of(QByteArray::fromStdString(text))->sheet->columns[0].cells[1];
        };
        QCOMPARE(step("time", 100), 60);
        QCOMPARE(step("time (mm:ss)", 100), 1);
        QCOMPARE(step("time", 1600), 1);
    }

    void a_damaged_gzip_is_refused() {
        const QByteArray log = gait_log();
        for (const QByteArray& sound :
             {gzip(log), pack({{"log.csv", log}}, ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP)}) {
            QCOMPARE(table_of(sound + QByteArray(100, '\0'))->sha256, table_of(log)->sha256);
            // The first ten bytes are a header that no checksum covers.
            for (qsizetype at = sound.size() - 1; at >= 10; at -= at > sound.size() - 9 ? 1 : 97) {
                QByteArray damaged = sound;
                damaged[at] = static_cast<char>(damaged[at] ^ 1);
                VERIFY_REFUSED(table_of(damaged), "damaged");
            }
        }
        QCOMPARE(table_of(gzip(log.left(1000)) + gzip(log.mid(1000)))->sha256, table_of(log)->sha256);
    }

    void names_in_a_zip_keep_their_classes_in_any_locale() {
        const Folder folder;
        // The names are patched in, since what libarchive writes depends on the locale.
        const auto zip_of = [&](const QByteArray& one, const QByteArray& other, bool declares_utf8) {
            const QByteArray first(one.size(), 'Q');
            const QByteArray second(other.size(), 'Z');
            QByteArray zip =
                pack({{first + "/1.csv", noise_rows(30, 1)}, {second + "/1.csv", noise_rows(30, 2)}});
            zip.replace(first + "/1.csv", one + "/1.csv").replace(second + "/1.csv", other + "/1.csv");
            for (const auto& [mark, flags] : {std::pair("PK\x03\x04", 7), std::pair("PK\x01\x02", 9)}) {
                for (qsizetype at = zip.indexOf(mark); at >= 0; at = zip.indexOf(mark, at + 1)) {
                    zip[at + flags] = declares_utf8 ? 8 : 0;
                }
            }
            return folder.add("logs.zip", zip);
        };
        const std::string before = std::setlocale(LC_CTYPE, nullptr);
        const auto restore = qScopeGuard([&] { std::setlocale(LC_CTYPE, before.c_str()); });
        for (const char* locale : {"C", "C.UTF-8"}) {
            std::setlocale(LC_CTYPE, locale);
            QCOMPARE(joined(read_table({zip_of("hüpfen", "歩行", true)})->classes), "hüpfen|歩行");
            QCOMPARE(joined(read_table({zip_of("hüpfen", "歩行", false)})->classes), "hüpfen|歩行");
            const auto western = read_table({zip_of("h\x81pfen", "h\x84pfen", false)});
            QCOMPARE(joined(western->classes), "häpfen|hüpfen");
            VERIFY_WARNED(western->warnings.list(), "code page 437");
            const std::string japanese = zip_of("\x83\x41", "\x83\x61", false);
            VERIFY_REFUSED(read_table({japanese}), "--encoding");
            QCOMPARE(joined(read_table({japanese, json("{'encoding': 'Shift_JIS'}")})->classes), "ア|ヂ");
        }
    }

    void headers() {
        const auto names = [](const QByteArray& text, const char* recipe = "{}") {
            return joined(
                make_dataset(table_of(text + noise_rows(9, 1, ",1,a") + noise_rows(9, 2, ",1,b"), recipe), 1)
                    .input.columns.names);
        };
        QCOMPARE(names(""), "column1|column2|column3|column4");
        QCOMPARE(names("x,x,x_2,\n"), "x|x_3|x_2|column4");
        QCOMPARE(names("0,1,2,3\n"), "0|1|2|3");
        QCOMPARE(names("400,410,420,label\n"), "400|410|420|label");
        QCOMPARE(names("\"a (g, raw)\",\"two\nlines\",c,d\n"), "a (g, raw)|two lines|c|d");
        QCOMPARE(names("7,5,3,kind\n", "{'header': 'yes'}"), "7|5|3|kind");
        VERIFY_REFUSED(table_of(edited(gait_log(), "\\.", ",")), "line 1 names 7 columns, but line 2 has 11");
    }

    void missing_values_and_odd_labels() {
        const auto table =
            table_of("a,b,label\n,1,NA\n2,oops,NA\n3,n/a,Walk\n4,2,walk\n5,3,walk\n6,4,\n7,5,walk\n8,6,wa");
        QCOMPARE(joined(table->classes), "NA|walk");
        QCOMPARE(table->samples.labels, (std::vector{0, 0, 1, 1, 1, 1}));
        QCOMPARE(table->roles.categorical, (std::vector{false, false, true}));
        for (const char* warning : {"line 3: \"oops\"", "\"b\" has 2 missing", "median", "line 7: no label",
                                    "line 9: the last line"}) {
            VERIFY_WARNED(table->warnings.list(), warning);
        }
    }

    void libsvm() {
        const Folder folder;
        folder.add("a.dat", "+1 1:0.5 3:2 # note\n-1 2:7\n1\n");
        folder.add("b.dat", "-1 qid:3 4:1e2\n1 x\n1 1:1\n");
        const auto table = read_table({folder.path()});
        QCOMPARE(joined(table->classes), "-1|1");
        QCOMPARE(table->sheet->columns[3].cells, (std::vector<double>{2, 0, 0, 0, 0}));
        QCOMPARE(table->sheet->columns[4].cells, (std::vector<double>{0, 0, 0, 100, 0}));
        VERIFY_WARNED(table->warnings.list(), "b.dat, line 2");
    }

    void any_table_survives_writing_and_reading_in_pieces() {
        QVERIFY(rc::check([] {
            const auto [separator, decimal] = *rc::gen::element(std::pair(',', '.'), std::pair(';', ','),
                                                                std::pair('\t', ','), std::pair(' ', '.'));
            const char* line_end = *rc::gen::element<const char*>("\n", "\r\n", "\r");
            const int width = *rc::gen::inRange(1, 6);
            const int rows = *rc::gen::inRange(3, 400);
            const bool header = *rc::gen::arbitrary<bool>();
            const std::array labels{"a b", "ü,;", "say \"hi\""};
            const std::array quoted{"\"a b\"", "\"ü,;\"", R"("say ""hi""")"};
            Random random(*rc::gen::arbitrary<std::uint64_t>());
            std::vector<std::vector<double>> values(width);
            std::string text;
            for (int row = header ? -1 : 0; row < rows; ++row) {
                for (int column = 0; column < width; ++column) {
                    const double value = (static_cast<double>(random.below(200'000)) - 100'000) / 100;
                    std::string cell = row < 0 ? fmt::format("c{}", column)
                                               : fmt::format("{:.2f}", values[column].emplace_back(value));
                    std::ranges::replace(cell, '.', decimal);
                    text += cell + separator;
                }
                text += fmt::format("{}{}", row < 0 ? "kind" : quoted[row % 3], line_end);
            }
            TextReader reader("file", {});
            for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
                size = 1 + random.below(300);
                reader.feed(std::string_view(text).substr(at, size));
            }
            reader.finish();
            RC_ASSERT(reader.sheet.named == header);
            RC_ASSERT(std::ssize(reader.sheet.columns) == width + 1);
            for (int column = 0; column < width; ++column) {
                RC_ASSERT(reader.sheet.columns[column].cells == values[column]);
            }
            const Column& last = reader.sheet.columns.back();
            RC_ASSERT(last.text(last.cells.back()) == labels[(rows - 1) % 3]);
            RC_ASSERT(reader.sheet.lines.back() == rows + (header ? 1 : 0));
        }));
    }

    void every_packing_gives_the_folders_result() {
        const Files logs{{"walk/10.csv", noise_rows(30, 1)}, {"run/1.csv", noise_rows(30, 2)},
                         {"walk/2.csv", noise_rows(30, 3)},  {"README.txt", "1,2,3\n4,5,6\n"},
                         {"walk/._2.csv", "\xFF"},           {"plot.png", "\x89PNG"}};
        const Folder folder;
        for (const auto& [name, content] : logs) {
            folder.add("plain/" + name, content);
            folder.add("zipped/" + name + ".gz", gzip(content));
            folder.add("both/logs/" + name, content);
        }
        folder.add("both/logs.zip", pack(logs));
        const auto expected = read_table({folder.path("plain")});
        QCOMPARE(expected->sheet->files[1].path, "walk/2.csv");
        for (const std::string& path :
             {folder.add("a.zip", pack(logs)), folder.add("b.zip", pack({{"inner.zip", pack(logs)}})),
              folder.add("c.tar.xz", pack(logs, ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_XZ)),
              folder.path("zipped"), folder.path("both")}) {
            QVERIFY2(read_table({path})->sha256 == expected->sha256, path.c_str());
        }
        QCOMPARE(read_table({folder.add("d.csv.gz", gzip(gait_log()))})->sha256,
                 table_of(gait_log())->sha256);
    }

    void files_are_joined_by_column_name() {
        const Folder folder;
        folder.add("1.csv", "a,b,label\n1,2,x\n3,4,y\n");
        folder.add("2.csv", "Label,B,A\nx,6,5\ny,8,7\n");
        QCOMPARE(read_table({folder.path()})->sheet->columns[0].cells, (std::vector<double>{1, 3, 5, 7}));
        folder.add("3.csv", "height,weight\n170,60\n");
        VERIFY_REFUSED(read_table({folder.path()}), "--files");
        QCOMPARE(read_table({folder.path(), json("{'files': '[12].csv'}")})->sheet->rows(), 4);
    }

    void labels_and_names_in_files_alongside() {
        const Folder folder;
        folder.add("X_a.txt", "1 2\n3 4\n");
        folder.add("X_b.txt", "5 6\n");
        folder.add("y_a.txt", "1\n2\n");
        folder.add("names.txt", "1 left\n2 right (a,b)\n");
        const DataSource source{folder.path(), json("{'alongside': {'label': 'y_*.txt'}, 'column-names': "
                                                    "'names.txt', 'classes': {'1': 'on', '2': 'off'}}")};
        VERIFY_REFUSED(read_table(source), "X_b.txt has no file y_*.txt");
        folder.add("y_b.txt", "2\n2\n");
        VERIFY_REFUSED(read_table(source), "y_b.txt has 2 lines");
        folder.add("y_b.txt", "2\n");
        QCOMPARE(joined(read_table(source)->classes), "off|on");
        QCOMPARE(read_table(source)->samples.labels, (std::vector{1, 0, 0}));
        QCOMPARE(devices_of(*read_table(source)), "left:1|right (a,b):1");
    }

    void a_first_row_of_failed_readings_is_no_line_of_units() {
        const QByteArray rows = "1.5,2.5,sit\n2.5,1.5,walk\n0.5,3.5,sit\n4.5,0.5,walk\n";
        QCOMPARE(table_of("a,b,label\nERR,ERR,sit\n" + rows)->sheet->rows(), 5);
        QCOMPARE(table_of("a,b,label\nmV,mV,name\n" + rows)->sheet->rows(), 4);
    }

    void bad_files_name_the_cause() {
        const Folder folder;
        VERIFY_REFUSED(read_table({folder.path("absent.csv")}), "absent.csv");
        VERIFY_REFUSED(read_table({folder.path()}), "no data files");
        VERIFY_REFUSED(read_table({folder.add("book.xlsx", pack({{"xl/workbook.xml", "<a/>"}}))}),
                       "no worksheet");
        VERIFY_REFUSED(read_table({folder.path()}), "no worksheet");
        VERIFY_REFUSED(table_of(pack({{"xl/workbook.xml", "<a/>"}})), "Save it as .xlsx");
        VERIFY_REFUSED(table_of(""), "no rows");
        VERIFY_REFUSED(table_of("a,b,label\n"), "no rows");
        VERIFY_REFUSED(table_of(pack({{"log.csv", gait_log()}}).left(900)), "Cannot unpack");
        VERIFY_REFUSED(table_of(gzip(gait_log()).left(900)), "Cannot unpack");
        VERIFY_REFUSED(table_of(gait_log().repeated(2) + "1,\"p\n" + gait_log()),
                       "line 363: a quotation mark");
        VERIFY_REFUSED(table_of(gait_log() + QByteArray("1,2\n").repeated(50)), "50 rows do not fit");
        VERIFY_REFUSED(read_table({"demo:nothing"}), "demo:body");
    }

    void input_past_a_limit_is_refused() {
        const auto wrap = [](const QByteArray& inner) { return pack({{"inner.zip", inner}}); };
        VERIFY_REFUSED(table_of(wrap(wrap(wrap(pack({{"log.csv", gait_log()}}))))), "nested more than 3");
        VERIFY_REFUSED(table_of((QByteArray("1,").repeated(limits::columns) + "1\n").repeated(2)),
                       "20000 columns");
        VERIFY_REFUSED(table_of("1 1:1\n2 4000000000:1\n"), "20000 columns");
        VERIFY_REFUSED(table_of(gzip(QByteArray(2 * limits::line_bytes, '7'))), "line 1: longer than");
        VERIFY_REFUSED(table_of(noise_rows(2000, 1), "{'label': 2}"), "1000 classes");
        VERIFY_REFUSED(check_size(limits::rows + 1, 1), "rows");
        VERIFY_REFUSED(check_size(limits::rows, 100), "cells");
        check_size(1'140'000, 55);

        // This zip declares 3 GB.
        QByteArray zip = pack({{"log.csv", gait_log()}});
        for (const qsizetype size_field : {qsizetype{22}, zip.indexOf("PK\x01\x02") + 24}) {
            zip.replace(size_field, 4, QByteArray("\0\0\0\xC0", 4));
        }
        VERIFY_REFUSED(table_of(zip), "2 GB");
    }

    void reading_can_be_cancelled_inside_an_archive() {
        const Folder folder;
        const std::string path = folder.add("a.zip", pack({{"log.csv.gz", gzip(gait_log())}}));
        int reports = 0;
        read_table({path}, Progress([&](double, std::string_view) { return ++reports > 0; }));
        for (int last = 0; last < reports; ++last) {
            int left = last;
            QVERIFY_THROWS_EXCEPTION(Cancelled, read_table({path}, Progress([&](double, std::string_view) {
                                                               return left-- > 0;
                                                           })));
        }
    }
};

QTEST_GUILESS_MAIN(ReadingTest)
#include "reading_test.moc"
