#pragma once

#include "data/samples/input_spec.h"

#include <string>
#include <vector>

namespace tacet::firmware {

// The C function NAME_reading(index, value), which converts a value in its column's unit as
// Channel::reading() does.
std::string reading_helper(const std::string& name, const std::vector<Channel>& channels);

} // namespace tacet::firmware
