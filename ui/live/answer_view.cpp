#include "live/answer_view.h"

#include "common/theme.h"

#include <QPainter>

#include <algorithm>
#include <numeric>
#include <utility>

namespace tacet::ui {

AnswerView::AnswerView(QWidget* parent) : QWidget(parent) {
    setAccessibleName("Answer");
    setMinimumSize(26 * fontMetrics().averageCharWidth(), 6 * fontMetrics().height());
}

void AnswerView::set_answer(Answer answer) {
    answer_ = std::move(answer);
    setAccessibleDescription(answer_.headline);
    update();
}

void AnswerView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const QColor paper = palette().color(QPalette::Base);
    const QColor ink = palette().color(QPalette::Text);
    const Colour colour = answer_.alarm       ? Colour{Colour::Family::bad}
                          : answer_.label < 0 ? Colour{Colour::Family::muted}
                                              : Colour::category(answer_.label);
    const QRect box(1, 1, width() - 2, 3 * fontMetrics().height());
    painter.setPen(colour.in(palette()));
    painter.setBrush(blend(colour.in(palette()), paper, 0.75));
    painter.drawRoundedRect(box, 6, 6);
    const bool fits_large =
        QFontMetrics(scaled(font(), 1.9, true)).horizontalAdvance(answer_.headline) < box.width() - 12;
    painter.setFont(scaled(font(), fits_large ? 1.9 : 1.2, true));
    painter.setPen(ink);
    painter.drawText(box, Qt::AlignCenter,
                     painter.fontMetrics().elidedText(answer_.headline, Qt::ElideMiddle, box.width() - 12));

    // The likeliest classes that fit are shown, each in its usual order.
    painter.setFont(font());
    const int tall = fontMetrics().height() + 4;
    std::vector<int> shown(answer_.probabilities.size());
    std::iota(shown.begin(), shown.end(), 0);
    std::ranges::stable_sort(shown, std::greater(), [&](int label) { return answer_.probabilities[label]; });
    shown.resize(std::min<std::size_t>(shown.size(), std::max(0, height() - box.bottom() - 6) / (tall + 2)));
    std::ranges::sort(shown);
    QRect bar(0, box.bottom() + 8, width(), tall);
    for (const int label : shown) {
        const double share = answer_.probabilities[label];
        painter.fillRect(bar, paper);
        painter.fillRect(QRectF(bar.left(), bar.top(), share * bar.width(), bar.height()),
                         blend(Colour::category(label).in(palette()), paper, 0.55));
        const QRect text = bar.adjusted(6, 0, -6, 0);
        painter.drawText(text, Qt::AlignVCenter,
                         fontMetrics().elidedText(qt(answer_.classes[label]), Qt::ElideMiddle,
                                                  text.width() - fontMetrics().horizontalAdvance(" 100%")));
        painter.drawText(text, Qt::AlignVCenter | Qt::AlignRight, QString("%1%").arg(qRound(100 * share)));
        bar.translate(0, tall + 2);
    }
}

} // namespace tacet::ui
