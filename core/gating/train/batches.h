// Draws the batches of training. Without memory they are samples in random order. With memory they are
// several streams that each wander through the recordings, laid out as recurrence.h says.
#pragma once

#include "gating/train/pass.h"

#include <array>
#include <span>
#include <vector>

namespace tacet::gating {

class Batches {
public:
    Batches() = default;

    // Uses `samples`, which is ascending, and their copies. With `splice` above 0, a stream jumps after about
    // that many samples.
    Batches(const Inputs& inputs, std::span<const int> samples, const Shape& shape, int splice);

    // Fills the batch, and sets which devices are heard and which sensors run in each of its lanes.
    void draw(std::span<int> batch, Random& random, Pass& pass, Conditions& conditions);

private:
    enum class Start : std::uint8_t { nothing, run, stretch }; // A run is the samples of one class.

    struct Stream {
        std::size_t place = 0;
        std::uint64_t absent = 0; // Device d is not heard if bit d % 64 is set.
        double sensed_share = 1;  // A switched sensor runs with this chance.
    };

    void shuffle_into(std::span<int> batch, Random& random);
    void restart(Stream& stream, Random& random) const;

    std::vector<int> samples_;
    std::size_t next_ = 0;
    std::size_t originals_ = 0; // So many places come before those of the copies.
    std::vector<Start>
        starts_; // This says what begins at each place, and at the end. It is empty without memory.
    std::vector<std::size_t> runs_;
    std::vector<int> devices_; // These are the ones that can speak.
    int switched_ = 0;
    int splice_ = 0;
    bool started_ = false;
    std::array<Stream, training_streams> streams_;
};

} // namespace tacet::gating
