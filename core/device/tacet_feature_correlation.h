/* SPDX-License-Identifier: 0BSD
 * The correlation of a channel with its partner, from -2,048 to 2,048. It is 0 without a partner, or if
 * either is constant. The state is the sum of products, in three words. */
#ifndef TACET_FEATURE_CORRELATION_H
#define TACET_FEATURE_CORRELATION_H

#include "tacet_feature.h"

static inline void tacet_correlation_add(const tacet_channel* channel) {
    tacet_words_add_three(channel->state, (int32_t)channel->value * channel->partner_value);
}

static inline int16_t* tacet_correlation_finish(const tacet_channel* channel, int16_t* features) {
    const uint16_t rows = channel->rows;
    *features = 0;
    if (channel->partner_moments) {
        /* The state becomes the sum of (x - mean) * (y - other mean). */
        const int32_t sum = tacet_words_i32(channel->moments);
        const int32_t other_sum = tacet_words_i32(channel->partner_moments);
        const int16_t mean = tacet_mean(sum, rows);
        tacet_words_add_product(channel->state, 3, other_sum, (int16_t)-mean);
        tacet_words_add(channel->state, 3,
                        ((int32_t)mean * (int32_t)rows - sum) * tacet_mean(other_sum, rows));
        const int16_t ratio = tacet_words_ratio(channel->state, 3, tacet_deviation(channel->moments, rows),
                                                tacet_deviation(channel->partner_moments, rows), rows, 1);
        *features = tacet_saturate(ratio, TACET_INPUT_ONE);
    }
    return features + 1;
}

#endif
