#include "data/samples/scale.h"

#include "support/statistics.h"

#include <algorithm>
#include <array>

namespace tacet {
namespace {

constexpr int most_decimals = 40;
constexpr double largest_reading = 2e9;
constexpr double feature_spread = 2048; // at most, and over half of it; so 16 to 32 deviations fit 16 bits

struct Spread {
    double median = 0;
    double deviation = 0; // 0 only if all values are equal
};

std::vector<double> some_of(const std::vector<double>& values, std::size_t enough) {
    std::vector<double> some(std::min(enough, values.size()));
    for (std::size_t index = 0; index < some.size(); ++index) {
        // The jitter keeps a periodic signal from being sampled at one phase.
        const std::size_t step = values.size() / some.size();
        some[index] = values[index * values.size() / some.size() + (index * 2654435761U >> 8U) % step];
    }
    return some;
}

// The deviation ignores the outer half percent, and is held within 64 times that of the bulk, so that
// neither a glitch nor a heavy tail costs the ordinary values their resolution.
Spread measure(const std::vector<double>& values) {
    std::vector<double> some = some_of(values, 8192);
    const auto last = std::ssize(some) - 1;
    const auto trim = last < 20 ? 0 : std::max<std::ptrdiff_t>(1, last / 200);
    const auto select = [&](std::ptrdiff_t from, std::ptrdiff_t rank, std::ptrdiff_t to) {
        std::nth_element(some.begin() + from, some.begin() + rank, some.begin() + to + 1);
        return some[rank];
    };
    const double median = select(0, last / 2, last);
    const double upper = select(last / 2, last - last / 10, last);
    const double high = select(last - last / 10, last - trim, last);
    const double lower = select(0, last / 10, last / 2);
    const double low = select(0, std::min(trim, last / 10), last / 10);

    double sum = 0;
    double squares = 0;
    for (const double value : some) {
        const double distance = high > low ? (std::clamp(value, low, high) - median) / (high - low) : 0;
        sum += distance;
        squares += distance * distance;
    }
    const auto count = static_cast<double>(some.size());
    double deviation = (high - low) * std::sqrt(std::max(0.0, squares / count - sum * sum / (count * count)));
    if (upper > lower) {
        deviation = std::min(deviation, 64 * (upper - lower) / 2.56);
    }
    if (!(deviation > 0)) {
        const auto [least, greatest] = std::ranges::minmax(values);
        deviation = std::max(greatest - median, median - least) / 8;
    }
    return {median, std::min(deviation, 1e300)};
}

// The fewest that write every value exactly, up to `most`.
int exact_decimals(const std::vector<double>& values, int most) {
    int decimals = std::min(0, most);
    double scale = 1;
    for (std::size_t index = 0; index < values.size() && decimals < most;) {
        const double scaled = values[index] * scale;
        if (std::abs(scaled - std::rint(scaled)) <= 4e-15 * std::abs(scaled)) {
            ++index;
        } else {
            scale = std::pow(10.0, ++decimals);
        }
    }
    return decimals;
}

int decimals_to_reach(double reading, double value) {
    return static_cast<int>(
        std::clamp<double>(std::floor(std::log10(reading / value)), -most_decimals, most_decimals));
}

void fit_linear(Channel& channel, const std::vector<double>& values, const Spread& spread,
                std::optional<int> decimals) {
    channel.constant = spread.deviation == 0;
    if (channel.constant) {
        channel.decimals =
            spread.median == 0
                ? 0
                : exact_decimals(values, decimals_to_reach(largest_reading, std::abs(spread.median)));
        channel.decimals = decimals.value_or(channel.decimals);
        channel.offset = channel.reading(spread.median);
        channel.exponent = -31; // nothing was learnt of other values, so they too give 0
        return;
    }
    const auto [least, greatest] = std::ranges::minmax(values);
    const double reach =
        std::min(std::abs(spread.median) + 32 * spread.deviation, std::max(-least, greatest));
    const int useful = decimals_to_reach(1e6, spread.deviation);
    const int fitting = decimals_to_reach(largest_reading, std::abs(spread.median) + 32 * spread.deviation);
    channel.decimals = exact_decimals(
        values, reach <= std::numeric_limits<std::int32_t>::max() ? std::max(0, useful) : useful);
    if (decimals) {
        channel.decimals = *decimals;
    } else if (channel.decimals > fitting &&
               !(channel.decimals == 0 && reach <= std::numeric_limits<std::int32_t>::max())) {
        if (spread.deviation * std::pow(10.0, fitting) >= feature_spread / 2) {
            channel.decimals = fitting;
        } else {
            channel.origin = spread.median;
        }
    }
    channel.offset = channel.reading(spread.median);
    const double exponent =
        std::floor(std::log2(feature_spread / (spread.deviation * std::pow(10.0, channel.decimals))));
    channel.exponent = static_cast<int>(std::clamp(exponent, -31.0, 14.0));
}

double round_up_to_one_figure(double size) {
    const double unit = std::pow(10.0, std::floor(std::log10(std::max(size, 1.0))));
    return unit * std::ceil(size / unit);
}

// The least and the greatest of the values, without the outer half percent. It reorders them.
std::pair<double, double> bulk_of(std::vector<double>& values) {
    const std::size_t outer = values.size() / 200;
    const auto ranked = [&](std::size_t rank) {
        return quantile(values, (static_cast<double>(rank) + 0.5) / static_cast<double>(values.size()));
    };
    return {ranked(outer), ranked(values.size() - 1 - outer)};
}

// The range covers all but the outer half percent of each class.
void fit_range(Channel& channel, std::vector<std::vector<double>>& classes) {
    ChannelRange& range = channel.range.emplace();
    for (std::vector<double>& values : classes) {
        if (!values.empty()) {
            const auto [low, high] = bulk_of(values);
            range.below = std::max(range.below, static_cast<double>(channel.offset) - channel.reading(low));
            range.above = std::max(range.above, static_cast<double>(channel.reading(high)) - channel.offset);
        }
    }
    range.below = round_up_to_one_figure(range.below);
    range.above = round_up_to_one_figure(range.above);
}

// A logarithm in the file's units: log(1 + |value - zero| / knee), with the sign of value - zero.
struct Curve {
    bool of_distance = false;
    double zero = 0;
    double knee = 1;

