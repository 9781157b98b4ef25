#include "gating/model/descriptors.h"

#include <algorithm>
#include <array>

namespace tacet::gating {

namespace {

static_assert(unknown_class == TACET_CENTRE_UNKNOWN);
static_assert(static_cast<int>(SensingRule::never) == TACET_SENSING_NEVER &&
              static_cast<int>(SensingRule::doubt) == TACET_SENSING_DOUBT &&
              static_cast<int>(SensingRule::timer) == TACET_SENSING_TIMER);

std::uint16_t checksum_seed(int id, int device) {
    const std::array<std::uint8_t, 2> number = {static_cast<std::uint8_t>(device >> 8),
                                                static_cast<std::uint8_t>(device)};
    return tacet_crc16(static_cast<std::uint16_t>(id), number.data(), number.size());
}

// The device code takes NULL for a table that is left out.
auto data_or_null(const auto& table) {
    return table.empty() ? nullptr : table.data();
}

} // namespace

tacet_dense Layer::descriptor(int bits) const {
    return {weights.data(), scales.data(), static_cast<std::uint16_t>(inputs),
            static_cast<std::uint16_t>(outputs), static_cast<std::uint8_t>(bits)};
}

tacet_memory Memory::descriptor() const {
    return {data_or_null(rates), weights.data(), static_cast<std::uint32_t>(threshold),
            static_cast<std::uint16_t>(heartbeat), static_cast<std::uint16_t>(first_wait)};
}

tacet_gate GatedModel::device_descriptor(int device) const {
    const DeviceModel& model = devices[device];
    return {.standardise = model.standardise.data(),
            .cut_features = model.steps ? model.steps->features.data() : nullptr,
            .cuts = model.steps ? model.steps->cuts.data() : nullptr,
            .switched = nullptr,
            .encode = model.encode.data(),
            .hidden = model.hidden.descriptor(bits),
            .gates = model.gates.descriptor(bits),
            .compress = model.compress.descriptor(bits),
            .features = static_cast<std::uint16_t>(input.feature_count(device)),
            .inputs = static_cast<std::uint16_t>(model.inputs()),
            .flags = static_cast<std::uint16_t>(model.flags()),
            .values = static_cast<std::uint16_t>(model.values()),
            .checksum_seed = checksum_seed(id, device),
            .threshold = static_cast<std::int16_t>(model.threshold),
            .kind = static_cast<std::uint8_t>(model.kind),
            .bits = static_cast<std::uint8_t>(bits)};
}

DeviceDescriptor::DeviceDescriptor(const GatedModel& model, int index)
    : gate(model.device_descriptor(index)) {
    const DeviceModel& tables = model.devices[index];
    if (tables.flags() > 0) {
        const std::vector<FeatureInfo> features = model.input.feature_info();
        for (int input = 0; input < tables.inputs() - tables.flags(); ++input) {
            const int feature = tables.steps ? tables.steps->features[input] : input;
            switched_inputs.push_back(tables.switches(features[feature].sensor) ? 1 : 0);
        }
        gate.switched = switched_inputs.data();
    }
    device.gate = &gate;
    if (tables.memory) {
        memory = tables.memory->descriptor();
        device.memory = &memory;
    }
    if (tables.health) {
        health = {.checks = tables.health->checks.data(),
                  .count = static_cast<std::uint16_t>(tables.health->checks.size() / TACET_HEALTH_WORDS),
                  .unswitched = static_cast<std::uint16_t>(tables.health->unswitched),
                  .odd_samples = static_cast<std::uint8_t>(tables.health->odd_samples),
                  .together = static_cast<std::uint8_t>(tables.health->together)};
        device.health = &health;
    }
    const SensingPlan plan = model.sensing.value_or(SensingPlan());
    if (plan.calm_samples > 0) {
        const std::vector<int> channels = model.motion_channels();
        axes.assign(channels.begin(), channels.end());
    }
    rows = {.roles = tables.health ? data_or_null(tables.health->roles) : nullptr,
            .axes = data_or_null(axes),
            .channels = static_cast<std::uint16_t>(model.input.devices[index].channels.size()),
            .length = static_cast<std::uint16_t>(model.input.window_length),
            .stride = static_cast<std::uint16_t>(model.input.window_stride),
            .start_up = static_cast<std::uint16_t>(plan.start_up_rows)};
}

CentreDescriptor::CentreDescriptor(const GatedModel& model) {
    for (const DeviceModel& device : model.devices) {
        const auto values = static_cast<std::uint16_t>(device.values());
        links.push_back(
            {device.decode.data(), fusion.values, values, checksum_seed(model.id, fusion.devices)});
        fusion.values += values;
        fusion.summed = model.summed ? std::max(fusion.summed, values) : 0;
        ++fusion.devices;
    }
    int widest = model.summed ? std::max(fusion.summed + fusion.devices, model.fusion.front().inputs) : 0;
    for (const Layer& layer : model.fusion) {
        widest = std::max(widest, layers.empty() ? 0 : layer.inputs);
        layers.push_back(layer.descriptor(model.bits));
    }
    if (model.centre_cell) {
        const int outputs = model.fusion[*model.centre_cell].outputs;
        widest = std::max(widest, outputs);
        fusion.cell = static_cast<std::uint8_t>(*model.centre_cell);
        fusion.cell_size = static_cast<std::uint16_t>(outputs / 2);
    }
    fusion.links = links.data();
    fusion.layers = layers.data();
    fusion.widest = static_cast<std::uint16_t>(widest);
    fusion.presence = static_cast<std::int16_t>(model.presence);
    fusion.layer_count = static_cast<std::uint8_t>(layers.size());
    fusion.bits = static_cast<std::uint8_t>(model.bits);

    const bool refuses = model.decision && model.decision->novelty;
    alarms = model.decision ? model.decision->alarm_descriptors() : alarms;
    novelty = refuses ? model.decision->novelty->descriptor() : novelty;
    centre = {.fusion = &fusion,
              .alarms = data_or_null(alarms),
              .novelty = refuses && !model.sends_answers() ? &novelty : nullptr,
              .expiry = static_cast<std::uint16_t>(model.expiry()),
              .alarm_count = static_cast<std::uint8_t>(alarms.size())};
    receiver = {.checksum_seed = links.front().checksum_seed,
                .classes = static_cast<std::uint16_t>(model.classes.size()),
                .expiry = centre.expiry,
                .alarm_count = centre.alarm_count};
}

tacet_sensing sensing_descriptor(const GatedModel& model) {
    const SensingPlan plan = model.sensing.value_or(SensingPlan());
    return {.motion = static_cast<std::uint32_t>(plan.motion),
            .calm = static_cast<std::uint16_t>(plan.calm_samples),
            .level = static_cast<std::uint16_t>(plan.level),
            .rule = static_cast<std::uint8_t>(plan.rule),
            .ahead = static_cast<std::uint8_t>(
                std::min(samples_ahead(model.input, plan.start_up_rows), TACET_SENSING_MOST_AHEAD))};
}

tacet_board board_descriptor(const GatedModel& model, const DeviceDescriptor& device,
                             const CentreDescriptor& centre) {
    return {.device = &device.device,
            .centre = &centre.centre,
            .novelty = model.decision && model.decision->novelty ? &centre.novelty : nullptr,
            .sensing = sensing_descriptor(model)};
}

int kept_count(const DeviceModel& device) {
    const int checks =
        device.health ? static_cast<int>(device.health->checks.size() / TACET_HEALTH_WORDS) : 0;
    return 2 * ((device.memory ? device.values() : 0) + checks);
}

int samples_ahead(const InputSpec& input, int start_up_rows) {
    return (input.window_length + start_up_rows - 1) / input.window_stride + 1;
}

} // namespace tacet::gating
