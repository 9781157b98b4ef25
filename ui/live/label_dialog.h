#pragma once

#include "common/job_runner.h"
#include "experiment/experiment.h"

#include <QDialog>
#include <QUndoStack>

#include <memory>
#include <vector>

class QComboBox;
class QLabel;
class QPushButton;
class QScrollBar;

namespace tacet::stream {
class Labelling;
struct LabelSpan;
struct ModelSpan;
} // namespace tacet::stream

namespace tacet::ui {

class ClassList;
class LabelTimeline;

// Edits the labels of recordings, and saves each edit at once. It is accepted if any have changed.
class LabelDialog : public QDialog {
    Q_OBJECT

public:
    // If there is a run, its model proposes labels.
    LabelDialog(DataSource source, Run run, QWidget* parent = nullptr);
    ~LabelDialog() override;

    DataSource source() const { return source_; }
    void done(int result) override;

private:
    class Edit;

    void lay_out();
    void connect_parts();
    void load();
    void show_data(std::shared_ptr<stream::Labelling> labelling);
    void take_answers(std::vector<stream::ModelSpan> answers);
    void edit(const QString& what, const std::vector<stream::LabelSpan>& changes);
    void apply(const std::vector<stream::LabelSpan>& changes);
    std::vector<stream::LabelSpan> proposals_here() const;
    void show_next_disagreement();
    void refresh();

    DataSource source_;
    Run run_;
    QComboBox* recordings_;
    LabelTimeline* timeline_;
    QScrollBar* scroll_;
    ClassList* classes_;
    QPushButton* open_;
    QPushButton* accept_;
    QPushButton* next_;
    QPushButton* undo_;
    QPushButton* redo_;
    QLabel* status_;

    std::shared_ptr<stream::Labelling> labelling_;
    std::vector<stream::ModelSpan> answers_;
    std::vector<int> visited_; // These disagreements have been shown, by their first rows.
    QUndoStack history_;
    JobRunner runner_;
};

} // namespace tacet::ui
