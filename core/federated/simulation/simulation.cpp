#include "federated/simulation/simulation.h"

#include "device/tacet_average.h"
#include "federated/protocol/vectors.h"
#include "federated/simulation/recorder.h"
#include "support/parallel.h"

#include <algorithm>
#include <chrono>

namespace tacet::federated {
namespace {

constexpr std::chrono::milliseconds preview_interval{60};
constexpr std::size_t compared_samples = 2000;

class Simulation {
public:
    Simulation(const Dataset& data, const Plan& plan, int threads, const Progress& progress)
        : data_(data), plan_(plan), progress_(progress), threads_(threads),
          width_(data.input.feature_count()),
          shared_(std::make_shared<SharedModel>(plan.model, Start::blank)),
          coordinator_(shared_, [this](std::size_t count, const auto& task) { for_each(count, task); }),
          clients_(plan.model.rules.learners),
          snapshot_{.lock_step = true, .learners = std::vector<Totals>(clients_.size())} {
        for_each(clients_.size(), [&](std::size_t id) {
            clients_[id].learner = Learner::create(shared_, static_cast<int>(id));
        });
    }

    void play_round(int round, Recorder& recorder) {
        round_ = round;
        snapshot_.learner = static_cast<int>(recorder.entry_of(round + 1) % std::ssize(clients_));
        snapshot_.divergence.assign(clients_.size(), 0);
        snapshot_.synced.assign(clients_.size(), 0);
        for_each(clients_.size(), [&](std::size_t id) { learn(id); });
        while (carry_to_coordinator()) {
            coordinator_.advance();
            const std::vector<Outgoing> outgoing = coordinator_.take_outgoing();
            if (outgoing.front().learner == Outgoing::everyone) {
                for_each(clients_.size(), [&](std::size_t id) { deliver(id, outgoing.front().message); });
            } else {
                for_each(outgoing.size(), [&](std::size_t index) {
                    deliver(outgoing[index].learner, outgoing[index].message);
                });
            }
        }
        std::tie(snapshot_.truth, snapshot_.prediction) = clients_[snapshot_.learner].answers.back();
        const bool late = round >= plan_.rounds - (plan_.rounds + 3) / 4;
        for (std::size_t id = 0; id < clients_.size(); ++id) {
            for (const auto& [truth, prediction] : clients_[id].answers) {
                snapshot_.correct += prediction == truth ? 1 : 0;
                late_confusion_[truth * data_.classes.size() + prediction] += late ? 1 : 0;
            }
            snapshot_.learners[id].wake_ups += std::exchange(clients_[id].used_radio, false) ? 1 : 0;
        }
        snapshot_.round = round + 1;
        snapshot_.syncs = coordinator_.state().syncs;
        snapshot_.partial_syncs = coordinator_.state().partial_syncs;
        recorder.add(snapshot_);
    }

    // It covers the online predictions of the last quarter of the rounds.
    const Blob<std::int32_t>& late_confusion() const { return late_confusion_; }

    FederatedModel model() const {
        FederatedModel model = coordinator_.model();
        std::vector<const tacet_counts*> parts = all_counts();
        if (!coordinator_.state().averaged) {
            set_parameters(model, clients_.front().learner->parameters());
            parts.resize(1);
        }
        const Counts counts = pool(shared_->tables.tree, parts, parts.size());
        for (std::size_t cell = 0; cell < model.counts.size(); ++cell) {
            model.counts[cell] = tacet_vector_get(counts.cells, TACET_COUNT_BITS, cell);
        }
        model.count_scale = counts.scale;
        return model;
    }

