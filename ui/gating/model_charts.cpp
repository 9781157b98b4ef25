#include "gating/gating_charts.h"

#include <algorithm>
#include <numeric>

namespace tacet::ui {
namespace {

constexpr const char* after_training = "Shown when training ends.";

std::vector<std::string> device_names(const gating::GatedModel& model) {
    std::vector<std::string> names;
    names.reserve(model.input.devices.size());
    for (const DeviceInput& device : model.input.devices) {
        names.push_back(device.name);
    }
    return names;
}

// One series a class, with no points yet.
std::vector<Series> class_series(const gating::GatedModel& model, Style style) {
    std::vector<Series> all;
    all.reserve(model.classes.size());
    for (const std::string& name : model.classes) {
        all.push_back({name, style, Colour::category(static_cast<int>(all.size()))});
    }
    return all;
}

// The plane of the two devices' readings, with held-out samples on it and each cell named by `series_of`.
Chart region_chart(const Scene& scene, const std::string& title,
                   const std::function<int(gating::Runner&, int)>& series_of) {
    const gating::GatedModel& model = scene.run.gating().model;
    if (!has_regions(model)) {
        return {
            .title = title,
            .placeholder =
                "Regions are drawn for two devices of one reading each, such as the four-Gaussian demos."};
    }
    constexpr int cells = 88;
    constexpr int most_samples = 240;
    constexpr double reach = 4400; // in features, whose deviation is 1,024 to 2,048
    Chart chart{.title = title, .series = class_series(model, Style::points)};
    const std::array channels{&model.input.devices[0].channels[0], &model.input.devices[1].channels[0]};
    std::array<double, 2> low{-reach, -reach};
    std::array<double, 2> high{reach, reach};
    if (const auto& data = scene.findings.samples;
        data && data->summary.sha256 == scene.run.data().sha256 && !data->test.empty()) {
        low.swap(high);
        const std::size_t stride = 1 + data->test.size() / most_samples;
        for (std::size_t index = 0; index < data->test.size(); index += stride) {
            const auto features = data->features_of(data->test[index]);
            chart.series[data->labels[data->test[index]]].add(channels[0]->value_of_feature(features[0]),
                                                              channels[1]->value_of_feature(features[1]));
            for (const int axis : {0, 1}) {
                low[axis] = std::min(low[axis], features[axis] - 200.0);
                high[axis] = std::max(high[axis], features[axis] + 200.0);
            }
        }
    }
    const auto axis_of = [&](int device) {
        return Axis{"Reading of " + model.input.devices[device].name, false,
                    channels[device]->value_of_feature(low[device]),
                    channels[device]->value_of_feature(high[device])};
    };
    chart.x = axis_of(0);
    chart.y = axis_of(1);
    Grid grid{.columns = cells, .rows = cells, .values = std::vector<double>(cells * cells, 1), .full = 3.2};
    // A sweep over the plane would pass for a stuck sensor, or for samples of no class.
    gating::GatedModel trusting = model;
    trusting.decision.reset();
    for (gating::DeviceModel& device : trusting.devices) {
        device.health.reset();
    }
    gating::Runner runner(trusting);
    const auto feature = [&](int axis, int cell) {
        return static_cast<std::int16_t>(
            std::clamp(std::lerp(low[axis], high[axis], (cell + 0.5) / cells), -32767.0, 32767.0));
    };
    for (int cell = 0; cell < cells * cells; ++cell) {
        const int label = runner.predict(std::array{feature(0, cell % cells), feature(1, cell / cells)});
        grid.cell_series.push_back(series_of(runner, label));
    }
    chart.grid = std::move(grid);
    return chart;
}

Chart lateness_chart(const Scene& scene, const char* title, const char* label,
                     std::optional<std::vector<gating::LatePoint>> gating::GatingRun::* points) {
    const auto fill = [points](const Run& run, Series& series) {
        for (const gating::LatePoint& point :
             (run.gating().*points).value_or(std::vector<gating::LatePoint>())) {
            series.add(point.late, 100 * point.accuracy);
        }
    };
    Chart chart{.title = title,
                .x = {.label = label, .whole = true},
                .y = accuracy_axis("Accuracy"),
                .placeholder = scene.run.gating().preview ? after_training : "This needs data with a clock."};
    if (scene.run.gating().*points) {
        chart.series = comparisons(scene, Style::joined_points, fill);
        fill(scene.run, chart.series.emplace_back(Series{"this run", Style::joined_points}));
    }
    return chart;
}

} // namespace

Chart class_rate_chart(const Scene& scene) {
    const gating::GatingRun& run = scene.run.gating();
    Chart chart{"Who transmits for which class (%)",
                {.label = "True class", .names = run.model.classes},
                {.names = device_names(run.model)}};
    Grid grid{.label = "Transmit rate (%)",
              .columns = static_cast<int>(run.class_rates.size()),
              .rows = static_cast<int>(run.model.devices.size()),
              .numbered = true};
    for (int device = 0; device < grid.rows; ++device) {
        grid.row_colours.push_back(Colour::device(device));
        for (const std::vector<double>& rates : run.class_rates) {
            grid.values.push_back(100 * rates[device]);
        }
    }
    chart.grid = std::move(grid);
    return chart;
}

Chart strip_chart(const Scene& scene) {
    const gating::GatedModel& model = scene.run.gating().model;
    const gating::Strip& strip = scene.run.gating().strip;
    const int devices = static_cast<int>(model.devices.size());
    const int samples = static_cast<int>(strip.truth.size());
    Chart chart{"Transmissions",
                {scene.run.data().test_samples > 0 ? "Some held-out samples, by class"
                                                   : "Some training samples, by class"},
                {.names = {"true class", "mistakes"}},
                class_series(model, Style::bars)};
    std::vector<int> order(samples);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&strip](int sample) { return strip.truth[sample]; });
    Grid grid{.columns = samples, .rows = devices + 2, .full = 1};
    const auto add_series = [&chart](const std::string& name, Colour colour) {
        chart.series.push_back({.name = name, .colour = colour, .in_legend = false});
        return static_cast<int>(chart.series.size()) - 1;
    };
    const auto add_row = [&](const auto& is_on, const std::string& on, const std::string& off,
                             Colour colour) {
        const std::array series{add_series(off, colour), add_series(on, colour)};
        for (const int sample : order) {
            grid.values.push_back(is_on(sample));
            grid.cell_series.push_back(series.at(is_on(sample)));
        }
    };
    grid.values.assign(samples, 1);
    grid.cell_series.assign(strip.truth.begin(), strip.truth.end());
    std::ranges::sort(grid.cell_series);
    add_row([&](int sample) { return strip.truth[sample] != strip.prediction[sample]; }, "wrong", "right",
            {Colour::Family::bad});
    for (int device = 0; device < devices; ++device) {
        chart.y.names.push_back(model.input.devices[device].name);
        add_row([&](int sample) { return strip.spoke[sample * devices + device] != 0; }, "transmits",
                "silent", Colour::device(device));
    }
    chart.grid = std::move(grid);
    return chart;
}

