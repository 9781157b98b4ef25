/* @name@_step() calls this. */
static inline size_t @name@_end_sample(@name@_state* state, int16_t* features,
        const tacet_facts* facts, uint8_t* message) {
@ram@    tacet_board_think(&@name@_board, &state->core, state->kept, &ram, features, facts, features);
    state->faulty = state->core.code == TACET_BOARD_FAULTY;
    return message ? tacet_board_speak(&@name@_board, &state->core, &ram, message) : 0U;
}
