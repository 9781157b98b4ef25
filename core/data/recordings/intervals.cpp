#include "data/recordings/intervals.h"

#include "data/infer/column_names.h"
#include "data/infer/interval_files.h"
#include "data/infer/path_parts.h"
#include "data/read/formats/annotations.h"
#include "data/recordings/clock.h"
#include "data/recordings/row_order.h"
#include "data/recordings/sequence.h"
#include "support/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

namespace tacet {
namespace {

struct Interval {
    double start = 0;
    double end = 0;
    int row = 0; // This is a row of the sheet of intervals.
};

// From `start` until the next one starts, rows have the label of this row of the intervals, or none for -1.
struct LabelChange {
    double start = 0;
    int row = -1;
};

// Where intervals overlap, the one that starts later holds. They must be in the order of their starts.
std::vector<LabelChange> label_changes(const std::vector<Interval>& intervals) {
    constexpr double never = std::numeric_limits<double>::infinity();
    std::vector<LabelChange> changes{{-never}};
    std::vector<const Interval*> open; // The latest is on top.
    const auto close_until = [&](double time) {
        while (!open.empty() && open.back()->end <= time && open.back()->end < never) {
            const double end = open.back()->end;
            while (!open.empty() && open.back()->end <= end) {
                open.pop_back();
            }
            changes.push_back({end, open.empty() ? -1 : open.back()->row});
        }
    };
    for (const Interval& interval : intervals) {
        close_until(interval.start);
        open.push_back(&interval);
        changes.push_back({interval.start, interval.row});
    }
    close_until(never);
    return changes;
}

// The rows of one file that agree in every column by which intervals are matched.
struct Target {
    int file = 0;
    std::vector<int> rows;
    double first = 0; // These are its earliest and its latest time, if there is a clock.
    double last = 0;
};

// Some intervals, in the order of their file, and the targets that they are for. Thousands may share them.
struct Schedule {
    std::vector<Interval> intervals;
    std::vector<Target> targets;
};

// Names are compared without their case, their extension, leading zeros or the star of a joined path. With
// `by_number`, only their last number counts, so that 3 finds "user03".
std::string match_key(const std::string& name, bool by_number) {
    static const QRegularExpression noise(R"(\.[a-z]\w{1,4}$|(?<!\d)0+(?=\d)|[\s_.*/\\()-])");
    static const QRegularExpression last_number(R"((\d+)\D*$)");
    const QString text = QString::fromStdString(folded(name)).remove(noise);
    return (by_number ? last_number.match(text).captured(1) : text).toStdString();
}

// For each row, a number for its name that is the same in both sheets, or -1.
struct MatchCodes {
    std::vector<int> intervals;
    std::vector<int> rows;
    std::size_t shared = 0; // This counts the names that occur on both sides.
};

MatchCodes match_codes(Codes wanted, Codes offered) {
    const bool by_number = std::ranges::all_of(
        wanted.names, [](const std::string& name) { return parse_number(name).has_value(); });
    std::map<std::string, int> numbers;
    std::set<int> found;
    const auto renumber = [](Codes& codes, const auto& number_of) {
        std::vector<int> table(codes.names.size());
        std::ranges::transform(codes.names, table.begin(), number_of);
        std::ranges::transform(codes.of_row, codes.of_row.begin(),
                               [&](int code) { return code < 0 ? -1 : table[code]; });
        return std::move(codes.of_row);
    };
    MatchCodes codes;
    codes.intervals = renumber(wanted, [&](const std::string& name) {
        return numbers.emplace(match_key(name, false), numbers.size()).first->second;
    });
    codes.rows = renumber(offered, [&](const std::string& name) {
        auto entry = numbers.find(match_key(name, false));
        // A list of files may leave out the folders that they all lie in.
        for (std::size_t slash = 0;
             entry == numbers.end() && !by_number && (slash = name.find('/', slash) + 1) > 0;) {
            entry = numbers.find(match_key(name.substr(slash), false));
        }
        entry = entry == numbers.end() && by_number ? numbers.find(match_key(name, true)) : entry;
        if (entry == numbers.end()) {
            return -2;
        }
        return *found.insert(entry->second).first;
    });
    codes.shared = found.size();
    return codes;
}

// For each file of readings, the files of intervals that belong to it. The words of such a file's path,
// other than "labels" and the like, all occur in the other's, as for "p1/labels.csv" and "p1/wrist.csv" or
// "labels/run1.csv" and "data/run1.csv". The files with the most words win. If the intervals have
// `columns` that say what they are for, the date or the number in their file's name need not fit any path.
std::vector<std::vector<int>> match_paths(const Sheet& sheet, const Sheet& intervals, bool columns) {
    std::vector<std::vector<std::string>> words;
    std::map<std::string, std::vector<int>> files_with;
    for (const SheetFile& file : sheet.files) {
        for (const std::string& word : words.emplace_back(path_words(file.path))) {
            files_with[word].push_back(static_cast<int>(words.size()) - 1);
        }
        files_with[""].push_back(static_cast<int>(words.size()) - 1);
    }
    const auto files_of = [&](const std::vector<std::string>& wanted) {
        const std::vector<int>* fewest = &files_with[""];
        for (const std::string& word : wanted) {
            fewest = files_with[word].size() < fewest->size() ? &files_with[word] : fewest;
        }
        std::set<int> found;
        for (const int file : *fewest) {
            auto next = wanted.begin();
            for (const std::string& word : words[file]) {
                next += next != wanted.end() && *next == word ? 1 : 0;
            }
            if (next == wanted.end()) {
                found.insert(file);
            }
        }
        return found;
    };
    std::vector<std::vector<int>> owners(sheet.files.size());
    std::vector<std::size_t> most_words(sheet.files.size());
    for (int file = 0; file < std::ssize(intervals.files); ++file) {
        const std::string& path = intervals.files[file].path;
        const std::string folder = path.substr(0, path.rfind('/') + 1);
        std::vector<std::string> wanted = path_words(columns && intervals.files.size() == 1 ? folder : path);
        std::erase_if(wanted, names_labels);
        // A word that no file of readings has says nothing, unless it numbers a recording that is absent or
        // tells this file from others.
        std::erase_if(wanted, [&](const std::string& word) {
            const auto has_word = [&](const SheetFile& other) {
                return std::ranges::count(path_words(other.path), word) > 0;
            };
            return files_with[word].empty() && has_word(intervals.files.front()) &&
                   has_word(intervals.files.back()) &&
                   has_word(intervals.files[(file + 1) % intervals.files.size()]);
        });
        std::set<int> found = files_of(wanted);
        if (found.empty() && folder.empty() && (columns || intervals.files.size() == 1)) {
            wanted.clear();
            found = files_of(wanted);
        }
        for (const int owned : found) {
            if (wanted.size() > most_words[owned]) {
                most_words[owned] = wanted.size();
                owners[owned].clear();
            }
            if (wanted.size() == most_words[owned]) {
                owners[owned].push_back(file);
            }
        }
    }
    return owners;
}

// "tier=posture" keeps the intervals of one tier.
bool is_tier_choice(const std::string& match) {
    return match.starts_with(std::string(tier_column) + '=') &&
           !match.starts_with(std::string(tier_column) + "=@");
}

class IntervalLabeller {
public:
    IntervalLabeller(Sheet& sheet, const Sheet& intervals, const Recipe& recipe, Layout& layout)
        : sheet_(sheet), intervals_(intervals), recipe_(recipe), layout_(layout), settings_(layout.settings),
          columns_(interval_columns(intervals, settings_)),
          clock_(layout.time.empty() ? clock_column(sheet, recipe) : ColumnFinder(sheet).named(layout.time)) {
    }

