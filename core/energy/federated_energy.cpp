#include "energy/operations.h"
#include "energy/runs.h"
#include "federated/run.h"

#include <algorithm>

namespace tacet::energy {
namespace {

using federated::FederatedModel;
using federated::Totals;

// What one learner did, as fractions.
struct Activity {
    double rounds = 0;
    double samples = 0;
    double sweeps = 0;
    double reads = 0; // A counting learner reads this many counts to predict while it is alone.
    double wake_ups = 0;
    Messages updates;
    Messages averages;
    double requests = 0;
};

// `share` scales totals of several learners down to one.
Activity activity_of(const Totals& totals, int rounds, double share) {
    const auto real = [](std::int64_t count) { return static_cast<double>(count); };
    const auto each = [&](std::int64_t bytes, std::int64_t count) {
        return count > 0 ? real(bytes) / real(count) : 0;
    };
    const std::int64_t averages = std::min(totals.syncs, totals.messages_received);
    const std::int64_t requests = totals.messages_received - averages;
    const std::int64_t average_bytes = totals.bytes_received - requests * TACET_WIRE_OVERHEAD;
    return {.rounds = real(rounds),
            .samples = share * real(totals.samples),
            .sweeps = share * real(totals.sweeps),
            .reads = share * real(totals.updates),
            .wake_ups = share * real(totals.wake_ups),
            .updates = {share * real(totals.messages_sent), each(totals.bytes_sent, totals.messages_sent)},
            .averages = {share * real(averages), each(average_bytes, averages)},
            .requests = share * real(requests)};
}

// Cortex-M4 instructions, fitted to the counts of `verify`.
struct Instructions {
    double node = 0; // These three are for each sample: for each node, and each of its bins and classes.
    double bin = 0;
    double label = 0;
    double sweep = 0; // These four are for each parameter.
    double round = 0;
    double update = 0;
    double average = 0;
    double read = 0;
};

// A round of fitting includes the inference before its sweeps, and the divergence after them.
constexpr Instructions fitting{200, 8, 20, 185, 90, 90, 90, 0};
constexpr Instructions counting{200, 8, 20, 100, 0, 260, 150, 22};

class LearnerCosts {
public:
    explicit LearnerCosts(const federated::FederatedRun& run)
        : model_(run.model), costs_(model_.rules.counting() ? counting : fitting),
          parameters_(static_cast<double>(model_.parameter_count())),
          synchronises_(run.settings.sync != federated::Sync::none) {
        const InputSpec& input = model_.input;
        for (int device = 0; device < std::ssize(input.devices); ++device) {
            constexpr double range_check = 25;
            sample_operations_ += front_end_operations(input, device) +
                                  range_check * input.window_stride *
                                      static_cast<double>(input.devices[device].channels.size());
            sensing_.push_back(sensing_of(input, device, run.data.name));
        }
        for (const federated::Node& node : model_.nodes) {
            sample_operations_ += costs_.node + costs_.bin * node.bins() +
                                  costs_.label * static_cast<double>(model_.classes.size());
        }
        Totals all;
        for (const Totals& learner : run.learners) {
            all += learner;
        }
        const Activity typical = activity_of(all, run.rounds, 1);
        update_bytes_ = typical.updates.count > 0 ? typical.updates.bytes : plain_bytes(TACET_WIRE_UPDATE);
        average_bytes_ =
            typical.averages.count > 0 ? typical.averages.bytes : plain_bytes(TACET_WIRE_AVERAGE);
    }

    double round_rows() const { return static_cast<double>(model_.rules.batch) * model_.input.window_stride; }

    // A guess at the baseline for a run that has none, from the mean sizes of its messages.
    Activity extrapolated(Activity activity) const {
        activity.sweeps = std::min(activity.sweeps, activity.rounds * model_.rules.iterations);
        activity.wake_ups = activity.rounds;
        activity.updates = {activity.rounds, update_bytes_};
        activity.averages = {activity.rounds, average_bytes_};
        activity.requests = 0;
        return activity;
    }

    // Divided over `periods`.
    Workload workload(const Activity& activity, double periods, std::string name = {}) const {
        const double passes = costs_.sweep * activity.sweeps + costs_.round * activity.rounds;
        const double exchanges =
            costs_.update * activity.updates.count + costs_.average * activity.averages.count;
        const auto spread = [&](Messages messages) {
            return Messages{messages.count / periods, messages.bytes};
        };
        return {.name = std::move(name),
                .sensing = sensing_,
                .operations = (activity.samples * sample_operations_ + passes * parameters_ +
                               costs_.read * activity.reads) /
                              periods,
                .message_operations = exchanges * parameters_ / periods,
                .wake_ups = activity.wake_ups / periods,
                .sent = {spread(activity.updates)},
                .received = {spread(activity.averages), spread({activity.requests, TACET_WIRE_OVERHEAD})},
                .listens = synchronises_ || activity.averages.count > 0};
    }

private:
    double plain_bytes(std::uint8_t kind) const {
        const std::uint8_t parts = tacet_wire_parts(static_cast<std::uint8_t>(model_.rules.protocol), kind);
        return static_cast<double>(TACET_WIRE_OVERHEAD +
                                   tacet_wire_plain_bytes(static_cast<std::size_t>(parameters_),
                                                          model_.floating ? 32 : model_.bits, parts));
    }

    const FederatedModel& model_;
    Instructions costs_;
    double parameters_;
    bool synchronises_;
    double sample_operations_ = 400; // The calls themselves take this many.
    std::vector<SensorSet> sensing_;
    double update_bytes_ = 0;
    double average_bytes_ = 0;
};

} // namespace

Estimate estimate(const federated::FederatedRun& run, const EnergySettings& settings) {
    const LearnerCosts costs(run);
    Network network{costs.round_rows(), {}, run.model.input.row_seconds};
    Network always = network;
    const int rounds = std::max(run.rounds, 1);
    for (std::size_t learner = 0; learner < run.learners.size(); ++learner) {
        const std::string name = fmt::format("Learner {}", learner);
        const Activity activity = activity_of(run.learners[learner], rounds, 1);
        network.devices.push_back(costs.workload(activity, rounds, name));
        always.devices.push_back(costs.workload(run.baseline
                                                    ? activity_of(run.baseline->learners[learner], rounds, 1)
                                                    : costs.extrapolated(activity),
                                                rounds, name));
    }
    Estimate result = estimate(network, always, settings);
    result.baseline =
        run.baseline ? "synchronising in every round" : "synchronising in every round (extrapolated)";
    if (run.model.floating) {
        result.notes.emplace_back("Computing is charged as for integers; floating point would cost more.");
    }
    return result;
}

EnergyHistory cumulative_energy(const federated::FederatedRun& run, const EnergySettings& settings) {
    const LearnerCosts costs(run);
    const Hardware hardware = settings.hardware();
    const double hz = settings.rate(run.model.input.row_seconds);
    const double round_seconds = costs.round_rows() / hz;
    EnergyHistory history;
    for (const federated::HistoryEntry& entry : run.history) {
        const double share = 1.0 / run.model.rules.learners;
        const Activity activity = activity_of(entry.totals, entry.round, share);
        const Activity always =
            run.baseline ? activity_of(run.baseline->history[history.joules.size()], entry.round, share)
                         : costs.extrapolated(activity);
        const auto joules = [&](const Activity& done) {
            return joules_of(costs.workload(done, 1), entry.round * round_seconds, hz, settings, hardware);
        };
        history.joules.push_back(joules(activity));
        history.always_joules.push_back(joules(always));
    }
    return history;
}

} // namespace tacet::energy
