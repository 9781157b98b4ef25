#include "firmware/export/boards.h"

#include "support/error.h"

#include <algorithm>

namespace tacet::firmware {

std::string Board::testing_sentence() const {
    return simulated ? "This sensor code has run against a simulated sensor, not a real one."
                     : "NOT BUILT: this sensor code was checked against its library's source, but never "
                       "compiled for the board.";
}

const std::vector<Board>& boards() {
    static const std::vector<Board> all{
        {"uno-mpu6050", "Uno with an MPU-6050", "avr", 0.03, 2048, 16.4, false, true},
        {"nano33-sense", "Nano 33 BLE Sense", "cortex-m4", 0.08, 8192, 16.384},
        {"nano33-sense-rev2", "Nano 33 BLE Sense Rev2", "cortex-m4", 0.045, 8192, 16.384, true},
        {"xiao-sense", "XIAO nRF52840 Sense", "cortex-m4", 0.08, 1 / 0.000488, 1 / 0.07},
    };
    return all;
}

const Board* find_board(const std::string& name) {
    const auto found = std::ranges::find(boards(), name, &Board::name);
    if (found == boards().end() && name != generic_board) {
        throw InputError("There is no board named \"{}\".", name);
    }
    return found == boards().end() ? nullptr : &*found;
}

} // namespace tacet::firmware