    // What floating point makes of everything that the learners counted.
    FederatedModel ideal_model() const {
        FederatedModel model = plan_.model;
        if (model.rules
                .counting()) { // Sixteen bits are as good, and apply the class weights in the same way.
            model.bits = 16;
            model.fraction_bits = max_fraction_bits;
            std::vector<std::uint32_t> sums(model.counts.size());
            for (const tacet_counts* part : all_counts()) {
                tacet_average_add(sums.data(), part->cells, sums.size(), TACET_COUNT_BITS);
            }
            set_parameters(model, estimate(DeviceTables(model).tree, sums).bytes());
            return model;
        }
        model.floating = true;
        model.clear();
        Parameters parameters(parameter_vector(model));
        settle(DeviceTables(model), parameters, pool(shared_->tables.tree, all_counts(), 1));
        set_parameters(model, parameters.bytes());
        return model;
    }

private:
    struct Client {
        std::unique_ptr<Learner> learner;
        Message outbox;
        std::vector<std::pair<int, int>> answers; // Each sample of this round has its truth and prediction.
        bool used_radio = false;
    };

    std::vector<const tacet_counts*> all_counts() const {
        std::vector<const tacet_counts*> parts(clients_.size());
        std::ranges::transform(clients_, parts.begin(),
                               [](const Client& client) { return &client.learner->counts(); });
        return parts;
    }

    void for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
        parallel_for(count, threads_, [&](std::size_t index) {
            progress_.report(static_cast<double>(round_) / plan_.rounds, "Learning");
            task(index);
        });
    }

    void learn(std::size_t id) {
        Client& client = clients_[id];
        client.answers.clear();
        for (const int sample : plan_.batch(static_cast<int>(id), round_)) {
            const int truth = data_.labels[sample];
            client.answers.emplace_back(
                truth, client.learner->step({&data_.features[sample * width_], width_}, truth));
        }
        client.outbox = client.learner->end_round();
        snapshot_.learners[id].samples += plan_.model.rules.batch;
        snapshot_.divergence[id] = static_cast<float>(client.learner->divergence());
        note_work(id);
    }

    void deliver(std::size_t id, const Message& message) {
        Client& client = clients_[id];
        require_accepted(client.learner->receive(message, client.outbox));
        client.used_radio = true;
        Totals& totals = snapshot_.learners[id];
        ++totals.messages_received;
        totals.bytes_received += std::ssize(message);
        if (client.outbox.empty()) { // Only a request is answered, so this was an average.
            ++totals.syncs;
            snapshot_.synced[id] = 1;
        }
        note_work(id);
    }

    // Returns whether any learner had something to say.
    bool carry_to_coordinator() {
        for (std::size_t id = 0; id < clients_.size(); ++id) {
            if (const Message message = std::exchange(clients_[id].outbox, {}); !message.empty()) {
                progress_.report(static_cast<double>(round_) / plan_.rounds, "Learning");
                require_accepted(coordinator_.receive(message));
                clients_[id].used_radio = true;
                ++snapshot_.learners[id].messages_sent;
                snapshot_.learners[id].bytes_sent += std::ssize(message);
            }
        }
        return !coordinator_.idle();
    }

    void note_work(std::size_t id) {
        const tacet_work work = clients_[id].learner->take_work();
        snapshot_.learners[id].sweeps += work.sweeps;
        snapshot_.learners[id].updates += work.moves;
    }

    static void require_accepted(Verdict verdict) {
        if (verdict != TACET_ACCEPTED) {
            throw JobError("A simulated message was refused as {}.", verdict_name(verdict));
        }
    }

    const Dataset& data_;
    const Plan& plan_;
    const Progress& progress_;
    int threads_;
    std::size_t width_;
    std::shared_ptr<const SharedModel> shared_;
    Coordinator coordinator_;
    std::vector<Client> clients_;
    Snapshot snapshot_;
    Blob<std::int32_t> late_confusion_ = Blob<std::int32_t>(data_.classes.size() * data_.classes.size());
    int round_ = 0;
};

double disagreement(const Dataset& data, const FederatedModel& model, const FederatedModel& other,
                    const Progress& progress) {
    const std::vector<int>& samples = data.test.empty() ? data.train : data.test;
    const std::size_t count = std::min(samples.size(), compared_samples);
    Predictor first(model);
    Predictor second(other);
    int different = 0;
    for (std::size_t index = 0; index < count; ++index) {
        if (index % 64 == 0) {
            progress.report(1, "Testing");
        }
        const std::span<const std::int16_t> features =
            data.features_of(samples[index * samples.size() / count]);
        different += first.predict(features) != second.predict(features) ? 1 : 0;
    }
    return different / static_cast<double>(count);
}

} // namespace

