// From what devices do to what it costs them: charge is the time in each state times that state's current.
#pragma once

#include "energy/sensors.h"
#include "energy/settings.h"

#include <QJsonObject>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace tacet::energy {

struct Messages {
    double count = 0;
    double bytes = 0; // This is the size of each.
};

// What one device does in one period, on average.
struct Workload {
    std::string name;
    std::vector<SensorSet> sensing; // A learner has those of all the data's devices.
    double operations = 0;          // One is about one Cortex-M4 instruction.
    double message_operations = 0;  // These come on top, and silence would save them.
    double wake_ups = 0;            // These are the radio's.
    std::vector<Messages> sent;
    std::vector<Messages> received;
    bool listens = false; // It can be called at any time, so it must stay connected or keep its receiver on.
};

// The sensors of one device of a model. They are off between windows that do not touch.
SensorSet sensing_of(const InputSpec& input, int device, const std::string& data_title);

struct Network {
    double period_rows = 1; // A period has this many rows: the window's stride, or those of a round.
    std::vector<Workload> devices;
    double row_seconds = 0; // The model was trained for rows this far apart. It is 0 if that is unknown.
};

// Average power in watts.
struct Breakdown {
    double wake_up = 0; // This includes joining, for a device that does not stay connected.
    double transmit = 0;
    double receive = 0;
    double upkeep = 0;
    double compute = 0;
    double polling = 0; // The processor wakes to fetch rows.
    double sensing = 0;
    double sleep = 0;
    double self_discharge = 0;

    struct Part {
        const char* key;   // JSON has this,
        const char* label; // and a legend this.
        double watts;
    };
    std::array<Part, 9> parts() const;
    double messages() const { return wake_up + transmit + receive; }
    double total() const;
};

struct SensorDuty {
    std::string name;
    double duty = 1; // It is on for this share of the time.
};

struct DeviceEstimate {
    std::string name;
    std::string sensor; // For example "BMI160 six-axis IMU (guessed)".
    Breakdown power;
    double life_days = 0;
    double air_share = 0;  // It transmits for this share of the time.
    double busy_share = 0; // It is awake for this share of the time. Above 1 it cannot keep up.
    std::vector<SensorDuty> sensors;
};

struct NetworkEstimate {
    std::vector<DeviceEstimate> devices;
    int first_to_die = 0;
    double life_days = 0; // This long passes until the first battery is flat.
    double watts = 0;     // All devices together draw this.
};

// What takes most of the power of the device that dies first.
struct Drain {
    std::string key;   // It is "radio", or the key of another part of the Breakdown.
    std::string label; // It fits the start of a sentence: "The sensor".
    double share = 0;
    double silence_gain = 0; // Sending nothing at all would lengthen the network's life by this share.
    std::string advice;      // These whole sentences say what would lengthen the life.

    std::string brief() const;    // This fits under a headline.
    std::string sentence() const; // This gives the label, the share and the advice.
};

struct Estimate {
    std::string hardware;     // For example "nRF52840 Bluetooth LE, CR2032 coin cell, 25 Hz".
    std::string sensor;       // This is the sensor of the device that dies first.
    std::string baseline;     // It says in words what `always` stands for.
    std::string sensor_brief; // This is the same in a word or two: "BMI160".
    Drain drain;
    QJsonObject auto_settings; // This has the value that each setting left on "auto" took, by its name.
    double sampling_hz = 0;
    double period_seconds = 0;
    NetworkEstimate network;
    NetworkEstimate always; // This is the same network if it always transmits.

    // Two figures that must not be confused: sensing, sleep and the busiest device limit only the second.
    double transmission_saving = 1; // Messages of `always` over those sent. It is infinite if none is.
    double life_gain = 1;           // This is network.life_days over always.life_days.

    std::vector<std::string> problems; // Each says why this set-up is impossible.
    std::vector<std::string> notes;    // These are lesser cautions.
};

Estimate estimate(const Network& network, const Network& always, const EnergySettings& settings);

// Joules that a device uses for `work`, asleep for whatever it leaves of `seconds`.
double joules_of(const Workload& work, double seconds, double sampling_hz, const EnergySettings& settings,
                 const Hardware& hardware);

// Joules for one more message of a device that is awake and connected, with its retries.
double message_joules(double bytes, const Hardware& hardware);

// Seconds on air for one message, split into as many packets as it needs.
double air_seconds(double bytes, const Hardware& hardware);

// What commands print: a value for their "energy" key, and lines of text that each end in a newline.
QJsonObject report_json(const Estimate& estimate);
std::string report_text(const Estimate& estimate);

std::string format_life(double days);   // "9.5 hours", "41 days", "2.3 years"
std::string format_power(double watts); // "38 µW"

} // namespace tacet::energy
