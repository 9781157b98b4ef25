#include "gating/model/faults.h"

#include "support/parallel.h"

#include <algorithm>
#include <set>
#include <vector>

namespace tacet::gating {

namespace {

constexpr int most_dead_replays = 32;

// Each fault is one more replay. A large network replays an excerpt, and what it loses there stands for the
// whole.
class FaultReplays {
public:
    FaultReplays(const GatingRun& run, const Dataset& data, const Playlist& whole, const Encoded& encoded,
                 int threads, const Poll& poll)
        : run_(run), data_(data), poll_(poll), whole_(encoded), faultless_(run.accuracy) {
        constexpr double most_multiply_adds = 4e9; // These take about a second.
        const std::int64_t replays =
            18 + std::min<std::int64_t>(std::ssize(run.model.devices), most_dead_replays);
        const auto work = static_cast<double>(replays * run.model.centre_cost().multiply_adds +
                                              4 * run.model.device_multiply_adds());
        playlist_ = whole.excerpt(static_cast<std::size_t>(std::max(most_multiply_adds / work, 256.0)));
        if (playlist_.samples.size() < whole.samples.size()) {
            excerpt_ = encode(run.model, data, playlist_, threads, poll);
            faultless_ = replayed({}, excerpt_);
        }
    }

    double accuracy(Faults faults, int lag = 0) const {
        const bool lags = lag > 0 && run_.model.devices.size() > 1;
        if (faults == Faults{.acknowledged = faults.acknowledged} && !lags) {
            return run_.accuracy;
        }
        faults.seed = run_.settings.seed;
        const Encoded lagging = lags ? encode(run_.model, data_, playlist_, {}, 1, poll_, lag) : Encoded();
        const double reached = replayed(faults, lags ? lagging : excerpt_.words.empty() ? whole_ : excerpt_);
        return std::clamp(reached + (run_.accuracy - faultless_), 0.0, 1.0);
    }

private:
    double replayed(const Faults& faults, const Encoded& encoded) const {
        std::vector<int> answers;
        replay(run_.model, playlist_, encoded, faults, poll_,
               [&](const Runner& runner) { answers.push_back(runner.answer()); });
        return accuracy_of(answers, data_, playlist_.samples);
    }

    const GatingRun& run_;
    const Dataset& data_;
    const Poll& poll_;
    const Encoded& whole_;
    Playlist playlist_;
    Encoded excerpt_;
    double faultless_;
};

// Up to most_dead_replays devices that speak are each left out in turn. More are left out in groups, and
// those groups that are missed most are halved for as long as the replays last. A group's devices share its
// loss equally.
void measure_dead_devices(GatingRun& run, const FaultReplays& replays, int threads) {
    struct Group {
        std::span<const int> devices;
        double loss = 0;
    };
    std::vector<int> heard;
    for (int device = 0; device < std::ssize(run.transmit_rates); ++device) {
        if (run.transmit_rates[device] > 0) {
            heard.push_back(device);
        }
    }
    std::vector<Group> groups;
    int replays_left = most_dead_replays;
    const auto split = [&](std::span<const int> devices, std::size_t parts) {
        const std::size_t first = groups.size();
        groups.resize(first + parts);
        replays_left -= static_cast<int>(parts);
        parallel_for(parts, threads, [&](std::size_t part) {
            const std::size_t begin = part * devices.size() / parts;
            const auto dead = devices.subspan(begin, (part + 1) * devices.size() / parts - begin);
            const Faults faults{.dead_device = dead.front(), .dead_count = dead.back() - dead.front() + 1};
            groups[first + part] = {dead, run.accuracy - replays.accuracy(faults)};
        });
    };
    split(heard, std::ssize(heard) <= most_dead_replays ? heard.size() : 4);
    while (replays_left >= 2 && groups.size() < heard.size()) {
        const auto worst = std::ranges::max_element(
            groups, {}, [](const Group& group) { return group.devices.size() > 1 ? group.loss : -2; });
        const std::span<const int> devices = worst->devices;
        groups.erase(worst);
        split(devices, 2);
    }
    run.dead_device_accuracy.assign(run.transmit_rates.size(), run.accuracy);
    for (const Group& group : groups) {
        for (const int device : group.devices) {
            run.dead_device_accuracy[device] =
                std::clamp(run.accuracy - group.loss / static_cast<double>(group.devices.size()), 0.0, 1.0);
        }
    }
}

} // namespace

void measure_faults(GatingRun& run, const Dataset& data, const Playlist& playlist, const Encoded& encoded,
                    int threads, const Poll& poll) {
    struct Trial {
        double* accuracy;
        Faults faults;
        int lag = 0;
    };
    std::vector<Trial> trials;
    run.packet_loss = {{0}, {0.05}, {0.1}, {0.2}, {0.3}, {0.5}};
    trials.reserve(run.packet_loss.size());
    for (LossPoint& point : run.packet_loss) {
        trials.push_back({&point.accuracy, {.loss = point.packet_loss}});
    }
    if (run.model.remembers()) {
        for (LossPoint& point : run.acknowledged_loss.emplace(run.packet_loss)) {
            trials.push_back({&point.accuracy, {.loss = point.packet_loss, .acknowledged = true}});
        }
    }
    if (data.clocked) {
        for (LatePoint& point : run.delay.emplace(std::vector<LatePoint>{{0}, {1}, {2}, {4}, {8}})) {
            trials.push_back({&point.accuracy, {.delay = point.late}});
        }
        run.out_of_phase.emplace();
        for (const int rows : std::set{0, 1, data.input.window_stride / 2, data.input.window_stride}) {
            run.out_of_phase->push_back({rows});
        }
        for (LatePoint& point : *run.out_of_phase) {
            trials.push_back({&point.accuracy, {}, point.late});
        }
    }
    const FaultReplays replays(run, data, playlist, encoded, threads, poll);
    parallel_for(trials.size(), threads, [&](std::size_t index) {
        *trials[index].accuracy = replays.accuracy(trials[index].faults, trials[index].lag);
    });
    measure_dead_devices(run, replays, threads);
}

} // namespace tacet::gating
