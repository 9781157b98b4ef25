// A gated network played over its held-out recordings, beside the signals that it saw. It holds rows of the
// user's data, so it is made when it is wanted and never saved.
#pragma once

#include "gating/model/replay.h"
#include "gating/run.h"

#include <string>
#include <vector>

namespace tacet {

struct Timeline {
    // Only the first devices have signals, or a lone board's first sensors, and only their first channels.
    static constexpr int most_devices = 6;
    static constexpr int most_channels = 3;

    struct Signal {
        int device = 0;
        int sensor = 0;
        std::string channel;
        std::string unit;
        double low = 0; // The values -1 and 1 stand for these, in the file's units.
        double high = 0;
        std::vector<float>
            values; // Each sample has rows_per_sample. NaN is missing, or a sensor that is off.
    };

    // What became of an event or an alarm. Places count the samples that were played.
    struct Outcome {
        enum class Kind { found, missed, false_alarm };

        Kind kind = Kind::found;
        int label = 0;
        int first = 0;
        int end = 0;
        double lead = 0;   // The class's lead came this far above its threshold there, in nats.
        std::string group; // It is empty if the data names none.
    };

    std::vector<int> truth; // Each sample has a class, or -1 if it is unlabelled.
    gating::Trace trace;
    std::vector<Stretch> stretches;
    std::vector<Signal> signal_rows;
    std::vector<Outcome> outcomes; // They are in the order of time.
    int rows_per_sample = 1;
    double sample_seconds = 0; // It is 0 for data with no clock.
    bool whole = true;         // Very long data is cut short.

    double step() const {
        return sample_seconds > 0 ? sample_seconds : 1;
    } // A sample is this long on a plot.
};

// `data` is the data set that the run was trained on.
Timeline play_timeline(const gating::GatingRun& run, const Dataset& data, int threads,
                       const Progress& progress = {});

} // namespace tacet
