#pragma once

#include "experiment/experiment.h"
#include "live/answer_view.h"
#include "live/signal_view.h"
#include "stream/watcher.h"

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace tacet::ui {

// What a model has done since it began to watch: the last few seconds in detail, and the rest as sums.
class WatchLog {
public:
    // The classifier is that of the run. Both must outlive it.
    WatchLog(const Run& run, const stream::Classifier& classifier);

    // Times are steady_seconds(). The messages of `flashed` devices do not show which sensors ran.
    void add(const stream::Watched& watched, double now, double kept_seconds, bool flashed);

    std::int64_t samples() const { return samples_; }
    AnswerView::Answer answer(double now) const;
    std::vector<SignalView::Band> bands(double now) const;
    std::string figures() const; // These are whole lines on accuracy, messages, faults and the battery.

private:
    struct Moment {
        double seconds = 0;
        int label = -1;
        int truth = -1;
        bool alarm = false;
        std::vector<bool> lit; // Each of `lamps_` has one.
    };

    // A band that shows when a device sends, or with a sensor when that runs.
    struct Lamp {
        int device = 0;
        int sensor = -1;
        QString name;
    };

    void add_usage(const gating::Trace& trace);
    gating::Usage usage() const;

    const Run& run_;
    const stream::Classifier& classifier_;
    std::vector<Lamp> lamps_;
    std::deque<Moment> moments_;
    AnswerView::Answer answer_;
    std::string alarm_;
    double alarm_seconds_ = 0;
    std::vector<std::string> troubled_; // The centre does without these devices now.
    bool flashed_ = false;
    std::int64_t samples_ = 0;
    std::int64_t labelled_ = 0;
    std::int64_t right_ = 0;
    std::int64_t alarms_ = 0;
    gating::Trace stretch_; // It has what usage needs of the latest samples,
    gating::Usage earlier_; // and this is the mean over those before.
    double earlier_samples_ = 0;
};

} // namespace tacet::ui
