#include "common/chart_canvas.h"

#include "common/chart_header.h"
#include "common/chart_layers.h"

namespace tacet::ui {
namespace {

QVector<double> to_qt(const std::vector<double>& values) {
    return {values.begin(), values.end()};
}

QCPRange padded(QCPRange range, bool logarithmic, double share) {
    if (logarithmic) {
        const double factor = std::max(1.05, std::pow(range.upper / range.lower, share));
        return {range.lower / factor, range.upper * factor};
    }
    const double margin = range.size() > 0 ? range.size() * share : 1;
    return {range.lower - margin, range.upper + margin};
}

// A picture of a noisy signal takes seconds as one wide stroke, so each piece is drawn by itself.
class SignalGraph : public QCPGraph {
public:
    using QCPGraph::QCPGraph;

protected:
    void drawLinePlot(QCPPainter* painter, const QVector<QPointF>& lines) const override {
        if (painter->modes().testFlag(QCPPainter::pmVectorized) ||
            !painter->modes().testFlag(QCPPainter::pmNoCaching)) {
            QCPGraph::drawLinePlot(painter, lines);
            return;
        }
        applyDefaultAntialiasingHint(painter);
        for (qsizetype end = 1; end < lines.size(); ++end) {
            if (std::isfinite(lines[end - 1].y()) && std::isfinite(lines[end].y())) {
                painter->drawLine(lines[end - 1], lines[end]);
            }
        }
    }
};

} // namespace

ChartCanvas::ChartCanvas(QWidget* parent) : QCustomPlot(parent), header_(new ChartHeader(*this)) {
    // Without this hint, a pen wider than one pixel takes seconds on a noisy curve.
    setPlottingHint(QCP::phFastPolylines);
    setAutoAddPlottableToLegend(false);
    plotLayout()->insertRow(0);
    plotLayout()->addElement(0, 0, header_);
    plotLayout()->setRowSpacing(0);
    axisRect()->setMinimumMargins({8, 8, 16, 6});
    new GridLayer(*this);
    new LaneLayer(*this);
    new TagLayer(*this);
    connect(this, &QCustomPlot::afterLayout, this, &ChartCanvas::fit_upright_label);
    rebuild();
}

void ChartCanvas::set_chart(Chart chart) {
    // A placeholder between two trainings is no change of meaning.
    if (!chart.empty()) {
        if (auto axes = std::tuple(chart.x.label, chart.y.label, chart.y.names); axes != zoomed_axes_) {
            zoomed_axes_ = std::move(axes);
            zoom_.reset();
            opened_ = false;
        }
        if (chart.opening && !std::exchange(opened_, true)) {
            zoom_ = {chart.opening->from, 0, chart.opening->to - chart.opening->from, 1};
        }
    }
    chart_ = std::move(chart);
    for (Series& series : chart_.series) {
        series.hidden = series.hidden || hidden_.contains(series.name);
    }
    rebuild();
}

void ChartCanvas::toggle(const std::string& name) {
    const bool hide = hidden_.erase(name) == 0;
    if (hide) {
        hidden_.insert(name);
    }
    for (Series& series : chart_.series) {
        series.hidden = series.name == name ? hide : series.hidden;
    }
    rebuild();
}

void ChartCanvas::zoom(const QRectF& ranges) {
    zoom_ = ranges;
    show_zoom();
}

void ChartCanvas::reset_zoom() {
    zoom_.reset();
    rebuild();
}

QRectF ChartCanvas::grid_bounds() const {
    return {QPointF(chart_.x.from.value_or(-0.5), chart_.y.from.value_or(-0.5)),
            QPointF(chart_.x.to.value_or(chart_.grid->columns - 0.5),
                    chart_.y.to.value_or(chart_.grid->rows - 0.5))};
}

void ChartCanvas::rebuild() {
    clearPlottables();
    clearItems();
    setBackground(palette().color(QPalette::Base));
    style_axis(*xAxis, chart_.x);
    style_axis(*yAxis, chart_.y);
    yAxis->setRangeReversed(!chart_.y.names.empty());
    QCPBars* stack = nullptr;
    looks_ = looks_of(chart_, palette(), QFontMetricsF(font()).height() / 16);
    for (std::size_t series = 0; series < looks_.size(); ++series) {
        add_series(chart_.series[series], looks_[series], stack);
    }
    if (chart_.grid) {
        xAxis->setRange(grid_bounds().left(), grid_bounds().right());
        yAxis->setRange(grid_bounds().top(), grid_bounds().bottom());
    } else {
        fit_axis(*xAxis, chart_.x);
        fit_axis(*yAxis, chart_.y);
    }
    whole_span_ = {xAxis->range().lower, xAxis->range().upper};
    show_zoom();
}

void ChartCanvas::show_zoom() {
    if (zoom_ && (chart_.zoom_x_only || chart_.opening)) {
        xAxis->setRange(QCPRange(zoom_->left(), zoom_->right()).bounded(whole_span_.from, whole_span_.to));
    } else if (zoom_) {
        xAxis->setRange(zoom_->left(), zoom_->right());
        yAxis->setRange(zoom_->top(), zoom_->bottom());
    }
    if (isVisible()) {
        replot(rpQueuedReplot);
    }
}

void ChartCanvas::style_axis(QCPAxis& target, const Axis& axis) {
    const QColor muted = Colour{Colour::Family::muted}.in(palette());
    const QColor hairline = blend(palette().color(QPalette::Base), muted, 0.2);
    target.setVisible(!axis.hidden && !chart_.empty());
    target.setLabel(qt(axis.label));
    target.setLabelFont(scaled(font(), 0.9));
    target.setTickLabelFont(scaled(font(), 0.85));
    target.setLabelColor(blend(muted, palette().color(QPalette::Text), 0.5));
    target.setTickLabelColor(target.labelColor());
    target.setTickLabelRotation(0);
    target.setLabelPadding(3);
    target.setPadding(6);
    target.setBasePen(chart_.grid ? QPen(hairline) : QPen(muted));
    target.setTickPen(Qt::NoPen);
    target.setSubTicks(false);
    target.setNumberFormat("g");
    target.setNumberPrecision(8);
    target.grid()->setPen(QPen(hairline));
    target.grid()->setZeroLinePen(Qt::NoPen);
    target.grid()->setVisible(target.visible() && axis.names.empty() && !chart_.grid);
    target.setScaleType(axis.logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    if (!axis.names.empty()) {
        target.setTicker(QSharedPointer<NameTicker>::create(target, axis.names));
    } else if (axis.logarithmic) {
        target.setTicker(QSharedPointer<DecadeTicker>::create());
    } else if (axis.whole) {
        const auto ticker = QSharedPointer<QCPAxisTickerFixed>::create();
        ticker->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
        ticker->setTickCount(4);
        target.setTicker(ticker);
    } else {
        target.setTicker(QSharedPointer<QCPAxisTicker>::create());
        target.ticker()->setTickCount(4);
    }
}

// In a low plot the label would run into the legend, so it shrinks, and then loses its middle.
void ChartCanvas::fit_upright_label() {
    const QString label = qt(chart_.y.label);
    const double room = axisRect()->height() + 2 * axisRect()->margins().top();
    const double needed = QFontMetricsF(font()).horizontalAdvance(label) + 8;
    yAxis->setLabelFont(scaled(font(), std::clamp(room / needed, 0.7, 0.9)));
    yAxis->setLabel(QFontMetricsF(yAxis->labelFont()).elidedText(label, Qt::ElideMiddle, room));
}

void ChartCanvas::add_series(const Series& series, const SeriesLook& look, QCPBars*& stack) {
    const QColor colour = series.ink(palette());
    if (series.hidden || series.style == Style::band || series.style == Style::ticks) {
        return; // LaneLayer paints bands and ticks.
    }
    if (series.style == Style::level) {
        if (chart_.y.logarithmic && series.y.at(0) <= 0) {
            return;
        }
        auto* line = new QCPItemStraightLine(this);
        line->point1->setCoords(1, series.y.at(0));
        line->point2->setCoords(2, series.y.at(0));
        line->setPen(look.pen);
        return;
    }
    if (series.style == Style::bars || series.style == Style::stacked) {
        auto* bars = new QCPBars(xAxis, yAxis);
        bars->setData(to_qt(series.x), to_qt(series.y));
        bars->setPen(series.style == Style::stacked ? QPen(colour, 0.5) : Qt::NoPen); // closes the seams
        bars->setBrush(colour);
        bars->setWidth(0.7);
        bars->setStackingGap(0);
        if (series.style == Style::stacked) {
            bars->moveAbove(std::exchange(stack, bars));
        }
        return;
    }

    // A curve keeps its points in the order given, but only a graph thins out long sorted lines.
    const bool joined = look.pen.style() != Qt::NoPen;
    QCPAbstractPlottable* plottable = nullptr;
    if (series.x.size() > 200 && joined && std::ranges::is_sorted(series.x)) {
        QCPGraph* graph = series.style == Style::thin ? new SignalGraph(xAxis, yAxis) : addGraph();
        graph->setData(to_qt(series.x), to_qt(series.y), true);
        graph->setScatterStyle(look.marker);
        plottable = graph;
    } else {
        auto* curve = new QCPCurve(xAxis, yAxis);
        curve->setData(to_qt(series.x), to_qt(series.y));
        curve->setLineStyle(joined ? QCPCurve::lsLine : QCPCurve::lsNone);
        curve->setScatterStyle(look.marker);
        plottable = curve;
    }
    plottable->setPen(look.pen);

    if (!series.low.empty() && series.style == Style::line) {
        QCPGraph* low = addGraph();
        QCPGraph* high = addGraph();
        low->setData(to_qt(series.x), to_qt(series.low));
        high->setData(to_qt(series.x), to_qt(series.high));
        low->setPen(Qt::NoPen);
        high->setPen(Qt::NoPen);
        high->setBrush(QColor(colour.red(), colour.green(), colour.blue(), 60));
        high->setChannelFillGraph(low);
    } else if (!series.low.empty()) {
        auto* spread = new QCPErrorBars(xAxis, yAxis);
        spread->setDataPlottable(plottable);
        spread->setPen(QPen(colour));
        spread->setWhiskerWidth(6);
        for (std::size_t point = 0; point < series.low.size(); ++point) {
            spread->addData(series.y[point] - series.low[point], series.high[point] - series.y[point]);
        }
    }
    for (std::size_t point = 0; series.notes_drawn && point < series.notes.size(); ++point) {
        auto* note = new QCPItemText(this);
        note->position->setCoords(series.x[point], series.y[point]);
        note->setPositionAlignment(series.notes_at);
        note->setPadding({8, 0, 8, 0});
        note->setFont(scaled(font(), 0.85));
        note->setColor(palette().color(QPalette::Text));
        note->setText(qt(series.notes[point]));
    }
}

void ChartCanvas::fit_axis(QCPAxis& target, const Axis& axis) {
    if (!axis.names.empty()) {
        target.setRange(-0.6, static_cast<double>(axis.names.size()) - 0.4);
        return;
    }
    const bool upright = &target == yAxis;
    std::optional<QCPRange> extent;
    const auto include = [&](const QCPRange& range) { extent = extent ? extent->expanded(range) : range; };
    const QCP::SignDomain domain = axis.logarithmic ? QCP::sdPositive : QCP::sdBoth;
    for (const QCPAbstractPlottable* plottable : target.plottables()) {
        bool found = false;
        const QCPRange range =
            upright ? plottable->getValueRange(found, domain) : plottable->getKeyRange(found, domain);
        if (found) {
            include(range);
        }
    }
    for (const Series& series : chart_.series) {
        if (upright && !series.hidden && series.style == Style::level && series.y.at(0) > 0) {
            include({series.y[0], series.y[0]});
        }
    }
    const QCPRange range = padded(extent.value_or(QCPRange(1, 10)), axis.logarithmic, upright ? 0.07 : 0.03);
    const double upper = std::max(range.upper, std::min(range.center() + axis.least_span / 2, 100.0));
    const double lower = std::min(range.lower, upper - axis.least_span);
    const bool per_cent = axis.least_span > 0;
    const double ceiling = 100 + 0.06 * (100 - std::clamp(lower, 0.0, 90.0)); // A marker at 100% stays whole.
    target.setRange(axis.from.value_or(per_cent ? std::max(lower, 0.0) : lower),
                    axis.to.value_or(per_cent ? std::clamp(upper, axis.least_span, ceiling) : upper));
}

} // namespace tacet::ui
