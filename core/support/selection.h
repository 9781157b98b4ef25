// The one way in which Tacet chooses among candidates: methods, subsets, encoders, prices and designs are
// only lists given to it.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace tacet {

struct SelectionRules {
    int folds = 1;

    // Candidates are listed in the order of preference. The first within this of the best score wins.
    double tolerance = 0;

    // After n folds, a candidate is dropped if it trails the best by more than this / sqrt(n), or if this
    // many others lead it.
    double hopeless = INFINITY;
    std::size_t most_kept = SIZE_MAX;

    int threads = 1;
};

struct RankedCandidate {
    std::size_t index = 0;
    double score = 0; // It is the mean over the folds that the candidate ran.
    int folds = 0;
};

// Higher is better, and NaN leaves a candidate out. It is called from several threads at once.
using CandidateScore = std::function<double(std::size_t candidate, int fold)>;

// Scores the candidates fold after fold, until one is left or the folds are used up. Returns the winner, and
// then the others by their folds and their score. The result does not depend on the threads.
std::vector<RankedCandidate> select_candidates(std::size_t count, const SelectionRules& rules,
                                               const CandidateScore& score);

} // namespace tacet
