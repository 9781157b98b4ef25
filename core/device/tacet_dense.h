/* SPDX-License-Identifier: 0BSD
 * Integer layers of a gated network: packed weights, one rounding rule, saturation. */
#ifndef TACET_DENSE_H
#define TACET_DENSE_H

#include "tacet_dense_arm.h"
#include "tacet_dense_sums.h"

/* Activations count in 256ths and saturate at this magnitude, just under 16. */
#define TACET_DENSE_ONE 256
#define TACET_DENSE_LIMIT 4095

/* A scale is two words: an offset, then multiplier * 256 + shift (multiplier 0 to 32767, shift 1 to 46). */
#define TACET_DENSE_SCALE_WORDS 2U

/* Each row of weights starts on a byte and holds two's-complement values, least significant bit first. */
typedef struct {
    const uint8_t* weights; /* in flash */
    const int32_t* scales;  /* in flash, one for each output; its offset is the bias */
    uint16_t inputs;
    uint16_t outputs;
    uint8_t bits; /* 2 to 16 */
} tacet_dense;

static TACET_INLINE int32_t tacet_dense_floor_shift(int32_t value, uint8_t shift) {
    return value < 0 ? ~(~value >> shift) : value >> shift;
}

static TACET_INLINE int32_t tacet_dense_clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}

/* The top 32 bits of the 48-bit product. The rest cannot change a result that is shifted further. */
static TACET_INLINE int32_t tacet_dense_top_of_product(int32_t value, int16_t multiplier) {
#ifdef TACET_DENSE_ARM
    return tacet_dense_arm_top_of_product(value, multiplier);
#else
    const uint16_t low = (uint16_t)((uint32_t)(uint16_t)value * (uint16_t)multiplier >> 16);
    return (int32_t)(int16_t)((uint32_t)value >> 16) * multiplier + low;
#endif
}

/* (value + offset) * multiplier / 2^shift, rounded once, halves upwards. A result beyond 16 bits is only
 * sure to be beyond them. The caller guarantees that value + offset fits 32 bits. */
static TACET_INLINE int32_t tacet_dense_scaled(int32_t value, const int32_t* scale) {
    const uint32_t word = (uint32_t)tacet_flash_i32(scale + 1);
    const int16_t multiplier = (int16_t)(word >> 8);
    uint8_t shift = (uint8_t)word;
    value += tacet_flash_i32(scale);
    if (shift > 16U) {
        value = tacet_dense_top_of_product(value, multiplier);
        shift = (uint8_t)(shift - 17U);
    } else {
        /* With so large a gain, values beyond 16 bits are out of range already. */
        value = tacet_dense_clamp(value, -65535L, 65535L) * multiplier;
        shift = (uint8_t)(shift - 1U);
    }
#if defined(__AVR__)
    /* This chip shifts one bit at a time, but moves a byte at once. */
    if (shift >= 8U) {
        value = tacet_dense_floor_shift(value, 8U);
        shift = (uint8_t)(shift - 8U);
    }
#endif
    return tacet_dense_floor_shift(tacet_dense_floor_shift(value, shift) + 1, 1U);
}

/* Scales one or more sums, each by its own scale. */
static inline void tacet_dense_finish(const int32_t* sums, size_t count, const int32_t* scale,
                                      int16_t* outputs, int16_t low, int16_t high) {
    const int32_t* end = sums + count;
    do {
        *outputs++ = (int16_t)tacet_dense_clamp(tacet_dense_scaled(*sums, scale), low, high);
        scale += TACET_DENSE_SCALE_WORDS;
    } while (++sums != end);
}

/* Scales a value by scale number `index`, and holds it within -limit - 1 to limit. */
static inline int16_t tacet_dense_rescale(int32_t value, const int32_t* scales, uint16_t index,
                                          int16_t limit) {
    int16_t result = 0;
    tacet_dense_finish(&value, 1U, scales + (size_t)index * TACET_DENSE_SCALE_WORDS, &result,
                       (int16_t)(-limit - 1), limit);
    return result;
}

