/* SPDX-License-Identifier: 0BSD
 * The layers of one device, and the gates that decide from one sample alone.
 *
 * The content of a message is `values` two's-complement numbers of `bits` bits, least significant bit first
 * and padded with zeros to a byte. */
#ifndef TACET_GATE_H
#define TACET_GATE_H

#include "tacet_dense.h"
#include "tacet_gate_curves.h"

/* A gate is open when its score is above the threshold, and then weighs its share of the message by: */
#define TACET_GATE_STEP 0    /* one */
#define TACET_GATE_RELU 1    /* its score */
#define TACET_GATE_SIGMOID 2 /* the sigmoid of its score */
/* Devices without gate scores: */
#define TACET_GATE_ENTROPY 3 /* sends class probabilities when their entropy is below the threshold */
#define TACET_GATE_ALWAYS 4
#define TACET_GATE_NEVER 5

#define TACET_GATE_MOST_GATES 8
#define TACET_GATE_FEATURE_LIMIT 2047 /* standardised features saturate at 8 deviations */

/* The inputs are the standardised features, or one step for each cut, and then a flag for each switched
 * sensor. `gates` and `compress` read them, followed by the outputs of `hidden`. A layer that is not needed
 * has no outputs. Without `compress`, the message is the inputs. All tables lie in flash. */
typedef struct {
    const int32_t* standardise;   /* a scale for each feature, or NULL with cuts */
    const uint16_t* cut_features; /* A step is 1 if this feature is above its cut, and otherwise -1. */
    const int16_t* cuts;
    const uint8_t*
        switched; /* 1 for each input but the flags that comes from a switched sensor; NULL with none */
    const int32_t* encode; /* a scale for each value of the message */
    tacet_dense hidden;
    tacet_dense gates;
    tacet_dense compress; /* `values` outputs for each gate, gate after gate */
    uint16_t features;
    uint16_t inputs;
    uint16_t flags;
    uint16_t values;
    uint16_t checksum_seed; /* differs between models and between devices */
    int16_t threshold;
    uint8_t kind;
    uint8_t bits;
} tacet_gate;

/* The length of the `work` array of the functions below. */
static inline size_t tacet_gate_work_count(const tacet_gate* device) {
    const size_t encoder = (size_t)device->features + (device->cuts ? device->inputs : 0U);
    const size_t layers = (size_t)device->inputs + device->hidden.outputs +
                          (device->kind == TACET_GATE_ENTROPY ? device->values : device->gates.outputs);
    return encoder > layers ? encoder : layers;
}

/* Leaves the inputs and the hidden outputs in `work`. Unless `sensed`, the inputs of the switched sensors and
 * their flags are 0. `features` may be `work` itself. */
static TACET_FOLDED void tacet_gate_encode(const tacet_gate* device, const int16_t* features, int sensed,
                                           int16_t* work) {
    const uint16_t count = (uint16_t)(device->inputs - device->flags);
    if (device->cuts) {
        /* The steps wait behind the features. Being volatile, their move cannot become a call of memmove().
         */
        volatile int16_t* steps = work + device->features;
        for (uint16_t index = 0; index < count; ++index) {
            const int above = features[tacet_flash_u16(device->cut_features + index)] >
                              tacet_flash_i16(device->cuts + index);
            steps[index] = (int16_t)(above ? TACET_DENSE_ONE : -TACET_DENSE_ONE);
        }
        for (uint16_t index = 0; index < count; ++index) {
            work[index] = steps[index];
        }
    } else {
        for (uint16_t index = 0; index < count; ++index) {
            work[index] =
                tacet_dense_rescale(features[index], device->standardise, index, TACET_GATE_FEATURE_LIMIT);
        }
    }
    for (uint16_t index = 0; device->switched && index < device->inputs; ++index) {
        if (index >= count) {
            work[index] = (int16_t)(sensed ? TACET_DENSE_ONE : 0);
        } else if (!sensed && tacet_flash_u8(device->switched + index)) {
            work[index] = 0;
        }
    }
    tacet_dense_hidden(&device->hidden, work, work + device->inputs);
}

/* Whether the device speaks, once the sample is encoded. Appends the weight of each gate (0 if closed) to
 * `work`. */
static TACET_FOLDED int tacet_gate_open(const tacet_gate* device, int16_t* work) {
    int16_t* weights = work + device->inputs + device->hidden.outputs;
    int speaks = device->kind == TACET_GATE_ALWAYS;
    if (device->kind == TACET_GATE_ENTROPY) {
        tacet_dense_layer(&device->compress, work, weights, 32767);
        return tacet_gate_confident(weights, device->values, device->threshold);
    }
    for (uint16_t gate = 0; gate < device->gates.outputs; ++gate) {
        const int16_t score = tacet_dense_output(&device->gates, gate, work, TACET_DENSE_LIMIT);
        weights[gate] = 0;
        if (score > device->threshold) {
            speaks = 1;
            weights[gate] = (int16_t)(device->kind == TACET_GATE_RELU      ? score
                                      : device->kind == TACET_GATE_SIGMOID ? tacet_gate_sigmoid(score)
                                                                           : 1);
        }
    }
    return speaks;
}

/* Does both, with every sensor on. */
static inline int tacet_gate_decide(const tacet_gate* device, const int16_t* features, int16_t* work) {
    tacet_gate_encode(device, features, 1, work);
    return tacet_gate_open(device, work);
}

/* One value of the message before encoding. At most 8 gates * 2^12 * 2^15 in magnitude. */
static TACET_FOLDED int32_t tacet_gate_value(const tacet_gate* device, uint16_t index, const int16_t* work) {
    const int16_t* weights = work + device->inputs + device->hidden.outputs;
    const int always = device->kind == TACET_GATE_ALWAYS;
    const uint16_t gates = always ? 1U : device->gates.outputs;
    int32_t sum = 0;
    if (device->kind == TACET_GATE_ENTROPY) {
        return weights[index];
    }
    for (uint16_t gate = 0; gate < gates; ++gate) {
        const int32_t weight = always ? 1 : weights[gate];
        if (weight != 0) {
            const uint16_t row = (uint16_t)(gate * device->values + index);
            sum += weight * (device->compress.outputs == 0U
                                 ? work[index]
                                 : tacet_dense_output(&device->compress, row, work, 32767));
        }
    }
    return sum;
}

/* Writes the content of a message and returns its length in bytes. The values are `values`, or if that is
 * NULL, those that follow from `work`. */
static TACET_FOLDED size_t tacet_gate_pack(const tacet_gate* device, const int16_t* work,
                                           const int16_t* values, uint8_t* message) {
    const uint16_t largest = (uint16_t)((1U << (device->bits - 1U)) - 1U);
    uint32_t window = 0;
    uint8_t held = 0;
    size_t length = 0;
    for (uint16_t index = 0; index < device->values; ++index) {
        const int32_t value = values ? values[index] : tacet_gate_value(device, index, work);
        const int16_t code = tacet_dense_rescale(value, device->encode, index, (int16_t)largest);
        window |= (uint32_t)((uint16_t)code & (2U * largest + 1U)) << held;
        for (held = (uint8_t)(held + device->bits); held >= 8U; held = (uint8_t)(held - 8U)) {
            message[length++] = (uint8_t)window;
            window >>= 8;
        }
    }
    if (held > 0U) {
        message[length++] = (uint8_t)window;
    }
    return length;
}

#endif
