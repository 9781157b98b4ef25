#include "data/samples/dataset.h"

#include "data/limits.h"
#include "data/samples/channels.h"
#include "data/samples/feature_choice.h"
#include "data/samples/test_split.h"
#include "support/random.h"
#include "support/text.h"

#include <numeric>

namespace tacet {
namespace {

constexpr int most_held_out = 12; // This many groups are listed.

std::span<const int> rows_of(const Table& table, int sample) {
    return std::span(table.sequence.rows).subspan(table.samples.starts[sample], table.samples.window_length);
}

TrainingRows training_rows(const Table& table, const std::vector<int>& train) {
    constexpr std::size_t enough = 2048; // rows of one class
    const SampleIndex& index = table.samples;
    TrainingRows rows{.of_class = std::vector<std::vector<int>>(index.classes),
                      .windowed = index.window_length > 1};
    std::vector<std::size_t> seen(index.classes);
    Random random(1);
    int position = 0;
    for (const int sample : train) {
        std::vector<int>& some = rows.of_class[index.labels[sample]];
        for (position = std::max(position, index.starts[sample]);
             position < index.starts[sample] + index.window_length; ++position) {
            const int row = rows.all.emplace_back(table.sequence.rows[position]);
            // This is reservoir sampling.
            if (++seen[index.labels[sample]] <= enough) {
                some.push_back(row);
            } else if (const std::size_t place = random.below(seen[index.labels[sample]]); place < enough) {
                some[place] = row;
            }
        }
    }
    return rows;
}

void give_units(DeviceInput& device, const std::vector<int>& columns, const std::vector<std::string>& units) {
    for (std::size_t channel = 0; channel < columns.size(); ++channel) {
        if (const std::string& unit = units[columns[channel]]; !unit.empty()) {
            device.channels[channel].unit = unit;
        }
    }
    for (Axes& axes : device.axes ? std::span(*device.axes) : std::span<Axes>()) {
        if (axes.magnitude) {
            axes.magnitude->unit = device.channels[axes.channels[0]].unit;
        }
    }
}

InputSpec fit_input(const Table& table, const std::vector<int>& train, const Progress& progress) {
    const SampleIndex& index = table.samples;
    const TrainingRows rows = training_rows(table, train);
    const Roles& roles = table.roles;
    InputSpec input{{},
                    index.window_length,
                    index.window_stride,
                    table.recipe.statistics(),
                    table.row_seconds,
                    {{}, roles.label, roles.group, roles.time, table.sequence.step}};
    if (const auto& layout = table.sheet->layout; layout && !layout->steps.empty()) {
        input.columns.layout = Recipe{.layout = layout->settings}.to_json();
        if (layout->row_seconds > 0) {
            input.resampling = {table.recipe.averages() ? "average" : "pick",
                                layout->own.row_seconds > 0 ? layout->own.row_seconds : layout->row_seconds};
        }
    }
    for (const Column& column : table.sheet->columns) {
        input.columns.names.push_back(column.name);
    }
    const MissingValues missing(table.recipe);
    double fitted = 0;
    for (std::size_t number = 0; number < roles.devices.size(); ++number) {
        DeviceInput& device = input.devices.emplace_back(DeviceInput{roles.devices[number].name});
        std::vector<const Column*> columns;
        for (const int column : roles.devices[number].columns) {
            progress.report(fitted++ / static_cast<double>(input.columns.names.size()), "Scaling");
            columns.push_back(&table.sheet->columns[column]);
            device.channels.push_back(fit_channel(*columns.back(), roles.categorical[column], rows, missing));
        }
        const DeviceSensors& found = table.sensors[number];
        device.parts = found.sensors.empty() ? std::nullopt : std::optional(found.sensors);
        for (const std::vector<int>& channels : found.axes) {
            // Only readings that count from zero can be turned.
            if (std::ranges::all_of(channels,
                                    [&](int channel) { return device.channels[channel].origin == 0; })) {
                Axes& axes =
                    (device.axes ? *device.axes : device.axes.emplace()).emplace_back(Axes{channels});
                if (table.recipe.magnitude == "yes" || chooses_magnitudes(table.recipe)) {
                    fit_magnitude(device, axes, columns, rows, missing);
                }
            }
        }
        give_units(device, roles.devices[number].columns, table.units);
        if (rows.windowed) {
            pair_channels(device);
        }
    }
    input.check();
    return input;
}

// For a data set made by hand: every sample is a row of its own.
SampleIndex index_of(const Dataset& data) {
    SampleIndex index{.classes = static_cast<int>(data.classes.size()),
                      .positions = static_cast<int>(data.labels.size()),
                      .labels = data.labels,
                      .groups = data.groups};
    index.groups.resize(data.labels.size());
    index.starts.resize(data.labels.size());
    std::iota(index.starts.begin(), index.starts.end(), 0);
    index.families.resize(index.groups.empty() ? 0 : std::ranges::max(index.groups) + 1);
    std::iota(index.families.begin(), index.families.end(), 0);
    return index;
}

} // namespace

std::string DataSummary::held_out() const {
    std::vector<std::string> names = test_groups.value_or(std::vector<std::string>());
    std::ranges::transform(names, names.begin(), excerpt);
    return names.empty() ? split_description
                         : fmt::format("{} ({})", split_description, listed(names, most_held_out));
}

std::string DataSummary::held_out_by_number() const {
    std::vector<std::string> numbers;
    for (const int number : test_group_numbers.value_or(std::vector<int>())) {
        numbers.push_back(std::to_string(number));
    }
    return numbers.empty() ? split_description
                           : fmt::format("{} (number{} {})", split_description, numbers.size() > 1 ? "s" : "",
                                         listed(numbers, most_held_out));
}

std::vector<LabelRun> Dataset::standing(int sample) const {
    const auto& [runs, firsts] = standing_rows;
    if (firsts.empty()) {
        return {{labels[sample], input.window_stride}};
    }
    return {runs.begin() + firsts[sample], runs.begin() + firsts[sample + 1]};
}

std::vector<LabelRun> Dataset::leading(int sample) const {
    const auto& [runs, firsts] = leading_rows;
    const auto found = std::ranges::lower_bound(breaks, sample);
    if (firsts.empty() || found == breaks.end() || *found != sample) {
        return {};
    }
    return {runs.begin() + firsts[found - breaks.begin()], runs.begin() + firsts[found - breaks.begin() + 1]};
}

std::span<const std::int16_t> Dataset::features_of(int sample) const {
    const std::size_t width = features.size() / labels.size();
    return std::span(features).subspan(sample * width, width);
}

Example Dataset::example(int sample) const {
    if (table) {
        return {SampleReader(*table->sheet, input, table->recipe).readings(rows_of(*table, sample)),
                labels[sample]};
    }
    // By hand, with unscaled channels: the features are the readings.
    return {{features_of(sample).begin(), features_of(sample).end()}, labels[sample]};
}

std::vector<Stretch> Dataset::stretches(std::span<const int> samples) const {
    const auto follows = [&](int sample) {
        return sample > 0 && sample < std::ssize(labels) && !std::ranges::binary_search(breaks, sample) &&
               (groups.empty() || groups[sample] == groups[sample - 1]);
    };
    std::vector<Stretch> found;
    for (std::size_t place = 0; place < samples.size();) {
        int first = samples[place];
        while (follows(first) && labels[first - 1] == unlabelled) {
            --first;
        }
        first = follows(first) ? samples[place] : first;
        int end = samples[place++] + 1;
        for (; follows(end); ++end) {
            if (place < samples.size() && samples[place] == end) {
                ++place;
            } else if (labels[end] != unlabelled) {
                end = samples[place - 1] + 1;
                break;
            }
        }
        found.push_back({first, end - first});
    }
    return found;
}

std::vector<std::int16_t> Dataset::features_earlier(std::span<const int> samples, int rows) const {
    std::vector<std::int16_t> earlier;
    std::optional<SampleReader> reader;
    if (table) {
        reader.emplace(*table->sheet, input, table->recipe);
    }
    for (const int sample : samples) {
        const auto next_break = std::ranges::upper_bound(breaks, sample);
        const int first = next_break == breaks.begin() ? 0 : *std::prev(next_break);
        if (reader) {
            const std::vector<int>& starts = table->samples.starts;
            reader->append_features(
                std::span(table->sequence.rows)
                    .subspan(std::max(starts[first], starts[sample] - rows), input.window_length),
                earlier);
        } else {
            std::ranges::copy(features_of(std::max(first, sample - rows)), std::back_inserter(earlier));
        }
    }
    return earlier;
}

Dataset make_dataset(const std::shared_ptr<const Table>& table, int seed, const Progress& progress,
                     std::optional<Fold> fold) {
    progress.report(0, "Splitting");
    const SplitKind kind = fold ? SplitKind::group : table->split;
    Dataset data{.split = kind,
                 .classes = table->classes,
                 .group_names = name_groups(*table),
                 .clocked = table->has_clock() && kind != SplitKind::random,
                 .labels = table->samples.labels,
                 .groups = table->samples.groups,
                 .ages = table->samples.ages,
                 .breaks = table->samples.breaks,
                 .table = table};
    Holdout split = split_table(*table, seed, data.summary, fold);
    data.train = std::move(split.kept);
    data.test = std::move(split.held);
    find_standing_rows(data);
    data.input = fit_input(*table, data.train, progress.part(0, 0.3));
    data.own_row_seconds =
        data.input.resampling ? data.input.resampling->own_row_seconds : table->row_seconds;
    if (table->recipe.chooses_features()) {
        choose_features(data, seed, progress.part(0.3, 0.5));
        data.input.check();
    }
    if (data.input.window_length > 1) {
        data.summary.features = feature_set_names(data.input.statistics);
    }

    const std::int64_t samples = std::ssize(data.labels);
    const int readings = data.input.reading_count();
    if (samples * data.input.feature_count() > limits::cells || samples * readings > 20 * limits::cells) {
        throw InputError(
            "{} samples of {} readings and {} features are past the limit. Give a longer --stride.", samples,
            readings, data.input.feature_count());
    }
    data.features.reserve(samples * data.input.feature_count());
    SampleReader reader(*table->sheet, data.input, table->recipe);
    // Windows that follow one another with no rows between them are computed together.
    const std::vector<int>& starts = table->samples.starts;
    const int length = data.input.window_length;
    const int stride = data.input.window_stride;
    const int most = stride > length ? 1 : 1 + 100'000 / readings;
    for (int sample = 0, count = 0; sample < samples; sample += count) {
        progress.report(0.5 + 0.5 * sample / static_cast<double>(samples), "Computing features");
        count = 1;
        while (count < most && sample + count < samples &&
               starts[sample + count] == starts[sample] + count * stride) {
            ++count;
        }
        reader.append_features(
            std::span(table->sequence.rows).subspan(starts[sample], (count - 1) * stride + length), stride,
            data.features);
    }
    return data;
}

Holdout hold_out(const Dataset& data, double share, int seed) {
    const SampleIndex by_hand = data.table ? SampleIndex() : index_of(data);
    const SampleIndex& index = data.table ? data.table->samples : by_hand;
    std::vector<SplitKind> kinds{SplitKind::random};
    if (data.split == SplitKind::time || data.split == SplitKind::group) {
        kinds.insert(kinds.begin(), SplitKind::time);
    }
    if (data.split == SplitKind::group && groups_can_test(index, count_group_samples(index, data.train))) {
        kinds.insert(kinds.begin(), SplitKind::group);
    }
    for (const SplitKind kind : kinds) {
        if (Split split = split_samples(index, data.train, kind, share, seed);
            !split.held.empty() && share > 0) {
            return {std::move(split.kept), std::move(split.held)};
        }
    }
    return {data.train, {}};
}

} // namespace tacet
