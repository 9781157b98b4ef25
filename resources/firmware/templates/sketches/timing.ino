static void next_reading(uint32_t sensors, int32_t* readings) {
    wait_for_next(reading_microseconds);
    read_sensors(sensors, readings);
}

static void skip_readings(uint32_t count) {
    wait_for_next(count * reading_microseconds);
}
