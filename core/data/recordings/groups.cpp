#include "data/recordings/groups.h"

#include "data/recordings/labels.h"

#include <numeric>

namespace tacet {

Codes read_groups(const Table& table, const Codes& labels, Warnings& warnings) {
    Codes groups = read_codes(*table.sheet, table.roles.group);
    if (!table.roles.group.starts_with('@')) {
        merge_spellings(groups, warnings);
    }
    const int unnamed = static_cast<int>(groups.names.size());
    for (int row = 0; row < std::ssize(groups.of_row); ++row) {
        if (groups.of_row[row] < 0 && labels.of_row[row] != left_out) {
            if (std::ssize(groups.names) == unnamed) {
                groups.names.emplace_back("(none)");
                warnings.add("{}: no group. Such rows count as one group.", table.sheet->where(row));
            }
            groups.of_row[row] = unnamed;
        }
    }
    return groups;
}

std::vector<bool> test_folder_groups(const Table& table) {
    const std::vector<bool>& files = table.roles.test_files;
    std::vector<bool> tested(files.empty() ? 0 : table.samples.families.size());
    for (std::size_t sample = 0; !files.empty() && sample < table.samples.starts.size(); ++sample) {
        tested[table.samples.groups[sample]] =
            files[table.sheet->file_of(table.sequence.rows[table.samples.starts[sample]])];
    }
    return tested;
}

void unite_families(Table& table, const std::vector<int>& group_of_recording, int groups) {
    SampleIndex& index = table.samples;
    const Sequence& sequence = table.sequence;
    index.families.resize(groups);
    std::iota(index.families.begin(), index.families.end(), 0);
    const auto root = [&](int group) {
        while (index.families[group] != group) {
            group = index.families[group] = index.families[index.families[group]];
        }
        return group;
    };
    int copied = 0;
    std::string example;
    for (std::size_t recording = 0; !index.originals.empty() && recording < sequence.recordings.size();
         ++recording) {
        std::map<std::size_t, int> sources;
        for (int position = sequence.recordings[recording]; position < sequence.end_of_recording(recording);
             ++position) {
            if (const int original = index.originals[position]; original != position) {
                ++sources[std::ranges::upper_bound(sequence.recordings, original) -
                          sequence.recordings.begin() - 1];
                if (copied++ == 0) {
                    example = fmt::format("{} repeats {}", table.sheet->where(sequence.rows[position]),
                                          table.sheet->where(sequence.rows[original]));
                }
            }
        }
        for (const auto& [source, rows] : sources) {
            if (2 * rows >= sequence.end_of_recording(recording) - sequence.recordings[recording]) {
                const int one = root(group_of_recording[recording]);
                const int other = root(group_of_recording[source]);
                index.families[std::max(one, other)] = std::min(one, other);
            }
        }
    }
    for (int group = 0; group < groups; ++group) {
        index.families[group] = root(group);
    }
    if (copied > 0) {
        table.warnings.add(
            "{} rows are copies of others ({}). A row and its copy are never on different sides of a split.",
            copied, example);
    }
}

} // namespace tacet
