#include "fleet/live_run.h"

#include "federated/simulation/simulation.h"
#include "fleet/state_files.h"

#include <QFileInfo>

namespace tacet::fleet {

std::string live_state_path(const federated::FederatedRun& start, const std::string& experiment_path,
                            const std::string& folder, const std::string& fleet) {
    return state_path(state_stem(experiment_path, folder, fleet, Codec(start)), false);
}

federated::FederatedRun live_run(const federated::FederatedRun& start, const std::string& state_path) {
    if (!QFileInfo::exists(QString::fromStdString(state_path))) {
        throw InputError("There is no {}. A coordinator writes it once learners with new data have joined.",
                         state_path);
    }
    const SavedState saved = read_state(state_path, Codec(start), false);
    federated::Coordinator coordinator(
        std::make_shared<federated::SharedModel>(start.model, federated::Start::trained));
    coordinator.restore(saved.machine);

    // The history is rebuilt from the milestones, which have only the sum over all learners.
    Snapshot last = saved.statistics.figures;
    last.round = std::max(last.round, 1);
    last.syncs = saved.machine.syncs;
    last.partial_syncs = saved.machine.partial_syncs;
    federated::Recorder recorder(start);
    for (const Milestone& milestone : saved.statistics.milestones.value_or(std::vector<Milestone>())) {
        Snapshot earlier = Statistics(start.model.rules.learners).figures;
        earlier.run = last.run;
        earlier.round = milestone.round;
        earlier.syncs = milestone.syncs;
        earlier.correct = milestone.correct;
        earlier.learners.front() = milestone.totals;
        recorder.add(earlier);
    }
    recorder.add(last);

    federated::FederatedRun run = std::move(recorder.run());
    run.planned_rounds = run.rounds;
    run.model = coordinator.model();
    run.class_weight_power = start.class_weight_power;
    run.warnings = {
        "A real fleet learnt this model. Its settings give only the simulation that the fleet started from."};
    if (run.history.back().totals.samples == 0) {
        run.warnings.emplace_back(
            "No learner reported its answers, so the online accuracy is unknown and shown as 0.");
    }
    run.check();
    return run;
}

void test_live_run(federated::FederatedRun& run, const Dataset& data, const Progress& progress) {
    const bool same = data.summary.sha256 == run.data.sha256 && data.classes == run.model.classes &&
                      data.summary.split == run.data.split &&
                      data.summary.test_samples == run.data.test_samples &&
                      data.input.reading_count() == run.model.input.reading_count() &&
                      std::ranges::all_of(data.test, [&, step = 0](int sample) mutable {
                          return step++ % 97 != 0 ||
                                 std::ranges::equal(data.features_of(sample),
                                                    run.model.input.features(data.example(sample).readings));
                      });
    if (same) {
        score_on_test_samples(run, data, progress);
    } else {
        run.warnings.emplace_back("The experiment's data has changed, so there is no held-out accuracy.");
    }
}

} // namespace tacet::fleet
