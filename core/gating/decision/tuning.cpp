#include "gating/decision/tuning.h"

#include "data/read/sheet.h"
#include "gating/decision/alarms.h"
#include "gating/decision/unknown.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace tacet::gating {

void check_alarms(const AlarmSettings& settings, const Dataset& data) {
    for (const int label : settings.labels(data.classes)) {
        if (!data.clocked || data.sample_seconds() <= 0) {
            throw InputError(
                "Alarms are counted by the hour, so they need recordings in the order of time, with a "
                "time column or --row-seconds, and a split by group or time.");
        }
        if (std::ranges::none_of(data.train, [&](int sample) { return data.labels[sample] == label; })) {
            throw InputError("No training sample is of the class \"{}\". Shorter windows may hold it.",
                             excerpt(data.classes[label]));
        }
    }
}

void tune_decision(GatedModel& model, const Dataset& data, std::span<const Validation> validations,
                   const AlarmSettings& settings, int threads, const Poll& poll) {
    model.decision.reset();
    Decision decision{.novelty = tune_novelty(model, data, validations, settings.unknown, threads, poll)};
    const std::vector<int> labels = settings.labels(data.classes);
    std::deque<LabelTrack> tracks;
    std::vector<std::vector<Leads>> leads(labels.size());
    for (const Validation& validation : labels.empty() ? validations.first(0) : validations) {
        const Playlist playlist = make_playlist(data, validation.samples);
        const Trace trace = replay(validation.model, data, playlist, threads, poll);
        const LabelTrack& track =
            tracks.emplace_back(label_track(data, playlist.samples, playlist.stretches));
        for (std::size_t event = 0; event < labels.size(); ++event) {
            leads[event].emplace_back(track, trace.answers, trace.scores, labels[event],
                                      settings.longest_delay);
        }
    }
    for (std::size_t event = 0; event < labels.size(); ++event) {
        const double limit = settings.false_alarms / static_cast<double>(labels.size());
        decision.alarms.push_back(more_sensitive(
            best_alarm(leads[event], labels[event], limit, data.sample_seconds()), settings.sensitivity));
        poll();
    }
    if (decision.novelty || !decision.alarms.empty()) {
        model.decision = std::move(decision);
    }
}

StreamScores score_replay(const LabelTrack& track, std::span<const int> answers,
                          std::span<const std::int16_t> scores, const std::vector<std::string>& classes,
                          std::span<const Alarm> alarms, const AlarmSettings& settings) {
    StreamScores result = score_stream(track, answers, classes);
    const std::vector<int> labels = settings.labels(classes);
    if (labels.empty() || !result.time_accuracy) {
        return result;
    }
    const auto count = static_cast<double>(labels.size());
    const double limit = settings.false_alarms / count;
    double merit = 0;
    for (int rank = 0; const int label : labels) {
        const Leads leads(track, answers, scores, label, settings.longest_delay);
        const auto tuned = std::ranges::find(alarms, label, &Alarm::label);
        const Alarm alarm = tuned != alarms.end() ? *tuned : Alarm{.label = label};
        merit += merit_of({&leads, 1}, alarm, limit) / count;
        EventScores events = leads.count(alarm);
        events.name = classes[label];
        if (tuned != alarms.end()) {
            events.limit = limit;
            auto& curve = events.curve.emplace();
            constexpr auto steps =
                static_cast<int>(AlarmSettings::most_sensitivity / AlarmSettings::sensitivity_step);
            for (int step = -steps; step <= steps; ++step) {
                const double sensitivity = step * AlarmSettings::sensitivity_step;
                const EventScores there =
                    leads.count(more_sensitive(more_sensitive(alarm, -settings.sensitivity), sensitivity));
                curve.push_back({sensitivity, there.found, there.false_alarms});
            }
        }
        std::erase_if(result.rare, [&](const EventScores& other) { return other.name == events.name; });
        result.rare.insert(result.rare.begin() + rank++, std::move(events));
    }
    result.event_merit = merit;
    return result;
}

} // namespace tacet::gating
