#pragma once

#include <optional>
#include <span>

namespace tacet::stream {

// After how many rows a movement repeats, or nothing if it does not. The channels are equally long, and NaN
// is missing.
std::optional<double> repeat_length(std::span<const std::span<const double>> channels);

} // namespace tacet::stream
