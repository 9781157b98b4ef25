/* SPDX-License-Identifier: 0BSD
 * The centre of a gated network. It holds each device's newest message until the next one comes or it
 * expires, classifies what it holds, and decides on alarms. It counts time in calls of
 * tacet_centre_classify(), which it makes once in each sampling period. */
#ifndef TACET_CENTRE_H
#define TACET_CENTRE_H

#include "tacet_decision.h"
#include "tacet_fusion.h"
#include "tacet_radio.h"

#define TACET_CENTRE_UNKNOWN                                                                                 \
    (-1) /* It is the answer with no sound device, or for a sample unlike any in training. */

typedef struct {
    const tacet_fusion* fusion;
    const tacet_alarm* alarms;    /* These two lie in RAM, and may be NULL. */
    const tacet_novelty* novelty; /* It reads the decoded messages. */

    /* A message is held for this many more samples after its own. It is 0 for devices without memory, whose
     * messages have no numbers. */
    uint16_t expiry;
    uint8_t alarm_count;
} tacet_centre;

typedef struct {
    int32_t answer;
    uint16_t network;
    uint16_t started; /* Bit N is set if alarm N started at the last sample. */
    uint8_t settled;  /* The answer is that of the messages now held, so the layers need not run again. */
} tacet_centre_state;

/* Where a centre's state lies. All of it starts as zeros. */
typedef struct {
    tacet_centre_state* state;
    tacet_peer* links;         /* Each device has one. */
    tacet_alarm_state* alarms; /* Each alarm has one. */
    int16_t* work;             /* It has tacet_fusion_work_count() words. */
    int16_t* scores;
} tacet_centre_ram;

/* Holds the content of a device's message, or with NULL notes that the device is faulty. */
static inline void tacet_centre_hold(const tacet_centre* centre, const tacet_centre_ram* ram, uint16_t device,
                                     const uint8_t* content) {
    tacet_peer_take(ram->links + device, !content);
    if (content) {
        tacet_fusion_store(centre->fusion, ram->work, device, content);
    } else {
        tacet_fusion_drop(centre->fusion, ram->work, device);
    }
    ram->state->settled = 0;
}

/* Returns 1 if the message is taken. One that is damaged, repeated or overtaken, or that comes from another
 * device, model or network, returns 0 and so counts as silence. */
static inline int tacet_centre_receive(const tacet_centre* centre, const tacet_centre_ram* ram,
                                       uint16_t device, const uint8_t* message, size_t length) {
    const tacet_fusion* fusion = centre->fusion;
    if (device >= fusion->devices || fusion->links[device].values == 0U) {
        return 0;
    }
    const int numbered = centre->expiry > 0U;
    const uint16_t seed = (uint16_t)(fusion->links[device].checksum_seed ^ ram->state->network);
    const int notice =
        tacet_radio_intact((uint16_t)(seed ^ TACET_RADIO_NOTICE), 0U, numbered, message, length);
    const size_t content = tacet_dense_packed_bytes(fusion->links[device].values, fusion->bits);
    if (!(notice || tacet_radio_intact(seed, content, numbered, message, length)) ||
        (numbered && !tacet_peer_is_new(ram->links + device, message, length))) {
        return 0;
    }
    /* NOLINTNEXTLINE(modernize-use-nullptr): this is C */
    tacet_centre_hold(centre, ram, device, notice ? NULL : message);
    return 1;
}

/* Lets one sampling period pass, and drops the messages that expire. Returns whether any device is not
 * missing. */
static inline int tacet_centre_tick(const tacet_centre* centre, const tacet_centre_ram* ram) {
    const tacet_fusion* fusion = centre->fusion;
    int sound = 0;
    for (uint16_t device = 0; device < fusion->devices; ++device) {
        if (tacet_peer_tick(ram->links + device, centre->expiry)) {
            tacet_fusion_drop(fusion, ram->work, device);
            ram->state->settled = 0;
        }
        sound |=
            fusion->links[device].values != 0U && !tacet_peer_missing(ram->links + device, centre->expiry);
    }
    return sound;
}

/* Ends a sample for the alarms. They hear the scores unless no device is `sound`. */
static inline void tacet_centre_decide(const tacet_centre* centre, const tacet_centre_ram* ram, int sound) {
    /* NOLINTNEXTLINE(modernize-use-nullptr): this is C */
    const int16_t* scores = sound ? ram->scores : NULL;
    ram->state->started = tacet_alarms_step(centre->alarms, ram->alarms, centre->alarm_count, scores,
                                            tacet_fusion_classes(centre->fusion));
}

/* Returns the class or TACET_CENTRE_UNKNOWN, and writes the scores. With no sound device, each of them is 0.
 */
static inline int32_t tacet_centre_classify(const tacet_centre* centre, const tacet_centre_ram* ram) {
    const tacet_fusion* fusion = centre->fusion;
    tacet_centre_state* state = ram->state;
    const int sound = tacet_centre_tick(centre, ram);
    if (!sound) {
        for (uint16_t row = 0; row < tacet_fusion_classes(fusion); ++row) {
            ((volatile int16_t*)ram->scores)[row] =
                0; /* Being volatile, the loop cannot become a call of memset(). */
        }
        state->answer = TACET_CENTRE_UNKNOWN;
    } else if (!state->settled) {
        const uint16_t best = tacet_fusion_classify(fusion, ram->work, ram->scores);
        const int refused = centre->novelty && tacet_novelty_refuses(centre->novelty, ram->work);
        state->answer = refused ? TACET_CENTRE_UNKNOWN : (int32_t)best;
        state->settled = fusion->cell_size == 0U;
    }
    tacet_centre_decide(centre, ram, sound);
    return state->answer;
}

#endif
