#include "window/page/network_diagram.h"

#include "common/theme.h"

#include <QPainter>
#include <QPainterPath>

namespace tacet::ui {
namespace {

void draw_battery(QPainter& painter, const QRectF& box, double charge, const QPalette& palette) {
    const QColor outline = Colour{Colour::Family::muted}.in(palette);
    painter.setPen(outline);
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(box, 1.5, 1.5);
    painter.fillRect(QRectF(box.right(), box.center().y() - 1.5, 2, 3), outline);
    QRectF level = box.adjusted(1.5, 1.5, -1.5, -1.5);
    level.setWidth(level.width() * std::clamp(charge, 0.0, 1.0));
    painter.fillRect(level, Colour{charge < 0.2 ? Colour::Family::bad : Colour::Family::good}.in(palette));
}

void draw_elided(QPainter& painter, const QRectF& box, int alignment, const QString& text) {
    painter.drawText(box, alignment | Qt::AlignVCenter | Qt::TextDontClip,
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(box.width())));
}

} // namespace

NetworkDiagram::NetworkDiagram() {
    setObjectName("network");
    setAccessibleName("Network replay");
    setMinimumSize(180, 140);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void NetworkDiagram::show_frame(ReplayFrame frame) {
    frame_ = std::move(frame);
    setToolTip(plain_tooltip(one_board()
                                 ? "A sensor lights while it runs. The board classifies by itself, and its "
                                   "radio lights when it sends its answer. The battery drains in time-lapse."
                                 : "A link lights when its device transmits. A centre with memory holds each "
                                   "device's last message: its chip gives that "
                                   "message's age in samples, and fades with it. Batteries drain in "
                                   "time-lapse, from new until the first is flat."));
    setAccessibleDescription(
        qt(frame_.caption + ". Answer " + frame_.prediction + ", true class " + frame_.truth));
    update();
}

void NetworkDiagram::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().color(QPalette::Mid));
    painter.fillRect(rect().adjusted(1, 1, -1, -1), palette().color(QPalette::Base));
    painter.setRenderHint(QPainter::Antialiasing);
    const double line = QFontMetricsF(font()).height();
    QRectF area = QRectF(rect()).adjusted(11, 8, -11, -8);

    const int count = static_cast<int>(frame_.devices.size());
    const int rows =
        std::min((count + 1) / 2, std::max(1, static_cast<int>((area.height() - 1.5 * line) / (0.9 * line))));
    const int drawn = std::min(count, 2 * rows);

    painter.setFont(scaled(font(), 1, true));
    painter.setPen(palette().color(QPalette::Text));
    const QRectF heading(area.topLeft(), QSizeF(area.width(), line));
    const QString title = drawn < count ? QString("Network (%1 of %2)").arg(drawn).arg(count)
                          : one_board() ? "Board"
                                        : "Network";
    draw_elided(painter, heading, Qt::AlignLeft, title);
    const double title_width = painter.fontMetrics().horizontalAdvance(title) + line;
    painter.setFont(scaled(font(), 0.9));
    painter.setPen(palette().color(QPalette::PlaceholderText));
    draw_elided(painter, heading.adjusted(title_width, 0, 0, 0), Qt::AlignRight, qt(frame_.caption));
    if (count == 0) {
        return;
    }

    area.setTop(heading.bottom() + line / 2);
    if (one_board()) {
        draw_board(painter, area);
        return;
    }
    QRectF centre(0, 0, std::min(area.width() * 0.34, 11 * line),
                  std::min(area.height(), (frame_.devices.front().age ? 8 : 5.4) * line));
    centre.moveCenter(area.center());
    const double side = (area.width() - centre.width()) / 2 * 0.76;
    for (int device = 0; device < drawn; ++device) {
        const bool on_left = device < rows;
        const double height = area.height() / (on_left ? rows : drawn - rows);
        const QRectF row(on_left ? area.left() : area.right() - side, area.top() + height * (device % rows),
                         side, height);
        draw_device(painter, device, row, on_left, centre);
    }
    draw_centre(painter, centre);
}

