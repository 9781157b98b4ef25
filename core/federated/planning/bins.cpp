#include "federated/planning/bins.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tacet::federated {
namespace {

// A run of the sorted values, from `first` up to but not including `end`.
struct ValueRun {
    std::ptrdiff_t first = 0;
    std::ptrdiff_t end = 0;
    std::ptrdiff_t members = 0; // This many of them belong to the class in question.

    std::ptrdiff_t others() const { return end - first - members; }

    // It is positive where the class makes up more than a quarter.
    std::ptrdiff_t surplus() const { return 3 * members - others(); }
};

// The run with the largest surplus, by Kadane's algorithm. Both lists ascend.
ValueRun densest_run(const std::vector<std::int16_t>& sorted, const std::vector<std::int16_t>& members) {
    ValueRun best;
    ValueRun open;
    for (auto member = members.begin(); member != members.end();) {
        const auto [first, end] = std::ranges::equal_range(sorted, *member);
        const auto next = std::upper_bound(member, members.end(), *member);
        const ValueRun alone{first - sorted.begin(), end - sorted.begin(), next - member};
        const ValueRun extended{open.first, alone.end, open.members + alone.members};
        open = extended.surplus() > alone.surplus() ? extended : alone;
        best = open.surplus() > best.surplus() ? open : best;
        member = next;
    }
    return best;
}

// Whether the run holds a good part of the class, more densely than chance would, and `cuts` blur it.
bool needs_own_bin(const ValueRun& run, const std::vector<std::int16_t>& sorted, std::ptrdiff_t class_size,
                   const std::vector<std::int16_t>& cuts) {
    if (run.members == 0 || 4 * run.members < class_size) {
        return false;
    }
    const auto real = [](std::ptrdiff_t count) { return static_cast<double>(count); };
    const double rows = real(std::ssize(sorted));
    const double enrichment = real(run.members) / real(run.end - run.first) / (real(class_size) / rows);
    const auto below = std::ranges::lower_bound(cuts, sorted[run.first]);
    const auto above = std::ranges::lower_bound(cuts, sorted[run.end - 1]);
    const auto first = below == cuts.begin() ? sorted.begin() : std::ranges::upper_bound(sorted, below[-1]);
    const auto end = above == cuts.end() ? sorted.end() : std::ranges::upper_bound(sorted, *above);
    return real(run.members) * std::log(enrichment) > std::log(rows) + 4 &&
           2 * (end - first) > 3 * (run.end - run.first);
}

using LabelledValue = std::pair<std::int16_t, int>;

std::vector<LabelledValue> sorted_rows(const std::vector<std::int16_t>& values, std::span<const int> labels) {
    std::vector<LabelledValue> rows(values.size());
    std::ranges::transform(values, labels, rows.begin(),
                           [](std::int16_t value, int label) { return std::pair(value, label); });
    std::ranges::sort(rows);
    return rows;
}

// The cut of some sorted rows that removes most of their labels' entropy. Entropies are sums over the rows,
// in nats.
struct BestCut {
    std::span<const LabelledValue> rows;
    std::size_t place = 0; // This many rows lie below the cut. It is 0 if no cut gains anything.
    double entropy = 0;
    double gain = 0;

    BestCut(std::span<const LabelledValue> sorted, int classes) : rows(sorted) {
        thread_local std::vector<double> terms{0}; // These are n log n for every n so far.
        while (terms.size() <= rows.size()) {
            const auto count = static_cast<double>(terms.size());
            terms.push_back(count * std::log(count));
        }
        std::vector<int> above(classes);
        std::vector<int> below(classes);
        for (const LabelledValue& row : rows) {
            ++above[row.second];
        }
        double sum = 0;
        for (const int count : above) {
            sum += terms[count];
        }
        entropy = terms[rows.size()] - sum;
        for (std::size_t row = 1; row < rows.size(); ++row) {
            const int left = below[rows[row - 1].second]++;
            const int right = above[rows[row - 1].second]--;
            sum += terms[left + 1] - terms[left] + terms[right - 1] - terms[right];
            const double removed = entropy - (terms[row] + terms[rows.size() - row] - sum);
            if (rows[row].first != rows[row - 1].first && removed > gain) {
                gain = removed;
                place = row;
            }
        }
    }

    std::int16_t value() const { return std::midpoint(rows[place - 1].first, rows[place].first); }

