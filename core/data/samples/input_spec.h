// How values in a user's file become a model's input. A trained model carries its InputSpec, so it predicts
// and exports without the data.
//
//     value --(reading)--> int32 reading --(device/tacet_input.h: fill, scale, window)--> int16 features
//
// A channel's values have median 0 and a deviation from 1,024 to 2,048 over the training rows (outliers
// aside) or are a logarithm with 512 to the octave, so raw features are roughly standardised. Window
// statistics are in the same units, uncentred.
#pragma once

#include "data/samples/window_features.h"
#include "device/tacet_input.h"
#include "support/json.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tacet {

inline constexpr std::int32_t missing_reading = TACET_MISSING;

// How far a channel's training readings lie from their median, outliers aside. The distances are rounded up
// to one significant figure, so that they give no reading away.
struct ChannelRange {
    double below = 0;
    double above = 0;
    bool has_gaps = false;            // Over a tenth of the training readings were missing.
    std::optional<int> longest_still; // The most training rows on end that had one and the same reading.

    void members(auto&& visit) {
        visit("below", below);
        visit("above", above);
        visit("has_gaps", has_gaps);
        visit("longest_still", longest_still);
    }
};

// The scale of a channel whose values span orders of magnitude.
struct Logarithm {
    int knee = 0;             // The scale is about linear up to 2^knee readings.
    bool of_distance = false; // It is that of the distance from the median, not of the reading.

    void members(auto&& visit) {
        visit("knee", knee);
        visit("of_distance", of_distance);
    }
};

// One column of the file, and one reading of a device.
struct Channel {
    std::string name;
    int decimals = 0;                    // a reading is round(value * 10^decimals); whole-number logs keep 0
    std::vector<std::string> categories; // of a text column, whose reading is the index; one feature each
    double origin = 0;       // first subtracted from the value; 0 unless readings would not fit 32 bits
    std::int32_t offset = 0; // the median training reading, which also stands in for a missing one
    int exponent = 0;        // a raw feature is (reading - offset) * 2^exponent
    bool constant = false;   // over the training rows
    std::optional<ChannelRange> range;
    std::optional<Logarithm> logarithm; // If it is set, the exponent does not apply.
    std::optional<int> partner;      // The step to the channel of the same device that it is correlated with.
    std::optional<std::string> unit; // Of its values in the file, such as "m/s2". It is the user's own text.
    std::optional<FeatureSet> skipped; // The kinds that nothing reads, which stay 0. For raw features, 1.

    std::uint8_t scale_code() const; // Its entry in tacet_input's `exponents`.

    // In the file's units, for numeric channels. NaN is missing, and what is out of range saturates.
    std::int32_t reading(double value) const;
    double value_of(double reading) const;
    std::int16_t feature(double value) const; // raw, or the mean, minimum or maximum of a window
    double value_of_feature(double feature) const;

    // For users: "value x 100, rounded", "0 = off, 1 = on". Holds the user's own text.
    std::string reading_rule() const;

    void check() const;
    void members(auto&& visit) {
        visit("name", name);
        visit("decimals", decimals);
        visit("categories", categories);
        visit("origin", origin);
        visit("offset", offset);
        visit("exponent", exponent);
        visit("constant", constant);
        visit("range", range);
        visit("logarithm", logarithm);
        visit("partner", partner);
        visit("unit", unit);
        visit("skipped", skipped);
    }
};

// A part of a device that can run or be off by itself, such as its gyroscope.
struct SensorInput {
    std::string name;
    std::vector<int> channels; // Within the device. Each channel belongs to one sensor.

    bool operator==(const SensorInput&) const = default;

    void members(auto&& visit) {
        visit("name", name);
        visit("channels", channels);
    }
};

// Three numeric channels of one sensor that measure one vector, and so change together when it is turned.
struct Axes {
    std::vector<int> channels;        // x, y and z, within the device
    std::optional<Channel> magnitude; // The device computes this further channel from their readings.

    void members(auto&& visit) {
        visit("channels", channels);
        visit("magnitude", magnitude);
    }
};

struct DeviceInput {
    std::string name;
    std::vector<Channel> channels;                 // One for each reading that the firmware passes.
    std::optional<std::vector<SensorInput>> parts; // Its sensors, if it has several.
    std::optional<std::vector<Axes>> axes;

    // Without parts, it has one sensor with its own name and all of its channels.
    std::vector<SensorInput> sensors() const;

    void members(auto&& visit) {
        visit("name", name);
        visit("channels", channels);
        visit("sensors", parts);
        visit("axes", axes);
    }
};

