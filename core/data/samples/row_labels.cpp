#include "data/samples/row_labels.h"

#include "data/recordings/table.h"

#include <algorithm>
#include <map>

namespace tacet {

void RowLabels::append(int position, StandingRows& rows) const {
    if (rows.firsts.empty()) {
        rows.firsts.push_back(0);
    }
    const std::span<const int> labels =
        own_firsts.empty()
            ? std::span(of_position).subspan(position, 1)
            : std::span(own).subspan(own_firsts[position], own_firsts[position + 1] - own_firsts[position]);
    for (const int label : labels) {
        if (std::ssize(rows.runs) == rows.firsts.back() || rows.runs.back().label != label) {
            rows.runs.push_back({label, 0});
        }
        ++rows.runs.back().rows;
    }
}

void end_entry(StandingRows& rows) {
    rows.firsts.resize(std::max<std::size_t>(rows.firsts.size(), 1));
    rows.firsts.push_back(static_cast<int>(rows.runs.size()));
}

int commonest_class(std::span<const LabelRun> runs) {
    if (runs.size() == 1) {
        return std::max(runs[0].label, unlabelled);
    }
    std::map<int, int> rows;
    for (const LabelRun& run : runs) {
        rows[run.label] += run.label >= 0 ? run.rows : 0;
    }
    const auto most =
        std::ranges::max_element(runs, {}, [&](const LabelRun& run) { return rows[run.label]; });
    return most == runs.end() ? unlabelled : std::max(most->label, unlabelled);
}

void find_standing_rows(Dataset& data) {
    const SampleIndex& index = data.table->samples;
    const int samples = static_cast<int>(index.starts.size());
    enum class Side : char { neither, train, test };
    std::vector<Side> sides(samples);
    for (const int sample : data.train) {
        sides[sample] = Side::train;
    }
    for (const int sample : data.test) {
        sides[sample] = Side::test;
    }
    data.standing_rows.firsts.reserve(samples + 1);
    data.standing_rows.runs.reserve(samples);
    data.standing_labels.reserve(samples);
    auto next_run = index.run_starts.begin();
    for (int sample = 0, next_test = 0; sample < samples; ++sample) {
        const int last = index.starts[sample] + index.window_length - 1;
        if (next_run != index.run_starts.end() && *next_run <= index.starts[sample]) {
            next_run = std::ranges::upper_bound(index.run_starts, index.starts[sample]);
            for (int position = index.starts[sample]; position < last; ++position) {
                index.row_labels.append(position, data.leading_rows);
            }
            end_entry(data.leading_rows);
        }
        int end = std::min(last + index.window_stride,
                           next_run == index.run_starts.end() ? index.positions : *next_run);
        // The labels of test rows must not reach training, even as the aim of the sample before them.
        while (next_test < samples && (next_test <= sample || sides[next_test] != Side::test)) {
            ++next_test;
        }
        if (sides[sample] == Side::train && next_test < samples) {
            end = std::clamp(index.starts[next_test], last + 1, end);
        }
        for (int position = last; position < end; ++position) {
            index.row_labels.append(position, data.standing_rows);
        }
        data.standing_labels.push_back(
            commonest_class(std::span(data.standing_rows.runs).subspan(data.standing_rows.firsts.back())));
        end_entry(data.standing_rows);
    }
}

} // namespace tacet
