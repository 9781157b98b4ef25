// Exports on the emulated chips.
#include "firmware/sketch_runner.h"

#include "energy/runs.h"
#include "firmware/verify/process.h"

#include <QScopeGuard>

using namespace tacet;
using namespace tacet::firmware;
using namespace tacet::testing;

namespace {

QString problems_of(const Report& report) {
    return QString::fromStdString(join(report.problems(), "\n"));
}

// The bundle with one line more in the first program's self-test, and nothing else to run.
Bundle with_text(Bundle bundle, const std::string& before, const std::string& addition) {
    bundle.manifest.programs.resize(1);
    std::string& source = bundle.files.at(selftest_path(bundle.manifest.programs.front()));
    source.insert(source.find(before), addition);
    return bundle;
}

} // namespace

class TargetsTest : public QObject {
    Q_OBJECT

private slots:
    void the_model_with_thresholds_has_learnt_states() {
        const gating::GatedModel& model = thresholds_run().model;
        QVERIFY(model.devices.front().steps && model.devices.front().has_cell() && model.centre_cell);
    }

    void every_chip_matches_the_desktop_data() {
        QTest::addColumn<QString>("target");
        QTest::addColumn<QString>("kind");
        QTest::addColumn<int>("bits");
        for (const Target& target : targets()) {
            for (const auto& [kind, bits] : {std::pair{"gating", 3},
                                             {"change", 8},
                                             {"thresholds", 5},
                                             {"federated", 3},
                                             {"federated", 8}}) {
                QTest::addRow("%s %s %d", target.name.c_str(), kind, bits)
                    << QString::fromStdString(target.name) << kind << bits;
            }
        }
    }

    void every_chip_matches_the_desktop() {
        QFETCH(QString, target);
        QFETCH(QString, kind);
        QFETCH(int, bits);
        NEED_TARGET(target.toStdString());
        Bundle bundle = kind == "thresholds" ? make_bundle(thresholds_run(), {}) : bundle_of(kind, bits);
        if (target != "host") { // The devices differ only in their tables.
            bundle.manifest.programs = {bundle.manifest.programs.front(), bundle.manifest.programs.back()};
        }
        const Exported exported(bundle);
        const Report report = exported.verify(target.toStdString());
        VERIFY_PASSED(report);
        for (const ProgramReport& program : report.programs) {
            QVERIFY(program.vectors > 0 && program.stack_bytes > 0);
            QVERIFY(program.flash_bytes > program.program.table_bytes);
            QVERIFY(program.ram_bytes >= program.program.state_bytes + program.stack_bytes);
            QVERIFY(target == "host" || std::ranges::min(program.costs) > 0);
        }

        // The same files are C++, and as silent.
        const Target& chip = *report.target;
        const QStringList language{"-x", "c++", "-std=c++11", "-ffreestanding", "-fsyntax-only"};
        for (const ProgramReport& program : {report.programs.front(), report.programs.back()}) {
            VERIFY_RAN(
                QStringList{chip.compiler()} + chip.cpu_flags + strict_flags() + language +
                QStringList({"-I" + exported.file("src"), exported.file(selftest_path(program.program))}));
        }
    }

    // The reference is a call of known size: 400 more instructions of one cycle, and 600 bytes of stack.
    void cycles_instructions_and_stack_are_measured_data() {
        QTest::addColumn<QString>("target");
        for (const Target& target : std::span(targets()).subspan(1)) {
            QTest::newRow(target.name.c_str()) << QString::fromStdString(target.name);
        }
    }

    void cycles_instructions_and_stack_are_measured() {
        QFETCH(QString, target);
        NEED_TARGET(target.toStdString());
        Bundle bundle{
            .manifest = {.programs = {{.name = "known", .vectors = 1, .steps = {"short", "long"}}}}};
        for (const char* header : {"tacet_port.h", "tacet_selftest.h"}) {
            bundle.files[std::string("src/") + header] =
                read_file(std::string(":/device/") + header).toStdString();
        }
        bundle.files[selftest_path(bundle.manifest.programs[0])] = R"(#include "tacet_selftest.h"
            #define CALL(name, nops) TACET_ENTRY void name(void) { volatile char frame[600]; frame[0] = 1; \
                __asm__ volatile(".rept " #nops "\nnop\n.endr"); (void)frame[0]; }
            CALL(brief, 0)
            CALL(lengthy, 400)
            #ifndef TACET_MODEL_ONLY
            void known_selftest(tacet_selftest_result* result) {
                tacet_selftest_clear(result);
                TACET_MEASURED(0, 1, brief());
                TACET_MEASURED(1, 1, lengthy());
                result->vectors = 1;
            }
            #endif
        )";
        const Report report = Exported(bundle).verify(target.toStdString());
        VERIFY_PASSED(report);
        const ProgramReport& known = report.programs[0];
        QVERIFY(std::abs(known.costs[1] - known.costs[0] - 400) <= 2);
        QVERIFY(known.costs[0] < 100);
        QVERIFY(known.stack_bytes >= 600 && known.stack_bytes <= 632);
    }

