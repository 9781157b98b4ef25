#include "common/chart_header.h"

namespace tacet::ui {
namespace {

constexpr int header_margin = 10;
constexpr int header_top = 7;
constexpr int entry_gap = 10;
constexpr int swatch_gap = 4;

void draw_swatch(QCPPainter& painter, const QRectF& box, const Series& series, SeriesLook look) {
    if (series.style == Style::bars || series.style == Style::stacked || series.style == Style::band) {
        painter.fillRect(box.adjusted(2, box.height() / 5, -2, -box.height() / 5), look.pen.color());
        return;
    }
    painter.setPen(look.pen);
    if (series.style == Style::ticks) {
        painter.drawLine(QLineF(box.center().x(), box.top() + 2, box.center().x(), box.bottom() - 2));
        return;
    }
    painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()));
    look.marker.setSize(std::min(look.marker.size(), 0.6 * box.height()));
    look.marker.applyTo(&painter, look.pen);
    look.marker.drawShape(&painter, box.center());
}

} // namespace

ChartHeader::ChartHeader(ChartCanvas& canvas) : QCPLayoutElement(&canvas), canvas_(canvas) {
    setLayer("legend");
}

int ChartHeader::title_height() const {
    return QFontMetrics(scaled(canvas_.font(), 1, true)).height() + 1;
}

ChartHeader::Arrangement ChartHeader::measured(double font_scale) const {
    const Chart& chart = canvas_.chart();
    Arrangement legend{scaled(canvas_.font(), font_scale)};
    const QFontMetrics metrics(legend.font);
    const int line = metrics.height() + 2;
    std::vector<std::string> names;
    for (int index = 0; chart.legend != LegendPlace::none && index < std::ssize(chart.series); ++index) {
        if (const Series& series = chart.series[index]; series.in_legend) {
            const bool has_line = series.style == Style::line || series.style == Style::dashed ||
                                  series.style == Style::level || series.style == Style::joined_points;
            legend.entries.push_back({index, {}, has_line ? 7 * line / 4 : line});
            names.push_back(series.name);
        }
    }
    const QStringList texts =
        shortened_apart(names, metrics, std::min(20 * line, canvas_.viewport().width() - 4 * line));
    for (int index = 0; Entry & entry : legend.entries) {
        entry.text = texts[index++];
        entry.box.setSize({entry.swatch + swatch_gap + metrics.horizontalAdvance(entry.text), line});
    }
    return legend;
}

void ChartHeader::flow(Arrangement& legend) const {
    const int right = canvas_.viewport().width() - header_margin;
    const QFontMetrics title_metrics(scaled(canvas_.font(), 1, true));
    const int title = title_metrics.horizontalAdvance(qt(canvas_.chart().title));
    QPoint at(header_margin + (title > 0 ? title + title_height() : 0), header_top + 1);
    int whole = -entry_gap;
    for (const Entry& entry : legend.entries) {
        whole += entry.box.width() + entry_gap;
    }
    legend.height = header_top + title_height();
    if (at.x() + whole > right - reserved_ && title + reserved_ > 0) {
        at = {header_margin, legend.height};
    }
    for (Entry& entry : legend.entries) {
        if (at.x() > header_margin && at.x() + entry.box.width() > right) {
            at = {header_margin, at.y() + entry.box.height()};
        }
        entry.box.moveTopLeft(at);
        at.rx() += entry.box.width() + entry_gap;
        legend.height = std::max(legend.height, at.y() + entry.box.height());
    }
}

