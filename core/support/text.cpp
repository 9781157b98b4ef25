#include "support/text.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

namespace tacet {
namespace {

std::string enclose(std::string_view text, char quote, std::string_view escaped_quote) {
    std::string result(1, quote);
    for (const char letter : text) {
        result += letter == quote ? escaped_quote : std::string_view(&letter, 1);
    }
    return result + quote;
}

} // namespace

std::optional<double> parse_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    double value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return error == std::errc() && stop == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string csv_field(std::string_view text) {
    const bool formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text);
    const std::string field = (formula ? "'" : "") + std::string(text);
    return field.find_first_of(",;\"\t\r\n") == std::string::npos ? field : enclose(field, '"', "\"\"");
}

std::string terminal_text(std::string_view text) {
    std::string shown;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = [&] { return static_cast<unsigned char>(text[at]); };
        // In UTF-8, the codes from 0x80 to 0x9F follow the byte 0xC2.
        const bool wide = byte() == 0xC2 && at + 1 < text.size() && (text[at + 1] & 0xE0) == 0x80;
        at += wide ? 1 : 0;
        if (wide || byte() == 0x7F || (byte() < 0x20 && byte() != '\n' && byte() != '\t')) {
            shown += fmt::format("\\u{:04x}", byte());
        } else {
            shown += text[at];
        }
    }
    return shown;
}

std::string shell_word(std::string_view text) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:=";
    const bool safe = !text.empty() && text.find_first_not_of(plain) == std::string_view::npos;
    return safe ? std::string(text) : enclose(text, '\'', "'\\''");
}

std::string listed(const std::vector<std::string>& names, std::size_t most) {
    if (names.size() <= most) {
        return join(names, ", ");
    }
    return fmt::format("{} and {} more",
                       join({names.begin(), names.begin() + static_cast<std::ptrdiff_t>(most)}, ", "),
                       names.size() - most);
}

std::string counted(long long count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_bytes(double bytes) {
    constexpr std::array units{"B", "KB", "MB", "GB"};
    std::size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) {
        bytes /= 1024;
    }
    const bool tenths = unit > 0 && bytes < 100 && bytes != std::floor(bytes);
    return fmt::format("{:.{}f} {}", bytes, tenths ? 1 : 0, units[unit]);
}

} // namespace tacet
