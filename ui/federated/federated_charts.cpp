#include "federated/federated_charts.h"

#include "energy/runs.h"
#include "support/text.h"

#include <numeric>

namespace tacet::ui {
namespace {

using federated::FrontierPoint;
using federated::HistoryEntry;

constexpr int most_lines = 16; // of learners; more would only be a blur

std::span<const HistoryEntry> played(const Scene& scene) {
    const std::span history(scene.run.federated().history);
    return history.first(
        std::min<std::size_t>(history.size(), scene.cursor ? *scene.cursor + 1 : history.size()));
}

Axis round_axis(const Scene& scene) {
    int rounds = std::max(scene.run.federated().planned_rounds, scene.run.federated().rounds);
    for (const Run& run : scene.overlays) {
        rounds = std::max(rounds, run.federated().rounds);
    }
    return {.label = "Round", .from = 0, .to = std::max(1, rounds) * 1.01, .whole = true};
}

Colour reference_colour(federated::Series series) {
    using enum federated::Series;
    return series == swept   ? Colour{Colour::Family::accent}
           : series == never ? Colour{Colour::Family::bad}
                             : Colour::device(series == floating ? 2 : 1);
}

// A curve over rounds for the run and those it is compared with. Values that are NaN are left out.
Chart over_rounds(const Scene& scene, const std::string& title, const Axis& y,
                  const std::function<double(const HistoryEntry&)>& value,
                  const std::function<double(const FrontierPoint&)>& reference_value) {
    const auto fill = [&](std::span<const HistoryEntry> history, Series& series) {
        for (const HistoryEntry& entry : history) {
            if (!std::isnan(value(entry))) {
                series.add(entry.round, value(entry));
            }
        }
    };
    Chart chart{title, round_axis(scene), y,
                comparisons(scene, Style::line,
                            [&](const Run& run, Series& series) { fill(run.federated().history, series); })};
    // A logarithmic axis has no place for a run that sends nothing.
    const bool off_axis =
        y.logarithmic && scene.run.federated().finished() && scene.run.federated().bytes == 0;
    fill(played(scene), chart.series.emplace_back(Series{off_axis ? "this run (0)" : "this run"}));
    if (scene.findings.references) {
        for (const FrontierPoint& point : scene.findings.references->points) {
            const double level = reference_value(point);
            const std::string name = federated::series_name(point.series) + (level > 0 ? "" : " (0)");
            chart.series.push_back({name, Style::level, reference_colour(point.series), {}, {level}});
        }
    }
    return chart;
}

std::vector<std::vector<FrontierPoint>> by_series(const federated::Frontier& frontier) {
    std::map<federated::Series, std::vector<FrontierPoint>> groups;
    for (const FrontierPoint& point : frontier.points) {
        groups[point.series].push_back(point);
    }
    std::vector<std::vector<FrontierPoint>> ordered;
    ordered.reserve(groups.size());
    for (auto& [series, points] : groups) {
        ordered.push_back(std::move(points));
    }
    return ordered;
}

} // namespace

Chart round_accuracy_chart(const Scene& scene) {
    // The first round is pure guessing, which would squeeze the rest of the curve into a corner.
    return over_rounds(
        scene, "Accuracy", accuracy_axis("Online accuracy"),
        [](const HistoryEntry& entry) { return entry.round > 1 ? 100 * entry.recent_accuracy : NAN; },
        [](const FrontierPoint& point) { return 100 * point.final_accuracy; });
}

Chart loss_chart(const Scene& scene) {
    return over_rounds(
        scene, "Mistakes", {"Wrong so far (%)", false, 0},
        [](const HistoryEntry& entry) { return 100 * entry.loss; },
        [](const FrontierPoint& point) { return 100 * (1 - point.accuracy); });
}

Chart bytes_chart(const Scene& scene) {
    return over_rounds(
        scene, "Traffic", {"Bytes so far", true},
        [](const HistoryEntry& entry) {
            return entry.totals.bytes() > 0 ? static_cast<double>(entry.totals.bytes()) : NAN;
        },
        [](const FrontierPoint& point) { return static_cast<double>(point.bytes); });
}

Chart round_energy_chart(const Scene& scene) {
    const energy::EnergyHistory used = energy::cumulative_energy(scene.run.federated(), scene.run.energy);
    const bool joules =
        !used.always_joules.empty() &&
        used.always_joules.back() * scene.run.federated().planned_rounds > 5.0 * scene.run.federated().rounds;
    const auto fill = [unit = joules ? 1 : 1e3](std::span<const HistoryEntry> history,
                                                const std::vector<double>& values, Series& series) {
        for (std::size_t entry = 0; entry < history.size(); ++entry) {
            series.add(history[entry].round, unit * values[entry]);
        }
    };
    Chart chart{"Estimated energy",
                round_axis(scene),
                {joules ? "Per learner (J)" : "Per learner (mJ)", false, 0},
                comparisons(scene, Style::line, [&](const Run& run, Series& series) {
                    fill(run.federated().history,
                         energy::cumulative_energy(run.federated(), run.energy).joules, series);
                })};
    fill(played(scene), used.joules, chart.series.emplace_back(Series{"this run"}));
    fill(played(scene), used.always_joules,
         chart.series.emplace_back(Series{"talking every round", Style::dashed, {Colour::Family::muted}}));
    return chart;
}

Chart synchronisation_chart(const Scene& scene) {
    const federated::FederatedRun& run = scene.run.federated();
    const bool whole = played(scene).size() == run.history.size();
    std::vector<double> joined;
    std::vector<double> first;
    for (std::size_t learner = 0; learner < run.learners.size(); ++learner) {
        const federated::Totals& totals = run.learners[learner];
        const std::int64_t requests = totals.messages_received - totals.syncs;
        first.push_back(
            static_cast<double>(std::clamp<std::int64_t>(totals.messages_sent - requests, 0, totals.syncs)));
        // An entry of a long run's history covers several rounds, so its count is shared out among the
        // entries.
        const auto synced = [learner](const HistoryEntry& entry) { return entry.synced[learner] != 0; };
        joined.push_back(std::round(1.0 * totals.syncs * std::ranges::count_if(played(scene), synced) /
                                    std::max<std::ptrdiff_t>(1, std::ranges::count_if(run.history, synced))));
    }
    // The history does not say who spoke first, so only the whole run shows that. On a timetable nobody does.
    const bool tells_first = whole && run.model.rules.sync == federated::Sync::dynamic;
    Chart chart = device_bars("took part", joined);
    if (tells_first) {
        chart.series.push_back({"took part", Style::bars, {Colour::Family::muted}});
        for (Series& series : chart.series) {
            series.faint = true;
        }
        std::ranges::move(device_bars("spoke first", first).series, std::back_inserter(chart.series));
        chart.series.push_back({"spoke first", Style::bars, {Colour::Family::muted}});
    }
    chart.title = "How often each learner talks";
    chart.x.label = "Learner";
    chart.y = {"Synchronisations", false, 0,
               1.08 * std::max({4, run.syncs, scene.ghost ? scene.ghost.federated().syncs : 0})};
    chart.y.whole = true;
    if (scene.ghost) {
        const std::vector<federated::Totals>& before = scene.ghost.federated().learners;
        const auto total = std::accumulate(before.begin(), before.end(), 0.0,
                                           [](double sum, const auto& each) { return sum + each.syncs; });
        chart.series.push_back({.name = "mean of the run before",
                                .style = Style::level,
                                .y = {total / before.size()},
                                .faint = true});
    }
    return chart;
}

Chart divergence_chart(const Scene& scene) {
    const federated::FederatedRun& run = scene.run.federated();
    const int learners = static_cast<int>(run.learners.size());
    const bool dynamic = run.model.rules.sync == federated::Sync::dynamic;
    Chart chart{learners > most_lines ? fmt::format("Drift of the first {} learners", most_lines)
                                      : "Drift of each learner",
                round_axis(scene),
                {"Squared distance", false, 0}};
    for (int learner = 0; learner < std::min(learners, most_lines); ++learner) {
        Series line{.name = fmt::format("Learner {}", learner),
                    .style = Style::thin,
                    .colour = Colour::device(learner),
                    .in_legend = false};
        for (const HistoryEntry& entry : played(scene)) {
            line.add(entry.round, entry.divergence[learner]);
        }
        chart.series.push_back(std::move(line));
    }
    Series marks{"synchronisation", Style::points};
    for (const HistoryEntry& entry : played(scene)) {
        if (const auto count = std::ranges::count(entry.synced, 1)) {
            marks.add(entry.round, std::ranges::max(entry.divergence));
            marks.notes.push_back(fmt::format("{} of {} learners", count, learners));
        }
    }
    chart.series.push_back(std::move(marks));
    if (dynamic) {
        chart.series.push_back({"threshold", Style::level, {}, {}, {run.threshold()}});
        // The first rounds can dwarf the threshold, and all that happens around it.
        const auto dwarfs = [&](const HistoryEntry& entry) {
            return std::ranges::max(entry.divergence) > 10 * run.threshold();
        };
        if (run.threshold() > 0 && std::ranges::any_of(run.history, dwarfs)) {
            chart.y = {chart.y.label, true, run.threshold() / 20};
        }
    }
    return chart;
}

Chart bytes_frontier_chart(const Scene& scene) {
    const auto* frontier = scene.findings.federated_frontier();
    const bool held_out =
        frontier ? frontier->data.test_samples > 0 : !scene.run || scene.run.data().test_samples > 0;
    Chart chart{.title = "Accuracy against traffic",
                .x = {"Bytes, both directions", true},
                .y = {.label = held_out ? "Held-out accuracy (%)" : "Online accuracy, last quarter (%)",
                      .least_span = 4},
                .placeholder = "Simulating the first points…"};
    if (!frontier || frontier->points.empty()) {
        return chart;
    }
    for (const auto& group : by_series(*frontier)) {
        const federated::Series kind = group.front().series;
        const bool silent =
            kind == federated::Series::never; // no bytes, which a logarithmic axis has no place for
        Series series{.name = federated::series_name(kind),
                      .style = silent ? Style::level : Style::joined_points,
                      .colour = reference_colour(kind),
                      .pickable = true,
                      .help = "Click a point to select it."};
        for (const FrontierPoint& point : group) {
            const double bytes = point.bytes_over_seeds().mean;
            const Summary accuracy = point.accuracy_over_seeds();
            series.add(bytes > 0 ? bytes : NAN, 100 * accuracy.mean);
            series.notes.push_back(kind == federated::Series::swept
                                       ? fmt::format("{}-bit, threshold {:g}, {}", point.settings.bits,
                                                     point.threshold, counted(point.syncs, "synchronisation"))
                                       : format_bytes(bytes));
            if (!point.further_accuracies.empty() && !silent) {
                series.low.push_back(100 * accuracy.lowest);
                series.high.push_back(100 * accuracy.highest);
                series.notes.back() += fmt::format("; {:.1f} to {:.1f}% over {} seeds", series.low.back(),
                                                   series.high.back(), point.further_accuracies.size() + 1);
            }
        }
        if (silent) {
            series.x.clear();
        }
        chart.series.push_back(std::move(series));
    }
    const auto place = [](const Run& run, Series& series) {
        if (run.federated().bytes > 0) {
            series.add(static_cast<double>(run.federated().bytes), 100 * run.federated().headline_accuracy());
        }
    };
    mark_runs(scene, chart, place, "bytes");
    return chart;
}

federated::FederatedSettings settings_of_point(const federated::Frontier& frontier, int series, int point) {
    return by_series(frontier).at(series).at(point).settings;
}

} // namespace tacet::ui
