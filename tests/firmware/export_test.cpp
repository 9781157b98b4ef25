// The exported folder, with the host's compiler.
#include "firmware/fixtures.h"

#include "firmware/export/c_text.h"
#include "firmware/verify/cross_build.h"

#include <QScopeGuard>

#include <clocale>
#include <set>

using namespace tacet;
using namespace tacet::firmware;
using namespace tacet::testing;

namespace {

std::map<QString, QByteArray> contents_of(const std::string& folder) {
    const QDir root(QString::fromStdString(folder));
    std::map<QString, QByteArray> contents;
    QDirIterator entries(root.path(), QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot,
                         QDirIterator::Subdirectories);
    while (entries.hasNext()) {
        const QFileInfo entry(entries.next());
        contents[root.relativeFilePath(entry.filePath())] =
            entry.isDir() ? "folder" : read_file(entry.filePath().toStdString());
    }
    return contents;
}

const std::vector<std::string>& awkward_names() {
    static const std::vector<std::string> names{"*/ #error \"out\" /*",
                                                "a-b",
                                                "a_b",
                                                "A B",
                                                "",
                                                "9",
                                                "int",
                                                "?\?/",
                                                "back\\",
                                                "größe 温度",
                                                "%s%n",
                                                "@name@",
                                                "line\nbreak",
                                                "centre",
                                                "class",
                                                "\u202Eevil",
                                                "<b>x|y</b>",
                                                "name"};
    return names;
}

} // namespace

class ExportTest : public QObject {
    Q_OBJECT

private slots:
    void the_cmake_project_builds_and_its_example_tells_classes_apart_data() { add_kinds(); }

    void the_cmake_project_builds_and_its_example_tells_classes_apart() {
        QFETCH(QString, kind);
        const Exported exported(bundle_of(kind, 8, {"test", Packaging::cmake}));
        QVERIFY(!QFileInfo::exists(exported.file("library.properties")));
        const QString build = exported.scratch("build");
        VERIFY_RAN(QStringList(
            {"cmake", "-S", exported.file(""), "-B", build, "-DCMAKE_C_FLAGS=" + strict_flags().join(' ')}));
        VERIFY_RAN(QStringList({"cmake", "--build", build}));
        VERIFY_RAN(QStringList({build + "/test_selftest"}));
        const ToolResult example = run_tool({build + "/test_example"});
        QVERIFY(example.succeeded);
        QSet<QString> right;
        for (const auto& match :
             QRegularExpression(R"(answer (.+), expected \1\n)").globalMatch(example.output)) {
            right.insert(match.captured(1));
        }
        QVERIFY2(right.size() >= (kind == "federated" ? 2 : 6), qPrintable(example.output));
    }

    void the_device_code_is_written_unchanged_and_a_device_has_only_its_own_weights() {
        const Bundle bundle = bundle_of("gating", 8);
        QCOMPARE(bundle.files.at("src/tacet_gate.h"),
                 read_file(QFINDTESTDATA("../../core/device/tacet_gate.h").toStdString()).toStdString());
        const std::vector<Program>& programs = bundle.manifest.programs;
        for (const Program& other : std::span(programs).subspan(1)) {
            QVERIFY(bundle.files.at(header_path(programs[0])).find(other.name) == std::string::npos);
        }
        QVERIFY(bundle.files.at("README.md").find(gated_run().data.sha256) != std::string::npos);
        QCOMPARE(bundle.manifest.settings["bits"].toInt(), 8);
        const QJsonObject library =
            parse_json_object(bundle.files.at("library.json").c_str(), "library.json");
        QCOMPARE(library["frameworks"], "*");
        QVERIFY(bundle.files.contains("src/" + library["headers"].toString().toStdString()));
    }

    void a_corrupted_number_in_any_table_fails_data() { add_kinds(); }

    // The lowest bit of a table's first number need not change any answer.
    void a_corrupted_number_in_any_table_fails() {
        QFETCH(QString, kind);
        const Bundle sound = bundle_of(kind, 8);
        std::set<QString> seen;
        for (const Program& program : {sound.manifest.programs.front(), sound.manifest.programs.back()}) {
            const QString header = QString::fromStdString(sound.files.at(header_path(program)));
            for (const auto& match : QRegularExpression(R"((?<table>\w+), x[0-9A-F]{8},\s*(?<first>-?\d+))")
                                         .globalMatch(header)) {
                // Of the tables that differ only in a number, one will do.
                if (!seen.insert(match.captured("table").remove(QRegularExpression("\\d"))).second) {
                    continue;
                }
                Bundle corrupt = sound;
                corrupt.manifest.programs = {program};
                corrupt.files[header_path(program)] =
                    QString(header)
                        .replace(match.capturedStart("first"), match.capturedLength("first"),
                                 QString::number(match.captured("first").toLongLong() ^ 1))
                        .toStdString();
                const Exported exported(corrupt);
                QVERIFY(
                    CrossBuild(exported.folder(), find_target("host"), [] {}).run(program, 0, 1).mismatches >
                    0);
            }
        }
        QVERIFY(seen.size() >= 9);
    }

