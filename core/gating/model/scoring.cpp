#include "gating/model/scoring.h"

#include "data/samples/augment.h"
#include "gating/decision/tuning.h"

#include <algorithm>
#include <utility>

namespace tacet::gating {

Recordings::Recordings(const GatedModel& model, const Dataset& data, Playlist playlist)
    : data_(&data), playlist_(std::move(playlist)), facts_(row_facts(model, data, playlist_.samples)),
      track_(label_track(data, playlist_.samples, playlist_.stretches)) {}

void Recordings::shuffle(int seed, int threads) {
    std::vector<int> places(data_->labels.size(), -1);
    std::vector<int> labelled;
    for (int place = 0; const int sample : playlist_.samples) {
        places[sample] = place++;
        if (data_->labels[sample] >= 0) {
            labelled.push_back(sample);
        }
    }
    std::ranges::sort(labelled);
    Dataset copy = make_copies(*data_, labelled, {.shuffle = true, .seed = seed}, threads);
    if (copy.train.empty()) {
        return;
    }
    // A copy keeps no rows, so each of its samples has the facts of the nearest original.
    Playlist played = make_playlist(copy, copy.train);
    const std::size_t devices = copy.input.devices.size();
    std::vector<RowFacts> nearest(facts_.empty() ? 0 : played.samples.size() * devices, {.step = UINT32_MAX});
    for (std::size_t at = 0; at < nearest.size(); ++at) {
        if (const int place = places[copy.origins[played.samples[at / devices]]]; place >= 0) {
            nearest[at] = facts_[place * devices + at % devices];
        }
    }
    LabelTrack track = label_track(copy, played.samples, played.stretches);
    shuffled_ = Shuffled{std::move(copy), std::move(played), std::move(nearest), std::move(track)};
}

StreamScores Recordings::score(const GatedModel& model, const Trace& trace, const AlarmSettings& settings,
                               int threads, const Poll& poll) const {
    StreamScores scores =
        score_replay(track_, trace.answers, trace.scores, model.classes,
                     model.decision ? model.decision->alarms : std::span<const Alarm>(), settings);
    if (shuffled_) {
        const auto& [data, played, nearest, track] = *shuffled_;
        std::vector<int> answers;
        replay(model, played, encode(model, data, played, nearest, threads, poll), {}, poll,
               [&](const Runner& runner) { answers.push_back(runner.answer()); });
        scores.shuffled_accuracy = accuracy_of(answers, data, played.samples);
        scores.shuffled_time_accuracy = time_accuracy(track, answers);
    }
    return scores;
}

SensingPoint Recordings::measure(const GatedModel& model, const AlarmSettings& settings,
                                 const Poll& poll) const {
    const Trace trace = replay(model, playlist_, encode(model, *data_, playlist_, facts_, 1, poll), {}, poll);
    const Usage usage = usage_of(model, trace);
    return {.plan = model.sensing.value_or(SensingPlan()),
            .sensor_duty = usage.sensor_duty.front(),
            .still_share = usage.still_share,
            .transmit_rate = usage.transmit_rates.front(),
            .accuracy = accuracy_of(trace.answers, *data_, playlist_.samples),
            .stream = score(model, trace, settings, 1, poll)};
}

} // namespace tacet::gating
