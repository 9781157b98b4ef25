// What is particular to a chip: its kernels, its speed, and where its tables lie. Also the way onto the disk.
#include "firmware/fixtures.h"

#include "firmware/export/c_text.h"
#include "firmware/export/tables.h"
#include "support/random.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <thread>

#include <sys/stat.h>

using namespace tacet;
using namespace tacet::firmware;
using namespace tacet::testing;

namespace {

// A program that is nothing but this self-test, with the step "layer".
Bundle bundle_with(const std::string& declarations, const std::string& statements) {
    Bundle bundle{.manifest = {.programs = {{.name = "made", .vectors = 1, .steps = {"layer"}}}}};
    for (const QString& header :
         QDir(":/device").entryList({"tacet_dense*", "tacet_port.h", "tacet_selftest.h"})) {
        bundle.files["src/" + header.toStdString()] =
            read_file(":/device/" + header.toStdString()).toStdString();
    }
    bundle.files[selftest_path(bundle.manifest.programs[0])] =
        "#include \"tacet_dense.h\"\n#include \"tacet_selftest.h\"\n"
        "TACET_ENTRY void nothing(void) {}\n#ifndef TACET_MODEL_ONLY\n" +
        declarations + R"(
        static int16_t inputs[256], outputs[256];
        TACET_ENTRY void run(const tacet_dense* layer) { tacet_dense_layer(layer, inputs + 1, outputs, 32767); }
        static void check(tacet_selftest_result* result, const tacet_dense* layer, const int16_t* values, int measured) {
            for (size_t index = 0; index < layer->inputs; ++index) {
                inputs[1 + index] = tacet_flash_i16(values++);
            }
            TACET_MEASURED(0, measured, run(layer));
            for (size_t index = 0; index < layer->outputs; ++index) {
                tacet_expect(result, TACET_CHECK_SCORES, outputs[index] == tacet_flash_i16(values++));
            }
        }
        void made_selftest(tacet_selftest_result* result) {
            tacet_selftest_clear(result);
            result->vectors = 1;
        )" +
        statements + "}\n#endif\n";
    return bundle;
}

// Declares a random layer that is rich in extremes, with its outputs by 64-bit arithmetic, and returns its
// check.
std::string random_layer(Tables& tables, int inputs, int outputs, int bits, bool measured = false) {
    Random random(1000 * bits + inputs);
    const auto draw = [&](std::int64_t size) {
        const double place = std::clamp(1.5 * random.uniform() - 0.25, 0.0, 1.0);
        return -size + std::llround(place * static_cast<double>(2 * size - 1));
    };
    std::vector<std::int16_t> values(inputs);
    std::ranges::generate(values, [&] { return static_cast<std::int16_t>(draw(4096)); });
    const int row_bytes = (inputs * bits + 7) / 8;
    std::vector<std::uint8_t> packed(static_cast<std::size_t>(outputs) * row_bytes);
    std::vector<std::int32_t> scales;
    for (int row = 0; row < outputs; ++row) {
        const std::int64_t offset = draw(1000);
        std::int64_t sum = offset;
        for (int input = 0; input < inputs; ++input) {
            const std::int64_t wanted = draw(1 << (bits - 1));
            const std::int64_t weight = std::abs(sum + wanted * values[input]) < 1 << 30 ? wanted : 0;
            sum += weight * values[input];
            for (int bit = 0, place = input * bits; bit < bits; ++bit, ++place) {
                packed[row * row_bytes + place / 8] |= (weight >> bit & 1) << place % 8;
            }
        }
        const std::int64_t multiplier = 24576 + draw(8192);
        const int shift = bits + (measured ? 16 : 13 + 2 * (row % 7));
        scales.insert(scales.end(), {static_cast<std::int32_t>(offset),
                                     static_cast<std::int32_t>(multiplier * 256 + shift)});
        values.push_back(static_cast<std::int16_t>(std::clamp<std::int64_t>(
            (sum * multiplier + (std::int64_t{1} << (shift - 1))) >> shift, -32768, 32767)));
    }
    const std::string name = fmt::format("b{}_{}", bits, inputs);
    const std::string layer =
        tables.constant("tacet_dense", name,
                        Initialiser::record({{"weights", tables.table(name + "_weights", packed)},
                                             {"scales", tables.table(name + "_scales", scales)},
                                             {"inputs", inputs},
                                             {"outputs", outputs},
                                             {"bits", bits}}));
    return fmt::format("check(result, &{}, {}, {:d});\n", layer, tables.table(name + "_values", values),
                       measured);
}

std::atomic<int> interruptions = 0;

} // namespace

class ChipsTest : public QObject {
    Q_OBJECT

private slots:
    void layers_are_exact_at_every_width_and_quick_data() {
        QTest::addColumn<QString>("target");
        QTest::addColumn<int>("most"); // cycles or instructions, for 64 by 64 at 8 bits
        QTest::newRow("host") << "host" << 0;
        QTest::newRow("avr") << "avr" << 190'000;
        QTest::newRow("cortex-m4") << "cortex-m4" << 9'300;
    }

