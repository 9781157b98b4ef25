// The gated network in floating point, as it is trained.
#pragma once

#include "gating/model/model.h"
#include "gating/train/inputs.h"
#include "support/random.h"

#include <algorithm>
#include <new>
#include <numeric>
#include <vector>

namespace tacet::gating {

template <class T>
struct CacheLineAllocator {
    using value_type = T;
    static constexpr std::align_val_t alignment{64};

    CacheLineAllocator() = default;
    template <class Other>
    explicit CacheLineAllocator(const CacheLineAllocator<Other>& /*other*/) {}

    T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), alignment)); }
    void deallocate(T* block, std::size_t /*count*/) { ::operator delete(block, alignment); }
    bool operator==(const CacheLineAllocator&) const = default;
};

using Floats = std::vector<float, CacheLineAllocator<float>>;

// The threshold encoder gives 1 if a raw feature of the device is above the value, and -1 if not.
struct Cut {
    int feature = 0;
    int value = 0;

    auto operator<=>(const Cut&) const = default;
};

// The choice at each stage of the devices and the centre.
struct Shape {
    std::vector<int> features; // Each device has this many.
    std::vector<GateKind> kinds;
    int classes = 0;
    int gates = 1;
    int device_hidden = 0;
    int values = 0; // A message has this many, and 0 sends the features.
    bool summed = false;
    bool flags = false; // The centre is told which devices it has heard.
    std::vector<int> hidden;
    std::vector<int> heartbeats; // Each device has one if they have memory. Their kind is then `always`.
    bool timer = false;          // Devices with memory send nothing but heartbeats.
    int centre_state = 0;        // The centre's first layer is a state cell of this many values.
    std::vector<std::vector<Cut>> cuts; // Each device has some under the threshold encoder.

    // These sensors of a lone device may be off. Each feature has its sensor's place among them, or -1.
    std::vector<int> switched;
    std::vector<int> switch_of_feature;

    bool remembers() const { return !heartbeats.empty(); }

    // A lone device with memory is its own centre and sends only answers, unless a timer slows its messages.
    bool is_board() const { return features.size() == 1 && remembers() && (!timer || heartbeats[0] == 1); }

    // Returns the devices that the network does not do without.
    std::vector<int> speakers() const;

    // Whether a message's size depends on its gate, so that its range moves for as long as the gate learns.
    bool scales_messages() const {
        return std::ranges::any_of(kinds, [](GateKind kind) {
            return kind == GateKind::relu || kind == GateKind::sigmoid || kind == GateKind::entropy;
        });
    }

    // Devices with many features overfit, and those with few need all the detail that they can learn.
    bool has_wide_devices() const {
        return std::reduce(features.begin(), features.end()) > 16 * std::ssize(features);
    }
};

// Where a layer lies in Network::weights. Each row is an output: its bias, then its weights, then padding.
struct Dense {
    std::size_t offset = 0;
    std::ptrdiff_t stride = 0;
    int inputs = 0;
    int outputs = 0;
    int first_row = 0; // Rows are counted over the whole network.
    int state =
        0; // A state cell reads this many old values after its other inputs, and has twice as many outputs.

    std::size_t at(int output) const { return offset + output * stride; }
};

struct DeviceNetwork {
    GateKind kind = GateKind::never;
    int first_feature = 0;
    int features = 0;
    int encoded =
        0; // The layers read this many: the features or their cuts, and then a flag for each switched sensor.
    int first_value = 0;
    int values = 0;
    int gates = 0;       // Only gates with learnt scores count.
    float threshold = 0; // It applies to those scores, to the entropy or to the news.
    Dense hidden;
    Dense output; // It turns those and the hidden units into the gates' scores, and then their content.

    // Its one row has the logarithms of the weights of the news, to all of which its bias is added. It is
    // neither rounded nor among Network::layers().
    Dense news;
    int heartbeat = 0;
    int first_wait = 0;

    bool has_news() const { return news.outputs > 0; } // If not, the centre always has its latest state.
    bool compresses() const { return output.outputs > gates; }
    bool decides() const { return kind != GateKind::always && kind != GateKind::never; }
};

struct Network {
    // Lays the weights out; start() fills them.
    explicit Network(Shape wanted);
    void start(Random& random, float gate_bias);

    // Takes over a network that differs only in using fewer devices. The centre ignores the others at first.
    void inherit(const Network& smaller);

    std::vector<Dense> layers() const;
    float news_weight(const DeviceNetwork& device, int value) const;

    Shape shape;
    std::vector<DeviceNetwork> devices;
    std::vector<Dense> fusion;
    int values = 0; // This counts the values of all messages.
    int rows = 0;
    std::size_t weight_count = 0; // This includes padding.
    Floats weights;

    // The quantiser sets these. Weights are then whole multiples of their row's step, and messages are
    // rounded.
    int bits = 0;
    std::vector<float> row_steps;
    std::vector<float> message_steps;
    std::vector<float> message_centres;

    float lowest_code() const { return -static_cast<float>(1 << (bits - 1)); }
};

} // namespace tacet::gating
