/* SPDX-License-Identifier: 0BSD
 * The front end of one device: raw readings in, a row at a time; 16-bit features out, a window at a time.
 *
 * A numeric channel gives one value: (reading - offset) * 2^exponent, rounded half away from zero and
 * saturated at +-32767. A missing reading gives 0, as the offset itself (the training median) would.
 * A channel of a wide range gives a logarithm instead: see tacet_input_logarithm().
 * A channel of categories gives one value for each: TACET_INPUT_ONE for the one read, otherwise 0.
 *
 * Raw features are these values, row after row. Window features lie channel after channel, each
 * in the order of `kinds`; a category has only its mean, which is its share of the window.
 * The magnitudes of three-axis sensors count as further channels, after those that are read. */
#ifndef TACET_INPUT_H
#define TACET_INPUT_H

#include "tacet_feature.h"

#define TACET_MISSING (-2147483647L - 1) /* the reading of a sensor that gave none */
#define TACET_INPUT_EXPONENT_BIAS 32

/* In place of an exponent, a logarithmic channel has its knee (0 to 30) plus one of these. */
#define TACET_INPUT_LOG_OF_DISTANCE 0x40U
#define TACET_INPUT_LOG_OF_READING 0x80U

/* In `skipped`, this marks a channel of which nothing at all is needed. */
#define TACET_INPUT_IDLE (-1)

/* The tables of numbers are TACET_FLASH, with one entry for each channel and then for each magnitude. */
typedef struct {
    const int32_t* offsets;
    const uint8_t* exponents;  /* -31 to 14, plus TACET_INPUT_EXPONENT_BIAS */
    const uint8_t* categories; /* how many, or 0 for a number; NULL if all are numbers */
    const int16_t* partners; /* the step to the channel that each is compared with, or 0; NULL if all are 0 */
    const int16_t* skipped;  /* bit N is set if kinds[N] is left at 0 and keeps no state; NULL if none is */
    const uint8_t* sensors;  /* the bit of each one's sensor in a mask; NULL if there is one sensor */
    const int16_t* axes;     /* three channels for each magnitude, and nothing else */
    int32_t (*magnitude)(const int16_t* axes, const int32_t* readings); /* NULL without magnitudes */
    const tacet_feature* kinds;                                         /* in RAM; NULL for raw features */
    uint32_t state_words;                                               /* of one window */
    uint16_t channels;                                                  /* readings in a row */
    uint16_t magnitudes;
    uint16_t window_length; /* rows, from 1 */
    uint8_t kind_count;
} tacet_input;

/* 512 * log2(1 + |reading - zero| / 2^knee), with the sign of reading - zero: linear up to the knee. */
static inline int16_t tacet_input_logarithm(int32_t reading, int32_t zero, uint8_t knee) {
    const uint32_t size =
        reading < zero ? (uint32_t)zero - (uint32_t)reading : (uint32_t)reading - (uint32_t)zero;
    const uint32_t raised = size + ((uint32_t)1 << knee);
    const int16_t value = (int16_t)(tacet_octaves(raised < size ? 0xFFFFFFFFUL : raised) - knee * 512);
    return (int16_t)(reading < zero ? -value : value);
}

static inline int16_t tacet_input_scale(int32_t reading, int32_t offset, uint8_t exponent) {
    if (reading == TACET_MISSING) {
        return 0;
    }
    if (exponent >= TACET_INPUT_LOG_OF_DISTANCE) {
        const int32_t zero = exponent >= TACET_INPUT_LOG_OF_READING ? 0 : offset;
        const uint8_t knee = exponent & 31U;
        return (int16_t)(tacet_input_logarithm(reading, zero, knee) -
                         tacet_input_logarithm(offset, zero, knee));
    }
    uint32_t size =
        reading < offset ? (uint32_t)offset - (uint32_t)reading : (uint32_t)reading - (uint32_t)offset;
    if (exponent < TACET_INPUT_EXPONENT_BIAS) {
        size = tacet_shift_down(size, (uint8_t)(TACET_INPUT_EXPONENT_BIAS - 1 - exponent));
        size -= size >> 1;
    } else if (size <= TACET_INPUT_MAX) {
        size <<= exponent - TACET_INPUT_EXPONENT_BIAS;
    }
    const int16_t value = (int16_t)(size > TACET_INPUT_MAX ? TACET_INPUT_MAX : size);
    return (int16_t)(reading < offset ? -value : value);
}