Chart confusion_chart(const Scene& scene) {
    const gating::GatingRun& run = scene.run.gating();
    const int classes = static_cast<int>(run.model.classes.size());
    Chart chart{"Confusion (% of each class)",
                {.label = "Answer", .names = run.model.classes},
                {.label = "True class", .names = run.model.classes}};
    Grid grid{.label = "Share of the true class (%)", .columns = classes, .rows = classes, .numbered = true};
    for (int truth = 0; truth < classes; ++truth) {
        const auto row = std::span(run.confusion).subspan(truth * classes, classes);
        const double total =
            std::accumulate(row.begin(), row.end(), run.unanswered ? 1.0 * (*run.unanswered)[truth] : 0.0);
        for (const int count : row) {
            grid.values.push_back(100 * count / total);
        }
    }
    chart.grid = std::move(grid);
    return chart;
}

Chart packet_loss_chart(const Scene& scene) {
    const auto add = [](const std::vector<gating::LossPoint>& points, Series& series) {
        for (const gating::LossPoint& point : points) {
            series.add(100 * point.packet_loss, 100 * point.accuracy);
        }
    };
    const auto fill = [&](const Run& run, Series& series) { add(run.gating().packet_loss, series); };
    Chart chart{.title = "Under packet loss",
                .x = {"Messages lost (%)"},
                .y = accuracy_axis("Accuracy"),
                .placeholder = after_training};
    if (!scene.run.gating().packet_loss.empty()) {
        chart.series = comparisons(scene, Style::joined_points, fill);
        const auto& acknowledged = scene.run.gating().acknowledged_loss;
        fill(scene.run, chart.series.emplace_back(
                            Series{acknowledged ? "not acknowledged" : "this run", Style::joined_points}));
        if (acknowledged) {
            add(*acknowledged,
                chart.series.emplace_back(Series{"acknowledged", Style::joined_points, Colour::category(2)}));
        }
    }
    return chart;
}

