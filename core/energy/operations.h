// The work of the device code, in Cortex-M4 instructions. The constants are fitted to the counts of `verify`,
// and tests/firmware holds the estimates to those counts.
#pragma once

#include "data/samples/input_spec.h"

namespace tacet::energy {

// To turn one window of a sensor's readings into features. A sensor of -1 stands for all of the device's.
inline double front_end_operations(const InputSpec& input, int device, int sensor = -1) {
    const FeatureCost cost = input.cost(device, sensor);
    return cost.row * input.window_length + cost.finish;
}

// An 8-bit processor is far slower at products than at other work. So its layers are counted in its own
// cycles, and then given as the operations that take as long.
inline double dense_operations(int inputs, int outputs, int bits, bool eight_bit, bool row_by_row) {
    if (eight_bit) {
        constexpr double cycles_per_operation = 9.5;
        const double product = bits == 2                ? 29
                               : bits == 4 || bits == 8 ? 34
                               : bits < 8 || bits == 16 ? 76
                                                        : 240;
        return outputs * (inputs * product + 420) / cycles_per_operation;
    }
    // The Cortex-M4's kernels take four rows at a time, and whole words of each. Plain C takes the rest.
    const bool divides = 16 % bits == 0;
    const int taken = row_by_row || outputs < 4 ? 0
                      : divides                 ? inputs - inputs % (32 / bits)
                      : inputs < 16             ? 0
                                                : (inputs - 8) / 8 * 8;
    const double quick = bits == 8 ? 1.63 : bits == 16 ? 1.4 : divides ? 2.9 : 9.7;
    const double plain = divides ? 7 : bits < 8 ? 15 : 21;
    return outputs * (taken * quick + (inputs - taken) * plain + 38 + (taken < inputs ? 25 : 0));
}

} // namespace tacet::energy
