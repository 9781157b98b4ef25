#include "common/theme.h"

#include <QApplication>
#include <QLabel>
#include <QMessageBox>
#include <QProxyStyle>
#include <QStyleOptionSlider>

#include <algorithm>
#include <array>
#include <map>

namespace tacet::ui {
namespace {

// Okabe and Ito's colours, then some of Paul Tol's: both sets stay distinct with colour-blindness.
constexpr std::array<QRgb, device_colour_count> device_colours{
    0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0xD55E00, 0x56B4E9, 0xB5A800, 0x7A5BC7,
    0x882255, 0x44AA99, 0x997700, 0x6699CC, 0xEE8866, 0x117733, 0xAA4499, 0x888888};
constexpr std::array<QRgb, 6> pin_colours{0xE8710A, 0x2E9E2E, 0xD81BB0, 0x8C510A, 0x00B4D8, 0xB00020};
constexpr std::array<QRgb, 12> category_colours{0x6A5ACD, 0xCC6677, 0x44AA99, 0xC9B24A, 0x77B8DD, 0x8F9BA8,
                                                0xAA4499, 0x117733, 0x999933, 0xEE8866, 0x4B4B99, 0xE3A0D0};

QPalette make_palette(QColor window, QColor base, QColor text, QColor accent) {
    QPalette palette(blend(window, base, 0.5), window);
    const QColor muted = blend(text, base, 0.38);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, blend(text, base, 0.58));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::AlternateBase, blend(base, window, 0.6));
    palette.setColor(QPalette::Mid, blend(text, base, 0.8));
    palette.setColor(QPalette::PlaceholderText, muted);
    palette.setColor(QPalette::Highlight, accent);
    palette.setColor(QPalette::Disabled, QPalette::Highlight, blend(text, base, 0.75));
    palette.setColor(QPalette::Link, accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    return palette;
}

// Cuts the longest words short, down to three letters each, so that every word can still be guessed.
QString abbreviated(const QString& name, const QFontMetrics& metrics, int width) {
    constexpr int longest_word = 12;
    if (metrics.horizontalAdvance(name) <= width) {
        return name;
    }
    const QStringList words = QString(name).replace('_', ' ').split(' ', Qt::SkipEmptyParts);
    for (int letters = longest_word; words.size() > 1 && letters >= 3; --letters) {
        QStringList cut = words;
        for (QString& word : cut) {
            word = word.size() > letters + 1 && word.back().isLetter() ? word.left(letters) + "." : word;
        }
        if (metrics.horizontalAdvance(cut.join(' ')) <= width) {
            return cut.join(' ');
        }
    }
    return metrics.elidedText(name, Qt::ElideRight, width);
}

// Fusion is the one style that honours a palette on every platform.
class PlainFusion : public QProxyStyle {
public:
    PlainFusion() : QProxyStyle("fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* more) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons
                   ? 0
                   : QProxyStyle::styleHint(hint, option, widget, more);
    }

    // Fusion paints a slider's handle like a button, which is hard to find on a dark panel.
    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
        if (control == CC_Slider && is_dark(option->palette)) {
            QStyleOptionSlider handle = *qstyleoption_cast<const QStyleOptionSlider*>(option);
            handle.subControls = SC_SliderHandle;
            handle.palette.setColor(QPalette::Button,
                                    blend(handle.palette.color(QPalette::Text), Qt::black, 0.2));
            QProxyStyle::drawComplexControl(control, &handle, painter, widget);
        }
    }
};

} // namespace

QPalette light_palette() {
    return make_palette(0xF1F3F5, 0xFFFFFF, 0x1C2430, 0x1F6FB5);
}

