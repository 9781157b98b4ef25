#include "@model@_learner.h"

/* It is given no labels, so it stays the trained model. */
static int play(int restart, const int32_t* readings, int32_t* answer) {
    static @model@_learner_state learner;
    if (restart) {
        @model@_learner_init(&learner, 0);
    }
    @model@_learner_step(&learner, readings, -1);
    *answer = learner.answer;
    return learner.answer >= 0;
}
