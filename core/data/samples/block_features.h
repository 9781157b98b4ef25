// The features of many windows at once. It gives what FrontEnd gives, from the same functions of the device
// code, but scales each reading only once and goes through a window channel by channel, which is quicker.
#pragma once

#include "data/samples/input_spec.h"

#include <cstdint>
#include <span>
#include <vector>

namespace tacet {

// Adds all rows of a window to the state of one kind of feature.
using WindowAdder = void (*)(const tacet_channel& channel, const std::int16_t* values,
                             const std::int16_t* partner_values);

// These are in the order of window_features(). One is null if its kind keeps no state.
std::vector<WindowAdder> window_adders(FeatureSet set);

class BlockFeatures {
public:
    explicit BlockFeatures(const InputSpec& input);

    // `readings` holds any number of rows, laid out as SampleReader gives them. A window starts every
    // `stride` of them, and `features` has room for all that fit.
    void run(std::span<const std::int32_t> readings, int stride, std::span<std::int16_t> features);

private:
    void finish_window(const tacet_input& input, const std::int32_t* readings, std::size_t rows,
                       std::size_t first, std::int16_t* features);

    std::vector<InputTables> tables_;
    std::vector<std::size_t> feature_counts_;
    std::size_t width_ = 0;    // The features of a sample.
    std::size_t channels_ = 0; // The readings of a row.
    std::vector<WindowAdder> adders_;
    std::vector<std::int16_t> values_; // These are one device's, channel after channel.
    std::vector<std::uint16_t> moments_;
};

} // namespace tacet
