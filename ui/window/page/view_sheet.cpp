#include "window/page/view_sheet.h"

#include "common/plot.h"
#include "window/page/listing_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QPainter>

#include <map>

namespace tacet::ui {
namespace {

constexpr int plot_gap = 6;

// Four corners, which point outwards to fill the window and inwards to leave it.
QIcon corners_icon(bool outwards, const QColor& colour) {
    QPixmap picture(64, 64);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    painter.setPen(QPen(colour, 6, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
    painter.translate(32, 32);
    for (int corner = 0; corner < 4; ++corner) {
        painter.drawPolyline(QPolygon({{8, 22}, outwards ? QPoint(22, 22) : QPoint(8, 8), {22, 8}}));
        painter.rotate(90);
    }
    return picture;
}

} // namespace

ViewSheet::ViewSheet(const PageDescription& page, const ViewDescription& described, QWidget* diagram)
    : described_(described), column_(new QVBoxLayout(this)) {
    column_->setContentsMargins(0, plot_gap, 0, 0);
    column_->setSpacing(plot_gap);
    for (const std::vector<std::string>& names : described.rows) {
        auto* holder = new QWidget;
        auto* row = new QHBoxLayout(holder);
        row->setContentsMargins({});
        row->setSpacing(plot_gap);
        column_->addWidget(holder, 1);
        for (const std::string& name : names) {
            const Part& part = parts_.emplace_back(name == "network" ? Part{diagram} : make_part(page, name));
            row->addWidget(part.widget, 1);
            study_ = std::max(study_, part.chart != nullptr  ? part.chart->study
                                      : part.list != nullptr ? part.list->study
                                                             : page.replay_study);
        }
    }
    arrange();
}

ViewSheet::Part ViewSheet::make_part(const PageDescription& page, const std::string& name) {
    if (const auto list = std::ranges::find(page.lists, name, &ListKind::name); list != page.lists.end()) {
        auto* view = new ListingView;
        view->setObjectName(qt(name));
        connect(view, &ListingView::place_chosen, this, &ViewSheet::place_chosen);
        return {.widget = view, .list = &*list};
    }
    const ChartKind& chart = page.chart(name);
    auto* made = new Plot;
    made->setObjectName(qt(name));
    connect(made, &Plot::picked, this,
            [this, &chart](int series, int point) { emit picked(chart, series, point); });
    auto* fill = new QAction(made);
    fill->setObjectName("fill");
    fill->setShortcut(Qt::Key_F);
    fill->setShortcutContext(Qt::WidgetShortcut);
    connect(fill, &QAction::triggered, this, [this, made] { fill_with(filled() ? nullptr : made); });
    made->add_button(fill);
    return {.widget = made, .chart = &chart, .fill = fill};
}

void ViewSheet::add_footer(QWidget* footer) {
    column_->addWidget(footer);
}

Plot* ViewSheet::plot(const std::string& name) const {
    return findChild<Plot*>(qt(name));
}

Plot* ViewSheet::current_plot() const {
    Plot* first = nullptr;
    for (Plot* each : findChildren<Plot*>()) {
        first = !each->isHidden() && (first == nullptr || each->hasFocus()) ? each : first;
    }
    return first;
}

void ViewSheet::draw(const Scene& scene, const char* waiting, bool has_data) {
    for (const Part& part : parts_) {
        if (part.list != nullptr) {
            static_cast<ListingView*>(part.widget)
                ->set_listing(scene.run ? part.list->make(scene) : Listing{.placeholder = waiting});
        } else if (part.chart != nullptr && part.applies) {
            auto* target = static_cast<Plot*>(part.widget);
            Chart drawn = scene.run ? part.chart->draw(scene) : Chart{.title = target->chart().title};
            if (!scene.run || (!has_data && part.chart->study != Study::none)) {
                drawn.placeholder = waiting;
            }
            target->set_chart(std::move(drawn));
        }
    }
}

void ViewSheet::leave_out_plots_unfit_for(const Run& run) {
    bool changed = false;
    for (Part& part : parts_) {
        const bool applies =
            part.chart == nullptr || part.chart->applies == nullptr || part.chart->applies(run);
        changed = std::exchange(part.applies, applies) != applies || changed;
        if (!applies && part.widget == filling_) {
            fill_with(nullptr);
        }
    }
    if (changed) {
        arrange();
    }
}

void ViewSheet::highlight(const std::string& name) {
    for (Plot* each : findChildren<Plot*>()) {
        each->set_highlighted(each->objectName() == qt(name));
    }
}

void ViewSheet::fill_with(Plot* plot) {
    if (std::exchange(filling_, plot) == plot) {
        return;
    }
    arrange();
    if (plot != nullptr) {
        plot->setFocus();
    }
    emit filled_changed();
}

void ViewSheet::arrange() {
    std::map<QWidget*, bool> rows;
    for (const Part& part : parts_) {
        const bool shown = filled() ? part.widget == filling_ : part.applies;
        part.widget->setVisible(shown);
        rows[part.widget->parentWidget()] = rows[part.widget->parentWidget()] || shown;
        if (part.fill != nullptr) {
            part.fill->setText(filled() ? "Show &everything again" : "&Fill the window");
            part.fill->setIcon(corners_icon(!filled(), palette().color(QPalette::PlaceholderText)));
        }
    }
    for (const auto& [row, shown] : rows) {
        row->setVisible(shown);
    }
}

void ViewSheet::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        arrange();
    }
}

void ViewSheet::keyPressEvent(QKeyEvent* event) {
    event->key() == Qt::Key_Escape&& filled() ? fill_with(nullptr) : QWidget::keyPressEvent(event);
}

} // namespace tacet::ui
