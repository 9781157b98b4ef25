#include "charts/page_description.h"

namespace tacet::ui {
namespace {

// Without the data there is no trace, and every sensor is shown as running.
void add_sensors_and_alarm(const Scene& scene, int frame, ReplayFrame& shown) {
    const Timeline* timeline = scene.findings.timeline.get();
    const std::size_t place = timeline != nullptr ? frame % timeline->truth.size() : 0;
    shown.alarm = timeline != nullptr && timeline->trace.alarms[place] != 0;
    if (!is_one_board(scene.run)) {
        return;
    }
    for (int number = 0; const SensorInput& sensor : scene.run.input().devices.front().sensors()) {
        const bool on =
            timeline == nullptr || timeline->trace.reads(scene.run.gating().model, place, 0, number++);
        shown.devices.front().sensors.push_back({sensor.name, on});
    }
}

} // namespace

ReplayFrame replay_frame(const Scene& scene, const energy::Estimate& estimate, int frame) {
    const Run& run = scene.run;
    const PageDescription& page = page_of(run.kind());
    const double days = estimate.network.life_days * frame / std::max(1, page.replay_length(run) - 1);
    ReplayFrame shown;
    for (const energy::DeviceEstimate& device : estimate.network.devices) {
        shown.devices.push_back({device.name, false, 1 - days / device.life_days});
    }
    page.replay(scene, frame, shown);
    if (run.kind() == RunKind::gating) {
        add_sensors_and_alarm(scene, frame, shown);
    }
    shown.caption +=
        fmt::format(" · {} on day {:.0f}", shown.devices.size() > 1 ? "batteries" : "battery", days);
    return shown;
}

} // namespace tacet::ui
