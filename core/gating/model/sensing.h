// Sets when a board's sensors run. That needs no training.
#pragma once

#include "gating/model/replay.h"
#include "gating/settings.h"

#include <span>

namespace tacet::gating {

// Gives any model its sensors' start-up. For a board that can switch sensors or wait for motion, it then
// tries plans on the validations, keeps their figures as `sensing_choices`, and calls choose_sensing(). The
// validation models are to take the `sensing` that it leaves. Returns the lambda of the choice, or that of
// the settings.
// If `brief`, it tries only what spends the settings' sensor_duty, or rests at their lambda.
double tune_sensing(GatedModel& model, const Dataset& data, std::span<const Validation> validations,
                    const GatingSettings& settings, int threads, const Poll& poll, bool brief = false);

// Takes the choice with the least error + lambda * (messages + the sum of price * duty), or the best within
// the settings' sensor_duty. With neither, it is the cheapest within a point of the best. Returns a lambda
// that gives it.
double choose_sensing(GatedModel& model, const GatingSettings& settings);

} // namespace tacet::gating
