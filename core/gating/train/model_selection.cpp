#include "gating/train/model_selection.h"

#include "gating/methods/methods.h"
#include "support/random.h"
#include "support/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tacet::gating {

namespace {

constexpr std::size_t most_validation_samples = 8192;

} // namespace

ModelSelection::ModelSelection(const TrainingData& training, GatingSettings wanted, int fold, Monitor& job)
    : shared(training), settings(std::move(wanted)), fold_number(fold), plan(plan_of(settings)),
      inputs(shared.inputs_for(plan)), monitor(job), samples(*shared.fold(fold)) {
    samples.held = playlist_of_some(inputs.data, samples.held, plan, most_validation_samples).samples;
}

void ModelSelection::begin(const char* stage, double until, std::int64_t steps) const {
    monitor.begin(stage, std::lerp(share_of_choices, share_of_selection, until), steps);
}

Plan ModelSelection::plan_of(const GatingSettings& other) const {
    Plan fitted = make_plan(shared.data(), other);
    shared.fit(fitted, fold_number);
    return fitted;
}

Candidate ModelSelection::explore(const Plan& wanted, int stream, bool previewed,
                                  const Network* start) const {
    Candidate result{std::make_unique<Trainer>(wanted, inputs, stream, monitor.poll())};
    Trainer& trainer = *result.trainer;
    if (start != nullptr) {
        trainer.network().inherit(*start);
    }
    trainer.explore(samples.kept, previewed ? monitor.follow(result.curve) : monitor.record(result.curve));
    result.validation = assess(trainer.pass(), trainer.network(), samples.held);
    return result;
}

double ModelSelection::cost(const Candidate& candidate) const {
    return candidate.validation.loss + plan.goal.lambda * plan.goal.messages(candidate.validation.rates);
}

// New recordings hold more surprises than those that a network has learnt, and so make it say more. The rate
// on validation samples is taken one standard error high, so that most test sets keep the budget.
double ModelSelection::surprise(const Candidate& candidate) const {
    constexpr std::size_t pieces = 8;
    Trainer& trainer = *candidate.trainer;
    const auto rates_of = [&](std::span<const int> played) {
        std::vector<double> rates;
        Conditions conditions;
        const std::size_t length = std::max<std::size_t>(played.size() / pieces, 1);
        for (; played.size() >= length; played = played.subspan(length)) {
            rates.push_back(
                assess(trainer.pass(), trainer.network(), played.first(length), conditions).transmissions());
            conditions.timeline.restarts = 0;
        }
        return summarise(rates);
    };
    const Summary known = rates_of(
        playlist_of_some(inputs.data, samples.kept, trainer.plan(), most_validation_samples).samples);
    // A random split leaves samples in the order of the file, whose pieces differ by more than chance.
    std::vector<int> held = samples.held;
    const bool alike = inputs.data.split == SplitKind::random;
    if (alike) {
        Random(plan.seed).shuffle(held);
    }
    const Summary fresh = rates_of(held);
    constexpr double most = 1.25; // Beyond this, a few validation recordings merely changed class more often.
    const double high = fresh.mean + fresh.deviation / std::sqrt(pieces);
    // Samples that are drawn alike differ as much by chance as by surprise, so half of the excess counts.
    const double expected = alike ? std::midpoint(known.mean, high) : high;
    return known.mean > 0 ? std::clamp(expected / known.mean, 1.0, most) : 1;
}

Candidate select_only(const ModelSelection& selection) {
    selection.begin("Training", 1, Trainer::exploring_steps(selection.plan));
    return selection.explore(selection.plan, 0, true);
}

} // namespace tacet::gating
