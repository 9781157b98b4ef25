#include "live/watch_panel.h"

#include "live/answer_view.h"
#include "live/board_bar.h"
#include "live/watch_log.h"
#include "stream/watcher.h"

#include <QBoxLayout>
#include <QLabel>

#include <utility>

namespace tacet::ui {

struct WatchPanel::Session {
    Run run;
    stream::Classifier classifier =
        run.visit([](const auto& result) { return stream::Classifier(result.model); });
    stream::Watcher watcher;
    WatchLog log{run, classifier};

    Session(Run watched, const BoardBar& bar)
        : run(std::move(watched)), watcher(classifier, run.source.recipe, bar.boards()) {}
};

WatchPanel::WatchPanel(QWidget* parent)
    : QWidget(parent), boards_(new BoardBar), view_(new SignalView), answer_(new AnswerView),
      figures_(plain_label({}, true)), notice_(plain_label({}, true)) {
    setObjectName("watch_panel");
    view_->setObjectName("live_signals");
    view_->set_axis_label("Time (s)");
    answer_->setObjectName("live_answer");
    figures_->setObjectName("live_figures");
    notice_->setObjectName("live_notice");

    auto* side = new QVBoxLayout;
    side->addWidget(answer_, 1);
    side->addWidget(figures_);
    auto* middle = new QHBoxLayout;
    middle->setSpacing(12);
    middle->addWidget(view_, 3);
    middle->addLayout(side, 1);
    auto* column = new QVBoxLayout(this);
    column->addWidget(boards_);
    column->addLayout(middle, 1);
    column->addWidget(notice_);

    connect(boards_, &BoardBar::connected, this, &WatchPanel::restart);
    connect(boards_, &BoardBar::disconnecting, this, [this] {
        session_ = nullptr;
        notice_->clear();
    });
    connect(boards_, &BoardBar::arrived, this, [this](std::size_t board, const stream::Batch& batch) {
        if (session_) {
            session_->watcher.add(board, batch);
        }
    });
    connect(boards_, &BoardBar::polled, this, &WatchPanel::advance);
    set_run({}, nullptr);
    show_session(0);
}

WatchPanel::~WatchPanel() = default;

void WatchPanel::set_run(const Run& run, std::shared_ptr<const LoadedData> open_data) {
    const int seed = run ? run.visit([](const auto& result) { return result.settings.seed; }) : 0;
    boards_->set_simulation(
        [seed, loaded = std::move(open_data)](const Progress& progress) {
            if (!loaded) {
                throw InputError("The simulated board plays the open data, which has not been read.");
            }
            return std::make_shared<const stream::Playback>(*loaded->dataset(seed, progress));
        },
        true);
    const bool other_data = run && run_ && run.source != run_.source;
    run_ = run;
    if (other_data && boards_->playback() != nullptr) {
        boards_->disconnect_boards();
    }
    // Flashed devices go on with the model that they have.
    if (session_ && run && (session_->run.result == run.result || session_->watcher.taken_messages() > 0)) {
        session_->run.energy = run.energy;
        notice_->setText(session_->run.result == run.result
                             ? notice_->text()
                             : "The devices run an earlier model than the one on show.");
    } else {
        restart();
    }
}

void WatchPanel::restart() {
    session_ = nullptr;
    notice_->clear();
    try {
        session_ = run_ && !boards_->boards().empty() ? std::make_unique<Session>(run_, *boards_) : nullptr;
    } catch (const InputError& error) {
        notice_->setText(error.what());
    }
}

void WatchPanel::advance() {
    const double now = stream::steady_seconds();
    try {
        if (session_) {
            stream::Watcher& watcher = session_->watcher;
            const stream::Watched watched = watcher.answer(now);
            session_->log.add(watched, now, boards_->shown_seconds(), watcher.hears_messages());
            if (!watched.warnings.empty()) {
                notice_->setText(qt(watched.warnings.front()));
            } else if (watcher.hears_messages() && session_->run.result == run_.result) {
                notice_->setText(watcher.taken_messages() > 0
                                     ? ""
                                     : "These messages are from another model. Open the run that was "
                                       "exported, or export this one.");
            }
        }
    } catch (const InputError& error) {
        session_ = nullptr;
        notice_->setText(qt(std::string(error.cause())));
    }
    if (isVisible() || boards_->boards().empty()) {
        show_session(now);
    }
}

void WatchPanel::show_session(double now) {
    constexpr double seconds_between_figures = 0.5;
    view_->set_placeholder(boards_->boards().empty()
                               ? "Connect a board that prints its readings, or one that runs this "
                                 "model.\nWith no board at hand, the simulated one plays the held-out data."
                           : session_ && session_->watcher.hears_messages()
                               ? "Flashed devices send no readings. Tacet is their centre."
                               : "");
    view_->set_signals(boards_->recent_signals());
    view_->set_span(-boards_->shown_seconds(), 0);
    view_->set_bands(session_ ? session_->log.bands(now) : std::vector<SignalView::Band>());
    answer_->set_answer(session_ ? session_->log.answer(now) : AnswerView::Answer{"No answer yet"});
    if (!session_ || now >= figures_due_) {
        figures_->setText(session_ ? qt(session_->log.figures()) : "");
        figures_due_ = now + seconds_between_figures;
    }
    notice_->setVisible(!notice_->text().isEmpty());
}

} // namespace tacet::ui
