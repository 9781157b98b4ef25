#include "energy/sensors.h"

#include "support/files.h"
#include "support/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

namespace tacet::energy {
namespace {

// "tBodyGyro-X2" becomes "t body gyro x".
QString words_of(const std::string& name) {
    static const QRegularExpression boundary("(?<=[a-z])(?=[A-Z])|(?!(?<=[Cc][Oo])2)[^A-Za-z]+");
    return QString::fromStdString(name).replace(boundary, " ").toLower();
}

// The first pattern that matches counts, so that "accel_g_x" is no gyroscope's.
std::optional<Quantity> quantity_named(const QString& words) {
    static const std::array<std::pair<QRegularExpression, Quantity>, 8> patterns{{
        {QRegularExpression(R"(gyr|\bangular|\b(rot|rotation|roll|pitch|yaw) ?rate|\bdps\b)"),
         Quantity::rotation},
        {QRegularExpression(R"(accel|\b[xyz]?acc[xyz]?\b)"), Quantity::acceleration},
        {QRegularExpression(R"(\b[xyz]?mag(n|net\w*)?[xyz]?\b|\bm ?[xyz]\b)"), Quantity::unknown},
        {QRegularExpression(R"(\b[gw] ?[xyz]\b|\bgy ?[xyz]\b)"), Quantity::rotation},
        {QRegularExpression(R"(\bac? ?[xyz]\b)"), Quantity::acceleration},
        {QRegularExpression(R"(\bgas\b|\bt?voc\b|\be? ?co2\b|\biaq\b)"), Quantity::gas},
        {QRegularExpression(R"(\btemp(erature)?\b|\bhum(id|idity)?\b|\bpressure\b|\bbaro)"),
         Quantity::environment},
        {QRegularExpression(R"(\bimu\b)"), Quantity::rotation},
    }};
    for (const auto& [pattern, quantity] : patterns) {
        if (words.contains(pattern)) {
            return quantity;
        }
    }
    return std::nullopt;
}

std::vector<Quantity> quantities_of(const DeviceInput& device, const SensorInput& sensor,
                                    const std::string& title) {
    static const QRegularExpression axis(R"(\b([xyz]|vertical|lateral|forward)\b)");
    std::set<QString> names;
    for (const int channel : sensor.channels) {
        names.insert(words_of(device.channels[channel].name));
    }
    std::set<Quantity> found;
    int axes = 0;
    for (const QString& name : names) {
        if (const auto quantity = quantity_named(name)) {
            found.insert(*quantity);
        } else {
            axes += name.contains(axis) ? 1 : 0;
        }
    }
    if (const auto named = quantity_named(words_of(sensor.name + " " + device.name));
        named && (found.empty() || axes >= 3)) {
        found.insert(*named);
    } else if (axes >= 3) {
        found.insert(Quantity::axes);
    }
    if (found.empty()) {
        found.insert(quantity_named(words_of(title)).value_or(Quantity::unknown));
    }
    if (found.size() > 1) {
        found.erase(Quantity::unknown); // Such columns are most often worked out from the others.
    }
    return {found.begin(), found.end()};
}

bool needs(const SensorSet& set, const auto& wanted) {
    return std::ranges::any_of(
        set.sensors, [&](const SensorUse& use) { return std::ranges::any_of(use.quantities, wanted); });
}

const SensorProfile* guess_profile(Quantity quantity, const SensorSet& set) {
    const auto also = [&](Quantity other) {
        return needs(set, [&](Quantity each) { return each == other; });
    };
    const char* name = "generic";
    if (quantity == Quantity::gas || quantity == Quantity::environment) {
        name = also(Quantity::gas) ? "bme680" : "bme280";
    } else if (quantity != Quantity::unknown) {
        name = quantity != Quantity::axes && also(Quantity::rotation) ? "bmi160" : "bma400";
    }
    return find_sensors(name).front();
}

// A chosen profile that fits none of the columns stands for those that the others leave.
const SensorProfile* chosen_profile(Quantity quantity, const SensorSet& set,
                                    const std::vector<const SensorProfile*>& chosen) {
    auto found =
        std::ranges::find_if(chosen, [&](const SensorProfile* each) { return each->gives(quantity); });
    if (found == chosen.end()) {
        found = std::ranges::find_if(chosen, [&](const SensorProfile* each) {
            return !needs(set, [&](Quantity other) { return each->gives(other); });
        });
    }
    return found == chosen.end() ? nullptr : *found;
}

} // namespace

double SensorMode::microamperes(double hz) const {
    const auto above = std::ranges::lower_bound(currents, hz, {}, &Current::hz);
    if (above == currents.begin() || above == currents.end()) {
        return (above == currents.end() ? currents.back() : currents.front()).microamperes;
    }
    const Current& below = *std::prev(above);
    return std::lerp(below.microamperes, above->microamperes, (hz - below.hz) / (above->hz - below.hz));
}

bool SensorProfile::gives(Quantity quantity) const {
    constexpr std::array names{"acceleration", "rotation", "acceleration", "environment", "gas", ""};
    return std::ranges::count(measures, names.at(static_cast<std::size_t>(quantity))) > 0;
}

int SensorProfile::mode_number(const EnergySettings& settings) const {
    const std::string& mode = settings.sensor_mode;
    const int asked = mode == "auto" ? usual_mode : mode == "normal" ? 0 : mode == "low-power" ? 1 : 2;
    return std::min(asked, static_cast<int>(modes.size()) - 1);
}

const std::vector<SensorProfile>& sensor_profiles() {
    constexpr const char* path = ":/hardware/sensors.json";
    static const auto profiles =
        from_json<std::vector<SensorProfile>>(parse_json_object(read_file(path), path).value("profiles"));
    return profiles;
}

std::vector<const SensorProfile*> find_sensors(const std::string& names) {
    std::vector<const SensorProfile*> sensors;
    for (const QString& name : QString::fromStdString(names).split('+')) {
        const auto found = std::ranges::find(sensor_profiles(), name.toStdString(), &SensorProfile::name);
        if (found == sensor_profiles().end()) {
            std::vector<std::string> known(sensor_profiles().size());
            std::ranges::transform(sensor_profiles(), known.begin(), &SensorProfile::name);
            throw InputError("There is no sensor named \"{}\". Choose from {}.", name.toStdString(),
                             join(known, ", "));
        }
        sensors.push_back(&*found);
    }
    return sensors;
}

SensorSet sensors_of(const DeviceInput& device, const std::string& data_title) {
    SensorSet set{device.name};
    for (const SensorInput& sensor : device.sensors()) {
        set.sensors.push_back({sensor.name, quantities_of(device, sensor, data_title),
                               static_cast<double>(sensor.channels.size())});
    }
    return set;
}

double Chip::start_seconds(int sensor, double hz) const {
    const double own = profile->start_ms / 1000 + profile->start_rows.value_or(0) / hz;
    if (gyroscope == sensor) {
        return std::max(own, profile->gyroscope_start_ms.value_or(0) / 1000);
    }
    return std::ranges::count(sensors, sensor) > 0 ? own : 0;
}

std::vector<Chip> chips_of(const SensorSet& set, const EnergySettings& settings) {
    const std::optional<std::string> names = settings.sensors_of(set.device);
    const auto chosen = names ? find_sensors(*names) : std::vector<const SensorProfile*>();
    std::vector<Chip> chips;
    for (int sensor = 0; sensor < std::ssize(set.sensors); ++sensor) {
        for (const Quantity quantity : set.sensors[sensor].quantities) {
            const SensorProfile* given = chosen_profile(quantity, set, chosen);
            const SensorProfile* profile = given != nullptr ? given : guess_profile(quantity, set);
            // Unless its columns are plainly an accelerometer's, a chip's gyroscope is taken to run.
            const bool turns = profile->gives(Quantity::rotation) && quantity != Quantity::acceleration;
            const bool shares = !profile->gives(Quantity::acceleration); // One such chip gives many columns.
            auto chip = std::ranges::find_if(chips, [&](const Chip& each) {
                const bool has_room = turns ? each.gyroscope.value_or(sensor) == sensor
                                            : shares || each.sensors.empty() || each.sensors.back() == sensor;
                return each.profile == profile && has_room;
            });
            if (chip == chips.end()) {
                chip = chips.insert(chip, Chip{profile, given == nullptr});
            }
            if (turns) {
                chip->gyroscope = sensor;
            } else {
                chip->sensors.push_back(sensor);
            }
        }
    }
    // A part that was chosen is on the board even if no column is plainly its own.
    for (const SensorProfile* profile : chosen) {
        if (!set.sensors.empty() &&
            std::ranges::count(chips, profile, &Chip::profile) < std::ranges::count(chosen, profile)) {
            const auto busiest =
                std::ranges::max_element(set.sensors, {}, &SensorUse::duty) - set.sensors.begin();
            chips.push_back({profile, false, {static_cast<int>(busiest)}});
        }
    }
    return chips;
}

double duty_of(const SensorSet& set, int sensor, double hz, const std::vector<Chip>& chips) {
    double start = 0;
    for (const Chip& chip : chips) {
        start = std::max(start, chip.start_seconds(sensor, hz));
    }
    return std::min(set.sensors[sensor].duty + set.sensors[sensor].starts * hz * start, 1.0);
}

double sensor_microamperes(const SensorSet& set, double hz, const EnergySettings& settings) {
    const std::vector<Chip> chips = chips_of(set, settings);
    double total = 0;
    bool watched = false; // One chip is enough to watch for motion.
    for (const Chip& chip : chips) {
        const SensorProfile& profile = *chip.profile;
        const SensorMode& mode = profile.modes[profile.mode_number(settings)];
        const double own = mode.microamperes(hz * set.averaged);
        const double turning = chip.gyroscope ? duty_of(set, *chip.gyroscope, hz, chips) : 0;
        double running = turning;
        for (const int sensor : chip.sensors) {
            running = std::max(running, duty_of(set, sensor, hz, chips));
        }
        const bool watches = profile.gives(Quantity::acceleration) && !std::exchange(watched, true);
        const double watching = watches ? std::min(set.still_share, 1 - running) : 0;
        total += turning * mode.gyroscope_ua.value_or(0) + (running - turning) * own +
                 watching * profile.motion_ua.value_or(own) + (1 - running - watching) * profile.standby_ua;
    }
    return total;
}

} // namespace tacet::energy
