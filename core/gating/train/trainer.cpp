#include "gating/train/trainer.h"

#include "gating/model/quantise.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <numeric>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace tacet::gating {

namespace {

constexpr std::size_t most_samples_for_budget = 16'384;
constexpr float label_smoothing = 0.02F;
// Left alone, the scores of open gates grow until no price can reach them.
constexpr float gate_score_decay = 3e-4F;

// The moments of a unit that has died decay into denormal numbers, which many processors take 100 times
// longer over.
class FlushDenormals {
#ifdef __SSE2__
public:
    FlushDenormals() { _mm_setcsr(saved_ | 0x8040U); }
    ~FlushDenormals() { _mm_setcsr(saved_); }

private:
    unsigned saved_ = _mm_getcsr();
#endif
};

// A short warm-up, then half a cosine from 1 down to `floor`.
double schedule(int step, int steps, double floor) {
    const double done = (step + 0.5) / steps;
    return std::min(done * 30, 1.0) * std::lerp(floor, 1.0, (1 + std::cos(std::numbers::pi * done)) / 2);
}

// The l1 penalty shrinks ReLU gates, each by its own factor, while later weights grow to make up for it.
// This undoes both without changing any answer, so that one shift and one rounding suit all devices.
void normalise_relu_gates(Network& network, Pass& pass, std::span<const int> samples) {
    const auto margins = gate_margins(pass, network, spread_over(samples, 1024));
    const auto scale = [&](const Dense& layer, int first_row, int end_row, int first_column, int columns,
                           float by) {
        for (int row = first_row; row < end_row; ++row) {
            for (float& weight : std::span(&network.weights[layer.at(row) + first_column], columns)) {
                weight *= by;
            }
        }
    };
    for (std::size_t index = 0; index < margins.size(); ++index) {
        const DeviceNetwork& device = network.devices[index];
        const auto [lowest, highest] = std::ranges::minmax(margins[index]);
        const float size = std::max({highest / 3, -lowest / 100, 1e-3F});
        const Dense& heard = network.fusion.front();
        scale(device.output, 0, device.gates, 0, device.output.inputs + 1, 1 / size);
        if (network.shape.summed) {
            scale(device.output, device.gates, device.output.outputs, 0, device.output.inputs + 1, size);
        } else {
            scale(heard, 0, heard.outputs, 1 + device.first_value, device.values, size);
        }
    }
}

} // namespace

Trainer::Trainer(const Plan& plan, const Inputs& inputs, int stream, const Poll& poll, const Kernels& with)
    : plan_(plan), random_(plan.seed, 1000 + stream), network_(plan.shape),
      pass_(network_, inputs, plan.batch, poll, with), optimiser_(network_, with),
      pricing_(plan.goal, network_, plan.steps), batch_(plan.batch), rates_(network_.devices.size()) {
    // Gates start open: a device that is never heard cannot show what it is worth.
    network_.start(random_, plan.shape.scales_messages() ? 1 : 2);
    for (DeviceNetwork& device : network_.devices) {
        device.threshold = device.decides() ? plan.gate_threshold : device.threshold;
    }
}

int Trainer::exploring_steps(const Plan& plan) {
    return plan.steps - plan.steps / 4;
}

void Trainer::use(std::span<const int> samples) {
    batches_ = Batches(pass_.inputs(), samples, plan_.shape, plan_.splice);
}

void Trainer::tighten(double factor) {
    if (plan_.goal.rate && *plan_.goal.rate < 1) {
        *plan_.goal.rate /= factor;
        pricing_.aim_at(*plan_.goal.rate);
    }
}

