// Colours and type. Widgets take them from their palette and font, so a change of theme reaches them as an
// event.
#pragma once

#include <QColor>
#include <QFont>
#include <QFontMetrics>
#include <QPalette>

#include <string>
#include <vector>

class QLabel;

namespace tacet::ui {

enum class Theme { system, light, dark };

void apply_theme(Theme theme);
void set_large_type(bool large);

QPalette light_palette();
bool is_dark(const QPalette& palette);
QColor blend(const QColor& from, const QColor& to, double share);
QFont scaled(QFont font, double factor, bool bold = false);

inline constexpr int device_colour_count = 16; // then they repeat

// A colour by its meaning.
struct Colour {
    enum class Family {
        ink,    // the run on show
        muted,  // references, and the run before
        accent, // what can be picked
        good,
        bad,
        device,   // one colour per device or learner, the same in every view
        category, // classes, baselines, parts of the energy: never a device's hue at the same index
        pin,      // pinned runs, which share plots with baselines and so share no colour with them
    };

    Family family = Family::ink;
    int index = 0;

    static Colour device(int index) { return {Family::device, index}; }
    static Colour category(int index) { return {Family::category, index}; }
    static Colour pin(int index) { return {Family::pin, index}; }

    QColor in(const QPalette& palette) const;
};

inline QString qt(const std::string& text) {
    return QString::fromStdString(text);
}

// The names, each shortened to `width` pixels, or to as much more as it takes to keep different names
// different.
QStringList shortened_apart(const std::vector<std::string>& names, const QFontMetrics& metrics, int width);

// A label that never reads its text as HTML. Use it for anything that may hold a user's words.
QLabel* plain_label(const QString& text = {}, bool wrap = false);
QLabel* bold_label(const QString& text = {});
QLabel* muted_label(const QString& text = {}); // It wraps, and never widens its panel.

// A wrapped tooltip that shows `text` as it is.
QString plain_tooltip(const QString& text);

void show_error(QWidget* parent, const QString& title, const QString& message);

} // namespace tacet::ui
