/* SPDX-License-Identifier: 0BSD
 * A network of one device, which runs the centre itself and sends only its answer: when that changes, when an
 * alarm starts, and at each heartbeat. Both ends are here.
 *
 * The content of a message (tacet_radio.h) is a code in two bytes, least significant first, and then a byte
 * for each alarm. That is 0, or a tag that all messages about one alarm share, so that the receiver reports
 * it once. */
#ifndef TACET_BOARD_H
#define TACET_BOARD_H

#include "tacet_centre.h"
#include "tacet_device.h"
#include "tacet_sensing.h"

#define TACET_BOARD_FAULTY 0U /* This code says that the sensors are faulty... */
#define TACET_BOARD_UNKNOWN                                                                                  \
    1U /* ...and this that the sample is unlike the training data. Classes follow.                           \
        */

/* An alarm is in this many messages that were not reported lost, for radios without acknowledgements. */
#define TACET_BOARD_ALARM_MESSAGES 3U

typedef struct {
    const tacet_device* device; /* It has memory. */
    const tacet_centre* centre;
    const tacet_novelty* novelty; /* It reads the features, and may be NULL. */
    tacet_sensing sensing;
} tacet_board;

/* Zeros are the state after a boot. */
typedef struct {
    tacet_device_state device;
    tacet_sensing_state sensing;
    uint16_t code;
    uint16_t sent_code;
    uint8_t carried; /* The tags are dropped when this has counted down to 0. */
} tacet_board_state;

static inline int32_t tacet_board_answer(uint16_t code) {
    return code <= TACET_BOARD_UNKNOWN ? TACET_CENTRE_UNKNOWN : (int32_t)code - 2;
}

static inline size_t tacet_board_content_bytes(uint8_t alarm_count) {
    return 2U + (size_t)alarm_count;
}

/* Takes one sample through the device and the centre, and plans the sensors. While the board rests,
 * `features` are not read, and the answer stands. */
static inline void tacet_board_think(const tacet_board* board, tacet_board_state* state, int16_t* kept,
                                     const tacet_centre_ram* ram, const int16_t* features,
                                     const tacet_facts* facts, int16_t* work) {
    if (state->sensing.rest > 0U) {
        tacet_centre_decide(board->centre, ram, 1);
    } else {
        const int refused = board->novelty && tacet_novelty_refuses(board->novelty, features);
        const int sensed = tacet_sensing_senses(&board->sensing, &state->sensing);
        uint8_t* content = (uint8_t*)work; /* The centre reads the state as a message would round it. */
        const int faulty = tacet_device_think(board->device, &state->device, kept, features, facts->lacks,
                                              sensed, work, content) == TACET_DEVICE_FAULTY;
        tacet_gate_pack(board->device->gate, work, kept, content);
        /* NOLINTNEXTLINE(modernize-use-nullptr): this is C */
        tacet_centre_hold(board->centre, ram, 0U, faulty ? NULL : content);
        const int32_t answer = tacet_centre_classify(board->centre, ram);
        state->code = (uint16_t)(faulty    ? TACET_BOARD_FAULTY
                                 : refused ? TACET_BOARD_UNKNOWN
                                           : (uint16_t)(answer + 2));
    }
    const int troubled = state->code == TACET_BOARD_FAULTY || state->device.doubt > 0U ||
                         (facts->lacks & TACET_LACKS_SOME) != 0U;
    tacet_sensing_step(&board->sensing, &state->sensing, troubled || facts->step > board->sensing.motion,
                       ram->scores, tacet_fusion_classes(board->centre->fusion));
}

/* Returns 0 for silence, or the length of the message. An alarm's `number` holds its tag. */
static inline size_t tacet_board_speak(const tacet_board* board, tacet_board_state* state,
                                       const tacet_centre_ram* ram, uint8_t* message) {
    const tacet_memory* memory = board->device->memory;
    tacet_sender* sender = &state->device.sender;
    const uint16_t started = ram->state->started;
    const int repeats = sender->lost;
    if (!tacet_sender_speaks(sender, started != 0U || state->code != state->sent_code, memory->heartbeat,
                             memory->first_wait)) {
        return 0;
    }
    state->sent_code = state->code;
    state->carried = (uint8_t)(started != 0U ? TACET_BOARD_ALARM_MESSAGES
                                             : (uint8_t)(state->carried - (state->carried > 0U && !repeats)));
    message[0] = (uint8_t)state->code;
    message[1] = (uint8_t)(state->code >> 8);
    for (uint8_t index = 0; index < board->centre->alarm_count; ++index) {
        uint8_t* tag = &ram->alarms[index].number;
        if (started >> index & 1) {
            *tag = (uint8_t)((sender->number + (sender->number >> 8)) | 0x80U);
        } else if (state->carried == 0U) {
            *tag = 0;
        }
        message[2U + index] = *tag;
    }
    return tacet_sender_seal(sender, board->device->gate->checksum_seed, 1, message,
                             tacet_board_content_bytes(board->centre->alarm_count));
}

/* What listens to a board. */
typedef struct {
    uint16_t checksum_seed;
    uint16_t classes;
    uint16_t expiry;
    uint8_t alarm_count;
} tacet_receiver;

/* Returns 1 if the message is taken, as tacet_centre_receive() does. It uses neither `work` nor `scores`. */
static inline int tacet_receiver_receive(const tacet_receiver* receiver, const tacet_centre_ram* ram,
                                         uint16_t device, const uint8_t* message, size_t length) {
    if (device != 0U ||
        !tacet_radio_intact((uint16_t)(receiver->checksum_seed ^ ram->state->network),
                            tacet_board_content_bytes(receiver->alarm_count), 1, message, length)) {
        return 0;
    }
    const uint16_t code = (uint16_t)(message[0] | (uint16_t)message[1] << 8);
    if (tacet_board_answer(code) >= (int32_t)receiver->classes ||
        !tacet_peer_is_new(ram->links, message, length)) {
        return 0;
    }
    tacet_peer_take(ram->links, code == TACET_BOARD_FAULTY);
    ram->state->answer = tacet_board_answer(code);
    for (uint8_t index = 0; index < receiver->alarm_count; ++index) {
        const uint8_t tag = message[2U + index];
        if (tag != 0U && tag != ram->alarms[index].number) {
            ram->alarms[index].pending = 1;
        }
        ram->alarms[index].number = tag;
    }
    return 1;
}

/* Lets one sampling period pass, and returns the answer that stands. It has a score of one nat, and others 0.
 */
static inline int32_t tacet_receiver_classify(const tacet_receiver* receiver, const tacet_centre_ram* ram) {
    tacet_peer_tick(ram->links, receiver->expiry);
    const int32_t answer = ram->links->alive ? ram->state->answer : TACET_CENTRE_UNKNOWN;
    for (uint16_t row = 0; row < receiver->classes; ++row) {
        ram->scores[row] = (int16_t)((int32_t)row == answer ? TACET_DENSE_ONE : 0);
    }
    return answer;
}

#endif
