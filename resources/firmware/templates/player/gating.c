#include "@model@_centre.h"

static @model@_centre_state centre;

@devices@static int play(int restart, int32_t* readings, int32_t* answer) {
    int decided = 0;
    if (restart) {
        @model@_centre_init(&centre);
    }
@calls@    if (decided) {
        *answer = @model@_centre_classify(&centre);
#ifdef @MODEL@_NO_ALARM
        for (int label = 0; (label = @model@_centre_alarm(&centre)) != @MODEL@_NO_ALARM;) {
            answer[1] |= (int32_t)1 << label % 31;
        }
#endif
    }
    return decided;
}
