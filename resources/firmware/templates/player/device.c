#include "@name@.h"

static @name@_state @name@_played;

/* Returns 1 if the row completes a sample. Sensors that the device has not asked for give nothing. */
static int play_@name@(int restart, int32_t* readings) {
    static const uint8_t sensor_bits[] = {
@sensor_bits@};
    @name@_state* device = &@name@_played;
    uint8_t message[@NAME@_MESSAGE_BYTES];
    if (restart) {
        @name@_init(device);
    }
    if (@name@_idle_rows(device) > 0) {
        @name@_skip(device, 1);
        return 0;
    }
    for (size_t index = 0; index < @NAME@_READINGS; ++index) {
        readings[index] = @name@_sensors(device) >> sensor_bits[index] & 1U ? readings[index] : TACET_MISSING;
    }
    const size_t length = @name@_step(device, readings, message);
    if (length > 0) {
        @model@_centre_receive(&centre, @NAME@_ID, message, length);
    }
    return device->decided;
}

