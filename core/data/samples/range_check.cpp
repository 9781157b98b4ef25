#include "data/samples/range_check.h"

#include "data/read/sheet.h"
#include "support/text.h"

#include <algorithm>

namespace tacet {
namespace {

constexpr std::int64_t recent_rows = 16;
constexpr std::int64_t longest_gap = 32; // rows

// A model saved without ranges has only its scale, on which 4,096 is from two to four deviations.
ChannelRange range_of(const Channel& channel) {
    const double reach = std::ldexp(4096, -channel.exponent);
    return channel.range.value_or(ChannelRange{reach, reach});
}

std::string quoted_list(const std::vector<std::string>& names) {
    std::vector<std::string> shown;
    shown.reserve(names.size());
    for (const std::string& name : names) {
        shown.push_back(fmt::format("\"{}\"", excerpt(name)));
    }
    return listed(shown, 24);
}

} // namespace

ReadingLimits reading_limits(const Channel& channel) {
    const ChannelRange range = range_of(channel);
    // A lopsided range, such as that of a switch, gets some room on its short side too.
    const double least = std::max(1.0, std::max(range.below, range.above) / 8);
    const auto reach = [&](double side) {
        return static_cast<std::int64_t>(std::min(3 * std::max(side, least), 1e10));
    };
    return {channel.offset - reach(range.below), channel.offset + reach(range.above)};
}

RangeCheck::RangeCheck(const InputSpec& input) {
    for (const DeviceInput& device : input.devices) {
        for (const Channel& channel : device.channels) {
            watches_.push_back({channel, reading_limits(channel)});
        }
    }
}

bool RangeCheck::add_row(std::span<const std::int32_t> readings) {
    ++rows_;
    bool sound = true;
    for (std::size_t index = 0; index < watches_.size(); ++index) {
        Watch& watch = watches_[index];
        const Channel& channel = watch.channel;
        const std::int32_t reading = readings[index];
        if (channel.constant) {
            continue; // The model ignores it.
        }
        watch.missing_run = reading == missing_reading ? watch.missing_run + 1 : 0;
        if (reading != missing_reading && channel.categories.empty()) {
            const bool far = reading < watch.limits.low || reading > watch.limits.high;
            watch.far_share += ((far ? 1 : 0) - watch.far_share) /
                               static_cast<double>(std::min(++watch.readings, recent_rows));
            watch.example = far ? reading : watch.example;
        }
        const bool far = watch.far_share > 0.5;
        const bool missing =
            watch.missing_run >= std::min(rows_, longest_gap) && !(channel.range && channel.range->has_gaps);
        watch.far_rows += far ? 1 : 0;
        watch.missing_rows += missing ? 1 : 0;
        sound = sound && !far && !missing;
    }
    return sound;
}

RangeCheck::Findings RangeCheck::take_findings(bool last) {
    const std::int64_t enough = std::clamp<std::int64_t>(
        rows_ / 20, last ? std::clamp<std::int64_t>(rows_, 1, recent_rows) : recent_rows, 256);
    Findings findings;
    std::vector<std::string> far;
    std::vector<std::string> missing;
    std::string example;
    for (Watch& watch : watches_) {
        const Channel& channel = watch.channel;
        if (watch.reported || std::max(watch.far_rows, watch.missing_rows) < enough) {
            continue;
        }
        watch.reported = true;
        findings.channels.push_back(channel.name);
        (watch.far_rows >= enough ? far : missing).push_back(channel.name);
        if (watch.far_rows >= enough && example.empty()) {
            const ChannelRange range = range_of(channel);
            example = fmt::format("\"{}\" reads {:.4g}, where training had about {:.3g} to {:.3g}",
                                  excerpt(channel.name), channel.value_of(watch.example),
                                  channel.value_of(channel.offset - range.below),
                                  channel.value_of(channel.offset + range.above));
        }
    }
    if (!far.empty()) {
        findings.warnings.push_back(
            fmt::format("The readings of {} lie far outside the training range: {}. Check the units.",
                        quoted_list(far), example));
    }
    if (!missing.empty()) {
        findings.warnings.push_back(
            fmt::format("The readings of {} are all missing, in part or all of the data. Check the sensor.",
                        quoted_list(missing)));
    }
    return findings;
}

} // namespace tacet
