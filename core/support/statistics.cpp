#include "support/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

namespace tacet {

Summary summarise(std::span<const double> values) {
    const auto count = static_cast<double>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    for (const double value : values) {
        squares += (value - mean) * (value - mean);
    }
    return {mean, std::sqrt(squares / std::max(1.0, count - 1)), std::ranges::min(values),
            std::ranges::max(values)};
}

int paired_verdict(std::span<const double> first, std::span<const double> second) {
    std::vector<double> differences(std::min(first.size(), second.size()));
    if (differences.size() < 2) {
        return 0;
    }
    std::ranges::transform(first, second, differences.begin(), std::minus());
    // These are Student's 97.5% quantiles for 1 to 9 degrees of freedom. The formula is within 0.01 of the
    // rest.
    constexpr std::array quantiles{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    const std::size_t freedom = differences.size() - 1;
    const double critical = freedom <= quantiles.size() ? quantiles.at(freedom - 1)
                                                        : 1.96 + 2.4 / (static_cast<double>(freedom) - 1);
    const Summary summary = summarise(differences);
    const double margin = critical * summary.deviation / std::sqrt(static_cast<double>(differences.size()));
    return summary.mean > margin ? 1 : summary.mean < -margin ? -1 : 0;
}

} // namespace tacet
