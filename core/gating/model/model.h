// The integer network: the tables that are flashed. The members mirror the descriptors under device/, which
// explain them.
#pragma once

#include "data/samples/input_spec.h"
#include "data/samples/stream_scores.h"
#include "device/tacet_crc.h"
#include "device/tacet_gate.h"
#include "device/tacet_memory.h"
#include "gating/decision/decision.h"
#include "support/json.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tacet::gating {

inline constexpr std::int64_t most_units = 65'535; // The device code counts a layer's units in 16 bits.
inline constexpr int most_heartbeat = 20'000;      // A message then expires within 16 bits of samples.
inline constexpr int unknown_class = -1;

enum class GateKind {
    step = TACET_GATE_STEP,
    relu = TACET_GATE_RELU,
    sigmoid = TACET_GATE_SIGMOID,
    entropy = TACET_GATE_ENTROPY,
    always = TACET_GATE_ALWAYS,
    never = TACET_GATE_NEVER, // The network does without this device, which has no tables.
};

// Each value has two words; see device/tacet_dense.h.
using Scales = Blob<std::int32_t>;

// Appends the scale that computes (value + offset) * gain.
void append_scale(Scales& scales, std::int32_t offset, double gain);

struct Layer {
    int inputs = 0;
    int outputs = 0;            // A layer that is left out has none, and empty tables.
    Blob<std::uint8_t> weights; // They are packed to the model's bits.
    Scales scales;

    void append_row(std::span<const int> row, int bits);
    std::vector<int> row(int output, int bits) const;
    tacet_dense descriptor(int bits) const;

    void members(auto&& visit) {
        visit("inputs", inputs);
        visit("outputs", outputs);
        visit("weights", weights);
        visit("scales", scales);
    }
};

struct Memory {
    // Without rates the state is a learnt cell: `compress` reads the old state last, and has twice the
    // outputs.
    Blob<std::int16_t> rates;
    Blob<std::int16_t> weights;
    int threshold = 0;
    int heartbeat = 1;
    int first_wait = 1;

    // Rounds a threshold. No news passes the highest, which is that of a timer.
    static int threshold_near(double value);
    tacet_memory descriptor() const;

    void members(auto&& visit) {
        visit("rates", rates);
        visit("weights", weights);
        visit("threshold", threshold);
        visit("heartbeat", heartbeat);
        visit("first_wait", first_wait);
    }
};

// The threshold encoder. Input N is 1 if raw feature features[N] of the device is above cuts[N], and
// otherwise -1.
struct Steps {
    Blob<std::uint16_t> features;
    Blob<std::int16_t> cuts;

    void members(auto&& visit) {
        visit("features", features);
        visit("cuts", cuts);
    }
};

// The limits within which a device's sensors count as sound. fit_health() sets them.
struct Health {
    Blob<std::int16_t> checks; // See device/tacet_health.h.
    int unswitched = 0;
    int odd_samples = 1;
    bool together = false;
    Blob<std::uint8_t> roles; // Each channel has one; see device/tacet_rows.h.

    void members(auto&& visit) {
        visit("checks", checks);
        visit("unswitched", unswitched);
        visit("odd_samples", odd_samples);
        visit("together", together);
        visit("roles", roles);
    }
};

struct DeviceModel {
    GateKind kind = GateKind::never;
    int threshold = 0;
    Scales standardise;
    Layer hidden;
    Layer gates;
    Layer compress;
    Scales encode;
    Scales decode; // This table is the centre's.

    // All devices that are used have one, or none has. It decides for a device of the kind `always`.
    std::optional<Memory> memory;
    std::optional<Steps> steps; // They replace `standardise`.

    // These sensors of a board may be off, all together. Each adds one input after the others.
    std::optional<std::vector<int>> switched;
    std::optional<Health> health;

