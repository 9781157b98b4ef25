#include "data/samples/new_data.h"

#include "data/catalogue/demos.h"
#include "data/infer/column_names.h"
#include "data/limits.h"
#include "data/read/known_columns.h"
#include "data/read/row_stream.h"
#include "data/read/times.h"
#include "data/recordings/assemble.h"
#include "data/recordings/clock.h"
#include "data/recordings/table.h"
#include "data/samples/channels.h"
#include "data/samples/model_rate.h"
#include "data/samples/range_check.h"
#include "data/samples/windows.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace tacet {
namespace {

// For each of the data's labels, the model's class or -1.
std::vector<int> match_classes(const Codes& labels, const std::vector<std::string>& classes) {
    std::unordered_map<std::string, int> exact;
    std::unordered_map<std::string, int> any_case;
    for (int label = 0; label < std::ssize(classes); ++label) {
        exact.emplace(classes[label], label);
        any_case.emplace(folded(classes[label]), label);
    }
    std::vector<int> matches;
    matches.reserve(labels.names.size());
    for (const std::string& name : labels.names) {
        const auto found = any_case.find(folded(name));
        matches.push_back(exact.contains(name) ? exact[name] : found == any_case.end() ? -1 : found->second);
    }
    return matches;
}

Sequence in_file_order(const Sheet& sheet) {
    Sequence sequence{std::vector<int>(sheet.rows())};
    std::iota(sequence.rows.begin(), sequence.rows.end(), 0);
    sequence.recordings.assign(sheet.rows() > 0 ? 1 : 0, 0);
    return sequence;
}

// Makes the samples of a model from the sheets that it is given.
struct SampleMaker {
    Recipe recipe;
    InputSpec input;
    std::vector<std::string> classes;
    SampleOptions options;
    RangeCheck range_check{input};
    std::int64_t sound_rows = std::numeric_limits<int>::max(); // since a channel was last suspect
    std::vector<int> class_of_row; // These are of the last sheet, and -1 without a class of the model.

    // The first `old_rows` positions were seen in an earlier call.
    Samples make(const Sheet& sheet, const Sequence& sequence, const Windows& windows, int old_rows,
                 const Progress& progress) {
        const int length = input.window_length;
        if (std::ssize(windows.starts) * input.feature_count() > limits::cells) {
            throw InputError("{} samples of {} features are past the limit.", windows.starts.size(),
                             input.feature_count());
        }
        Samples samples;
        Warnings warnings = sheet.warnings;
        Codes labels = read_codes(sheet, input.columns.label, recipe.label_names());
        samples.has_label_column = !labels.of_row.empty() && !input.columns.label.starts_with('@');
        const std::vector<int> matches = match_classes(labels, classes);
        for (std::size_t label = 0; label < matches.size() && samples.has_label_column; ++label) {
            if (matches[label] < 0) {
                warnings.add("The model does not know the class \"{}\".", excerpt(labels.names[label]));
            }
        }
        labels.of_row.resize(sheet.rows(), unlabelled);
        const WindowLabels labelled = label_windows(sequence.rows, labels, windows.starts, length);

        SampleReader reader(sheet, input, recipe);
        int checked = old_rows;
        const auto check_up_to = [&](int end) {
            for (; checked < end; ++checked) {
                sound_rows =
                    range_check.add_row(reader.row_readings(sequence.rows[checked])) ? sound_rows + 1 : 0;
            }
        };
        const int between_reports = 1 + 200'000 / input.reading_count();
        for (int window = 0; window < std::ssize(windows.starts); ++window) {
            const int start = windows.starts[window];
            if (window % between_reports == 0) {
                progress.report(static_cast<double>(start) / sheet.rows(), "Computing features");
            }
            check_up_to(start + length);
            const auto rows = std::span(sequence.rows).subspan(start, length);
            reader.append_features(rows, samples.features);
            if (options.see_readings) {
                options.see_readings(reader.readings(rows));
            }
            samples.labels.push_back(labelled.labels[window] < 0 ? -1 : matches[labelled.labels[window]]);
            samples.files.push_back(sheet.file_of(rows.back()));
            samples.lines.push_back(sheet.lines[rows.back()]);
            samples.restarts.push_back(std::ranges::binary_search(windows.breaks, window));
            samples.suspect.push_back(sound_rows < length);
        }
        check_up_to(static_cast<int>(sequence.rows.size()));
        for (const SheetFile& file : sheet.files) {
            samples.file_names.push_back(file.path);
        }
        reader.warn(warnings);
        class_of_row = std::move(labels.of_row);
        for (int& label : class_of_row) {
            label = label < 0 ? -1 : matches[label];
        }
        samples.warnings = warnings.list();
        return samples;
    }

