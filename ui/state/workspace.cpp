#include "state/workspace.h"

#include "common/theme.h"
#include "experiment/file.h"
#include "experiment/run_cache.h"

#include <QFileInfo>

namespace tacet::ui {

namespace {

// A method, a price or a device's sensor that suited one data set would quietly spoil the next.
Setup for_other_data(const Setup& before, const DataSource& source) {
    Setup setup{source};
    setup.energy = before.energy;
    setup.energy.sampling_hz.reset();
    setup.energy.sensors.clear();
    setup.gating.bits = before.gating.bits;
    setup.gating.seed = before.gating.seed;
    setup.federated.bits = before.federated.bits;
    setup.federated.seed = before.federated.seed;
    return setup;
}

} // namespace

class Workspace::Edit : public QUndoCommand {
public:
    Edit(Workspace& workspace, const QString& what, Setup setup, std::vector<Run> pinned,
         int drag_number = -1, std::optional<int> subject = {})
        : QUndoCommand(what), workspace_(workspace),
          before_{workspace.setup(), workspace.experiment().pinned, workspace.subject_},
          after_{std::move(setup), std::move(pinned), subject.value_or(workspace.subject_)},
          drag_number_(drag_number) {}

    void undo() override { workspace_.apply(before_.setup, before_.pinned, before_.subject); }
    void redo() override { workspace_.apply(after_.setup, after_.pinned, after_.subject); }
    int id() const override { return drag_number_; }

    bool mergeWith(const QUndoCommand* next) override {
        if (next->text() != text()) {
            return false;
        }
        after_ = static_cast<const Edit*>(next)->after_;
        return true;
    }

private:
    struct State {
        Setup setup;
        std::vector<Run> pinned;
        int subject;
    };