void apply_theme(Theme theme) {
    static const bool system_is_dark = is_dark(QApplication::palette());
    if (dynamic_cast<PlainFusion*>(QApplication::style()) == nullptr) {
        QApplication::setStyle(new PlainFusion);
    }
    const bool dark = theme == Theme::dark || (theme == Theme::system && system_is_dark);
    QApplication::setPalette(dark ? make_palette(0x2A2F37, 0x1C2026, 0xE6E9ED, 0x3F8FD6) : light_palette());
}

void set_large_type(bool large) {
    static const QFont normal = QApplication::font();
    QApplication::setFont(scaled(normal, large ? 1.4 : 1));
}

bool is_dark(const QPalette& palette) {
    return palette.color(QPalette::Base).lightness() < 128;
}

QColor blend(const QColor& from, const QColor& to, double share) {
    const auto mix = [share](int a, int b) { return qRound(a + (b - a) * share); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QFont scaled(QFont font, double factor, bool bold) {
    font.setPointSizeF(font.pointSizeF() * factor);
    font.setBold(bold);
    return font;
}

QColor Colour::in(const QPalette& palette) const {
    const auto lifted = [&](QRgb colour) { return blend(colour, Qt::white, is_dark(palette) ? 0.18 : 0); };
    switch (family) {
    case Family::ink:
        break;
    case Family::muted:
        return blend(palette.color(QPalette::Text), palette.color(QPalette::Base), 0.42);
    case Family::accent:
        return palette.color(QPalette::Highlight);
    case Family::good:
        return lifted(0x00805E);
    case Family::bad:
        return lifted(0xC8401E);
    case Family::device:
        return lifted(device_colours.at(index % device_colours.size()));
    case Family::pin:
        return lifted(pin_colours.at(index % pin_colours.size()));
    case Family::category:
        return lifted(category_colours.at(index % category_colours.size()));
    }
    return palette.color(QPalette::Text);
}

QStringList shortened_apart(const std::vector<std::string>& names, const QFontMetrics& metrics, int width) {
    QStringList whole;
    std::ranges::transform(names, std::back_inserter(whole), qt);
    const qsizetype different = QSet(whole.begin(), whole.end()).size();
    for (;; width += std::max(metrics.averageCharWidth(), width / 8)) {
        QStringList shown;
        std::map<QString, std::vector<int>> alike;
        for (const QString& name : whole) {
            shown << abbreviated(name, metrics, width);
            alike[shown.back()].push_back(static_cast<int>(shown.size()) - 1);
        }
        // Names that look alike start at the letter where they part.
        for (const auto& [text, places] : alike) {
            const QString& first = whole[places.front()];
            qsizetype shared = first.size();
            for (const int place : places) {
                shared = std::min<qsizetype>(shared,
                                             std::ranges::mismatch(first, whole[place]).in1 - first.begin());
            }
            for (const int place : places) {
                if (shared > 0 && shared < first.size()) {
                    shown[place] = "…" + metrics.elidedText(whole[place].mid(shared), Qt::ElideRight,
                                                            width - metrics.height() / 2);
                }
            }
        }
        if (QSet(shown.begin(), shown.end()).size() >= different) {
            return shown;
        }
    }
}

QLabel* plain_label(const QString& text, bool wrap) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(wrap);
    label->setText(text);
    return label;
}

QLabel* bold_label(const QString& text) {
    // Only the attribute that is set overrides the inherited font, so presentation type still reaches it.
    QFont bold;
    bold.setBold(true);
    QLabel* label = plain_label(text);
    label->setFont(bold);
    return label;
}

QLabel* muted_label(const QString& text) {
    QLabel* label = plain_label(text, true);
    label->setForegroundRole(QPalette::PlaceholderText);
    label->setMinimumWidth(1);
    return label;
}

QString plain_tooltip(const QString& text) {
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

void show_error(QWidget* parent, const QString& title, const QString& message) {
    auto* box = new QMessageBox(QMessageBox::Warning, title, {}, QMessageBox::Ok, parent);
    box->setTextFormat(Qt::PlainText);
    box->setText(message);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

} // namespace tacet::ui
