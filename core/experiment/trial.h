// Repeating a run over folds and seeds, to see how much of its result is luck.
#pragma once

#include "support/json.h"

namespace tacet {

struct TrialSettings {
    std::optional<int> folds;
    int repeats = 1;

    Settings fields();
    bool operator==(const TrialSettings&) const = default;

    int count() const { return folds.value_or(1) * repeats; }
    std::string describe() const; // "5 folds", "3 seeds" or "5 folds × 3 seeds".
};

// What the trials add up before they divide, since one fold may hold next to none of a rare class.
struct TrialCounts {
    struct Events {
        std::string name;
        int events = 0;
        int found = 0;
        int false_alarms = 0;

        bool operator==(const Events&) const = default;

        void members(auto&& visit) {
            visit("name", name);
            visit("events", events);
            visit("found", found);
            visit("false_alarms", false_alarms);
        }
    };

    std::vector<double> samples; // Each class has this many held-out samples...
    std::vector<double> right;   // ...of which this many got the right answer.
    double hours = 0;
    std::vector<Events> events;

    bool operator==(const TrialCounts&) const = default;

    void members(auto&& visit) {
        visit("samples", samples);
        visit("right", right);
        visit("hours", hours);
        visit("events", events);
    }
};

// One training from scratch, scored on its own held-out samples.
struct Trial {
    int seed = 0;
    std::vector<std::string> test_groups;
    QJsonObject figures; // Those of figures_of() that do not depend on the hardware.
    std::optional<TrialCounts> counts;

    bool operator==(const Trial&) const = default;

    void members(auto&& visit) {
        visit("seed", seed);
        visit("test_groups", test_groups);
        visit("figures", figures);
        visit("counts", counts);
    }
};

} // namespace tacet
