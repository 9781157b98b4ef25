// Why a model is safe to run: its tables have the sizes that the device code reads, and no sum can overflow.
#include "gating/model/descriptors.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tacet::gating {

namespace {

void require(bool condition, const char* what) {
    if (!condition) {
        throw InputError("the gated model is damaged: {}", what);
    }
}

void check_scales(const Scales& scales, int count) {
    require(count <= most_units && scales.size() == std::size_t{TACET_DENSE_SCALE_WORDS} * count,
            "a table of scales has the wrong length");
    for (std::size_t word = 1; word < scales.size(); word += TACET_DENSE_SCALE_WORDS) {
        const int shift = scales[word] & 255;
        require(scales[word] >= 0 && scales[word] / 256 <= 32767 && shift >= 1 && shift <= 46,
                "a scale is out of range");
    }
}

void check_layer(const Layer& layer, std::int64_t inputs, int bits) {
    require(layer.outputs >= 0 && inputs <= most_units && layer.inputs == (layer.outputs > 0 ? inputs : 0),
            "a layer does not fit its inputs");
    check_scales(layer.scales, layer.outputs);
    require(layer.weights.size() == layer.outputs * tacet_dense_packed_bytes(layer.inputs, bits),
            "a table of weights has the wrong length");
}

void check_memory(const Memory& memory, const DeviceModel& device) {
    require(device.kind == GateKind::always && device.compress.outputs > 0 &&
                device.values() <= TACET_MEMORY_MOST_VALUES &&
                std::ssize(memory.weights) == device.values() &&
                (memory.rates.empty() || memory.weights.size() == memory.rates.size()),
            "a device's memory does not fit its message");
    require(std::ranges::all_of(memory.rates,
                                [](int rate) { return rate >= 1 && rate <= TACET_MEMORY_RATE_ONE; }) &&
                std::ranges::min(memory.weights) >= 0 && memory.threshold >= 0 && memory.first_wait >= 1 &&
                memory.first_wait <= memory.heartbeat && memory.heartbeat <= most_heartbeat,
            "a device's memory is out of range");
}

void check_health(const Health& health, int features, std::size_t channels) {
    const auto count = static_cast<std::int64_t>(health.checks.size() / TACET_HEALTH_WORDS);
    require(health.checks.size() % TACET_HEALTH_WORDS == 0 && count <= 4096 && health.unswitched >= 0 &&
                health.unswitched <= count && health.odd_samples >= 1 && health.odd_samples <= 60 &&
                (health.roles.empty() || health.roles.size() == channels),
            "the checks of a device's sensors are out of range");
    for (std::size_t word = 0; word < health.checks.size(); word += TACET_HEALTH_WORDS) {
        require(static_cast<std::uint16_t>(health.checks[word + TACET_HEALTH_FEATURE]) < features,
                "a check of a device's sensors has no feature");
    }
}

void check_sensing(const GatedModel& model, const SensingPlan& plan) {
    require(plan.rule >= SensingRule::always && plan.rule <= SensingRule::timer && plan.level >= 0 &&
                plan.level <= TACET_GATE_CERTAIN && std::in_range<std::uint16_t>(plan.start_up_rows) &&
                std::in_range<std::uint16_t>(plan.calm_samples) && plan.motion >= 0,
            "the plan of the sensors is out of range");
    const bool switches = model.devices.front().flags() > 0;
    const bool plans = plan.rule == SensingRule::doubt || plan.rule == SensingRule::timer;
    require((switches || plan.rule == SensingRule::always) &&
                (!plans || samples_ahead(model.input, plan.start_up_rows) <= TACET_SENSING_MOST_AHEAD) &&
                (plan.calm_samples == 0 ||
                 (!model.motion_channels().empty() && !(switches && plan.rule == SensingRule::always))),
            "the plan of the sensors does not fit the device");
}

void check_device(const DeviceModel& device, int features, int bits) {
    require(device.kind >= GateKind::step && device.kind <= GateKind::never, "unknown kind of gate");
    require(features <= most_units, "a device has too many features");
    require(std::in_range<std::int16_t>(device.threshold), "a threshold is out of range");
    const bool used = device.kind != GateKind::never;
    check_scales(device.standardise, used && !device.steps ? features : 0);
    require(!device.steps ||
                (device.steps->features.size() == device.steps->cuts.size() &&
                 (!used || !device.steps->cuts.empty()) &&
                 std::ranges::all_of(device.steps->features, [&](int at) { return at < features; })),
            "the thresholds do not fit the features");
    const std::int64_t inputs = device.inputs();
    check_layer(device.hidden, inputs, bits);
    check_layer(device.gates, inputs + device.hidden.outputs, bits);
    check_layer(device.compress, inputs + device.hidden.outputs + (device.has_cell() ? device.values() : 0),
                bits);
    check_scales(device.encode, device.values());
    check_scales(device.decode, device.values());

    const int gates = device.gates.outputs;
    require(device.kind <= GateKind::sigmoid ? gates >= 1 && gates <= TACET_GATE_MOST_GATES : gates == 0,
            "a device has the wrong number of gates");
    const bool sends_features = used && device.compress.outputs == 0 && device.kind != GateKind::entropy;
    require(used == (device.values() > 0) &&
                (sends_features ? device.values() == inputs
                                : device.compress.outputs ==
                                      (device.has_cell() ? 2 : std::max(gates, 1)) * device.values()),
            "a message has the wrong length");
    if (device.memory) {
        check_memory(*device.memory, device);
    }
}

struct Interval {
    std::int64_t low = 0;
    std::int64_t high = 0;
};

constexpr Interval activation = {-TACET_DENSE_LIMIT - 1, TACET_DENSE_LIMIT};
constexpr Interval any_int16 = {-32768, 32767};

class RangeProof {
public:
    explicit RangeProof(int bits) : bits_(bits) {}