    void run() {
        sheet_.warnings.add(intervals_.warnings);
        if (clock_ >= 0) {
            times_ = read_times(sheet_, sheet_.columns[clock_].name, &jumps_);
            tick_ = tick_seconds(sheet_.columns[clock_], recipe_);
        }
        read_bounds();
        find_schedules();
        settle_short_clocks();
        if (settings_.interval_unit.empty()) {
            guess_unit();
        }
        check_unit();

        Column labels(intervals_.named && columns_.label >= 0 ? intervals_.columns[columns_.label].name
                                                              : "label");
        const std::vector<double> names = label_cells(labels);
        labels.cells.resize(sheet_.rows(), labels.text_cell(settings_.background));
        bool covered = false;
        bool matched = false;
        for (const Schedule& schedule : schedules_) {
            check_sharing(schedule);
            covered = label_rows(schedule, names, labels) || covered;
            matched = matched || !schedule.intervals.empty();
        }
        if (!covered && starts_ == ends_) {
            throw InputError("The labels in {} mark moments, which last for no row.",
                             intervals_.files[0].path)
                .fixed_by("interval-columns", "If each lasts until the next, give only the columns of its "
                                              "time and its label, as in --interval-columns 1,3.");
        }
        if (!covered && (matched || settings_.background.empty())) {
            throw InputError("No interval of {} covers a row of readings.", intervals_.files[0].path)
                .fixed_by("interval-unit", "Check --interval-unit and --interval-match.");
        }
        std::vector<std::string> header;
        header.reserve(sheet_.columns.size() + 1);
        sheet_.columns.push_back(std::move(labels));
        for (const Column& column : sheet_.columns) {
            header.push_back(column.name);
        }
        sheet_.name_columns(header);
        layout_.label = sheet_.columns.back().name;
        layout_.steps.push_back(fmt::format("labelled from {} intervals", intervals_.rows()));
    }

private:
    const Column& start_column() const { return intervals_.columns[columns_.start]; }

