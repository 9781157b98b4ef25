// The chips that `verify` builds for, and the tools that it needs for each.
#pragma once

#include <QStringList>

#include <cstdint>
#include <string>
#include <vector>

namespace tacet::firmware {

enum class Emulation {
    native,
    simavr, // counts cycles
    qemu,   // counts instructions
};

struct Target {
    std::string name;             // This is what --target takes.
    std::string chip;             // The limits are this chip's.
    std::int64_t flash_limit = 0; // The limits are in bytes, and 0 means that there is none.
    std::int64_t ram_limit = 0;
    std::int64_t table_limit = 0; // Some chips read tables only from a part of their flash.
    double megahertz = 0;         // The chip usually runs at this speed.

    QString tool_prefix; // It goes before gcc, size and objcopy.
    std::string package; // This Debian package holds the compiler.
    QStringList cpu_flags;
    QStringList link_flags; // They also name the start-up file in resources/firmware/boards.
    Emulation emulation = Emulation::native;
    QStringList emulator; // The program's file is appended to this command.
    std::string emulator_package;
    std::int64_t vector_room = 0; // One build of a self-test may fill this much flash with its cases.

    QString compiler() const;
    std::string cost_unit() const; // "cycles" or "instructions"; empty for the host
};

// The host first.
const std::vector<Target>& targets();
std::vector<std::string> target_names();

// Throws InputError if there is none.
const Target& find_target(const std::string& name);

// Debian packages that the target needs and this machine lacks. May run a compiler briefly.
std::vector<std::string> missing_packages(const Target& target);

} // namespace tacet::firmware
