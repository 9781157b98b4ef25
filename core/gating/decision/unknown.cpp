#include "gating/decision/unknown.h"

#include "gating/decision/prototypes.h"
#include "support/statistics.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>

namespace tacet::gating {
namespace {

constexpr std::size_t most_fitted = 1500;
constexpr std::size_t most_judged = 4000;

// Returns about `most` places of labelled samples, at even intervals. If `balanced`, a rare class gets more
// than its share, so that it is not taken for unknown.
std::vector<bool> thinned_places(const Dataset& data, std::span<const int> samples, std::size_t most,
                                 bool balanced) {
    std::vector<double> counts(data.classes.size());
    for (const int sample : samples) {
        if (data.labels[sample] >= 0) {
            ++counts[data.labels[sample]];
        }
    }
    const double total = std::reduce(counts.begin(), counts.end());
    std::vector<double> credit(counts.size(), 1);
    std::vector<bool> taken(samples.size());
    for (std::size_t place = 0; place < samples.size(); ++place) {
        if (const int label = data.labels[samples[place]]; label >= 0) {
            const double equal = balanced ? static_cast<double>(counts.size()) * counts[label] : total;
            credit[label] += static_cast<double>(most) * (1 / total + 1 / equal) / 2;
            taken[place] = credit[label] >= 1;
            credit[label] -= taken[place] ? 1 : 0;
        }
    }
    return taken;
}

Evidence evidence_of(const GatedModel& model, const Dataset& data, std::span<const int> samples, bool to_fit,
                     int threads, const Poll& poll) {
    constexpr std::size_t most_played = 30'000;
    const bool lone = model.sends_answers();
    const Playlist playlist =
        lone ? Playlist{{samples.begin(), samples.end()}} : make_playlist(data, samples).excerpt(most_played);
    const std::vector<bool> taken =
        thinned_places(data, playlist.samples, to_fit ? most_fitted : most_judged, to_fit);
    Evidence evidence;
    std::size_t place = 0;
    const auto record = [&](std::span<const std::int16_t> values) {
        if (taken[place]) {
            evidence.add(values, data.labels[playlist.samples[place]]);
        }
        ++place;
    };
    if (lone) {
        for (const int sample : samples) {
            record(data.features_of(sample));
        }
    } else {
        replay(model, playlist, encode(model, data, playlist, threads, poll), {}, poll,
               [&](const Runner& runner) { record(runner.held()); });
    }
    return evidence;
}

// A board compares only features that it always computes.
std::optional<Novelty> prototypes_of(const GatedModel& model, const Evidence& evidence) {
    std::vector<int> usable(evidence.width);
    std::iota(usable.begin(), usable.end(), 0);
    if (model.sends_answers()) {
        const std::vector<bool> read = model.features_read();
        const std::vector<FeatureInfo> features = model.input.feature_info();
        std::erase_if(usable, [&](int feature) {
            return !read[feature] || model.devices.front().switches(features[feature].sensor);
        });
    }
    return fit_prototypes(evidence, usable);
}

} // namespace

std::optional<Novelty> tune_novelty(const GatedModel& model, const Dataset& data,
                                    std::span<const Validation> validations, Unknown wish, int threads,
                                    const Poll& poll) {
    // The messages of a network say too little of a sample to refuse it at no cost. And only whole groups
    // show how far off the next recording may lie.
    const bool safe = model.sends_answers() && data.split == SplitKind::group;
    if (wish == Unknown::off || (wish == Unknown::automatic && !safe)) {
        return std::nullopt;
    }
    // Distances count deviations, so those from a sister's prototypes compare with those from the final ones.
    std::vector<std::uint32_t> seen;
    std::vector<std::uint32_t> unseen;
    std::map<int, std::vector<std::uint32_t>> unseen_by_class;
    for (const Validation& validation : validations) {
        std::vector<int> kept;
        std::ranges::set_difference(data.train, validation.samples, std::back_inserter(kept));
        const Evidence fitted = evidence_of(validation.model, data, kept, true, threads, poll);
        const Evidence judged = evidence_of(validation.model, data, validation.samples, false, threads, poll);
        if (const auto sister = prototypes_of(validation.model, fitted)) {
            std::ranges::copy(distances_from(*sister, fitted), std::back_inserter(seen));
            for (std::size_t row = 0; const std::uint32_t distance : distances_from(*sister, judged)) {
                unseen.push_back(distance);
                unseen_by_class[judged.labels[row++]].push_back(distance);
            }
        }
        poll();
    }
    if (unseen.empty()) {
        return std::nullopt;
    }
    std::uint32_t limit = quantile(unseen, 0.98);
    if (wish == Unknown::automatic) {
        // Where unseen groups lie much further out than seen ones, the next may be refused altogether.
        constexpr double most_shift = 2;
        constexpr double margin = 1.5;
        constexpr double most_refused = 0.0025;
        if (limit > most_shift * quantile(seen, 0.98)) {
            return std::nullopt;
        }
        for (auto& [label, distances] : unseen_by_class) {
            limit = std::max(limit, quantile(distances, 0.98));
        }
        limit = std::max(static_cast<std::uint32_t>(margin * limit), quantile(unseen, 1 - most_refused));
    }
    auto novelty = prototypes_of(model, evidence_of(model, data, data.train, true, threads, poll));
    if (novelty) {
        novelty->limit = limit;
    }
    return novelty;
}

} // namespace tacet::gating
