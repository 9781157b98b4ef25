#include "live/label_dialog.h"

#include "common/window_size.h"
#include "live/class_list.h"
#include "live/label_timeline.h"
#include "support/text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>
#include <QScrollBar>
#include <QShortcut>

#include <algorithm>
#include <iterator>
#include <utility>

namespace tacet::ui {

class LabelDialog::Edit : public QUndoCommand {
public:
    Edit(LabelDialog& dialog, const QString& what, std::vector<stream::LabelSpan> changes)
        : QUndoCommand(what), dialog_(dialog), after_(std::move(changes)) {
        for (const stream::LabelSpan& change : after_) {
            std::ranges::copy(dialog.labelling_->spans(change), std::back_inserter(before_));
        }
    }

    void undo() override { dialog_.apply(before_); }
    void redo() override { dialog_.apply(after_); }

private:
    LabelDialog& dialog_;
    std::vector<stream::LabelSpan> before_;
    std::vector<stream::LabelSpan> after_;
};

LabelDialog::LabelDialog(DataSource source, Run run, QWidget* parent)
    : QDialog(parent), source_(std::move(source)), run_(std::move(run)), recordings_(new QComboBox),
      timeline_(new LabelTimeline), scroll_(new QScrollBar(Qt::Horizontal)),
      classes_(new ClassList({"Length"})), open_(new QPushButton("Open a recording…")),
      accept_(new QPushButton("Accept proposals")), next_(new QPushButton("Next disagreement")),
      undo_(new QPushButton("Undo")), redo_(new QPushButton("Redo")), status_(plain_label({}, true)) {
    setObjectName("label_dialog");
    setWindowTitle("Label recordings");
    if (source_.recipe.value("label") == "@none") {
        source_.recipe.remove("label");
    }
    lay_out();
    connect_parts();
    load();
}

LabelDialog::~LabelDialog() {
    history_.disconnect(this);
}

void LabelDialog::lay_out() {
    auto* close = new QPushButton("Done");
    for (const auto& [widget, name] :
         std::initializer_list<std::pair<QWidget*, const char*>>{{recordings_, "recordings"},
                                                                 {timeline_, "label_timeline"},
                                                                 {accept_, "accept_proposals"},
                                                                 {next_, "next_disagreement"},
                                                                 {status_, "label_status"},
                                                                 {close, "done"}}) {
        widget->setObjectName(name);
    }
    for (QPushButton* button : {open_, accept_, next_, undo_, redo_, close}) {
        button->setAutoDefault(false);
    }
    connect(close, &QPushButton::clicked, this, &QDialog::accept);
    recordings_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    recordings_->setAccessibleName("Recording");
    accept_->setToolTip(plain_tooltip("Take the model's classes for the unlabelled rows of this recording "
                                      "(A). Until then they do not count."));
    next_->setToolTip(plain_tooltip(
        "Go to where the model disagrees most with the labels (N). Click its class there to take it."));
    accept_->setShortcut(Qt::Key_A);
    next_->setShortcut(Qt::Key_N);

    auto* top = new QHBoxLayout;
    top->addWidget(plain_label("Recording"));
    top->addWidget(recordings_, 1);
    top->addWidget(open_);
    auto* main = new QVBoxLayout;
    main->addLayout(top);
    main->addWidget(timeline_, 1);
    main->addWidget(scroll_);
    main->addWidget(plain_label("Drag over the signals to give them the selected class. Drag an edge in the "
                                "band of labels to move it, and "
                                "right-click a label to remove it. The wheel zooms.",
                                true));
    auto* steps = new QHBoxLayout;
    steps->addWidget(undo_);
    steps->addWidget(redo_);
    auto* side = new QVBoxLayout;
    side->addWidget(classes_, 1);
    side->addWidget(accept_);
    side->addWidget(next_);
    side->addLayout(steps);
    auto* middle = new QHBoxLayout;
    middle->setSpacing(12);
    middle->addLayout(main, 3);
    middle->addLayout(side, 1);
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(status_, 1);
    bottom->addWidget(close);
    auto* column = new QVBoxLayout(this);
    column->addLayout(middle, 1);
    column->addLayout(bottom);
    resize_within_screen(*this, {1100, 620});
}

void LabelDialog::connect_parts() {
    connect(recordings_, &QComboBox::currentIndexChanged, this, [this](int recording) {
        if (labelling_ && recording >= 0) {
            timeline_->show_recording(labelling_.get(), recording);
            refresh();
        }
    });
    connect(timeline_, &LabelTimeline::edited, this, &LabelDialog::edit);
    connect(timeline_, &LabelTimeline::moved, this, [this] {
        const stream::LabelSpan all = labelling_->rows_of(recordings_->currentIndex());
        const stream::LabelSpan shown = timeline_->shown_rows();
        const QSignalBlocker quiet(scroll_);
        scroll_->setRange(all.first, all.end - (shown.end - shown.first));
        scroll_->setPageStep(shown.end - shown.first);
        scroll_->setSingleStep(1 + scroll_->pageStep() / 8);
        scroll_->setValue(shown.first);
    });
    connect(scroll_, &QScrollBar::valueChanged, this,
            [this](int first) { timeline_->show_rows(first, scroll_->pageStep()); });
    connect(classes_, &ClassList::current_changed, this, [this] {
        timeline_->set_label(classes_->current());
        if (labelling_) {
            labelling_->classes = classes_->names();
        }
    });
    connect(classes_, &ClassList::refused, status_, &QLabel::setText);
    connect(accept_, &QPushButton::clicked, this, [this] { edit("accepting proposals", proposals_here()); });
    connect(next_, &QPushButton::clicked, this, &LabelDialog::show_next_disagreement);
    connect(undo_, &QPushButton::clicked, &history_, &QUndoStack::undo);
    connect(redo_, &QPushButton::clicked, &history_, &QUndoStack::redo);
    // A button's own shortcut would take quick presses as one.
    new QShortcut(QKeySequence::Undo, this, &history_, &QUndoStack::undo);
    new QShortcut(QKeySequence::Redo, this, &history_, &QUndoStack::redo);
    for (const auto& [key, factor] : {std::pair(Qt::Key_Plus, 1.5), std::pair(Qt::Key_Minus, 1 / 1.5)}) {
        new QShortcut(key, this, this, [this, by = factor] {
            if (const stream::LabelSpan shown = timeline_->shown_rows(); labelling_) {
                timeline_->zoom(by, (shown.first + shown.end) / 2.0);
            }
        });
    }
    connect(&history_, &QUndoStack::indexChanged, this, &LabelDialog::refresh);
    connect(open_, &QPushButton::clicked, this, [this] {
        if (const QString path = QFileDialog::getOpenFileName(this, "Recording to label"); !path.isEmpty()) {
            source_ = {path.toStdString()};
            load();
        }
    });
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) {
        timeline_->set_placeholder(message);
        status_->setText(labelling_ ? "The model proposes nothing. " + message : "");
    });
}