    void report_ranges(Samples& samples, bool last) {
        RangeCheck::Findings findings = range_check.take_findings(last);
        samples.suspect_channels = std::move(findings.channels);
        samples.warnings.insert(samples.warnings.begin(), findings.warnings.begin(), findings.warnings.end());
    }
};

// The clock of new rows: the model's time column or else one that the training data did not have.
struct NewClock {
    int column = -1;
    double tick = 0; // It is in seconds, or 0 if that is unknown.
    bool is_models = false;

    NewClock(const Sheet& sheet, const InputSpec& input, const Recipe& recipe)
        : column(input.columns.time.empty() ? -1 : ColumnFinder(sheet).named(input.columns.time)),
          is_models(column >= 0) {
        for (int other = 0; column < 0 && other < std::ssize(sheet.columns); ++other) {
            const Column& times = sheet.columns[other];
            column = is_named_like_time(times) && std::ranges::count(input.columns.names, times.name) == 0
                         ? other
                         : -1;
        }
        tick = column < 0 ? 0 : tick_seconds(sheet.columns[column], recipe);
    }

    // Returns nothing if the steps show no rate, as those of rows that come when something happens.
    std::optional<RelativeRate> rate(const InputSpec& input, std::span<const double> steps) const {
        const Clock clock = measure_clock(steps, tick);
        return clock.kind == Clock::Kind::irregular || !(clock.step > 0)
                   ? std::nullopt
                   : std::optional(RelativeRate::of(input, clock.step, tick, is_models));
    }
};

constexpr std::size_t steps_to_tell_a_rate = 50;

// Passes the rows of one sheet through a Downsampler, and writes any averages over the readings.
class RowLowerer {
public:
    RowLowerer(Sheet& sheet, const SampleMaker& maker) : reader_(sheet, maker.input, maker.recipe) {
        const bool averages = maker.input.resampling && maker.input.resampling->method == "average";
        const ColumnFinder finder(sheet);
        for (const DeviceInput& device : maker.input.devices) {
            for (const Channel& channel : device.channels) {
                const int column = averages && channel.categories.empty() ? finder.named(channel.name) : -1;
                averaged_.emplace_back(&channel, column < 0 ? nullptr : &sheet.columns[column]);
            }
        }
    }

