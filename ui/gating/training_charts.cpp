#include "gating/gating_charts.h"

#include "charts/summary_charts.h"
#include "gating/methods/methods.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace tacet::ui {
namespace {

void fill_accuracy(const Run& run, Series& series) {
    // A finished run's last point is of other samples than the rest, and would look like a leap.
    const std::vector<gating::CurvePoint>& curve = run.gating().curve;
    for (std::size_t point = 0; point + (run.gating().preview ? 0 : 1) < curve.size(); ++point) {
        // An untrained network's chance accuracy would squeeze the rest of the curve into a corner.
        if (curve[point].step > 0) {
            series.add(curve[point].step, 100 * curve[point].accuracy);
        }
    }
}

Axis window_accuracy_axis(const Scene& scene) {
    return accuracy_axis(accuracy_title(scene.run));
}

void add_open_gates(Chart& chart, const gating::GatingRun& run, std::optional<double> accuracy) {
    if (accuracy) {
        chart.series.push_back({.name = ungated_name(run),
                                .style = Style::level,
                                .colour = Colour::category(5),
                                .y = {100 * *accuracy},
                                .help = "The same model, with every sensor on and every sample sent."});
    }
}

Axis step_axis(const Scene& scene) {
    int steps = scene.run.gating().steps;
    for (const Run& run : scene.overlays) {
        steps = std::max(steps, run.gating().steps);
    }
    return {"Training step", false, 0, steps * 1.02};
}

std::vector<std::vector<gating::FrontierPoint>> by_method(const gating::Frontier& frontier) {
    std::vector<std::vector<gating::FrontierPoint>> groups;
    for (const gating::FrontierPoint& point : frontier.points) {
        if (groups.empty() || groups.back().back().series() != point.series()) {
            groups.emplace_back();
        }
        groups.back().push_back(point);
    }
    return groups;
}

Colour method_colour(gating::Method method) {
    using enum gating::Method;
    return gating::info_of(method).priced ? Colour{Colour::Family::accent}
                                          : Colour::category(method == open      ? 5
                                                             : method == base    ? 4
                                                             : method == limbase ? 1
                                                             : method == timer   ? 2
                                                                                 : 3);
}

// Adds a ring for each overlay and for the run, at its `figure` and its battery life or bits.
void mark_boards(const Scene& scene, Chart& chart, const std::string& figure, bool over_bits) {
    const auto place = [&](const Run& run, Series& series) {
        if (const Figures figures = mean_figures(run); figures.contains(figure)) {
            series.add(over_bits ? run.gating().settings.bits : figures.at("life_days"),
                       100 * figures.at(figure));
        }
    };
    std::ranges::move(comparisons({.overlays = scene.overlays, .overlay_numbers = scene.overlay_numbers},
                                  Style::ring, place),
                      std::back_inserter(chart.series));
    if (scene.run) {
        place(scene.run, chart.series.emplace_back(Series{"this run", Style::ring}));
    }
}

// A board learns no gate, so there is no curve over the steps to show.
Chart duty_chart(const Run& run) {
    Chart chart{"How often each part runs", {}, {"Share of the time (%)", false, 0, 103}};
    const auto add = [&chart](const std::string& name, double share, Colour colour) {
        chart.series.push_back({.name = name,
                                .style = Style::bars,
                                .colour = colour,
                                .x = {static_cast<double>(chart.series.size())},
                                .y = {100 * share},
                                .in_legend = false});
        chart.x.names.push_back(name);
    };
    const energy::Estimate estimate = run.estimate();
    for (int number = 0; const energy::SensorDuty& sensor : estimate.network.devices.front().sensors) {
        add(sensor.name, sensor.duty, Colour::device(number++));
    }
    add("messages", run.gating().transmit_rates.front(), {Colour::Family::muted});
    chart.series.back().help = "The board sends for this share of its samples.";
    return chart;
}

Chart recovery_chart(const Scene& scene, double noise_level, const std::string& title,
                     const std::string& measure,
                     const std::function<void(const gating::RecoveryCurve&, const Series&, Chart&)>& add) {
    Chart chart{
        fmt::format("{}, from noise level {}", title, noise_level), {"Round", false, 0}, {measure, true}};
    chart.placeholder = "Fitting simulated networks…";
    if (const auto& curves = scene.findings.recovery) {
        for (const gating::RecoveryCurve& curve : *curves) {
            const bool relu = curve.gate == gating::SoftGate::relu;
            Series series{relu ? "ReLU" : "sigmoid", Style::line, Colour::category(relu ? 0 : 1)};
            while (series.x.size() < curve.loss.size()) {
                series.x.push_back(static_cast<double>(series.x.size()));
            }
            if (curve.noise_level == noise_level) {
                add(curve, series, chart);
            }
        }
    }
    return chart;
}

} // namespace

double headline_accuracy(const gating::GatingRun& run) {
    return run.stream && run.stream->leads() ? run.stream->time_accuracy.value_or(0) : run.accuracy;
}

std::optional<double> open_headline_accuracy(const gating::GatingRun& run) {
    return run.stream && run.stream->leads() ? run.open_time_accuracy : run.open_accuracy;
}

const char* ungated_name(const gating::GatingRun& run) {
    return run.model.sends_answers() ? "sensors always on" : "gates open";
}

Chart gated_trade_off_chart(const Scene& scene) {
    Chart chart = trade_off_chart(scene);
    const Run& finished = scene.run.gating().preview && scene.ghost ? scene.ghost : scene.run;
    add_open_gates(chart, finished.gating(), open_headline_accuracy(finished.gating()));
    return chart;
}

