// The label of every row, also of those that a lower rate leaves out, and the rows for which answers stand.
#pragma once

#include "data/samples/dataset.h"

#include <span>
#include <vector>

namespace tacet {

// A label is a class of the table, `unlabelled` or unlearnt_label.
struct RowLabels {
    std::vector<int> of_position;

    // At a lowered rate, position P stands for own[own_firsts[P]] up to own[own_firsts[P + 1]].
    std::vector<int> own;
    std::vector<int> own_firsts;

    // Adds the rows at the data's own rate that `position` stands for to the last entry of `rows`, which
    // end_entry() has yet to close.
    void append(int position, StandingRows& rows) const;
};

void end_entry(StandingRows& rows);

// The commonest class among the runs, or `unlabelled`. A tie goes to the one that comes first.
int commonest_class(std::span<const LabelRun> runs);

// Fills in the standing rows, leading rows and standing labels of a data set that has been split.
void find_standing_rows(Dataset& data);

} // namespace tacet
