#include "stream/repeat.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace tacet::stream {

// It is the first peak of the autocorrelation that is about as high as any. Channels count by how well they
// repeat, so that those which hold only noise do not hide the others.
std::optional<double> repeat_length(std::span<const std::span<const double>> channels) {
    constexpr std::size_t most_points = 1000;
    constexpr std::size_t most_channels = 12;
    constexpr double least_correlation = 0.4;
    const std::size_t rows = channels.empty() ? 0 : channels[0].size();
    const std::size_t block = 1 + rows / most_points;
    const std::size_t points = rows / block;
    const std::size_t lags = points / 3;
    if (lags < 8) {
        return std::nullopt;
    }
    std::vector<double> sums(lags);
    double weights = 0;
    for (const std::span<const double> cells : channels.first(std::min(channels.size(), most_channels))) {
        std::vector<double> values(points);
        for (std::size_t row = 0; row < points * block; ++row) {
            values[row / block] += std::isnan(cells[row]) ? 0 : cells[row];
        }
        const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(points);
        std::ranges::for_each(values, [&](double& value) { value -= mean; });
        std::vector<double> products(lags);
        for (std::size_t lag = 0; lag < lags; ++lag) {
            products[lag] = std::inner_product(values.begin() + static_cast<std::ptrdiff_t>(lag),
                                               values.end(), values.begin(), 0.0) /
                            static_cast<double>(points - lag);
        }
        const auto dip = std::ranges::find_if(products, [](double product) { return product < 0; });
        const double weight =
            dip == products.end() ? 0 : *std::max_element(dip, products.end()) / products[0];
        for (std::size_t lag = 0; weight > least_correlation && lag < lags; ++lag) {
            sums[lag] += weight * products[lag] / products[0];
        }
        weights += weight > least_correlation ? weight : 0;
    }
    const auto dip = std::ranges::find_if(sums, [](double sum) { return sum < 0; });
    const double highest = dip == sums.end() ? 0 : *std::max_element(dip, sums.end());
    if (highest <= least_correlation * weights) {
        return std::nullopt;
    }
    const auto rise = std::find_if(dip, sums.end(), [&](double sum) { return sum > 0.8 * highest; });
    const auto fall = std::find_if(rise, sums.end(), [&](double sum) { return sum < 0.5 * highest; });
    return static_cast<double>(block) * static_cast<double>(std::max_element(rise, fall) - sums.begin());
}

} // namespace tacet::stream
