// The stages that run from sample to sample, in floating point: a state cell, and the gate that sends its
// news. device/tacet_memory.h is the same in integers.
//
// In training, a batch is several streams side by side, and lane = step * streams + stream. Each stream goes
// on in the next batch where it stopped, but gradients end at a batch's first step. The state of testing is
// apart, so that a look at the network between two steps changes no result.
#pragma once

#include "gating/kernels/kernels.h"
#include "gating/train/network.h"

#include <array>

namespace tacet::gating {

// How the lanes of a batch follow one another in time.
struct Timeline {
    bool training = false;               // If not, the lanes are one stream.
    std::uint32_t restarts = UINT32_MAX; // A stream whose bit is set starts anew in this batch.

    int streams() const { return training ? training_streams : 1; }
};

class StateCell {
public:
    StateCell() = default;
    explicit StateCell(const Dense& layer);

    // `inputs` are the layer's rows, of which the last are written. Its `outputs` lack the old state's share.
    void forward(const Kernels& kernels, const Network& network, Timeline timeline, float* inputs,
                 float* outputs, float* after, Lanes lanes);

    // Turns the errors of the last `after` into those of the outputs.
    void backward(const Kernels& kernels, float* errors, float* output_errors, Lanes lanes) const;

private:
    Dense layer_;
    std::array<Floats, 2> states_; // They are those of testing and of training.
    Cell job_{};
};

class NewsGate {
public:
    NewsGate() = default;
    NewsGate(const DeviceNetwork& device, Lanes lanes);

    // Turns the rows of `states` into the rows of the `held` message and the row `sent`. `noise` is logistic,
    // and makes the threshold waver.
    void forward(const Kernels& kernels, const Network& network, const DeviceNetwork& device,
                 const float* states, Timeline timeline, const float* noise, float noise_scale, float* held,
                 float* sent);

    // Turns the rows of `errors` from those of the held message into those of the states, and writes the
    // `gradient` of the device's row of news. A message costs `price` times its lane of `heard`.
    void backward(const Kernels& kernels, const float* heard, float price, float* errors, float* gradient);

private:
    struct State {
        Floats kept;
        Floats waits;
        Floats next_waits;
    };

    Lanes lanes_;
    std::array<State, 2> states_; // They are those of testing and of training.
    Floats weights_;
    Floats changes_;
    Floats slopes_;
    Floats lane_values_; // It holds the bars on the way forward, and the prices on the way back.
    Floats weight_errors_;
    News job_{};
};

} // namespace tacet::gating
