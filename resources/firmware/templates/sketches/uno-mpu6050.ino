/* An MPU-6050 with SDA on A4, SCL on A5 and AD0 low. It runs on its own oscillator, because a clock from the
 * gyroscope would stop with it. */
#include <Wire.h>

static const uint8_t imu_address = 0x68;

static bool imu_write(uint8_t first_register, uint8_t first, uint8_t second) {
    Wire.beginTransmission(imu_address);
    Wire.write(first_register);
    Wire.write(first);
    Wire.write(second);
    return Wire.endTransmission() == 0;
}

static bool imu_begin() {
    Wire.begin();
    Wire.setClock(400000);
#if defined(WIRE_HAS_TIMEOUT)
    Wire.setWireTimeout(3000, true);
#endif
    /* It is woken through PWR_MGMT_1; then GYRO_CONFIG and ACCEL_CONFIG choose 2000 degrees a second and 16 g. */
    return imu_write(0x6B, 0x08, 0x07) && imu_write(0x1B, 0x18, 0x18);
}

/* Alone, the accelerometer sleeps between readings, which it can take 5, 20 or 40 times a second. */
static bool imu_switch(uint8_t parts) {
    const uint8_t sleep = 0x40, cycle = 0x20, no_thermometer = 0x08;
    const uint8_t wake_rate = imu_hertz <= 5 ? 0x40 : imu_hertz <= 20 ? 0x80 : 0xC0;
    const uint8_t mode = parts == 0 ? sleep : parts == accelerometer && imu_hertz <= 40 ? cycle : 0;
    const uint8_t standby = (parts & accelerometer ? 0 : 0x38) | (parts & gyroscope ? 0 : 0x07);
    return imu_write(0x6B, mode | no_thermometer, wake_rate | standby); /* PWR_MGMT_1 and PWR_MGMT_2 */
}

static bool imu_read(uint8_t part, int16_t* counts) {
    Wire.beginTransmission(imu_address);
    Wire.write(part == accelerometer ? 0x3B : 0x43); /* ACCEL_XOUT_H or GYRO_XOUT_H */
    if (Wire.endTransmission(false) != 0 || Wire.requestFrom(imu_address, (uint8_t)6) != 6) {
        return false;
    }
    for (uint8_t axis = 0; axis < 3; ++axis) {
        const uint16_t high = (uint16_t)Wire.read();
        counts[axis] = (int16_t)(high << 8 | (uint16_t)Wire.read());
    }
    return true;
}
