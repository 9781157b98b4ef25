#include "charts/page_description.h"

#include "charts/summary_charts.h"
#include "experiment/trials.h"
#include "support/text.h"

namespace tacet::ui {
namespace {

void add_rival(const ClassScores& scores, HeadlineText& accuracy) {
    accuracy.help +=
        fmt::format("\nBalanced accuracy, the mean recall of the classes, is {:.1f}%. Always answering "
                    "the commonest class scores {:.1f}%.\n{}.",
                    100 * scores.balanced_accuracy, 100 * scores.majority_accuracy, accuracy.context);
    accuracy.alarming = scores.no_better_than_majority;
    accuracy.context =
        accuracy.alarming
            ? fmt::format("no better than the majority, {:.0f}%", 100 * scores.majority_accuracy)
            : fmt::format("balanced {:.1f}% · majority {:.0f}%", 100 * scores.balanced_accuracy,
                          100 * scores.majority_accuracy);
}

void add_spreads(const Run& run, Headlines& shown) {
    const std::string what = "mean ± SD of " + run.trial_settings.describe();
    const auto explain = [&](HeadlineText& text, const std::string& value) {
        text.help = fmt::format(
            "SD is the standard deviation. The model that is plotted and exported has {} ({}).\n{}",
            text.value, text.context, text.help);
        text.value = value;
        text.context = text.alarming ? text.context : what;
    };
    if (const auto spread = spread_of(run, "headline_accuracy")) {
        explain(shown.accuracy, fmt::format("{:.1f} ± {:.1f}%", 100 * spread->mean, 100 * spread->deviation));
    }
    if (const auto spread = spread_of(run, "saving"); spread && shown.traffic.value.ends_with("fewer")) {
        explain(shown.traffic, fmt::format("{:.1f} ± {:.1f}× fewer", spread->mean, spread->deviation));
    }
    if (const auto spread = spread_of(run, "life_days")) {
        explain(shown.life, energy::format_life(spread->mean));
        shown.life.context = "mean of " + run.trial_settings.describe();
    }
    if (const auto spread = spread_of(run, "bytes")) {
        explain(shown.traffic,
                format_bytes(spread->mean) + " ± " + format_bytes(std::round(spread->deviation)));
    }
}

} // namespace

Chart ChartKind::draw(const Scene& scene) const {
    Chart chart = make(scene);
    for (std::size_t index = 0; study == Study::frontier && !chart.empty() && index < scene.overlays.size();
         ++index) {
        const Run& pinned = scene.overlays[index];
        if (!pinned.frontier || pinned.frontier == scene.findings.frontier) {
            continue;
        }
        // A frontier's first series is its own method, and the rest are the baselines.
        const Chart theirs = make({.findings = {.frontier = pinned.frontier}});
        const Colour colour = Colour::pin(scene.overlay_numbers[index]);
        const auto ring = std::ranges::find_if(chart.series, [&](const Series& series) {
            return series.colour.family == colour.family && series.colour.index == colour.index;
        });
        if (theirs.x.label == chart.x.label && !theirs.empty() && ring != chart.series.end()) {
            *ring = theirs.series.front();
            ring->name = pinned.name;
            ring->colour = colour;
            ring->pickable = false;
        }
    }
    return chart;
}

const PageDescription& page_of(RunKind kind) {
    return std::array{gating_page, federated_page}.at(static_cast<int>(kind))();
}

const ChartKind& PageDescription::chart(const std::string& name) const {
    const auto found = std::ranges::find(charts, name, &ChartKind::name);
    if (found == charts.end()) {
        throw InputError("This run has no plot named \"{}\". It has: {}.", name, chart_names());
    }
    return *found;
}

std::string PageDescription::chart_names() const {
    std::vector<std::string> names(charts.size());
    std::ranges::transform(charts, names.begin(), &ChartKind::name);
    return join(names, ", ");
}

Headlines headlines_of(RunKind kind, const Run& run, const energy::Estimate& estimate) {
    Headlines shown{.traffic = {page_of(kind).traffic}};
    if (run) {
        shown.accuracy.title = headline_title(run);
        page_of(kind).headlines(run, shown);
        shown.life.value = energy::format_life(estimate.network.life_days);
        shown.life.title = fmt::format("Estimated life with {}", estimate.sensor_brief);
        shown.life.context = estimate.drain.brief();
        shown.life.help = fmt::format(
            "{}\n\nThis is the time until the first battery is flat, and {:.2f}× the {} of {}.\n{}, {}\n{}",
            estimate.drain.sentence(), estimate.life_gain, energy::format_life(estimate.always.life_days),
            estimate.baseline, estimate.hardware, estimate.sensor, join(estimate.notes, "\n"));
        shown.flash.help =
            "Weights and tables, without code. Export firmware measures the whole program on a chip.";
        if (const auto scores = run.scores()) {
            add_rival(*scores, shown.accuracy);
        }
        add_spreads(run, shown);
    }
    return shown;
}

} // namespace tacet::ui
