#pragma once

#include "experiment/target.h"
#include "state/workspace.h"

#include <QDialog>

class QLabel;
class QProgressBar;
class QPushButton;

namespace tacet::ui {

class Plot;
class SettingsForm;

// Searches for the gated network that meets a target. It stays beside the window, so that choosing one of its
// points shows that design there.
class DesignDialog : public QDialog {
    Q_OBJECT

public:
    DesignDialog(Workspace& workspace, QWidget* parent);

    // Shows the dialog, and starts a search for that battery life.
    void search(double days);

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void start();
    void stop();
    void show_points(std::vector<DesignPoint> points);
    void select(int series, int point);

    Workspace& workspace_;
    Target target_;
    double searched_days_ = 0;
    Setup origin_; // The last search started from this, which its designs thin out.
    std::vector<DesignPoint> points_;

    SettingsForm* form_;
    QPushButton* button_;
    QProgressBar* bar_;
    QLabel* status_;
    Plot* plot_;
    JobRunner runner_;
};

} // namespace tacet::ui
