#pragma once

#include "data/source.h"

#include <QDialog>

namespace tacet::ui {

class RecordDialog : public QDialog {
    Q_OBJECT

public:
    explicit RecordDialog(QWidget* parent = nullptr) : QDialog(parent) {}

    DataSource source() const { return {}; }
};

} // namespace tacet::ui
