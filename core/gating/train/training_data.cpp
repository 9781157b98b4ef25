#include "gating/train/training_data.h"

#include "data/samples/augment.h"
#include "gating/train/cuts.h"
#include "gating/train/relevance.h"

#include <QHash>
#include <QJsonDocument>

#include <algorithm>
#include <iterator>

namespace tacet::gating {

namespace {

constexpr double validation_share = 0.15;
constexpr std::size_t most_copied_values = 8'000'000; // All copies together take at most 16 MB.
constexpr double copy_scaling = 0.05;                 // A turned sensor's gain varies by this much.

std::size_t hash_of(const auto& values) {
    return qHashBits(values.data(), values.size() * sizeof(values[0]));
}

std::vector<int> merged(const std::vector<int>& first, const std::vector<int>& second) {
    std::vector<int> both;
    std::ranges::merge(first, second, std::back_inserter(both));
    return both;
}

Holdout cross_fold(const Dataset& data, int number, int seed) {
    Holdout first = hold_out(data, number == 0 ? validation_share : 1.0 / cross_folds, seed);
    if (number <= 1 || first.kept.empty()) {
        return first;
    }
    Dataset rest = data;
    rest.train = first.kept;
    Holdout halves = hold_out(rest, 0.5, seed);
    if (number == cross_folds) {
        std::swap(halves.kept, halves.held);
    }
    return halves.held.empty() || halves.kept.empty() ? first
                                                      : Holdout{merged(first.held, halves.kept), halves.held};
}

} // namespace

TrainingData::TrainingData(const Dataset& data, const GatingSettings& settings, int threads,
                           const Progress& progress)
    : progress_(progress), inputs_(data, settings.class_weights, aim_for(data.input, settings), progress),
      threads_(threads), seed_(settings.seed),
      key_(fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", data.summary.sha256, hash_of(data.features),
                       hash_of(inputs_.labels), hash_of(data.train), hash_of(data.groups),
                       hash_of(data.breaks), hash_of(inputs_.class_weights), hash_of(data.labels),
                       qHash(QJsonDocument(to_json(data.input).toObject()).toJson()), data.clocked,
                       static_cast<int>(data.split), seed_)) {}

std::shared_ptr<const Holdout> TrainingData::fold(int number) const {
    static Memo<Holdout> memo(2 * (cross_folds + 1));
    return memo.get(fmt::format("{} {}", key_, number), [&] {
        Holdout samples = cross_fold(data(), number, seed_);
        return samples.held.empty() || samples.kept.empty() ? Holdout{data().train, data().train} : samples;
    });
}

Inputs TrainingData::inputs_for(const Plan& plan) const {
    static Memo<Dataset> memo(3);
    Inputs inputs = inputs_;
    if (plan.copies > 0) {
        progress_.report(0, "Copying the recordings");
        // All copies but one join the stretches of one class in random order.
        const CopySettings copies{.copies = plan.copies,
                                  .degrees = plan.turn,
                                  .scale = plan.turn > 0 ? copy_scaling : 0,
                                  .splice = plan.copies - 1,
                                  .most_values = most_copied_values,
                                  .seed = seed_};
        inputs.add_copies(memo.get(fmt::format("{} {} {}", key_, plan.copies, plan.turn),
                                   [&] { return make_copies(data(), data().train, copies, threads_); }));
    }
    return inputs;
}

void TrainingData::fit(Plan& plan, int number) const {
    const Poll poll = [&] { progress_.report(0, "Looking at the features"); };
    const auto samples = number < 0 ? std::make_shared<const Holdout>(Holdout{data().train}) : fold(number);
    const std::string of_fold = fmt::format("{} {}", key_, number);
    if (plan.shape.flags && plan.method != Method::open) {
        static Memo<std::vector<int>> memo(2 * (cross_folds + 1));
        for (const auto useless =
                 memo.get(of_fold, [&] { return useless_devices(inputs_, samples->kept, poll); });
             const int device : *useless) {
            plan.shape.kinds[device] = GateKind::never;
        }
    }
    if (plan.encoder == Encoder::thresholds) {
        static Memo<std::vector<std::vector<Cut>>> memo(2 * (cross_folds + 1));
        plan.shape.cuts = *memo.get(of_fold, [&] { return fit_cuts(inputs_, samples->kept, poll); });
    }
}

} // namespace tacet::gating
