/* The library gives g and degrees a second, for ranges of 4 and 2000. */
static bool imu_read(uint8_t part, int16_t* counts) {
    float values[3];
    if ((part == accelerometer ? imu.readAcceleration(values[0], values[1], values[2])
                               : imu.readGyroscope(values[0], values[1], values[2])) != 1) {
        return false;
    }
    for (uint8_t axis = 0; axis < 3; ++axis) {
        const long count = lroundf(values[axis] * (part == accelerometer ? 8192.0F : 16.384F));
        counts[axis] = (int16_t)(count > 32767 ? 32767 : count);
    }
    return true;
}
