#include "window/panels/lesson_panel.h"

#include "charts/method_choice.h"
#include "charts/scene.h"
#include "common/theme.h"
#include "experiment/run_cache.h"
#include "support/text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <ranges>

namespace tacet::ui {

LessonPanel::LessonPanel()
    : list_(new QComboBox), introduction_(plain_label({}, true)), counter_(bold_label()),
      text_(plain_label({}, true)), changes_(muted_label()), table_(new QLabel),
      back_(new QPushButton("Back")), next_(new QPushButton) {
    list_->setAccessibleName("Lesson");
    list_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    next_->setObjectName("next_step");
    changes_->setObjectName("changes");
    table_->setObjectName("step_figures");
    table_->setTextFormat(Qt::RichText);
    table_->setWordWrap(true);
    table_->setMinimumWidth(1);

    auto* sheet = new QWidget;
    auto* words = new QVBoxLayout(sheet);
    words->setSpacing(10);
    for (QLabel* label : {introduction_, counter_, text_, changes_, table_}) {
        words->addWidget(label);
    }
    words->addStretch();
    auto* scroll = new QScrollArea;
    scroll->setAccessibleName("Lesson text");
    scroll->setWidget(sheet);
    scroll->setWidgetResizable(true);
    scroll->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroll->setBackgroundRole(QPalette::Base);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(back_);
    buttons->addWidget(next_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 2, 6, 0);
    layout->addWidget(list_);
    layout->addLayout(buttons);
    layout->addWidget(scroll, 1);

    for (const std::string& path : built_in_lessons()) {
        list_->addItem(qt(lessons_.emplace_back(load_lesson(path)).title));
    }
    connect(list_, &QComboBox::activated, this, &LessonPanel::start);
    connect(back_, &QPushButton::clicked, this, [this] { go_to(step_ - 1); });
    connect(next_, &QPushButton::clicked, this, [this] {
        const bool finished = step_ + 1 == std::ssize(lessons_.at(list_->currentIndex()).steps);
        list_->setCurrentIndex(list_->currentIndex() + (finished ? 1 : 0));
        finished || step_ < 0 ? start() : go_to(step_ + 1);
    });
    go_to(-1);
}

QSize LessonPanel::sizeHint() const {
    return {17 * fontMetrics().height(), 400};
}

void LessonPanel::add_lesson(const std::string& path) {
    list_->addItem(qt(lessons_.emplace_back(load_lesson(path)).title));
    list_->setCurrentIndex(list_->count() - 1);
    start();
}

void LessonPanel::start_first() {
    list_->setCurrentIndex(0);
    start();
}

void LessonPanel::start() {
    figures_.clear();
    emit lesson_started();
    go_to(0);
}

void LessonPanel::note_run(const Run& run) {
    const Lesson& lesson = lessons_.at(list_->currentIndex());
    if (step_ < 0 || figures_.contains(step_) || lesson.view_of(step_) == "recovery" ||
        run.kind() != kind_named(lesson.page)) {
        return;
    }
    if (const Setup setup = lesson.setup(step_); !gives_model_of(setup, run) || setup.energy != run.energy) {
        return;
    }
    const Figures all = figures_of(run);
    Row& row = figures_[step_];
    row.emplace_back("Accuracy", fmt::format("{:.1f}%", 100 * all.at("headline_accuracy")));
    // Any rare class has events, but they matter only in a lesson that sets alarms.
    const auto sets_alarms = [&lesson](int step) { return !lesson.setup(step).gating.alarms.events.empty(); };
    if (all.contains("false_alarms_per_hour") &&
        std::ranges::any_of(std::views::iota(0, static_cast<int>(lesson.steps.size())), sets_alarms)) {
        row.emplace_back("Found", fmt::format("{:.0f}%", 100 * all.at("events_found")));
        row.emplace_back("False/h", fmt::format("{:.1f}", all.at("false_alarms_per_hour")));
    } else if (all.contains("bytes")) {
        row.emplace_back("Traffic", format_bytes(all.at("bytes")));
        if (run.data().test_samples == 0) {
            row.emplace_back("Wrong", fmt::format("{:.1f}%", 100 * (1 - all.at("overall_accuracy"))));
        }
    } else {
        if (!is_one_board(run)) {
            const bool silent = std::ranges::max(run.gating().transmit_rates) == 0;
            row.emplace_back("Saving", silent ? "silent" : fmt::format("{:.1f}×", all.at("saving")));
        }
        row.emplace_back("Days", fmt::format("{:.0f}", all.at("life_days")));
    }
    list_figures();
}

// Only figures and titles of our own go into this rich text.
void LessonPanel::list_figures() {
    std::vector<std::string> titles;
    for (const auto& [step, row] : figures_) {
        for (const auto& [title, value] : row) {
            if (std::ranges::count(titles, title) == 0) {
                titles.push_back(title);
            }
        }
    }
    std::string html =
        "<table width='100%' style='font-size:small; white-space:pre'><tr><td>Step<td align='right'>" +
        join(titles, "<td align='right'>");
    const Lesson& lesson = lessons_.at(list_->currentIndex());
    std::optional<std::string> last_data;
    for (const auto& [step, row] : figures_) {
        const std::string own = lesson.steps.at(step).data.value_or(lesson.data);
        if (std::exchange(last_data, own).value_or(own) != own) {
            html += fmt::format("<tr><td colspan='{}'><i>On {}</i>", titles.size() + 1,
                                own == lesson.data ? "the first data again" : "other data");
        }
        html += fmt::format("<tr style='font-weight:{}'><td>{}", step == step_ ? "bold" : "normal", step + 1);
        for (const std::string& title : titles) {
            const auto cell = std::ranges::find(row, title, &Row::value_type::first);
            html += "<td align='right'>" + (cell == row.end() ? "" : cell->second);
        }
    }
    table_->setText(figures_.empty() ? QString() : qt(html + "</table>"));
}

void LessonPanel::step_by(int steps) {
    (steps < 0 ? back_ : next_)->click();
}

void LessonPanel::go_to(int step) {
    const Lesson& lesson = lessons_.at(list_->currentIndex());
    const bool last = step + 1 == std::ssize(lesson.steps);
    step_ = step;
    introduction_->setText(qt(lesson.introduction));
    introduction_->setVisible(step <= 0);
    counter_->setText(step < 0 ? QString() : QString("Step %1 of %2").arg(step + 1).arg(lesson.steps.size()));
    text_->setText(step < 0 ? QString() : qt(lesson.steps.at(step).text));
    std::vector<std::string> changed;
    if (step >= 0 && lesson.view_of(step) != "recovery") {
        const MethodChoice choice = method_choice(kind_named(lesson.page));
        for (const SettingChange& change : lesson.changes(step)) {
            changed.push_back(change.name == choice.setting ? "Method: " + choice.title_of(change.value)
                                                            : change.label + ": " + change.value);
        }
    }
    changes_->setText(qt("This step set\n  " + join(changed, "\n  ")));
    changes_->setVisible(!changed.empty());
    list_figures();
    back_->setEnabled(step > 0);
    next_->setText(step < 0 ? "Start" : last ? "Next lesson" : "Next step");
    next_->setEnabled(!last || list_->currentIndex() + 1 < list_->count());
    if (step >= 0) {
        emit step_chosen(lesson, step);
    }
}

} // namespace tacet::ui
