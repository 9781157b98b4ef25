#include "window/page/headline.h"

#include "common/theme.h"

#include <QPainter>

namespace tacet::ui {
namespace {

constexpr double value_scale = 1.75;
constexpr double small_scale = 0.9;
constexpr QMargins margins(12, 6, 8, 6);

} // namespace

Headline::Headline() {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void Headline::set(const HeadlineText& content, bool settled) {
    content_ = content;
    settled_ = settled;
    setAccessibleName(qt(content.title + ": " + content.value));
    setAccessibleDescription(qt(content.context));
    setToolTip(plain_tooltip(qt(content.context + "\n\n" + content.help).trimmed()));
    update();
}

QSize Headline::sizeHint() const {
    const int text = 2 * QFontMetrics(scaled(font(), small_scale)).height() +
                     QFontMetrics(scaled(font(), value_scale)).height();
    return QSize(160, text).grownBy(margins);
}

void Headline::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().color(QPalette::Mid));
    painter.fillRect(rect().adjusted(1, 1, -1, -1), palette().color(QPalette::Base));
    QRect rest = rect().marginsRemoved(margins);
    const auto line = [&](const QString& text, const QFont& font, QPalette::ColorRole role,
                          bool alarming = false) {
        // Shrink a little before cutting anything off.
        const double fit = 1.0 * rest.width() / (QFontMetrics(font).horizontalAdvance(text) + 8);
        painter.setFont(scaled(font, std::clamp(fit, font.bold() ? 0.6 : 0.75, 1.0), font.bold()));
        painter.setPen(alarming ? Colour{Colour::Family::bad}.in(palette()) : palette().color(role));
        painter.drawText(rest, painter.fontMetrics().elidedText(text, Qt::ElideRight, rest.width()));
        rest.setTop(rest.top() + QFontMetrics(font).height());
    };
    line(qt(content_.title), scaled(font(), small_scale), QPalette::PlaceholderText);
    line(qt(content_.value), scaled(font(), value_scale, true),
         settled_ ? QPalette::Text : QPalette::PlaceholderText);
    line(qt(content_.context), scaled(font(), small_scale, content_.alarming), QPalette::PlaceholderText,
         content_.alarming);
}

} // namespace tacet::ui
