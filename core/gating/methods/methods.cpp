#include "gating/methods/methods.h"

#include "gating/train/model_selection.h"

#include <array>

namespace tacet::gating {

std::span<const MethodInfo> methods() {
    constexpr auto send_features = [](Shape&, const GatingSettings&) {};
    static constexpr auto table = std::to_array<MethodInfo>({
        // make_plan() replaces auto by one of the others.
        {Method::automatic, "auto", "Default", "", true, false, nullptr, nullptr},
        {Method::change, "change", "Send on change", "", true, true, shape_change, select_change},
        {Method::timer, "timer", "Timer", "", false, true, shape_timer, select_only},
        {Method::hard, "hard", "Gated (hard)", "", true, false, shape_hard, select_hard},
        {Method::paper, "paper", "Gated (paper)", "UnCoM, ConCoM or LoDiM", true, false, shape_paper,
         select_only},
        {Method::base, "base", "Send features (BaseM)", "BaseM", false, false, send_features, select_only},
        {Method::limbase, "limbase", "Best fixed sensors", "LimBaseM", false, false, send_features,
         select_limbase},
        {Method::greedyent, "greedyent", "Transmit when sure", "GreedyEntM", false, false, shape_greedyent,
         select_only},
        {Method::open, "open", "Always transmit", "", false, false, shape_open, select_only},
    });
    return table;
}

const MethodInfo& info_of(Method method) {
    return *std::ranges::find(methods(), method, &MethodInfo::method);
}

} // namespace tacet::gating