    void wrong_device_code_fails_by_the_vectors() {
        const auto fails = [](const char* kind, const char* file, const std::string& right,
                              const char* wrong) {
            Bundle bundle = bundle_of(kind, 8);
            std::string& code = bundle.files.at(file);
            code.replace(code.find(right), right.size(), wrong);
            return Exported(bundle).verify().mismatches() > 0;
        };
        QVERIFY(fails("gating", "src/tacet_input.h", "reading < offset ? -value : value", "value"));
        QVERIFY(fails("federated", "src/tacet_counting.h", "(halves + 1U) >> 1", "halves >> 1"));
    }

    void the_command_line_verifies_and_notices_a_corrupted_weight() {
        const Exported exported(bundle_of("gating", 8, {"robot"}));
        const CliResult sound = run_cli({"verify", exported.file(""), "--json"});
        QCOMPARE(sound.exit_code, 0);
        QCOMPARE(sound.json()["target"], "host");
        QCOMPARE(sound.json()["mismatches"], 0);
        for (const char* key : {"vectors", "flash_bytes", "ram_bytes"}) {
            QVERIFY(sound.json()[key].toInt() > 0);
        }
        const std::string path = exported.file("src/robot_centre.h").toStdString();
        QByteArray header = read_file(path);
        const qsizetype digit =
            header.indexOf(',', header.indexOf('\n', header.indexOf("layer0_weights,"))) - 1;
        header[digit] = header[digit] == '0' ? '1' : '0';
        write_file(path, header);
        const CliResult corrupt = run_cli({"verify", exported.file(""), "--json"});
        QCOMPARE(corrupt.exit_code, 1);
        QVERIFY(corrupt.json()["mismatches"].toInt() > 0);
        QVERIFY(corrupt.err.contains("src/robot_centre.h has changed"));
        QCOMPARE(run_cli({"verify", exported.scratch("nothing")}).exit_code, 2);
    }

    void models_included_from_two_files_link_together() {
        const Exported first(bundle_of("gating", 8, {"first"}));
        const Exported second(bundle_of("gating", 3, {"second"}));
        const Exported third(bundle_of("federated", 3, {"third"}));
        QByteArray includes;
        QStringList command = QStringList{"cc", "-o", first.scratch("both")} + strict_flags();
        for (const Exported* exported : {&first, &second, &third}) {
            command << "-I" + exported->file("src");
            for (const Program& program : read_manifest(exported->folder()).programs) {
                includes += QByteArray::fromStdString("#include \"" + program.name + ".h\"\n").repeated(2);
            }
        }
        const QByteArray answers = "(void) { static first_centre_state a; static second_centre_state b; "
                                   "static third_learner_state c; third_learner_init(&c, 0); "
                                   "return first_centre_classify(&a) * 100 + second_centre_classify(&b); }\n";
        write_file(first.scratch("one.c").toStdString(), includes + "int one" + answers);
        write_file(first.scratch("two.c").toStdString(), includes + "int one(void);\nint two" + answers +
                                                             "int main(void) { return one() != two(); }\n");
        VERIFY_RAN(command + QStringList({first.scratch("one.c"), first.scratch("two.c")}));
        VERIFY_RAN(QStringList{first.scratch("both")});
    }

    void any_name_gives_valid_c_and_stays_text() {
        const std::vector<std::string>& names = awkward_names();
        std::size_t next = 0;
        const auto rename = [&](auto run) {
            run.data.name = names[0];
            for (std::string& name : run.model.classes) {
                name = names[next++ % names.size()];
            }
            for (DeviceInput& device : run.model.input.devices) {
                device.name = names[next++ % names.size()];
                for (Channel& channel : device.channels) {
                    channel.name = names[next++ % names.size()];
                }
            }
            return run;
        };
        for (std::size_t start = 0; start < names.size(); start += 4) {
            next = start;
            const gating::GatingRun gated = rename(gated_run());
            for (const Bundle& bundle :
                 {make_bundle(gated, {names[start]}), make_bundle(rename(federated_run()), {"tacet"})}) {
                const Exported exported(bundle);
                const QString program = exported.scratch("example");
                VERIFY_RAN(QStringList({"cc", "-std=c99", "-I" + exported.file("src"), "-o", program,
                                        exported.file("examples/example.c")}) +
                           strict_flags());
                const QString output = run_tool({program}).output;
                for (const std::string& name :
                     bundle.manifest.kind == "gating" ? gated.model.classes : std::vector<std::string>()) {
                    QVERIFY2(output.contains(QString::fromStdString("answer " + name + ", expected")),
                             name.c_str());
                }
                QVERIFY(bundle.files.at("README.md").find("<b>") == std::string::npos);
            }
        }
        const std::vector<std::string> words = c::program_words(names, {"centre"});
        QCOMPARE(std::set(words.begin(), words.end()).size(), names.size());
        QVERIFY(std::ranges::count(words, "centre") == 0);
    }

