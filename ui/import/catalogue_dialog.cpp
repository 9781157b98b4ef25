#include "import/catalogue_dialog.h"

#include "common/theme.h"
#include "common/window_size.h"
#include "data/recordings/table.h"
#include "import/download.h"
#include "import/status_line.h"
#include "support/text.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QStandardPaths>
#include <QTreeWidget>

namespace tacet::ui {
namespace {

constexpr double megabyte = 1 << 20;
constexpr int download_section = 3;

} // namespace

CatalogueDialog::CatalogueDialog(QWidget* parent)
    : CatalogueDialog(public_sets(),
                      QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/datasets", parent) {
}

CatalogueDialog::CatalogueDialog(std::vector<PublicSet> sets, QString cache, QWidget* parent)
    : QDialog(parent), sets_(std::move(sets)), cache_(std::move(cache)), list_(new QTreeWidget),
      description_(plain_label({}, true)), credit_(plain_label({}, true)), licence_(plain_label({}, true)),
      address_(new QLabel), status_(new StatusLine), by_hand_(dialog_button("Use a &file…", "file")),
      open_(dialog_button({}, "open")) {
    setWindowTitle("Public data sets");
    resize_within_screen(*this, {800, 450});
    list_->setObjectName("sets");
    list_->setAccessibleName("Data sets");
    list_->setRootIsDecorated(false);
    list_->setHeaderLabels({"Data set", "Rows", "Classes", "Download"});
    list_->header()->setStretchLastSection(false);
    list_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list_->header()->resizeSection(download_section, fontMetrics().averageCharWidth() * 20);
    for (const PublicSet& set : sets_) {
        auto* item =
            new QTreeWidgetItem(list_, {qt(set.title), set.rows > 0 ? QLocale().toString(set.rows) : "–",
                                        QString::number(set.classes)});
        item->setSizeHint(0, {0, fontMetrics().height() + 8});
        for (int section = 1; section <= download_section; ++section) {
            item->setTextAlignment(section, Qt::AlignRight | Qt::AlignVCenter);
            list_->headerItem()->setTextAlignment(section, Qt::AlignRight | Qt::AlignVCenter);
        }
    }
    address_->setObjectName("address");
    address_->setWordWrap(true);
    address_->setOpenExternalLinks(true);
    address_->setTextInteractionFlags(Qt::TextBrowserInteraction);
    licence_->setObjectName("licence");
    description_->setMinimumHeight(2 * fontMetrics().height());
    description_->setAlignment(Qt::AlignTop);
    auto* details = new QFormLayout;
    details->addRow(description_);
    details->addRow("Credit", credit_);
    details->addRow("Licence", licence_);
    details->addRow("Address", address_);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(by_hand_, QDialogButtonBox::ActionRole);
    buttons->addButton(open_, QDialogButtonBox::AcceptRole);
    by_hand_->setToolTip(plain_tooltip("Open a copy that you fetched yourself from the address above."));
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    open_->setDefault(true);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(list_, 1);
    layout->addLayout(details);
    layout->addWidget(status_);
    layout->addWidget(buttons);

    connect(list_, &QTreeWidget::currentItemChanged, this, [this] { stop({}, false); });
    connect(buttons, &QDialogButtonBox::accepted, this, &CatalogueDialog::fetch);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::rejected, this, [this] { stop({}, false); });
    connect(by_hand_, &QPushButton::clicked, this,
            [this] { use_file(QFileDialog::getOpenFileName(this, "Choose the downloaded file")); });
    connect(status_, &StatusLine::stop_requested, this, [this] { stop("Stopped.", false); });
    connect(&runner_, &JobRunner::progressed, status_, &StatusLine::show_progress);
    connect(&runner_, &JobRunner::failed, this, [this](const QString& message) { stop(message, true); });
    list_->setCurrentItem(list_->topLevelItem(0));
}

CatalogueDialog::~CatalogueDialog() = default;

const PublicSet& CatalogueDialog::chosen() const {
    return sets_[std::max(0, list_->currentIndex().row())];
}

QString CatalogueDialog::cached_file(const PublicSet& set) const {
    return QDir(cache_).filePath(QUrl(qt(set.url)).fileName());
}

void CatalogueDialog::show_chosen() {
    for (int row = 0; row < std::ssize(sets_); ++row) {
        const QString size = QString("about %L1 MB").arg(sets_[row].megabytes);
        list_->topLevelItem(row)->setText(download_section,
                                          QFile::exists(cached_file(sets_[row])) ? "downloaded" : size);
    }
    const PublicSet& set = chosen();
    description_->setText(qt(set.description));
    credit_->setText(qt(set.credit));
    licence_->setText(qt(set.licence));
    address_->setText(QString("<a href=\"%1\">%1</a>").arg(qt(set.url).toHtmlEscaped()));
    open_->setText(QFile::exists(cached_file(set)) ? "&Open" : "&Download and open");
}

void CatalogueDialog::fetch() {
    const QString file = cached_file(chosen());
    if (QFile::exists(file)) {
        check(file);
        return;
    }
    set_working(true);
    status_->show_progress(0, "Connecting");
    download_ = std::make_unique<Download>(QUrl(qt(chosen().url)), file);
    connect(download_.get(), &Download::progressed, this, [this](qint64 bytes, qint64 total) {
        const double expected = total > 0 ? static_cast<double>(total) : chosen().megabytes * megabyte;
        status_->show_progress(static_cast<double>(bytes) / expected,
                               "Downloading: " + qt(format_bytes(static_cast<double>(bytes))));
    });
    connect(download_.get(), &Download::finished, this, [this, file](const QString& error) {
        download_.release()->deleteLater(); // It is still emitting.
        if (error.isEmpty()) {
            check(file);
        } else {
            stop(error + " You can fetch the file from the address above, on any computer, and then choose "
                         "Use a File.",
                 true);
        }
    });
}

void CatalogueDialog::use_file(const QString& path) {
    if (!path.isEmpty()) {
        check(path);
    }
}

// A download must be the whole set, and is deleted if not. The user's own file may hold a part, and stays.
void CatalogueDialog::check(const QString& path) {
    set_working(true);
    status_->show_progress(0, "Checking");
    runner_.start([this, path, set = chosen(), downloaded = path == cached_file(chosen())](Job& job) {
        const DataSource source{path.toStdString(), set.recipe};
        try {
            const auto table = read_table(source, job.progress);
            check_shape(set, *table, downloaded);
            job.deliver([this, source, table] {
                source_ = source;
                table_ = table;
                stop({}, false);
                accept();
            });
        } catch (const InputError& error) {
            if (!downloaded) {
                throw;
            }
            QFile::remove(path);
            throw InputError("The download was not as expected, and has been deleted. {}", error.what());
        }
    });
}

void CatalogueDialog::set_working(bool working) {
    for (QWidget* control : std::initializer_list<QWidget*>{list_, by_hand_, open_}) {
        control->setEnabled(!working);
    }
}

void CatalogueDialog::stop(const QString& message, bool error) {
    download_.reset();
    runner_.cancel();
    set_working(false);
    show_chosen();
    status_->show_message(message, error);
}

} // namespace tacet::ui
