#include "window/main_window.h"

#include "common/plot.h"
#include "window/file_actions.h"
#include "window/page/page.h"
#include "window/page/playback_bar.h"
#include "window/panels/lesson_panel.h"
#include "window/panels/runs_panel.h"

#include <QActionGroup>
#include <QClipboard>
#include <QDockWidget>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenuBar>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QShortcut>
#include <QStatusBar>
#include <QTabBar>
#include <QToolBar>

namespace tacet::ui {

QAction* MainWindow::add_action(QMenu& menu, const QString& name, const QString& text,
                                const QKeySequence& key, const std::function<void()>& act) {
    QAction* added = menu.addAction(text, key, this, act);
    added->setObjectName(name);
    return added;
}

QAction* MainWindow::action(const QString& name) const {
    return menuBar()->findChild<QAction*>(name);
}

void MainWindow::build_menus() {
    build_file_menu(*menuBar()->addMenu("&File"));
    QMenu* edit = menuBar()->addMenu("&Edit");
    QAction* undo = workspace_.history().createUndoAction(edit, "&Undo");
    QAction* redo = workspace_.history().createRedoAction(edit, "&Redo");
    undo->setShortcuts(QKeySequence::Undo);
    redo->setShortcuts(QKeySequence::Redo);
    edit->addActions({undo, redo});
    edit->addSeparator();
    add_action(*edit, "reset", "Reset &settings", {},
               [this] { workspace_.edit("resetting", Setup{workspace_.setup().source}); });
    build_run_menu(*menuBar()->addMenu("&Run"));
    build_view_menu(*menuBar()->addMenu("&View"));
    build_help_menu(*menuBar()->addMenu("&Help"));
    build_data_menu();
    build_tool_bar();
}

void MainWindow::build_file_menu(QMenu& menu) {
    add_action(menu, "new", "&New", QKeySequence::New, [this] { files_->start_anew(); });
    add_action(menu, "open", "&Open…", QKeySequence::Open, [this] { files_->choose_file(); });
    add_action(menu, "open_folder", "Open &folder…", QKeySequence("Ctrl+Shift+O"),
               [this] { files_->choose_folder(); });
    QMenu* recent = menu.addMenu("Open &recent");
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { files_->list_recent(*recent); });
    files_->list_demos(*menu.addMenu("Simulated &demos"));
    add_action(menu, "catalogue", "&Public data sets…", {}, [this] { files_->choose_public_data(); });
    add_action(menu, "record", "Re&cord from a board…", {}, [this] { files_->record(); });
    menu.addSeparator();
    add_action(menu, "label", "La&bel a recording…", {},
               [this] { files_->label(workspace_.setup().source); });
    add_action(menu, "edit_import", "&Import settings…", QKeySequence("Ctrl+I"),
               [this] { files_->import(workspace_.setup().source); });
    add_action(menu, "reload", "Re&load data", QKeySequence::Refresh,
               [this] { workspace_.open_data(workspace_.setup().source); });
    menu.addSeparator();
    add_action(menu, "save", "&Save", QKeySequence::Save, [this] { files_->save(); });
    add_action(menu, "save_as", "Save &as…", QKeySequence("Ctrl+Shift+S"), [this] { files_->save_as(); });
    add_action(menu, "save_plot", "Save plo&t…", QKeySequence("Ctrl+Shift+P"), [this] {
        if (Plot* plot = page().current_plot(); plot != nullptr && !plot->chart().empty()) {
            plot->save_as();
        }
    });
    add_action(menu, "write_report", "&Write a report…", QKeySequence("Ctrl+R"), [this] { write_report(); });
    add_action(menu, "export_firmware", "&Export firmware…", QKeySequence("Ctrl+E"),
               [this] { export_firmware(); });
    menu.addSeparator();
    add_action(menu, "quit", "&Quit", QKeySequence("Ctrl+Q"), [this] {
        close();
    })->setMenuRole(QAction::QuitRole);
}

void MainWindow::build_run_menu(QMenu& menu) {
    add_action(menu, "pin", "&Pin run", QKeySequence("Ctrl+D"), [this] {
        runs_->pin(page().updater().scene().run);
        runs_dock_->show();
    });
    add_action(menu, "copy_command", "&Copy as command", QKeySequence("Ctrl+Shift+C"), [this] {
        QGuiApplication::clipboard()->setText(qt(command_line(page().updater().scene().run)));
        statusBar()->showMessage("Copied a tacet-cli command that reproduces this run.", 5000);
    });
    add_action(menu, "stop", "&Stop", QKeySequence("Ctrl+."), [this] { stop_jobs(); });
    menu.addSeparator();
    add_action(menu, "toggle_replay", "Play or pause the &replay", QKeySequence("Ctrl+K"),
               [this] { page().playback().toggle(); });
    add_action(menu, "step_replay", "S&tep the replay", QKeySequence("Ctrl+J"),
               [this] { page().playback().step(); });
    menu.addSeparator();
    add_action(menu, "watch_board", "Watch a &board", {}, [this] { page().show_view("live"); });
    add_action(menu, "watch_fleet", "&Watch a fleet…", {}, [this] { watch_fleet(); });
    add_action(menu, "pin_fleet", "Pin a &fleet's model…", {}, [this] { pin_fleet(); });
}

