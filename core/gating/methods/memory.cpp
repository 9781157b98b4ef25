// Devices with memory: `change` speaks when it has news, and `timer` at fixed intervals.
#include "gating/methods/methods.h"
#include "gating/train/model_selection.h"

#include <algorithm>
#include <array>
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
    // A lone device sends no state, so its state can be wide.
    constexpr int lone_state = 32;
    if (shape.features.size() == 1 && settings.model == Model::automatic) {
        shape.values = settings.message_values.value_or(lone_state);
    }
    // Wide devices must squeeze much into a short message, and a state in the centre makes up for it.
    constexpr int wide_centre_state = 32;
    shape.centre_state = settings.centre_state.value_or(
        shape.features.size() > 1 && shape.has_wide_devices() && !shape.summed ? wide_centre_state : 0);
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

// Under auto, a timer that saves as much is the rival. It mostly trails by far, which a short trial shows.
// Only if it comes close is it trained in full.
Candidate select_change(const ModelSelection& selection) {
    const GatingSettings& settings = selection.settings;
    if (settings.method != Method::automatic || selection.devices() == 1) {
        return select_only(selection);
    }
    const int brief = trial_steps(selection.plan);
    selection.begin("Training", 1, Trainer::exploring_steps(selection.plan) + brief);
    std::array<Candidate, 2> candidates;
    auto& [change, timer] = candidates;
    const auto score = [&](std::size_t index, int round) {
        if (index == 0 && !candidates[0].trainer) {
            candidates[0] = selection.explore(selection.plan, 0, true);
        } else if (index == 1) {
            Plan plan = selection.plan;
            plan.method = Method::timer;
            plan.steps = round == 0 ? brief : plan.steps;
            plan.goal.rate.reset();
            set_timers(plan.shape,
                       settings.saving ? *settings.saving
                                       : saving_of(candidates[0].validation, settings.budget),
                       settings.budget, settings.heartbeat.value_or(most_heartbeat));
            candidates[1] = selection.explore(plan, 0, false);
        }
        return candidates[index].validation.weighted_accuracy;
    };
    // Under a price, the timer's period follows from the gates, so the two are trained in turn.
    const std::size_t leader =
        select_candidates(2,
                          {.folds = 2,
                           .tolerance = validation_noise,
                           .hopeless = validation_noise,
                           .threads = settings.saving ? selection.shared.threads() : 1},
                          score)
            .front()
            .index;
    if (leader == 1 && timer.trainer->plan().steps < selection.plan.steps) {
        score(1, 1);
    }
    // A few samples of a rare class can give a weighted lead, so the timer must lead in plain accuracy too.
    const std::size_t winner = timer.validation.accuracy > change.validation.accuracy ? leader : 0;
    candidates[winner].timer = {timer.validation.accuracy, change.validation.accuracy,
                                timer.trainer->plan().steps};
    return std::move(candidates[winner]);
}

} // namespace tacet::gating
