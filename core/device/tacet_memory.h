/* SPDX-License-Identifier: 0BSD
 * A device that keeps a state, remembers what it last sent of it, and has news when the two are far apart. */
#ifndef TACET_MEMORY_H
#define TACET_MEMORY_H

#include "tacet_cell.h"

#define TACET_MEMORY_RATE_ONE 4096 /* At this rate, a running mean is the latest value. */
#define TACET_MEMORY_MOST_VALUES 4096

typedef struct {
    /* In flash. With these the state is a running mean, which moves this share of the way to each new value.
     * With NULL it is the cell of tacet_cell.h. */
    const int16_t* rates;
    const int16_t* weights; /* In flash, from 0. The news is the sum of weight * |state - sent| / 4096. */
    uint32_t threshold;     /* The device speaks when the news is above this. */
    uint16_t heartbeat;     /* Two messages are at most this many samples apart, and at least 1. */
    uint16_t first_wait;    /* This replaces the heartbeat once, so that devices on a timer take turns. */
} tacet_memory;

/* Takes one sample into `state`. `work` holds the layer's inputs, and has room for its outputs after them. */
static inline void tacet_memory_step(const tacet_memory* memory, const tacet_dense* layer, int first,
                                     int16_t* work, int16_t* state) {
    int16_t* outputs = work + layer->inputs;
    if (!memory->rates) {
        for (uint16_t index = 0; first && index < layer->outputs >> 1; ++index) {
            ((volatile int16_t*)state)[index] =
                0; /* Being volatile, the loop cannot become a call of memset(). */
        }
        tacet_cell_step(layer, work, outputs, state);
        return;
    }
    tacet_dense_layer(layer, work, outputs, 32767);
    for (uint16_t index = 0; index < layer->outputs; ++index) {
        const int16_t rate =
            (int16_t)(first ? TACET_MEMORY_RATE_ONE : tacet_flash_i16(memory->rates + index));
        state[index] =
            tacet_cell_move(state[index], tacet_memory_squash(outputs[index]), (int16_t)(4 * rate));
    }
}

static inline int tacet_memory_has_news(const tacet_memory* memory, const int16_t* state, const int16_t* sent,
                                        uint16_t values) {
    uint32_t news = 0; /* Each term is below 2^17. */
    for (uint16_t index = 0; index < values; ++index) {
        const int32_t change = (int32_t)state[index] - sent[index];
        news += (uint32_t)((change < 0 ? -change : change) * tacet_flash_i16(memory->weights + index)) >> 12;
    }
    return news > memory->threshold;
}

#endif
