#include "gating/run.h"

#include "gating/methods/methods.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tacet::gating {

namespace {

void require_of_run(bool condition, const char* what) {
    if (!condition) {
        throw InputError("the gating run is damaged: {}", what);
    }
}

bool is_share(double value) {
    return value >= 0 && value <= 1;
}

bool are_shares(const std::vector<double>& values, std::size_t count) {
    return values.size() == count && std::ranges::all_of(values, is_share);
}

bool are_below(const std::vector<int>& values, std::size_t count, int least = 0) {
    return std::ranges::all_of(values,
                               [&](int value) { return value >= least && std::cmp_less(value, count); });
}

} // namespace

const std::vector<int>& reported_samples(const Dataset& data) {
    return data.test.empty() ? data.train : data.test;
}

Playlist GatingRun::playlist(const Dataset& dataset) const {
    return make_playlist(dataset, reported_samples(dataset), splice(), settings.seed);
}

ClassScores GatingRun::scores() const {
    return {model.classes, confusion, unanswered.value_or(std::vector<std::int32_t>()), beats_majority};
}

std::string GatingRun::pace_sentence() const {
    if (!stream || !model.remembers()) {
        return {};
    }
    const double apart =
        std::reduce(confusion.begin(), confusion.end()) / std::max(stream->changes + 0.0, 1.0);
    const double seconds = apart * model.input.window_stride * model.input.row_seconds;
    const std::string pace =
        stream->changes == 0
            ? "The class never changes in the test samples"
            : fmt::format("The class changes every {:.0f} samples{}", apart,
                          seconds > 0 ? fmt::format(" ({:.{}f} s)", seconds, seconds < 10 ? 1 : 0) : "");
    return fmt::format(
        "{}{}. The saving depends on that.", pace,
        splice() > 0 ? fmt::format(", with the recordings spliced in pieces of up to {}", splice()) : "");
}

std::optional<double> GatingRun::price() const {
    return info_of(settings.method).priced && !settings.saving ? std::optional(lambda) : std::nullopt;
}

QJsonObject GatingRun::auto_settings() const {
    const QJsonObject asked = to_json(settings).toObject();
    const QJsonObject taken = to_json(resolved).toObject();
    QJsonObject values;
    for (const QString& name : taken.keys()) {
        if (taken[name] != asked[name] && !taken[name].isNull()) {
            values[name] = taken[name];
        }
    }
    if (class_weights && settings.class_weights == ClassWeights::automatic) {
        values["class-weights"] = to_json(class_weights);
    }
    return values;
}

void GatingRun::check() const {
    const std::size_t devices = model.devices.size();
    const std::size_t classes = model.classes.size();
    settings.check();
    require_of_run(is_share(accuracy) && is_share(float_accuracy) && is_share(disagreement) && saving >= 1 &&
                       busiest_saving >= 1 && lambda >= 0 && steps >= 0 && train_seconds >= 0,
                   "a figure is out of range");
    require_of_run(are_shares(transmit_rates, devices), "the transmit rates do not match the devices");
    for (const CurvePoint& point : curve) {
        require_of_run(is_share(point.accuracy) && are_shares(point.transmit_rates, devices),
                       "bad training curve");
    }
    require_of_run(
        class_rates.size() == classes &&
            std::ranges::all_of(class_rates, [&](const auto& rates) { return are_shares(rates, devices); }),
        "bad rates by class");
    require_of_run(confusion.size() == classes * classes && std::ranges::min(confusion) >= 0,
                   "bad confusion matrix");
    require_of_run(strip.prediction.size() == strip.truth.size() &&
                       strip.spoke.size() == strip.truth.size() * devices &&
                       are_below(strip.truth, classes) && are_below(strip.prediction, classes, unknown_class),
                   "bad strip of samples");
    for (const auto& points : {packet_loss, acknowledged_loss.value_or(packet_loss)}) {
        for (const LossPoint& point : points) {
            require_of_run(is_share(point.packet_loss) && is_share(point.accuracy), "bad packet-loss curve");
        }
    }
    for (const auto& points : {delay, out_of_phase}) {
        for (const LatePoint& point : points.value_or(std::vector<LatePoint>())) {
            require_of_run(point.late >= 0 && is_share(point.accuracy), "bad curve of delays");
        }
    }
    require_of_run(preview || are_shares(dead_device_accuracy, devices), "bad accuracies for dead devices");
    require_of_run(!fixed_subset || are_below(fixed_subset->devices, devices), "bad fixed subset");
    require_of_run(!unanswered || (unanswered->size() == classes && std::ranges::min(*unanswered) >= 0),
                   "bad counts of unknown answers");
    require_of_run(!sensor_duty || sensor_duty->size() == devices, "the duties do not match the devices");
    for (std::size_t device = 0; sensor_duty && device < devices; ++device) {
        require_of_run(are_shares((*sensor_duty)[device], model.input.devices[device].sensors().size()),
                       "the duties do not match the sensors");
    }
    for (const SensingPoint& point : sensing_curve.value_or(std::vector<SensingPoint>())) {
        require_of_run(are_shares(point.sensor_duty, model.input.devices.front().sensors().size()) &&
                           is_share(point.still_share) && is_share(point.transmit_rate),
                       "bad curve of sensing");
    }
    for (const std::optional<double>& share : {still_share, open_accuracy, open_time_accuracy}) {
        require_of_run(is_share(share.value_or(0)), "a figure is out of range");
    }
}

} // namespace tacet::gating
