#include "data/samples/test_split.h"

#include "data/infer/column_names.h"
#include "data/recordings/groups.h"
#include "data/samples/neighbours.h"
#include "support/random.h"
#include "support/text.h"

#include <numeric>

namespace tacet {
namespace {

constexpr double test_share = 1.0 / 3;

std::vector<int> labelled_samples(const SampleIndex& index) {
    std::vector<int> samples;
    for (int sample = 0; sample < std::ssize(index.labels); ++sample) {
        if (index.labels[sample] != unlabelled) {
            samples.push_back(sample);
        }
    }
    return samples;
}

// The groups that the recipe holds out. A name may differ in case, and a number in its leading zeros.
std::vector<bool> named_groups(const Table& table) {
    const std::vector<std::string>& names = table.group_names;
    if (names.empty()) {
        throw InputError("A group is to be held out, but {} has no groups.", table.name)
            .fixed_by("group", "Name their column with --group.");
    }
    std::vector<bool> chosen(table.samples.families.size());
    for (const std::string& wanted : table.recipe.hold_out) {
        auto found = std::ranges::find(names, wanted);
        const auto alike = [&](const std::string& name) {
            return folded(name) == folded(wanted) ||
                   (parse_number(name) && parse_number(name) == parse_number(wanted));
        };
        if (found == names.end() && std::ranges::count_if(names, alike) == 1) {
            found = std::ranges::find_if(names, alike);
        }
        // Reports give groups by their numbers, as in "#2".
        for (auto name = names.begin(); found == names.end() && name != names.end(); ++name) {
            found = wanted == fmt::format("#{}", name - names.begin() + 1) ? name : found;
        }
        if (found == names.end()) {
            std::vector<std::string> shown(names.size());
            std::ranges::transform(names, shown.begin(), excerpt);
            throw InputError("There is no group \"{}\" to hold out. The groups are {}.", excerpt(wanted),
                             listed(shown, 40));
        }
        chosen[found - names.begin()] = true;
    }
    return chosen;
}

// Deals the families in random order, each to the fold that has least of its classes so far.
std::vector<bool> fold_groups(const Table& table, Fold fold, int seed) {
    const SampleIndex& index = table.samples;
    const auto families = count_families(index, index.group_rows);
    if (!table.recipe.hold_out.empty()) {
        throw InputError("--folds tests on every group in turn, so it cannot be used with --hold-out.");
    }
    if (fold.count < 2 || fold.count > std::ssize(families) || fold.index < 0 || fold.index >= fold.count) {
        throw InputError(
            "{} folds need as many separate groups, and two at least; {} has {}. Name the column of "
            "the person or session with --group.",
            fold.count, table.name, families.size());
    }
    std::vector<int> order;
    std::map<int, double> totals;
    for (const auto& [family, classes] : families) {
        order.push_back(family);
        for (const auto& [label, rows] : classes) {
            totals[label] += rows;
        }
    }
    Random(seed, 0xF01D).shuffle(order);
    std::vector<std::map<int, double>> shares(fold.count);
    std::vector<bool> chosen(index.families.size());
    for (int place = 0; place < std::ssize(order); ++place) {
        const ClassCounts& classes = families.at(order[place]);
        const auto overlap = [&](std::map<int, double>& held) {
            double sum = 0;
            for (const auto& [label, rows] : classes) {
                sum += held[label] * rows / totals[label];
            }
            return sum;
        };
        const auto taker =
            place < fold.count ? shares.begin() + place : std::ranges::min_element(shares, {}, overlap);
        for (const auto& [label, rows] : classes) {
            (*taker)[label] += rows / totals[label];
        }
        chosen[order[place]] = taker - shares.begin() == fold.index;
    }
    for (std::size_t group = 0; group < chosen.size(); ++group) {
        chosen[group] = chosen[index.families[group]];
    }
    return chosen;
}

// "subjects", "files" and so on.
std::string plural_of_group(const std::string& source) {
    if (const std::string word = folded(source);
        name_kind(source) == NameKind::group &&
        word.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos) {
        return word + (word.ends_with("ch") ? "es" : "s");
    }
    return source.empty()                  ? "recordings"
           : source == "@path"             ? "files"
           : source.starts_with("@folder") ? "folders"
                                           : "groups";
}

Split split_by_group(const Table& table, int seed, std::optional<Fold> fold, DataSummary& summary) {
    const SampleIndex& index = table.samples;
    const std::vector<bool> in_test_folder = fold ? std::vector<bool>() : test_folder_groups(table);
    const bool named = !table.recipe.hold_out.empty() || !in_test_folder.empty();
    const std::vector<bool> chosen = fold                      ? fold_groups(table, *fold, seed)
                                     : !in_test_folder.empty() ? in_test_folder
                                     : named                   ? named_groups(table)
                                             : choose_groups(index, index.group_rows, test_share, seed);
    const std::vector<std::string> names = name_groups(table);
    std::vector<std::string>& held = summary.test_groups.emplace();
    std::vector<int>& numbers = summary.test_group_numbers.emplace();
    int groups = 0;
    for (std::size_t group = 0; group < index.group_rows.size(); ++group) {
        groups += index.group_rows[group].empty() ? 0 : 1;
        if (chosen[group] && !index.group_rows[group].empty()) {
            held.push_back(names[group]);
            numbers.push_back(static_cast<int>(group) + 1);
        }
    }
    summary.split_description =
        fmt::format("{} of {} {} held out", held.size(), groups, plural_of_group(table.roles.group));
    Split split = split_groups(index, labelled_samples(index), chosen, named);
    if (split.kept.empty() || (split.held.empty() && !held.empty())) {
        throw InputError("With {}, no labelled sample is left to {} on.", summary.held_out(),
                         split.kept.empty() ? "train" : "test");
    }
    return split;
}

// Drops the held samples that carry on a run of one class from the training side, up to a twentieth of them
// for each cut, so that the cut itself leaves no near copies.
void leave_gaps(const SampleIndex& index, Split& split) {
    const std::size_t longest = split.held.size() / (split.each_class ? 20 * index.classes : 20);
    std::vector<int> held;
    std::size_t room = 0;
    for (const int sample : split.held) {
        room = std::ranges::binary_search(split.kept, sample - 1) ? longest : room;
        room = sample > 0 && index.labels[sample] == index.labels[sample - 1] ? room : 0;
        if (room > 0) {
            --room;
        } else {
            held.push_back(sample);
        }
    }
    split.held = std::move(held);
}

std::vector<bool> classes_among(const SampleIndex& index, const std::vector<int>& samples) {
    std::vector<bool> present(index.classes);
    for (const int sample : samples) {
        present[index.labels[sample]] = true;
    }
    return present;
}

} // namespace

std::vector<std::string> name_groups(const Table& table) {
    std::vector<std::string> names = table.group_names;
    for (std::size_t recording = 0; table.group_names.empty() && recording < table.sequence.recordings.size();
         ++recording) {
        names.push_back(table.sheet->where(table.sequence.rows[table.sequence.recordings[recording]]));
    }
    return names;
}

void choose_split(Table& table) {
    if (!table.recipe.hold_out.empty() || !test_folder_groups(table).empty()) {
        if (!table.recipe.split.empty() && table.recipe.split != split_name(SplitKind::group)) {
            throw InputError("Whole groups are to be held out, which the {} split cannot do.",
                             table.recipe.split)
                .fixed_by("split", "Leave out --split or --hold-out.");
        }
        table.split = SplitKind::group;
        return;
    }
    for (const SplitKind kind : {SplitKind::group, SplitKind::time, SplitKind::random, SplitKind::none}) {
        if (table.recipe.split == split_name(kind)) {
            table.split = kind;
            return;
        }
    }
    const bool grouped = !table.roles.group.empty();
    if (grouped && groups_can_test(table.samples, table.samples.group_rows)) {
        table.split = SplitKind::group;
        return;
    }
    const bool ordered = grouped || !table.roles.time.empty() || table.samples.window_length > 1;
    table.split = ordered ? SplitKind::time : SplitKind::random;
    if (const auto channel = ordered ? std::nullopt : channel_with_alike_neighbours(table)) {
        table.split = SplitKind::time;
        table.warnings.add(
            "Neighbouring rows are alike (in \"{}\", for one), so later rows are held out in place of random "
            "ones. If the rows are in time order, say so with --time @row.",
            excerpt(*channel));
    }
    if (grouped) {
        table.warnings.add(
            "Most classes come from a single group, so later rows are held out in place of whole groups. "
            "New recordings may score lower.");
    }
}

Holdout split_table(const Table& table, int seed, DataSummary& summary, std::optional<Fold> fold) {
    const SampleIndex& index = table.samples;
    const SplitKind kind = fold ? SplitKind::group : table.split;
    summary = {table.name, table.sha256, split_name(kind)};
    Split split = kind == SplitKind::group
                      ? split_by_group(table, seed, fold, summary)
                      : split_samples(index, labelled_samples(index), kind, test_share, seed);
    if (kind == SplitKind::time && table.recipe.split.empty() && table.roles.group.empty() &&
        !table.has_clock()) {
        leave_gaps(index, split);
    }
    if (split.held.empty() && kind != SplitKind::none) {
        throw InputError("The {} split leaves nothing to test on: {}.", split_name(kind),
                         kind == SplitKind::group
                             ? "no group can be spared without losing a class from training"
                             : "there are too few separate samples")
            .fixed_by("split", "Choose another --split.");
    }
    if (kind == SplitKind::time) {
        summary.split_description =
            split.each_class ? "last third of each class held out" : "last third in time held out";
    } else if (kind != SplitKind::group) {
        summary.split_description =
            kind == SplitKind::random ? "stratified random third held out" : "nothing held out";
    }

    Warnings warnings = table.warnings;
    const std::vector<bool> trained = classes_among(index, split.kept);
    const std::vector<bool> tested = classes_among(index, split.held);
    for (int label = 0; label < index.classes; ++label) {
        if (!trained[label]) {
            warnings.add("The class \"{}\" is missing from the training samples, so it cannot be learnt.",
                         table.classes[label]);
        } else if (!tested[label] && kind != SplitKind::none) {
            warnings.add(
                "The class \"{}\" is missing from the test samples, so the accuracy says nothing about it.",
                table.classes[label]);
        }
    }
    if (split.dropped > 0 && table.recipe.hold_out.empty()) {
        warnings.add("{} samples share rows with training samples, and are not tested on.", split.dropped);
    } else if (split.dropped > 0) {
        warnings.add("{} samples share rows with the held-out groups, and are not trained on.",
                     split.dropped);
    }
    summary.train_samples = static_cast<int>(split.kept.size());
    summary.test_samples = static_cast<int>(split.held.size());
    summary.warnings = warnings.list();
    return static_cast<const Holdout&>(split);
}

} // namespace tacet
