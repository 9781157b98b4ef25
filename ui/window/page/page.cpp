#include "window/page/page.h"

#include "charts/summary_charts.h"
#include "common/plot.h"
#include "common/settings_form.h"
#include "experiment/file.h"
#include "live/watch_panel.h"
#include "support/text.h"
#include "window/page/headline.h"
#include "window/page/network_diagram.h"
#include "window/page/pace_control.h"
#include "window/page/playback_bar.h"
#include "window/page/view_sheet.h"
#include "window/panels/notice.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QTabBar>
#include <QTabWidget>

namespace tacet::ui {
namespace {

constexpr int gap = 6;

// QTabWidget paints only a frame, which here would be a stray line under the playback bar.
class BareTabs : public QTabWidget {
public:
    // The window's least size counts one line for each sentence, so this is room for those that wrap.
    QSize minimumSizeHint() const override {
        return QTabWidget::minimumSizeHint() + QSize(0, 4 * fontMetrics().height());
    }

protected:
    void paintEvent(QPaintEvent*) override {}
};

} // namespace

Page::Page(RunKind kind, Workspace& workspace, QMenu& data_choices)
    : kind_(kind), description_(page_of(kind)), workspace_(workspace), updater_(kind, workspace),
      steps_(make_steps(data_choices)), summary_(new QWidget), introduction_(plain_label({}, true)),
      notice_(new Notice), tabs_(new BareTabs), playback_(new PlaybackBar), diagram_(new NetworkDiagram),
      pace_(new PaceControl(workspace)), live_(new WatchPanel(this)) {
    setObjectName(qt(kind_name(kind)));
    notice_->setObjectName("notice");
    figures_ = new QHBoxLayout;
    for (Headline*& headline : headlines_) {
        headline = new Headline;
        figures_->addWidget(headline);
    }
    auto* results = new QVBoxLayout;
    auto* summary = new QVBoxLayout(summary_);
    summary->setContentsMargins({});
    introduction_->setObjectName("introduction");
    introduction_->setMinimumWidth(1);
    summary->addWidget(introduction_);
    summary->addLayout(figures_);
    summary->addWidget(pace_);
    results->addWidget(summary_);
    results->addWidget(tabs_, 1);
    results->addWidget(notice_);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, gap, gap, 0);
    layout->setSpacing(gap);
    layout->addWidget(steps_);
    layout->addLayout(results, 1);

    tabs_->setDocumentMode(true);
    tabs_->tabBar()->setDrawBase(false);
    tabs_->tabBar()->setAccessibleName("Views");
    tabs_->setCornerWidget(playback_);
    for (const ViewDescription& view : description_.views) {
        add_view(view);
    }
    tabs_->setTabToolTip(tabs_->addTab(live_, "Live"),
                         "Plays a board, or a simulated one, through this model.");

    connect(&updater_, &RunUpdater::scene_changed, this, &Page::refresh);
    connect(controls_, &Controls::event_chosen, this, [this] { show_view("alarms"); });
    connect(tabs_, &QTabWidget::currentChanged, this, [this] {
        updater_.want(sheet() != nullptr ? sheet()->study() : Study::none);
        refresh();
    });
    connect(playback_, &PlaybackBar::moved, this, [this] {
        refresh_replay();
        if (description_.has_rounds && playback_->steered()) {
            refresh_plots();
        }
    });
    updater_.want(views_.front()->study());
    refresh();
}

QWidget* Page::make_steps(QMenu& data_choices) {
    auto* steps = new QWidget;
    auto* column = new QVBoxLayout(steps);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addWidget(controls_ = new Controls(kind_, workspace_, updater_, data_choices), 1);
    auto* last = new QVBoxLayout;
    column->addLayout(last);
    last->setContentsMargins(10, 0, 4, 0);
    last->setSpacing(4);
    last->addWidget(step_heading(3, "Export"));
    last->addLayout(exports_ = new QHBoxLayout);
    steps->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    return steps;
}

void Page::add_export_button(QAction* action, const QString& text) {
    auto* button = new QPushButton(text);
    button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    button->setEnabled(action->isEnabled());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QPushButton::setEnabled);
    exports_->addWidget(button, 1);
}

void Page::add_view(const ViewDescription& described) {
    ViewSheet* view = views_.emplace_back(new ViewSheet(description_, described, diagram_));
    connect(view, &ViewSheet::picked, this, &Page::pick);
    connect(view, &ViewSheet::filled_changed, this, &Page::refresh);
    connect(view, &ViewSheet::place_chosen, this, [this](Span place) {
        if (sheet()->plot("timeline") == nullptr) {
            show_view("timeline");
        }
        sheet()->plot("timeline")->show_span(place);
    });
    if (view->study() == Study::frontier) {
        view->add_footer(make_frontier_options());
    }
    if (Plot* trade_off = view->plot("trade-off")) {
        trade_off->add_button(other_cost_ = new QAction(trade_off));
        other_cost_->setObjectName("other_cost");
        connect(other_cost_, &QAction::triggered, this, [this] {
            against_life_ = !trades_for_life(scene());
            refresh_plots();
        });
    }
    tabs_->addTab(view, described.title);
}