void Trainer::step(double learning_rate, Conditions conditions, double ramp, bool gates_fixed) {
    const auto started = std::chrono::steady_clock::now();
    [[maybe_unused]] const FlushDenormals flush;
    batches_.draw(batch_, random_, pass_, conditions);
    conditions.input_noise = static_cast<float>(plan_.input_noise);
    conditions.dropout = static_cast<float>(plan_.dropout);
    conditions.score_decay = gate_score_decay;
    conditions.smoothing = label_smoothing;
    conditions.noise_seed = static_cast<std::uint32_t>(random_.next());
    pass_.forward(network_, batch_, conditions);
    if (steps_taken_ % 16 == 0) {
        check_divergence();
    }
    optimiser_.begin_step(learning_rate, plan_.weight_decay);
    pass_.backward(network_, pricing_.prices(), gates_fixed, optimiser_);
    if (!gates_fixed) {
        // Training restarts far more often than a device does, so the message after a boot is not counted.
        const auto boots = static_cast<float>(std::popcount(conditions.timeline.restarts));
        for (int device = 0; device < std::ssize(rates_); ++device) {
            const float sent = std::reduce(pass_.sent(device), pass_.sent(device) + plan_.batch);
            rates_[device] = (network_.devices[device].has_news() ? sent - boots : sent) / plan_.batch;
        }
        pricing_.update(rates_, ramp);
    }
    ++steps_taken_;
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

// In a healthy run the true class trails the best by a few nats at most, on average.
void Trainer::check_divergence() const {
    constexpr double diverged_nats = 200;
    double behind = 0;
    for (int lane = 0; lane < plan_.batch; ++lane) {
        const float truth = pass_.score(std::max(pass_.inputs().labels[batch_[lane]], 0))[lane];
        float top = truth;
        for (int label = 0; label < plan_.shape.classes; ++label) {
            top = std::max(top, pass_.score(label)[lane]);
        }
        behind += top - truth;
    }
    if (!(behind / plan_.batch < diverged_nats)) {
        throw JobError("training diverged at step {}; try a learning rate below {}", steps_taken_,
                       plan_.learning_rate);
    }
}

void Trainer::meet_budget(std::span<const int> samples) {
    check_weights(network_);
    if (!plan_.goal.rate || std::ranges::none_of(network_.devices, &DeviceNetwork::decides)) {
        return;
    }
    const std::size_t most = std::min(most_samples_for_budget, 256 + 400'000 / network_.devices.size());
    const std::vector<float> shifts =
        pricing_.shifts(gate_margins(pass_, network_, spread_over(samples, most)));
    for (std::size_t index = 0; index < shifts.size(); ++index) {
        DeviceNetwork& device = network_.devices[index];
        device.threshold += device.kind == GateKind::entropy ? shifts[index] : 0;
        for (int gate = 0; gate < device.gates; ++gate) {
            optimiser_.shift_bias(network_, device.output.at(gate), shifts[index]);
        }
    }
}

void Trainer::explore(std::span<const int> samples, const StepCallback& after_step) {
    use(samples);
    const int steps = exploring_steps(plan_);
    const bool noisy = !plan_.shape.scales_messages();
    constexpr double ramp_share = 0.4;

    for (int index = 0; index < steps; ++index) {
        const double done = static_cast<double>(index) / steps;
        const auto noise = static_cast<float>(noisy ? std::lerp(1.5, 0.5, done) : 0);
        step(plan_.learning_rate * schedule(index, steps, 0.03), {.gate_noise = noise, .leaky = true},
             std::min(done / ramp_share, 1.0), false);
        if (after_step) {
            after_step(*this);
        }
    }
    if (plan_.shape.kinds.front() == GateKind::relu) {
        normalise_relu_gates(network_, pass_, samples);
    }
    meet_budget(samples);
}

void Trainer::finish(std::span<const int> samples, int bits, const StepCallback& after_step) {
    use(samples);
    const int steps = plan_.steps - steps_taken_;
    // Normalised ReLU gates have lost their price, and the centre needs time to learn from an entropy gate.
    const GateKind kind = plan_.shape.kinds.front();
    const int free_steps = plan_.shape.remembers()     ? steps
                           : kind == GateKind::relu    ? 0
                           : kind == GateKind::entropy ? steps / 4
                                                       : steps * 7 / 10;
    const int refit_every = std::max(free_steps / 6 + 1, 50);
    const double peak = bits > 0 ? 0.6 : 0.4;
    // A weight on the edge between two codes flips to the very end. So rows stop one after the other, from
    // the devices to the last layer, while the later ones still make up for them.
    const int first_freeze = steps * 3 / 10;
    const double freezing_steps = steps / 2.0 + 1;
    constexpr float noise = 0.3F;
    for (int index = 0; index <= steps; ++index) {
        if (bits > 0 && index <= std::min(free_steps, first_freeze) && index % refit_every == 0) {
            optimiser_.round_to(network_, bits, [&] { pass_.poll(); });
        }
        if (index == free_steps) {
            meet_budget(samples);
        }
        const bool range_moved = plan_.shape.scales_messages() && index <= free_steps &&
                                 (index % refit_every == 0 || index == free_steps);
        if (bits > 0 && (index == 0 || range_moved)) {
            round_messages(network_, pass_, samples);
        }
        if (index == steps) {
            break;
        }
        const bool fixed = index >= free_steps;
        optimiser_.freeze(static_cast<int>((index - first_freeze) / freezing_steps * network_.rows));
        step(peak * plan_.learning_rate * schedule(index, steps, 0),
             {.gate_noise = plan_.shape.scales_messages() || fixed ? 0 : noise}, 1, fixed);
        if (after_step) {
            after_step(*this);
        }
    }
    check_weights(network_);
}

void Trainer::train_on_subsets(std::span<const int> samples, int size, const StepCallback& after_step) {
    use(samples);
    std::vector<int> devices = plan_.shape.speakers();
    for (int index = 0; index < plan_.steps; ++index) {
        for (const int device : devices) {
            std::fill_n(pass_.spoke(device), pass_.capacity(), 0.F);
        }
        for (int lane = 0; lane < plan_.batch; ++lane) {
            const std::size_t heard = size > 0 ? size : 1 + random_.below(devices.size());
            for (std::size_t pick = 0; pick < heard; ++pick) {
                std::swap(devices[pick], devices[pick + random_.below(devices.size() - pick)]);
                pass_.spoke(devices[pick])[lane] = 1;
            }
        }
        step(plan_.learning_rate * schedule(index, plan_.steps, 0), {.masked = true}, 1, true);
        if (after_step) {
            after_step(*this);
        }
    }
    check_weights(network_);
}

} // namespace tacet::gating
