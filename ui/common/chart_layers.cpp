#include "common/chart_layers.h"

namespace tacet::ui {
namespace {

constexpr int most_drawn_cells = 8000; // larger grids go out as one image

QColor cell_colour(const Chart& chart, int cell, const QPalette& palette) {
    const Grid& grid = *chart.grid;
    const bool hidden = !grid.cell_series.empty() && chart.series[grid.cell_series[cell]].hidden;
    const double value = hidden ? 0 : grid.values[cell];
    const Colour colour = !grid.cell_series.empty()   ? chart.series[grid.cell_series[cell]].colour
                          : !grid.row_colours.empty() ? grid.row_colours[cell / grid.columns]
                                                      : Colour{Colour::Family::accent};
    return blend(palette.color(QPalette::Base), colour.in(palette),
                 std::isnan(value) ? 0 : std::clamp(value / grid.full, 0.0, 1.0));
}

} // namespace

void TagLayer::draw(QCPPainter* painter) {
    painter->setFont(scaled(canvas_.font(), 0.8));
    const int gap = painter->fontMetrics().height() / 2 + 1;
    QRegion taken;
    for (const Series& series : canvas_.chart().series) {
        painter->setPen(series.ink(canvas_.palette()));
        for (std::size_t point = 0; !series.hidden && point < series.tags.size(); ++point) {
            const QPointF at(canvas_.xAxis->coordToPixel(series.x[point]),
                             canvas_.yAxis->coordToPixel(series.y[point]));
            if (series.tags[point].empty() || !QRectF(canvas_.axisRect()->rect()).contains(at)) {
                continue;
            }
            QRect box({}, painter->fontMetrics().size(0, qt(series.tags[point])));
            for (const int side : {1, -1}) {
                box.moveCenter(at.toPoint() + QPoint(side * (gap + box.width() / 2), 0));
                if (!taken.intersects(box) && box.left() > canvas_.axisRect()->left() &&
                    box.right() < canvas_.viewport().right()) {
                    painter->drawText(box, Qt::AlignCenter | Qt::TextDontClip, qt(series.tags[point]));
                    taken += box;
                    break;
                }
            }
        }
    }
}

void LaneLayer::draw(QCPPainter* painter) {
    const double height = 0.8 * std::abs(canvas_.yAxis->coordToPixel(1) - canvas_.yAxis->coordToPixel(0));
    const QRectF area = clipRect();
    for (const Series& series : canvas_.chart().series) {
        if (series.hidden || (series.style != Style::band && series.style != Style::ticks)) {
            continue;
        }
        // A band's points come in pairs, from and to. Whatever is narrower than a pixel is drawn that wide.
        const std::size_t step = series.style == Style::band ? 2 : 1;
        QColor colour = series.ink(canvas_.palette());
        if (series.style == Style::ticks && series.x.size() > 1) {
            // Where many ticks share a pixel, each is faint, so that their density shows.
            double closest = std::numeric_limits<double>::max();
            for (std::size_t point = 1; point < series.x.size(); ++point) {
                closest = std::min(closest, series.x[point] - series.x[point - 1]);
            }
            colour.setAlphaF(
                std::clamp<float>(1.5 * closest * area.width() / canvas_.xAxis->range().size(), 0.2F, 1));
        }
        for (std::size_t point = 0; point + step <= series.x.size(); point += step) {
            const double from = std::max(area.left() - 9, canvas_.xAxis->coordToPixel(series.x[point]));
            const double to =
                std::min(area.right() + 9, canvas_.xAxis->coordToPixel(series.x[point + step - 1]));
            const QRectF box(std::round(from), canvas_.yAxis->coordToPixel(series.y[point]) - height / 2,
                             std::max(1.0, std::round(to) - std::round(from)), height);
            if (from <= to) {
                painter->fillRect(box, colour);
            }
        }
    }
}

void GridLayer::draw(QCPPainter* painter) {
    const Chart& chart = canvas_.chart();
    const QPalette& palette = canvas_.palette();
    if (chart.empty()) {
        painter->setFont(canvas_.font());
        painter->setPen(Colour{Colour::Family::muted}.in(palette));
        painter->drawText(clipRect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap,
                          qt(chart.placeholder));
    }
    if (!chart.grid) {
        return;
    }
    const Grid& grid = *chart.grid;
    const QRectF bounds = canvas_.grid_bounds();
    const auto corner = [&](int column, int row) {
        return QPointF(
            std::round(canvas_.xAxis->coordToPixel(bounds.left() + bounds.width() * column / grid.columns)),
            std::round(canvas_.yAxis->coordToPixel(bounds.top() + bounds.height() * row / grid.rows)));
    };
    if (grid.rows * grid.columns > most_drawn_cells) {
        // No more pixels than a screen can show, however many classes there are.
        QImage image(std::min(grid.columns, 400), std::min(grid.rows, 400), QImage::Format_RGB32);
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x) {
                const int cell =
                    y * grid.rows / image.height() * grid.columns + x * grid.columns / image.width();
                image.setPixel(x, y, cell_colour(chart, cell, palette).rgb());
            }
        }
        const QRectF target(corner(0, 0), corner(grid.columns, grid.rows));
        painter->drawImage(target.normalized(), image.mirrored(false, target.height() < 0));
        return;
    }
    painter->setFont(scaled(canvas_.font(), 0.85));
    const QSize number_size = painter->fontMetrics().size(0, "100");
    for (int cell = 0; cell < grid.rows * grid.columns; ++cell) {
        const int column = cell % grid.columns;
        const int row = cell / grid.columns;
        const QRectF box = QRectF(corner(column, row), corner(column + 1, row + 1)).normalized();
        const QColor colour = cell_colour(chart, cell, palette);
        painter->fillRect(grid.numbered && box.width() > 8 ? box.adjusted(1, 1, 0, 0) : box, colour);
        if (grid.numbered && grid.values[cell] >= (grid.zeros_numbered ? 0 : 0.5) &&
            box.width() > number_size.width() && box.height() >= number_size.height() - 3) {
            painter->setPen(qGray(colour.rgb()) > 135 ? QColor(Qt::black) : QColor(Qt::white));
            painter->drawText(box, Qt::AlignCenter, QString::number(grid.values[cell], 'f', 0));
        }
    }
}

