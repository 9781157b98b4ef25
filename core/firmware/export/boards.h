// The boards for which an export can write the sensor's code.
#pragma once

#include <string>
#include <vector>

namespace tacet::firmware {

struct Board {
    std::string name; // --board takes this, and it names the driver in resources/firmware/templates/sketches.
    std::string title;        // The dialog and the sketch show this.
    std::string target;       // `verify` has the board's processor under this name.
    double start_seconds = 0; // Its gyroscope takes this long to give readings.
    double counts_a_g = 0;    // The driver gives readings in these counts.
    double counts_a_degree_a_second = 0;
    bool detects_motion = false; // It has the further driver NAME-motion.ino.
    bool simulated = false;      // The tests build and run its sketch.

    std::string testing_sentence() const;
};

inline constexpr const char* generic_board = "generic";

const std::vector<Board>& boards();

// It is null for the generic board. Throws InputError for any other name that boards() lacks.
const Board* find_board(const std::string& name);

} // namespace tacet::firmware
