// Prints the descriptors of a gated network, and the members of the state that they work on.
#pragma once

#include "firmware/export/tables.h"
#include "gating/model/descriptors.h"

#include <string>

namespace tacet::firmware {

// Declares PREFIX_device and PREFIX_rows.
void declare_device(Tables& tables, const gating::GatedModel& model, int device);

// Each declares the constant of its name. A board comes after its device and centre.
void declare_centre(Tables& tables, const gating::GatedModel& model, const std::string& prefix);
void declare_board(Tables& tables, const gating::GatedModel& model, const std::string& prefix);
void declare_receiver(Tables& tables, const gating::GatedModel& model);

// The members of a centre's state, and a statement that gathers them as `ram`. A receiver has no layers.
struct CentreRam {
    std::string members;
    std::string statement;
};
CentreRam centre_ram(const gating::GatedModel& model, bool has_layers);

} // namespace tacet::firmware
