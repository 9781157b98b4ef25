#include "window/page/pace_control.h"

#include "common/settings_form.h"
#include "common/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>

#include <numeric>

namespace tacet::ui {

PaceControl::PaceControl(Workspace& workspace)
    : workspace_(workspace), box_(new QLineEdit), unit_(plain_label()) {
    setToolTip(plain_tooltip(
        "Devices speak when they have news, so a world that changes more often saves less. Type the "
        "pace that you expect in use. Tacet then cuts the recordings into pieces, joins them in random "
        "order, trains again and shows the pace reached. No piece is longer than its recording."));
    box_->setObjectName("pace");
    box_->setAccessibleName("Time between changes of class");
    box_->setAlignment(Qt::AlignRight);
    box_->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    box_->setMaximumWidth(70);
    unit_->setMinimumWidth(1);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(plain_label("These figures hold if the class changes every"));
    row->addWidget(box_);
    row->addWidget(unit_, 1);
    connect(box_, &QLineEdit::editingFinished, this, &PaceControl::take_typed);
    hide();
}

void PaceControl::follow(const Run& run) {
    if (!run || run.kind() != RunKind::gating) {
        hide();
        return;
    }
    const gating::GatingRun& result = run.gating();
    if (result.preview) {
        return;
    }
    const bool paced = result.model.remembers() && result.stream && result.stream->changes > 0;
    setVisible(paced);
    if (!paced || box_->isModified()) {
        return;
    }
    const double seconds = run.input().row_seconds * run.input().window_stride;
    sample_length_ = seconds > 0 ? seconds : 1;
    classes_ = std::max(2, static_cast<int>(run.classes().size()));
    const double pace = sample_length_ * std::reduce(result.confusion.begin(), result.confusion.end(), 0.0) /
                        result.stream->changes;
    const QString text = QLocale().toString(pace, 'f', pace < 10 ? 1 : 0).remove(QLocale().groupSeparator());
    box_->setPlaceholderText(text);
    box_->setText(result.settings.splice ? text : QString());
    unit_->setText(QString(seconds > 0 ? "s" : "samples") + (result.splice() == 0 ? ", as in the recordings."
                                                             : result.settings.splice
                                                                 ? ", as near as the recordings allow."
                                                                 : ", which is only assumed."));
}

void PaceControl::take_typed() {
    std::optional<double> pace;
    if (!box_->isModified()) {
        return;
    }
    box_->setModified(false);
    if (!parse_typed(setting({"The pace"}, pace, {sample_length_, 1e6 * sample_length_}), box_->text(),
                     box_)) {
        return;
    }
    // One join in `classes_` is of two pieces of the same class, which is no change.
    Setup setup = workspace_.setup();
    setup.gating.splice =
        pace ? std::optional(std::max(1, qRound(*pace / sample_length_ * (classes_ - 1) / classes_)))
             : std::nullopt;
    workspace_.edit("changing the pace", setup);
}

} // namespace tacet::ui
