// The parts of a chart that QCustomPlot lacks: heat maps of our colours, lanes, tags and axes of names.
#pragma once

#include "common/chart_canvas.h"

namespace tacet::ui {

// Paints the chart's grid, or its placeholder.
class GridLayer : public QCPLayerable {
public:
    explicit GridLayer(ChartCanvas& canvas) : QCPLayerable(&canvas, "grid"), canvas_(canvas) {}

protected:
    QRect clipRect() const override { return canvas_.axisRect()->rect(); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override;

private:
    ChartCanvas& canvas_;
};

// Paints bands and ticks, whose height is in units of the y axis.
class LaneLayer : public QCPLayerable {
public:
    explicit LaneLayer(ChartCanvas& canvas) : QCPLayerable(&canvas, "main"), canvas_(canvas) {}

protected:
    QRect clipRect() const override { return canvas_.axisRect()->rect(); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override;

private:
    ChartCanvas& canvas_;
};

// Writes the series' tags beside their points.
class TagLayer : public QCPLayerable {
public:
    explicit TagLayer(ChartCanvas& canvas) : QCPLayerable(&canvas, "axes"), canvas_(canvas) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
    void draw(QCPPainter* painter) override;

private:
    ChartCanvas& canvas_;
};

// Labels an axis of names with as many of them as fit. It slants or shrinks them before it leaves any out.
class NameTicker : public QCPAxisTicker {
public:
    NameTicker(QCPAxis& axis, std::vector<std::string> names) : axis_(axis), names_(std::move(names)) {}

protected:
    double getTickStep(const QCPRange& range) override;
    int getSubTickCount(double) override { return 0; }
    QString getTickLabel(double tick, const QLocale&, QChar, int) override;

private:
    bool upright() const { return axis_.orientation() == Qt::Vertical; }
    double room_per_name() const; // pixels

    QCPAxis& axis_;
    std::vector<std::string> names_;
    QStringList labels_;
};

// Ticks at 1, 2 and 5 where a logarithmic axis spans few decades, written without exponents.
class DecadeTicker : public QCPAxisTicker {
protected:
    int getSubTickCount(double) override { return 0; }
    QVector<double> createTickVector(double, const QCPRange& range) override;
    QString getTickLabel(double tick, const QLocale& locale, QChar, int) override;
};

} // namespace tacet::ui
