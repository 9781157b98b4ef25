#include "window/panels/manual_window.h"

#include "common/window_size.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace tacet::ui {

ManualWindow::ManualWindow(QWidget* parent) : QDialog(parent), browser_(new QTextBrowser) {
    setWindowTitle("Tacet manual");
    resize_within_screen(*this, {940, 720});
    browser_->setAccessibleName("Manual");
    browser_->setOpenExternalLinks(true);
    connect(browser_, &QTextBrowser::sourceChanged, this, &ManualWindow::lay_out_page);
    auto* buttons = new QHBoxLayout;
    const auto add_button = [&](const QString& text, const std::function<void()>& act) {
        auto* button = new QPushButton(text);
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this, act);
        buttons->addWidget(button);
    };
    add_button("&Back", [this] { browser_->backward(); });
    add_button("&Contents", [this] { show_page("README.md#manual"); });
    add_button("&Glossary", [this] { show_page("docs/glossary.md"); });
    buttons->addStretch();
    add_button("Close", [this] { close(); });
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(browser_);
    layout->addLayout(buttons);
}

void ManualWindow::show_page(const QString& path) {
    show();
    raise();
    activateWindow();
    browser_->setSource(QUrl("qrc:/manual/" + path));
}

// Qt's Markdown gives headings no anchors and no space, tables no padding, and pictures their full size.
void ManualWindow::lay_out_page() {
    QTextDocument& page = *browser_->document();
    page.setDocumentMargin(20);
    for (QTextFrame* frame : page.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setCellPadding(4);
            format.setBorderCollapse(true);
            format.setBorderBrush(palette().mid());
            format.setBottomMargin(10);
            table->setFormat(format);
        }
    }
    for (QTextBlock block = page.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
        if (QTextImageFormat picture = cursor.charFormat().toImageFormat();
            block.length() > 1 && picture.isValid()) {
            picture.setWidth(840);
            cursor.setCharFormat(picture);
        }
        if (QTextBlockFormat heading = block.blockFormat(); heading.headingLevel() > 0) {
            QTextCharFormat anchor;
            anchor.setAnchor(true);
            anchor.setAnchorNames(
                {block.text().toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-')});
            cursor.mergeCharFormat(anchor);
            heading.setTopMargin(16);
            heading.setBottomMargin(6);
            cursor.setBlockFormat(heading);
        }
    }
    browser_->scrollToAnchor(browser_->source().fragment());
}

} // namespace tacet::ui
