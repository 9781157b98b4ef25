/* SPDX-License-Identifier: 0BSD
 * Both ends of the radio link of a gated network: checksums, the numbers of messages, heartbeats and repeats.
 *
 * A message is its content, then for a device with memory its number in three bytes, least significant first,
 * and then the CRC-16 of all that, high byte first. The CRC starts from the device's seed xor the network's
 * number. A notice says that the device's sensors are faulty: it has no content, and its seed is inverted.
 *
 * The low byte of a number is 0 only in the first message after a boot. */
#ifndef TACET_RADIO_H
#define TACET_RADIO_H

#include "tacet_crc.h"

#define TACET_RADIO_NUMBER_BYTES 3U
#define TACET_RADIO_NUMBERS 0x1000000UL
#define TACET_RADIO_NEAR 4096U /* Numbers within this of each other come from one boot of the device. */
#define TACET_RADIO_NOTICE 0xFFFFU
#define TACET_RADIO_QUICK_REPEATS                                                                            \
    3U /* A lost message is repeated at once this often, and then ever later.                                \
        */

/* After this many old numbers in rising order, a silent device is believed to have restarted. A boot's first
 * message counts for all but two of them. */
#define TACET_RADIO_RISING 16U

#define TACET_CENTRE_NEVER 65535U /* A device that was never heard has this age, and no age passes it. */

/* Zeros are the state after a boot. */
typedef struct {
    uint32_t number;  /* The next message carries the low 24 bits. */
    uint16_t wait;    /* A message is due in this many samples. It is 0 only before the first. */
    uint16_t network; /* Networks that run the same model within earshot need different numbers. */
    uint8_t failures; /* This many messages in a row were lost... */
    uint8_t lost;     /* ...and the last one is among them. */
} tacet_sender;

static inline uint32_t tacet_sender_mix(uint32_t digest, uint16_t word) {
    digest = (digest + word + 1U) * 2654435761U;
    return digest ^ digest >> 15;
}

/* The count of messages starts at a digest of the first sample. So a device that restarts jumps to other
 * numbers, by which the centre tells its new messages from late ones. */
static inline void tacet_sender_stir(tacet_sender* sender, const int16_t* words, uint16_t count) {
    if (sender->wait == 0U && (sender->number & 0xFFU) == 0U) {
        for (uint16_t index = 0; index < count; ++index) {
            sender->number = tacet_sender_mix(sender->number, (uint16_t)words[index]);
        }
        sender->number &= 0xFFFF00UL;
    }
}

/* Starts the count from a number that differs between boots, in place of that digest. */
static inline void tacet_sender_boot(tacet_sender* sender, uint16_t boot) {
    sender->number = (uint32_t)(boot * 0x9E3700UL + 1U);
}

/* Lets a sample pass, and returns whether a message is to be sent: if there is `news`, or one is due. */
static inline int tacet_sender_speaks(tacet_sender* sender, int news, uint16_t heartbeat,
                                      uint16_t first_wait) {
    if (!news && sender->wait > 1U) {
        --sender->wait;
        return 0;
    }
    sender->wait = sender->wait == 0U ? first_wait : heartbeat;
    sender->failures = (uint8_t)(sender->lost ? sender->failures : 0U);
    sender->lost = 0;
    return 1;
}

/* The last message did not arrive, so the next is due sooner. With the centre away, the wait doubles until it
 * is the heartbeat's. */
static inline void tacet_sender_lost(tacet_sender* sender) {
    if (!sender->lost && sender->wait != 0U) {
        uint16_t wait = 1;
        sender->lost = 1;
        sender->failures = (uint8_t)(sender->failures + (sender->failures < TACET_RADIO_QUICK_REPEATS + 15U));
        if (sender->failures > TACET_RADIO_QUICK_REPEATS) {
            wait = (uint16_t)(1U << (sender->failures - TACET_RADIO_QUICK_REPEATS));
        }
        sender->wait = wait < sender->wait ? wait : sender->wait;
    }
}

/* Completes a message of `length` bytes of content, and returns its whole length. */
static inline size_t tacet_sender_seal(tacet_sender* sender, uint16_t seed, int numbered, uint8_t* message,
                                       size_t length) {
    if (numbered) {
        message[length++] = (uint8_t)sender->number;
        message[length++] = (uint8_t)(sender->number >> 8);
        message[length++] = (uint8_t)(sender->number >> 16);
        sender->number += (sender->number & 0xFFU) == 0xFFU ? 2U : 1U;
    }
    const uint16_t checksum = tacet_crc16((uint16_t)(seed ^ sender->network), message, length);
    message[length] = (uint8_t)(checksum >> 8);
    message[length + 1U] = (uint8_t)checksum;
    return length + 2U;
}

