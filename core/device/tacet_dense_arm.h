/* SPDX-License-Identifier: 0BSD
 * Four rows of a layer at once, on ARM chips that multiply two pairs of 16-bit numbers in one instruction:
 * Cortex-M4, M7 and M33. The sums are those of tacet_dense_sums.h. Define TACET_PLAIN_C to do without. */
#ifndef TACET_DENSE_ARM_H
#define TACET_DENSE_ARM_H

#include "tacet_dense_sums.h"

#if defined(__GNUC__) && defined(__thumb2__) && defined(__ARM_FEATURE_SIMD32) &&                             \
    defined(__ARM_FEATURE_UNALIGNED) && !defined(__ARM_BIG_ENDIAN) && !defined(TACET_PLAIN_C)
#define TACET_DENSE_ARM

/* Neither rows nor inputs need start on a word. */
static TACET_INLINE uint32_t tacet_dense_arm_word(const void* at) {
    uint32_t word;
    __builtin_memcpy(&word, at, sizeof word);
    return word;
}

/* Adds the product of the lower halves and that of the upper halves. */
static TACET_INLINE int32_t tacet_dense_arm_add(int32_t sum, uint32_t weights, uint32_t inputs) {
    __asm__("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(weights), "r"(inputs));
    return sum;
}

static TACET_INLINE int32_t tacet_dense_arm_top_of_product(int32_t value, int16_t multiplier) {
    __asm__("smulwb %0, %0, %1" : "+r"(value) : "r"(multiplier));
    return value;
}

/* Four weights of 8 bits. `even` holds inputs 0 and 2, and `odd` inputs 1 and 3. */
static TACET_INLINE int32_t tacet_dense_arm_add_bytes(int32_t sum, uint32_t four, uint32_t even,
                                                      uint32_t odd) {
    uint32_t two;
    __asm__("sxtb16 %2, %1\n\tsmlad %0, %2, %3, %0\n\tsxtb16 %2, %1, ror #8\n\tsmlad %0, %2, %4, %0"
            : "+&r"(sum), "+&r"(four), "=&r"(two)
            : "r"(even), "r"(odd));
    return sum;
}

/* Each kernel sums four rows, `stride` bytes apart, over the one or more inputs up to `end`. */

static TACET_APART void tacet_dense_arm_bytes(const uint8_t* at, size_t stride, const int16_t* inputs,
                                              const int16_t* end, int32_t* sums) {
    const uint8_t* next = at + stride;
    int32_t first = 0, second = 0, third = 0, fourth = 0;
    do {
        uint32_t even, odd, late;
        __asm__("ldr %[late], [%[at], #4]\n\tldr %[odd], [%[at]], #8\n\t"
                "pkhbt %[even], %[odd], %[late], lsl #16\n\tpkhtb %[odd], %[late], %[odd], asr #16"
                : [even] "=&r"(even), [odd] "=&r"(odd), [late] "=&r"(late), [at] "+r"(inputs)
                :
                : "memory");
        third = tacet_dense_arm_add_bytes(third, tacet_dense_arm_word(at + 2U * stride), even, odd);
        fourth = tacet_dense_arm_add_bytes(fourth, tacet_dense_arm_word(next + 2U * stride), even, odd);
        first = tacet_dense_arm_add_bytes(first, tacet_dense_arm_word(at), even, odd);
        second = tacet_dense_arm_add_bytes(second, tacet_dense_arm_word(next), even, odd);
        at += 4, next += 4;
        /* Keeps the compiler from spending registers on more pointers. */
        __asm__("" : "+r"(at), "+r"(next));
    } while (inputs != end);
    sums[0] = first, sums[1] = second, sums[2] = third, sums[3] = fourth;
}

/* At 2 or 4 bits, each half of a word holds whole weights, so two are taken from the same place in both.
 * With its sign bit flipped a weight is 2^(bits - 1) too large, which is taken off at the end. */
static TACET_APART void tacet_dense_arm_narrow(const uint8_t* at, size_t stride, const int16_t* inputs,
                                               const int16_t* end, uint8_t bits, int32_t* sums) {
    const uint32_t signs = bits == 2U ? 0xAAAAAAAAU : 0x88888888U;
    int32_t first = 0, second = 0, third = 0, fourth = 0, total = 0;
    do {
        uint32_t one = tacet_dense_arm_word(at) ^ signs;
        uint32_t two = tacet_dense_arm_word(at + stride) ^ signs;
        uint32_t three = tacet_dense_arm_word(at + 2U * stride) ^ signs;
        uint32_t four = tacet_dense_arm_word(at + 3U * stride) ^ signs;
#define TACET_DENSE_ARM_STEP(index, width)                                                                   \
    {                                                                                                        \
        const uint32_t mask = ((1U << (width)) - 1U) * 0x10001U;                                             \
        const uint32_t both = (uint16_t)inputs[index] | (uint32_t)(uint16_t)inputs[(index) + 16 / (width)]   \
                                                            << 16;                                           \
        total = tacet_dense_arm_add(total, 0x10001U, both);                                                  \
        first = tacet_dense_arm_add(first, one >> (index) * (width) & mask, both);                           \
        second = tacet_dense_arm_add(second, two >> (index) * (width) & mask, both);                         \
        third = tacet_dense_arm_add(third, three >> (index) * (width) & mask, both);                         \
        fourth = tacet_dense_arm_add(fourth, four >> (index) * (width) & mask, both);                        \
    }
        if (bits == 4U) {
            TACET_DENSE_ARM_STEP(0, 4)
            TACET_DENSE_ARM_STEP(1, 4) TACET_DENSE_ARM_STEP(2, 4) TACET_DENSE_ARM_STEP(3, 4) inputs += 8;
        } else {
            for (int turn = 0; turn < 4; ++turn) {
                TACET_DENSE_ARM_STEP(0, 2)
                TACET_DENSE_ARM_STEP(1, 2) one >>= 4, two >>= 4, three >>= 4, four >>= 4, inputs += 2;
            }
            inputs += 8;
        }
        at += 4;
    } while (inputs != end);
    total *= 1 << (bits - 1U);
    sums[0] = first - total, sums[1] = second - total, sums[2] = third - total, sums[3] = fourth - total;
}

static TACET_APART void tacet_dense_arm_words(const uint8_t* at, size_t stride, const int16_t* inputs,
                                              const int16_t* end, int32_t* sums) {
    const uint8_t* next = at + stride;
    int32_t first = 0, second = 0, third = 0, fourth = 0;
    do {
        const uint32_t both = tacet_dense_arm_word(inputs);
        third = tacet_dense_arm_add(third, tacet_dense_arm_word(at + 2U * stride), both);
        fourth = tacet_dense_arm_add(fourth, tacet_dense_arm_word(next + 2U * stride), both);
        first = tacet_dense_arm_add(first, tacet_dense_arm_word(at), both);
        second = tacet_dense_arm_add(second, tacet_dense_arm_word(next), both);
        at += 4, next += 4, inputs += 2;
    } while (inputs != end);
    sums[0] = first, sums[1] = second, sums[2] = third, sums[3] = fourth;
}

/* At any width, a word read at a weight's first byte holds all of it. */
static TACET_APART void tacet_dense_arm_fields(const uint8_t* at, size_t stride, const int16_t* inputs,
                                               const int16_t* end, uint8_t bits, int32_t* sums) {
    const uint32_t below = 32U - bits;
    for (int32_t* sum = sums; sum != sums + 4; sum += 2, at += 2U * stride) {
        int32_t first = 0, second = 0;
        uint32_t bit = 0;
        for (const int16_t* input = inputs; input != end; ++input, bit += bits) {
            const uint8_t* byte = at + (bit >> 3);
            const uint32_t above = below - (bit & 7U);
            first += ((int32_t)(tacet_dense_arm_word(byte) << above) >> below) * *input;
            second += ((int32_t)(tacet_dense_arm_word(byte + stride) << above) >> below) * *input;
        }
        sum[0] = first, sum[1] = second;
    }
}

/* How many of a row's first inputs the kernels take. Their weights fill whole words, or at a width that does
 * not divide a word, whole bytes that are followed by at least three more. */
static inline size_t tacet_dense_arm_taken(size_t inputs, uint8_t bits) {
    if (TACET_DENSE_WIDTH != 0 && bits != TACET_DENSE_WIDTH) {
        return 0U;
    }
    if (bits & (bits - 1U)) {
        return inputs < 16U ? 0U : (inputs - 8U) & ~(size_t)7U;
    }
    return inputs & ~(size_t)(32U / bits - 1U);
}

static TACET_INLINE void tacet_dense_arm_sums(const uint8_t* at, size_t stride, const int16_t* inputs,
                                              const int16_t* end, uint8_t bits, int32_t* sums) {
    bits = TACET_DENSE_WIDTH != 0 ? TACET_DENSE_WIDTH : bits;
    if (bits == 8U) {
        tacet_dense_arm_bytes(at, stride, inputs, end, sums);
    } else if (bits == 16U) {
        tacet_dense_arm_words(at, stride, inputs, end, sums);
    } else if (bits != 2U && bits != 4U) {
        tacet_dense_arm_fields(at, stride, inputs, end, bits, sums);
    } else {
        tacet_dense_arm_narrow(at, stride, inputs, end, bits, sums);
    }
}

#endif
#endif
