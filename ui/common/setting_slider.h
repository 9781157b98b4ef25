#pragma once

#include "support/setting.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QLineEdit;
class QSlider;

namespace tacet::ui {

// A slider with a number box. The slider covers the useful values; the box takes any that the setting allows.
class SettingSlider : public QWidget {
    Q_OBJECT

public:
    enum class Scale { whole, linear, logarithmic };

    SettingSlider(Setting field, Scale scale, Range travel, const QString& low_end, const QString& high_end);

    void set_travel(Range travel);
    void set_high_end(const QString& text);

    // Shows the setting's value, or greyed out, the one that Tacet found while the setting is left to it.
    void refresh(std::optional<double> found = {});

    // With a reason, the slider is disabled and shows it in place of the words at its ends.
    void set_no_effect(const QString& reason);

    bool dragging() const;

signals:
    void edited(const QString& name);
    void released();

private:
    double value_at(int position) const;
    int position_of(double value) const;
    void commit_position();

    Setting field_;
    Scale scale_;
    Range travel_;
    QSlider* slider_;
    QLineEdit* box_;
    QWidget* ends_;
    QLabel* reason_;
    QTimer pause_;
    bool moved_in_pause_ = false;
};

} // namespace tacet::ui