void score_on_test_samples(FederatedRun& run, const Dataset& data, const Progress& progress) {
    if (data.test.empty()) {
        return;
    }
    const std::size_t classes = data.classes.size();
    Blob<std::int32_t> confusion(classes * classes);
    Predictor predictor(run.model);
    std::vector<int> answers(data.labels.size(), -1);
    const auto answer = [&](int sample) {
        if (answers[sample] < 0) {
            progress.report(1, "Testing");
            answers[sample] = predictor.predict(data.features_of(sample));
        }
        return answers[sample];
    };
    std::vector<int> test_answers;
    for (const int sample : data.test) {
        ++confusion[data.labels[sample] * classes + test_answers.emplace_back(answer(sample))];
    }
    for (const auto& [first, count] : data.clocked ? data.stretches(data.test) : std::vector<Stretch>()) {
        for (int sample = first; sample < first + count; ++sample) {
            answer(sample); // The unlabelled samples between the others are played too.
        }
    }
    run.stream = score_stream(data, data.test, answers);
    run.beats_majority = beats_majority(data, data.test, test_answers);
    run.confusion = std::move(confusion);
    run.test_accuracy = run.class_scores()->accuracy;
}

void measure_baseline(FederatedRun& run, const Dataset& data, Plan plan, int threads,
                      const Progress& progress) {
    Rules& rules = plan.model.rules;
    const auto keep = [&](const FederatedRun& baseline) {
        run.baseline = Baseline{baseline.learners};
        for (const HistoryEntry& entry : baseline.history) {
            run.baseline->history.push_back(entry.totals);
        }
    };
    if (rules.sync == Sync::periodic && rules.period == 1) {
        keep(run);
        return;
    }
    rules.sync = Sync::periodic;
    rules.period = 1;
    Simulation simulation(data, plan, threads, progress);
    Recorder recorder({.model = plan.model, .planned_rounds = plan.rounds});
    for (int round = 0; round < plan.rounds; ++round) {
        simulation.play_round(round, recorder);
    }
    keep(recorder.run());
}

FederatedRun simulate_plan(const Dataset& data, const FederatedSettings& settings, const Plan& plan,
                           int threads, const Progress& progress, const Preview& preview) {
    using Clock = std::chrono::steady_clock;
    Simulation simulation(data, plan, threads, progress);
    Recorder recorder({.settings = settings,
                       .data = data.summary,
                       .model = plan.model,
                       .planned_rounds = plan.rounds,
                       .holdout_samples = plan.holdout_samples,
                       .lowest_threshold = plan.lowest_threshold,
                       .highest_threshold = plan.highest_threshold});
    recorder.run().warnings = plan.warnings;
    Clock::time_point next_preview;
    for (int round = 0; round < plan.rounds; ++round) {
        simulation.play_round(round, recorder);
        if (preview && round + 1 < plan.rounds && Clock::now() >= next_preview) {
            preview(recorder.run());
            next_preview = Clock::now() + preview_interval;
        }
    }
    FederatedRun run = std::move(recorder.run());
    run.model = simulation.model();
    run.class_weight_power = plan.class_weight_power;
    run.confusion = simulation.late_confusion();
    score_on_test_samples(run, data, progress);
    if (!run.model.floating) {
        run.disagreement = disagreement(data, run.model, simulation.ideal_model(), progress);
    }
    if (run.syncs == 0 && (settings.sync != Sync::none || settings.partition != Partition::iid)) {
        run.warnings.emplace_back(
            "The learners never synchronised, so the model is that of learner 0 alone.");
    }
    return run;
}

} // namespace tacet::federated
