#include "data/samples/window_features.h"

#include "device/tacet_feature_bands.h"
#include "device/tacet_feature_correlation.h"
#include "device/tacet_feature_extremes.h"
#include "device/tacet_feature_moments.h"
#include "device/tacet_feature_skewness.h"
#include "device/tacet_feature_slope.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace tacet {
namespace {

// Saved models refer to these rows by their position, so new ones go at the end.
std::vector<WindowFeature> feature_table(int rows) {
    std::vector<std::string> bands;
    while (bands.size() < tacet_bands_count(rows)) {
        bands.push_back(fmt::format("band {}", bands.size() + 1));
    }
    const auto band_words = static_cast<std::uint8_t>(2 * bands.size());
    // clang-format off
    std::vector<WindowFeature> table{
        {"mean", "tacet_feature_moments.h", {nullptr, tacet_mean_finish, 0, 0}, {"mean"}, 8, 300},
        {"deviation", "tacet_feature_moments.h", {nullptr, tacet_deviation_finish, 0, 0}, {"deviation"}, 8, 750},
        {"minimum", "tacet_feature_extremes.h", {tacet_minimum_add, tacet_minimum_finish, 1, 0}, {"minimum"}, 20, 20},
        {"maximum", "tacet_feature_extremes.h", {tacet_maximum_add, tacet_maximum_finish, 1, 0}, {"maximum"}, 20, 20},
        {"bands", "tacet_feature_bands.h", {tacet_bands_add, tacet_bands_finish, band_words, 0}, bands, 75, 50.0 * band_words},
        {"correlation", "tacet_feature_correlation.h", {tacet_correlation_add, tacet_correlation_finish, 3, 0}, {"correlation"}, 80, 3200, true},
        {"slope", "tacet_feature_slope.h", {tacet_slope_add, tacet_slope_finish, 1, 0}, {"slope"}, 20, 600},
        {"skewness", "tacet_feature_skewness.h", {tacet_skewness_add, tacet_skewness_finish, 4, 0}, {"skewness"}, 85, 3600},
    };
    // clang-format on
    for (WindowFeature& kind : table) {
        kind.code.outputs = static_cast<std::uint8_t>(kind.outputs.size());
    }
    return table;
}

} // namespace

std::vector<WindowFeature> window_features(FeatureSet set, int rows) {
    std::vector<WindowFeature> kinds;
    for (WindowFeature& kind : set == 0 ? std::vector<WindowFeature>() : feature_table(rows)) {
        if ((set & 1) != 0) {
            kinds.push_back(std::move(kind));
        }
        set >>= 1;
    }
    return kinds;
}

FeatureSet every_feature() {
    return (1 << feature_table(2).size()) - 1;
}

FeatureSet feature_set(const std::vector<std::string>& names) {
    const std::vector<std::string> known = feature_set_names(every_feature());
    FeatureSet set = 0;
    for (const std::string& name : names) {
        if (const auto found = std::ranges::find(known, name); found != known.end()) {
            set |= 1 << (found - known.begin());
        } else if (name == "all") {
            set = every_feature();
        } else if (name != "raw" || names.size() > 1) {
            throw InputError("features has \"{}\", but must be auto, raw, all, or any of {}.", name,
                             join(known, ", "));
        }
    }
    return set;
}

std::vector<std::string> feature_set_names(FeatureSet set) {
    std::vector<std::string> names;
    for (const WindowFeature& kind : window_features(set, 2)) {
        names.push_back(kind.name);
    }
    return names.empty() ? std::vector<std::string>{"raw"} : names;
}

} // namespace tacet
