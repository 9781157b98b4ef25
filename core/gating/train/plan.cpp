#include "gating/train/plan.h"

#include "data/samples/augment.h"
#include "gating/kernels/kernels.h"
#include "gating/methods/methods.h"
#include "gating/model/playlist.h"

#include <algorithm>
#include <cmath>

namespace tacet::gating {

namespace {

// A lone device with memory may switch off all of its sensors but the cheapest.
void choose_switched(Shape& shape, const InputSpec& input, const GatingSettings& settings) {
    const std::vector<double>& prices = settings.sensor_prices;
    if (!shape.is_board() || shape.timer || settings.sensing == Sensing::always || prices.size() < 2 ||
        prices.size() != input.devices.front().sensors().size()) {
        return;
    }
    const auto cheapest = static_cast<int>(std::ranges::min_element(prices) - prices.begin());
    for (int sensor = 0; sensor < std::ssize(prices); ++sensor) {
        if (sensor != cheapest) {
            shape.switched.push_back(sensor);
        }
    }
    for (const FeatureInfo& feature : input.feature_info()) {
        shape.switch_of_feature.push_back(
            feature.sensor == cheapest ? -1 : feature.sensor - (feature.sensor > cheapest ? 1 : 0));
    }
}

Shape shape_of(const Dataset& data, const GatingSettings& settings, Method method) {
    Shape shape{.classes = static_cast<int>(data.classes.size()), .hidden = settings.hidden};
    for (int device = 0; device < std::ssize(data.input.devices); ++device) {
        shape.features.push_back(data.input.feature_count(device));
    }
    shape.kinds.assign(shape.features.size(), GateKind::always);
    if (method == Method::open &&
        method_for(data, {.model = settings.model, .gates = settings.gates}) == Method::hard) {
        shape_hard(shape, settings);
        std::ranges::fill(shape.kinds, GateKind::always);
    } else {
        info_of(method).shape(shape, settings);
    }
    choose_switched(shape, data.input, settings);
    return shape;
}

void check_size(const Shape& shape, int batch) {
    constexpr std::int64_t most_weights = 50'000'000;
    constexpr std::int64_t most_activations = 100'000'000;
    std::int64_t heard = std::ssize(shape.features);
    std::int64_t units = 0;
    for (const int features : shape.features) {
        heard += shape.values > 0 ? shape.values : features;
        units += features + shape.device_hidden + shape.gates * (1 + shape.values);
        if (features + shape.device_hidden > most_units) {
            throw InputError("a device has {} features and hidden units, and the most is {}; use window "
                             "statistics in place of raw samples",
                             features + shape.device_hidden, most_units);
        }
    }
    if (heard > most_units) {
        throw InputError(
            "the centre would receive {} values, and the most is {}; use fewer devices or shorter "
            "messages",
            heard, most_units);
    }
    const Network layout(shape);
    if (std::cmp_greater(layout.weight_count, most_weights)) {
        throw InputError(
            "the network would have {} weights, and the most is {}; use narrower hidden layers or "
            "shorter messages",
            layout.weight_count, most_weights);
    }
    if ((units + 2 * heard + layout.rows) * batch > most_activations) {
        throw InputError("a batch of {} is too large for this network; use a smaller one", batch);
    }
}

void choose_optimiser(Plan& plan, const GatingSettings& settings, double samples) {
    constexpr double most_multiply_adds = 4e11; // This many forward take about half a minute.
    // Copies put off overfitting, so they take the place of dropout and repay a longer training. Early
    // stopping shortens it on easy data.
    const bool copied = plan.shape.remembers() && plan.copies > 0;
    const double steps_with_memory = copied ? 4800 : 2400;
    const Network layout(plan.shape);
    const bool wide = plan.shape.has_wide_devices() || plan.encoder == Encoder::thresholds;
    const double wanted = plan.shape.remembers() ? steps_with_memory
                                                 : std::clamp(samples / 3, wide ? 6000.0 : 4000.0, 12'000.0);
    const double affordable = most_multiply_adds / static_cast<double>(layout.weight_count) / plan.batch;
    const double steps = std::max(std::min({wanted, 500 + 4 * samples, affordable}), 300.0);
    plan.steps = settings.steps.value_or(100 * static_cast<int>(steps / 100));

    // Adam moves every weight alike, so a unit with many inputs moves further in a step.
    const int most_inputs = std::ranges::max(layout.layers(), {}, &Dense::inputs).inputs;
    plan.learning_rate = settings.learning_rate.value_or(std::min(wide ? 0.01 : 0.02, 2.5 / most_inputs));
    plan.weight_decay = settings.weight_decay.value_or(std::clamp((wide ? 1500 : 150) / samples, 0.005, 0.2));
    plan.dropout = settings.dropout.value_or(wide && !copied ? 0.3 : 0);
    // Noise would blur the very edges that thresholds were fitted to.
    plan.input_noise = settings.input_noise.value_or(wide && plan.encoder == Encoder::features ? 0.15 : 0);
}

std::vector<double> relative_prices(const std::vector<int>& given, std::size_t devices) {
    if (!given.empty() && given.size() != devices) {
        throw InputError("message-prices lists {} prices, but there are {} devices", given.size(), devices);
    }
    std::vector<double> prices(devices, 1);
    const double mean = std::reduce(given.begin(), given.end(), 0.0) / static_cast<double>(devices);
    std::ranges::transform(given, prices.begin(), [mean](int price) { return price / mean; });
    return prices;
}

} // namespace

// Memory is safe only where the order of samples is time. On a table sorted by class, it would score nearly
// 100%.
Method method_for(const Dataset& data, const GatingSettings& settings) {
    if (settings.method == Method::automatic) {
        return suits_memory(data) && settings.model != Model::uncom && settings.gates == 1 ? Method::change
                                                                                           : Method::hard;
    }
    if (info_of(settings.method).remembers && !data.clocked) {
        throw InputError("{} remembers earlier samples, so it needs data with a clock (a time column, "
                         "windows or --row-seconds) and a split that is not random",
                         info_of(settings.method).name);
    }
    return settings.method;
}

Aim aim_for(const InputSpec& input, const GatingSettings& settings) {
    const bool apart = input.window_length > 1 && input.window_stride > input.window_length;
    // An alarm may come a moment late, so it gains nothing from guessing at rows that are yet to come.
    return settings.aim != Aim::automatic            ? settings.aim
           : apart && settings.alarms.events.empty() ? Aim::time
                                                     : Aim::windows;
}

int trial_steps(const Plan& plan) {
    return std::min((plan.steps + 2) / 3, plan.shape.remembers() ? 600 : 1500);
}

GatingSettings Plan::resolve(GatingSettings settings) const {
    const bool priced = info_of(settings.method).priced;
    settings.method = method;
    settings.lambda = priced && !settings.saving ? std::optional(goal.lambda) : std::nullopt;
    if (method == Method::limbase || method == Method::greedyent) {
        settings.saving = settings.saving.value_or(baseline_saving);
    }
    settings.model = shape.values == 0 ? Model::uncom : shape.summed ? Model::lodim : Model::concom;
    settings.message_values = shape.values > 0 ? std::optional(shape.values) : std::nullopt;
    settings.device_hidden = shape.device_hidden;
    if (shape.remembers()) {
        settings.heartbeat = std::ranges::max(shape.heartbeats);
        settings.splice = splice;
        settings.centre_state = shape.centre_state;
    }
    settings.encoder = encoder;
    settings.aim = aim;
    settings.copies = copies;
    settings.turn = turn;
    settings.steps = steps;
    settings.batch = batch;
    settings.learning_rate = learning_rate;
    settings.weight_decay = weight_decay;
    settings.dropout = dropout;
    settings.input_noise = input_noise;
    return settings;
}

Plan Plan::with_subset(const std::vector<int>& subset, GateKind others) const {
    Plan plan = *this;
    for (const int device : shape.speakers()) {
        plan.shape.kinds[device] = others;
    }
    for (const int device : subset) {
        plan.shape.kinds[device] = GateKind::always;
    }
    return plan;
}

Plan make_plan(const Dataset& data, const GatingSettings& settings) {
    settings.check();
    if (data.train.empty() || data.classes.size() < 2 || data.input.devices.empty()) {
        throw InputError("training needs samples of at least two classes, from at least one device");
    }
    Plan plan{.method = method_for(data, settings),
              .batch = settings.batch.value_or(128),
              .seed = settings.seed,
              .encoder = settings.encoder == Encoder::automatic ? Encoder::features : settings.encoder,
              .aim = aim_for(data.input, settings)};
    plan.shape = shape_of(data, settings, plan.method);
    // The paper's methods are trained on the recordings as they are.
    constexpr int usual_copies = 7;
    // Single rows may be statistics already, which do not turn like readings.
    const double turn =
        has_axes(data) ? settings.turn.value_or(data.input.window_length > 1 ? slight_turn : 0) : 0;
    const bool varied = data.table && data.clocked && (turn > 0 || data.input.window_stride > 1);
    plan.copies = varied ? settings.copies.value_or(plan.shape.flags ? usual_copies : 0) : 0;
    plan.turn = plan.copies > 0 ? turn : 0;
    if (plan.shape.remembers()) {
        plan.batch = (settings.batch.value_or(512) + lane_multiple - 1) / lane_multiple * lane_multiple;
        plan.splice = settings.splice.value_or(needs_splicing(data) ? 120 : 0);
    }
    check_size(plan.shape, plan.batch);

    const bool priced = info_of(settings.method).priced;
    plan.goal = {.lambda = priced && !settings.saving ? settings.lambda.value_or(0) : 0,
                 .budget = settings.budget,
                 .relative_prices = relative_prices(settings.message_prices, data.input.devices.size())};
    if (settings.method == Method::greedyent || (priced && settings.saving && !plan.shape.is_board())) {
        const double saving = settings.saving.value_or(baseline_saving);
        plan.goal.rate = 1 / saving;
    }
    if (plan.shape.kinds.front() == GateKind::sigmoid) {
        plan.gate_threshold =
            static_cast<float>(std::log(settings.gate_threshold / (1 - settings.gate_threshold)));
    } else if (plan.shape.kinds.front() == GateKind::entropy) {
        plan.gate_threshold = static_cast<float>(std::log(plan.shape.classes) + 1); // All gates start open.
    }

    choose_optimiser(plan, settings, static_cast<double>(data.train.size()));
    return plan;
}

} // namespace tacet::gating
