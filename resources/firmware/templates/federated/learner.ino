/* @banner@
 *
 * One learner. It replays generated samples, and prints the numbers of its answer and of the label at 115200 baud.
 * Put your sensors in read_sensors(), and your radio in transmit() and listen(). */
#include <@model@_learner.h>

static const uint16_t id = 0; /* another for each learner */

static const struct {
    int16_t label;
    int32_t readings[@MODEL@_LEARNER_WINDOW_ROWS * @MODEL@_LEARNER_READINGS];
} generated[] TACET_FLASH = {
@samples@};

static @model@_learner_state learner;

/* On an AVR, what is learnt goes to the EEPROM. With room for only one slot, a write that is cut short sends
 * the learner back to the trained model. On other chips, put your own storage in save() and restore(). */
#if defined(E2END) && defined(__AVR__) && E2END + 1 >= @MODEL@_LEARNER_SAVED_BYTES
#include <avr/eeprom.h>

static uint8_t* slot(int number) {
    return (uint8_t*)(E2END + 1 >= 2 * @MODEL@_LEARNER_SAVED_BYTES ? number * @MODEL@_LEARNER_SAVED_BYTES : 0);
}

static void write_byte(void* start, size_t offset, uint8_t byte) {
    eeprom_update_byte((uint8_t*)((size_t)start + offset), byte);
}

static uint8_t read_byte(const void* start, size_t offset) {
    return eeprom_read_byte((const uint8_t*)((size_t)start + offset));
}

static void save() {
    @model@_learner_save_with(&learner, write_byte, slot(@model@_learner_next_slot(&learner)));
}

static void restore() {
    @model@_learner_restore_with(&learner, read_byte, slot(0));
    @model@_learner_restore_with(&learner, read_byte, slot(1));
}
#else
static void save() {}
static void restore() {}
#endif

/* An EEPROM stands about 100,000 writes, which is eleven years of one an hour. */
static const uint64_t save_microseconds = 3600000000ULL;
static const uint64_t row_microseconds =
    @MODEL@_LEARNER_ROW_MICROSECONDS > 0 ? @MODEL@_LEARNER_ROW_MICROSECONDS : 200000UL / @MODEL@_LEARNER_WINDOW_ROWS;

/* Returns the class, or -1 where it is not known. */
static int read_sensors(int32_t* readings) {
    static size_t sample = 0;
    static size_t row = 0;
    const int label = tacet_flash_i16(&generated[sample].label);
    for (size_t index = 0; index < @MODEL@_LEARNER_READINGS; ++index) {
        readings[index] = tacet_flash_i32(generated[sample].readings + row * @MODEL@_LEARNER_READINGS + index);
    }
    if (++row == @MODEL@_LEARNER_WINDOW_ROWS) {
        row = 0;
        sample = (sample + 1) % (sizeof generated / sizeof *generated);
    }
    return label;
}

/* Sends the first `length` bytes of learner.io.message to the coordinator. */
static void transmit(size_t length) {
    if (length > 0) {
        Serial.print(F("send bytes: "));
        Serial.println(length);
    }
}

/* Puts what the coordinator sent in learner.io.message, and returns its length, or 0. */
static size_t listen() {
    return 0;
}

@sleep@
void setup() {
    Serial.begin(115200);
    @model@_learner_init(&learner, id);
    restore();
    transmit(@model@_learner_hello(&learner));
    start_clock();
}

void loop() {
    int32_t readings[@MODEL@_LEARNER_READINGS];
    const int label = read_sensors(readings);
    transmit(@model@_learner_step(&learner, readings, label));
    if (learner.answer >= 0) {
        Serial.print(learner.answer);
        Serial.print(' ');
        Serial.println(label);
    }
    if (learner.suspect >= 0) {
        Serial.print(F("not learning: check channel "));
        Serial.println(learner.suspect);
    }
    static uint64_t unsaved_microseconds = 0;
    unsaved_microseconds += row_microseconds;
    if (unsaved_microseconds >= save_microseconds) {
        unsaved_microseconds = 0;
        save();
    }
    if (const size_t length = listen()) {
        transmit(@model@_learner_receive(&learner, learner.io.message, length));
    }
    wait_for_next(row_microseconds);
}