    // Every input's interval holds zero, so each partial sum lies within the interval of the whole sum.
    void layer(const Layer& layer) {
        for (int output = 0; output < layer.outputs; ++output) {
            Interval sum;
            for (const int weight : layer.row(output, bits_)) {
                sum.low += std::min(weight * activation.low, weight * activation.high);
                sum.high += std::max(weight * activation.low, weight * activation.high);
            }
            offset(sum, layer.scales[std::size_t{TACET_DENSE_SCALE_WORDS} * output]);
        }
    }

    void scales(const Scales& scales, Interval value) {
        for (std::size_t word = 0; word < scales.size(); word += TACET_DENSE_SCALE_WORDS) {
            offset(value, scales[word]);
        }
    }

    std::int64_t greatest() const { return greatest_; }

private:
    void offset(Interval value, std::int64_t by) {
        greatest_ = std::max({greatest_, -value.low, value.high, -(value.low + by), value.high + by});
    }

    int bits_;
    std::int64_t greatest_ = 0;
};

} // namespace

std::int64_t GatedModel::prove_ranges() const {
    RangeProof proof(bits);
    for (const DeviceModel& device : devices) {
        proof.scales(device.standardise, any_int16);
        proof.layer(device.hidden);
        proof.layer(device.gates);
        proof.layer(device.compress);
        const std::int64_t mixed =
            std::int64_t{std::max(device.gates.outputs, 1)} * TACET_GATE_CERTAIN * 32768;
        proof.scales(device.encode, {-mixed, mixed});
        proof.scales(device.decode, any_int16);
    }
    for (const Layer& layer : fusion) {
        proof.layer(layer);
    }
    require(proof.greatest() <= std::numeric_limits<std::int32_t>::max(), "an accumulator could overflow");
    return proof.greatest();
}

void GatedModel::check() const {
    require(bits >= 2 && bits <= 16, "the bit width is out of range");
    require(std::in_range<std::uint16_t>(id), "the identifier is out of range");
    require(presence >= 1 && presence <= TACET_DENSE_LIMIT, "the presence flag is out of range");
    require(!devices.empty() && devices.size() == input.devices.size(), "the devices do not match the input");
    std::int64_t values = 0;
    int longest = 0;
    const bool with_memory = remembers();
    for (int device = 0; device < std::ssize(devices); ++device) {
        const DeviceModel& tables = devices[device];
        check_device(tables, input.feature_count(device), bits);
        require(tables.memory.has_value() == (with_memory && tables.kind != GateKind::never),
                "only some devices have memory");
        if (tables.health) {
            check_health(*tables.health, input.feature_count(device), input.devices[device].channels.size());
        }
        if (tables.flags() > 0) {
            require(sends_answers() && std::ranges::min(*tables.switched) >= 0 &&
                        std::ranges::max(*tables.switched) < std::ssize(input.devices[device].sensors()),
                    "the switched sensors are not those of a board");
        }
        values += devices[device].values();
        longest = std::max(longest, devices[device].values());
    }
    require(values > 0 && values + std::ssize(devices) <= most_units, "the messages are too long or absent");
    for (const DeviceModel& device : devices) {
        require(!summed || device.values() == 0 || device.values() == longest,
                "summed messages differ in length");
    }

    require(!fusion.empty() && fusion.size() <= 255, "the centre has the wrong number of layers");
    require(!centre_cell || (*centre_cell >= 0 && *centre_cell + 1 < std::ssize(fusion) &&
                             fusion[*centre_cell].outputs % 2 == 0),
            "the centre's cell is not among its layers");
    std::int64_t inputs = summed ? longest : values;
    inputs += fusion.front().inputs == inputs && centre_cell != 0 ? 0 : std::ssize(devices);
    for (int index = 0; const Layer& layer : fusion) {
        const int state = index++ == centre_cell ? layer.outputs / 2 : 0;
        require(layer.outputs > 0, "a layer of the centre is empty");
        check_layer(layer, inputs + state, bits);
        inputs = layer.outputs - state;
    }
    require(inputs == std::ssize(classes), "the scores do not match the classes");
    if (decision) {
        decision->check_for(static_cast<int>(inputs),
                            sends_answers() ? input.feature_count() : static_cast<int>(values));
    }
    require(!sends_answers() || inputs < most_units, "a board has too many classes");
    check_sensing(*this, sensing.value_or(SensingPlan()));
    for (const SensingPoint& point : sensing_choices.value_or(std::vector<SensingPoint>())) {
        check_sensing(*this, point.plan);
        require(point.sensor_duty.size() == input.devices.front().sensors().size(), "a duty has no sensor");
    }
    prove_ranges();
}

} // namespace tacet::gating
