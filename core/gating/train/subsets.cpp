#include "gating/train/subsets.h"

#include "gating/train/relevance.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tacet::gating {

namespace {

constexpr std::size_t sampling_rounds = 5;
constexpr std::size_t samples_a_round = 40;
constexpr std::size_t parents = 8; // This many of the best subsets shape the next round.

using Ranking = std::vector<std::pair<double, Subset>>; // Each subset follows its cost.

// Returns the devices with the lowest keys.
Subset first_devices(std::vector<std::pair<double, int>> keyed, int size) {
    std::ranges::sort(keyed);
    Subset subset(size);
    std::transform(keyed.begin(), keyed.begin() + size, subset.begin(),
                   [](const auto& each) { return each.second; });
    std::ranges::sort(subset);
    return subset;
}

Subset draw_subset(const Ranking& ranking, int devices, int size, Random& random) {
    std::vector<double> odds(devices, 0.3 * parents * size / devices);
    for (std::size_t place = 0; place < std::min(parents, ranking.size()); ++place) {
        for (const int device : ranking[place].second) {
            odds[device] += 1;
        }
    }
    // The first arrivals of an exponential race are a weighted sample without replacement.
    std::vector<std::pair<double, int>> arrivals;
    arrivals.reserve(devices);
    for (int device = 0; device < devices; ++device) {
        arrivals.emplace_back(-std::log(random.uniform()) / (odds[device] * odds[device]), device);
    }
    return first_devices(std::move(arrivals), size);
}

// Sampling can miss one telling device among hundreds, but a look at every feature cannot.
Subset most_relevant(Trainer& ranker, std::span<const int> speakers, int size) {
    const Inputs& inputs = ranker.pass().inputs();
    const std::vector<double> relevance =
        device_relevance(inputs, inputs.data.train, [&] { ranker.pass().poll(); });
    std::vector<std::pair<double, int>> order;
    for (const int device : speakers) {
        order.emplace_back(-relevance[device], static_cast<int>(order.size()));
    }
    return first_devices(std::move(order), size);
}

} // namespace

int subset_size(double transmissions) {
    return static_cast<int>(transmissions + 1e-6);
}

std::vector<Subset> all_subsets(int devices, int size, std::size_t most) {
    std::vector<Subset> subsets;
    std::vector<bool> in(devices);
    std::fill_n(in.begin(), size, true);
    do {
        if (subsets.size() == most) {
            return {};
        }
        Subset& subset = subsets.emplace_back();
        for (int device = 0; device < devices; ++device) {
            if (in[device]) {
                subset.push_back(device);
            }
        }
    } while (std::prev_permutation(in.begin(), in.end()));
    return subsets;
}

Shortlist rank_subsets(Trainer& ranker, std::span<const int> validation, int size, std::size_t count) {
    // Until they are returned, subsets hold places among the speakers.
    const std::vector<int> speakers = ranker.plan().shape.speakers();
    const int devices = static_cast<int>(speakers.size());
    const std::vector<int> samples = spread_over(validation, 1024);
    Pass& pass = ranker.pass();
    Ranking ranking;
    const auto add = [&](const Subset& subset) {
        if (std::ranges::find(ranking, subset, &Ranking::value_type::second) != ranking.end()) {
            return;
        }
        for (int device = 0; device < devices; ++device) {
            std::fill_n(pass.spoke(speakers[device]), pass.capacity(),
                        std::ranges::binary_search(subset, device) ? 1.F : 0.F);
        }
        const Assessment result = assess(pass, ranker.network(), samples, {.masked = true});
        ranking.emplace_back(
            result.loss + ranker.plan().goal.lambda * ranker.plan().goal.messages(result.rates), subset);
    };

    std::vector<Subset> subsets = all_subsets(devices, size, sampling_rounds * samples_a_round);
    const bool sampled = subsets.empty();
    const Subset relevant = sampled ? most_relevant(ranker, speakers, size) : subsets.front();
    add(relevant);
    Random random(ranker.plan().seed, 2000);
    for (std::size_t round = 0; round < (sampled ? sampling_rounds : 1); ++round) {
        if (sampled) {
            subsets.resize(samples_a_round);
            std::ranges::generate(subsets, [&] { return draw_subset(ranking, devices, size, random); });
        }
        std::ranges::for_each(subsets, add);
        std::ranges::sort(ranking);
    }
    subsets.clear();
    for (std::size_t place = 0; place < std::min(count, ranking.size()); ++place) {
        subsets.push_back(ranking[place].second);
    }
    // With so many devices, the ranking network has seen too little of each to be the only judge.
    if (sampled && std::ranges::find(subsets, relevant) == subsets.end()) {
        subsets.push_back(relevant);
    }
    for (Subset& subset : subsets) {
        std::ranges::transform(subset, subset.begin(), [&](int place) { return speakers[place]; });
    }
    const bool partial = sampled || speakers.size() < ranker.network().devices.size();
    return {std::move(subsets), partial ? std::optional(static_cast<int>(ranking.size())) : std::nullopt};
}

