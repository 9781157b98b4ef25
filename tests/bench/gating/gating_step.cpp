// One optimiser step of the paper's ConCoM network, and of `change`, with each instruction set that the
// processor has. "Eigen alone" leaves out the hand-written products. step_peers.py and memory_peers.py run
// this beside JAX.
#include "gating/random_model.h"
#include "gating/train/trainer.h"

#include <benchmark/benchmark.h>

namespace {

using namespace tacet;
using namespace tacet::gating;

struct Case {
    Method method;
    int devices;
    int features;
    int classes;
};

void step(benchmark::State& state, const Kernels& with, const Case& shape) {
    constexpr int samples = 4096;
    Dataset data =
        testing::clustered_data(std::vector(shape.devices, shape.features), shape.classes, samples);
    data.clocked = true;
    data.train.resize(samples);
    std::iota(data.train.begin(), data.train.end(), 0);
    const bool change = shape.method == Method::change;
    const Inputs inputs(data);
    const Plan plan = make_plan(data, {.lambda = 0.03,
                                       .method = shape.method,
                                       .model = change ? Model::automatic : Model::concom,
                                       .dropout = 0,
                                       .input_noise = 0,
                                       .centre_state = 0});
    Trainer trainer(plan, inputs, 0, [] {}, with);
    trainer.use(data.train);
    while (state.KeepRunning()) {
        trainer.step(1e-3, {.gate_noise = change ? 1.F : 0.F}, 1, false);
    }
}

void add(const Kernels& with, const Case& shape, const char* note) {
    const std::string name = fmt::format("{}{}x{}x{}/{}{}", shape.method == Method::change ? "change " : "",
                                         shape.devices, shape.features, shape.classes, with.name, note);
    benchmark::RegisterBenchmark(name.c_str(), step, with, shape)->Unit(benchmark::kMicrosecond);
}

} // namespace

int main(int argc, char** argv) {
    for (const Case& shape : {Case{Method::paper, 4, 6, 4},
                              {Method::paper, 5, 119, 6},
                              {Method::paper, 5, 1125, 19},
                              {Method::change, 5, 4, 6},
                              {Method::change, 5, 119, 6}}) {
        for (int rank = 0; kernels(rank) != nullptr; ++rank) {
            Kernels with = *kernels(rank);
            add(with, shape, "");
            if (std::exchange(with.small.weight_limit, 0) > 0) {
                add(with, shape, ", Eigen alone");
            }
        }
    }
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}
