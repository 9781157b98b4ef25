#include "data/recordings/digest.h"

#include "support/files.h"
#include "support/text.h"

#include <bit>

namespace tacet {

namespace {

struct LabelMarks {
    std::vector<int> labels;
    std::vector<int> groups;
};

// The label and group of each window that fits within one label, when windows start anew with each label.
LabelMarks mark_labels(const Table& table, const Codes& labels, const std::vector<int>& group_of_recording,
                       int length, int stride) {
    const Sequence& sequence = table.sequence;
    const auto label_at = [&](int position) { return labels.of_row[sequence.rows[position]]; };
    const std::vector<int>& breaks = table.samples.run_starts;
    auto next_break = breaks.begin();
    std::size_t recording = 0;
    LabelMarks marks;
    for (int position = 0, run = 0; position < table.samples.positions; ++position) {
        const bool is_break = next_break != breaks.end() && *next_break == position;
        next_break += is_break ? 1 : 0;
        recording += position == sequence.end_of_recording(recording) ? 1 : 0;
        run = is_break || label_at(position) != label_at(position - 1) ? 1 : run + 1;
        if (label_at(position) != unlabelled && run >= length && (run - length) % stride == 0) {
            marks.labels.push_back(label_at(position));
            marks.groups.push_back(group_of_recording[recording]);
        }
    }
    return marks;
}

} // namespace

std::string digest(const Table& table, const Codes& labels, const std::vector<int>& group_of_recording) {
    const auto fingerprint = [](const auto& values) {
        std::uint64_t hash = values.size();
        for (const auto value : values) {
            if constexpr (std::is_floating_point_v<decltype(value)>) {
                hash ^= std::bit_cast<std::uint64_t>(value + 0.0);
            } else {
                hash ^= static_cast<std::uint64_t>(value);
            }
            hash = std::rotl(hash * 0x9E3779B97F4A7C15U, 31);
        }
        return fmt::format("{:x}\n", hash);
    };
    std::string text;
    if (table.recipe.version < 3) {
        const LabelMarks marks = mark_labels(table, labels, group_of_recording, table.samples.window_length,
                                             table.samples.window_stride);
        text = join(table.classes, "\n") + fingerprint(marks.labels) + fingerprint(marks.groups);
    } else {
        text = join(labels.names, "\n") + fingerprint(labels.of_row) +
               fingerprint(table.sequence.recordings) + fingerprint(group_of_recording);
    }
    for (const Column& column : table.sheet->columns) {
        text += column.name + join(column.texts(), "\n") + fingerprint(column.cells);
    }
    return sha256(QByteArrayView(text.data(), std::ssize(text)));
}

} // namespace tacet
