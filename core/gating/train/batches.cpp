#include "gating/train/batches.h"

#include "gating/model/playlist.h"

#include <algorithm>

namespace tacet::gating {

Batches::Batches(const Inputs& inputs, std::span<const int> samples, const Shape& shape, int splice)
    : devices_(shape.speakers()), switched_(static_cast<int>(shape.switched.size())), splice_(splice) {
    for (const Inputs::Part& part : inputs.parts(samples)) {
        if (!shape.remembers()) {
            for (const int sample : part.samples) {
                samples_.push_back(part.first + sample);
            }
            continue;
        }
        const std::vector<int>& labels = part.data->labels;
        for (const Stretch stretch : part.data->stretches(part.samples)) {
            for (int sample = stretch.first; sample < stretch.first + stretch.count; ++sample) {
                starts_.push_back(sample == stretch.first                ? Start::stretch
                                  : labels[sample] != labels[sample - 1] ? Start::run
                                                                         : Start::nothing);
                if (starts_.back() != Start::nothing) {
                    runs_.push_back(samples_.size());
                }
                samples_.push_back(part.first + sample);
            }
        }
        originals_ = part.first == 0 ? samples_.size() : originals_;
    }
    if (!starts_.empty()) {
        starts_.push_back(Start::stretch);
    }
}

// The order is shuffled as it is used, so no step waits for a whole epoch's shuffle.
void Batches::shuffle_into(std::span<int> batch, Random& random) {
    for (int& sample : batch) {
        const std::uint64_t left = samples_.size() - next_;
        std::swap(samples_[next_], samples_[next_ + ((random.next() >> 32U) * left >> 32U)]);
        sample = samples_[next_];
        next_ = left > 1 ? next_ + 1 : 0;
    }
}

void Batches::restart(Stream& stream, Random& random) const {
    // Some streams do without a few devices, as a deployed centre must.
    constexpr double absence_chance = 0.15;
    const auto any_device = [&] { return std::uint64_t{1} << devices_[random.below(devices_.size())] % 64; };
    stream = {random.below(samples_.size())};
    if (random.uniform() < absence_chance) {
        // Mostly one device is absent, and now and then about half. One is always heard.
        stream.absent = random.below(4) == 0 ? random.next() : any_device();
        stream.absent &= ~any_device();
    }
    // A sixth of the streams never run a dear sensor and a sixth always do. The rest lean to low duties.
    const double root = std::clamp(1.5 * random.uniform() - 0.25, 0.0, 1.0);
    stream.sensed_share = root * root;
}

void Batches::draw(std::span<int> batch, Random& random, Pass& pass, Conditions& conditions) {
    // Without restarts, a few long activities would fill batch after batch.
    constexpr double restart_chance = 0.25;
    // People act out their classes in a fixed order, which a state would learn. So at a change of class, a
    // stream often goes on with another run, drawn at random. Copies have their rows shuffled already.
    constexpr double shuffle_chance = 0.5;

    if (starts_.empty()) {
        shuffle_into(batch, random);
        return;
    }
    conditions.timeline = {.training = true, .restarts = 0};
    conditions.masked = true;
    for (int index = 0; index < training_streams; ++index) {
        Stream& stream = streams_[index];
        if (!started_ || random.uniform() < restart_chance) {
            conditions.timeline.restarts |= 1U << index;
            restart(stream, random);
        }
        for (std::size_t lane = index; lane < batch.size(); lane += training_streams) {
            batch[lane] = samples_[stream.place++];
            if (starts_[stream.place] == Start::stretch ||
                (starts_[stream.place] == Start::run && stream.place < originals_ &&
                 random.uniform() < shuffle_chance)) {
                stream.place = runs_[random.below(runs_.size())];
            } else if (splice_ > 0 && random.below(splice_) == 0) {
                stream.place = random.below(samples_.size());
            }
            const float sensed = switched_ > 0 && random.uniform() < stream.sensed_share ? 1 : 0;
            for (int sensor = 0; sensor < switched_; ++sensor) {
                pass.sensed(sensor)[lane] = sensed;
            }
        }
    }
    for (const int device : devices_) {
        float* heard = pass.spoke(device);
        for (std::size_t lane = 0; lane < batch.size(); ++lane) {
            heard[lane] = (streams_[lane % training_streams].absent >> device % 64 & 1U) == 0 ? 1 : 0;
        }
    }
    started_ = true;
}

} // namespace tacet::gating
