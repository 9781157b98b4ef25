#include "import/import_dialog.h"

#include "common/plot.h"
#include "common/window_size.h"
#include "data/catalogue/catalogue.h"
#include "data/read/documents/document.h"
#include "import/choice_delegate.h"
#include "import/files_model.h"
#include "import/path_picker.h"
#include "import/preview_models.h"
#include "import/recipe_form.h"
#include "import/signal_chart.h"
#include "import/status_line.h"
#include "support/text.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QPushButton>
#include <QScrollArea>
#include <QTabWidget>
#include <QTableView>

namespace tacet::ui {
namespace {

constexpr const char* recipe_filter = "Recipes (*.json)";

QString summary_of(const Preview& preview) {
    const Table& table = *preview.table;
    const auto count = [](std::size_t number, const QString& one, const QString& many) {
        return QLocale().toString(qulonglong{number}) + " " + (number == 1 ? one : many);
    };
    QString text = count(table.sequence.rows.size(), "row", "rows");
    if (const std::size_t files = count_files(*table.sheet); files > 1) {
        text += " in " + count(files, "file", "files");
    }
    if (table.samples.window_length > 1) {
        text += ", " + count(table.samples.starts.size(), "window", "windows");
    }
    // A single row of a fast log shows no movement, which nothing else would tell a newcomer.
    constexpr double fast_seconds = 0.2;
    const double seconds = table.row_seconds;
    const QString advice =
        !preview.recipe.window && seconds > 0 && seconds <= fast_seconds
            ? QString(" To see movement, try a Window of %1 rows (1 s).").arg(qRound(1 / seconds))
            : QString();
    const std::vector<std::string>& steps = table.sheet->layout->steps;
    return QString("%1, %2, %3. %6Split: %4.%5")
        .arg(text, count(table.classes.size(), "class", "classes"),
             count(table.roles.devices.size(), "device", "devices"),
             qt(preview.overview.summary.split_description), advice,
             steps.empty() ? "" : "Layout: " + qt(join(steps, ", ")) + ". ");
}

QTableView* table_view(QAbstractItemModel* model, const QString& name) {
    auto* view = new QTableView;
    view->setModel(model);
    view->setObjectName(name.toLower());
    view->setAccessibleName(name);
    view->setFrameShape(QFrame::NoFrame);
    view->setWordWrap(false);
    view->setTabKeyNavigation(false);
    view->verticalHeader()->setDefaultSectionSize(view->fontMetrics().height() + 8);
    view->horizontalHeader()->setHighlightSections(false);
    return view;
}

// A table whose editable cells are lists.
QTableView* choice_table(QAbstractItemModel* model, const QString& name) {
    QTableView* view = table_view(model, name);
    view->setSelectionBehavior(QAbstractItemView::SelectRows);
    view->setEditTriggers(QAbstractItemView::EditKeyPressed | QAbstractItemView::AnyKeyPressed);
    view->setItemDelegate(new ChoiceDelegate(view));
    view->horizontalHeader()->setStretchLastSection(true);
    view->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    view->horizontalHeader()->setDefaultSectionSize(view->fontMetrics().averageCharWidth() * 26);
    return view;
}

} // namespace

ImportDialog::ImportDialog(const DataSource& initial, QWidget* parent)
    : QDialog(parent), path_(initial.path), form_(new RecipeForm(recipe_)), parts_(new PathPicker),
      signals_(new Plot), classes_(new Plot), warnings_(new QListWidget), status_(new StatusLine),
      label_(dialog_button("&Label it here…", "label-here")), save_(dialog_button("&Save recipe…", "save")),
      open_(dialog_button("&Open", "open")) {
    setWindowTitle("Import data");
    setAcceptDrops(true);
    resize_within_screen(*this, {1200, 760});

    scroll_ = new QScrollArea;
    scroll_->setWidget(form_);
    scroll_->setWidgetResizable(true);
    scroll_->setFrameShape(QFrame::NoFrame);
    scroll_->setFixedWidth(fontMetrics().averageCharWidth() * 48);
    warnings_->setObjectName("warnings");
    warnings_->setAccessibleName("Warnings");
    warnings_->setWordWrap(true);
    warnings_->setIconSize(QSize(1, 1) * fontMetrics().height());
    warnings_->setFixedHeight(fontMetrics().height() * 4);
    warnings_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    signals_->setObjectName("signals");
    classes_->setObjectName("classes");
    auto* plots = new QHBoxLayout;
    plots->addWidget(signals_, 7);
    plots->addWidget(classes_, 3);
    auto* views = new QVBoxLayout;
    views->addWidget(parts_);
    views->addWidget(make_tables(), 1);
    views->addLayout(plots, 1);
    views->addWidget(warnings_);
    auto* middle = new QHBoxLayout;
    middle->addWidget(scroll_);
    middle->addLayout(views, 1);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(label_, QDialogButtonBox::ActionRole);
    buttons->addButton(save_, QDialogButtonBox::ActionRole);
    buttons->addButton(open_, QDialogButtonBox::AcceptRole);
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    open_->setDefault(true);
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(status_, 1);
    bottom->addWidget(buttons);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(make_source_row());
    layout->addLayout(middle, 1);
    layout->addLayout(bottom);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::finished, &runner_, &JobRunner::cancel);
    connect(save_, &QPushButton::clicked, this, [this] {
        const QString suggestion =
            QFileInfo(qt(path_)).dir().filePath(QFileInfo(qt(path_)).baseName() + ".json");
        if (const QString file = QFileDialog::getSaveFileName(this, "Save recipe", suggestion, recipe_filter);
            !file.isEmpty()) {
            save_recipe(file);
        }
    });
    connect(label_, &QPushButton::clicked, this, [this] { done(wants_labels); });
    connect(parts_, &PathPicker::chosen, this, [this](PathPicker::Role role, const std::string& source) {
        if (role == PathPicker::sensor_role) {
            take_devices_from(recipe_, source.empty() ? "@none" : source);
        } else if (role == PathPicker::class_role) {
            recipe_.label = source;
        } else {
            recipe_.group = source.empty() ? "@path" : source;
        }
        update_preview();
    });
    connect(form_, &RecipeForm::edited, this, [this] { update_preview(); });
    connect(form_, &RecipeForm::column_chosen, this, [this](int column, Use use) { set_use({column}, use); });
    connect(&runner_, &JobRunner::progressed, status_, &StatusLine::show_progress);
    const auto give_up = [this](const QString& reason) {
        show_preview(std::make_shared<Preview>(
            Preview{.path = path_, .recipe = recipe_, .error = reason.toStdString()}));
    };
    connect(&runner_, &JobRunner::failed, this, give_up);
    connect(status_, &StatusLine::stop_requested, this, [this, give_up] {
        runner_.cancel();
        give_up("Stopped. Press Enter in the Data box to read it again.");
    });

