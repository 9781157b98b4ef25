/* @banner@
 *
 * Device "@title@" of the model "@model@": readings in, and either silence or a message out.
 * Call @name@_init() once, and then @name@_step() with each row of readings:
 *
@readings_comment@
 *
 * Give TACET_MISSING for a reading that a sensor did not deliver. Readings out of range saturate. */
#ifndef @guard@
#define @guard@

#ifndef TACET_DENSE_WIDTH
#define TACET_DENSE_WIDTH @bits@
#endif

@includes@#include "tacet_window.h"

#define @NAME@_ID @id@ /* by which the centre knows this device */
#define @NAME@_READINGS @readings@ /* in a row */
#define @NAME@_WINDOW_ROWS @window_length@
#define @NAME@_STRIDE_ROWS @window_stride@
#define @NAME@_ROW_MICROSECONDS @row_microseconds@ /* Read the sensors this often. It is 0 if the data did not say. */
#define @NAME@_HEARTBEAT_SAMPLES @heartbeat@ /* Messages are at most this far apart. It is 0 if there is no heartbeat. */
#define @NAME@_MESSAGE_BYTES @message_bytes@ /* the longest */

/* Each sensor has a bit in the mask of @name@_sensors(). */
#define @NAME@_SENSORS @sensor_count@
@sensor_bits@
@tables@
typedef struct {
@members@    tacet_rows_state place;
    uint8_t faulty;
    uint8_t decided; /* whether the last row completed a sample, be the outcome a message or silence */
} @name@_state;

@reading_helper@
/* Call it again after a break in the readings. @clock@ */
static inline void @name@_init(@name@_state* state) {
    tacet_clear(state, sizeof *state);
}

/* Gives the device the number of its network, which is 0 after @name@_init(). */
static inline void @name@_set_network(@name@_state* state, uint16_t network) {
    @sender@.network = @also_network@network;
}

/* Optional, straight after @name@_init(). With a number that differs from boot to boot, such as a
 * count in EEPROM, the centre follows at once even a restart on the very same readings. */
static inline void @name@_set_boot_number(@name@_state* state, uint16_t boot) {
    tacet_sender_boot(&@sender@, boot);
}

/* The coming rows that need no sensor, not even to start up. */
static inline uint16_t @name@_idle_rows(const @name@_state* state) {
    return tacet_rows_idle(&@name@_rows, &state->place);
}

/* Takes the place of @name@_step() for up to @name@_idle_rows() rows. */
static inline void @name@_skip(@name@_state* state, uint16_t rows) {
    tacet_rows_skip(&@name@_rows, &state->place, rows);
    state->decided = 0;
}

/* The sensors that must run for the next row. Switch them now, a whole row before you read them: they are asked
 * for early enough to start. The readings of the others are ignored. */
static inline uint32_t @name@_sensors(const @name@_state* state) {
    if (@name@_idle_rows(state) > 0U) {
        return 0;
    }
    return (uint32_t)(@sensors@);
}

/* Whether the last sample showed a sensor to be missing, stuck, saturated or in the wrong units. */
static inline int @name@_faulty(const @name@_state* state) {
    return state->faulty;
}

@sample@
/* Returns the number of bytes of `message` to send to the centre, or 0 to stay silent.@no_radio@ */
static inline size_t @name@_step(@name@_state* state,
        const int32_t readings[@NAME@_READINGS], uint8_t* message) {
    tacet_facts facts = {0, 0};
    int16_t* features = NULL;
    if (tacet_rows_needed(&@name@_rows, &state->place)@awake@) {
@switch_off@        features = @push@;
    }
    state->decided = (uint8_t)tacet_rows_step(&@name@_rows, &state->place, @motion@, readings, &facts);
    return state->decided ? @name@_end_sample(state, features, &facts, message) : 0U;
}

/* Call it when the radio could not deliver the last message. @lost_effect@ */
static inline void @name@_lost(@name@_state* state) {
    tacet_sender_lost(&@sender@);
}
@calls@
#endif