    int values() const { return static_cast<int>(encode.size() / TACET_DENSE_SCALE_WORDS); }
    int flags() const { return switched ? static_cast<int>(switched->size()) : 0; }
    int inputs() const; // The layers read this many, flags included.
    bool has_cell() const { return memory && memory->rates.empty(); }
    bool switches(int sensor) const;

    void members(auto&& visit) {
        visit("kind", kind);
        visit("threshold", threshold);
        visit("standardise", standardise);
        visit("hidden", hidden);
        visit("gates", gates);
        visit("compress", compress);
        visit("encode", encode);
        visit("decode", decode);
        visit("memory", memory);
        visit("steps", steps);
        visit("switched", switched);
        visit("health", health);
    }
};

enum class SensingRule { always, never, doubt, timer };

// When the sensors run; see device/tacet_sensing.h. Only a board can do other than always.
struct SensingPlan {
    SensingRule rule = SensingRule::always;
    int level = 0;         // It is the doubt's probability or the timer's share, in 4096ths.
    int start_up_rows = 0; // Sensors are switched on this many rows before they are read.

    // The board rests after `calm_samples` in which no axis took a step above `motion` readings. With 0 it
    // never does.
    int calm_samples = 0;
    int motion = 0;

    bool operator==(const SensingPlan&) const = default;

    void members(auto&& visit) {
        visit("rule", rule);
        visit("level", level);
        visit("start_up_rows", start_up_rows);
        visit("calm_samples", calm_samples);
        visit("motion", motion);
    }
};

// What a board does under one plan, over some recordings.
struct SensingPoint {
    SensingPlan plan;
    std::vector<double> sensor_duty; // These three are as in GatingRun.
    double still_share = 0;
    double transmit_rate = 0;
    double accuracy = 0; // It is that of the windows.
    StreamScores stream;

    void members(auto&& visit) {
        visit("plan", plan);
        visit("sensor_duty", sensor_duty);
        visit("still_share", still_share);
        visit("transmit_rate", transmit_rate);
        visit("accuracy", accuracy);
        visit("stream", stream);
    }
};

// What one device, or the centre, needs. A lone device runs the centre too, and its figures include that.
struct Cost {
    int message_bytes = 0;                  // It includes the checksum, and is 0 if nothing is ever sent.
    std::int64_t weight_bytes = 0;          // This counts all tables but those of the input front end.
    std::int64_t multiply_adds = 0;         // Every sample takes these.
    std::int64_t message_multiply_adds = 0; // A sample that is transmitted takes these too.
    int work_count = 0;                     // This is the length of the int16 `work` array.
    int state_bytes = 0;                    // It keeps this much in RAM besides that array and the front end.
};

struct Prediction {
    int label = 0;
    std::vector<std::int16_t> scores;                // Each class has one.
    std::vector<std::vector<std::uint8_t>> messages; // A silent device's is empty.
};

struct GatedModel {
    InputSpec input;
    std::vector<std::string> classes;
    int bits = 8;
    int id = 0; // This 16-bit digest of the tables seeds the checksums.
    std::vector<DeviceModel> devices;
    bool summed = false; // The centre adds the messages together (LoDiM).
    int presence = TACET_DENSE_ONE;
    std::vector<Layer> fusion;

    std::optional<int> centre_cell; // This layer of `fusion` is a state cell.
    std::optional<Decision> decision;
    std::optional<SensingPlan> sensing;

    // tune_sensing() chose among these, on validation samples. They are not flashed.
    std::optional<std::vector<SensingPoint>> sensing_choices;

    bool remembers() const;

    // Whether this is a board, which sends its answer in place of its state: a lone device with a cell and a
    // threshold of 0.
    bool sends_answers() const;

    // The same model with every sensor always on and a message for every sample. It must have memory.
    GatedModel opened() const;

    // For each feature of a sample, whether the encoder reads it. Nothing else reads any other.
    std::vector<bool> features_read() const;

    // A board can wait for motion in these three channels. The list is empty if it cannot.
    std::vector<int> motion_channels() const;

