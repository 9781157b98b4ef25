#include "data/samples/event_scores.h"

#include "support/json.h"
#include "support/statistics.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>

namespace tacet {
namespace {

// Returns the x in [0, most] at which `falling(x)` passes `level`.
double crossing_of(const auto& falling, double level, double most) {
    double low = 0;
    for (int halving = 0; halving < 50; ++halving) {
        const double middle = (low + most) / 2;
        (falling(middle) > level ? low : most) = middle;
    }
    return low;
}

// The sum of the terms 0 to `last` of a distribution, given the logarithm of the first and each ratio.
double lower_tail(int last, double log_term, const auto& ratio_after) {
    double sum = 0;
    for (int term = 0; term <= last; ++term) {
        sum += std::exp(log_term);
        log_term += std::log(ratio_after(term));
    }
    return sum;
}

std::string rate_text(double rate) {
    return fmt::format("{:.{}f}", rate, rate < 10 ? 1 : 0);
}

} // namespace

Range share_interval(int found, int events) {
    const auto end = [events](int last, double level) {
        const auto tail = [=](double share) {
            return lower_tail(last, events * std::log1p(-share),
                              [=](int term) { return (events - term) / (term + 1.0) * share / (1 - share); });
        };
        return crossing_of(tail, level, 1);
    };
    return {found > 0 ? end(found - 1, 0.975) : 0, found < events ? end(found, 0.025) : 1};
}

Range count_interval(int count) {
    const auto end = [](int last, double level) {
        const auto tail = [last](double mean) {
            return lower_tail(last, -mean, [mean](int term) { return mean / (term + 1); });
        };
        return crossing_of(tail, level, 2.0 * last + 10);
    };
    return {count > 0 ? end(count - 1, 0.975) : 0, end(count, 0.025)};
}

std::string EventScores::text(double hours) const {
    std::string words = fmt::format("{} of {} found", found, events);
    if (limit && events > 0) {
        const Range share = share_interval(found, events);
        words += fmt::format(" (95% interval {:.0f} to {:.0f}%)", std::floor(100 * share.minimum),
                             std::ceil(100 * share.maximum));
    }
    words += ", with " + counted(false_alarms, "false alarm");
    if (hours > 0) {
        const Range count = count_interval(false_alarms);
        words += fmt::format(" ({} an hour{})", rate_text(false_alarms / hours),
                             limit ? fmt::format("; {} to {}", rate_text(count.minimum / hours),
                                                 rate_text(count.maximum / hours))
                                   : "");
    }
    return words;
}

QJsonObject EventScores::json(double hours) const {
    const Range share = share_interval(found, events);
    const Range count = count_interval(false_alarms);
    const auto hourly = [hours](double value) {
        return hours > 0 ? QJsonValue(value / hours) : QJsonValue();
    };
    QJsonObject object{{"events", events},
                       {"found", found},
                       {"found_interval", QJsonArray{share.minimum, share.maximum}},
                       {"false_alarms", false_alarms},
                       {"false_alarms_per_hour", hourly(false_alarms)},
                       {"false_alarms_interval", QJsonArray{hourly(count.minimum), hourly(count.maximum)}},
                       {"delay_seconds", to_json(delay_seconds)},
                       {"longest_delay_seconds", to_json(longest_delay_seconds)}};
    if (limit) {
        object["false_alarms_limit"] = *limit;
    }
    if (curve) {
        object["curve"] = to_json(*curve);
    }
    return object;
}

EventCounter::EventCounter(const LabelTrack& track, int label, std::optional<double> longest_delay)
    : track_(&track), false_at_(track.answer_rows.size()) {
    // Slow data still gets two rows, and data with no known period gets a window.
    const std::int64_t near = track.row_seconds > 0
                                  ? std::max<std::int64_t>(std::llround(2 / track.row_seconds), 2)
                                  : track.window_rows;
    const auto place_at = [&track](const LabelTrack::Run& run, std::int64_t row) {
        const auto first = track.answer_rows.begin() + track.stretches[run.stretch].first;
        return static_cast<int>(std::lower_bound(first, first + track.stretches[run.stretch].count, row) -
                                track.answer_rows.begin());
    };
    for (const LabelTrack::Run& run : track.runs) {
        std::fill(false_at_.begin() + place_at(run, run.first), false_at_.begin() + place_at(run, run.end),
                  run.label >= 0);
        if (run.label == label) {
            Event event{place_at(run, run.first - near), place_at(run, run.end + near), 0, run.first};
            event.late_place = event.end_place;
            if (longest_delay && track.row_seconds > 0) {
                const std::int64_t late = run.first + std::llround(*longest_delay / track.row_seconds) + 1;
                event.late_place = std::min(event.end_place, place_at(run, late));
            }
            events_.push_back(event);
        }
    }
    for (const Event& event : events_) {
        std::fill(false_at_.begin() + event.first_place, false_at_.begin() + event.end_place, false);
    }
}

int EventCounter::finder(const Event& event, std::span<const int> alarms) {
    const auto alarm = std::ranges::lower_bound(alarms, event.first_place);
    return alarm != alarms.end() && *alarm < event.late_place ? *alarm : -1;
}

EventScores EventCounter::count(std::span<const int> alarms) const {
    EventScores scores{.events = static_cast<int>(events_.size())};
    std::vector<std::int64_t> delays;
    for (const Event& event : events_) {
        if (const int place = finder(event, alarms); place >= 0) {
            delays.push_back(std::max<std::int64_t>(track_->answer_rows[place] - event.first_row, 0));
        }
    }
    scores.found = static_cast<int>(delays.size());
    scores.false_alarms =
        static_cast<int>(std::ranges::count_if(alarms, [this](int place) { return is_false(place); }));
    if (!delays.empty() && track_->row_seconds > 0) {
        scores.delay_seconds = static_cast<double>(quantile(delays, 0.5)) * track_->row_seconds;
        scores.longest_delay_seconds = static_cast<double>(std::ranges::max(delays)) * track_->row_seconds;
    }
    return scores;
}

std::vector<int> winning_moments(const LabelTrack& track, std::span<const int> answers, int label) {
    std::vector<int> places;
    for (const Stretch stretch : track.stretches) {
        for (int place = stretch.first; place < stretch.first + stretch.count; ++place) {
            if (answers[place] == label && (place == stretch.first || answers[place - 1] != label)) {
                places.push_back(place);
            }
        }
    }
    return places;
}

double answered_hours(const LabelTrack& track) {
    std::int64_t rows = 0;
    for (const LabelTrack::Run& run : track.runs) {
        if (const Stretch stretch = track.stretches[run.stretch]; run.label >= 0 && stretch.count > 0) {
            rows += run.end - std::clamp(track.answer_rows[stretch.first], run.first, run.end);
        }
    }
    return static_cast<double>(rows) * track.row_seconds / 3600;
}

} // namespace tacet
