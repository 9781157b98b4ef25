// What the formats of annotation tools share. Each gives a table of intervals, as a user would write it.
#pragma once

#include "data/read/row_writer.h"

#include <optional>
#include <span>
#include <string>

namespace tacet {

// The unit of bounds that count from the start of the recording, whatever its clock showed then.
inline constexpr std::string_view elapsed_seconds = "elapsed seconds";

// Intervals of different tiers may overlap, and then only one tier can be the class.
inline constexpr std::string_view tier_column = "tier";

struct Annotation {
    double start = 0; // Both are in seconds.
    double end = 0;
    std::vector<std::string> texts; // These are the label and any further columns.
};

// Makes the columns "start", "end", "label" and `further` ones.
void start_annotations(RowWriter& rows, const std::vector<std::string>& further,
                       std::string_view unit = elapsed_seconds);
void add_annotation(RowWriter& rows, const Annotation& annotation, int line);

// Reads "4.5", "4,5" or "00:00:04.500".
std::optional<double> parse_seconds(std::string_view text);

// Whether each ends after it starts and most follow the one before, as two columns of readings do not.
bool follow_each_other(std::span<const Annotation> annotations);

} // namespace tacet
