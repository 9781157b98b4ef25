#pragma once

#include "common/theme.h"

#include <QPixmap>
#include <QWidget>

#include <string>
#include <vector>

namespace tacet::ui {

// Signals in lanes, and stretches of classes in bands below them, on one axis of time. It is drawn by hand,
// because a live view is renewed thirty times a second.
class SignalView : public QWidget {
    Q_OBJECT

public:
    struct Signal {
        std::string name;
        std::vector<float> values; // NaN is missing.
        double start = 0;          // The first value lies here on the axis,
        double step = 1;           // and the others this far apart.
    };

    struct Mark {
        double from = 0;
        double to = 0;
        Colour colour;
        QString text;
        bool tentative = false; // It is drawn as an outline.
    };

    struct Band {
        QString name;
        std::vector<Mark> marks;
        bool shades = false; // Its marks also shade the lanes.
    };

    static constexpr int most_signals = 18;

    explicit SignalView(QWidget* parent = nullptr);

    // The axes of one sensor share a lane.
    void set_signals(std::vector<Signal> traces);
    void set_bands(std::vector<Band> bands);
    void set_span(double from, double to);
    void set_axis_label(const QString& label);
    void set_placeholder(const QString& text); // It shows while there is nothing else.
    void set_banner(const QString& text);      // It shows in large type over the lanes.

    double from() const { return from_; }
    double to() const { return to_; }
    int pixel_of(double place) const;
    double place_of(double pixel) const;
    QRect lanes_rect() const;
    QRect band_rect(int band) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void draw_lanes();
    void draw_lane(QPainter& painter, const QRect& lane, std::size_t first, std::size_t end) const;
    void draw_band(QPainter& painter, int band) const;
    void draw_axis(QPainter& painter) const;
    QRect mark_rect(const Mark& mark, const QRect& within) const;

    std::vector<Signal> signals_;
    std::vector<Band> bands_;
    double from_ = 0;
    double to_ = 1;
    QString axis_label_;
    QString placeholder_;
    QString banner_;
    QPixmap lanes_; // It is null when the lanes must be drawn again.
};

} // namespace tacet::ui
