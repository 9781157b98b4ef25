
#ifndef @MODEL@_NO_ALARM
#define @MODEL@_NO_ALARM (-1)
@thresholds@#endif

/* Returns the class of a new alarm, once, or @MODEL@_NO_ALARM. Ask after each sample. */
static inline int @name@_alarm(@name@_state* state) {
    return (int)tacet_alarms_take(@name@_alarms, state->alarms, @count@);
}
