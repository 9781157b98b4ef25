// Samples ready for training: windowed, scaled by the device code, and split.
#pragma once

#include "data/samples/input_spec.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tacet {

enum class SplitKind { group, time, random, none };

// What every result says of the data behind it.
struct DataSummary {
    std::string name;   // for titles; simulated data says so
    std::string sha256; // a digest of the values read, the same for an archive and its unpacked folder
    std::string split;  // "group", "time", "random" or "none"
    std::string split_description; // "2 of 6 subjects held out"
    int train_samples = 0;
    int test_samples = 0;
    std::vector<std::string> warnings;
    std::optional<std::vector<std::string>> test_groups; // Their names, if whole groups are held out.
    std::optional<std::vector<std::string>> features;    // What a window gives, if there are windows.
    std::optional<std::vector<int>> test_group_numbers;  // Their places among all groups, from 1.

    // The description of the split, and then the names of the held-out groups: "2 of 6 subjects held out (p2,
    // p5)".
    std::string held_out() const;

    // The same for what is passed on, which names no person or folder: "2 of 6 subjects held out (numbers 2,
    // 5)".
    std::string held_out_by_number() const;

    void members(auto&& visit) {
        visit("name", name);
        visit("sha256", sha256);
        visit("split", split);
        visit("split_description", split_description);
        visit("train_samples", train_samples);
        visit("test_samples", test_samples);
        visit("warnings", warnings);
        visit("test_groups", test_groups);
        visit("features", features);
        visit("test_group_numbers", test_group_numbers);
    }
};

// Samples that follow one another in one recording, with no pause between them.
struct Stretch {
    int first = 0;
    int count = 0;

    bool operator==(const Stretch&) const = default;
};

// The label of rows whose class fills no window. No answer is right for them.
inline constexpr int unlearnt_label = -2;

// Rows on end that have one label: a class, -1 for none, or unlearnt_label.
struct LabelRun {
    int label = 0;
    int rows = 0;

    bool operator==(const LabelRun&) const = default;
};

// The runs of entry N are those from firsts[N] up to firsts[N + 1].
struct StandingRows {
    std::vector<LabelRun> runs;
    std::vector<int> firsts;
};

struct Table;

struct Dataset {
    DataSummary summary;
    SplitKind split = SplitKind::random;
    InputSpec input; // fitted on training samples only
    std::vector<std::string> classes;
    std::vector<std::string> group_names;

    // The order of samples is time, and the split keeps it. Only then may a model remember earlier samples.
    bool clocked = false;

    // One entry per sample, in time order within a recording, recording after recording.
    std::vector<int> labels;            // -1 for an unlabelled sample, which is played but never scored
    std::vector<int> groups;            // from 0; the recording where the data names no groups
    std::vector<std::int16_t> features; // samples x input.feature_count()

    // For each sample, the rows from the beginning of its label to its last row; empty without windows.
    std::vector<int> ages;

    // The samples that begin a recording or follow a pause, ascending. A change of group is a break too.
    std::vector<int> breaks;

    // Sample numbers, ascending, of labelled samples only. `test` is empty for SplitKind::none. A sample
    // that would share rows with both sides is on neither. A class may have no training samples.
    std::vector<int> train;
    std::vector<int> test;

    // See standing() and leading(). These three may be empty in a data set made by hand.
    StandingRows standing_rows;       // by sample
    StandingRows leading_rows;        // by break
    std::vector<int> standing_labels; // The commonest class of each sample's standing rows, or -1 for none.

    double own_row_seconds = 0; // From row to row before any lowering of the rate, or 0 if that is unknown.

    std::vector<int> origins; // Only in copies: for each sample, the nearest one of the original data.

    std::shared_ptr<const Table> table; // where the samples came from; null in a data set made by hand

    std::span<const std::int16_t> features_of(int sample) const;
    Example example(int sample) const; // input.features(readings) equals features_of(sample)

    // The rows, at the data's own rate and in order, for which the sample's answer stands: from its last row
    // until the next answer, a break or held-out rows. Without standing_rows, it is one stride of the
    // sample's label.
    std::vector<LabelRun> standing(int sample) const;

    // For a sample that is a break, the rows in the same manner from the break until its answer. Otherwise
    // none.
    std::vector<LabelRun> leading(int sample) const;

    // From one sample to the next, or 0 if that is unknown.
    double sample_seconds() const { return input.row_seconds * input.window_stride; }

    // What to replay in order to score `samples`, which is ascending. The stretches hold those samples and
    // the unlabelled ones around them, except for any that adjoin a labelled sample which is not listed.
    std::vector<Stretch> stretches(std::span<const int> samples) const;

    // The features of the same windows begun `rows` rows earlier, but never before a break.
    std::vector<std::int16_t> features_earlier(std::span<const int> samples, int rows) const;
};

struct Holdout {
    std::vector<int> kept;
    std::vector<int> held;
};

// Holds about `share` of the training samples out for validation, in the manner of the data set's own split.
Holdout hold_out(const Dataset& data, double share, int seed);

} // namespace tacet
