#include "energy/operations.h"
#include "energy/runs.h"
#include "gating/model/replay.h"
#include "gating/run.h"

#include <algorithm>

namespace tacet::energy {
namespace {

using gating::GatedModel;

constexpr double rescale_operations = 40;  // Each input is standardised or compared, and each value is coded.
constexpr double memory_operations = 50;   // A value of a running mean is squashed, averaged and compared.
constexpr double cell_operations = 90;     // A value of a state cell takes two squashes.
constexpr double checksum_operations = 12; // This is for each byte.

double layer_operations(const GatedModel& model, const gating::Layer& layer, const EnergySettings& settings,
                        bool row_by_row = false) {
    return dense_operations(layer.inputs, layer.outputs, model.bits,
                            find_profile(radios(), settings.radio).eight_bit, row_by_row);
}

// A board runs the centre too.
double centre_operations(const GatedModel& model, const EnergySettings& settings) {
    double operations = rescale_operations * model.devices.front().values();
    for (int index = 0; const gating::Layer& layer : model.fusion) {
        operations += layer_operations(model, layer, settings) +
                      (model.centre_cell == index++ ? cell_operations * layer.outputs / 2 : 0);
    }
    return operations;
}

SensorSet sensors_in_replay(const GatedModel& model, int device, const gating::Usage& usage,
                            const std::string& data_title) {
    SensorSet set = sensing_of(model.input, device, data_title);
    for (int sensor = 0; !usage.sensor_duty.empty() && sensor < std::ssize(set.sensors); ++sensor) {
        const double duty = usage.sensor_duty.at(device).at(sensor);
        const bool watches = duty >= usage.still_share && !model.devices[device].switches(sensor);
        set.sensors[sensor].duty = duty - (watches ? usage.still_share : 0);
        set.sensors[sensor].starts = 0;
    }
    set.still_share = usage.still_share;
    return set;
}

// `gated` leaves the gate's own work in.
Workload device_workload(const GatedModel& model, int device, const gating::Usage& usage, bool gated,
                         const std::string& data_title, const EnergySettings& settings) {
    const gating::DeviceModel& weights = model.devices[device];
    const InputSpec& input = model.input;
    const SensorSet sensing = sensors_in_replay(model, device, usage, data_title);
    const double awake = 1 - usage.still_share;
    const double in_windows = std::min(1.0 * input.window_length / input.window_stride, 1.0);
    double operations = 0;
    for (int sensor = 0; sensor < std::ssize(sensing.sensors); ++sensor) {
        operations += std::min(sensing.sensors[sensor].duty / in_windows, awake) *
                      front_end_operations(input, device, sensor);
    }

    // These devices must compute a message in order to decide on it.
    const bool eager = weights.kind == gating::GateKind::entropy || weights.memory;
    const double compress = layer_operations(model, weights.compress, settings, !eager);
    const double each_value = weights.has_cell() ? cell_operations : weights.memory ? memory_operations : 0;
    operations +=
        awake *
        (rescale_operations * weights.inputs() + layer_operations(model, weights.hidden, settings) +
         (gated ? layer_operations(model, weights.gates, settings, true) : 0) + (eager ? compress : 0) +
         each_value * weights.values() + (model.sends_answers() ? centre_operations(model, settings) : 0));

    const double rate = usage.transmit_rates.at(device);
    const double bytes = model.device_cost(device).message_bytes;
    const double coding = 2 * rescale_operations * weights.values();
    if (model.sends_answers()) {
        operations += awake * coding;
    }
    return {.name = input.devices[device].name,
            .sensing = {sensing},
            .operations = operations,
            .message_operations = rate * ((eager ? 0 : compress) + (model.sends_answers() ? 0 : coding) +
                                          checksum_operations * bytes),
            .wake_ups = rate,
            .sent = {{rate, bytes}}};
}

// A device that the model does without has no message of its own, so it is given the heaviest one's work,
// with its own sensors.
Network always_transmitting(const GatedModel& model, const std::string& data_title,
                            const EnergySettings& settings) {
    Network network{static_cast<double>(model.input.window_stride), {}, model.input.row_seconds};
    const gating::Usage usage{std::vector<double>(model.devices.size(), 1)};
    const auto heaviest = static_cast<int>(
        std::ranges::max_element(model.devices, {}, &gating::DeviceModel::values) - model.devices.begin());
    for (int device = 0; device < std::ssize(model.devices); ++device) {
        const bool unused = model.devices[device].kind == gating::GateKind::never;
        Workload& work = network.devices.emplace_back(
            device_workload(model, unused ? heaviest : device, usage, false, data_title, settings));
        if (unused) {
            work.sensing = {sensing_of(model.input, device, data_title)};
            work.name = model.input.devices[device].name;
        }
    }
    return network;
}

} // namespace

gating::Usage usage_of(const gating::GatingRun& run) {
    return {run.transmit_rates, run.sensor_duty.value_or(std::vector<std::vector<double>>()),
            run.still_share.value_or(0)};
}

Network gated_network(const GatedModel& model, const gating::Usage& usage, const std::string& data_title,
                      const EnergySettings& settings) {
    Network network{static_cast<double>(model.input.window_stride), {}, model.input.row_seconds};
    for (int device = 0; device < std::ssize(model.devices); ++device) {
        network.devices.push_back(model.devices[device].kind == gating::GateKind::never
                                      ? Workload{model.input.devices[device].name}
                                      : device_workload(model, device, usage, true, data_title, settings));
    }
    return network;
}

Network gated_network(const GatedModel& model, const std::vector<double>& transmit_rates,
                      const EnergySettings& settings) {
    return gated_network(model, gating::Usage{transmit_rates}, {}, settings);
}

Estimate estimate(const GatedModel& model, const gating::Usage& usage, const std::string& data_title,
                  const EnergySettings& settings) {
    Estimate result = estimate(gated_network(model, usage, data_title, settings),
                               always_transmitting(model, data_title, settings), settings);
    if (model.sends_answers()) {
        result.baseline = settings.has_radio() ? "always sensing and transmitting" : "always sensing";
    } else if (!settings.has_radio() && model.devices.size() == 1) {
        result.problems.emplace_back(
            "This model leaves its answer to a centre, so its device needs a radio.");
    }
    return result;
}

Estimate estimate(const gating::GatingRun& run, const EnergySettings& settings) {
    return estimate(run.model, usage_of(run), run.data.name, settings);
}

} // namespace tacet::energy
