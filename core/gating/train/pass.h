// One batch through the network and back. All memory is taken at construction.
#pragma once

#include "gating/kernels/kernels.h"
#include "gating/model/replay.h"
#include "gating/train/optimiser.h"
#include "gating/train/recurrence.h"

#include <span>

namespace tacet::gating {

// The defaults are those of a deployed network.
struct Conditions {
    float gate_noise = 0;  // This scales logistic noise on the scores.
    float input_noise = 0; // This scales normal noise on the features.
    std::uint32_t noise_seed = 0;
    float dropout = 0;     // This share of the devices' hidden units is left out.
    float score_decay = 0; // GateErrors explains it.
    float smoothing = 0;   // This share of each label is spread over all classes.
    bool leaky = false;    // Gate explains it.
    bool masked = false;   // The caller has set sensed(), and spoke() for devices without a gate.
    Timeline timeline;
};

class Pass {
public:
    Pass(const Network& network, const Inputs& inputs, int batch, Poll poll,
         const Kernels& with = *kernels());

    // Takes up to capacity() samples. The network has the layout of the constructor's.
    void forward(const Network& network, std::span<const int> samples, const Conditions& conditions = {});

    // Steps down the mean over the batch of weighted cross-entropy + the sum over devices of price *
    // activation. With `gates_fixed`, nothing that bears on who speaks is changed.
    void backward(Network& network, std::span<const float> prices, bool gates_fixed, Optimiser& optimiser);

    int capacity() const { return lanes_.count; }
    const Inputs& inputs() const { return *inputs_; }
    void poll() const { poll_(); }

    // Rows of the last batch, with a lane for each sample.
    const float* score(int label) const { return row(centre_.layers.back() + 1 + label); }
    const float* message(int value) const { return row(centre_.messages + value); }
    const float* centre_input(int index) const { return row(centre_.layers.front() + 1 + index); }
    const float* device_output(int device, int output) const {
        return row(devices_[device].outputs + output);
    }
    const float* entropy(int device) const { return row(devices_[device].entropy); }
    float* spoke(int device) { return row(centre_.spoke + device); }
    // Under memory, spoke() says whose message the centre holds, and this says who really transmits.
    const float* sent(int device) const { return row(devices_[device].sent); }
    float* sensed(int sensor) { return row(sensed_ + sensor); } // It is 1 where a switched sensor runs.
    const float* picks() const { return row(picks_); } // See Flip; device d counts from d * shape.gates.

private:
    // Row numbers. What a layer reads starts with a row of ones, for the bias.
    struct DeviceRows {
        int inputs = 0; // The ones are followed by all that `output` reads.
        int outputs = 0;
        int weights = 0;
        int probabilities = 0;
        int entropy = 0;
        int content = 0; // The gate sends these.
        int states = 0;
        int sent = 0;
        StateCell cell;
        NewsGate news;
    };

    struct CentreRows {
        std::vector<int> layers; // Each layer's input is followed by the scores.
        int messages = 0;
        int spoke = 0;
    };

    float* row(int number) { return rows_.data() + number * lanes_.stride; }
    const float* row(int number) const { return rows_.data() + number * lanes_.stride; }

    Gate gate_of(const Network& network, int index, const CentreRows& centre);
    void forward_centre(const Network& network, const CentreRows& centre);
    void try_flips(const Network& network);
    void encode(const Network& network, int index);
    void forward_device(const Network& network, int index);
    void drop_out(int first_row, int count, int device);
    void open_by_entropy(const DeviceNetwork& device, int index);
    void backward_device(Network& network, int index, float price, bool gates_fixed, Optimiser& optimiser);

    void apply(const Network& network, const Dense& layer, int from, int to, Product::Then then);
    void multiply(Product product);
    void update_layer(Network& network, const Dense& layer, int first, int errors, int from,
                      Optimiser& optimiser);
    int rows_at_once(int inputs) const;
    void count_work(std::int64_t rows);

    const Kernels* kernels_;
    const Inputs* inputs_;
    Poll poll_;
    std::int64_t work_ = 0;
    Lanes lanes_;
    Conditions conditions_;
    std::vector<const std::int16_t*> samples_;
    Floats rows_;
    std::vector<DeviceRows> devices_;
    CentreRows centre_;
    CentreRows flipped_;
    std::vector<int> centre_errors_; // They match CentreRows::layers, without the ones.
    StateCell centre_cell_;
    int cell_outputs_ = 0; // These and their errors are those of the centre's cell.
    int cell_errors_ = 0;
    int features_ = 0; // The threshold encoder reads these, for one device after another.
    int sensed_ = 0;
    int flipped_weights_ = 0;
    int picks_ = 0;
    int slopes_ = 0;
    int labels_ = 0;
    int shares_ = 0;        // Each lane has this share in the mean over the batch.
    int loss_shares_ = 0;   // These are the shares times the class weights.
    int output_errors_ = 0; // These three serve one device after another.
    int state_errors_ = 0;
    int hidden_errors_ = 0;
};

} // namespace tacet::gating