    try {
        recipe_ = Recipe::from_json(initial.recipe);
    } catch (const InputError& error) {
        give_up(error.what());
        return;
    }
    show_preview(preview_);
    update_preview(recipe_ == Recipe());
}

QLayout* ImportDialog::make_source_row() {
    path_line_ = new QLineEdit(qt(path_));
    path_line_->setObjectName("path");
    path_line_->setPlaceholderText("Drop a file, a folder or an archive on this window");
    path_line_->setAcceptDrops(false);
    recipes_ = new QComboBox;
    recipes_->setObjectName("recipe");
    recipes_->setPlaceholderText("Edited");
    recipes_->addItem("Guess from the data");
    for (const PublicSet& set : public_sets()) {
        recipes_->addItem(qt(set.name));
    }
    recipes_->addItem("From a file…");
    QPushButton* file = dialog_button("&File…", "file");
    QPushButton* folder = dialog_button("Fol&der…", "folder");

    auto* row = new QHBoxLayout;
    const auto add_labelled = [row](const QString& title, QWidget* widget, int stretch) {
        auto* label = new QLabel(title);
        label->setBuddy(widget);
        widget->setAccessibleName(QString(title).remove('&'));
        row->addWidget(label);
        row->addWidget(widget, stretch);
    };
    add_labelled("D&ata", path_line_, 1);
    row->addWidget(file);
    row->addWidget(folder);
    row->addSpacing(12);
    add_labelled("&Recipe", recipes_, 0);

    connect(path_line_, &QLineEdit::returnPressed, this, [this] { open_path(path_line_->text()); });
    connect(file, &QPushButton::clicked, this, [this] {
        open_path(QFileDialog::getOpenFileName(this, "Choose a file or an archive", qt(path_)));
    });
    connect(folder, &QPushButton::clicked, this,
            [this] { open_path(QFileDialog::getExistingDirectory(this, "Choose a folder", qt(path_))); });
    connect(recipes_, &QComboBox::activated, this, [this](int index) {
        if (index == recipes_->count() - 1) {
            load_recipe_file(QFileDialog::getOpenFileName(this, "Choose a recipe", {}, recipe_filter));
        } else {
            recipe_ = index == 0 ? Recipe() : Recipe::from_json(public_sets()[index - 1].recipe);
            update_preview();
        }
    });
    return row;
}

