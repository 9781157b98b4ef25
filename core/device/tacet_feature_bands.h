/* SPDX-License-Identifier: 0BSD
 * The power of a window in octave bands, highest first, from a cascade of Haar filters.
 *
 * Each stage takes its inputs in pairs. Half their difference belongs to the stage's band, and their mean
 * goes on to the next stage, so stage N covers about 1/2^(N+1) to 1/2^N of the sampling rate. An output is
 * 256 * log2 of the band's mean square, and 0 where that is under 1.
 *
 * A stage keeps two words: the first input of a pair, and its sum of squares as an 11-bit mantissa under a
 * 5-bit exponent. */
#ifndef TACET_FEATURE_BANDS_H
#define TACET_FEATURE_BANDS_H

#include "tacet_feature.h"

/* Up to 8 bands. Past the third, a band needs four differences in a window. */
static inline uint8_t tacet_bands_count(uint16_t rows) {
    uint8_t count = 0;
    while (count < 8U && rows >> (count < 3U ? count + 1U : count + 3U) != 0U) {
        ++count;
    }
    return count;
}

/* What falls below the mantissa is rounded up or down by a hash of the row, so that long sums do not stall.
 */
static inline uint16_t tacet_bands_accumulate(uint16_t sum, uint32_t square, uint16_t row) {
    uint8_t exponent = (uint8_t)(sum >> 11);
    const uint16_t hash = (uint16_t)(row * 40503U);
    const uint32_t dither = exponent > 16U ? (uint32_t)hash << (exponent - 16U)
                                           : tacet_shift_down(hash, (uint8_t)(16U - exponent));
    uint32_t mantissa = (sum & 0x7FFU) + tacet_shift_down(square + dither, exponent);
    for (; mantissa > 0x7FFU; mantissa >>= 1) {
        if (++exponent > 31U) {
            return 0xFFFFU;
        }
    }
    return (uint16_t)((uint16_t)((uint16_t)exponent << 11) | (uint16_t)mantissa);
}

static inline void tacet_bands_add(const tacet_channel* channel) {
    /* Inputs are raised by 32,768, which makes them unsigned and cancels in a difference. */
    uint16_t input = (uint16_t)((uint16_t)channel->value + 0x8000U);
    uint16_t* stage = channel->state;
    for (uint16_t place = channel->row; stage != channel->state + channel->words; place >>= 1, stage += 2) {
        if ((place & 1U) == 0U) {
            stage[0] = input;
            return;
        }
        const uint16_t half = (uint16_t)((input > stage[0] ? input - stage[0] : stage[0] - input) >> 1);
        input = (uint16_t)((input > stage[0] ? stage[0] : input) + half);
        stage[1] = tacet_bands_accumulate(stage[1], (uint32_t)half * half, (uint16_t)(place >> 1));
    }
}

static inline int16_t* tacet_bands_finish(const tacet_channel* channel, int16_t* features) {
    uint16_t count = channel->rows;
    for (uint8_t word = 1; word < channel->words; word = (uint8_t)(word + 2U)) {
        const uint16_t sum = channel->state[word];
        count >>= 1;
        const int32_t power =
            sum == 0U ? 0 : (int32_t)(sum >> 11) * 512 + tacet_octaves(sum & 0x7FFU) - tacet_octaves(count);
        *features++ = (int16_t)(power > 0 ? power >> 1 : 0);
    }
    return features;
}

#endif
