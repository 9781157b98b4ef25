#include "data/samples/block_features.h"

#include <algorithm>
#include <array>

namespace tacet {

BlockFeatures::BlockFeatures(const InputSpec& input) : adders_(window_adders(input.statistics)) {
    for (int device = 0; device < std::ssize(input.devices); ++device) {
        tables_.push_back(input.tables(device));
        width_ += feature_counts_.emplace_back(input.feature_count(device));
        channels_ += input.devices[device].channels.size();
    }
}

void BlockFeatures::run(std::span<const std::int32_t> readings, int stride,
                        std::span<std::int16_t> features) {
    const std::size_t rows = readings.size() / channels_;
    const std::int32_t* own = readings.data();
    std::size_t first_feature = 0;
    for (std::size_t device = 0; device < tables_.size(); ++device) {
        const tacet_input input = tables_[device].descriptor();
        const std::size_t count = input.kind_count == 0 ? 0 : input.channels + input.magnitudes;
        values_.resize(count * rows);
        moments_.resize(count * TACET_MOMENT_WORDS);
        for (std::size_t channel = 0; channel < count; ++channel) {
            for (std::size_t row = 0; row < rows; ++row) {
                values_[channel * rows + row] =
                    tacet_input_value(&input, channel, own + row * input.channels);
            }
        }
        for (std::size_t window = 0; window < features.size() / width_; ++window) {
            std::int16_t* next = &features[window * width_ + first_feature];
            if (count > 0) {
                finish_window(input, own, rows, window * stride, next);
            }
            for (std::size_t row = 0; count == 0 && row < input.window_length; ++row) {
                next = tacet_input_row(&input, own + (window * stride + row) * input.channels, next);
            }
        }
        own += rows * input.channels;
        first_feature += feature_counts_[device];
    }
}

void BlockFeatures::finish_window(const tacet_input& input, const std::int32_t* readings, std::size_t rows,
                                  std::size_t first, std::int16_t* features) {
    const int count = input.channels + input.magnitudes;
    const auto values_of = [&](std::size_t channel) { return &values_[channel * rows + first]; };
    const auto moments_of = [&](std::size_t channel) { return &moments_[channel * TACET_MOMENT_WORDS]; };
    for (int channel = 0; channel < count; ++channel) {
        std::int32_t sum = 0;
        std::uint64_t squares = 0;
        for (const std::int32_t value : std::span(values_of(channel), input.window_length)) {
            sum += value;
            squares += static_cast<std::uint32_t>(value * value);
        }
        for (int word = 0; word < TACET_MOMENT_WORDS; ++word) {
            moments_of(channel)[word] =
                static_cast<std::uint16_t>(word < 2 ? sum >> 16 * word : squares >> 16 * (word - 2));
        }
    }
    for (int channel = 0; channel < count; ++channel) {
        const int categories = tacet_input_categories(&input, channel);
        if (categories > 0) {
            std::array<std::int32_t, 256> counts{};
            for (std::size_t row = first; row < first + input.window_length; ++row) {
                const std::int32_t reading = readings[row * input.channels + channel];
                ++counts[reading >= 0 && reading < categories ? reading : categories];
            }
            for (int category = 0; category < categories; ++category) {
                *features++ = tacet_mean(counts[category] * TACET_INPUT_ONE, input.window_length);
            }
            continue;
        }
        const int partner = channel + (input.partners == nullptr ? 0 : input.partners[channel]);
        const int skipped = tacet_input_skipped(&input, channel);
        for (int kind = 0; kind < input.kind_count; ++kind) {
            const tacet_feature& code = input.kinds[kind];
            if ((skipped >> kind & 1) != 0) {
                features = std::fill_n(features, code.outputs, 0);
                continue;
            }
            std::array<std::uint16_t, 256> state; // NOLINT(*-member-init): only the kind's own words are used
            std::fill_n(state.begin(), code.words, 0);
            const tacet_channel view{.moments = moments_of(channel),
                                     .partner_moments = partner == channel ? nullptr : moments_of(partner),
                                     .state = state.data(),
                                     .row = static_cast<std::uint16_t>(input.window_length - 1),
                                     .rows = input.window_length,
                                     .words = code.words};
            if (adders_[kind] != nullptr) {
                adders_[kind](view, values_of(channel), values_of(partner));
            }
            features = code.finish(&view, features);
        }
    }
}

} // namespace tacet
