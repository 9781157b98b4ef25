/* SPDX-License-Identifier: 0BSD
 * What the kinds of window feature share. Each kind has a header tacet_feature_NAME.h, builds up its state
 * row by row, and writes its outputs after the last row. Values lie within +-32767, and 65,535 rows of them
 * overflow nothing. State is in 16-bit words, lowest first, so that no chip pads it. */
#ifndef TACET_FEATURE_H
#define TACET_FEATURE_H

#include "tacet_port.h"

#define TACET_INPUT_MAX 32767
#define TACET_INPUT_ONE 2048
#define TACET_MOMENT_WORDS                                                                                   \
    5 /* The sum of a channel's values takes two, and the sum of their squares three. */

/* One channel of one window, as a kind of feature sees it. */
typedef struct {
    const uint16_t* moments;         /* They already include this row. */
    const uint16_t* partner_moments; /* Those of the channel that it is compared with, or NULL. */
    uint16_t* state; /* The kind's own words, which start as zeros. Finishing may overwrite them. */
    uint16_t row;    /* From 0. */
    uint16_t rows;
    int16_t value;
    int16_t partner_value;
    uint8_t words; /* Of `state`. */
} tacet_channel;

typedef struct {
    void (*add)(const tacet_channel* channel); /* NULL if the kind has no state. */
    int16_t* (*finish)(const tacet_channel* channel,
                       int16_t* features); /* Returns the end of what it wrote. */
    uint8_t words;
    uint8_t outputs;
} tacet_feature;

static inline uint32_t tacet_words_u32(const uint16_t* words) {
    return (uint32_t)words[1] << 16 | words[0];
}

static inline int32_t tacet_words_i32(const uint16_t* words) {
    const uint32_t bits = tacet_words_u32(words);
    return bits >> 31 ? -(int32_t)~bits - 1 : (int32_t)bits;
}

/* Adds to a number of `count` words, two or more, in two's complement. */
static inline void tacet_words_add(uint16_t* words, uint8_t count, int32_t value) {
    const uint32_t low = tacet_words_u32(words) + (uint32_t)value;
    uint32_t carry = low < (uint32_t)value;
    words[0] = (uint16_t)low;
    words[1] = (uint16_t)(low >> 16);
    for (uint8_t word = 2; word < count; ++word) {
        carry += (uint32_t)words[word] + (value < 0 ? 0xFFFFU : 0U);
        words[word] = (uint16_t)carry;
        carry >>= 16;
    }
}

/* Adds value * factor, for |factor| <= 32767 and three words or more. Not every chip can multiply in 64 bits.
 */
static inline void tacet_words_add_product(uint16_t* words, uint8_t count, int32_t value, int16_t factor) {
    const uint16_t high = (uint16_t)((uint32_t)value >> 16);
    tacet_words_add(words, count, (int32_t)(uint16_t)value * factor);
    tacet_words_add(words + 1, (uint8_t)(count - 1U), ((int32_t)high - (value < 0 ? 65536 : 0)) * factor);
}

static inline int16_t tacet_saturate(int32_t value, int16_t limit) {
    return (int16_t)(value > limit ? limit : value < -limit ? -limit : value);
}

/* floor((high * 2^32 + low) / divisor), for high < divisor. */
static inline uint32_t tacet_divide(uint16_t high, uint32_t low, uint16_t divisor) {
    uint32_t rest = high;
    for (uint8_t bit = 0; bit < 32; ++bit) {
        rest = (rest << 1) | (low >> 31);
        low <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            low |= 1U;
        }
    }
    return low;
}

/* The square root, rounded to nearest. */
static inline uint32_t tacet_root(uint32_t square) {
    uint32_t root = 0;
    for (uint32_t bit = (uint32_t)1 << 30; bit != 0; bit >>= 2) {
        const uint32_t trial = root + bit;
        root >>= 1;
        if (square >= trial) {
            square -= trial;
            root += bit;
        }
    }
    return square > root ? root + 1 : root;
}

