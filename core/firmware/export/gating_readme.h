// The part of an export's README that is about a gated network.
#pragma once

#include "firmware/export/package.h"
#include "gating/run.h"

#include <string>
#include <vector>

namespace tacet::firmware {

std::string gating_summary(const gating::GatingRun& run);

// `names` has each device's program name.
std::string gating_readme(const gating::GatingRun& run, const Package& package,
                          const std::vector<std::string>& names);

// A sentence on whether the nodes need a shared clock.
std::string clock_sentence(const gating::GatedModel& model);

// The sensors from the 32nd on share the last bit of a mask.
std::uint32_t sensor_bit(std::size_t sensor);

} // namespace tacet::firmware