    void layers_are_exact_at_every_width_and_quick() {
        QFETCH(QString, target);
        QFETCH(int, most);
        NEED_TARGET(target.toStdString());
        Tables tables("made");
        std::string checks = random_layer(tables, 64, 64, 8, true);
        for (int bits = 2; bits <= 16; ++bits) {
            checks += random_layer(tables, 3, 5, bits) + random_layer(tables, 37, 7, bits);
        }
        const Report report =
            Exported(bundle_with(tables.declarations(), checks)).verify(target.toStdString());
        VERIFY_PASSED(report);
        QVERIFY2(report.programs[0].costs[0] <= most,
                 qPrintable(QString::number(report.programs[0].costs[0])));
    }

    void a_call_longer_than_a_row_is_reported() {
        const Target& uno = find_target("avr");
        ProgramReport program{.program = {.title = "Device", .steps = {"sample"}, .period_seconds = 0.02},
                              .ran = true};
        program.costs = {320'000};
        QVERIFY(program.lateness(uno).empty());
        program.costs = {400'000};
        const Report report{.target = &uno, .programs = {program}};
        QVERIFY(report_json(report)["too_slow"][0].toString().contains(
            "25 ms on the ATmega328P at 16 MHz, but a row lasts 20 ms"));
        QCOMPARE(bundle_of("gating", 8).manifest.programs[0].period_seconds,
                 gated_run().model.input.row_seconds);
    }

    void one_table_of_43_kb_runs_on_an_atmega2560() {
        NEED_TARGET("atmega2560");
        Tables tables("made");
        const std::string check = random_layer(tables, 210, 210, 8);
        const Report report = Exported(bundle_with(tables.declarations(), check)).verify("atmega2560");
        VERIFY_PASSED(report);
    }

    void files_share_one_copy_of_a_table_and_the_linker_adds_up_the_others() {
        NEED_TARGET("atmega2560");
        NEED_TARGET("cortex-m4");
        const Exported headers(bundle_with("", ""));
        const auto file = [&](const std::string& function, int value) {
            Tables tables("made");
            const std::string table = tables.table("weights", std::vector<std::uint8_t>(40'000, value));
            const QString path = headers.scratch(QString::fromStdString(function + ".c"));
            write_file(
                path.toStdString(),
                QByteArray::fromStdString(fmt::format(
                    "#include \"tacet_port.h\"\n{}int {}(int at) {{ return tacet_flash_u8({} + at); }}\n",
                    tables.declarations(), function, table)));
            return path;
        };
        const QStringList twice{"-I" + headers.file("src"), "-o", headers.scratch("image"), file("main", 1),
                                file("same", 1)};
        for (const QStringList& compiler :
             {QStringList{"avr-gcc", "-mmcu=atmega2560"},
              QStringList{"arm-none-eabi-gcc", "-ffreestanding", "-nostdlib", "-fdata-sections",
                          "-Wl,--gc-sections,-e,main,-u,same"}}) {
            VERIFY_RAN(compiler + twice);
            const ToolResult size = run_tool({compiler[0].chopped(3) + "size", headers.scratch("image")});
            const int flash = size.output.split('\n').value(1).simplified().section(' ', 0, 0).toInt();
            QVERIFY2(flash > 40'000 && flash < 41'000, qPrintable(size.output));
        }
        const ToolResult refused =
            run_tool(QStringList{"avr-gcc", "-mmcu=atmega2560"} + twice + QStringList{file("other", 2)});
        QVERIFY2(!refused.succeeded && refused.output.contains("tables_pass_60_KB"),
                 qPrintable(refused.output));
    }

    void an_interruption_waits_until_the_files_are_swapped() {
        Bundle bundle = bundle_with("", "");
        const Exported exported(bundle);
        for (int number = 0; number < 100; ++number) {
            bundle.files[fmt::format("src/more{}.h", number)] = "new";
        }
        const QDir folder(exported.file(""));
        const auto staging = [folder] {
            return !folder.entryList({".tacet-export-*"}, QDir::Dirs | QDir::Hidden).isEmpty();
        };
        std::signal(SIGINT, [](int) { ++interruptions; });
        std::atomic<bool> written = false;
        bool sent = false;
        bool early = false;
        std::thread user([&] {
            while (!written && !(sent = staging())) {
                std::this_thread::yield();
            }
            std::raise(SIGINT);
            early = interruptions > 0 && staging();
        });
        write_bundle(bundle, exported.folder());
        written = true;
        user.join();
        std::signal(SIGINT, SIG_DFL);
        QVERIFY(!early);
        QCOMPARE(interruptions.load(), 1);
        QVERIFY(QFileInfo::exists(exported.file("src/more99.h")));
        if (!sent) {
            QSKIP("the export was over before it could be interrupted");
        }
    }

    void a_named_pipe_is_not_replaced() {
        const QTemporaryDir root;
        const std::string pipe = root.filePath("pipe.tacet").toStdString();
        QCOMPARE(mkfifo(pipe.c_str(), 0600), 0);
        QVERIFY(failure_of([&] { write_file(pipe, "text"); }).contains("a pipe"));
        const CliResult saved = run_cli({"gate", "demo:body", "--save", "pipe.tacet"}, root.path());
        QVERIFY(saved.exit_code == 2 && saved.err.contains("a pipe"));
        struct stat status{};
        QVERIFY(stat(pipe.c_str(), &status) == 0 && S_ISFIFO(status.st_mode));
    }
};

QTEST_GUILESS_MAIN(ChipsTest)
#include "chips_test.moc"
