#include "window/main_window.h"

#include "charts/report.h"
#include "common/window_size.h"
#include "experiment/file.h"
#include "export/export_dialog.h"
#include "fleet/live_run.h"
#include "fleet/watch.h"
#include "support/files.h"
#include "window/file_actions.h"
#include "window/page/page.h"
#include "window/panels/fleet_dialog.h"
#include "window/panels/job_status.h"
#include "window/panels/lesson_panel.h"
#include "window/panels/manual_window.h"
#include "window/panels/notice.h"
#include "window/panels/runs_panel.h"

#include <QCloseEvent>
#include <QDockWidget>
#include <QFileDialog>
#include <QFileInfo>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QSettings>
#include <QShortcut>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabBar>
#include <QVBoxLayout>

namespace tacet::ui {

MainWindow::MainWindow()
    : recovery_(workspace_), files_(new FileActions(workspace_, this)), data_menu_(new QMenu(this)),
      page_tabs_(new QTabBar), stack_(new QStackedWidget), notice_(new Notice),
      runs_(new RunsPanel(workspace_)), lessons_(new LessonPanel) {
    setWindowIcon(QIcon(":/icons/tacet.svg"));
    setAcceptDrops(true);
    build_pages();
    build_docks();
    build_menus();

    status_ = new JobStatus(action("stop"));
    statusBar()->addPermanentWidget(status_);
    for (JobRunner* runner : workspace_.runners()) {
        status_->follow(*runner);
    }
    for (Page* each : pages_) {
        each->add_export_button(action("export_firmware"), "Firmware…");
        each->add_export_button(action("write_report"), "Report…");
        status_->follow(each->controls().search());
        for (JobRunner* runner : each->updater().runners()) {
            status_->follow(*runner);
        }
        connect(&each->updater(), &RunUpdater::scene_changed, this, &MainWindow::refresh);
        connect(each, &Page::locate_data_requested, files_, &FileActions::locate_data);
    }
    connect(&workspace_, &Workspace::changed, this, &MainWindow::refresh);
    connect(&workspace_, &Workspace::work_changed, this, &MainWindow::refresh);
    connect(&recovery_, &RecoveryFiles::failed, this, [this](const QString& message) {
        notice_->tell("Unsaved work would not survive a crash. " + message, Notice::Tone::problem,
                      {{"Dismiss", [this] { notice_->clear(); }}});
    });

    for (QLineEdit* box : findChildren<QLineEdit*>()) {
        box->installEventFilter(this);
    }

    const QSettings remembered;
    centralWidget()->setMinimumWidth(900); // The height is left to the layout, so that plots never overlap.
    resize_within_screen(*this, {1280, 800});
    restoreGeometry(remembered.value("geometry").toByteArray());
    restoreState(remembered.value("layout").toByteArray());
    runs_dock_->hide();
    action("show_lessons")->setChecked(!lessons_dock_->isHidden());
    refresh();
    offer_recovery();
}

MainWindow::~MainWindow() {
    // The pages use the workspace, which as a member would otherwise go first.
    workspace_.disconnect();
    delete takeCentralWidget();
}

void MainWindow::build_pages() {
    auto* centre = new QWidget;
    auto* layout = new QVBoxLayout(centre);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(notice_);
    layout->addWidget(stack_, 1);
    setCentralWidget(centre);
    notice_->setObjectName("recovery");
    for (const RunKind kind : run_kinds) {
        stack_->addWidget(pages_.at(static_cast<int>(kind)) = new Page(kind, workspace_, *data_menu_));
        page_tabs_->setTabToolTip(page_tabs_->addTab(page_of(kind).title), page_of(kind).purpose);
    }
    page_tabs_->setAccessibleName("Pages");
    page_tabs_->setDrawBase(false);
    connect(page_tabs_, &QTabBar::currentChanged, this,
            [this](int index) { workspace_.set_page(static_cast<RunKind>(index)); });
}

void MainWindow::build_docks() {
    const auto dock = [this](const QString& title, QWidget* content, Qt::DockWidgetArea area) {
        auto* holder = new QDockWidget(title, this);
        holder->setObjectName(title);
        holder->setWidget(content);
        holder->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable);
        addDockWidget(area, holder);
        holder->hide();
        return holder;
    };
    runs_dock_ = dock("Pinned runs", runs_, Qt::BottomDockWidgetArea);
    lessons_dock_ = dock("Lessons", lessons_, Qt::RightDockWidgetArea);
    lessons_dock_->setFeatures(QDockWidget::DockWidgetMovable); // its action closes it, wherever it is
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    connect(lessons_, &LessonPanel::lesson_started, this, [this] {
        for (Page* each : pages_) {
            each->updater().forget_visits();
            each->end_lesson();
        }
    });
    connect(lessons_, &LessonPanel::step_chosen, this, [this](const Lesson& lesson, int step) {
        workspace_.take_lesson_step(lesson.setup(step));
        workspace_.set_page(kind_named(lesson.page));
        page().show_view(lesson.view_of(step));
        page().highlight_plot(lesson.steps.at(step).plot.value_or(""));
        refresh();
    });
}

