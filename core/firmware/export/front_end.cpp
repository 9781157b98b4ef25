#include "firmware/export/front_end.h"

#include "support/text.h"

#include <algorithm>

namespace tacet::firmware {
namespace {

// Declares the window's kinds of feature, with their headers, and returns the identifier or "NULL".
std::string declare_kinds(Tables& tables, const InputSpec& input) {
    std::vector<Initialiser> kinds;
    for (const WindowFeature& kind : input.kinds()) {
        tables.directive(fmt::format("#include \"{}\"", kind.header));
        const std::string stem = "tacet_" + kind.name;
        kinds.push_back(Initialiser::record({{"add", kind.code.add == nullptr ? "NULL" : stem + "_add"},
                                             {"finish", stem + "_finish"},
                                             {"words", kind.code.words},
                                             {"outputs", kind.code.outputs}}));
    }
    return kinds.empty() ? "NULL"
                         : tables.constant("tacet_feature", "feature_kinds[]", Initialiser::array(kinds));
}

std::string rule_with_unit(const Channel& channel) {
    return channel.reading_rule() +
           (channel.unit && channel.categories.empty() ? "; the value is in " + *channel.unit : "");
}

// How the sensor must come by rows at a rate below that of the recordings.
std::string lower_rate_sentence(const InputSpec& input) {
    if (!input.resampling || input.row_seconds < 1.05 * input.resampling->own_row_seconds) {
        return {};
    }
    return fmt::format(
        " The recordings had {:.4g} rows a second, and {}", 1 / input.resampling->own_row_seconds,
        input.resampling->method == "average"
            ? "each row is the rounded mean of the readings since the row before. Pass such means: have the "
              "sensor average, or add its readings up yourself."
            : "rows were picked from them with no filter. Pass single readings, and leave the sensor's own "
              "filter as it was in the recordings.");
}

} // namespace

FrontEndCode front_end_code(Tables& tables, const InputSpec& input, int device, int room,
                            const std::string& stateless_holder) {
    const InputTables scaling = input.tables(device);
    const std::int64_t channels = std::ssize(input.devices[device].channels);
    if (!scaling.axes.empty()) {
        tables.directive("#include \"tacet_feature_magnitude.h\"");
    }
    const std::string descriptor = tables.constant(
        "tacet_input", "input",
        Initialiser::record({{"offsets", tables.table("offsets", scaling.offsets)},
                             {"exponents", tables.table("exponents", scaling.exponents)},
                             {"categories", tables.table("categories", scaling.categories)},
                             {"partners", tables.table("partners", scaling.partners)},
                             {"skipped", tables.table("skipped", scaling.skipped)},
                             {"sensors", tables.table("sensor_bits", scaling.sensors)},
                             {"axes", tables.table("axes", scaling.axes)},
                             {"magnitude", std::string(scaling.axes.empty() ? "NULL" : "tacet_magnitude")},
                             {"kinds", declare_kinds(tables, input)},
                             {"state_words", scaling.state_words},
                             {"channels", channels},
                             {"magnitudes", std::ssize(scaling.axes) / 3},
                             {"window_length", scaling.window_length},
                             {"kind_count", std::ssize(scaling.kinds)}}));
    FrontEndCode code;
    const auto member = [&](const char* type, std::int64_t bytes, const char* stem, std::int64_t count) {
        code.members += fmt::format("    {} {}[{}];\n", type, stem, count);
        code.state_bytes += bytes * count;
        return (code.stateless ? stateless_holder : "state->") + stem;
    };
    const bool raw = scaling.kinds.empty();
    code.stateless = raw && input.window_length == 1 && input.window_stride == 1;
    if (code.stateless) {
        const std::string features = member("int16_t", 2, "features", room);
        code.push = fmt::format("(tacet_input_row(&{0}, readings, {1}), {1})", descriptor, features);
        code.restart = "    (void)state; /* each row stands alone */\n";
        return code;
    }

    // Whichever takes less RAM: a lane for each open window, or the readings of one.
    const std::int64_t open_windows = (input.window_length + input.window_stride - 1) / input.window_stride;
    const std::int64_t lane_bytes = std::int64_t{2} * (raw ? room : scaling.state_words);
    const bool history = (open_windows - 1) * lane_bytes > 4 * channels * input.window_length;
    const std::int64_t lanes = history ? 1 : open_windows;
    const std::string window = tables.constant(
        "tacet_window", "window",
        Initialiser::record(
            {{"stride", input.window_stride}, {"lanes", lanes}, {"lane_features", raw ? room : 0}}));
    if (!raw && lanes > 1) {
        // The room past the features lies over the first lane.
        const std::int64_t first_lane = std::max(input.feature_count(device), room - scaling.state_words);
        const std::string features =
            member("int16_t", 2, "features", first_lane + lanes * scaling.state_words);
        const std::string clock = member("tacet_window_clock", 6, "clock", 1);
        code.off = scaling.sensors.empty() ? "" : clock + "[0].off";
        code.push =
            fmt::format("tacet_window_queue(&{}, &{},\n        {}, (uint16_t*)({} + {}), readings, {})",
                        descriptor, window, clock, features, first_lane, features);
        code.restart = fmt::format("    tacet_clear({0}, sizeof {0});\n", clock);
        return code;
    }
    const std::string sums =
        member("uint16_t", 2, "sums", std::max<std::int64_t>(lanes * scaling.state_words, 1));
    const std::string memory = history ? member("int32_t", 4, "history", channels * input.window_length)
                                       : member("uint16_t", 2, "rows", lanes);
    const std::string features = member("int16_t", 2, "features", raw ? lanes * room : room);
    const std::string clock = member("tacet_window_clock", 6, "clock", 1);
    code.off = scaling.sensors.empty() ? "" : clock + "[0].off";
    code.push = fmt::format("tacet_window_{}(&{}, &{},\n        {}, {}, {}, readings, {})",
                            history ? "history" : "lanes", descriptor, window, clock, memory, sums, features);
    code.restart =
        fmt::format("    tacet_clear({0}, sizeof {0});\n    tacet_clear({1}, sizeof {1});\n", clock, memory);
    return code;
}

std::string readings_comment(const std::vector<Channel>& channels) {
    std::vector<std::string> lines;
    lines.reserve(channels.size());
    for (const Channel& channel : channels) {
        lines.push_back(fmt::format(" *   [{}] {}", lines.size(),
                                    c::comment(channel.name + ": " + rule_with_unit(channel))));
    }
    return join(lines, "\n");
}

std::string readings_rows(const DeviceInput& device, int first_position) {
    std::string rows;
    for (const Channel& channel : device.channels) {
        rows += fmt::format("| {} | {} | {} | {} |\n", c::markdown(device.name), first_position++,
                            c::markdown(channel.name), c::markdown(rule_with_unit(channel)));
    }
    return rows;
}

std::string window_sentence(const InputSpec& input) {
    std::string text = "Each row is one sample.";
    if (input.window_length > 1 || input.window_stride > 1) {
        text = fmt::format(
            "A sample is a window of {} rows, and one starts every {} rows. Its features are {}.",
            input.window_length, input.window_stride,
            input.statistics == 0 ? "the scaled readings"
                                  : "each reading's " + join(feature_set_names(input.statistics), ", "));
    }
    if (std::ranges::any_of(input.feature_info(),
                            [](const FeatureInfo& feature) { return feature.magnitude >= 0; })) {
        text += " The code computes the magnitudes of three-axis sensors itself.";
    }
    return input.row_seconds > 0 ? fmt::format("{} The training data had {:.4g} rows a second.{}", text,
                                               1 / input.row_seconds, lower_rate_sentence(input))
                                 : text;
}

std::size_t input_table_bytes(const InputSpec& input, int device) {
    const InputTables scaling = input.tables(device);
    return 4 * scaling.offsets.size() + scaling.exponents.size() + scaling.categories.size() +
           scaling.sensors.size() +
           2 * (scaling.partners.size() + scaling.skipped.size() + scaling.axes.size());
}

} // namespace tacet::firmware
