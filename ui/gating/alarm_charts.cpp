#include "gating/gating_charts.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacet::ui {
namespace {

std::vector<EventScores> tuned_events(const Run& run) {
    const auto& stream = run.gating().stream;
    std::vector<EventScores> events = stream && stream->hours > 0 ? stream->rare : std::vector<EventScores>();
    std::erase_if(events, [](const EventScores& each) { return !each.curve; });
    return events;
}

// At the highest sensitivities the alarm comes to stay on, and the curve would turn back.
std::vector<OperatingPoint> rising_part(std::vector<OperatingPoint> curve) {
    const auto peak = std::ranges::max_element(
        curve, {}, [](const OperatingPoint& point) { return std::pair(point.found, point.false_alarms); });
    curve.erase(peak == curve.end() ? peak : peak + 1, curve.end());
    return curve;
}

double per_cent_found(int found, int events) {
    return 100.0 * found / std::max(events, 1);
}

// An event can pass the threshold and still be missed: for too few samples, or too soon after an alarm.
std::string score_text(double lead, bool missed) {
    return lead < 0 ? fmt::format("{:.1f} too low", -lead)
           : missed ? "too brief or soon"
                    : fmt::format("{:.1f} over", lead);
}

} // namespace

bool has_alarms(const Run& run) {
    return !run.gating().settings.alarms.events.empty();
}

Chart alarm_curve_chart(const Scene& scene) {
    Chart chart{.title = "Events found against false alarms",
                .x = {"False alarms an hour"},
                .y = {"Events found (%)", false, 0, 103},
                .placeholder = has_alarms(scene.run) ? "Shown when training ends."
                                                     : "This needs a class to raise alarms for."};
    const std::vector<EventScores> all = tuned_events(scene.run);
    if (all.empty()) {
        return chart;
    }
    const double hours = scene.run.gating().stream.value_or(StreamScores()).hours;
    const double limit = all.front().limit.value_or(0);
    double reach = std::max(4 * limit, 12 / hours);
    for (const EventScores& events : all) {
        // The axis holds still under the slider until the ring would leave it.
        while (events.false_alarms / hours > 0.95 * reach) {
            reach *= 2;
        }
    }
    chart.x.from = -0.02 * reach;
    chart.x.to = reach;
    for (const EventScores& events : all) {
        Series series{.name = events.name,
                      .style = Style::joined_points,
                      .colour = all.size() > 1 ? Colour::category(static_cast<int>(chart.series.size()))
                                               : Colour{Colour::Family::accent},
                      .pickable = true,
                      .help = "Click to take this sensitivity."};
        for (const OperatingPoint& point :
             rising_part(events.curve.value_or(std::vector<OperatingPoint>()))) {
            if (series.x.empty() || series.x.back() <= reach) {
                series.add(point.false_alarms / hours, per_cent_found(point.found, events.events));
                series.notes.push_back(fmt::format("sensitivity {:g}: {} of {} found, {}", point.sensitivity,
                                                   point.found, events.events,
                                                   counted(point.false_alarms, "false alarm")));
            }
        }
        chart.series.push_back(std::move(series));
    }
    chart.series.push_back({.name = fmt::format("limit of {:.3g} an hour", limit),
                            .style = Style::dashed,
                            .colour = {Colour::Family::muted},
                            .x = {limit, limit},
                            .y = {0, 103},
                            .readable = false});
    const auto add_ring = [&chart](const Run& run, Series ring) {
        for (const EventScores& events : tuned_events(run)) {
            const double own_hours = run.gating().stream.value_or(StreamScores()).hours;
            const Range interval = share_interval(events.found, events.events);
            ring.add(events.false_alarms / own_hours, per_cent_found(events.found, events.events));
            ring.low.push_back(100 * interval.minimum);
            ring.high.push_back(100 * interval.maximum);
            ring.notes.push_back(events.name + ": " + events.text(own_hours));
        }
        if (!ring.x.empty()) {
            chart.series.push_back(std::move(ring));
        }
    };
    for (std::size_t index = 0; index < scene.overlays.size(); ++index) {
        add_ring(scene.overlays[index],
                 {scene.overlays[index].name, Style::ring, Colour::pin(scene.overlay_numbers[index])});
    }
    add_ring(scene.run, {"this run (95% interval)", Style::ring});
    return chart;
}

void take_sensitivity(const Scene& scene, int series, int point, Setup& setup) {
    setup.gating.alarms.sensitivity = tuned_events(scene.run)
                                          .at(series)
                                          .curve.value_or(std::vector<OperatingPoint>())
                                          .at(point)
                                          .sensitivity;
}

Listing alarm_mistakes(const Scene& scene) {
    const Timeline* timeline = scene.findings.timeline.get();
    Listing listing{.title = "Missed events and false alarms",
                    .columns = {"What", "Where", "At (s)", "Score"},
                    .placeholder = timeline == nullptr ? "Shown when training ends, if the data is at hand."
                                                       : "Every event was found, and no alarm was false."};
    if (timeline == nullptr) {
        return listing;
    }
    listing.title += timeline->whole ? "" : ", in the parts on the timeline";
    constexpr int samples_around = 12;
    for (const Timeline::Outcome& outcome : timeline->outcomes) {
        if (outcome.kind != Timeline::Outcome::Kind::found) {
            const bool missed = outcome.kind == Timeline::Outcome::Kind::missed;
            listing.rows.push_back(
                {{(missed ? "Missed " : "False ") + scene.run.classes()[outcome.label], outcome.group,
                  fmt::format("{:.0f}", outcome.first * timeline->step()), score_text(outcome.lead, missed)},
                 Span{(outcome.first - samples_around) * timeline->step(),
                      (outcome.end + samples_around) * timeline->step()}});
        }
    }
    return listing;
}

} // namespace tacet::ui
