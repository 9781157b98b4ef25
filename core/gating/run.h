// Training a gated network, and everything that is shown or saved of it.
#pragma once

#include "data/samples/class_scores.h"
#include "data/samples/dataset.h"
#include "data/samples/stream_scores.h"
#include "gating/model/model.h"
#include "gating/model/playlist.h"
#include "gating/settings.h"
#include "support/progress.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tacet::gating {

// The floating-point network on up to 1,024 test samples; the last point of a finished run is the integer
// model on all of them.
struct CurvePoint {
    int step = 0;
    double accuracy = 0;
    std::vector<double> transmit_rates;

    void members(auto&& visit) {
        visit("step", step);
        visit("accuracy", accuracy);
        visit("transmit_rates", transmit_rates);
    }
};

// Test samples at even intervals, in the order of the data.
struct Strip {
    static constexpr int most_samples = 400;

    Blob<std::int32_t> truth;
    Blob<std::int32_t> prediction; // It may be unknown_class.
    Blob<std::uint8_t> spoke;      // Each sample has a 0 or 1 for each device.

    void members(auto&& visit) {
        visit("truth", truth);
        visit("prediction", prediction);
        visit("spoke", spoke);
    }
};

struct LossPoint {
    double packet_loss = 0; // A message is lost with this chance.
    double accuracy = 0;

    void members(auto&& visit) {
        visit("packet_loss", packet_loss);
        visit("accuracy", accuracy);
    }
};

struct LatePoint {
    int late = 0;
    double accuracy = 0;

    void members(auto&& visit) {
        visit("late", late);
        visit("accuracy", accuracy);
    }
};

// `change` beside a timer that saves as much, on validation samples.
struct TimerRival {
    double validation_accuracy = 0;
    double change_validation_accuracy = 0;
    int steps = 0; // A timer that trails by far is trained for fewer steps than the run.

    void members(auto&& visit) {
        visit("validation_accuracy", validation_accuracy);
        visit("change_validation_accuracy", change_validation_accuracy);
        visit("steps", steps);
    }
};

inline constexpr double negligible_accuracy = 0.005; // A model within this of another is as good.

// The best fixed subset of devices that saves at least as much, compared on validation samples.
struct FixedSubset {
    std::vector<int> devices;
    double validation_accuracy = 0;
    double gated_validation_accuracy = 0;
    bool chosen = false;        // The model is this subset: its devices always speak, and the others never.
    bool as_good = false;       // Gating gains next to nothing. This is true whenever `chosen` is.
    std::string sentence;       // It says so in plain words, with the devices' names.
    std::optional<int> sampled; // The search was partial, and ranked this many subsets.

    void members(auto&& visit) {
        visit("devices", devices);
        visit("validation_accuracy", validation_accuracy);
        visit("gated_validation_accuracy", gated_validation_accuracy);
        visit("chosen", chosen);
        visit("as_good", as_good);
        visit("sentence", sentence);
        visit("sampled", sampled);
    }
};

// What validation chose among the kinds of model, and what came second. Both are plain words.
struct Choice {
    std::string chosen;
    std::string second;
    double chosen_score = 0;
    double second_score = 0;

    void members(auto&& visit) {
        visit("chosen", chosen);
        visit("second", second);
        visit("chosen_score", chosen_score);
        visit("second_score", second_score);
    }
};

// Figures are those of the integer model on the test samples, unless they say otherwise. Shares are 0 to 1.
struct GatingRun {
    GatingSettings settings; // These are as asked for.

    // These hold the value that each "auto" took. A run saved in format 1 has neither.
    std::optional<GatingSettings> resolved;
    std::optional<std::vector<double>> class_weights;

    DataSummary data;
    GatedModel model;

    // A preview's figures come from a part of the test samples. It has no faults and no rivals.
    bool preview = false;

    double accuracy = 0;
    double float_accuracy = 0; // The same network, trained to the end in floating point, scores this.
    double disagreement = 0;   // The two answer differently this often.
    double saving = 1;         // It is devices / mean transmissions. Total silence counts as one.
    double busiest_saving = 1; // It is 1 / the highest transmit rate.
    std::vector<double> transmit_rates;
    double lambda = 0;        // Under a saving, this price held the budget. Show price() instead.
    int steps = 0;            // A preview's curve ends before this.
    double train_seconds = 0; // Those steps took this long. Rival candidates are not counted.

    std::vector<CurvePoint> curve;
    std::vector<std::vector<double>> class_rates; // They go by class, and then by device.
    Blob<std::int32_t> confusion;                 // A count lies at truth * classes + prediction.
    Strip strip;
    std::vector<LossPoint> packet_loss;
    std::vector<double> dead_device_accuracy; // For each entry, that one device is never heard.
    std::optional<FixedSubset> fixed_subset;  // `hard` and `limbase` have one, if a subset can save as much.
    std::optional<TimerRival> timer;          // `auto` has one on data with a clock.
    std::vector<std::string> warnings;        // These add to those of the data.

