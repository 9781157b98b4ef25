/* The step that ends a sample can outlast a row. So timer 1 interrupts it, and takes the readings that fall due. */
static int32_t backlog[@backlog@][@NAME@_READINGS];
static volatile uint8_t waiting;
static uint32_t running_sensors;

static void plan_reading() {
    OCR1B = due_tick + (uint16_t)(cycles_after_tick(reading_microseconds) >> 10);
}

/* Wire needs its own interrupt meanwhile. */
ISR(TIMER1_COMPB_vect, ISR_NOBLOCK) {
    if (waiting < sizeof backlog / sizeof *backlog) {
        postpone(reading_microseconds);
        read_sensors(running_sensors, backlog[waiting++]);
        plan_reading();
    }
}

static size_t step_and_keep_reading(@name@_state* state, const int32_t* readings, uint8_t* message) {
    running_sensors = @name@_sensors(state);
    plan_reading();
    TIFR1 = _BV(OCF1B);
    TIMSK1 |= _BV(OCIE1B);
    sei(); /* This and cli() keep the compiler from moving the step. */
    const size_t length = @name@_step(state, readings, message);
    cli();
    TIMSK1 &= ~_BV(OCIE1B);
    sei();
    return length;
}

static void skip_readings(uint32_t count) {
    for (; count > 0 && waiting > 0; --count) {
        memmove(backlog, backlog + 1, --waiting * sizeof *backlog);
    }
    if (count > 0) {
        wait_for_next(count * reading_microseconds);
    }
}

static void next_reading(uint32_t sensors, int32_t* readings) {
    if (waiting > 0) {
        memcpy(readings, backlog, sizeof *backlog);
        skip_readings(1);
    } else {
        wait_for_next(reading_microseconds);
        read_sensors(sensors, readings);
    }
}
