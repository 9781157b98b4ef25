/* The reading number `index` for a value in the unit of the training data. It saturates, and a value that is
 * no number is missing. Floating point is linked only if you call this. */
static inline int32_t @name@_reading(size_t index, double value) {
    const double scaled = @rules@;
    (void)index;
    if (scaled > -2147483647.0 && scaled < 2147483647.0) {
        return (int32_t)(scaled < 0 ? scaled - 0.5 : scaled + 0.5);
    }
    return scaled > 0 ? 2147483647 : scaled < 0 ? -2147483647 : TACET_MISSING;
}