/* log2(size) in 512ths, for size >= 1. A parabola stands in for the curve within an octave, to 5/512. */
static inline int16_t tacet_octaves(uint32_t size) {
    int16_t whole = 31 * 512;
    for (; size >> 23 == 0U; size <<= 8) {
        whole = (int16_t)(whole - 8 * 512);
    }
    for (; size >> 31 == 0U; size <<= 1) {
        whole = (int16_t)(whole - 512);
    }
    const uint32_t part = (size >> 16) & 0x7FFFU;
    const uint32_t bulge = (part * ((uint32_t)0x8000U - part) >> 15) * 355U >> 10;
    return (int16_t)(whole + (int16_t)((part + bulge + 32U) >> 6));
}

/* Divides a number that is not negative, rounding down. */
static inline void tacet_words_divide(uint16_t* words, uint8_t count, uint16_t divisor) {
    uint16_t rest = 0;
    while (count-- != 0U) {
        const uint32_t part = (uint32_t)rest << 16 | words[count];
        words[count] = (uint16_t)(part < divisor ? 0U : tacet_divide(0, part, divisor));
        rest = (uint16_t)(part - (uint32_t)words[count] * divisor);
    }
}

/* TACET_INPUT_ONE * words / (first * second * third * fourth), rounded towards zero and saturated, or 0 if
 * `first` or `second` is 0. The words are overwritten, and must have 11 bits to spare once divided by
 * `first`. */
static inline int16_t tacet_words_ratio(uint16_t* words, uint8_t count, uint16_t first, uint16_t second,
                                        uint16_t third, uint16_t fourth) {
    const uint8_t negative = (uint8_t)(words[count - 1U] >> 15);
    uint16_t high = 0;
    if (first == 0U || second == 0U) {
        return 0;
    }
    for (uint8_t word = 0; negative && word < count; ++word) {
        words[word] = (uint16_t)~words[word];
    }
    tacet_words_add(words, count, negative);
    tacet_words_divide(words, count, first);
    for (uint8_t word = (uint8_t)(count - 1U); word != 0U; --word) {
        words[word] = (uint16_t)((uint16_t)(words[word] * 2048U) | words[word - 1U] >> 5);
    }
    words[0] = (uint16_t)(words[0] * 2048U);
    tacet_words_divide(words, count, second);
    tacet_words_divide(words, count, third);
    tacet_words_divide(words, count, fourth);
    for (uint8_t word = 1; word < count; ++word) {
        high |= words[word];
    }
    const int16_t ratio = (int16_t)(high != 0U || words[0] > TACET_INPUT_MAX ? TACET_INPUT_MAX : words[0]);
    return (int16_t)(negative ? -ratio : ratio);
}

/* The mean is rounded half away from zero. */
static inline int16_t tacet_mean(int32_t sum, uint16_t rows) {
    const int32_t size =
        (int32_t)tacet_divide(0, (uint32_t)(sum < 0 ? -sum : sum) + (uint32_t)(rows >> 1), rows);
    return (int16_t)(sum < 0 ? -size : size);
}

/* The deviation is the root of the floored mean square about the rounded mean. */
static inline uint16_t tacet_deviation(const uint16_t* moments, uint16_t rows) {
    /* Sum of (x - mean)^2 = squares + 2 * mean * excess - rows * mean^2, with |excess| <= rows / 2. */
    const int32_t sum = tacet_words_i32(moments);
    const int32_t mean = tacet_mean(sum, rows);
    uint16_t squares[3];
    squares[0] = moments[2];
    squares[1] = moments[3];
    squares[2] = moments[4];
    tacet_words_add(squares, 3, 2 * mean * (mean * (int32_t)rows - sum));
    return (uint16_t)tacet_root(tacet_divide(squares[2], tacet_words_u32(squares), rows) -
                                (uint32_t)(mean * mean));
}

#endif
