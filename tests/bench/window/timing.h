// Clocks for the benchmarks that drive the window.
#pragma once

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QTimer>

#include <algorithm>
#include <functional>

namespace tacet::testing {

inline double milliseconds(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

// The longest time for which a 1 ms timer could not fire.
class StallMeter {
public:
    StallMeter() {
        QObject::connect(&tick_, &QTimer::timeout, [this] {
            longest_ = std::max(longest_, milliseconds(since_tick_));
            since_tick_.start();
        });
        since_tick_.start();
        tick_.start(1);
    }

    double longest() const { return longest_; }

private:
    QTimer tick_;
    QElapsedTimer since_tick_;
    double longest_ = 0;
};

// Unlike QTest's waits, a real event loop does not sleep between events.
inline void run_until(const std::function<bool()>& done) {
    while (!done()) {
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
}

} // namespace tacet::testing
