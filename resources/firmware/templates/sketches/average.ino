
/* The model was trained on means of the readings since the row before. The very first row has only one. */
static void next_means(uint32_t sensors, int32_t* readings) {
    static uint16_t turns = 1;
    int64_t sums[@NAME@_READINGS] = {0};
    uint16_t counts[@NAME@_READINGS] = {0};
    for (; turns > 0; --turns) {
        next_reading(sensors, readings);
        for (size_t index = 0; index < @NAME@_READINGS; ++index) {
            if (readings[index] != TACET_MISSING) {
                sums[index] += readings[index];
                ++counts[index];
            }
        }
    }
    turns = readings_a_row;
    for (size_t index = 0; index < @NAME@_READINGS; ++index) {
        const int64_t half = sums[index] < 0 ? -(int64_t)(counts[index] / 2) : counts[index] / 2;
        readings[index] = counts[index] > 0 ? (int32_t)((sums[index] + half) / counts[index]) : TACET_MISSING;
    }
}
