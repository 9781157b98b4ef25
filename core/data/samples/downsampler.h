// Brings a steady stream of readings to a model's lower rate, taking rows as its training data was taken.
#pragma once

#include "data/samples/input_spec.h"

#include <cstdint>
#include <span>
#include <vector>

namespace tacet {

class Downsampler {
public:
    // The stream's rows are `row_seconds` apart, which is at most the model's row_seconds.
    Downsampler(const InputSpec& input, double row_seconds);

    // Takes a reading for each channel of each device. If a row at the lower rate is due, it writes that over
    // them and returns true. The first row is always due.
    bool push(std::span<std::int32_t> readings);

    void restart(); // After a pause.

private:
    struct Sum {
        bool averaged = false;
        std::int64_t total = 0;
        int count = 0;
    };

    std::vector<Sum> sums_;
    double ratio_; // The rows that come in for each that goes out.
    std::int64_t taken_ = 0;
    std::int64_t given_ = 0;
};

} // namespace tacet
