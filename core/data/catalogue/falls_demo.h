#pragma once

#include "data/read/sheet.h"
#include "support/progress.h"

namespace tacet {

// Simulated wearers of a wrist and a hip sensor, with a row a second. One second in a hundred is a fall.
Sheet falls_demo(const Progress& progress);

} // namespace tacet