void MainWindow::build_view_menu(QMenu& menu) {
    add_action(menu, "show_gating", "&Gating", QKeySequence("Ctrl+1"),
               [this] { workspace_.set_page(RunKind::gating); });
    add_action(menu, "show_federated", "&Federated", QKeySequence("Ctrl+2"),
               [this] { workspace_.set_page(RunKind::federated); });
    add_action(menu, "next_view", "&Next view", QKeySequence("Ctrl+PgDown"),
               [this] { page().show_next_view(1); });
    add_action(menu, "previous_view", "Pre&vious view", QKeySequence("Ctrl+PgUp"),
               [this] { page().show_next_view(-1); });
    menu.addSeparator();
    menu.addAction(runs_dock_->toggleViewAction());
    QAction* teaching = add_action(menu, "show_lessons", "&Lessons", QKeySequence("Ctrl+L"), [] {});
    teaching->setCheckable(true);
    connect(teaching, &QAction::toggled, this, [this](bool shown) {
        if (!shown) {
            std::ranges::for_each(pages_, &Page::end_lesson);
        }
        place_lessons();
    });
    menu.addSeparator();

    QMenu* themes = menu.addMenu("&Theme");
    auto* group = new QActionGroup(themes);
    const QString remembered = QSettings().value("theme", "system").toString();
    for (const auto& [name, text, theme] : {std::tuple{"system", "&System", Theme::system},
                                            {"light", "&Light", Theme::light},
                                            {"dark", "&Dark", Theme::dark}}) {
        QAction* choice = add_action(*themes, name, text, {}, [name, theme] {
            apply_theme(theme);
            QSettings().setValue("theme", name);
        });
        group->addAction(choice)->setCheckable(true);
        if (remembered == name) {
            choice->setChecked(true);
            apply_theme(theme);
        }
    }
    QAction* presenting = add_action(menu, "present", "&Presentation mode", Qt::Key_F11, [] {});
    presenting->setCheckable(true);
    connect(presenting, &QAction::toggled, this, &MainWindow::present);
    const auto add_key = [this](Qt::Key key, const std::function<void()>& act) {
        auto* shortcut = new QShortcut(key, this, act);
        shortcut->setObjectName("presenting");
        shortcut->setEnabled(false);
    };
    for (const auto& [back, on] : {std::pair{Qt::Key_PageUp, Qt::Key_PageDown},
                                   {Qt::Key_Left, Qt::Key_Right},
                                   {Qt::Key_Up, Qt::Key_Down}}) {
        add_key(back, [this] { turn_page(-1); });
        add_key(on, [this] { turn_page(1); });
    }
    add_key(Qt::Key_Escape, [presenting] { presenting->setChecked(false); });
}

void MainWindow::build_help_menu(QMenu& menu) {
    add_action(menu, "manual", "&Manual", QKeySequence::HelpContents, [this] { show_manual("README.md"); });
    add_action(menu, "glossary", "&Glossary", {}, [this] { show_manual("docs/glossary.md"); });
    add_action(menu, "papers", "The &papers", {}, [this] { show_manual("docs/papers.md"); });
    menu.addSeparator();
    add_action(menu, "lessons", "&Lessons", {}, [this] { action("show_lessons")->setChecked(true); });
    add_action(menu, "open_lesson", "&Open a lesson…", {}, [this] {
        const QString path = QFileDialog::getOpenFileName(this, "Open a lesson", {}, "Lessons (*.json)");
        try {
            if (!path.isEmpty()) {
                lessons_->add_lesson(path.toStdString());
                action("show_lessons")->setChecked(true);
            }
        } catch (const InputError& error) {
            show_error(this, "The lesson was not opened", error.what());
        }
    });
    add_action(menu, "about", "&About Tacet", {}, [this] {
        QMessageBox::about(this, "About Tacet",
                           "<h3>Tacet " TACET_VERSION
                           "</h3><p>Trains sensor networks that stay silent, and exports their firmware.</p>"
                           "<p>Free software under the GNU GPL, version 3 or later, with no warranty. "
                           "Exported code is 0BSD: "
                           "your firmware stays your own.</p>");
    })->setMenuRole(QAction::AboutRole);
}

void MainWindow::build_data_menu() {
    data_menu_->addActions({action("open"), action("open_folder"),
                            menuBar()->findChild<QMenu*>("recent")->menuAction(), action("catalogue"),
                            action("record")});
    data_menu_->addSeparator();
    files_->list_demos(*data_menu_);
    data_menu_->addSeparator();
    data_menu_->addActions({action("edit_import"), action("label")});
}

void MainWindow::build_tool_bar() {
    QToolBar* bar = addToolBar("Tools");
    bar->setObjectName("tools");
    bar->setMovable(false);
    bar->toggleViewAction()->setVisible(false); // hiding it would hide the way between the pages
    QFont bold;
    bold.setBold(true);
    page_tabs_->setFont(bold);
    bar->addWidget(page_tabs_);
    auto* space = new QWidget;
    space->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar->addWidget(space);
    auto* offer = new QPushButton("New here? Start the first lesson");
    offer->setMinimumWidth(offer->sizeHint().width() + fontMetrics().height());
    offer->setObjectName("first_lesson");
    connect(offer, &QPushButton::clicked, this, [this] {
        action("show_lessons")->setChecked(true);
        lessons_->start_first();
    });
    first_lesson_ = bar->addWidget(offer);
    bar->addActions({action("pin"), action("copy_command")});
    bar->addSeparator();
    bar->addAction(action("show_lessons"));
}

} // namespace tacet::ui
