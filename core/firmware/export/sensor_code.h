// Ties a device's columns to a board's accelerometer and gyroscope, and converts its counts to their units.
#pragma once

#include "firmware/export/boards.h"
#include "firmware/export/c_text.h"

#include <string>
#include <vector>

namespace tacet {
struct DeviceInput;
}

namespace tacet::firmware {

class Package;

struct SensorCode {
    std::string text; // It defines switch_sensors() and read_sensors().
    std::vector<double>
        readings_a_g; // Each channel has an entry, which is 0 unless the accelerometer gives it.
};

// The sketch reads `hertz` times a second, and `fields` has its program's name and NAME. Throws InputError if
// the board has none of the device's columns, or if a unit cannot be told.
SensorCode sensor_code(Package& package, const Board& board, const DeviceInput& device, double hertz,
                       c::Fields fields);

} // namespace tacet::firmware
