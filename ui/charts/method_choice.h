// The setting that picks how a page's devices decide to talk, in the plots' plain words.
#pragma once

#include "experiment/experiment.h"

namespace tacet::ui {

struct MethodChoice {
    std::string setting;
    std::vector<std::pair<std::string, std::string>> titles; // Each is a value of the setting and its title.

    std::string title_of(const std::string& value) const;
};

MethodChoice method_choice(RunKind kind);

// The title of the method that ran, which for "auto" is the one that it took.
std::string method_title(const Run& run);

} // namespace tacet::ui
