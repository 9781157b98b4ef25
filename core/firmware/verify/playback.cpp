#include "firmware/verify/playback.h"

#include "data/samples/new_data.h"
#include "data/samples/stream_scores.h"
#include "federated/run.h"
#include "firmware/export/export.h"
#include "firmware/verify/player.h"
#include "firmware/verify/verify.h"
#include "gating/run.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <memory>
#include <span>

namespace tacet::firmware {
namespace {

// What both sides are given, and the truth.
struct PlayedSamples {
    RawSamples raw;
    std::vector<std::int16_t> features; // The desktop has computed these in its own way.
    std::vector<int> labels;
    std::optional<LabelTrack> track;
    std::vector<std::string> warnings;
};

struct PlayedModel {
    const InputSpec& input;
    const std::vector<std::string>& classes;
    const DataSummary& data;
    std::string sha256;
    int seed = 0;
    int splice = 0;
    bool remembers = false;
    std::vector<int> devices; // These have a program.

    // Runs the desktop's model on the features and readings of one sample, after a restart or not.
    std::function<PlayedAnswer(std::span<const std::int16_t>, std::span<const std::int32_t>, bool)> answer;
};

PlayedSamples held_out_samples(const PlayedModel& model, const DataSource& source, const Progress& progress) {
    const auto data = std::make_shared<const Dataset>(
        make_dataset(read_table(source, progress.part(0, 0.6)), model.seed, progress.part(0.6, 1)));
    if (data->summary.sha256 != model.data.sha256) {
        throw InputError("{} has changed since the model was trained. Give it as DATA to play all of it.",
                         source.path);
    }
    // Rows can give overlapping windows only in their own order.
    const bool overlap = model.input.window_stride < model.input.window_length;
    const gating::Playlist playlist =
        gating::make_playlist(*data, gating::reported_samples(*data), overlap ? 0 : model.splice, model.seed);
    PlayedSamples played;
    if (overlap && model.splice > 0) {
        played.warnings.emplace_back(
            "The recordings are played whole, where the run's figures are for spliced ones.");
    }
    played.raw = {std::vector<bool>(playlist.samples.size(), overlap && !data->clocked),
                  [data, samples = playlist.samples](std::size_t place) -> std::vector<std::int32_t> {
                      return data->example(samples[place]).readings;
                  }};
    for (const Stretch stretch : playlist.stretches) {
        played.raw.restarts.at(stretch.first) = true;
    }
    for (std::size_t place = 0; place < playlist.samples.size(); ++place) {
        const std::vector<std::int16_t> features = model.input.features(played.raw.readings(place));
        played.features.insert(played.features.end(), features.begin(), features.end());
        played.labels.push_back(data->labels[playlist.samples[place]]);
    }
    if (data->clocked) {
        played.track = label_track(*data, playlist.samples, playlist.stretches);
    }
    return played;
}

PlayedSamples new_samples(const PlayedModel& model, const DataSource& source, const Progress& progress) {
    const auto readings = std::make_shared<std::vector<std::vector<std::int32_t>>>();
    Samples samples = read_samples(
        source, model.input, model.classes, progress,
        {.remembers = model.remembers, .see_readings = [&](std::span<const std::int32_t> sample) {
             readings->emplace_back(sample.begin(), sample.end());
         }});
    return {{std::move(samples.restarts), [readings](std::size_t place) { return (*readings)[place]; }},
            std::move(samples.features),
            std::move(samples.labels),
            std::move(samples.track),
            std::move(samples.warnings)};
}

Playback::Scores score_played(const PlayedSamples& samples, const std::vector<PlayedAnswer>& played) {
    std::vector<int> answers;
    double labelled = 0;
    double right = 0;
    for (const int label : samples.labels) {
        const int answer = answers.emplace_back(played[answers.size()].label);
        labelled += label >= 0 ? 1 : 0;
        right += label >= 0 && label == answer ? 1 : 0;
    }
    if (labelled == 0) {
        return {};
    }
    return {right / labelled,
            samples.track ? std::optional(time_accuracy(*samples.track, answers)) : std::nullopt};
}

Playback play_model(const std::string& folder, const PlayedModel& model, const PlaybackSource& source,
                    const Progress& progress) {
    if (read_manifest(folder).model_sha256 != model.sha256) {
        throw InputError("{} was exported from another model. Export again, or choose the run with --run.",
                         folder);
    }
    const PlayedSamples samples =
        (source.held_out ? held_out_samples : new_samples)(model, source.data, progress.part(0, 0.5));
    const std::vector<PlayedAnswer> exported =
        play_export(folder, model.input, model.devices, samples.raw, progress.part(0.5, 0.9));
    Playback playback{.held_out = source.held_out && model.data.test_samples > 0,
                      .samples = std::ssize(exported),
                      .warnings = samples.warnings};
    const std::size_t width = model.input.feature_count();
    std::vector<PlayedAnswer> desktop;
    for (std::size_t place = 0; place < exported.size(); ++place) {
        progress.report(0.9 + 0.1 * static_cast<double>(place) / static_cast<double>(exported.size()),
                        "Comparing");
        desktop.push_back(model.answer(std::span(samples.features).subspan(place * width, width),
                                       samples.raw.readings(place), samples.raw.restarts[place]));
        playback.mismatches += desktop.back() != exported[place] ? 1 : 0;
        playback.alarms += std::popcount(static_cast<std::uint32_t>(exported[place].alarms));
    }
    playback.exported = score_played(samples, exported);
    playback.desktop = score_played(samples, desktop);
    return playback;
}

} // namespace

QJsonObject Playback::json() const {
    return {{"passed", passed()},
            {"held_out", held_out},
            {"samples", to_json(samples)},
            {"mismatches", to_json(mismatches)},
            {"alarms", to_json(alarms)},
            {"accuracy", to_json(exported.accuracy)},
            {"time_accuracy", to_json(exported.time_accuracy)},
            {"desktop_accuracy", to_json(desktop.accuracy)},
            {"desktop_time_accuracy", to_json(desktop.time_accuracy)}};
}

std::string Playback::text() const {
    std::string lines =
        fmt::format("Played the raw rows of {} {}samples through the export on this computer: {}.\n",
                    grouped(samples), held_out ? "held-out " : "",
                    passed() ? "every answer matches the desktop's"
                             : grouped(mismatches) + " answers differ from the desktop's");
    const auto add = [&](const char* title, const std::optional<double>& own,
                         const std::optional<double>& other) {
        lines += own && other ? fmt::format("{}: {:.1f}%, and {:.1f}% on the desktop.\n", title, 100 * *own,
                                            100 * *other)
                              : "";
    };
    add("Right samples", exported.accuracy, desktop.accuracy);
    add("Share of the time that it is right", exported.time_accuracy, desktop.time_accuracy);
    return lines + (alarms > 0 ? fmt::format("Alarms raised: {}.\n", grouped(alarms)) : "");
}

Playback play_back(const std::string& folder, const gating::GatingRun& run, const PlaybackSource& source,
                   const Progress& progress) {
    const gating::GatedModel& gated = run.model;
    const std::vector<gating::Alarm> alarms = gated.decision.value_or(gating::Decision()).alarms;
    gating::Runner runner(gated);
    PlayedModel model{gated.input,       gated.classes, run.data,         model_sha256(gated),
                      run.settings.seed, run.splice(),  gated.remembers()};
    for (int device = 0; device < std::ssize(gated.devices); ++device) {
        if (gated.devices[device].kind != gating::GateKind::never) {
            model.devices.push_back(device);
        }
    }
    model.answer = [&](std::span<const std::int16_t> features, std::span<const std::int32_t> readings,
                       bool restart) {
        if (restart) {
            runner.restart();
        }
        PlayedAnswer answer{runner.predict(features, runner.facts(readings))};
        for (std::size_t index = 0; index < alarms.size(); ++index) {
            answer.alarms |= (runner.alarms() >> index & 1) << alarms[index].label % 31;
        }
        return answer;
    };
    return play_model(folder, model, source, progress);
}

Playback play_back(const std::string& folder, const federated::FederatedRun& run,
                   const PlaybackSource& source, const Progress& progress) {
    federated::Predictor predictor(run.model);
    PlayedModel model{run.model.input, run.model.classes, run.data, run.model.sha256(), run.settings.seed};
    model.answer = [&](std::span<const std::int16_t> features, std::span<const std::int32_t>, bool) {
        return PlayedAnswer{predictor.predict(features)};
    };
    return play_model(folder, model, source, progress);
}

} // namespace tacet::firmware
