// What the accuracy of windows does not say about a stream: how much of the time the answer is right, how
// soon a change of class is noticed, and how many events are found at the price of how many false alarms.
#pragma once

#include "data/samples/dataset.h"
#include "data/samples/event_scores.h"
#include "data/samples/label_track.h"

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tacet {

struct StreamScores {
    int changes = 0;        // How often the class changed within a stretch.
    int noticed = 0;        // The changes that got the right answer before the class changed again.
    double delay_rows = 0;  // The median, over those, from the first row of the class to that answer.
    double row_seconds = 0; // This and the next are 0 if the sampling period is unknown.
    double hours = 0;       // The length of the labelled rows.

    // The classes with a tuned alarm, and those with under half of an equal share of the rows.
    std::vector<EventScores> rare;

    // The share of labelled rows for which the answer then standing is right, and the commonest class's share
    // of those rows. Runs of formats 1 and 2 have neither.
    std::optional<double> time_accuracy;
    std::optional<double> time_majority;
    std::optional<bool> has_gaps; // Some rows are in no window.

    // With the stretches of one class in random order. Only a model with memory has these.
    std::optional<double> shuffled_accuracy;
    std::optional<double> shuffled_time_accuracy;

    // With tuned alarms: about the share of events that can be found within their limits, from 0 to 1.
    std::optional<double> event_merit;

    // The one number that ranks designs, from 0 to 1: `event_merit`, or else the time accuracy's mean over
    // both orders.
    double criterion() const;

    // Whether headlines give the time accuracy in place of that of the windows.
    bool leads() const { return time_accuracy && has_gaps.value_or(false); }

    // Returns the shuffled figure that goes with the headline, if it is two points lower or more. `accuracy`
    // is that of the windows.
    std::optional<double> notable_shuffled(double accuracy) const;

    // The sum over the tuned alarms, or without any over the rare classes. It has a `limit` if they are
    // tuned.
    EventScores all_events() const;

    // Those that it has of time_accuracy, shuffled_time_accuracy, events_found and false_alarms_per_hour.
    std::map<std::string, double> figures() const;

    // Whole lines.
    std::string text() const;

    // Adds the accuracies above, class_changes, changes_noticed, delay_rows, delay_seconds, hours and events.
    void add_to(QJsonObject& json) const;

    void members(auto&& visit) {
        visit("changes", changes);
        visit("noticed", noticed);
        visit("delay_rows", delay_rows);
        visit("row_seconds", row_seconds);
        visit("hours", hours);
        visit("rare", rare);
        visit("time_accuracy", time_accuracy);
        visit("time_majority", time_majority);
        visit("has_gaps", has_gaps);
        visit("shuffled_accuracy", shuffled_accuracy);
        visit("shuffled_time_accuracy", shuffled_time_accuracy);
        visit("event_merit", event_merit);
    }
};

// `answers` has an entry for each answer of the track; -1 is unknown, and so wrong.
double time_accuracy(const LabelTrack& track, std::span<const int> answers);
StreamScores score_stream(const LabelTrack& track, std::span<const int> answers,
                          const std::vector<std::string>& classes);

// For the stretches of `samples`, or nothing if the data is not clocked. `answers` is indexed by sample
// number.
std::optional<StreamScores> score_stream(const Dataset& data, std::span<const int> samples,
                                         std::span<const int> answers);

// For a caller that knows the labels of its samples only, so that each stands for one stride of rows.
struct Replay {
    std::span<const int> labels;
    std::span<const int> ages;
    std::span<const int> answers;
    std::span<const Stretch> stretches;
};
StreamScores score_stream(const Replay& replay, const InputSpec& input,
                          const std::vector<std::string>& classes);

} // namespace tacet
