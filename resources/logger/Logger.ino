/* Prints a board's accelerometer and gyroscope for Tacet to record, as one line for each row:
 *
 *     time_us:20000,ax:0.012,ay:-0.031,az:0.998,gx:0.61,gy:-0.18,gz:0.06
 *
 * Choose your board below, and install its library. Any other sketch will do that prints a line of numbers
 * for each row. */

#define MPU6050 1        /* Any board with an MPU-6050 on I2C. It needs no library. */
#define NANO_33_BLE 2    /* Arduino_LSM9DS1 */
#define NANO_33_BLE_REV2 3 /* Arduino_BMI270_BMM150 */
#define XIAO_SENSE 4     /* Seeed_Arduino_LSM6DS3 */

#ifndef BOARD
#define BOARD MPU6050
#endif

/* At 115200 baud, a board without native USB can print up to about 100 of these lines a second. */
static const unsigned long rows_a_second = 50;

/* Each board gives ax, ay and az in g, and gx, gy and gz in degrees a second. */
#if BOARD == MPU6050
#include <Wire.h>

static const uint8_t address = 0x68;

static bool write_register(uint8_t number, uint8_t value) {
    Wire.beginTransmission(address);
    Wire.write(number);
    Wire.write(value);
    return Wire.endTransmission() == 0;
}

/* It wakes the chip, and sets ranges of 8 g and 2000 degrees a second. */
static bool start_sensors() {
    Wire.begin();
    return write_register(0x6B, 0x01) && write_register(0x1C, 0x10) && write_register(0x1B, 0x18);
}

static bool read_sensors(float* row) {
    Wire.beginTransmission(address);
    Wire.write((uint8_t)0x3B);
    if (Wire.endTransmission(false) != 0 || Wire.requestFrom(address, (uint8_t)14) != 14) {
        return false;
    }
    for (int word = 0; word < 7; ++word) { /* The fourth is the temperature. */
        const uint16_t high = Wire.read();
        const int16_t counts = (int16_t)(high << 8 | Wire.read());
        if (word != 3) {
            *row++ = counts / (word < 3 ? 4096.0F : 16.4F);
        }
    }
    return true;
}

#elif BOARD == XIAO_SENSE
#include <LSM6DS3.h>
#ifdef USE_TINYUSB
#include <Adafruit_TinyUSB.h> /* Serial does not link without it. */
#endif

static LSM6DS3 imu(I2C_MODE, 0x6A);

static bool start_sensors() {
    return imu.begin() == 0;
}

static bool read_sensors(float* row) {
    row[0] = imu.readFloatAccelX();
    row[1] = imu.readFloatAccelY();
    row[2] = imu.readFloatAccelZ();
    row[3] = imu.readFloatGyroX();
    row[4] = imu.readFloatGyroY();
    row[5] = imu.readFloatGyroZ();
    return true;
}

#else
#if BOARD == NANO_33_BLE
#include <Arduino_LSM9DS1.h>
#else
#include <Arduino_BMI270_BMM150.h>
#endif

static bool start_sensors() {
    return IMU.begin();
}

static bool read_sensors(float* row) {
    return IMU.readAcceleration(row[0], row[1], row[2]) && IMU.readGyroscope(row[3], row[4], row[5]);
}
#endif

static unsigned long due;

void setup() {
    Serial.begin(115200);
    while (!start_sensors()) {
        Serial.println(F("The sensor does not answer."));
        delay(1000);
    }
    due = micros();
}

void loop() {
    static const char* const names[] = {",ax:", ",ay:", ",az:", ",gx:", ",gy:", ",gz:"};
    const unsigned long period = 1000000UL / rows_a_second;
    while ((long)(micros() - due) < 0) {
    }
    /* Rows that are overdue are left out, and the gap in their times tells Tacet so. */
    due += (micros() - due) / period * period;
    float row[6];
    if (read_sensors(row)) {
        Serial.print(F("time_us:"));
        Serial.print(due);
        for (int index = 0; index < 6; ++index) {
            Serial.print(names[index]);
            Serial.print(row[index], index < 3 ? 3 : 2);
        }
        Serial.println();
    }
    due += period;
}