Scene Page::scene() const {
    Scene shown = updater_.scene();
    shown.against_life = against_life_;
    return shown;
}

ViewSheet* Page::sheet() const {
    return qobject_cast<ViewSheet*>(tabs_->currentWidget());
}

std::string Page::view_name() const {
    return sheet() != nullptr ? sheet()->described().name : "live";
}

QWidget* Page::make_frontier_options() {
    auto* strip = new QWidget;
    auto* row = new QHBoxLayout(strip);
    row->setContentsMargins(4, 0, 0, 0);
    row->setSpacing(2 * gap);
    for (const Setting& field : study_settings_.fields(kind_)) {
        auto* form = frontier_forms_.emplace_back(new SettingsForm({field}));
        connect(form, &SettingsForm::edited, this, [this] { updater_.set_study_settings(study_settings_); });
        row->addWidget(form, field.kind == Setting::Kind::choice ? 5 : 3);
    }
    return strip;
}

void Page::show_view(const std::string& name) {
    asked_view_ = name;
    const auto view =
        std::ranges::find(views_, name, [](const ViewSheet* each) { return each->described().name; });
    const int index = view != views_.end() || name == "live" ? static_cast<int>(view - views_.begin()) : 0;
    tabs_->setTabVisible(index, true);
    tabs_->setCurrentIndex(index);
    refresh_tabs();
}

void Page::highlight_plot(const std::string& name) {
    for (ViewSheet* view : views_) {
        view->fill_with(nullptr);
        view->highlight(name);
    }
}

void Page::end_lesson() {
    asked_view_.clear();
    highlight_plot({});
    refresh_tabs();
}

void Page::show_next_view(int step) {
    int index = tabs_->currentIndex();
    do {
        index = (index + step + tabs_->count()) % tabs_->count();
    } while (!tabs_->isTabVisible(index));
    tabs_->setCurrentIndex(index);
}

Plot* Page::current_plot() const {
    return sheet() != nullptr ? sheet()->current_plot() : nullptr;
}

void Page::pick(const ChartKind& chart, int series, int point) {
    Setup setup = workspace_.setup();
    if (chart.select != nullptr) {
        chart.select(updater_.scene(), series, point, setup);
    } else if (chart.study == Study::frontier) {
        description_.select_point(updater_.scene().findings, series, point, setup);
        updater_.select(setup);
        return;
    } else {
        Setup visited = visit_at(scene(), series, point).setup;
        apply_settings(setup.method_fields(kind_), settings_to_json(visited.method_fields(kind_)));
        setup.trials = visited.trials;
    }
    workspace_.edit("selecting a point", setup);
}

// A preview lacks some of what its run will have, so it decides what applies only until a run has finished.
void Page::refresh_tabs() {
    const Run& run = updater_.scene().run;
    if (run && (updater_.settled() || !fitted_ || fitted_.source != run.source)) {
        fitted_ = run;
    }
    for (int index = 0; index < std::ssize(views_); ++index) {
        const ViewDescription& view = views_[index]->described();
        const bool applies = view.applies == nullptr || (fitted_ && view.applies(fitted_));
        const bool wanted = view.name == asked_view_ || index == tabs_->currentIndex();
        const bool shown =
            view.follows_settings ? applies || (wanted && !updater_.settled()) : view.name == asked_view_;
        if (fitted_) {
            views_[index]->leave_out_plots_unfit_for(fitted_);
        }
        if (!shown && index == tabs_->currentIndex()) {
            tabs_->setCurrentIndex(0);
        }
        if (tabs_->isTabVisible(index) != shown) {
            tabs_->setTabVisible(index, shown);
        }
    }
}

