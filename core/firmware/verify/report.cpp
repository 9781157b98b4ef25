#include "firmware/verify/verify.h"

#include "support/text.h"

#include <QLocale>

#include <algorithm>

namespace tacet::firmware {
namespace {

using Figure = std::int64_t ProgramReport::*;

std::int64_t sum_of(const std::vector<ProgramReport>& programs, Figure figure) {
    std::int64_t sum = 0;
    for (const ProgramReport& report : programs) {
        sum += report.*figure;
    }
    return sum;
}

std::int64_t device_maximum(const std::vector<ProgramReport>& programs, Figure figure) {
    std::int64_t most = 0;
    for (const ProgramReport& report : programs) {
        if (report.program.on_device || programs.size() == 1) {
            most = std::max(most, report.*figure);
        }
    }
    return most;
}

// What did not run must not read as zero mismatches.
QJsonValue mismatches_json(std::int64_t mismatches, bool ran) {
    return ran || mismatches > 0 ? to_json(mismatches) : QJsonValue();
}

QJsonObject program_json(const ProgramReport& report, const Target& target) {
    const std::string cost_unit = target.cost_unit();
    QJsonObject object{{"name", to_json(report.program.name)},
                       {"title", to_json(report.program.title)},
                       {"on_device", report.program.on_device},
                       {"passed", report.problems.empty()},
                       {"vectors", to_json(report.vectors)},
                       {"mismatches", mismatches_json(report.mismatches, report.ran)},
                       {"flash_bytes", to_json(report.flash_bytes)},
                       {"ram_bytes", to_json(report.ram_bytes)},
                       {"stack_bytes", to_json(report.stack_bytes)}};
    if (report.ran && !cost_unit.empty()) {
        QJsonObject costs;
        for (std::size_t step = 0; step < report.costs.size(); ++step) {
            costs[QString::fromStdString(report.program.steps[step])] = to_json(report.costs[step]);
        }
        object[QString::fromStdString(cost_unit)] = costs;
        object["slowest_call_seconds"] = report.slowest_seconds(target);
        object["keeps_up"] = report.program.period_seconds.value_or(0) > 0
                                 ? QJsonValue(report.lateness(target).empty())
                                 : QJsonValue();
    }
    return object;
}

} // namespace

std::string grouped(std::int64_t number) {
    return QLocale(QLocale::English).toString(static_cast<qlonglong>(number)).toStdString();
}

double ProgramReport::slowest_seconds(const Target& target) const {
    return ran && !costs.empty() && target.megahertz > 0
               ? static_cast<double>(std::ranges::max(costs)) / (1e6 * target.megahertz)
               : 0;
}

std::string ProgramReport::lateness(const Target& target) const {
    const double period = program.period_seconds.value_or(0);
    if (period <= 0 || slowest_seconds(target) <= period) {
        return "";
    }
    return fmt::format(
        "Its slowest call takes {}{:.3g} ms on the {} at {:g} MHz, but a {} lasts {:.3g} ms. {}, "
        "or use fewer units, a lower rate or a faster chip.",
        target.emulation == Emulation::simavr ? "" : "at least ", 1e3 * slowest_seconds(target), target.chip,
        target.megahertz, program.on_device ? "row" : "sample", 1e3 * period,
        program.on_device ? "Buffer the readings meanwhile" : "Classify less often");
}

std::vector<std::string> Report::lateness() const {
    std::vector<std::string> all;
    for (const ProgramReport& report : programs) {
        if (const std::string late = report.lateness(*target); !late.empty()) {
            all.push_back(report.program.title + ": " + late);
        }
    }
    return all;
}

bool Report::passed() const {
    return problems().empty() && std::ranges::all_of(programs, &ProgramReport::ran);
}

std::vector<std::string> Report::problems() const {
    if (!missing_packages.empty()) {
        return {fmt::format("The tools for {} are not installed. On Debian or Ubuntu: sudo apt install {}",
                            target->chip, join(missing_packages, " "))};
    }
    if (programs.empty()) {
        return {"There is no program to verify."};
    }
    std::vector<std::string> all;
    for (const ProgramReport& report : programs) {
        for (const std::string& problem : report.problems) {
            all.push_back(report.program.title + ": " + problem);
        }
    }
    return all;
}

std::int64_t Report::vectors() const {
    return sum_of(programs, &ProgramReport::vectors);
}

std::int64_t Report::mismatches() const {
    return sum_of(programs, &ProgramReport::mismatches);
}

std::int64_t Report::flash_bytes() const {
    return device_maximum(programs, &ProgramReport::flash_bytes);
}

std::int64_t Report::ram_bytes() const {
    return device_maximum(programs, &ProgramReport::ram_bytes);
}

QJsonObject report_json(const Report& report) {
    const Target& target = *report.target;
    QJsonArray programs;
    for (const ProgramReport& program : report.programs) {
        programs.append(program_json(program, target));
    }
    const bool ran = !report.programs.empty() && std::ranges::all_of(report.programs, &ProgramReport::ran);
    const auto known = [](std::int64_t bytes) { return bytes > 0 ? to_json(bytes) : QJsonValue(); };
    return {{"target", to_json(target.name)},
            {"chip", to_json(target.chip)},
            {"passed", report.passed()},
            {"vectors", to_json(report.vectors())},
            {"mismatches", mismatches_json(report.mismatches(), ran)},
            {"flash_bytes", known(report.flash_bytes())},
            {"ram_bytes", known(report.ram_bytes())},
            {"flash_limit", known(target.flash_limit)},
            {"ram_limit", known(target.ram_limit)},
            {"programs", programs},
            {"missing_packages", to_json(report.missing_packages)},
            {"problems", to_json(report.problems())},
            {"too_slow", to_json(report.lateness())},
            {"warnings", to_json(report.warnings)}};
}

std::string report_text(const Report& report) {
    const std::string unit = report.target->cost_unit();
    std::size_t width = 7;
    for (const ProgramReport& program : report.programs) {
        width = std::max(width, program.program.name.size());
    }
    const auto row = [&](const std::string& name, const auto&... cells) {
        const std::string line = fmt::format("{:<{}}", name, width) +
                                 fmt::format("  {:>7}  {:>10}  {:>9}  {:>7}  {:>9}  {}", cells...);
        return line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    };
    std::string text;
    if (!report.programs.empty()) {
        text = row("Program", "Vectors", "Mismatches", "Flash (B)", "RAM (B)", "Stack (B)",
                   unit.empty() ? "" : "Slowest call, in " + unit);
    }
    for (const ProgramReport& program : report.programs) {
        std::vector<std::string> costs;
        for (std::size_t step = 0; program.ran && !unit.empty() && step < program.costs.size(); ++step) {
            costs.push_back(program.program.steps[step] + " " + grouped(program.costs[step]));
        }
        const auto if_ran = [&](std::int64_t value) { return program.ran ? grouped(value) : "-"; };
        text += row(program.program.name, if_ran(program.vectors), if_ran(program.mismatches),
                    grouped(program.flash_bytes), grouped(program.ram_bytes), if_ran(program.stack_bytes),
                    join(costs, "; "));
    }
    return text + verdict(report) + "\n";
}

std::string verdict(const Report& report) {
    return report.passed() ? fmt::format("Passed on {}: all {} vectors match the desktop bit for bit.",
                                         report.target->chip, report.vectors())
                           : fmt::format("Not passed on {}.", report.target->chip);
}

} // namespace tacet::firmware
