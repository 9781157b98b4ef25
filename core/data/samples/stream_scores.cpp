#include "data/samples/stream_scores.h"

#include "data/read/sheet.h"
#include "support/json.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tacet {
namespace {

// Calls `visit(place, first, end)` for each answer that stands for some rows of the run, with those rows.
void for_each_standing(const LabelTrack& track, const LabelTrack::Run& run, const auto& visit) {
    const Stretch stretch = track.stretches[run.stretch];
    const auto rows = std::span(track.answer_rows).subspan(stretch.first, stretch.count);
    const auto later = static_cast<int>(std::ranges::upper_bound(rows, run.first) - rows.begin());
    for (int at = std::max(later - 1, 0); at < stretch.count && rows[at] < run.end; ++at) {
        visit(stretch.first + at, std::max(rows[at], run.first),
              at + 1 < stretch.count ? std::min(rows[at + 1], run.end) : run.end);
    }
}

void score_changes(const LabelTrack& track, std::span<const int> answers, StreamScores& scores) {
    std::vector<std::int64_t> delays;
    LabelTrack::Run previous;
    for (const LabelTrack::Run& run : track.runs) {
        if (run.label < 0) {
            continue;
        }
        const LabelTrack::Run before = std::exchange(previous, run);
        const Stretch stretch = track.stretches[run.stretch];
        if (before.label < 0 || before.stretch != run.stretch || before.label == run.label ||
            stretch.count == 0 || run.first < track.answer_rows[stretch.first]) {
            continue;
        }
        ++scores.changes;
        bool noticed = false;
        for_each_standing(track, run, [&](int place, std::int64_t first, std::int64_t) {
            if (answers[place] == run.label && !std::exchange(noticed, true)) {
                delays.push_back(first - run.first);
            }
        });
    }
    std::ranges::sort(delays);
    scores.noticed = static_cast<int>(delays.size());
    if (!delays.empty()) {
        scores.delay_rows =
            static_cast<double>(delays[(delays.size() - 1) / 2] + delays[delays.size() / 2]) / 2;
    }
}

std::string span_of_hours(double hours) {
    return hours < 1 ? fmt::format("{:.2g} minutes", 60 * hours) : fmt::format("{:.1f} hours", hours);
}

} // namespace

double time_accuracy(const LabelTrack& track, std::span<const int> answers) {
    std::int64_t right = 0;
    std::int64_t all = 0;
    for (const LabelTrack::Run& run : track.runs) {
        if (run.label >= 0) {
            for_each_standing(track, run, [&](int place, std::int64_t first, std::int64_t end) {
                all += end - first;
                right += answers[place] == run.label ? end - first : 0;
            });
        }
    }
    return static_cast<double>(right) / static_cast<double>(std::max<std::int64_t>(all, 1));
}

StreamScores score_stream(const LabelTrack& track, std::span<const int> answers,
                          const std::vector<std::string>& classes) {
    StreamScores scores{
        .row_seconds = track.row_seconds, .hours = answered_hours(track), .has_gaps = track.has_gaps};
    score_changes(track, answers, scores);
    std::vector<double> rows(classes.size());
    for (const LabelTrack::Run& run : track.runs) {
        if (run.label >= 0) {
            rows.resize(std::max<std::size_t>(rows.size(), run.label + 1)); // New data may have more classes.
            for_each_standing(track, run, [&](int, std::int64_t first, std::int64_t end) {
                rows[run.label] += static_cast<double>(end - first);
            });
        }
    }
    const double total = std::reduce(rows.begin(), rows.end());
    if (total == 0) {
        return scores;
    }
    scores.time_accuracy = time_accuracy(track, answers);
    scores.time_majority = std::ranges::max(rows) / total;
    for (int label = 0; label < std::ssize(classes); ++label) {
        if (2 * rows[label] * static_cast<double>(classes.size()) < total) {
            EventScores events = EventCounter(track, label).count(winning_moments(track, answers, label));
            events.name = classes[label];
            if (events.events + events.false_alarms > 0) {
                scores.rare.push_back(std::move(events));
            }
        }
    }
    return scores;
}

std::optional<StreamScores> score_stream(const Dataset& data, std::span<const int> samples,
                                         std::span<const int> answers) {
    if (!data.clocked || samples.empty()) {
        return std::nullopt;
    }
    std::vector<int> played;
    std::vector<int> given;
    std::vector<Stretch> stretches = data.stretches(samples);
    for (Stretch& stretch : stretches) {
        const int first = std::exchange(stretch.first, static_cast<int>(played.size()));
        for (int sample = first; sample < first + stretch.count; ++sample) {
            played.push_back(sample);
            given.push_back(answers[sample]);
        }
    }
    return score_stream(label_track(data, played, stretches), given, data.classes);
}

