// Where to cut a feature's values into bins.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tacet::federated {

// Up to `bins` - 1 cuts that share the values out as evenly as their ties allow.
std::vector<std::int16_t> quantile_cuts(std::vector<std::int16_t> values, int bins);

// The same, except that up to half of the cuts go round stretches of values in which one of the `rare`
// classes gathers. Such a class is too small to fill a bin of even shares, and would be outvoted in it.
// Otherwise, a threshold that by itself tells most about the class gets a cut.
std::vector<std::int16_t> choose_cuts(const std::vector<std::int16_t>& values, std::span<const int> labels,
                                      std::span<const int> rare, int bins);

// Up to `bins` - 1 cuts where the classes part: those that remove most of the labels' entropy, while that
// pays for describing them (Fayyad and Irani, 1993). Any cuts to spare halve the fullest bins.
std::vector<std::int16_t> class_cuts(const std::vector<std::int16_t>& values, std::span<const int> labels,
                                     int bins);

} // namespace tacet::federated
