#include "data/infer/motion_sensors.h"

#include "data/infer/column_names.h"
#include "data/read/cells.h"
#include "support/error.h"
#include "support/text.h"

#include <QRegularExpression>
#include <QStringList>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>

namespace tacet {
namespace {

constexpr std::size_t most_sensor_columns = 512; // More columns hold features, not the readings of sensors.

// The name of a column or a device, taken apart.
struct MotionName {
    std::string kind; // It is "accelerometer", "gyroscope", "magnetometer" or empty.
    QStringList rest; // These are the words for neither the kind nor the axis, in lower case.
    int axis = -1;    // x, y, z and w are 0 to 3.
};

std::string kind_of_word(const QString& word) {
    static const QRegularExpression kinds(
        "^(?:(a|ac|acc|accl|acce|accel|accelerometer|acceleration)|"
        "(g|gyr|gyro|gyroscope)|(m|mag|magn|magnet|magnetometer|compass))$");
    constexpr std::array names{"", "accelerometer", "gyroscope", "magnetometer"};
    return names[std::max(0, kinds.match(word).lastCapturedIndex())];
}

MotionName read_motion_name(const std::string& name) {
    static const QRegularExpression unit(R"([(\[][^()\[\]]{2,}[)\]]\s*$|[(\[][gG][)\]]\s*$)");
    static const QRegularExpression word(R"(\p{Lu}+(?!\p{Ll})|\p{L}\p{Ll}*|\d+)");
    static const QRegularExpression turning("angular.?(velocity|rate|speed)|rotation.?rate",
                                            QRegularExpression::CaseInsensitiveOption);
    QStringList words;
    for (auto found = word.globalMatch(QString::fromStdString(name).remove(unit).replace(turning, " gyro "));
         found.hasNext();) {
        const QString text = found.next().captured().toLower();
        // Examples are "ax", "gyroz" and "xacc". "gy" is an axis unless another follows, as in "GyX".
        if (text == "gy" && found.hasNext() && QStringLiteral("XYZ").contains(found.peekNext().captured())) {
            words << "gyro";
        } else if (QStringLiteral("xyz").contains(text.back()) && !kind_of_word(text.chopped(1)).empty()) {
            words << text.chopped(1) << text.right(1);
        } else if (QStringLiteral("xyz").contains(text.front()) && !kind_of_word(text.mid(1)).empty()) {
            words << text.left(1) << text.mid(1);
        } else {
            words << text;
        }
    }
    MotionName parsed;
    const auto is_axis = [](const QString& text) {
        return text.size() == 1 && QStringLiteral("xyzw").contains(text);
    };
    const auto axis = std::ranges::find_if(words, is_axis);
    // A single letter may be a unit or a side, so it is a kind only before the axis or at the end of a name
    // with none.
    auto kind = std::ranges::find_if(
        words, [](const QString& text) { return text.size() > 1 && !kind_of_word(text).empty(); });
    if (kind == words.end() && axis != words.begin() && (axis != words.end() || words.size() == 1)) {
        kind = std::prev(axis);
    }
    parsed.kind = kind == words.end() ? "" : kind_of_word(*kind);
    for (auto text = words.begin(); text != words.end(); ++text) {
        if (text == axis) {
            parsed.axis = static_cast<int>(QStringLiteral("xyzw").indexOf(*text));
        } else if (parsed.kind.empty() || kind_of_word(*text) != parsed.kind) {
            parsed.rest << *text;
        }
    }
    parsed.rest.removeDuplicates(); // Joining may put a device's name before a column that has it already.
    return parsed;
}

// Sensors whose names tell their kinds. There are none unless there are two kinds.
std::vector<SensorInput> sensors_by_kind(const Sheet& sheet, const std::vector<int>& columns) {
    std::vector<SensorInput> sensors;
    SensorInput other{"other"};
    for (int channel = 0; channel < std::ssize(columns); ++channel) {
        const std::string kind = read_motion_name(sheet.columns[columns[channel]].name).kind;
        const auto known = std::ranges::find(sensors, kind, &SensorInput::name);
        (kind.empty()             ? other
         : known != sensors.end() ? *known
                                  : sensors.emplace_back(SensorInput{kind}))
            .channels.push_back(channel);
    }
    if (sensors.size() < 2) {
        return {};
    }
    if (!other.channels.empty()) {
        sensors.push_back(std::move(other));
    }
    return sensors;
}

// Puts all columns on one device, and returns what were its devices, or their sensors.
std::vector<SensorInput> make_board(const Sheet& sheet, Roles& roles) {
    DeviceRoles board{lone_device_name};
    std::vector<SensorInput> sensors;
    for (const DeviceRoles& device : roles.devices) {
        std::vector<SensorInput> own = sensors_by_kind(sheet, device.columns);
        for (SensorInput& sensor : own) {
            sensor.name = roles.devices.size() == 1 ? sensor.name : device.name + " " + sensor.name;
        }
        if (own.empty()) {
            // The "a" of "ax" says too little.
            const std::string kind = read_motion_name(sheet.columns[device.columns[0]].name).kind;
            const bool spell =
                device.name.size() == 1 && !kind.empty() && kind.starts_with(folded(device.name));
            own.push_back({spell ? kind : device.name, std::vector<int>(device.columns.size())});
            std::iota(own[0].channels.begin(), own[0].channels.end(), 0);
        }
        for (SensorInput& sensor : own) {
            for (int& channel : sensor.channels) {
                channel += static_cast<int>(board.columns.size());
            }
            sensors.push_back(std::move(sensor));
        }
        board.columns.insert(board.columns.end(), device.columns.begin(), device.columns.end());
    }
    roles.devices = {std::move(board)};
    sensors.resize(sensors.size() > 1 ? sensors.size() : 0);
    return sensors;
}

// Sets of three columns whose names differ only in x, y and z, or for a known kind in a last number.
// They are given as places in `names`.
std::vector<std::vector<int>> guess_axes(const std::vector<std::string>& names, bool windowed) {
    // These are no vectors, or no longer turn as vectors do.
    static const QRegularExpression other(
        "^(mean|std|sd|dev|deviation|var|variance|min|max|rms|mad|iqr|energy|entropy|peak|"
        "range|abs|skewness|kurtosis|fft|orientation|euler|angle|quat|quaternion|"
        "pos|position|gps|joystick|touch|color|colour)$");
    std::map<std::pair<std::string, QStringList>, std::multimap<int, int>> stems;
    for (int column = 0; column < std::ssize(names); ++column) {
        MotionName name = read_motion_name(names[column]);
        if (name.axis < 0 && !name.kind.empty() && !name.rest.empty() && name.rest.back().size() == 1 &&
            name.rest.back()[0].isDigit() && windowed) {
            name.axis = name.rest.takeLast().toInt();
        }
        if (name.axis >= 0 && (windowed || !name.kind.empty()) && name.rest.filter(other).empty()) {
            stems[{name.kind, name.rest}].emplace(name.axis, column);
        }
    }
    std::vector<std::vector<int>> found;
    for (const auto& [stem, axes] : stems) {
        const int first = axes.begin()->first;
        if (axes.size() == 3 && first <= 1 && axes.contains(first + 1) && axes.contains(first + 2)) {
            found.push_back(
                {axes.find(first)->second, axes.find(first + 1)->second, axes.find(first + 2)->second});
        }
    }
    std::ranges::sort(found);
    return found;
}

std::vector<std::vector<int>> stated_axes(const Sheet& sheet, const Recipe& recipe) {
    const ColumnFinder finder(sheet);
    std::vector<std::vector<int>> found;
    std::set<int> seen;
    for (const std::string& selectors : recipe.axes) {
        if (selectors == "@none") {
            return {};
        }
        const std::vector<int> columns = finder.select_list(selectors, "three axes");
        for (const int column : columns) {
            if (columns.size() % 3 != 0 || !seen.insert(column).second) {
                throw InputError(
                    "axes is \"{}\", but must give three columns for each sensor, and none twice.",
                    excerpt(selectors))
                    .fixed_by("axes");
            }
        }
        for (auto first = columns.begin(); first != columns.end(); first += 3) {
            found.emplace_back(first, first + 3);
        }
    }
    return found;
}

std::string wearer_name(const QStringList& words) {
    const std::string name = words.join('_').toStdString();
    return name.empty() || parse_number(name) ? lone_device_name + name : name;
}

// Prefixes part the axes of "xAcc" and "ax1", and mix the wearers of "acc_x_hip" and "acc_x_arm". This makes
// a device of each wearer's accelerometer and gyroscope, and keeps any other sensor's three axes together.
void regroup_axes(std::vector<DeviceColumns>& devices, bool one_device) {
    std::vector<std::string> names;
    std::vector<std::size_t> owners;
    for (std::size_t device = 0; device < devices.size(); ++device) {
        names.insert(names.end(), devices[device].columns.begin(), devices[device].columns.end());
        owners.resize(names.size(), device);
    }
    if (names.size() > most_sensor_columns) {
        return;
    }
    const std::vector<std::vector<int>> triples = guess_axes(names, one_device);
    std::vector<MotionName> sensors;
    std::set<std::pair<QStringList, std::string>> worn;
    for (const std::vector<int>& three : triples) {
        static const QStringList of_no_wearer{"linear", "user", "total", "raw", "uncalibrated", "axis"};
        MotionName& name = sensors.emplace_back(read_motion_name(names[three[0]]));
        name.rest.removeIf([&](const QString& word) { return !one_device && of_no_wearer.contains(word); });
        worn.emplace(name.rest, name.kind);
    }
    std::map<std::string, std::vector<int>> members;
    for (std::size_t sensor = 0; sensor < sensors.size(); ++sensor) {
        QStringList words = sensors[sensor].rest;
        if (const std::string& kind = sensors[sensor].kind;
            one_device || !worn.contains({words, "accelerometer"}) || !worn.contains({words, "gyroscope"})) {
            words << (kind.empty() ? "axes" : QString::fromStdString(kind));
        }
        std::ranges::copy(triples[sensor], std::back_inserter(members[wearer_name(words)]));
    }
    std::vector<std::string> new_owners(names.size());
    for (const auto& [name, columns] : members) {
        const auto owner_of = [&](int column) { return owners[column]; };
        if (std::ranges::adjacent_find(columns, std::not_equal_to(), owner_of) != columns.end()) {
            for (const int column : columns) {
                new_owners[column] = name;
            }
        }
    }
    if (std::ranges::all_of(new_owners, &std::string::empty)) {
        return;
    }
    std::vector<DeviceColumns> regrouped;
    for (std::size_t column = 0; column < names.size(); ++column) {
        const std::string& name =
            new_owners[column].empty() ? devices[owners[column]].name : new_owners[column];
        const auto known = std::ranges::find(regrouped, name, &DeviceColumns::name);
        (known != regrouped.end() ? *known : regrouped.emplace_back(DeviceColumns{name}))
            .columns.push_back(names[column]);
    }
    devices = std::move(regrouped);
}

// Devices that are named like "acc" and "gyro", or "LeftAcc" and "LeftGyro", become one.
void unite_by_device_names(std::vector<DeviceColumns>& devices) {
    constexpr std::size_t most_columns = 4; // More than three axes and a magnitude are several sensors.
    std::map<QStringList, std::multimap<std::string, std::size_t>> wearers;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        const DeviceColumns& device = devices[index];
        if (device.columns.size() < 2 || device.columns.size() > most_columns) {
            continue;
        }
        const MotionName name = read_motion_name(device.name);
        if (!name.kind.empty() && name.kind == read_motion_name(device.columns[0]).kind) {
            wearers[name.rest].emplace(name.kind, index);
        }
    }
    for (const auto& [wearer, kinds] : wearers) {
        const std::string name = wearer_name(wearer);
        if (kinds.count("accelerometer") != 1 || kinds.count("gyroscope") != 1 ||
            std::ranges::count(devices, name, &DeviceColumns::name) > 0) {
            continue;
        }
        std::set<std::size_t> members;
        for (const auto& [kind, index] : kinds) {
            members.insert(index);
        }
        DeviceColumns united{name};
        for (const std::size_t index : members) {
            std::ranges::move(std::exchange(devices[index].columns, {}), std::back_inserter(united.columns));
        }
        devices[*members.begin()] = std::move(united);
    }
    std::erase_if(devices, [](const DeviceColumns& device) { return device.columns.empty(); });
}

} // namespace