double NameTicker::room_per_name() const {
    // The axis rectangle is laid out after its ticks, so the room is judged from the whole plot.
    const QCustomPlot& plot = *axis_.parentPlot();
    const QMargins margins = axis_.axisRect()->margins();
    const int header = plot.plotLayout()->element(0, 0)->minimumOuterSizeHint().height();
    const double line = QFontMetricsF(plot.font()).height();
    const double room =
        upright() ? plot.viewport().height() - header - std::max<double>(3 * line, margins.bottom())
                  : plot.viewport().width() - std::max<double>(5 * line, margins.left() + margins.right());
    return std::max(1.0, room) / axis_.range().size();
}

double NameTicker::getTickStep(const QCPRange&) {
    const QCustomPlot& plot = *axis_.parentPlot();
    const double room = room_per_name();
    const double needed = (upright() ? 0.85 : 1.2) * QFontMetricsF(plot.font()).height();
    const bool numbers = std::ranges::all_of(names_, [](const std::string& name) { return name.size() < 4; });
    axis_.setTickLabelFont(scaled(plot.font(), numbers ? 0.85 : std::clamp(room / needed, 0.65, 0.85)));
    const QFontMetrics metrics(axis_.tickLabelFont());
    if (upright()) {
        labels_ =
            shortened_apart(names_, metrics, std::min(13 * metrics.height(), plot.viewport().width() / 3));
        return std::max(1.0, std::ceil(0.9 * metrics.ascent() / room));
    }
    const int gap = metrics.averageCharWidth();
    const int slanted_width =
        std::clamp(plot.viewport().height() / 3, 5 * metrics.height(), 10 * metrics.height());
    labels_ = shortened_apart(names_, metrics, std::max(static_cast<int>(room) - gap, slanted_width));
    int widest = 0;
    for (const QString& label : labels_) {
        widest = std::max(widest, metrics.horizontalAdvance(label) + gap);
    }
    const bool slanted = widest > room && widest > 2 * metrics.height();
    axis_.setTickLabelRotation(slanted ? -35 : 0);
    return std::max(1.0, std::ceil((slanted ? 1.2 * metrics.height() : widest) / room));
}

QString NameTicker::getTickLabel(double tick, const QLocale&, QChar, int) {
    return labels_.value(std::lround(tick));
}

QVector<double> DecadeTicker::createTickVector(double, const QCPRange& range) {
    const double decades = std::log10(range.upper / range.lower);
    const QVector<double> multiples = decades < 1     ? QVector<double>{1, 1.5, 2, 3, 4, 5, 6, 8}
                                      : decades < 2.5 ? QVector<double>{1, 2, 5}
                                                      : QVector<double>{1};
    const int stride = 1 + static_cast<int>(decades / 7);
    QVector<double> ticks;
    for (int power = qFloor(std::log10(range.lower)); power <= qCeil(std::log10(range.upper));
         power += stride) {
        for (const double multiple : multiples) {
            ticks.push_back(multiple * std::pow(10.0, power));
        }
    }
    return ticks;
}

QString DecadeTicker::getTickLabel(double tick, const QLocale& locale, QChar, int) {
    for (const auto& [size, prefix] : {std::pair{1e9, "G"}, {1e6, "M"}, {1e3, "k"}}) {
        if (tick >= size) {
            return locale.toString(tick / size, 'g', 4) + prefix;
        }
    }
    return locale.toString(tick, 'g', 4);
}

} // namespace tacet::ui
