// Plays alarms over recorded scores with the device code, and finds the best of them.
#pragma once

#include "data/samples/event_scores.h"
#include "gating/decision/decision.h"

#include <cstdint>
#include <span>
#include <vector>

namespace tacet::gating {

// One class's lead at each answer of a replay. The track outlives it.
class Leads {
public:
    // `scores` holds one for each class of each answer.
    Leads(const LabelTrack& track, std::span<const int> answers, std::span<const std::int16_t> scores,
          int label, std::optional<double> longest_delay);

    const std::vector<std::int16_t>& values() const { return values_; }
    const EventCounter& counter() const { return counter_; }
    double hours() const { return hours_; }

    // Returns the places at which the alarm starts.
    std::vector<int> moments(const Alarm& alarm) const;
    EventScores count(const Alarm& alarm) const { return counter_.count(moments(alarm)); }

private:
    const LabelTrack* track_;
    EventCounter counter_;
    double hours_;
    std::vector<std::int16_t> values_;
};

// Returns `alarm` with its threshold lowered by that many nats.
Alarm more_sensitive(Alarm alarm, double sensitivity);

// About the share of the events of all `replays` that the alarm's best threshold finds, with `limit` false
// alarms an hour.
double merit_of(std::span<const Leads> replays, const Alarm& alarm, double limit);

// Returns the alarm that finds most events within the limit. `sample_seconds` is the time between two
// answers.
Alarm best_alarm(std::span<const Leads> replays, int label, double limit, double sample_seconds);

} // namespace tacet::gating
