// What surrounds the programs of either kind of export: the shared header, the device code, the README, the
// build files and the manifest.
#pragma once

#include "data/samples/dataset.h"
#include "firmware/export/c_text.h"
#include "firmware/export/export.h"

namespace tacet::firmware {

class Package {
public:
    struct Origin {
        std::string kind;
        QJsonObject settings;
        DataSummary data;
        std::vector<std::string> classes;
        std::string model_sha256;
    };

    Package(const ExportSettings& settings, const Origin& origin);

    const ExportSettings& settings() const { return settings_; }
    const std::string& prefix() const { return bundle_.manifest.name; }

    // A template with these fields, and with those that all share: model, MODEL, banner and provenance.
    std::string fill(const std::string& template_name, c::Fields fields) const;

    // Writes its header and self-test from the templates STEM.h and STEM_selftest.c, which also get the
    // fields name, NAME and guard.
    void add_program(const Program& program, const std::string& stem, c::Fields fields);

    // examples/NAME.c, which CMakeLists.txt builds. `cmake` replaces the usual lines for that.
    void add_example(const std::string& name, const std::string& source, const std::string& cmake = "");
    void add_sketch(const std::string& name, const std::string& source);
    void add_file(const std::string& path, const std::string& content);

    void warn(const std::string& sentence); // The user sees each once.

    bool has_cmake() const { return settings_.packaging != Packaging::arduino; }

    // `readme` is the part that is particular to the kind of model.
    Bundle finish(const std::string& summary, const std::string& readme);

private:
    void add_device_code();
    void add_build_files(const std::string& summary);

    ExportSettings settings_;
    Bundle bundle_;
    c::Fields shared_;
    std::string guard_suffix_;
    std::string cmake_examples_;
};

} // namespace tacet::firmware
