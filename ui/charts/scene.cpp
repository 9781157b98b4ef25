#include "charts/scene.h"

#include "experiment/run_cache.h"
#include "experiment/trials.h"

namespace tacet::ui {

Scene scene_of(const Run& run, const std::vector<Run>& pinned) {
    Scene scene{.run = run, .findings = {.frontier = run.frontier}};
    std::vector<Run> others = pinned;
    for (Run& other : others) {
        other.overlaid = other.overlaid && !gives_model_of(run.applied_to({}), other);
    }
    set_overlays(scene, others);
    return scene;
}

void set_overlays(Scene& scene, const std::vector<Run>& pinned) {
    scene.overlays.clear();
    scene.overlay_numbers.clear();
    for (int number = 0; number < std::ssize(pinned); ++number) {
        if (is_overlaid_on(pinned[number], scene.run)) {
            scene.overlays.push_back(pinned[number]);
            scene.overlay_numbers.push_back(number);
        }
    }
}

Figures mean_figures(const Run& run) {
    Figures figures = figures_of(run);
    for (auto& [name, value] : figures) {
        if (const auto spread = spread_of(run, name)) {
            value = spread->mean;
        }
    }
    return figures;
}

bool is_one_board(const Run& run) {
    return run && run.kind() == RunKind::gating && run.input().devices.size() == 1;
}

std::string accuracy_title(const Run& run) {
    return !run || run.data().test_samples > 0 ? "Held-out accuracy"
           : run.kind() == RunKind::gating     ? "Training accuracy"
                                               : "Online accuracy";
}

Axis accuracy_axis(const std::string& label) {
    return {.label = label + " (%)", .least_span = 10};
}

std::vector<Series> comparisons(const Scene& scene, Series::Style style,
                                const std::function<void(const Run&, Series&)>& fill) {
    std::vector<Series> all;
    if (scene.ghost) {
        fill(scene.ghost, all.emplace_back(Series{.name = "previous", .style = style, .faint = true}));
    }
    for (int index = 0; const Run& run : scene.overlays) {
        fill(run, all.emplace_back(Series{run.name, style, Colour::pin(scene.overlay_numbers.at(index++))}));
    }
    return all;
}

void mark_runs(const Scene& scene, Chart& chart, const std::function<void(const Run&, Series&)>& place,
               const std::string& x_figure) {
    const auto place_with_spread = [&](const Run& run, Series& series) {
        place(run, series);
        if (const auto spread = spread_of(run, "headline_accuracy"); spread && series.y.size() == 1) {
            series.y = {100 * spread->mean};
            series.low = {100 * (spread->mean - spread->deviation)};
            series.high = {100 * (spread->mean + spread->deviation)};
            series.notes = {"mean ± standard deviation of " + run.trial_settings.describe()};
            series.name += " (± SD)";
            if (const auto across = spread_of(run, x_figure)) {
                series.x = {across->mean};
            }
        }
    };
    std::ranges::move(comparisons({.overlays = scene.overlays, .overlay_numbers = scene.overlay_numbers},
                                  Series::Style::ring, place_with_spread),
                      std::back_inserter(chart.series));
    if (scene.run) {
        place_with_spread(scene.run, chart.series.emplace_back(Series{"this run", Series::Style::ring}));
    }
}

Chart device_bars(const std::string& name, const std::vector<double>& values) {
    Chart chart;
    for (int device = 0; device < std::ssize(values); ++device) {
        // A thousand learners share the few series that there are colours for.
        if (device < device_colour_count) {
            chart.series.push_back({.name = name,
                                    .style = Series::Style::bars,
                                    .colour = Colour::device(device),
                                    .in_legend = false});
        }
        chart.series[device % device_colour_count].add(device, values[device]);
        chart.x.names.push_back(std::to_string(device));
    }
    return chart;
}

} // namespace tacet::ui
