#pragma once

#include "window/page/controls.h"

#include <array>

class QAction;
class QBoxLayout;
class QLabel;
class QMenu;
class QTabWidget;

namespace tacet::ui {

class Headline;
class NetworkDiagram;
class Notice;
class PaceControl;
class PlaybackBar;
class Plot;
class ViewSheet;
class WatchPanel;

// Gating or Federated: the three steps on the left, four headlines on top, and views of plots below them.
class Page : public QWidget {
    Q_OBJECT

public:
    Page(RunKind kind, Workspace& workspace, QMenu& data_choices);

    void add_export_button(QAction* action, const QString& text);

    RunUpdater& updater() { return updater_; }
    Controls& controls() { return *controls_; }
    PlaybackBar& playback() { return *playback_; }
    Scene scene() const; // The updater's, with the choices that were made on the plots.

    // A view that is asked for has its tab at once, even if it is only for lessons or its run is yet to come.
    void show_view(const std::string& name);
    void highlight_plot(const std::string& name); // An empty name highlights none.
    void end_lesson();
    void show_next_view(int step);
    Plot* current_plot() const; // the one with the focus, or else the view's first; null on the Live view

signals:
    void locate_data_requested();

private:
    QWidget* make_steps(QMenu& data_choices);
    ViewSheet* sheet() const; // It is null on the Live view.
    std::string view_name() const;
    void add_view(const ViewDescription& described);
    QWidget* make_frontier_options();
    void pick(const ChartKind& chart, int series, int point);
    void refresh();
    void refresh_tabs();
    void refresh_notice();
    void refresh_plots();
    void refresh_replay();

    RunKind kind_;
    const PageDescription& description_;
    Workspace& workspace_;
    RunUpdater updater_;
    StudySettings study_settings_;
    Controls* controls_ = nullptr;
    QBoxLayout* exports_ = nullptr;
    QWidget* steps_;
    std::array<Headline*, 4> headlines_{};
    QBoxLayout* figures_ = nullptr; // It holds the headlines.
    QWidget* summary_;              // The introduction and the headlines.
    QLabel* introduction_;
    std::vector<SettingsForm*> frontier_forms_;
    Notice* notice_;
    QTabWidget* tabs_;
    PlaybackBar* playback_;
    NetworkDiagram* diagram_;
    PaceControl* pace_;
    WatchPanel* live_;
    QAction* other_cost_ = nullptr; // It puts the trade-off against battery life, or back.
    std::optional<bool> against_life_;
    std::vector<ViewSheet*> views_;
    std::string asked_view_;
    Run fitted_; // The tabs and the plots are those that apply to this run.
    Run watched_;
    Run drawn_;
    energy::Estimate estimate_; // of drawn_
};

} // namespace tacet::ui
