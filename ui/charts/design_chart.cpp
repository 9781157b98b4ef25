#include "charts/design_chart.h"

namespace tacet::ui {
namespace {

// The chart's first series has the designs within the target, and its second the others.
int series_of(const DesignPoint& design) {
    return design.within_target ? 0 : 1;
}

const char* measure_label(const std::vector<DesignPoint>& points) {
    const Measure measure = points.empty() ? Measure::time : points.front().measure;
    return measure == Measure::events ? "Events found in validation (%)"
           : measure == Measure::time ? "Time accuracy in validation (%)"
                                      : "Validation accuracy (%)";
}

} // namespace

Chart design_chart(const std::vector<DesignPoint>& points, double target_days) {
    Chart chart{.title = "Designs tried",
                .x = {.label = "Estimated battery life (days)", .logarithmic = true},
                .y = {.label = measure_label(points), .least_span = 5},
                .placeholder = "Each design appears here once it has been trained."};
    if (points.empty()) {
        return chart;
    }
    chart.series = {
        {.name = "Within the target",
         .style = Style::points,
         .colour = Colour::category(2),
         .pickable = true},
        {.name = "Outside it", .style = Style::points, .colour = Colour::category(5), .pickable = true}};
    Series chosen{.name = "Chosen", .style = Style::ring, .readable = false};
    Series held_out{.name = "Answer, held out", .style = Style::points, .colour = Colour::category(1)};
    for (const DesignPoint& design : points) {
        Series& series = chart.series.at(series_of(design));
        series.add(design.life_days, 100 * design.accuracy);
        series.notes.push_back(fmt::format("{}{}; {}; delay up to {:.5g} s", design.given ? "As given: " : "",
                                           design.description, design.sensor, design.delay_seconds));
        if (design.held_out) {
            held_out.add(design.life_days, 100 * *design.held_out);
        }
        if (design.chosen) {
            chosen.add(design.life_days, 100 * design.accuracy);
        }
    }
    const auto [worst, best] = std::ranges::minmax(points, {}, &DesignPoint::accuracy);
    chart.series.push_back({.name = "Target",
                            .style = Style::dashed,
                            .x = {target_days, target_days},
                            .y = {100 * worst.accuracy - 1, std::min(100 * best.accuracy + 1, 100.0)},
                            .readable = false});
    if (!chosen.x.empty()) {
        chart.series.push_back(std::move(chosen));
    }
    if (!held_out.x.empty()) {
        chart.series.push_back(std::move(held_out));
    }
    return chart;
}

const DesignPoint* design_at(const std::vector<DesignPoint>& points, int series, int point) {
    for (const DesignPoint& design : points) {
        if (series_of(design) == series && point-- == 0) {
            return &design;
        }
    }
    return nullptr;
}

} // namespace tacet::ui