    // An interval with no end lasts until another starts.
    void read_bounds() {
        const auto read = [&](int index) {
            const Column& column = intervals_.columns[index];
            if (const auto bad =
                    std::ranges::find_if(column.cells, [](double cell) { return std::isnan(cell); });
                bad != column.cells.end()) {
                throw InputError("{}: \"{}\" is neither a time nor a row.",
                                 intervals_.where(static_cast<int>(bad - column.cells.begin())),
                                 excerpt(column.text(*bad)));
            }
            return column.cells;
        };
        starts_ = read(columns_.start);
        ends_ = columns_.end < 0 ? std::vector(starts_.size(), std::numeric_limits<double>::infinity())
                                 : read(columns_.end);
        ends_are_lengths_ = columns_.end >= 0 && names_duration(intervals_.columns[columns_.end].name);
        bound_tick_ = tick_seconds(start_column(), {});
        if (ends_are_lengths_) {
            const double tick = tick_seconds(intervals_.columns[columns_.end], {});
            const double scale = tick > 0 && bound_tick_ > 0 ? tick / bound_tick_ : 1;
            std::ranges::transform(starts_, ends_, ends_.begin(),
                                   [&](double start, double length) { return start + length * scale; });
        }
        settings_.interval_columns.clear();
        for (const int column : {columns_.start, columns_.end, columns_.label}) {
            if (column >= 0) {
                settings_.interval_columns.push_back(intervals_.columns[column].name);
            }
        }
    }

    bool varies_within_a_file(const Codes& codes) const {
        for (int row = 1; row < intervals_.rows(); ++row) {
            if (codes.of_row[row] != codes.of_row[row - 1] &&
                intervals_.file_of(row) == intervals_.file_of(row - 1)) {
                return true;
            }
        }
        return false;
    }

    // A column such as "subject" or "file" says which readings an interval is for. It is matched with the
    // column or the part of the path that shares most of its values.
    void guess_matches() {
        for (int index = 0; index < std::ssize(intervals_.columns); ++index) {
            const std::string& name = intervals_.columns[index].name;
            if (index == columns_.label || !names_recording(name)) {
                continue;
            }
            const Codes wanted = read_codes(intervals_, name);
            std::pair<std::size_t, std::string> best;
            for (const std::string& source : std::vector<std::string>{
                     name, "@path", "@file", "@folder", "@folder2", "@part1", "@part2", "@part3", "@part4"}) {
                const std::size_t shared = match_codes(wanted, read_codes(sheet_, source)).shared;
                best = shared > best.first ? std::pair(shared, source) : best;
            }
            if (best.first > 0) {
                settings_.interval_match.push_back(name + "=" + best.second);
            } else if (varies_within_a_file(wanted)) {
                throw InputError("Nothing in the readings or their paths has the values of \"{}\" in {}.",
                                 name, intervals_.files[0].path)
                    .fixed_by("interval-match", fmt::format("Say what does, as in --interval-match "
                                                            "{}=@folder, or give --interval-match @none.",
                                                            name));
            }
        }
    }

