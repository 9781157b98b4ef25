/* SPDX-License-Identifier: 0BSD
 * One device of a gated network. Each sample goes through the same stages, of which a method leaves some out:
 *
 *     features -> health -> encoder -> hidden units -> state or gate -> message or silence
 *
 * tacet_device_think() runs those that do not depend on the radio, and tacet_device_speak() the last. */
#ifndef TACET_DEVICE_H
#define TACET_DEVICE_H

#include "tacet_gate.h"
#include "tacet_health.h"
#include "tacet_memory.h"
#include "tacet_radio.h"

/* What a device has made of a sample. */
#define TACET_DEVICE_SILENT 0
#define TACET_DEVICE_READY 1 /* It has a new state, or without memory the content of a message. */
#define TACET_DEVICE_FAULTY 2

typedef struct {
    const tacet_gate* gate;
    const tacet_memory* memory; /* These two may be NULL. */
    const tacet_health* health;
} tacet_device;

/* Zeros are the state after a boot. The functions also take `kept`, an array that lasts as long: with memory
 * the state and what was last sent of it, and then the words of the health checks. */
typedef struct {
    tacet_sender sender;
    uint8_t doubt;
    uint8_t begun;       /* The state has taken a sample since the boot, or since a fault. */
    uint8_t told_faulty; /* The last message was a notice. */
} tacet_device_state;

static inline size_t tacet_device_memory_count(const tacet_device* device) {
    return device->memory ? 2U * (size_t)device->gate->values : 0U;
}

/* `lacks` is as in tacet_health.h, and `sensed` says whether the switched sensors ran. `features` may be
 * `work` itself. A device without memory that is ready has written its content to `message`. */
static TACET_FOLDED uint8_t tacet_device_think(const tacet_device* device, tacet_device_state* state,
                                               int16_t* kept, const int16_t* features, uint8_t lacks,
                                               int sensed, int16_t* work, uint8_t* message) {
    const tacet_gate* gate = device->gate;
    if (device->health) {
        int16_t* checked = kept + tacet_device_memory_count(device);
        const int faulty = tacet_health_step(device->health, features, lacks, sensed, checked, &state->doubt);
        if (device->memory && !state->begun) {
            tacet_sender_stir(&state->sender, checked, (uint16_t)(2U * device->health->count));
        }
        if (faulty) {
            state->begun = 0;
            return TACET_DEVICE_FAULTY;
        }
    }
    tacet_gate_encode(gate, features, sensed, work);
    if (device->memory) {
        if (!state->begun) {
            tacet_sender_stir(&state->sender, work, gate->inputs);
        }
        tacet_memory_step(device->memory, &gate->compress, !state->begun, work, kept);
        state->begun = 1;
    } else if (tacet_gate_open(gate, work)) {
        /* NOLINTNEXTLINE(modernize-use-nullptr): this is C */
        tacet_gate_pack(gate, work, NULL, message);
    } else {
        return TACET_DEVICE_SILENT;
    }
    return TACET_DEVICE_READY;
}

/* Returns 0 for silence, or the length of the message. A faulty device without memory sends a notice for
 * every sample, because its silence would be taken for an answer. */
static TACET_FOLDED size_t tacet_device_speak(const tacet_device* device, tacet_device_state* state,
                                              int16_t* kept, uint8_t thought, uint8_t* message) {
    const tacet_gate* gate = device->gate;
    const tacet_memory* memory = device->memory;
    const uint8_t faulty = thought == TACET_DEVICE_FAULTY;
    if (memory) {
        volatile int16_t* sent =
            kept + gate->values; /* Being volatile, its loop cannot become a call of memcpy(). */
        const int news = faulty != state->told_faulty ||
                         (!faulty && tacet_memory_has_news(memory, kept, kept + gate->values, gate->values));
        if (!tacet_sender_speaks(&state->sender, news, memory->heartbeat, memory->first_wait)) {
            return 0;
        }
        state->told_faulty = faulty;
        for (uint16_t index = 0; index < gate->values; ++index) {
            sent[index] = kept[index];
        }
        /* NOLINTNEXTLINE(modernize-use-nullptr): this is C */
        tacet_gate_pack(gate, NULL, kept, message);
    } else if (thought == TACET_DEVICE_SILENT) {
        return 0;
    }
    return tacet_sender_seal(
        &state->sender, (uint16_t)(gate->checksum_seed ^ (faulty ? TACET_RADIO_NOTICE : 0U)), memory ? 1 : 0,
        message, faulty ? 0U : tacet_dense_packed_bytes(gate->values, gate->bits));
}

#endif
