/* The library switches both parts and the magnetometer together, so their registers are written here. */
#include <Arduino_LSM9DS1.h>

static LSM9DS1Class& imu = IMU;

static bool imu_write(uint8_t address, uint8_t place, uint8_t value) {
    Wire1.beginTransmission(address);
    Wire1.write(place);
    Wire1.write(value);
    return Wire1.endTransmission() == 0;
}

static bool imu_begin() {
    return imu.begin() && imu_write(0x1E, 0x22, 0x03); /* CTRL_REG3_M: the magnetometer is powered down. */
}

/* The rate is the library's 119 Hz, doubled as often as is needed. A rate of 0 powers a part down. */
static bool imu_switch(uint8_t parts) {
    const uint8_t rate = imu_hertz <= 119 ? 0x60 : imu_hertz <= 238 ? 0x80 : imu_hertz <= 476 ? 0xA0 : 0xC0;
    return imu_write(0x6B, 0x10, (parts & gyroscope ? rate : 0) | 0x18) &&   /* CTRL_REG1_G */
           imu_write(0x6B, 0x20, (parts & accelerometer ? rate : 0) | 0x10); /* CTRL_REG6_XL */
}

@library_read@