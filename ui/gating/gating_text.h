// What the page says of a gated run, in words that fit a network or a single board.
#pragma once

#include "charts/page_description.h"

#include <string>

namespace tacet::ui {

std::string gating_introduction(const Run& run);
void gating_headlines(const Run& run, Headlines& shown);
std::string gating_remark(const Scene& scene, const std::string& view);

// Whole sentences, or nothing: what validation chose, and what the same model scores with its gates open.
std::string choice_sentence(const gating::GatingRun& run);
std::string open_gates_sentence(const gating::GatingRun& run);

// Why the slider would change nothing under this method, or nothing.
std::string why_lambda_is_idle(const Run& run, const gating::GatingSettings& settings);
std::string why_saving_is_idle(const Run& run, gating::Method method);

} // namespace tacet::ui
