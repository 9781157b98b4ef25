// Decides what a column's dates and clocks mean, where one cell alone cannot show it.
#pragma once

#include "data/read/sheet.h"
#include "data/recipe.h"

namespace tacet {

// Decides between day/month and month/day, and between hours:minutes and minutes:seconds. It also brings
// files that count the time since 1970 in different units to one.
void settle_dates(Sheet& sheet, const TextFormat& format);

} // namespace tacet