/* Whether a message has that many bytes of content, and the checksum that follows from `seed`. */
static inline int tacet_radio_intact(uint16_t seed, size_t content, int numbered, const uint8_t* message,
                                     size_t length) {
    /* The checksum of bytes followed by their own checksum is zero. */
    return length == content + (numbered ? TACET_RADIO_NUMBER_BYTES : 0U) + 2U &&
           tacet_crc16(seed, message, length) == 0U;
}

/* What the centre remembers of one device. Zeros are the state after a boot. A number is stored with
 * TACET_RADIO_NUMBERS added, so that 0 means none. */
typedef struct {
    uint32_t newest;  /* This is the last message that was taken. */
    uint32_t earlier; /* This was the last before the numbers jumped. */
    uint32_t refused; /* This is the last that was turned away since one was taken. */
    uint16_t age;     /* This many samples have passed since the newest came. */
    uint8_t rising;   /* This many were turned away in rising order. */
    uint8_t fresh;    /* The newest came after the last tick. */
    uint8_t alive;    /* It has not expired. */
    uint8_t faulty;   /* It said that the device's sensors are faulty. */
} tacet_peer;

/* Whether `number` is `from`, or comes soon after it. */
static inline int tacet_peer_follows(uint32_t number, uint32_t from) {
    return number != 0U && from != 0U && ((number - from) & (TACET_RADIO_NUMBERS - 1U)) < TACET_RADIO_NEAR;
}

/* A device that restarts on the very readings of an earlier boot repeats that boot's messages, as a gateway
 * might. Returns whether this old number shows such a restart. */
static inline int tacet_peer_restarted(tacet_peer* peer, uint32_t number) {
    const uint32_t before = peer->refused;
    peer->refused = number;
    if ((number & 0xFFU) == 0U) {
        /* A device that boots for every sample sends only first messages. */
        peer->rising = TACET_RADIO_RISING - 2U;
        return number == peer->newest ? !peer->fresh
                                      : number == before && (!peer->alive || (peer->newest & 0xFFU) == 0U);
    }
    if (number != before) {
        peer->rising =
            (uint8_t)(tacet_peer_follows(number, before) ? peer->rising + (peer->rising < TACET_RADIO_RISING)
                                                         : 1);
    }
    return peer->rising == TACET_RADIO_RISING && !peer->alive;
}

/* Returns whether an intact, numbered message is new, and not repeated or overtaken. A jump to other numbers
 * is followed at once, and so is a return to those before it, so no stray message locks a device out. */
static inline int tacet_peer_is_new(tacet_peer* peer, const uint8_t* message, size_t length) {
    const uint8_t* at = message + length - (TACET_RADIO_NUMBER_BYTES + 2U);
    const uint32_t number =
        (uint32_t)(TACET_RADIO_NUMBERS | at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16);
    const int onward = tacet_peer_follows(number, peer->newest);
    if (tacet_peer_follows(peer->newest, number) || (!onward && tacet_peer_follows(peer->earlier, number))) {
        if (!tacet_peer_restarted(peer, number)) {
            return 0;
        }
    } else if (!onward) {
        peer->earlier = peer->newest;
    }
    peer->newest = number;
    peer->refused = 0;
    return 1;
}

/* Notes that a message was taken. */
static inline void tacet_peer_take(tacet_peer* peer, int faulty) {
    peer->newest |= TACET_RADIO_NUMBERS;
    peer->age = 0;
    peer->fresh = 1;
    peer->alive = 1;
    peer->faulty = (uint8_t)faulty;
}

/* Lets one sampling period pass. Returns 1 if the message is now more than `expiry` samples old, and was not.
 */
static inline int tacet_peer_tick(tacet_peer* peer, uint16_t expiry) {
    peer->age = (uint16_t)(peer->age + (!peer->fresh && peer->age != TACET_CENTRE_NEVER));
    peer->fresh = 0;
    if (!peer->alive || peer->age <= expiry) {
        return 0;
    }
    peer->alive = 0;
    peer->faulty = 0;
    return 1;
}

static inline uint16_t tacet_peer_age(const tacet_peer* peer) {
    return (uint16_t)(peer->newest != 0U ? peer->age : TACET_CENTRE_NEVER);
}

/* Whether the centre does without the device. With no `expiry`, silence is no sign of trouble. */
static inline int tacet_peer_missing(const tacet_peer* peer, uint16_t expiry) {
    return peer->faulty || (expiry > 0U && !peer->alive);
}

#endif
