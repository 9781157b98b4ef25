enum { accelerometer = 1, gyroscope = 2 };
static const float imu_hertz = (float)@hertz@; /* The sensor is read this often. */

@driver@
/* The parts of the chip that give the model's sensors. */
static uint8_t parts_for(uint32_t sensors) {
    return (sensors & @accelerometer_sensors@ ? accelerometer : 0) |
           (sensors & @gyroscope_sensors@ ? gyroscope : 0);
}

static bool imu_ready = false; /* After a failure the chip is set up again. */

static void switch_sensors(uint32_t sensors) {
    static uint8_t running = 0;
    static bool reported = false;
    const uint8_t parts = parts_for(sensors);
    if (imu_ready && parts == running) {
        return;
    }
    imu_ready = (imu_ready || imu_begin()) && imu_switch(parts);
    running = parts;
    if (!imu_ready && !reported) {
        Serial.println(F("The sensor does not answer."));
    }
    reported = !imu_ready;
}

/* counts * (whole + fraction / 2^32), rounded as the desktop rounds, with no floating point. */
static int32_t reading_of(int16_t counts, uint16_t whole, uint32_t fraction) {
    const uint16_t size = counts < 0 ? 0U - (uint16_t)counts : (uint16_t)counts;
    const uint32_t part = (uint32_t)size * (uint16_t)(fraction >> 16) + ((uint32_t)size * (uint16_t)fraction >> 16);
    const int32_t reading = (int32_t)((uint32_t)size * whole + ((part + 0x8000U) >> 16));
    return counts < 0 ? -reading : reading;
}

/* The axes are the board's own: turn it as the training data's sensor was turned, or reorder them here. */
static void read_sensors(uint32_t sensors, int32_t* readings) {
    const uint8_t parts = parts_for(sensors);
    int16_t counts[3];
    for (size_t index = 0; index < @NAME@_READINGS; ++index) {
        readings[index] = TACET_MISSING;
    }
@reads@}
