/* SPDX-License-Identifier: 0BSD
 * Notices a sensor that is missing, stuck, saturated or in the wrong units, by limits on a few of a device's
 * features that were fitted to the training data. Single odd samples pass. */
#ifndef TACET_HEALTH_H
#define TACET_HEALTH_H

#include "tacet_port.h"

/* What every row of a window lacked, among the readings that training always had. */
#define TACET_LACKS_SOME 1U
#define TACET_LACKS_ALL 2U
#define TACET_LACKS_SWITCHED 4U /* The two above are about the sensors that are not switched. */

/* These are the words of one check. */
#define TACET_HEALTH_FEATURE 0
#define TACET_HEALTH_LOW 1 /* A feature outside these two is odd. */
#define TACET_HEALTH_HIGH 2
#define TACET_HEALTH_TOLERANCE 3 /* One that stays within this of a value... */
#define TACET_HEALTH_PATIENCE 4  /* ...for this many more samples is stuck. With 0, it never is. */
#define TACET_HEALTH_WORDS 5U

typedef struct {
    const int16_t* checks; /* They lie in flash, with those of switched sensors last. */
    uint16_t count;
    uint16_t unswitched; /* This many come first. */
    uint8_t odd_samples; /* This many odd samples in a row make the device faulty. It is at most 60. */
    uint8_t together;    /* The device is stuck only if all the features that can be are. */
} tacet_health;

/* Takes one sample, and returns whether the device is faulty. `kept` has two words for each check, and
 * `doubt` rises by two for an odd sample and falls by one for any other. Both start as zeros. */
static inline int tacet_health_step(const tacet_health* health, const int16_t* features, uint8_t lacks,
                                    int sensed, int16_t* kept, uint8_t* doubt) {
    const uint8_t limit = (uint8_t)(2U * health->odd_samples);
    const int16_t* check = health->checks;
    int odd = (lacks & (sensed ? TACET_LACKS_SOME | TACET_LACKS_SWITCHED : TACET_LACKS_SOME)) != 0U;
    int stuck = 0;
    int moving = 0;
    for (uint16_t left = sensed ? health->count : health->unswitched; left > 0U;
         --left, check += TACET_HEALTH_WORDS, kept += 2) {
        const int16_t value = features[(uint16_t)tacet_flash_i16(check + TACET_HEALTH_FEATURE)];
        const int16_t patience = tacet_flash_i16(check + TACET_HEALTH_PATIENCE);
        const int32_t change = (int32_t)value - kept[0];
        odd |= value < tacet_flash_i16(check + TACET_HEALTH_LOW) ||
               value > tacet_flash_i16(check + TACET_HEALTH_HIGH);
        if ((change < 0 ? -change : change) > tacet_flash_i16(check + TACET_HEALTH_TOLERANCE)) {
            kept[0] = value;
            kept[1] = 0;
        } else if (kept[1] < patience) {
            ++kept[1];
        }
        stuck |= patience > 0 && kept[1] == patience;
        moving |= kept[1] < patience;
    }
    if (odd) {
        *doubt = (uint8_t)(*doubt < 2U * limit ? *doubt + 2U : *doubt);
    } else if (*doubt > 0U) {
        --*doubt;
    }
    return *doubt >= limit || (lacks & TACET_LACKS_ALL) != 0U || (stuck && !(health->together && moving));
}

#endif
