// The arguments of the device code. The desktop runs them, and the export prints them. They point into the
// model and into themselves, so they cannot be copied and must not outlive it.
#pragma once

#include "device/tacet_board.h"
#include "gating/model/model.h"

#include <cstdint>
#include <vector>

namespace tacet::gating {

struct DeviceDescriptor {
    DeviceDescriptor(const GatedModel& model, int index);
    DeviceDescriptor(const DeviceDescriptor&) = delete;
    DeviceDescriptor& operator=(const DeviceDescriptor&) = delete;

    std::vector<std::uint8_t> switched_inputs;
    std::vector<std::uint16_t> axes; // A board has these if it can wait for motion.
    tacet_gate gate{};
    tacet_memory memory{};
    tacet_health health{};
    tacet_rows rows{};
    tacet_device device{};
};

struct CentreDescriptor {
    explicit CentreDescriptor(const GatedModel& model);
    CentreDescriptor(const CentreDescriptor&) = delete;
    CentreDescriptor& operator=(const CentreDescriptor&) = delete;

    std::vector<tacet_fusion_link> links;
    std::vector<tacet_dense> layers;
    std::vector<tacet_alarm> alarms;
    tacet_novelty novelty{};
    tacet_fusion fusion{};
    tacet_centre centre{};
    tacet_receiver receiver{}; // It listens to a board.
};

tacet_sensing sensing_descriptor(const GatedModel& model);
tacet_board board_descriptor(const GatedModel& model, const DeviceDescriptor& device,
                             const CentreDescriptor& centre);

// The length of a device's `kept` array.
int kept_count(const DeviceModel& device);

// How many samples ahead a board must plan, so that its sensors start in time.
int samples_ahead(const InputSpec& input, int start_up_rows);

} // namespace tacet::gating
