// From cells to readings: fitting a channel's scale to the training rows, and applying it to any row.
#pragma once

#include "data/read/sheet.h"
#include "data/recipe.h"
#include "data/samples/block_features.h"
#include "data/samples/input_spec.h"

#include <algorithm>

namespace tacet {

// The numbers that a recipe declares to mean "no reading".
class MissingValues {
public:
    explicit MissingValues(const Recipe& recipe);

    bool operator()(double cell) const {
        return std::isnan(cell) || std::ranges::find(numbers_, cell) != numbers_.end();
    }

private:
    std::vector<double> numbers_;
};

// The rows that a channel is fitted to.
struct TrainingRows {
    std::vector<int> all;
    std::vector<std::vector<int>>
        of_class; // A sample of each class's rows, in which a rare class counts in full.
    bool windowed = false;
};

Channel fit_channel(const Column& column, bool categorical, const TrainingRows& rows,
                    const MissingValues& missing, std::optional<int> decimals = {});

// Gives `axes` its magnitude, and its channels one and the same unit of readings, if 32 bits hold that.
// `columns` are those of the device's channels.
void fit_magnitude(DeviceInput& device, Axes& axes, const std::vector<const Column*>& columns,
                   const TrainingRows& rows, const MissingValues& missing);

// Makes each varying numeric channel the partner of the one before it, in a ring if there are three or more.
void pair_channels(DeviceInput& device);

// Gathers samples from a sheet. It must not outlive its arguments.
class SampleReader {
public:
    // Finds each channel by name; one that is not there is an InputError.
    SampleReader(const Sheet& sheet, const InputSpec& input, const Recipe& recipe);

    // A reading for every channel of every device.
    const std::vector<std::int32_t>& row_readings(int row) { return readings({&row, 1}); }

    // `rows` are usually those of one window.
    const std::vector<std::int32_t>& readings(std::span<const int> rows);
    void append_features(std::span<const int> rows, std::vector<std::int16_t>& features);

    // The same for every window that fits in `rows`, when one starts every `stride` of them.
    void append_features(std::span<const int> rows, int stride, std::vector<std::int16_t>& features);

    // The cells so far that were text in place of a number, or an unknown category.
    void warn(Warnings& warnings) const;

private:
    struct Source {
        const Channel* channel;
        const Column* column; // null for one that a sparse file leaves out
        std::unordered_map<std::uint64_t, std::int32_t> categories; // of the cells met so far
        int first_unread = -1;
    };

    std::int32_t reading(Source& source, int row) const;

    const Sheet& sheet_;
    MissingValues missing_;
    BlockFeatures front_end_;
    std::size_t window_length_;
    std::size_t feature_count_;
    std::vector<std::vector<Source>> devices_;
    std::vector<std::int32_t> readings_;
};

} // namespace tacet
