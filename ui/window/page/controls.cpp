#include "window/page/controls.h"

#include "charts/method_choice.h"
#include "common/settings_form.h"
#include "experiment/design/sampling_rate.h"
#include "support/text.h"
#include "window/page/data_step.h"
#include "window/panels/design_dialog.h"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QJsonArray>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QToolButton>

#include <set>

namespace tacet::ui {
namespace {

using Scale = SettingSlider::Scale;

const std::string event_setting = "event";

// These show before the first run has told which sliders apply.
const std::set<std::string> opening_sliders{"lambda", "delta", "bits"};

} // namespace

QLabel* step_heading(int number, const QString& title) {
    QLabel* heading = bold_label(QString("%1   %2").arg(number).arg(title));
    heading->setForegroundRole(QPalette::Link);
    heading->setContentsMargins(0, number > 1 ? 6 : 0, 0, 0);
    return heading;
}

Controls::Controls(RunKind kind, Workspace& workspace, RunUpdater& updater, QMenu& data_choices)
    : kind_(kind), workspace_(workspace), updater_(updater), draft_(workspace.setup()),
      data_(new DataStep(workspace, updater, data_choices)) {
    auto* sheet = new QWidget;
    auto* whole = new QVBoxLayout(sheet);
    whole->setContentsMargins(10, 0, 4, 6);
    whole->setSpacing(4);
    whole->addWidget(step_heading(1, "Choose data"));
    whole->addWidget(data_);
    const auto begin_part = [this, whole](QWidget*& part, int stretch) {
        whole->addWidget(part = new QWidget, stretch);
        column_ = new QVBoxLayout(part);
        column_->setContentsMargins({});
        column_->setSpacing(4);
    };
    begin_part(tuning_, 0);
    column_->addWidget(step_heading(2, "Tune"));
    add_method();
    for (const bool leading : {true, false}) {
        for (const SliderDescription& slider : page_of(kind).sliders) {
            if (slider.leads == leading) {
                add_slider(slider);
            }
        }
    }
    begin_part(details_, 1);
    add_event();
    add_heading("Hardware");
    Settings hardware = draft_.energy.main_fields();
    hardware.insert(hardware.begin(), draft_.energy.sensor_field(""));
    add_form(hardware);
    add_targets();
    Settings advanced = draft_.method_fields(kind);
    // A byte budget is met from the targets above, which then set the sliders.
    std::erase_if(advanced, [this](const Setting& field) {
        return sliders_.contains(field.name) || field.name == method_choice(kind_).setting ||
               field.name == event_setting || field.name == "byte-budget";
    });
    add_form(draft_.trials.fields(), "Error bars");
    add_form(advanced, "Advanced");
    sensors_ = new QWidget;
    (new QVBoxLayout(sensors_))->setContentsMargins({});
    add_fold("Sensor of each device", sensors_);
    add_form(draft_.energy.edit_fields(), "Hardware figures");
    column_->addStretch();

    setWidget(sheet);
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    fit_width();
    connect(&workspace, &Workspace::changed, this, &Controls::refresh);
    connect(&updater, &RunUpdater::scene_changed, this, &Controls::refresh);
    refresh();
}

void Controls::host(QWidget* guest) {
    data_->show_details(guest == nullptr);
    details_->setVisible(guest == nullptr);
    if (guest != nullptr && guest->parentWidget() != widget()) {
        static_cast<QVBoxLayout*>(widget()->layout())->addWidget(guest, 1);
        guest->show();
    }
}

void Controls::show_sliders(bool shown) {
    tuning_->setVisible(shown);
    details_->setEnabled(shown);
}

void Controls::add_heading(const QString& text) {
    column_->addSpacing(4);
    column_->addWidget(bold_label(text));
}

QComboBox* Controls::add_list(const QString& name, const QString& label, const std::string& help,
                              int label_share) {
    auto* list = new QComboBox;
    list->setObjectName(name);
    list->setAccessibleName(label);
    list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    ignore_wheel_until_focused(list);
    auto* holder = new QWidget;
    holder->setToolTip(plain_tooltip(qt(help)));
    auto* row = new QHBoxLayout(holder);
    row->setContentsMargins({});
    row->addWidget(plain_label(label), label_share);
    row->addWidget(list, 1);
    column_->addWidget(holder);
    return list;
}

void Controls::add_method() {
    const MethodChoice choice = method_choice(kind_);
    const Setting field = find_setting(draft_.method_fields(kind_), choice.setting);
    method_ = add_list(qt(field.name), "Method", field.help, 0);
    for (const auto& [value, title] : choice.titles) {
        method_->addItem(qt(title), qt(value));
    }
    connect(method_, &QComboBox::activated, this, [this, field] {
        field.set(method_->currentData().toString());
        workspace_.edit("changing the method", Setup(draft_));
    });
}

// Each class is a choice. Several at once come from the command line or a lesson, and show as one more.
void Controls::add_event() {
    const Settings fields = draft_.method_fields(kind_);
    const auto found = std::ranges::find(fields, event_setting, &Setting::name);
    if (found == fields.end()) {
        return;
    }
    event_ = add_list(qt(found->name), "Raise alarms for", found->help, 1);
    connect(event_, &QComboBox::activated, this, [this, field = *found] {
        field.set(QJsonArray::fromStringList(event_->currentData().toStringList()));
        workspace_.edit("changing the alarms", Setup(draft_));
        if (!field.get().toArray().empty()) {
            emit event_chosen();
        }
    });
}

void Controls::add_slider(const SliderDescription& described) {
    const Setting field = find_setting(draft_.method_fields(kind_), described.setting);
    const Scale scale = described.logarithmic                  ? Scale::logarithmic
                        : field.kind == Setting::Kind::integer ? Scale::whole
                                                               : Scale::linear;
    auto* slider = sliders_[field.name] =
        new SettingSlider(field, scale, described.travel, described.low_end, described.high_end);
    if (described.leads) {
        column_->addWidget(slider);
    } else {
        slider_folds_[field.name].first = add_fold("Aim at a " + qt(field.label).toLower(), slider);
    }
    connect(slider, &SettingSlider::released, &workspace_, &Workspace::end_drag);
    connect(slider, &SettingSlider::edited, this, [this, &described, label = qt(field.label).toLower()] {
        if (described.take_over != nullptr) {
            described.take_over(draft_);
        }
        workspace_.drag("changing " + label, Setup(draft_));
    });
}

SettingsForm* Controls::make_form(const Settings& fields) {
    SettingsForm* form = forms_.emplace_back(new SettingsForm(fields));
    connect(form, &SettingsForm::edited, this, [this, fields](const QString& name) {
        if (name != "sampling-rate" || !resample()) {
            workspace_.edit("changing " + qt(find_setting(fields, name.toStdString()).label).toLower(),
                            Setup(draft_));
        }
    });
    return form;
}

// Where the data's rate is known, a typed rate opens the data resampled. Returns whether that is so.
bool Controls::resample() {
    const Run& run = updater_.scene().run;
    if (!draft_.energy.sampling_hz || !run || run.source != draft_.source || run.input().row_seconds == 0) {
        return false;
    }
    try {
        workspace_.open_data(at_rate(draft_.source, run.input(), *draft_.energy.sampling_hz));
    } catch (const InputError& error) {
        emit workspace_.refused(qt(std::string(error.cause())));
    }
    draft_.energy.sampling_hz = workspace_.setup().energy.sampling_hz;
    return true;
}

void Controls::list_devices(const InputSpec& input) {
    constexpr std::size_t most_rows = 64;
    std::vector<std::string> devices(std::min(input.devices.size(), most_rows));
    std::ranges::transform(std::span(input.devices).first(devices.size()), devices.begin(),
                           &DeviceInput::name);
    if (std::exchange(sensor_devices_, devices) == devices) {
        return;
    }
    Settings fields(devices.size());
    std::ranges::transform(devices, fields.begin(),
                           [this](const std::string& device) { return draft_.energy.sensor_field(device); });
    std::erase(forms_, sensors_form_);
    delete std::exchange(sensors_form_, make_form(fields));
    sensors_->layout()->addWidget(sensors_form_);
}

void Controls::add_form(const Settings& fields, const QString& fold_title) {
    if (fold_title.isEmpty()) {
        column_->addWidget(make_form(fields));
    } else {
        add_fold(fold_title, make_form(fields));
    }
}

QToolButton* Controls::add_fold(const QString& title, QWidget* content) {
    auto* fold = new QToolButton;
    fold->setText(title);
    fold->setAutoRaise(true);
    fold->setArrowType(Qt::RightArrow);
    fold->setIconSize({10, 10});
    fold->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    connect(fold, &QToolButton::clicked, this, [fold, content] {
        content->setVisible(content->isHidden());
        fold->setArrowType(content->isHidden() ? Qt::RightArrow : Qt::DownArrow);
    });
    column_->addWidget(fold);
    column_->addWidget(content);
    content->hide();
    return fold;
}

void Controls::add_targets() {
    add_heading("Meet a target");
    const auto add = [this](Target::Kind kind, const QString& name, const QString& amount,
                            const QString& unit, const QString& help) {
        auto* box = new QLineEdit(amount);
        auto* button = new QPushButton("Find");
        box->setObjectName(name);
        box->setAlignment(Qt::AlignRight);
        box->setAccessibleName("Target in " + unit);
        box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        button->setAccessibleName("Find settings for the target in " + unit);
        button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        box->setToolTip(plain_tooltip(help));
        button->setToolTip(box->toolTip());
        auto* row = new QHBoxLayout;
        row->addWidget(box, 3);
        row->addWidget(plain_label(unit), 6);
        row->addWidget(button, 3);
        column_->addLayout(row);
        const auto find = [this, kind, box] { meet_target(kind, box); };
        connect(button, &QPushButton::clicked, this, find);
        connect(box, &QLineEdit::returnPressed, this, find);
    };
    add(Target::Kind::battery_days, "target_days", "365", "days of battery",
        "Searches for the most accurate design whose first battery lasts this long.");
    if (page_of(kind_).has_rounds) {
        add(Target::Kind::bytes, "target_bytes", "50", "KB of traffic",
            "Finds the most accurate threshold and bit width within this much traffic.");
    }
    target_answer_ = muted_label();
    target_answer_->setObjectName("target_answer");
    target_answer_->hide();
    column_->addWidget(target_answer_);
    connect(&search_, &JobRunner::failed, target_answer_, &QLabel::setText);
}

void Controls::meet_target(Target::Kind kind, QLineEdit* amount) {
    Target target{kind};
    const auto loaded = workspace_.data();
    if (!loaded ||
        !parse_typed(setting({"The target"}, target.amount, {0.01, 1e9}), amount->text(), amount)) {
        return;
    }
    if (kind_ == RunKind::gating) {
        designs_ = designs_ != nullptr ? designs_ : new DesignDialog(workspace_, this);
        designs_->search(target.amount);
        return;
    }
    target.amount *= kind == Target::Kind::bytes ? 1024 : 1;
    answered_ = workspace_.setup();
    target_answer_->setText("Searching…");
    target_answer_->show();
    search_.start([this, loaded, target, setup = workspace_.setup()](Job& job) {
        const auto answer = tacet::meet_target(
            kind_, setup, *loaded->dataset(setup.seed(kind_), job.progress), target, 0, job.progress);
        job.deliver([this, answer, setup] {
            answered_ = answer.run.applied_to(setup);
            target_answer_->setText(qt(answer.sentence));
            workspace_.restore(answer.run, "meeting a target");
        });
    });
}

void Controls::refresh() {
    draft_ = workspace_.setup();
    if (answered_ && answered_ != draft_) {
        answered_.reset();
        search_.cancel();
        target_answer_->hide();
    }
    const QJsonObject found = updater_.settled() ? updater_.scene().run.found_settings() : QJsonObject();
    if (const Run& run = updater_.scene().run; run && run.source == draft_.source) {
        list_devices(run.input());
    }
    for (SettingsForm* form : forms_) {
        form->set_found(found);
    }
    const Run& shown = updater_.scene().run;
    const Run run = shown.source == draft_.source ? shown : Run();
    refresh_lists(run);
    refresh_sliders(run);
}

void Controls::refresh_lists(const Run& run) {
    const MethodChoice choice = method_choice(kind_);
    const Settings fields = draft_.method_fields(kind_);
    const std::string method = find_setting(fields, choice.setting).text();
    method_->setCurrentIndex(method_->findData(qt(method)));
    if (const int automatic = method_->findData("auto"); automatic >= 0) {
        const bool taken = run && method == "auto" && run.gating().settings.method == draft_.gating.method;
        method_->setItemText(automatic, qt(taken ? "Auto: " + method_title(run) : choice.title_of("auto")));
    }
    if (event_ == nullptr || !run || event_->view()->isVisible()) {
        return;
    }
    const QStringList events = find_setting(fields, event_setting).get().toVariant().toStringList();
    event_->parentWidget()->setVisible(run.input().has_clock() || !events.empty());
    event_->clear();
    event_->addItem("nothing", QStringList());
    for (const std::string& name : run.classes()) {
        event_->addItem(qt(name), QStringList{qt(name)});
    }
    if (event_->findData(events) < 0) {
        event_->addItem(events.join(", "), events);
    }
    event_->setCurrentIndex(event_->findData(events));
}

void Controls::refresh_sliders(const Run& run) {
    // While other data trains, the run before still tells which sliders the settings use.
    const Run& any = run ? run : updater_.scene().run;
    auto states = any ? page_of(kind_).slider_states(any, draft_) : std::map<std::string, SliderState>();
    const Settings fields = draft_.method_fields(kind_);
    const bool leader_idle = std::ranges::any_of(states, [this](const auto& entry) {
        return !slider_folds_.contains(entry.first) && !entry.second.no_effect.empty();
    });
    for (const auto& [name, slider] : sliders_) {
        const SliderState& state = states[name];
        if (state.travel && run) {
            slider->set_travel(*state.travel);
        }
        if (name == "lambda") {
            slider->set_high_end(is_one_board(any) ? "long life" : "silent");
        }
        slider->set_no_effect(qt(state.no_effect));
        // What is found swings during training, and a handle that wanders by itself is unnerving.
        if (!state.found || !run || updater_.settled()) {
            slider->refresh(run ? state.found : std::nullopt);
        }
        if (!slider_folds_.contains(name)) {
            slider->setVisible(any ? !state.hidden : opening_sliders.contains(name));
            continue;
        }
        auto& [fold, in_use] = slider_folds_.at(name);
        const bool used = !state.hidden && state.no_effect.empty() &&
                          (leader_idle || !find_setting(fields, name).get().isNull());
        fold->setVisible(!state.hidden);
        if (std::exchange(in_use, used) != used ? slider->isHidden() == used
                                                : state.hidden && !slider->isHidden()) {
            fold->click();
        }
    }
}

void Controls::fit_width() {
    setFixedWidth(qRound(31.5 * fontMetrics().horizontalAdvance('0')) +
                  verticalScrollBar()->sizeHint().width());
}

void Controls::changeEvent(QEvent* event) {
    QScrollArea::changeEvent(event);
    if (event->type() == QEvent::FontChange) {
        fit_width();
    }
}

} // namespace tacet::ui
