/* @banner@
 *
 * Compares the scores and classes of @name@.h with the desktop's, and offers it damaged messages. */
#include "tacet_selftest.h"
#include "@name@.h"

/* What a firmware needs. Built with TACET_MODEL_ONLY, this is what is measured. */
static @name@_state state;
static uint8_t message[@NAME@_MESSAGE_BYTES];

int @name@_test_receive(uint16_t device, size_t length);
int @name@_test_classify(void);

TACET_ENTRY int @name@_test_receive(uint16_t device, size_t length) {
    return @name@_receive(&state, device, message, length);
}

TACET_ENTRY int @name@_test_classify(void) {
    return @name@_classify(&state);
}

#ifndef TACET_MODEL_ONLY

typedef struct {
    int32_t answer;
    int16_t scores[@MODEL@_CLASSES];
    uint32_t lengths[@NAME@_DEVICES]; /* 0 for silence */
    uint8_t messages[@all_message_bytes@];
} test_vector;

static const test_vector vectors[] TACET_FLASH = {
@vectors@};

@tables_match@

/* The message cut short, empty, with one bit wrong, and from an unknown device. */
static int takes_damaged(uint16_t device, size_t length, uint32_t variety) {
    const size_t byte = (size_t)variety < length ? (size_t)variety : length - 1U;
    const uint8_t bit = (uint8_t)(1U << (variety & 7U));
    int taken = @name@_test_receive(device, length - 1U) | @name@_test_receive(device, 0);
    message[byte] ^= bit;
    taken |= @name@_test_receive(device, length);
    message[byte] ^= bit;
    return taken | @name@_test_receive(@NAME@_DEVICES, length);
}

static void test_sample(tacet_selftest_result* result, const test_vector* vector, int measured) {
    const uint8_t* next = vector->messages;
    int answer = 0;
    int same = 1;
    (void)measured;
    @name@_init(&state); /* Each vector is the first sample after a boot. */
    for (uint16_t device = 0; device < @NAME@_DEVICES; ++device) {
        const size_t length = (size_t)tacet_flash_u32(vector->lengths + device);
        tacet_copy_from_flash(message, next, length);
        next += length;
        if (length != 0U) {
            int taken = 0;
            TACET_MEASURED(0, measured, taken = @name@_test_receive(device, length));
            tacet_expect(result, TACET_CHECK_MESSAGE, taken);
            tacet_expect(result, TACET_CHECK_REJECTION, !takes_damaged(device, length, result->vectors));
        }
    }
    TACET_MEASURED(1, measured, answer = @name@_test_classify());
    for (size_t index = 0; index < @MODEL@_CLASSES; ++index) {
        same &= state.scores[index] == tacet_flash_i16(vector->scores + index);
    }
    tacet_expect(result, TACET_CHECK_SCORES, same);
    tacet_expect(result, TACET_CHECK_CLASS, answer == (int)tacet_flash_i32(&vector->answer));
    ++result->vectors;
}

#if @NAME@_EXPIRY_SAMPLES > 0 && TACET_HAS_VECTOR(0)
/* One device's messages come late, twice, out of order and after a restart, and then stop. */
static const uint8_t arrivals[] TACET_FLASH = {
@stream_messages@};

static int stream_matches(void) {
    const size_t length = sizeof arrivals / @stream_arrivals@;
    uint32_t digest = 0;
    @name@_init(&state);
    for (size_t sample = 0; sample < @stream_samples@; ++sample) {
        if (sample < @stream_arrivals@) {
            tacet_copy_from_flash(message, arrivals + sample * length, length);
            digest = tacet_digest(digest, (uint32_t)@name@_test_receive(@stream_device@, length));
        }
        digest = tacet_digest(digest, (uint32_t)(@name@_test_classify() + 1));
        digest = tacet_digest(digest, (uint16_t)state.scores[0]);
        digest = tacet_digest(digest, @name@_missing(&state, @stream_device@) ? 0U : @name@_age(&state, @stream_device@) + 1U);
    }
    return digest == @stream_digest@;
}
#endif

void @name@_selftest(tacet_selftest_result* result);
void @name@_selftest(tacet_selftest_result* result) {
    tacet_selftest_clear(result);
    for (size_t index = 0; index < sizeof vectors / sizeof *vectors; ++index) {
        test_sample(result, vectors + index, index < 2U);
    }
#if @NAME@_EXPIRY_SAMPLES > 0 && TACET_HAS_VECTOR(0)
    tacet_expect(result, TACET_CHECK_REJECTION, stream_matches());
#endif
    tacet_expect(result, TACET_CHECK_TABLES, tables_match());
}

#endif
