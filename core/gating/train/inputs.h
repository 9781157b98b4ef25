// What a network is trained on: a data set and any copies of its recordings, how the features are
// standardised, and how much each class counts.
#pragma once

#include "data/samples/dataset.h"
#include "gating/settings.h"
#include "support/progress.h"

#include <memory>
#include <span>
#include <vector>

namespace tacet::gating {

// The samples of the copies are numbered on from those of the data set.
class Inputs {
public:
    // Only the training samples shape the scales and the weights.
    explicit Inputs(const Dataset& dataset, ClassWeights weights = ClassWeights::none, Aim aim = Aim::windows,
                    const Progress& progress = {});

    void add_copies(std::shared_ptr<const Dataset> more);

    struct Part {
        const Dataset* data;
        int first;                // This is added to the part's own numbers.
        std::vector<int> samples; // These are its own numbers, ascending.
    };

    // Returns the data set's `samples`, which is ascending, and then their copies.
    std::vector<Part> parts(std::span<const int> samples) const;

    // The features are followed by memory that the kernels may read.
    const std::int16_t* features_of(std::size_t sample) const { return features_[sample]; }

    // An unlabelled sample counts for nothing.
    float weight_of(int sample) const { return labels[sample] < 0 ? 0 : class_weights[labels[sample]]; }

    struct Copies {
        std::shared_ptr<const Dataset> data;
        int first;
    };

    const Dataset& data;
    int feature_count;
    std::vector<Copies> copies;
    std::vector<int> labels;  // Each sample is trained for this class, or for none if it is -1.
    std::vector<float> means; // They are whole numbers, as on the device.
    std::vector<float> gains;
    std::vector<float> class_weights; // Their mean over the training samples is 1.

private:
    void index(const Dataset& part);

    Aim aim_;
    std::vector<const std::int16_t*> features_;
    std::vector<std::shared_ptr<const std::vector<std::int16_t>>> tails_;
};

} // namespace tacet::gating
