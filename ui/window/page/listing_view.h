#pragma once

#include "charts/page_description.h"

#include <QFrame>

class QLabel;
class QTreeWidget;

namespace tacet::ui {

// A Listing in the window, framed like a plot.
class ListingView : public QFrame {
    Q_OBJECT

public:
    ListingView();

    void set_listing(Listing listing);

signals:
    void place_chosen(tacet::ui::Span place);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Listing listing_;
    QLabel* title_;
    QLabel* placeholder_;
    QTreeWidget* rows_;
};

} // namespace tacet::ui
