// Plays samples through the device code of a whole network, over a radio that may be faulty.
#pragma once

#include "gating/model/model.h"
#include "gating/model/playlist.h"

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace tacet::gating {

// It is called every millisecond or so of work, and may throw Cancelled.
using Poll = std::function<void()>;

// A sister of the final model, and training samples that it never saw, ascending.
struct Validation {
    GatedModel model;
    std::vector<int> samples;
};

// Returns the facts of each device for each of the samples, or none if the model reads none or the data has
// no rows.
std::vector<RowFacts> row_facts(const GatedModel& model, const Dataset& data, std::span<const int> samples);

// What Runner::think() gave at each place of a playlist. That is most of a replay's work, so many replays
// share it. It does not depend on the thresholds of news, the heartbeats or the radio.
struct Encoded {
    std::size_t width = 0;
    std::vector<std::int16_t> words;

    std::span<const std::int16_t> at(std::size_t place) const {
        return std::span(words).subspan(place * width, width);
    }
};

// `facts` are the row_facts() of the playlist's samples. With `lag`, every second device takes its samples
// that many rows before the others.
Encoded encode(const GatedModel& model, const Dataset& data, const Playlist& playlist,
               std::span<const RowFacts> facts, int threads, const Poll& poll, int lag = 0);
Encoded encode(const GatedModel& model, const Dataset& data, const Playlist& playlist, int threads,
               const Poll& poll);

// Plays the samples as one stretch.
Encoded encode(const GatedModel& model, const Dataset& data, std::span<const int> samples, int threads,
               const Poll& poll);

struct Faults {
    double loss = 0;           // A message is lost with this chance.
    bool acknowledged = false; // The device learns of each loss.
    int delay = 0;        // A message is up to this many samples late, at random, so some overtake others.
    int dead_device = -1; // This device is never heard...
    int dead_count = 1;   // ...nor are those after it, up to this many in all.
    int seed = 0;

    bool operator==(const Faults&) const = default;
};

// What happened at each place of a playlist, or at each sample of a live network. Runner's getters explain
// the members.
struct Trace {
    std::vector<int> answers;         // An answer is a class, or unknown_class.
    std::vector<std::int16_t> scores; // Each place has one for each class.
    std::vector<std::uint16_t> alarms;
    std::vector<std::uint8_t> sensed;
    std::vector<std::uint8_t> still;
    std::vector<int> operations;

    // In these, each place has an entry for each device.
    std::vector<std::uint8_t> spoke;
    std::vector<int> ages;
    std::vector<std::uint8_t> faulty;

    // Appends the runner's last sample.
    void add(const Runner& runner);

    // Whether the sensor's readings went into the answer at that place.
    bool reads(const GatedModel& model, std::size_t place, int device, int sensor) const;
};

// What a trace asks of the batteries.
struct Usage {
    std::vector<double> transmit_rates; // Each device sends this many messages a sample.

    // By device and sensor, the share of all rows for which the firmware asks for it, start-up included. A
    // sensor that waits for motion counts as on.
    std::vector<std::vector<double>> sensor_duty;
    double still_share =
        0; // For this share of the samples, that sensor did nothing else and the rest was off.
    double operations = 0; // This is the mean of Trace::operations.
};

Usage usage_of(const GatedModel& model, const Trace& trace);

// The share of the labelled samples that got the right answer. `answers` has one for each of `samples`.
double accuracy_of(std::span<const int> answers, const Dataset& data, std::span<const int> samples);

// Calls `record` after each sample.
void replay(const GatedModel& model, const Playlist& playlist, const Encoded& encoded, const Faults& faults,
            const Poll& poll, const std::function<void(const Runner&)>& record);

Trace replay(const GatedModel& model, const Playlist& playlist, const Encoded& encoded, const Faults& faults,
             const Poll& poll);

// Encodes and replays, over a perfect radio.
Trace replay(
    const GatedModel& model, const Dataset& data, const Playlist& playlist, int threads = 1,
    const Poll& poll = [] {});

} // namespace tacet::gating
