#include "window/file_actions.h"

#include "common/theme.h"
#include "experiment/file.h"
#include "import/catalogue_dialog.h"
#include "import/import_dialog.h"
#include "live/label_dialog.h"
#include "live/record_dialog.h"

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QTimer>

namespace tacet::ui {
namespace {

constexpr int most_recent = 10;

QStringList recent_paths() {
    return QSettings().value("recent").toStringList();
}

void remember(const QString& path) {
    QStringList paths = recent_paths();
    paths.removeAll(path);
    paths.prepend(path);
    QSettings().setValue("recent", paths.mid(0, most_recent));
}

QString last_folder() {
    return recent_paths().isEmpty() ? QString() : QFileInfo(recent_paths().front()).path();
}

} // namespace

FileActions::FileActions(Workspace& workspace, QWidget* window)
    : QObject(window), workspace_(workspace), window_(window) {
    connect(&workspace, &Workspace::refused, this,
            [this](const QString& message) { show_error(window_, "Nothing was changed", message); });
    connect(&workspace, &Workspace::opened, this, [this] {
        if (!workspace_.path().empty()) {
            remember(qt(workspace_.path()));
        }
    });
}

void FileActions::start_anew() {
    if (may_discard()) {
        workspace_.start_anew();
    }
}

void FileActions::choose_file() {
    open(QFileDialog::getOpenFileName(window_, "Open data or an experiment", last_folder(),
                                      "All files (*);;Experiments (*.tacet)"));
}

void FileActions::choose_folder() {
    open(QFileDialog::getExistingDirectory(window_, "Open a folder of logs", last_folder()));
}

void FileActions::choose_public_data() {
    CatalogueDialog dialog(window_);
    if (dialog.exec() == QDialog::Accepted) {
        workspace_.open_data(dialog.source());
    }
}

void FileActions::open(const QString& path) {
    if (path.isEmpty()) {
        return;
    }
    const std::string absolute = QFileInfo(path).absoluteFilePath().toStdString();
    if (is_demo(path.toStdString())) {
        workspace_.open_data({path.toStdString()});
    } else if (!path.endsWith(".tacet", Qt::CaseInsensitive)) {
        import({absolute});
    } else if (may_discard()) {
        workspace_.open_experiment(absolute);
    }
}

void FileActions::import(const DataSource& source) {
    auto* dialog = new ImportDialog(source, window_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        remember(qt(dialog->source().path));
        workspace_.open_data(dialog->source());
    });
    connect(dialog, &QDialog::finished, this, [this, dialog](int result) {
        if (result == ImportDialog::wants_labels) {
            // Later, so that the import dialog has gone by then.
            QTimer::singleShot(0, this, [this, unlabelled = dialog->source()] { label(unlabelled); });
        }
    });
    dialog->open();
}

void FileActions::locate_data() {
    // A missing path cannot say whether it was a folder, but its name usually can.
    const QFileInfo lost(qt(workspace_.setup().source.path));
    const QString title = "Locate " + lost.fileName();
    const QString path = lost.suffix().isEmpty()
                             ? QFileDialog::getExistingDirectory(window_, title, last_folder())
                             : QFileDialog::getOpenFileName(window_, title, last_folder());
    if (!path.isEmpty()) {
        workspace_.relocate_data(path.toStdString());
    }
}

void FileActions::record() {
    RecordDialog dialog(window_);
    if (dialog.exec() == QDialog::Accepted) {
        remember(qt(dialog.source().path));
        workspace_.open_data(dialog.source());
    }
}

void FileActions::label(const DataSource& source) {
    const Run& latest = workspace_.experiment().latest(workspace_.experiment().page);
    LabelDialog dialog(source, latest.source == source && retraining_reason(latest).empty() ? latest : Run(),
                       window_);
    if (dialog.exec() == QDialog::Accepted) {
        remember(qt(dialog.source().path));
        workspace_.open_data(dialog.source());
    }
}

bool FileActions::save() {
    if (const bool changed = workspace_.changed_on_disk(); changed || workspace_.strayed_from_file()) {
        const QString name = QFileInfo(qt(workspace_.path())).fileName();
        QMessageBox box(QMessageBox::Warning, changed ? "The file has changed" : "The file holds other work",
                        changed
                            ? "Another program has changed " + name + ". Overwriting it loses those changes."
                            : "You have opened other data or a lesson since " + name +
                                  " was saved. Overwriting it loses its model, unless that is pinned.",
                        QMessageBox::Cancel, window_);
        box.setTextFormat(Qt::PlainText);
        QPushButton* elsewhere = box.addButton("Save &as…", QMessageBox::AcceptRole);
        const QPushButton* overwrite = box.addButton("&Overwrite", QMessageBox::DestructiveRole);
        box.setDefaultButton(elsewhere);
        box.exec();
        if (box.clickedButton() != overwrite) {
            return box.clickedButton() == elsewhere && save_as();
        }
    }
    return workspace_.path().empty() ? save_as() : save_to(qt(workspace_.path()));
}

bool FileActions::save_as() {
    QFileDialog dialog(window_, "Save the experiment", last_folder(), "Experiments (*.tacet)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("tacet");
    dialog.selectFile(workspace_.strayed_from_file() ? QString() : qt(workspace_.path()));
    return dialog.exec() == QDialog::Accepted && save_to(dialog.selectedFiles().first());
}

bool FileActions::save_to(const QString& path) {
    try {
        workspace_.save(path.toStdString());
        remember(path);
        return true;
    } catch (const JobError& error) {
        show_error(window_, "The experiment was not saved", error.what());
        return false;
    }
}

bool FileActions::may_discard() {
    if (!workspace_.modified()) {
        return true;
    }
    const auto answer = QMessageBox::warning(window_, "Unsaved work", "Save the changes to this experiment?",
                                             QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel,
                                             QMessageBox::Save);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

void FileActions::list_demos(QMenu& menu) {
    for (const Demo& demo : demos()) {
        menu.addAction(qt(demo.title), this, [this, demo] { workspace_.open_data({demo.path}); });
    }
}

void FileActions::list_recent(QMenu& menu) {
    menu.clear();
    for (const QString& path : recent_paths()) {
        menu.addAction(QDir::toNativeSeparators(path).replace("&", "&&"), this, [this, path] { open(path); });
    }
    if (menu.isEmpty()) {
        menu.addAction("Nothing yet")->setEnabled(false);
    }
}

} // namespace tacet::ui
