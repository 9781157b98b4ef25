// Compiles the files of an exported folder for a chip, runs their self-tests, and measures them.
#pragma once

#include "firmware/manifest.h"
#include "firmware/verify/target.h"
#include "support/progress.h"

namespace tacet::firmware {

struct VerifySettings {
    std::string target = "host";
    std::string only = "all"; // "all", "devices" or "centre", which also means the coordinator

    bool includes(const Program& program) const { return only != (program.on_device ? "centre" : "devices"); }

    Settings fields();
    bool operator==(const VerifySettings&) const = default;
};

struct ProgramReport {
    Program program;
    std::vector<std::string> problems; // A program passes if it has none.
    bool built = false;                // If it is not, the sizes are lower bounds.
    bool ran = false;                  // The vectors and mismatches count only if it ran to its end.
    std::int64_t vectors = 0;
    std::int64_t mismatches = 0;
    std::int64_t flash_bytes = 0;
    std::int64_t ram_bytes = 0; // This includes the stack, if the program ran.
    std::int64_t stack_bytes = 0;
    std::vector<std::int64_t> costs; // For each of program.steps, its slowest measured call.

    // It is a lower bound where instructions are counted, since each takes a cycle or more; 0 if unknown.
    double slowest_seconds(const Target& target) const;

    // Sentences that say so if a call takes longer than the time to the next, or else nothing.
    std::string lateness(const Target& target) const;

    static ProgramReport unbuilt(const Program& program) {
        return {.program = program, .flash_bytes = program.table_bytes, .ram_bytes = program.state_bytes};
    }
};

struct Report {
    const Target* target = nullptr;
    std::vector<std::string> missing_packages; // If there are any, nothing was built.
    std::vector<ProgramReport> programs;
    std::vector<std::string> warnings;

    bool passed() const;
    std::vector<std::string> problems() const; // Each is a whole sentence.
    std::vector<std::string> lateness() const; // Being late fails nothing, because a sensor may buffer rows.

    // Sums over all programs.
    std::int64_t vectors() const;
    std::int64_t mismatches() const;

    // The most that any device needs; the centre counts only when it is verified alone.
    std::int64_t flash_bytes() const;
    std::int64_t ram_bytes() const;
};

// Throws InputError if `folder` is no export. Whatever else goes wrong is in the report.
Report verify(const std::string& folder, const VerifySettings& settings, int threads = 0,
              const Progress& progress = {});

// Only builds, which is quicker: the report has flash, and RAM without the stack, and is never a pass.
Report measure(const std::string& folder, const VerifySettings& settings, int threads = 0,
               const Progress& progress = {});

QJsonObject report_json(const Report& report);
std::string report_text(const Report& report);
std::string verdict(const Report& report); // one sentence

// "12,345", in no locale.
std::string grouped(std::int64_t number);

} // namespace tacet::firmware
