#pragma once

#include "common/chart_file.h"

#include <QDialog>

class QLabel;
class QScrollArea;

namespace tacet::ui {

// Asks for a figure's size, texts, series and axes beside a preview, and then where to save it. The edits of
// a saved figure come back for the same plot.
class FigureDialog : public QDialog {
public:
    // `shown` has the ends to which the plot is zoomed, which replace any that were remembered.
    FigureDialog(Chart chart, const FigureStyle& shown, QString file_name, QWidget* parent);

    void accept() override;

private:
    QString memory_key() const;
    void start_afresh();
    void recall();
    void remember();
    void build_form();
    void show_preview();

    Chart chart_;
    QString file_name_;
    FigureStyle style_;
    QScrollArea* form_;
    QLabel* preview_;
};

} // namespace tacet::ui
