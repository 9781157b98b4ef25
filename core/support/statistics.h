// What a handful of repeated measurements can bear out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace tacet {

struct Summary {
    double mean = 0;
    double deviation = 0; // The sample standard deviation; 0 for a single value.
    double lowest = 0;
    double highest = 0;
};

// `values` must not be empty.
Summary summarise(std::span<const double> values);

// Returns the value of rank floor(share * size), or the last, and reorders `values`, which must not be empty.
// So the median of an even number is the upper one.
auto quantile(auto&& values, double share) {
    const auto count = static_cast<std::ptrdiff_t>(std::size(values));
    const auto at =
        values.begin() + std::min(static_cast<std::ptrdiff_t>(share * static_cast<double>(count)), count - 1);
    std::nth_element(values.begin(), at, values.end());
    return *at;
}

// Compares measurements made in pairs, such as two methods on the same seeds, by a two-sided t test at 5%.
// Returns 1 if `first` is the higher, -1 if it is the lower, and 0 if the differences bear out neither, as
// one pair never can.
int paired_verdict(std::span<const double> first, std::span<const double> second);

} // namespace tacet
