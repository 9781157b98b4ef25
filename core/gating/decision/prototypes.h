// Sums up training samples as a few prototypes, from which an unfamiliar sample lies far.
#pragma once

#include "gating/decision/decision.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tacet::gating {

// What the test for unknown reads, for each of some labelled samples.
struct Evidence {
    std::size_t width = 0;
    std::vector<std::int16_t> values;
    std::vector<int> labels;

    std::span<const std::int16_t> at(std::size_t row) const {
        return std::span(values).subspan(row * width, width);
    }
    void add(std::span<const std::int16_t> row, int label);
};

// Compares at most 32 of the `usable` places, and leaves the limit at 0. It returns nothing if none of them
// varies.
std::optional<Novelty> fit_prototypes(const Evidence& evidence, std::span<const int> usable);

// Each sample's distance from its nearest prototype, by the device code.
std::vector<std::uint32_t> distances_from(const Novelty& novelty, const Evidence& evidence);

} // namespace tacet::gating
