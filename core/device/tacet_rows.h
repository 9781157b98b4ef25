/* SPDX-License-Identifier: 0BSD
 * A device's rows, before they become features: which of them are needed, and what they show of motion and of
 * missing readings. */
#ifndef TACET_ROWS_H
#define TACET_ROWS_H

#include "tacet_health.h"
#include "tacet_input.h"

/* A channel's role. */
#define TACET_ROWS_OPTIONAL 0U /* Training did without it at times, or nothing reads it. */
#define TACET_ROWS_REQUIRED 1U
#define TACET_ROWS_SWITCHED 2U /* It is required whenever the switched sensors run. */

typedef struct {
    const uint8_t* roles; /* In flash, for each channel. It is NULL if none is required. */
    const uint16_t* axes; /* In flash: the three channels that show motion, or NULL. */
    uint16_t channels;
    uint16_t length; /* A window has this many rows, and one starts every `stride`. */
    uint16_t stride;
    uint16_t start_up; /* Sensors are asked for this many rows before they are read. */
} tacet_rows;

/* What the rows of one window showed. */
typedef struct {
    uint32_t step; /* An axis changed by at most this from one row to the next. */
    uint8_t lacks; /* See tacet_health.h. */
} tacet_facts;

/* Zeros are the state after a boot. */
typedef struct {
    uint16_t left;       /* This many rows complete the next sample. It is 0 before the first row. */
    uint16_t lacking[3]; /* Each bit of `lacks` has held for this many rows, up to a window. */
} tacet_rows_state;

typedef struct {
    int32_t last[3];
    uint32_t step;
} tacet_motion_state;

static inline uint16_t tacet_rows_left(const tacet_rows* rows, const tacet_rows_state* state) {
    return state->left == 0U ? rows->length : state->left;
}

/* Whether the next row is in a window. */
static inline int tacet_rows_needed(const tacet_rows* rows, const tacet_rows_state* state) {
    return tacet_rows_left(rows, state) <= rows->length;
}

/* No sensor need run for this many rows. */
static inline uint16_t tacet_rows_idle(const tacet_rows* rows, const tacet_rows_state* state) {
    const uint32_t busy = (uint32_t)rows->length + rows->start_up;
    return (uint16_t)(state->left > busy ? state->left - busy : 0U);
}

/* Lets `count` rows pass, or as many of them as are idle. */
static inline void tacet_rows_skip(const tacet_rows* rows, tacet_rows_state* state, uint16_t count) {
    const uint16_t idle = tacet_rows_idle(rows, state);
    state->left = (uint16_t)(state->left - (count < idle ? count : idle));
}

static inline void tacet_rows_note_missing(const tacet_rows* rows, tacet_rows_state* state,
                                           const int32_t* readings) {
    uint8_t lacks = 0;
    uint8_t complete = 0;
    for (uint16_t channel = 0; channel < rows->channels; ++channel) {
        const uint8_t role = tacet_flash_u8(rows->roles + channel);
        if (readings[channel] != TACET_MISSING) {
            complete |= role;
        } else if (role != TACET_ROWS_OPTIONAL) {
            lacks =
                (uint8_t)(lacks | (role == TACET_ROWS_SWITCHED ? TACET_LACKS_SWITCHED : TACET_LACKS_SOME));
        }
    }
    if ((lacks & TACET_LACKS_SOME) && !(complete & TACET_ROWS_REQUIRED)) {
        lacks |= TACET_LACKS_ALL;
    }
    for (uint8_t bit = 0; bit < 3U; ++bit, lacks = (uint8_t)(lacks >> 1)) {
        state->lacking[bit] =
            (uint16_t)(lacks & 1U ? state->lacking[bit] + (state->lacking[bit] < rows->length) : 0);
    }
}

/* This imitates a sensor's own detector. Windows must neither overlap nor leave gaps. */
static inline void tacet_rows_note_motion(const tacet_rows* rows, int first, tacet_motion_state* motion,
                                          const int32_t* readings) {
    motion->step = first ? 0U : motion->step;
    for (uint8_t axis = 0; axis < 3U; ++axis) {
        const int32_t last = motion->last[axis];
        const int32_t reading = readings[tacet_flash_u16(rows->axes + axis)];
        const uint32_t step =
            reading < last ? (uint32_t)last - (uint32_t)reading : (uint32_t)reading - (uint32_t)last;
        motion->step = !first && step > motion->step ? step : motion->step;
        motion->last[axis] = reading;
    }
}

/* Takes one row. Returns 1 if it completes a sample, and then writes `facts`. `motion` may be NULL without
 * axes. */
static inline int tacet_rows_step(const tacet_rows* rows, tacet_rows_state* state, tacet_motion_state* motion,
                                  const int32_t* readings, tacet_facts* facts) {
    const uint16_t left = tacet_rows_left(rows, state);
    if (rows->roles && left <= rows->length) {
        tacet_rows_note_missing(rows, state, readings);
    }
    if (rows->axes && motion) {
        tacet_rows_note_motion(rows, left == rows->length, motion, readings);
    }
    state->left = (uint16_t)(left == 1U ? rows->stride : left - 1U);
    if (left != 1U) {
        return 0;
    }
    facts->step = rows->axes && motion ? motion->step : 0U;
    facts->lacks = 0;
    for (uint8_t bit = 0; rows->roles && bit < 3U; ++bit) {
        facts->lacks = (uint8_t)(facts->lacks | (state->lacking[bit] == rows->length) << bit);
    }
    return 1;
}

#endif
