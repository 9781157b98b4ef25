
/* The class that stands, or @MODEL@_UNKNOWN: before the first sample, with a faulty sensor, and for a sample
 * that the model refuses. */
static inline int @name@_answer(const @name@_state* state) {
    return (int)tacet_board_answer(@code@);
}