void ChartHeader::stack_in_corner(Arrangement& legend) const {
    using enum LegendPlace;
    const LegendPlace place = canvas_.chart().legend;
    const QRect area = canvas_.axisRect()->rect().adjusted(8, 6, -8, -6);
    QSize size(0, 0);
    for (const Entry& entry : legend.entries) {
        size = {std::max(size.width(), entry.box.width()), size.height() + entry.box.height()};
    }
    QPoint at(place == top_left || place == bottom_left ? area.left() : area.right() - size.width(),
              place == top_left || place == top_right ? area.top() : area.bottom() - size.height());
    for (Entry& entry : legend.entries) {
        entry.box = {at, QSize(size.width(), entry.box.height())};
        at.ry() += entry.box.height();
    }
    legend.height = header_top + (canvas_.chart().title.empty() ? 0 : title_height());
}

// A long legend first shrinks, and then takes up to half of the height. Only beyond that is the rest counted.
ChartHeader::Arrangement ChartHeader::arrange() const {
    Arrangement legend = measured(0.9);
    if (canvas_.chart().legend != LegendPlace::above) {
        stack_in_corner(legend);
        return legend;
    }
    const int height = canvas_.viewport().height();
    flow(legend);
    if (legend.height > 0.3 * height) {
        legend = measured(0.75);
        flow(legend);
    }
    const auto beyond = std::ranges::find_if(legend.entries, [&](const Entry& entry) {
        return entry.box.top() > header_top + title_height() && entry.box.bottom() > height / 2;
    });
    if (beyond != legend.entries.end()) {
        Entry& last = *(beyond - 1);
        last = {-1, QString("+%1").arg(legend.entries.end() - beyond + 1), 0, last.box};
        legend.height = last.box.bottom() + 1;
        legend.entries.erase(beyond, legend.entries.end());
    }
    return legend;
}

void ChartHeader::draw(QCPPainter* painter) {
    const Chart& chart = canvas_.chart();
    const QPalette& palette = canvas_.palette();
    const int room = canvas_.viewport().width() - 2 * header_margin - reserved_;
    const auto write = [&](const QRect& box, const QString& text, const QFont& font) {
        painter->setFont(font);
        painter->setPen(palette.color(QPalette::Text));
        painter->drawText(box, Qt::AlignVCenter | Qt::TextDontClip, text);
    };
    painter->setAntialiasing(true);
    QFont title_font = scaled(canvas_.font(), 1, true);
    const double fit = room / (QFontMetricsF(title_font).horizontalAdvance(qt(chart.title)) + 8);
    title_font = scaled(title_font, std::clamp(fit, 0.8, 1.0), true);
    write({header_margin, header_top, room, title_height()},
          QFontMetrics(title_font).elidedText(qt(chart.title), Qt::ElideRight, room), title_font);

    const Arrangement legend = arrange();
    for (const Entry& entry : legend.entries) {
        if (chart.legend != LegendPlace::above) {
            painter->fillRect(entry.box.adjusted(-3, 0, 3, 0), palette.color(QPalette::Base));
        }
        QFont font = legend.font;
        font.setStrikeOut(entry.series >= 0 && chart.series[entry.series].hidden);
        painter->setOpacity(font.strikeOut() ? 0.4 : 1);
        if (entry.series >= 0) {
            draw_swatch(*painter, QRectF(entry.box.topLeft(), QSizeF(entry.swatch, entry.box.height())),
                        chart.series[entry.series], canvas_.looks()[entry.series]);
        }
        write(entry.box.adjusted(entry.swatch + swatch_gap, 0, 0, 0), entry.text, font);
    }
}

std::optional<int> ChartHeader::series_at(QPoint position) const {
    if (canvas_.chart().legend == LegendPlace::above && position.y() > outerRect().bottom()) {
        return std::nullopt;
    }
    for (const Entry& entry : arrange().entries) {
        if (entry.series >= 0 && entry.box.contains(position)) {
            return entry.series;
        }
    }
    return std::nullopt;
}

QRect ChartHeader::entry_of(int series) const {
    const std::vector<Entry> entries = arrange().entries;
    const auto found = std::ranges::find(entries, series, &Entry::series);
    return found == entries.end() ? QRect() : found->box;
}

} // namespace tacet::ui
