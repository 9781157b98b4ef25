#include "gating/model/evaluate.h"

#include "gating/decision/alarms.h"
#include "gating/model/faults.h"
#include "gating/model/scoring.h"
#include "gating/model/sensing.h"
#include "gating/train/assess.h"
#include "support/parallel.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

namespace tacet::gating {

namespace {

Strip strip_of(const Trace& trace, const std::vector<int>& labels, std::size_t devices) {
    std::vector<int> places;
    for (int place = 0; place < std::ssize(labels); ++place) {
        if (labels[place] >= 0) {
            places.push_back(place);
        }
    }
    Strip strip;
    for (const int place : spread_over(places, Strip::most_samples)) {
        strip.truth.push_back(labels[place]);
        strip.prediction.push_back(trace.answers[place]);
        std::copy_n(&trace.spoke[place * devices], devices, std::back_inserter(strip.spoke));
    }
    return strip;
}

void count_answers(GatingRun& run, const Dataset& data, const Playlist& playlist, const Trace& trace,
                   std::span<const int> float_answers) {
    const std::size_t devices = run.model.devices.size();
    const std::size_t classes = data.classes.size();
    int float_right = 0;
    int differing = 0;
    std::vector<int> labels;
    std::vector<int> class_counts(classes);
    std::vector<std::int32_t>& unanswered = run.unanswered.emplace(classes);
    run.class_rates.assign(classes, std::vector<double>(devices));
    run.confusion.assign(classes * classes, 0);
    for (std::size_t place = 0; place < playlist.samples.size(); ++place) {
        const int truth = labels.emplace_back(data.labels[playlist.samples[place]]);
        const int answer = trace.answers[place];
        if (truth >= 0) {
            float_right += float_answers[place] == truth ? 1 : 0;
            differing += float_answers[place] != answer ? 1 : 0;
            ++class_counts[truth];
            ++(answer == unknown_class ? unanswered[truth] : run.confusion[truth * classes + answer]);
            std::ranges::transform(run.class_rates[truth],
                                   std::span(trace.spoke).subspan(place * devices, devices),
                                   run.class_rates[truth].begin(), std::plus());
        }
    }
    for (std::size_t label = 0; label < classes; ++label) {
        for (double& rate : run.class_rates[label]) {
            rate /= std::max(class_counts[label], 1);
        }
    }
    const double scored = std::max(std::reduce(class_counts.begin(), class_counts.end()), 1);
    run.accuracy = accuracy_of(trace.answers, data, playlist.samples);
    run.float_accuracy = float_right / scored;
    run.disagreement = differing / scored;
    run.beats_majority = beats_majority(data, playlist.samples, trace.answers);
    run.strip = strip_of(trace, labels, devices);
}

void count_usage(GatingRun& run, const Trace& trace) {
    Usage usage = usage_of(run.model, trace);
    const auto played = static_cast<double>(trace.answers.size());
    const auto sent = static_cast<double>(std::ranges::count(trace.spoke, 1));
    run.saving = static_cast<double>(trace.spoke.size()) / std::max(sent, 1.0);
    run.busiest_saving = played / std::max(std::round(played * std::ranges::max(usage.transmit_rates)), 1.0);
    run.transmit_rates = std::move(usage.transmit_rates);
    run.sensor_duty = std::move(usage.sensor_duty);
    run.still_share = usage.still_share;
}

void measure_sensing_curve(GatingRun& run, const Recordings& recordings, int threads, const Poll& poll) {
    const std::vector<SensingPoint>& choices = *run.model.sensing_choices;
    std::vector<SensingPoint>& curve = run.sensing_curve.emplace(choices.size());
    parallel_for(curve.size(), threads, [&](std::size_t index) {
        GatedModel model = run.model;
        model.sensing = choices[index].plan;
        for (Alarm& alarm : model.decision ? model.decision->alarms : std::span<Alarm>()) {
            alarm = more_sensitive(alarm, -run.settings.alarms.sensitivity);
        }
        curve[index] = recordings.measure(model, run.settings.alarms, poll);
        for (EventScores& event : curve[index].stream.rare) {
            event.curve.reset();
        }
    });
}

void measure_open_gates(GatingRun& run, const Dataset& data, const Playlist& playlist,
                        std::span<const RowFacts> facts, const Encoded& encoded, int threads,
                        const Poll& poll) {
    const GatedModel open = run.model.opened();
    const bool senses_more = open.sensing != run.model.sensing;
    const Encoded sensed = senses_more ? encode(open, data, playlist, facts, threads, poll) : Encoded();
    std::vector<int> answers;
    replay(open, playlist, senses_more ? sensed : encoded, {}, poll,
           [&](const Runner& runner) { answers.push_back(runner.answer()); });
    run.open_accuracy = accuracy_of(answers, data, playlist.samples);
    run.open_time_accuracy = time_accuracy(label_track(data, playlist.samples, playlist.stretches), answers);
}

} // namespace

void evaluate(GatingRun& run, const Dataset& data, const Playlist& playlist,
              std::span<const int> float_answers, int threads, const Poll& poll, Figures figures) {
    figures = run.preview ? Figures::plain : figures;
    const GatedModel& model = run.model;
    const bool has_curve = figures == Figures::all && model.sensing_choices && !run.sensing_curve;

    // The last of the choices waits for motion if any does.
    const std::optional<SensingPlan> chosen = model.sensing;
    run.model.sensing = has_curve ? model.sensing_choices->back().plan : chosen;
    Recordings recordings(model, data, playlist);
    run.model.sensing = chosen;

    const Encoded encoded = encode(model, data, playlist, recordings.facts(), threads, poll);
    const Trace trace = replay(model, playlist, encoded, {}, poll);
    count_answers(run, data, playlist, trace, float_answers.empty() ? trace.answers : float_answers);
    count_usage(run, trace);
    if (data.clocked) {
        if (figures != Figures::plain && model.remembers()) {
            recordings.shuffle(run.settings.seed, threads);
        }
        const std::optional<StreamScores> before =
            std::exchange(run.stream, recordings.score(model, trace, run.settings.alarms, threads, poll));
        if (figures == Figures::plain && before) {
            run.stream->shuffled_accuracy = before->shuffled_accuracy;
            run.stream->shuffled_time_accuracy = before->shuffled_time_accuracy;
        }
    }
    if (has_curve) {
        measure_sensing_curve(run, recordings, threads, poll);
    }
    if (figures == Figures::all) {
        if (model.remembers()) {
            measure_open_gates(run, data, playlist, recordings.facts(), encoded, threads, poll);
        }
        measure_faults(run, data, playlist, encoded, threads, poll);
    }
}

std::optional<GatingRun> retune_sensing(const GatingRun& last, const Dataset& data,
                                        const GatingSettings& settings, int threads, const Poll& poll) {
    GatingSettings same = settings;
    same.lambda = last.settings.lambda;
    same.sensor_duty = last.settings.sensor_duty;
    same.sensing = last.settings.sensing;
    if (!last.model.sensing_choices || last.preview || to_json(same) != to_json(last.settings) ||
        last.data.sha256 != data.summary.sha256) {
        return std::nullopt;
    }
    GatingRun run = last;
    run.settings = settings;
    run.lambda = choose_sensing(run.model, settings);
    if (run.model.sensing != last.model.sensing) {
        run.preview = run.model.decision.has_value();
        evaluate(run, data, run.playlist(data), {}, threads, poll);
        run.float_accuracy = last.float_accuracy;
        run.disagreement = last.disagreement;
    }
    return run;
}

} // namespace tacet::gating
