#include "window/panels/design_dialog.h"

#include "charts/design_chart.h"
#include "common/plot.h"
#include "common/settings_form.h"
#include "common/window_size.h"

#include <QBoxLayout>
#include <QHideEvent>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

namespace tacet::ui {

DesignDialog::DesignDialog(Workspace& workspace, QWidget* parent)
    : QDialog(parent), workspace_(workspace), form_(new SettingsForm(target_.fields())),
      button_(new QPushButton("Search")), bar_(new QProgressBar), status_(plain_label({}, true)),
      plot_(new Plot) {
    setObjectName("design_dialog");
    setWindowTitle("Search for a design");
    button_->setObjectName("design_search");
    button_->setAutoDefault(false);
    status_->setObjectName("design_status");
    status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    status_->setAlignment(Qt::AlignTop);
    status_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    plot_->setObjectName("designs");
    bar_->setTextVisible(false);
    bar_->hide();

    auto* actions = new QVBoxLayout;
    actions->addWidget(
        plain_label("Finds the sensors, sampling rate, window, features and method that are right "
                    "for the most time within these limits. Click a point to train that design.",
                    true));
    auto* running = new QHBoxLayout;
    running->addWidget(button_);
    running->addWidget(bar_, 1);
    running->addStretch();
    actions->addLayout(running);
    auto* top = new QHBoxLayout;
    top->setSpacing(18);
    top->addWidget(form_, 2);
    top->addLayout(actions, 3);
    auto* column = new QVBoxLayout(this);
    column->addLayout(top);
    column->addWidget(plot_, 1);
    column->addWidget(status_);
    resize_within_screen(*this, {760, 560});

    connect(button_, &QPushButton::clicked, this, [this] { runner_.busy() ? stop() : start(); });
    connect(plot_, &Plot::picked, this, &DesignDialog::select);
    connect(&runner_, &JobRunner::failed, status_, &QLabel::setText);
    connect(&runner_, &JobRunner::progressed, this, [this](double fraction, const QString& stage) {
        bar_->setValue(qRound(100 * fraction));
        status_->setText(stage + "…");
    });
    connect(&runner_, &JobRunner::busy_changed, this, [this](bool busy) {
        button_->setText(busy ? "Stop" : "Search");
        form_->setEnabled(!busy);
        bar_->setVisible(busy);
    });
    connect(&workspace, &Workspace::replaced, this, &QDialog::hide);
    // The answer must not replace data that the user has opened since.
    connect(&workspace, &Workspace::changed, this, [this] {
        if (workspace_.setup().source.path != origin_.source.path) {
            show_points({});
            hide();
        }
    });
}

void DesignDialog::search(double days) {
    target_.amount = days;
    form_->refresh();
    start();
    show();
    raise();
}

void DesignDialog::start() {
    Setup setup = workspace_.setup();
    // A search from one of the last one's designs could never get back its lost rate or devices.
    const auto last = std::ranges::find_if(points_, [&](const DesignPoint& point) {
        return point.setup.source == setup.source && point.setup.gating == setup.gating;
    });
    if (last != points_.end()) {
        setup.source = origin_.source;
        setup.gating = origin_.gating;
    } else if (std::ranges::any_of(
                   points_, [&](const DesignPoint& point) { return point.setup.source == setup.source; })) {
        setup.source = origin_.source;
    }
    origin_ = setup;
    searched_days_ = target_.amount;
    show_points({});
    bar_->setValue(0);
    const auto loaded = workspace_.setup().source == origin_.source ? workspace_.data() : nullptr;
    runner_.start([this, setup, loaded, target = target_](Job& job) {
        const auto source = loaded ? loaded
                                   : std::make_shared<const LoadedData>(setup.source, setup.gating.seed,
                                                                        job.progress.part(0, 0.02));
        const TargetAnswer answer = meet_target(
            RunKind::gating, setup, *source->dataset(setup.gating.seed, job.progress.part(0.02, 0.02)),
            target, 0, job.progress.part(0.02, 1), [&](const std::vector<DesignPoint>& points) {
                job.preview([this, points] { show_points(points); });
            });
        job.deliver([this, answer] {
            show_points(answer.points);
            status_->setText(qt(answer.sentence));
            workspace_.restore(answer.run, "meeting a target");
        });
    });
}

void DesignDialog::stop() {
    if (runner_.busy()) {
        runner_.cancel();
        status_->setText("Stopped. The designs tried so far can still be chosen.");
    }
}

void DesignDialog::hideEvent(QHideEvent* event) {
    if (!event->spontaneous()) {
        stop();
    }
    QDialog::hideEvent(event);
}

void DesignDialog::show_points(std::vector<DesignPoint> points) {
    points_ = std::move(points);
    plot_->set_chart(design_chart(points_, searched_days_));
}

void DesignDialog::select(int series, int point) {
    const DesignPoint* picked = design_at(points_, series, point);
    if (picked == nullptr) {
        return;
    }
    stop();
    for (DesignPoint& design : points_) {
        design.chosen = &design == picked;
    }
    status_->setText(
        qt(fmt::format("{}: about {} with {}. The window trains it, and shows its held-out accuracy.",
                       picked->description, energy::format_life(picked->life_days), picked->sensor)));
    Setup setup = workspace_.setup();
    setup.source = picked->setup.source;
    setup.gating = picked->setup.gating;
    setup.energy = picked->setup.energy;
    workspace_.edit("selecting a design", setup);
    plot_->set_chart(design_chart(points_, searched_days_));
}

} // namespace tacet::ui