Page& MainWindow::page() const {
    return *pages_.at(static_cast<int>(workspace_.experiment().page));
}

bool MainWindow::busy() const {
    return status_->busy();
}

void MainWindow::open(const QString& path) {
    files_->open(path);
}

void MainWindow::refresh() {
    const QString name = workspace_.path().empty() ? "Untitled" : QFileInfo(qt(workspace_.path())).fileName();
    setWindowTitle(QString(name).replace("[*]", "[*][*]") + "[*] – Tacet");
    setWindowModified(workspace_.modified());
    stack_->setCurrentWidget(&page());
    page_tabs_->setCurrentIndex(stack_->currentIndex());
    place_lessons();
    for (const char* needs_result : {"pin", "copy_command", "write_report"}) {
        action(needs_result)->setEnabled(page().updater().settled());
    }
    const Run& run = page().updater().scene().run;
    action("export_firmware")->setEnabled(page().updater().settled() && retraining_reason(run).empty());
    if (page().updater().settled()) {
        lessons_->note_run(run);
    }
    action("watch_fleet")
        ->setEnabled(page().updater().settled() && workspace_.experiment().page == RunKind::federated);
    action("pin_fleet")
        ->setEnabled(workspace_.experiment().page == RunKind::federated &&
                     (page().updater().settled() || page().updater().watching()));
    action("edit_import")->setEnabled(!is_demo(workspace_.setup().source.path));
    const bool has_pins = !workspace_.experiment().pinned.empty();
    if (std::exchange(has_pins_, has_pins) != has_pins) {
        runs_dock_->setVisible(has_pins);
    }
}

// Large type leaves no room for a side panel, so a presented lesson goes under the sliders.
void MainWindow::place_lessons() {
    const bool wanted = action("show_lessons")->isChecked();
    const bool hosted = wanted && action("present")->isChecked();
    for (Page* each : pages_) {
        each->controls().host(hosted && each == &page() ? lessons_ : nullptr);
    }
    if (!hosted && lessons_->parentWidget() != lessons_dock_) {
        lessons_dock_->setWidget(lessons_);
    }
    lessons_dock_->setVisible(wanted && !hosted);
    first_lesson_->setVisible(!wanted && workspace_.path().empty() &&
                              workspace_.setup().source == Setup().source && !action("present")->isChecked());
}

void MainWindow::offer_recovery() {
    const QString copy = recovery_.claim_orphan();
    if (copy.isEmpty()) {
        return;
    }
    const auto recover = [this, copy] {
        if (files_->may_discard()) {
            workspace_.recover(copy.toStdString(), recovery_.orphan_origin().toStdString());
            notice_->clear();
        }
    };
    const auto discard = [this] {
        recovery_.discard_orphan();
        notice_->clear();
    };
    const QString name = QFileInfo(recovery_.orphan_origin()).fileName();
    notice_->tell("Tacet did not close properly, and kept the unsaved work " +
                      (name.isEmpty() ? name : "on " + name + " ") + "of " +
                      QLocale().toString(QFileInfo(copy).lastModified(), QLocale::ShortFormat) + ".",
                  Notice::Tone::information, {{"Recover", recover}, {"Discard", discard}});
}