    // The centre drops a message that is more than this many samples old. It is 0 without memory.
    int expiry() const;

    // Takes one sample's features, device after device, as the first after a boot. A Runner plays a stream.
    Prediction predict(std::span<const std::int16_t> features) const;

    Cost device_cost(int device) const;
    Cost centre_cost() const;
    std::int64_t device_multiply_adds() const; // All devices together take at most this many for a sample.

    // It points into this model, and treats no sensor as switched. descriptors.h has all the others.
    tacet_gate device_descriptor(int device) const;

    // The greatest magnitude that any accumulator can reach, for any features and any message, by interval
    // arithmetic. Throws InputError if one could leave 32 bits.
    std::int64_t prove_ranges() const;

    // Throws InputError unless the sizes fit together and the ranges are proved.
    void check() const;

    void members(auto&& visit) {
        visit("input", input);
        visit("classes", classes);
        visit("bits", bits);
        visit("id", id);
        visit("devices", devices);
        visit("summed", summed);
        visit("presence", presence);
        visit("fusion", fusion);
        visit("centre_cell", centre_cell);
        visit("decision", decision);
        visit("sensing", sensing);
        visit("sensing_choices", sensing_choices);
    }
};

// What the rows of one sample showed of one device, beyond its features; see device/tacet_rows.h.
struct RowFacts {
    std::uint32_t step = 0;
    std::uint8_t lacks = 0;
};

// Runs the device code of a whole network on sample after sample. It is one thread's, and the model outlives
// it.
class Runner {
public:
    explicit Runner(const GatedModel& model);
    Runner(Runner&&) noexcept;
    Runner& operator=(Runner&&) noexcept;
    ~Runner();

    // Runs every device on the next sample, and then the centre, over a perfect radio. Returns a class or
    // unknown_class. Sensors that are off are ignored here, whatever their features.
    //
    // `facts` has one entry for each device. With none, no reading was missing and the board was moving.
    int predict(std::span<const std::int16_t> features, std::span<const RowFacts> facts = {});

    // Takes the readings of one sample, as FrontEnd::run() does.
    std::vector<RowFacts> facts(std::span<const std::int32_t> readings) const;

    // Switches every node on anew, as after a break in the recording, or only one device.
    void restart();
    void restart(int device);
    void set_network(int number); // It lasts through restarts.

    // These are the steps of predict(), for a caller that stands in for the radio. think() runs the stages
    // that do not depend on the radio, and writes the device's part of encoded_size() words. transmit() needs
    // only those, so many replays can share them.
    std::size_t encoded_size() const;
    void think(int device, std::span<const std::int16_t> features, std::span<const RowFacts> facts,
               std::span<std::int16_t> encoded);
    std::span<const std::uint8_t> transmit(int device, std::span<const std::int16_t> encoded);
    void lost(int device);
    bool receive(int device, std::span<const std::uint8_t> message);
    int classify();

    // These tell of the last sample. A silent device's message is empty.
    int devices() const;
    int answer() const;
    std::span<const std::uint8_t> message(int device) const;
    bool spoke(int device) const { return !message(device).empty(); }
    const std::vector<std::int16_t>& scores() const;
    std::span<const std::int16_t> held() const; // These are the centre's decoded messages.
    std::uint16_t alarms() const;               // Bit N is set if alarm N of the decision started.
    int age(int device) const; // The message that was classified is this many samples old; -1 means none.
    bool
    missing(int device) const; // The centre did without the device, which is silent for too long or faulty.
    bool faulty(int device) const; // The device has said that its sensors are.
    bool sensed() const;           // A board's switched sensors ran. It is true if there are none.
    bool still() const;            // A board only waited for motion, and its answer stood.
    int operations() const;        // All devices together took this many multiply-adds.

private:
    struct Nodes;
    std::unique_ptr<Nodes> nodes_;
};

} // namespace tacet::gating
