/* Adafruit's and Seeed's nRF52 cores link Serial only with this. */
#if defined(USE_TINYUSB)
#include <Adafruit_TinyUSB.h>
#endif

/* wait_for_next() sleeps until one more period is over, however long the work in between took. The first
 * period begins at start_clock(). */
#if defined(__AVR__) && defined(TIMSK1)
#include <avr/sleep.h>

/* Timer 1 keeps the time, in ticks of 1024 cycles. The deeper sleeps would stop it, and their watchdog is
 * too inexact for a sampling rate. */
static uint16_t due_tick;
static uint16_t due_cycles; /* past that tick */

EMPTY_INTERRUPT(TIMER1_COMPA_vect)

static void start_clock() {
    TCCR1A = 0;
    TCCR1B = _BV(CS12) | _BV(CS10);
    TIMSK1 = _BV(OCIE1A);
    due_tick = TCNT1;
    ADCSRA &= ~_BV(ADEN); /* Take this out if you use analogRead(). */
    set_sleep_mode(SLEEP_MODE_IDLE);
    sleep_enable();
}

static uint32_t cycles_after_tick(uint32_t microseconds) {
    return microseconds * (F_CPU / 1000000UL) + due_cycles;
}

static void postpone(uint32_t microseconds) {
    const uint32_t cycles = cycles_after_tick(microseconds);
    due_tick += (uint16_t)(cycles >> 10);
    due_cycles = (uint16_t)cycles & 1023U;
}

/* Timer 0 would wake the chip each millisecond, so millis() and micros() stand still meanwhile. */
static void sleep_for(uint32_t microseconds) {
    postpone(microseconds);
    OCR1A = due_tick;
    TIMSK0 &= ~_BV(TOIE0);
    cli();
    while ((int16_t)(TCNT1 - due_tick) < 0) {
        sei(); /* No interrupt comes between this and the next instruction. */
        sleep_cpu();
        cli();
    }
    sei();
    TIMSK0 |= _BV(TOIE0);
}
#else
static uint32_t due_microseconds;

static void start_clock() {
    due_microseconds = micros();
}

/* delay() sleeps on the Mbed, nRF52 and ESP cores. Periods of 10 ms or more end up to 1 ms early, in place of
 * waiting awake; that does not add up. */
static void sleep_for(uint32_t microseconds) {
    due_microseconds += microseconds;
    const int32_t left = (int32_t)(due_microseconds - micros());
    if (left >= 1000) {
        delay((uint32_t)left / 1000U);
    }
    while (microseconds < 10000UL && (int32_t)(due_microseconds - micros()) > 0) {
        yield();
    }
}
#endif

static void wait_for_next(uint64_t period_microseconds) {
    for (; period_microseconds > 1000000UL; period_microseconds -= 1000000UL) {
        sleep_for(1000000UL);
    }
    sleep_for((uint32_t)period_microseconds);
}
