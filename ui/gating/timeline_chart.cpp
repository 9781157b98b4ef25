#include "gating/gating_charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace tacet::ui {
namespace {

constexpr int samples_around_a_mistake = 40;

// Lanes count from the top, and sample n covers the time from n to n + 1.
class TimelineLanes {
public:
    TimelineLanes(const Timeline& timeline, const Run& run, Chart& chart)
        : timeline_(timeline), model_(run.gating().model), classes_(run.classes()),
          devices_(run.input().devices), chart_(chart), step_(timeline.step()),
          samples_(static_cast<int>(timeline.truth.size())) {}

    void add_classes() {
        for (const std::string& name : classes_) {
            chart_.series.push_back(
                {name, Style::band, Colour::category(static_cast<int>(chart_.series.size()))});
        }
        Series unknown{"unknown", Style::band, {Colour::Family::muted}};
        for (const std::vector<int>* labels : {&timeline_.truth, &timeline_.trace.answers}) {
            const bool answers = labels != &timeline_.truth;
            add_bands(new_lane(answers ? "answer" : "true class"), [&](int sample) {
                const int label = (*labels)[sample];
                return label >= 0 ? &chart_.series[label] : answers ? &unknown : nullptr;
            });
        }
        add_unless_empty(std::move(unknown));
    }

    void add_mistakes() {
        const int lane = new_lane("mistakes");
        Series mistakes = marks("mistake", {Colour::Family::bad});
        for (int sample = 0; sample < samples_; ++sample) {
            const int truth = timeline_.truth[sample];
            const int answer = timeline_.trace.answers[sample];
            if (truth >= 0 && answer != truth) {
                mistakes.add(step_ * (sample + 0.5), lane);
                mistakes.notes.push_back(classes_[truth] + " taken for " +
                                         (answer < 0 ? "unknown" : classes_[answer]));
            }
        }
        chart_.series.push_back(std::move(mistakes));
    }

    void add_alarms() {
        using enum Timeline::Outcome::Kind;
        for (const auto kind : {found, missed, false_alarm}) {
            const char* name = kind == found    ? "true alarms"
                               : kind == missed ? "missed events"
                                                : "false alarms";
            const int lane = new_lane(name);
            Series series = marks(name, {kind == found ? Colour::Family::accent : Colour::Family::bad});
            for (const Timeline::Outcome& outcome : timeline_.outcomes) {
                if (outcome.kind == kind) {
                    series.add(step_ * (outcome.first + outcome.end) / 2, lane);
                    series.notes.push_back(classes_[outcome.label]);
                }
            }
            add_unless_empty(std::move(series));
        }
    }

    void add_signal(const Timeline::Signal& signal) {
        const auto number = [](double value) {
            return std::abs(value) < 100 ? fmt::format("{:.2g}", value) : fmt::format("{:.0f}", value);
        };
        const std::string scale = fmt::format("{} to {}{}{}", number(signal.low), number(signal.high),
                                              signal.unit.empty() ? "" : " ", signal.unit);
        const int lane = new_lane(signal.channel);
        Series line{.name = signal.channel,
                    .style = Style::thin,
                    .colour = Colour::device(signal.device + signal.sensor),
                    .in_legend = false,
                    .readable = false};
        for (int row = 0; const float value : signal.values) {
            line.add(step_ * (row++ + 0.5) / timeline_.rows_per_sample, lane - 0.48 * value);
        }
        chart_.y.names.back() += " (" + scale + ")";
        chart_.series.push_back(std::move(line));
    }

    // A sensor that never sleeps needs no lane.
    void add_waking(int sensor) {
        const auto is_on = [&](int sample) { return timeline_.trace.reads(model_, sample, 0, sensor); };
        bool sleeps = false;
        for (int sample = 0; sample < samples_ && !sleeps; ++sample) {
            sleeps = !is_on(sample);
        }
        if (sleeps) {
            const std::string name = devices_.front().sensors()[sensor].name + " awake";
            Series awake{
                .name = name, .style = Style::band, .colour = Colour::device(sensor), .in_legend = false};
            add_bands(new_lane(name), [&](int sample) { return is_on(sample) ? &awake : nullptr; });
            add_unless_empty(std::move(awake));
        }
    }

