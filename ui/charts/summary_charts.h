// Charts that serve every kind of run.
#pragma once

#include "charts/scene.h"

namespace tacet::ui {

// The name of the figure "headline_accuracy", which is a share of the time where windows leave gaps.
std::string headline_title(const Run& run);

// Accuracy against its cost. The first series hold the scene's visits, with one series for each method.
Chart trade_off_chart(const Scene& scene);

bool trades_for_life(const Scene& scene);

// The visit behind a pickable point of that chart.
const Visit& visit_at(const Scene& scene, int series, int point);

// Recall and precision of each class.
Chart class_chart(const Scene& scene);

} // namespace tacet::ui
