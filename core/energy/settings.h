// The hardware that an estimate is for: a profile and a battery from resources/hardware, and the user's
// edits.
#pragma once

#include "support/setting.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tacet {
struct InputSpec;
}

namespace tacet::energy {

// Every figure of a profile and of a battery. Their names, ranges and help are in settings.cpp.
template <class Value>
struct Figures {
    Value volts{};
    Value transmit_ma{};
    Value receive_ma{};
    Value sleep_ua{};
    Value wake_ms{};
    Value wake_ma{};
    Value upkeep_ua{};
    Value join_ms{};
    Value retry_percent{};
    Value kilobits_per_second{};
    Value spreading_factor{}; // This is 0 unless the radio is LoRa.
    Value preamble_us{};
    Value overhead_bytes{};
    Value payload_bytes{};
    Value packet_copies{};
    Value acknowledgement_ms{};
    Value listen_percent{};
    Value duty_percent{};
    Value processor_ma{};
    Value processor_mhz{};
    Value cycles_per_operation{};
    Value row_wake_us{};
    Value value_read_us{};
    Value wake_rows{};
    Value battery_mah{};
    Value battery_peak_ma{};
    Value self_discharge_percent{};
    Value shelf_years{};

    bool operator==(const Figures&) const = default;
};

using Hardware = Figures<double>;

struct EnergySettings {
    std::string radio = "nrf52840";
    std::string battery = "cr2032";
    std::optional<double> sampling_hz; // Rows a second. It counts only for data whose own rate is unknown.
    double reading_uj = 0.2;
    double sensor_ua = 0;
    Figures<std::optional<double>> edits; // These replace figures of the profile and the battery.
    std::vector<std::string> sensors; // Each is NAME for all devices, or DEVICE=NAME. The last one counts.
    std::string sensor_mode = "auto";

    Settings fields();      // These are main_fields(), the sensors and edit_fields().
    Settings main_fields(); // These are the radio, the battery and the sampling rate.
    Settings edit_fields(); // There is one for each figure, which suits a folded form.

    // A choice of the sensor of one device, or of all for an empty name.
    Setting sensor_field(const std::string& device);

    // The names of a device's sensor profiles, or nothing if they are left to a guess.
    std::optional<std::string> sensors_of(const std::string& device) const;

    // Throws InputError if a sensor is given to a device that the data lacks.
    void check_devices(const InputSpec& input) const;

    bool has_radio() const;
    Hardware hardware() const; // Gives the figures in force. Throws InputError for a setting out of range.

    // The sampling rate of a model whose rows are so far apart (0 if that is unknown). A model is right only
    // at the rate that it was trained for, so that one comes first.
    double rate(double row_seconds) const {
        return row_seconds > 0 ? 1 / row_seconds : sampling_hz.value_or(25);
    }

    bool operator==(const EnergySettings&) const = default;
};

struct SourcedFigure {
    double value = 0;
    std::string source; // It starts with "Assumption" where there is none.
};

struct Profile {
    std::string name;                             // "nrf52840"
    std::string title;                            // "nRF52840 Bluetooth LE"
    std::map<std::string, SourcedFigure> figures; // Their keys are the names of their settings.

    // The rest is for radios.
    bool radio = true;                 // It is false for a processor alone.
    bool eight_bit = false;            // Its processor is an AVR.
    std::vector<double> lora_payloads; // The region allows these for each spreading factor, from 7.
    std::string caution;               // It applies to messages of more than `caution_bytes`.
    double caution_bytes = 0;
};

const std::vector<Profile>& radios();
const std::vector<Profile>& batteries();

// Throws InputError if there is none.
const Profile& find_profile(const std::vector<Profile>& profiles, const std::string& name);

// What an edit field stands for while it is "auto": for its placeholder and its tooltip.
const SourcedFigure& profile_figure(const EnergySettings& settings, const std::string& field_name);

} // namespace tacet::energy
