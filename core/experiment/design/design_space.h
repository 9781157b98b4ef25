// The designs of a gated network that a search may try, and what each can afford. A design's battery life,
// delay and memory follow from its shape, so none of this trains.
#pragma once

#include "energy/runs.h"
#include "experiment/target.h"

#include <optional>
#include <string>
#include <vector>

namespace tacet {

enum class Width { narrow, slim, usual, wide };

struct Design {
    std::vector<int> parts; // These devices are kept, or these sensors of a single board.
    int rate_divisor = 1;
    int window = 1; // These two are in rows at the design's own rate.
    int stride = 1;
    FeatureSet features = 0; // With none, the layers read the window's rows.
    Width width = Width::usual;
    bool rests = false; // A board with one sensor only waits for motion while it lies still.
    int bits = 8;
    gating::Method method = gating::Method::automatic;

    // These two spend what the rest leaves of the battery.
    double saving = 1;      // No device of a network transmits for more than one sample in so many.
    double sensor_duty = 1; // A single board runs its dear sensors for this share of the time.

    auto operator<=>(const Design&) const = default;
};

// What only a replay can tell of a single board.
struct BoardActivity {
    double answers_per_row = 0; // Its answer changes this often, at the data's own rate.
    double still_share = 0.3;   // It is a guess until a design that rests has been tried.
};

class DesignSpace {
public:
    // `data` is made from setup.source. It and the target must outlive the space.
    DesignSpace(Setup setup, const Dataset& data, const Target& target);

    // The set-up's own data, with every sensor on and every device always transmitting.
    Design as_given() const;

    // One affordable design for each set of parts and each rate, and in a grid for each window too.
    std::vector<Design> starts(const BoardActivity& activity) const;

    // The affordable designs that differ from `best` in one choice.
    std::vector<Design> neighbours(const Design& best, const BoardActivity& activity) const;

    // The plainest rival of a board: `design` with every sensor, all of which sleep between windows for as
    // long as the battery needs.
    std::optional<Design> on_a_timer(Design design, const BoardActivity& activity) const;

    // Designs within the delay and the memory, each of which lasts clearly longer than the one before.
    std::vector<Design> ever_sparer(const BoardActivity& activity) const;

    // `design` with as many messages and as much sensing as the target allows, or nothing if it allows none.
    std::optional<Design> afford(Design design, const BoardActivity& activity) const;

    BoardActivity activity_of(const Design& design, const gating::GatingRun& run) const;
    bool meets_target(const gating::GatedModel& model, const energy::Estimate& estimate) const;
    double delay_seconds(const gating::GatedModel& model) const;

    Setup setup_of(const Design& design) const;
    Setup trial_setup_of(const Design& design) const; // It trains for less long.
    std::string describe(const Design& design) const;

private:
    std::vector<std::vector<int>> part_sets() const;
    std::vector<int> rate_divisors() const;
    std::vector<Design> model_sizes(Design design) const; // They run from the richest to the cheapest.
    std::vector<gating::Method> methods() const;
    Design at_divisor(Design design, int divisor) const;
    FeatureSet statistics_for(const Design& design) const;
    bool may_read_rows(const Design& design) const;
    std::optional<Design> afford_by_size_or_stride(Design design, const BoardActivity& activity) const;

    InputSpec input_of(const Design& design) const;
    gating::GatingSettings settings_of(const Design& design) const;
    gating::GatedModel model_of(const Design& design) const;
    energy::Estimate estimate_of(const Design& design, const gating::GatedModel& model,
                                 const BoardActivity& activity) const;
    bool within_delay_and_memory(const gating::GatedModel& model) const;
    bool is_board(const Design& design) const {
        return data_.clocked && (one_board_ || design.parts.size() == 1);
    }

    Setup setup_;
    const Dataset& data_;
    const Target& target_;
    bool one_board_;
    std::vector<DeviceInput> parts_; // Each device, or each sensor of a single board as if it were one.
};

} // namespace tacet
