// Estimates for trained models. They take microseconds to a few milliseconds, so any thread may ask.
#pragma once

#include "energy/estimate.h"

#include <vector>

namespace tacet {
struct Dataset;
}
namespace tacet::gating {
struct GatedModel;
struct GatingRun;
struct GatingSettings;
struct Usage;
} // namespace tacet::gating
namespace tacet::federated {
struct FederatedRun;
}

namespace tacet::energy {

// A run of format 1 or 2 has no duties, and its sensors run but for the gaps between windows.
gating::Usage usage_of(const gating::GatingRun& run);

// What the devices do for each sample. The settings tell only the kind of processor.
Network gated_network(const gating::GatedModel& model, const gating::Usage& usage,
                      const std::string& data_title, const EnergySettings& settings);
Network gated_network(const gating::GatedModel& model, const std::vector<double>& transmit_rates,
                      const EnergySettings& settings = {});

// Beside the same devices with no gates, which run all sensors and send a message for every sample.
Estimate estimate(const gating::GatedModel& model, const gating::Usage& usage, const std::string& data_title,
                  const EnergySettings& settings);
Estimate estimate(const gating::GatingRun& run, const EnergySettings& settings);

// Fills in what training must know of the hardware: what each sensor of a lone device costs, how long sensors
// take to start, and whether they can wake on motion. With the data's classes at hand, the start includes the
// time to decide on it.
gating::GatingSettings with_hardware(gating::GatingSettings settings, const InputSpec& input,
                                     const std::string& data_title, const EnergySettings& energy);
gating::GatingSettings with_hardware(gating::GatingSettings settings, const Dataset& data,
                                     const EnergySettings& energy);

// What a message of each device costs, as GatingSettings::message_prices takes it. It is empty if all cost
// the same.
std::vector<int> message_prices(const gating::GatedModel& model, const EnergySettings& energy);

// Beside the same learners synchronising in every round.
Estimate estimate(const federated::FederatedRun& run, const EnergySettings& settings);

// Joules that the average learner has used by each entry of the run's history.
struct EnergyHistory {
    std::vector<double> joules;
    std::vector<double> always_joules;
};
EnergyHistory cumulative_energy(const federated::FederatedRun& run, const EnergySettings& settings);

} // namespace tacet::energy
