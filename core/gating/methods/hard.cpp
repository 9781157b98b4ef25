// On-off gates, priced by the transmission. Gates can settle into a poor optimum, so two rivals are trained
// too: the best fixed subset of devices, and that subset with gates on the other devices.
#include "gating/methods/methods.h"
#include "gating/train/subsets.h"
#include "support/parallel.h"

#include <cmath>

namespace tacet::gating {

void shape_hard(Shape& shape, const GatingSettings& settings) {
    shape_paper(shape, settings);
    std::ranges::fill(shape.kinds, GateKind::step);
    shape.device_hidden = settings.device_hidden.value_or(shape.has_wide_devices() ? 64 : 32);
    if (settings.model == Model::automatic) {
        shape.values = settings.message_values.value_or(std::clamp(shape.classes, 8, 32));
    }
    shape.flags = true;
}

Candidate select_hard(const ModelSelection& selection) {
    constexpr double saving_tolerance = 1.05;
    constexpr double transmissions_tolerance = 0.05; // Validation samples tell a rate no better.
    const GatingSettings& settings = selection.settings;
    const Plan& plan = selection.plan;
    const int devices = selection.devices();
    // No fixed subset spares its busiest device, or sends less than one message a sample.
    if (settings.budget == Budget::busiest || devices == 1 ||
        subset_size(devices / settings.saving.value_or(1)) == 0) {
        return select_only(selection);
    }
    const std::int64_t steps = Trainer::exploring_steps(plan);
    const int speakers = static_cast<int>(plan.shape.speakers().size());
    int size = settings.saving ? std::min(subset_size(devices / *settings.saving), speakers) : 0;

    selection.begin("Training", 0.4, steps + plan.steps / 2);
    Candidate gated;
    std::unique_ptr<Trainer> ranker;
    parallel_for(2, selection.shared.threads(), [&](std::size_t task) {
        if (task == 0) {
            gated = selection.explore(plan, 0, true);
        } else {
            ranker = train_ranker(selection, size);
        }
    });
    if (!settings.saving) {
        size = std::max(subset_size(gated.validation.transmissions() + transmissions_tolerance), 1);
    }

    selection.begin("Trying fixed subsets", 0.75, 2 * steps);
    const Shortlist shortlist = rank_subsets(*ranker, selection.samples.held, size, 2);
    ranker.reset();
    Candidate fixed = best_subset(selection, shortlist, false);

    // This is about half the standard error of a difference in cost. Within it, the simpler network wins.
    const double tolerance = 0.25 / std::sqrt(selection.samples.held.size());

    // The subset speaks always, and the other devices spend what is left of the budget.
    selection.begin("Adding gates to the best subset", 1, steps);
    const bool on_target = !settings.saving || devices <= size * *settings.saving * saving_tolerance;
    const bool budget_left = !plan.goal.rate || *plan.goal.rate * devices > size + transmissions_tolerance;
    // Under a price, gates added to a subset that trails this far do not catch up.
    constexpr double hopeless_lead = 0.15;
    const bool promising = settings.saving || fixed.validation.weighted_accuracy >
                                                  gated.validation.weighted_accuracy - hopeless_lead;
    if (size < speakers && budget_left && promising) {
        Candidate combined = selection.explore(plan.with_subset(fixed.fixed_subset->devices, GateKind::step),
                                               2, false, &fixed.trainer->network());
        // Under a budget it is the steadier of the two. Under a price it must clearly win, for it wears out
        // the subset's batteries.
        if (selection.cost(combined) < selection.cost(gated) + (settings.saving ? tolerance : -tolerance)) {
            gated = std::move(combined);
        }
    }

    const bool saves_as_much =
        settings.saving || plan.goal.messages(fixed.validation.rates) <=
                               plan.goal.messages(gated.validation.rates) + transmissions_tolerance;
    const double lead = fixed.validation.weighted_accuracy - gated.validation.weighted_accuracy;
    // A clear lead in accuracy comes before landing on the saving that was asked for.
    const bool chosen = (on_target && selection.cost(fixed) <= selection.cost(gated) + tolerance &&
                         lead > -negligible_accuracy) ||
                        (saves_as_much && lead > negligible_accuracy + (on_target ? 0 : tolerance));
    std::optional<FixedSubset> description;
    if (chosen || saves_as_much) {
        description = describe_subset(selection, fixed, &gated, chosen);
    }
    Candidate& best = chosen ? fixed : gated;
    best.fixed_subset = std::move(description);
    return std::move(best);
}

} // namespace tacet::gating
