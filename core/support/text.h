// Numbers to and from text in no locale, and users' text made safe for where it is going.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tacet {

// The whole text as a finite number with a decimal point, or nothing.
std::optional<double> parse_number(std::string_view text);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// "a, b, c", or with more than `most` names the first `most` and then " and 4 more".
std::string listed(const std::vector<std::string>& names, std::size_t most);

// One CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_field(std::string_view text);

// Spells out every control code but the line feed and the tab, as in "\u001b", so that a terminal shows it
// and does not obey it. JSON keeps its meaning.
std::string terminal_text(std::string_view text);

// One word for a POSIX shell.
std::string shell_word(std::string_view text);

// "1 round", "2 rounds".
std::string counted(long long count, std::string_view noun);

// "312 B", "4.1 KB", "12 MB", in powers of 1,024.
std::string format_bytes(double bytes);

} // namespace tacet
