#include "live/label_timeline.h"

#include <QMouseEvent>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tacet::ui {
namespace {

using stream::LabelSpan;

constexpr int proposal_band = 1;
constexpr int disagreement_band = 2;

const LabelSpan* span_holding(const std::vector<LabelSpan>& spans, int row) {
    const auto found = std::ranges::find_if(
        spans, [&](const LabelSpan& span) { return span.first <= row && row < span.end; });
    return found == spans.end() ? nullptr : &*found;
}

} // namespace

LabelTimeline::LabelTimeline(QWidget* parent) : SignalView(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::ClickFocus);
}

void LabelTimeline::show_recording(const stream::Labelling* labelling, int recording) {
    labelling_ = labelling;
    drag_.reset();
    if (labelling == nullptr) {
        has_model_ = false;
        spans_ = proposals_ = disagreements_ = {};
        set_signals({});
        set_bands({});
        return;
    }
    rows_ = labelling->rows_of(recording);
    step_ = labelling->row_seconds() > 0 ? labelling->row_seconds() : 1;
    set_axis_label(labelling->row_seconds() > 0 ? "Time (s)" : "Row");
    std::vector<Signal> traces;
    for (std::size_t channel = 0; channel < std::min<std::size_t>(labelling->channels().size(), most_signals);
         ++channel) {
        traces.push_back({labelling->channels()[channel], labelling->values(channel, recording), 0, step_});
    }
    set_signals(std::move(traces));
    show_rows(rows_.first, rows_.end - rows_.first);
    refresh();
}

void LabelTimeline::set_model_spans(std::vector<LabelSpan> proposals, std::vector<LabelSpan> disagreements) {
    has_model_ = true;
    proposals_ = std::move(proposals);
    disagreements_ = std::move(disagreements);
    std::ranges::sort(disagreements_, {}, &LabelSpan::first);
}

void LabelTimeline::refresh() {
    spans_ = labelling_->spans(rows_);
    show_bands();
}

void LabelTimeline::show_rows(int first, int count) {
    constexpr int fewest_rows = 20;
    count = std::min(std::max(count, fewest_rows), rows_.end - rows_.first);
    first = std::clamp(first, rows_.first, rows_.end - count);
    shown_ = {first, first + count};
    set_span(place_of_row(shown_.first), place_of_row(shown_.end));
    emit moved();
}

void LabelTimeline::zoom(double factor, double row) {
    show_rows(qRound(row - (row - shown_.first) / factor), qRound((shown_.end - shown_.first) / factor));
}

void LabelTimeline::show_bands() {
    const auto band = [&](const QString& name, const std::vector<LabelSpan>& spans, bool tentative) {
        Band made{name, {}, !tentative};
        for (const LabelSpan& span : spans) {
            if (span.label >= 0 && span.first >= rows_.first && span.end <= rows_.end) {
                made.marks.push_back({place_of_row(span.first), place_of_row(span.end),
                                      Colour::category(span.label), qt(labelling_->classes[span.label]),
                                      tentative});
            }
        }
        return made;
    };
    std::vector<LabelSpan> labels = spans_;
    if (drag_ && drag_->started) { // It shows what the drag would leave.
        const LabelSpan change = dragged();
        labels = {change};
        for (const LabelSpan& span : spans_) {
            labels.push_back({span.first, std::min(span.end, change.first), span.label});
            labels.push_back({std::max(span.first, change.end), span.end, span.label});
        }
        std::erase_if(labels, [](const LabelSpan& span) { return span.first >= span.end; });
    }
    std::vector<Band> bands{band("Labels", labels, false)};
    if (has_model_) {
        bands.push_back(band("Proposed", proposals_, true));
        bands.push_back(band("Model differs", disagreements_, true));
    }
    set_bands(std::move(bands));
}

int LabelTimeline::row_at(double pixel) const {
    return std::clamp(rows_.first + qRound(place_of(pixel) / step_), shown_.first, shown_.end);
}

