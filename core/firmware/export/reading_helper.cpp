#include "firmware/export/reading_helper.h"

#include "firmware/export/c_text.h"

#include <fmt/core.h>

namespace tacet::firmware {

std::string reading_helper(const std::string& name, const std::vector<Channel>& channels) {
    // Neighbours with one rule share a line.
    std::string rules;
    const auto rule = [](const Channel& channel) {
        const std::string value =
            channel.origin == 0 ? "value" : fmt::format("(value - {:#})", channel.origin);
        return fmt::format("{} * 1e{}{}", value, channel.decimals,
                           channel.unit ? " /* from " + c::comment(*channel.unit) + " */" : "");
    };
    for (std::size_t index = 0; index + 1 < channels.size(); ++index) {
        if (rule(channels[index]) != rule(channels[index + 1])) {
            rules += fmt::format("index <= {}U ? {}\n        : ", index, rule(channels[index]));
        }
    }
    return c::fill("reading.h", {{"name", name}, {"rules", rules + rule(channels.back())}});
}

} // namespace tacet::firmware
