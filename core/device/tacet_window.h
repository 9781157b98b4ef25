/* SPDX-License-Identifier: 0BSD
 * Windows over an endless stream of rows: one starts every `stride` rows, so they may overlap or leave gaps.
 * All three functions return the features of the window that a row completes, or NULL. They give the same
 * features, and differ in the memory that they need. All state starts as zeros. */
#ifndef TACET_WINDOW_H
#define TACET_WINDOW_H

#include "tacet_input.h"

typedef struct {
    uint16_t stride;
    uint16_t lanes;         /* windows open at once: length / stride, rounded up */
    uint32_t lane_features; /* from one lane's features to the next; 0 if they share one array */
} tacet_window;

typedef struct {
    uint16_t rows; /* since the last window began or ended */
    uint16_t next; /* lane to start, or row of the history to write */
    uint8_t full;  /* the history, or the first lane of the queue, holds a whole window */
    uint8_t
        off; /* The caller may set this mask of the sensors that are off, to save computing their features. */
} tacet_window_clock;

/* Keeps every open window in a lane of its own, with its count of rows in `rows`. */
static inline int16_t* tacet_window_lanes(const tacet_input* input, const tacet_window* window,
                                          tacet_window_clock* clock, uint16_t* rows, uint16_t* state,
                                          const int32_t* readings, int16_t* features) {
    int16_t* complete = NULL;
    for (uint16_t lane = 0; lane < window->lanes; ++lane) {
        int16_t* own = features + (size_t)lane * (size_t)window->lane_features;
        if ((rows[lane] != 0U || (clock->rows == 0U && lane == clock->next)) &&
            tacet_input_push(input, rows + lane, state + (size_t)lane * (size_t)input->state_words, readings,
                             clock->off, own)) {
            complete = own;
        }
    }
    if (++clock->rows == window->stride) {
        clock->rows = 0;
        clock->next = (uint16_t)(clock->next + 1U == window->lanes ? 0U : clock->next + 1U);
    }
    return complete;
}

/* Keeps overlapping windows, whose features are not raw, in a queue of lanes with the oldest first. Once its
 * window is complete, that lane is free until the next call, so the caller may work in it. */
static inline int16_t* tacet_window_queue(const tacet_input* input, const tacet_window* window,
                                          tacet_window_clock* clock, uint16_t* state, const int32_t* readings,
                                          int16_t* features) {
    const size_t words = (size_t)input->state_words;
    /* Being volatile, the loop cannot become a call of the C library's memmove(). */
    for (volatile uint16_t* at = state; clock->full && at != state + words * (window->lanes - 1U); ++at) {
        *at = at[words];
    }
    uint16_t* newest = state;
    uint16_t age = clock->rows;
    for (; age >= window->stride; age = (uint16_t)(age - window->stride)) {
        newest += words;
    }
    if (age == 0U) {
        tacet_clear(newest, words * sizeof *state);
    }
    tacet_input_add(input, clock->rows, window->stride, state, readings, clock->off);
    clock->full = clock->rows + 1U == input->window_length;
    if (clock->full) {
        tacet_input_finish(input, state, clock->off, features);
    }
    clock->rows = (uint16_t)(clock->rows + 1U - (clock->full ? window->stride : 0U));
    return clock->full ? features : NULL;
}

/* Keeps the readings of the last window_length rows in `history`, and goes over them when a window ends. */
static inline int16_t* tacet_window_history(const tacet_input* input, const tacet_window* window,
                                            tacet_window_clock* clock, int32_t* history, uint16_t* state,
                                            const int32_t* readings, int16_t* features) {
    uint16_t row = 0;
    uint16_t at = clock->next;
    for (uint16_t channel = 0; channel < input->channels; ++channel) {
        history[(size_t)at * input->channels + channel] = readings[channel];
    }
    at = (uint16_t)(at + 1U == input->window_length ? 0U : at + 1U);
    clock->next = at;
    if (++clock->rows != (clock->full ? window->stride : input->window_length)) {
        return NULL;
    }
    clock->rows = 0;
    clock->full = 1;
    while (
        !tacet_input_push(input, &row, state, history + (size_t)at * input->channels, clock->off, features)) {
        at = (uint16_t)(at + 1U == input->window_length ? 0U : at + 1U);
    }
    return features;
}

#endif
