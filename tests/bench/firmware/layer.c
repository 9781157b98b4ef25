/* One hidden layer, as a self-test for the probe of `verify`. It measures the call and checks its outputs.
 * layer_tables.h holds the weights, the inputs and the expected outputs. */
#define TACET_DENSE_WIDTH BITS
#include "tacet_dense.h"
#include "tacet_selftest.h"

#include "layer_tables.h"

static int16_t inputs[INPUTS];
static int16_t outputs[OUTPUTS];

TACET_ENTRY void run_layer(const tacet_dense* layer) {
    tacet_dense_hidden(layer, inputs, outputs);
}

void layer_selftest(tacet_selftest_result* result) {
    static tacet_dense layer = {weights, scales, INPUTS, OUTPUTS, BITS};
    tacet_selftest_clear(result);
    for (size_t index = 0; index < INPUTS; ++index) {
        inputs[index] = tacet_flash_i16(given + index);
    }
    __asm__ volatile("" : : "r"(&layer) : "memory");
    TACET_MEASURED(0, 1, run_layer(&layer));
    for (size_t index = 0; index < OUTPUTS; ++index) {
        tacet_expect(result, TACET_CHECK_SCORES, outputs[index] == tacet_flash_i16(expected + index));
    }
    result->vectors = 1;
}
