// A run as a film: held-out samples for gating, rounds for federated learning.
#pragma once

#include "charts/scene.h"

namespace tacet::ui {

struct ReplayFrame {
    struct Sensor {
        std::string name;
        bool on = true;
    };

    struct Device {
        std::string name;
        bool speaks = false;
        double charge = 1;      // It runs from 0 to 1.
        std::optional<int> age; // A centre with memory holds a message so many samples old, or none if -1.
        std::vector<Sensor> sensors; // Only a lone board shows them.
    };

    std::vector<Device> devices;
    std::string truth; // It is empty for an unlabelled sample.
    std::string prediction;
    std::string caption;
    bool alarm = false; // An alarm is raised at this moment.
};

// Batteries drain in time-lapse, so that the first is flat at the last frame.
ReplayFrame replay_frame(const Scene& scene, const energy::Estimate& estimate, int frame);

} // namespace tacet::ui
