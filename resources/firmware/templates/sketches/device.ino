/* @banner@
 *
 * @about@
 *
 * It sleeps between rows, and runs only the sensors that the model asks for. At 115200 baud it prints
 * @prints@ */
#include <@name@.h>
#include <@model@_model.h>

static const uint16_t readings_a_row = @count@;
static const uint64_t reading_microseconds = @period@;
static @name@_state device;

@sleep@
@sensors@
@timing@@average@
static size_t take_row(uint8_t* message) {
    int32_t readings[@NAME@_READINGS];
    @read@(@name@_sensors(&device), readings);
    return @step@(&device, readings, message);
}
@rest@
/* Put your radio here. Returns false if it knows that the message did not arrive. */
static bool transmit(const uint8_t* message, size_t length) {
    Serial.print(F("send"));
    for (size_t index = 0; index < length; ++index) {
        Serial.print(' ');
        Serial.print(message[index], HEX);
    }
    Serial.println();
    return true;
}

void setup() {
    Serial.begin(115200);
    @name@_init(&device);
    switch_sensors(@name@_sensors(&device));
    start_clock();
    wait_for_next(100000UL); /* for the sensors to start */
}

void loop() {
    uint8_t message[@NAME@_MESSAGE_BYTES];
    const size_t length = @if_still@take_row(message);
    switch_sensors(@name@_sensors(&device));
    if (length > 0 && !transmit(message, length)) {
        @name@_lost(&device);
    }
@answer@    if (const uint16_t idle = @name@_idle_rows(&device)) {
        skip_readings((uint32_t)idle * readings_a_row);
        @name@_skip(&device, idle);
        switch_sensors(@name@_sensors(&device));
    }
}