    std::vector<MatchCodes> read_matches() {
        stated_matches_ = !std::ranges::all_of(settings_.interval_match, is_tier_choice);
        if (!stated_matches_) {
            guess_matches();
        }
        std::vector<MatchCodes> matches;
        for (const std::string& match : settings_.interval_match) {
            if (match == "@none" || is_tier_choice(match)) {
                continue;
            }
            const std::size_t equals = match.find('=');
            const std::string source = match.substr(equals + 1);
            const ColumnFinder own(intervals_);
            const ColumnFinder other(sheet_);
            const int column = own.single(match.substr(0, equals));
            const int offered = other.single(source);
            if (column < 0) {
                own.refuse(match.substr(0, equals), "matching intervals");
            }
            if (offered < 0 && !path_part(source, "")) {
                other.refuse(source, "matching intervals");
            }
            matches.push_back(
                match_codes(read_codes(intervals_, intervals_.columns[column].name),
                            read_codes(sheet_, offered < 0 ? source : sheet_.columns[offered].name)));
        }
        return matches;
    }

    // Returns the numbers of the tiers that the recipe chooses.
    std::set<int> read_tiers() {
        tiers_ = read_codes(intervals_, std::string(tier_column));
        std::set<int> chosen;
        for (const std::string& match : settings_.interval_match) {
            if (is_tier_choice(match)) {
                const auto found =
                    std::ranges::find(tiers_.names, folded(match.substr(tier_column.size() + 1)), folded);
                if (found == tiers_.names.end()) {
                    throw InputError("{} has no {}. Its tiers are {}.", intervals_.files[0].path,
                                     excerpt(match), listed(tiers_.names, 12))
                        .fixed_by("interval-match");
                }
                chosen.insert(static_cast<int>(found - tiers_.names.begin()));
            }
        }
        return chosen;
    }

    // Two tiers that cover the same time answer different questions, such as posture and speech.
    void check_tiers(const std::vector<Interval>& sorted) const {
        const Interval* latest = nullptr;
        for (const Interval& interval :
             std::span(sorted).first(tiers_.names.size() > 1 ? sorted.size() : 0)) {
            if (const int tier = tiers_.of_row[interval.row];
                latest != nullptr && interval.start < latest->end && tier != tiers_.of_row[latest->row]) {
                throw InputError("{}: the tiers {} overlap, and a row has one class.",
                                 intervals_.where(interval.row), listed(tiers_.names, 12))
                    .fixed_by("interval-match", fmt::format("Choose one, as in --interval-match tier={}.",
                                                            tiers_.names[std::max(tier, 0)]));
            }
            latest = latest == nullptr || interval.end > latest->end ? &interval : latest;
        }
    }

