#include "state/run_updater.h"

#include "charts/method_choice.h"
#include "charts/page_description.h"
#include "energy/runs.h"
#include "experiment/file.h"
#include "experiment/trials.h"

namespace tacet::ui {

RunUpdater::RunUpdater(RunKind kind, Workspace& workspace) : kind_(kind), workspace_(workspace) {
    connect(&workspace, &Workspace::changed, this, &RunUpdater::update);
    connect(&workspace, &Workspace::replaced, this, [this] {
        training_.cancel();
        scene_.run = scene_.ghost = last_finished_ = {};
        scene_.visits.clear();
        asked_.reset();
        watching_ = false;
    });
    const auto note_stage = [this](const QString& stage) {
        if (watching_ && std::exchange(watch_stage_, stage) != stage) {
            emit scene_changed();
        }
    };
    connect(&training_, &JobRunner::progressed, this,
            [note_stage](double, const QString& stage) { note_stage(stage + "."); });
    connect(&training_, &JobRunner::busy_changed, this, [note_stage](bool busy) {
        note_stage(busy ? "Waiting for the broker." : "This is the fleet as it was last seen.");
    });
    for (JobRunner* runner : runners()) {
        connect(runner, &JobRunner::failed, this, [this](const QString& message) {
            failure_ = message;
            emit scene_changed();
        });
    }
}

void RunUpdater::update() {
    const auto data = workspace_.data();
    const bool on_show = workspace_.experiment().page == kind_;
    const StudyRequest request =
        request_for(Study::none, kind_, workspace_.setup(), {}, data ? data->sha256() : "");
    // A fleet is watched until a setting changes, whatever becomes of the data on this machine.
    if (watching_ && asked_) {
        asked_->data_sha256 = request.data_sha256;
    }
    // One board is trained for its hardware. Until the first preview, any data may turn out to be of one.
    const Run& shown = scene_.run;
    const bool may_be_board =
        kind_ == RunKind::gating && (!shown || shown.source != request.setup.source || is_one_board(shown));
    const bool hardware_changed =
        std::exchange(asked_hardware_, workspace_.setup().energy) != workspace_.setup().energy;
    if (asked_ != request || (hardware_changed && may_be_board)) {
        training_.cancel();
        asked_.reset();
        failure_.clear();
        settled_ = stopped_ = watching_ = false;
    }
    if (!on_show) {
        update_study();
        return;
    }
    if (const Run found = watching_ ? Run() : run_at_hand()) {
        training_.cancel();
        asked_ = request;
        show(found, true);
        return;
    }
    if (data && !watching_ && (!asked_ || settled_)) {
        asked_ = request;
        train(data);
    }
    settled_ = false;
    show(scene_.run, false);
}

Run RunUpdater::run_at_hand() {
    // These two count even if the data has changed since: the page then says so, and offers to train again.
    const Experiment& experiment = workspace_.experiment();
    for (const Run& run : {experiment.latest(kind_), workspace_.saved_run(kind_)}) {
        if (gives_model_of(experiment.setup, run)) {
            return run;
        }
    }
    const auto data = workspace_.data();
    for (const Run& run : experiment.pinned) {
        if (run.kind() == kind_ && gives_model_of(experiment.setup, run) &&
            (!data || (run.data().sha256 == data->sha256() && retraining_reason(run).empty()))) {
            return run.unpinned();
        }
    }
    return data ? cache_.find(kind_, experiment.setup, data->sha256()) : Run();
}

void RunUpdater::train(const std::shared_ptr<const LoadedData>& data) {
    // The cache holds only runs that were trained here, and none from a file, which another release may have
    // made.
    const Run trained =
        last_finished_ && last_finished_.source == workspace_.setup().source
            ? cache_.find(kind_, last_finished_.applied_to(workspace_.setup()), data->sha256())
            : Run();
    training_.start([this, data, setup = workspace_.setup(), last = last_finished_, trained](Job& job) {
        job.progress.report(0, "Preparing");
        const auto preview = [&](const Run& partial) {
            job.preview([this, partial] { show(partial, false); });
        };
        const auto dataset = data->dataset(setup.seed(kind_), job.progress);
        check_trials(setup.trials, *dataset, setup.seed(kind_));
        const double share = 1.0 / setup.trials.count();
        const auto retune = page_of(kind_).retune;
        const auto retuned = retune != nullptr && trained && trains_alike(trained, setup.energy)
                                 ? retune(trained, setup, *dataset, job.progress)
                                 : std::nullopt;
        // The last network with its thresholds moved is nearer to the result than one that is half trained.
        auto moved = !retuned && last && kind_ == RunKind::gating && last.source == setup.source &&
                             last.data().sha256 == data->sha256()
                         ? gating::preview_from(last.gating(), *dataset,
                                                energy::with_hardware(setup.gating, *dataset, setup.energy),
                                                0, job.progress)
                         : std::nullopt;
        if (moved) {
            preview({setup.source, setup.energy, make_result(*moved)});
        }
        const auto follow = [&](Run partial) {
            if (moved) {
                moved->curve = partial.gating().curve;
                partial.result = make_result(*moved);
            }
            preview(partial);
        };
        const Progress progress = job.progress.part(0, share);
        Run run = retuned ? Run{setup.source, setup.energy, retuned}
                          : run_method(kind_, setup, *dataset, 0, progress, follow);
        if (setup.trials.count() > 1) {
            preview(run);
            run = with_trials(run, setup.trials, *dataset, 0, job.progress.part(share, 1));
        }
        job.deliver([this, run, bytes = RunCache::bytes_of(run)] {
            cache_.add(run, bytes);
            show(run, true);
        });
    });
}

void RunUpdater::show(Run run, bool finished) {
    if (!run || trains_alike(run, workspace_.setup().energy)) {
        run.energy = workspace_.setup().energy;
    }
    if (run.result != last_finished_.result) {
        scene_.ghost = last_finished_.source == run.source && !watching_ ? last_finished_ : Run();
    }
    scene_.run = run;
    set_overlays(scene_, workspace_.experiment().pinned);
    settled_ = finished;
    if (run && visited_data_ != std::pair(run.source, run.data().sha256)) {
        visited_data_ = {run.source, run.data().sha256};
        scene_.visits.clear();
    }
    if (finished) {
        note_visit(run);
        last_finished_ = run;
        workspace_.record(run);
    }
    update_study();
    keep_frontier();
    emit scene_changed();
}

void RunUpdater::note_visit(const Run& run) {
    constexpr std::size_t most_visits = 200;
    Setup setup = run.applied_to({});
    const bool floating = kind_ == RunKind::federated && setup.federated.floating;
    const Visit visit{setup, mean_figures(run), method_title(run),
                      floating ? 0 : find_setting(setup.method_fields(kind_), "bits").get().toInt()};
    const auto same = [&run](const Visit& earlier) { return gives_model_of(earlier.setup, run); };
    if (const auto found = std::ranges::find_if(scene_.visits, same); found != scene_.visits.end()) {
        *found = visit; // Its battery life follows the hardware.
        return;
    }
    if (scene_.visits.size() == most_visits) {
        scene_.visits.erase(scene_.visits.begin());
    }
    scene_.visits.push_back(visit);
}

void RunUpdater::forget_visits() {
    scene_.visits.clear();
    scene_.ghost = last_finished_ = {};
}

// A whole frontier stays with the run, and so is saved and pinned with it.
void RunUpdater::keep_frontier() {
    const auto& frontier = scene_.findings.frontier;
    if (settled_ && frontier && frontier_whole_ && scene_.run.frontier != frontier) {
        scene_.run.frontier = last_finished_.frontier = frontier;
        workspace_.record(scene_.run);
    }
}

bool RunUpdater::outdated() const {
    const auto data = workspace_.data();
    return settled_ && data && scene_.run &&
           (scene_.run.data().sha256 != data->sha256() || !retraining_reason(scene_.run).empty());
}

void RunUpdater::want(Study study) {
    wanted_ = study;
    update_study();
}

void RunUpdater::set_study_settings(const StudySettings& settings) {
    study_settings_ = settings;
    if (settled_) {
        scene_.run.frontier.reset();
        workspace_.record(scene_.run);
    }
    selected_.reset();
    failure_.clear();
    update_study();
    emit scene_changed();
}

void RunUpdater::select(const Setup& point) {
    selected_ = point;
    workspace_.edit("selecting a point", point);
}

void RunUpdater::update_study() {
    const auto data = workspace_.data();
    const auto request = [&](Study study) {
        StudyRequest asked = request_for(study, kind_, workspace_.setup(), study_settings_,
                                         data ? data->sha256() : "", is_one_board(scene_.run));
        asked.result = study == Study::timeline ? scene_.run.result : std::nullopt;
        return asked;
    };
    const bool wanted = workspace_.experiment().page == kind_ && !stopped_;
    if (studying_.busy() && (running_ != wanted_ || !wanted)) {
        studying_.cancel();
        studied_.erase(running_);
    }
    std::erase_if(studied_, [&](const auto& entry) {
        const auto& [study, before] = entry;
        const bool current =
            before == request(study) || (study == Study::frontier && selected_ == workspace_.setup());
        if (current &&
            (study == Study::recovery || (study == Study::frontier && frontier_whole_) || !outdated())) {
            return false;
        }
        if (study == running_) {
            studying_.cancel();
        }
        return true;
    });
    for (const Study study :
         {Study::frontier, Study::references, Study::recovery, Study::samples, Study::timeline}) {
        if (!studied_.contains(study)) {
            scene_.findings.take(study, {});
        }
    }
    if (settled_ && scene_.run.frontier && !studied_.contains(Study::frontier)) {
        study_settings_.adopt(*scene_.run.frontier);
        studied_[Study::frontier] = request(Study::frontier);
        scene_.findings.frontier = scene_.run.frontier;
        frontier_whole_ = true;
    }
    const bool ready =
        wanted_ == Study::recovery ? !training_.busy() || settled_ : settled_ && data && !outdated();
    if (wanted_ == Study::none || !wanted || !ready || studied_.contains(wanted_)) {
        return;
    }
    running_ = wanted_;
    frontier_whole_ = frontier_whole_ && wanted_ != Study::frontier;
    studying_.start([this, data, asked = studied_[wanted_] = request(wanted_)](Job& job) {
        const auto take = [this, study = asked.study](const Findings& findings, bool whole) {
            return [=, this] {
                scene_.findings.take(study, findings);
                frontier_whole_ = study == Study::frontier ? whole : frontier_whole_;
                keep_frontier();
                emit scene_changed();
            };
        };
        const auto update = [&](const Findings& partial) { job.preview(take(partial, false)); };
        job.deliver(take(run_study(asked, data.get(), 0, job.progress, update), true));
    });
}

void RunUpdater::watch(const Feed& feed) {
    const auto data = workspace_.data();
    asked_ = request_for(Study::none, kind_, workspace_.setup(), {}, data ? data->sha256() : "");
    watching_ = true;
    failure_.clear();
    training_.start([this, feed](Job& job) {
        feed(job.progress, [&](const Run& run) { job.preview([this, run] { show(run, false); }); });
    });
    scene_.ghost = {};
    show({}, false);
}

void RunUpdater::stop_watching() {
    if (watching_) {
        resume();
    }
}

void RunUpdater::stop() {
    stopped_ = !watching_ && (training_.busy() || studying_.busy());
    training_.cancel();
    update_study();
    emit scene_changed();
}

void RunUpdater::resume() {
    asked_.reset();
    update();
}

} // namespace tacet::ui
