#pragma once

#include "experiment/lesson.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace tacet::ui {

// Walks through a lesson, one step at a time.
class LessonPanel : public QWidget {
    Q_OBJECT

public:
    LessonPanel();

    void add_lesson(const std::string& path); // and starts it; throws InputError
    void start_first();
    void step_by(int steps); // As Back does for -1, and Next for 1.

    // Keeps the run's figures beside those of the earlier steps, if it is the present step's run.
    void note_run(const Run& run);

    QSize sizeHint() const override;

signals:
    void lesson_started(); // It comes before step_chosen().
    void step_chosen(const tacet::Lesson& lesson, int step);

private:
    using Row = std::vector<std::pair<std::string, std::string>>; // Each figure has its title.

    void start();
    void go_to(int step); // -1 shows the introduction alone, and loads nothing
    void list_figures();

    std::vector<Lesson> lessons_;
    int step_ = -1;
    std::map<int, Row> figures_; // Each step that has run has a row.
    QComboBox* list_;
    QLabel* introduction_;
    QLabel* counter_;
    QLabel* text_;
    QLabel* changes_;
    QLabel* table_;
    QPushButton* back_;
    QPushButton* next_;
};

} // namespace tacet::ui