static TACET_FOLDED size_t tacet_dense_packed_bytes(uint16_t count, uint8_t bits) {
    return (size_t)(count >> 3) * bits + (size_t)(((count & 7U) * bits + 7U) >> 3);
}

/* The low `bits` of `field` as a signed number. */
static inline int16_t tacet_dense_signed(uint16_t field, uint8_t bits) {
    const uint16_t sign = (uint16_t)(1U << (bits - 1U));
    return (int16_t)((int32_t)(field & (sign - 1U)) - (int32_t)(field & sign));
}

static TACET_FOLDED int32_t tacet_dense_sum(const tacet_dense* layer, uint16_t row, const int16_t* inputs) {
    return tacet_dense_sum_row(layer->weights + row * tacet_dense_packed_bytes(layer->inputs, layer->bits),
                               inputs, layer->inputs, layer->bits);
}

/* Writes `count` outputs, from number `first` on, held within `low` to `high`. They must not overlap the
 * inputs. */
static TACET_FOLDED void tacet_dense_run(const tacet_dense* layer, uint16_t first, uint16_t count,
                                         const int16_t* inputs, int16_t* outputs, int16_t low, int16_t high) {
    const size_t stride = tacet_dense_packed_bytes(layer->inputs, layer->bits);
    size_t row = first;
    const size_t end = row + count;
#ifdef TACET_DENSE_ARM
    const size_t taken = tacet_dense_arm_taken(layer->inputs, layer->bits);
    for (; taken > 0U && row + 4U <= end; row += 4U, outputs += 4) {
        const uint8_t* at = layer->weights + row * stride;
        int32_t sums[4];
        tacet_dense_arm_sums(at, stride, inputs, inputs + taken, layer->bits, sums);
        for (size_t index = 0; taken < layer->inputs && index < 4U; ++index) {
            sums[index] += tacet_dense_sum_row(at + index * stride + taken * layer->bits / 8U, inputs + taken,
                                               layer->inputs - taken, layer->bits);
        }
        tacet_dense_finish(sums, 4U, layer->scales + row * TACET_DENSE_SCALE_WORDS, outputs, low, high);
    }
#endif
    for (; row < end; ++row) {
        const int32_t sum =
            tacet_dense_sum_row(layer->weights + row * stride, inputs, layer->inputs, layer->bits);
        tacet_dense_finish(&sum, 1U, layer->scales + row * TACET_DENSE_SCALE_WORDS, outputs++, low, high);
    }
}

/* Some outputs, within -limit - 1 to limit. Rows are quickest four at a time. */
static TACET_FOLDED void tacet_dense_rows(const tacet_dense* layer, uint16_t first, uint16_t count,
                                          const int16_t* inputs, int16_t* outputs, int16_t limit) {
    tacet_dense_run(layer, first, count, inputs, outputs, (int16_t)(-limit - 1), limit);
}

static TACET_FOLDED int16_t tacet_dense_output(const tacet_dense* layer, uint16_t row, const int16_t* inputs,
                                               int16_t limit) {
    return tacet_dense_rescale(tacet_dense_sum(layer, row, inputs), layer->scales, row, limit);
}

/* Every output, within -limit - 1 to limit. */
static TACET_FOLDED void tacet_dense_layer(const tacet_dense* layer, const int16_t* inputs, int16_t* outputs,
                                           int16_t limit) {
    tacet_dense_rows(layer, 0U, layer->outputs, inputs, outputs, limit);
}

/* A hidden layer: outputs from 0 to TACET_DENSE_LIMIT. */
static TACET_FOLDED void tacet_dense_hidden(const tacet_dense* layer, const int16_t* inputs,
                                            int16_t* outputs) {
    tacet_dense_run(layer, 0U, layer->outputs, inputs, outputs, 0, TACET_DENSE_LIMIT);
}

#endif
