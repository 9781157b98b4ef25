// Fits the limits by which devices notice their own faulty sensors.
#pragma once

#include "gating/model/model.h"

namespace tacet::gating {

// Gives each device that is used its Health, from the training samples alone. The encoders and the switched
// sensors must be set. It watches only features that the encoders read, and leaves the model's identifier as
// it is.
void fit_health(GatedModel& model, const Dataset& data);

} // namespace tacet::gating
