#include "firmware/export/sensor_code.h"

#include "data/samples/input_spec.h"
#include "energy/sensors.h"
#include "firmware/export/gating_readme.h"
#include "firmware/export/package.h"
#include "support/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>

namespace tacet::firmware {
namespace {

enum class ImuPart { accelerometer, gyroscope };

const char* part_name(ImuPart part) {
    return part == ImuPart::accelerometer ? "accelerometer" : "gyroscope";
}

struct MotionUnit {
    ImuPart part = ImuPart::accelerometer;
    double size = 1; // In g, or in degrees a second.
};

// It takes the usual spellings, after an optional factor, as in "0.061 mg".
std::optional<MotionUnit> motion_unit(const std::string& text) {
    static const QRegularExpression factor(R"(^\d*\.?\d+(e[-+]?\d+)?)");
    static const QRegularExpression ignored(R"([\s^*])");
    static const std::array<std::pair<const char*, MotionUnit>, 6> units{{
        {"gs?", {ImuPart::accelerometer, 1}},
        {"mg|milli-?g", {ImuPart::accelerometer, 1e-3}},
        {"m/s(ec)?(2|/s)|m[.·]?s[-−]2|mps2", {ImuPart::accelerometer, 1 / 9.80665}},
        {"dps|(°|deg|degrees?)/s(ec)?", {ImuPart::gyroscope, 1}},
        {"mdps|m(°|deg)/s", {ImuPart::gyroscope, 1e-3}},
        {"rad(ians?|s)?/s(ec)?", {ImuPart::gyroscope, 180 / std::numbers::pi}},
    }};
    const QString plain =
        QString::fromStdString(text).normalized(QString::NormalizationForm_KC).toLower().remove(ignored);
    const QString number = factor.match(plain).captured();
    const double times = number.isEmpty() ? 1 : number.toDouble();
    for (const auto& [pattern, unit] : units) {
        if (times > 0 && plain.mid(number.size())
                             .contains(QRegularExpression(
                                 QRegularExpression::anchoredPattern(QString::fromUtf8(pattern))))) {
            return MotionUnit{unit.part, times * unit.size};
        }
    }
    return std::nullopt;
}

std::map<ImuPart, double> stated_units(const std::string& list) {
    std::map<ImuPart, double> sizes;
    for (const QString& text : QString::fromStdString(list).trimmed().split(',', Qt::SkipEmptyParts)) {
        const std::optional<MotionUnit> unit = motion_unit(text.toStdString());
        if (!unit || !sizes.emplace(unit->part, unit->size).second) {
            throw InputError("\"{}\" does not give the units. Give one of g, mg and m/s2, and one of deg/s, "
                             "mdps and rad/s.",
                             list);
        }
    }
    return sizes;
}

// The unit tells, or else the names. Bare axes are taken for an accelerometer's.
std::optional<ImuPart> part_of(const DeviceInput& device, const SensorInput& sensor, const Axes& axes) {
    if (const auto unit = motion_unit(device.channels[axes.channels.front()].unit.value_or(""))) {
        return unit->part;
    }
    DeviceInput alone{sensor.name};
    for (const int channel : axes.channels) {
        alone.channels.push_back(device.channels[channel]);
    }
    const energy::Quantity quantity = energy::sensors_of(alone, {}).sensors.front().quantities.front();
    if (quantity == energy::Quantity::rotation) {
        return ImuPart::gyroscope;
    }
    return quantity == energy::Quantity::acceleration || quantity == energy::Quantity::axes
               ? std::optional(ImuPart::accelerometer)
               : std::nullopt;
}

// Gravity shows an accelerometer's unit. A gyroscope in use turns by tens of degrees a second, which are few
// radians, and measures no more than 2,000.
std::string guess_unit(const DeviceInput& device, const Axes& axes, ImuPart part) {
    double squares = 0;
    double reach = 0;
    for (const int index : axes.channels) {
        const Channel& channel = device.channels[index];
        const ChannelRange range = channel.range.value_or(ChannelRange());
        squares += std::pow(channel.value_of(channel.offset), 2);
        reach = std::max(reach, channel.value_of(std::max(range.below, range.above)));
    }
    if (part == ImuPart::gyroscope) {
        return reach > 0 && reach <= 20 ? "rad/s" : reach >= 40 && reach <= 2000 ? "deg/s" : "";
    }
    const double usual =
        axes.magnitude ? axes.magnitude->value_of(axes.magnitude->offset) : std::sqrt(squares);
    for (const char* name : {"g", "m/s2", "mg"}) {
        if (const double gravity = usual * motion_unit(name).value().size; gravity > 0.6 && gravity < 1.6) {
            return name;
        }
    }
    return "";
}

double unit_size(Package& package, const DeviceInput& device, const Axes& axes, ImuPart part) {
    const std::map<ImuPart, double> stated = stated_units(package.settings().units);
    if (stated.contains(part)) {
        return stated.at(part);
    }
    const Channel& first = device.channels[axes.channels.front()];
    const std::string name = first.unit ? *first.unit : guess_unit(device, axes, part);
    const std::optional<MotionUnit> unit = motion_unit(name);
    if (!unit) {
        throw InputError("The unit of \"{}\" is not known, so a board's readings cannot be converted to it. "
                         "Give it with --units, as in \"g,deg/s\".",
                         first.name);
    }
    if (!first.unit) {
        package.warn(fmt::format("The {}'s columns are taken to be in {}. If they are not, give --units.",
                                 part_name(part), name));
    }
    return unit->size;
}

// The statement that sets one reading, with the factor as a whole number and 32 bits of fraction.
std::string conversion(const Channel& channel, int index, int axis, double readings_a_count) {
    if (channel.origin != 0 || readings_a_count >= 65535) {
        throw InputError(
            "The readings of \"{}\" are too fine or too far from 0 for a board's sensor. Check --units.",
            channel.name);
    }
    const auto fixed = static_cast<std::uint64_t>(std::llround(std::ldexp(readings_a_count, 32)));
    return fmt::format("        readings[{}] = reading_of(counts[{}], {}U, {}UL); /* {} */\n", index, axis,
                       fixed >> 32U, fixed & 0xFFFFFFFFU, c::comment(channel.name));
}

} // namespace

SensorCode sensor_code(Package& package, const Board& board, const DeviceInput& device, double hertz,
                       c::Fields fields) {
    SensorCode code{.readings_a_g = std::vector<double>(device.channels.size())};
    const std::vector<SensorInput> sensors = device.sensors();
    std::vector<std::string> unread(device.channels.size());
    std::ranges::transform(device.channels, unread.begin(), &Channel::name);
    std::map<ImuPart, std::uint32_t> masks;
    for (const Axes& axes : device.axes.value_or(std::vector<Axes>())) {
        const auto sensor = std::ranges::find_if(sensors, [&](const SensorInput& each) {
            return std::ranges::count(each.channels, axes.channels.front()) > 0;
        });
        const std::optional<ImuPart> part = part_of(device, *sensor, axes);
        if (!part || !masks.emplace(*part, sensor_bit(sensor - sensors.begin())).second) {
            continue;
        }
        const bool turns = part == ImuPart::gyroscope;
        const double size = unit_size(package, device, axes, *part);
        std::string lines;
        for (int axis = 0; const int index : axes.channels) {
            const Channel& channel = device.channels[index];
            const double readings = std::pow(10.0, channel.decimals) / size;
            lines += conversion(channel, index, axis++,
                                readings / (turns ? board.counts_a_degree_a_second : board.counts_a_g));
            code.readings_a_g[index] = turns ? 0 : readings;
            std::erase(unread, channel.name);
        }
        fields["reads"] +=
            package.fill("sketches/imu_read.ino", {{"part", part_name(*part)}, {"lines", lines}});
    }
    if (masks.empty()) {
        throw InputError("The {} has an accelerometer and a gyroscope, and no three columns of \"{}\" are "
                         "known to be the axes of either. "
                         "Train with --axes, or choose the board \"generic\".",
                         board.title, device.name);
    }
    if (!unread.empty()) {
        package.warn(fmt::format("The {} does not measure {}. Add that to read_sensors() in the sketch, or "
                                 "the device will report a faulty sensor.",
                                 board.title, listed(unread, 4)));
    }
    fields["hertz"] = fmt::format("{:.6g}", hertz);
    fields["accelerometer_sensors"] = c::hexadecimal(masks[ImuPart::accelerometer]);
    fields["gyroscope_sensors"] = c::hexadecimal(masks[ImuPart::gyroscope]);
    fields["library_read"] = package.fill("sketches/library_read.ino", {});
    fields["driver"] = package.fill("sketches/" + board.name + ".ino", fields);
    code.text = package.fill("sketches/imu.ino", fields);
    return code;
}

} // namespace tacet::firmware
