#pragma once

#include "state/workspace.h"

#include <QWidget>

class QTableWidget;
class QTableWidgetItem;

namespace tacet::ui {

// The pinned runs, with a column for each setting in which they differ.
class RunsPanel : public QWidget {
    Q_OBJECT

public:
    explicit RunsPanel(Workspace& workspace);

    void pin(Run run);

    QSize sizeHint() const override;

private:
    void add_action(const QString& name, const QString& text, const QKeySequence& key,
                    const std::function<void()>& act);
    void refresh();
    void take_edit(const QTableWidgetItem& item);
    std::vector<int> selected() const; // indexes of pinned runs, ascending
    void choose_columns();
    void save_table();
    void delete_selected();

    Workspace& workspace_;
    QTableWidget* table_;
    std::vector<Run> shown_;
};

} // namespace tacet::ui
