#include "gating/gating_text.h"

#include "energy/runs.h"
#include "experiment/trials.h"
#include "firmware/export/footprint.h"
#include "gating/gating_charts.h"
#include "gating/methods/methods.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacet::ui {
namespace {

bool has_sleeping_sensors(const Run& run) {
    return run.gating().model.devices.front().flags() > 0;
}

bool can_wait_for_motion(const Run& run) {
    return energy::with_hardware({}, run.input(), run.data().name, run.energy).wake_on_motion &&
           !run.gating().model.motion_channels().empty();
}

void describe_accuracy(const gating::GatingRun& run, HeadlineText& text) {
    const bool held_out = run.data.test_samples > 0;
    text.value = fmt::format("{:.1f}%", 100 * headline_accuracy(run));
    text.context = run.preview
                       ? "preview"
                       : fmt::format("{} split · float {:.1f}%", run.data.split, 100 * run.float_accuracy);
    text.help = held_out ? fmt::format("The exported integer code on held-out samples ({}).",
                                       run.data.held_out_by_number())
                         : "The exported integer code on the samples that it was trained on. Nothing is held "
                           "out, so new data will score less.";
    if (!run.stream || !run.stream->time_accuracy) {
        return;
    }
    text.help += fmt::format(
        "\nIt is right for {:.1f}% of the windows, and its standing answer for {:.1f}% of the time.",
        100 * run.accuracy, 100 * *run.stream->time_accuracy);
    if (const auto shuffled = run.stream->notable_shuffled(run.accuracy)) {
        text.title += fmt::format(" ({:.1f}% shuffled)", 100 * *shuffled);
        text.help += "\nThe shuffled figure has the classes in random order, where the model cannot lean on "
                     "the order in which they were recorded.";
    }
}

void describe_traffic(const gating::GatingRun& run, HeadlineText& text) {
    const auto devices = static_cast<double>(run.transmit_rates.size());
    const bool silent = std::ranges::max(run.transmit_rates) == 0;
    const bool always = run.saving < 1.005;
    text.value = silent   ? "none"
                 : always ? "every sample"
                          : fmt::format("{:.{}f}× fewer", run.saving, run.saving < 10 ? 2 : 1);
    if (silent || always) {
        text.context = silent        ? "nothing is sent"
                       : devices > 1 ? "every device always sends"
                                     : "nothing is held back";
    } else {
        text.context = devices > 1
                           ? fmt::format("{:.2f} of {} devices a sample", devices / run.saving, devices)
                           : fmt::format("1 message in {:.{}f} samples", run.saving, run.saving < 10 ? 1 : 0);
    }
    text.help = devices > 1 ? fmt::format("The paper's saving: devices over mean transmissions. The busiest "
                                          "device alone saves {:.2f}×.",
                                          run.busiest_saving)
                            : "Samples over the messages that the board sends.";
    if (const std::string open = open_gates_sentence(run); !open.empty()) {
        text.help += "\n" + open;
    }
}

HeadlineText describe_events(const Run& run) {
    const gating::GatingRun& result = run.gating();
    HeadlineText text{result.data.test_samples > 0 ? "Events found" : "Events found, in training"};
    if (!result.stream || !result.stream->all_events().limit) {
        text.context = "when training ends";
        return text;
    }
    StreamScores stream = *result.stream;
    text.help = stream.text();
    if (const auto pooled = pooled_of(run); pooled && !pooled->events.empty()) {
        text.title += " over " + run.trial_settings.describe();
        text.help = "The model that is plotted and exported has these figures.\n" + text.help;
        stream.rare = pooled->events;
        stream.hours = pooled->hours;
    }
    const EventScores sum = stream.all_events();
    const double rate = sum.false_alarms / stream.hours;
    text.value = sum.events > 0 ? fmt::format("{} of {}", sum.found, sum.events) : "none to find";
    text.context = sum.false_alarms == 0
                       ? fmt::format("no false alarm in {:.2g} h", stream.hours)
                       : fmt::format("{:.{}f} false alarms an hour", rate, rate < 10 ? 1 : 0);
    text.alarming = count_interval(sum.false_alarms).minimum > sum.limit.value_or(0) * stream.hours;
    return text;
}

} // namespace

std::string choice_sentence(const gating::GatingRun& run) {
    if (!run.choice || run.choice->second.empty()) {
        return "";
    }
    const gating::Choice& choice = *run.choice;
    return fmt::format("Trials on validation samples chose “{}” ({:.1f}%) over “{}” ({:.1f}%{}).",
                       choice.chosen, 100 * choice.chosen_score, choice.second, 100 * choice.second_score,
                       choice.second_score < choice.chosen_score ? "" : ", no clear gain");
}