    void fewer_bits_take_less_flash_and_tables_take_no_ram() {
        for (const char* target : {"avr", "esp8266"}) {
            NEED_TARGET(target);
            const auto centre = [&](int bits) {
                return measure(Exported(bundle_of("gating", bits)).folder(), {target, "centre"})
                    .programs.front();
            };
            const ProgramReport narrow = centre(3);
            const ProgramReport wide = centre(8);
            QVERIFY(wide.flash_bytes - narrow.flash_bytes > 1000);
            QVERIFY(wide.ram_bytes < wide.program.table_bytes / 2);
        }
    }

    void the_energy_model_agrees_with_the_emulated_counts() {
        NEED_TARGET("cortex-m4");
        NEED_TARGET("avr");
        const auto costs = [](const Bundle& bundle, const char* target) {
            Bundle first = bundle;
            first.manifest.programs.resize(1);
            return Exported(first).verify(target).programs.front().costs;
        };
        const auto within = [](double factor, double estimated, std::int64_t counted) {
            const double ratio = estimated / static_cast<double>(counted);
            qInfo("estimated over counted: %.2f", ratio);
            return ratio < factor && ratio > 1 / factor;
        };
        const double avr_cycles = energy::EnergySettings{.radio = "cc2420"}.hardware().cycles_per_operation;
        for (const int bits : {3, 8}) {
            const gating::GatedModel& model = gated_run(bits).model;
            const auto used =
                std::ranges::find_if(model.devices, &gating::DeviceModel::values) - model.devices.begin();
            const auto operations = [&](const char* radio) {
                const energy::Workload work =
                    energy::gated_network(model, std::vector<double>(model.devices.size(), 1),
                                          {.radio = radio})
                        .devices[used];
                return work.operations + work.message_operations;
            };
            const auto window = [&](const char* target) {
                const std::vector<std::int64_t> calls = costs(bundle_of("gating", bits), target);
                return calls.front() + (model.input.window_length - 1) * calls.back();
            };
            QVERIFY(within(1.3, operations("nrf52840"), window("cortex-m4")));
            QVERIFY(within(1.6, operations("cc2420") * avr_cycles, window("avr")));
        }

        // The estimate is of the mean round, and the count of the slowest of the first two.
        const energy::Hardware hardware = energy::EnergySettings().hardware();
        const energy::Estimate estimate = energy::estimate(federated_run(), {});
        const double seconds = estimate.network.devices[0].power.compute * estimate.period_seconds /
                               (hardware.volts * hardware.processor_ma * 1e-3);
        const std::vector<std::int64_t> calls = costs(bundle_of("federated", 3), "cortex-m4");
        QVERIFY(within(2, seconds * hardware.processor_mhz * 1e6 / hardware.cycles_per_operation,
                       (federated_run().model.rules.batch - 1) * calls[0] + calls[1]));
    }

    void models_of_the_public_data_fit_their_chips() {
        SKIP_WITHOUT_REAL_DATA();
        NEED_TARGET("avr");
        NEED_TARGET("cortex-m0");
        const QTemporaryDir root;
        const auto verified = [&](const QString& training, const QString& data, const char* target) {
            const QString file = QString::fromStdString(real_data(data.toStdString() + ".zip"));
            run_cli(training.split(' ') + QStringList({file, "--recipe", data, "--save", "m.tacet"}),
                    root.path());
            run_cli({"export", "m.tacet", "--out", "m"}, root.path());
            return run_cli({"verify", "m", "--target", target, "--json"}, root.path());
        };
        const CliResult robot = verified("gate --split random --lambda 0.03 --bits 8 --encoder features",
                                         "wall-following", "avr");
        QVERIFY2(robot.exit_code == 0, qPrintable(robot.err));
        QVERIFY(robot.json()["flash_bytes"].toInt() <= 4096 && robot.json()["ram_bytes"].toInt() <= 256);
        for (const auto& [structure, target] : {std::pair{"star", "avr"}, {"tan", "cortex-m0"}}) {
            const CliResult arem =
                verified(QString("federate --split none --structure ") + structure, "arem", target);
            QVERIFY2(arem.exit_code == 0, qPrintable(arem.err));
            QCOMPARE(arem.json()["programs"].toArray().first()["title"], "Learner");
            QVERIFY(QString(target) != "avr" || arem.json()["ram_bytes"].toInt() <= 2048 - 512);
        }
    }

