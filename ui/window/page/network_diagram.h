#pragma once

#include "charts/replay.h"

#include <QWidget>

namespace tacet::ui {

// The devices round the centre, or one board and its sensors, at one moment of a replay.
class NetworkDiagram : public QWidget {
public:
    NetworkDiagram();

    void show_frame(ReplayFrame frame);
    const ReplayFrame& frame() const { return frame_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void draw_board(QPainter& painter, const QRectF& area) const;
    void draw_sensor(QPainter& painter, int sensor, const QRectF& box, const QRectF& answer) const;
    void draw_device(QPainter& painter, int device, const QRectF& row, bool on_left,
                     const QRectF& centre) const;
    void draw_centre(QPainter& painter, const QRectF& box) const;
    void draw_held(QPainter& painter, const QRectF& row) const;

    bool one_board() const { return frame_.devices.size() == 1 && !frame_.devices.front().sensors.empty(); }

    ReplayFrame frame_;
};

} // namespace tacet::ui