static TACET_INLINE uint8_t tacet_input_categories(const tacet_input* input, uint16_t channel) {
    return (uint8_t)(input->categories ? tacet_flash_u8(input->categories + channel) : 0);
}

static TACET_INLINE int16_t tacet_input_skipped(const tacet_input* input, uint16_t channel) {
    return (int16_t)(input->skipped ? tacet_flash_i16(input->skipped + channel) : 0);
}

/* The value of a numeric channel in one row. */
static inline int16_t tacet_input_value(const tacet_input* input, uint16_t channel, const int32_t* readings) {
    const int32_t reading =
        channel < input->channels || !input->magnitude
            ? readings[channel]
            : input->magnitude(input->axes + (size_t)(channel - input->channels) * 3U, readings);
    return tacet_input_scale(reading, tacet_flash_i32(input->offsets + channel),
                             tacet_flash_u8(input->exponents + channel));
}

/* The raw features of one row. Returns the end of what it wrote.
 * With a window of one row this is the whole front end, and it needs no state. */
static inline int16_t* tacet_input_row(const tacet_input* input, const int32_t* readings, int16_t* features) {
    const uint16_t count = (uint16_t)(input->channels + input->magnitudes);
    for (uint16_t channel = 0; channel < count; ++channel) {
        const uint8_t categories = tacet_input_categories(input, channel);
        for (uint8_t category = 0; category < categories; ++category) {
            *features++ = (int16_t)(readings[channel] == category ? TACET_INPUT_ONE : 0);
        }
        if (!categories) {
            *features++ =
                (int16_t)(tacet_input_skipped(input, channel) ? 0
                                                              : tacet_input_value(input, channel, readings));
        }
    }
    return features;
}

/* Nothing is computed for the sensors in the mask `off`. A window that they were off for says nothing of
 * them. */
static TACET_INLINE uint8_t tacet_input_idle(const tacet_input* input, uint16_t channel, uint8_t off) {
    return tacet_input_skipped(input, channel) == TACET_INPUT_IDLE ||
           (input->sensors && (tacet_flash_u8(input->sensors + channel) & off));
}

static TACET_INLINE int16_t tacet_input_partner(const tacet_input* input, uint16_t channel) {
    return (int16_t)(input->partners ? tacet_flash_i16(input->partners + channel) : 0);
}

/* Adds a row to the windows that are open. It is row `row` of the first, whose state is at `state`. The
 * states of the others follow, and each began `stride` rows after the one before.
 *
 * A state starts as zeros. It holds every channel's moments, and then for each channel the words of its
 * kinds, or a count for each category. */
static inline void tacet_input_add(const tacet_input* input, uint16_t row, uint16_t stride, uint16_t* state,
                                   const int32_t* readings, uint8_t off) {
    const uint16_t count = (uint16_t)(input->channels + input->magnitudes);
    uint16_t* words = state + (size_t)count * TACET_MOMENT_WORDS;
    tacet_channel view;
    view.rows = input->window_length;
    view.value = 0;
    view.partner_value = 0;
    for (uint16_t channel = 0; channel < count; ++channel, state += TACET_MOMENT_WORDS) {
        const uint8_t categories = tacet_input_categories(input, channel);
        const uint8_t idle = tacet_input_idle(input, channel, off);
        const int16_t step = tacet_input_partner(input, channel);
        size_t lane = 0;
        if (!categories && !idle) {
            view.value = tacet_input_value(input, channel, readings);
            if (step) {
                view.partner_value = tacet_input_value(input, (uint16_t)(channel + (uint16_t)step), readings);
            }
        }
        for (view.row = row;; view.row = (uint16_t)(view.row - stride), lane += (size_t)input->state_words) {
            view.state = words + lane;
            if (categories) {
                if (readings[channel] >= 0 && readings[channel] < categories) {
                    ++view.state[readings[channel]];
                }
                view.state += categories;
            } else {
                uint16_t skipped = (uint16_t)tacet_input_skipped(input, channel);
                if (!idle) {
                    view.moments = state + lane;
                    tacet_moments_add(state + lane, view.value);
                }
#if defined(__GNUC__) && __GNUC__ >= 8 && !defined(__AVR__)
#pragma GCC unroll 8 /* With a constant `input`, only the calls are then left. */
#endif
                for (uint8_t index = 0; index < input->kind_count; ++index, skipped >>= 1) {
                    const tacet_feature* kind = input->kinds + index;
                    if (kind->add && !(skipped & 1U)) {
                        view.words = kind->words;
                        if (!idle) {
                            kind->add(&view);
                        }
                        view.state += view.words;
                    }
                }
            }
            if (view.row < stride) {
                break;
            }
        }
        words = view.state - lane;
    }
}

