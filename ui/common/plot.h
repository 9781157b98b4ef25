#pragma once

#include "common/chart.h"

#include <QFrame>

class QRubberBand;
class QScrollBar;

namespace tacet::ui {

class ChartCanvas;

// A chart in the window. Hovering reads values out; dragging a box, the wheel or + and - zoom; a double click
// or 0 resets; the arrow keys step through points and Enter picks one; a click in the legend hides a series;
// the context menu saves.
class Plot : public QFrame {
    Q_OBJECT

public:
    explicit Plot(QWidget* parent = nullptr);

    void set_chart(Chart chart);
    const Chart& chart() const;
    void save_as();            // asks where
    void show_span(Span span); // Zooms the x axis to it.

    // Puts a button for `action` in the top right corner, and an item in the context menu.
    void add_button(QAction* action);
    void set_highlighted(bool highlighted);
    bool highlighted() const { return highlighted_; }

    // A drag along the x axis then emits span_dragged(), in place of zooming.
    void set_drag_selects(bool selects) { drag_selects_ = selects; }
    QPointF coordinates(QPointF position) const; // They are in the units of the axes.

    QPoint position_of(int series, int point) const;
    QRect legend_entry(int series) const;    // It is empty if the legend has no room for it.
    QString read_out(QPoint position) const; // empty away from the data

signals:
    void picked(int series, int point);
    void span_dragged(double from, double to); // The drag began at `from`, which may be the larger.

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    struct Point {
        int series;
        int point;
    };

    std::optional<Point> point_near(QPoint position) const;
    QString describe(Point at) const;
    void pick(std::optional<Point> at);
    void step_through_points(int series_step, int point_step);
    void zoom_to(const QRectF& pixels);
    void zoom_by(double factor, QPointF centre);
    void track_mouse(const QMouseEvent& event);
    void place_buttons();
    void follow_zoom();

    ChartCanvas* canvas_;
    QRubberBand* band_;
    QWidget* buttons_;
    QScrollBar* scroll_; // It moves along a chart that zooms only in x.
    QPoint pressed_at_;
    Point stepped_{0, -1};
    bool drag_selects_ = false;
    bool highlighted_ = false;
};

} // namespace tacet::ui
