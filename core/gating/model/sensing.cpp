#include "gating/model/sensing.h"

#include "gating/model/descriptors.h"
#include "gating/model/scoring.h"
#include "support/parallel.h"
#include "support/statistics.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace tacet::gating {

namespace {

// Plans are told apart well enough on this many samples of each validation model.
constexpr std::size_t most_sensing_samples = 12'000;

int sensing_level(double share) {
    return static_cast<int>(std::lround(share * TACET_GATE_CERTAIN));
}

// These go from the cheapest to the dearest. Doubt is always tried beside its rival, the timer.
std::vector<SensingPlan> switching_plans(const GatedModel& model, int start_up_rows) {
    std::vector<SensingPlan> plans;
    if (model.devices.front().flags() > 0) {
        plans.push_back({SensingRule::never, 0, start_up_rows});
    }
    if (!plans.empty() && samples_ahead(model.input, start_up_rows) <= TACET_SENSING_MOST_AHEAD) {
        for (const double probability : {0.33, 0.45, 0.55, 0.64, 0.72, 0.8, 0.86, 0.9, 0.93, 0.96}) {
            plans.push_back({SensingRule::doubt, sensing_level(probability), start_up_rows});
        }
        for (const int period : {32, 12, 5, 2}) {
            plans.push_back({SensingRule::timer, sensing_level(1.0 / period), start_up_rows});
        }
    }
    plans.push_back({SensingRule::always, 0, start_up_rows});
    return plans;
}

// Adds a share of one validation's figures to their mean. Its events are left out.
void add_share(SensingPoint& mean, const SensingPoint& part, double share) {
    const auto add = [share](std::optional<double>& sum, const std::optional<double>& value) {
        sum = value ? sum.value_or(0) + share * *value : sum;
    };
    mean.plan = part.plan;
    mean.sensor_duty.resize(part.sensor_duty.size());
    for (std::size_t sensor = 0; sensor < part.sensor_duty.size(); ++sensor) {
        mean.sensor_duty[sensor] += share * part.sensor_duty[sensor];
    }
    mean.still_share += share * part.still_share;
    mean.transmit_rate += share * part.transmit_rate;
    mean.accuracy += share * part.accuracy;
    add(mean.stream.time_accuracy, part.stream.time_accuracy);
    add(mean.stream.shuffled_time_accuracy,
        part.stream.shuffled_time_accuracy ? part.stream.shuffled_time_accuracy : part.stream.time_accuracy);
    add(mean.stream.event_merit, part.stream.event_merit);
}

class PlanTrials {
public:
    PlanTrials(const Dataset& data, std::span<const Validation> validations, const GatingSettings& settings,
               bool rests, bool brief, int threads, const Poll& poll)
        : validations_(validations), settings_(settings), threads_(threads), poll_(poll) {
        for (const Validation& validation : validations) {
            GatedModel probe = validation.model;
            probe.sensing = {.calm_samples = rests ? 1 : 0};
            Recordings& added = recordings_.emplace_back(
                probe, data,
                make_playlist(data, validation.samples, settings.splice.value_or(0), settings.seed)
                    .excerpt(most_sensing_samples / (brief ? 3 : 1)));
            if (settings.alarms.events.empty() && !brief) {
                added.shuffle(settings.seed, threads);
            }
            samples_ += static_cast<double>(added.playlist().samples.size());
        }
    }

    std::vector<SensingPoint> measure(const std::vector<SensingPlan>& plans) const {
        std::vector<SensingPoint> points(plans.size());
        parallel_for(plans.size(), threads_, [&](std::size_t index) {
            for (std::size_t fold = 0; fold < recordings_.size(); ++fold) {
                GatedModel model = validations_[fold].model;
                model.sensing = plans[index];
                add_share(points[index], recordings_[fold].measure(model, settings_.alarms, poll_),
                          static_cast<double>(recordings_[fold].playlist().samples.size()) / samples_);
            }
        });
        return points;
    }