QWidget* ImportDialog::make_tables() {
    columns_ = new ColumnsModel(this);
    rows_ = new RowsModel(this);
    columns_view_ = choice_table(columns_, "Columns");
    columns_view_->horizontalHeader()->resizeSection(ColumnsModel::use_section,
                                                     fontMetrics().averageCharWidth() * 18);
    connect(columns_view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &ImportDialog::plot_selection);
    connect(columns_, &ColumnsModel::use_edited, this, [this](int column, Use use, const QString& device) {
        const std::vector<int> selected = selected_columns();
        const bool single = use == Use::label || use == Use::group || use == Use::time;
        set_use(single || std::ranges::count(selected, column) == 0 ? std::vector{column} : selected, use,
                device);
    });
    QTableView* rows = table_view(rows_, "Rows");
    rows->horizontalHeader()->setDefaultSectionSize(fontMetrics().averageCharWidth() * 22);
    tabs_ = new QTabWidget;
    tabs_->addTab(columns_view_, "&Columns");
    tabs_->addTab(rows, "First ro&ws");
    tabs_->addTab(make_files_table(), "F&iles");
    recordings_ = new QComboBox;
    recordings_->setObjectName("recording");
    recordings_->setAccessibleName("Recording to plot");
    recordings_->setToolTip("The recording that is plotted below.");
    recordings_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    recordings_->setMinimumContentsLength(30);
    tabs_->setCornerWidget(recordings_);
    connect(recordings_, &QComboBox::activated, this, &ImportDialog::plot_selection);
    return tabs_;
}

QWidget* ImportDialog::make_files_table() {
    files_ = new FilesModel(this);
    QTableView* view = choice_table(files_, "File list");
    view->setSelectionMode(QAbstractItemView::SingleSelection);
    view->setTextElideMode(Qt::ElideMiddle);
    for (const int section : {FilesModel::path_section, FilesModel::recording_section}) {
        view->horizontalHeader()->setSectionResizeMode(section, QHeaderView::Stretch);
    }
    view->horizontalHeader()->setStretchLastSection(false);
    view->horizontalHeader()->resizeSection(FilesModel::rows_section, fontMetrics().averageCharWidth() * 12);
    connect(files_, &FilesModel::pair_edited, this, [this](const std::string& path, const FilePair& change) {
        FilePair& pair = recipe_.layout.pairs[path];
        pair.device = change.device.empty() ? pair.device : change.device;
        pair.recording = change.recording.empty() ? pair.recording : change.recording;
        update_preview();
    });
    connect(view->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& file) {
                recordings_->setCurrentText(
                    file.siblingAtColumn(FilesModel::recording_section).data().toString());
                plot_selection();
            });
    return view;
}

DataSource ImportDialog::source() const {
    return {path_, recipe_.to_json()};
}

void ImportDialog::open_path(const QString& path) {
    if (path.isEmpty()) {
        return;
    }
    const bool other = path.toStdString() != path_ && !path_.empty();
    path_ = path.toStdString();
    path_line_->setText(path);
    recipe_ = other ? Recipe() : recipe_;
    show_preview(std::make_shared<Preview>());
    update_preview(recipe_ == Recipe());
}

void ImportDialog::load_recipe_file(const QString& file) {
    show_recipe_name();
    try {
        if (!file.isEmpty()) {
            recipe_ = Recipe::from_json(load_recipe(file.toStdString()));
            update_preview();
        }
    } catch (const InputError& error) {
        status_->show_message(error.what(), true);
    }
}

void ImportDialog::save_recipe(const QString& file) {
    try {
        tacet::save_recipe(file.toStdString(),
                           pin_roles(preview_->recipe, *preview_->loaded.sheet, *preview_->roles));
        status_->show_message("The recipe is saved as " + QDir::toNativeSeparators(file) + ".");
    } catch (const std::runtime_error& error) {
        status_->show_message(error.what(), true);
    }
}

void ImportDialog::update_preview(bool recognise_files) {
    if (path_.empty()) {
        return;
    }
    reading_ = true;
    open_->setEnabled(false);
    save_->setEnabled(false);
    status_->show_progress(0, "Reading");
    runner_.start([this, path = path_, recipe = recipe_, earlier = preview_, recognise_files](Job& job) {
        const PublicSet* known = recognise_files ? recognise(path, job.progress.part(0, 0.1)) : nullptr;
        auto preview = std::make_shared<const Preview>(
            make_preview(path, known != nullptr ? Recipe::from_json(known->recipe) : recipe, earlier.get(),
                         job.progress.part(recognise_files ? 0.1 : 0, 1)));
        job.deliver([this, preview] {
            recipe_ = preview->recipe;
            show_preview(preview);
            apply_next_edit();
        });
    });
}

