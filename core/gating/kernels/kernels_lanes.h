// The kernels that work lane by lane.
#pragma once

#include "gating/kernels/kernels_eigen.h"
#include "gating/kernels/kernels_streams.h"

#include <math.h> // sqrtf() is the C library's, not an inline function

namespace tacet::gating {
namespace {

// Rounds to the nearest whole number, for magnitudes below 2^22.
template <class T>
T nearest(T value) {
    constexpr float shifter = 12582912.F;
    return (value + shifter) - shifter;
}

// It is right within 3 parts in a million. Arguments are limited, so that no result is denormal or infinite.
inline Vector exponential(Vector x) {
    const Vector doublings = within(x, -40, 40) * 1.44269504F;
    const Vector whole = nearest(doublings);
    const Vector t = (doublings - whole) * 0.69314718F;
    const Words power = (TACET_CONVERT(whole, Words) + 127) << 23;
    return load(&power) * (1.F + t * (1.F + t * (0.5F + t * (1.F / 6 + t * (1.F / 24 + t * (1.F / 120))))));
}

inline Vector sigmoid(Vector x) {
    return 1.F / (1.F + exponential(-x));
}

inline void dropout(float* rows, int count, const Noise& noise, Lanes lanes) {
    const Vector chance = splat(noise.scale);
    const Vector gain = 1.F / (1.F - chance);
    for (int row = 0; row < count; ++row, rows += lanes.stride) {
        const float* draws = noise_row(noise, row);
        for (int lane = 0; lane < lanes.count; lane += width) {
            store(rows + lane, load(draws + lane) < chance ? Vector{} : gain * load(rows + lane));
        }
    }
}

inline Vector sigmoid_slope(Vector x) {
    const Vector odds = exponential(x);
    return odds / ((1.F + odds) * (1.F + odds));
}

inline auto is_picked(const Gate& job, int gate, int lane) {
    return load(job.flip.picks + lane) == splat(job.flip.first_gate + static_cast<float>(gate));
}

// This is reservoir sampling, a gate at a time.
inline void pick_flips(const Gate& job, Lanes lanes) {
    for (int gate = 0; gate < job.gates; ++gate) {
        const Vector number = splat(job.flip.first_gate + static_cast<float>(gate));
        for (int lane = 0; lane < lanes.count; lane += width) {
            const Vector slope = sigmoid_slope(load(job.scores + gate * lanes.stride + lane));
            const Vector total = load(job.flip.slopes + lane) + slope;
            const Vector drawn = total * load(noise_row(job.noise, gate) + lane);
            store(job.flip.picks + lane, drawn <= slope ? number : load(job.flip.picks + lane));
            store(job.flip.slopes + lane, total);
        }
    }
}

inline void open_gates(const Gate& job, Lanes lanes) {
    const Vector threshold = splat(job.threshold);
    for (int lane = 0; lane < lanes.count; lane += width) {
        if (job.kind == Gate::Kind::given) {
            store(job.weights + lane, load(job.spoke + lane));
            continue;
        }
        Vector spoke = {};
        for (int gate = 0; gate < job.gates; ++gate) {
            const std::ptrdiff_t at = gate * lanes.stride + lane;
            Vector score = load(job.scores + at);
            if (job.noise.scale > 0) {
                score += job.noise.scale * load(noise_row(job.noise, gate) + lane);
                store(job.scores + at, score);
            }
            const Vector weight = job.kind == Gate::Kind::step   ? splat(1)
                                  : job.kind == Gate::Kind::relu ? score
                                                                 : sigmoid(score);
            const Vector closed = job.leaky ? weight : Vector{};
            if (job.flipped) {
                const Vector opposite = score > threshold ? threshold : threshold + 1.F;
                score = is_picked(job, gate, lane) ? opposite : score;
            }
            store(job.weights + at, score > threshold ? weight : closed);
            spoke = score > threshold ? splat(1) : spoke;
        }
        store(job.spoke + lane, spoke);
    }
}

inline Vector gated_value(const Gate& job, int value, int lane, std::ptrdiff_t stride) {
    Vector sum = load(job.weights + lane) * load(job.content + value * stride + lane);
    for (int gate = 1; gate < job.gates; ++gate) {
        sum += load(job.weights + gate * stride + lane) *
               load(job.content + (gate * job.values + value) * stride + lane);
    }
    return sum;
}

inline void gate_forward(const Gate& shared, Lanes lanes) {
    const Gate job = shared; // No store can change a copy, so it stays in registers.
    open_gates(job, lanes);
    for (int value = 0; value < job.values; ++value) {
        float* message = job.message + value * lanes.stride;
        if (job.grid.steps == nullptr) {
            for (int lane = 0; lane < lanes.count; lane += width) {
                store(message + lane, gated_value(job, value, lane, lanes.stride));
            }
            continue;
        }
        const float step = job.grid.steps[value];
        const float centre = job.grid.centres[value];
        for (int lane = 0; lane < lanes.count; lane += width) {
            const Vector code = gated_value(job, value, lane, lanes.stride) * (1 / step) - centre;
            const Vector held = nearest(within(code, job.grid.lowest, -job.grid.lowest - 1));
            store(message + lane, (held + centre) * step * load(job.spoke + lane));
        }
    }
}

// Turns the errors of the gates' weights into those of their scores. The highest gate alone decides whether
// the device speaks, so it bears the price: the l-infinity norm.
inline void score_gradient(const Gate& job, const GateErrors& errors, Lanes lanes) {
    for (int lane = 0; lane < lanes.count; lane += width) {
        Vector top = load(job.scores + lane);
        for (int gate = 1; gate < job.gates; ++gate) {
            top = at_least(top, load(job.scores + gate * lanes.stride + lane));
        }
        const Vector price = errors.price * load(errors.shares + lane);
        for (int gate = 0; gate < job.gates; ++gate) {
            const std::ptrdiff_t at = gate * lanes.stride + lane;
            const Vector score = load(job.scores + at);
            const Vector weight = load(job.weights + at);
            const Vector paid = score < top ? Vector{} : price;
            if (job.kind == Gate::Kind::step) {
                const Vector measured = load(job.flip.slopes + lane) * (2.F * weight - 1.F);
                const Vector score_decay = errors.score_decay * score * load(errors.shares + lane);
                store(errors.scores + at, sigmoid_slope(score) * paid + score_decay +
                                              (is_picked(job, gate, lane) ? measured : Vector{}));
            } else {
                const Vector slope = job.kind == Gate::Kind::sigmoid ? weight * (1.F - weight)
                                     : score > Vector{}              ? splat(1)
                                                                     : Vector{};
                store(errors.scores + at, slope * (load(errors.scores + at) + paid));
            }
        }
    }
}

inline void gate_backward(const Gate& shared, const GateErrors& shared_errors, Lanes lanes) {
    const Gate job = shared;
    const GateErrors errors = shared_errors;
    for (int gate = 0; gate < job.gates; ++gate) {
        for (int value = 0; value < job.values; ++value) {
            const std::ptrdiff_t row = (gate * job.values + value) * lanes.stride;
            for (int lane = 0; lane < lanes.count; lane += width) {
                const std::ptrdiff_t at = gate * lanes.stride + lane;
                Vector error = load(errors.message + value * lanes.stride + lane);
                if (errors.scores != nullptr && job.kind != Gate::Kind::step) {
                    const Vector sum = value == 0 ? Vector{} : load(errors.scores + at);
                    store(errors.scores + at, sum + error * load(job.content + row + lane));
                }
                if (errors.content == nullptr) {
                    continue;
                }
                if (job.grid.steps != nullptr) {
                    // Rounding passes the gradient on; saturation only if it leads back into range.
                    const Vector code =
                        gated_value(job, value, lane, lanes.stride) * (1 / job.grid.steps[value]) -
                        job.grid.centres[value];
                    const Vector excess =
                        code - within(code, job.grid.lowest - 0.5F, -job.grid.lowest - 0.5F);
                    error = excess * error < Vector{} ? Vector{} : error;
                }
                store(errors.content + row + lane, error * load(job.weights + at));
            }
        }
    }
    if (errors.scores != nullptr) {
        score_gradient(job, errors, lanes);
    }
}

inline void softmax(const float* scores, int classes, float* probabilities, Lanes lanes) {
    for (int lane = 0; lane < lanes.count; lane += width) {
        const std::ptrdiff_t end = lane + classes * lanes.stride;
        Vector top = load(scores + lane);
        for (std::ptrdiff_t at = lane; at < end; at += lanes.stride) {
            top = at_least(top, load(scores + at));
        }
        Vector sum = {};
        for (std::ptrdiff_t at = lane; at < end; at += lanes.stride) {
            const Vector value = exponential(load(scores + at) - top);
            store(probabilities + at, value);
            sum += value;
        }
        const Vector share = 1.F / sum;
        for (std::ptrdiff_t at = lane; at < end; at += lanes.stride) {
            store(probabilities + at, load(probabilities + at) * share);
        }
    }
}

inline void loss_gradient(float* probabilities, int classes, const float* labels, const float* shares,
                          float smoothing, Lanes lanes) {
    const Vector wrong = splat(smoothing / static_cast<float>(classes));
    for (int label = 0; label < classes; ++label, probabilities += lanes.stride) {
        for (int lane = 0; lane < lanes.count; lane += width) {
            const Vector truth =
                load(labels + lane) == splat(static_cast<float>(label)) ? wrong + (1 - smoothing) : wrong;
            store(probabilities + lane, (load(probabilities + lane) - truth) * load(shares + lane));
        }
    }
}

inline void adam(const AdamStep& shared, const float* __restrict gradient, float* __restrict first,
                 float* __restrict second, float* __restrict weights, std::ptrdiff_t count) {
    const AdamStep step = shared;
    for (std::ptrdiff_t at = 0; at < count; ++at) {
        const float slope = gradient[at];
        first[at] = slope + step.first_decay * (first[at] - slope);
        second[at] = slope * slope + step.second_decay * (second[at] - slope * slope);
        weights[at] = weights[at] * step.keep - step.rate * first[at] / (sqrtf(second[at]) + 1e-8F);
    }
}

inline void round_row(const float* weights, float step, float lowest, float* rounded, std::ptrdiff_t count) {
    for (std::ptrdiff_t at = 0; at < count; at += width) {
        store(rounded + at, nearest(within(load(weights + at) * (1 / step), lowest, -lowest - 1)) * step);
    }
}

constexpr Kernels kernel_table(const char* name, SmallProducts small) {
    return {name,         gather,       multiply,      weight_gradient, small,         dropout,
            gate_forward, pick_flips,   gate_backward, softmax,         loss_gradient, adam,
            round_row,    cell_forward, cell_backward, news_forward,    news_backward};
}

} // namespace
} // namespace tacet::gating
