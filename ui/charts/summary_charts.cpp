#include "charts/summary_charts.h"

#include "charts/page_description.h"
#include "experiment/trials.h"
#include "support/text.h"

namespace tacet::ui {

namespace {

// A battery life is left out once the hardware has changed, because it is no longer comparable.
std::vector<std::vector<const Visit*>> visits_by_method(const Scene& scene) {
    std::vector<std::vector<const Visit*>> groups;
    for (const Visit& visit : scene.visits) {
        if (!trades_for_life(scene) || visit.setup.energy == scene.run.energy) {
            const auto same = [&](const auto& group) { return group.front()->method == visit.method; };
            const auto found = std::ranges::find_if(groups, same);
            (found == groups.end() ? groups.emplace_back() : *found).push_back(&visit);
        }
    }
    return groups;
}

// The legend names the commonest bit width, and the points of other widths are tagged with theirs.
Series visit_series(const std::vector<const Visit*>& visits, int number, RunKind kind,
                    const std::string& cost) {
    const auto alike = [&](const Visit* visit) {
        return std::ranges::count(visits, visit->bits, &Visit::bits);
    };
    const int usual = std::ranges::max(visits, {}, alike)->bits;
    const auto width = [](int bits) { return bits > 0 ? counted(bits, "bit") : "floating point"; };
    Series series{.name = visits.front()->method + ", " + width(usual),
                  .style = Style::points,
                  .colour = number == 0 ? Colour{Colour::Family::accent} : Colour::category(number),
                  .pickable = true,
                  .help = "These are settings that you have tried. Click a point to go back to it."};
    for (const Visit* visit : visits) {
        series.add(visit->figures.at(cost), 100 * visit->figures.at("headline_accuracy"));
        Setup setup = visit->setup;
        const auto options = settings_to_arguments(setup.method_fields(kind), Setup().method_fields(kind));
        series.notes.push_back(options.empty() ? "default settings" : join(options, " "));
        series.tags.push_back(visit->bits == usual ? "" : width(visit->bits));
    }
    return series;
}

} // namespace

bool trades_for_life(const Scene& scene) {
    return scene.against_life.value_or(is_one_board(scene.run));
}

const Visit& visit_at(const Scene& scene, int series, int point) {
    return *visits_by_method(scene).at(series).at(point);
}

std::string headline_title(const Run& run) {
    const StreamScores* stream = stream_of(run);
    return stream == nullptr || !stream->leads() ? accuracy_title(run)
           : run.data().test_samples > 0         ? "Time right, held out"
                                                 : "Time right, in training";
}

Chart trade_off_chart(const Scene& scene) {
    const RunKind kind = scene.run.kind();
    const PageDescription& page = page_of(kind);
    const bool life = trades_for_life(scene);
    const std::string cost = life ? "life_days" : page.cost;
    Chart chart{"Trade-off",
                {life ? "Estimated battery life (days)" : page.cost_label, true},
                accuracy_axis(headline_title(scene.run))};
    const auto place = [&](const Run& run, Series& series) {
        const Figures figures = mean_figures(run);
        series.add(figures.at(cost), 100 * figures.at("headline_accuracy"));
    };
    double lowest = 100 * mean_figures(scene.run).at("headline_accuracy");
    for (const auto& visits : visits_by_method(scene)) {
        chart.series.push_back(visit_series(visits, static_cast<int>(chart.series.size()), kind, cost));
        lowest = std::min(lowest, std::ranges::min(chart.series.back().y));
    }
    // Far below every point, the rival would only squeeze them together. The headline always gives it.
    if (const auto scores = (scene.run.scores() || !scene.ghost ? scene.run : scene.ghost).scores();
        scores && 100 * scores->majority_accuracy > lowest - 25) {
        chart.series.push_back({.name = "commonest class",
                                .style = Style::level,
                                .colour = {Colour::Family::muted},
                                .y = {100 * scores->majority_accuracy},
                                .help = "The accuracy of always giving one answer."});
    }
    mark_runs(scene, chart, place);
    // The axis is wide from the first point on, so that it holds still while a slider moves.
    std::vector<double> costs;
    for (const Series& series : chart.series) {
        costs.insert(costs.end(), series.x.begin(), series.x.end());
    }
    const auto [least, most] = std::ranges::minmax(costs);
    if (least <= 0) {
        // A logarithmic axis has no place for a run that sends nothing.
        chart.x.logarithmic = false;
        chart.x.from = -0.03 * std::max(most, 1000.0);
        chart.x.to = 1.05 * std::max(most, 1000.0);
        return chart;
    }
    if (life) {
        chart.x.from = std::pow(2, std::floor(std::log2(least / 1.2)));
        chart.x.to = std::pow(2, std::ceil(std::log2(most * 1.2)));
        return chart;
    }
    chart.x.from = page.has_rounds ? 0.9 * std::pow(10, std::floor(std::log10(least / 1.5))) : 0.9;
    chart.x.to = 1.1 * std::pow(10, std::ceil(std::log10(most * 1.05)));
    return chart;
}

Chart class_chart(const Scene& scene) {
    const auto scores = scene.run.scores();
    if (!scores) {
        return {.title = "Classes", .placeholder = "This needs a finished run with held-out samples."};
    }
    Chart chart{"Each class (%)",
                {.label = fmt::format("Balanced {:.1f}%, majority {:.1f}%", 100 * scores->balanced_accuracy,
                                      100 * scores->majority_accuracy),
                 .names = {"Recall", "Precision"}},
                {.label = "Class", .names = scores->classes}};
    Grid grid{.label = "Score (%)",
              .columns = 2,
              .rows = static_cast<int>(scores->classes.size()),
              .numbered = true,
              .zeros_numbered = true};
    for (int row = 0; row < grid.rows; ++row) {
        grid.values.insert(grid.values.end(), {100 * scores->recall[row], 100 * scores->precision[row]});
    }
    chart.grid = std::move(grid);
    return chart;
}

} // namespace tacet::ui
