// Accuracy against saving, or on one board against battery life, beside the rivals and over several seeds.
#pragma once

#include "data/samples/dataset.h"
#include "gating/settings.h"
#include "support/progress.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tacet::gating {

struct GatedModel;
struct Usage;

enum class SweepAxis { saving, lambda, bits };

struct FrontierSettings {
    SweepAxis over = SweepAxis::saving;
    int points = 7;
    int seeds = 3;            // They count up from the seed of the gating settings.
    bool baselines = true;    // The baselines are trained too.
    std::optional<int> folds; // They replace the seeds.

    Settings fields();
    bool operator==(const FrontierSettings&) const = default;
};

struct Spread {
    double mean = 0;
    double lowest = 0;
    double highest = 0;

    void members(auto&& visit) {
        visit("mean", mean);
        visit("lowest", lowest);
        visit("highest", highest);
    }
};

struct FrontierPoint {
    // train() with these gives the first seed's model, or one like it if the point was reached by moving the
    // gates of its neighbour.
    GatingSettings settings;
    int seeds = 0; // This many have finished.
    Spread accuracy;
    Spread saving; // Under Budget::busiest, it is the busiest device's.
    double float_accuracy = 0;
    double lambda = 0;              // It is 0 for a baseline or under a saving, which no lambda reproduces.
    std::vector<double> accuracies; // Each finished seed has one, in the order of the seeds.

    // Only a board has these two. Its accuracy is the time accuracy, or under --event the share of events
    // found.
    std::optional<Spread> life_days;
    std::optional<double> sensor_duty; // Its dear sensors run for this share of the time.

    std::string series() const; // It names the point's line in a legend.

    void members(auto&& visit) {
        visit("settings", settings);
        visit("seeds", seeds);
        visit("accuracy", accuracy);
        visit("saving", saving);
        visit("float_accuracy", float_accuracy);
        visit("lambda", lambda);
        visit("accuracies", accuracies);
        visit("life_days", life_days);
        visit("sensor_duty", sensor_duty);
    }
};

struct Frontier {
    FrontierSettings settings;
    DataSummary data;                  // This is the first seed's.
    std::vector<FrontierPoint> points; // Each series is in the order of the swept setting.
    std::string sentence;              // At the end, it says how gating compares with its rivals.

    bool over_days() const { return !points.empty() && points.front().life_days; }
    std::string measure() const; // It says what the points' accuracy is: "Held-out accuracy".

    void check() const;

    void members(auto&& visit) {
        visit("settings", settings);
        visit("data", data);
        visit("points", points);
        visit("sentence", sentence);
    }
};

// Names the method in a legend: "Gated (hard)", "Always transmit" and so on.
std::string series_name(Method method);

// The seed also picks the split.
using DatasetOfSeed = std::function<Dataset(int seed)>;

// What the frontier needs to know of the hardware. Without it, a board is swept like a network.
struct FrontierHardware {
    std::function<GatingSettings(const GatingSettings&, const Dataset&)>
        prepare; // It fills in the sensors' prices.
    std::function<double(const GatedModel&, const Usage&, const Dataset&)> life_days;
};

// `update` gets the frontier so far after every finished run, from any thread, one call at a time.
Frontier sweep(const DatasetOfSeed& dataset, const GatingSettings& gating, const FrontierSettings& settings,
               int threads, const Progress& progress = {},
               const std::function<void(const Frontier&)>& update = {},
               const FrontierHardware& hardware = {});

} // namespace tacet::gating