std::vector<DeviceColumns> unite_motion_sensors(std::vector<DeviceColumns> devices, const Recipe& recipe) {
    if (recipe.version >= 3) {
        if (!recipe.one_device) {
            unite_by_device_names(devices);
        }
        regroup_axes(devices, recipe.one_device);
    }
    return devices;
}

std::vector<DeviceSensors> find_sensors(const Sheet& sheet, const Recipe& recipe, Roles& roles) {
    std::vector<DeviceSensors> found;
    if (recipe.one_device) {
        found.push_back({make_board(sheet, roles)});
    }
    for (std::size_t device = found.size(); device < roles.devices.size(); ++device) {
        const std::vector<int>& columns = roles.devices[device].columns;
        found.push_back({columns.size() <= most_sensor_columns ? sensors_by_kind(sheet, columns)
                                                               : std::vector<SensorInput>()});
    }

    struct Place {
        int device = -1;
        int sensor = 0;
        int channel = 0;
    };
    std::vector<Place> places(sheet.columns.size());
    std::vector<std::vector<int>> axes = stated_axes(sheet, recipe);
    for (int device = 0; device < std::ssize(roles.devices); ++device) {
        const std::vector<int>& columns = roles.devices[device].columns;
        for (int channel = 0; channel < std::ssize(columns); ++channel) {
            places[columns[channel]] = {device, 0, channel};
        }
        for (int sensor = 0; sensor < std::ssize(found[device].sensors); ++sensor) {
            for (const int channel : found[device].sensors[sensor].channels) {
                places[columns[channel]].sensor = sensor;
            }
        }
        if (recipe.axes.empty() && columns.size() <= most_sensor_columns) {
            std::vector<std::string> names(columns.size());
            std::ranges::transform(columns, names.begin(),
                                   [&](int column) { return sheet.columns[column].name; });
            for (const std::vector<int>& three : guess_axes(names, recipe.window_length() > 1)) {
                axes.push_back({columns[three[0]], columns[three[1]], columns[three[2]]});
            }
        }
    }
    for (const std::vector<int>& columns : axes) {
        const Place& first = places[columns[0]];
        const bool together = std::ranges::all_of(columns, [&](int column) {
            return places[column].device == first.device && places[column].sensor == first.sensor &&
                   !roles.categorical[column];
        });
        if (together && first.device >= 0) {
            found[first.device].axes.push_back(
                {first.channel, places[columns[1]].channel, places[columns[2]].channel});
        } else if (!together && !recipe.axes.empty()) {
            roles.warnings.add("\"{}\" and the other two axes are not numbers of one sensor, so they are not "
                               "turned together.",
                               sheet.columns[columns[0]].name);
        }
    }
    return found;
}

