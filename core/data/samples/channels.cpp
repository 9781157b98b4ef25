#include "data/samples/channels.h"

#include "data/infer/column_names.h"
#include "data/limits.h"
#include "data/read/cells.h"
#include "data/samples/scale.h"
#include "support/text.h"

#include <QString>

#include <cmath>
#include <set>

namespace tacet {

namespace {

int longest_still(const std::vector<double>& values) {
    int longest = 0;
    for (int index = 0, run = 0; index < std::ssize(values); ++index) {
        run = index > 0 && values[index] == values[index - 1] ? run + 1 : 1;
        longest = std::max(longest, run);
    }
    return longest;
}

// "acc_x" and "acc_y" give "acc magnitude".
std::string magnitude_name(const std::string& first, const std::string& second) {
    QString stem = QString::fromStdString(first);
    const QString other = QString::fromStdString(second);
    stem.truncate(std::ranges::mismatch(stem, other).in1 - stem.begin());
    while (!stem.isEmpty() && !stem.back().isLetterOrNumber()) {
        stem.chop(1);
    }
    return (stem.isEmpty() ? first : stem.toStdString()) + " magnitude";
}

} // namespace

MissingValues::MissingValues(const Recipe& recipe) {
    for (const std::string& text : recipe.missing) {
        numbers_.push_back(parse_number(text).value_or(Column::empty));
    }
}

Channel fit_channel(const Column& column, bool categorical, const TrainingRows& rows,
                    const MissingValues& missing, std::optional<int> decimals) {
    Channel channel{.name = column.name, .range = ChannelRange()};
    const auto values_of = [&](const std::vector<int>& some) {
        std::vector<double> values;
        values.reserve(some.size());
        for (const int row : some) {
            if (!missing(column.cells[row])) {
                values.push_back(column.cells[row]);
            }
        }
        return values;
    };
    if (!categorical) {
        const std::vector<double> values = values_of(rows.all);
        std::vector<std::vector<double>> classes(rows.of_class.size());
        std::ranges::transform(rows.of_class, classes.begin(), values_of);
        fit_scale(channel, values, std::move(classes), rows.windowed, decimals);
        channel.range->has_gaps = 10 * values.size() < 9 * rows.all.size();
        channel.range->longest_still = longest_still(values);
        return channel;
    }
    const auto gaps =
        std::ranges::count_if(rows.all, [&](int row) { return Column::is_empty(column.cells[row]); });
    channel.range->has_gaps = 10 * gaps > std::ssize(rows.all);
    std::set<std::uint64_t> cells;
    for (const int row : rows.all) {
        const double cell = column.cells[row];
        if ((std::isnan(cell) ? !Column::is_empty(cell) : !missing(cell)) &&
            cells.insert(std::bit_cast<std::uint64_t>(cell == 0 ? 0 : cell)).second) {
            channel.categories.push_back(column.text(cell));
        }
        if (cells.size() > limits::categories) {
            throw InputError("\"{}\" has more than {} categories, which is the limit.", column.name,
                             limits::categories);
        }
    }
    std::ranges::sort(channel.categories, natural_less);
    if (channel.categories.empty()) {
        fit_scale(channel, {}, {}, false);
    }
    return channel;
}

void fit_magnitude(DeviceInput& device, Axes& axes, const std::vector<const Column*>& columns,
                   const TrainingRows& rows, const MissingValues& missing) {
    const auto axis = [&](int index) -> Channel& { return device.channels[axes.channels[index]]; };
    const int decimals = std::max({axis(0).decimals, axis(1).decimals, axis(2).decimals});
    for (int index = 0; index < 3; ++index) {
        const Channel& channel = axis(index);
        const double reach = std::abs(static_cast<double>(channel.offset)) +
                             std::max(channel.range->below, channel.range->above);
        if (channel.origin != 0 ||
            (channel.decimals < decimals && reach * std::pow(10.0, decimals - channel.decimals) > 2e8)) {
            return;
        }
    }
    for (int index = 0; index < 3; ++index) {
        if (axis(index).decimals != decimals) {
            axis(index) = fit_channel(*columns[axes.channels[index]], false, rows, missing, decimals);
        }
    }
    Channel& magnitude = axes.magnitude.emplace(Channel{magnitude_name(axis(0).name, axis(1).name)});
    const auto values_of = [&](const std::vector<int>& some) {
        constexpr std::size_t enough = 16'384;
        std::vector<double> values;
        for (std::size_t place = 0; place < some.size(); place += 1 + some.size() / enough) {
            const auto cell = [&](int index) { return columns[axes.channels[index]]->cells[some[place]]; };
            if (!missing(cell(0)) && !missing(cell(1)) && !missing(cell(2))) {
                values.push_back(std::hypot(cell(0), cell(1), cell(2)));
            }
        }
        return values;
    };
    std::vector<std::vector<double>> classes(rows.of_class.size());
    std::ranges::transform(rows.of_class, classes.begin(), values_of);
    fit_scale(magnitude, values_of(rows.all), std::move(classes), rows.windowed, decimals);
}

// Pairs stay within a sensor, because another sensor may be asleep.
void pair_channels(DeviceInput& device) {
    for (const SensorInput& sensor : device.sensors()) {
        std::vector<int> varying;
        for (const int index : sensor.channels) {
            Channel& channel = device.channels[index];
            channel.partner.reset();
            if (channel.categories.empty() && !channel.constant) {
                varying.push_back(index);
            }
        }
        const std::size_t pairs = varying.size() > 2 ? varying.size() : varying.size() / 2;
        for (std::size_t place = 0; place < pairs; ++place) {
            device.channels[varying[place]].partner = varying[(place + 1) % varying.size()] - varying[place];
        }
    }
}

SampleReader::SampleReader(const Sheet& sheet, const InputSpec& input, const Recipe& recipe)
    : sheet_(sheet), missing_(recipe), front_end_(input), window_length_(input.window_length),
      feature_count_(input.feature_count()) {
    const ColumnFinder finder(sheet);
    for (const DeviceInput& device : input.devices) {
        std::vector<Source>& sources = devices_.emplace_back();
        for (const Channel& channel : device.channels) {
            const int column = finder.named(channel.name);
            if (column < 0 && !(sheet.sparse && channel.name.starts_with('f'))) {
                finder.refuse(channel.name, fmt::format("the device \"{}\"", device.name));
            }
            sources.push_back({&channel, column < 0 ? nullptr : &sheet.columns[column]});
        }
    }
}

std::int32_t SampleReader::reading(Source& source, int row) const {
    const double cell = source.column == nullptr ? 0 : source.column->cells[row];
    const std::vector<std::string>& categories = source.channel->categories;
    if (categories.empty() && !std::isnan(cell)) {
        return missing_(cell) ? missing_reading : source.channel->reading(cell);
    }
    const auto [entry, added] =
        source.categories.try_emplace(std::bit_cast<std::uint64_t>(cell), missing_reading);
    if (added) {
        const std::string text = source.column == nullptr ? "0" : source.column->text(cell);
        if (const auto found = std::ranges::find(categories, text); found != categories.end()) {
            entry->second = static_cast<std::int32_t>(found - categories.begin());
        } else if (source.first_unread < 0 && source.column != nullptr && !means_missing(text)) {
            source.first_unread = row;
        }
    }
    return entry->second;
}

const std::vector<std::int32_t>& SampleReader::readings(std::span<const int> rows) {
    readings_.clear();
    for (std::vector<Source>& sources : devices_) {
        std::size_t first = readings_.size();
        readings_.resize(first + rows.size() * sources.size());
        for (Source& source : sources) {
            for (std::size_t place = first++; const int row : rows) {
                readings_[place] = reading(source, row);
                place += sources.size();
            }
        }
    }
    return readings_;
}

void SampleReader::append_features(std::span<const int> rows, std::vector<std::int16_t>& features) {
    append_features(rows, 1, features);
}

void SampleReader::append_features(std::span<const int> rows, int stride,
                                   std::vector<std::int16_t>& features) {
    const std::size_t count = (1 + (rows.size() - window_length_) / stride) * feature_count_;
    features.resize(features.size() + count);
    front_end_.run(readings(rows), stride, std::span(features).last(count));
}

void SampleReader::warn(Warnings& warnings) const {
    for (const std::vector<Source>& sources : devices_) {
        for (const Source& source : sources) {
            if (const int row = source.first_unread; row >= 0) {
                warnings.add("{}: \"{}\" in \"{}\" is not {}, and counts as missing.", sheet_.where(row),
                             excerpt(source.column->text(source.column->cells[row])), source.channel->name,
                             source.channel->categories.empty() ? "a number"
                                                                : "a category of the training data");
            }
        }
    }
}

} // namespace tacet