    // Only data with a clock has these, and only a model with memory gains from acknowledgements.
    std::optional<StreamScores> stream;
    std::optional<std::vector<LossPoint>> acknowledged_loss;
    std::optional<std::vector<LatePoint>> delay; // Messages are up to `late` samples late.
    std::optional<std::vector<LatePoint>>
        out_of_phase; // Every second device's samples are `late` rows older.

    // Runs of formats 1 and 2 have none of what follows.
    std::optional<std::vector<std::int32_t>> unanswered; // Each class got no answer this often.
    std::optional<bool> beats_majority;

    // These two are as in Usage.
    std::optional<std::vector<std::vector<double>>> sensor_duty;
    std::optional<double> still_share;

    // A board's figures under each of the model's sensing_choices, in their order. A preview has none.
    std::optional<std::vector<SensingPoint>> sensing_curve;

    // A model with memory scores these with its gates open and its sensors always on.
    std::optional<double> open_accuracy;
    std::optional<double> open_time_accuracy;

    std::optional<double> validation_accuracy; // With a clock it is the time accuracy.
    std::optional<Choice> choice;

    int splice() const { return resolved ? resolved->splice.value_or(0) : 0; }

    // Returns what was replayed for the figures. `dataset` is the one that the run was trained on.
    Playlist playlist(const Dataset& dataset) const;

    // Says how often the class changes, on which the saving of a model with memory depends. It may be empty.
    std::string pace_sentence() const;

    Method method() const { return resolved.value_or(settings).method; } // This is the one that ran.
    ClassScores scores() const;

    // Returns the lambda that gives this very run. A baseline has none, and no lambda reproduces a saving.
    std::optional<double> price() const;

    // Returns the value that each setting left on "auto" took, by its name.
    QJsonObject auto_settings() const;

    void check() const;

    void members(auto&& visit) {
        visit("settings", settings);
        visit("resolved", resolved);
        visit("class_weights", class_weights);
        visit("data", data);
        visit("model", model);
        visit("accuracy", accuracy);
        visit("float_accuracy", float_accuracy);
        visit("disagreement", disagreement);
        visit("saving", saving);
        visit("busiest_saving", busiest_saving);
        visit("transmit_rates", transmit_rates);
        visit("lambda", lambda);
        visit("steps", steps);
        visit("train_seconds", train_seconds);
        visit("curve", curve);
        visit("class_rates", class_rates);
        visit("confusion", confusion);
        visit("strip", strip);
        visit("packet_loss", packet_loss);
        visit("dead_device_accuracy", dead_device_accuracy);
        visit("fixed_subset", fixed_subset);
        visit("timer", timer);
        visit("warnings", warnings);
        visit("stream", stream);
        visit("acknowledged_loss", acknowledged_loss);
        visit("delay", delay);
        visit("out_of_phase", out_of_phase);
        visit("unanswered", unanswered);
        visit("beats_majority", beats_majority);
        visit("sensor_duty", sensor_duty);
        visit("still_share", still_share);
        visit("sensing_curve", sensing_curve);
        visit("open_accuracy", open_accuracy);
        visit("open_time_accuracy", open_time_accuracy);
        visit("validation_accuracy", validation_accuracy);
        visit("choice", choice);
    }
};

// Called from any of the job's threads, one call at a time.
using Preview = std::function<void(const GatingRun&)>;

// The result, but for train_seconds, depends on the data and the settings alone. Throws InputError,
// Cancelled, or JobError if training diverges.
GatingRun train(const Dataset& data, const GatingSettings& settings, int threads,
                const Progress& progress = {}, const Preview& preview = {});

// The lambda that Tacet chooses does not depend on the bits. So where `settings` differ from those of `last`
// in the bits alone, this gives the result of train() without searching for that lambda again. `last` must
// be null or have been trained on `data` by this program.
GatingRun train_after(const GatingRun* last, const Dataset& data, const GatingSettings& settings, int threads,
                      const Progress& progress = {}, const Preview& preview = {});

// Where `settings` differ from those of `last` only in lambda or the saving, and that run's method is
// `change`, returns a preview made by moving its thresholds.
std::optional<GatingRun> preview_from(const GatingRun& last, const Dataset& data,
                                      const GatingSettings& settings, int threads,
                                      const Progress& progress = {});

// Returns the test samples, or with none held out the training samples.
const std::vector<int>& reported_samples(const Dataset& data);

} // namespace tacet::gating
