/* SPDX-License-Identifier: 0BSD
 * The sum of one row of packed weights times its inputs, in plain C. */
#ifndef TACET_DENSE_SUMS_H
#define TACET_DENSE_SUMS_H

#include "tacet_port.h"

/* To save flash, an export names its width here, and only that width gets a loop of its own. The others,
 * of further models in the same file, are slower but the same. With 0 they all get one. */
#ifndef TACET_DENSE_WIDTH
#define TACET_DENSE_WIDTH 0
#endif
#define TACET_DENSE_IS(bits, width)                                                                          \
    ((TACET_DENSE_WIDTH == 0 || TACET_DENSE_WIDTH == (width)) && (bits) == (width))

/* Merged into one function, these loops leave an AVR short of pointer registers. */
#if defined(__AVR__)
#define TACET_DENSE_SUM TACET_APART
#else
#define TACET_DENSE_SUM inline
#endif

static TACET_DENSE_SUM int32_t tacet_dense_sum_bytes(const uint8_t* at, const int16_t* inputs, size_t count) {
    int32_t sum = 0;
#if defined(__AVR__)
    /* An 8-bit chip multiplies each byte of an input apart. The upper bytes lie within -16 to 15, so 15 of
     * their products fit 16 bits. */
    const uint8_t* input = (const uint8_t*)inputs;
    while (count > 0U) {
        uint8_t left = count < 15U ? (uint8_t)count : 15U;
        int16_t upper = 0;
        count -= left;
        do {
            const int8_t weight = (int8_t)tacet_flash_next(&at);
            sum += (int16_t)(weight * *input++);
            upper = (int16_t)(upper + weight * (int8_t)*input++);
        } while (--left > 0U);
        sum += (int32_t)upper * 256;
    }
#else
    for (size_t index = 0; index < count; ++index) {
        sum += (int32_t)tacet_flash_i8(at + index) * inputs[index];
    }
#endif
    return sum;
}

/* At 4 bits a product lies within -32760 to 32768, so its negative fits 16 bits. */
static TACET_DENSE_SUM int32_t tacet_dense_sum_nibbles(const uint8_t* at, const int16_t* inputs,
                                                       size_t count) {
    int32_t sum = 0;
    for (const int16_t* end = inputs + (count & ~(size_t)1U); inputs != end; inputs += 2) {
        const uint8_t both = (uint8_t)(tacet_flash_next(&at) ^ 0x88U);
        sum -= (int8_t)(8 - (both & 15)) * inputs[0];
        sum -= (int8_t)(8 - (both >> 4)) * inputs[1];
    }
    return count & 1U ? sum - (int8_t)(8 - ((tacet_flash_u8(at) & 15) ^ 8)) * *inputs : sum;
}

/* At 2 bits the negatives of four products fit 16 bits together. `count` is a multiple of 4. */
static TACET_DENSE_SUM int32_t tacet_dense_sum_pairs(const uint8_t* at, const int16_t* inputs, size_t count) {
    int32_t sum = 0;
    for (const int16_t* end = inputs + count; inputs != end; inputs += 4) {
        const uint8_t four = (uint8_t)(tacet_flash_next(&at) ^ 0xAAU);
        sum -= (int8_t)(2 - (four & 3)) * inputs[0] + (int8_t)(2 - (four >> 2 & 3)) * inputs[1] +
               (int8_t)(2 - (four >> 4 & 3)) * inputs[2] + (int8_t)(2 - (four >> 6)) * inputs[3];
    }
    return sum;
}

static TACET_DENSE_SUM int32_t tacet_dense_sum_words(const uint8_t* at, const int16_t* inputs, size_t count) {
    int32_t sum = 0;
    for (size_t index = 0; index < count; ++index) {
        const int16_t high = (int16_t)(tacet_flash_i8(at + 2U * index + 1U) * 256);
        sum += (int32_t)(int16_t)(high | tacet_flash_u8(at + 2U * index)) * inputs[index];
    }
    return sum;
}

