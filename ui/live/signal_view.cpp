#include "live/signal_view.h"

#include <QEvent>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

namespace tacet::ui {
namespace {

constexpr int lane_gap = 4;

// "wrist_x" and "wrist_y" have the stem "wrist_". A name that is no axis is its own stem.
std::string_view axis_stem(std::string_view name) {
    const std::size_t axis = name.find_last_of("xyzXYZ0123456789");
    return axis != std::string_view::npos &&
                   (axis + 1 == name.size() || name[axis + 1] == ' ' || name[axis + 1] == '_')
               ? name.substr(0, axis)
               : name;
}

// The least and the greatest value in each column of pixels, so that no peak is lost. x is the value's index.
QPolygonF outline_of(const SignalView::Signal& signal, double from, double to, int pixels) {
    const auto index = [&](double place) {
        return static_cast<std::size_t>(
            std::clamp((place - signal.start) / signal.step, 0.0, static_cast<double>(signal.values.size())));
    };
    const std::size_t end = index(to + 2 * signal.step);
    const auto block = static_cast<std::size_t>(std::max(1.0, (to - from) / signal.step / pixels));
    QPolygonF points;
    for (std::size_t first = index(from); first < end; first += block) {
        std::size_t low = first;
        std::size_t high = first;
        for (std::size_t at = first + 1; at < std::min(end, first + block); ++at) {
            const float value = signal.values[at];
            low = value < signal.values[low] || std::isnan(signal.values[low]) ? at : low;
            high = value > signal.values[high] || std::isnan(signal.values[high]) ? at : high;
        }
        points << QPointF(static_cast<double>(std::min(low, high)), signal.values[std::min(low, high)]);
        if (low != high) {
            points << QPointF(static_cast<double>(std::max(low, high)), signal.values[std::max(low, high)]);
        }
    }
    return points;
}

} // namespace

SignalView::SignalView(QWidget* parent) : QWidget(parent) {
    setMinimumSize(320, 180);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void SignalView::set_signals(std::vector<Signal> traces) {
    signals_ = std::move(traces);
    signals_.resize(std::min<std::size_t>(signals_.size(), most_signals));
    lanes_ = {};
    update();
}

void SignalView::set_bands(std::vector<Band> bands) {
    bands_ = std::move(bands);
    update();
}

void SignalView::set_span(double from, double to) {
    from_ = from;
    to_ = to;
    lanes_ = {};
    update();
}

void SignalView::set_axis_label(const QString& label) {
    axis_label_ = label;
}

void SignalView::set_placeholder(const QString& text) {
    placeholder_ = text;
    update();
}

void SignalView::set_banner(const QString& text) {
    banner_ = text;
    update();
}

QRect SignalView::lanes_rect() const {
    const int line = fontMetrics().height();
    return rect().adjusted(16 * fontMetrics().averageCharWidth() + 12, 8, -16,
                           -2 * line - 12 - static_cast<int>(bands_.size()) * (line + 4 + lane_gap));
}

QRect SignalView::band_rect(int band) const {
    const QRect lanes = lanes_rect();
    const int tall = fontMetrics().height() + 4;
    return {lanes.left(), lanes.bottom() + 1 + lane_gap + band * (tall + lane_gap), lanes.width(), tall};
}

int SignalView::pixel_of(double place) const {
    const QRect lanes = lanes_rect();
    return lanes.left() + qRound(lanes.width() * std::clamp((place - from_) / (to_ - from_), -1.0, 2.0));
}

double SignalView::place_of(double pixel) const {
    const QRect lanes = lanes_rect();
    return from_ + (to_ - from_) * (pixel - lanes.left()) / lanes.width();
}

QRect SignalView::mark_rect(const Mark& mark, const QRect& within) const {
    const int left = pixel_of(mark.from);
    return QRect(left, within.top(), std::max(1, pixel_of(mark.to) - left), within.height()) & within;
}

void SignalView::changeEvent(QEvent* event) {
    lanes_ = {};
    QWidget::changeEvent(event);
}

void SignalView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const QColor paper = palette().color(QPalette::Base);
    painter.fillRect(rect(), paper);
    painter.setPen(blend(Colour{Colour::Family::muted}.in(palette()), paper, 0.6));
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
    const QRect lanes = lanes_rect();
    for (int band = 0; band < std::ssize(bands_); ++band) {
        draw_band(painter, band);
    }
    if (signals_.empty()) {
        painter.setPen(Colour{Colour::Family::muted}.in(palette()));
        painter.drawText((bands_.empty() ? rect() : lanes).adjusted(24, 0, -24, 0),
                         Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    } else {
        if (lanes_.size() != QSize(width(), lanes.bottom() + 1) * devicePixelRatioF()) {
            draw_lanes();
        }
        painter.drawPixmap(0, 0, lanes_);
    }
    if (!signals_.empty() || !bands_.empty()) {
        draw_axis(painter);
    }
    if (!banner_.isEmpty()) {
        painter.setFont(scaled(font(), 2, true));
        const QString text = painter.fontMetrics().elidedText(banner_, Qt::ElideMiddle, lanes.width() - 48);
        const QRect box =
            painter.fontMetrics()
                .boundingRect(lanes.adjusted(0, 18, 0, 0), Qt::AlignHCenter | Qt::AlignTop, text)
                .adjusted(-16, -6, 16, 6);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(palette().color(QPalette::Text));
        painter.setBrush(paper);
        painter.drawRoundedRect(box, 6, 6);
        painter.drawText(box, Qt::AlignCenter, text);
    }
}

void SignalView::draw_lanes() {
    const QRect lanes = lanes_rect();
    lanes_ = QPixmap(QSize(width(), lanes.bottom() + 1) * devicePixelRatioF());
    lanes_.setDevicePixelRatio(devicePixelRatioF());
    lanes_.fill(Qt::transparent);
    std::vector<std::size_t> firsts{0};
    for (std::size_t index = 1; index <= signals_.size(); ++index) {
        if (index == signals_.size() || index - firsts.back() == 3 ||
            axis_stem(signals_[index].name) != axis_stem(signals_[index - 1].name)) {
            firsts.push_back(index);
        }
    }
    QPainter painter(&lanes_);
    painter.setFont(scaled(font(), 0.9));
    const int count = std::clamp(lanes.height() / (fontMetrics().height() + 2 * lane_gap), 1,
                                 static_cast<int>(firsts.size()) - 1);
    const int tall = (lanes.height() + lane_gap) / count;
    for (int lane = 0; lane < count; ++lane) {
        draw_lane(painter, {lanes.left(), lanes.top() + lane * tall, lanes.width(), tall - lane_gap},
                  firsts[lane], firsts[lane + 1]);
    }
}

void SignalView::draw_lane(QPainter& painter, const QRect& lane, std::size_t first, std::size_t end) const {
    std::vector<QPolygonF> outlines;
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (std::size_t index = first; index < end; ++index) {
        for (const QPointF& point :
             outlines.emplace_back(outline_of(signals_[index], from_, to_, lane.width()))) {
            low = std::isfinite(point.y()) ? std::min(low, point.y()) : low;
            high = std::isfinite(point.y()) ? std::max(high, point.y()) : high;
        }
    }
    const QColor muted = Colour{Colour::Family::muted}.in(palette());
    painter.setPen(blend(muted, palette().color(QPalette::Base), 0.7));
    painter.drawRect(lane.adjusted(0, 0, -1, -1));
    const int line = painter.fontMetrics().height();
    const int names = std::min(static_cast<int>(end - first), std::max(1, lane.height() / line));
    const auto write = [&](int top, const QString& text) {
        painter.drawText(QRect(4, top, lane.left() - 10, line), Qt::AlignRight | Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(text, Qt::ElideMiddle, lane.left() - 10));
    };
    if (high >= low && lane.height() >= (names + 2) * line) {
        painter.setPen(muted);
        write(lane.top(), QString::number(high, 'g', 4));
        write(lane.bottom() - line, QString::number(low, 'g', 4));
    }
    for (int index = 0; index < std::ssize(outlines); ++index) {
        const Signal& signal = signals_[first + index];
        painter.setPen(QPen(Colour::device(index).in(palette()), 0));
        if (index < names) {
            write(lane.center().y() + (2 * index - names) * line / 2, qt(signal.name));
        }
        painter.save();
        painter.setClipRect(lane);
        painter.setRenderHint(QPainter::Antialiasing, outlines[index].size() < lane.width());
        QPolygonF piece;
        for (const QPointF& point : std::as_const(outlines[index])) {
            if (!std::isfinite(point.y())) {
                painter.drawPolyline(std::exchange(piece, {}));
                continue;
            }
            piece << QPointF(lane.left() + lane.width() * (signal.start + signal.step * point.x() - from_) /
                                               (to_ - from_),
                             lane.bottom() - 3 -
                                 (lane.height() - 7) * (high > low ? (point.y() - low) / (high - low) : 0.5));
        }
        painter.drawPolyline(piece);
        painter.restore();
    }
}

void SignalView::draw_band(QPainter& painter, int band) const {
    const QRect strip = band_rect(band);
    const QColor paper = palette().color(QPalette::Base);
    const QColor ink = palette().color(QPalette::Text);
    painter.setFont(scaled(font(), 0.9));
    painter.fillRect(strip, blend(ink, paper, 0.95));
    painter.setPen(ink);
    painter.drawText(QRect(4, strip.top(), strip.left() - 10, strip.height()),
                     Qt::AlignRight | Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(bands_[band].name, Qt::ElideMiddle, strip.left() - 10));
    int drawn_to = -1;
    for (const Mark& mark : bands_[band].marks) {
        const QRect box = mark.to < from_ || mark.from > to_ ? QRect() : mark_rect(mark, strip);
        if (box.isEmpty() || box.right() == std::exchange(drawn_to, box.right())) {
            continue;
        }
        const QColor colour = mark.colour.in(palette());
        if (bands_[band].shades && !mark.tentative) {
            painter.fillRect(mark_rect(mark, lanes_rect()), blend(colour, paper, 0.88));
        }
        painter.fillRect(box, blend(colour, paper, mark.tentative ? 0.9 : mark.text.isEmpty() ? 0.1 : 0.55));
        if (!mark.text.isEmpty()) {
            painter.setPen(QPen(colour, 1, mark.tentative ? Qt::DashLine : Qt::SolidLine));
            painter.drawRect(box.adjusted(0, 0, -1, -1));
        }
        if (box.width() > 4 * painter.fontMetrics().averageCharWidth()) {
            painter.setPen(ink);
            painter.drawText(box, Qt::AlignCenter,
                             painter.fontMetrics().elidedText(mark.text, Qt::ElideRight, box.width() - 4));
        }
    }
}

void SignalView::draw_axis(QPainter& painter) const {
    const QRect lanes = lanes_rect();
    const int top = band_rect(static_cast<int>(bands_.size())).top() - lane_gap;
    const int line = fontMetrics().height();
    const double least = (to_ - from_) * 10 * fontMetrics().averageCharWidth() / std::max(1, lanes.width());
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double step = power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    painter.setFont(scaled(font(), 0.9));
    painter.setPen(palette().color(QPalette::Text));
    for (auto tick = std::llround(std::ceil(from_ / step)); static_cast<double>(tick) * step <= to_; ++tick) {
        const double place = static_cast<double>(tick) * step;
        const int pixel = std::min(pixel_of(place), lanes.right());
        painter.drawLine(pixel, top, pixel, top + 3);
        painter.drawText(QRect(pixel - 50, top + 4, 100, line), Qt::AlignCenter,
                         QString::number(place, 'g', 9));
    }
    painter.drawText(QRect(lanes.left(), top + 4 + line, lanes.width(), line), Qt::AlignCenter, axis_label_);
}

} // namespace tacet::ui
