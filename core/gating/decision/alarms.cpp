#include "gating/decision/alarms.h"

#include <algorithm>
#include <cmath>

namespace tacet::gating {
namespace {

constexpr int threshold_step = score_of_a_nat / 4;

struct SweepPoint {
    int threshold = 0;
    double found = 0;        // This is a share of the events.
    double false_alarms = 0; // This is the most at this threshold or any higher one.
};

double hours_of(std::span<const Leads> replays) {
    double hours = 0;
    for (const Leads& leads : replays) {
        hours += leads.hours();
    }
    return hours;
}

// Lowers the threshold from above the highest lead, until there are more than `most_false` false alarms. A
// threshold so low that the alarm never ends has few false alarms again, and must not pass for a good one.
std::vector<SweepPoint> sweep_thresholds(std::span<const Leads> replays, Alarm alarm, double most_false) {
    constexpr int highest = 24 * score_of_a_nat;
    constexpr int lowest = -6 * score_of_a_nat;
    int top = lowest;
    for (const Leads& leads : replays) {
        top = leads.values().empty() ? top : std::max<int>(top, std::ranges::max(leads.values()));
    }
    std::vector<SweepPoint> points;
    double false_so_far = 0;
    for (alarm.threshold = (std::min(top, highest) / threshold_step + 1) * threshold_step;
         alarm.threshold >= lowest && false_so_far <= most_false; alarm.threshold -= threshold_step) {
        EventScores sum;
        for (const Leads& leads : replays) {
            const EventScores scores = leads.count(alarm);
            sum.events += scores.events;
            sum.found += scores.found;
            sum.false_alarms += scores.false_alarms;
        }
        false_so_far = std::max<double>(false_so_far, sum.false_alarms);
        points.push_back({alarm.threshold, sum.found / std::max(1.0, 1.0 * sum.events), false_so_far});
    }
    return points;
}

// The most that is found with that many false alarms, read off the line between two thresholds.
double found_within(std::span<const SweepPoint> points, double allowed) {
    double best = 0;
    double spent = 0;
    for (const SweepPoint& point : points) {
        if (point.false_alarms > allowed) {
            return best +
                   std::max(point.found - best, 0.0) * (allowed - spent) / (point.false_alarms - spent);
        }
        best = std::max(best, point.found);
        spent = point.false_alarms;
    }
    return best;
}

// A handful of false alarms is a noisy count, so each threshold takes the mean over those within a nat.
std::vector<SweepPoint> smoothed(const std::vector<SweepPoint>& points) {
    constexpr int reach = score_of_a_nat / threshold_step;
    std::vector<SweepPoint> result;
    for (int at = 0; at < std::ssize(points); ++at) {
        SweepPoint& mean = result.emplace_back(points[at].threshold);
        for (int offset = 1 - reach; offset < reach; ++offset) {
            const SweepPoint& near = points[std::clamp<int>(at + offset, 0, std::ssize(points) - 1)];
            const double weight = (reach - std::abs(offset)) / (1.0 * reach * reach);
            mean.found += weight * near.found;
            mean.false_alarms += weight * near.false_alarms;
        }
    }
    return result;
}

int best_threshold(std::span<const Leads> replays, const Alarm& alarm, double limit) {
    const double allowed = limit * hours_of(replays);
    std::vector<SweepPoint> points = smoothed(sweep_thresholds(replays, alarm, 4 * allowed + 20));
    const int highest = points.front().threshold;
    std::erase_if(points, [allowed](const SweepPoint& point) { return point.false_alarms > allowed; });
    if (points.empty()) {
        return highest;
    }
    // Of the thresholds that find as much, the middle one leaves room on both sides.
    const double most = std::ranges::max(points, {}, &SweepPoint::found).found;
    std::erase_if(points, [most](const SweepPoint& point) { return point.found < most - 0.005; });
    return points[points.size() / 2].threshold;
}

} // namespace

Leads::Leads(const LabelTrack& track, std::span<const int> answers, std::span<const std::int16_t> scores,
             int label, std::optional<double> longest_delay)
    : track_(&track), counter_(track, label, longest_delay), hours_(answered_hours(track)) {
    const std::size_t classes = answers.empty() ? 0 : scores.size() / answers.size();
    for (std::size_t place = 0; place < answers.size(); ++place) {
        const auto own = scores.subspan(place * classes, classes);
        // A centre that hears no device answers unknown, with every score 0.
        const bool deaf =
            answers[place] < 0 && std::ranges::all_of(own, [](int score) { return score == 0; });
        values_.push_back(deaf ? std::int16_t{TACET_DECISION_NO_LEAD}
                               : tacet_alarm_lead(own.data(), static_cast<std::uint16_t>(classes),
                                                  static_cast<std::uint16_t>(label)));
    }
}

std::vector<int> Leads::moments(const Alarm& alarm) const {
    const tacet_alarm rule = alarm.descriptor();
    std::vector<int> places;
    for (const Stretch stretch : track_->stretches) {
        tacet_alarm_state state{};
        for (int place = stretch.first; place < stretch.first + stretch.count; ++place) {
            if (tacet_alarm_step(&rule, &state, values_[place]) != 0) {
                places.push_back(place);
            }
        }
    }
    return places;
}

Alarm more_sensitive(Alarm alarm, double sensitivity) {
    alarm.threshold = std::clamp(
        alarm.threshold - static_cast<int>(std::lround(sensitivity * score_of_a_nat)), -32'767, 32'767);
    return alarm;
}

double merit_of(std::span<const Leads> replays, const Alarm& alarm, double limit) {
    // The mean over half and twice the limit is steadier than the figure at the limit alone.
    const double allowed = std::max(limit * hours_of(replays), 0.5);
    const std::vector<SweepPoint> points = sweep_thresholds(replays, alarm, 2 * allowed);
    return (found_within(points, allowed / 2) + found_within(points, allowed) +
            found_within(points, 2 * allowed)) /
           3;
}

Alarm best_alarm(std::span<const Leads> replays, int label, double limit, double sample_seconds) {
    Alarm best{.label = label};
    double events = 1;
    for (const Leads& leads : replays) {
        events += static_cast<double>(leads.counter().events().size());
    }
    // The plainest alarm stays unless another gains more than about one event's worth of luck.
    const double margin = std::max(0.01, 1 / events);
    double best_merit = merit_of(replays, best, limit);
    const auto consider = [&](int Alarm::* member, int value) {
        Alarm other = best;
        other.*member = value;
        if (const double merit = merit_of(replays, other, limit); merit > best_merit + margin) {
            best = other;
            best_merit = merit;
        }
    };
    for (const int samples : {2, 3, 4, 6, 8, 12}) {
        consider(&Alarm::samples, samples);
    }
    for (const int release : {4 * score_of_a_nat, score_of_a_nat, score_of_a_nat / 2}) {
        consider(&Alarm::release, release);
    }
    for (const double seconds : {3, 10}) {
        consider(&Alarm::quiet, static_cast<int>(std::min(std::ceil(seconds / sample_seconds), 65'535.0)));
    }
    best.threshold = best_threshold(replays, best, limit);
    return best;
}

} // namespace tacet::gating
