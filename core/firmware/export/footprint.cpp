#include "firmware/export/footprint.h"

#include "firmware/export/front_end.h"
#include "gating/model/model.h"

namespace tacet::firmware {

Memory device_memory(const gating::GatedModel& model) {
    Memory most;
    for (int device = 0; device < std::ssize(model.devices); ++device) {
        if (model.devices[device].kind == gating::GateKind::never) {
            continue;
        }
        const gating::Cost cost = model.device_cost(device);
        Tables scaling("");
        const std::int64_t state =
            front_end_code(scaling, model.input, device, cost.work_count).state_bytes + cost.state_bytes;
        const std::int64_t row = 4 * std::ssize(model.input.devices[device].channels);
        most.ram_bytes = std::max(most.ram_bytes, state + row + cost.message_bytes);
        most.table_bytes = std::max(most.table_bytes, scaling.table_bytes() + cost.weight_bytes);
    }
    return most;
}

} // namespace tacet::firmware