void LabelDialog::load() {
    labelling_ = nullptr;
    answers_.clear();
    visited_.clear();
    history_.clear();
    recordings_->clear();
    classes_->clear();
    timeline_->show_recording(nullptr, 0);
    timeline_->set_placeholder("Reading…");
    refresh();
    runner_.start([this, source = source_, run = run_](Job& job) {
        const auto labelling = std::make_shared<stream::Labelling>(source, job.progress);
        job.deliver([this, labelling] { show_data(labelling); });
        if (run) {
            stream::Classifier classifier =
                run.visit([](const auto& result) { return stream::Classifier(result.model); });
            const QJsonObject recipe = source.path == run.source.path ? run.source.recipe : source.recipe;
            job.deliver([this, answers = labelling->ask(classifier, recipe, job.progress)] {
                take_answers(answers);
            });
        }
    });
}

void LabelDialog::show_data(std::shared_ptr<stream::Labelling> labelling) {
    labelling_ = std::move(labelling);
    for (const std::string& name : std::vector(labelling_->classes)) {
        classes_->add(name);
    }
    QStringList names;
    for (int recording = 0; recording < labelling_->recordings(); ++recording) {
        names.append(qt(labelling_->name_of(recording)));
    }
    recordings_->addItems(names);
    status_->setText(
        qt(fmt::format("Each edit is saved in {}. The data stays as it is.", labelling_->label_path())));
    timeline_->setFocus();
}