// The sensors are at the left of the board, its answer is in the middle, and its radio and battery are at the
// right.
void NetworkDiagram::draw_board(QPainter& painter, const QRectF& area) const {
    const ReplayFrame::Device& board = frame_.devices.front();
    const double line = QFontMetricsF(font()).height();
    const int count = std::min(static_cast<int>(board.sensors.size()),
                               std::max(1, static_cast<int>(area.height() / (1.4 * line))));
    QRectF outline(0, 0, std::min(area.width(), 30 * line),
                   std::min(area.height(), std::max(8.0, 3.2 * count + 1) * line));
    outline.moveCenter(area.center());
    painter.setPen(QPen(Colour{Colour::Family::muted}.in(palette()), 1.2));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(outline, 10, 10);
    const QRectF inside = outline.adjusted(line / 2, line / 3, -line / 2, -line / 3);
    QRectF answer(inside.left() + 0.39 * inside.width(), 0, 0.39 * inside.width(),
                  std::min(inside.height(), 5.4 * line));
    answer.moveTop(inside.center().y() - answer.height() / 2);
    const double pitch = inside.height() / count;
    for (int sensor = 0; sensor < count; ++sensor) {
        QRectF box(inside.left(), 0, 0.32 * inside.width(), std::min(pitch - 3, 2.5 * line));
        box.moveTop(inside.top() + pitch * (sensor + 0.5) - box.height() / 2);
        draw_sensor(painter, sensor, box, answer);
    }
    draw_centre(painter, answer);

    const QPointF aerial((answer.right() + inside.right()) / 2 + line / 4, inside.center().y() - 0.9 * line);
    const QColor radio = board.speaks ? palette().color(QPalette::Highlight) : palette().color(QPalette::Mid);
    painter.setPen(QPen(radio, 2, Qt::SolidLine, Qt::RoundCap));
    painter.drawPoint(aerial);
    for (const double radius : {0.35 * line, 0.7 * line, 1.05 * line}) {
        painter.drawArc(QRectF(aerial.x() - radius, aerial.y() - radius, 2 * radius, 2 * radius), 45 * 16,
                        90 * 16);
    }
    painter.setFont(scaled(font(), 0.85));
    painter.setPen(palette().color(board.speaks ? QPalette::Text : QPalette::PlaceholderText));
    painter.drawText(QRectF(aerial.x() - 2 * line, aerial.y() + 2, 4 * line, line), Qt::AlignCenter,
                     board.speaks ? "sends" : "silent");
    draw_battery(painter, {aerial.x() - line, aerial.y() + 1.8 * line, 2 * line, 0.8 * line}, board.charge,
                 palette());
}

void NetworkDiagram::draw_sensor(QPainter& painter, int sensor, const QRectF& box,
                                 const QRectF& answer) const {
    const ReplayFrame::Sensor& state = frame_.devices.front().sensors[sensor];
    const double line = QFontMetricsF(font()).height();
    const QColor colour = Colour::device(sensor).in(palette());
    const QPointF from(box.right(), box.center().y());
    const QPointF to(answer.left(), std::lerp(answer.center().y(), from.y(), 0.2));
    QPainterPath link(from);
    link.cubicTo({(from.x() + to.x()) / 2, from.y()}, {(from.x() + to.x()) / 2, to.y()}, to);
    painter.strokePath(link, state.on ? QPen(colour, line / 5)
                                      : QPen(palette().color(QPalette::Mid), 1, Qt::DashLine));
    painter.setPen(QPen(state.on ? colour : palette().color(QPalette::Mid), 2));
    painter.setBrush(blend(palette().color(QPalette::Base), colour, state.on ? 0.25 : 0));
    painter.drawRoundedRect(box, 5, 5);
    const bool tall = box.height() > 2 * line;
    const QRectF text = box.adjusted(4, 0, -4, 0);
    painter.setFont(scaled(font(), 0.9));
    painter.setPen(palette().color(state.on ? QPalette::Text : QPalette::PlaceholderText));
    draw_elided(painter, text.translated(0, tall ? -0.45 * line : 0), Qt::AlignHCenter, qt(state.name));
    if (tall) {
        painter.setFont(scaled(font(), 0.85, state.on));
        draw_elided(painter, text.translated(0, 0.5 * line), Qt::AlignHCenter,
                    state.on ? "running" : "asleep");
    }
}