    void find_schedules() {
        const std::set<int> chosen_tiers = read_tiers();
        const std::vector<MatchCodes> matches = read_matches();
        std::map<std::pair<int, std::vector<int>>, std::vector<Interval>> by_file_and_key;
        std::vector<int> key(matches.size());
        for (int row = 0; row < intervals_.rows(); ++row) {
            std::ranges::transform(matches, key.begin(),
                                   [&](const MatchCodes& match) { return match.intervals[row]; });
            if (chosen_tiers.empty() || chosen_tiers.contains(tiers_.of_row[row])) {
                by_file_and_key[{intervals_.file_of(row), key}].push_back({starts_[row], ends_[row], row});
            }
        }
        const std::vector<std::vector<int>> owners = match_paths(sheet_, intervals_, !matches.empty());
        std::map<std::pair<std::vector<int>, std::vector<int>>, std::size_t> schedule_numbers;
        // The pieces of a broken recording share a path, and count their rows and seconds together.
        std::map<std::pair<std::string, std::vector<int>>, std::size_t> target_numbers;
        const auto target_of = [&](int file) -> Target& {
            const auto [number, added] = schedule_numbers.try_emplace({owners[file], key}, schedules_.size());
            Schedule& schedule = added ? schedules_.emplace_back() : schedules_[number->second];
            for (const int owner : std::span(owners[file]).first(added ? owners[file].size() : 0)) {
                std::ranges::copy(by_file_and_key[{owner, key}], std::back_inserter(schedule.intervals));
            }
            const std::size_t place =
                target_numbers.try_emplace({sheet_.files[file].path, key}, schedule.targets.size())
                    .first->second;
            return place < schedule.targets.size() ? schedule.targets[place]
                                                   : schedule.targets.emplace_back(Target{file});
        };
        for (int file = 0; file < std::ssize(sheet_.files); ++file) {
            Target* target = nullptr;
            for (int row = sheet_.files[file].first_row, end = sheet_.end_of_file(file); row < end; ++row) {
                if (target == nullptr || std::ranges::any_of(matches, [&](const MatchCodes& match) {
                        return match.rows[row] != match.rows[row - 1];
                    })) {
                    std::ranges::transform(matches, key.begin(),
                                           [&](const MatchCodes& match) { return match.rows[row]; });
                    target = &target_of(file);
                }
                const double time = times_.empty() ? 0 : times_[row];
                target->first = target->rows.empty() ? time : std::min(target->first, time);
                target->last = target->rows.empty() ? time : std::max(target->last, time);
                target->rows.push_back(row);
            }
        }
        for (Schedule& schedule : schedules_) {
            std::ranges::stable_sort(schedule.targets, {}, &Target::first);
        }
    }

    // "1:30" was read as hours and minutes. It is minutes and seconds if only those fit the recordings.
    void settle_short_clocks() {
        const bool is_time_of_day =
            clock_ >= 0 && sheet_.columns[clock_].has_dates && std::ranges::min(times_) > 3600;
        if (!start_column().has_short_clocks || is_time_of_day) {
            return;
        }
        double latest = 0;
        double longest = 0;
        for (const Schedule& schedule : schedules_) {
            for (const Interval& interval : schedule.intervals) {
                latest = std::max(latest, last_bound(interval));
            }
            for (const Target& target : schedule.targets) {
                longest = std::max({longest, (target.last - target.first) * tick_,
                                    static_cast<double>(target.rows.size()) * recipe_.period.value_or(0)});
            }
        }
        const bool counts_minutes = latest > 2 * longest && latest / 60 < 2 * longest;
        for (Schedule& schedule : counts_minutes ? std::span(schedules_) : std::span<Schedule>()) {
            for (Interval& interval : schedule.intervals) {
                interval = {interval.start / 60, interval.end / 60, interval.row};
            }
        }
    }

    // Converts a bound into the ticks of the readings' clock. One of unknown unit is taken to be in them.
    double in_ticks(double bound) const {
        return bound_tick_ > 0 && tick_ > 0 && bound_tick_ != tick_ ? bound * bound_tick_ / tick_ : bound;
    }

    double last_bound(const Interval& interval) const {
        return columns_.end < 0 ? interval.start : interval.end;
    }

    // Whether the intervals, read as times, touch the recordings. If their unit is in doubt, most must do so.
    bool fits_clock(bool known_unit) const {
        std::size_t inside = 0;
        std::size_t count = 0;
        for (const Schedule& schedule : schedules_) {
            // This is the latest time in the first target, the first two and so on.
            std::vector<double> latest;
            latest.reserve(schedule.targets.size());
            for (const Target& target : schedule.targets) {
                latest.push_back(std::max(target.last, latest.empty() ? target.last : latest.back()));
            }
            const bool wraps = std::ranges::any_of(
                schedule.targets, [&](const Target& target) { return !jumps_[target.file].empty(); });
            for (const Interval& interval : schedule.intervals) {
                const auto reaching =
                    std::ranges::lower_bound(latest, in_ticks(interval.start)) - latest.begin();
                inside += reaching < std::ssize(latest) &&
                                  (schedule.targets[reaching].first <= in_ticks(last_bound(interval)) ||
                                   (wraps && start_column().has_dates == sheet_.columns[clock_].has_dates))
                              ? 1
                              : 0;
                ++count;
            }
        }
        return known_unit ? count == 0 || inside > 0 : 4 * inside >= 3 * count;
    }