static TACET_DENSE_SUM int32_t tacet_dense_sum_fields(const uint8_t* at, const int16_t* inputs, size_t count,
                                                      uint8_t bits) {
    const int16_t sign = (int16_t)(1U << (bits - 1U));
    const uint16_t mask = (uint16_t)(2U * (uint16_t)sign - 1U);
    uint32_t window = 0;
    uint_fast8_t held = 0;
    int32_t sum = 0;
    for (const int16_t* end = inputs + count; inputs != end; ++inputs) {
        for (; held < bits; held = (uint_fast8_t)(held + 8)) {
            window |= (uint32_t)tacet_flash_next(&at) << held;
        }
        sum += (int32_t)(((int)(window & mask) ^ sign) - sign) * *inputs;
        window >>= bits;
        held = (uint_fast8_t)(held - bits);
    }
    return sum;
}

#if defined(__AVR_HAVE_MUL__)
/* Below 8 bits. This chip shifts one bit at a time, so it multiplies in place of shifting: by `lift`, the top
 * bit of the next weight moves to the top of a byte. */
static TACET_DENSE_SUM int32_t tacet_dense_sum_narrow(const uint8_t* at, const int16_t* inputs, size_t count,
                                                      uint8_t bits) {
    uint8_t range = (uint8_t)(1U << bits), step = (uint8_t)(256U >> bits);
    uint8_t lift = 1, byte = 0, before = 0;
    int32_t sum = 0;
    for (const uint8_t* input = (const uint8_t*)inputs; count > 0U; --count) {
        /* The empty statements keep the compiler from widening the factors. */
        __asm__("" : "+r"(range), "+r"(step));
        const uint16_t moved = (uint16_t)((unsigned)lift * step);
        lift = (uint8_t)(moved >> 8);
        if (lift == 0U) {
            lift = (uint8_t)moved;
            before = byte;
            byte = tacet_flash_next(&at);
        }
        __asm__("" : "+r"(lift), "+r"(byte), "+r"(before));
        int8_t weight = (int8_t)((uint8_t)(byte * lift) | (uint8_t)((unsigned)before * lift >> 8));
        __asm__("" : "+r"(weight));
        weight = (int8_t)((uint16_t)(weight * range) >> 8);
        __asm__("" : "+r"(weight));
        sum += (int16_t)(weight * *input++);
        int16_t upper = (int16_t)(weight * (int8_t)*input++);
        __asm__("" : "+r"(upper));
        sum += (int32_t)upper * 256;
    }
    return sum;
}
#endif

/* Inputs lie within -4096 to 4095; for those, the sum is proved to fit. */
static inline int32_t tacet_dense_sum_row(const uint8_t* at, const int16_t* inputs, size_t count,
                                          uint8_t bits) {
    int32_t sum = 0;
    if (TACET_DENSE_IS(bits, 8)) {
        return tacet_dense_sum_bytes(at, inputs, count);
    }
    if (TACET_DENSE_IS(bits, 4)) {
        return tacet_dense_sum_nibbles(at, inputs, count);
    }
    if (TACET_DENSE_IS(bits, 16)) {
        return tacet_dense_sum_words(at, inputs, count);
    }
    if (TACET_DENSE_IS(bits, 2)) {
        const size_t whole = count & ~(size_t)3U;
        sum = tacet_dense_sum_pairs(at, inputs, whole);
        at += whole / 4U;
        inputs += whole;
        count -= whole;
    }
#if defined(__AVR_HAVE_MUL__)
    if (TACET_DENSE_WIDTH < 8 && TACET_DENSE_WIDTH != 2 && TACET_DENSE_WIDTH != 4 && bits < 8U) {
        return sum + tacet_dense_sum_narrow(at, inputs, count, bits);
    }
#endif
    return sum + tacet_dense_sum_fields(at, inputs, count, bits);
}

#endif
