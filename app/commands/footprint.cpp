#include "cli/command.h"

#include "firmware/verify/verify.h"

#include <span>

namespace tacet::cli {
namespace {

using firmware::ProgramReport;

// "flash / RAM / slowest call", each the most of any device, or of the centre. What does not fit the chip
// or the time between calls is bold.
std::string cell(const firmware::Report& report, bool on_device) {
    ProgramReport most{.ran = true, .costs = {0}};
    const firmware::Target& target = *report.target;
    bool late = false;
    for (const ProgramReport& program : report.programs) {
        if (program.program.on_device == on_device) {
            most.flash_bytes = std::max(most.flash_bytes, program.flash_bytes);
            most.ram_bytes = std::max(most.ram_bytes, program.ram_bytes);
            most.costs.insert(most.costs.end(), program.costs.begin(), program.costs.end());
            most.ran = most.ran && program.ran;
            late = late || !program.lateness(target).empty();
        }
    }
    const std::string slowest = firmware::grouped(std::ranges::max(most.costs));
    const auto bytes = [&](std::int64_t needed, std::int64_t limit) {
        const std::string text = (most.ran ? "" : "≥ ") + firmware::grouped(needed);
        return needed > limit ? "**" + text + "**" : text;
    };
    return fmt::format("{} / {} / {}", bytes(most.flash_bytes, target.flash_limit),
                       bytes(most.ram_bytes, target.ram_limit),
                       !most.ran ? "not run"
                       : late    ? "**" + slowest + "**"
                                 : slowest);
}

class FootprintCommand : public Command {
public:
    std::vector<Argument> arguments() override { return {{"DIR", "A folder that export wrote.", &folder_}}; }

    int run(Console& console) override {
        const auto chips = std::span(firmware::targets()).subspan(1);
        const auto count = static_cast<double>(chips.size());
        const bool gating = firmware::read_manifest(folder_).kind == "gating";
        std::string table = fmt::format("| Flash / RAM / slowest call | {} |\n|---|---|---|\n",
                                        gating ? "Largest device | Fusion centre" : "Learner | Coordinator");
        QJsonArray reports;
        bool passed = true;
        for (const firmware::Target& chip : chips) {
            const auto done = static_cast<double>(reports.size());
            const firmware::Report report =
                firmware::verify(folder_, {chip.name}, console.threads,
                                 console.progress().part(done / count, (done + 1) / count));
            reports.append(report_json(report));
            console.warn(report.warnings);
            console.warn(report.lateness());
            console.warn(report.problems());
            passed = passed && report.passed();
            if (report.missing_packages.empty()) {
                table += fmt::format("| {}, {} | {} | {} |\n", chip.chip, chip.cost_unit(),
                                     cell(report, true), cell(report, false));
            }
        }
        console.result({{"passed", passed}, {"targets", reports}}, table);
        return passed ? 0 : 1;
    }

private:
    std::string folder_;
};

const Registration<FootprintCommand> footprint_registration(
    "footprint", "Verifies an export on every chip, and prints its sizes and speeds as a Markdown table.");

} // namespace
} // namespace tacet::cli
