// Tables that have a whole window on each line, with the axes taking turns, as NanoEdge AI Studio writes
// them.
#pragma once

#include "data/read/sheet.h"

namespace tacet {

// Throws an InputError that names the option, if the columns of a table with no header plainly take turns.
void refuse_folded_windows(const Sheet& sheet);

// Makes a row of every `row_values` numbers. Text, such as a label, is repeated. Each line becomes a piece of
// its file, so that no window crosses from one line to the next.
Sheet unfold_windows(const Sheet& sheet, int row_values);

} // namespace tacet
