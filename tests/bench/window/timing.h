// Clocks for the benchmarks that drive the window.
#pragma once

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QTimer>

#include <algorithm>
#include <functional>
#include <sys/resource.h>

namespace tacet::testing {

inline double milliseconds(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

// This counts the program itself and the commands that it has waited for.
inline double processor_seconds() {
    double seconds = 0;
    for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(who, &usage);
        for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
            seconds += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
        }
    }
    return seconds;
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
