// What sensors draw: the profiles in resources/hardware/sensors.json, and which of them give a device's
// readings.
#pragma once

#include "data/samples/input_spec.h"
#include "energy/settings.h"

#include <optional>
#include <string>
#include <vector>

namespace tacet::energy {

// What the names of some columns say that they measure.
enum class Quantity {
    acceleration,
    rotation,
    axes, // They are called x, y and z, so they may be either of the above.
    environment,
    gas,
    unknown,
};

struct SensorMode {
    struct Current {
        double hz = 0;
        double microamperes = 0;

        void members(auto&& visit) {
            visit("hz", hz);
            visit("ua", microamperes);
        }
    };

    std::vector<Current> currents;      // They are those without a gyroscope, in ascending order of rate.
    std::optional<double> gyroscope_ua; // The whole chip draws this while its gyroscope runs.

    // The current is linear between the listed rates, and level outside them.
    double microamperes(double hz) const;

    void members(auto&& visit) {
        visit("currents", currents);
        visit("gyroscope_ua", gyroscope_ua);
    }
};

struct SensorProfile {
    std::string name;                  // This is what --sensor takes.
    std::string title;                 // Reports show this.
    std::vector<std::string> measures; // These are names of quantities.
    std::vector<SensorMode> modes; // They are normal, low-power and ultra-low-power, as far as it has them.
    int usual_mode = 0;
    double standby_ua = 0;            // It draws this while it is switched off.
    std::optional<double> motion_ua;  // It draws this while it only watches for motion, if it can.
    double start_ms = 0;              // It must run this long before its first good reading,
    std::optional<double> start_rows; // and for this many periods of its rate.
    std::optional<double> gyroscope_start_ms;
    int fifo_values = 0;
    std::string source;

    bool gives(Quantity quantity) const;
    int mode_number(const EnergySettings& settings) const;

    void members(auto&& visit) {
        visit("name", name);
        visit("title", title);
        visit("measures", measures);
        visit("modes", modes);
        visit("usual_mode", usual_mode);
        visit("standby_ua", standby_ua);
        visit("motion_ua", motion_ua);
        visit("start_ms", start_ms);
        visit("start_rows", start_rows);
        visit("gyroscope_start_ms", gyroscope_start_ms);
        visit("fifo_values", fifo_values);
        visit("source", source);
    }
};

const std::vector<SensorProfile>& sensor_profiles();

// The profiles of "bme280" or "bma400+bme280". Throws InputError for an unknown name.
std::vector<const SensorProfile*> find_sensors(const std::string& names);

// Columns of one device that are switched on and off together.
struct SensorUse {
    std::string name;
    std::vector<Quantity> quantities{Quantity::unknown};
    double channels = 0;
    double duty = 1;   // It is on for this share of the time,
    double starts = 0; // and also starts this often for each row, where the duty leaves that out.
};

// The sensors of one device of the data.
struct SensorSet {
    std::string device; // The settings may choose profiles for this name.
    std::vector<SensorUse> sensors;
    double still_share = 0; // For this share of the time, the device only waits for motion.
    double averaged = 1;    // It reads this many rows for each one that the model takes.
};

// With every sensor on. Quantities are guessed from the names of the columns, or else from the data's title.
SensorSet sensors_of(const DeviceInput& device, const std::string& data_title);

// A part on the board. An accelerometer and a gyroscope in one chip are one part.
struct Chip {
    const SensorProfile* profile = nullptr;
    bool guessed = false;
    std::vector<int> sensors;     // It gives these entries of its SensorSet without a gyroscope,
    std::optional<int> gyroscope; // and this one with it.

    double start_seconds(int sensor, double hz) const; // It is 0 for a sensor that it does not give.
};

std::vector<Chip> chips_of(const SensorSet& set, const EnergySettings& settings);

// The share of the time for which a sensor is on, with its start-ups.
double duty_of(const SensorSet& set, int sensor, double hz, const std::vector<Chip>& chips);

// The mean current of all the set's chips.
double sensor_microamperes(const SensorSet& set, double hz, const EnergySettings& settings);

} // namespace tacet::energy
