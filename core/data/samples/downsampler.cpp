#include "data/samples/downsampler.h"

#include <algorithm>
#include <cmath>

namespace tacet {

Downsampler::Downsampler(const InputSpec& input, double row_seconds)
    : ratio_(std::max(1.0, input.row_seconds / row_seconds)) {
    const bool average = input.resampling && input.resampling->method == "average";
    for (const DeviceInput& device : input.devices) {
        for (const Channel& channel : device.channels) {
            sums_.push_back({average && channel.categories.empty()});
        }
    }
}

bool Downsampler::push(std::span<std::int32_t> readings) {
    constexpr double slack = 2e-3; // In rows. It keeps rounding from delaying a row that is just due.
    const bool due = static_cast<double>(++taken_) > static_cast<double>(given_) * ratio_ + slack;
    given_ += due ? 1 : 0;
    for (std::size_t channel = 0; channel < sums_.size(); ++channel) {
        Sum& sum = sums_[channel];
        if (sum.averaged && readings[channel] != missing_reading) {
            sum.total += readings[channel];
            ++sum.count;
        }
        if (due && sum.count > 0) {
            readings[channel] =
                static_cast<std::int32_t>(std::llround(static_cast<double>(sum.total) / sum.count));
            sum = {true};
        }
    }
    return due;
}

void Downsampler::restart() {
    taken_ = given_ = 0;
    for (Sum& sum : sums_) {
        sum = {sum.averaged};
    }
}

} // namespace tacet
