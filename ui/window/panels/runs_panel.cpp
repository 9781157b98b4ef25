#include "window/panels/runs_panel.h"

#include "common/theme.h"
#include "experiment/run_table.h"
#include "support/files.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QHeaderView>
#include <QMenu>
#include <QSettings>
#include <QTableWidget>
#include <QToolButton>

namespace tacet::ui {
namespace {

constexpr int index_role = Qt::UserRole;

using Cell = RunTable::Cell;

std::map<std::string, bool> chosen_columns() {
    std::map<std::string, bool> chosen;
    for (const auto& [title, shown] : QSettings().value("columns").toMap().toStdMap()) {
        chosen[title.toStdString()] = shown.toBool();
    }
    return chosen;
}

class Item : public QTableWidgetItem {
public:
    explicit Item(const Cell& cell) : QTableWidgetItem(qt(cell.text)), number_(cell.number) {
        setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable);
        setTextAlignment(Qt::AlignVCenter | (number_ ? Qt::AlignRight : Qt::AlignHCenter));
    }

    bool operator<(const QTableWidgetItem& other) const override {
        const auto& theirs = static_cast<const Item&>(other).number_;
        return number_ || theirs ? number_ < theirs : QTableWidgetItem::operator<(other);
    }

private:
    std::optional<double> number_;
};

} // namespace

RunsPanel::RunsPanel(Workspace& workspace) : workspace_(workspace), table_(new QTableWidget) {
    table_->setAccessibleName("Pinned runs");
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setEditTriggers(QAbstractItemView::SelectedClicked);
    table_->setTabKeyNavigation(false);
    table_->setShowGrid(false);
    table_->setAlternatingRowColors(true);
    table_->setContextMenuPolicy(Qt::ActionsContextMenu);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setHighlightSections(false);
    table_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(6, 0, 6, 0);
    layout->addWidget(table_, 1);
    auto* buttons = new QGridLayout;
    buttons->setSpacing(2);
    layout->addLayout(buttons);

    const auto restore = [this] { workspace_.restore(Run(shown_.at(selected().at(0)))); };
    add_action("restore", "Restore", {}, restore);
    add_action("rename", "Rename", Qt::Key_F2,
               [this] { table_->editItem(table_->item(table_->currentRow(), 0)); });
    add_action("copy_run", "Copy as command", QKeySequence::Copy, [this] {
        QGuiApplication::clipboard()->setText(qt(command_line(shown_.at(selected().at(0)))));
    });
    add_action("delete", "Delete", QKeySequence::Delete, [this] { delete_selected(); });
    add_action("columns", "Columns…", {}, [this] { choose_columns(); });
    add_action("save_table", "Save table…", {}, [this] { save_table(); });
    for (int place = 0; QAction * action : table_->actions()) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
        buttons->addWidget(button, place % 3, place / 3);
        ++place;
    }
    buttons->setRowStretch(3, 1);

    // Queued, because these edits rebuild the table whose signal is still on the stack.
    connect(table_, &QTableWidget::activated, table_->actions().front(), &QAction::trigger,
            Qt::QueuedConnection);
    connect(table_, &QTableWidget::itemChanged, this,
            [this](const QTableWidgetItem* item) { take_edit(*item); });
    connect(&workspace, &Workspace::changed, this, [this] {
        if (shown_ != workspace_.experiment().pinned) {
            refresh();
        }
    });
}

QSize RunsPanel::sizeHint() const {
    return {600, std::max(minimumSizeHint().height(), 6 * fontMetrics().height())};
}

void RunsPanel::add_action(const QString& name, const QString& text, const QKeySequence& key,
                           const std::function<void()>& act) {
    QAction* action = table_->addAction(text, key);
    action->setObjectName(name);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setEnabled(false);
    connect(action, &QAction::triggered, this, act);
    connect(table_, &QTableWidget::itemSelectionChanged, action, [this, action] {
        const bool of_table = action->objectName() == "save_table" || action->objectName() == "columns";
        action->setEnabled(of_table ? !shown_.empty() : !selected().empty());
    });
}

void RunsPanel::pin(Run run) {
    std::vector<Run> pinned = workspace_.experiment().pinned;
    run.name = unused_run_name(pinned, fmt::format("Run {}", pinned.size() + 1));
    run.overlaid = true;
    pinned.push_back(run);
    workspace_.edit("pinning a run", pinned);
}

