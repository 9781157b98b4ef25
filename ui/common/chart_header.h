// A chart's title and legend.
#pragma once

#include "common/chart_canvas.h"

namespace tacet::ui {

// The legend flows above the plot on as many lines as it needs, so that it never covers data, unless the
// chart asks for a corner.
class ChartHeader : public QCPLayoutElement {
public:
    explicit ChartHeader(ChartCanvas& canvas);

    QSize minimumOuterSizeHint() const override { return {0, arrange().height}; }
    QSize maximumOuterSizeHint() const override { return {QWIDGETSIZE_MAX, arrange().height}; }

    std::optional<int> series_at(QPoint position) const;
    QRect entry_of(int series) const; // It is empty for a series that the legend lacks.

    // Leaves so many pixels at the right of the first line to the plot's buttons.
    void reserve(int width) { reserved_ = width; }

protected:
    void draw(QCPPainter* painter) override;

private:
    struct Entry {
        int series; // The entry that counts those left out has -1.
        QString text;
        int swatch; // This is the width of the sample before the text.
        QRect box;
    };

    struct Arrangement {
        QFont font;
        std::vector<Entry> entries;
        int height = 0;
    };

    Arrangement arrange() const;
    Arrangement measured(double font_scale) const;
    void flow(Arrangement& legend) const;
    void stack_in_corner(Arrangement& legend) const;
    int title_height() const;

    ChartCanvas& canvas_;
    int reserved_ = 0;
};

} // namespace tacet::ui