    void add_messages(std::size_t device) {
        const std::string name = devices_.size() == 1 ? "messages" : devices_[device].name + " sends";
        const int lane = new_lane(name);
        Series sent{.name = name, .style = Style::ticks, .in_legend = false};
        for (int sample = 0; sample < samples_; ++sample) {
            if (timeline_.trace.spoke[sample * devices_.size() + device] != 0) {
                sent.add(step_ * (sample + 0.5), lane);
            }
        }
        chart_.series.push_back(std::move(sent));
    }

private:
    int new_lane(const std::string& name) {
        chart_.y.names.push_back(name);
        return static_cast<int>(chart_.y.names.size()) - 1;
    }

    // Adds each unbroken run of samples to the series that `series_of` gives for them, if any.
    void add_bands(int lane, const auto& series_of) const {
        for (int from = 0, to = 0; from < samples_; from = to) {
            Series* series = series_of(from);
            while (to < samples_ && series_of(to) == series) {
                ++to;
            }
            if (series != nullptr) {
                series->add(step_ * from, lane);
                series->add(step_ * to, lane);
            }
        }
    }

    Series marks(const std::string& name, Colour colour) const {
        return {.name = name,
                .style = Style::ticks,
                .colour = colour,
                .in_legend = false,
                .zoom_span = samples_around_a_mistake * step_,
                .help = "Click to see its signals."};
    }

    void add_unless_empty(Series series) {
        if (!series.x.empty()) {
            chart_.series.push_back(std::move(series));
        }
    }

    const Timeline& timeline_;
    const gating::GatedModel& model_;
    const std::vector<std::string>& classes_;
    const std::vector<DeviceInput>& devices_;
    Chart& chart_;
    double step_;
    int samples_;
};

// A stretch with about one sample for four pixels, from a little before the first event or change of class.
Span opening_of(const Timeline& timeline) {
    const int samples = static_cast<int>(timeline.truth.size());
    const int length = std::min(samples, timeline.rows_per_sample > 8 ? 120 : 240);
    auto change = static_cast<int>(std::ranges::adjacent_find(timeline.truth, std::not_equal_to()) -
                                   timeline.truth.begin());
    if (!timeline.outcomes.empty()) {
        change = timeline.outcomes.front().first;
    }
    const int first = std::clamp(change - length / 8, 0, samples - length);
    return {first * timeline.step(), (first + length) * timeline.step()};
}

} // namespace

Chart timeline_chart(const Scene& scene) {
    const Timeline* timeline = scene.findings.timeline.get();
    if (timeline == nullptr) {
        return {.title = "Timeline", .placeholder = "Shown when training ends, if the data is at hand."};
    }
    const std::string what =
        fmt::format("{}{} {}", timeline->whole ? "" : "Parts of ",
                    scene.run.data().test_samples > 0 ? "held-out" : "training",
                    timeline->sample_seconds > 0 ? "recordings, end to end (s)" : "samples");
    Chart chart{.title = "Timeline",
                .x = {(qt(what).left(1).toUpper() + qt(what).mid(1)).toStdString(), false, 0,
                      timeline->step() * static_cast<double>(timeline->truth.size())},
                .zoom_x_only = true,
                .opening = opening_of(*timeline)};
    TimelineLanes lanes(*timeline, scene.run, chart);
    lanes.add_classes();
    if (has_alarms(scene.run)) {
        lanes.add_alarms();
    } else {
        lanes.add_mistakes();
    }
    const std::vector<Timeline::Signal>& rows = timeline->signal_rows;
    for (auto signal = rows.begin(); signal != rows.end(); ++signal) {
        lanes.add_signal(*signal);
        const bool ends_device = signal + 1 == rows.end() || signal[1].device != signal->device;
        if (is_one_board(scene.run) && (ends_device || signal[1].sensor != signal->sensor)) {
            lanes.add_waking(signal->sensor);
        }
        if (ends_device) {
            lanes.add_messages(signal->device);
        }
    }
    return chart;
}

} // namespace tacet::ui