void MainWindow::export_firmware() {
    auto* dialog = page().updater().scene().run.visit(
        [this](const auto& result) { return new ExportDialog(result, this); });
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

void MainWindow::write_report() {
    Scene scene = page().scene();
    scene.ghost = {};
    QFileDialog dialog(this, "Write a report", {}, "Web page (*.html)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("html");
    dialog.selectFile("report");
    try {
        if (dialog.exec() == QDialog::Accepted) {
            write_file(dialog.selectedFiles().first().toStdString(), html_report(scene));
            statusBar()->showMessage("The report is written.", 5000);
        }
    } catch (const JobError& error) {
        show_error(this, "The report was not written", error.what());
    }
}

void MainWindow::show_manual(const QString& page) {
    auto* manual = findChild<ManualWindow*>();
    manual = manual != nullptr ? manual : new ManualWindow(this);
    manual->show_page(page);
}

// A presenter's remote sends these keys: they step through an open lesson, and otherwise through the views.
void MainWindow::turn_page(int step) {
    action("show_lessons")->isChecked() ? lessons_->step_by(step) : page().show_next_view(step);
}

void MainWindow::watch_fleet() {
    auto* dialog = new FleetDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog, start = page().updater().scene().run] {
        page().updater().watch(
            [start, broker = dialog->broker()](const Progress& progress, const RunPreview& preview) {
                fleet::watch(start.federated(), broker, progress, [&](const federated::FederatedRun& so_far) {
                    preview({start.source, start.energy, make_result(so_far)});
                });
            });
    });
    dialog->open();
}

// The coordinator keeps its model in a state file, by default beside the experiment.
void MainWindow::pin_fleet() {
    const Run start = workspace_.experiment().latest(RunKind::federated);
    auto* dialog =
        new QFileDialog(this, "Choose the coordinator's state", {}, "A fleet's state (*.live.json)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->selectFile(
        qt(fleet::live_state_path(start.federated(), workspace_.path(), "", fleet::BrokerSettings().fleet)));
    connect(dialog, &QFileDialog::fileSelected, this, [this, start](const QString& path) {
        federated::FederatedRun live;
        try {
            live = fleet::live_run(start.federated(), path.toStdString());
        } catch (const InputError& error) {
            show_error(this, "The fleet's model was not pinned", error.what());
            return;
        }
        page().controls().search().start([this, start, live, data = workspace_.data()](Job& job) {
            federated::FederatedRun tested = live;
            if (data) {
                fleet::test_live_run(tested, *data->dataset(live.settings.seed, job.progress), job.progress);
            }
            job.deliver([this, run = Run{start.source, start.energy, make_result(tested)}] {
                std::vector<Run> pinned = workspace_.experiment().pinned;
                const std::string name = unused_run_name(pinned, "fleet");
                pinned.push_back(run);
                pinned.back().name = name;
                pinned.back().overlaid = true;
                workspace_.edit("pinning a fleet's model", pinned);
                statusBar()->showMessage("The fleet's model is pinned. Restore it in Runs to export it.",
                                         8000);
            });
        });
    });
    dialog->open();
}

void MainWindow::stop_jobs() {
    workspace_.stop_reading();
    page().controls().search().cancel();
    page().updater().stop();
}

void MainWindow::present(bool on) {
    // The plots need the room. The View menu brings the table back.
    runs_were_shown_ = on ? !runs_dock_->isHidden() : runs_were_shown_ || !runs_dock_->isHidden();
    runs_dock_->setVisible(!on && runs_were_shown_);
    set_large_type(on);
    for (QShortcut* key : findChildren<QShortcut*>("presenting")) {
        key->setEnabled(on);
    }
    place_lessons();
    setWindowState(windowState().setFlag(Qt::WindowFullScreen, on));
}

// A box keeps the focus after Enter, and would go on taking keys such as Ctrl+Z and Ctrl+E for itself.
bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
    const auto* box = qobject_cast<QLineEdit*>(watched);
    if (box != nullptr && event->type() == QEvent::ShortcutOverride && !box->isModified()) {
        return true;
    }
    return QMainWindow::eventFilter(watched, event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(files_->may_discard());
    if (event->isAccepted()) {
        action("present")->setChecked(false);
        QSettings remembered;
        remembered.setValue("geometry", saveGeometry());
        remembered.setValue("layout", saveState());
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->urls().value(0).isLocalFile()) {
        event->acceptProposedAction();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    const QList<QUrl> dropped = event->mimeData()->urls();
    // Later, so that the program dragged from is not kept waiting by a dialog.
    QTimer::singleShot(0, this, [this, dropped] {
        dropped.size() == 1 ? open(dropped.front().toLocalFile())
                            : show_error(this, "Nothing was opened",
                                         "To import several logs, drop the folder that holds them.");
    });
}

} // namespace tacet::ui
