#include "gating/model/replay.h"

#include "data/recordings/table.h"
#include "data/samples/channels.h"
#include "support/parallel.h"
#include "support/random.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tacet::gating {

std::vector<RowFacts> row_facts(const GatedModel& model, const Dataset& data, std::span<const int> samples) {
    const bool moves = model.sensing && model.sensing->calm_samples > 0;
    const bool watches = std::ranges::any_of(model.devices, [](const DeviceModel& device) {
        return device.health && !device.health->roles.empty();
    });
    if (!data.table || !(moves || watches)) {
        return {};
    }
    const Table& table = *data.table;
    const Runner runner(model);
    SampleReader reader(*table.sheet, data.input, table.recipe);
    std::vector<RowFacts> facts(samples.size() * model.devices.size());
    for (std::size_t place = 0; place < samples.size(); ++place) {
        const auto rows = std::span(table.sequence.rows)
                              .subspan(table.samples.starts[samples[place]], data.input.window_length);
        // A window lacks only what its last row lacks.
        if (moves || std::ranges::count(reader.row_readings(rows.back()), missing_reading) > 0) {
            std::ranges::copy(runner.facts(reader.readings(rows)), &facts[place * model.devices.size()]);
        }
    }
    return facts;
}

// Each device on each stretch is one task, and a thread takes a run of tasks.
Encoded encode(const GatedModel& model, const Dataset& data, const Playlist& playlist,
               std::span<const RowFacts> facts, int threads, const Poll& poll, int lag) {
    const std::size_t places = playlist.samples.size();
    const std::size_t devices = model.devices.size();
    const std::size_t width = model.input.feature_count();
    const std::vector<std::int16_t> earlier =
        lag > 0 ? data.features_earlier(playlist.samples, lag) : std::vector<std::int16_t>();
    Encoded encoded{Runner(model).encoded_size()};
    encoded.words.resize(places * encoded.width);
    const std::size_t poll_every = 1 + 1'000'000 * devices / model.device_multiply_adds();
    const std::size_t parts =
        std::min<std::size_t>(thread_count(threads), devices * playlist.stretches.size());
    parallel_for(parts, threads, [&](std::size_t part) {
        Runner runner(model);
        for (std::size_t device = 0; device < devices; ++device) {
            for (const Stretch stretch : playlist.stretches) {
                const std::size_t first = stretch.first;
                if (stretch.count == 0 ||
                    (device * places + first + stretch.count / 2) * parts / (devices * places) != part) {
                    continue;
                }
                runner.restart(static_cast<int>(device));
                for (std::size_t place = first; place < first + stretch.count; ++place) {
                    runner.think(static_cast<int>(device),
                                 lag > 0 && device % 2 == 1 ? std::span(earlier).subspan(place * width, width)
                                                            : data.features_of(playlist.samples[place]),
                                 facts.empty() ? facts : facts.subspan(place * devices, devices),
                                 std::span(encoded.words).subspan(place * encoded.width, encoded.width));
                    if (place % poll_every == 0) {
                        poll();
                    }
                }
            }
        }
    });
    return encoded;
}

Encoded encode(const GatedModel& model, const Dataset& data, const Playlist& playlist, int threads,
               const Poll& poll) {
    return encode(model, data, playlist, row_facts(model, data, playlist.samples), threads, poll);
}

Encoded encode(const GatedModel& model, const Dataset& data, std::span<const int> samples, int threads,
               const Poll& poll) {
    return encode(model, data,
                  Playlist{{samples.begin(), samples.end()}, {{0, static_cast<int>(samples.size())}}},
                  threads, poll);
}

void Trace::add(const Runner& runner) {
    answers.push_back(runner.answer());
    scores.insert(scores.end(), runner.scores().begin(), runner.scores().end());
    alarms.push_back(runner.alarms());
    sensed.push_back(runner.sensed() ? 1 : 0);
    still.push_back(runner.still() ? 1 : 0);
    operations.push_back(runner.operations());
    for (int device = 0; device < runner.devices(); ++device) {
        spoke.push_back(runner.spoke(device) ? 1 : 0);
        ages.push_back(runner.age(device));
        faulty.push_back(runner.faulty(device) ? 1 : 0);
    }
}

bool Trace::reads(const GatedModel& model, std::size_t place, int device, int sensor) const {
    const DeviceModel& tables = model.devices[device];
    return tables.kind != GateKind::never && still[place] == 0 &&
           (sensed[place] != 0 || !tables.switches(sensor));
}

