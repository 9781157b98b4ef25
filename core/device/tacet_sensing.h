/* SPDX-License-Identifier: 0BSD
 * When a board runs its switched sensors, and when it only waits for motion. */
#ifndef TACET_SENSING_H
#define TACET_SENSING_H

#include "tacet_gate_curves.h"
#include "tacet_rows.h"

#define TACET_SENSING_ALWAYS 0
#define TACET_SENSING_NEVER 1
#define TACET_SENSING_DOUBT 2 /* They run while the best class has a probability below `level`. */
#define TACET_SENSING_TIMER 3 /* They run for the share `level` of the samples, at even intervals. */

#define TACET_SENSING_MOST_AHEAD 32

/* A still board classifies one sample after this many, or a stuck sensor and a slow change would pass for
 * calm. */
#define TACET_SENSING_LONGEST_REST 64U

typedef struct {
    uint32_t motion; /* A step of an axis above this is motion. */
    uint16_t calm;   /* The board rests after this many samples without any. With 0, it never does. */
    uint16_t level;  /* It counts in 4096ths. */
    uint8_t rule;
    uint8_t ahead; /* A decision is for the sample this many later, whose sensors can still start in time. */
} tacet_sensing;

/* Zeros are the state after a boot. */
typedef struct {
    uint32_t plan;  /* Bit N is set if the switched sensors run for the sample N after the next. */
    uint16_t timer; /* It gathers `level` until it has a whole one. */
    uint16_t calm;
    uint8_t rest; /* The board skips this many more samples, unless it moves. */
} tacet_sensing_state;

/* Whether the switched sensors run for the next sample. */
static inline int tacet_sensing_senses(const tacet_sensing* sensing, const tacet_sensing_state* state) {
    return sensing->rule == TACET_SENSING_ALWAYS || (state->plan & 1U) != 0U;
}

/* Whether they must run for the next row, which is so from `start_up` rows before a window that reads them.
 */
static inline int tacet_sensing_runs(const tacet_sensing* sensing, const tacet_sensing_state* state,
                                     const tacet_rows* rows, uint16_t rows_left) {
    uint32_t plan = sensing->rule == TACET_SENSING_ALWAYS ? 1U : state->plan;
    uint32_t until_end = rows_left;
    for (; plan != 0U && (plan & 1U) == 0U; plan >>= 1) {
        until_end += rows->stride;
    }
    return plan != 0U && until_end <= (uint32_t)rows->length + rows->start_up;
}

/* Whether the best class has a probability below `level` 4096ths. */
static inline int tacet_sensing_doubts(const int16_t* scores, uint16_t classes, uint16_t level) {
    int16_t top = scores[0];
    uint32_t whole = 0;
    for (uint16_t index = 1; index < classes; ++index) {
        top = scores[index] > top ? scores[index] : top;
    }
    for (uint16_t index = 0; index < classes; ++index) {
        whole += tacet_gate_decay((uint16_t)((int32_t)top - scores[index]));
    }
    return (uint16_t)tacet_gate_share(TACET_GATE_CERTAIN, whole) < level;
}

/* Ends a sample, and plans the coming ones. `moved` also stands for any other reason to stay awake. */
static inline void tacet_sensing_step(const tacet_sensing* sensing, tacet_sensing_state* state, int moved,
                                      const int16_t* scores, uint16_t classes) {
    int wanted = 0;
    state->plan >>= 1;
    state->calm = (uint16_t)(moved ? 0 : state->calm + (state->calm < sensing->calm));
    if (state->rest > 0U) {
        state->rest = (uint8_t)(moved ? 0U : state->rest - 1U);
    } else if (sensing->calm > 0U && state->calm == sensing->calm) {
        state->rest = (uint8_t)(state->plan == 0U ? TACET_SENSING_LONGEST_REST : 0U);
    } else if (sensing->rule == TACET_SENSING_DOUBT) {
        wanted = tacet_sensing_doubts(scores, classes, sensing->level);
    } else if (sensing->rule == TACET_SENSING_TIMER) {
        state->timer = (uint16_t)((state->timer & (TACET_GATE_CERTAIN - 1U)) + sensing->level);
        wanted = state->timer >= TACET_GATE_CERTAIN;
    }
    if (wanted) {
        state->plan |= (uint32_t)1 << (sensing->ahead - 1U);
    }
}

#endif
