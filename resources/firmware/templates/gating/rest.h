
/* An axis that changes by more than this from one row to the next is moving. The axes are readings @axes@. */
#define @NAME@_MOTION_STEP @motion_step@

/* Whether only motion matters for the sample under way, so that a sensor's own detector can take over. */
static inline int @name@_still(const @name@_state* state) {
    return state->core.sensing.rest > 0U;
}

/* If @name@_still() is true at the end of a sample, this may take the place of the next
 * @NAME@_STRIDE_ROWS steps. `moved` is whether the detector fired in that time. It returns what the last
 * of them would. */
static inline size_t @name@_rest(@name@_state* state, int moved, uint8_t* message) {
    const tacet_facts facts = {moved ? 0xFFFFFFFFUL : 0U, 0};
    state->decided = (uint8_t)@name@_still(state);
    return state->decided ? @name@_end_sample(state, state->features, &facts, message) : 0U;
}
