#include "data/infer/device_files.h"

#include "data/infer/column_names.h"
#include "data/infer/path_parts.h"
#include "data/read/times.h"
#include "data/recordings/clock.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace tacet {
namespace {

constexpr std::size_t most_guessed_devices = 64;

// What the guess needs to know of the files, found once for all the parts of a path that it tries.
struct FileFacts {
    int clock = -1;
    int label = -1;
    Period period;
    std::shared_ptr<const std::set<std::string>> channels; // These are folded names, or null with no header.
};

std::vector<FileFacts> examine_files(const std::vector<FileTable>& files, const Recipe& recipe) {
    std::map<const Sheet*, std::pair<FileFacts, double>> pools;
    std::vector<FileFacts> facts;
    facts.reserve(files.size());
    for (const FileTable& file : files) {
        const Sheet& pool = *file.pool;
        const auto [entry, added] = pools.try_emplace(&pool);
        auto& [shared, tick] = entry->second;
        if (added) {
            shared.clock = clock_column(pool, recipe);
            shared.label = recipe.label.empty() ? -1 : ColumnFinder(pool).single(recipe.label);
            tick = shared.clock < 0 ? 0 : tick_seconds(pool.columns[shared.clock], recipe);
            std::set<std::string> channels;
            for (int column = 0; pool.named && column < std::ssize(pool.columns); ++column) {
                const NameKind kind = name_kind(pool.columns[column].name);
                shared.label = shared.label < 0 && kind == NameKind::label ? column : shared.label;
                if (kind == NameKind::other && column != shared.clock && column != shared.label) {
                    channels.insert(folded(pool.columns[column].name));
                }
            }
            shared.channels =
                pool.named && !pool.sparse ? std::make_shared<std::set<std::string>>(channels) : nullptr;
        }
        facts.push_back(shared);
        if (shared.clock >= 0) {
            const Column& clock = pool.columns[shared.clock];
            Period& period = facts.back().period;
            const auto cells = std::span(clock.cells).subspan(file.first_row, file.rows);
            // The files of a pool may count the time since 1970 in different units.
            const double own = epoch_tick(clock.cells) > 0 ? epoch_tick(cells) : 0;
            for (const double cell : cells) {
                const double time = cell * (own > 0 ? own : tick > 0 ? tick : 1);
                period.begin = std::isnan(time) || period.begin < time ? period.begin : time;
                period.end = std::isnan(time) || period.end > time ? period.end : time;
            }
            period.absolute = tick > 0 && period.begin > (clock.has_dates ? 3600 : 1e9);
        }
    }
    return facts;
}

std::vector<FilePair> pair_by_path(const std::vector<FileTable>& files, const std::vector<FileFacts>& facts,
                                   const std::string& device_from, const std::string& recording_from) {
    std::vector<FilePair> pairs(files.size());
    std::vector<std::string> keys(files.size());
    std::map<std::string, std::string> spellings;
    for (std::size_t file = 0; file < files.size(); ++file) {
        const std::string& path = files[file].path;
        if (const std::string device = path_part(device_from, path).value_or(""); !device.empty()) {
            pairs[file] = {spellings.emplace(folded(device), device).first->second,
                           without_part(device_from, path)};
            keys[file] =
                folded(path_part(recording_from, path).value_or(without_extension(pairs[file].recording)));
        }
    }
    if (recording_from == "@time") {
        // Taken in the order in which they start, files join the recording that is still going on.
        std::vector<std::size_t> order(files.size());
        std::iota(order.begin(), order.end(), 0);
        std::erase_if(order, [&](std::size_t file) { return std::isnan(facts[file].period.begin); });
        std::ranges::stable_sort(order, {}, [&](std::size_t file) { return facts[file].period.begin; });
        std::map<std::string, std::pair<double, std::string>> going_on; // Each folder has an end and a key.
        for (const std::size_t file : order) {
            const std::string& path = pairs[file].recording;
            const auto [entry, added] = going_on.try_emplace(path.substr(0, path.rfind('/') + 1));
            auto& [end, key] = entry->second;
            key = added || facts[file].period.begin >= end ? files[file].path : key;
            end = added ? facts[file].period.end : std::max(end, facts[file].period.end);
            keys[file] = key;
        }
    }
    std::map<std::string, std::string> names;
    for (std::size_t file = 0; file < files.size(); ++file) {
        if (!pairs[file].device.empty()) {
            pairs[file].recording = names.emplace(keys[file], pairs[file].recording).first->second;
        }
    }
    return pairs;
}

// Without a calendar clock, only names or columns can tell. This spares pairing thousands of files in vain.
bool may_be_devices(const std::vector<FileTable>& files, const std::vector<FileFacts>& facts) {
    std::set<std::string> words;
    for (const FileTable& file : files) {
        std::ranges::copy(path_words(file.path), std::inserter(words, words.end()));
    }
    return std::ranges::any_of(words, names_device) || std::ranges::any_of(facts, [&](const FileFacts& file) {
               return file.channels != facts[0].channels;
           });
}

// The words of the files' paths, and of the texts in their cells.
std::set<std::string> words_in(const std::vector<FileTable>& files) {
    std::set<std::string> words;
    std::set<const Sheet*> pools;
    for (const FileTable& file : files) {
        std::ranges::copy(path_words(file.path), std::inserter(words, words.end()));
        pools.insert(file.pool);
    }
    for (const Sheet* pool : pools) {
        for (const Column& column : pool->columns) {
            for (const std::string& text : column.texts()) {
                std::ranges::copy(path_words(text), std::inserter(words, words.end()));
            }
        }
    }
    return words;
}

// One way to read the files as devices, with the evidence for it.
class Pairing {
public:
    enum class Verdict { separate, unclear, devices };