    // Whether the intervals, read as times, reach well into the recordings. Seconds or rows that were read as
    // milliseconds would all lie at the very start.
    bool fills_clock() const {
        return std::ranges::any_of(schedules_, [&](const Schedule& schedule) {
            const auto quarter = [](const Target& target) {
                return target.first + (target.last - target.first) / 4;
            };
            const double least = quarter(*std::ranges::min_element(schedule.targets, {}, quarter));
            return std::ranges::any_of(schedule.intervals, [&](const Interval& interval) {
                return in_ticks(last_bound(interval)) >= least;
            });
        });
    }

    // Whether most intervals, read as seconds since the first row, would start after their recordings' ends.
    bool starts_past_the_end() const {
        std::ptrdiff_t balance = 0;
        for (const Schedule& schedule : schedules_) {
            const auto duration = [](const Target& target) { return target.last - target.first; };
            const double longest = duration(*std::ranges::max_element(schedule.targets, {}, duration));
            for (const Interval& interval : schedule.intervals) {
                balance += in_ticks(interval.start) > longest ? 1 : -1;
            }
        }
        return tick_ > 0 && balance > 0;
    }

    void guess_unit() {
        const auto whole = [](double bound) { return bound == std::floor(bound); };
        const bool all_whole = std::ranges::all_of(starts_, whole) && std::ranges::all_of(ends_, whole);
        const bool timed = bound_tick_ > 0 || mentions_time(start_column().name);
        const bool counted = mentions_rows(start_column().name);
        const bool same_unit = tick_ > 0 && bound_tick_ > 0;
        std::string& unit = settings_.interval_unit;
        // Annotation tools count from the start of the recording, whatever its clock showed then.
        const bool elapsed = start_column().unit == elapsed_seconds && !starts_past_the_end();
        if (!counted && !elapsed && clock_ >= 0 && fits_clock(same_unit) && (same_unit || fills_clock())) {
            unit = "clock";
        } else if (!counted && (timed || !all_whole)) {
            unit = "elapsed";
        } else if (counted || (clock_ < 0 && !recipe_.period) || (clock_ < 0 && reaches_past_seconds())) {
            // Rows from 0 usually leave out their end, unless one interval starts just after another's end.
            const std::set<double> ends(ends_.begin(), ends_.end());
            const bool adjacent =
                std::ranges::any_of(starts_, [&](double start) { return ends.contains(start - 1); });
            unit = std::ranges::min(starts_) > 0 ? "rows" : adjacent ? "rows-from-0" : "offsets";
        } else {
            throw InputError("The intervals in {} may count seconds or rows.", intervals_.files[0].path)
                .fixed_by("interval-unit",
                          "Give --interval-unit elapsed, --interval-unit rows or --interval-unit clock.");
        }
    }

    // Whether some interval would start after its recording's end if it counted seconds.
    bool reaches_past_seconds() const {
        return std::ranges::any_of(schedules_, [&](const Schedule& schedule) {
            const auto rows = [](const Target& target) { return static_cast<double>(target.rows.size()); };
            const double seconds =
                rows(*std::ranges::min_element(schedule.targets, {}, rows)) * recipe_.period.value_or(0);
            return std::ranges::any_of(schedule.intervals,
                                       [&](const Interval& interval) { return interval.start > seconds; });
        });
    }

    bool counts_rows() const {
        return settings_.interval_unit != "clock" && settings_.interval_unit != "elapsed";
    }

    void check_unit() const {
        const std::string& file = intervals_.files[0].path;
        if (settings_.interval_unit == "clock" && clock_ < 0) {
            throw InputError("The readings have no clock for the times in {}.", file)
                .fixed_by("time", "Name it with --time.");
        }
        if (settings_.interval_unit == "elapsed" && tick_ == 0 && !recipe_.period) {
            throw InputError(
                "The intervals in {} count seconds, but the readings do not say how long a row lasts.", file)
                .fixed_by("row-seconds", "Give --row-seconds, or --time-unit for their clock.");
        }
        if (counts_rows() && layout_.resampled) {
            throw InputError("The intervals in {} count rows, but the devices have different rows.", file)
                .fixed_by("interval-unit", "Give the intervals as times, or give --join rows.");
        }
    }

