/* SPDX-License-Identifier: 0BSD
 * The magnitude of a three-axis sensor, which stays the same however the sensor is turned. */
#ifndef TACET_FEATURE_MAGNITUDE_H
#define TACET_FEATURE_MAGNITUDE_H

#include "tacet_input.h"

/* `axes` is TACET_FLASH, and gives the places of three readings. The result is in their unit: rounded to
 * nearest if all are within +-32767, and otherwise good to 14 bits and saturated. It is missing if any of
 * them is. */
static inline int32_t tacet_magnitude(const int16_t* axes, const int32_t* readings) {
    uint32_t sizes[3];
    uint32_t any = 0;
    uint32_t square = 0;
    uint8_t shift = 0;
    for (uint8_t axis = 0; axis < 3U; ++axis) {
        const int32_t reading = readings[tacet_flash_i16(axes + axis)];
        if (reading == TACET_MISSING) {
            return TACET_MISSING;
        }
        sizes[axis] = (uint32_t)(reading < 0 ? -reading : reading);
        any |= sizes[axis];
    }
    for (; any > TACET_INPUT_MAX; any >>= 1) {
        ++shift;
    }
    for (uint8_t axis = 0; axis < 3U; ++axis) {
        const uint16_t size = (uint16_t)(sizes[axis] >> shift);
        square += (uint32_t)size * size;
    }
    const uint32_t root = tacet_root(square) << shift;
    return root >> 31 ? 2147483647L : (int32_t)root;
}

#endif
