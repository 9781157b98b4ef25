#include "data/samples/filtered.h"

#include "data/recordings/table.h"
#include "support/error.h"

namespace tacet {

void settle_filtered(InputSpec& input, const DataSource& source, const DataSummary& saved) {
    if (input.resampling || input.filtered() || !source.recipe.contains("rate")) {
        return;
    }
    bool same = false;
    try {
        same = read_table(source)->sha256 == saved.sha256;
    } catch (const InputError&) {
        same = false;
    }
    input.resampling = {same ? "pick" : "filter", input.row_seconds};
}

} // namespace tacet