/* Writes the features of a window that has all of its rows. Its state may be overwritten. */
static inline void tacet_input_finish(const tacet_input* input, uint16_t* state, uint8_t off,
                                      int16_t* features) {
    const uint16_t count = (uint16_t)(input->channels + input->magnitudes);
    tacet_channel view;
    view.state = state + (size_t)count * TACET_MOMENT_WORDS;
    view.rows = input->window_length;
    for (uint16_t channel = 0; channel < count; ++channel, state += TACET_MOMENT_WORDS) {
        const uint8_t categories = tacet_input_categories(input, channel);
        const int16_t step = tacet_input_partner(input, channel);
        uint16_t skipped = (uint16_t)tacet_input_skipped(input, channel);
        view.moments = state;
        /* NOLINTNEXTLINE(modernize-use-nullptr): this is C */
        view.partner_moments = step ? state + (ptrdiff_t)step * TACET_MOMENT_WORDS : NULL;
        for (uint8_t category = 0; category < categories; ++category) {
            *features++ = tacet_mean((int32_t)*view.state++ * TACET_INPUT_ONE, view.rows);
        }
        for (const tacet_feature* kind = input->kinds;
             !categories && kind != input->kinds + input->kind_count; ++kind, skipped >>= 1) {
            view.words = (uint8_t)(skipped & 1U ? 0U : kind->words);
            if ((skipped & 1U) || tacet_input_idle(input, channel, off)) {
                /* Being volatile, the loop cannot become a call of the C library's memset(). */
                for (uint8_t output = 0; output < kind->outputs; ++output) {
                    *(volatile int16_t*)features++ = 0;
                }
            } else {
                features = kind->finish(&view, features);
            }
            view.state += view.words;
        }
    }
}

/* Sets state to zeros. Being volatile, the loop cannot become a call of the C library's memset(). */
static inline void tacet_clear(void* state, size_t bytes) {
    volatile uint8_t* at = (volatile uint8_t*)state;
    while (bytes-- != 0U) {
        *at++ = 0;
    }
}

/* Takes one row: a reading for each channel. Returns 1 when that completes a window, whose features are then
 * in `features`; the next row starts a new window.
 *
 * The caller keeps `*row`, which starts at 0, and `state` between calls; for raw features, which have no
 * state, it keeps `features` itself. For overlapping windows, keep several sets and start them a stride
 * apart. `off` is as for tacet_input_idle(). */
static inline int tacet_input_push(const tacet_input* input, uint16_t* row, uint16_t* state,
                                   const int32_t* readings, uint8_t off, int16_t* features) {
    const int last = *row + 1U == input->window_length;
    if (input->kind_count == 0) {
        size_t width = input->magnitudes;
        for (uint16_t channel = 0; *row != 0 && channel < input->channels; ++channel) {
            const uint8_t categories = tacet_input_categories(input, channel);
            width += categories ? categories : 1U;
        }
        tacet_input_row(input, readings, features + width * *row);
    } else {
        if (*row == 0) {
            tacet_clear(state, (size_t)input->state_words * sizeof *state);
        }
        tacet_input_add(input, *row, input->window_length, state, readings, off);
        if (last) {
            tacet_input_finish(input, state, off, features);
        }
    }
    *row = (uint16_t)(last ? 0U : *row + 1U);
    return last;
}

#endif
