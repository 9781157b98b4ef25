#pragma once

#include "common/theme.h"
#include "state/recovery_files.h"

#include <QMainWindow>

#include <array>

class QStackedWidget;
class QTabBar;

namespace tacet::ui {

class FileActions;
class JobStatus;
class LessonPanel;
class Notice;
class Page;
class RunsPanel;

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    // An experiment, or data to import.
    void open(const QString& path);

    Workspace& workspace() { return workspace_; }
    Page& page() const;
    bool busy() const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void build_pages();
    void build_docks();
    void refresh();
    void place_lessons();
    void offer_recovery();

    // In main_window_menus.cpp.
    void build_menus();
    void build_file_menu(QMenu& menu);
    void build_run_menu(QMenu& menu);
    void build_view_menu(QMenu& menu);
    void build_help_menu(QMenu& menu);
    void build_data_menu();
    void build_tool_bar();
    QAction* add_action(QMenu& menu, const QString& name, const QString& text, const QKeySequence& key,
                        const std::function<void()>& act);
    QAction* action(const QString& name) const;

    void export_firmware();
    void write_report();
    void show_manual(const QString& page);
    void turn_page(int step);
    void watch_fleet();
    void pin_fleet();
    void stop_jobs();
    void present(bool on);

    Workspace workspace_;
    RecoveryFiles recovery_;
    FileActions* files_;
    QMenu* data_menu_;
    std::array<Page*, 2> pages_{};
    QTabBar* page_tabs_;
    QStackedWidget* stack_;
    Notice* notice_;
    RunsPanel* runs_;
    LessonPanel* lessons_;
    QDockWidget* runs_dock_ = nullptr;
    QDockWidget* lessons_dock_ = nullptr;
    JobStatus* status_ = nullptr;
    QAction* first_lesson_ = nullptr; // It stands for the offer's button in the tool bar.
    bool has_pins_ = false;
    bool runs_were_shown_ = false; // This is how things stood before the presentation.
};

} // namespace tacet::ui