StreamScores score_stream(const Replay& replay, const InputSpec& input,
                          const std::vector<std::string>& classes) {
    LabelTrack track(input, input.row_seconds);
    std::vector<int> given;
    for (const Stretch stretch : replay.stretches) {
        track.begin_stretch();
        for (int place = stretch.first; place < stretch.first + stretch.count; ++place) {
            track.add_answer();
            track.add_rows(replay.labels[place], input.window_stride);
            given.push_back(replay.answers[place]);
        }
    }
    return score_stream(track, given, classes);
}

double StreamScores::criterion() const {
    const double recorded = time_accuracy.value_or(0);
    return event_merit.value_or((recorded + shuffled_time_accuracy.value_or(recorded)) / 2);
}

std::optional<double> StreamScores::notable_shuffled(double accuracy) const {
    const std::optional<double> shuffled = leads() ? shuffled_time_accuracy : shuffled_accuracy;
    const double recorded = leads() ? time_accuracy.value_or(0) : accuracy;
    return shuffled && *shuffled <= recorded - 0.02 ? shuffled : std::nullopt;
}

EventScores StreamScores::all_events() const {
    const bool tuned =
        std::ranges::any_of(rare, [](const EventScores& each) { return each.limit.has_value(); });
    EventScores sum;
    for (const EventScores& each : rare) {
        if (each.limit.has_value() == tuned) {
            sum.name += (sum.name.empty() ? "" : ", ") + each.name;
            sum.events += each.events;
            sum.found += each.found;
            sum.false_alarms += each.false_alarms;
            sum.limit = tuned ? std::optional(sum.limit.value_or(0) + each.limit.value_or(0)) : std::nullopt;
        }
    }
    return sum;
}

std::map<std::string, double> StreamScores::figures() const {
    std::map<std::string, double> values;
    if (time_accuracy) {
        values["time_accuracy"] = *time_accuracy;
    }
    if (shuffled_time_accuracy) {
        values["shuffled_time_accuracy"] = *shuffled_time_accuracy;
    }
    const EventScores sum = all_events();
    if (sum.events > 0) {
        values["events_found"] = 1.0 * sum.found / sum.events;
    }
    if (!rare.empty() && hours > 0) {
        values["false_alarms_per_hour"] = sum.false_alarms / hours;
    }
    return values;
}

std::string StreamScores::text() const {
    std::string lines;
    if (time_accuracy) {
        lines = fmt::format("The standing answer is right {:.1f}% of the time", 100 * *time_accuracy);
        if (shuffled_time_accuracy && *shuffled_time_accuracy <= *time_accuracy - 0.02) {
            lines +=
                fmt::format(", or {:.1f}% with the classes in shuffled order", 100 * *shuffled_time_accuracy);
        }
        lines += fmt::format(". The commonest class lasts {:.1f}% of it.\n", 100 * time_majority.value_or(0));
    }
    if (changes > 0) {
        lines += fmt::format("Changes of class: {} of {} noticed", noticed, changes);
        if (noticed > 0) {
            lines += row_seconds > 0 ? fmt::format(", after a median of {:.3g} s", delay_rows * row_seconds)
                                     : fmt::format(", after a median of {} rows", delay_rows);
        }
        lines += ".\n";
    }
    for (const EventScores& event : rare) {
        lines += fmt::format("{} \"{}\": {}.\n", event.limit ? "Alarms for" : "Events of",
                             excerpt(event.name), event.text(hours));
        if (event.limit && event.delay_seconds && event.longest_delay_seconds) {
            lines +=
                fmt::format("  An alarm comes {:.3g} s into its event at the median, and {:.3g} s at most.\n",
                            *event.delay_seconds, *event.longest_delay_seconds);
        }
        if (const double least = count_interval(0).maximum;
            event.limit && hours * *event.limit < least && hours > 0) {
            lines += fmt::format(
                "  These {} are too few to show a rate of {:g} an hour: even with no false alarm, "
                "they show only that it is under {:.3g}.\n",
                span_of_hours(hours), *event.limit, least / hours);
        }
    }
    return lines;
}

void StreamScores::add_to(QJsonObject& json) const {
    for (const auto& [key, value] : {std::pair{"time_accuracy", time_accuracy},
                                     {"time_majority_accuracy", time_majority},
                                     {"shuffled_accuracy", shuffled_accuracy},
                                     {"shuffled_time_accuracy", shuffled_time_accuracy}}) {
        if (value) {
            json[key] = *value;
        }
    }
    json["class_changes"] = changes;
    json["changes_noticed"] = noticed;
    json["delay_rows"] = noticed > 0 ? QJsonValue(delay_rows) : QJsonValue();
    json["delay_seconds"] =
        noticed > 0 && row_seconds > 0 ? QJsonValue(delay_rows * row_seconds) : QJsonValue();
    json["hours"] = row_seconds > 0 ? QJsonValue(hours) : QJsonValue();
    QJsonObject events;
    for (const EventScores& event : rare) {
        events.insert(QString::fromStdString(event.name), event.json(hours));
    }
    json["events"] = events;
}

} // namespace tacet