void NetworkDiagram::draw_device(QPainter& painter, int device, const QRectF& row, bool on_left,
                                 const QRectF& centre) const {
    const ReplayFrame::Device& state = frame_.devices[device];
    const double line = QFontMetricsF(font()).height();
    const double radius = std::min(row.height() * 0.38, 0.62 * line);
    const double outwards = on_left ? -1 : 1;
    const QColor colour = Colour::device(device).in(palette());
    const QPointF node((on_left ? row.right() : row.left()) + outwards * radius, row.center().y());

    const QPointF port(on_left ? centre.left() : centre.right(),
                       std::lerp(centre.center().y(), node.y(), 0.2));
    const double bend = (node.x() + port.x()) / 2;
    QPainterPath link(node);
    link.cubicTo({bend, node.y()}, {bend, port.y()}, port);
    painter.strokePath(link, state.speaks ? QPen(colour, line / 5)
                                          : QPen(palette().color(QPalette::Mid), 1, Qt::DashLine));
    painter.setPen(QPen(colour, 2));
    painter.setBrush(state.speaks ? colour : palette().color(QPalette::Base));
    painter.drawEllipse(node, radius, radius);

    // The battery goes under the name where rows are tall, and beside it where they are not.
    const bool tall = row.height() > 2.1 * line;
    QRectF text = on_left ? row.adjusted(0, 0, -2 * radius - 6, 0) : row.adjusted(2 * radius + 6, 0, 0, 0);
    QRectF battery(0, 0, 1.5 * line, 0.6 * line);
    battery.moveCenter({(on_left ? text.right() - 2 : text.left()) + outwards * battery.width() / 2,
                        node.y() + (tall ? 0.55 * line : 0)});
    if (tall) {
        text.translate(0, -0.45 * line);
    } else {
        text.adjust(on_left ? 0 : battery.width() + 7, 0, on_left ? -battery.width() - 7 : 0, 0);
    }
    draw_battery(painter, battery, state.charge, palette());
    painter.setFont(scaled(font(), 0.9));
    painter.setPen(palette().color(state.speaks ? QPalette::Text : QPalette::PlaceholderText));
    draw_elided(painter, text, on_left ? Qt::AlignRight : Qt::AlignLeft, qt(state.name));
}

void NetworkDiagram::draw_centre(QPainter& painter, const QRectF& box) const {
    const bool right = frame_.prediction == frame_.truth;
    const QColor verdict = Colour{right ? Colour::Family::good : Colour::Family::bad}.in(palette());
    painter.setPen(frame_.alarm ? QPen(Colour{Colour::Family::bad}.in(palette()), 3)
                                : QPen(palette().color(QPalette::Mid), 1.5));
    painter.setBrush(palette().color(QPalette::AlternateBase));
    painter.drawRoundedRect(box, 8, 8);
    const bool holds = frame_.devices.front().age.has_value() && !one_board();
    QRectF line(box.left() + 5, box.top() + 5, box.width() - 10, (box.height() - 10) / (holds ? 6.2 : 4));
    const auto write = [&](const QString& text, const QColor& colour, bool bold) {
        painter.setFont(scaled(font(), bold ? 1 : 0.85, bold));
        painter.setPen(colour);
        draw_elided(painter, line, Qt::AlignHCenter, text);
        line.translate(0, line.height());
    };
    write(frame_.alarm ? "Alarm" : "Answer", palette().color(QPalette::PlaceholderText), false);
    const bool labelled = !frame_.truth.empty();
    write((!labelled ? ""
           : right   ? "✓ "
                     : "✗ ") +
              qt(frame_.prediction),
          labelled ? verdict : palette().color(QPalette::Text), true);
    write("True class", palette().color(QPalette::PlaceholderText), false);
    write(labelled ? qt(frame_.truth) : "unlabelled", palette().color(QPalette::Text), true);
    if (holds) {
        write("Message ages", palette().color(QPalette::PlaceholderText), false);
        draw_held(painter, line);
    }
}

void NetworkDiagram::draw_held(QPainter& painter, const QRectF& row) const {
    const auto count = static_cast<double>(frame_.devices.size());
    const double width = std::min(row.width() / count, 1.7 * row.height());
    QRectF chip(row.center().x() - width * count / 2 + 1, row.top(), std::max(1.0, width - 2), row.height());
    for (int device = 0; const ReplayFrame::Device& state : frame_.devices) {
        const int age = state.age.value_or(-1);
        const QColor colour = Colour::device(device++).in(palette());
        const QColor fill =
            blend(palette().color(QPalette::Base), colour, age < 0 ? 0 : 0.15 + 0.85 / (1 + age / 3.0));
        painter.setPen(colour);
        painter.setBrush(fill);
        painter.drawRoundedRect(chip, 3, 3);
        const QString text = age < 0 ? "–" : QString::number(age);
        if (painter.fontMetrics().horizontalAdvance(text) < chip.width()) {
            painter.setPen(qGray(fill.rgb()) > 135 ? Qt::black : Qt::white);
            painter.drawText(chip, Qt::AlignCenter, text);
        }
        chip.translate(width, 0);
    }
}

} // namespace tacet::ui
