// How a file of delimited text spells its table, worked out from its first lines.
#pragma once

#include "data/read/formats/format.h"

namespace tacet {

struct Dialect {
    char separator = ',';
    char grouping = 0; // See parse_reading().
    int width = 0;
    int least_width = 0; // A row may end early, after this many values.
    bool starts_with_text = false;

    std::vector<std::string> names; // These three are empty without a header.
    std::vector<std::string> units;
    std::vector<Declared> declared;
    std::string header_line;
    int table_line = 0; // The table, with any header, starts at this line number.
    int first_line = 0; // The rows start at this one.

    // Where no row of the head is as wide as the header, this is the error unless a later row is.
    std::string unmatched_header;
};

// Returns nothing if the head holds no table, or does not show its shape yet.
std::optional<Dialect> detect_dialect(const Head& head, const std::string& file);

// Reads delimited text whose dialect is known. A format with a signature can so state its own header.
std::unique_ptr<LineParser> open_dialect(Dialect dialect, RowWriter& rows);

} // namespace tacet
