#include "firmware/verify/target.h"

#include "firmware/verify/process.h"
#include "support/error.h"
#include "support/text.h"

#include <QProcess>
#include <QStandardPaths>

#include <algorithm>

namespace tacet::firmware {
namespace {

constexpr std::int64_t kb = 1024;
constexpr std::int64_t mb = 1024 * kb;

// With no C library to link, a call that the device code should not make fails the build.
QStringList bare(const QStringList& flags) {
    return QStringList{"-ffreestanding", "-nostdlib"} + flags + QStringList{"-lgcc"};
}

Target avr(const std::string& name, const std::string& chip, std::int64_t flash, std::int64_t ram) {
    const QString mcu = QString::fromStdString(chip).toLower();
    const QString emulated_flash = QString::number(std::max(flash, 64 * kb));
    return {.name = name,
            .chip = chip,
            .flash_limit = flash,
            .ram_limit = ram,
            .table_limit = flash > 64 * kb ? 60 * kb : 0,
            .megahertz = 16,
            .tool_prefix = "avr-",
            .package = "gcc-avr",
            .cpu_flags = {"-mmcu=" + mcu},
            .link_flags = {"avr.c", "-Wl,--defsym=__stack=0x7FFF",
                           "-Wl,--defsym=__DATA_REGION_LENGTH__=0x6000",
                           "-Wl,--defsym=__TEXT_REGION_LENGTH__=" + emulated_flash},
            .emulation = Emulation::simavr,
            .emulator = {"avr-emulator", mcu},
            .vector_room = 20 * kb};
}

Target cortex(const QString& core, const std::string& chip, std::int64_t flash, std::int64_t ram,
              double megahertz, const QStringList& machine) {
    const QStringList no_devices{"-nic", "none", "-display", "none", "-monitor", "none", "-serial", "none"};
    const QStringList console{"-chardev", "stdio,id=out", "-semihosting-config",
                              "enable=on,target=native,chardev=out"};
    return {.name = core.toStdString(),
            .chip = chip,
            .flash_limit = flash,
            .ram_limit = ram,
            .megahertz = megahertz,
            .tool_prefix = "arm-none-eabi-",
            .package = "gcc-arm-none-eabi",
            .cpu_flags = {"-mcpu=" + core, "-mthumb"},
            .link_flags = bare({"cortex_m.c", "-T", "cortex_m.ld"}),
            .emulation = Emulation::qemu,
            .emulator =
                QStringList{"qemu-system-arm"} + machine + no_devices + console + QStringList{"-kernel"},
            .emulator_package = "qemu-system-arm",
            .vector_room = 2 * mb};
}

bool installed(const QString& program) {
    return !QStandardPaths::findExecutable(program).isEmpty();
}

bool has_header(const QStringList& compiler, const QString& header) {
    const QStringList preprocess{"-E", "-include", header, "-x", "c", QProcess::nullDevice()};
    return installed(compiler.front()) && run_process(compiler + preprocess, {}).succeeded;
}

} // namespace

QString Target::compiler() const {
    return tool_prefix.isEmpty() ? "cc" : tool_prefix + "gcc";
}

std::string Target::cost_unit() const {
    return emulation == Emulation::native ? "" : emulation == Emulation::simavr ? "cycles" : "instructions";
}

// Emulated memories are larger than the chips', to hold the vectors; the limits apply to the model alone.
const std::vector<Target>& targets() {
    static const std::vector<Target> all{
        {.name = "host",
         .chip = "this computer",
         .package = "gcc",
         .cpu_flags = {"-fno-asynchronous-unwind-tables"},
         .link_flags = {"host.c"},
         .vector_room = 1024 * mb},
        avr("avr", "ATmega328P", 32 * kb, 2 * kb),
        avr("atmega2560", "ATmega2560", 256 * kb, 8 * kb),
        cortex("cortex-m0", "nRF51822 (Cortex-M0)", 256 * kb, 32 * kb, 16,
               {"-M", "microbit", "-global", "nrf51-soc.flash-size=4194304", "-global",
                "nrf51-soc.sram-size=1048576"}),
        cortex("cortex-m4", "nRF52840 (Cortex-M4)", 1 * mb, 256 * kb, 64, {"-M", "mps2-an386"}),
        {.name = "esp8266",
         .chip = "ESP8266",
         .flash_limit = 1 * mb,
         .ram_limit = 80 * kb,
         .megahertz = 80,
         .tool_prefix = "xtensa-lx106-elf-",
         .package = "gcc-xtensa-lx106",
         .cpu_flags = {"-mlongcalls"},
         .link_flags = bare({"esp8266.c", "-T", "esp8266.ld"}),
         .emulation = Emulation::qemu,
         .emulator = {"qemu-xtensa", "-cpu", "lx106"},
         .emulator_package = "qemu-user",
         .vector_room = 64 * mb},
        {.name = "rv32",
         .chip = "ESP32-C3 (RV32IMC)",
         .flash_limit = 4 * mb,
         .ram_limit = 400 * kb,
         .megahertz = 160,
         .tool_prefix = "riscv64-unknown-elf-",
         .package = "gcc-riscv64-unknown-elf",
         .cpu_flags = {"-march=rv32imc", "-mabi=ilp32"},
         .link_flags = bare({"rv32.c", "-Wl,--no-relax,--no-warn-rwx-segments"}),
         .emulation = Emulation::qemu,
         .emulator = {"qemu-riscv32"},
         .emulator_package = "qemu-user",
         .vector_room = 64 * mb},
    };
    return all;
}

std::vector<std::string> target_names() {
    std::vector<std::string> names(targets().size());
    std::ranges::transform(targets(), names.begin(), &Target::name);
    return names;
}

const Target& find_target(const std::string& name) {
    const auto found = std::ranges::find(targets(), name, &Target::name);
    if (found == targets().end()) {
        throw InputError("There is no target named \"{}\". Choose one of {}.", name,
                         join(target_names(), ", "));
    }
    return *found;
}

std::vector<std::string> missing_packages(const Target& target) {
    std::vector<std::string> missing;
    const auto need = [&](bool present, const std::string& package) {
        if (!present) {
            missing.push_back(package);
        }
    };
    need(installed(target.compiler()) && installed(target.tool_prefix + "size"), target.package);
    if (target.emulation == Emulation::qemu) {
        need(installed(target.emulator.front()), target.emulator_package);
    } else if (target.emulation == Emulation::simavr) {
        need(has_header(QStringList{target.compiler()} + target.cpu_flags, "avr/io.h"), "avr-libc");
        need(installed("cc"), "gcc");
        need(has_header({"cc"}, "simavr/sim_avr.h"), "libsimavr-dev");
    }
    return missing;
}

} // namespace tacet::firmware