    // One list of intervals may serve several recordings if the clock tells them apart. Otherwise only the
    // user knows whether all followed the same schedule.
    void check_sharing(const Schedule& schedule) const {
        const bool by_clock = settings_.interval_unit == "clock";
        for (std::size_t index = 1;
             index < schedule.targets.size() && !schedule.intervals.empty() && !stated_matches_; ++index) {
            const Target& other = schedule.targets[index - 1];
            const Target& target = schedule.targets[index];
            if (!by_clock || (target.first < other.last && !(target.first * tick_ > 1e8))) {
                throw InputError("The intervals in {} fit both {} and {}.",
                                 intervals_.files[intervals_.file_of(schedule.intervals[0].row)].path,
                                 sheet_.files[other.file].path, sheet_.files[target.file].path)
                    .fixed_by("interval-match", "Name the column that tells them apart, as in "
                                                "--interval-match subject=@folder, or give "
                                                "--interval-match @none if they hold for every recording.");
            }
        }
    }

    // The cell of `labels` for each interval.
    std::vector<double> label_cells(Column& labels) const {
        std::vector<double> cells(intervals_.rows(), labels.text_cell(settings_.interval_label));
        for (int row = 0; columns_.label >= 0 && row < intervals_.rows(); ++row) {
            const Column& names = intervals_.columns[columns_.label];
            if (const double name = names.cells[row]; !Column::is_empty(name)) {
                cells[row] = std::isnan(name) ? labels.text_cell(names.text(name)) : name;
            }
        }
        return cells;
    }

    // Moves bounds that were read off a clock that jumped back to the time that runs on. Where the clock
    // showed a bound twice, the order of the intervals decides.
    void follow_jumps(std::vector<Interval>& intervals, const Target& target) const {
        const std::vector<ClockJump>& jumps = jumps_[target.file];
        const double beyond = target.last + jumps.back().size / 2;
        std::size_t steps_back = 0;
        double before = -std::numeric_limits<double>::infinity();
        for (const Interval& interval : intervals) {
            steps_back += interval.start < before || interval.end < interval.start ? 1 : 0;
            before = std::min(interval.start, interval.end);
        }
        const bool daylight_saving = sheet_.columns[clock_].has_dates && target.first > 1e8;
        const bool in_order = steps_back <= jumps.size() && (steps_back > 0 || !daylight_saving);
        const auto place = [&](double& bound, double earliest, int row) {
            const std::vector<double> times =
                times_of_stamp(bound, jumps, target.first - jumps[0].size / 100, beyond);
            if (times.size() > 1 && !in_order && daylight_saving) {
                throw InputError("{}: the clock of {} shows this time twice, because daylight saving ends.",
                                 intervals_.where(row), sheet_.files[target.file].path)
                    .fixed_by("interval-unit", "Write the times with their offset from UTC, or as seconds "
                                               "since the first row with --interval-unit elapsed.");
            }
            const auto next = std::ranges::lower_bound(times, earliest);
            bound = next != times.end() ? *next : times.empty() ? bound : times.back();
        };
        before = -std::numeric_limits<double>::infinity();
        for (Interval& interval : intervals) {
            const double length = interval.end - interval.start;
            place(interval.start, in_order ? before : target.first - jumps[0].size, interval.row);
            before = interval.start;
            if (columns_.end < 0 || ends_are_lengths_) {
                interval.end = interval.start + length;
            } else {
                place(interval.end, interval.start, interval.row);
            }
        }
    }