Chart training_accuracy_chart(const Scene& scene) {
    Chart chart{"Accuracy", step_axis(scene), window_accuracy_axis(scene),
                comparisons(scene, Style::line, fill_accuracy)};
    fill_accuracy(scene.run, chart.series.emplace_back(Series{"this run, on some samples"}));
    const gating::GatingRun& run = scene.run.gating();
    if (!run.preview) {
        chart.series.push_back(
            {"integer model, on all", Style::ring, {}, {1.0 * run.steps}, {100 * run.accuracy}});
    }
    add_open_gates(chart, run, run.open_accuracy);
    return chart;
}

Chart transmit_rate_chart(const Scene& scene) {
    if (scene.run.gating().model.sends_answers()) {
        return duty_chart(scene.run);
    }
    Chart chart{is_one_board(scene.run) ? "How often the board transmits" : "How often each device transmits",
                step_axis(scene),
                {"Transmit rate (%)", false, -3, 103}};
    const auto add = [&chart](const gating::GatingRun& run, bool ghost) {
        for (int device = 0; const DeviceInput& input : run.model.input.devices) {
            Series series{.name = input.name + (ghost ? " (previous)" : ""),
                          .colour = Colour::device(device),
                          .in_legend = !ghost,
                          .faint = ghost};
            for (const gating::CurvePoint& point : run.curve) {
                series.add(point.step, 100 * point.transmit_rates[device]);
            }
            chart.series.push_back(std::move(series));
            ++device;
        }
    };
    // Once the new curves are whole, the old ones would only clutter them.
    if (scene.ghost && scene.run.gating().preview) {
        add(scene.ghost.gating(), true);
    }
    add(scene.run.gating(), false);
    return chart;
}

Chart saving_frontier_chart(const Scene& scene) {
    const auto* frontier = scene.findings.gating_frontier();
    const bool over_bits = frontier && frontier->settings.over == gating::SweepAxis::bits;
    const bool busiest = frontier && !frontier->points.empty() &&
                         frontier->points.front().settings.budget == gating::Budget::busiest;
    const bool over_days = frontier && frontier->over_days() && !over_bits;
    const bool events =
        frontier && frontier->over_days() && !frontier->points.front().settings.alarms.events.empty();
    Chart chart{fmt::format("{} against {}", events ? "Events found" : "Accuracy",
                            over_bits   ? "bit width"
                            : over_days ? "battery life"
                                        : "saving"),
                {over_bits   ? "Bits"
                 : over_days ? "Estimated battery life (days)"
                 : busiest   ? "Saving of the busiest device (×)"
                             : "Transmission saving (×)",
                 !over_bits},
                frontier && frontier->over_days() ? accuracy_axis(frontier->measure())
                                                  : window_accuracy_axis(scene)};
    chart.placeholder = "Training the first points…";
    if (!frontier || frontier->points.empty()) {
        return chart;
    }
    for (const auto& group : by_method(*frontier)) {
        const gating::Method method = group.front().settings.method;
        Series series{.name = group.front().series(),
                      .style = Style::joined_points,
                      .colour = method_colour(group.front().settings.sensing == gating::Sensing::timer
                                                  ? gating::Method::timer
                                                  : method),
                      .pickable = true,
                      .help = "Click a point to select it."};
        if (const std::string name = gating::info_of(method).paper_name; !name.empty()) {
            series.help += " The paper calls this " + name + ".";
        }
        for (const gating::FrontierPoint& point : group) {
            series.add(over_bits ? point.settings.bits : point.life_days.value_or(point.saving).mean,
                       100 * point.accuracy.mean);
            series.low.push_back(100 * point.accuracy.lowest);
            series.high.push_back(100 * point.accuracy.highest);
            series.notes.push_back(fmt::format(
                "{:.1f} to {:.1f}% over {}{}", series.low.back(), series.high.back(),
                counted(point.seeds, frontier->settings.folds ? "fold" : "seed"),
                point.sensor_duty
                    ? fmt::format(", with the dear sensors on {:.0f}% of the time", 100 * *point.sensor_duty)
                    : ""));
        }
        chart.series.push_back(std::move(series));
    }
    if (frontier->over_days()) {
        mark_boards(scene, chart, events ? "events_found" : "time_accuracy", over_bits);
        return chart;
    }
    const auto place = [&](const Run& run, Series& series) {
        const gating::GatingRun& result = run.gating();
        series.add(over_bits ? result.settings.bits
                   : busiest ? result.busiest_saving
                             : result.saving,
                   100 * result.accuracy);
    };
    mark_runs(scene, chart, place, over_bits ? "" : busiest ? "busiest_saving" : "saving");
    return chart;
}

gating::GatingSettings settings_of_point(const gating::Frontier& frontier, int series, int point) {
    return by_method(frontier).at(series).at(point).settings;
}

Chart recovery_loss_chart(const Scene& scene, double noise_level) {
    return recovery_chart(scene, noise_level, "Loss", "Mean squared error",
                          [](const gating::RecoveryCurve& curve, const Series& blank, Chart& chart) {
                              chart.series.emplace_back(blank).y = curve.loss;
                          });
}

Chart recovery_distance_chart(const Scene& scene, double noise_level) {
    return recovery_chart(
        scene, noise_level, "Distance from the truth", "Cosine distance",
        [](const gating::RecoveryCurve& curve, const Series& blank, Chart& chart) {
            chart.series.push_back({blank.name + " V", Style::line, blank.colour, blank.x, curve.v_distance});
            chart.series.push_back(
                {blank.name + " W", Style::dashed, blank.colour, blank.x, curve.w_distance});
        });
}

} // namespace tacet::ui
