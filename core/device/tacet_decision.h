/* SPDX-License-Identifier: 0BSD
 * The stage after the class scores. It raises alarms, and notices a sample that is unlike the training data.
 * Scores, leads and thresholds are in 256ths of a nat. */
#ifndef TACET_DECISION_H
#define TACET_DECISION_H

#include "tacet_port.h"

#define TACET_DECISION_MOST_ALARMS 16 /* Each has one bit of a mask. */
#define TACET_DECISION_NO_LEAD (-32767 - 1)
#define TACET_DECISION_DEVIATION 16 /* A value that is one deviation from a prototype counts this much. */
#define TACET_DECISION_FARTHEST 255 /* No value counts more, so that its square fits 16 bits. */
#define TACET_DECISION_LOGARITHM 0x8000U /* Added to a place, this compares its value by ratio. */

/* When to raise the alarm of one class. It lies in RAM. */
typedef struct {
    uint16_t label;
    int16_t threshold; /* The class's lead over every other class must pass this... */
    uint16_t samples;  /* ...for this many samples in a row, which is at least 1. */
    uint16_t release;  /* The alarm ends when the lead is this far below the threshold, or further. */
    uint16_t quiet;    /* No alarm starts for this many samples after one has ended. */
} tacet_alarm;

/* Zeros are the state after a boot. */
typedef struct {
    int32_t shift;   /* This is added to the threshold. */
    uint16_t passed; /* The lead has passed the threshold for this many samples. */
    uint16_t rest;   /* This many samples of the quiet time are left. */
    uint8_t on;
    uint8_t number;  /* It counts alarms modulo 256, so that a receiver can tell a repeat from a new one. */
    uint8_t pending; /* The newest alarm has not been reported. */
} tacet_alarm_state;

static inline void tacet_alarm_set_threshold(const tacet_alarm* alarm, tacet_alarm_state* state,
                                             int16_t threshold) {
    state->shift = (int32_t)threshold - alarm->threshold;
}

/* The class's score less the best of the others, saturated at 32,767 either way. */
static inline int16_t tacet_alarm_lead(const int16_t* scores, uint16_t classes, uint16_t label) {
    int32_t lead = 32767;
    for (uint16_t other = 0; other < classes; ++other) {
        const int32_t over = (int32_t)scores[label] - scores[other];
        lead = other != label && over < lead ? over : lead;
    }
    return (int16_t)(lead < -32767 ? -32767 : lead);
}

/* Takes one sample's lead, and returns 1 if the alarm starts now. */
static inline int tacet_alarm_step(const tacet_alarm* alarm, tacet_alarm_state* state, int16_t lead) {
    const int32_t threshold = alarm->threshold + state->shift;
    if (lead == TACET_DECISION_NO_LEAD) {
        state->passed = 0; /* An alarm that is on stays on, or a gap would report its event twice. */
        return 0;
    }
    if (state->on) {
        if (lead <= threshold - alarm->release) {
            state->on = 0;
            state->rest = alarm->quiet;
        }
        return 0;
    }
    state->passed = (uint16_t)(lead > threshold ? state->passed + (state->passed < alarm->samples) : 0);
    if (state->rest > 0U) {
        --state->rest;
        return 0;
    }
    if (state->passed < alarm->samples) {
        return 0;
    }
    state->passed = 0;
    state->on = 1;
    state->pending = 1;
    ++state->number;
    return 1;
}

/* Steps every alarm, once for each sample. `scores` is NULL if no device is heard. Returns a mask of the
 * alarms that start now. */
static inline uint16_t tacet_alarms_step(const tacet_alarm* alarms, tacet_alarm_state* states, uint8_t count,
                                         const int16_t* scores, uint16_t classes) {
    uint16_t started = 0;
    for (uint8_t index = 0; index < count; ++index) {
        const int16_t lead = (int16_t)(scores ? tacet_alarm_lead(scores, classes, alarms[index].label)
                                              : TACET_DECISION_NO_LEAD);
        if (tacet_alarm_step(alarms + index, states + index, lead)) {
            started = (uint16_t)(started | 1U << index);
        }
    }
    return started;
}

/* Returns the class of an alarm that has not been reported, once, or -1 if there is none. */
static inline int32_t tacet_alarms_take(const tacet_alarm* alarms, tacet_alarm_state* states, uint8_t count) {
    for (uint8_t index = 0; index < count; ++index) {
        if (states[index].pending) {
            states[index].pending = 0;
            return alarms[index].label;
        }
    }
    return -1;
}

/* Training samples, summed up as a few prototypes. The tables lie in flash. */
typedef struct {
    const uint16_t* places;  /* These are the `values` places of the input that are compared. */
    const int16_t* centres;  /* Each prototype has `values` of these. */
    const uint16_t* weights; /* Each centre has one: 4,096 * TACET_DECISION_DEVIATION / its deviation. */
    uint32_t limit;          /* A sample further than this from every prototype is unknown. */
    uint16_t values;
    uint16_t prototypes;
} tacet_novelty;

/* The value at a place. Its logarithm has 256 to the octave, and is linear within each. */
static inline int16_t tacet_novelty_value(const int16_t* input, uint16_t place) {
    const int16_t value = input[place & (TACET_DECISION_LOGARITHM - 1U)];
    uint16_t mantissa = (uint16_t)((value > 0 ? (uint16_t)value : 0U) + 16U);
    int16_t octaves = 11;
    if (place < TACET_DECISION_LOGARITHM) {
        return value;
    }
    for (; mantissa < 0x8000U; mantissa = (uint16_t)(mantissa << 1)) {
        --octaves;
    }
    return (int16_t)(octaves * 256 + (int16_t)(mantissa >> 7 & 255U));
}

/* The sum of the squared, weighted differences from one prototype. It stops once it has passed `most`. */
static inline uint32_t tacet_novelty_distance(const tacet_novelty* novelty, const int16_t* input,
                                              uint16_t prototype, uint32_t most) {
    const size_t first = (size_t)prototype * novelty->values;
    uint32_t sum = 0;
    for (uint16_t index = 0; index < novelty->values && sum <= most; ++index) {
        const int32_t difference =
            (int32_t)tacet_novelty_value(input, tacet_flash_u16(novelty->places + index)) -
            tacet_flash_i16(novelty->centres + first + index);
        const uint32_t scaled = (uint32_t)(uint16_t)(difference < 0 ? -difference : difference) *
                                    tacet_flash_u16(novelty->weights + first + index) >>
                                12;
        const uint16_t apart =
            (uint16_t)(scaled < TACET_DECISION_FARTHEST ? scaled : TACET_DECISION_FARTHEST);
        sum += (uint16_t)(apart * apart);
    }
    return sum;
}

/* Whether the answer is to be unknown. Alarms go on regardless, since an event may well be unusual. */
static inline int tacet_novelty_refuses(const tacet_novelty* novelty, const int16_t* input) {
    for (uint16_t prototype = 0; prototype < novelty->prototypes; ++prototype) {
        if (tacet_novelty_distance(novelty, input, prototype, novelty->limit) <= novelty->limit) {
            return 0;
        }
    }
    return 1;
}

#endif
