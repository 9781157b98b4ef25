#pragma once

#include "charts/page_description.h"
#include "charts/scene.h"

#include <optional>

namespace tacet::ui {

// The share of the time where windows leave gaps, and else of the windows; then the same with the gates open.
double headline_accuracy(const gating::GatingRun& run);
std::optional<double> open_headline_accuracy(const gating::GatingRun& run);

// What is different about the run's model when nothing is gated, in a few words.
const char* ungated_name(const gating::GatingRun& run);

// Alarms.
bool has_alarms(const Run& run);
Chart alarm_curve_chart(const Scene& scene);
void take_sensitivity(const Scene& scene, int series, int point, Setup& setup); // The point is of that chart.
Listing alarm_mistakes(const Scene& scene);

// Training and the frontier.
Chart gated_trade_off_chart(const Scene& scene);
Chart training_accuracy_chart(const Scene& scene);
Chart transmit_rate_chart(const Scene& scene);
Chart saving_frontier_chart(const Scene& scene);
Chart recovery_loss_chart(const Scene& scene, double noise_level);
Chart recovery_distance_chart(const Scene& scene, double noise_level);

// What a trained network does.
Chart class_rate_chart(const Scene& scene);
Chart timeline_chart(const Scene& scene);
Chart strip_chart(const Scene& scene);
Chart confusion_chart(const Scene& scene);
Chart packet_loss_chart(const Scene& scene);
Chart delay_chart(const Scene& scene);
Chart out_of_phase_chart(const Scene& scene);
Chart dead_device_chart(const Scene& scene);
Chart decision_region_chart(const Scene& scene);
Chart silence_region_chart(const Scene& scene);

// Regions can be drawn for two devices of one reading each.
bool has_regions(const gating::GatedModel& model);

// The settings behind a point of saving_frontier_chart().
gating::GatingSettings settings_of_point(const gating::Frontier& frontier, int series, int point);

} // namespace tacet::ui
