/* @banner@
 *
 * The learner of the model "@model@", which carries on from where the simulation ended.
 * Call @name@_init() once, @name@_step() with each row of readings, and
 * @name@_receive() with each message from the coordinator. A row holds:
 *
@readings_comment@
 *
 * Give TACET_MISSING for a reading that a sensor did not deliver. While a channel keeps reading far outside
 * the training range, or keeps missing, the learner predicts but does not learn; state->suspect names it. */
#ifndef @guard@
#define @guard@

#include "@model@_model.h"
#include "@core@.h"
#include "tacet_range.h"
#include "tacet_window.h"

#define @NAME@_READINGS @readings@ /* in a row */
#define @NAME@_WINDOW_ROWS @window_length@
#define @NAME@_ROW_MICROSECONDS @row_microseconds@ /* Read the sensors this often. It is 0 if the data did not say. */
#define @NAME@_BATCH @batch@ /* labelled samples in a round */
#define @NAME@_FLEET @learners@ /* learners */
#define @NAME@_MESSAGE_BYTES @message_bytes@ /* the longest, in either direction */
/* The buffer that an MQTT client needs: the longest message, with its header and any fleet's topic. */
#define @NAME@_MQTT_PACKET_BYTES (@NAME@_MESSAGE_BYTES + 88)
#define @NAME@_SAVED_BYTES @saved_bytes@

@tables@
/* It points into itself, so do not copy or move one. */
typedef struct {
    int answer;            /* the class predicted for the last row; -1 if that completed no window */
    tacet_verdict verdict; /* on the last message received */
    int suspect;           /* the first channel whose readings keep it from learning, or -1 */
    uint16_t unsound_rows; /* this many more rows share a window with a suspect one */
    uint8_t doubts[@NAME@_READINGS];
    uint16_t labelled;     /* samples of this round so far */
    @core@ core;
    union { /* to save RAM; so every call overwrites the message of the one before */
        uint8_t message[@NAME@_MESSAGE_BYTES];
        uint32_t scratch[@scratch_words@]; /* starts with the classes' scores after a step without a label */
@shared_members@    } io;
@members@    uint8_t memory[@memory_bytes@];
} @name@_state;

@reading_helper@
/* Each learner needs its own `id`, from 0 to @NAME@_FLEET - 1. */
static inline void @name@_init(@name@_state* state, uint16_t id) {
    tacet_clear(state, sizeof *state);
    state->answer = state->suspect = -1;
    tacet_range_start(&@name@_range, state->doubts);
    @core@_start(&state->core, &@name@_tree, &@name@_rules, id, state->memory, state->io.scratch);
    @core@_load(&state->core, @name@_weights, @name@_counts, @name@_count_scale);
}

/* Predicts state->answer, and then learns `label`; give -1 where the class is not known. Returns the number of
 * bytes of state->io.message to send to the coordinator, which is mostly 0. */
static inline size_t @name@_step(@name@_state* state,
        const int32_t readings[@NAME@_READINGS], int label) {
    state->suspect = tacet_range_check(&@name@_range, state->doubts, readings);
    state->unsound_rows = (uint16_t)(state->suspect >= 0 ? @NAME@_WINDOW_ROWS : state->unsound_rows - (state->unsound_rows > 0));
    const int16_t* features = @push@;
    state->answer = -1;
    if (!features) {
        return 0;
    }
    @core@_observe(&state->core, features);
    state->answer = (int)@core@_predict(&state->core);
    if (label < 0 || label >= @MODEL@_CLASSES || state->unsound_rows) {
        return 0;
    }
    @core@_learn(&state->core, (uint16_t)label);
    if (++state->labelled < @NAME@_BATCH) {
        return 0;
    }
    state->labelled = 0;
    return @core@_end_round(&state->core, state->io.message);
}

/* Returns the number of bytes of state->io.message to send back, or 0. `message` may be that very buffer.
 * One that is short, corrupt or not for this learner changes nothing; state->verdict tells. */
static inline size_t @name@_receive(@name@_state* state, const uint8_t* message, size_t length) {
    size_t reply_length = 0;
    state->verdict = @core@_receive(&state->core, message, length, state->io.message, &reply_length);
    return reply_length;
}

/* The name of a channel, such as state->suspect, in UTF-8. The names take memory only if this is called. */
static inline const char* @name@_channel_name(int channel) {
    switch (channel) {
@channel_cases@    default:
        return "";
    }
}

/* Optional: a message that asks for the fleet's current model, to send on joining. Returns its length. */
static inline size_t @name@_hello(@name@_state* state) {
    return @core@_speak(&state->core, TACET_WIRE_HELLO, state->io.message);
}

/* Optional: after a break in the readings, so that no window spans it. */
static inline void @name@_new_recording(@name@_state* state) {
@restart@}

/* Saving and restoring. Keep two slots of @NAME@_SAVED_BYTES, in EEPROM, flash or files. Write each save to
 * the slot that @name@_next_slot() named before it, so that a write cut short spoils only the older copy.
 * After @name@_init(), restore from both slots in any order: the newer sound one is kept. */
static inline int @name@_next_slot(const @name@_state* state) {
    return (int)(state->core.saves & 1U);
}

/* Calls `write` for each byte in turn, and so needs no buffer. */
static inline void @name@_save_with(@name@_state* state, tacet_write_byte write, void* context) {
    @core@_save(&state->core, write, context);
}

/* Returns 1, or 0 without changing anything if the bytes are blank, damaged, another's or no newer. */
static inline int @name@_restore_with(@name@_state* state, tacet_read_byte read, const void* context) {
    return @core@_restore(&state->core, read, context);
}

/* These two do the same with an array. Saving returns the length. */
static inline size_t @name@_save(@name@_state* state, uint8_t bytes[@NAME@_SAVED_BYTES]) {
    @name@_save_with(state, tacet_write_to_array, bytes);
    return @NAME@_SAVED_BYTES;
}

static inline int @name@_restore(@name@_state* state, const uint8_t* bytes, size_t length) {
    return length >= @NAME@_SAVED_BYTES && @name@_restore_with(state, tacet_read_from_array, bytes);
}

#endif
