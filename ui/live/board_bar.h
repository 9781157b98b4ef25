#pragma once

#include "common/job_runner.h"
#include "live/signal_view.h"
#include "stream/board.h"
#include "stream/simulated_board.h"

#include <QTimer>
#include <QWidget>

#include <deque>
#include <functional>
#include <memory>
#include <vector>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QPushButton;

namespace tacet::ui {

// Chooses ports, connects to their boards, and reads them thirty times a second.
class BoardBar : public QWidget {
    Q_OBJECT

public:
    using MakePlayback = std::function<std::shared_ptr<const stream::Playback>(const Progress&)>;

    explicit BoardBar(QWidget* parent = nullptr);

    // `make` is called off the UI thread when the simulated board is connected. It may throw InputError.
    void set_simulation(MakePlayback make, bool labelled);

    const std::vector<std::unique_ptr<stream::Board>>& boards() const { return boards_; }
    const stream::Playback* playback() const { return playback_.get(); } // It is null for real boards.
    void disconnect_boards();
    void poll();

    // The latest rows of every channel, on an axis of seconds that ends at 0.
    std::vector<SignalView::Signal> recent_signals() const;
    double shown_seconds() const;
    double row_seconds(std::size_t board) const; // It is a guess until the rate is known.

signals:
    void connected();
    void disconnecting(); // The boards are still there.
    void arrived(std::size_t board, const tacet::stream::Batch& batch);
    void polled();

private:
    void add_port();
    void list_ports();
    void connect_boards();
    void start(std::vector<std::unique_ptr<stream::Board>> boards);
    void remember(std::size_t board, const Sheet& rows);
    void show_state(const QString& status);

    QHBoxLayout* port_row_;
    std::vector<QComboBox*> ports_;
    QPushButton* add_;
    QComboBox* baud_;
    QPushButton* connect_;
    QLabel* status_;
    QTimer poll_;
    QTimer listing_;
    QStringList listed_;
    MakePlayback make_playback_;
    bool labelled_ = false;
    std::shared_ptr<const stream::Playback> playback_;
    std::vector<std::unique_ptr<stream::Board>> boards_;
    std::vector<std::vector<std::deque<float>>> recent_; // It is indexed by board and column.
    JobRunner loader_;
};

} // namespace tacet::ui
