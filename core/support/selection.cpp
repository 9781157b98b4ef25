#include "support/selection.h"

#include "support/parallel.h"

#include <algorithm>
#include <span>

namespace tacet {

std::vector<RankedCandidate> select_candidates(std::size_t count, const SelectionRules& rules,
                                               const CandidateScore& score) {
    std::vector<RankedCandidate> ranking(count);
    for (std::size_t index = 0; index < count; ++index) {
        ranking[index].index = index;
    }
    std::size_t running = count; // These come first in the ranking.
    for (int fold = 0; fold < rules.folds && (fold == 0 || running > 1); ++fold) {
        parallel_for(running, rules.threads, [&](std::size_t place) {
            RankedCandidate& each = ranking[place];
            const double latest = score(each.index, fold);
            each.score += (latest - each.score) / ++each.folds;
        });
        running -= std::erase_if(ranking, [](const RankedCandidate& each) { return std::isnan(each.score); });
        const std::span leaders = std::span(ranking).first(running);
        std::ranges::stable_sort(leaders, std::greater(), &RankedCandidate::score);
        const auto within = [&](double margin) {
            return std::ranges::find_if(
                leaders, [&](const RankedCandidate& each) { return each.score < leaders[0].score - margin; });
        };
        const auto kept = within(std::max(rules.hopeless / std::sqrt(fold + 1), rules.tolerance));
        running = std::min(static_cast<std::size_t>(kept - leaders.begin()), rules.most_kept);
        if (!leaders.empty()) {
            const auto winner = std::ranges::min_element(leaders.begin(), within(rules.tolerance), {},
                                                         &RankedCandidate::index);
            std::rotate(leaders.begin(), winner, winner + 1);
        }
    }
    return ranking;
}

} // namespace tacet
