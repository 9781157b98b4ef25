#include "charts/energy_charts.h"
#include "charts/page_description.h"
#include "charts/summary_charts.h"
#include "federated/federated_charts.h"
#include "firmware/export/footprint.h"
#include "support/text.h"

namespace tacet::ui {
namespace {

std::map<std::string, SliderState> federated_slider_states(const Run& run, const Setup& setup) {
    const federated::FederatedRun& result = run.federated();
    const federated::Sync sync = setup.federated.sync;
    std::map<std::string, SliderState> states;
    SliderState& threshold = states["delta"];
    threshold.travel = {result.lowest_threshold, result.highest_threshold};
    if (sync != federated::Sync::dynamic) {
        threshold.no_effect = "Only learners that talk on drift have a threshold.";
    } else if (!setup.federated.delta) {
        threshold.found = result.threshold();
    }
    states["period"].hidden = sync != federated::Sync::periodic;
    states["bits"].no_effect =
        setup.federated.floating ? "Floating point, which is ticked under Advanced, has no width." : "";
    return states;
}

std::string federated_introduction(const Run& run) {
    const federated::FederatedSettings& settings = run.federated().settings;
    const auto learners = run.federated().learners.size();
    if (learners == 1) {
        return "One learner sees all the data, and has nobody to talk to.";
    }
    if (settings.sync == federated::Sync::none) {
        return fmt::format("{} learners never talk, so each has to learn alone.", learners);
    }
    if (settings.sync == federated::Sync::periodic) {
        return fmt::format(
            "{} learners share one model, and talk every {}. Drag Period to trade accuracy for bytes.",
            learners, settings.period == 1 ? "round" : counted(settings.period, "round"));
    }
    return fmt::format(
        "{} learners share one model, and talk only when they drift apart. Drag Threshold to trade "
        "accuracy for bytes.",
        learners);
}

void federated_headlines(const Run& run, Headlines& shown) {
    const federated::FederatedRun& result = run.federated();
    const bool by_time = result.stream && result.stream->leads();
    shown.accuracy.value = fmt::format(
        "{:.1f}%", 100 * (by_time ? result.stream->time_accuracy.value_or(0) : result.headline_accuracy()));
    shown.accuracy.title = result.test_accuracy ? shown.accuracy.title : "Online accuracy";
    shown.accuracy.context =
        result.test_accuracy
            ? fmt::format("{} split · online {:.1f}%", result.data.split, 100 * result.final_accuracy)
        : result.finished() ? "no held-out samples"
                            : "preview";
    shown.accuracy.help =
        fmt::format("Online accuracy counts each prediction, made before learning from the sample, "
                    "over the last quarter of the rounds. Split: {}.",
                    result.data.held_out_by_number());
    shown.traffic.value = format_bytes(static_cast<double>(result.bytes));
    shown.traffic.context = fmt::format("{} in {}",
                                        result.syncs == 0   ? "no talk"
                                        : result.syncs == 1 ? "talked once"
                                                            : "talked " + counted(result.syncs, "time"),
                                        counted(result.rounds, "round"));
    shown.traffic.help = "The lengths of all encoded messages, in both directions.";
    if (result.model.floating) {
        shown.flash.context = "floating point: no export";
    } else {
        shown.flash.value = format_bytes(static_cast<double>(firmware::table_bytes(result)));
        shown.flash.context = fmt::format("{} · {} of RAM", counted(result.model.bits, "bit"),
                                          format_bytes(static_cast<double>(result.model.ram_bytes())));
    }
}

std::string federated_remark(const Scene& scene, const std::string& view) {
    constexpr double far_behind = 0.1;
    const federated::FederatedRun& run = scene.run.federated();
    const auto lags = [&](const federated::FrontierPoint& point) {
        return point.series == federated::Series::floating &&
               point.final_accuracy < run.final_accuracy - far_behind;
    };
    const bool restarts = run.settings.order == federated::Order::time &&
                          run.settings.on_change == federated::OnChange::restart &&
                          run.resolved_settings().method == federated::Method::counting;
    return view == "rounds" && restarts && scene.findings.references &&
                   std::ranges::any_of(scene.findings.references->points, lags)
               ? "Floating point and Centralised never start again when the world changes, so they fall "
                 "behind."
               : "";
}

void replay_round(const Scene& scene, int frame, ReplayFrame& shown) {
    const Run& run = scene.run;
    const federated::HistoryEntry& entry = run.federated().history[frame];
    for (std::size_t learner = 0; learner < shown.devices.size(); ++learner) {
        shown.devices[learner].name = std::to_string(learner);
        shown.devices[learner].speaks = entry.synced[learner] != 0;
    }
    shown.truth = run.classes()[entry.truth];
    shown.prediction = run.classes()[entry.prediction];
    shown.caption = fmt::format("round {}", entry.round);
}

} // namespace

const PageDescription& federated_page() {
    static const PageDescription page{
        .title = "Federated",
        .purpose = "Devices learn on their own, and synchronise only when they diverge.",
        .node = "Learner",
        .traffic = "Traffic",
        .cost = "bytes",
        .cost_label = "Traffic (bytes)",
        .has_rounds = true,
        .sliders = {{"delta", true, {1, 10'000}, "talk often", "rarely"},
                    {"period", true, {1, 100}, "talk often", "rarely"},
                    {"bits", false, {1, 16}, "small", "exact"}},
        .views = {{"overview", "Overview", {{"trade-off", "activations"}, {"energy", "network"}}},
                  {"rounds", "Rounds", {{"accuracy", "bytes"}, {"loss", "divergence"}}},
                  {"frontier", "Frontier", {{"frontier"}}},
                  {"explain", "Explain", {{"classes"}}},
                  {"battery", "Battery", {{"power"}, {"battery"}}},
                  {"tree", "Tree", {{"tree"}}}},
        .charts = {{"trade-off", trade_off_chart},
                   {"classes", class_chart},
                   {"accuracy", round_accuracy_chart, Study::references, true},
                   {"activations", synchronisation_chart},
                   {"energy", round_energy_chart},
                   {"power", power_chart},
                   {"battery", battery_chart},
                   {"bytes", bytes_chart, Study::references, true},
                   {"loss", loss_chart, Study::references, true},
                   {"divergence", divergence_chart},
                   {"frontier", bytes_frontier_chart, Study::frontier},
                   {"tree", tree_chart}},
        .introduction = federated_introduction,
        .slider_states = federated_slider_states,
        .headlines = federated_headlines,
        .remark = federated_remark,
        .select_point =
            [](const Findings& findings, int series, int point, Setup& setup) {
                setup.federated = settings_of_point(*findings.federated_frontier(), series, point);
            },
        .replay_length = [](const Run& run) { return static_cast<int>(run.federated().history.size()); },
        .replay = replay_round};
    return page;
}

} // namespace tacet::ui
