#include "gating/train/optimiser.h"

#include "gating/model/quantise.h"

#include <cmath>

namespace tacet::gating {

Optimiser::Optimiser(const Network& network, const Kernels& kernels)
    : kernels_(&kernels), gradient_(network.weight_count), first_(network.weight_count),
      second_(network.weight_count) {}

void Optimiser::begin_step(double learning_rate, double weight_decay) {
    constexpr float first_decay = 0.9F;
    constexpr float second_decay = 0.99F;
    first_left_ *= first_decay;
    second_left_ *= second_decay;
    step_ = {static_cast<float>(1 - learning_rate * weight_decay),
             static_cast<float>(learning_rate * std::sqrt(1 - second_left_) / (1 - first_left_)), first_decay,
             second_decay};
}

void Optimiser::update(Network& network, const Dense& layer, int first, int count) {
    const std::size_t start = layer.at(first);
    Floats& weights = exact_.empty() ? network.weights : exact_;
    kernels_->adam(step_, &gradient_[start], &first_[start], &second_[start], &weights[start],
                   count * layer.stride);
    for (int row = first; row < first + count && !exact_.empty(); ++row) {
        const std::size_t at = layer.at(row);
        if (layer.first_row + row >= frozen_rows_) {
            kernels_->round(&exact_[at], network.row_steps[layer.first_row + row], network.lowest_code(),
                            &network.weights[at], layer.stride);
        }
        network.weights[at] = exact_[at]; // A bias has 32 bits, so it is not rounded.
    }
}

void Optimiser::update_news(Network& network, const Dense& news) {
    const std::size_t start = news.offset;
    const std::ptrdiff_t count = news.stride;
    AdamStep step = step_;
    step.keep = 1;
    kernels_->adam(step, &gradient_[start], &first_[start], &second_[start], &network.weights[start], count);
    if (!exact_.empty()) {
        std::copy_n(&network.weights[start], count, &exact_[start]);
    }
}

void Optimiser::round_to(Network& network, int bits, const std::function<void()>& poll) {
    if (exact_.empty()) {
        exact_ = network.weights;
    } else {
        network.weights = exact_;
    }
    round_weights(network, bits, poll);
}

void Optimiser::shift_bias(Network& network, std::size_t at, float by) {
    network.weights[at] += by;
    if (!exact_.empty()) {
        exact_[at] += by;
    }
}

} // namespace tacet::gating
