#include "charts/method_choice.h"

#include "gating/methods/methods.h"

namespace tacet::ui {

std::string MethodChoice::title_of(const std::string& value) const {
    const auto found = std::ranges::find(titles, value, &std::pair<std::string, std::string>::first);
    return found == titles.end() ? value : found->second;
}

MethodChoice method_choice(RunKind kind) {
    if (kind == RunKind::federated) {
        return {"sync",
                {{"dynamic", "Talk on drift"}, {"periodic", "Talk on a timetable"}, {"none", "Never talk"}}};
    }
    MethodChoice choice{"method"};
    for (const gating::MethodInfo& each : gating::methods()) {
        choice.titles.emplace_back(each.name,
                                   each.method == gating::Method::automatic ? "Automatic" : each.title);
    }
    return choice;
}

std::string method_title(const Run& run) {
    if (run.kind() == RunKind::gating) {
        return gating::info_of(run.gating().method()).title;
    }
    const MethodChoice choice = method_choice(run.kind());
    Setup setup = run.applied_to({});
    return choice.title_of(find_setting(setup.method_fields(run.kind()), choice.setting).text());
}

} // namespace tacet::ui
