#include "common/chart_file.h"

#include "common/chart_canvas.h"
#include "support/error.h"
#include "support/files.h"

#include <QPdfWriter>
#include <QSvgGenerator>

namespace tacet::ui {
namespace {

void paint_vectors(ChartCanvas& canvas, QPaintDevice& device, QSize size, double scale) {
    QCPPainter painter(&device);
    painter.scale(scale, scale);
    painter.setMode(QCPPainter::pmVectorized);
    painter.setMode(QCPPainter::pmNonCosmetic);
    canvas.toPainter(&painter, size.width(), size.height());
}

void set_ends(QCPAxis& axis, const FigureStyle::Ends& ends, const char* name) {
    const double from = ends.from.value_or(axis.range().lower);
    const double to = ends.to.value_or(axis.range().upper);
    if ((ends.from || ends.to) && from >= to) {
        throw InputError("The {} axis would run from {:g} to {:g}: its start must lie below its end.", name,
                         from, to);
    }
    if (ends.from && from <= 0 && axis.scaleType() == QCPAxis::stLogarithmic) {
        throw InputError("The {} axis is logarithmic, so it must start above 0.", name);
    }
    axis.setRange(from, to);
}

} // namespace

Settings FigureStyle::layout_fields() {
    using enum LegendPlace;
    constexpr Range any{-1e15, 1e15};
    return {setting({"x-from", "x from", "Where the x axis starts."}, x.from, any),
            setting({"x-to", "x to", "Where the x axis ends."}, x.to, any),
            setting({"y-from", "y from", "Where the y axis starts."}, y.from, any),
            setting({"y-to", "y to", "Where the y axis ends."}, y.to, any),
            setting({"legend", "Legend", "Where the legend goes: above the plot, or in one of its corners."},
                    legend,
                    {{"above", above},
                     {"top-left", top_left},
                     {"top-right", top_right},
                     {"bottom-left", bottom_left},
                     {"bottom-right", bottom_right},
                     {"none", none}})};
}

Settings FigureStyle::size_fields() {
    return {setting({"width-mm", "Width (mm)", "The figure's width in millimetres."}, width, {40, 1100}),
            setting({"height-mm", "Height (mm)", "The figure's height in millimetres."}, height, {30, 1100}),
            setting({"font-size", "Font size (pt)", "The size in points of the axes' labels and the legend."},
                    font_size, {4, 36})};
}

QString figure_format(const std::string& path) {
    QString format = QFileInfo(qt(path)).suffix().toLower();
    if (!QStringList{"png", "svg", "pdf", "csv"}.contains(format)) {
        throw InputError("Cannot save a plot as {}: the name must end in .png, .svg, .pdf or .csv.", path);
    }
    return format;
}

QByteArray render_chart(Chart chart, const QString& format, const FigureStyle& style) {
    chart.title = style.title.value_or(chart.title);
    chart.legend = style.legend;
    chart.opening.reset();
    for (Series& series : chart.series) {
        series.hidden = std::ranges::count(style.omitted, series.name) > 0;
        series.in_legend = series.in_legend && !series.hidden;
        const auto renamed = std::ranges::find_if(
            style.renames, [&](const auto& names) { return names.first == series.name; });
        if (renamed != style.renames.end()) {
            series.name = renamed->second;
            series.in_legend = series.in_legend && !series.name.empty();
        }
    }
    if (format == "csv") {
        return QByteArray::fromStdString(to_csv(chart));
    }
    const QSize size = (QSizeF(style.width, style.height) / millimetres_per_pixel).toSize();
    ChartCanvas canvas;
    // The canvas takes points at its screen's resolution, and sets labels at 0.9 of its font's size.
    const int resolution = canvas.logicalDpiY();
    canvas.setFont(
        scaled(canvas.font(), style.font_size / 0.9 / canvas.font().pointSizeF() * 96 / resolution));
    canvas.setPalette(light_palette());
    canvas.setPlottingHint(QCP::phFastPolylines, false);
    canvas.set_chart(chart);
    set_ends(*canvas.xAxis, style.x, "x");
    set_ends(*canvas.yAxis, style.y, "y");
    canvas.toPixmap(size.width(), size.height()); // Names are fitted to the margins of the layout before.
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (format == "png") {
        QImage picture = canvas.toPixmap(size.width(), size.height(), 3).toImage();
        picture.setDotsPerMeterX(qRound(3000 / millimetres_per_pixel));
        picture.setDotsPerMeterY(picture.dotsPerMeterX());
        picture.save(&buffer, "PNG");
    } else if (format == "svg") {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(resolution);
        svg.setSize(size * resolution / 96);
        svg.setViewBox(QRect({}, size));
        svg.setTitle(qt(chart.title).toHtmlEscaped());
        svg.setDescription("Drawn by Tacet");
        paint_vectors(canvas, svg, size, 1);
    } else {
        QPdfWriter pdf(&buffer);
        pdf.setResolution(resolution);
        pdf.setPageSize(
            QPageSize({style.width, style.height}, QPageSize::Millimeter, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        pdf.setTitle(qt(chart.title));
        paint_vectors(canvas, pdf, size, resolution / 96.0);
    }
    return buffer.data();
}

void save_chart(const Chart& chart, const std::string& path, const FigureStyle& style) {
    write_file(path, render_chart(chart, figure_format(path), style));
}

} // namespace tacet::ui
