// Labels that come as intervals of time or of rows in files of their own.
#pragma once

#include "data/read/sheet.h"
#include "data/recordings/layout.h"

namespace tacet {

// Adds a column of labels to `sheet`, which outside the intervals is empty or holds the background. Where
// intervals overlap, the one that starts later holds. `layout` gains the choices made and names the new
// column as the label.
void apply_intervals(Sheet& sheet, const Sheet& intervals, const Recipe& recipe, Layout& layout);

} // namespace tacet
