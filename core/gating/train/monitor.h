// Reports progress, records the training curve and makes previews while networks train. It changes no result.
#pragma once

#include "gating/run.h"
#include "gating/train/trainer.h"

#include <atomic>
#include <chrono>

namespace tacet::gating {

using Curve = std::vector<CurvePoint>;

// A job's progress has reached these shares when the settings are chosen, and when the network is.
inline constexpr double share_of_choices = 0.4;
inline constexpr double share_of_selection = 0.8;

class Monitor {
public:
    // `run` has its settings and data; previews are copies of it.
    Monitor(const GatingRun& run, const Dataset& data, const Plan& plan, const Progress& progress,
            const Preview& preview);

    // Starts a stage of the job, which takes about `steps` steps and ends at the share `until`.
    void begin(const char* stage, double until, std::int64_t steps);

    bool previews() const { return static_cast<bool>(preview_); }
    Poll poll() const;
    Trainer::StepCallback count();              // It serves any number of trainers at once.
    Trainer::StepCallback record(Curve& curve); // It also keeps the trainer's curve.
    Trainer::StepCallback follow(Curve& curve); // It also makes previews, for one trainer at a time.

private:
    using Clock = std::chrono::steady_clock;

    Trainer::StepCallback add_points(Curve& curve, bool previewed);
    void show(Trainer& trainer, const Assessment& assessment, const Curve& curve);

    const GatingRun& run_;
    const Dataset& data_;
    const Progress& progress_;
    const Preview& preview_;
    Playlist playlist_;
    Clock::time_point next_preview_ = Clock::now();
    const char* stage_ = "Training";
    double from_ = 0;
    double until_ = 0;
    std::int64_t steps_ = 1;
    std::atomic<std::int64_t> steps_taken_ = 0;
};

// Returns at most `most` of the samples, evenly spread: in unbroken pieces if the plan has memory.
Playlist playlist_of_some(const Dataset& data, std::span<const int> samples, const Plan& plan,
                          std::size_t most);

} // namespace tacet::gating
