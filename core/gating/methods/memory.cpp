// Devices with memory: `change` speaks when it has news, and `timer` at fixed intervals.
#include "gating/methods/methods.h"
#include "gating/train/model_selection.h"
#include "support/parallel.h"

#include <cmath>

namespace tacet::gating {

namespace {

// Gives the devices whole periods, in turn, that together save at least `saving`.
void set_timers(Shape& shape, double saving, Budget budget, int longest) {
    const auto devices = static_cast<double>(shape.features.size());
    const double shorter = std::floor(saving);
    const double slower_share = (1 / shorter - 1 / saving) * shorter * (shorter + 1);
    const double slower =
        budget == Budget::busiest && saving > shorter ? devices : std::ceil(slower_share * devices - 1e-9);
    for (int device = 0; int& heartbeat : shape.heartbeats) {
        heartbeat = std::min(static_cast<int>(shorter) + (device++ < slower ? 1 : 0), longest);
    }
    shape.timer = true;
}

double saving_of(const Assessment& assessment, Budget budget) {
    const auto devices = static_cast<double>(assessment.rates.size());
    const double rate =
        budget == Budget::busiest ? std::ranges::max(assessment.rates) : assessment.transmissions() / devices;
    return 1 / std::max(rate, 1.0 / most_heartbeat);
}

} // namespace

void shape_change(Shape& shape, const GatingSettings& settings) {
    shape_hard(shape, settings);
    std::ranges::fill(shape.kinds, GateKind::always);
    // With memory, wide devices gain nothing from more hidden units.
    shape.device_hidden = settings.device_hidden.value_or(32);
    // Heartbeats take no more than a quarter of a budget.
    const int usual = std::max(64, static_cast<int>(std::ceil(4 * settings.saving.value_or(1))));
    shape.heartbeats.assign(shape.features.size(), settings.heartbeat.value_or(usual));
}

void shape_timer(Shape& shape, const GatingSettings& settings) {
    shape_change(shape, settings);
    const double saving =
        settings.saving.value_or(settings.heartbeat ? *settings.heartbeat : baseline_saving);
    set_timers(shape, saving, settings.budget, settings.heartbeat.value_or(most_heartbeat));
}

void shape_open(Shape& shape, const GatingSettings& settings) {
    shape_change(shape, settings);
    set_timers(shape, 1, Budget::total, 1);
}

Candidate select_change(const ModelSelection& selection) {
    const GatingSettings& settings = selection.settings;
    const bool with_rival = settings.method == Method::automatic;
    const auto explore_timer = [&](double saving, int steps) {
        Plan plan = selection.plan;
        plan.method = Method::timer;
        plan.steps = steps;
        plan.goal.rate.reset();
        set_timers(plan.shape, saving, settings.budget, settings.heartbeat.value_or(most_heartbeat));
        return selection.explore(plan, 0, false);
    };
    // The timer mostly trails by far, which a short trial shows. Only if it comes close is it trained in
    // full.
    constexpr double close = 0.02;
    const int trial_steps = (selection.plan.steps + 3) / 4;
    selection.begin("Training", 1, Trainer::exploring_steps(selection.plan) + (with_rival ? trial_steps : 0));
    Candidate change;
    Candidate timer;
    parallel_for(with_rival && settings.saving ? 2 : 1, selection.threads, [&](std::size_t task) {
        (task == 0 ? change : timer) = task == 0 ? selection.explore(selection.plan, 0, true)
                                                 : explore_timer(*settings.saving, trial_steps);
    });

    // New recordings hold more surprises than those that the network has learnt, and so make it say more. A
    // few validation recordings tell by how much only roughly, hence the bounds and the margin.
    if (settings.saving) {
        const Playlist familiar =
            playlist_of_some(selection.inputs.data, selection.samples.kept, selection.plan, 8192);
        const Assessment known = assess(change.trainer->pass(), change.trainer->network(), familiar.samples);
        const double ratio = (change.validation.transmissions() + 1e-9) / (known.transmissions() + 1e-9);
        change.surprise = 1.08 * std::clamp(ratio, 1.02, 1.25);
    }
    if (!with_rival) {
        return change;
    }
    const double saving = settings.saving.value_or(saving_of(change.validation, settings.budget));
    if (!settings.saving) {
        timer = explore_timer(saving, trial_steps);
    }
    if (timer.validation.weighted_accuracy > change.validation.weighted_accuracy - close) {
        timer = explore_timer(saving, selection.plan.steps);
    }
    const bool chosen =
        timer.validation.weighted_accuracy > change.validation.weighted_accuracy + negligible_accuracy &&
        timer.validation.loss < change.validation.loss;
    Candidate& best = chosen ? timer : change;
    best.timer = {timer.validation.accuracy, change.validation.accuracy, timer.trainer->plan().steps};
    return std::move(best);
}

} // namespace tacet::gating
