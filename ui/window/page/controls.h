#pragma once

#include "charts/page_description.h"
#include "common/setting_slider.h"
#include "experiment/target.h"
#include "state/run_updater.h"

#include <QScrollArea>

class QComboBox;
class QLabel;
class QLineEdit;
class QMenu;
class QToolButton;
class QVBoxLayout;

namespace tacet::ui {

class DataStep;
class DesignDialog;
class SettingsForm;

// The heading of one of the three steps from data to firmware.
QLabel* step_heading(int number, const QString& title);

// The first two steps, at the left of a page: the data, and then the method, the sliders, the hardware, and
// the rest folded away.
class Controls : public QScrollArea {
    Q_OBJECT

public:
    Controls(RunKind kind, Workspace& workspace, RunUpdater& updater, QMenu& data_choices);

    JobRunner& search() { return search_; }

    // Shows `guest` in place of everything below the sliders, or with null brings that back.
    void host(QWidget* guest);
    void show_sliders(bool shown);

signals:
    void event_chosen();

protected:
    void changeEvent(QEvent* event) override;

private:
    void add_heading(const QString& text);
    void add_method();
    void add_event();
    QComboBox* add_list(const QString& name, const QString& label, const std::string& help, int label_share);
    void add_slider(const SliderDescription& described);
    void add_form(const Settings& fields, const QString& fold_title = {});
    QToolButton* add_fold(const QString& title, QWidget* content);
    SettingsForm* make_form(const Settings& fields);
    bool resample();
    void list_devices(const InputSpec& input);
    void add_targets();
    void meet_target(Target::Kind kind, QLineEdit* amount);
    void refresh();
    void refresh_lists(const Run& run);
    void refresh_sliders(const Run& run);
    void fit_width();

    RunKind kind_;
    Workspace& workspace_;
    RunUpdater& updater_;
    Setup draft_;                // what the editors are bound to
    QVBoxLayout* column_;        // where the next control goes
    QWidget* details_ = nullptr; // everything below the sliders
    DataStep* data_;
    QWidget* tuning_ = nullptr; // the method and the sliders
    QComboBox* method_ = nullptr;
    QComboBox* event_ = nullptr; // Only a page with alarms has one.
    QLabel* target_answer_ = nullptr;
    std::optional<Setup> answered_; // what target_answer_ speaks of
    std::map<std::string, SettingSlider*> sliders_;
    std::map<std::string, std::pair<QToolButton*, bool>>
        slider_folds_; // With each, whether its slider is in use.
    std::vector<SettingsForm*> forms_;
    QWidget* sensors_ = nullptr; // It holds sensors_form_, which has a row for each of sensor_devices_.
    SettingsForm* sensors_form_ = nullptr;
    std::vector<std::string> sensor_devices_;
    DesignDialog* designs_ = nullptr;
    JobRunner search_;
};

} // namespace tacet::ui
