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

/* Where the lowest word of a number also comes first in memory, two words are read and written as one. */
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
typedef uint32_t __attribute__((may_alias, aligned(2))) tacet_word_pair;
static TACET_INLINE uint32_t tacet_words_u32(const uint16_t* words) {
    return *(const tacet_word_pair*)words;
}
static TACET_INLINE void tacet_words_set(uint16_t* words, uint32_t value) {
    *(tacet_word_pair*)words = value;
}
#else
static inline uint32_t tacet_words_u32(const uint16_t* words) {
    return (uint32_t)words[1] << 16 | words[0];
}
static inline void tacet_words_set(uint16_t* words, uint32_t value) {
    words[0] = (uint16_t)value;
    words[1] = (uint16_t)(value >> 16);
}
#endif

/* Other chips would call a library to divide, which not all of them have. */
#if defined(__GNUC__) && (defined(__ARM_FEATURE_IDIV) || defined(__riscv_div) || defined(__x86_64__))
#define TACET_DIVIDES
#endif

static TACET_INLINE int32_t tacet_words_i32(const uint16_t* words) {
    const uint32_t bits = tacet_words_u32(words);
    return bits > 0x7FFFFFFFUL ? -(int32_t)~bits - 1 : (int32_t)bits;
}

/* value >> bits, for up to 31 bits. An AVR shifts a bit at a time, but moves whole bytes at once. */
static TACET_INLINE uint32_t tacet_shift_down(uint32_t value, uint8_t bits) {
#if defined(__AVR__)
    for (; bits >= 8U; bits = (uint8_t)(bits - 8U)) {
        value >>= 8;
    }
#endif
    return value >> bits;
}

/* Adds to a number of three words in two's complement. */
static TACET_INLINE void tacet_words_add_three(uint16_t* words, int32_t value) {
    const uint32_t low = tacet_words_u32(words) + (uint32_t)value;
    tacet_words_set(words, low);
    words[2] = (uint16_t)(words[2] + (low < (uint32_t)value) - (value < 0));
}

static TACET_INLINE void tacet_moments_add(uint16_t* moments, int16_t value) {
    const uint32_t wide = (uint32_t)(int32_t)value;
    const uint32_t square = (uint32_t)((int32_t)value * value);
    const uint32_t squares = tacet_words_u32(moments + 2) + square;
    tacet_words_set(moments + 2, squares);
    if (squares < square) {
        ++moments[4];
    }
    tacet_words_set(moments, tacet_words_u32(moments) + wide);
}

/* Adds to a number of `count` words, from two to four, in two's complement. */
static inline void tacet_words_add(uint16_t* words, uint8_t count, int32_t value) {
    const uint32_t low = tacet_words_u32(words) + (uint32_t)value;
    const int8_t step = (int8_t)((low < (uint32_t)value) - (value < 0));
    const uint32_t carry = (uint32_t)(int32_t)step;
    tacet_words_set(words, low);
    if (count == 3U) {
        words[2] = (uint16_t)(words[2] + (uint16_t)carry);
    } else if (count == 4U) {
        tacet_words_set(words + 2, tacet_words_u32(words + 2) + carry);
    }
}

/* Adds value * factor, for |factor| <= 32767 and three words or more. Not every chip can multiply in 64 bits.
 */
static inline void tacet_words_add_product(uint16_t* words, uint8_t count, int32_t value, int16_t factor) {
    const int16_t high = (int16_t)((int32_t)((uint32_t)value >> 16) - (value < 0 ? 65536 : 0));
    tacet_words_add(words, count, (int32_t)(uint16_t)value * factor);
    tacet_words_add(words + 1, (uint8_t)(count - 1U), (int32_t)high * factor);
}

static inline int16_t tacet_saturate(int32_t value, int16_t limit) {
    return (int16_t)(value > limit ? limit : value < -limit ? -limit : value);
}

/* floor(number / divisor), which must fit 16 bits. */
static inline uint16_t tacet_quotient(uint32_t number, uint16_t divisor) {
#if defined(TACET_DIVIDES)
    return (uint16_t)(number / divisor);
#else
    uint16_t rest = (uint16_t)(number >> 16);
    uint16_t low = (uint16_t)number;
    if (number < divisor) {
        return 0;
    }
    for (uint8_t bit = 0; bit < 16U; ++bit) {
        const uint8_t overflows = rest >= 0x8000U;
        rest = (uint16_t)(rest << 1 | (low >= 0x8000U));
        low = (uint16_t)(low << 1);
        if (overflows || rest >= divisor) {
            rest = (uint16_t)(rest - divisor);
            low |= 1U;
        }
    }
    return low;
#endif
}

/* The square root, rounded to nearest. */
static inline uint32_t tacet_root(uint32_t square) {
    uint32_t root = 0;
#if defined(TACET_DIVIDES) && !defined(__riscv)
    /* Newton's steps fall from a power of two to the root, rounded down. */
    if (square != 0U) {
        uint32_t next = (uint32_t)1 << (33 - __builtin_clz(square)) / 2;
        do {
            root = next;
            next = (root + square / root) >> 1;
        } while (next < root);
        square -= root * root;
    }
#else
    uint32_t bit = (uint32_t)1 << 30;
    while (bit >> 8 > square) {
        bit >>= 8;
    }
    for (; bit != 0; bit >>= 2) {
        const uint32_t trial = root + bit;
        root >>= 1;
        if (square >= trial) {
            square -= trial;
            root += bit;
        }
    }
#endif
    return square > root ? root + 1 : root;
}

/* log2(size) in 512ths, for size >= 1. A parabola stands in for the curve within an octave, to 5/512. */
static inline int16_t tacet_octaves(uint32_t size) {
    int16_t whole = 31 * 512;
    for (; size < 0x800000UL; size <<= 8) {
        whole = (int16_t)(whole - 8 * 512);
    }
    for (; size < 0x80000000UL; size <<= 1) {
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
        words[count] = tacet_quotient(part, divisor);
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
        (int32_t)tacet_quotient((uint32_t)(sum < 0 ? -sum : sum) + (uint32_t)(rows >> 1), rows);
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
    tacet_words_divide(squares, 3, rows);
    return (uint16_t)tacet_root(tacet_words_u32(squares) - (uint32_t)(mean * mean));
}

#endif
