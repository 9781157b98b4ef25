#pragma once

#include "gating/kernels/kernels.h"
#include "gating/train/network.h"

namespace tacet::gating {

// AdamW. Rows are updated as soon as their gradient is known, while both are in the cache.
class Optimiser {
public:
    Optimiser(const Network& network, const Kernels& kernels);

    void begin_step(double learning_rate, double weight_decay);
    float* gradient() { return gradient_.data(); } // It is laid out like the weights.
    void update(Network& network, const Dense& layer, int first, int count);
    void update_news(Network& network, const Dense& news); // It has neither weight decay nor rounding.

    // From now on the steps add up in an exact copy of the weights, and the network gets them rounded.
    // Calling it again fits the rounding to the weights as they have become.
    void round_to(Network& network, int bits, const std::function<void()>& poll);

    // The rounded weights of the network's first `rows` rows stop moving; their biases go on learning.
    void freeze(int rows) { frozen_rows_ = rows; }

    // Moves a row's bias in the network and in the exact copy.
    void shift_bias(Network& network, std::size_t at, float by);

private:
    const Kernels* kernels_;
    AdamStep step_{};
    double first_left_ = 1; // These are the decays to the power of the steps taken.
    double second_left_ = 1;
    int frozen_rows_ = 0;
    Floats gradient_;
    Floats first_;
    Floats second_;
    Floats exact_;
};

} // namespace tacet::gating
