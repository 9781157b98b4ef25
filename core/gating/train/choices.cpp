#include "gating/train/choices.h"

#include "data/samples/augment.h"
#include "gating/methods/methods.h"
#include "gating/train/model_selection.h"
#include "support/text.h"

#include <QJsonDocument>

#include <algorithm>
#include <array>
#include <numeric>

namespace tacet::gating {

namespace {

// Early stopping looks at a trial after these shares of its steps.
constexpr std::array stopping_shares = {0.125, 0.25, 0.5};

constexpr double negligible_gain = 0.003;
constexpr int steps_for_gates = 600; // Gates take this long to answer a price.

struct TrialScores {
    double accuracy = 0; // With memory, it is the mean of the recorded order and a shuffled one.
    std::array<double, stopping_shares.size()> early{};
    double majority = 0; // Always giving the best single answer scores this.
};

double majority_score(const Inputs& inputs, std::span<const int> samples) {
    std::vector<double> weights(inputs.class_weights.size());
    for (const int sample : samples) {
        weights[std::max(inputs.labels[sample], 0)] += inputs.weight_of(sample);
    }
    return std::ranges::max(weights) / std::max(std::reduce(weights.begin(), weights.end()), 1e-9);
}

// Accuracies count each sample by its class weight.
TrialScores score_trial(const ModelSelection& selection, bool open, bool previewed) {
    Plan plan = selection.plan;
    if (open) {
        std::ranges::replace(plan.shape.kinds, GateKind::step, GateKind::always);
        std::ranges::fill(plan.shape.heartbeats, 1);
    }
    Plan shuffling = plan;
    shuffling.splice = plan.splice > 0 ? plan.splice : INT32_MAX;
    const std::vector<int>& recorded = selection.samples.held;
    const std::vector<int> shuffled =
        playlist_of_some(selection.inputs.data, selection.shared.fold(selection.fold_number)->held, shuffling,
                         recorded.size())
            .samples;
    Trainer trainer(plan, selection.inputs, 0, selection.monitor.poll());
    const auto accuracy = [&] {
        const auto on = [&](std::span<const int> samples) {
            return assess(trainer.pass(), trainer.network(), samples).weighted_accuracy;
        };
        return shuffled == recorded ? on(recorded) : std::midpoint(on(recorded), on(shuffled));
    };
    TrialScores scores{.majority = majority_score(selection.inputs, recorded)};
    Curve curve;
    const auto watch = previewed ? selection.monitor.follow(curve) : selection.monitor.count();
    trainer.explore(selection.samples.kept, [&](Trainer&) {
        watch(trainer);
        for (std::size_t index = 0; open && index < stopping_shares.size(); ++index) {
            if (trainer.steps_taken() ==
                static_cast<int>(stopping_shares[index] * Trainer::exploring_steps(plan))) {
                scores.early[index] = accuracy();
            }
        }
    });
    scores.accuracy = accuracy();
    return scores;
}

TrialScores run_trial(const TrainingData& training, GatingSettings settings, int fold, bool open,
                      bool previewed, Monitor& monitor) {
    static Memo<TrialScores> memo(1024);
    // Nothing that is set after training bears on a trial.
    const GatingSettings usual;
    settings.bits = usual.bits;
    settings.alarms = usual.alarms;
    settings.sensing = Sensing::always;
    settings.sensor_duty.reset();
    settings.saving.reset();
    if (open) {
        settings.lambda = 0;
        settings.budget = usual.budget;
        settings.message_prices.clear();
        settings.heartbeat.reset();
    }
    const QByteArray described = QJsonDocument(to_json(settings).toObject()).toJson(QJsonDocument::Compact);
    return *memo.get(fmt::format("{} {} {} {}", training.key(), fold, open, described.toStdString()), [&] {
        return score_trial(ModelSelection(training, settings, fold, monitor), open,
                           previewed && monitor.previews());
    });
}

// Lists the candidates in the order of preference. Whatever the user has set stays.
std::vector<GatingSettings> network_candidates(const Dataset& data, const GatingSettings& settings) {
    constexpr double any_way_round = 180;
    const Plan usual = make_plan(data, settings);
    GatingSettings first = settings;
    first.method = usual.shape.remembers() ? Method::change : usual.shape.flags ? Method::hard : usual.method;
    first.encoder = usual.encoder;
    first.turn = usual.turn;
    std::vector<GatingSettings> candidates{first};
    if (!usual.shape.flags) {
        return candidates; // The paper's methods are trained as the paper has them.
    }
    if (!settings.turn && settings.copies != 0 && data.clocked && has_axes(data)) {
        for (const double turn : {0.0, slight_turn, any_way_round}) {
            if (turn != usual.turn) {
                candidates.emplace_back(first).turn = turn;
            }
        }
    }
    const auto add_thresholds = [&](const GatingSettings& like) {
        if (settings.encoder == Encoder::automatic && settings.model != Model::uncom) {
            candidates.emplace_back(like).encoder = Encoder::thresholds;
        }
    };
    add_thresholds(first);
    if (settings.method == Method::automatic && usual.shape.remembers() && usual.shape.features.size() > 1) {
        first.method = Method::hard;
        candidates.push_back(first);
        add_thresholds(first);
    }
    return candidates;
}

std::string describe_candidate(const GatingSettings& candidate) {
    std::vector<std::string> parts{candidate.encoder == Encoder::thresholds ? "thresholds" : "features",
                                   candidate.method == Method::change ? "with memory" : "without memory"};
    if (candidate.turn > 0) {
        parts.push_back(fmt::format("copies turned by {:g}°", *candidate.turn));
    }
    return join(parts, ", ");
}

} // namespace

std::optional<Choice> choose_network(const TrainingData& training, GatingSettings& settings,
                                     Monitor& monitor) {
    const Dataset& data = training.data();
    std::vector<GatingSettings> candidates = network_candidates(data, settings);
    // Without memory a step is cheap, and only few groups give a long training peculiarities to learn.
    const bool may_stop =
        !settings.steps &&
        (candidates.front().method == Method::change ||
         (data.split == SplitKind::group && (candidates.size() > 1 || settings.method == Method::base)));
    if (candidates.size() == 1 && !may_stop) {
        return std::nullopt;
    }
    for (GatingSettings& candidate : candidates) {
        candidate.steps = trial_steps(make_plan(data, candidate));
    }
    monitor.begin("Choosing the network", share_of_choices / 2,
                  (std::ssize(candidates) + cross_folds) * *candidates.front().steps);
    const auto trial = [&](std::size_t index, int fold) {
        return run_trial(training, candidates[index], 1 + fold, true, index == 0 && fold == 0, monitor);
    };
    const std::vector<RankedCandidate> ranking =
        select_candidates(candidates.size(),
                          {.folds = cross_folds,
                           .tolerance = validation_noise,
                           .hopeless = 0.06,
                           .most_kept = 3,
                           .threads = training.threads()},
                          [&](std::size_t index, int fold) { return trial(index, fold).accuracy; });

    const std::size_t winner = ranking.front().index;
    const GatingSettings& best = candidates[winner];
    settings.encoder = best.encoder;
    settings.turn = best.turn;
    if (settings.method == Method::automatic && best.method == Method::hard) {
        settings.method = Method::hard;
    }
    if (may_stop) {
        // Training stops at the first look after which validation gained next to nothing.
        const std::size_t stop = select_candidates(stopping_shares.size() + 1,
                                                   {.folds = cross_folds, .tolerance = negligible_gain},
                                                   [&](std::size_t index, int fold) {
                                                       const TrialScores scores = trial(winner, fold);
                                                       return index < stopping_shares.size()
                                                                  ? scores.early[index]
                                                                  : scores.accuracy;
                                                   })
                                     .front()
                                     .index;
        if (stop < stopping_shares.size()) {
            // A whole schedule spends half of its steps at a low rate, so it gets twice as many.
            const int steps = static_cast<int>(2 * stopping_shares[stop] * *best.steps);
            settings.steps = settings.method == Method::base ? steps : std::max(steps, steps_for_gates);
        }
    }
    if (ranking.size() == 1) {
        return std::nullopt;
    }
    // A runner-up that was dropped early is set beside the winner on the folds that both ran.
    const RankedCandidate& second = ranking[1];
    double winner_score = 0;
    for (int fold = 0; fold < second.folds; ++fold) {
        winner_score += trial(winner, fold).accuracy / second.folds;
    }
    return Choice{describe_candidate(best), describe_candidate(candidates[second.index]), winner_score,
                  second.score};
}

double choose_lambda(const TrainingData& training, const GatingSettings& settings, Monitor& monitor) {
    GatingSettings brief = settings;
    const Plan plan = make_plan(training.data(), settings);
    brief.steps = std::max({trial_steps(plan), std::min(plan.steps, steps_for_gates), plan.steps / 4});
    const auto trial = [&](double lambda) {
        GatingSettings priced = brief;
        priced.lambda = lambda;
        return run_trial(training, priced, 0, false, lambda == 0, monitor);
    };
    // Trials are kept, so the second list trains only the two prices that it adds above the first's winner.
    std::vector<double> prices{0, 0.002, 0.02, 0.2};
    monitor.begin("Choosing lambda", share_of_choices, std::int64_t{5} * *brief.steps);
    const auto highest_within = [&](double tolerance) {
        std::ranges::sort(prices, std::greater());
        return prices[select_candidates(prices.size(),
                                        {.tolerance = tolerance, .threads = training.threads()},
                                        [&](std::size_t index, int) { return trial(prices[index]).accuracy; })
                          .front()
                          .index];
    };
    // The best of several trials is high by their noise, so a true point looks like more. Where the model
    // leads the majority by little, a whole point would be much of what there is to have.
    const TrialScores best = trial(highest_within(0));
    const double tolerance =
        std::clamp((best.accuracy - best.majority) / 10, negligible_gain, validation_noise);
    const double coarse = highest_within(tolerance);
    prices.insert(prices.end(), {2.5 * coarse, 5 * coarse});
    return *parse_number(fmt::format("{:.1g}", highest_within(tolerance)));
}

} // namespace tacet::gating
