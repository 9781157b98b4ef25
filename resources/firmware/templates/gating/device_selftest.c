/* @banner@
 *
 * Compares the gate and the messages of @name@.h with the desktop's. */
#include "tacet_selftest.h"
#include "@name@.h"

/* What a firmware needs. Built with TACET_MODEL_ONLY, this is what is measured. */
static @name@_state state;
static int32_t readings[@NAME@_READINGS];
static uint8_t message[@NAME@_MESSAGE_BYTES];

void @name@_test_init(void);
size_t @name@_test_step(void);

TACET_ENTRY void @name@_test_init(void) {
    @name@_init(&state);
}

TACET_ENTRY size_t @name@_test_step(void) {
    return @name@_step(&state, readings, message);
}

#ifndef TACET_MODEL_ONLY

typedef struct {
    int32_t readings[@NAME@_WINDOW_ROWS * @NAME@_READINGS];
    uint32_t length; /* 0 for silence */
    uint8_t message[@NAME@_MESSAGE_BYTES];
} test_vector;

/* Generated samples first, and then extreme, missing and random readings. */
static const test_vector vectors[] TACET_FLASH = {
@vectors@};

@tables_match@

static void load_row(const test_vector* vector, size_t row) {
    for (size_t index = 0; index < @NAME@_READINGS; ++index) {
        readings[index] = tacet_flash_i32(vector->readings + row * @NAME@_READINGS + index);
    }
}

static void test_sample(tacet_selftest_result* result, const test_vector* vector, int measured) {
    const size_t last = @NAME@_WINDOW_ROWS - 1;
    const size_t expected = (size_t)tacet_flash_u32(&vector->length);
    size_t length = 0;
    int same = 1;
    (void)measured;
    @name@_test_init();
    for (size_t row = 0; row <= last; ++row) {
        load_row(vector, row);
        TACET_MEASURED(row == last ? 0 : 1, measured && (row == last || row == 1U), length = @name@_test_step());
    }
    for (size_t index = 0; index < length && index < expected; ++index) {
        same &= message[index] == tacet_flash_u8(vector->message + index);
    }
    tacet_expect(result, TACET_CHECK_GATE, state.decided && length == expected);
    tacet_expect(result, TACET_CHECK_MESSAGE, same);
    ++result->vectors;
}

#if TACET_HAS_VECTOR(0)
/* Several windows of an unbroken stream must end at the right rows, with the right messages and scores. */
static int stream_matches(void) {
    uint32_t digest = 0;
    uint32_t messages = 0;
    size_t row = 0;
#if @NAME@_HEARTBEAT_SAMPLES > 0
    uint32_t stretch = 0;
    uint32_t stretch_end = @stretch_rows@;
#endif
    @name@_test_init();
    for (uint32_t count = 0; count < @stream_rows@; ++count) {
        load_row(vectors, row);
#if @NAME@_HEARTBEAT_SAMPLES > 0
        /* Not every chip can divide. */
        if (count == stretch_end) {
            stretch_end += @stretch_rows@;
            ++stretch;
        }
        for (size_t index = 0; index < @NAME@_READINGS && count < @varied_rows@; ++index) {
            readings[index] = (stretch >> (index & 1U) & 1U) ? TACET_MISSING : readings[index];
        }
#endif
        row = row + 1U == @NAME@_WINDOW_ROWS ? 0U : row + 1U;
        const size_t length = @name@_test_step();
        if (state.decided) {
            digest = tacet_digest(digest, count);
#if @classifies@
            digest = tacet_digest(digest, (uint32_t)(@name@_answer(&state) + 1));
            for (size_t index = 0; index < @MODEL@_CLASSES; ++index) {
                digest = tacet_digest(digest, (uint16_t)state.scores[index]);
            }
#endif
        }
        digest = tacet_digest_bytes(digest, message, length);
        if (length != 0U && ++messages == 2U) {
            @name@_lost(&state);
        }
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
#if TACET_HAS_VECTOR(0)
    tacet_expect(result, TACET_CHECK_MESSAGE, stream_matches());
#endif
    tacet_expect(result, TACET_CHECK_TABLES, tables_match());
}

#endif