void LabelDialog::take_answers(std::vector<stream::ModelSpan> answers) {
    std::vector<int> places;
    for (const std::string& name : run_.classes()) {
        places.push_back(classes_->add(name));
    }
    answers_ = std::move(answers);
    for (stream::ModelSpan& answer : answers_) {
        answer.rows.label = places[answer.rows.label];
    }
    refresh();
}

void LabelDialog::edit(const QString& what, const std::vector<stream::LabelSpan>& changes) {
    if (classes_->names().empty()) {
        status_->setText("Type the name of a class first, on the right.");
    } else {
        history_.push(new Edit(*this, what, changes));
    }
}

void LabelDialog::apply(const std::vector<stream::LabelSpan>& changes) {
    labelling_->classes = classes_->names();
    labelling_->set(changes);
    recordings_->setCurrentIndex(labelling_->recording_of(changes.front().first));
    try {
        labelling_->save();
        status_->setText(qt(fmt::format("Saved in {}.", labelling_->label_path())));
    } catch (const JobError& error) {
        status_->setText("This edit is not saved.");
        show_error(this, "Cannot save the labels", error.what());
    }
}

std::vector<stream::LabelSpan> LabelDialog::proposals_here() const {
    const stream::LabelSpan rows = labelling_->rows_of(recordings_->currentIndex());
    const auto first = [](const stream::ModelSpan& answer) { return answer.rows.first; };
    return labelling_->proposals({std::ranges::lower_bound(answers_, rows.first, {}, first),
                                  std::ranges::lower_bound(answers_, rows.end, {}, first)});
}

void LabelDialog::show_next_disagreement() {
    const std::vector<stream::LabelSpan> ranked = labelling_->disagreements(answers_);
    auto next = std::ranges::find_if(
        ranked, [&](const stream::LabelSpan& span) { return std::ranges::count(visited_, span.first) == 0; });
    if (next == ranked.end()) {
        visited_.clear();
        next = ranked.begin();
    }
    visited_.push_back(next->first);
    recordings_->setCurrentIndex(labelling_->recording_of(next->first));
    const int margin = std::max(next->end - next->first, 4 * run_.input().window_length);
    timeline_->show_rows(next->first - margin, next->end - next->first + 2 * margin);
    status_->setText(qt(fmt::format("Disagreement {} of {}: the label is \"{}\", and the model says \"{}\".",
                                    next - ranked.begin() + 1, ranked.size(),
                                    labelling_->classes[labelling_->spans(*next)[0].label],
                                    labelling_->classes[next->label])));
}

void LabelDialog::refresh() {
    std::size_t proposals = 0;
    std::size_t disagreements = 0;
    if (labelling_) {
        labelling_->classes = classes_->names();
        if (!answers_.empty()) {
            std::vector<stream::LabelSpan> proposed = proposals_here();
            std::vector<stream::LabelSpan> differing = labelling_->disagreements(answers_);
            proposals = proposed.size();
            disagreements = differing.size();
            timeline_->set_model_spans(std::move(proposed), std::move(differing));
        }
        timeline_->refresh();
        std::vector<int> rows(labelling_->classes.size());
        for (const stream::LabelSpan& span :
             labelling_->spans({0, labelling_->rows_of(labelling_->recordings() - 1).end})) {
            if (span.label >= 0) {
                rows[span.label] += span.end - span.first;
            }
        }
        for (int label = 0; label < std::ssize(rows); ++label) {
            classes_->set_details(label,
                                  {qt(labelling_->row_seconds() > 0
                                          ? fmt::format("{:.0f} s", rows[label] * labelling_->row_seconds())
                                          : counted(rows[label], "row"))});
        }
    }
    classes_->setEnabled(labelling_ != nullptr);
    open_->setVisible(!labelling_);
    accept_->setEnabled(proposals > 0);
    next_->setEnabled(disagreements > 0);
    undo_->setEnabled(history_.canUndo());
    redo_->setEnabled(history_.canRedo());
}

void LabelDialog::done(int) {
    runner_.cancel();
    QDialog::done(history_.isClean() ? Rejected : Accepted);
}

} // namespace tacet::ui
