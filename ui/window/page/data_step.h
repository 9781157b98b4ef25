#pragma once

#include "state/run_updater.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QMenu;

namespace tacet::ui {

// The first step of a page: which data is open, and which part of it is held out.
class DataStep : public QWidget {
public:
    // A click on the data's name opens `choices`.
    DataStep(Workspace& workspace, const RunUpdater& updater, QMenu& choices);

    void show_details(bool shown) { details_->setVisible(shown); }

private:
    void refresh();

    Workspace& workspace_;
    const RunUpdater& updater_;
    QComboBox* picker_;
    QWidget* details_;
    QComboBox* split_;
    QLabel* summary_;
};

} // namespace tacet::ui