void Page::refresh() {
    const Run& run = updater_.scene().run;
    if (run != drawn_) {
        drawn_ = run;
        estimate_ = run ? run.estimate() : energy::Estimate();
        playback_->set_frames(run ? description_.replay_length(run) : 0);
    }
    Headlines texts = headlines_of(kind_, run, estimate_);
    if (updater_.stopped() && !updater_.settled()) {
        texts.accuracy.context = "stopped before the end";
    }
    introduction_->setText(qt(run ? description_.introduction(run) : description_.purpose));
    refresh_tabs();
    const bool follows_settings = sheet() == nullptr || sheet()->described().follows_settings;
    const bool filled = sheet() != nullptr && sheet()->filled();
    summary_->setVisible(follows_settings && !filled);
    steps_->setVisible(!filled);
    layout()->setContentsMargins(filled ? gap : 0, gap, gap, 0);
    controls_->show_sliders(follows_settings);
    pace_->follow(run);
    if (updater_.settled() && std::exchange(watched_, run) != run) {
        live_->set_run(retraining_reason(run).empty() ? run : Run(), workspace_.data());
    }
    if (study_settings_ != updater_.study_settings()) {
        study_settings_ = updater_.study_settings();
        std::ranges::for_each(frontier_forms_, &SettingsForm::refresh);
    }
    const auto tiles = texts.events ? std::array{*texts.events, texts.accuracy, texts.traffic, texts.life}
                                    : std::array{texts.accuracy, texts.traffic, texts.life, texts.flash};
    const auto widths = texts.events ? std::array{6, 7, 6, 8} : std::array{7, 6, 8, 5};
    for (int index = 0; const HeadlineText& text : tiles) {
        figures_->setStretch(index, widths.at(index));
        headlines_.at(index++)->set(text, updater_.settled() || updater_.watching());
    }
    // A corner widget that is only hidden would still take its room from the tabs.
    const bool replays = view_name() == "overview" || view_name() == "rounds";
    if (replays != (tabs_->cornerWidget() != nullptr)) {
        tabs_->setCornerWidget(replays ? playback_ : nullptr);
        playback_->setVisible(replays);
    }
    refresh_notice();
    refresh_plots();
    refresh_replay();
}

void Page::refresh_notice() {
    using Tone = Notice::Tone;
    const Run& run = updater_.scene().run;
    if (updater_.watching()) {
        const QString state = updater_.failure().isEmpty() ? updater_.watch_stage() : updater_.failure();
        notice_->tell(state, updater_.failure().isEmpty() ? Tone::information : Tone::problem,
                      {{"Back to the simulation", [this] { updater_.stop_watching(); }}});
    } else if (const std::string reason = retraining_reason(run); !reason.empty() && updater_.settled()) {
        const Notice::Button train{"Train again", [this] { workspace_.forget_outdated_runs(); }};
        const Notice::Button locate{"Locate data…", [this] { emit locate_data_requested(); }};
        const bool lost = !workspace_.data_problem().isEmpty();
        notice_->tell(qt(reason) + (lost ? " Its data is missing." : ""), Tone::problem,
                      {lost ? locate : train});
    } else if (!workspace_.data_problem().isEmpty()) {
        const QString state = updater_.settled() ? " These are the saved results, which still export."
                                                 : " Nothing can be trained without the data.";
        notice_->tell(workspace_.data_problem() + state, Tone::problem,
                      {{"Locate data…", [this] { emit locate_data_requested(); }}});
    } else if (!updater_.failure().isEmpty()) {
        notice_->tell(updater_.failure(), Tone::problem);
    } else if (updater_.stopped()) {
        notice_->tell("Stopped before the end.", Tone::information,
                      {{"Start again", [this] { updater_.resume(); }}});
    } else if (updater_.outdated()) {
        notice_->tell("The data has changed since this model was trained.", Tone::problem,
                      {{"Train again", [this] { workspace_.forget_outdated_runs(); }}});
    } else if (updater_.settled()) {
        std::vector<std::string> remarks = estimate_.problems;
        remarks.push_back(description_.remark(updater_.scene(), view_name()));
        if (view_name() == "battery") {
            remarks.push_back(estimate_.drain.sentence());
        }
        std::erase(remarks, "");
        std::ranges::copy(run.visit([](const auto& result) { return result.warnings; }),
                          std::back_inserter(remarks));
        notice_->tell(qt(join(remarks, " ")), estimate_.problems.empty() ? Tone::information : Tone::problem);
    } else if (notice_->urgent()) {
        // A mere remark stays during training, so that the plots do not jump with every drag.
        notice_->clear();
    }
}

void Page::refresh_plots() {
    if (sheet() == nullptr) {
        return;
    }
    Scene shown = scene();
    if (playback_->steered() && description_.has_rounds) {
        shown.cursor = playback_->frame();
    }
    const bool life = trades_for_life(shown);
    other_cost_->setText(!life ? "Show days" : description_.has_rounds ? "Show bytes" : "Show saving");
    const bool no_data = !workspace_.data_problem().isEmpty() || updater_.outdated();
    const char* waiting = updater_.watching() ? "Waiting for the fleet…"
                          : no_data           ? "This needs the data that the model was trained on."
                                              : "Starting…";
    sheet()->draw(shown, waiting, !no_data);
}

void Page::refresh_replay() {
    const int last = drawn_ ? description_.replay_length(drawn_) - 1 : -1;
    const bool live = updater_.watching() && !playback_->steered();
    diagram_->show_frame(last < 0
                             ? ReplayFrame()
                             : replay_frame(updater_.scene(), estimate_, live ? last : playback_->frame()));
}

} // namespace tacet::ui
