#pragma once

#include "charts/page_description.h"

#include <QWidget>

class QVBoxLayout;

namespace tacet::ui {

class ListingView;
class Plot;

// The plots and lists of one view, in their rows.
class ViewSheet : public QWidget {
    Q_OBJECT

public:
    // `diagram` takes the place that is named "network", if the view has one.
    ViewSheet(const PageDescription& page, const ViewDescription& described, QWidget* diagram);

    const ViewDescription& described() const { return described_; }
    Study study() const { return study_; }
    Plot* plot(const std::string& name) const; // It is null if the view has none.
    Plot* current_plot() const;                // This is the one with the focus, or else the first.
    void add_footer(QWidget* footer);

    // Without a run, and for a frontier without its data, the plots say `waiting`.
    void draw(const Scene& scene, const char* waiting, bool has_data);
    void leave_out_plots_unfit_for(const Run& run);
    void highlight(const std::string& name);

    void fill_with(Plot* plot); // Null brings the others back.
    bool filled() const { return filling_ != nullptr; }

signals:
    void picked(const tacet::ui::ChartKind& chart, int series, int point);
    void place_chosen(tacet::ui::Span place);
    void filled_changed();

protected:
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Part {
        QWidget* widget = nullptr;
        const ChartKind* chart =
            nullptr; // The widget is a Plot if this is set, and a ListingView if the next is.
        const ListKind* list = nullptr;
        QAction* fill = nullptr;
        bool applies = true;
    };

    Part make_part(const PageDescription& page, const std::string& name);
    void arrange();

    const ViewDescription& described_;
    Study study_ = Study::none;
    QVBoxLayout* column_;
    std::vector<Part> parts_;
    Plot* filling_ = nullptr;
};

} // namespace tacet::ui
