#include "live/class_list.h"

#include "common/theme.h"
#include "data/read/sheet.h"
#include "stream/take_folder.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QShortcut>
#include <QTreeWidget>

#include <algorithm>

namespace tacet::ui {
namespace {

constexpr int classes_with_keys = 9;

} // namespace

ClassList::ClassList(const QStringList& details, QWidget* parent)
    : QWidget(parent), list_(new QTreeWidget), new_name_(new QLineEdit) {
    list_->setObjectName("classes");
    list_->setAccessibleName("Classes");
    list_->setHeaderLabels(QStringList{"Key", "Class"} + details);
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list_->header()->setSectionResizeMode(1, QHeaderView::Stretch);
    new_name_->setObjectName("new_class");
    new_name_->setAccessibleName("New class");
    new_name_->setPlaceholderText("Type a new class, and press Enter");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(list_, 1);
    column->addWidget(new_name_);
    setFocusProxy(list_);

    connect(new_name_, &QLineEdit::returnPressed, this, &ClassList::add_typed);
    connect(list_, &QTreeWidget::currentItemChanged, this, &ClassList::current_changed);
    for (int place = 0; place < classes_with_keys; ++place) {
        auto* key = new QShortcut(QKeySequence(Qt::Key_1 + place), this);
        key->setAutoRepeat(false);
        connect(key, &QShortcut::activated, this, [this, place] {
            if (place < std::ssize(names_)) {
                set_current(place);
                emit key_pressed(place);
            }
        });
    }
}

void ClassList::add_typed() {
    const std::string name = new_name_->text().trimmed().toStdString();
    try {
        stream::check_take_name(name, "class");
        set_current(add(name));
        new_name_->clear();
        list_->setFocus(); // The keys of the classes work outside the fields.
    } catch (const InputError& error) {
        emit refused(error.what());
    }
}

int ClassList::add(const std::string& name) {
    const auto place = static_cast<int>(std::ranges::find(names_, folded(name), folded) - names_.begin());
    if (place == std::ssize(names_)) {
        names_.push_back(name);
        auto* item = new QTreeWidgetItem(
            list_, {place < classes_with_keys ? QString::number(place + 1) : "", qt(name)});
        item->setData(1, Qt::DecorationRole, Colour::category(place).in(palette()));
        item->setToolTip(1, plain_tooltip(qt(name)));
        if (place == 0) {
            set_current(0);
        }
    }
    return place;
}

void ClassList::clear() {
    names_.clear();
    list_->clear();
}

void ClassList::set_details(int place, const QStringList& details) {
    for (int index = 0; index < details.size(); ++index) {
        list_->topLevelItem(place)->setText(2 + index, details[index]);
        list_->topLevelItem(place)->setTextAlignment(2 + index, Qt::AlignRight | Qt::AlignVCenter);
    }
}

int ClassList::current() const {
    return list_->indexOfTopLevelItem(list_->currentItem());
}

void ClassList::set_current(int place) {
    list_->setCurrentItem(list_->topLevelItem(place));
}

} // namespace tacet::ui
