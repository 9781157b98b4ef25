// The Arduino sketch of one device of a gated network, on the board that the settings name.
#pragma once

#include <string>

namespace tacet::gating {
struct GatedModel;
}

namespace tacet::firmware {

class Package;

// `name` is the device's program, and `generated` lists the readings of whole rows for a sketch with no
// sensor. Throws InputError if the board cannot give the model's readings.
std::string device_sketch(Package& package, const gating::GatedModel& model, int device,
                          const std::string& name, const std::string& generated);

} // namespace tacet::firmware
