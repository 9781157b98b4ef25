/* SPDX-License-Identifier: 0BSD
 * The layers of the centre, and the decoded messages that they read. */
#ifndef TACET_FUSION_H
#define TACET_FUSION_H

#include "tacet_cell.h"

/* What the centre knows of one device. */
typedef struct {
    const int32_t* decode; /* in flash, a scale for each value */
    uint16_t first;        /* the sum of `values` over the devices before this one */
    uint16_t values;       /* 0 for a device that never speaks */
    uint16_t checksum_seed;
} tacet_fusion_link;

/* The first layer reads the messages, side by side or summed, and then, if it has inputs to spare, one flag
 * for each device. One layer but the last may be a cell (tacet_cell.h), whose state the next one reads. A
 * first layer that is a cell reads the flags. */
typedef struct {
    const tacet_fusion_link* links; /* in RAM, like `layers` */
    const tacet_dense* layers;      /* the last one gives the class scores */
    uint16_t devices;
    uint16_t values; /* over all links */
    uint16_t summed; /* the length of every message if they are added together, or else 0 */
    uint16_t widest; /* the most words that any layer reads or writes, beyond the messages and their flags */
    uint16_t cell_size; /* 0 without a cell */
    int16_t presence;   /* the flag of a device that was heard */
    uint8_t layer_count;
    uint8_t cell; /* the cell's place among the layers */
    uint8_t bits;
} tacet_fusion;

/* The length of the `work` array of the functions below, which starts as zeros. It holds the messages, the
 * flags, two buffers for the layers and the cell's state. */
static inline size_t tacet_fusion_work_count(const tacet_fusion* fusion) {
    return (size_t)fusion->values + fusion->devices + 2U * (size_t)fusion->widest + fusion->cell_size;
}

static inline uint16_t tacet_fusion_classes(const tacet_fusion* fusion) {
    return fusion->layers[fusion->layer_count - 1U].outputs;
}

/* Forgets a device's message. */
static inline void tacet_fusion_drop(const tacet_fusion* fusion, int16_t* work, uint16_t device) {
    /* Being volatile, the loop cannot become a call of the C library's memset(). */
    volatile int16_t* values = work + fusion->links[device].first;
    for (uint16_t index = 0; index < fusion->links[device].values; ++index) {
        values[index] = 0;
    }
    work[(size_t)fusion->values + device] = 0;
}

/* Decodes the content of a message into `work`. */
static inline void tacet_fusion_store(const tacet_fusion* fusion, int16_t* work, uint16_t device,
                                      const uint8_t* message) {
    const tacet_fusion_link* link = fusion->links + device;
    const uint8_t bits = fusion->bits;
    uint32_t window = 0;
    uint8_t held = 0;
    for (uint16_t index = 0; index < link->values; ++index) {
        for (; held < bits; held = (uint8_t)(held + 8U)) {
            window |= (uint32_t)*message++ << held;
        }
        work[(size_t)link->first + index] = tacet_dense_rescale(tacet_dense_signed((uint16_t)window, bits),
                                                                link->decode, index, TACET_DENSE_LIMIT);
        window >>= bits;
        held = (uint8_t)(held - bits);
    }
    work[(size_t)fusion->values + device] = fusion->presence;
}

/* Writes a score for each class, in 256ths of a nat, and returns the first class with the highest. */
static inline uint16_t tacet_fusion_classify(const tacet_fusion* fusion, int16_t* work, int16_t* scores) {
    const tacet_dense* last = fusion->layers + (fusion->layer_count - 1U);
    int16_t* inputs = work;
    int16_t* spare = work + fusion->values + fusion->devices;
    int16_t* outputs = spare + fusion->widest;
    int16_t* state = outputs + fusion->widest;
    uint16_t best = 0;
    if (fusion->summed > 0U) {
        for (uint16_t index = 0; index < fusion->summed; ++index) {
            int32_t sum = 0;
            for (size_t at = index; at < fusion->values; at += fusion->summed) {
                sum += work[at];
            }
            spare[index] = (int16_t)tacet_dense_clamp(sum, -TACET_DENSE_LIMIT - 1, TACET_DENSE_LIMIT);
        }
        for (uint16_t device = 0; device < fusion->devices; ++device) {
            spare[(size_t)fusion->summed + device] = work[(size_t)fusion->values + device];
        }
        inputs = spare;
    }
    for (const tacet_dense* layer = fusion->layers; layer != last; ++layer) {
        int16_t* written = outputs;
        if (fusion->cell_size > 0U && layer == fusion->layers + fusion->cell) {
            tacet_cell_step(layer, inputs, written, state);
            tacet_cell_read(state, fusion->cell_size, written);
        } else {
            tacet_dense_hidden(layer, inputs, written);
        }
        inputs = written;
        outputs = spare;
        spare = written;
    }
    tacet_dense_layer(last, inputs, scores, 32767);
    for (uint16_t row = 1; row < last->outputs; ++row) {
        best = scores[row] > scores[best] ? row : best;
    }
    return best;
}

#endif
