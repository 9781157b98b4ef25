// Products of small layers, for AVX2 and AVX-512. Eigen first copies its operands into blocks, which takes
// much of the time when a layer is small. These read them in place, and so make a whole step 1.2 to 1.8 times
// as fast (tests/bench/gating/gating_step.cpp). Layers that outgrow the cache need Eigen's blocks.
#pragma once

#include "gating/kernels/kernels_lanes.h"

namespace tacet::gating {
namespace {

constexpr int paired_in_fours(int lane, int odd) {
    return lane / 4 * 4 + lane % 2 * 2 + odd + lane % 4 / 2 * width;
}
constexpr int paired_fours(int lane, int odd) {
    return (lane / 4 * 2 + odd) * 4 + lane % 4;
}

template <int (*Source)(int, int), class V>
V fold(V left, V right) {
    return shuffle<Source, 0>(left, right, all_lanes) + shuffle<Source, 1>(left, right, all_lanes);
}

// Tiles fill the registers: 32 with AVX-512, and 16 otherwise.
constexpr int tile_rows = 6;
constexpr int tile_vectors = width == 16 ? 4 : 2;

template <int Rows>
void multiply_tile(const Product& job, int rows, int output, int lane, std::ptrdiff_t stride) {
    if constexpr (Rows > 1) {
        if (rows < Rows) {
            multiply_tile<Rows - 1>(job, rows, output, lane, stride);
            return;
        }
    }
    Vector sums[Rows][tile_vectors] = {};
    const float* weights = job.weights + output * job.output_step;
    const float* from = job.rows + lane;
    for (int input = 0; input < job.inputs; ++input, weights += job.input_step, from += stride) {
        Vector values[tile_vectors];
        TACET_UNROLL for (int part = 0; part < tile_vectors; ++part) {
            values[part] = load(from + part * width);
        }
        TACET_UNROLL for (int row = 0; row < Rows; ++row) {
            const Vector weight = splat(weights[row * job.output_step]);
            TACET_UNROLL for (int part = 0; part < tile_vectors; ++part) {
                sums[row][part] += weight * values[part];
            }
        }
    }
    const auto finish = [&, results = job.results](auto then) {
        TACET_UNROLL for (int row = 0; row < Rows; ++row) {
            TACET_UNROLL for (int part = 0; part < tile_vectors; ++part) {
                const std::ptrdiff_t at = (output + row) * stride + lane + part * width;
                store(results + at, then(sums[row][part], at));
            }
        }
    };
    if (job.then == Product::Then::store) {
        finish([](Vector sum, std::ptrdiff_t) { return sum; });
    } else if (job.then == Product::Then::rectify) {
        finish([](Vector sum, std::ptrdiff_t) { return within(sum, 0, activation_limit); });
    } else {
        finish([rectified = job.rectified](Vector sum, std::ptrdiff_t at) {
            const Vector value = load(rectified + at);
            return value * (activation_limit - value) > Vector{} ? sum : Vector{};
        });
    }
}

inline void tiled_multiply(const Product& job, Lanes lanes) {
    for (int lane = 0; lane < lanes.count; lane += tile_vectors * width) {
        // Tiles of equal height: 16 outputs go as 6 + 5 + 5.
        for (int output = 0, tiles = (job.outputs + tile_rows - 1) / tile_rows; tiles > 0; --tiles) {
            const int rows = (job.outputs - output + tiles - 1) / tiles;
            multiply_tile<tile_rows>(job, rows, output, lane, lanes.stride);
            output += rows;
        }
    }
}

constexpr int dot_rows = width == 16 ? 4 : 2;

// Four dot products for each row of errors, whose lanes are then added up together.
template <int Rows>
void weight_gradient_tile(const WeightGradient& job, int rows, int output, int input, Lanes lanes) {
    if constexpr (Rows > 1) {
        if (rows < Rows) {
            weight_gradient_tile<Rows - 1>(job, rows, output, input, lanes);
            return;
        }
    }
    Vector sums[Rows][4] = {};
    const float* errors = job.errors + output * lanes.stride;
    const float* from = job.rows + input * lanes.stride;
    for (int lane = 0; lane < lanes.count; lane += width) {
        Vector error[Rows];
        TACET_UNROLL for (int row = 0; row < Rows; ++row) {
            error[row] = load(errors + row * lanes.stride + lane);
        }
        TACET_UNROLL for (int column = 0; column < 4; ++column) {
            const Vector value = load(from + column * lanes.stride + lane);
            TACET_UNROLL for (int row = 0; row < Rows; ++row) {
                sums[row][column] += error[row] * value;
            }
        }
    }
    Vector fours[dot_rows] = {};
    TACET_UNROLL for (int row = 0; row < Rows; ++row) {
        fours[row] = fold<paired_in_fours>(fold<paired_in_fours>(sums[row][0], sums[row][1]),
                                           fold<paired_in_fours>(sums[row][2], sums[row][3]));
    }
    TACET_UNROLL for (int left = dot_rows; left * width > dot_rows * 4; left /= 2) {
        TACET_UNROLL for (int pair = 0; pair < left / 2; ++pair) {
            fours[pair] = fold<paired_fours>(fours[2 * pair], fours[2 * pair + 1]);
        }
    }
    float totals[dot_rows * 4];
    std::memcpy(totals, fours, sizeof totals);
    float* to = job.gradient + output * job.stride + input;
    const std::ptrdiff_t stride = job.stride;
    TACET_UNROLL for (int row = 0; row < Rows; ++row) {
        std::memcpy(to + row * stride, totals + row * 4, 4 * sizeof(float));
    }
}

inline void tiled_weight_gradient(const WeightGradient& job, Lanes lanes) {
    for (int input = 0; input < job.inputs; input += 4) {
        for (int output = 0; output < job.outputs; output += dot_rows) {
            weight_gradient_tile<dot_rows>(job, job.outputs - output, output, input, lanes);
        }
    }
}

constexpr SmallProducts tiles = {32'768, tiled_multiply, tiled_weight_gradient};

} // namespace
} // namespace tacet::gating
