// tacet-export.json: what an export holds, and what produced it. It is all that `verify` knows.
#pragma once

#include "support/json.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tacet::firmware {

// What runs on one chip: a gating device, the fusion centre, a learner or the coordinator.
struct Program {
    std::string name;             // It starts the program's identifiers, and names its header.
    std::string title;            // Reports show this.
    bool on_device = true;        // The centre and the coordinator are not, and often get a larger chip.
    int vectors = 0;              // The self-test has this many cases.
    int vector_bytes = 0;         // The flash of each case, or 0 if they cannot be built a range at a time.
    std::int64_t table_bytes = 0; // These two are lower bounds on flash and RAM that need no compiler.
    std::int64_t state_bytes = 0;
    std::vector<std::string> steps; // The self-test measures these calls.
    std::optional<double>
        period_seconds; // It is called this often: for each row, or a centre for each sample.

    void members(auto&& visit) {
        visit("name", name);
        visit("title", title);
        visit("on_device", on_device);
        visit("vectors", vectors);
        visit("vector_bytes", vector_bytes);
        visit("table_bytes", table_bytes);
        visit("state_bytes", state_bytes);
        visit("steps", steps);
        visit("period_seconds", period_seconds);
    }
    void check() const;
};

struct ExportedFile {
    std::string path; // within the folder
    std::string sha256;

    void members(auto&& visit) {
        visit("path", path);
        visit("sha256", sha256);
    }
    void check() const;
};

struct Manifest {
    static constexpr const char* file_name = "tacet-export.json";
    static constexpr int current_format = 1;

    int format = current_format;
    std::string generator = "Tacet " TACET_VERSION;
    std::string name;
    std::string kind; // "gating" or "federated"
    QJsonObject settings;
    QJsonObject data; // its name, hash and split
    std::optional<std::string> model_sha256;
    std::vector<Program> programs;
    std::vector<ExportedFile> files;

    void members(auto&& visit) {
        visit("format", format);
        visit("generator", generator);
        visit("name", name);
        visit("kind", kind);
        visit("settings", settings);
        visit("data", data);
        visit("model_sha256", model_sha256);
        visit("programs", programs);
        visit("files", files);
    }
    void check() const;
};

// The same in both packagings: Arduino compiles src/ and ignores extras/.
inline constexpr const char* source_folder = "src";
inline constexpr const char* selftest_folder = "extras/selftest";
std::string header_path(const Program& program);
std::string selftest_path(const Program& program);

// Throws InputError if `folder` holds no export, a damaged one, or one from a newer Tacet.
Manifest read_manifest(const std::string& folder);

} // namespace tacet::firmware
