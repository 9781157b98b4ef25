#include "common/plot.h"

#include "common/chart_canvas.h"
#include "common/chart_header.h"
#include "common/figure_dialog.h"

#include <QMenu>
#include <QRubberBand>
#include <QScrollBar>
#include <QToolButton>
#include <QToolTip>

#include <span>

namespace tacet::ui {
namespace {

constexpr int hover_reach = 24; // pixels
constexpr int smallest_box = 8;
constexpr int scroll_steps = 1'000'000;

QString reading(const Axis& axis, double value) {
    const auto index = static_cast<std::size_t>(std::lround(value));
    const QString text = index < axis.names.size() ? qt(axis.names[index])
                         : std::abs(value) >= 1000 ? QLocale().toString(value, 'f', 0)
                                                   : QLocale().toString(value, 'g', 4);
    return axis.hidden || text.isEmpty() ? QString()
                                         : "\n" + (axis.label.empty() ? text : qt(axis.label) + ": " + text);
}

} // namespace

Plot::Plot(QWidget* parent)
    : QFrame(parent), canvas_(new ChartCanvas(this)), band_(new QRubberBand(QRubberBand::Rectangle, canvas_)),
      buttons_(new QWidget(canvas_)), scroll_(new QScrollBar(Qt::Horizontal)) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(1, 1, 1, 1);
    layout->setSpacing(0);
    layout->addWidget(canvas_, 1);
    layout->addWidget(scroll_);
    auto* row = new QHBoxLayout(buttons_);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->setDirection(QBoxLayout::RightToLeft);
    buttons_->installEventFilter(this);
    scroll_->hide();
    scroll_->setAccessibleName("Place in the plot");
    // Queued, because the scroll bar resizes the canvas, which cannot be laid out again while it replots.
    connect(canvas_, &QCustomPlot::afterReplot, this, &Plot::follow_zoom, Qt::QueuedConnection);
    connect(scroll_, &QScrollBar::valueChanged, this, [this](int value) {
        const Span whole = canvas_->whole_span();
        const double from = std::lerp(whole.from, whole.to, 1.0 * value / scroll_steps);
        show_span({from, from + canvas_->xAxis->range().size()});
    });
    canvas_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    canvas_->setFocusPolicy(Qt::NoFocus);
    canvas_->installEventFilter(this);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(200, 140);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Plot::set_chart(Chart chart) {
    setAccessibleName(qt(chart.title));
    canvas_->set_chart(std::move(chart));
}

const Chart& Plot::chart() const {
    return canvas_->chart();
}

void Plot::add_button(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setAutoRaise(true);
    QFont underlined;
    underlined.setUnderline(true);
    button->setFont(underlined);
    button->setFocusPolicy(Qt::NoFocus);
    button->setAttribute(Qt::WA_NoMousePropagation);
    buttons_->layout()->addWidget(button);
    addAction(action);
}

void Plot::place_buttons() {
    buttons_->adjustSize();
    buttons_->move(canvas_->width() - buttons_->width() - 2, 3);
    canvas_->header().reserve(actions().empty() ? 0 : buttons_->width());
}

void Plot::follow_zoom() {
    const Span whole = canvas_->whole_span();
    const QCPRange shown = canvas_->xAxis->range();
    const double steps = scroll_steps / (whole.to - whole.from);
    const QSignalBlocker quiet(scroll_);
    scroll_->setVisible(chart().zoom_x_only && !chart().empty() && (canvas_->zoomed() || chart().opening));
    if (scroll_->isVisible()) {
        scroll_->setPageStep(qRound(shown.size() * steps));
        scroll_->setSingleStep(1 + scroll_->pageStep() / 10);
        scroll_->setMaximum(scroll_steps - scroll_->pageStep());
        scroll_->setValue(qRound((shown.lower - whole.from) * steps));
    }
}

void Plot::set_highlighted(bool highlighted) {
    highlighted_ = highlighted;
    layout()->setContentsMargins(QMargins() + (highlighted ? 3 : 1));
    update();
}

QRect Plot::legend_entry(int series) const {
    return canvas_->header().entry_of(series);
}

void Plot::save_as() {
    FigureStyle shown;
    if (canvas_->zoomed()) {
        shown.x = {canvas_->xAxis->range().lower, canvas_->xAxis->range().upper};
    }
    if (canvas_->zoomed() && !chart().zoom_x_only) {
        shown.y = {canvas_->yAxis->range().lower, canvas_->yAxis->range().upper};
    }
    auto* dialog = new FigureDialog(chart(), shown, objectName(), window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

QPoint Plot::position_of(int series, int point) const {
    const Series& target = chart().series.at(series);
    double y = target.y.at(point);
    if (target.style == Series::Style::stacked) {
        y /= 2;
        for (const Series& below : std::span(chart().series).first(series)) {
            y += below.style == Series::Style::stacked && !below.hidden ? below.y.at(point) : 0;
        }
    }
    const double x =
        target.x.empty() ? canvas_->axisRect()->center().x() : canvas_->xAxis->coordToPixel(target.x[point]);
    const auto bounded = [](double pixel) {
        return std::isfinite(pixel) ? qRound(std::clamp(pixel, -1e4, 1e4)) : -10000;
    };
    return {bounded(x), bounded(canvas_->yAxis->coordToPixel(y))};
}

std::optional<Plot::Point> Plot::point_near(QPoint position) const {
    std::optional<Point> nearest;
    int least = hover_reach;
    for (int series = 0; series < std::ssize(chart().series); ++series) {
        const Series& candidate = chart().series[series];
        for (int point = 0; candidate.readable && !candidate.hidden && point < std::ssize(candidate.y);
             ++point) {
            const QPoint offset = position_of(series, point) - position;
            const int distance = (candidate.x.empty() ? std::abs(offset.y()) * 3 : offset.manhattanLength()) +
                                 (candidate.pickable || candidate.zoom_span > 0 ? 0 : 4);
            if (distance <= least) {
                least = distance;
                nearest = {series, point};
            }
        }
    }
    return nearest;
}

QString Plot::describe(Point at) const {
    const Series& series = chart().series[at.series];
    return qt(series.name) + (series.x.empty() ? QString() : reading(chart().x, series.x[at.point])) +
           reading(chart().y, series.y[at.point]) +
           (at.point < std::ssize(series.notes) ? "\n" + qt(series.notes[at.point]) : QString()) +
           (series.help.empty() ? QString() : "\n" + qt(series.help));
}

QString Plot::read_out(QPoint position) const {
    if (const auto entry = canvas_->header().series_at(position)) {
        const Series& series = chart().series[*entry];
        return qt(series.name + "\n" + series.help).trimmed() +
               (series.hidden ? "\nClick to show it." : "\nClick to hide it.");
    }
    if (!canvas_->axisRect()->rect().adjusted(-4, -4, 4, 4).contains(position)) {
        return {};
    }
    if (const auto point = point_near(position)) {
        return describe(*point);
    }
    if (const auto& grid = chart().grid) {
        const QRectF bounds = canvas_->grid_bounds();
        const QPointF at(canvas_->xAxis->pixelToCoord(position.x()),
                         canvas_->yAxis->pixelToCoord(position.y()));
        const int column = qFloor((at.x() - bounds.left()) / bounds.width() * grid->columns);
        const int row = qFloor((at.y() - bounds.top()) / bounds.height() * grid->rows);
        if (column >= 0 && column < grid->columns && row >= 0 && row < grid->rows) {
            const int cell = row * grid->columns + column;
            const QString content = grid->cell_series.empty()
                                        ? reading({grid->label}, grid->values[cell])
                                        : "\n" + qt(chart().series[grid->cell_series[cell]].name);
            return (reading(chart().x, at.x()) + reading(chart().y, at.y()) + content).trimmed();
        }
    }
    return {};
}

void Plot::pick(std::optional<Point> at) {
    if (!at || at->series >= std::ssize(chart().series) || at->point < 0 ||
        at->point >= std::ssize(chart().series[at->series].y)) {
        return;
    }
    const Series& series = chart().series[at->series];
    if (series.zoom_span > 0) {
        canvas_->zoom({series.x[at->point] - series.zoom_span / 2, 0, series.zoom_span, 1});
    } else if (series.pickable) {
        emit picked(at->series, at->point);
    }
}

void Plot::step_through_points(int series_step, int point_step) {
    const int series_count = static_cast<int>(chart().series.size());
    if (series_count == 0) {
        return;
    }
    for (int tries = 0; tries == 0 || (tries < series_count && !chart().series[stepped_.series].readable);
         ++tries) {
        stepped_.series =
            (stepped_.series + (tries > 0 && series_step == 0 ? 1 : series_step) + series_count) %
            series_count;
    }
    if (const int count = static_cast<int>(chart().series[stepped_.series].y.size())) {
        stepped_.point = std::clamp(stepped_.point + point_step, 0, count - 1);
        setAccessibleDescription(describe(stepped_));
        QToolTip::showText(mapToGlobal(position_of(stepped_.series, stepped_.point)),
                           plain_tooltip(describe(stepped_)), this);
    }
}

QPointF Plot::coordinates(QPointF position) const {
    return {canvas_->xAxis->pixelToCoord(position.x()), canvas_->yAxis->pixelToCoord(position.y())};
}

void Plot::show_span(Span span) {
    const QCPRange upright = canvas_->yAxis->range();
    canvas_->zoom({span.from, upright.lower, span.to - span.from, upright.size()});
}

void Plot::zoom_to(const QRectF& pixels) {
    canvas_->zoom(QRectF(coordinates(pixels.topLeft()), coordinates(pixels.bottomRight())).normalized());
}

void Plot::zoom_by(double factor, QPointF centre) {
    const QRectF area = canvas_->axisRect()->rect();
    zoom_to({centre + (area.topLeft() - centre) / factor, area.size() / factor});
}

void Plot::track_mouse(const QMouseEvent& event) {
    const QRect box = QRect::span(pressed_at_, event.pos());
    const bool dragged = box.width() > smallest_box && (box.height() > smallest_box || chart().zoom_x_only);
    if (event.type() == QEvent::MouseButtonPress) {
        pressed_at_ = event.pos();
    } else if (event.type() == QEvent::MouseButtonRelease && event.button() == Qt::LeftButton) {
        const bool zooming = band_->isVisible();
        band_->hide();
        if (zooming && drag_selects_) {
            emit span_dragged(coordinates(pressed_at_).x(), coordinates(event.pos()).x());
        } else if (const auto entry = canvas_->header().series_at(event.pos()); entry && !zooming) {
            canvas_->toggle(std::string(chart().series[*entry].name));
        } else {
            zooming ? zoom_to(box) : pick(point_near(event.pos()));
        }
    } else if (event.buttons() == Qt::LeftButton) {
        band_->setGeometry(box);
        band_->setVisible(dragged);
    } else {
        const auto point = point_near(event.pos());
        canvas_->setCursor(canvas_->header().series_at(event.pos()) ||
                                   (point && (chart().series[point->series].pickable ||
                                              chart().series[point->series].zoom_span > 0))
                               ? Qt::PointingHandCursor
                               : Qt::ArrowCursor);
        const QString text = read_out(event.pos());
        QToolTip::showText(event.globalPosition().toPoint(), text.isEmpty() ? text : plain_tooltip(text),
                           this);
    }
}

bool Plot::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == (watched == buttons_ ? QEvent::LayoutRequest : QEvent::Resize)) {
        place_buttons();
    }
    switch (watched == canvas_ ? event->type() : QEvent::None) {
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonRelease:
    case QEvent::MouseMove:
        track_mouse(*static_cast<QMouseEvent*>(event));
        return true;
    case QEvent::MouseButtonDblClick:
        canvas_->reset_zoom();
        return true;
    case QEvent::ContextMenu:
        // QCustomPlot keeps every mouse event from its parent.
        contextMenuEvent(static_cast<QContextMenuEvent*>(event));
        return true;
    case QEvent::Wheel: {
        const auto* wheel = static_cast<QWheelEvent*>(event);
        zoom_by(std::pow(1.2, wheel->angleDelta().y() / 120.0), wheel->position());
        return true;
    }
    case QEvent::Show:
    case QEvent::PaletteChange:
    case QEvent::FontChange:
        place_buttons();
        canvas_->rebuild();
        break;
    default:
        break;
    }
    return QFrame::eventFilter(watched, event);
}

void Plot::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return zoom_by(1.3, canvas_->axisRect()->center());
    case Qt::Key_Minus:
        return zoom_by(1 / 1.3, canvas_->axisRect()->center());
    case Qt::Key_0:
        return canvas_->reset_zoom();
    case Qt::Key_Left:
    case Qt::Key_Right:
        return step_through_points(0, event->key() == Qt::Key_Right ? 1 : -1);
    case Qt::Key_Up:
    case Qt::Key_Down:
        return step_through_points(event->key() == Qt::Key_Down ? 1 : -1, 0);
    case Qt::Key_Return:
    case Qt::Key_Enter:
        return pick(stepped_);
    default:
        QFrame::keyPressEvent(event);
    }
}

void Plot::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("&Save plot…", this, &Plot::save_as)->setEnabled(!chart().empty());
    menu->addAction("&Copy picture", this,
                    [this] { QGuiApplication::clipboard()->setPixmap(canvas_->toPixmap(0, 0, 2)); });
    menu->addAction("&Reset zoom", this, [this] { canvas_->reset_zoom(); });
    menu->addActions(actions());
    menu->popup(event->globalPos());
}

void Plot::paintEvent(QPaintEvent*) {
    QPainter(this).fillRect(
        rect(), palette().color(hasFocus() || highlighted_ ? QPalette::Highlight : QPalette::Mid));
}

} // namespace tacet::ui
