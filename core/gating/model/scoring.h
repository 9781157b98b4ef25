// Scores a model on recordings with a clock, as they were recorded and with their rows' stretches of one
// class in random order. A state can learn the order in which subjects were told to act, and the second
// figure shows that.
#pragma once

#include "gating/model/replay.h"
#include "gating/settings.h"

#include <optional>
#include <vector>

namespace tacet::gating {

// It prepares the recordings once, for any number of models that differ from the first only in their gates'
// thresholds, their sensing or their decision. Only that first model says whether motion is to be measured.
// The data outlives it.
class Recordings {
public:
    Recordings(const GatedModel& model, const Dataset& data, Playlist playlist);

    // Adds the shuffled order, if the data has rows to shuffle.
    void shuffle(int seed, int threads);

    const Playlist& playlist() const { return playlist_; }
    const std::vector<RowFacts>& facts() const { return facts_; }

    // `trace` is the model's on the playlist.
    StreamScores score(const GatedModel& model, const Trace& trace, const AlarmSettings& settings,
                       int threads, const Poll& poll) const;

    // Replays a board.
    SensingPoint measure(const GatedModel& model, const AlarmSettings& settings, const Poll& poll) const;

private:
    struct Shuffled {
        Dataset data;
        Playlist playlist;
        std::vector<RowFacts> facts;
        LabelTrack track;
    };

    const Dataset* data_;
    Playlist playlist_;
    std::vector<RowFacts> facts_;
    LabelTrack track_;
    std::optional<Shuffled> shuffled_;
};

} // namespace tacet::gating
