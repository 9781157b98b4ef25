#include "experiment/target.h"

#include "energy/runs.h"
#include "experiment/design/search.h"
#include "federated/frontier.h"
#include "firmware/verify/target.h"
#include "support/text.h"

namespace tacet {
namespace {

TargetAnswer federate_within(const Setup& setup, const Dataset& data, const Target& target, int threads,
                             const Progress& progress) {
    const bool bytes = target.kind == Target::Kind::bytes;
    const auto cost = [&](const federated::FederatedRun& run) {
        return bytes ? static_cast<double>(run.bytes)
                     : 1 / energy::estimate(run, setup.energy).network.life_days;
    };
    auto found = federated::search_budget(data, setup.federated, cost,
                                          bytes ? target.amount : 1 / target.amount, threads, progress);
    const Run run{setup.source, setup.energy, make_result(std::move(found.run))};
    const federated::FederatedRun& result = run.federated();
    const std::string syncing = result.settings.sync == federated::Sync::none
                                    ? "never synchronising"
                                    : fmt::format("threshold {:g}", result.threshold());
    const energy::Estimate estimate = run.estimate();
    return {run, found.met,
            fmt::format(
                "{}: {}-bit parameters and {}, with {:.1f}% {} accuracy, {} and an estimated {} with {}.{}",
                found.met ? "Best within the target" : "Out of reach. The nearest", result.settings.bits,
                syncing, 100 * result.test_accuracy.value_or(result.final_accuracy),
                result.test_accuracy ? "held-out" : "online", format_bytes(static_cast<double>(result.bytes)),
                energy::format_life(estimate.network.life_days), estimate.sensor,
                found.met || bytes ? "" : " " + estimate.drain.sentence())};
}

} // namespace

Settings Target::fields() {
    std::vector<std::string> chips = firmware::target_names();
    chips.front() = any_chip; // The host has no limits.
    return {
        setting({"battery-days", "Battery life (days)", "The first battery must last this long."}, amount,
                {0.01, 1e9}),
        setting({"max-delay", "Longest delay (s)",
                 "The most time from a change until the centre has heard of a whole window of it. Auto is no "
                 "limit."},
                longest_delay, {1e-3, 1e9}),
        setting({"chip", "Chip", "Each device's program must fit this chip's flash and RAM."}, chip, chips),
        setting({"grid", "Try every window",
                 "Try every window at every rate and with every set of sensors, which takes two or three "
                 "times as long."},
                grid),
    };
}

TargetAnswer meet_target(RunKind kind, const Setup& setup, const Dataset& data, const Target& target,
                         int threads, const Progress& progress, const DesignPreview& preview) {
    if (kind == RunKind::federated) {
        if (target.longest_delay || target.chip != Target::any_chip || target.grid) {
            throw InputError(
                "A longest delay, a chip and a grid are for the search for a gated network only.");
        }
        return federate_within(setup, data, target, threads, progress);
    }
    if (target.kind == Target::Kind::bytes) {
        throw InputError("A byte budget is for federated learning; gating takes a saving.");
    }
    return search_design(setup, data, target, threads, progress, preview);
}

} // namespace tacet
