#include "live/watch_log.h"

#include "energy/runs.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

namespace tacet::ui {
namespace {

// Joins a mark to the one before it if they are alike and touch.
void extend_band(SignalView::Band& band, const SignalView::Mark& mark) {
    if (!band.marks.empty() && band.marks.back().to == mark.from && band.marks.back().text == mark.text) {
        band.marks.back().to = mark.to;
    } else {
        band.marks.push_back(mark);
    }
}

} // namespace

WatchLog::WatchLog(const Run& run, const stream::Classifier& classifier)
    : run_(run), classifier_(classifier), answer_{.headline = "No answer yet", .classes = run.classes()} {
    constexpr std::size_t most_lamps = 6;
    answer_.probabilities.resize(answer_.classes.size());
    const gating::GatedModel* model = classifier.gated();
    for (int device = 0; model != nullptr && device < std::ssize(model->devices); ++device) {
        const DeviceInput& input = model->input.devices[device];
        if (model->devices[device].kind == gating::GateKind::never) {
            continue;
        }
        const std::vector<SensorInput> sensors = input.sensors();
        const bool sleeps = sensors.size() > 1 || (model->sensing && model->sensing->calm_samples > 0);
        for (int sensor = 0; sleeps && model->devices.size() == 1 && sensor < std::ssize(sensors); ++sensor) {
            lamps_.push_back({device, sensor, qt(sensors[sensor].name + " on")});
        }
        lamps_.push_back({device, -1, model->devices.size() == 1 ? "Sends" : qt(input.name + " sends")});
    }
    lamps_.resize(std::min(lamps_.size(), most_lamps));
}

void WatchLog::add(const stream::Watched& watched, double now, double kept_seconds, bool flashed) {
    constexpr std::size_t most_moments = 10'000;
    const gating::Trace& trace = watched.answers.trace;
    const std::size_t count = watched.answers.size();
    if (count == 0) {
        return;
    }
    flashed_ = flashed;
    const InputSpec& input = run_.input();
    const std::size_t devices = input.devices.size();
    const double since = moments_.empty() ? 1 : now - moments_.back().seconds;
    const double step = std::min(since / static_cast<double>(count),
                                 input.row_seconds > 0 ? input.row_seconds * input.window_stride : since);
    for (std::size_t place = 0; place < count; ++place) {
        const std::vector<std::string> started = classifier_.alarms(watched.answers, place);
        Moment& moment =
            moments_.emplace_back(Moment{now - step * static_cast<double>(count - 1 - place),
                                         trace.answers[place], watched.labels[place], !started.empty()});
        for (const Lamp& lamp : lamps_) {
            moment.lit.push_back(lamp.sensor < 0
                                     ? trace.spoke[place * devices + lamp.device] != 0
                                     : trace.reads(*classifier_.gated(), place, lamp.device, lamp.sensor));
        }
        if (moment.alarm) {
            alarm_ = join(started, ", ");
            alarm_seconds_ = now;
            alarms_ += std::ssize(started);
        }
        labelled_ += moment.truth >= 0 ? 1 : 0;
        right_ += moment.truth >= 0 && moment.truth == moment.label ? 1 : 0;
    }
    while (moments_.size() > most_moments ||
           (moments_.size() > 1 && moments_[1].seconds < now - kept_seconds)) {
        moments_.pop_front();
    }
    answer_.headline = qt(classifier_.name(watched.answers, count - 1));
    answer_.label = trace.answers.back();
    answer_.probabilities = classifier_.probabilities(watched.answers, count - 1);
    samples_ += static_cast<std::int64_t>(count);
    if (const gating::GatedModel* model = classifier_.gated()) {
        troubled_.clear();
        for (std::size_t device = 0, at = (count - 1) * devices; device < devices; ++device, ++at) {
            if (trace.faulty[at] != 0) {
                troubled_.push_back(input.devices[device].name + " has a faulty sensor");
            } else if (model->remembers() && model->devices[device].kind != gating::GateKind::never &&
                       trace.ages[at] < 0) {
                troubled_.push_back(input.devices[device].name + " is not heard");
            }
        }
        add_usage(trace);
    }
}

// How long a sensor is on depends on when it last ran, so usage is taken over whole stretches of samples.
void WatchLog::add_usage(const gating::Trace& trace) {
    constexpr std::size_t stretch_samples = 1000;
    if (stretch_.answers.size() >= stretch_samples) {
        earlier_ = usage();
        earlier_samples_ += static_cast<double>(stretch_.answers.size());
        stretch_ = {};
    }
    std::ranges::copy(trace.answers, std::back_inserter(stretch_.answers));
    std::ranges::copy(trace.spoke, std::back_inserter(stretch_.spoke));
    std::ranges::copy(trace.sensed, std::back_inserter(stretch_.sensed));
    std::ranges::copy(trace.still, std::back_inserter(stretch_.still));
}

gating::Usage WatchLog::usage() const {
    gating::Usage mean = gating::usage_of(*classifier_.gated(), stretch_);
    const double weight =
        earlier_samples_ / (earlier_samples_ + static_cast<double>(stretch_.answers.size()));
    const auto mix = [&](double now, double before) { return std::lerp(now, before, weight); };
    for (std::size_t device = 0; device < earlier_.transmit_rates.size(); ++device) {
        mean.transmit_rates[device] = mix(mean.transmit_rates[device], earlier_.transmit_rates[device]);
        std::ranges::transform(mean.sensor_duty[device], earlier_.sensor_duty[device],
                               mean.sensor_duty[device].begin(), mix);
    }
    mean.still_share = mix(mean.still_share, earlier_.still_share);
    return mean;
}

AnswerView::Answer WatchLog::answer(double now) const {
    constexpr double alarm_shown_seconds = 3;
    AnswerView::Answer shown = answer_;
    shown.alarm = alarms_ > 0 && now - alarm_seconds_ < alarm_shown_seconds;
    shown.headline = shown.alarm ? qt("Alarm: " + alarm_) : shown.headline;
    return shown;
}

std::vector<SignalView::Band> WatchLog::bands(double now) const {
    SignalView::Band answers{"Answer", {}, true};
    SignalView::Band truths{"Label"};
    SignalView::Band alarms{"Alarm"};
    std::vector<SignalView::Band> lamps(lamps_.size());
    const double tick = moments_.empty() ? 0 : 0.003 * (now - moments_.front().seconds);
    for (std::size_t index = 0; index < moments_.size(); ++index) {
        const Moment& moment = moments_[index];
        const double from = moment.seconds - now;
        const double to = index + 1 < moments_.size() ? moments_[index + 1].seconds - now : 0;
        const auto mark = [&](int label) {
            return label < 0
                       ? SignalView::Mark{from, to, {Colour::Family::muted}, "unknown"}
                       : SignalView::Mark{from, to, Colour::category(label), qt(answer_.classes[label])};
        };
        extend_band(answers, mark(moment.label));
        if (moment.truth >= 0) {
            extend_band(truths, mark(moment.truth));
        }
        if (moment.alarm) {
            alarms.marks.push_back({from - 2 * tick, from, {Colour::Family::bad}});
        }
        for (std::size_t lamp = 0; lamp < lamps_.size(); ++lamp) {
            if (moment.lit[lamp] && lamps_[lamp].sensor < 0) {
                lamps[lamp].marks.push_back({from - tick, from, Colour::device(lamps_[lamp].device)});
            } else if (moment.lit[lamp]) {
                extend_band(lamps[lamp], {from, to, {Colour::Family::muted}});
            }
        }
    }
    std::vector<SignalView::Band> all{std::move(answers)};
    if (labelled_ > 0) {
        all.push_back(std::move(truths));
    }
    if (const gating::GatedModel* model = classifier_.gated();
        model != nullptr && model->decision && !model->decision->alarms.empty()) {
        all.push_back(std::move(alarms));
    }
    for (std::size_t lamp = 0; lamp < lamps_.size(); ++lamp) {
        if (!flashed_ || lamps_[lamp].sensor < 0) {
            all.emplace_back(std::move(lamps[lamp])).name = lamps_[lamp].name;
        }
    }
    return all;
}

std::string WatchLog::figures() const {
    if (samples_ == 0) {
        return {};
    }
    std::vector<std::string> lines{counted(samples_, "answer")};
    if (labelled_ > 0) {
        lines[0] += fmt::format(", {:.0f}% right",
                                100.0 * static_cast<double>(right_) / static_cast<double>(labelled_));
    }
    if (alarms_ > 0) {
        lines[0] += ", " + counted(alarms_, "alarm");
    }
    if (const gating::GatedModel* model = classifier_.gated()) {
        gating::Usage live = usage();
        if (flashed_) { // Their sensors are taken to do what they did on the held-out data.
            const gating::Usage tested = energy::usage_of(run_.gating());
            live = {live.transmit_rates, tested.sensor_duty, tested.still_share};
        }
        const double messages = std::reduce(live.transmit_rates.begin(), live.transmit_rates.end());
        lines.push_back(fmt::format("Sends for {:.0f}% of samples",
                                    100 * messages / static_cast<double>(model->devices.size())));
        lines.push_back("Estimated battery life at this pace: " +
                        energy::format_life(
                            energy::estimate(*model, live, run_.data().name, run_.energy).network.life_days));
    }
    if (!troubled_.empty()) {
        lines.push_back(listed(troubled_, 2));
    }
    return join(lines, "\n");
}

} // namespace tacet::ui
