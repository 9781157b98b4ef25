#include "gating/train/monitor.h"

#include "gating/model/evaluate.h"
#include "gating/model/quantise.h"

#include <algorithm>
#include <cmath>

namespace tacet::gating {

Playlist playlist_of_some(const Dataset& data, std::span<const int> samples, const Plan& plan,
                          std::size_t most) {
    if (plan.shape.remembers()) {
        return make_playlist(data, samples, plan.splice, plan.seed).excerpt(most);
    }
    return {spread_over(samples, most), {{0, static_cast<int>(std::min(samples.size(), most))}}};
}

Monitor::Monitor(const GatingRun& run, const Dataset& data, const Plan& plan, const Progress& progress,
                 const Preview& preview)
    : run_(run), data_(data), progress_(progress), preview_(preview),
      playlist_(playlist_of_some(data, reported_samples(data), plan, 1024)) {}

void Monitor::begin(const char* stage, double until, std::int64_t steps) {
    stage_ = stage;
    from_ = std::exchange(until_, std::max(until, until_));
    steps_ = std::max<std::int64_t>(steps, 1);
    steps_taken_ = 0;
    poll()();
}

Poll Monitor::poll() const {
    return [this] {
        const double done = static_cast<double>(steps_taken_.load()) / static_cast<double>(steps_);
        progress_.report(std::lerp(from_, until_, std::min(done, 1.0)), stage_);
    };
}

Trainer::StepCallback Monitor::count() {
    return [this](Trainer& trainer) {
        if (++steps_taken_ % 64 == 0) {
            trainer.pass().poll();
        }
    };
}

Trainer::StepCallback Monitor::record(Curve& curve) {
    return add_points(curve, false);
}

Trainer::StepCallback Monitor::follow(Curve& curve) {
    return add_points(curve, true);
}

Trainer::StepCallback Monitor::add_points(Curve& curve, bool previewed) {
    return [this, &curve, previewed, counted = count()](Trainer& trainer) {
        constexpr int points = 40;
        counted(trainer);
        const int step = trainer.steps_taken();
        if (step % std::max(trainer.plan().steps / points, 20) != 0 || step == trainer.plan().steps) {
            return;
        }
        const Assessment assessment = assess(trainer.pass(), trainer.network(), playlist_.samples);
        curve.push_back({step, assessment.accuracy, assessment.rates});
        if (previewed && preview_ && Clock::now() >= next_preview_) {
            const auto started = Clock::now();
            show(trainer, assessment, curve);
            // Previews take a tenth of the time at most.
            next_preview_ = Clock::now() + std::max<Clock::duration>(9 * (Clock::now() - started),
                                                                     std::chrono::milliseconds(30));
        }
    };
}

void Monitor::show(Trainer& trainer, const Assessment& assessment, const Curve& curve) {
    GatingRun run = run_;
    run.curve = curve;
    run.preview = true;
    run.resolved = trainer.plan().resolve(run.settings);
    run.lambda = trainer.lambda();
    run.train_seconds = trainer.seconds();
    run.model = quantise(trainer.network(), run.settings.bits, trainer.pass(), spread_over(data_.train, 256));
    evaluate(run, data_, playlist_, assessment.predictions, 1, poll());
    run.stream.reset(); // The samples are too few and scattered to tell of changes.
    preview_(run);
}

} // namespace tacet::gating
