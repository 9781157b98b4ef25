#include "gating/train/recurrence.h"

#include <Eigen/Core>

#include <cmath>

namespace tacet::gating {

StateCell::StateCell(const Dense& layer) : layer_(layer) {
    states_.fill(Floats(std::size_t{training_streams} * layer.state));
}

void StateCell::forward(const Kernels& kernels, const Network& network, Timeline timeline, float* inputs,
                        float* outputs, float* after, Lanes lanes) {
    Floats& state = states_[timeline.training ? 1 : 0];
    const int streams = timeline.streams();
    for (int at = 0; at < layer_.state * streams; ++at) {
        state[at] = (timeline.restarts >> at % streams & 1U) != 0 ? 0 : state[at];
    }
    const int first_old = 1 + layer_.inputs - layer_.state;
    job_ = {&network.weights[layer_.offset + first_old],
            layer_.stride,
            layer_.state,
            streams,
            state.data(),
            outputs,
            inputs + first_old * lanes.stride,
            after};
    kernels.cell_forward(job_, lanes);
}

void StateCell::backward(const Kernels& kernels, float* errors, float* output_errors, Lanes lanes) const {
    kernels.cell_backward(job_, errors, output_errors, lanes);
}

NewsGate::NewsGate(const DeviceNetwork& device, Lanes lanes)
    : lanes_(lanes), weights_(device.values), changes_(device.values * lanes.stride), slopes_(lanes.count),
      lane_values_(lanes.count), weight_errors_(std::size_t{training_streams} * device.values) {
    states_.fill({weight_errors_, Floats(training_streams), Floats(training_streams)});
}

void NewsGate::forward(const Kernels& kernels, const Network& network, const DeviceNetwork& device,
                       const float* states, Timeline timeline, const float* noise, float noise_scale,
                       float* held, float* sent) {
    State& state = states_[timeline.training ? 1 : 0];
    const auto heartbeat = static_cast<float>(device.heartbeat);
    for (int value = 0; value < device.values; ++value) {
        weights_[value] = network.news_weight(device, value);
    }
    for (int stream = 0; stream < timeline.streams(); ++stream) {
        if ((timeline.restarts >> stream & 1U) != 0) {
            // Deployed devices boot when they like, so training meets their heartbeats at any phase.
            const float phase = 1 / (1 + std::exp(noise[lanes_.count + stream]));
            state.waits[stream] = 0;
            state.next_waits[stream] =
                timeline.training ? std::ceil(phase * heartbeat) : static_cast<float>(device.first_wait);
        }
    }
    Eigen::ArrayXf::Map(lane_values_.data(), lanes_.count) =
        (noise_scale * Eigen::ArrayXf::Map(noise, lanes_.count)).exp();
    job_ = {device.values,
            timeline.streams(),
            weights_.data(),
            device.threshold,
            heartbeat,
            states,
            lane_values_.data(),
            state.kept.data(),
            state.waits.data(),
            state.next_waits.data(),
            changes_.data(),
            slopes_.data(),
            sent,
            held};
    kernels.news_forward(job_, lanes_);
}

void NewsGate::backward(const Kernels& kernels, const float* heard, float price, float* errors,
                        float* gradient) {
    std::transform(heard, heard + lanes_.count, lane_values_.begin(),
                   [price](float share) { return share * price; });
    std::ranges::fill(weight_errors_, 0.F);
    kernels.news_backward(job_, lane_values_.data(), errors, weight_errors_.data(), lanes_);
    gradient[0] = 0;
    for (int value = 0; value < job_.values; ++value) {
        const float* sums = &weight_errors_[std::size_t{training_streams} * value];
        gradient[1 + value] = std::reduce(sums, sums + training_streams);
        gradient[0] += gradient[1 + value];
    }
}

} // namespace tacet::gating
