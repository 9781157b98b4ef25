#include "cli/experiment_options.h"

#include "experiment/file.h"
#include "support/files.h"

#include <QFileInfo>

namespace tacet::cli {

Settings SaveOptions::fields() {
    return {setting({"save", "Save", "Save the model in this .tacet file, keeping any pinned runs there."},
                    path_),
            setting({"pin", "Pin", "Also pin the saved run under this name, so that later saves keep it."},
                    pin_)};
}

void SaveOptions::prepare() const {
    if (path_.empty()) {
        if (!pin_.empty()) {
            throw InputError("--pin needs --save, the file to pin the run in.");
        }
        return;
    }
    check_output_path(path_);
    if (QFileInfo(QString::fromStdString(path_)).size() > 0) {
        Experiment existing;
        try {
            existing = load_experiment(path_);
        } catch (const InputError& error) {
            throw InputError("{} --save will not replace it: remove it, or give another name.", error.what());
        }
        if (std::ranges::count(existing.pinned, pin_, &Run::name) > 0) {
            throw InputError("{} already has a run pinned as \"{}\".", path_, pin_);
        }
    }
}

void SaveOptions::save(Run run) {
    if (path_.empty()) {
        return;
    }
    update_experiment(path_, [&](Experiment& experiment) {
        experiment.setup = run.applied_to(experiment.setup);
        experiment.page = run.kind();
        experiment.latest(run.kind()) = run;
        if (!pin_.empty()) {
            // Another command may have taken the name during the job, and neither run must be lost.
            run.name = unused_run_name(experiment.pinned, pin_);
            experiment.pinned.push_back(run);
        }
    });
}

Argument RunOptions::argument() {
    return {"FILE", "An experiment (.tacet).", &path_};
}

Settings RunOptions::fields() {
    return {setting({"run", "Run", "A pinned run's name, or gating or federated. Default: the latest run."},
                    name_)};
}

Run RunOptions::load() const {
    Run run = load_experiment(path_).find_run(name_);
    if (const std::string reason = retraining_reason(run); !reason.empty()) {
        throw InputError("{} This trains it again: {}", reason, command_line(run));
    }
    return run;
}

} // namespace tacet::cli
