// What the text of one cell can mean.
#pragma once

#include "data/read/scanner.h"
#include "data/read/times.h"

#include <optional>
#include <string_view>

namespace tacet {

std::string_view trimmed(std::string_view text);

// Reads a number with a decimal point or comma, grouped thousands, an exponent, or in hexadecimal. `grouping`
// is the mark that makes "1,234" or "1.234" a whole number in this file, or 0 if neither does.
std::optional<double> parse_reading(std::string_view text, char grouping);

// Returns the decimal mark that a number proves its file to use: '.', ',', or 0 for "12" and "1,234".
char decimal_mark(std::string_view number);

// Each returns a common unit of measurement, which lasts for ever, or nothing. The second reads "ax (m/s2)".
std::string_view known_unit(std::string_view word);
std::string_view unit_in_brackets(std::string_view name);

// Whether a line holds nothing but spaces, separators and empty quotes.
bool is_blank_line(std::string_view line);

// Whether the text is "NA", "null", "?" or the like.
bool means_missing(std::string_view text);

} // namespace tacet
