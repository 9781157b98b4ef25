// Sets the stage after the scores on validation samples, and scores a replay under it.
#pragma once

#include "data/samples/stream_scores.h"
#include "gating/decision/decision.h"
#include "gating/model/replay.h"

#include <cstdint>
#include <span>

namespace tacet::gating {

// Throws InputError if the data cannot give these alarms, so that no training need come first.
void check_alarms(const AlarmSettings& settings, const Dataset& data);

// Sets `model.decision`, or leaves the model without one if nothing calls for it. The validation models must
// have their gates and sensors set as the final one has.
void tune_decision(GatedModel& model, const Dataset& data, std::span<const Validation> validations,
                   const AlarmSettings& settings, int threads, const Poll& poll);

// Scores a replay: `answers` has an entry for each answer of the track, and `scores` one for each class of
// each. Where `settings` name events, their figures are those of the tuned `alarms`. Before tuning, `alarms`
// is empty, and criterion() of the result already tells how well a threshold could do.
StreamScores score_replay(const LabelTrack& track, std::span<const int> answers,
                          std::span<const std::int16_t> scores, const std::vector<std::string>& classes,
                          std::span<const Alarm> alarms, const AlarmSettings& settings);

} // namespace tacet::gating
