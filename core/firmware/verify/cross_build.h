// Builds the programs of an export for one target, in a temporary folder, and runs them under emulation.
#pragma once

#include "firmware/manifest.h"
#include "firmware/verify/process.h"
#include "firmware/verify/target.h"

#include <QTemporaryDir>

namespace tacet::firmware {

struct ImageSize {
    std::int64_t flash = 0;
    std::int64_t ram = 0; // without the stack
};

struct MeasuredCall {
    std::size_t step = 0; // in Program::steps
    std::int64_t stack_bytes = 0;
    std::int64_t cost = 0; // in Target::cost_unit()
};

struct SelftestRun {
    std::int64_t vectors = 0;
    std::int64_t mismatches = 0;
    std::uint32_t failed_checks = 0; // the bits of tacet_selftest.h
    std::vector<MeasuredCall> calls;
    std::string compiler_warnings;
};

// Failures are JobErrors. Different programs may be worked on from different threads.
class CrossBuild {
public:
    // `poll` is called often, and cancels the work by throwing.
    CrossBuild(const std::string& export_folder, const Target& target, std::function<void()> poll);

    // The size of a firmware that holds the program, its state and buffers, and start-up code, but no
    // self-test.
    ImageSize measure(const Program& program) const;

    // Runs up to `count` vectors from `first`. Costs are counted only where `first` is 0.
    SelftestRun run(const Program& program, int first, int count) const;

    // Builds a C program against the export's headers and runs it, for the host only. It works in the folder
    // of path().
    void run_source(const std::string& source, const QStringList& arguments) const;
    QString path(const QString& name) const { return options_.folder + "/" + name; }

private:
    ProcessResult execute(const QStringList& command) const;
    QByteArray compile(const Program& program, const QStringList& flags) const;
    QStringList emulator_command(const QString& image) const;
    void count_instructions(const QStringList& command, std::vector<MeasuredCall>& calls) const;

    QString export_folder_;
    const Target& target_;
    QTemporaryDir work_;
    ProcessOptions options_;
};

} // namespace tacet::firmware
