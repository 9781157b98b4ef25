#include "data/samples/window_features.h"

#include "data/samples/block_features.h"
#include "device/tacet_feature_bands.h"
#include "device/tacet_feature_correlation.h"
#include "device/tacet_feature_extremes.h"
#include "device/tacet_feature_moments.h"
#include "device/tacet_feature_skewness.h"
#include "device/tacet_feature_slope.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <array>

namespace tacet {
namespace {

// The device's own function for a row, in a loop that the compiler sees whole.
template <void (*Add)(const tacet_channel*)>
void add_window(const tacet_channel& channel, const std::int16_t* values,
                const std::int16_t* partner_values) {
    // With the state and the moments here, those that a kind does not read cost nothing.
    std::array<std::uint16_t, TACET_MOMENT_WORDS> moments{};
    std::array<std::uint16_t, 16> state{};
    tacet_channel view = channel;
    view.moments = moments.data();
    view.state = state.data();
    for (view.row = 0; view.row < channel.rows; ++view.row) {
        view.value = values[view.row];
        view.partner_value = partner_values[view.row];
        tacet_moments_add(moments.data(), view.value);
        Add(&view);
    }
    const auto result = state;
    std::copy_n(result.begin(), channel.words, channel.state);
}

struct FeatureRow {
    WindowFeature kind;
    WindowAdder adder = nullptr;
};

// A kind may keep up to 16 words for a channel.
template <void (*Add)(const tacet_channel*)>
FeatureRow with_state(WindowFeature kind) {
    kind.code.add = Add;
    return {std::move(kind), add_window<Add>};
}

// Saved models refer to these rows by their position, so new ones go at the end.
std::vector<FeatureRow> feature_table(int rows) {
    std::vector<std::string> bands;
    while (bands.size() < tacet_bands_count(rows)) {
        bands.push_back(fmt::format("band {}", bands.size() + 1));
    }
    const auto band_words = static_cast<std::uint8_t>(2 * bands.size());
    const auto code = [](decltype(tacet_feature::finish) finish, std::uint8_t words) {
        return tacet_feature{nullptr, finish, words, 0};
    };
    // clang-format off
    return {
        {{"mean", "tacet_feature_moments.h", code(tacet_mean_finish, 0), {"mean"}, 0, 40}},
        {{"deviation", "tacet_feature_moments.h", code(tacet_deviation_finish, 0), {"deviation"}, 0, 170}},
        with_state<tacet_minimum_add>({"minimum", "tacet_feature_extremes.h", code(tacet_minimum_finish, 1), {"minimum"}, 17, 20}),
        with_state<tacet_maximum_add>({"maximum", "tacet_feature_extremes.h", code(tacet_maximum_finish, 1), {"maximum"}, 17, 20}),
        with_state<tacet_bands_add>({"bands", "tacet_feature_bands.h", code(tacet_bands_finish, band_words), bands, 64, 90.0 * band_words}),
        with_state<tacet_correlation_add>({"correlation", "tacet_feature_correlation.h", code(tacet_correlation_finish, 3), {"correlation"}, 52, 550, true}),
        with_state<tacet_slope_add>({"slope", "tacet_feature_slope.h", code(tacet_slope_finish, 1), {"slope"}, 11, 90}),
        with_state<tacet_skewness_add>({"skewness", "tacet_feature_skewness.h", code(tacet_skewness_finish, 4), {"skewness"}, 54, 1200}),
    };
    // clang-format on
}

std::vector<FeatureRow> rows_in(FeatureSet set, int rows) {
    std::vector<FeatureRow> chosen;
    for (FeatureRow& row : set == 0 ? std::vector<FeatureRow>() : feature_table(rows)) {
        if ((set & 1) != 0) {
            row.kind.code.outputs = static_cast<std::uint8_t>(row.kind.outputs.size());
            chosen.push_back(std::move(row));
        }
        set >>= 1;
    }
    return chosen;
}

} // namespace

std::vector<WindowFeature> window_features(FeatureSet set, int rows) {
    std::vector<WindowFeature> kinds;
    for (FeatureRow& row : rows_in(set, rows)) {
        kinds.push_back(std::move(row.kind));
    }
    return kinds;
}

std::vector<WindowAdder> window_adders(FeatureSet set) {
    std::vector<WindowAdder> adders;
    for (const FeatureRow& row : rows_in(set, 2)) {
        adders.push_back(row.adder);
    }
    return adders;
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