    Pairing(const std::vector<FileTable>& files, const std::vector<FileFacts>& facts,
            const std::string& device_from, const std::string& recording_from)
        : files_(files), facts_(facts), pairs_(pair_by_path(files, facts, device_from, recording_from)) {
        for (std::size_t file = 0; file < files.size(); ++file) {
            first_files_.emplace(pairs_[file].device, file);
            recordings_[pairs_[file].recording].push_back(file);
        }
    }

    std::size_t devices() const { return first_files_.size(); }
    bool has_devices() const {
        return devices() >= 2 && devices() <= most_guessed_devices && !first_files_.contains("");
    }

    // Whether the names or the columns alone suggest devices.
    bool is_telling() const { return has_device_names() || has_different_columns(); }

    // Whether most recordings have several devices, most devices recur, and no recording has two files of
    // one.
    bool is_paired() const {
        std::size_t paired = 0;
        for (const auto& [name, members] : recordings_) {
            std::set<std::string> names;
            for (const std::size_t file : members) {
                names.insert(pairs_[file].device);
            }
            if (names.size() < members.size()) {
                return false;
            }
            paired += names.size() > 1 ? 1 : 0;
        }
        return 2 * paired > recordings_.size() && 2 * files_.size() > recordings_.size() * devices();
    }

    // `interval_words` are those of the paths and texts of any files of intervals.
    Verdict judge(bool labels_from_paths, const std::set<std::string>& interval_words) const {
        const bool clocked =
            std::ranges::all_of(facts_, [](const FileFacts& facts) { return facts.clock >= 0; });
        const bool absolute =
            std::ranges::all_of(facts_, [](const FileFacts& facts) { return facts.period.absolute; });
        const bool together = mostly([&](std::size_t one, std::size_t other) {
            return clocked ? facts_[one].period.overlaps(facts_[other].period)
                           : files_[one].rows == files_[other].rows;
        });
        if (has_different_columns()) {
            return clocked || together ? Verdict::devices : Verdict::separate;
        }
        const bool own_labels =
            std::ranges::all_of(facts_, [](const FileFacts& facts) { return facts.label >= 0; });
        if (own_labels &&
            !mostly([&](std::size_t one, std::size_t other) { return labels_agree(one, other); })) {
            return Verdict::separate;
        }
        const bool simultaneous = absolute && together && !recordings_share_their_times();
        const bool some_labels =
            std::ranges::any_of(facts_, [](const FileFacts& facts) { return facts.label >= 0; });
        const bool other_labels =
            labels_from_paths || !interval_words.empty() || paths_name_classes() || some_labels;
        // Intervals that name the files one by one are those of separate subjects or takes.
        const bool shared_intervals =
            !interval_words.empty() && !std::ranges::all_of(first_files_, [&](const auto& entry) {
                std::vector<std::string> words = path_words(entry.first + ".x");
                if (words.size() > 2) {
                    std::erase_if(words, names_device); // "R01_gyro" is named by "R01".
                }
                return !words.empty() && std::ranges::all_of(words, [&](const std::string& word) {
                    return interval_words.contains(word);
                });
            });
        if (has_device_names()) {
            return simultaneous || (other_labels && (together || !absolute)) ? Verdict::devices
                                                                             : Verdict::separate;
        }
        if (all_names(names_device)) { // These are such as "node1" and "node2", which may also number takes.
            return simultaneous || (together && shared_intervals) ? Verdict::devices : Verdict::separate;
        }
        if (!other_labels || differ_in_numbers_alone() || (!interval_words.empty() && !shared_intervals)) {
            return Verdict::separate;
        }
        if (simultaneous) {
            return shared_intervals || (!own_labels && some_labels) ? Verdict::devices : Verdict::unclear;
        }
        return together && clocked && shared_intervals ? Verdict::unclear : Verdict::separate;
    }

