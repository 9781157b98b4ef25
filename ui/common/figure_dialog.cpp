#include "common/figure_dialog.h"

#include "common/settings_form.h"
#include "support/error.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QCryptographicHash>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSettings>

namespace tacet::ui {

FigureDialog::FigureDialog(Chart chart, const FigureStyle& shown, QString file_name, QWidget* parent)
    : QDialog(parent), chart_(std::move(chart)), file_name_(std::move(file_name)), form_(new QScrollArea),
      preview_(plain_label({}, true)) {
    setWindowTitle("Save plot");
    start_afresh();
    recall();
    style_.x = shown.x.from ? shown.x : style_.x;
    style_.y = shown.y.from ? shown.y : style_.y;
    form_->setWidgetResizable(true);
    form_->setFrameShape(QFrame::NoFrame);
    form_->setFocusPolicy(Qt::NoFocus);
    form_->setFixedWidth(34 * fontMetrics().horizontalAdvance('0'));
    preview_->setObjectName("preview");
    preview_->setFixedSize(620, 480);
    preview_->setAlignment(Qt::AlignCenter);
    auto* buttons =
        new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel | QDialogButtonBox::Reset);
    buttons->button(QDialogButtonBox::Save)->setText("&Save…");
    buttons->button(QDialogButtonBox::Reset)->setAutoDefault(false); // Enter must not undo the edits.
    connect(buttons, &QDialogButtonBox::accepted, this, &FigureDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &FigureDialog::reject);
    connect(buttons->button(QDialogButtonBox::Reset), &QPushButton::clicked, this, [this] {
        start_afresh();
        build_form();
    });
    auto* layout = new QGridLayout(this);
    layout->addWidget(form_, 0, 0);
    layout->addWidget(preview_, 0, 1);
    layout->addWidget(buttons, 1, 0, 1, 2);
    build_form();
}

void FigureDialog::start_afresh() {
    style_ = {160, 100, 9, chart_.title};
    for (const Series& series : chart_.series) {
        if (series.in_legend) {
            style_.renames.emplace_back(series.name, series.name);
        }
        if (series.hidden) {
            style_.omitted.push_back(series.name);
        }
    }
}

// Two pages can have plots of one name, and one plot can have other axes.
QString FigureDialog::memory_key() const {
    const QByteArray plot = QByteArray::fromStdString(chart_.title + chart_.x.label + chart_.y.label);
    return "figures/" + file_name_ + "-" +
           QCryptographicHash::hash(plot, QCryptographicHash::Sha256).toHex().left(8);
}

void FigureDialog::recall() {
    const QVariantMap edits = QSettings().value(memory_key()).toMap();
    try {
        apply_settings(style_.size_fields(),
                       QJsonObject::fromVariantMap(edits.value("size", QSettings().value("figure")).toMap()));
        apply_settings(style_.layout_fields(), QJsonObject::fromVariantMap(edits["layout"].toMap()));
    } catch (const InputError&) {
        QSettings().remove("figure");
    }
    style_.title = edits.value("title", qt(chart_.title)).toString().toStdString();
    for (auto& [name, shown] : style_.renames) {
        shown = edits["names"].toMap().value(qt(name), qt(name)).toString().toStdString();
        if (edits["omitted"].toStringList().contains(qt(name))) {
            style_.omitted.push_back(name);
        }
    }
}

void FigureDialog::remember() {
    QVariantMap names;
    for (const auto& [name, shown] : style_.renames) {
        if (name != shown) {
            names[qt(name)] = qt(shown);
        }
    }
    QStringList omitted;
    std::ranges::transform(style_.omitted, std::back_inserter(omitted), qt);
    const QVariantMap size = settings_to_json(style_.size_fields()).toVariantMap();
    QSettings().setValue("figure", size); // A plot that was never saved starts at this size.
    QSettings().setValue(memory_key(),
                         QVariantMap{{"size", size},
                                     {"layout", settings_to_json(style_.layout_fields()).toVariantMap()},
                                     {"title", qt(style_.title.value_or(""))},
                                     {"names", names},
                                     {"omitted", omitted}});
}

void FigureDialog::build_form() {
    auto* sheet = new QWidget;
    auto* column = new QVBoxLayout(sheet);
    column->setContentsMargins(0, 0, 6, 0);
    const auto add_fields = [&](const Settings& fields) {
        auto* form = new SettingsForm(fields);
        connect(form, &SettingsForm::edited, this, &FigureDialog::show_preview);
        column->addWidget(form);
    };
    const auto text_box = [this](const QString& name, std::string& text) {
        auto* box = new QLineEdit(qt(text));
        box->setAccessibleName(name);
        box->setPlaceholderText("not named");
        box->setCursorPosition(0);
        connect(box, &QLineEdit::textEdited, this, [this, &text](const QString& typed) {
            text = typed.toStdString();
            show_preview();
        });
        return box;
    };
    add_fields(style_.size_fields());
    column->addWidget(plain_label("Title"));
    column->addWidget(text_box("Title", style_.title.emplace(style_.title.value_or(""))));
    add_fields(style_.layout_fields());
    if (!style_.renames.empty()) {
        column->addWidget(plain_label("Series, and their names"));
    }
    for (auto& [name, shown] : style_.renames) {
        auto* drawn = new QCheckBox;
        drawn->setAccessibleName("Draw " + qt(name));
        drawn->setChecked(std::ranges::count(style_.omitted, name) == 0);
        connect(drawn, &QCheckBox::toggled, this, [this, series = name](bool on) {
            on ? void(std::erase(style_.omitted, series)) : style_.omitted.push_back(series);
            show_preview();
        });
        auto* row = new QHBoxLayout;
        column->addLayout(row);
        row->addWidget(drawn);
        row->addWidget(text_box("Name of " + qt(name), shown), 1);
    }
    column->addStretch();
    form_->setWidget(sheet);
    show_preview();
}

void FigureDialog::show_preview() {
    QPixmap picture;
    try {
        picture.loadFromData(render_chart(chart_, "png", style_));
    } catch (const InputError& error) {
        preview_->setText(error.what());
        return;
    }
    picture =
        picture.scaled(preview_->size() * devicePixelRatio(), Qt::KeepAspectRatio, Qt::SmoothTransformation);
    picture.setDevicePixelRatio(devicePixelRatio());
    preview_->setPixmap(picture);
}

void FigureDialog::accept() {
    QFileDialog dialog(this, "Save plot", {},
                       "PNG picture (*.png);;SVG drawing (*.svg);;PDF (*.pdf);;CSV table (*.csv)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("png");
    dialog.selectFile(file_name_);
    connect(&dialog, &QFileDialog::filterSelected, &dialog,
            [&](const QString& filter) { dialog.setDefaultSuffix(filter.left(3).toLower()); });
    if (dialog.exec() != QDialog::Accepted) {
        return;
    }
    try {
        save_chart(chart_, dialog.selectedFiles().first().toStdString(), style_);
        remember();
        QDialog::accept();
    } catch (const std::exception& error) {
        show_error(this, "The plot was not saved", error.what());
    }
}

} // namespace tacet::ui