Chart delay_chart(const Scene& scene) {
    return lateness_chart(scene, "With late messages", "Longest delay (samples)", &gating::GatingRun::delay);
}

Chart out_of_phase_chart(const Scene& scene) {
    return lateness_chart(scene, "With devices out of phase", "Lag of every second device (rows)",
                          &gating::GatingRun::out_of_phase);
}

Chart dead_device_chart(const Scene& scene) {
    const gating::GatingRun& run = scene.run.gating();
    Chart chart{.title = "With one device dead",
                .x = {.label = "Dead device", .names = device_names(run.model)},
                .y = {"Accuracy (%)", false, 0, 103},
                .placeholder = after_training};
    std::vector<double> percents = run.dead_device_accuracy;
    for (double& percent : percents) {
        percent *= 100;
    }
    chart.series = device_bars("Accuracy", percents).series;
    if (!chart.empty()) {
        chart.series.push_back({"all alive", Style::level, {}, {}, {100 * run.accuracy}});
    }
    return chart;
}

bool has_regions(const gating::GatedModel& model) {
    const InputSpec& input = model.input;
    return input.devices.size() == 2 && input.feature_count() == 2 && input.window_length == 1 &&
           input.devices[0].channels[0].categories.empty() && input.devices[1].channels[0].categories.empty();
}

Chart decision_region_chart(const Scene& scene) {
    return region_chart(scene, "What the centre decides", [](gating::Runner&, int label) { return label; });
}

Chart silence_region_chart(const Scene& scene) {
    const gating::GatedModel& model = scene.run.gating().model;
    const int first = static_cast<int>(model.classes.size());
    Chart chart =
        region_chart(scene, "Who transmits (blank is silence)", [first](gating::Runner& runner, int) {
            return first + (runner.spoke(0) ? 1 : 0) + (runner.spoke(1) ? 2 : 0);
        });
    if (chart.grid) {
        for (Series& samples : chart.series) {
            samples.in_legend = false;
        }
        const std::vector<std::string> names = device_names(model);
        chart.series.push_back({.name = "silence", .in_legend = false});
        chart.series.push_back({"only " + names[0], Style::bars, Colour::device(0)});
        chart.series.push_back({"only " + names[1], Style::bars, Colour::device(1)});
        chart.series.push_back({"both", Style::bars, {Colour::Family::muted}});
        for (std::size_t cell = 0; cell < chart.grid->values.size(); ++cell) {
            chart.grid->values[cell] = chart.grid->cell_series[cell] == first ? 0 : 1;
        }
    }
    return chart;
}

} // namespace tacet::ui