void RunsPanel::refresh() {
    const std::vector<int> before = selected();
    const bool same_runs = shown_.size() == workspace_.experiment().pinned.size();
    shown_ = workspace_.experiment().pinned;
    const auto columns = RunTable(shown_, chosen_columns()).columns;
    {
        const QSignalBlocker quiet(table_);
        table_->setSortingEnabled(false);
        table_->clear();
        table_->setRowCount(static_cast<int>(shown_.size()));
        table_->setColumnCount(static_cast<int>(columns.size()));
        for (int column = 0; column < table_->columnCount(); ++column) {
            table_->setHorizontalHeaderItem(
                column, new QTableWidgetItem(column == 0 ? "Overlay and name" : qt(columns[column].title)));
            for (int row = 0; row < table_->rowCount(); ++row) {
                auto* item = new Item(columns[column].cells[row]);
                if (columns[column].is_setting) {
                    item->setBackground(QColor(63, 143, 214, 28));
                    item->setToolTip("This is a setting.");
                }
                table_->setItem(row, column, item);
            }
        }
        for (int row = 0; const Run& run : shown_) {
            QTableWidgetItem& name = *table_->item(row, 0);
            name.setData(index_role, row);
            name.setFlags(name.flags() | Qt::ItemIsEditable | Qt::ItemIsUserCheckable);
            name.setCheckState(run.overlaid ? Qt::Checked : Qt::Unchecked);
            name.setTextAlignment(Qt::AlignVCenter | Qt::AlignLeft);
            name.setData(Qt::DecorationRole,
                         run.overlaid ? Colour::pin(row).in(palette()) : QColor(Qt::transparent));
            name.setToolTip("A ticked run is drawn on the plots of its own data.");
            if (same_runs && !before.empty() ? row == before.front() : row + 1 == table_->rowCount()) {
                table_->setCurrentCell(row, 0);
            }
            ++row;
        }
        table_->setSortingEnabled(true);
    }
    emit table_->itemSelectionChanged();
}

void RunsPanel::take_edit(const QTableWidgetItem& item) {
    if (item.column() != 0) {
        return;
    }
    std::vector<Run> pinned = shown_;
    Run& run = pinned.at(item.data(index_role).toInt());
    const std::string name = item.text().trimmed().toStdString();
    const bool renamed = name != run.name;
    run.overlaid = item.checkState() == Qt::Checked;
    // On the command line, these two names stand for the latest runs.
    const bool allowed = !name.empty() && name != "gating" && name != "federated";
    run.name = renamed && allowed ? unused_run_name(pinned, name) : run.name;
    QTimer::singleShot(0, this, [this, pinned, renamed] {
        workspace_.edit(renamed ? "renaming a run" : "overlaying a run", pinned);
        refresh(); // a name that was refused changes nothing but the cell
    });
}

std::vector<int> RunsPanel::selected() const {
    std::vector<int> indexes;
    for (const QModelIndex& row : table_->selectionModel()->selectedRows()) {
        indexes.push_back(row.data(index_role).toInt());
    }
    std::ranges::sort(indexes);
    return indexes;
}

void RunsPanel::choose_columns() {
    const RunTable table(shown_, chosen_columns());
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("The &usual columns", this, [this] {
        QSettings().remove("columns");
        refresh();
    });
    menu->addSeparator();
    for (const std::string& title : table.titles) {
        QAction* choice = menu->addAction(qt(title), this, [this, title](bool shown) {
            QVariantMap chosen = QSettings().value("columns").toMap();
            chosen[qt(title)] = shown;
            QSettings().setValue("columns", chosen);
            refresh();
        });
        choice->setCheckable(true);
        choice->setChecked(std::ranges::count(table.columns, title, &RunTable::Column::title) > 0);
    }
    menu->popup(QCursor::pos());
}

void RunsPanel::save_table() {
    QFileDialog dialog(this, "Save the table of runs", {}, "CSV table (*.csv);;LaTeX table (*.tex)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("csv");
    dialog.selectFile("runs");
    connect(&dialog, &QFileDialog::filterSelected, &dialog,
            [&](const QString& filter) { dialog.setDefaultSuffix(filter.right(4).left(3)); });
    if (dialog.exec() != QDialog::Accepted) {
        return;
    }
    std::vector<Run> sorted;
    sorted.reserve(shown_.size());
    for (int row = 0; row < table_->rowCount(); ++row) {
        sorted.push_back(shown_.at(table_->item(row, 0)->data(index_role).toInt()));
    }
    const QString path = dialog.selectedFiles().first();
    const RunTable table(sorted, chosen_columns());
    try {
        write_file(path.toStdString(),
                   QByteArray::fromStdString(path.endsWith(".tex", Qt::CaseInsensitive) ? table.latex()
                                                                                        : table.csv()));
    } catch (const JobError& error) {
        show_error(this, "The table was not saved", error.what());
    }
}

void RunsPanel::delete_selected() {
    std::vector<Run> pinned = shown_;
    for (int removed = 0; const int index : selected()) {
        pinned.erase(pinned.begin() + index - removed++);
    }
    workspace_.edit("deleting runs", pinned);
}

} // namespace tacet::ui