    void the_bytes_depend_on_neither_locale_nor_place() {
        const Exported plain(bundle_of("gating", 8));
        const auto restore = qScopeGuard([] {
            QLocale::setDefault(QLocale::system());
            std::setlocale(LC_ALL, "C");
        });
        QLocale::setDefault(QLocale(QLocale::Turkish));
        std::setlocale(LC_ALL, "de_DE.UTF-8");
        gating::GatingRun slower = gated_run();
        slower.train_seconds += 1;
        QVERIFY(contents_of(Exported(make_bundle(slower, {})).folder()) == contents_of(plain.folder()));
    }

    void a_second_export_replaces_only_its_own_files() {
        const Exported exported(bundle_of("gating", 8, {"old"}));
        write_file(exported.file("src/mine.c").toStdString(), "mine");
        write_file(exported.file("examples/example.c").toStdString(), "edited");
        write_file(exported.file("src/old_centre.h").toStdString(), "edited and stale");
        const Bundle next = bundle_of("federated", 3, {"new"});
        const std::vector<std::string> warnings = write_bundle(next, exported.folder());

        auto expected = contents_of(Exported(next).folder());
        expected.insert({{"src/mine.c", "mine"},
                         {"examples/example.c.edited", "edited"},
                         {"src/old_centre.h", "edited and stale"}});
        QVERIFY(contents_of(exported.folder()) == expected);
        QCOMPARE(warnings.size(), 1U);
    }

    void a_failed_export_leaves_the_folder_as_it_was() {
        const QTemporaryDir root;
        const std::string project = root.path().toStdString();
        write_file(project + "/README.md", "my project");
        const Bundle bundle = bundle_of("gating", 8);
        VERIFY_REFUSED(write_bundle(bundle, project), "README.md is in the way");
        VERIFY_REFUSED(write_bundle(bundle, project + "/README.md"), "not a folder");
        Bundle unwritable = bundle;
        unwritable.files["src/" + std::string(300, 'x')] = "";
        QVERIFY_THROWS_EXCEPTION(JobError, write_bundle(unwritable, project + "/new/deep"));
        QCOMPARE(contents_of(project).size(), 1U);

        // This one fails late: old files have moved out and new ones in when a folder cannot be made.
        const Exported exported(bundle_of("federated", 3));
        write_file(exported.file("examples/Device").toStdString(), "a file where a folder must go");
        const auto before = contents_of(exported.folder());
        QVERIFY_THROWS_EXCEPTION(JobError, write_bundle(bundle, exported.folder()));
        QVERIFY(contents_of(exported.folder()) == before);
    }

    void a_damaged_manifest_is_refused() {
        const Exported exported(bundle_of("federated", 3));
        const std::string path = exported.file(Manifest::file_name).toStdString();
        const QByteArray sound = read_file(path);
        write_file(path, QByteArray(sound).replace("README.md", "../outside"));
        VERIFY_REFUSED(write_bundle(bundle_of("federated", 3), exported.folder()), "not a path within");
        write_file(path, QByteArray(sound).replace("\"format\": 1", "\"format\": 2"));
        VERIFY_REFUSED(exported.verify(), "newer version");
        write_file(path, sound.left(100));
        VERIFY_REFUSED(exported.verify(), Manifest::file_name);
    }

    void what_cannot_be_exported_says_why() {
        VERIFY_REFUSED(make_bundle(federated::simulate(load("demo:gaussians-a"), {.floating = true}, 0), {}),
                       "floating-point run");
        gating::GatingRun run = gated_run();
        run.preview = true;
        VERIFY_REFUSED(make_bundle(run, {}), "still training");
        run.preview = false;
        run.model.fusion[0].scales[0] = INT32_MAX;
        VERIFY_REFUSED(make_bundle(run, {}), "could overflow");
    }
};

QTEST_GUILESS_MAIN(ExportTest)
#include "export_test.moc"
