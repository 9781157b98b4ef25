#include "live/board_bar.h"

#include "stream/recorder.h"

#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QIntValidator>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tacet::ui {
namespace {

constexpr const char* simulated_port = "Simulated board";
constexpr int most_ports = 4;

} // namespace

BoardBar::BoardBar(QWidget* parent)
    : QWidget(parent), port_row_(new QHBoxLayout), add_(new QPushButton("Add a port")), baud_(new QComboBox),
      connect_(new QPushButton), status_(plain_label()) {
    add_->setObjectName("add_port");
    add_->setToolTip(
        plain_tooltip("Read a further board at the same time. Leave a port empty to do without it."));
    baud_->setObjectName("baud");
    baud_->setEditable(true);
    baud_->setValidator(new QIntValidator(50, 12'000'000, baud_));
    baud_->addItems({"9600", "57600", "115200", "230400", "460800", "921600", "2000000"});
    baud_->setCurrentText(QSettings().value("live/baud", stream::usual_baud).toString());
    baud_->setAccessibleName("Baud rate");
    baud_->lineEdit()->setAccessibleName(baud_->accessibleName());
    connect_->setObjectName("connect");
    status_->setObjectName("board_status");
    status_->setWordWrap(true);
    add_->setAutoDefault(false);
    connect_->setAutoDefault(false);

    auto* row = new QHBoxLayout;
    row->addWidget(plain_label("Port"));
    row->addLayout(port_row_, 3);
    row->addWidget(add_);
    row->addSpacing(8);
    row->addWidget(plain_label("Baud"));
    row->addWidget(baud_);
    row->addWidget(connect_);
    row->addStretch(1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(row);
    column->addWidget(status_);

    add_port();
    list_ports();
    const QString last = QSettings().value("live/port").toString();
    ports_[0]->setCurrentText(listed_.contains(last) ? last : ports_[0]->itemText(0));
    show_state("Not connected.");

    poll_.setInterval(33);
    listing_.start(2000);
    connect(&poll_, &QTimer::timeout, this, &BoardBar::poll);
    connect(&listing_, &QTimer::timeout, this, [this] {
        if (isVisible() && boards_.empty()) {
            list_ports();
        }
    });
    connect(add_, &QPushButton::clicked, this, [this] {
        add_port();
        ports_.back()->setFocus();
    });
    connect(connect_, &QPushButton::clicked, this,
            [this] { boards_.empty() ? connect_boards() : disconnect_boards(); });
    connect(&loader_, &JobRunner::failed, this, &BoardBar::show_state);
}

void BoardBar::set_simulation(MakePlayback make, bool labelled) {
    make_playback_ = std::move(make);
    labelled_ = labelled;
}

void BoardBar::add_port() {
    auto* port = ports_.emplace_back(new QComboBox);
    port->setObjectName(QString("port%1").arg(ports_.size()));
    port->setAccessibleName("Port");
    port->setEditable(true);
    port->lineEdit()->setAccessibleName(port->accessibleName());
    port->setCompleter(nullptr);
    port->setInsertPolicy(QComboBox::NoInsert);
    port->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    port->setMinimumContentsLength(ports_.size() == 1 ? 14 : 8);
    port->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    port->addItems(listed_);
    port->setCurrentIndex(-1);
    port_row_->addWidget(port);
    add_->setVisible(std::ssize(ports_) < most_ports);
    connect(port->lineEdit(), &QLineEdit::returnPressed, this, &BoardBar::connect_boards);
}

// Ports that describe themselves are boards, and come before the simulated one. The others are mostly empty
// sockets.
void BoardBar::list_ports() {
    std::vector<stream::PortInfo> found = stream::serial_ports();
    found.insert(std::ranges::find(found, "", &stream::PortInfo::description),
                 {simulated_port, "It plays a recording."});
    QStringList names;
    for (const stream::PortInfo& port : found) {
        names.append(qt(port.path));
    }
    if (std::exchange(listed_, names) == names) {
        return;
    }
    for (QComboBox* port : ports_) {
        const QString chosen = port->currentText();
        port->clear();
        for (const stream::PortInfo& info : found) {
            port->addItem(qt(info.path));
            port->setItemData(port->count() - 1, plain_tooltip(qt(info.description)), Qt::ToolTipRole);
        }
        port->setCurrentText(chosen);
    }
}

void BoardBar::connect_boards() {
    // Only one reader can hold a port.
    for (QWidget* widget : QApplication::allWidgets()) {
        if (auto* bar = qobject_cast<BoardBar*>(widget)) {
            bar->disconnect_boards();
        }
    }
    if (ports_[0]->currentText() == simulated_port) {
        status_->setText("Loading the recording…");
        loader_.start([this, make = make_playback_](Job& job) {
            job.deliver([this, playback = make(job.progress)] {
                playback_ = playback;
                std::vector<std::unique_ptr<stream::Board>> boards;
                boards.push_back(std::make_unique<stream::Board>(
                    "the simulated board", std::make_unique<stream::SimulatedBoard>(playback, labelled_)));
                start(std::move(boards));
            });
        });
        return;
    }
    try {
        std::vector<std::unique_ptr<stream::Board>> boards;
        for (const QComboBox* port : ports_) {
            if (const std::string path = port->currentText().trimmed().toStdString(); !path.empty()) {
                boards.push_back(std::make_unique<stream::Board>(
                    path, stream::open_bytes(path, baud_->currentText().toInt())));
            }
        }
        if (boards.empty()) {
            throw InputError("Choose a port.");
        }
        QSettings().setValue("live/port", ports_[0]->currentText());
        QSettings().setValue("live/baud", baud_->currentText());
        start(std::move(boards));
    } catch (const InputError& error) {
        show_state(error.what());
    }
}

void BoardBar::start(std::vector<std::unique_ptr<stream::Board>> boards) {
    boards_ = std::move(boards);
    recent_.assign(boards_.size(), {});
    poll_.start();
    show_state("Waiting for rows.");
    emit connected();
}

void BoardBar::disconnect_boards() {
    loader_.cancel();
    if (!boards_.empty()) {
        emit disconnecting();
    }
    poll_.stop();
    boards_.clear();
    playback_ = nullptr;
    show_state("Not connected.");
    emit polled();
}

void BoardBar::show_state(const QString& status) {
    const bool idle = boards_.empty();
    for (QComboBox* port : ports_) {
        port->setEnabled(idle);
    }
    add_->setEnabled(idle);
    baud_->setEnabled(idle);
    connect_->setText(idle ? "Connect" : "Disconnect");
    status_->setText(status);
}

void BoardBar::poll() {
    QStringList statuses;
    for (std::size_t index = 0; index < boards_.size(); ++index) {
        stream::Board& board = *boards_[index];
        if (const std::optional<stream::Batch> batch = board.poll()) {
            remember(index, batch->rows);
            emit arrived(index, *batch);
        }
        statuses.append(qt((boards_.size() > 1 ? board.port() + ": "
                            : playback_        ? "Simulated: "
                                               : "") +
                           board.status() + "."));
    }
    status_->setText(statuses.join("  "));
    emit polled();
    if (!boards_.empty() && std::ranges::all_of(boards_, &stream::Board::ended)) {
        disconnect_boards();
        status_->setText(statuses.join("  "));
    }
}

double BoardBar::row_seconds(std::size_t board) const {
    constexpr double usual_row_seconds = 0.02;
    return boards_[board]->clock().row_seconds(true).value_or(usual_row_seconds);
}

double BoardBar::shown_seconds() const {
    constexpr double fewest_rows = 100;
    return std::max(10.0, boards_.empty() ? 0 : std::round(fewest_rows * row_seconds(0)));
}

void BoardBar::remember(std::size_t board, const Sheet& rows) {
    constexpr double most_rows = 50'000;
    const auto kept =
        static_cast<std::ptrdiff_t>(std::min(most_rows, 1.1 * shown_seconds() / row_seconds(board)));
    if (rows.rows() == 0) {
        return;
    }
    recent_[board].resize(std::min<std::size_t>(rows.columns.size(), 2 * SignalView::most_signals));
    for (std::size_t column = 0; column < recent_[board].size(); ++column) {
        std::deque<float>& values = recent_[board][column];
        values.insert(values.end(), rows.columns[column].cells.begin(), rows.columns[column].cells.end());
        values.erase(values.begin(), values.end() - std::min(kept, std::ssize(values)));
    }
}

std::vector<SignalView::Signal> BoardBar::recent_signals() const {
    std::vector<SignalView::Signal> found;
    for (std::size_t board = 0; board < boards_.size(); ++board) {
        const std::string prefix = boards_.size() > 1 ? stream::board_name(board, boards_.size()) + '_' : "";
        for (const int column : boards_[board]->channels()) {
            if (column < std::ssize(recent_[board])) {
                const std::deque<float>& values = recent_[board][column];
                found.push_back({prefix + boards_[board]->columns()[column],
                                 {values.begin(), values.end()},
                                 -row_seconds(board) * (static_cast<double>(values.size()) - 1),
                                 row_seconds(board)});
            }
        }
    }
    return found;
}

} // namespace tacet::ui