    // Naming the place, and which of the classes lie on each side, takes about this many nats.
    bool pays(int classes) const {
        return gain > std::log(static_cast<double>(rows.size())) + std::log(3.0) * std::min(classes, 4);
    }

    // Moves the cut to the middle of the rows, or as near as their ties allow.
    void halve() {
        const auto [first, end] =
            std::ranges::equal_range(rows, rows[rows.size() / 2].first, {}, &LabelledValue::first);
        const auto lower = static_cast<std::size_t>(first - rows.begin());
        const auto upper = static_cast<std::size_t>(end - rows.begin());
        place = lower >= rows.size() - upper ? lower : upper;
    }
};

} // namespace

std::vector<std::int16_t> quantile_cuts(std::vector<std::int16_t> values, int bins) {
    std::ranges::sort(values);
    std::vector<std::size_t> steps; // The value rises at these places.
    for (std::size_t index = 1; index < values.size(); ++index) {
        if (values[index] != values[index - 1]) {
            steps.push_back(index);
        }
    }
    std::vector<std::int16_t> cuts;
    std::size_t start = 0;
    for (auto step = steps.begin(); step != steps.end() && bins > 1; ++step, --bins) {
        // A fair share of what is left, so that one common value does not use up several bins.
        const std::size_t fair = start + (values.size() - start) / bins;
        while (steps.end() - step >= bins && *step + step[1] < 2 * fair) {
            ++step;
        }
        start = *step;
        cuts.push_back(std::midpoint(values[start - 1], values[start]));
    }
    return cuts;
}

std::vector<std::int16_t> choose_cuts(const std::vector<std::int16_t>& values, std::span<const int> labels,
                                      std::span<const int> rare, int bins) {
    std::vector<std::int16_t> even = quantile_cuts(values, bins);
    std::vector<std::int16_t> sorted = values;
    std::ranges::sort(sorted);
    std::vector<std::vector<std::int16_t>> by_class(std::ranges::max(labels) + 1);
    for (std::size_t row = 0; row < values.size(); ++row) {
        by_class[labels[row]].push_back(values[row]);
    }
    std::vector<std::int16_t> cuts;
    for (const int label : rare) {
        if (label >= std::ssize(by_class)) {
            continue;
        }
        std::ranges::sort(by_class[label]);
        const ValueRun run = densest_run(sorted, by_class[label]);
        if (!needs_own_bin(run, sorted, std::ssize(by_class[label]), even)) {
            continue;
        }
        // A side with few values beyond it stays open, so that more extreme readings share the bin.
        for (const auto& [edge, beyond] :
             {std::pair(run.first, run.first), std::pair(run.end, std::ssize(sorted) - run.end)}) {
            if (beyond > run.members && std::ssize(cuts) < bins / 2) {
                cuts.push_back(std::midpoint(sorted[edge - 1], sorted[edge]));
            }
        }
    }
    const std::vector<LabelledValue> rows = sorted_rows(values, labels);
    if (const BestCut cut(rows, static_cast<int>(by_class.size()));
        cuts.empty() && cut.place > 0 && 2 * cut.gain > cut.entropy &&
        std::ranges::count(even, cut.value()) == 0) {
        cuts.push_back(cut.value());
    }
    if (cuts.empty()) {
        return even;
    }
    std::ranges::copy(quantile_cuts(values, bins - static_cast<int>(cuts.size())), std::back_inserter(cuts));
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    return cuts;
}

std::vector<std::int16_t> class_cuts(const std::vector<std::int16_t>& values, std::span<const int> labels,
                                     int bins) {
    const int classes = std::ranges::max(labels) + 1;
    const std::vector<LabelledValue> rows = sorted_rows(values, labels);
    std::vector<BestCut> parts{{rows, classes}};
    std::vector<std::int16_t> cuts;
    while (std::ssize(parts) < bins) {
        auto best = std::ranges::max_element(parts, {}, [&](const BestCut& part) {
            const bool varies = part.rows.front().first != part.rows.back().first;
            return std::pair(part.pays(classes) ? part.gain : 0, varies ? part.rows.size() : 0);
        });
        if (!best->pays(classes)) {
            best->halve();
        }
        if (best->place == 0) {
            break;
        }
        cuts.push_back(best->value());
        const BestCut upper(best->rows.subspan(best->place), classes);
        *best = {best->rows.first(best->place), classes};
        parts.push_back(upper);
    }
    std::ranges::sort(cuts);
    return cuts;
}

} // namespace tacet::federated