Usage usage_of(const GatedModel& model, const Trace& trace) {
    const std::size_t devices = model.devices.size();
    const double places = std::max(static_cast<double>(trace.answers.size()), 1.0);
    Usage usage{.transmit_rates = std::vector<double>(devices),
                .still_share = static_cast<double>(std::ranges::count(trace.still, 1)) / places,
                .operations = std::reduce(trace.operations.begin(), trace.operations.end(), 0.0) / places};
    for (std::size_t at = 0; at < trace.spoke.size(); at += devices) {
        for (std::size_t device = 0; device < devices; ++device) {
            usage.transmit_rates[device] += trace.spoke[at + device];
        }
    }
    // A sensor is on for a window and its start-up, less the rows that it was on for already.
    const std::int64_t stride = model.input.window_stride;
    const std::int64_t busy = model.input.window_length + model.sensing.value_or(SensingPlan()).start_up_rows;
    std::int64_t switched_rows = 0;
    for (std::int64_t since = 0; const std::uint8_t ran : trace.sensed) {
        since += stride;
        switched_rows += ran != 0 ? std::min(std::exchange(since, 0), busy) : 0;
    }
    const double every_sample = std::min(static_cast<double>(busy) / static_cast<double>(stride), 1.0);
    for (std::size_t device = 0; device < devices; ++device) {
        const DeviceModel& tables = model.devices[device];
        usage.transmit_rates[device] /= places;
        std::vector<double>& duties = usage.sensor_duty.emplace_back(
            model.input.devices[device].sensors().size(), tables.kind == GateKind::never ? 0 : every_sample);
        for (const int sensor : tables.switched.value_or(std::vector<int>())) {
            duties[sensor] = static_cast<double>(switched_rows) / (places * static_cast<double>(stride));
        }
    }
    return usage;
}

double accuracy_of(std::span<const int> answers, const Dataset& data, std::span<const int> samples) {
    int right = 0;
    int labelled = 0;
    for (std::size_t place = 0; place < samples.size(); ++place) {
        if (const int truth = data.labels[samples[place]]; truth >= 0) {
            right += answers[place] == truth ? 1 : 0;
            ++labelled;
        }
    }
    return 1.0 * right / std::max(labelled, 1);
}

void replay(const GatedModel& model, const Playlist& playlist, const Encoded& encoded, const Faults& faults,
            const Poll& poll, const std::function<void(const Runner&)>& record) {
    struct InFlight {
        int due;
        int device;
        std::vector<std::uint8_t> message;
    };
    const int devices = static_cast<int>(model.devices.size());
    const std::int64_t poll_every = 1 + 1'000'000 / model.centre_cost().multiply_adds;
    const int end_of_dead = faults.dead_device < 0 ? 0 : faults.dead_device + faults.dead_count;
    Runner runner(model);
    Random random(faults.seed, 4000);
    for (const Stretch stretch : playlist.stretches) {
        runner.restart();
        std::vector<InFlight> in_flight;
        for (int place = stretch.first; place < stretch.first + stretch.count; ++place) {
            std::erase_if(in_flight, [&](const InFlight& late) {
                return late.due == place && (runner.receive(late.device, late.message), true);
            });
            for (int device = 0; device < devices; ++device) {
                const auto message = runner.transmit(device, encoded.at(place));
                // A silent device draws too, so that a higher loss takes the same messages and more.
                const bool lost = (faults.loss > 0 && random.uniform() < faults.loss) ||
                                  (device >= faults.dead_device && device < end_of_dead);
                if (message.empty()) {
                    continue;
                }
                if (lost) {
                    if (faults.acknowledged) {
                        runner.lost(device);
                    }
                } else if (const int delay =
                               faults.delay > 0 ? static_cast<int>(random.below(faults.delay + 1)) : 0;
                           delay > 0) {
                    in_flight.push_back({place + delay, device, {message.begin(), message.end()}});
                } else {
                    runner.receive(device, message);
                }
            }
            runner.classify();
            record(runner);
            if (place % poll_every == 0) {
                poll();
            }
        }
    }
}

Trace replay(const GatedModel& model, const Playlist& playlist, const Encoded& encoded, const Faults& faults,
             const Poll& poll) {
    Trace trace;
    replay(model, playlist, encoded, faults, poll, [&](const Runner& runner) { trace.add(runner); });
    return trace;
}

Trace replay(const GatedModel& model, const Dataset& data, const Playlist& playlist, int threads,
             const Poll& poll) {
    return replay(model, playlist, encode(model, data, playlist, threads, poll), {}, poll);
}

} // namespace tacet::gating
