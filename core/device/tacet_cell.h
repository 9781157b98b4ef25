/* SPDX-License-Identifier: 0BSD
 * A state that decides what to keep. One layer reads its inputs and the old state, and gives a new value and
 * a rate for each value of the state, which then moves that share of the way. */
#ifndef TACET_CELL_H
#define TACET_CELL_H

#include "tacet_dense.h"

#define TACET_MEMORY_OUTPUT_ONE 2048 /* The layer's outputs count in these. */
#define TACET_MEMORY_ONE 8192        /* A state counts in these, and lies from -1 to 1. */

/* x - x|x|/4 between -2 and 2, which has the shape of tanh. The magnitude is rounded down. */
static inline int16_t tacet_memory_squash(int16_t output) {
    const int32_t size =
        tacet_dense_clamp(output < 0 ? -(int32_t)output : output, 0, 2 * TACET_MEMORY_OUTPUT_ONE);
    const int16_t value = (int16_t)((size * (4 * TACET_MEMORY_OUTPUT_ONE - size)) >> 11);
    return (int16_t)(output < 0 ? -value : value);
}

/* Moves `value` by `rate` 16,384ths of the way to `target`. Halves round upwards. */
static inline int16_t tacet_cell_move(int16_t value, int16_t target, int16_t rate) {
    return (int16_t)(value + tacet_dense_floor_shift((int32_t)(int16_t)(target - value) * rate + 8192, 14U));
}

/* Writes the state in 256ths, as a layer reads it. */
static inline void tacet_cell_read(const int16_t* state, uint16_t size, int16_t* inputs) {
    for (uint16_t index = 0; index < size; ++index) {
        inputs[index] = (int16_t)tacet_dense_floor_shift(state[index] + 16, 5U);
    }
}

/* The layer's first half of outputs are the new values, and the second the rates. `inputs` has room for the
 * old state at its end, and `outputs` for all of the layer's. */
static inline void tacet_cell_step(const tacet_dense* layer, int16_t* inputs, int16_t* outputs,
                                   int16_t* state) {
    const uint16_t size = (uint16_t)(layer->outputs >> 1);
    tacet_cell_read(state, size, inputs + (layer->inputs - size));
    tacet_dense_layer(layer, inputs, outputs, 32767);
    for (uint16_t index = 0; index < size; ++index) {
        state[index] =
            tacet_cell_move(state[index], tacet_memory_squash(outputs[index]),
                            (int16_t)(tacet_memory_squash(outputs[size + index]) + TACET_MEMORY_ONE));
    }
}

#endif
