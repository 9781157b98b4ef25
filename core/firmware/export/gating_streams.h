// The streams that the self-tests of a gated network play, and what the desktop makes of them. Each function
// mirrors stream_matches() in its template.
#pragma once

#include "firmware/export/c_text.h"
#include "gating/model/model.h"

namespace tacet::firmware {

// `readings` are those of one sample, for all devices.
c::Fields device_stream_fields(const gating::GatedModel& model, int device,
                               std::vector<std::int32_t> readings);

// The messages are those of `device`. The fields are of no use without memory.
c::Fields centre_stream_fields(gating::GatedModel model, int device, std::span<const Example> samples);

// What the exported centre holds as its scores. The receiver of a board has only the answer.
std::vector<std::int16_t> centre_scores(const gating::GatedModel& model, const gating::Runner& runner);

} // namespace tacet::firmware
