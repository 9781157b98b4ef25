#include "charts/energy_charts.h"
#include "charts/page_description.h"
#include "charts/summary_charts.h"
#include "energy/runs.h"
#include "gating/decision/sensitivity.h"
#include "gating/gating_charts.h"
#include "gating/gating_text.h"
#include "gating/methods/methods.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacet::ui {
namespace {

constexpr Range lambda_travel{0.003, 3};

// Lambda is the price of a message. A board's sensor can cost as much as many, and the slider spans the same
// prices for that.
Range lambda_travel_for(const Run& run, const Setup& setup) {
    const std::vector<double> prices =
        run.gating().model.sends_answers()
            ? energy::with_hardware({}, run.input(), run.data().name, setup.energy).sensor_prices
            : std::vector<double>();
    const double dearest = prices.empty() ? 1 : std::max(std::ranges::max(prices), 0.01);
    return {lambda_travel.minimum / dearest, lambda_travel.maximum / dearest};
}

std::map<std::string, SliderState> gating_slider_states(const Run& run, const Setup& setup) {
    const gating::GatingRun& result = run.gating();
    std::map<std::string, SliderState> states;
    // Without memory, little is left to save beyond one message a sample.
    states["saving"].travel = {1, std::max(result.model.remembers() ? 60.0 : 4.0,
                                           2.0 * static_cast<double>(result.transmit_rates.size()))};
    if (!setup.gating.saving) {
        if (const auto lambda = result.price(); lambda && !setup.gating.lambda) {
            states["lambda"].found = lambda;
        }
        states["saving"].found =
            setup.gating.budget == gating::Budget::busiest ? result.busiest_saving : result.saving;
    }
    states["lambda"].travel = lambda_travel_for(run, setup);
    states["lambda"].no_effect = why_lambda_is_idle(run, setup.gating);
    states["saving"].no_effect = why_saving_is_idle(run, setup.gating.method);
    states["saving"].hidden = result.model.sends_answers() && gating::info_of(setup.gating.method).priced;
    states["sensitivity"].hidden = setup.gating.alarms.events.empty();
    return states;
}

std::optional<Result> retune_gating(const Run& last, const Setup& setup, const Dataset& data,
                                    const Progress& progress) {
    auto run = gating::with_sensitivity(last.gating(), data, setup.gating, 0, progress);
    return run ? std::optional(make_result(std::move(*run))) : std::nullopt;
}

bool has_several_devices(const Run& run) {
    return !is_one_board(run);
}

// A preview has no curves of faults yet, but only data with a clock gives a model memory.
bool can_be_late(const Run& run) {
    return run.gating().delay || run.gating().model.remembers();
}

// With the data at hand, the replay follows a recording. Without it, it shows the samples kept with the run.
void replay_sample(const Scene& scene, int frame, ReplayFrame& shown) {
    const Timeline* timeline = scene.findings.timeline.get();
    const gating::Strip& strip = scene.run.gating().strip;
    const std::size_t sample = timeline != nullptr ? frame % timeline->truth.size() : frame;
    for (std::size_t device = 0; device < shown.devices.size(); ++device) {
        const std::size_t place = sample * shown.devices.size() + device;
        shown.devices[device].speaks =
            (timeline != nullptr ? timeline->trace.spoke[place] : strip.spoke[place]) != 0;
        if (timeline != nullptr && scene.run.gating().model.remembers()) {
            shown.devices[device].age = timeline->trace.ages[place];
        }
    }
    const auto name = [&](int label, const char* none) {
        return label < 0 ? none : scene.run.classes()[label];
    };
    shown.truth = name(timeline != nullptr ? timeline->truth[sample] : strip.truth[sample], "");
    shown.prediction =
        name(timeline != nullptr ? timeline->trace.answers[sample] : strip.prediction[sample], "unknown");
    shown.caption = fmt::format("sample {}", sample);
}

} // namespace

