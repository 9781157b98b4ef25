/* The chip's detector needs 50 readings a second. Its threshold counts in 2048ths of a g. */
static void watch_for_motion(bool on) {
    static bool watching = false;
    if (!imu_ready || on == watching) {
        return;
    }
    uint8_t feature = BMI2_ANY_MOTION;
    struct bmi2_sens_config detector = {};
    detector.type = BMI2_ANY_MOTION;
    detector.cfg.any_motion.duration = 1;
    detector.cfg.any_motion.threshold = (uint16_t)constrain(2048 * @motion_g@, 1, 2047);
    detector.cfg.any_motion.select_x = detector.cfg.any_motion.select_y = detector.cfg.any_motion.select_z = 1;
    struct bmi2_sens_int_config signal = {BMI2_ANY_MOTION, BMI2_INT1};
    imu_ready = imu.set_up(on && imu_hertz < 50 ? 50 : imu_hertz) &&
                (on ? bmi270_set_sensor_config(&detector, 1, imu.chip) == BMI2_OK &&
                          bmi270_map_feat_int(&signal, 1, imu.chip) == BMI2_OK &&
                          bmi270_sensor_enable(&feature, 1, imu.chip) == BMI2_OK
                    : bmi270_sensor_disable(&feature, 1, imu.chip) == BMI2_OK);
    watching = on && imu_ready;
}

/* Reading the status clears it. A chip that does not answer wakes the board, which then finds the fault. */
static bool moved() {
    uint16_t status = 0;
    return !imu_ready || bmi2_get_int_status(&status, imu.chip) != BMI2_OK || (status & BMI270_ANY_MOT_STATUS_MASK);
}
