// Events and alarms. An event is an unbroken run of rows of one class. An alarm is one moment: it is true if
// it comes within two seconds of an event, and false otherwise.
#pragma once

#include "data/samples/label_track.h"

#include <QJsonObject>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tacet {

// The figures of one alarm at one sensitivity.
struct OperatingPoint {
    double sensitivity = 0;
    int found = 0;
    int false_alarms = 0;

    void members(auto&& visit) {
        visit("sensitivity", sensitivity);
        visit("found", found);
        visit("false_alarms", false_alarms);
    }
};

struct EventScores {
    std::string name;
    int events = 0;
    int found = 0;
    int false_alarms = 0;

    // From an event's start to its first alarm: the median and the longest. They need a known period.
    std::optional<double> delay_seconds;
    std::optional<double> longest_delay_seconds;

    // Only a class with a tuned alarm has these. For any other, an alarm is the moment that the class wins.
    std::optional<double> limit; // The alarm was set for this many false ones an hour.
    std::optional<std::vector<OperatingPoint>> curve;

    // Without a full stop: 95 of 100 found (89 to 98%), with 3 false alarms (4.1 an hour, 0.8 to 12).
    std::string text(double hours) const;
    QJsonObject json(double hours) const;

    void members(auto&& visit) {
        visit("name", name);
        visit("events", events);
        visit("found", found);
        visit("false_alarms", false_alarms);
        visit("delay_seconds", delay_seconds);
        visit("longest_delay_seconds", longest_delay_seconds);
        visit("limit", limit);
        visit("curve", curve);
    }
};

// Exact 95% intervals, which hold for few events too: Clopper and Pearson's for a share, Garwood's for a
// count.
Range share_interval(int found, int events);
Range count_interval(int count);

// Matches the alarms of one class with its events. The track outlives it.
class EventCounter {
public:
    struct Event {
        int first_place = 0; // An alarm from this answer on, and before `end_place`, is true.
        int end_place = 0;
        int late_place = 0; // An alarm from here on is too late to find the event.
        std::int64_t first_row = 0;
    };

    // An event is found only by an alarm within `longest_delay` seconds of its start.
    EventCounter(const LabelTrack& track, int label, std::optional<double> longest_delay = {});

    const std::vector<Event>& events() const { return events_; }

    // An alarm that is near no event, but comes on an unlabelled row, is neither true nor false.
    bool is_false(int place) const { return false_at_[place]; }

    // `alarms` are the places of the answers at which they start, ascending. Returns -1 for a missed event.
    static int finder(const Event& event, std::span<const int> alarms);
    EventScores count(std::span<const int> alarms) const;

private:
    const LabelTrack* track_;
    std::vector<Event> events_;
    std::vector<bool> false_at_;
};

// Returns the places at which the answer becomes `label`.
std::vector<int> winning_moments(const LabelTrack& track, std::span<const int> answers, int label);

// The length of the labelled rows for which an answer stands, or 0 if the period is unknown.
double answered_hours(const LabelTrack& track);

} // namespace tacet