std::string open_gates_sentence(const gating::GatingRun& run) {
    const auto open = open_headline_accuracy(run);
    return open ? fmt::format("With its {}, the same model scores {:.1f}%.", ungated_name(run), 100 * *open)
                : "";
}

std::string why_lambda_is_idle(const Run& run, const gating::GatingSettings& settings) {
    using enum gating::Method;
    const gating::Method method = settings.method;
    if (gating::info_of(method).priced && run.gating().model.sends_answers() && !has_sleeping_sensors(run) &&
        !can_wait_for_motion(run)) {
        return settings.sensing == gating::Sensing::always && run.input().devices.front().sensors().size() > 1
                   ? "Sensing, under Advanced, keeps every sensor on."
                   : "This board has no sensor that can sleep.";
    }
    if (gating::info_of(method).priced || (method == timer && has_sleeping_sensors(run))) {
        return "";
    }
    return method == base || method == open
               ? why_saving_is_idle(run, method)
               : fmt::format("“{}” has no price. Set its Saving, or choose another method.",
                             gating::info_of(method).title);
}

std::string why_saving_is_idle(const Run& run, gating::Method method) {
    using enum gating::Method;
    if (method == base || method == open) {
        return fmt::format("“{}” sends every sample. Choose another method.", gating::info_of(method).title);
    }
    return run.gating().model.sends_answers() && gating::info_of(method).priced
               ? "One board sends only when its answer changes."
               : "";
}

std::string gating_introduction(const Run& run) {
    const gating::Method method = run.gating().settings.method;
    const auto devices = std::ssize(run.input().devices);
    const std::string who = devices > 1 ? fmt::format("{} devices", devices) : "One board";
    const char* ending = devices > 1 ? "" : "s";
    if (has_alarms(run)) {
        return fmt::format(
            "{} raise{} alarms for {}. Drag Sensitivity to trade missed events for false alarms.", who,
            ending, listed(run.gating().settings.alarms.events, 3));
    }
    const std::string task = fmt::format("{} tell{} {} classes apart", who, ending, run.classes().size());
    const bool idle = !why_lambda_is_idle(run, run.gating().settings).empty();
    if (idle && run.gating().model.sends_answers() && gating::info_of(method).priced) {
        return task + ", and sends its answer only when that changes.";
    }
    if (idle) {
        return why_saving_is_idle(run, method).empty()
                   ? fmt::format("{}, by the method “{}”. Drag Saving to trade accuracy for silence.", task,
                                 gating::info_of(method).title)
                   : task + ", and every sample is sent. Choose another method to save messages.";
    }
    if (has_sleeping_sensors(run)) {
        return task + ", and its sensors can sleep. Drag Lambda to trade accuracy for battery life.";
    }
    if (run.gating().model.sends_answers()) {
        return task + ", and can rest until it is moved. Drag Lambda to trade accuracy for battery life.";
    }
    return fmt::format(
        "{}, and {}sends only what is worth its price. Drag Lambda to trade accuracy for silence.", task,
        devices > 1 ? "each " : "");
}

void gating_headlines(const Run& run, Headlines& shown) {
    const gating::GatingRun& result = run.gating();
    describe_accuracy(result, shown.accuracy);
    describe_traffic(result, shown.traffic);
    if (has_alarms(run)) {
        shown.events = describe_events(run);
    }
    shown.flash.value = format_bytes(static_cast<double>(firmware::table_bytes(result)));
    shown.flash.context =
        fmt::format("{}{} bits", is_one_board(run) ? "" : "largest device, ", result.model.bits);
}

std::string gating_remark(const Scene& scene, const std::string& view) {
    const gating::GatingRun& run = scene.run.gating();
    const auto* frontier = scene.findings.gating_frontier();
    if (view == "timeline") {
        return "Scroll or drag to zoom, click a mistake to see its signals, and double-click to see "
               "everything.";
    }
    if (view == "alarms") {
        return run.settings.alarms.sensitivity == 0
                   ? "The threshold was set on validation samples. Click a row to see it on the timeline."
                   : "A sensitivity that is picked on this plot will do somewhat worse on new data. At 0, "
                     "validation samples set the threshold.";
    }
    if (view == "recovery") {
        return "These plots are of a known, simulated network, and not of your data.";
    }
    if (view == "frontier" && frontier && !frontier->sentence.empty()) {
        return frontier->sentence;
    }
    if (run.fixed_subset && run.fixed_subset->as_good) {
        return run.fixed_subset->sentence;
    }
    return view == "training" || view == "overview" ? choice_sentence(run) : "";
}

} // namespace tacet::ui