    // Each sample's greatest step of an axis.
    std::vector<std::uint32_t> steps() const {
        std::vector<std::uint32_t> all;
        for (const Recordings& each : recordings_) {
            for (const RowFacts& facts : each.facts()) {
                all.push_back(facts.step);
            }
        }
        return all;
    }

private:
    std::span<const Validation> validations_;
    const GatingSettings& settings_;
    int threads_;
    const Poll& poll_;
    std::vector<Recordings> recordings_;
    double samples_ = 0;
};

// Returns the way of resting that rests most while it loses under half a point. The next wearer may move half
// as hard, so each is judged at twice its threshold of motion.
std::optional<SensingPlan> resting_plan(const PlanTrials& trials, const SensingPoint& awake) {
    std::vector<std::uint32_t> steps = trials.steps();
    if (steps.empty()) {
        return std::nullopt;
    }
    std::vector<SensingPlan> plans;
    for (const double share : {0.2, 0.35, 0.5, 0.7}) {
        for (const int calm : {2, 6}) {
            SensingPlan& plan = plans.emplace_back(awake.plan);
            plan.calm_samples = calm;
            plan.motion =
                2 * static_cast<int>(std::min<std::uint32_t>(quantile(steps, share), INT32_MAX / 2));
        }
    }
    std::vector<SensingPoint> points = trials.measure(plans);
    std::erase_if(points, [&](const SensingPoint& point) {
        return point.still_share == 0 || point.stream.criterion() <= awake.stream.criterion() - 0.005;
    });
    if (points.empty()) {
        return std::nullopt;
    }
    SensingPlan best = std::ranges::max(points, {}, [](const SensingPoint& point) {
                           return std::pair(point.still_share, point.plan.motion);
                       }).plan;
    best.motion /= 2;
    return best;
}

// It is in messages a sample. Without prices, a sensor costs as much as one.
double cost_of(const SensingPoint& point, const DeviceModel& board, const GatingSettings& settings) {
    double cost = point.transmit_rate;
    for (int sensor = 0; sensor < std::ssize(point.sensor_duty); ++sensor) {
        const double price = sensor < std::ssize(settings.sensor_prices) ? settings.sensor_prices[sensor] : 1;
        cost += price * (point.sensor_duty[sensor] - (board.switches(sensor) ? 0 : point.still_share));
    }
    return cost;
}

bool is_allowed(const SensingPoint& point, const DeviceModel& board, const GatingSettings& settings) {
    const SensingRule rule = point.plan.rule;
    if (board.flags() == 0) {
        return true;
    }
    if (settings.sensing == Sensing::always) {
        return rule == SensingRule::always;
    }
    const bool rival = rule == (settings.sensing == Sensing::timer ? SensingRule::doubt : SensingRule::timer);
    return !(rival && settings.sensing != Sensing::automatic) &&
           point.sensor_duty[board.switched->front()] <= settings.sensor_duty.value_or(1) + 1e-9;
}

// Returns the dearest plan of the settings' rule that keeps within their sensor_duty.
SensingPlan dearest_allowed(std::vector<SensingPlan> plans, const PlanTrials& trials,
                            const DeviceModel& board, const GatingSettings& settings) {
    const SensingRule rival = settings.sensing == Sensing::timer ? SensingRule::doubt : SensingRule::timer;
    std::erase_if(plans, [rival](const SensingPlan& plan) { return plan.rule == rival; });
    if (settings.sensor_duty.value_or(1) >= 1) {
        return plans.back();
    }
    return std::partition_point(plans.begin() + 1, plans.end(), [&](const SensingPlan& plan) {
        return is_allowed(trials.measure({plan}).front(), board, settings);
    })[-1];
}

} // namespace

double tune_sensing(GatedModel& model, const Dataset& data, std::span<const Validation> validations,
                    const GatingSettings& settings, int threads, const Poll& poll, bool brief) {
    // The firmware learns of a row's sensors when the row before it is done, which is one reading early.
    const double row_seconds = model.input.row_seconds;
    const std::optional<Resampling>& lowered = model.input.resampling;
    const double early = lowered && lowered->method == "average" ? lowered->own_row_seconds : row_seconds;
    const double rows =
        row_seconds > 0 ? std::ceil((settings.start_up_seconds - early) / row_seconds - 1e-9) : 0;
    const int start_up_rows = static_cast<int>(std::clamp<double>(rows, 0, UINT16_MAX));
    model.sensing = {.start_up_rows = start_up_rows};
    model.sensing_choices.reset();
    const bool rests =
        settings.wake_on_motion && !model.motion_channels().empty() && (!brief || settings.lambda > 0);
    std::vector<SensingPlan> plans = switching_plans(model, start_up_rows);
    if (validations.empty() || (plans.size() == 1 && !rests)) {
        return settings.lambda.value_or(0);
    }
    const PlanTrials trials(data, validations, settings, rests, brief, threads, poll);
    if (brief && !rests) {
        model.sensing = dearest_allowed(plans, trials, model.devices.front(), settings);
        return 0;
    }
    std::vector<SensingPoint> points = trials.measure(plans);
    if (const auto resting = rests ? resting_plan(trials, points.front()) : std::nullopt) {
        // Switched sensors that are always on could not start in time after a rest.
        plans.resize(std::max<std::size_t>(plans.size() - 1, 1));
        for (SensingPlan& plan : plans) {
            plan.calm_samples = resting->calm_samples;
            plan.motion = resting->motion;
        }
        std::ranges::move(trials.measure(plans), std::back_inserter(points));
    }
    model.sensing_choices = std::move(points);
    return choose_sensing(model, settings);
}

double choose_sensing(GatedModel& model, const GatingSettings& settings) {
    struct Option {
        double cost;
        double merit;
        SensingPlan plan;
    };
    // A missed event is dear, so under alarms no sensor sleeps unless a price or a budget asks for it.
    const bool alarms = !settings.alarms.events.empty();
    const double budget = settings.sensor_duty.value_or(alarms ? 1 : 0);
    std::vector<Option> options;
    for (const SensingPoint& point : model.sensing_choices.value_or(std::vector<SensingPoint>())) {
        if (is_allowed(point, model.devices.front(), settings)) {
            // A few validation groups tell plans apart by no better than a point, and more sensing seldom
            // harms. So a budget is spent unless a cheaper plan leads by that much.
            const double spent = budget > 0 ? std::ranges::min(point.sensor_duty) / budget : 0;
            options.push_back({cost_of(point, model.devices.front(), settings),
                               point.stream.criterion() + 0.01 * std::min(spent, 1.0), point.plan});
        }
    }
    if (options.empty()) {
        return settings.lambda.value_or(0);
    }
    std::ranges::stable_sort(options, {}, &Option::cost);
    const auto best_at = [&](double lambda) {
        return *std::ranges::max_element(
            options, {}, [=](const Option& option) { return option.merit - lambda * option.cost; });
    };
    double lambda = settings.sensor_duty ? 0 : settings.lambda.value_or(0);
    if (!settings.sensor_duty && !settings.lambda && !alarms) {
        // The price rises for as long as its choice stays within a point of the best. So some lambda gives
        // that very choice.
        const double floor = best_at(0).merit - 0.01;
        for (int step = 0; step <= 60 && best_at(lambda).cost > options.front().cost; ++step) {
            const double higher = std::pow(10.0, step / 10.0 - 5);
            if (best_at(higher).merit < floor) {
                break;
            }
            lambda = higher;
        }
    }
    model.sensing = best_at(lambda).plan;
    return lambda;
}

} // namespace tacet::gating
