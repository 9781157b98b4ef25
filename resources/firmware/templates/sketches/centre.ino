/* @banner@
 *
 * The fusion centre. It replays messages for generated samples and prints their classes, at 115200 baud.
 * Give @model@_centre_receive() what your radio hears instead. */
#include <@model@_centre.h>

static const struct {
    uint32_t lengths[@MODEL@_CENTRE_DEVICES];
    uint8_t messages[@bytes@];
} recorded[] TACET_FLASH = {
@recorded@};

static @model@_centre_state centre;

@sleep@
void setup() {
    Serial.begin(115200);
    start_clock();
}

void loop() {
    static size_t sample = 0;
    const uint8_t* next = recorded[sample].messages;
    for (uint16_t device = 0; device < @MODEL@_CENTRE_DEVICES; ++device) {
        uint8_t message[@MODEL@_CENTRE_MESSAGE_BYTES];
        const size_t length = (size_t)tacet_flash_u32(recorded[sample].lengths + device);
        for (size_t index = 0; index < length; ++index) {
            message[index] = tacet_flash_u8(next++);
        }
        if (length > 0) {
            @model@_centre_receive(&centre, device, message, length);
        }
    }
    Serial.println(@model@_class_name(@model@_centre_classify(&centre)));
    sample = (sample + 1) % (sizeof recorded / sizeof *recorded);
    if (sample == 0) {
        @model@_centre_init(&centre); /* only because the replay starts again */
    }
    wait_for_next(@MODEL@_CENTRE_SAMPLE_MICROSECONDS > 0 ? @MODEL@_CENTRE_SAMPLE_MICROSECONDS : 1000000UL);
}
