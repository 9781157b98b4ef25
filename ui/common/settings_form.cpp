#include "common/settings_form.h"

#include "common/theme.h"
#include "support/error.h"
#include "support/json_text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QToolTip>

namespace tacet::ui {
namespace {

class WheelGuard : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* watched, QEvent* event) override {
        const bool passing = event->type() == QEvent::Wheel && !static_cast<QWidget*>(watched)->hasFocus();
        if (passing) {
            event->ignore();
        }
        return passing;
    }
};

} // namespace

void ignore_wheel_until_focused(QWidget* control) {
    control->setFocusPolicy(Qt::StrongFocus);
    control->installEventFilter(new WheelGuard(control));
}

bool parse_typed(const Setting& field, QString text, QWidget* editor) {
    if (field.kind == Setting::Kind::real) {
        text.replace(QLocale().decimalPoint(), ".");
    }
    try {
        field.parse(text.trimmed().isEmpty() && field.optional ? "auto" : text.toStdString());
        return true;
    } catch (const InputError& error) {
        QToolTip::showText(editor->mapToGlobal(editor->rect().bottomLeft()), plain_tooltip(error.what()),
                           editor);
        return false;
    }
}

QString with_labels(QString message, const Settings& fields) {
    for (const Setting& field : fields) {
        message.replace(QRegularExpression("--" + qt(field.name) + "(?![\\w-])"),
                        "“" + qt(field.label) + "”");
    }
    return message;
}

SettingsForm::SettingsForm(const Settings& settings, QWidget* parent) : QWidget(parent) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(4);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);
    for (const Setting& field : settings) {
        QWidget* editor = make_editor(field);
        editor->setObjectName(qt(field.name));
        editor->setAccessibleName(qt(field.label));
        editor->setToolTip(plain_tooltip(qt(field.help)));
        const int row = grid->rowCount();
        if (field.kind == Setting::Kind::flag) {
            grid->addWidget(editor, row, 0, 1, 2);
            continue;
        }
        QLabel* label = plain_label(qt(field.label), true);
        label->setToolTip(editor->toolTip());
        editor->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        grid->addWidget(label, row, 0);
        grid->addWidget(editor, row, 1);
    }
    refresh();
}

QWidget* SettingsForm::make_editor(const Setting& field) {
    if (field.kind == Setting::Kind::flag) {
        auto* box = new QCheckBox(qt(field.label));
        refreshers_.emplace_back([=] { box->setChecked(field.get().toBool()); });
        connect(box, &QCheckBox::clicked, this,
                [=, this](bool on) { take(field, on ? "true" : "false", box); });
        return box;
    }
    if (field.kind == Setting::Kind::choice) {
        auto* list = new QComboBox;
        for (const std::string& choice : field.choices) {
            list->addItem(qt(choice));
        }
        ignore_wheel_until_focused(list);
        refreshers_.emplace_back([=, this] {
            for (int index = 0; const std::string& choice : field.choices) {
                list->setItemText(index, choice == "auto" ? auto_text(field) : qt(choice));
                if (choice == field.text()) {
                    list->setCurrentIndex(index);
                }
                ++index;
            }
        });
        connect(list, &QComboBox::activated, this,
                [=, this](int index) { take(field, qt(field.choices.at(index)), list); });
        return list;
    }
    auto* line = new QLineEdit;
    refreshers_.emplace_back([=, this] {
        line->setPlaceholderText(field.optional || found_.contains(qt(field.name)) ? auto_text(field) : "");
        if (!line->isModified()) {
            line->setText(field.get().isNull() ? QString() : qt(field.text()));
        }
    });
    connect(line, &QLineEdit::editingFinished, this, [=, this] {
        if (line->isModified()) {
            line->setModified(false);
            take(field, line->text(), line);
        }
    });
    return line;
}

QString SettingsForm::auto_text(const Setting& field) const {
    const QJsonValue value = found_.value(qt(field.name));
    // A list of names, such as a board's sensors, would not fit the box.
    const std::string found = value.toString().contains(", ") ? "several" : brief_text(value);
    return value.isUndefined() ? "auto" : qt("auto (" + found + ")");
}

void SettingsForm::set_found(const QJsonObject& found) {
    found_ = found;
    refresh();
}

void SettingsForm::take(const Setting& field, const QString& text, QWidget* editor) {
    const QJsonValue before = field.get();
    if (parse_typed(field, text, editor) && field.get() != before) {
        emit edited(qt(field.name));
    }
    refresh();
}

void SettingsForm::refresh() {
    for (const auto& refresher : refreshers_) {
        refresher();
    }
}

} // namespace tacet::ui
