
@detector@
/* While the board lies still, it sleeps through whole samples, and the sensor looks out for motion. */
static size_t take_rest(uint8_t* message) {
    watch_for_motion(true);
    skip_readings((uint32_t)@NAME@_STRIDE_ROWS * readings_a_row);
    const size_t length = @name@_rest(&device, moved(), message);
    watch_for_motion(@name@_still(&device));
    return length;
}