    // Two files of one recording.
    std::pair<std::string, std::string> example() const {
        const auto found =
            std::ranges::find_if(recordings_, [](const auto& entry) { return entry.second.size() > 1; });
        return {files_[found->second[0]].path, files_[found->second[1]].path};
    }

private:
    bool all_names(bool (*test)(const std::string&)) const {
        return std::ranges::all_of(first_files_, [&](const auto& entry) { return test(entry.first); });
    }

    std::size_t count_names_without_numbers() const {
        std::set<std::string> names;
        for (const auto& entry : first_files_) {
            std::string name = folded(entry.first);
            std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
            names.insert(name);
        }
        return names.size();
    }

    bool differ_in_numbers_alone() const { return count_names_without_numbers() < devices(); }

    bool has_device_names() const {
        const std::size_t known =
            std::ranges::count_if(first_files_, [](const auto& entry) { return names_device(entry.first); });
        return known >= 2 && 2 * known > devices() && !differ_in_numbers_alone();
    }

    // Whether each device keeps to its own columns, and shares at most half of them with any other.
    bool has_different_columns() const {
        for (std::size_t file = 0; file < files_.size(); ++file) {
            const auto& first = facts_[first_files_.at(pairs_[file].device)].channels;
            if (!facts_[file].channels || !first || *facts_[file].channels != *first) {
                return false;
            }
        }
        std::set<std::string> seen;
        for (const auto& [name, file] : first_files_) {
            const std::set<std::string>& own = *facts_[file].channels;
            const std::size_t known = std::ranges::count_if(
                own, [&](const std::string& channel) { return seen.contains(channel); });
            if (2 * known > std::max(own.size(), seen.size() / std::max<std::size_t>(1, devices() - 1)) ||
                (known > 0 && known == own.size())) {
                return false;
            }
            seen.insert(own.begin(), own.end());
        }
        return !seen.empty();
    }

    // Whether `test` holds for most pairs of a recording's first file with another of its files.
    bool mostly(const std::function<bool(std::size_t, std::size_t)>& test) const {
        int balance = 0;
        for (const auto& [name, members] : recordings_) {
            for (const std::size_t file : std::span(members).subspan(1)) {
                balance += test(members[0], file) ? 1 : -1;
            }
        }
        return balance > 0;
    }

    // Compares the labels at the same times, or without a clock at the same rows.
    bool labels_agree(std::size_t one, std::size_t other) const {
        constexpr int probes = 40;
        const Period shared{std::max(facts_[one].period.begin, facts_[other].period.begin),
                            std::min(facts_[one].period.end, facts_[other].period.end)};
        const auto label_at = [&](std::size_t file, double share) {
            const Period& own = facts_[file].period;
            if (shared.end > shared.begin && own.end > own.begin) {
                share =
                    (shared.begin + share * (shared.end - shared.begin) - own.begin) / (own.end - own.begin);
            }
            const Column& labels = files_[file].pool->columns[facts_[file].label];
            const double row =
                std::isfinite(share) ? std::clamp(share, 0.0, 1.0) * (files_[file].rows - 1) : 0;
            return labels.text(labels.cells[files_[file].first_row + static_cast<int>(row)]);
        };
        int same = 0;
        for (int probe = 0; probe < probes; ++probe) {
            same += label_at(one, (probe + 0.5) / probes) == label_at(other, (probe + 0.5) / probes) ? 1 : 0;
        }
        return 4 * same >= 3 * probes;
    }

