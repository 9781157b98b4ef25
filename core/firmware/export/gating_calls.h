// The parts of a gated network's headers that depend on its stages.
#pragma once

#include "firmware/export/package.h"
#include "firmware/export/tables.h"
#include "gating/model/model.h"

#include <cstdint>
#include <string>

namespace tacet::firmware {

struct HeaderCode {
    c::Fields fields; // They fill the template device.h or centre.h, and give the self-test `tables_match`.
    std::int64_t table_bytes = 0;
    std::int64_t state_bytes = 0;
};

// `name` is the program's.
HeaderCode device_code(const Package& package, const gating::GatedModel& model, int device,
                       const std::string& name);
HeaderCode centre_code(const Package& package, const gating::GatedModel& model, const std::string& name);

} // namespace tacet::firmware
