// Work that some plots need beyond the run itself.
#pragma once

#include "experiment/experiment.h"
#include "experiment/loaded_data.h"
#include "experiment/timeline.h"
#include "federated/frontier.h"
#include "gating/studies/frontier.h"
#include "gating/studies/recovery.h"

namespace tacet {

enum class Study { none, timeline, samples, references, recovery, frontier };

struct StudySettings {
    gating::FrontierSettings gating;
    federated::FrontierSettings federated;

    bool operator==(const StudySettings&) const = default;

    Settings fields(RunKind kind);           // Both kinds take the folds of `gating`.
    void adopt(const AnyFrontier& frontier); // Takes the settings that it was traced with.
};

// What a study, or under Study::none a run, depends on. Equal requests give equal results.
struct StudyRequest {
    Study study = Study::none;
    RunKind kind = RunKind::gating;
    Setup setup;
    StudySettings settings;
    std::string data_sha256;
    std::optional<Result> result; // Only a timeline is of a trained model. The caller fills this in.

    bool operator==(const StudyRequest&) const = default;
};

// Leaves out whatever cannot affect the result, such as the setting that a frontier sweeps. The hardware
// shapes the model of a single board, and so its frontier.
StudyRequest request_for(Study study, RunKind kind, const Setup& setup, const StudySettings& settings,
                         const std::string& data_sha256, bool one_board = false);

// Whether training for this hardware would give the run's model.
bool trains_alike(const Run& run, const energy::EnergySettings& energy);

struct Findings {
    std::shared_ptr<const Timeline> timeline;
    std::shared_ptr<const Dataset> samples;
    std::shared_ptr<const federated::Frontier> references;
    std::shared_ptr<const std::vector<gating::RecoveryCurve>> recovery;
    std::optional<AnyFrontier> frontier;

    // These give null while there is no frontier, and throw for one of the other kind.
    const gating::Frontier* gating_frontier() const {
        return frontier ? std::get<0>(*frontier).get() : nullptr;
    }
    const federated::Frontier* federated_frontier() const {
        return frontier ? std::get<1>(*frontier).get() : nullptr;
    }

    void take(Study study, const Findings& from); // the members that belong to that study
};

// `data` may be null for the recovery study. `update` gets partial findings, from any thread.
Findings run_study(const StudyRequest& request, const LoadedData* data, int threads, const Progress& progress,
                   const std::function<void(const Findings&)>& update = {});

} // namespace tacet
