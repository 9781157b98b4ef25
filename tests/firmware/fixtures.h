// Small trained runs, and the steps that every test of an export takes.
#pragma once

#include "testing.h"

#include "data/source.h"
#include "federated/run.h"
#include "firmware/export/export.h"
#include "firmware/verify/verify.h"
#include "gating/run.h"
#include "support/files.h"
#include "support/text.h"

#include <QDirIterator>
#include <QStandardPaths>
#include <QTemporaryDir>

// Skips the test if `missing`, a list of packages, is not empty; where toolchains are required, fails it.
#define NEED_PACKAGES(missing)                                                                               \
    do {                                                                                                     \
        const std::string absent = tacet::join(missing, " ");                                                \
        if (!absent.empty()) {                                                                               \
            QVERIFY2(qEnvironmentVariableIsEmpty("TACET_REQUIRE_TOOLCHAINS"),                                \
                     ("install " + absent).c_str());                                                         \
            QSKIP(("not installed: " + absent).c_str());                                                     \
        }                                                                                                    \
    } while (false)

#define NEED_TARGET(name) NEED_PACKAGES(tacet::firmware::missing_packages(tacet::firmware::find_target(name)))

#define VERIFY_PASSED(report)                                                                                \
    do {                                                                                                     \
        const tacet::firmware::Report& checked = (report);                                                   \
        QVERIFY2(checked.passed(), tacet::join(checked.problems(), "\n").c_str());                           \
        QVERIFY2(checked.warnings.empty(), tacet::join(checked.warnings, "\n").c_str());                     \
    } while (false)

namespace tacet::testing {

inline Dataset load(const std::string& path, const QJsonObject& recipe = {}) {
    return make_dataset(read_table({path, recipe}), 1);
}

inline const gating::GatingRun& gated_run(int bits = 8, gating::Method method = gating::Method::hard) {
    static std::map<std::pair<int, gating::Method>, gating::GatingRun> runs;
    const auto [run, added] = runs.try_emplace({bits, method});
    if (added) {
        const double saving = method == gating::Method::hard ? 2 : 10;
        run->second = gating::train(load("demo:body"),
                                    {.saving = saving,
                                     .bits = bits,
                                     .method = method,
                                     .steps = 400,
                                     .encoder = gating::Encoder::features,
                                     .copies = 0},
                                    0);
    }
    return run->second;
}

// Its devices read learnt thresholds, and they and the centre have a learnt state.
inline const gating::GatingRun& thresholds_run() {
    static const gating::GatingRun run = gating::train(load("demo:body"),
                                                       {.lambda = 0.01,
                                                        .bits = 5,
                                                        .method = gating::Method::change,
                                                        .steps = 100,
                                                        .encoder = gating::Encoder::thresholds,
                                                        .centre_state = 8,
                                                        .copies = 0},
                                                       0);
    return run;
}

// Small enough for an ATmega328P at 8 bits.
inline const federated::FederatedRun& federated_run(int bits = 3) {
    static std::map<int, federated::FederatedRun> runs;
    if (!runs.contains(bits)) {
        runs[bits] = federated::simulate(
            load("demo:gaussians-a"),
            {.structure = federated::Structure::tan, .learners = 4, .bits = bits, .bins = 5}, 0);
    }
    return runs[bits];
}

inline firmware::Bundle bundle_of(const QString& kind, int bits,
                                  const firmware::ExportSettings& settings = {}) {
    if (kind == "change") {
        return firmware::make_bundle(gated_run(bits, gating::Method::change), settings);
    }
    return kind == "gating" ? firmware::make_bundle(gated_run(bits), settings)
                            : firmware::make_bundle(federated_run(bits), settings);
}

inline void add_kinds() {
    QTest::addColumn<QString>("kind");
    QTest::newRow("gating") << "gating";
    QTest::newRow("change") << "change";
    QTest::newRow("federated") << "federated";
}

// A temporary folder that holds an export.
class Exported {
public:
    explicit Exported(const firmware::Bundle& bundle) { firmware::write_bundle(bundle, folder()); }

    std::string folder() const { return root_.filePath("an export").toStdString(); }
    QString file(const std::string& path) const { return QString::fromStdString(folder() + "/" + path); }
    QString scratch(const QString& name) const { return root_.filePath(name); }

    firmware::Report verify(const std::string& target = "host", const std::string& only = "all") const {
        return firmware::verify(folder(), {target, only});
    }

private:
    QTemporaryDir root_;
};

struct ToolResult {
    bool succeeded;
    QString output; // both channels
};

inline ToolResult run_tool(const QStringList& command) {
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(command.front(), command.mid(1));
    const bool exited = process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    return {exited && process.exitCode() == 0, QString::fromUtf8(process.readAll())};
}

inline QStringList strict_flags() {
    return {"-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror"};
}

} // namespace tacet::testing

#define VERIFY_RAN(command)                                                                                  \
    do {                                                                                                     \
        const tacet::testing::ToolResult ran = tacet::testing::run_tool(command);                            \
        QVERIFY2(ran.succeeded, qPrintable(ran.output.left(3000)));                                          \
    } while (false)
