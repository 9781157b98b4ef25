/* Switch your accelerometer's motion detector here, with a threshold of @NAME@_MOTION_STEP readings. */
static void watch_for_motion(bool on) {
    (void)on;
}

/* Return whether it has fired since the last call. */
static bool moved() {
    return true;
}
