// Draws a Chart with QCustomPlot. Only this folder includes it: others use Plot.
#pragma once

#include "common/series_style.h"

#include <set>
#include <tuple>

namespace tacet::ui {

class ChartHeader;

class ChartCanvas : public QCustomPlot {
public:
    explicit ChartCanvas(QWidget* parent = nullptr);

    // Keeps the user's zoom, unless the axes now mean something else.
    void set_chart(Chart chart);
    const Chart& chart() const { return chart_; }

    const std::vector<SeriesLook>& looks() const { return looks_; }
    ChartHeader& header() const { return *header_; }

    // Hides or shows all series of this name, also in the charts that follow.
    void toggle(const std::string& name);

    void rebuild();
    void zoom(const QRectF& ranges);
    void reset_zoom();
    bool zoomed() const { return zoom_.has_value(); }
    Span whole_span() const { return whole_span_; } // This is the x axis before any zoom.

    // Where a grid lies, in plot coordinates.
    QRectF grid_bounds() const;

private:
    void style_axis(QCPAxis& target, const Axis& axis);
    void fit_upright_label();
    void show_zoom();
    void add_series(const Series& series, const SeriesLook& look, QCPBars*& stack);
    void fit_axis(QCPAxis& target, const Axis& axis);

    Chart chart_;
    std::vector<SeriesLook> looks_;
    ChartHeader* header_;
    std::optional<QRectF> zoom_;
    std::tuple<std::string, std::string, std::vector<std::string>> zoomed_axes_; // Their labels and names.
    bool opened_ = false; // The chart's opening span has been taken as the zoom.
    Span whole_span_;
    std::set<std::string> hidden_;
};

} // namespace tacet::ui
