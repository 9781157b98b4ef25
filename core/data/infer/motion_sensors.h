// What the names of columns say of sensors: their kinds, their axes and their units.
#pragma once

#include "data/infer/roles.h"
#include "data/samples/input_spec.h"

#include <string>
#include <vector>

namespace tacet {

// A device that nothing else names is called this.
inline constexpr const char* lone_device_name = "board";

// For devices that were guessed. An accelerometer and a gyroscope of one wearer, such as "acc" and "gyro" or
// "LeftAcc" and "LeftGyro", become one device, with any magnetometer of that wearer.
std::vector<DeviceColumns> unite_motion_sensors(std::vector<DeviceColumns> devices, const Recipe& recipe);

// The sensors of one device, and the channels that are three axes of one of them.
struct DeviceSensors {
    std::vector<SensorInput> sensors; // It is empty if there is only one.
    std::vector<std::vector<int>> axes;
};

// Gives an entry for each device of `roles`, after making one of them all if the recipe says so.
std::vector<DeviceSensors> find_sensors(const Sheet& sheet, const Recipe& recipe, Roles& roles);

// For each column, the unit that the recipe, the file or its name gives, or nothing.
std::vector<std::string> find_units(const Sheet& sheet, const Recipe& recipe);

} // namespace tacet
