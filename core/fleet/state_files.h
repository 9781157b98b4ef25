// Where a coordinator and its learners keep what they need to carry on after a restart.
#pragma once

#include "fleet/statistics.h"

#include <QLockFile>

namespace tacet::fleet {

struct SavedState {
    federated::CoordinatorState machine;
    Statistics statistics;

    void members(auto&& visit) {
        visit("machine", machine);
        visit("ledger", statistics);
    }
};

// The start of the names of a fleet's files. It holds the experiment's fingerprint, so that neither the
// experiment nor what another model has learnt is ever overwritten.
std::string state_stem(const std::string& experiment_path, const std::string& folder,
                       const std::string& fleet, const Codec& codec);
std::string state_path(const std::string& stem, bool lock_step);

// Where a learner keeps its counts unless it is told: beside the experiment or, if that folder cannot be
// written, in the user's own folder for Tacet.
std::string learner_state_path(const std::string& experiment_path, const std::string& fleet,
                               const Codec& codec, int id);

// Throws InputError for a file that is damaged, or of another experiment or pace.
SavedState read_state(const std::string& file, const Codec& codec, bool lock_step);

// A coordinator's hold on its two files: one for lock step, and one for learners at their own pace.
class StateFiles {
public:
    // Throws InputError if the folder cannot be written, or another coordinator is using these files.
    StateFiles(std::string stem, const Codec& codec);

    std::string path(bool lock_step) const;
    std::optional<SavedState> load(bool lock_step) const; // It throws InputError for a damaged file.
    void save(const SavedState& state) const;             // It replaces the file atomically.
    void remove(bool lock_step) const;

private:
    const Codec& codec_;
    std::string stem_;
    QLockFile lock_;
};

} // namespace tacet::fleet
