// New samples from the rows of known ones: to train on, or to test in another order.
#pragma once

#include "data/samples/dataset.h"

#include <cstddef>
#include <span>

namespace tacet {

struct CopySettings {
    int copies = 1;

    // Three-axis sensors are turned by angles of this deviation about each axis. From 180, any way round.
    double degrees = 0;
    double scale = 0; // They are also made larger or smaller by up to this share.

    // A spliced copy joins each group's stretches of one label in random order.
    bool shuffle = false; // Every copy is spliced.
    int splice = 0;       // Otherwise this many of them are.

    // The features of all copies together. Fewer copies are made to stay within it, and if not even one fits,
    // a random part of one.
    std::size_t most_values = std::size_t{1} << 25;
    int seed = 1;
};

// Whether any device has a three-axis sensor that copies can turn.
bool has_axes(const Dataset& data);

// Cuts new samples by the device code, from only the rows of `samples` (ascending) and of the unlabelled
// samples among them. Each copy starts at another row, and turns each device anew after every break and every
// 128 samples.
//
// The result has no table, and all of its labelled samples are in `train`. It has no samples at all if a copy
// could not differ from the original, as when single rows have no axes and are not spliced.
Dataset make_copies(const Dataset& data, std::span<const int> samples, const CopySettings& settings,
                    int threads);

} // namespace tacet
