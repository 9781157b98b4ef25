// Tells whether a run that an earlier release saved was trained on its low-pass filter.
#pragma once

#include "data/source.h"

namespace tacet {

// For devices that were joined by their clocks, the model alone does not say whether the rate in `source` was
// their own. Then this reads the data: the rows are as they were only if none was filtered. Data that cannot
// be read counts as filtered. Afterwards input.filtered() gives the answer.
void settle_filtered(InputSpec& input, const DataSource& source, const DataSummary& saved);

} // namespace tacet
