/* One stride of overlapping or plain windows over three channels, as a self-test for the probe of `verify`.
 * feature_choice.h gives the window and its kinds. The checksum of the features stands in the count of
 * vectors. */
#include "tacet_feature_bands.h"
#include "tacet_feature_correlation.h"
#include "tacet_feature_extremes.h"
#include "tacet_feature_moments.h"
#include "tacet_feature_skewness.h"
#include "tacet_feature_slope.h"
#include "tacet_selftest.h"
#include "tacet_window.h"

#include "feature_choice.h"

#define LANES (LENGTH / STRIDE)
#define STATE_WORDS (3 * (TACET_MOMENT_WORDS + WORDS))

static const int32_t offsets[] TACET_FLASH = {820, -8, 82};
static const uint8_t exponents[] TACET_FLASH = {34, 33, 30};
static const int16_t partners[] TACET_FLASH = {1, 1, -2};
static const tacet_feature kinds[] = {KINDS};
static const tacet_input input = {.offsets = offsets,
                                  .exponents = exponents,
                                  .partners = PARTNERS ? partners : NULL,
                                  .kinds = kinds,
                                  .state_words = STATE_WORDS,
                                  .channels = 3,
                                  .window_length = LENGTH,
                                  .kind_count = sizeof kinds / sizeof *kinds};
static const tacet_window window = {STRIDE, LANES, 0};

static tacet_window_clock window_clock;
static uint16_t rows[LANES];
static uint16_t state[LANES * STATE_WORDS];
static int16_t features[64];
static int32_t readings[8][3];

TACET_ENTRY void run_stride(void) {
    for (uint8_t row = 0; row < STRIDE; ++row) {
        if (LANES > 1) {
            tacet_window_queue(&input, &window, &window_clock, state, readings[row & 7U], features);
        } else {
            tacet_window_lanes(&input, &window, &window_clock, rows, state, readings[row & 7U], features);
        }
    }
}

void features_selftest(tacet_selftest_result* result) {
    uint16_t seed = 1;
    tacet_selftest_clear(result);
    for (uint8_t index = 0; index < 24; ++index) {
        seed = (uint16_t)(seed * 25173U + 13849U);
        readings[index / 3][index % 3] = (int32_t)(seed >> 5) - 700;
    }
    for (uint8_t lane = 0; lane < LANES; ++lane) {
        run_stride();
    }
    TACET_MEASURED(0, 1, run_stride());
    for (uint8_t index = 0; index < 64; ++index) {
        seed = (uint16_t)(seed * 31U + (uint16_t)features[index]);
    }
    result->vectors = seed;
}
