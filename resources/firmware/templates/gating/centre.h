/* @banner@
 *
 * @role@
 * Call @name@_receive() with every message that arrives, and @name@_classify() once for each
 * sample, even if nothing came. @clock@ */
#ifndef @guard@
#define @guard@

#ifndef TACET_DENSE_WIDTH
#define TACET_DENSE_WIDTH @bits@
#endif

#include "@model@_model.h"
#include "tacet_@library@.h"
#include "tacet_window.h"

#define @NAME@_DEVICES @devices@
#define @NAME@_MESSAGE_BYTES @longest_message@ /* the longest */
#define @NAME@_SAMPLE_MICROSECONDS @sample_microseconds@ /* Classify this often. It is 0 if the data did not say. */
#define @NAME@_EXPIRY_SAMPLES @expiry@ /* A message is held for this many more samples after its own. */

@tables@
typedef struct {
@members@} @name@_state;

/* A static state, being zeros, is ready without this. */
static inline void @name@_init(@name@_state* state) {
    tacet_clear(state, sizeof *state);
}

/* From now on, only the devices with this number are heard. It is 0 after @name@_init(). */
static inline void @name@_set_network(@name@_state* state, uint16_t network) {
    state->centre.network = network;
}

/* `device` is the sender's ID. Returns 1 if the message is taken. One that is short, corrupt, or from another
 * device, model or network returns 0, and counts as silence.@refusal@ */
static inline int @name@_receive(@name@_state* state, uint16_t device,
        const uint8_t* message, size_t length) {
@ram@    return tacet_@kind@_receive(&@name@_@kind@, &ram, device, message, length);
}

/* Call it once in each sampling period. Returns the number of the class, or @MODEL@_UNKNOWN if every device
 * is missing or the model refuses the sample. */
static inline int @name@_classify(@name@_state* state) {
@ram@    return (int)tacet_@kind@_classify(&@name@_@kind@, &ram);
}

/* Returns how many samples ago the device was last heard, or TACET_CENTRE_NEVER. */
static inline uint16_t @name@_age(const @name@_state* state, uint16_t device) {
    return (uint16_t)(device < @NAME@_DEVICES ? tacet_peer_age(state->links + device) : TACET_CENTRE_NEVER);
}

/* Whether the centre does without the device, because its sensors are faulty@silent@. */
static inline int @name@_missing(const @name@_state* state, uint16_t device) {
    return device >= @NAME@_DEVICES || tacet_peer_missing(state->links + device, @NAME@_EXPIRY_SAMPLES);
}
@calls@
#endif