    bool takes(std::optional<Downsampler>& downsampler, int row) {
        if (!downsampler) {
            return true;
        }
        readings_ = reader_.row_readings(row);
        if (!downsampler->push(readings_)) {
            return false;
        }
        for (std::size_t index = 0; index < averaged_.size(); ++index) {
            if (const auto [channel, column] = averaged_[index];
                column != nullptr && readings_[index] != missing_reading) {
                column->cells[row] = channel->value_of(readings_[index]);
            }
        }
        return true;
    }

private:
    SampleReader reader_;
    std::vector<std::pair<const Channel*, Column*>>
        averaged_; // The column is null for a channel that is not.
    std::vector<std::int32_t> readings_;
};

// The rows that the firmware would read, and the rate of them all.
struct PickedRows {
    Sequence sequence;
    std::vector<int> places; // Each picked row has its position among all rows.
    RelativeRate rate;
};

PickedRows pick_rows(Sheet& sheet, const Sequence& all, const SampleMaker& maker, const std::string& path,
                     bool needs_rate) {
    const InputSpec& input = maker.input;
    const NewClock clock(sheet, input, maker.recipe);
    const std::vector<double> times =
        clock.column < 0 ? std::vector<double>() : read_times(sheet, sheet.columns[clock.column].name);
    const auto add_steps = [&](std::size_t recording, std::vector<double>& steps) {
        constexpr std::size_t enough_steps = 20'000;
        for (int at = all.recordings[recording] + 1;
             !times.empty() && at < all.end_of_recording(recording) && steps.size() < enough_steps; ++at) {
            steps.push_back(times[all.rows[at]] - times[all.rows[at - 1]]);
        }
    };
    std::vector<double> steps;
    for (std::size_t recording = 0; recording < all.recordings.size(); ++recording) {
        add_steps(recording, steps);
    }
    const bool resampled = sheet.layout && sheet.layout->row_seconds > 0;
    const double stated = resampled ? sheet.layout->row_seconds : maker.recipe.period.value_or(0);
    PickedRows picked{.rate = clock.rate(input, steps).value_or(RelativeRate::of(input, stated, 1, false))};
    const auto usual = needs_rate ? match_rate(input, picked.rate, path, sheet.warnings) : std::nullopt;
    RowLowerer lowerer(sheet, maker);
    for (std::size_t recording = 0; recording < all.recordings.size(); ++recording) {
        steps.clear();
        add_steps(recording, steps);
        const int first = all.recordings[recording];
        const auto own =
            needs_rate && steps.size() >= steps_to_tell_a_rate ? clock.rate(input, steps) : std::nullopt;
        std::optional<Downsampler> downsampler =
            own && own->differs_from(picked.rate)
                ? match_rate(input, *own, sheet.files[sheet.file_of(all.rows[first])].path, sheet.warnings)
                : usual;
        picked.sequence.recordings.push_back(static_cast<int>(picked.places.size()));
        for (int position = first; position < all.end_of_recording(recording); ++position) {
            if (lowerer.takes(downsampler, all.rows[position])) {
                picked.sequence.rows.push_back(all.rows[position]);
                picked.places.push_back(position);
            }
        }
    }
    picked.sequence.step = all.step * (needs_rate && picked.rate.is_faster() ? picked.rate.rows : 1);
    return picked;
}

LabelTrack track_labels(const Sequence& all, const PickedRows& picked, const Windows& windows,
                        const std::vector<double>& times, const SampleMaker& maker) {
    const InputSpec& input = maker.input;
    LabelTrack track(input, picked.rate.is_faster() ? picked.rate.row_seconds : input.row_seconds);
    const std::vector<int> breaks = find_run_starts(picked.sequence, times);
    auto next_break = breaks.begin();
    auto next_window = windows.starts.begin();
    for (int position = 0; position < std::ssize(all.rows); ++position) {
        if (next_break != breaks.end() && picked.places[*next_break] == position) {
            track.begin_stretch();
            ++next_break;
        }
        if (next_window != windows.starts.end() &&
            picked.places[*next_window + input.window_length - 1] == position) {
            track.add_answer();
            ++next_window;
        }
        track.add_rows(maker.class_of_row[all.rows[position]], 1);
    }
    return track;
}

// Names the columns of a stream with no header. A board may send nothing but its readings.
void name_stream_columns(Sheet& sheet, const InputSpec& input, const Recipe& recipe) {
    std::vector<std::string> names = input.columns.names;
    std::erase_if(names, [&](const std::string& name) {
        return std::ranges::none_of(input.devices, [&](const DeviceInput& device) {
            return std::ranges::count(device.channels, name, &Channel::name) > 0;
        });
    });
    if (names.size() == sheet.columns.size()) {
        sheet.name_columns(names);
        sheet.named = true;
    } else {
        adopt_names(sheet, input.columns, recipe);
    }
}

} // namespace

