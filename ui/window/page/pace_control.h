#pragma once

#include "state/workspace.h"

#include <QWidget>

class QLabel;
class QLineEdit;

namespace tacet::ui {

// The saving of a model with memory depends on how often the class changes. This states that pace, and cuts
// the recordings up to meet another.
class PaceControl : public QWidget {
public:
    explicit PaceControl(Workspace& workspace);

    // It hides itself for a run that does not depend on the pace.
    void follow(const Run& run);

private:
    void take_typed();

    Workspace& workspace_;
    QLineEdit* box_;
    QLabel* unit_;
    double sample_length_ = 1; // It is in seconds, or 1 where the pace is counted in samples.
    int classes_ = 2;
};

} // namespace tacet::ui
