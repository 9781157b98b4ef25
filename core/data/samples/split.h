// Which samples are held out. Whatever the kind, no row or copy of one serves both sides.
#pragma once

#include "data/samples/dataset.h"
#include "data/samples/row_labels.h"

#include <map>
#include <span>

namespace tacet {

using ClassCounts = std::map<int, int>; // How many rows or samples each label has.

// What a split needs to know. A position is a row's place in recording order.
struct SampleIndex {
    int classes = 0;
    int window_length = 1;
    int window_stride = 1;
    int positions = 0;

    std::vector<int> starts; // for each sample, its first position
    std::vector<int> labels;
    std::vector<int> groups;
    std::vector<int> ages; // these two as in Dataset
    std::vector<int> breaks;

    // The labelled rows of each group. These choose the test groups, so that windows cannot change them.
    std::vector<ClassCounts> group_rows;

    std::vector<int> run_starts; // The positions that begin a recording or follow a pause.
    RowLabels row_labels;

    std::vector<int> families;  // for each group, the first of those that share recordings with it
    std::vector<double> times;  // for each position; if empty, the position is the time
    std::vector<int> originals; // for each position, as find_copies() gives them

    int original(int position) const { return originals.empty() ? position : originals[position]; }
};

struct Split : Holdout {
    bool each_class = false; // a split by time took the end of each class, not of the whole
    int dropped = 0;         // samples on neither side
};

// `samples` is ascending, and so are the results. `held` is empty if the kind cannot be done.
Split split_samples(const SampleIndex& index, std::span<const int> samples, SplitKind kind, double share,
                    int seed);

// Holds out the samples of the chosen groups. Where rows would serve both sides, it is the held sample that
// is dropped, unless `test_all` is set.
Split split_groups(const SampleIndex& index, std::span<const int> samples, const std::vector<bool>& chosen,
                   bool test_all = false);

// The samples of each group, among `samples`.
std::vector<ClassCounts> count_group_samples(const SampleIndex& index, std::span<const int> samples);

// Whole families of groups, which hold about `share` of each class. `counts` has an entry for each group.
std::vector<bool> choose_groups(const SampleIndex& index, const std::vector<ClassCounts>& counts,
                                double share, int seed);

// Whether holding out whole groups can test most classes.
bool groups_can_test(const SampleIndex& index, const std::vector<ClassCounts>& counts);

// The labelled rows of each family that has any.
std::map<int, ClassCounts> count_families(const SampleIndex& index, const std::vector<ClassCounts>& counts);

} // namespace tacet