    Workspace& workspace_;
    State before_;
    State after_;
    int drag_number_;
};

Workspace::Workspace() {
    history_.setUndoLimit(500);
    connect(&history_, &QUndoStack::cleanChanged, this, &Workspace::work_changed);
    connect(&opener_, &JobRunner::failed, this, &Workspace::refused);
    connect(&loader_, &JobRunner::failed, this, [this](const QString& message) {
        data_problem_ = message;
        emit changed();
    });
    follow_source();
}

void Workspace::edit(const QString& what, const Setup& setup) {
    if (setup != this->setup()) {
        history_.push(new Edit(*this, what, setup, experiment_.pinned));
    }
}

void Workspace::edit(const QString& what, const std::vector<Run>& pinned) {
    if (pinned != experiment_.pinned) {
        history_.push(new Edit(*this, what, setup(), pinned));
    }
}

void Workspace::change_subject(const QString& what, const Setup& setup) {
    if (setup != this->setup()) {
        history_.push(new Edit(*this, what, setup, experiment_.pinned, -1, ++subjects_));
    }
}

void Workspace::take_lesson_step(const Setup& setup) {
    change_subject("a lesson's step", setup);
}

void Workspace::drag(const QString& what, const Setup& setup) {
    if (setup != this->setup()) {
        history_.push(new Edit(*this, what, setup, experiment_.pinned, drag_number_));
    }
}

void Workspace::end_drag() {
    ++drag_number_;
}

void Workspace::restore(const Run& run, const QString& what) {
    const Run restored = run.unpinned();
    experiment_.page = restored.kind();
    experiment_.latest(restored.kind()) = restored;
    const Setup next = restored.applied_to(setup());
    next.source.path == setup().source.path ? edit(what, next) : change_subject(what, next);
    latest_subjects_.at(static_cast<int>(restored.kind())) = subject_;
    emit changed();
}

void Workspace::apply(const Setup& setup, const std::vector<Run>& pinned, int subject) {
    subject_ = subject;
    experiment_.setup = setup;
    experiment_.pinned = pinned;
    follow_source();
    emit changed();
    emit work_changed();
}

void Workspace::set_page(RunKind page) {
    if (std::exchange(experiment_.page, page) != page) {
        emit changed();
    }
}

void Workspace::record(const Run& finished) {
    Run& latest = experiment_.latest(finished.kind());
    latest_subjects_.at(static_cast<int>(finished.kind())) = subject_;
    if (latest == finished) {
        return;
    }
    // A frontier is no edit, but it took long to trace.
    if (finished.frontier && finished.frontier != latest.frontier &&
        finished.frontier != saved_run(finished.kind()).frontier) {
        history_.resetClean();
    }
    // A file saved while this run was training still holds the model before it.
    if (saved_while_training_ && finished.kind() == experiment_.page) {
        saved_while_training_ = false;
        history_.resetClean();
    }
    latest = finished;
    emit work_changed();
}

void Workspace::replace(Experiment experiment, const std::string& path) {
    experiment_ = std::move(experiment);
    note_saved(path);
    saved_while_training_ = false;
    history_.clear();
    emit replaced();
    drop_data(); // reading it again notices data that changed
    apply(setup(), experiment_.pinned, subject_);
}

void Workspace::note_saved(const std::string& path) {
    path_ = path;
    written_ = QFileInfo(qt(path)).lastModified();
    saved_runs_ = experiment_.latest_runs;
    saved_subject_ = subject_;
    latest_subjects_.fill(subject_);
}

bool Workspace::strayed_from_file() const {
    const auto replaced_by_other = [this](RunKind kind) {
        return saved_run(kind) && saved_run(kind).result != experiment_.latest(kind).result &&
               latest_subjects_.at(static_cast<int>(kind)) != saved_subject_;
    };
    return !path_.empty() &&
           (subject_ != saved_subject_ || std::ranges::any_of(run_kinds, replaced_by_other));
}

bool Workspace::changed_on_disk() const {
    const QFileInfo file(qt(path_));
    return file.exists() && file.lastModified() != written_;
}

void Workspace::start_anew() {
    opener_.cancel();
    replace({}, {});
}

void Workspace::read_experiment(const std::string& path, const std::string& origin) {
    opener_.start([=, this](Job& job) {
        job.progress.report(0, "Opening");
        job.deliver([=, this, experiment = load_experiment(path)] {
            replace(experiment, origin);
            if (path != origin) {
                history_.resetClean();
                // A file that was saved after the copy was made counts as changed by another program.
                written_ = std::min(written_, QFileInfo(qt(path)).lastModified());
            }
            emit opened(qt(path));
        });
    });
}

void Workspace::open_experiment(const std::string& path) {
    read_experiment(path, path);
}

void Workspace::recover(const std::string& copy, const std::string& origin) {
    read_experiment(copy, origin);
}

void Workspace::save(const std::string& path) {
    save_experiment(experiment_, path);
    note_saved(path);
    saved_while_training_ = !gives_model_of(setup(), experiment_.latest(experiment_.page));
    history_.setClean();
    emit work_changed();
}

std::shared_ptr<const LoadedData> Workspace::data() const {
    return data_ && data_->source() == setup().source ? data_ : nullptr;
}

void Workspace::read_data(const DataSource& source, JobRunner& runner, const std::function<void()>& then) {
    runner.start([=, this, seed = setup().seed(experiment_.page)](Job& job) {
        job.deliver([this, then, loaded = std::make_shared<const LoadedData>(source, seed, job.progress)] {
            drop_data();
            data_ = loaded;
            then();
            emit changed();
        });
    });
}

void Workspace::drop_data() {
    // Handing hundreds of megabytes back to the system takes long enough to be felt.
    releaser_.start([data = std::exchange(data_, nullptr)](Job&) {});
    loader_.cancel();
    followed_.reset();
    data_problem_.clear();
}

void Workspace::open_data(const DataSource& source) {
    read_data(source, opener_, [this, source] {
        Setup next = setup();
        next.source = source;
        source.path == setup().source.path ? edit("opening data", next)
                                           : change_subject("opening data", for_other_data(setup(), source));
        forget_outdated_runs();
    });
}

void Workspace::relocate_data(const std::string& path) {
    const DataSource before = setup().source;
    read_data({path, before.recipe}, opener_, [this, path, before] {
        Experiment moved = experiment_;
        const auto move = [&](DataSource& source) {
            source.path = source.path == before.path ? path : source.path;
        };
        move(moved.setup.source);
        for (const RunKind kind : run_kinds) {
            move(experiment_.latest(kind).source);
            move(saved_runs_.at(static_cast<int>(kind)).source);
        }
        for (Run& run : moved.pinned) {
            move(run.source);
        }
        history_.push(new Edit(*this, "locating data", moved.setup, moved.pinned));
    });
}

void Workspace::stop_reading() {
    opener_.cancel();
    if (loader_.busy()) {
        loader_.cancel();
        data_problem_ = "Reading the data was stopped; File > Reload data starts again.";
        emit changed();
    }
}

void Workspace::forget_outdated_runs() {
    for (Run* run :
         {&experiment_.latest_runs[0], &experiment_.latest_runs[1], &saved_runs_[0], &saved_runs_[1]}) {
        if (*run && data() && run->source == setup().source &&
            (run->data().sha256 != data()->sha256() || !retraining_reason(*run).empty())) {
            *run = {};
            history_.resetClean();
        }
    }
    emit changed();
}

void Workspace::follow_source() {
    if (data()) {
        loader_.cancel();
        followed_.reset();
        data_problem_.clear();
    } else if (followed_ != setup().source) {
        followed_ = setup().source;
        data_problem_.clear();
        read_data(setup().source, loader_, [] {});
    }
}

} // namespace tacet::ui
