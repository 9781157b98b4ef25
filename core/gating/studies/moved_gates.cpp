#include "gating/studies/moved_gates.h"

#include "gating/model/evaluate.h"
#include "gating/model/thresholds.h"
#include "gating/training.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

namespace tacet::gating {
namespace {

double budgeted_rate(const std::vector<double>& rates, Budget budget) {
    return budget == Budget::busiest
               ? std::ranges::max(rates)
               : std::reduce(rates.begin(), rates.end()) / static_cast<double>(rates.size());
}

// A device speaks while its entropy is below the threshold, which all devices share.
void move_entropy_gates(GatedModel& model, const Dataset& data, const Playlist& playlist,
                        const GatingSettings& settings, const Poll& poll) {
    const auto set = [&](int threshold) {
        for (DeviceModel& device : model.devices) {
            device.threshold = threshold;
        }
    };
    int low = 0;
    for (int high = std::numeric_limits<std::int16_t>::max(); high - low > 1;) {
        const int middle = std::midpoint(low, high);
        set(middle);
        const Usage usage = usage_of(model, replay(model, data, playlist, 1, poll));
        (budgeted_rate(usage.transmit_rates, settings.budget) * settings.saving.value() <= 1 ? low : high) =
            middle;
    }
    set(low);
}

} // namespace

bool has_movable_gates(Method method) {
    return method == Method::change || method == Method::timer || method == Method::greedyent;
}

GatingRun with_moved_gates(const GatingRun& trained, const Dataset& data, const GatingSettings& settings,
                           const Poll& poll) {
    GatingRun run{
        .settings = settings, .resolved = trained.resolved, .data = trained.data, .model = trained.model};
    const Playlist some = make_playlist(data, data.train, trained.splice(), settings.seed).excerpt(2048);
    if (trained.method() == Method::greedyent) {
        move_entropy_gates(run.model, data, some, settings, poll);
    } else {
        // Training has allowed for what new data adds, so the rate on familiar data changes in proportion.
        const Encoded encoded = encode(run.model, data, some, 1, poll);
        const double rate = budgeted_rate(transmit_rates(run.model, some, encoded), settings.budget) *
                            trained.settings.saving.value() / settings.saving.value();
        const GatedModel shape = untrained_model(data.input, data.classes, settings);
        for (std::size_t device = 0; device < shape.devices.size(); ++device) {
            if (auto& memory = run.model.devices[device].memory; memory && shape.devices[device].memory) {
                memory->heartbeat = shape.devices[device].memory->heartbeat;
                memory->first_wait = shape.devices[device].memory->first_wait;
            }
        }
        if (trained.method() == Method::change) {
            meet_rate(run.model, some, encoded, rate, settings.budget, poll);
        }
    }
    evaluate(run, data, run.playlist(data), {}, 1, poll, Figures::plain);
    run.float_accuracy = run.accuracy + trained.float_accuracy - trained.accuracy;
    return run;
}

} // namespace tacet::gating
