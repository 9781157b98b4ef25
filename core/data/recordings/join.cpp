#include "data/recordings/join.h"

#include "data/infer/column_names.h"
#include "data/limits.h"
#include "data/recordings/cell_copier.h"
#include "data/recordings/joined_columns.h"
#include "data/recordings/resample.h"
#include "data/recordings/row_order.h"
#include "data/recordings/sequence.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>

namespace tacet {
namespace {

// A device's rate may stray this far from the rate of the result and still count as the same.
constexpr double same_rate = 1.05;

Clock clock_of(std::span<const double> times, double tick) {
    std::vector<double> steps(std::min<std::size_t>(times.size(), 20'000));
    std::adjacent_difference(times.begin(), times.begin() + std::ssize(steps), steps.begin());
    return measure_clock(std::span(steps).subspan(steps.empty() ? 0 : 1), tick);
}

// A track for each start of the clock.
std::vector<Track> cut_tracks(std::vector<int>& rows, const std::vector<double>& times) {
    std::vector<int> starts = order_by_time(rows, times);
    std::vector<Track> tracks(starts.size());
    starts.push_back(static_cast<int>(rows.size()));
    for (std::size_t index = 0; index < tracks.size(); ++index) {
        Track& track = tracks[index];
        track.rows.assign(rows.begin() + starts[index], rows.begin() + starts[index + 1]);
        track.times.reserve(track.rows.size());
        for (const int row : track.rows) {
            // A clock that was set back stands still until it has caught up.
            track.times.push_back(track.times.empty() ? times[row]
                                                      : std::max(times[row], track.times.back()));
        }
    }
    return tracks;
}

double duration_of(const Track& track) {
    return track.times.empty() ? 0 : track.times.back() - track.times.front();
}

// What the devices recorded together, from one start of their clocks.
struct Take {
    std::string recording;
    std::vector<Track> tracks; // There is one for each device.
    std::vector<ClockJump> jumps;
};

class Joiner {
public:
    Joiner(std::vector<DeviceSheet>& devices, const Recipe& recipe, Layout& layout)
        : devices_(devices), recipe_(recipe), settings_(layout.settings), layout_(layout),
          only_resampling_(devices[0].name.empty()),
          plan_(plan_columns(devices, recipe, layout, sheet_.warnings)) {
        sheet_.named = !only_resampling_ || devices[0].sheet.named;
        sheet_.sparse = only_resampling_ && devices[0].sheet.sparse;
        for (const JoinedColumn& column : plan_.columns) {
            sheet_.columns.emplace_back(column.name);
        }
        for (const DeviceSheet& device : devices) {
            sheet_.warnings.add(device.sheet.warnings);
        }
        for (const std::string& number : recipe.missing) {
            missing_.push_back(parse_number(number).value_or(Column::empty));
        }
    }

    Sheet run(const Progress& progress) {
        choose_method();
        gather_takes(progress.part(0, 0.3));
        if (by_time_ && !only_resampling_) {
            match_units();
            align_takes();
        }
        const bool resample = by_time_ && (settings_.rate || !share_their_times());
        layout_.resampled = resample;
        if (resample) {
            choose_step();
        }
        moved_.resize(plan_.columns.size());
        if (!resample) {
            move_whole_columns();
        }
        prepare_sources();
        for (std::size_t index = 0; index < takes_.size(); ++index) {
            progress.report(0.3 + 0.7 * static_cast<double>(index) / static_cast<double>(takes_.size()),
                            "Joining devices");
            const Take take = std::move(takes_[index]);
            append(take, resample ? make_grid(take.tracks, step_, settings_.gaps == "break", most_rows())
                                  : pair_rows(take));
        }
        if (sheet_.rows() == 0) {
            throw InputError("There is no time at which all the devices have readings.")
                .fixed_by("gaps", "Give --gaps missing, or a longer --longest-gap.");
        }
        if (!only_resampling_) {
            layout_.steps.push_back(fmt::format("{} {} joined {}", devices_.size(),
                                                devices_[0].from_long_table ? "sensors" : "devices",
                                                by_time_ ? "by time" : "row for row"));
        }
        if (resample && tick_ > 0 && (only_resampling_ || !layout_.still_to_lower)) {
            layout_.steps.push_back(fmt::format("resampled to {:.6g} Hz", 1 / layout_.row_seconds));
        }
        return std::move(sheet_);
    }

private:
    std::int64_t most_rows() const {
        return std::min<std::int64_t>(limits::rows,
                                      limits::cells / std::max<std::int64_t>(1, std::ssize(sheet_.columns))) -
               sheet_.rows();
    }

    const std::string& file_of(std::size_t device, const Track& track) const {
        const Sheet& sheet = devices_[device].sheet;
        return sheet.files[sheet.file_of(track.rows[0])].path;
    }

    // A device's file, or its name in a long table.
    std::string describe(std::size_t device, const Track& track) const {
        return devices_[device].from_long_table
                   ? fmt::format("\"{}\" in {}", excerpt(devices_[device].name), file_of(device, track))
                   : file_of(device, track);
    }

    void choose_method() {
        const auto unclocked = std::ranges::find(plan_.clocks, -1);
        if (only_resampling_) {
            by_time_ = true;
            if (unclocked != plan_.clocks.end() && !recipe_.period) {
                throw InputError("The data has no clock, so it cannot be resampled.")
                    .fixed_by("row-seconds",
                              "Name its clock with --time, or give its period with --row-seconds.");
            }
            return;
        }
        if (settings_.join.empty()) {
            settings_.join = unclocked == plan_.clocks.end() ? "time" : "rows";
        }
        by_time_ = settings_.join != "rows";
        if (by_time_ && unclocked != plan_.clocks.end()) {
            throw InputError("{} has no column of times to join it by.",
                             devices_[unclocked - plan_.clocks.begin()].sheet.files[0].path)
                .fixed_by("join", "Name it with --time, or give --join rows.");
        }
    }

    // The device's times in the ticks of the first device's clock, or none if it is joined row for row.
    std::vector<double> read_clock(std::size_t device) {
        const Sheet& sheet = devices_[device].sheet;
        std::vector<double> times;
        std::vector<std::vector<ClockJump>>& jumps = jumps_.emplace_back();
        has_unit_.push_back(false);
        if (by_time_ && plan_.clocks[device] < 0) {
            times.resize(sheet.rows());
            std::iota(times.begin(), times.end(), 0);
        } else if (by_time_) {
            const Column& column = sheet.columns[plan_.clocks[device]];
            times = read_times(sheet, column.name, &jumps);
            const double tick = tick_seconds(column, recipe_);
            tick_ = tick_ > 0 ? tick_ : tick;
            has_unit_.back() = tick > 0;
            if (tick > 0 && tick != tick_) {
                std::ranges::transform(times, times.begin(),
                                       [&](double time) { return time * tick / tick_; });
                for (std::vector<ClockJump>& list : jumps) {
                    for (ClockJump& jump : list) {
                        jump = {jump.time * tick / tick_, jump.size * tick / tick_};
                    }
                }
            }
        }
        return times;
    }

    void check_has_times(std::size_t device, int file) const {
        const Sheet& sheet = devices_[device].sheet;
        if (by_time_ && plan_.clocks[device] >= 0) {
            const Column& clock = sheet.columns[plan_.clocks[device]];
            if (std::all_of(clock.cells.begin() + sheet.files[file].first_row,
                            clock.cells.begin() + sheet.end_of_file(file),
                            [](double time) { return std::isnan(time); })) {
                throw InputError("{} has no times in \"{}\".", sheet.files[file].path, clock.name);
            }
        }
    }

    // A row such as a spreadsheet's "Total" is no reading. One with an empty time has that of the row before.
    bool has_word_for_time(std::size_t device, int row) {
        if (!by_time_ || plan_.clocks[device] < 0) {
            return false;
        }
        const Sheet& sheet = devices_[device].sheet;
        const Column& clock = sheet.columns[plan_.clocks[device]];
        if (!std::isnan(clock.cells[row]) || Column::is_empty(clock.cells[row])) {
            return false;
        }
        sheet_.warnings.add("{}: \"{}\" is not a time; the row was left out.", sheet.where(row),
                            excerpt(clock.text(clock.cells[row])));
        return true;
    }

    void gather_takes(const Progress& progress) {
        // A file may hold several subjects whose clocks overlap, so those are joined one by one.
        const bool grouped = std::ranges::count(plan_.groups, -1) == 0;
        using Key = std::pair<std::string, std::string>;
        std::map<Key, std::vector<std::vector<Track>>> found;
        for (std::size_t device = 0; device < devices_.size(); ++device) {
            progress.report(static_cast<double>(device) / static_cast<double>(devices_.size()),
                            "Joining devices");
            const Sheet& sheet = devices_[device].sheet;
            const Codes groups =
                grouped ? read_codes(sheet, sheet.columns[plan_.groups[device]].name) : Codes();
            std::map<Key, std::vector<int>> rows;
            for (int file = 0; file < std::ssize(sheet.files); ++file) {
                // The pieces of a recording that is already broken stay apart.
                const std::string piece = only_resampling_ ? fmt::format("{:09} ", file) : "";
                std::vector<int>* list = nullptr;
                int listed_group = -1;
                check_has_times(device, file);
                for (int row = sheet.files[file].first_row, end = sheet.end_of_file(file); row < end; ++row) {
                    const int group = grouped ? groups.of_row[row] : -1;
                    if (has_word_for_time(device, row)) {
                        continue;
                    }
                    if (std::exchange(listed_group, group) != group || list == nullptr) {
                        list = &rows[{devices_[device].recordings[file],
                                      piece + (group < 0 ? "" : groups.names[group])}];
                    }
                    list->push_back(row);
                }
            }
            const std::vector<double> times = read_clock(device);
            for (auto& [key, list] : rows) {
                auto& tracks = found.try_emplace(key, devices_.size()).first->second[device];
                if (by_time_) {
                    tracks = cut_tracks(list, times);
                } else {
                    tracks.push_back({std::move(list)});
                }
            }
        }
        for (auto& [key, tracks] : found) {
            add_takes(key.first, tracks);
        }
        std::ranges::stable_sort(takes_, natural_less, &Take::recording);
    }

    // `tracks` holds, for each device, a track for each start of its clock.
    void add_takes(const std::string& recording, std::vector<std::vector<Track>>& tracks) {
        const auto most = std::ranges::max_element(tracks, {}, &std::vector<Track>::size);
        const std::size_t first = takes_.size();
        for (std::size_t device = 0; device < tracks.size(); ++device) {
            if (tracks[device].empty()) {
                sheet_.warnings.add(
                    "{} has no readings of \"{}\". {}", recording, excerpt(devices_[device].name),
                    settings_.gaps == "break" ? "It was left out." : "They count as missing.");
            } else if (tracks[device].size() != most->size()) {
                throw InputError(
                    "{}: the clock starts again, but that of {} does not do so as often. Split the "
                    "files where the devices were restarted.",
                    devices_[most - tracks.begin()].sheet.where((*most)[1].rows[0]),
                    describe(device, tracks[device][0]));
            }
        }
        takes_.resize(first + most->size(), {recording, std::vector<Track>(tracks.size())});
        for (std::size_t device = 0; device < tracks.size(); ++device) {
            for (std::size_t start = 0; start < tracks[device].size(); ++start) {
                Take& take = takes_[first + start];
                const Track& track = take.tracks[device] = std::move(tracks[device][start]);
                if (take.jumps.empty()) {
                    take.jumps = jumps_of(device, track);
                }
            }
        }
    }

    std::vector<ClockJump> jumps_of(std::size_t device, const Track& track) const {
        return jumps_[device].empty() ? std::vector<ClockJump>()
                                      : jumps_[device][devices_[device].sheet.file_of(track.rows[0])];
    }

    // A clock that does not say its unit counts like the others, unless its recordings would then be a
    // thousand or a million times as long as theirs, or as short.
    void match_units() {
        std::vector<double> durations(devices_.size());
        for (const Take& take : takes_) {
            std::ranges::transform(durations, take.tracks, durations.begin(), std::plus(), {}, duration_of);
        }
        const std::size_t known = (std::ranges::find(has_unit_, true) - has_unit_.begin()) % has_unit_.size();
        for (std::size_t device = 0; device < devices_.size(); ++device) {
            const double thousands = std::log10(durations[known] / durations[device]) / 3;
            const double scale = std::pow(1000, std::round(thousands));
            if (has_unit_[device] || devices_[device].from_long_table || scale == 1 ||
                !(std::abs(thousands - std::round(thousands)) < 0.1)) {
                continue;
            }
            for (Take& take : takes_) {
                for (double& time : take.tracks[device].times) {
                    time *= scale;
                }
            }
        }
    }

    // Moves the clocks to a common start if the recipe says so, and checks that they overlap.
    void align_takes() {
        for (Take& take : takes_) {
            const auto longest = std::ranges::max_element(take.tracks, {}, [](const Track& track) {
                return track.rows.empty() ? -1 : duration_of(track);
            });
            const double begin = longest->times.front();
            const double end = longest->times.back();
            for (std::size_t device = 0; device < take.tracks.size(); ++device) {
                std::vector<double>& times = take.tracks[device].times;
                if (times.empty()) {
                    continue;
                }
                // A device that started after the others' clock had wrapped has yet to be moved on.
                const std::vector<double> starts = settings_.join == "start"
                                                       ? std::vector{begin}
                                                       : times_of_stamp(times[0], take.jumps, begin, end);
                if (starts.size() == 1 && starts[0] != times[0] &&
                    (settings_.join == "start" || jumps_of(device, take.tracks[device]).empty())) {
                    std::ranges::transform(
                        times, times.begin(),
                        [start = starts[0], own = times[0]](double time) { return time - own + start; });
                }
                if (times.size() > 1 && !devices_[device].from_long_table &&
                    (times.front() > end || times.back() < begin)) {
                    throw InputError("The clocks of {} and {} do not overlap.",
                                     describe(device, take.tracks[device]),
                                     describe(longest - take.tracks.begin(), *longest))
                        .fixed_by(
                            "join",
                            "If the devices started together, give --join start. If the files are separate "
                            "recordings, give --device-from @none.");
                }
            }
        }
    }

    // Devices that were read at the very same instants need no resampling.
    bool share_their_times() const {
        return std::ranges::all_of(takes_, [](const Take& take) {
            const Track& first =
                *std::ranges::find_if(take.tracks, [](const Track& track) { return !track.rows.empty(); });
            return std::ranges::all_of(take.tracks, [&](const Track& track) {
                return track.rows.empty() || track.times == first.times;
            });
        });
    }

    // Gives each track its clock, and returns the usual step of each device. A track too short to tell its
    // own rate takes the device's.
    std::vector<double> measure_clocks() {
        constexpr std::size_t enough_rows = 20;
        std::vector<double> steps;
        for (std::size_t device = 0; device < devices_.size(); ++device) {
            std::vector<Clock> clocks;
            for (Take& take : takes_) {
                Track& track = take.tracks[device];
                track.clock = clock_of(track.times, tick_);
                if (track.clock.step > 0) {
                    clocks.push_back(track.clock);
                }
            }
            std::ranges::sort(clocks, {}, &Clock::step);
            const Clock usual = clocks.empty() ? Clock{Clock::Kind::irregular} : clocks[clocks.size() / 2];
            steps.push_back(usual.step > 0 ? usual.step : std::numeric_limits<double>::infinity());
            for (Take& take : takes_) {
                Track& track = take.tracks[device];
                track.clock = track.rows.size() < enough_rows || track.clock.step == 0 ? usual : track.clock;
                spread_bursts(track);
            }
        }
        return steps;
    }

    void choose_step() {
        device_steps_ = measure_clocks();
        const double fastest = std::ranges::min(device_steps_);
        if (!std::isfinite(fastest)) {
            throw InputError("The time in {} never advances.", takes_[0].recording)
                .fixed_by("time", "Name another clock with --time.");
        }
        tick_ = recipe_.period && (tick_ == 0 || plan_.time < 0) ? *recipe_.period / fastest : tick_;
        if (tick_ == 0 && (settings_.rate || settings_.longest_gap)) {
            throw InputError("\"{}\" does not say its unit, so it cannot be compared with seconds.",
                             plan_.columns[plan_.time].name)
                .fixed_by("time-unit", "Give --time-unit s, ms, us or ns.");
        }
        if (settings_.rate && *settings_.rate * tick_ * fastest > same_rate) {
            throw InputError("The data was recorded at {:.4g} Hz, and cannot be resampled to the higher rate "
                             "of {:.6g} Hz.",
                             1 / (tick_ * fastest), *settings_.rate)
                .fixed_by("rate", "Give a lower rate.");
        }
        if (tick_ > 0) {
            settings_.rate = settings_.rate.value_or(
                parse_number(fmt::format("{:.12g}", 1 / (tick_ * fastest))).value_or(1));
            layout_.row_seconds = 1 / *settings_.rate;
        }
        step_ = tick_ > 0 ? layout_.row_seconds / tick_ : fastest;
        // Holding each reading for several rows would make up a signal that no sensor gave.
        std::vector<FileClock> clocks;
        for (const Take& take : takes_) {
            if (std::ranges::all_of(take.tracks, &Clock::is_steady, &Track::clock) &&
                std::ranges::none_of(take.tracks, [](const Track& track) { return track.rows.empty(); })) {
                clocks.push_back(
                    {take.recording, std::ranges::min_element(take.tracks, {}, [](const Track& track) {
                                         return track.clock.step;
                                     })->clock});
            }
        }
        refuse_slow_files(clocks, step_, 1.5, tick_);
        if (only_resampling_) {
            layout_.own.row_seconds = tick_ * fastest;
        } else if (tick_ > 0) {
            constexpr double most_finer = 16; // This bounds the memory.
            const double finer = std::clamp(std::floor(same_rate * step_ / fastest), 1.0, most_finer);
            step_ /= finer;
            layout_.row_seconds /= finer;
            layout_.still_to_lower = finer > 1;
        }
        for (Take& take : takes_) {
            for (Track& track : take.tracks) {
                const Clock& clock = track.clock;
                const double usual = clock.step == 0 ? std::numeric_limits<double>::max()
                                     : clock.kind == Clock::Kind::irregular
                                         ? clock.pause()
                                         : std::max(5 * clock.step, 2 * clock.longest);
                track.longest_gap = settings_.longest_gap
                                        ? std::max(*settings_.longest_gap / tick_, 1.5 * clock.longest)
                                        : usual;
            }
        }
    }

    // The grid of a take whose devices go together row for row.
    TimeGrid pair_rows(const Take& take) {
        const auto size = [](const Track& track) { return track.rows.size(); };
        const auto longest = std::ranges::max_element(take.tracks, {}, size);
        std::size_t rows = longest->rows.size();
        for (std::size_t device = 0; device < take.tracks.size(); ++device) {
            const Track& track = take.tracks[device];
            const std::size_t lacking = longest->rows.size() - track.rows.size();
            if (track.rows.empty() || lacking == 0) {
                rows = track.rows.empty() && settings_.gaps == "break" ? 0 : rows;
                continue;
            }
            const std::string difference =
                fmt::format("{} has {} rows, but {} has {}.", describe(device, track), track.rows.size(),
                            describe(longest - take.tracks.begin(), *longest), longest->rows.size());
            // Loggers that are stopped one after the other differ by a few rows.
            if (lacking > 2 + track.rows.size() / 100) {
                throw InputError("{} They cannot be joined row for row.", difference)
                    .fixed_by("device-from", "Name their clock with --time or, if they are separate "
                                             "recordings, give --device-from @none.");
            }
            sheet_.warnings.add("{} The extra rows were left out.", difference);
            rows = std::min(rows, track.rows.size());
        }
        TimeGrid grid{longest->times, std::vector<int>(rows > 0 ? 1 : 0)};
        grid.times.resize(by_time_ ? rows : 0);
        for (const Track& track : take.tracks) {
            std::vector<int>& latest = grid.latest.emplace_back(rows, -1);
            std::iota(latest.begin(), track.rows.empty() ? latest.begin() : latest.end(), 0);
        }
        check_size(sheet_.rows() + static_cast<std::int64_t>(rows), std::ssize(sheet_.columns));
        return grid;
    }

    // If every row of every device is kept, and in its order, columns are moved rather than copied.
    void move_whole_columns() {
        int next = 0;
        for (const Take& take : takes_) {
            const std::size_t rows = take.tracks[0].rows.size();
            for (const Track& track : take.tracks) {
                if (rows == 0 || track.rows.size() != rows || !std::ranges::is_sorted(track.rows) ||
                    track.rows.front() != next || track.rows.back() != next + static_cast<int>(rows) - 1) {
                    return;
                }
            }
            next += static_cast<int>(rows);
        }
        for (std::size_t index = 0; index < plan_.columns.size(); ++index) {
            const JoinedColumn& column = plan_.columns[index];
            Column& from = devices_[column.sources[0].device].sheet.columns[column.sources[0].column];
            if (column.sources.size() == 1 && std::ssize(from.cells) == next &&
                static_cast<int>(index) != plan_.time) {
                sheet_.columns[index] = std::exchange(from, Column());
                sheet_.columns[index].name = column.name;
                moved_[index] = true;
            }
        }
    }

    void prepare_sources() {
        std::size_t rows = 0;
        for (const Take& take : takes_) {
            rows += step_ > 0 ? 0 : std::ranges::max_element(take.tracks, {}, [](const Track& track) {
                                        return track.rows.size();
                                    })->rows.size();
        }
        rows = std::min<std::size_t>(rows, most_rows());
        sheet_.lines.reserve(rows);
        for (std::size_t index = 0; index < plan_.columns.size(); ++index) {
            auto& sources = plan_.columns[index].sources;
            sheet_.columns[index].cells.reserve(rows);
            // A label is taken from the fastest device that has one, since its label is the freshest.
            if (!device_steps_.empty()) {
                std::ranges::stable_sort(sources, {},
                                         [&](const auto& source) { return device_steps_[source.device]; });
            }
            std::vector<CellCopier>& copiers = copiers_.emplace_back();
            for (const auto& [device, column] : sources) {
                copiers.emplace_back(devices_[device].sheet.columns[column], sheet_.columns[index]);
            }
        }
        if (by_time_ && plan_.time >= 0) {
            sheet_.columns[plan_.time].has_dates = sheet_.columns[plan_.time].has_dates && tick_ == 1;
        }
        scales_.resize(plan_.columns.size());
    }

    void append_column(std::size_t index, const Take& take, const TimeGrid& grid) {
        const JoinedColumn& column = plan_.columns[index];
        std::vector<double>& cells = sheet_.columns[index].cells;
        const Track& own = take.tracks[column.sources[0].device];
        if (by_time_ && static_cast<int>(index) == plan_.time) {
            cells.insert(cells.end(), grid.times.begin(), grid.times.end());
            return;
        }
        if (recipe_.averages() && column.is_signal && !own.rows.empty() && own.clock.step > 0 &&
            own.clock.step * same_rate < step_) {
            const Column& from = devices_[column.sources[0].device].sheet.columns[column.sources[0].column];
            std::optional<double>& scale = scales_[index];
            scale = scale ? *scale : decimal_scale(from);
            append_averaged(from, own, grid, grid.latest[column.sources[0].device], *scale, missing_, cells);
            return;
        }
        const std::size_t first = cells.size();
        cells.resize(first + grid.latest[0].size(), Column::empty);
        for (std::size_t source = 0; source < column.sources.size(); ++source) {
            const std::vector<int>& rows = take.tracks[column.sources[source].device].rows;
            const std::vector<int>& latest = grid.latest[column.sources[source].device];
            for (std::size_t row = 0; row < latest.size(); ++row) {
                if (latest[row] >= 0 && Column::is_empty(cells[first + row])) {
                    cells[first + row] = copiers_[index][source](rows[latest[row]]);
                }
            }
        }
    }

    void append(const Take& take, const TimeGrid& grid) {
        if (only_resampling_) {
            layout_.own.add(devices_[0].sheet, layout_.label, take.tracks[0], grid, step_);
        }
        for (const int row : grid.breaks) {
            sheet_.files.push_back({take.recording, sheet_.rows() + row, false, take.jumps});
        }
        if (grid.breaks.size() > 1) {
            sheet_.warnings.add("{} has {} gap{} in its readings, where the recording breaks.",
                                take.recording, grid.breaks.size() - 1, grid.breaks.size() == 2 ? "" : "s");
        }
        for (std::size_t index = 0; index < plan_.columns.size(); ++index) {
            if (!moved_[index]) {
                append_column(index, take, grid);
            }
        }
        // A row's line is that of the first device that has a reading there.
        for (std::size_t row = 0; row < grid.latest[0].size(); ++row) {
            std::size_t device = 0;
            while (grid.latest[device][row] < 0) {
                ++device;
            }
            sheet_.lines.push_back(
                devices_[device].sheet.lines[take.tracks[device].rows[grid.latest[device][row]]]);
        }
    }

    std::vector<DeviceSheet>& devices_;
    const Recipe& recipe_;
    LayoutSettings& settings_;
    Layout& layout_;
    bool only_resampling_;
    Sheet sheet_;
    JoinedColumns plan_;
    std::vector<double> missing_;

    bool by_time_ = false;
    double tick_ = 0; // This is the unit of the tracks' times in seconds, or 0 if it is unknown.
    double step_ = 0; // This is the time between the rows of the result, or 0 without resampling.
    std::vector<double> device_steps_;
    std::vector<Take> takes_;
    std::vector<bool> has_unit_; // This says for each device whether its clock does.
    std::vector<std::vector<std::vector<ClockJump>>> jumps_; // These are by device and by file.

    // These have an entry for each column of the result.
    std::vector<std::vector<CellCopier>> copiers_;
    std::vector<std::optional<double>> scales_;
    std::vector<bool> moved_;
};

} // namespace

Sheet join_devices(std::vector<DeviceSheet> devices, const Recipe& recipe, Layout& layout,
                   const Progress& progress) {
    return Joiner(devices, recipe, layout).run(progress);
}

} // namespace tacet
