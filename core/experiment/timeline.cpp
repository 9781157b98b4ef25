#include "experiment/timeline.h"

#include "data/recordings/table.h"
#include "data/samples/channels.h"
#include "gating/decision/alarms.h"
#include "support/statistics.h"

#include <algorithm>
#include <cmath>

namespace tacet {
namespace {

constexpr std::size_t most_signal_values = 3'000'000;
constexpr std::size_t most_played_features = 20'000'000;

// One outlier must not flatten a signal, so the half per cent at each end is cut off.
void fit_to_lane(Timeline::Signal& signal, const Channel& channel) {
    std::vector<float> known = signal.values;
    std::erase_if(known, [](float value) { return std::isnan(value); });
    if (known.empty()) {
        return;
    }
    const float low = quantile(known, 0.005);
    const float span = std::max(1.0F, quantile(known, 0.995) - low);
    for (float& value : signal.values) {
        value = std::clamp(2 * (value - low) / span - 1, -1.0F, 1.0F);
    }
    signal.low = channel.value_of(low);
    signal.high = channel.value_of(low + span);
}

struct ShownChannel {
    const Channel* channel;
    int place; // It is the place among a row's readings.
};

// Adds the signals, with no values yet.
std::vector<ShownChannel> choose_signals(const InputSpec& input, Timeline& timeline) {
    std::vector<ShownChannel> shown;
    const int devices = std::min<int>(std::ssize(input.devices), Timeline::most_devices);
    for (int device = 0, first = 0; device < devices; ++device) {
        const std::vector<Channel>& channels = input.devices[device].channels;
        const std::vector<SensorInput> sensors = input.devices[device].sensors();
        for (int sensor = 0; sensor < std::min<int>(std::ssize(sensors), Timeline::most_devices / devices);
             ++sensor) {
            for (int taken = 0; const int index : sensors[sensor].channels) {
                if (taken++ < Timeline::most_channels) {
                    const Channel& channel = channels[index];
                    timeline.signal_rows.push_back({device, sensor, channel.name, channel.unit.value_or("")});
                    shown.push_back({&channel, first + index});
                }
            }
        }
        first += static_cast<int>(channels.size());
    }
    return shown;
}

std::vector<Timeline::Outcome> outcomes_of(const gating::GatingRun& run, const Dataset& data,
                                           const gating::Playlist& playlist, const gating::Trace& trace) {
    using enum Timeline::Outcome::Kind;
    std::vector<Timeline::Outcome> outcomes;
    if (!run.model.decision || playlist.samples.empty()) {
        return outcomes;
    }
    const LabelTrack track = label_track(data, playlist.samples, playlist.stretches);
    for (const gating::Alarm& alarm : run.model.decision->alarms) {
        const gating::Leads leads(track, trace.answers, trace.scores, alarm.label,
                                  run.settings.alarms.longest_delay);
        const auto add = [&](Timeline::Outcome::Kind kind, int from, int to) {
            const int first = std::min<int>(from, std::ssize(playlist.samples) - 1);
            const int end = std::max(to, first + 1);
            const int lead = std::ranges::max(std::span(leads.values()).subspan(first, end - first));
            const std::size_t group = data.groups[playlist.samples[first]];
            outcomes.push_back({kind, alarm.label, first, end,
                                1.0 * (lead - alarm.threshold) / gating::score_of_a_nat,
                                group < data.group_names.size() ? data.group_names[group] : ""});
        };
        const std::vector<int> moments = leads.moments(alarm);
        for (const EventCounter::Event& event : leads.counter().events()) {
            if (const int place = EventCounter::finder(event, moments); place >= 0) {
                add(found, place, place + 1);
            } else {
                add(missed, event.first_place, event.end_place);
            }
        }
        for (const int place : moments) {
            if (leads.counter().is_false(place)) {
                add(false_alarm, place, place + 1);
            }
        }
    }
    std::ranges::stable_sort(outcomes, {}, &Timeline::Outcome::first);
    return outcomes;
}

} // namespace

Timeline play_timeline(const gating::GatingRun& run, const Dataset& data, int threads,
                       const Progress& progress) {
    const InputSpec& input = data.input;
    Timeline timeline{.rows_per_sample = std::min(input.window_stride, input.window_length),
                      .sample_seconds = data.clocked ? data.sample_seconds() : 0};
    const std::vector<ShownChannel> shown = choose_signals(input, timeline);
    gating::Playlist playlist = run.playlist(data);
    const std::size_t most = std::min(most_signal_values / (shown.size() * timeline.rows_per_sample),
                                      1 + most_played_features / input.feature_count());
    timeline.whole = playlist.samples.size() <= most;
    playlist = timeline.whole ? playlist : playlist.excerpt(most);
    const auto poll = [&progress] { progress.report(0, "Replaying"); };
    timeline.trace = gating::replay(run.model, data, playlist, threads, poll);
    timeline.stretches = playlist.stretches;
    timeline.outcomes = outcomes_of(run, data, playlist, timeline.trace);

    const Table& table = *data.table;
    SampleReader reader(*table.sheet, input, table.recipe);
    for (const int sample : playlist.samples) {
        poll();
        timeline.truth.push_back(data.labels[sample]);
        const int end = table.samples.starts[sample] + input.window_length;
        for (int position = end - timeline.rows_per_sample; position < end; ++position) {
            const std::vector<std::int32_t>& readings = reader.row_readings(table.sequence.rows[position]);
            for (std::size_t index = 0; index < shown.size(); ++index) {
                Timeline::Signal& signal = timeline.signal_rows[index];
                const std::int32_t reading = readings[shown[index].place];
                const bool read =
                    timeline.trace.reads(run.model, timeline.truth.size() - 1, signal.device, signal.sensor);
                signal.values.push_back(reading == missing_reading || !read ? NAN
                                                                            : static_cast<float>(reading));
            }
        }
    }
    for (std::size_t index = 0; index < shown.size(); ++index) {
        fit_to_lane(timeline.signal_rows[index], *shown[index].channel);
    }
    return timeline;
}

} // namespace tacet