std::unique_ptr<Trainer> train_ranker(const ModelSelection& selection, int size) {
    Plan plan = selection.plan.with_subset({}, GateKind::always);
    plan.steps = (plan.steps + 1) / 2;
    auto trainer = std::make_unique<Trainer>(plan, selection.inputs, 1, selection.monitor.poll());
    trainer->train_on_subsets(selection.samples.kept, size, selection.monitor.count());
    return trainer;
}

Candidate best_subset(const ModelSelection& selection, const Shortlist& shortlist, bool previewed) {
    std::vector<Candidate> candidates(shortlist.subsets.size());
    const auto score = [&](std::size_t index, int /*fold*/) {
        candidates[index] =
            selection.explore(selection.plan.with_subset(shortlist.subsets[index], GateKind::never),
                              3 + static_cast<int>(index), previewed && index == 0);
        candidates[index].fixed_subset = {.devices = shortlist.subsets[index], .sampled = shortlist.sampled};
        return -selection.cost(candidates[index]);
    };
    return std::move(
        candidates[select_candidates(candidates.size(), {.threads = selection.shared.threads()}, score)
                       .front()
                       .index]);
}

FixedSubset describe_subset(const ModelSelection& selection, const Candidate& fixed, const Candidate* gated,
                            bool chosen) {
    constexpr std::size_t most_names = 8;
    const Subset& subset = fixed.fixed_subset->devices;
    const double accuracy = fixed.validation.accuracy;
    const double gated_accuracy = gated != nullptr ? gated->validation.accuracy : accuracy;
    FixedSubset result{subset, accuracy, gated_accuracy, chosen,
                       chosen || fixed.validation.weighted_accuracy >=
                                     (gated != nullptr ? *gated : fixed).validation.weighted_accuracy -
                                         negligible_accuracy};
    result.sampled = fixed.fixed_subset->sampled;
    const char* best = result.sampled ? "best fixed subset found" : "best fixed subset";
    std::vector<std::string> names;
    names.reserve(subset.size());
    for (const int device : subset) {
        names.push_back(selection.inputs.data.input.devices[device].name);
    }
    const std::string who = fmt::format("{} of the {} devices ({})", subset.size(), selection.devices(),
                                        listed(names, most_names));
    const std::string figures = fmt::format("{:.1f}% against {:.1f}% with gates, on validation samples",
                                            100 * accuracy, 100 * gated_accuracy);
    if (gated == nullptr) {
        result.sentence = fmt::format("The {} is {}.", best, who);
    } else if (std::cmp_equal(subset.size(), selection.devices())) {
        result.sentence = "Nothing is saved at this setting: every device transmits always or nearly so.";
    } else if (result.as_good) {
        result.sentence = fmt::format(
            "You could buy fewer sensors: just {}, always transmitting, {} ({}).", who,
            chosen ? "did best of those tried, and that is the model shown" : "do as well and save as much",
            figures);
    } else {
        result.sentence = fmt::format("The {} that saves as much is {}, with {}.", best, who, figures);
    }
    if (result.sampled) {
        result.sentence += fmt::format(" The search was partial: it ranked {} of the subsets of that size.",
                                       *result.sampled);
    }
    return result;
}

} // namespace tacet::gating
