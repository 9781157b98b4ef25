#include "gating/methods/methods.h"
#include "gating/model/evaluate.h"
#include "gating/model/quantise.h"
#include "gating/model/thresholds.h"
#include "gating/run.h"
#include "gating/train/model_selection.h"
#include "gating/training.h"
#include "support/parallel.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tacet::gating {

namespace {

bool same_but_for_bits(GatingSettings first, const GatingSettings& second) {
    first.bits = second.bits;
    return first == second;
}

// From 8 bits up, rounding the finished network loses next to nothing. Raw features have long tails and need
// more.
bool needs_fine_tuning(const Plan& plan, int bits) {
    return bits < (plan.shape.values > 0 ? 8 : 10);
}

// With few groups, a long training learns their peculiarities. Returns a short length in place of the plan's
// if that does a point better on groups held out of training. Gates need the long one to settle.
int steps_for_new_groups(const Plan& plan, const Inputs& inputs, int threads, const Progress& progress) {
    constexpr int short_steps = 100;
    constexpr std::size_t splits = 3;
    const std::array lengths{short_steps, std::min(plan.steps, 1500)};
    std::array<double, 2 * splits> scores{};
    parallel_for(scores.size(), threads, [&](std::size_t task) {
        const Holdout samples = hold_out(inputs.data, 1.0 / 3, plan.seed ^ static_cast<int>(task / 2 << 16U));
        if (!samples.held.empty() && !samples.kept.empty()) {
            const auto poll = [&] { progress.report(0, "Choosing how long to train"); };
            Plan trial = plan;
            trial.steps = lengths[task % 2];
            Trainer trainer(trial, inputs, 0, poll);
            trainer.explore(samples.kept, [&](Trainer&) { poll(); });
            scores[task] =
                assess(trainer.pass(), trainer.network(), spread_over(samples.held, 8192)).weighted_accuracy;
        }
    });
    double lead = 0;
    for (std::size_t split = 0; split < splits; ++split) {
        lead += (scores[2 * split] - scores[2 * split + 1]) / splits;
    }
    return lead > 0.01 ? short_steps : plan.steps;
}

void warn(GatingRun& run, const Dataset& data) {
    const GatingSettings& settings = run.settings;
    if (data.test.empty()) {
        run.warnings.emplace_back(
            "No samples are held out, so the figures come from the training samples and flatter the model.");
    }
    const double saving = settings.budget == Budget::busiest ? run.busiest_saving : run.saving;
    if (std::ranges::max(run.transmit_rates) == 0) {
        run.warnings.push_back(fmt::format("No device ever transmits, so the centre can only guess. {}",
                                           settings.lambda || settings.saving
                                               ? "Lower lambda or the saving."
                                               : "On validation samples, listening did no better."));
    } else if (run.model.remembers()) {
        if (settings.saving && saving < 0.95 * *settings.saving) {
            run.warnings.push_back(fmt::format(
                "The test samples save only {:.3g}×. {}", saving,
                *run.resolved->heartbeat < 1.5 * *settings.saving
                    ? "Heartbeats take most of the budget; give a longer --heartbeat."
                    : "They change more often than the training samples, or their recordings are short."));
        }
    } else if (settings.saving && settings.method != Method::base && settings.method != Method::limbase &&
               std::abs(saving / *settings.saving - 1) > 0.05 &&
               !(run.fixed_subset && run.fixed_subset->chosen)) {
        run.warnings.push_back(fmt::format("The gates were set to save {:.3g}× on the training samples, but "
                                           "save {:.3g}× on the test samples.",
                                           *settings.saving, saving));
    } else if (settings.method == Method::paper && !settings.saving && run.lambda > 0 && saving < 1.02) {
        run.warnings.emplace_back(
            "Nothing is saved: the l1 penalty can be escaped by shrinking the gates without "
            "closing them. Ask for a saving, or use the hard method.");
    }
}

} // namespace

GatingRun train(const Dataset& data, const GatingSettings& settings, int threads, const Progress& progress,
                const Preview& preview) {
    return train_after(nullptr, data, settings, threads, progress, preview);
}

GatingSettings settled(const Dataset& /*data*/, GatingSettings settings, int /*threads*/,
                       const Progress& /*progress*/) {
    return settings;
}