const PageDescription& gating_page() {
    static const PageDescription page{
        .title = "Gating",
        .purpose = "Each device decides whether its reading is worth transmitting.",
        .node = "Device",
        .traffic = "Transmissions",
        .cost = "saving",
        .cost_label = "Transmission saving (×)",
        .has_rounds = false,
        .sliders = {{"sensitivity", false, {-4, 4}, "few alarms", "few misses"},
                    {"lambda", true, lambda_travel, "accurate", "silent",
                     [](Setup& setup) { setup.gating.saving = setup.gating.sensor_duty = std::nullopt; }},
                    {.setting = "saving", .logarithmic = true, .travel = {1, 8}, .leads = false},
                    {"bits", false, {2, 16}, "small", "exact"}},
        .views = {{"overview", "Overview", {{"trade-off", "activations"}, {"energy", "network"}}},
                  {"alarms", "Alarms", {{"alarm-curve", "events"}}, true, has_alarms},
                  {"training", "Training", {{"accuracy"}}},
                  {"timeline", "Timeline", {{"timeline"}}},
                  {"frontier", "Frontier", {{"frontier"}}},
                  {"explain", "Explain", {{"classes", "confusion"}, {"who-transmits", "strip"}}},
                  {"faults",
                   "Faults",
                   {{"packet-loss", "delay", "out-of-phase"}, {"dead-device", "battery"}}},
                  {"regions",
                   "Regions",
                   {{"decisions", "silence"}},
                   true,
                   [](const Run& run) { return has_regions(run.gating().model); }},
                  {"recovery",
                   "Recovery",
                   {{"recovery-loss-1", "recovery-distance-1"}, {"recovery-loss-4", "recovery-distance-4"}},
                   false}},
        .charts = {{"trade-off", gated_trade_off_chart},
                   {.name = "alarm-curve",
                    .make = alarm_curve_chart,
                    .applies = has_alarms,
                    .select = take_sensitivity},
                   {"classes", class_chart},
                   {"accuracy", training_accuracy_chart},
                   {"activations", transmit_rate_chart},
                   {"energy", power_chart},
                   {.name = "battery", .make = battery_chart, .applies = has_several_devices},
                   {"frontier", saving_frontier_chart, Study::frontier},
                   {.name = "who-transmits", .make = class_rate_chart, .applies = has_several_devices},
                   {"timeline", timeline_chart, Study::timeline},
                   {"strip", strip_chart},
                   {"confusion", confusion_chart},
                   {"packet-loss", packet_loss_chart},
                   {.name = "delay", .make = delay_chart, .applies = can_be_late},
                   {.name = "out-of-phase",
                    .make = out_of_phase_chart,
                    .applies = [](const Run& run) { return can_be_late(run) && has_several_devices(run); }},
                   {.name = "dead-device", .make = dead_device_chart, .applies = has_several_devices},
                   {"decisions", decision_region_chart, Study::samples, true},
                   {"silence", silence_region_chart, Study::samples, true},
                   {"recovery-loss-1", [](const Scene& scene) { return recovery_loss_chart(scene, 1); },
                    Study::recovery},
                   {"recovery-distance-1",
                    [](const Scene& scene) { return recovery_distance_chart(scene, 1); }, Study::recovery},
                   {"recovery-loss-4", [](const Scene& scene) { return recovery_loss_chart(scene, 4); },
                    Study::recovery},
                   {"recovery-distance-4",
                    [](const Scene& scene) { return recovery_distance_chart(scene, 4); }, Study::recovery}},
        .introduction = gating_introduction,
        .slider_states = gating_slider_states,
        .headlines = gating_headlines,
        .remark = gating_remark,
        .select_point =
            [](const Findings& findings, int series, int point, Setup& setup) {
                setup.gating = settings_of_point(*findings.gating_frontier(), series, point);
            },
        .replay_length = [](const Run& run) { return static_cast<int>(run.gating().strip.truth.size()); },
        .replay = replay_sample,
        .replay_study = Study::timeline,
        .lists = {{"events", alarm_mistakes, Study::timeline}},
        .retune = retune_gating};
    return page;
}

} // namespace tacet::ui
