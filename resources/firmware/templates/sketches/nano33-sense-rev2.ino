/* The library, from version 1.2, leaves the gyroscope on and has no end(). So the chip is set up here, in
 * its low-power modes as far as they reach the rate, and switched through Bosch's own calls. */
#include <Arduino_BMI270_BMM150.h>

class SwitchedImu : public BoschSensorClass {
public:
    struct bmi2_dev* chip = nullptr;

    SwitchedImu() : BoschSensorClass(Wire1) {}

    bool run(uint8_t sensor, bool on) {
        return (on ? bmi2_sensor_enable(&sensor, 1, chip) : bmi2_sensor_disable(&sensor, 1, chip)) == BMI2_OK;
    }

    bool set_up(float wanted_hertz) {
        uint8_t rate = BMI2_ACC_ODR_0_78HZ; /* Each further code doubles it, for the gyroscope too. */
        for (float hertz = 0.78125F; hertz < wanted_hertz && rate < BMI2_ACC_ODR_1600HZ; hertz *= 2) {
            ++rate;
        }
        struct bmi2_sens_config parts[2] = {};
        parts[0].type = BMI2_ACCEL;
        parts[0].cfg.acc.odr = rate;
        parts[0].cfg.acc.range = BMI2_ACC_RANGE_4G;
        parts[0].cfg.acc.bwp = BMI2_ACC_OSR4_AVG1;
        parts[0].cfg.acc.filter_perf = imu_hertz <= 400 ? BMI2_POWER_OPT_MODE : BMI2_PERF_OPT_MODE;
        parts[1].type = BMI2_GYRO;
        parts[1].cfg.gyr.odr = rate > BMI2_GYR_ODR_25HZ ? rate : BMI2_GYR_ODR_25HZ;
        parts[1].cfg.gyr.range = BMI2_GYR_RANGE_2000;
        parts[1].cfg.gyr.ois_range = BMI2_GYR_OIS_2000;
        parts[1].cfg.gyr.bwp = BMI2_GYR_NORMAL_MODE;
        parts[1].cfg.gyr.noise_perf = BMI2_POWER_OPT_MODE;
        parts[1].cfg.gyr.filter_perf = imu_hertz <= 100 ? BMI2_POWER_OPT_MODE : BMI2_PERF_OPT_MODE;
        return bmi2_set_sensor_config(parts, 2, chip) == BMI2_OK &&
               bmi2_set_adv_power_save(BMI2_ENABLE, chip) == BMI2_OK;
    }

protected:
    using BoschSensorClass::configure_sensor;

    int8_t configure_sensor(struct bmi2_dev* found) override {
        chip = found;
        return set_up(imu_hertz) ? BMI2_OK : BMI2_E_COM_FAIL;
    }
};

static SwitchedImu imu;

static bool imu_begin() {
    return imu.begin(BOSCH_ACCELEROMETER_ONLY); /* That only leaves the magnetometer out. */
}

static bool imu_switch(uint8_t parts) {
    return imu.run(BMI2_ACCEL, parts & accelerometer) && imu.run(BMI2_GYRO, parts & gyroscope);
}

@library_read@