#include "common/series_style.h"

namespace tacet::ui {
namespace {

// The lengths of dashes and gaps are in widths of the pen. The first pattern is a solid line.
const std::array<QList<qreal>, 6> dash_patterns{
    {{}, {5, 2}, {1, 1.5}, {5, 1.5, 1, 1.5}, {2.5, 2.5}, {7, 1.5, 1, 1.5, 1, 1.5}}};

// Reference lines often lie at one height. Their periods differ, so that each shows in the gaps of the
// others.
const std::array<QList<qreal>, 4> reference_patterns{{{7, 4}, {3, 3}, {7, 2.5, 2, 2.5}, {12, 4}}};

QCPScatterStyle marker_of(int number, const QColor& colour, const QColor& background, double size) {
    using enum QCPScatterStyle::ScatterShape;
    constexpr std::array shapes{ssCircle,           ssSquare, ssTriangle, ssDiamond,
                                ssTriangleInverted, ssCross,  ssPlus};
    const auto shape = shapes.at(number % shapes.size());
    const bool strokes = shape == ssCross || shape == ssPlus;
    return {shape, strokes ? QPen(colour, size / 5) : QPen(background, 0.6), colour,
            shape == ssCircle || shape == ssSquare ? size : 1.25 * size};
}

} // namespace

std::vector<SeriesLook> looks_of(const Chart& chart, const QPalette& palette, double size) {
    std::vector<SeriesLook> looks;
    int lines = 0;
    int markers = 0;
    int rings = 0;
    int references = 0;
    // The run on show is drawn last, in ink, and always has the plainest look.
    const auto is_own = [](const Series& series) { return series.colour.family == Colour::Family::ink; };
    for (const Series& series : chart.series) {
        lines = std::max<int>(lines, series.style == Style::line && series.in_legend && is_own(series));
    }
    for (const Series& series : chart.series) {
        const QColor colour = series.ink(palette);
        const bool counts = series.in_legend && !series.faint && !is_own(series);
        SeriesLook look{QPen(colour, (series.faint ? 1.3 : 2) * size, Qt::SolidLine, Qt::FlatCap)};
        const auto dash = [&look](int number) {
            look.pen.setDashPattern(dash_patterns.at(number % dash_patterns.size()));
        };
        switch (series.style) {
        case Style::thin:
            look.pen.setWidthF(size);
            break;
        case Style::line:
            dash(counts ? lines++ : 0);
            break;
        case Style::dashed:
        case Style::level:
            look.pen.setWidthF(1.4 * size);
            look.pen.setDashPattern(reference_patterns.at(references++ % reference_patterns.size()));
            break;
        case Style::ring: {
            const auto shape = marker_of(is_own(series) ? 0 : 1 + rings++ % 4, colour, colour, 1).shape();
            look.marker = {shape, look.pen, Qt::NoBrush, 14 * size};
            look.pen.setStyle(Qt::NoPen);
            break;
        }
        case Style::points:
            look.pen.setStyle(Qt::NoPen);
            [[fallthrough]];
        case Style::joined_points:
            look.marker = marker_of(counts ? markers++ : 0, colour, palette.color(QPalette::Base),
                                    (series.x.size() > 40 ? 5.5 : 8) * size);
            break;
        default:
            break;
        }
        looks.push_back(look);
    }
    return looks;
}

} // namespace tacet::ui
