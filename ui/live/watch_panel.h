#pragma once

#include "experiment/experiment.h"
#include "experiment/loaded_data.h"

#include <QWidget>

#include <memory>
#include <string>

class QLabel;

namespace tacet::ui {

class AnswerView;
class BoardBar;
class SignalView;

// Plays live boards through a run's integer model.
class WatchPanel : public QWidget {
    Q_OBJECT

public:
    explicit WatchPanel(QWidget* parent = nullptr);
    ~WatchPanel() override;

    // The boards stay connected, and the new model takes over. The simulated board plays `open_data`, which
    // may be null.
    void set_run(const Run& run, std::shared_ptr<const LoadedData> open_data);

private:
    struct Session;

    void restart();
    void advance();
    void show_session(double now);

    BoardBar* boards_;
    SignalView* view_;
    AnswerView* answer_;
    QLabel* figures_;
    QLabel* notice_;
    Run run_;
    std::unique_ptr<Session> session_; // It is null without boards or a model, and if they do not fit.
    double figures_due_ = 0;
};

} // namespace tacet::ui