    // If even different recordings claim the same times, the clock was not set, and proves nothing.
    bool recordings_share_their_times() const {
        const Period& first = facts_[recordings_.begin()->second[0]].period;
        return recordings_.size() > 1 && std::ranges::all_of(recordings_, [&](const auto& entry) {
                   return facts_[entry.second[0]].period.begin == first.begin;
               });
    }

    bool paths_name_classes() const {
        std::vector<std::string> paths;
        paths.reserve(recordings_.size());
        for (const auto& entry : recordings_) {
            paths.push_back(entry.first);
        }
        return names_classes("@folder", paths) || names_classes("@name", paths) ||
               names_classes("@folder2", paths);
    }

    const std::vector<FileTable>& files_;
    const std::vector<FileFacts>& facts_;
    std::vector<FilePair> pairs_;
    std::map<std::string, std::size_t> first_files_;             // These are by device.
    std::map<std::string, std::vector<std::size_t>> recordings_; // These are their files.
};

} // namespace

std::vector<FilePair> pair_files(const std::vector<FileTable>& files, const Recipe& recipe,
                                 const LayoutSettings& settings) {
    const std::string& recording_from = settings.recording_from;
    if (!recording_from.empty() && recording_from != "@time" && !path_part(recording_from, "")) {
        throw InputError("\"{}\" is no part of a path, so it cannot name recordings.", recording_from)
            .fixed_by("recording-from", "Give --recording-from @folder, @number, @time or a pattern.");
    }
    std::vector<FilePair> pairs = pair_by_path(
        files, recording_from == "@time" ? examine_files(files, recipe) : std::vector<FileFacts>(),
        settings.device_from, recording_from);
    for (std::size_t file = 0; file < files.size(); ++file) {
        if (const auto stated = settings.pairs.find(files[file].path); stated != settings.pairs.end()) {
            FilePair& pair = pairs[file];
            pair.device = stated->second.device.empty() ? pair.device : stated->second.device;
            pair.recording = !stated->second.recording.empty() ? stated->second.recording
                             : pair.recording.empty()          ? files[file].path
                                                               : pair.recording;
            pair = pair.device == "@none" || pair.device.empty() ? FilePair() : pair;
        }
    }
    return pairs;
}

void guess_device_files(const std::vector<FileTable>& files, const Recipe& recipe,
                        const std::vector<FileTable>& intervals, LayoutSettings& settings) {
    const std::vector<FileFacts> facts = examine_files(files, recipe);
    const bool absolute =
        std::ranges::all_of(facts, [](const FileFacts& file) { return file.period.absolute; });
    if (!absolute && intervals.empty() && !may_be_devices(files, facts)) {
        return;
    }
    const std::set<std::string> interval_words = words_in(intervals);
    const std::string stated = settings.recording_from;
    std::size_t most_devices = 0;
    std::optional<InputError> question;
    std::vector sources{"@name",  "@file",  "@part2+", "@part3+", "@part1",
                        "@part2", "@part3", "@part4",  "@folder", "@folder2"};
    sources.insert(states_rate(files[0].path) ? sources.begin() : sources.end(), "@sensor");
    for (const char* source : sources) {
        if (source == recipe.label || source == recipe.group) {
            continue;
        }
        // Names may also differ in when each logger was started, and then the clocks or the folders pair
        // them.
        for (const std::string& recording_from : {stated, std::string(absolute ? "@time" : "@folder")}) {
            const Pairing pairing(files, facts, source, recording_from);
            if (!pairing.has_devices() || pairing.devices() <= most_devices) {
                break;
            }
            if (!pairing.is_paired()) {
                if (stated.empty() && pairing.is_telling()) {
                    continue;
                }
                break;
            }
            const Pairing::Verdict verdict = pairing.judge(recipe.label.starts_with('@'), interval_words);
            if (verdict == Pairing::Verdict::devices) {
                most_devices = pairing.devices();
                settings.device_from = source;
                settings.recording_from = recording_from;
            } else if (verdict == Pairing::Verdict::unclear && !question) {
                const auto [one, other] = pairing.example();
                question = InputError("{} and {} cover the same time. They may be two devices of one "
                                      "recording, or two recordings.",
                                      one, other)
                               .fixed_by("device-from", fmt::format("Give --device-from {} to join them, or "
                                                                    "--device-from @none to keep them apart.",
                                                                    source));
            }
            break;
        }
    }
    if (most_devices == 0 && question) {
        throw InputError(*question);
    }
}

} // namespace tacet
