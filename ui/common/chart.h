// What a plot shows, as plain data. The window, the picture files and the CSV file are all made from it.
#pragma once

#include "common/theme.h"

#include <optional>
#include <string>
#include <vector>

namespace tacet::ui {

// A part of an x axis, in its units.
struct Span {
    double from = 0;
    double to = 0;

    bool operator==(const Span&) const = default;
};

struct Axis {
    std::string label; // with its unit: "Accuracy (%)"
    bool logarithmic = false;
    std::optional<double> from; // an end left open follows the data
    std::optional<double> to;
    std::vector<std::string> names; // of positions 0, 1, 2...; on the y axis they run downwards
    bool hidden = false;
    bool whole = false;    // ticks only at whole numbers
    double least_span = 0; // of an axis of per cents, so that noise is not magnified
};

struct Series {
    enum class Style {
        line,
        thin,
        dashed,
        points,
        joined_points,
        ring,  // marks one point among others
        level, // a dashed line across the plot at y[0]
        bars,
        stacked, // bars, on top of the stacked series before
        band,    // a line 0.8 of a unit of y thick, such as a stretch of one class on a timeline
        ticks,   // an upright stroke at each point, of that height
    };

    std::string name;
    Style style = Style::line;
    Colour colour;
    std::vector<double> x;
    std::vector<double> y;   // NaN breaks a line
    std::vector<double> low; // optional spread around y
    std::vector<double> high;
    std::vector<std::string> notes;                           // optional, per point, for the hover read-out
    bool notes_drawn = false;                                 // also write them beside the points
    Qt::Alignment notes_at = Qt::AlignLeft | Qt::AlignBottom; // the corner of the text that touches the point
    bool in_legend = true;
    bool faint = false;
    bool pickable = false;
    bool readable = true; // Hovering and the arrow keys reach its points.
    double zoom_span = 0; // If above 0, picking a point zooms to this much of x around it.
    std::string help;     // It is added to the read-out, and shown on the legend's entry.
    bool hidden = false;  // The user has switched it off. It keeps its look and its entry in the legend.
    std::vector<std::string> tags; // A word or two beside each point, left out where it would cover another.

    QColor ink(const QPalette& palette) const {
        return blend(colour.in(palette), palette.color(QPalette::Base), faint ? 0.6 : 0);
    }

    void add(double at_x, double at_y) {
        x.push_back(at_x);
        y.push_back(at_y);
    }
};

using Style = Series::Style;

// A heat map. Cell (column, row) is centred on those coordinates, unless the axes give `from` and `to`, which
// the cells then fill.
struct Grid {
    std::string label; // of the values, with their unit
    int columns = 0;
    int rows = 0;
    std::vector<double> values;      // row after row; NaN is blank
    double full = 100;               // the value drawn at full strength
    std::vector<Colour> row_colours; // the accent colour if empty
    std::vector<int> cell_series;    // in place of those: the series that names and colours each cell
    bool numbered = false;           // write values in cells that have room
    bool zeros_numbered = false;
};

enum class LegendPlace { above, top_left, top_right, bottom_left, bottom_right, none };

struct Chart {
    std::string title;
    Axis x;
    Axis y;
    std::vector<Series> series;
    std::optional<Grid> grid;
    std::string placeholder; // shown while there is nothing to draw
    bool zoom_x_only = false;
    std::optional<Span> opening; // The window shows this part first. A double click shows the whole.
    LegendPlace legend = LegendPlace::above;

    bool empty() const { return series.empty() && !grid; }
};

// One row per point or cell, in full precision.
std::string to_csv(const Chart& chart);

} // namespace tacet::ui
