#pragma once

#include "common/chart.h"
#include "experiment/studies.h"

namespace tacet::ui {

// A setting that the user has tried on this data, and how it did.
struct Visit {
    Setup setup;
    Figures figures;    // Those of mean_figures().
    std::string method; // It is in plain words.
    int bits = 0;
};

// All that charts are drawn from.
struct Scene {
    Run run;   // may be empty for a frontier only
    Run ghost; // the run before, or empty
    std::vector<Run> overlays;
    std::vector<int> overlay_numbers; // Their places among the pinned runs, which give their colours.
    std::vector<Visit> visits;
    Findings findings;
    std::optional<int> cursor;        // the entry of a federated history up to which curves are drawn
    std::optional<bool> against_life; // The trade-off is with battery life. By default it is for one board.
};

// A saved run with its frontier, and the pinned runs that belong on its plots.
Scene scene_of(const Run& run, const std::vector<Run>& pinned);
void set_overlays(Scene& scene, const std::vector<Run>& pinned);

// Those of figures_of(), but the mean over the run's trials wherever they have one.
Figures mean_figures(const Run& run);

bool is_one_board(const Run& run);

// "Held-out accuracy", or what stands in for it where nothing is held out.
std::string accuracy_title(const Run& run);

Axis accuracy_axis(const std::string& label); // in per cent

// The ghost and the overlays as series, each filled by `fill`. They belong before, and so behind, the run's
// own.
std::vector<Series> comparisons(const Scene& scene, Series::Style style,
                                const std::function<void(const Run&, Series&)>& fill);

// Adds a ring for each overlay and for the run, placed by `place`, with its spread if it has trials.
// The ring is then at the mean of the figure named `x_figure` too.
void mark_runs(const Scene& scene, Chart& chart, const std::function<void(const Run&, Series&)>& place,
               const std::string& x_figure = {});

// A bar for each device or learner, in its colour, over an axis of their numbers.
Chart device_bars(const std::string& name, const std::vector<double>& values);

} // namespace tacet::ui
