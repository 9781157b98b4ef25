#pragma once

#include "charts/scene.h"
#include "experiment/run_cache.h"
#include "state/workspace.h"

#include <map>

namespace tacet::ui {

// Keeps one page's scene in step with the workspace: from a run at hand if there is one, and else by
// training.
class RunUpdater : public QObject {
    Q_OBJECT

public:
    RunUpdater(RunKind kind, Workspace& workspace);

    const Scene& scene() const { return scene_; }

    // True if the scene's run is the finished result of the current set-up.
    bool settled() const { return settled_; }
    bool outdated() const; // and the data, or the way that it is read, has changed since
    const QString& failure() const { return failure_; }

    void forget_visits();

    // The study that the view on show needs. It runs once the run has settled.
    void want(Study study);
    const StudySettings& study_settings() const { return study_settings_; }
    void set_study_settings(const StudySettings& settings);

    // Edits the set-up to a point of the frontier, which therefore stays.
    void select(const Setup& point);

    // Shows whatever `feed` gives in place of the simulation, until it returns or the set-up changes.
    using Feed = std::function<void(const Progress&, const RunPreview&)>;
    void watch(const Feed& feed);
    bool watching() const { return watching_; }
    const QString& watch_stage() const { return watch_stage_; }
    void stop_watching();

    void stop(); // until the next change, or resume()
    void resume();
    bool stopped() const { return stopped_; }

    std::vector<JobRunner*> runners() { return {&training_, &studying_}; }

signals:
    void scene_changed();

private:
    void update();
    Run run_at_hand();
    void train(const std::shared_ptr<const LoadedData>& data);
    void show(Run run, bool finished);
    void note_visit(const Run& run);
    void keep_frontier();
    void update_study();

    RunKind kind_;
    Workspace& workspace_;
    RunCache cache_;
    Scene scene_;
    Run last_finished_;
    std::optional<std::pair<DataSource, std::string>> visited_data_; // The source and digest of the visits.
    bool frontier_whole_ = false;
    bool settled_ = false;
    bool stopped_ = false;
    bool watching_ = false;
    QString watch_stage_;
    QString failure_;
    std::optional<StudyRequest> asked_; // what the last training was for
    energy::EnergySettings asked_hardware_;

    Study wanted_ = Study::none;
    StudySettings study_settings_;
    std::map<Study, StudyRequest> studied_; // what each finding, whole or growing, is for
    Study running_ = Study::none;
    std::optional<Setup> selected_;

    JobRunner training_;
    JobRunner studying_;
};

} // namespace tacet::ui
