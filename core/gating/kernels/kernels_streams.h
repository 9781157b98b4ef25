// The kernels that run from sample to sample. `T` is a Vector in training, and a float for a single stream.
#pragma once

#include "gating/kernels/kernels_vectors.h"

namespace tacet::gating {
namespace {

template <class T>
constexpr int streams_in = static_cast<int>(sizeof(T)) / static_cast<int>(sizeof(float));

template <class T>
void write_lanes(float* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

template <class T>
T magnitude(T value) {
    return value < T{} ? -value : value;
}

template <class T>
T limited_to_two(T value) {
    const T two = 2.F - T{};
    value = value > two ? two : value;
    return value < -two ? -two : value;
}

template <class T>
T squash(T output) {
    const T value = limited_to_two(output);
    return value - 0.25F * value * magnitude(value);
}

template <class T>
T squash_slope(T output) {
    return 1.F - 0.5F * magnitude(limited_to_two(output));
}

// Adds the product to the results, for one step of all streams.
template <class T, int Streams, int Rows = 4>
void add_product(const Product& job, std::ptrdiff_t stride, int output = 0) {
    constexpr int parts = Streams / streams_in<T>;
    for (; output + Rows <= job.outputs; output += Rows) {
        T sums[Rows][parts] = {};
        const float* weights = job.weights + output * job.output_step;
        const float* from = job.rows;
        for (int input = 0; input < job.inputs; ++input, weights += job.input_step, from += stride) {
            TACET_UNROLL for (int row = 0; row < Rows; ++row) {
                TACET_UNROLL for (int part = 0; part < parts; ++part) {
                    sums[row][part] += weights[row * job.output_step] * load<T>(from + part * streams_in<T>);
                }
            }
        }
        TACET_UNROLL for (int row = 0; row < Rows; ++row) {
            TACET_UNROLL for (int part = 0; part < parts; ++part) {
                float* to = job.results + (output + row) * stride + part * streams_in<T>;
                write_lanes(to, load<T>(to) + sums[row][part]);
            }
        }
    }
    if constexpr (Rows > 1) {
        add_product<T, Streams, 1>(job, stride, output);
    }
}

template <class T, int Streams>
void run_cell(const Cell job, Lanes lanes) {
    for (int lane = 0; lane < lanes.count; lane += Streams) {
        for (int value = 0; value < job.size; ++value) {
            std::memcpy(job.before + value * lanes.stride + lane, job.state + value * Streams,
                        Streams * sizeof(float));
        }
        add_product<T, Streams>({job.weights, job.stride, 1, 2 * job.size, job.size, job.before + lane,
                                 job.outputs + lane, Product::Then::store, nullptr},
                                lanes.stride);
        for (int value = 0; value < job.size; ++value) {
            for (int stream = 0; stream < Streams; stream += streams_in<T>) {
                const std::ptrdiff_t at = value * lanes.stride + lane + stream;
                const T old = load<T>(job.before + at);
                const T rate = 0.5F + 0.5F * squash(load<T>(job.outputs + job.size * lanes.stride + at));
                const T next = old + rate * (squash(load<T>(job.outputs + at)) - old);
                write_lanes(job.after + at, next);
                write_lanes(job.state + value * Streams + stream, next);
            }
        }
    }
}

inline void cell_forward(const Cell& job, Lanes lanes) {
    job.streams == 1 ? run_cell<float, 1>(job, lanes) : run_cell<Vector, training_streams>(job, lanes);
}

inline void cell_backward(const Cell& shared, float* errors, float* output_errors, Lanes lanes) {
    const Cell job = shared; // No store can change a copy, so it stays in registers.
    const std::ptrdiff_t rates = job.size * lanes.stride;
    for (int lane = lanes.count - training_streams; lane >= 0; lane -= training_streams) {
        for (int value = 0; value < job.size; ++value) {
            for (int stream = 0; stream < training_streams; stream += width) {
                const std::ptrdiff_t at = value * lanes.stride + lane + stream;
                const Vector error = load(errors + at);
                const Vector of_value = load(job.outputs + at);
                const Vector of_rate = load(job.outputs + rates + at);
                const Vector rate = 0.5F + 0.5F * squash(of_rate);
                store(output_errors + at, error * rate * squash_slope(of_value));
                store(output_errors + rates + at,
                      error * (squash(of_value) - load(job.before + at)) * 0.5F * squash_slope(of_rate));
                if (lane > 0) {
                    float* earlier = errors + at - training_streams;
                    store(earlier, load(earlier) + error * (1.F - rate));
                }
            }
        }
        if (lane > 0) {
            add_product<Vector, training_streams>({job.weights, 1, job.stride, job.size, 2 * job.size,
                                                   output_errors + lane, errors + lane - training_streams,
                                                   Product::Then::store, nullptr},
                                                  lanes.stride);
        }
    }
}

template <class T, int Streams>
void run_news(const News job, Lanes lanes) {
    const T one = 1.F - T{};
    const T heartbeat = job.heartbeat - T{};
    for (int lane = 0; lane < lanes.count; lane += streams_in<T>) {
        const int stream = lane % Streams;
        T news = {};
        for (int value = 0; value < job.values; ++value) {
            const std::ptrdiff_t at = value * lanes.stride + lane;
            const T change = load<T>(job.states + at) - load<T>(job.kept + value * Streams + stream);
            write_lanes(job.changes + at, change);
            news += job.weights[value] * magnitude(change);
        }
        news /= job.threshold;
        const T wait = load<T>(job.waits + stream) - 1.F;
        const T speaks = wait > T{} ? (news > load<T>(job.bars + lane) ? one : T{}) : one;
        const T spread = 1.F + news * news * news * news;
        write_lanes(job.slopes + lane,
                    wait > T{} ? 4.F * news * news * news / (spread * spread * job.threshold) : T{});
        write_lanes(job.sent + lane, speaks);
        const T next_wait = load<T>(job.next_waits + stream);
        write_lanes(job.waits + stream, speaks > T{} ? next_wait : wait);
        write_lanes(job.next_waits + stream, speaks > T{} ? heartbeat : next_wait);
        for (int value = 0; value < job.values; ++value) {
            const std::ptrdiff_t at = value * lanes.stride + lane;
            float* kept = job.kept + value * Streams + stream;
            const T held = load<T>(kept) + speaks * load<T>(job.changes + at);
            write_lanes(kept, held);
            write_lanes(job.held + at, held);
        }
    }
}

inline void news_forward(const News& job, Lanes lanes) {
    job.streams == 1 ? run_news<float, 1>(job, lanes) : run_news<Vector, training_streams>(job, lanes);
}

inline void news_backward(const News& shared, const float* prices, float* errors, float* weight_errors,
                          Lanes lanes) {
    const News job = shared;
    for (int lane = lanes.count - width; lane >= 0; lane -= width) {
        Vector gate_error = load(prices + lane);
        for (int value = 0; value < job.values; ++value) {
            const std::ptrdiff_t at = value * lanes.stride + lane;
            gate_error += load(errors + at) * load(job.changes + at);
        }
        const Vector news_error = gate_error * load(job.slopes + lane);
        for (int value = 0; value < job.values; ++value) {
            const std::ptrdiff_t at = value * lanes.stride + lane;
            const Vector change = load(job.changes + at);
            const Vector pull = job.weights[value] * news_error;
            const Vector of_held = load(errors + at);
            const Vector of_state = load(job.sent + lane) * of_held + (change < Vector{} ? -pull : pull);
            store(errors + at, of_state);
            // A message's error adds up over all the samples for which the centre holds it.
            if (lane >= training_streams) {
                float* earlier = errors + at - training_streams;
                store(earlier, load(earlier) + of_held - of_state);
            }
            float* sum = weight_errors + value * training_streams + lane % training_streams;
            store(sum, load(sum) + pull * magnitude(change));
        }
    }
}

} // namespace
} // namespace tacet::gating