    // The changes of label, in the unit of the rows' positions. With `jumping`, they are for that target
    // alone.
    std::vector<LabelChange> changes_of(std::vector<Interval> intervals, const Target* jumping) const {
        const std::string& unit = settings_.interval_unit;
        const double included = unit.starts_with("rows") && !ends_are_lengths_ ? 1 : 0;
        for (Interval& interval : std::span(intervals).first(unit == "clock" ? intervals.size() : 0)) {
            interval = {in_ticks(interval.start), in_ticks(interval.end), interval.row};
        }
        if (jumping != nullptr) {
            follow_jumps(intervals, *jumping);
        }
        for (Interval& interval : intervals) {
            if (interval.end < interval.start) {
                throw InputError("{}: the interval ends before it starts.", intervals_.where(interval.row))
                    .fixed_by("interval-columns",
                              "If other columns hold its start and end, give --interval-columns.");
            }
            interval.end += included;
        }
        std::ranges::stable_sort(intervals, {}, &Interval::start);
        check_tiers(intervals);
        return label_changes(intervals);
    }

    // Where each of a target's rows lies, in the unit of the intervals' bounds.
    std::vector<double> positions(const Target& target) const {
        const std::string& unit = settings_.interval_unit;
        const double bound_seconds = bound_tick_ > 0 ? bound_tick_ : 1;
        std::vector<double> places(target.rows.size());
        for (std::size_t index = 0; index < places.size(); ++index) {
            const auto count = static_cast<double>(index);
            places[index] = unit == "clock" ? times_[target.rows[index]]
                            : counts_rows() ? count + (unit == "rows" ? 1 : 0)
                            : tick_ > 0 ? (times_[target.rows[index]] - target.first) * tick_ / bound_seconds
                                        : count * recipe_.period.value_or(0) / bound_seconds;
        }
        return places;
    }

    // Returns whether any row lies in an interval.
    bool label_rows(const Schedule& schedule, const std::vector<double>& names, Column& labels) {
        std::vector<LabelChange> shared;
        bool covered = false;
        for (const Target& target : schedule.targets) {
            if (schedule.intervals.empty() && settings_.background.empty()) {
                sheet_.warnings.add("No interval belongs to {}, so its rows have no label.",
                                    sheet_.where(target.rows[0]));
            }
            // Bounds that were written as times since 1970 know nothing of a local clock's jumps.
            const bool jumps = settings_.interval_unit == "clock" && !jumps_[target.file].empty() &&
                               (start_column().has_dates || !sheet_.columns[clock_].has_dates);
            std::vector<LabelChange> own;
            std::vector<LabelChange>& changes = jumps ? own : shared;
            if (changes.empty()) {
                changes = changes_of(schedule.intervals, jumps ? &target : nullptr);
            }
            const std::vector<double> places = positions(target);
            const auto [first, last] = std::ranges::minmax(places);
            // A row whose time was rounded down still lies in the interval that starts there.
            const double slack = std::min(1e-3 * (last - first) / static_cast<double>(places.size()), 0.5);
            for (std::size_t index = 0; index < places.size(); ++index) {
                const int row =
                    std::prev(std::ranges::upper_bound(changes.begin() + 1, changes.end(),
                                                       places[index] + slack, {}, &LabelChange::start))
                        ->row;
                if (row >= 0) {
                    labels.cells[target.rows[index]] = names[row];
                    covered = true;
                }
            }
            if (counts_rows() && changes.size() > 2 && changes.end()[-2].start > last &&
                changes.end()[-2].row >= 0) {
                sheet_.warnings.add("{}: the interval lies past the last row of {}.",
                                    intervals_.where(changes.end()[-2].row), sheet_.files[target.file].path);
            }
        }
        return covered;
    }

    Sheet& sheet_;
    const Sheet& intervals_;
    const Recipe& recipe_;
    Layout& layout_;
    LayoutSettings& settings_;
    IntervalColumns columns_;
    int clock_;

    std::vector<double> starts_;
    std::vector<double> ends_;
    double bound_tick_ = 0; // This is their unit in seconds, or 0 if their column does not say.
    bool ends_are_lengths_ = false;
    bool stated_matches_ = false;
    Codes tiers_;
    std::vector<Schedule> schedules_;
    std::vector<std::vector<ClockJump>> jumps_; // These are by file.
    std::vector<double> times_;                 // These are the readings' times, in ticks of `tick_` seconds.
    double tick_ = 0;
};

} // namespace

void apply_intervals(Sheet& sheet, const Sheet& intervals, const Recipe& recipe, Layout& layout) {
    IntervalLabeller(sheet, intervals, recipe, layout).run();
}

} // namespace tacet