void ImportDialog::show_preview(std::shared_ptr<const Preview> preview) {
    if (!preview->has_columns_of(*preview_) || !preview->roles) {
        edits_.clear();
    }
    reading_ = false;
    preview_ = std::move(preview);
    columns_->show(preview_);
    rows_->show(preview_->loaded.sheet);
    files_->show(preview_->files);
    parts_->refresh(*preview_);
    form_->refresh(*preview_);
    show_recordings();
    show_recipe_name();
    plot_selection();
    classes_->set_chart(class_chart(*preview_));
    warnings_->clear();
    for (const std::string& warning : preview_->warnings()) {
        new QListWidgetItem(style()->standardIcon(QStyle::SP_MessageBoxWarning), qt(warning), warnings_);
    }
    warnings_->setVisible(warnings_->count() > 0);
    label_->setVisible(preview_->roles && preview_->roles->label.empty());
    open_->setEnabled(preview_->table != nullptr);
    save_->setEnabled(preview_->table != nullptr);
    show_status();
}

// An error that a setting can mend points to that setting's control, and scrolls to it.
void ImportDialog::show_status() {
    QString text = preview_->table ? summary_of(*preview_) : qt(preview_->error);
    if (QWidget* control =
            preview_->error_key.empty() ? nullptr : form_->findChild<QWidget*>(qt(preview_->error_key))) {
        text += " Set “" + control->accessibleName() + "” on the left.";
        scroll_->ensureWidgetVisible(control);
    }
    status_->show_message(text, !preview_->table);
    if (!preview_->loaded.sheet && preview_->files.size() > 1) {
        tabs_->setCurrentIndex(tabs_->count() - 1); // Only the files are there to see.
    }
}

void ImportDialog::show_recordings() {
    const QString shown = recordings_->currentText();
    recordings_->clear();
    if (preview_->loaded.sheet) {
        QStringList names;
        std::ranges::transform(recording_names(*preview_->loaded.sheet), std::back_inserter(names), qt);
        recordings_->addItems(names);
    }
    recordings_->setCurrentText(shown);
    recordings_->setVisible(recordings_->count() > 1);
}

void ImportDialog::show_recipe_name() {
    const std::vector<PublicSet>& sets = public_sets();
    const auto found = std::ranges::find(sets, recipe_.to_json(), &PublicSet::recipe);
    recipes_->setCurrentIndex(recipe_ == Recipe()   ? 0
                              : found == sets.end() ? -1
                                                    : 1 + static_cast<int>(found - sets.begin()));
}

std::vector<int> ImportDialog::selected_columns() const {
    std::vector<int> columns;
    for (const QItemSelectionRange& range : columns_view_->selectionModel()->selection()) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            columns.push_back(row);
        }
    }
    return columns;
}

void ImportDialog::plot_selection() {
    signals_->set_chart(
        signal_chart(*preview_, recordings_->currentText().toStdString(), selected_columns()));
}

void ImportDialog::set_use(const std::vector<int>& columns, Use use, const QString& device) {
    edits_.push_back({columns, use, device.toStdString()});
    if (!reading_) {
        apply_next_edit();
    }
}

// Each edit builds on the roles that the one before gave.
void ImportDialog::apply_next_edit() {
    if (!edits_.empty() && preview_->roles) {
        recipe_ = with_use(*preview_, edits_[0].columns, edits_[0].use, edits_[0].device);
        edits_.erase(edits_.begin());
        update_preview();
    }
}

void ImportDialog::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->urls().value(0).isLocalFile()) {
        event->acceptProposedAction();
    }
}

void ImportDialog::dropEvent(QDropEvent* event) {
    const QList<QUrl> urls = event->mimeData()->urls();
    const QFileInfo first(urls.value(0).toLocalFile());
    event->acceptProposedAction();
    if (urls.size() == 1) {
        QFile file(first.filePath()); // Samples of Edge Impulse are JSON too.
        const bool is_recipe =
            first.suffix() == "json" && !(file.open(QIODevice::ReadOnly) &&
                                          find_document_format(file.read(4096).toStdString()) != nullptr);
        is_recipe ? load_recipe_file(first.filePath()) : open_path(first.filePath());
        return;
    }
    // Several files, or folders, that lie side by side are their folder with a choice of files.
    Recipe recipe;
    for (const QUrl& url : urls) {
        const QFileInfo file(url.toLocalFile());
        if (file.dir() != first.dir()) {
            status_->show_message("Drop files from one folder, or the folder that holds them all.", true);
            return;
        }
        recipe.files.push_back("/" + file.fileName().replace('[', "[[]").toStdString() +
                               (file.isDir() ? "/*" : ""));
    }
    path_ = first.path().toStdString();
    recipe_ = recipe;
    open_path(first.path());
}

void ImportDialog::keyPressEvent(QKeyEvent* event) {
    // Enter in a box applies the edit; it must not also close the dialog.
    const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (!enter || qobject_cast<QLineEdit*>(focusWidget()) == nullptr) {
        QDialog::keyPressEvent(event);
    }
}

} // namespace tacet::ui
