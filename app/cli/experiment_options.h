// The options by which commands write and read .tacet files.
#pragma once

#include "cli/command.h"
#include "experiment/experiment.h"

namespace tacet::cli {

// --save FILE.tacet, and --pin NAME.
class SaveOptions {
public:
    Settings fields();

    // Call before the job, so that a bad path costs no training. An existing file must be an experiment,
    // whose pinned runs and run of the other kind are then kept.
    void prepare() const;

    // Does nothing without --save.
    void save(Run run);

private:
    std::string path_;
    std::string pin_;
};

// FILE.tacet, and --run NAME.
class RunOptions {
public:
    Argument argument();
    Settings fields();

    // Gives a run that may predict and be exported. Throws InputError.
    Run load() const;
    const std::string& path() const { return path_; }
    const std::string& name() const { return name_; }

private:
    std::string path_;
    std::string name_;
};

} // namespace tacet::cli
