#include "window/page/listing_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QTreeWidget>

namespace tacet::ui {

ListingView::ListingView() : title_(bold_label()), placeholder_(muted_label()), rows_(new QTreeWidget) {
    title_->setMinimumWidth(1);
    placeholder_->setAlignment(Qt::AlignCenter);
    rows_->setFrameShape(QFrame::NoFrame);
    rows_->setRootIsDecorated(false);
    rows_->setUniformRowHeights(true);
    rows_->setAlternatingRowColors(true);
    rows_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    rows_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(11, 8, 11, 8);
    column->addWidget(title_);
    column->addWidget(placeholder_, 1);
    column->addWidget(rows_, 1);
    setMinimumSize(200, 150);
    const auto choose = [this](const QModelIndex& index) {
        if (const auto place = listing_.rows.at(index.row()).place) {
            emit place_chosen(*place);
        }
    };
    connect(rows_, &QTreeWidget::clicked, this, choose);
    connect(rows_, &QTreeWidget::activated, this, choose);
}

void ListingView::set_listing(Listing listing) {
    if (listing == listing_) {
        return;
    }
    listing_ = std::move(listing);
    const auto texts = [](const std::vector<std::string>& cells) {
        QStringList all;
        std::ranges::transform(cells, std::back_inserter(all), qt);
        return all;
    };
    title_->setText(qt(listing_.title));
    placeholder_->setText(qt(listing_.placeholder));
    placeholder_->setVisible(listing_.rows.empty());
    rows_->setVisible(!listing_.rows.empty());
    rows_->setAccessibleName(title_->text());
    rows_->clear();
    rows_->setHeaderLabels(texts(listing_.columns));
    QList<QTreeWidgetItem*> items;
    for (const Listing::Row& row : listing_.rows) {
        items << new QTreeWidgetItem(texts(row.cells));
    }
    rows_->addTopLevelItems(items);
}

void ListingView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().color(QPalette::Mid));
    painter.fillRect(rect().adjusted(1, 1, -1, -1), palette().color(QPalette::Base));
}

} // namespace tacet::ui
