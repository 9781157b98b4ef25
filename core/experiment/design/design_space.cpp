#include "experiment/design/design_space.h"

#include "data/limits.h"
#include "data/recipe.h"
#include "experiment/design/sampling_rate.h"
#include "firmware/export/footprint.h"
#include "firmware/verify/target.h"
#include "gating/methods/methods.h"
#include "gating/model/replay.h"
#include "gating/training.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>

namespace tacet {
namespace {

using gating::Method;

// What depends on the readings, such as messages and doubt, may be this much more with new people.
constexpr double new_data_margin = 1.15;

// The code and the stack of a device come on top of its tables and state. `verify` measures less than this.
constexpr std::int64_t code_bytes = 12 * 1024;
constexpr std::int64_t stack_bytes = 256;

constexpr int shortest_window = 4; // Fewer rows give no deviation worth having.
constexpr int longest_raw_window = 16;
constexpr double most_saving = 64;
constexpr double least_duty = 0.02; // A sensor that could run for less is left off the board.
constexpr std::array stride_factors{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64};

// The sensors of `device` with these numbers, as a device of their own.
DeviceInput with_sensors(const DeviceInput& device, const std::vector<int>& kept) {
    const std::vector<SensorInput> sensors = device.sensors();
    if (kept.size() == sensors.size()) {
        return device;
    }
    DeviceInput result{.name = device.name, .parts = std::vector<SensorInput>(), .axes = std::vector<Axes>()};
    std::vector<int> places(device.channels.size(), -1);
    for (const int sensor : kept) {
        SensorInput& part = result.parts->emplace_back(sensors[sensor]);
        for (int& channel : part.channels) {
            result.channels.push_back(device.channels[channel]);
            result.channels.back().partner.reset();
            channel = places[channel] = static_cast<int>(result.channels.size()) - 1;
        }
    }
    for (Axes axes : device.axes.value_or(std::vector<Axes>())) {
        std::ranges::transform(axes.channels, axes.channels.begin(),
                               [&](int channel) { return places[channel]; });
        if (axes.channels.front() >= 0) {
            result.axes->push_back(axes);
        }
    }
    return result;
}

// The largest share with two significant digits, from `least` to 1, for which `fits` holds.
std::optional<double> largest_share(double least, const auto& fits) {
    if (fits(1.0)) {
        return 1;
    }
    if (!fits(least)) {
        return std::nullopt;
    }
    for (double most = 1; most > 1.01 * least;) {
        const double middle = std::sqrt(least * most);
        (fits(middle) ? least : most) = middle;
    }
    const double scale = std::pow(10, 1 - std::floor(std::log10(least)));
    return std::floor(least * scale) / scale;
}

} // namespace

DesignSpace::DesignSpace(Setup setup, const Dataset& data, const Target& target)
    : setup_(std::move(setup)), data_(data), target_(target), one_board_(data.input.devices.size() == 1),
      parts_(data.input.devices) {
    if (one_board_) {
        parts_.clear();
        for (const SensorInput& sensor : data.input.devices.front().sensors()) {
            parts_.push_back(with_sensors(data.input.devices.front(), {static_cast<int>(parts_.size())}));
            parts_.back().name = sensor.name;
        }
    }
}

// The life is that of the first battery, so leaving a part out helps only if its sensor is the hungriest.
std::vector<std::vector<int>> DesignSpace::part_sets() const {
    std::vector<double> currents;
    for (const DeviceInput& part : parts_) {
        energy::SensorSet set = energy::sensors_of(part, data_.summary.name);
        set.device = one_board_ ? data_.input.devices.front().name : set.device;
        currents.push_back(
            energy::sensor_microamperes(set, setup_.energy.rate(data_.input.row_seconds), setup_.energy));
    }
    std::vector<std::vector<int>> sets;
    for (std::vector<int> kept = as_given().parts; !kept.empty() && sets.size() < 3;) {
        sets.push_back(kept);
        const double most = currents[std::ranges::max(kept, {}, [&](int part) { return currents[part]; })];
        std::erase_if(kept, [&](int part) { return currents[part] >= most / 1.5; });
    }
    // One board can also do with one of several sensors that draw alike.
    if (one_board_ && sets.back().size() > 1) {
        sets.push_back({sets.back().front()});
    }
    return sets;
}

// With a random split, other windows would put the rows of test samples among those that the search sees.
std::vector<int> DesignSpace::rate_divisors() const {
    const int window = data_.input.window_length;
    std::vector<int> divisors{1};
    for (int divisor = 2; data_.clocked && data_.input.row_seconds > 0 &&
                          (window == 1 ? divisor <= 16 : divisor <= 8 && window / divisor >= shortest_window);
         divisor *= 2) {
        divisors.push_back(divisor);
    }
    return divisors;
}

std::vector<Design> DesignSpace::model_sizes(Design design) const {
    const gating::GatingSettings& given = setup_.gating;
    const FeatureSet own = design.features == 0 ? 0 : statistics_for(design);
    const bool sized =
        given.device_hidden || given.message_values || given.hidden != gating::GatingSettings().hidden;
    std::vector<Design> sizes;
    const auto add = [&](FeatureSet features, Width width, int bits) {
        design.features = data_.input.window_length > 1 && own != 0 ? features : own;
        design.width = sized ? Width::usual : width;
        design.bits = bits;
        if (std::ranges::count(sizes, design) == 0) {
            sizes.push_back(design);
        }
    };
    const FeatureSet plain = feature_set({"mean", "deviation", "minimum", "maximum", "slope"});
    const FeatureSet least = feature_set({"mean", "deviation"});
    if (is_board(design)) {
        add(own, Width::wide, given.bits);
    }
    add(own, Width::usual, given.bits);
    const Width middle = is_board(design) ? Width::slim : Width::usual;
    add(own, middle, given.bits);
    add((own & plain) != 0 ? own & plain : plain, middle, given.bits);
    add((own & plain) != 0 ? own & plain : plain, Width::narrow, given.bits);
    add(least, Width::narrow, given.bits);
    // Fewer bits take longer to compute with, so they help only where messages or memory are the limit.
    if (!is_board(design) || target_.chip != Target::any_chip) {
        add(least, Width::narrow, std::min(given.bits, 4));
    }
    return sizes;
}

// In a short window, the slope tells the latest rows from the first, so that a change shows sooner.
FeatureSet DesignSpace::statistics_for(const Design& design) const {
    const bool shorter = 2 * design.window * design.rate_divisor <= data_.input.window_length;
    return data_.input.statistics | (shorter && data_.input.statistics != 0 ? feature_set({"slope"}) : 0);
}

// Statistics of a few rows lose their order, which a state can use, and cost more than a layer that reads
// them.
bool DesignSpace::may_read_rows(const Design& design) const {
    return data_.input.statistics != 0 && data_.clocked && design.window <= longest_raw_window &&
           (design.method == Method::automatic || gating::info_of(design.method).remembers);
}

std::vector<Method> DesignSpace::methods() const {
    if (setup_.gating.method != Method::automatic || (one_board_ && data_.clocked)) {
        return {setup_.gating.method};
    }
    return data_.clocked ? std::vector{Method::change, Method::timer} : std::vector{Method::hard};
}

Design DesignSpace::as_given() const {
    Design design{.parts = std::vector<int>(parts_.size()),
                  .window = data_.input.window_length,
                  .stride = data_.input.window_stride,
                  .features = data_.input.statistics,
                  .bits = setup_.gating.bits,
                  .method = methods().front()};
    std::iota(design.parts.begin(), design.parts.end(), 0);
    return design;
}

// Window and stride keep their length in seconds.
Design DesignSpace::at_divisor(Design design, int divisor) const {
    if (design.window > 1) {
        const double ratio = static_cast<double>(design.rate_divisor) / divisor;
        const double strides = static_cast<double>(design.stride) / design.window;
        design.window = std::max(scaled_window(design.window, ratio),
                                 std::min(shortest_window, data_.input.window_length));
        design.stride = scaled_stride(design.window, strides);
    }
    design.rate_divisor = divisor;
    return design;
}

// Gaps between windows cost more accuracy than a small model does, so they come last.
std::optional<Design> DesignSpace::afford_by_size_or_stride(Design design,
                                                            const BoardActivity& activity) const {
    const int first = design.stride;
    for (const int factor : stride_factors) {
        design.stride = factor * first;
        for (const Design& size : model_sizes(design)) {
            if (const auto found = size.width > design.width ? std::nullopt : afford(size, activity)) {
                return found;
            }
        }
        if (!data_.clocked || design.window == 1) {
            break;
        }
    }
    return std::nullopt;
}

std::vector<Design> DesignSpace::starts(const BoardActivity& activity) const {
    std::vector<Design> designs;
    const auto add = [&](Design design, bool rows) {
        design.features = rows ? 0 : statistics_for(design);
        const auto found = afford_by_size_or_stride(design, activity);
        if (found) {
            designs.push_back(*found);
        }
        return found && found->stride == design.stride && found->width >= Width::slim;
    };
    for (const int divisor : rate_divisors()) {
        for (const std::vector<int>& parts : part_sets()) {
            Design design = as_given();
            design.parts = parts;
            // A state supplies the past, so short windows that do not overlap answer sooner for less work.
            if (data_.clocked && design.window >= 4 * shortest_window &&
                (is_board(design) || gating::info_of(design.method).remembers)) {
                design.window = design.stride = design.window / 4;
            }
            design = at_divisor(design, divisor);
            // A board that can afford a sensor may still leave it off, so it need not be tried without.
            if (add(design, false) && one_board_ && !target_.grid) {
                break;
            }
            for (int window = data_.input.window_length / divisor;
                 target_.grid && data_.clocked && window >= shortest_window; window /= 2) {
                design.window = design.stride = window;
                add(design, false);
                add(design, may_read_rows(design));
            }
        }
    }
    // Of the designs that look away, only the one that does so least is worth a trial beside those that never
    // do.
    const auto blindness = [&](const Design& design) {
        return std::max(1.0 * design.stride / design.window, 1.0);
    };
    std::ranges::stable_sort(designs, {}, blindness);
    const auto blind =
        std::ranges::find_if(designs, [&](const Design& design) { return blindness(design) > 1; });
    if (!target_.grid && blind != designs.begin() && blind != designs.end()) {
        designs.erase(blind + 1, designs.end());
    }
    return designs;
}

std::vector<Design> DesignSpace::neighbours(const Design& best, const BoardActivity& activity) const {
    std::vector<Design> designs;
    const auto add = [&](Design design) {
        if (design.features == 0 && !may_read_rows(design)) {
            design.features = statistics_for(design);
        }
        design.rests = false;
        std::optional<Design> found = afford(design, activity);
        design.rests = is_board(design) && input_of(design).devices.front().sensors().size() == 1;
        if (!found && design.rests) {
            found = afford(design, activity);
        }
        if (found && *found != best && std::ranges::count(designs, *found) == 0) {
            designs.push_back(*found);
        }
        return found.has_value();
    };
    const auto with_window = [&](Design design, int window, int stride) {
        design.window = window;
        design.stride = stride;
        return data_.clocked && best.window > 1 && window >= shortest_window &&
               window * best.rate_divisor <= data_.input.window_length && add(design);
    };
    with_window(best, 2 * best.window, best.stride < best.window ? 2 * best.stride : 2 * best.window);
    with_window(best, best.window / 2, best.stride > best.window ? best.stride / 2 : best.window / 2);
    // Windows that overlap, by up to half, answer sooner. A slimmer model may pay for that.
    const std::vector<Design> sizes = model_sizes(best);
    Design slim = best;
    slim.width = Width::slim;
    slim = best.width == Width::usual && std::ranges::count(sizes, slim) > 0 ? slim : best;
    const int stride = std::min(best.stride, 2 * best.window);
    for (const int sooner : {stride / 2, 3 * stride / 4}) {
        if (2 * sooner >= best.window &&
            (with_window(best, best.window, sooner) || with_window(slim, best.window, sooner))) {
            break;
        }
    }
    if (may_read_rows(best)) {
        Design design = best;
        design.features = best.features == 0 ? statistics_for(best) : 0;
        add(design);
    }
    // A cheaper model leaves more for sensing and messages, and a richer one may be worth its price.
    const auto own = std::ranges::find(sizes, best);
    if (own != sizes.begin() && own != sizes.end()) {
        add(*std::prev(own));
    }
    if ((best.saving > 1 || best.sensor_duty < 0.1) && sizes.end() - own > 1) {
        add(*std::next(own));
    }
    // Without a sensor that seldom runs, the layers have less to learn.
    if (one_board_ && best.sensor_duty < 0.1) {
        Design design = best;
        design.parts = part_sets().back();
        add(design);
    }
    for (const Method method : best.saving > 1 ? methods() : std::vector<Method>()) {
        Design design = best;
        design.method = method;
        add(design);
    }
    return designs;
}

std::optional<Design> DesignSpace::on_a_timer(Design design, const BoardActivity& activity) const {
    design.parts = as_given().parts;
    design.rests = false;
    for (const int factor : stride_factors) {
        design.stride = factor * design.window;
        const auto found = is_board(design) && design.window > 1 ? afford(design, activity) : std::nullopt;
        if (found && found->sensor_duty == 1) {
            return factor > 1 ? found : std::nullopt;
        }
    }
    return std::nullopt;
}

std::vector<Design> DesignSpace::ever_sparer(const BoardActivity& activity) const {
    std::vector<Design> designs;
    double best_days = 0;
    const auto offer = [&](const Design& design) {
        const gating::GatedModel model = model_of(design);
        const double days = estimate_of(design, model, activity).network.life_days;
        if (days > 1.1 * best_days && within_delay_and_memory(model)) {
            designs.push_back(design);
            best_days = days;
        }
    };
    Design design = as_given();
    offer(design);
    design.parts = part_sets().back();
    design.saving =
        is_board(design) || design.method == Method::base || design.method == Method::open ? 1 : 8;
    for (const Design& size : model_sizes(design)) {
        offer(design = size);
    }
    for (const int divisor : rate_divisors()) {
        offer(design = at_divisor(design, divisor));
    }
    for (int doubling = 0;
         data_.clocked && design.window > 1 && doubling < 5 && 2 * design.stride <= limits::window_length;
         ++doubling) {
        design.stride *= 2;
        offer(design);
    }
    return designs;
}

InputSpec DesignSpace::input_of(const Design& design) const {
    InputSpec input = data_.input;
    if (one_board_) {
        input.devices = {with_sensors(data_.input.devices.front(), design.parts)};
    } else {
        input.devices.clear();
        std::ranges::transform(design.parts, std::back_inserter(input.devices),
                               [&](int part) { return parts_[part]; });
    }
    input.window_length = design.window;
    input.window_stride = design.stride;
    input.row_seconds *= design.rate_divisor;
    input.statistics = design.features;
    return input;
}

gating::GatingSettings DesignSpace::settings_of(const Design& design) const {
    gating::GatingSettings settings = setup_.gating;
    settings.bits = design.bits;
    settings.lambda.reset();
    settings.saving.reset();
    if (design.width == Width::narrow) {
        settings.device_hidden = settings.message_values = 16;
        settings.hidden = {32};
    } else if (design.width == Width::slim) {
        settings.message_values = 24;
        settings.hidden = {32};
    } else if (design.width == Width::wide) {
        settings.device_hidden = 64;
        settings.message_values = 48;
        settings.hidden = {48};
    }
    if (design.features == 0 && data_.input.statistics != 0) {
        settings.encoder = gating::Encoder::features;
    }
    if (design.parts.size() < parts_.size()) {
        settings.message_prices.clear();
    }
    if (settings.aim == gating::Aim::automatic && data_.clocked && design.stride <= design.window &&
        settings.alarms.events.empty()) {
        settings.aim = gating::Aim::time;
    }
    if (!settings.alarms.events.empty() && !settings.alarms.longest_delay) {
        settings.alarms.longest_delay = target_.longest_delay;
    }
    if (is_board(design)) {
        const bool switches = input_of(design).devices.front().sensors().size() > 1;
        settings.sensor_duty = switches ? std::optional(design.sensor_duty) : std::nullopt;
        if (!switches && (design.method == Method::automatic || design.method == Method::change)) {
            settings.lambda = design.rests ? 100 : 0;
        }
        // Short windows give many samples, which repay a long training and need no noise. Few samples are
        // left to early stopping, and so are events, which shorter windows do not multiply.
        const double samples = static_cast<double>(data_.train.size()) * data_.input.window_stride /
                               (design.stride * design.rate_divisor);
        if (!settings.steps && samples > 6000 && settings.alarms.events.empty()) {
            settings.steps = 1000 * static_cast<int>(std::min(samples / 1500, 16.0));
            settings.dropout = settings.dropout.value_or(0);
            settings.input_noise = settings.input_noise.value_or(0);
        }
        return settings;
    }
    settings.method =
        design.saving == 1 && settings.method == Method::automatic ? Method::open : design.method;
    if (settings.method != Method::base && settings.method != Method::open) {
        settings.saving = design.saving;
        settings.budget = gating::Budget::busiest;
    }
    if (settings.method == Method::change && target_.longest_delay) {
        const InputSpec input = input_of(design);
        const double rows = *target_.longest_delay * setup_.energy.rate(input.row_seconds);
        const int usual =
            gating::untrained_model(input, data_.classes, settings).devices.front().memory.value().heartbeat;
        settings.heartbeat =
            static_cast<int>(std::clamp<double>((rows - design.window) / design.stride, 1, usual));
    }
    return settings;
}

gating::GatedModel DesignSpace::model_of(const Design& design) const {
    const InputSpec input = input_of(design);
    return gating::untrained_model(
        input, data_.classes,
        energy::with_hardware(settings_of(design), input, data_.summary.name, setup_.energy));
}

energy::Estimate DesignSpace::estimate_of(const Design& design, const gating::GatedModel& model,
                                          const BoardActivity& activity) const {
    const double margin = design.method == Method::timer ? 1 : new_data_margin;
    gating::Usage usage{std::vector(model.devices.size(), std::min(margin / design.saving, 1.0))};
    if (is_board(design)) {
        usage.transmit_rates = {
            std::min(new_data_margin * activity.answers_per_row * design.stride * design.rate_divisor, 1.0)};
        const gating::GatingSettings priced =
            energy::with_hardware({}, model.input, data_.summary.name, setup_.energy);
        const std::vector<double>& prices = priced.sensor_prices;
        const double start_rows =
            std::ceil(priced.start_up_seconds * setup_.energy.rate(model.input.row_seconds));
        usage.still_share =
            design.rests && priced.wake_on_motion ? activity.still_share / new_data_margin : 0;
        const double awake =
            std::min((design.window + start_rows) / design.stride, 1.0) * (1 - usage.still_share);
        usage.sensor_duty = {
            std::vector(prices.size(), std::min(new_data_margin * design.sensor_duty, awake))};
        if (!prices.empty()) {
            usage.sensor_duty[0][std::ranges::min_element(prices) - prices.begin()] =
                awake + usage.still_share;
        }
    }
    return energy::estimate(model, usage, data_.summary.name, setup_.energy);
}

BoardActivity DesignSpace::activity_of(const Design& design, const gating::GatingRun& run) const {
    const gating::Usage usage = energy::usage_of(run);
    return {std::ranges::max(usage.transmit_rates) / (design.stride * design.rate_divisor),
            design.rests ? usage.still_share : BoardActivity().still_share};
}

std::optional<Design> DesignSpace::afford(Design design, const BoardActivity& activity) const {
    if (design.stride > limits::window_length) {
        return std::nullopt;
    }
    design.saving = design.sensor_duty = 1;
    const gating::GatedModel model = model_of(design);
    const bool board = is_board(design);
    const bool can_save = board ? model.input.devices.front().sensors().size() > 1 &&
                                      setup_.gating.sensing != gating::Sensing::always
                                : design.method != Method::base && design.method != Method::open;
    const auto spending = [&](double share) {
        const double steps = design.method == Method::timer ? 1 : 10; // A period is whole.
        (board ? design.sensor_duty : design.saving) = board ? share : std::ceil(steps / share) / steps;
        return design;
    };
    const auto share =
        largest_share(!can_save ? 1
                      : board   ? least_duty
                                : 1 / most_saving,
                      [&](double tried) {
                          const energy::Estimate estimate = estimate_of(spending(tried), model, activity);
                          return estimate.network.life_days >= target_.amount && estimate.problems.empty();
                      });
    if (!share) {
        return std::nullopt;
    }
    // Heartbeats alone must not use up the budget.
    const gating::GatedModel spent = model_of(spending(*share));
    const bool has_room = design.method != Method::change || design.saving == 1 ||
                          spent.devices.front().memory.value().heartbeat >= 2 * design.saving;
    return has_room && within_delay_and_memory(spent) ? std::optional(design) : std::nullopt;
}

double DesignSpace::delay_seconds(const gating::GatedModel& model) const {
    int samples = 1; // A single board answers for every sample.
    for (const gating::DeviceModel& device : model.devices) {
        samples =
            model.devices.size() > 1 && device.memory ? std::max(samples, device.memory->heartbeat) : samples;
    }
    return (model.input.window_length + static_cast<double>(samples) * model.input.window_stride) /
           setup_.energy.rate(model.input.row_seconds);
}

bool DesignSpace::within_delay_and_memory(const gating::GatedModel& model) const {
    if (target_.longest_delay && delay_seconds(model) > *target_.longest_delay) {
        return false;
    }
    if (target_.chip == Target::any_chip) {
        return true;
    }
    const firmware::Target& chip = firmware::find_target(target_.chip);
    const firmware::Memory needed = firmware::device_memory(model);
    return needed.table_bytes + code_bytes <= chip.flash_limit &&
           needed.ram_bytes + stack_bytes <= chip.ram_limit &&
           (chip.table_limit == 0 || needed.table_bytes <= chip.table_limit);
}

bool DesignSpace::meets_target(const gating::GatedModel& model, const energy::Estimate& estimate) const {
    return estimate.network.life_days >= target_.amount && estimate.problems.empty() &&
           within_delay_and_memory(model);
}

Setup DesignSpace::setup_of(const Design& design) const {
    Setup setup = setup_;
    setup.gating = settings_of(design);
    const Design given = as_given();
    const bool other_rows =
        design.rate_divisor > 1 || design.window != given.window || design.stride != given.stride;
    if (!other_rows && design.parts == given.parts && design.features == given.features) {
        return setup;
    }
    setup.source = at_rate(setup.source, data_.input, 1 / (data_.input.row_seconds * design.rate_divisor));
    QJsonObject& recipe = setup.source.recipe;
    // Features that were left to Tacet might be chosen otherwise for other rows.
    if (design.window > 1) {
        recipe["window"] = design.window;
        recipe["stride"] = design.stride;
        recipe["features"] = to_json(feature_set_names(design.features));
        const auto& axes = parts_[design.parts.front()].axes;
        if (axes && !axes->empty()) {
            recipe["magnitude"] = axes->front().magnitude ? "yes" : "no";
        }
    }
    // Which groups are held out depends on their numbers of samples, and must not change with the design.
    if (other_rows && data_.summary.test_groups) {
        recipe["hold-out"] = to_json(*data_.summary.test_groups);
    }
    Recipe parsed = Recipe::from_json(recipe);
    if (design.parts != given.parts) {
        parsed.devices.clear();
        parsed.one_device = one_board_;
        for (int part = 0; part < std::ssize(parts_); ++part) {
            if (std::ranges::count(design.parts, part) > 0) {
                parsed.devices.push_back({parts_[part].name});
                std::ranges::transform(parts_[part].channels,
                                       std::back_inserter(parsed.devices.back().columns), &Channel::name);
            } else {
                setup.energy.sensor_field(parts_[part].name).store("auto");
            }
        }
        // The board is named anew, so its sensors are chosen without its name.
        if (const auto chosen = setup.energy.sensors_of(data_.input.devices.front().name);
            one_board_ && chosen && !setup.energy.sensors.empty()) {
            setup.energy.sensors = {*chosen};
        }
    }
    recipe = parsed.to_json();
    return setup;
}

Setup DesignSpace::trial_setup_of(const Design& design) const {
    Setup setup = setup_of(design);
    if (setup.gating.steps && !setup_.gating.steps) {
        *setup.gating.steps /= 4;
    }
    return setup;
}

std::string DesignSpace::describe(const Design& design) const {
    const double hz = setup_.energy.rate(data_.input.row_seconds * design.rate_divisor);
    const gating::GatingSettings settings = settings_of(design);
    std::vector<std::string> words;
    if (design.parts.size() < parts_.size()) {
        std::ranges::transform(design.parts, std::back_inserter(words),
                               [&](int part) { return parts_[part].name; });
        words = {listed(words, 4) + " only"};
    }
    words.push_back(fmt::format("{:.4g} Hz", hz));
    if (design.window > 1) {
        words.push_back(
            fmt::format("{:.3g} s of readings every {:.3g} s", design.window / hz, design.stride / hz));
        words.push_back(design.features == 0
                            ? "raw readings"
                            : fmt::format("{} kinds of feature", input_of(design).kinds().size()));
    }
    if (design.width != Width::usual) {
        words.push_back(fmt::format("{} layers", design.width == Width::narrow ? "narrow"
                                                 : design.width == Width::slim ? "slim"
                                                                               : "wide"));
    }
    if (design.rests) {
        words.emplace_back("waking on motion");
    }
    if (design.bits != setup_.gating.bits) {
        words.push_back(fmt::format("{} bits", design.bits));
    }
    if (!is_board(design)) {
        const char* method = gating::info_of(settings.method).name;
        words.push_back(design.saving > 1 ? fmt::format("{} at {:.3g}×", method, design.saving) : method);
    } else if (settings.sensor_duty) {
        words.push_back(design.sensor_duty < 1
                            ? fmt::format("dear sensors on for up to {:.2g}%", 100 * design.sensor_duty)
                        : design.stride > design.window ? "all sensors on a timer"
                                                        : "all sensors on");
    }
    return join(words, ", ");
}

} // namespace tacet
