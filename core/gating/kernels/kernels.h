// The inner loops of training, compiled once for each instruction set.
//
// A batch is stored as one row for each unit, with the samples side by side in the row's lanes. Vectors run
// along the samples, so a layer of 5 units wastes no more of them than one of 500.
//
// This header holds plain data only: an inline function would be compiled with AVX-512 too, and the linker
// could keep that copy for every caller.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tacet::gating {

constexpr int lane_multiple = 64;
constexpr int training_streams = 16; // With memory, lane = step * training_streams + stream.
constexpr int weight_row_multiple = 16;
constexpr int slack_rows = 3;                    // These are readable after the last row of a batch.
constexpr int readable_features = 64;            // These follow the last of a sample.
constexpr float feature_limit = 8;               // This is TACET_GATE_FEATURE_LIMIT, in standard deviations.
constexpr float activation_limit = 4095.F / 256; // This is TACET_DENSE_LIMIT.
constexpr std::uint32_t noise_offsets = 1U << 13U; // A noise table is this long, plus a row.

struct Lanes {
    int count = 0;             // It is a multiple of lane_multiple.
    std::ptrdiff_t stride = 0; // Rows start this far apart.
};

// Rows of noise are cut from a table, at places that the seed picks.
struct Noise {
    const float* table = nullptr;
    float scale = 0;
    std::uint32_t seed = 0;
};

// rows[i] = (feature `first + i` of every sample - mean) * gain, limited, plus noise.
struct Gather {
    const std::int16_t* const* samples;
    int first;
    int count;

    const float* means;
    const float* gains;
    Noise noise;
    float* rows;
};

// results[o] = the sum over i of weights[o * output_step + i * input_step] * rows[i].
struct Product {
    enum class Then { store, rectify, mask };

    const float* weights;
    std::ptrdiff_t output_step;
    std::ptrdiff_t input_step;
    int outputs;
    int inputs;
    const float* rows;
    float* results;
    Then then;
    const float* rectified; // `mask` keeps a result where this is strictly between 0 and the limit.
};

// gradient[o * stride + i] = errors[o] . rows[i]. Up to 3 entries after each row's last may be overwritten.
struct WeightGradient {
    const float* errors;
    int outputs;
    const float* rows;
    int inputs;
    float* gradient;
    std::ptrdiff_t stride;
};

struct AdamStep {
    float keep; // It is 1 - learning rate * weight decay.
    float rate; // It includes the bias corrections.
    float first_decay;
    float second_decay;
};

// Messages take the values step * (code + centre), for codes from `lowest` to -lowest - 1.
struct MessageGrid {
    const float* steps = nullptr; // Null leaves messages unrounded.
    const float* centres = nullptr;
    float lowest = 0;
};

// A step has no slope, so its gradient is measured. For each sample one gate is picked, with a chance in
// proportion to the slope of a sigmoid at its score, and the centre runs again with that gate flipped.
struct Flip {
    float first_gate = 0;    // This device's gates are numbered from here.
    float* picks = nullptr;  // Each lane holds the number of the gate that was picked.
    float* slopes = nullptr; // The sum over all gates is later multiplied by the loss that the flip saves.
};

// The gates of one device: message = the sum over gates of weight(score) * content.
struct Gate {
    enum class Kind { step, relu, sigmoid, given };

    Kind kind;
    int gates;
    int values;
    float threshold;
    bool leaky; // A sigmoid gate below the threshold still passes its share.
    Noise noise;
    MessageGrid grid;
    Flip flip;
    bool flipped;         // The picked gates are flipped.
    float* scores;        // Each gate has a row, to which noise is added in place.
    const float* content; // Each gate has `values` rows.
    float* weights;       // Each gate has a row.
    float* spoke;         // It is 0 or 1, and is an input under Kind::given.
    float* message;
};

struct GateErrors {
    const float* message;
    const float* shares; // A sample has this share in the batch's mean, and an unused lane has 0.
    float price;
    float score_decay; // A step's score also costs this times half its square.
    float* scores;     // It is null if the gates do not learn.
    float* content;    // It is null if the content is not learnt.
};

// A state that decides what to keep, as in device/tacet_memory.h. The pointers to lanes are rows of a batch.
struct Cell {
    const float* weights; // These are the layer's weights of the old state, in rows `stride` apart.
    std::ptrdiff_t stride;
    int size;
    int streams;    // It is training_streams or 1.
    float* state;   // Each value has one for each stream, which lasts from batch to batch.
    float* outputs; // The layer's 2 * size rows come without the old state's share, which is added.
    float* before;
    float* after;
};

// The gate of a device with memory, and the message that the centre holds. The gate is a step, whose slope is
// taken to be that of news^4 / (1 + news^4).
struct News {
    int values;
    int streams;
    const float* weights;
    float threshold;
    float heartbeat;
    const float* states;
    const float* bars; // In each lane, news / threshold must pass this.

    // These last from batch to batch, for each stream.
    float* kept; // Each value has what was last sent.
    float* waits;
    float* next_waits; // A message sets the wait to this, and this to the heartbeat.

    float* changes; // These rows hold state - previously held.
    float* slopes;  // The gate's slope is 0 for a heartbeat.
    float* sent;
    float* held;
};

// These take the place of Eigen's products for layers of fewer than `weight_limit` weights.
struct SmallProducts {
    std::int64_t weight_limit = 0;
    void (*multiply)(const Product&, Lanes) = nullptr;
    void (*weight_gradient)(const WeightGradient&, Lanes) = nullptr;
};

struct Kernels {
    const char* name;
    void (*gather)(const Gather&, Lanes);
    void (*multiply)(const Product&, Lanes);
    void (*weight_gradient)(const WeightGradient&, Lanes);
    SmallProducts small;
    // Zeroes the lanes where uniform noise is below its scale, and enlarges the rest to make up.
    void (*dropout)(float* rows, int count, const Noise&, Lanes);
    void (*gate_forward)(const Gate&, Lanes);
    // Lets the device's gates into the draw, with noise that is uniform from 0 to 1.
    void (*pick_flips)(const Gate&, Lanes);
    void (*gate_backward)(const Gate&, const GateErrors&, Lanes);
    void (*softmax)(const float* scores, int classes, float* probabilities, Lanes);
    // Replaces the probabilities by the gradient of the mean cross-entropy. `smoothing` is the share of each
    // label that is spread over all classes.
    void (*loss_gradient)(float* probabilities, int classes, const float* labels, const float* shares,
                          float smoothing, Lanes);
    void (*adam)(const AdamStep&, const float* gradient, float* first, float* second, float* weights,
                 std::ptrdiff_t count);
    // Rounds to multiples of `step`, from `lowest` to -lowest - 1 of them.
    void (*round)(const float* weights, float step, float lowest, float* rounded, std::ptrdiff_t count);
    void (*cell_forward)(const Cell&, Lanes);
    // Takes the errors of `after`, and spoils them. Gradients end at a batch's first step.
    void (*cell_backward)(const Cell&, float* errors, float* output_errors, Lanes);
    void (*news_forward)(const News&, Lanes);
    // Turns the errors of `held` into those of `states`. A message costs its lane of `prices`. It adds the
    // errors of the weights' logarithms to `weight_errors`, which has one for each value and stream.
    void (*news_backward)(const News&, const float* prices, float* errors, float* weight_errors, Lanes);
};

extern const Kernels avx512_kernels;
extern const Kernels avx2_kernels;

// Returns the kernels that this processor can run, quickest first, and null after the last.
const Kernels* kernels(int rank = 0);

} // namespace tacet::gating
