#include "data/read/cells.h"

#include "support/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <set>

namespace tacet {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::string_view narrow_space = "\xE2\x80\xAF";
constexpr std::string_view minus_sign = "\xE2\x88\x92";
constexpr std::string_view curly_apostrophe = "\xE2\x80\x99";

// Consumes "1,234,567" and appends its digits, if it is well formed and ends at a decimal mark or the end.
bool take_grouped(Scanner& scanner, std::string_view mark, std::string& plain) {
    Scanner trial = scanner;
    std::string digits(trial.digits());
    if (digits.empty() || digits.size() > 3 || digits[0] == '0' || !trial.rest.starts_with(mark)) {
        return false;
    }
    while (trial.take(mark)) {
        const std::string_view group = trial.digits();
        if (group.size() != 3) {
            return false;
        }
        digits += group;
    }
    if (!trial.rest.empty() && trial.rest[0] != '.' && trial.rest[0] != ',') {
        return false;
    }
    plain += digits;
    scanner = trial;
    return true;
}

// Nearly every cell is like "-12.345". Up to 15 digits and their power of ten are exact, so their quotient is
// correctly rounded. Anything else gives NaN. With std::from_chars alone, the whole read of decimals
// takes 1.2 times as long.
double parse_plain_number(std::string_view text, char grouping) {
    static constexpr std::array<double, 16> powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool negative = text.starts_with('-');
    text.remove_prefix(static_cast<std::size_t>(negative));
    if (text.empty() || text.size() >= powers.size()) {
        return NAN;
    }
    std::int64_t digits = 0;
    std::size_t decimals = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (is_digit(text[at])) {
            digits = 10 * digits + (text[at] - '0');
        } else if ((text[at] == '.' || text[at] == ',') && text[at] != grouping && decimals == 0 &&
                   at + 1 < text.size()) {
            decimals = text.size() - at - 1;
        } else {
            return NAN;
        }
    }
    return static_cast<double>(negative ? -digits : digits) / powers[decimals];
}

std::optional<double> parse_unusual_number(std::string_view text, char grouping) {
    // Spreadsheets may write -2.5 as "(2.5)" or "2.5-".
    const bool brackets = text.starts_with('(') && text.ends_with(')');
    const bool marked = text.size() > 1 && (brackets || text.ends_with('-'));
    text = marked ? text.substr(brackets ? 1 : 0, text.size() - (brackets ? 2 : 1)) : text;
    Scanner scanner{text};
    const bool negative = marked || scanner.take("-") || scanner.take(minus_sign);
    if (!negative) {
        scanner.take("+");
    }
    if (scanner.take("0x")) {
        std::uint32_t value = 0;
        const char* end = text.data() + text.size();
        const auto [stop, error] = std::from_chars(scanner.rest.data(), end, value, 16);
        return error == std::errc() && stop == end ? std::optional((negative ? -1.0 : 1.0) * value)
                                                   : std::nullopt;
    }
    if (scanner.rest.empty() ||
        !(is_digit(scanner.rest[0]) || scanner.rest[0] == ',' || scanner.rest[0] == '.')) {
        return std::nullopt;
    }
    std::string plain = negative ? "-" : "";
    const bool several_marks = std::ranges::count_if(text, [](char c) { return c == '.' || c == ','; }) > 1;
    for (const std::string_view mark : std::initializer_list<std::string_view>{
             ",", ".", " ", "'", no_break_space, narrow_space, curly_apostrophe}) {
        const bool may_be_decimal = (mark == "," || mark == ".") && mark[0] != grouping && !several_marks;
        if (!may_be_decimal && take_grouped(scanner, mark, plain)) {
            break;
        }
    }
    plain += scanner.rest;
    std::ranges::replace(plain, ',', '.');
    return parse_number(plain);
}

} // namespace

std::string_view trimmed(std::string_view text) {
    if (!text.empty() && is_digit(text.front()) && is_digit(text.back())) {
        return text;
    }
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view space :
             std::initializer_list<std::string_view>{" ", "\t", no_break_space, narrow_space}) {
            text.remove_prefix(text.starts_with(space) ? space.size() : 0);
            text.remove_suffix(text.ends_with(space) ? space.size() : 0);
        }
    }
    return text;
}

std::optional<double> parse_reading(std::string_view text, char grouping) {
    if (const double plain = parse_plain_number(text, grouping); !std::isnan(plain)) {
        return plain;
    }
    if (grouping != '.') {
        if (const std::optional<double> plain = parse_number(text)) {
            return plain;
        }
    }
    return text.find(':') == std::string_view::npos ? parse_unusual_number(text, grouping) : std::nullopt;
}

char decimal_mark(std::string_view number) {
    const std::size_t last = number.find_last_of(".,");
    if (last == std::string_view::npos || parse_reading(number, '.') != parse_reading(number, ',')) {
        return 0;
    }
    const bool groups = number.find(number[last]) != last;
    return (number[last] == '.') != groups ? '.' : ',';
}

std::string_view known_unit(std::string_view word) {
    static const std::set<std::string_view> units{
        "%",     "%RH",   "°",     "°C",   "°F",  "*C",    "*F",   "C",     "F",   "K",      "degC",
        "deg",   "°/s",   "deg/s", "dps",  "rad", "rad/s", "g",    "G",     "mg",  "m/s",    "m/s2",
        "m/s^2", "m/s²",  "uT",    "µT",   "Pa",  "hPa",   "kPa",  "mbar",  "V",   "mV",     "A",
        "mA",    "W",     "mW",    "s",    "ms",  "us",    "µs",   "Hz",    "m",   "cm",     "mm",
        "lx",    "lux",   "ppm",   "ppb",  "dB",  "dBm",   "bpm",  "rpm",   "kg",  "mT",     "nT",
        "gauss", "Gauss", "m/s/s", "km/h", "ft",  "Ohm",   "kOhm", "ug/m3", "LSB", "counts", "N",
        "ns",    "min",   "sec",   "mdps", "μT",  "mG",    "bar",  "psi"};
    const auto found = units.find(word);
    return found == units.end() ? std::string_view() : *found;
}

std::string_view unit_in_brackets(std::string_view name) {
    const std::size_t open = name.find_last_of("([");
    return open == std::string_view::npos || !(name.ends_with(')') || name.ends_with(']'))
               ? std::string_view()
               : known_unit(name.substr(open + 1, name.size() - open - 2));
}

bool is_blank_line(std::string_view line) {
    return line.find_first_not_of(" \t,;|\"\x1A") == std::string_view::npos;
}

bool means_missing(std::string_view text) {
    constexpr std::array words{
        "",        "na",      "n/a",   "n.a.",  "nan",    "-nan", "null", "none",         "nil",
        "missing", "?",       "-",     "--",    ".",      "inf",  "-inf", "ovf",          "#n/a",
        "#div/0!", "#value!", "#num!", "#ref!", "#name?", "\\n",  "<na>", "\xE2\x80\x93", "\xE2\x80\x94"};
    return std::ranges::any_of(words, [&](const char* word) { return equal_ignoring_case(text, word); });
}

} // namespace tacet
