// The saved tables of the stage after the scores. device/tacet_decision.h explains their members.
#pragma once

#include "device/tacet_decision.h"
#include "gating/decision/settings.h"
#include "support/json.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace tacet::gating {

inline constexpr int score_of_a_nat = 256;

struct Alarm {
    int label = 0;
    int threshold = 0;
    int samples = 1;
    int release = 2 * score_of_a_nat;
    int quiet = 0;

    tacet_alarm descriptor() const;

    void members(auto&& visit) {
        visit("label", label);
        visit("threshold", threshold);
        visit("samples", samples);
        visit("release", release);
        visit("quiet", quiet);
    }
};

// Its input is the raw features in a network of one device. In any other it is the centre's decoded messages,
// which begin the centre's `work`.
struct Novelty {
    Blob<std::uint16_t> places;
    Blob<std::int16_t> centres;
    Blob<std::uint16_t> weights;
    std::uint32_t limit = 0;

    tacet_novelty descriptor() const; // It points into this object.

    void members(auto&& visit) {
        visit("places", places);
        visit("centres", centres);
        visit("weights", weights);
        visit("limit", limit);
    }
};

struct Decision {
    std::vector<Alarm> alarms;
    std::optional<Novelty> novelty;

    std::vector<tacet_alarm> alarm_descriptors() const;
    std::int64_t table_bytes() const;
    std::int64_t multiply_adds() const; // A sample takes at most this many.

    // Throws InputError unless the tables fit a model with that many classes and inputs of `novelty`.
    void check_for(int classes, int inputs) const;

    void members(auto&& visit) {
        visit("alarms", alarms);
        visit("novelty", novelty);
    }
};

} // namespace tacet::gating
