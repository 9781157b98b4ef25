#pragma once

#include "experiment/experiment.h"
#include "experiment/loaded_data.h"

#include <QWidget>

namespace tacet::ui {

class WatchPanel : public QWidget {
    Q_OBJECT

public:
    explicit WatchPanel(QWidget* parent = nullptr) : QWidget(parent) {}

    void set_run(const Run&, std::shared_ptr<const LoadedData>) {}
};

} // namespace tacet::ui
