
/* Sets the lead over the other classes, in 256ths of a nat, that raises the alarm of class `label`. A lower one
 * finds more events and raises more false alarms. @name@_init() brings back the tuned one. */
static inline void @name@_set_threshold(@name@_state* state, int label, int16_t lead) {
    for (uint8_t index = 0; index < @count@; ++index) {
        if ((int32_t)@name@_alarms[index].label == label) {
            tacet_alarm_set_threshold(@name@_alarms + index, state->alarms + index, lead);
        }
    }
}