    void a_model_too_large_says_by_how_much() {
        NEED_TARGET("avr");
        const auto run = federated::simulate(
            load("demo:gaussians-a"), {.structure = federated::Structure::tan, .bits = 8, .bins = 24}, 0);
        const Report tight = Exported(make_bundle(run, {})).verify("avr", "devices");
        QVERIFY(!tight.passed());
        QVERIFY(problems_of(tight).contains(
            QString::fromStdString("by " + grouped(tight.ram_bytes() - 2048) + " bytes of RAM")));

        // So large that the compiler refuses its tables.
        const auto huge = gating::train(
            load("demo:gaussians-a"),
            {.lambda = 0, .hidden = {256, 256}, .steps = 20, .encoder = gating::Encoder::features}, 0);
        const Report refused = Exported(make_bundle(huge, {})).verify("avr", "centre");
        QVERIFY(!refused.passed());
        QVERIFY2(problems_of(refused).contains(QRegularExpression("by at least [0-9,]+ bytes of flash")),
                 qPrintable(problems_of(refused)));
        QVERIFY(report_json(refused)["mismatches"].isNull());
    }

    void tables_past_the_reach_of_an_avr_stop_the_build() {
        NEED_TARGET("atmega2560");
        const auto centre = [](const std::string& name, const std::vector<int>& hidden) {
            return make_bundle(
                gating::train(
                    load("demo:gaussians-a"),
                    {.lambda = 0, .hidden = hidden, .steps = 20, .encoder = gating::Encoder::features}, 0),
                {name});
        };
        const Exported fitting(centre("first", {160, 160, 160}));
        const Report report = fitting.verify("atmega2560", "centre");
        VERIFY_PASSED(report);
        QVERIFY(report.programs[0].program.table_bytes > 50'000);

        const Exported large(centre("large", {160, 160, 160, 160}));
        QVERIFY(problems_of(large.verify("atmega2560", "centre")).contains("its tables can be read from"));
        const auto build = [&](const QStringList& headers) {
            QStringList command{"avr-gcc", "-mmcu=atmega2560", "-std=c99", "-c",
                                "-o",      large.scratch("o"), "-x",       "c"};
            for (const QString& header : headers) {
                command << "-include" << header;
            }
            return run_tool(command << QProcess::nullDevice());
        };
        QVERIFY(build({fitting.file("src/first_centre.h")}).succeeded);
        const Exported second(centre("second", {160, 160}));
        for (const ToolResult& refused :
             {build({large.file("src/large_centre.h")}),
              build({fitting.file("src/first_centre.h"), second.file("src/second_centre.h")})}) {
            QVERIFY2(!refused.succeeded && refused.output.contains("first 64 KB"),
                     qPrintable(refused.output));
        }
    }

    void a_missing_toolchain_names_its_package() {
        const Exported exported(bundle_of("gating", 8));
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
        qputenv("PATH", exported.folder().c_str());
        for (const Target& target : targets()) {
            const Report report = exported.verify(target.name);
            QVERIFY(!report.passed());
            QVERIFY(problems_of(report).contains(QString::fromStdString("apt install " + target.package)));
        }
        const CliResult result = run_cli({"verify", exported.file(""), "--target", "rv32", "--json"});
        QCOMPARE(result.exit_code, 1);
        QVERIFY(result.err.contains("gcc-riscv64-unknown-elf qemu-user"));
        QVERIFY(result.json()["mismatches"].isNull());
    }

    void a_crash_is_a_failure_and_a_hang_can_be_cancelled() {
        const std::string place = "tacet_selftest_clear(result);";
        const Exported crashing(with_text(bundle_of("gating", 8), place, "__builtin_trap();"));
        QVERIFY(problems_of(crashing.verify()).contains("crashed"));

        const Exported hanging(with_text(bundle_of("gating", 8), place, "for (;;) {}"));
        int reports = 0;
        const Progress impatient([&](double, std::string_view) { return ++reports < 100; });
        QVERIFY_THROWS_EXCEPTION(Cancelled, verify(hanging.folder(), {}, 1, impatient));
        QVERIFY_THROWS_EXCEPTION(JobError,
                                 run_process({"sleep", "60"}, {.time_limit = std::chrono::seconds(0)}));
    }

    void arduino_sketches_run_and_sleep_data() { add_kinds(); }

    void arduino_sketches_run_and_sleep() {
        QFETCH(QString, kind);
        NEED_PACKAGES(sketch_packages());
        const Exported exported(bundle_of(kind, 8, {"sketch", Packaging::arduino}));
        const QStringList sketches =
            QDir(exported.file("examples")).entryList(QDir::Dirs | QDir::NoDotAndDotDot);
        QVERIFY(!sketches.isEmpty());
        for (const QString& sketch : sketches) {
            const UnoSketch uno(exported.file(""), sketch);
            QVERIFY2(uno.problem.isEmpty(), qPrintable(uno.problem));
            const UnoRun run = uno.run({.seconds = 4});
            QVERIFY2(!run.lines.isEmpty() && run.awake < 0.5, qPrintable(sketch));
        }
    }
};

QTEST_GUILESS_MAIN(TargetsTest)
#include "targets_test.moc"
