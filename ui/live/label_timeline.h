#pragma once

#include "live/signal_view.h"
#include "stream/labelling.h"

#include <optional>
#include <vector>

namespace tacet::ui {

// One recording with its labels. A drag labels rows or moves an edge, a click takes the model's class, and
// the wheel zooms. It changes nothing itself, but says what the user wants changed.
class LabelTimeline : public SignalView {
    Q_OBJECT

public:
    explicit LabelTimeline(QWidget* parent = nullptr);

    // The labelling must stay until the next call. It may be null.
    void show_recording(const stream::Labelling* labelling, int recording);
    void set_model_spans(std::vector<stream::LabelSpan> proposals,
                         std::vector<stream::LabelSpan> disagreements);
    void refresh();
    void set_label(int label) { label_ = label; } // A drag gives this one.

    stream::LabelSpan shown_rows() const { return shown_; }
    void show_rows(int first, int count);
    void zoom(double factor, double row);
    int pixel_of_row(int row) const { return pixel_of(place_of_row(row)); }

signals:
    void edited(const QString& what, const std::vector<tacet::stream::LabelSpan>& changes);
    void moved();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    struct Drag {
        QPoint pressed_at;
        int from = 0;
        int to = 0;
        bool moves_edge = false;
        bool started = false;
    };

    double place_of_row(int row) const { return step_ * (row - rows_.first); }
    int row_at(double pixel) const;
    std::optional<int> edge_near(QPoint position) const;
    stream::LabelSpan dragged() const;
    void click(QPoint position, Qt::MouseButton button);
    void show_bands();

    const stream::Labelling* labelling_ = nullptr;
    stream::LabelSpan rows_;
    stream::LabelSpan shown_;
    double step_ = 1;
    std::vector<stream::LabelSpan> spans_;
    std::vector<stream::LabelSpan> proposals_;
    std::vector<stream::LabelSpan> disagreements_;
    bool has_model_ = false;
    int label_ = unlabelled;
    std::optional<Drag> drag_;
};

} // namespace tacet::ui
