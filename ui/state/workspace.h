#pragma once

#include "common/job_runner.h"
#include "experiment/experiment.h"
#include "experiment/loaded_data.h"

#include <QDateTime>
#include <QUndoStack>

#include <array>

namespace tacet::ui {

// The open experiment, its history of edits, and its data. Every view reads from here and edits through here.
class Workspace : public QObject {
    Q_OBJECT

public:
    Workspace();

    const Experiment& experiment() const { return experiment_; }
    const Setup& setup() const { return experiment_.setup; }

    // Edits can be undone. `what` completes "Undo ...".
    void edit(const QString& what, const Setup& setup);
    void edit(const QString& what, const std::vector<Run>& pinned);
    void take_lesson_step(const Setup& setup);
    void drag(const QString& what, const Setup& setup); // joins the drags before it into one step,
    void end_drag();                                    // until this
    void restore(const Run& run, const QString& what = "restoring a run");
    QUndoStack& history() { return history_; }

    void set_page(RunKind page);
    void record(const Run& finished);

    // These read in the background, and change nothing unless they succeed; else they emit refused().
    void open_data(const DataSource& source); // Other data keeps only the hardware, the bits and the seed.
    void open_experiment(const std::string& path);
    void recover(const std::string& copy, const std::string& origin); // as unsaved work of the file `origin`

    void start_anew();
    bool opening() const { return opener_.busy(); }
    void stop_reading();
    void forget_outdated_runs();                 // the latest ones, so that they are trained again
    void relocate_data(const std::string& path); // the same data, somewhere else
    void save(const std::string& path);          // throws JobError

    const std::string& path() const { return path_; }
    bool changed_on_disk() const; // since it was opened or saved here

    // Whether saving to path() would put a lesson, or work on other data, in place of what the file holds.
    bool strayed_from_file() const;

    // The latest run as it was opened or saved. With its data changed or gone, it cannot be trained again.
    const Run& saved_run(RunKind kind) const { return saved_runs_.at(static_cast<int>(kind)); }
    bool modified() const { return !history_.isClean(); }

    // Null while the set-up's data is being read, and if it cannot be, for the reason in data_problem().
    std::shared_ptr<const LoadedData> data() const;
    const QString& data_problem() const { return data_problem_; }

    std::vector<JobRunner*> runners() { return {&opener_, &loader_}; }

signals:
    void changed();      // the set-up, the pinned runs, the page or the data
    void replaced();     // by another experiment, before changed()
    void work_changed(); // anything that save() would write, or whether it has been written
    void opened(const QString& path);
    void refused(const QString& message);

private:
    class Edit;

    void apply(const Setup& setup, const std::vector<Run>& pinned, int subject);
    void change_subject(const QString& what, const Setup& setup);
    void replace(Experiment experiment, const std::string& path);
    void read_data(const DataSource& source, JobRunner& runner, const std::function<void()>& then);
    void read_experiment(const std::string& path, const std::string& origin);
    void note_saved(const std::string& path);
    void follow_source();
    void drop_data();

    Experiment experiment_;
    std::string path_;
    QDateTime written_; // when the file at path_ was
    std::array<Run, 2> saved_runs_;
    QUndoStack history_;
    int drag_number_ = 0;

    // Other data and each step of a lesson begin a new subject, and Undo goes back to the one before.
    int subjects_ = 0;
    int subject_ = 0;
    int saved_subject_ = 0;
    std::array<int, 2> latest_subjects_{}; // The latest runs belong to these.

    bool saved_while_training_ = false;
    std::shared_ptr<const LoadedData> data_;
    std::optional<DataSource> followed_; // what loader_ is reading, or has failed on
    QString data_problem_;
    JobRunner opener_;
    JobRunner loader_;
    JobRunner releaser_;
};

} // namespace tacet::ui