Samples read_samples(const DataSource& source, const InputSpec& input,
                     const std::vector<std::string>& classes, const Progress& progress,
                     const SampleOptions& options) {
    SampleMaker maker{Recipe::from_json(source.recipe), input, classes, options};
    if (!is_demo(source.path)) { // A folder of takes knows its own rate.
        const std::optional<double> period = effective_recipe({source.path}).period;
        maker.recipe.period = period ? period : maker.recipe.period;
    }
    const Progress reading = progress.part(0, 0.8);
    Sheet sheet = is_demo(source.path) ? resampled(demo_sheet(source.path, reading), maker.recipe, {})
                                       : read_recordings(source.path, maker.recipe, reading, &input.columns);
    const std::vector<double> times = read_times(sheet, input.columns.time);
    const Sequence all = input.has_clock()
                             ? arrange(sheet, {}, read_codes(sheet, input.columns.group).of_row, times,
                                       tick_seconds(sheet, input.columns.time, maker.recipe))
                             : in_file_order(sheet);
    const PickedRows picked =
        pick_rows(sheet, all, maker, source.path, options.remembers || input.window_length > 1);
    const Windows windows = cut_windows(picked.sequence, times, input.window_length, input.window_stride);
    Samples samples = maker.make(sheet, picked.sequence, windows, 0, progress.part(0.8, 1));
    if (samples.labels.empty()) {
        throw InputError("{} has no recording as long as the model's window of {} rows.", source.path,
                         input.window_length);
    }
    if (input.has_clock()) {
        samples.track = track_labels(all, picked, windows, times, maker);
    }
    maker.report_ranges(samples, true);
    return samples;
}

struct SampleCutter::State {
    SampleMaker maker;

    // This holds the rows that open windows need, and then those that wait for the rate to be known.
    Sheet sheet;
    int old_rows = 0;

    bool rate_is_settled = !maker.options.remembers && maker.input.window_length == 1;
    std::optional<Downsampler> downsampler;
    std::vector<double> steps;        // These are the first steps of the clock.
    double last_time = Column::empty; // It is that of the last row that went into `steps`.

    PauseFinder pauses{maker.input.columns.time_step.value_or(0)};
    double time = Column::empty; // It is that of the last row that had one.
    std::string group;
    std::int64_t run = 0; // This many rows were picked since the last break.

    // The stand-in for a date such as 3/5/2024 is negated, but within a day its steps are right.
    static double time_in(double cell) { return open_date(cell) ? -cell : cell; }

    // Whether a row begins a recording or follows a pause.
    bool breaks_at(int row, const Column* groups, const Column* times) {
        bool broken = false;
        if (groups != nullptr) {
            const std::string name = groups->text(groups->cells[row]);
            broken = std::exchange(group, name) != name;
        }
        if (times != nullptr) {
            const double now = std::isnan(times->cells[row]) ? time : time_in(times->cells[row]);
            const double elapsed = now - std::exchange(time, now);
            broken = pauses.is_pause(elapsed) || elapsed < 0 || broken;
        }
        return broken;
    }

    // Returns false while the rows seem too fast, and are too few to tell by how much.
    bool settle_rate(int first_new_row, bool last) {
        const InputSpec& input = maker.input;
        const NewClock clock(sheet, input, maker.recipe);
        for (int row = first_new_row; clock.column >= 0 && row < sheet.rows(); ++row) {
            if (const double cell = sheet.columns[clock.column].cells[row]; !std::isnan(cell)) {
                if (const double step = time_in(cell) - std::exchange(last_time, time_in(cell)); step >= 0) {
                    steps.push_back(step);
                }
            }
        }
        // A clock that stamps rows in bursts shows its rate only after several of them.
        constexpr std::size_t most_steps = 1000;
        const double span = std::reduce(steps.begin(), steps.end());
        const double mean = span / std::max(1.0, static_cast<double>(steps.size()));
        const bool seems_faster =
            !steps.empty() &&
            (span == 0 || RelativeRate::of(input, mean, clock.tick, clock.is_models).is_faster());
        const bool even = span > 0 && std::ranges::all_of(steps, [&](double step) {
                              return std::abs(step - mean) < mean / 2;
                          });
        if (clock.column >= 0 && !last && steps.size() < (even ? steps_to_tell_a_rate : most_steps)) {
            // A first row that passed before its rate is known would shift every row that is picked later.
            return steps.empty() ? input.window_length == 1 : !seems_faster;
        }
        // Rows with no clock are at the model's rate, unless they are said not to be.
        const bool lowered = input.columns.layout && input.columns.layout->contains("rate");
        const double stated =
            maker.options.row_seconds.value_or(lowered ? 0 : maker.recipe.period.value_or(0));
        const RelativeRate rate =
            clock.rate(input, steps).value_or(RelativeRate::of(input, stated, 1, false));
        downsampler = match_rate(input, rate, sheet.files[0].path, sheet.warnings);
        rate_is_settled = true;
        steps = {};
        return true;
    }