std::vector<std::string> find_units(const Sheet& sheet, const Recipe& recipe) {
    // A unit in brackets has a letter or a sign, and is no axis. After an underscore it must be a well-known
    // one.
    static const QRegularExpression written(
        R"([(\[]\s*(?![xyzXYZ]\s*[)\]])((?=[^()\[\]]*[\p{L}%°])[^()\[\],]{1,12}?)\s*[)\]]\s*$|)"
        R"(.[_ ](mg|dps|mdps|uT|hPa|kPa|Pa|mV|mA|lux|rpm|degC|ppm)$|[xyzXYZ][_ ](g)$)");
    std::vector<std::string> units;
    units.reserve(sheet.columns.size());
    for (const Column& column : sheet.columns) {
        const QRegularExpressionMatch match = written.match(QString::fromStdString(column.name));
        units.push_back(column.unit.empty() ? match.captured(match.lastCapturedIndex()).toStdString()
                                            : column.unit);
    }
    for (const std::string& stated : recipe.units) {
        const std::size_t equals = stated.rfind('=');
        for (const int column : ColumnFinder(sheet).select_list(stated.substr(0, equals), "a unit")) {
            units[column] = trimmed(std::string_view(stated).substr(equals + 1));
        }
    }
    return units;
}

} // namespace tacet
