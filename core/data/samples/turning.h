// Readings as they would have been, had the devices been worn at another angle.
#pragma once

#include "data/samples/augment.h"
#include "support/random.h"

#include <cstdint>
#include <span>

namespace tacet {

// Draws one turn for each device and one gain for each three-axis sensor. `readings` holds `rows` rows, laid
// out as SampleReader gives them. A row that lacks an axis stays as it is.
void turn_readings(std::span<std::int32_t> readings, std::size_t rows, const InputSpec& input,
                   const CopySettings& settings, Random& random);

} // namespace tacet
