// Tells training what sensing, computing and messages cost on the chosen hardware.
#include "data/samples/dataset.h"
#include "energy/operations.h"
#include "energy/runs.h"
#include "gating/model/model.h"
#include "gating/settings.h"
#include "gating/training.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tacet::energy {
namespace {

constexpr double answer_bytes = 6; // Prices are in messages of about this size, whatever the model.

// A board that sends nothing is priced as if it had the default radio, so that lambda keeps its scale.
double answer_joules(const EnergySettings& energy) {
    const double own = energy.has_radio() ? message_joules(answer_bytes, energy.hardware()) : 0;
    return own > 0 ? own : message_joules(answer_bytes, EnergySettings().hardware());
}

} // namespace

gating::GatingSettings with_hardware(gating::GatingSettings settings, const InputSpec& input,
                                     const std::string& data_title, const EnergySettings& energy) {
    settings.sensor_prices.clear();
    settings.start_up_seconds = 0;
    settings.wake_on_motion = false;
    const bool lone = input.devices.size() == 1 && input.has_clock();
    if (!lone && input.window_stride <= input.window_length) {
        return settings;
    }
    const double hz = energy.rate(input.row_seconds);
    for (const DeviceInput& device : input.devices) {
        const SensorSet set = sensors_of(device, data_title);
        for (const Chip& chip : chips_of(set, energy)) {
            for (int sensor = 0; sensor < std::ssize(set.sensors); ++sensor) {
                settings.start_up_seconds =
                    std::max(settings.start_up_seconds, chip.start_seconds(sensor, hz));
            }
        }
    }
    if (!lone) {
        return settings;
    }

    // The joules of one sample for which only these two sensors run. With neither, the board waits for
    // motion.
    const SensorSet all = sensing_of(input, 0, data_title);
    const Hardware hardware = energy.hardware();
    const int count = static_cast<int>(all.sensors.size());
    const auto joules = [&](int first, int second) {
        Workload work{.sensing = {all}};
        for (int sensor = 0; sensor < count; ++sensor) {
            if (sensor == first || sensor == second) {
                work.operations += front_end_operations(input, 0, sensor);
            } else {
                work.sensing[0].sensors[sensor].duty = work.sensing[0].sensors[sensor].starts = 0;
            }
        }
        work.sensing[0].still_share = first < 0 ? 1 : 0;
        return joules_of(work, input.window_stride / hz, hz, energy, hardware);
    };
    int cheapest = 0;
    for (int sensor = 1; sensor < count; ++sensor) {
        cheapest = joules(sensor, sensor) < joules(cheapest, cheapest) ? sensor : cheapest;
    }
    const double watching = joules(cheapest, cheapest);
    const double message = answer_joules(energy);
    for (int sensor = 0; sensor < count; ++sensor) {
        const double more =
            sensor == cheapest ? watching - joules(-1, -1) : joules(cheapest, sensor) - watching;
        settings.sensor_prices.push_back(std::max(more, 0.0) / message);
    }
    // Training knows the watching sensor by its lowest price.
    for (int sensor = 0; sensor < count; ++sensor) {
        if (sensor != cheapest) {
            settings.sensor_prices[cheapest] =
                std::min(settings.sensor_prices[cheapest], 0.99 * settings.sensor_prices[sensor]);
        }
    }
    const std::vector<Quantity>& measured = all.sensors[cheapest].quantities;
    const bool feels_motion =
        std::ranges::count(measured, Quantity::acceleration) + std::ranges::count(measured, Quantity::axes) >
        0;
    settings.wake_on_motion =
        feels_motion && settings.sensor_prices[cheapest] > 0 &&
        std::ranges::any_of(chips_of(all, energy), [&](const Chip& chip) {
            return chip.profile->motion_ua &&
                   (chip.gyroscope == cheapest || std::ranges::count(chip.sensors, cheapest) > 0);
        });
    return settings;
}

gating::GatingSettings with_hardware(gating::GatingSettings settings, const Dataset& data,
                                     const EnergySettings& energy) {
    settings = with_hardware(std::move(settings), data.input, data.summary.name, energy);
    // A board can switch a sensor on only once it has worked out that it needs it.
    if (settings.sensor_prices.size() > 1) {
        const gating::GatedModel model = gating::untrained_model(data.input, data.classes, settings);
        const Hardware hardware = energy.hardware();
        const double operations = gated_network(model, std::vector{1.0}, energy).devices.front().operations -
                                  data.input.cost(0).row * (data.input.window_length - 1);
        settings.start_up_seconds +=
            operations * hardware.cycles_per_operation / (1e6 * hardware.processor_mhz);
    }
    return settings;
}

std::vector<int> message_prices(const gating::GatedModel& model, const EnergySettings& energy) {
    const Hardware hardware = energy.hardware();
    std::vector<double> joules(model.devices.size());
    for (int device = 0; device < std::ssize(joules); ++device) {
        joules[device] = message_joules(model.device_cost(device).message_bytes, hardware);
    }
    const auto [cheapest, dearest] = std::ranges::minmax(joules);
    std::vector<int> prices;
    for (std::size_t device = 0; cheapest < dearest && device < joules.size(); ++device) {
        prices.push_back(std::max(1, static_cast<int>(std::lround(100 * joules[device] / dearest))));
    }
    return prices;
}

} // namespace tacet::energy
