#pragma once

#include "experiment/experiment.h"

#include <QDialog>

namespace tacet::ui {

class LabelDialog : public QDialog {
    Q_OBJECT

public:
    LabelDialog(const DataSource& source, const Run&, QWidget* parent = nullptr)
        : QDialog(parent), source_(source) {}

    DataSource source() const { return source_; }

private:
    DataSource source_;
};

} // namespace tacet::ui
