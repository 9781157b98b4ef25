// How well a model tells the classes apart, beside its plainest rival: always answering the commonest class.
#pragma once

#include <QJsonObject>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tacet {

// Every score runs from 0 to 1, and is NaN where there is no sample to measure it on.
struct ClassScores {
    std::vector<std::string> classes;
    std::vector<std::int64_t> samples; // How many samples of each class were scored.
    std::vector<double> recall;        // The share of each class's samples that were found.
    std::vector<double> precision;     // The share of the answers naming each class that were right.
    double accuracy = 0;
    double balanced_accuracy = 0; // The mean recall of the classes that have samples.
    double majority_accuracy = 0; // The commonest class's share of the samples.
    int majority = 0;             // The commonest class.

    // The accuracy does not pass the majority's share by more than chance would allow.
    bool no_better_than_majority = false;

    // `confusion` holds counts at truth * classes + prediction. `unanswered` counts, for each class, further
    // samples that got no answer and so are wrong; it may be empty. Without `better`, which is what
    // beats_majority() said, the samples are taken to be independent.
    ClassScores(std::vector<std::string> class_names, std::span<const std::int32_t> confusion,
                std::span<const std::int32_t> unanswered = {}, std::optional<bool> better = {});

    // For a headline: "no better than always answering "walk" (52.7%)". Empty if the model is better.
    std::string verdict() const;

    // Whole lines: the balanced accuracy, the majority's share, and a table of recall and precision.
    std::string text() const;

    // Adds balanced_accuracy, majority_accuracy, no_better_than_majority, recall and precision.
    void add_to(QJsonObject& json) const;
};

struct Dataset;

// Whether the answers are better than the commonest class by more than chance would allow. Neighbouring
// samples are alike, so the test goes by group. With under five groups it goes by recording, and with under
// five of those by runs of one class. Each span has an entry for each sample; `groups` may be empty, and
// `recordings` changes its value where a recording begins. Unlabelled samples do not count.
bool beats_majority(std::span<const int> labels, std::span<const int> answers, std::span<const int> groups,
                    std::span<const int> recordings);

// `answers` has an entry for each of `samples`. It returns nothing if those are independent of each other.
std::optional<bool> beats_majority(const Dataset& data, std::span<const int> samples,
                                   std::span<const int> answers);

} // namespace tacet
