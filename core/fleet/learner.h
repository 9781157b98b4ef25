// One of the simulation's learners, behind a broker.
#pragma once

#include "fleet/connection.h"
#include "fleet/feed.h"
#include "fleet/statistics.h"

namespace tacet::fleet {

struct LearnerSummary {
    int id = 0;
    bool lock_step = false;
    bool finished = false; // It was not cancelled.
    std::int64_t rounds = 0;
    std::int64_t samples = 0; // Only labelled ones count.
    std::int64_t correct = 0;
    std::int64_t bytes_sent = 0; // These two include hellos and whole models.
    std::int64_t bytes_received = 0;
    int model_tag = 0; // This is the checksum of the last average that it holds.
    Dropped dropped;
    std::int64_t suspect_samples = 0; // They were not learnt from, because of these channels.
    std::vector<std::string> suspect_channels;

    QJsonObject json() const;
    std::string text() const;
};

// Throws InputError unless the experiment has a learner with this id.
void check_learner_id(const federated::FederatedRun& run, int id);

// Both wait for the broker and the coordinator, and return early if `progress` cancels.

// Starts blank, and plays its share of the data in the rounds that the coordinator opens.
LearnerSummary replay_learner(const federated::FederatedRun& run, int id, Samples share,
                              const BrokerSettings& broker, const Progress& progress, const Note& note);

// Where a learner keeps its own counts from one run to the next.
struct LearnerState {
    std::string file;   // Nothing is kept if it is empty.
    bool fresh = false; // What the file holds is replaced, not resumed.
};

// Starts from the fleet's current model, and learns at its own pace until the feed ends.
LearnerSummary run_learner(const federated::FederatedRun& run, int id, Feed feed, const LearnerState& state,
                           const BrokerSettings& broker, const Progress& progress, const Note& note);

} // namespace tacet::fleet