GatingRun train_trial(const Dataset& data, const GatingSettings& settings, int threads,
                      const Progress& progress) {
    GatingSettings brief = settings;
    const Plan plan = make_plan(data, settings);
    brief.method = plan.method;
    brief.steps = settings.steps.value_or(plan.steps / 4);
    brief.lambda = settings.lambda.value_or(0);
    return train(data, brief, threads, progress);
}

GatedModel untrained_model(const InputSpec& input, const std::vector<std::string>& classes,
                           const GatingSettings& settings) {
    constexpr int samples = 16;
    Dataset blank{.input = input, .classes = classes, .clocked = input.has_clock()};
    blank.breaks = {0};
    blank.labels.resize(samples);
    blank.groups.resize(samples);
    blank.features.resize(std::size_t{samples} * input.feature_count());
    blank.train.resize(samples);
    std::iota(blank.train.begin(), blank.train.end(), 0);
    const Inputs inputs(blank);
    Trainer trainer(make_plan(blank, settings), inputs, 0, [] {});
    return quantise(trainer.network(), settings.bits, trainer.pass(), blank.train);
}

GatingRun train_after(const GatingRun* last, const Dataset& data, const GatingSettings& settings, int threads,
                      const Progress& progress, const Preview& preview) {
    Plan plan = make_plan(data, settings);
    bool seeks_price = info_of(plan.method).priced && !settings.lambda && !settings.saving;
    if (seeks_price && last != nullptr && same_but_for_bits(last->settings, settings)) {
        plan.goal.lambda = last->lambda;
        seeks_price = false;
    }
    const Inputs inputs(data, settings.class_weights, progress);
    if (plan.method == Method::base && data.split == SplitKind::group && !settings.steps) {
        plan.steps = steps_for_new_groups(plan, inputs, threads, progress);
    }
    GatingRun run{.settings = settings, .data = data.summary, .steps = plan.steps};
    Monitor monitor(run, data, plan, progress, preview);

    const MethodInfo& method = info_of(plan.method);
    const ModelSelection selection{inputs, settings, plan, threads, monitor, validation_split(data, plan)};
    Candidate winner = seeks_price ? select_with_price(selection) : method.select(selection);
    run.fixed_subset = std::move(winner.fixed_subset);
    run.resolved = winner.trainer->plan().resolve(settings);
    run.class_weights.emplace(inputs.class_weights.begin(), inputs.class_weights.end());
    run.timer = winner.timer;
    run.lambda = winner.trainer->lambda();

    // A narrow model is fine-tuned with its rounding. Its twin finishes in floating point, to show the cost.
    Trainer& trainer = *winner.trainer;
    std::optional<Trainer> twin;
    if (needs_fine_tuning(plan, settings.bits)) {
        twin = trainer;
    }
    monitor.begin("Fine-tuning", 0.95, (plan.steps - trainer.steps_taken()) * (twin ? 2 : 1));
    parallel_for(twin ? 2 : 1, threads, [&](std::size_t task) {
        if (task == 0) {
            trainer.finish(data.train, twin ? settings.bits : 0, monitor.follow(winner.curve));
        } else {
            twin->finish(data.train, 0, monitor.count());
        }
    });
    run.train_seconds = trainer.seconds();

    monitor.begin("Testing the integer model", 1, 1);
    Trainer& floating = twin ? *twin : trainer;
    run.model = quantise(trainer.network(), settings.bits, trainer.pass(), data.train);
    if (const std::optional<double> rate = trainer.plan().goal.rate; rate && plan.shape.remembers()) {
        const Playlist some = playlist_of_some(data, data.train, plan, 16'384);
        const std::vector<double> factors =
            meet_rate(run.model, some, encode(run.model, data, some.samples, threads, monitor.poll()),
                      *rate < 1 ? *rate / winner.surprise : 1, settings.budget, monitor.poll());
        for (std::size_t device = 0; device < factors.size(); ++device) {
            floating.network().devices[device].threshold = static_cast<float>(factors[device]);
        }
    }
    const Playlist playlist = run.playlist(data);
    const std::vector<int> float_answers =
        assess(floating.pass(), floating.network(), playlist.samples).predictions;
    twin.reset();
    winner.trainer.reset();
    run.model.check();
    evaluate(run, data, playlist, float_answers, threads, monitor.poll());
    run.curve = std::move(winner.curve);
    run.curve.push_back({plan.steps, run.accuracy, run.transmit_rates});
    warn(run, data);
    return run;
}

} // namespace tacet::gating