    double operator()(double value) const {
        return std::copysign(std::log1p(std::abs(value - zero) / knee), value - zero);
    }
};

// How many of 6 bits the values use, if their range, without the outer half percent, is cut into equal steps.
double bits_used(const std::vector<double>& values, double low, double high, const auto& scale) {
    std::array<int, 64> counts{};
    const double bottom = scale(low);
    const double span = scale(high) - bottom;
    if (!(span > 0) || !std::isfinite(span)) {
        return 0;
    }
    for (const double value : values) {
        ++counts[static_cast<std::size_t>(63.99 * (scale(std::clamp(value, low, high)) - bottom) / span)];
    }
    double bits = 0;
    for (const int count : counts) {
        const double share = count / static_cast<double>(values.size());
        bits -= count > 0 ? share * std::log2(share) : 0;
    }
    return bits;
}

// A logarithm, if few bits would keep much more of the values with it than without. In windows it is only for
// channels that are never negative: it would distort a vibration.
std::optional<Curve> better_curve(const std::vector<double>& values, const Spread& spread, bool windowed) {
    constexpr double least_bits = 1.5; // bits
    std::vector<double> some = some_of(values, 1024);
    const auto [low, high] = bulk_of(some);
    double best = bits_used(some, low, high, std::identity()) + least_bits;
    std::optional<Curve> chosen;
    for (const bool of_distance : {false, true}) {
        if (best > 5.9 || (windowed && (of_distance || low < 0))) {
            break;
        }
        const double zero = of_distance ? spread.median : 0;
        std::vector<double> sizes;
        for (const double value : some) {
            if (value != zero) {
                sizes.push_back(std::abs(value - zero));
            }
        }
        std::ranges::sort(sizes);
        for (const double share : {0.5, 0.25, 0.05}) {
            if (sizes.empty() || sizes.front() == sizes.back()) {
                break;
            }
            const Curve curve{of_distance, zero,
                              sizes[static_cast<std::size_t>(share * static_cast<double>(sizes.size()))]};
            // The distance from the median splits the values there, which looks better than it is.
            if (const double bits = bits_used(some, low, high, curve) - (of_distance ? 0.5 : 0);
                bits > best) {
                best = bits;
                chosen = curve;
            }
        }
    }
    return chosen;
}

// Whether two classes lie past the same end of a linear scale, where they would look alike.
bool saturates_classes(const Channel& channel, std::vector<std::vector<double>>& classes) {
    std::array<int, 2> past{};
    for (std::vector<double>& values : classes) {
        if (!values.empty()) {
            const int feature = channel.feature(quantile(values, 0.5));
            past[feature > 0 ? 1 : 0] += std::abs(feature) == TACET_INPUT_MAX ? 1 : 0;
        }
    }
    return std::ranges::max(past) > 1;
}

// Readings must resolve the knee and still hold the largest values of every class, outliers aside.
void fit_logarithm(Channel& channel, const std::vector<double>& values, const Spread& spread,
                   const Curve& curve, std::vector<std::vector<double>>& classes,
                   std::optional<int> decimals) {
    channel.origin = curve.of_distance ? channel.origin : 0;
    double largest = curve.knee + std::abs(curve.zero - channel.origin);
    for (std::vector<double>& some : classes) {
        if (!some.empty()) {
            const auto size = [&](double value) { return std::abs(value - channel.origin); };
            const auto top = some.begin() + std::ssize(some) / 200;
            std::ranges::nth_element(some, top, std::greater(), size);
            largest = std::max(largest, size(*top));
        }
    }
    const int resolving = decimals_to_reach(1e4, curve.knee);
    const int fitting =
        std::max(decimals_to_reach(largest_reading / 4, largest), decimals_to_reach(100, curve.knee));
    channel.decimals = decimals.value_or(exact_decimals(values, std::min(std::max(0, resolving), fitting)));
    channel.offset = channel.reading(spread.median);
    const double knee = std::round(std::log2(curve.knee * std::pow(10.0, channel.decimals)));
    channel.logarithm = Logarithm{static_cast<int>(std::clamp(knee, 0.0, 30.0)), curve.of_distance};
}

} // namespace

void fit_scale(Channel& channel, const std::vector<double>& values, std::vector<std::vector<double>> classes,
               bool windowed, std::optional<int> decimals) {
    const Spread spread = values.empty() ? Spread{} : measure(values);
    fit_linear(channel, values, spread, decimals);
    if (channel.constant) {
        return;
    }
    std::optional<Curve> curve = better_curve(values, spread, windowed);
    if (!curve && saturates_classes(channel, classes)) {
        curve = Curve{true, spread.median, 2 * spread.deviation};
    }
    if (curve) {
        fit_logarithm(channel, values, spread, *curve, classes, decimals);
    }
    fit_range(channel, classes);
}

} // namespace tacet
