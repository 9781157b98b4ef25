#include "window/page/data_step.h"

#include "common/settings_form.h"
#include "support/text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileInfo>
#include <QLabel>
#include <QMenu>

namespace tacet::ui {
namespace {

// It looks like any list, but opens a menu, which can have headings and submenus.
class MenuBox : public QComboBox {
public:
    explicit MenuBox(QMenu& menu) : menu_(menu) { addItem({}); }

    void showPopup() override {
        menu_.popup(mapToGlobal(rect().bottomLeft()));
        hidePopup();
    }

private:
    QMenu& menu_;
};

} // namespace

DataStep::DataStep(Workspace& workspace, const RunUpdater& updater, QMenu& choices)
    : workspace_(workspace), updater_(updater), picker_(new MenuBox(choices)), details_(new QWidget),
      split_(new QComboBox), summary_(muted_label()) {
    picker_->setObjectName("data");
    picker_->setAccessibleName("Data");
    picker_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    split_->setObjectName("split");
    split_->setAccessibleName("Split");
    split_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    split_->setToolTip(plain_tooltip(
        "Which samples are held out to measure accuracy. Whole groups or later rows tell how the "
        "model will do in the field; a random split flatters a time series."));
    split_->addItem("auto", "");
    split_->addItem("whole groups", "group");
    split_->addItem("later rows", "time");
    split_->addItem("a random third", "random");
    split_->addItem("nothing", "none");
    ignore_wheel_until_focused(split_);

    auto* grid = new QGridLayout(details_);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(3);
    grid->addWidget(plain_label("Hold out"), 0, 0);
    grid->addWidget(split_, 0, 1);
    grid->addWidget(summary_, 1, 0, 1, 2);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addWidget(picker_);
    column->addWidget(details_);

    connect(split_, &QComboBox::activated, this, [this] {
        DataSource source = workspace_.setup().source;
        source.recipe["split"] = split_->currentData().toString();
        if (split_->currentIndex() == 0) {
            source.recipe.remove("split");
        }
        workspace_.open_data(source);
    });
    connect(&workspace, &Workspace::refused, this, &DataStep::refresh, Qt::QueuedConnection);
    connect(&workspace, &Workspace::changed, this, &DataStep::refresh);
    connect(&updater, &RunUpdater::scene_changed, this, &DataStep::refresh);
    refresh();
}

void DataStep::refresh() {
    const DataSource& source = workspace_.setup().source;
    if (!workspace_.opening()) {
        split_->setCurrentIndex(std::max(0, split_->findData(source.recipe.value("split").toString())));
    }
    const Run& run = updater_.scene().run;
    const bool current = run && run.source == source;
    picker_->setItemText(0, current ? qt(run.data().name) : QFileInfo(qt(source.path)).fileName());
    picker_->setToolTip(plain_tooltip(qt(source.path + "\nClick to choose other data, or to record some.")));
    if (!current) {
        summary_->clear();
        return;
    }
    DataSummary summary = run.data();
    if (const auto loaded = workspace_.data(); loaded && summary.warnings.empty()) {
        summary.warnings = loaded->warnings(); // A saved run has none.
    }
    const std::string warnings =
        summary.warnings.empty()
            ? ""
            : " Point here for " + counted(std::ssize(summary.warnings), "warning") + ".";
    summary_->setText(qt(fmt::format("{} training samples; {}.{}", summary.train_samples,
                                     summary.split_description, warnings)));
    summary_->setToolTip(
        plain_tooltip(qt(summary.held_out() + "\n" + join(summary.warnings, "\n")).trimmed().left(2000)));
}

} // namespace tacet::ui