// What tacet_input.h needs to know of one device, as the exporter prints it.
struct InputTables {
    std::vector<std::int32_t> offsets;
    std::vector<std::uint8_t> exponents;
    std::vector<std::uint8_t> categories; // empty, and NULL in C, if every channel is a number
    std::vector<std::int16_t> partners;   // empty if no kind of feature needs them
    std::vector<std::int16_t> skipped;    // empty if every feature is read
    std::vector<std::uint8_t> sensors;    // empty for one sensor, and for raw features
    std::vector<std::int16_t> axes;       // three for each magnitude
    std::uint16_t window_length = 1;
    std::vector<tacet_feature> kinds;
    int state_words = 0; // of one window

    tacet_input descriptor() const; // points into this object
};

struct FeatureInfo {
    std::string name;
    int device = 0;
    int channel = 0;   // within the device; for a magnitude, its first axis
    int category = -1; // from 0 for a one-hot feature (0 or TACET_INPUT_ONE), or its share of a window
    bool constant = false;
    int sensor = 0;     // within the device's sensors()
    int magnitude = -1; // For a feature of a magnitude, this indexes the device's axes.
};

// What the features cost in Cortex-M4 instructions.
struct FeatureCost {
    double row = 0;    // for each row of each window
    double finish = 0; // at the end of each window
};

// How the rows of a model came from rows at another rate, or from devices with their own clocks.
struct Resampling {
    std::string method;         // "pick" or "average"; or "filter", which no firmware can follow
    double own_row_seconds = 0; // From row to row at the data's own rate.

    void members(auto&& visit) {
        visit("method", method);
        visit("own_row_seconds", own_row_seconds);
    }
};

// Where the training data kept everything else, so that new data is read in the same way.
struct SourceColumns {
    std::vector<std::string> names; // of all columns, in order, for files with no header
    std::string label;
    std::string group; // these two may be empty
    std::string time;
    std::optional<double>
        time_step; // The usual step of the time column, by which a stream's pauses are known.

    // These are the recipe's keys by which files were joined or resampled, with every guess filled in.
    std::optional<QJsonObject> layout;

    void members(auto&& visit) {
        visit("names", names);
        visit("label", label);
        visit("group", group);
        visit("time", time);
        visit("time_step", time_step);
        visit("layout", layout);
    }
};

struct InputSpec {
    std::vector<DeviceInput> devices;
    int window_length = 1; // rows of the file in one sample
    int window_stride = 1;
    FeatureSet statistics = 0; // 0 for raw features
    double row_seconds = 0; // from one row to the next, or 0 if unknown; samples are window_stride rows apart
    SourceColumns columns;
    std::optional<Resampling> resampling;

    // Whether the model was saved by a release that lowered rates through a low-pass filter. It still plots,
    // but raw readings would give wrong answers, so whatever predicts or exports calls refuse_filtered()
    // first.
    bool filtered() const;
    void refuse_filtered() const; // It throws an InputError that says to train again.

    // Whether the order of rows is time.
    bool has_clock() const { return !columns.time.empty() || window_length > 1 || row_seconds > 0; }

    std::vector<WindowFeature> kinds() const { return window_features(statistics, window_length); }

    // A sample's features lie device after device.
    int feature_count() const;
    int feature_count(int device) const;
    int first_feature(int device) const;
    std::vector<std::string> feature_names() const;
    std::vector<FeatureInfo> feature_info() const;
    const Channel& channel_of(const FeatureInfo& feature) const; // It may be a magnitude.

    // `read` has an entry for each feature of a sample. The layout stays, but those that are not read may be
    // left at 0, and then take no time or state.
    void skip_unread(const std::vector<bool>& read);

    // Of one sensor of the device, or with -1 of all. What is skipped costs nothing.
    FeatureCost cost(int device, int sensor = -1) const;

    // A sample's readings lie device after device too; within a device, row after row.
    int reading_count() const;
    int reading_count(int device) const;
    int first_reading(int device) const;

    InputTables tables(int device) const;

    // Runs the device code on one sample. For many, keep a FrontEnd.
    std::vector<std::int16_t> features(std::span<const std::int32_t> readings) const;

    void check() const;
    void members(auto&& visit) {
        visit("devices", devices);
        visit("window_length", window_length);
        visit("window_stride", window_stride);
        visit("statistics", statistics);
        visit("row_seconds", row_seconds);
        visit("columns", columns);
        visit("resampling", resampling);
    }
};

// The device code of every device, ready to run.
class FrontEnd {
public:
    explicit FrontEnd(const InputSpec& input);

    // The spans hold reading_count() and feature_count() entries.
    void run(std::span<const std::int32_t> readings, std::span<std::int16_t> features);

private:
    std::vector<InputTables> tables_;
    std::vector<int> feature_counts_;
    std::vector<std::uint16_t> state_;
};

// A sample kept with a model, for the self-test of its export.
struct Example {
    Blob<std::int32_t> readings;
    int label = 0;

    void members(auto&& visit) {
        visit("readings", readings);
        visit("label", label);
    }
};

} // namespace tacet
