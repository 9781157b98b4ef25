#include "common/setting_slider.h"

#include "common/settings_form.h"
#include "common/theme.h"

#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>

#include <cmath>

namespace tacet::ui {
namespace {

constexpr int slider_stops = 40;

// A drag commits at most this often, so that each run lives long enough to draw something.
constexpr int pause_ms = 90;

} // namespace

SettingSlider::SettingSlider(Setting field, Scale scale, Range travel, const QString& low_end,
                             const QString& high_end)
    : field_(std::move(field)), scale_(scale), slider_(new QSlider(Qt::Horizontal)), box_(new QLineEdit),
      ends_(new QWidget), reason_(muted_label()) {
    setToolTip(plain_tooltip(qt(field_.help)));
    slider_->setObjectName(qt(field_.name + "_slider"));
    slider_->setAccessibleName(qt(field_.label));
    slider_->setPageStep(scale == Scale::whole ? 2 : 5);
    ignore_wheel_until_focused(slider_);
    box_->setObjectName(qt(field_.name));
    box_->setAccessibleName(qt(field_.label + " value"));
    box_->setAlignment(Qt::AlignRight);
    box_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(1);
    grid->setColumnStretch(0, 7);
    grid->setColumnStretch(1, 3);
    grid->addWidget(plain_label(qt(field_.label), true), 0, 0);
    grid->addWidget(box_, 0, 1);
    grid->addWidget(slider_, 1, 0, 1, 2);
    auto* ends = new QHBoxLayout(ends_);
    ends->setContentsMargins({});
    for (const QString& text : {low_end, high_end}) {
        QLabel* end = plain_label(text);
        if (text.isEmpty()) {
            end->hide();
        }
        end->setForegroundRole(QPalette::PlaceholderText);
        ends->addWidget(end);
    }
    ends->insertStretch(1);
    grid->addWidget(ends_, 2, 0, 1, 2);
    grid->addWidget(reason_, 3, 0, 1, 2);
    reason_->setObjectName(qt(field_.name + "_reason"));
    reason_->hide();
    setTabOrder(box_, slider_);
    set_travel(travel);

    pause_.setSingleShot(true);
    connect(&pause_, &QTimer::timeout, this, [this] {
        if (moved_in_pause_) {
            commit_position();
        }
    });
    connect(slider_, &QSlider::valueChanged, this, [this](int position) {
        box_->setText(QString::number(value_at(position)));
        moved_in_pause_ = true;
        if (!pause_.isActive() || !dragging()) {
            commit_position();
        }
    });
    connect(slider_, &QSlider::sliderReleased, this, [this] {
        if (moved_in_pause_) {
            commit_position();
        }
        emit released();
    });
    connect(box_, &QLineEdit::editingFinished, this, [this] {
        if (box_->isModified()) {
            box_->setModified(false);
            if (parse_typed(field_, box_->text(), box_)) {
                emit edited(qt(field_.name));
                emit released();
            } else {
                refresh();
            }
        }
    });
}

void SettingSlider::set_high_end(const QString& text) {
    ends_->findChildren<QLabel*>().back()->setText(text);
}

void SettingSlider::set_no_effect(const QString& reason) {
    if (!dragging()) {
        reason_->setText(reason);
        reason_->setVisible(!reason.isEmpty());
        ends_->setVisible(reason.isEmpty());
        slider_->setEnabled(reason.isEmpty());
        box_->setEnabled(reason.isEmpty());
    }
}

bool SettingSlider::dragging() const {
    return slider_->isSliderDown();
}

void SettingSlider::set_travel(Range travel) {
    if (dragging()) {
        return;
    }
    travel_ = travel;
    const QSignalBlocker quiet(slider_);
    slider_->setRange(0, scale_ == Scale::whole ? static_cast<int>(travel.maximum - travel.minimum)
                                                : slider_stops);
}

double SettingSlider::value_at(int position) const {
    double value = travel_.minimum + position;
    if (scale_ == Scale::linear) {
        value = QString::number(std::lerp(travel_.minimum, travel_.maximum, 1.0 * position / slider_stops),
                                'f', 6)
                    .toDouble();
    } else if (scale_ == Scale::logarithmic) {
        const double exact =
            travel_.minimum * std::pow(travel_.maximum / travel_.minimum, 1.0 * position / slider_stops);
        // Round figures are easier to read, and to come back to.
        value = QString::number(exact, 'g', travel_.maximum / travel_.minimum < 50 ? 3 : 2).toDouble();
    }
    value = std::clamp(value, field_.range.minimum, field_.range.maximum);
    return field_.kind == Setting::Kind::integer ? std::round(value) : value;
}

int SettingSlider::position_of(double value) const {
    value = std::clamp(value, travel_.minimum, travel_.maximum);
    if (scale_ == Scale::linear) {
        return qRound(slider_stops * (value - travel_.minimum) / (travel_.maximum - travel_.minimum));
    }
    return qRound(scale_ == Scale::whole ? value - travel_.minimum
                                         : slider_stops * std::log(value / travel_.minimum) /
                                               std::log(travel_.maximum / travel_.minimum));
}

void SettingSlider::commit_position() {
    moved_in_pause_ = false;
    pause_.start(pause_ms);
    field_.set(value_at(slider_->value()));
    emit edited(qt(field_.name));
}

void SettingSlider::refresh(std::optional<double> found) {
    if (dragging() || box_->isModified()) {
        return;
    }
    const bool left_open = found || field_.get().isNull();
    box_->setText(left_open ? QString() : qt(field_.text()));
    box_->setPlaceholderText(
        found && std::isfinite(*found) ? QString::number(*found, 'g', *found < 1000 ? 3 : 9) : "auto");
    const double value = found.value_or(field_.get().toDouble(NAN));
    // Neighbouring stops may round to one value, and the arrow keys must still get past them.
    if (std::isfinite(value) && value != value_at(slider_->value())) {
        const QSignalBlocker quiet(slider_);
        slider_->setValue(position_of(value));
    }
}

} // namespace tacet::ui
