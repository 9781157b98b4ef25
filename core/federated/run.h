// A simulated fleet from its first round to its last: all that the window shows and a .tacet file keeps.
#pragma once

#include "data/samples/class_scores.h"
#include "data/samples/dataset.h"
#include "data/samples/stream_scores.h"
#include "federated/model.h"
#include "support/progress.h"

#include <functional>
#include <optional>

namespace tacet::federated {

// What one learner did, or all of them together. A broadcast counts once for each receiver.
struct Totals {
    std::int64_t samples = 0;
    std::int64_t messages_sent = 0;
    std::int64_t bytes_sent = 0;
    std::int64_t messages_received = 0;
    std::int64_t bytes_received = 0;
    std::int64_t wake_ups = 0; // The radio was used in this many rounds.
    std::int64_t syncs = 0;    // This many averages were adopted.
    // A fit's sweep visits every parameter, and `updates` counts those that it moves. For counting learners,
    // these are passes that forget, and the counts read for predictions made alone.
    std::int64_t sweeps = 0;
    std::int64_t updates = 0;

    std::int64_t bytes() const { return bytes_sent + bytes_received; }
    std::int64_t messages() const { return messages_sent + messages_received; }
    Totals& operator+=(const Totals& other);
    bool operator==(const Totals&) const = default;

    void members(auto&& visit) {
        visit("samples", samples);
        visit("messages_sent", messages_sent);
        visit("bytes_sent", bytes_sent);
        visit("messages_received", messages_received);
        visit("bytes_received", bytes_received);
        visit("wake_ups", wake_ups);
        visit("syncs", syncs);
        visit("sweeps", sweeps);
        visit("updates", updates);
    }
};

// One round, or several in a long run: a history has at most 600 entries, and 131,072 learners' values.
struct HistoryEntry {
    int round = 0;              // This many rounds are done.
    double accuracy = 0;        // This covers the rounds of this entry.
    double recent_accuracy = 0; // This covers the last quarter of the rounds so far.
    double loss = 0;            // This is the share of wrong predictions so far.
    int syncs = 0;              // This and the totals count from the first round.
    Totals totals;

    // One value for each learner.
    Blob<float> divergence;    // Each is the largest of its rounds, in the threshold's units.
    Blob<std::uint8_t> synced; // Each is 1 if the learner adopted an average.

    // One sample of the last round, for a replay.
    int learner = 0;
    int truth = 0;
    int prediction = 0;

    void members(auto&& visit) {
        visit("round", round);
        visit("accuracy", accuracy);
        visit("recent_accuracy", recent_accuracy);
        visit("loss", loss);
        visit("syncs", syncs);
        visit("totals", totals);
        visit("divergence", divergence);
        visit("synced", synced);
        visit("learner", learner);
        visit("truth", truth);
        visit("prediction", prediction);
    }
};

// What the same learners did when they synchronised in every round. Energy is measured against it.
struct Baseline {
    std::vector<Totals> learners;
    std::vector<Totals> history; // These are the totals at each entry of the run's history.

    void members(auto&& visit) {
        visit("learners", learners);
        visit("history", history);
    }
};

struct FederatedRun {
    FederatedSettings settings;
    DataSummary data;

    // The last average of everyone, or learner 0's parameters if there never was one. model.rules has the
    // threshold and the batch that were used. In a preview, parameters and counts are still blank.
    FederatedModel model;

    int rounds = 0; // This many are done.
    int planned_rounds = 0;
    int holdout_samples = 0;             // They chose the bins and the tree, and reach no learner.
    double accuracy = 0;                 // This is online: each sample is predicted before it is learnt.
    double final_accuracy = 0;           // This is online too, over the last quarter of the rounds.
    std::optional<double> test_accuracy; // A preview has none, nor has a run with no test samples.
    std::int64_t bytes = 0;              // Both directions count.
    int syncs = 0;                       // This includes the partial ones.
    int partial_syncs = 0;

    // Counts at truth * classes + prediction, of the samples behind headline_accuracy(). A preview has none,
    // nor has a run from before they were kept.
    std::optional<Blob<std::int32_t>> confusion;

    std::optional<StreamScores> stream; // Only test samples with a clock have these.
    std::optional<bool> beats_majority; // It is set where the test samples are not independent.

    // How strongly rare classes are favoured, from 0 (not at all) to 1 (every class counts alike).
    std::optional<double> class_weight_power;

    // How often `model` answers otherwise than a floating-point model of all learners' counts, on up to 2,000
    // test samples, or else training samples. None for a floating-point run, or in a preview.
    std::optional<double> disagreement;

    // For a logarithmic slider: from synchronising in nearly every round to hardly ever.
    double lowest_threshold = 1;
    double highest_threshold = 1;

    std::vector<Totals> learners;
    std::vector<HistoryEntry> history;
    std::optional<Baseline> baseline; // A preview has none, nor has a real fleet or a run of release 0.1.
    std::vector<std::string> warnings;

    double threshold() const { return model.rules.threshold; }
    bool finished() const { return rounds == planned_rounds; }

    // The held-out accuracy where there is one, and otherwise the online accuracy of the last quarter.
    double headline_accuracy() const { return test_accuracy.value_or(final_accuracy); }
    std::optional<ClassScores> class_scores() const;

    // The settings with every "auto" replaced by the value that it took. Only class weights can stay
    // automatic, and class_weight_power then says what they came to.
    FederatedSettings resolved_settings() const;
    QJsonObject auto_settings() const; // It maps the name of each automatic option to the value taken.

    void check() const;
    void members(auto&& visit) {
        visit("settings", settings);
        visit("data", data);
        visit("model", model);
        visit("rounds", rounds);
        visit("planned_rounds", planned_rounds);
        visit("holdout_samples", holdout_samples);
        visit("accuracy", accuracy);
        visit("final_accuracy", final_accuracy);
        visit("test_accuracy", test_accuracy);
        visit("confusion", confusion);
        visit("stream", stream);
        visit("beats_majority", beats_majority);
        visit("class_weight_power", class_weight_power);
        visit("disagreement", disagreement);
        visit("bytes", bytes);
        visit("syncs", syncs);
        visit("partial_syncs", partial_syncs);
        visit("lowest_threshold", lowest_threshold);
        visit("highest_threshold", highest_threshold);
        visit("learners", learners);
        visit("history", history);
        visit("baseline", baseline);
        visit("warnings", warnings);
    }
};

using Preview = std::function<void(const FederatedRun&)>;

// `preview` gets the unfinished run, on the calling thread: after the first round, then a few times a second.
// With a byte budget this is search_budget(), and the run's settings hold the chosen bits and threshold
// instead.
FederatedRun simulate(const Dataset& data, const FederatedSettings& settings, int threads,
                      const Progress& progress = {}, const Preview& preview = {});

// The figures of a run as commands print them. Each line of the text ends in a newline.
QJsonObject report_json(const FederatedRun& run);
std::string report_text(const FederatedRun& run);

} // namespace tacet::federated
