static const int32_t generated[] TACET_FLASH = {
@rows@};

/* Start the sensors of the mask, whose bits are the header's @NAME@_SENSOR_ constants, and put the others to sleep. */
static void switch_sensors(uint32_t sensors) {
    (void)sensors;
}

/* Read the sensors of the mask. The readings of the others are ignored. */
static void read_sensors(uint32_t sensors, int32_t* readings) {
    static size_t next = 0;
    (void)sensors;
    for (size_t index = 0; index < @NAME@_READINGS; ++index) {
        readings[index] = tacet_flash_i32(generated + next++);
    }
    if (next == sizeof generated / sizeof *generated) {
        next = 0;
    }
}
