/* @name@_step() calls this. */
static inline size_t @name@_end_sample(@name@_state* state, int16_t* features,
        const tacet_facts* facts, uint8_t* message) {
@ram@    const uint8_t thought = tacet_device_think(&@name@_device, &state->core, state->kept,
        features, facts->lacks, 1, features, message);
    const size_t length = tacet_device_speak(&@name@_device, &state->core, state->kept, thought, message);
    state->faulty = thought == TACET_DEVICE_FAULTY;
@classify@    return length;
}
