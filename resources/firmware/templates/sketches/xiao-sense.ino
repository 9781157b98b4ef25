/* The library Seeed Arduino LSM6DS3 powers the chip and finds its bus. Its settings count only in begin(),
 * so the registers are written here. */
#include <LSM6DS3.h>

static LSM6DS3 imu(I2C_MODE, 0x6A);

static bool imu_write(uint8_t place, uint8_t value) {
    return imu.writeRegister(place, value) == IMU_SUCCESS;
}

static bool imu_begin() {
    return imu.begin() == IMU_SUCCESS &&
           imu_write(0x12, 0x44) && /* CTRL3_C: both bytes of a value are of one reading. */
           imu_write(0x15, 0x10) && /* CTRL6_C and CTRL7_G: low-power modes at low rates. */
           imu_write(0x16, 0x80);
}

/* The ranges are the library's, 16 g and 2000 degrees a second. A rate of 0 powers a part down. */
static bool imu_switch(uint8_t parts) {
    uint8_t rate = 0x10; /* about 13 Hz; each further 0x10 doubles it */
    for (float hertz = 13; hertz < imu_hertz && rate < 0x80; hertz *= 2) {
        rate += 0x10;
    }
    return imu_write(0x10, (parts & accelerometer ? rate : 0) | 0x04) && /* CTRL1_XL */
           imu_write(0x11, (parts & gyroscope ? rate : 0) | 0x0C);       /* CTRL2_G */
}

static bool imu_read(uint8_t part, int16_t* counts) {
    /* OUTX_L_XL or OUTX_L_G. The sensor and the processor both put the low byte first. */
    return imu.readRegisterRegion((uint8_t*)counts, part == accelerometer ? 0x28 : 0x22, 6) == IMU_SUCCESS;
}
