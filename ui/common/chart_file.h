// Charts as files for a paper or a slide.
#pragma once

#include "common/chart.h"
#include "support/setting.h"

namespace tacet::ui {

inline constexpr double millimetres_per_pixel = 25.4 / 96; // Figures are laid out at 96 pixels to the inch.

struct FigureStyle {
    // An end that is left open follows the chart.
    struct Ends {
        std::optional<double> from;
        std::optional<double> to;
    };

    double width = 169.3; // In millimetres, like the height. The default is 640 by 400 pixels.
    double height = 105.8;
    double font_size = 8; // In points, of the axes' labels and the legend.
    std::optional<std::string> title;
    std::vector<std::pair<std::string, std::string>> renames; // The old and new names of series.
    std::vector<std::string> omitted; // The series of these old names are left out altogether.
    Ends x;
    Ends y;
    LegendPlace legend = LegendPlace::above;

    Settings size_fields();
    Settings layout_fields(); // These are the ends of the axes and the legend's place.
};

// "png", "svg", "pdf" or "csv", as the name ends. Throws InputError for any other.
QString figure_format(const std::string& path);

// The content of a file in that format. Pictures are always light, for print, and a PNG has 288 pixels to the
// inch. Throws InputError for ends that an axis cannot have.
QByteArray render_chart(Chart chart, const QString& format, const FigureStyle& style = {});

// Throws InputError or JobError.
void save_chart(const Chart& chart, const std::string& path, const FigureStyle& style = {});

} // namespace tacet::ui
