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
inline double dense_operations(int inputs, int outputs, int bits, bool eight_bit) {
    if (eight_bit) {
        constexpr double cycles_per_operation = 9.5;
        const double product = bits == 2                ? 29
                               : bits == 4 || bits == 8 ? 34
                               : bits < 8 || bits == 16 ? 76
                                                        : 240;
        return outputs * (inputs * product + 420) / cycles_per_operation;
    }
    const double product = bits == 8 ? 1.63 : bits == 16 ? 1.4 : bits == 2 || bits == 4 ? 2.9 : 9.7;
    const int odd = inputs % 4; // The kernels take four inputs at a time.
    return outputs * ((inputs - odd) * product + 38 + (odd > 0 ? 6 * odd + 25 : 0));
}

} // namespace tacet::energy
