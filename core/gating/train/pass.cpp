#include "gating/train/pass.h"

#include <algorithm>
#include <cmath>

namespace tacet::gating {

namespace {

constexpr std::int64_t multiply_adds_between_polls = 32'000'000;
constexpr int longest_row = 4096 + training_streams;

template <class Draw>
std::vector<float> noise_table(int stream, Draw draw) {
    Random random(0, stream);
    std::vector<float> table(noise_offsets + longest_row);
    std::ranges::generate(table, [&] { return static_cast<float>(draw(random)); });
    return table;
}

const float* logistic_noise() {
    static const std::vector<float> table =
        noise_table(0, [](Random& random) { return std::log(1 / random.uniform() - 1); });
    return table.data();
}

const float* uniform_noise() {
    static const std::vector<float> table = noise_table(1, [](Random& random) { return random.uniform(); });
    return table.data();
}

const float* normal_noise() {
    static const std::vector<float> table = noise_table(2, [](Random& random) { return random.normal(); });
    return table.data();
}

} // namespace

Pass::Pass(const Network& network, const Inputs& inputs, int batch, Poll poll, const Kernels& with)
    : kernels_(&with), inputs_(&inputs), poll_(std::move(poll)) {
    lanes_.count = (batch + lane_multiple - 1) / lane_multiple * lane_multiple;
    lanes_.stride = lanes_.count + 16; // Without padding, rows crowd into a few sets of the cache.
    samples_.resize(lanes_.count);

    int rows = 0;
    const auto take = [&](int count) { return std::exchange(rows, rows + count); };
    const Shape& shape = network.shape;
    const int device_count = static_cast<int>(network.devices.size());
    int most_outputs = 0;
    for (const DeviceNetwork& device : network.devices) {
        const bool entropy = device.kind == GateKind::entropy;
        DeviceRows& own = devices_.emplace_back();
        own.inputs = take(1 + device.output.inputs);
        own.outputs = take(device.output.outputs);
        own.weights = take(std::max(device.gates, 1));
        own.probabilities = take(entropy ? device.values : 0);
        own.entropy = take(entropy ? 1 : 0);
        own.states = take(device.output.state);
        own.content = device.has_news()         ? take(device.values)
                      : device.output.state > 0 ? own.states
                      : entropy                 ? own.probabilities
                      : device.compresses()     ? own.outputs + device.gates
                                                : own.inputs + 1;
        own.cell = StateCell(device.output);
        own.news = device.has_news() ? NewsGate(device, lanes_) : NewsGate();
        most_outputs = std::max(most_outputs, device.output.outputs);
    }
    for (CentreRows* centre : {&centre_, &flipped_}) {
        centre->layers.push_back(take(1 + (shape.summed ? shape.values : network.values)));
        centre->spoke = take(device_count + shape.centre_state);
        centre->messages = shape.summed ? take(network.values) : centre->layers.front() + 1;
        for (const Dense& layer : network.fusion) {
            centre->layers.push_back(take(1 + layer.outputs - layer.state));
        }
    }
    for (int index = 0; index < device_count; ++index) {
        devices_[index].sent = network.devices[index].has_news() ? take(1) : centre_.spoke + index;
    }
    centre_cell_ = StateCell(network.fusion.front());
    cell_outputs_ = take(2 * shape.centre_state);
    cell_errors_ = take(2 * shape.centre_state);
    state_errors_ = take(shape.values);
    features_ = take(shape.cuts.empty() ? 0 : std::ranges::max(shape.features));
    sensed_ = take(static_cast<int>(shape.switched.size()));
    flipped_weights_ = take(shape.gates);
    picks_ = take(1);
    slopes_ = take(1);
    for (const Dense& layer : network.fusion) {
        centre_errors_.push_back(take(layer.inputs));
    }
    centre_errors_.push_back(take(shape.classes));
    labels_ = take(1);
    shares_ = take(1);
    loss_shares_ = take(1);
    output_errors_ = take(most_outputs);
    hidden_errors_ = take(shape.device_hidden);
    rows_.resize((rows + slack_rows) * lanes_.stride);

    for (const DeviceRows& device : devices_) {
        std::fill_n(row(device.inputs), lanes_.count, 1.F);
    }
    for (std::size_t layer = 0; layer < network.fusion.size(); ++layer) {
        std::fill_n(row(centre_.layers[layer]), lanes_.count, 1.F);
        std::fill_n(row(flipped_.layers[layer]), lanes_.count, 1.F);
    }
}

int Pass::rows_at_once(int inputs) const {
    constexpr int whole_blocks = 48;
    const std::int64_t rows = multiply_adds_between_polls / (std::int64_t{inputs} * lanes_.count);
    return static_cast<int>(rows / whole_blocks + 1) * whole_blocks;
}

void Pass::count_work(std::int64_t rows) {
    work_ += rows * lanes_.count;
    if (work_ >= multiply_adds_between_polls) {
        work_ = 0;
        poll_();
    }
}

void Pass::multiply(Product product) {
    const int at_once = rows_at_once(product.inputs);
    for (int left = product.outputs; left > 0; left -= at_once) {
        product.outputs = std::min(left, at_once);
        const std::int64_t weights = std::int64_t{product.outputs} * product.inputs;
        (weights < kernels_->small.weight_limit ? kernels_->small.multiply : kernels_->multiply)(product,
                                                                                                 lanes_);
        count_work(weights);
        product.weights += product.outputs * product.output_step;
        product.results += product.outputs * lanes_.stride;
        product.rectified += product.then == Product::Then::mask ? product.outputs * lanes_.stride : 0;
    }
}

void Pass::apply(const Network& network, const Dense& layer, int from, int to, Product::Then then) {
    multiply({network.weights.data() + layer.offset, layer.stride, 1, layer.outputs,
              layer.inputs - layer.state + 1, row(from), row(to), then, nullptr});
}

void Pass::update_layer(Network& network, const Dense& layer, int first, int errors, int from,
                        Optimiser& optimiser) {
    const int at_once = rows_at_once(layer.inputs + 1);
    for (; first < layer.outputs; first += at_once) {
        const int count = std::min(at_once, layer.outputs - first);
        const std::int64_t weights = std::int64_t{count} * layer.inputs;
        (weights < kernels_->small.weight_limit
             ? kernels_->small.weight_gradient
             : kernels_->weight_gradient)({row(errors + first), count, row(from), layer.inputs + 1,
                                           optimiser.gradient() + layer.at(first), layer.stride},
                                          lanes_);
        optimiser.update(network, layer, first, count);
        count_work(weights);
    }
}

Gate Pass::gate_of(const Network& network, int index, const CentreRows& centre) {
    const DeviceNetwork& device = network.devices[index];
    const DeviceRows& rows = devices_[index];
    Gate gate{.kind = device.kind == GateKind::step      ? Gate::Kind::step
                      : device.kind == GateKind::relu    ? Gate::Kind::relu
                      : device.kind == GateKind::sigmoid ? Gate::Kind::sigmoid
                                                         : Gate::Kind::given,
              .gates = std::max(device.gates, 1),
              .values = device.values,
              .threshold = device.threshold,
              .leaky = conditions_.leaky && device.kind == GateKind::sigmoid,
              .flip = {static_cast<float>(index * network.shape.gates), row(picks_), row(slopes_)},
              .scores = row(rows.outputs),
              .content = row(rows.content),
              .weights = row(rows.weights),
              .spoke = row(centre.spoke + index),
              .message = row(centre.messages + device.first_value)};
    if (conditions_.gate_noise > 0) {
        gate.noise = {logistic_noise(), conditions_.gate_noise,
                      ~conditions_.noise_seed + index * TACET_GATE_MOST_GATES};
    }
    if (!network.message_steps.empty()) {
        gate.grid = {&network.message_steps[device.first_value], &network.message_centres[device.first_value],
                     network.lowest_code()};
    }
    return gate;
}

void Pass::drop_out(int first_row, int count, int device) {
    if (conditions_.dropout > 0) {
        const Noise draws = {uniform_noise(), conditions_.dropout,
                             conditions_.noise_seed * 5 + device * count};
        kernels_->dropout(row(first_row), count, draws, lanes_);
    }
}

void Pass::open_by_entropy(const DeviceNetwork& device, int index) {
    const DeviceRows& rows = devices_[index];
    kernels_->softmax(row(rows.outputs), device.values, row(rows.probabilities), lanes_);
    // The entropy is log(sum of exponentials) - the mean score, and any class tells the former.
    float* entropy = row(rows.entropy);
    float* likeliest = row(rows.weights);
    float* top = spoke(index);
    std::fill_n(entropy, lanes_.count, 0.F);
    std::fill_n(likeliest, lanes_.count, 0.F);
    std::copy_n(row(rows.outputs), lanes_.count, top);
    for (int label = 0; label < device.values; ++label) {
        const float* score = row(rows.outputs + label);
        const float* probability = row(rows.probabilities + label);
        for (int lane = 0; lane < lanes_.count; ++lane) {
            entropy[lane] -= probability[lane] * score[lane];
            likeliest[lane] = std::max(likeliest[lane], probability[lane]);
            top[lane] = std::max(top[lane], score[lane]);
        }
    }
    for (int lane = 0; lane < lanes_.count; ++lane) {
        entropy[lane] += top[lane] - std::log(likeliest[lane]);
        spoke(index)[lane] = entropy[lane] < device.threshold ? 1 : 0;
    }
}

void Pass::encode(const Network& network, int index) {
    const DeviceNetwork& device = network.devices[index];
    const Shape& shape = network.shape;
    const int first = devices_[index].inputs + 1;
    const Noise noise = conditions_.input_noise > 0
                            ? Noise{normal_noise(), conditions_.input_noise, conditions_.noise_seed}
                            : Noise{};
    kernels_->gather({samples_.data(), device.first_feature, device.features, inputs_->means.data(),
                      inputs_->gains.data(), noise, row(shape.cuts.empty() ? first : features_)},
                     lanes_);
    constexpr int cost_of_gathering = 16;
    count_work(device.features * cost_of_gathering);

    const int count = device.encoded - static_cast<int>(shape.switched.size());
    for (int input = 0; input < count; ++input) {
        float* values = row(first + input);
        int feature = input;
        if (!shape.cuts.empty()) {
            const Cut cut = shape.cuts[index][input];
            feature = cut.feature;
            const int at = device.first_feature + feature;
            const float bar =
                (static_cast<float>(cut.value) + 0.5F - inputs_->means[at]) * inputs_->gains[at];
            std::transform(row(features_ + feature), row(features_ + feature) + lanes_.count, values,
                           [bar](float value) { return value > bar ? 1.F : -1.F; });
        }
        if (!shape.switched.empty() && shape.switch_of_feature[feature] >= 0) {
            std::transform(values, values + lanes_.count, sensed(shape.switch_of_feature[feature]), values,
                           std::multiplies());
        }
    }
    std::copy_n(sensed(0), shape.switched.size() * lanes_.stride, row(first + count));
}

void Pass::forward_device(const Network& network, int index) {
    const DeviceNetwork& device = network.devices[index];
    DeviceRows& rows = devices_[index];
    encode(network, index);
    apply(network, device.hidden, rows.inputs, rows.inputs + 1 + device.encoded, Product::Then::rectify);
    drop_out(rows.inputs + 1 + device.encoded, device.hidden.outputs, index);
    apply(network, device.output, rows.inputs, rows.outputs, Product::Then::store);
    if (device.output.state > 0) {
        rows.cell.forward(*kernels_, network, conditions_.timeline, row(rows.inputs), row(rows.outputs),
                          row(rows.states), lanes_);
    }
    if (device.kind == GateKind::entropy) {
        open_by_entropy(device, index);
    } else if (device.kind == GateKind::always && !conditions_.masked) {
        std::fill_n(spoke(index), lanes_.count, 1.F);
    }
    if (device.has_news()) {
        // The noise is added to the logarithm of the news, which spans about a sixth of a gate's score.
        const std::uint32_t offset = ((conditions_.noise_seed + index) * 0x9E3779B1U >> 16U) % noise_offsets;
        rows.news.forward(*kernels_, network, device, row(rows.states), conditions_.timeline,
                          logistic_noise() + offset, conditions_.gate_noise / 6, row(rows.content),
                          row(rows.sent));
    }
    kernels_->gate_forward(gate_of(network, index, centre_), lanes_);
}

void Pass::forward(const Network& network, std::span<const int> samples, const Conditions& conditions) {
    conditions_ = conditions;
    const int count = static_cast<int>(samples.size());
    float* labels = row(labels_);
    for (int lane = 0; lane < lanes_.count; ++lane) {
        const int sample = samples[std::min(lane, count - 1)];
        samples_[lane] = inputs_->features_of(sample);
        labels[lane] = static_cast<float>(std::max(inputs_->labels[sample], 0));
        row(shares_)[lane] = lane < count ? 1.F / static_cast<float>(count) : 0;
        row(loss_shares_)[lane] = row(shares_)[lane] * inputs_->weight_of(sample);
    }

    std::fill_n(sensed(0), conditions.masked ? 0 : network.shape.switched.size() * lanes_.stride, 1.F);
    for (int index = 0; index < std::ssize(devices_); ++index) {
        if (network.devices[index].kind != GateKind::never) {
            forward_device(network, index);
        }
    }
    forward_centre(network, centre_);
}

void Pass::forward_centre(const Network& network, const CentreRows& centre) {
    if (network.shape.summed) {
        const std::ptrdiff_t length = network.shape.values * lanes_.stride;
        float* sum = row(centre.layers.front() + 1);
        std::copy_n(row(centre.messages), length, sum);
        for (int value = network.shape.values; value < network.values; value += network.shape.values) {
            std::transform(sum, sum + length, row(centre.messages + value), sum, std::plus());
        }
    }
    for (std::size_t index = 0; index < network.fusion.size(); ++index) {
        const Dense& layer = network.fusion[index];
        const int next = centre.layers[index + 1] + 1;
        if (layer.state > 0) {
            apply(network, layer, centre.layers[index], cell_outputs_, Product::Then::store);
            centre_cell_.forward(*kernels_, network, conditions_.timeline, row(centre.layers[index]),
                                 row(cell_outputs_), row(next), lanes_);
        } else {
            apply(network, layer, centre.layers[index], next,
                  index + 1 < network.fusion.size() ? Product::Then::rectify : Product::Then::store);
        }
    }
}

// Needs the batch's probabilities in the last of centre_errors_.
void Pass::try_flips(const Network& network) {
    std::fill_n(row(slopes_), lanes_.count, 0.F);
    for (int index = 0; index < std::ssize(devices_); ++index) {
        if (network.devices[index].kind == GateKind::step) {
            Gate gate = gate_of(network, index, centre_);
            gate.noise = {uniform_noise(), 1, conditions_.noise_seed * 3 + index * TACET_GATE_MOST_GATES};
            kernels_->pick_flips(gate, lanes_);
        }
    }
    for (int index = 0; index < std::ssize(devices_); ++index) {
        if (network.devices[index].kind != GateKind::never) {
            std::copy_n(spoke(index), lanes_.count, row(flipped_.spoke + index));
            Gate gate = gate_of(network, index, flipped_);
            gate.noise = {}; // The scores already carry their noise.
            gate.flipped = true;
            gate.weights = row(flipped_weights_);
            kernels_->gate_forward(gate, lanes_);
        }
    }
    forward_centre(network, flipped_);
    const int flipped = flipped_.layers.back() + 1;
    kernels_->softmax(row(flipped), network.shape.classes, row(flipped), lanes_);
    for (int lane = 0; lane < lanes_.count; ++lane) {
        const int label = static_cast<int>(row(labels_)[lane]);
        const float saved = std::log(row(flipped + label)[lane] / row(centre_errors_.back() + label)[lane]);
        row(slopes_)[lane] *= saved * row(loss_shares_)[lane];
    }
}

void Pass::backward_device(Network& network, int index, float price, bool gates_fixed, Optimiser& optimiser) {
    const DeviceNetwork& device = network.devices[index];
    DeviceRows& rows = devices_[index];
    const Shape& shape = network.shape;
    const int content_errors = device.output.state > 0 ? state_errors_ : output_errors_ + device.gates;
    const bool fixed = gates_fixed && device.decides();
    int errors = output_errors_;
    if (device.kind == GateKind::entropy) {
        // Such a device learns to classify on its own, and takes no notice of the centre.
        if (fixed) {
            return;
        }
        errors = rows.probabilities;
        kernels_->loss_gradient(row(errors), device.values, row(labels_), row(loss_shares_),
                                conditions_.smoothing, lanes_);
    } else {
        kernels_->gate_backward(gate_of(network, index, centre_),
                                {row(centre_errors_.front() + (shape.summed ? 0 : device.first_value)),
                                 row(shares_), price, conditions_.score_decay,
                                 device.gates > 0 && !fixed ? row(errors) : nullptr,
                                 device.compresses() ? row(content_errors) : nullptr},
                                lanes_);
    }
    if (device.has_news()) {
        rows.news.backward(*kernels_, spoke(index), price / static_cast<float>(lanes_.count),
                           row(content_errors), optimiser.gradient() + device.news.offset);
        optimiser.update_news(network, device.news);
    }
    if (device.output.state > 0) {
        rows.cell.backward(*kernels_, row(content_errors), row(errors), lanes_);
    }
    if (!fixed && device.hidden.outputs > 0) {
        const int first_hidden = 1 + device.encoded;
        multiply({&network.weights[device.output.offset + first_hidden], 1, device.output.stride,
                  device.hidden.outputs, device.output.outputs, row(errors), row(hidden_errors_),
                  Product::Then::mask, row(rows.inputs + first_hidden)});
        drop_out(hidden_errors_, device.hidden.outputs, index);
        update_layer(network, device.hidden, 0, hidden_errors_, rows.inputs, optimiser);
    }
    update_layer(network, device.output, fixed ? device.gates : 0, errors, rows.inputs, optimiser);
}

void Pass::backward(Network& network, std::span<const float> prices, bool gates_fixed, Optimiser& optimiser) {
    const int classes = network.shape.classes;
    kernels_->softmax(score(0), classes, row(centre_errors_.back()), lanes_);
    if (!gates_fixed && std::ranges::count(network.shape.kinds, GateKind::step) > 0) {
        try_flips(network);
    }
    kernels_->loss_gradient(row(centre_errors_.back()), classes, row(labels_), row(loss_shares_),
                            conditions_.smoothing, lanes_);
    const bool devices_learn = std::ranges::any_of(network.devices, [](const DeviceNetwork& device) {
        return device.kind == GateKind::relu || device.kind == GateKind::sigmoid ||
               (device.compresses() && device.kind != GateKind::entropy);
    });
    for (std::size_t index = network.fusion.size(); index-- > 0;) {
        const Dense& layer = network.fusion[index];
        int errors = centre_errors_[index + 1];
        if (layer.state > 0) {
            centre_cell_.backward(*kernels_, row(errors), row(cell_errors_), lanes_);
            errors = cell_errors_;
        }
        if (index > 0 || devices_learn) {
            const int heard = network.shape.summed ? network.shape.values : network.values;
            const bool rectified = index > 0 && network.fusion[index - 1].state == 0;
            multiply({&network.weights[layer.offset + 1], 1, layer.stride, index > 0 ? layer.inputs : heard,
                      layer.outputs, row(errors), row(centre_errors_[index]),
                      rectified ? Product::Then::mask : Product::Then::store,
                      row(centre_.layers[index] + 1)});
        }
        update_layer(network, layer, 0, errors, centre_.layers[index], optimiser);
    }
    // The last device's rows are the likeliest to be in the cache still.
    for (int index = static_cast<int>(devices_.size()); index-- > 0;) {
        if (network.devices[index].output.outputs > 0) {
            backward_device(network, index, prices[index], gates_fixed, optimiser);
        }
    }
}

} // namespace tacet::gating
