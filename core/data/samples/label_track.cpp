#include "data/samples/label_track.h"

#include <cmath>

namespace tacet {

LabelTrack::LabelTrack(const InputSpec& input, double own_row_seconds)
    : row_seconds(own_row_seconds), has_gaps(input.window_stride > input.window_length) {
    const double slower =
        own_row_seconds > 0 && input.row_seconds > 0 ? input.row_seconds / own_row_seconds : 1;
    window_rows = 1 + static_cast<int>(std::lround((input.window_length - 1) * slower));
}

void LabelTrack::begin_stretch() {
    stretches.push_back({static_cast<int>(answer_rows.size()), 0});
}

void LabelTrack::add_rows(int label, std::int64_t count) {
    if (count <= 0) {
        return;
    }
    if (stretches.empty()) {
        begin_stretch();
    }
    const int stretch = static_cast<int>(stretches.size()) - 1;
    if (runs.empty() || runs.back().label != label || runs.back().stretch != stretch) {
        runs.push_back({label, stretch, rows(), rows()});
    }
    runs.back().end += count;
}

void LabelTrack::add_answer() {
    if (stretches.empty()) {
        begin_stretch();
    }
    ++stretches.back().count;
    answer_rows.push_back(rows());
}

LabelTrack label_track(const Dataset& data, std::span<const int> samples,
                       std::span<const Stretch> stretches) {
    LabelTrack track(data.input,
                     data.standing_rows.runs.empty() ? data.input.row_seconds : data.own_row_seconds);
    const auto add = [&](const std::vector<LabelRun>& runs) {
        for (const LabelRun run : runs) {
            track.add_rows(run.label == unlearnt_label ? static_cast<int>(data.classes.size()) : run.label,
                           run.rows);
        }
    };
    for (const Stretch stretch : stretches) {
        track.begin_stretch();
        for (int place = stretch.first; place < stretch.first + stretch.count; ++place) {
            const int sample = samples[place];
            const std::vector<LabelRun> leading = data.leading(sample);
            add(leading);
            if (leading.empty() && place > stretch.first && sample != samples[place - 1] + 1) {
                // At a splice, the old answer stands while the new piece fills its first window.
                track.add_rows(data.labels[sample], track.window_rows - 1);
            }
            track.add_answer();
            add(data.standing(sample));
        }
    }
    return track;
}

} // namespace tacet