    Samples cut(bool last) {
        const InputSpec& input = maker.input;
        const ColumnFinder finder(sheet);
        const auto column = [&](const std::string& name) {
            const int found = name.empty() || !input.has_clock() ? -1 : finder.named(name);
            return found < 0 ? nullptr : &sheet.columns[found];
        };
        const Column* groups = column(input.columns.group);
        const Column* times = column(input.columns.time);
        Sequence sequence{std::vector<int>(old_rows), {0}};
        std::iota(sequence.rows.begin(), sequence.rows.end(), 0);
        Windows windows;
        RowLowerer lowerer(sheet, maker);
        for (int row = old_rows; row < sheet.rows(); ++row) {
            if (breaks_at(row, groups, times)) {
                run = 0;
            }
            if (downsampler && run == 0) {
                downsampler->restart();
            }
            if (lowerer.takes(downsampler, row)) {
                windows.add_row(static_cast<int>(sequence.rows.size()), ++run, input.window_length,
                                input.window_stride);
                sequence.rows.push_back(row);
            }
        }
        Samples samples = maker.make(sheet, sequence, windows, old_rows, {});
        maker.report_ranges(samples, last);
        old_rows = std::min(static_cast<int>(sequence.rows.size()), input.window_length - 1);
        sheet = select_rows(sheet, std::span(sequence.rows).last(old_rows));
        return samples;
    }
};

SampleCutter::SampleCutter(const QJsonObject& recipe, const InputSpec& input,
                           const std::vector<std::string>& classes, const SampleOptions& options)
    : state_(new State{{Recipe::from_json(recipe), input, classes, options}}) {}

SampleCutter::~SampleCutter() = default;

void SampleCutter::check_columns(const Sheet& rows) const {
    const SampleMaker& maker = state_->maker;
    Sheet named = rows;
    if (!named.named) {
        name_stream_columns(named, maker.input, maker.recipe);
    }
    const SampleReader reader(named, maker.input, maker.recipe);
}

Samples SampleCutter::add(const Sheet& rows, bool last) {
    State& state = *state_;
    Sheet named = rows;
    if (!named.named && !named.columns.empty()) {
        name_stream_columns(named, state.maker.input, state.maker.recipe);
    }
    const auto shared = std::min(named.columns.size(), state.sheet.columns.size());
    if (!std::ranges::equal(std::span(named.columns).first(shared),
                            std::span(state.sheet.columns).first(shared), {}, &Column::name,
                            &Column::name)) { // The stream has begun another table.
        state.sheet = {};
        state.run = state.old_rows = 0;
    }
    const int first_new_row = state.sheet.rows();
    append_rows(state.sheet, named);
    if (state.sheet.columns.empty() || (!state.rate_is_settled && !state.settle_rate(first_new_row, last))) {
        return {.warnings = std::exchange(state.sheet.warnings, {}).list()};
    }
    return state.cut(last);
}

SampleStream::SampleStream(const QJsonObject& recipe, const InputSpec& input,
                           const std::vector<std::string>& classes, bool skip_bad_lines,
                           const SampleOptions& options)
    : cutter_(recipe, input, classes, options) {
    StreamOptions expected{input.columns, {}, skip_bad_lines};
    for (const DeviceInput& device : input.devices) {
        for (const Channel& channel : device.channels) {
            expected.channels.push_back(channel.name);
        }
    }
    rows_ = std::make_unique<RowStream>(skip_bad_lines ? "the serial port" : "standard input",
                                        Recipe::from_json(recipe).format, expected);
    rows_->check_table = [this](const Sheet& rows) { cutter_.check_columns(rows); };
}

SampleStream::~SampleStream() = default;

Samples SampleStream::feed(std::string_view bytes) {
    return cutter_.add(rows_->feed(bytes));
}

Samples SampleStream::finish() {
    return cutter_.add(rows_->finish(), true);
}

std::int64_t SampleStream::bad_lines() const {
    return rows_->bad_lines();
}

} // namespace tacet