// Edges are taken on the band of labels, so that a drag over the signals always labels.
std::optional<int> LabelTimeline::edge_near(QPoint position) const {
    constexpr int reach = 6;
    std::optional<int> nearest;
    const auto distance = [&](int row) { return std::abs(pixel_of_row(row) - position.x()); };
    for (const LabelSpan& span : spans_) {
        for (const int edge : {span.first, span.end}) {
            if (span.label >= 0 && band_rect(0).adjusted(-reach, -2, reach, 2).contains(position) &&
                distance(edge) < (nearest ? distance(*nearest) : reach)) {
                nearest = edge;
            }
        }
    }
    return nearest;
}

// A moved edge gives the rows that it passes to the label behind it.
LabelSpan LabelTimeline::dragged() const {
    const LabelSpan* behind = span_holding(spans_, drag_->to > drag_->from ? drag_->from - 1 : drag_->from);
    return {std::min(drag_->from, drag_->to), std::max(drag_->from, drag_->to),
            !drag_->moves_edge  ? label_
            : behind != nullptr ? behind->label
                                : unlabelled};
}

void LabelTimeline::mousePressEvent(QMouseEvent* event) {
    if (labelling_ != nullptr) {
        const std::optional<int> edge = edge_near(event->pos());
        const int row = edge.value_or(row_at(event->position().x()));
        drag_ = Drag{event->pos(), row, row, edge.has_value()};
    }
}

void LabelTimeline::mouseMoveEvent(QMouseEvent* event) {
    if (!drag_) {
        const bool on_model =
            has_model_ && (band_rect(proposal_band) | band_rect(disagreement_band)).contains(event->pos());
        setCursor(labelling_ == nullptr     ? Qt::ArrowCursor
                  : edge_near(event->pos()) ? Qt::SplitHCursor
                  : on_model                ? Qt::PointingHandCursor
                                            : Qt::IBeamCursor);
    } else if (event->buttons() == Qt::LeftButton) {
        constexpr int least_pixels = 3;
        drag_->to = row_at(event->position().x());
        drag_->started = drag_->started || std::abs(event->pos().x() - drag_->pressed_at.x()) >= least_pixels;
        show_bands();
    }
}

void LabelTimeline::mouseReleaseEvent(QMouseEvent* event) {
    if (!drag_) {
        return;
    }
    const LabelSpan change = dragged();
    const Drag ended = *std::exchange(drag_, std::nullopt);
    if (!ended.started) {
        click(event->pos(), event->button());
    } else if (change.first < change.end) {
        emit edited(ended.moves_edge ? "moving an edge" : "labelling", {change});
    }
    show_bands();
}

void LabelTimeline::click(QPoint position, Qt::MouseButton button) {
    const int row = row_at(position.x());
    if (const LabelSpan* span = span_holding(spans_, row);
        button == Qt::RightButton && span != nullptr && span->label >= 0) {
        emit edited("removing a label", {{span->first, span->end, unlabelled}});
    } else if (button == Qt::LeftButton) {
        for (const int band : {proposal_band, disagreement_band}) {
            const LabelSpan* offered = span_holding(band == proposal_band ? proposals_ : disagreements_, row);
            if (offered != nullptr && band_rect(band).contains(position)) {
                emit edited("taking the model's class", {*offered});
            }
        }
    }
}

void LabelTimeline::wheelEvent(QWheelEvent* event) {
    constexpr double notch = 120;
    if (labelling_ == nullptr) {
        return;
    }
    const int count = shown_.end - shown_.first;
    const QPoint turn = (event->modifiers() & Qt::ShiftModifier) != 0
                            ? QPoint(event->angleDelta().x() + event->angleDelta().y(), 0)
                            : event->angleDelta();
    if (std::abs(turn.x()) > std::abs(turn.y())) {
        show_rows(shown_.first - qRound(turn.x() / notch * count / 8), count);
    } else {
        zoom(std::pow(1.3, turn.y() / notch), row_at(event->position().x()));
    }
}

} // namespace tacet::ui
