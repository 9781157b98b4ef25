#include "energy/settings.h"

#include "energy/sensors.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"

namespace tacet::energy {
namespace {

// Calls visit(member, text, range) for each figure.
template <class Value>
void each_figure(Figures<Value>& figures, const auto& visit) {
    using Text = SettingText;
    visit(figures.volts, Text{"volts", "Supply (V)", "Supply voltage."}, Range{0.5, 48});
    visit(figures.transmit_ma, Text{"transmit-ma", "Transmit (mA)", "Current while transmitting."},
          Range{0, 5000});
    visit(figures.receive_ma, Text{"receive-ma", "Receive (mA)", "Current while listening."}, Range{0, 5000});
    visit(figures.sleep_ua,
          Text{"sleep-ua", "Sleep (µA)", "Current of the processor and radio in a sleep that keeps the RAM."},
          Range{0.001, 1e6});
    visit(figures.wake_ms,
          Text{"wake-ms", "Wake-up (ms)", "Time that the radio needs before its first packet."},
          Range{0, 60000});
    visit(figures.wake_ma, Text{"wake-ma", "Wake-up (mA)", "Current while the radio wakes."}, Range{0, 5000});
    visit(figures.upkeep_ua,
          Text{"upkeep-ua", "Connection upkeep (µA)", "Mean current that staying connected adds to sleep."},
          Range{0, 1e6});
    visit(
        figures.join_ms,
        Text{"join-ms", "Joining (ms)",
             "Time that connecting anew adds to a wake-up. A device does that or stays connected, whichever "
             "costs less."},
        Range{0, 60000});
    visit(figures.retry_percent,
          Text{"retry-percent", "Packets repeated (%)", "Share of packets that are lost and sent again."},
          Range{0, 95});
    visit(figures.kilobits_per_second,
          Text{"radio-kbps", "Bit rate (kb/s)", "Bit rate on air. For LoRa, the bandwidth in kHz."},
          Range{0.01, 1e6});
    visit(figures.spreading_factor,
          Text{"spreading-factor", "Spreading factor", "7 to 12 for LoRa, and 0 for any other radio."},
          Range{0, 12});
    visit(figures.preamble_us,
          Text{"preamble-us", "Preamble (µs)", "Air time of each packet beyond that of its bytes."},
          Range{0, 1e7});
    visit(figures.overhead_bytes,
          Text{"packet-overhead", "Packet overhead (B)", "Bytes of headers and checksums in each packet."},
          Range{0, 1000});
    visit(
        figures.payload_bytes,
        Text{"packet-payload", "Packet payload (B)", "Longer messages are split into packets of this size."},
        Range{1, 65535});
    visit(figures.packet_copies,
          Text{"packet-copies", "Copies of a packet",
               "Channels on which each packet is sent, one after another."},
          Range{1, 100});
    visit(
        figures.listen_percent,
        Text{"listen-percent", "Listening (%)",
             "Share of the time for which a learner's receiver is on, so that its coordinator can reach it."},
        Range{0, 100});
    visit(figures.acknowledgement_ms,
          Text{"ack-ms", "Acknowledgement (ms)",
               "Time spent listening after each packet. LoRa adds five symbols."},
          Range{0, 60000});
    visit(figures.duty_percent,
          Text{"duty-limit", "Duty cycle limit (%)", "Share of the time for which the radio may transmit."},
          Range{0.001, 100});
    visit(figures.processor_ma, Text{"processor-ma", "Processor (mA)", "Current while computing."},
          Range{0, 5000});
    visit(figures.processor_mhz, Text{"processor-mhz", "Clock (MHz)", "Clock rate of the processor."},
          Range{0.01, 5000});
    visit(figures.cycles_per_operation,
          Text{"operation-cycles", "Cycles per operation",
               "Clock cycles for the work that a Cortex-M4 does in one instruction."},
          Range{0.01, 1000});
    visit(figures.row_wake_us,
          Text{"row-wake-us", "Waking to read (µs)",
               "Time that the processor needs to wake and fetch readings."},
          Range{0, 1e7});
    visit(figures.value_read_us,
          Text{"value-read-us", "Fetching a value (µs)",
               "Time that the processor waits on the bus for each value."},
          Range{0, 1e7});
    visit(figures.wake_rows,
          Text{"wake-rows", "Rows for each waking",
               "More than 1 if the sensor buffers rows while the processor sleeps."},
          Range{1, 1e5});
    visit(figures.battery_mah, Text{"battery-mah", "Capacity (mAh)", "Usable charge of the battery."},
          Range{0.001, 1e7});
    visit(figures.battery_peak_ma,
          Text{"battery-peak-ma", "Peak current (mA)", "The most current that the battery can give."},
          Range{0.001, 1e6});
    visit(figures.self_discharge_percent,
          Text{"self-discharge", "Self-discharge (%/year)",
               "Share of its capacity that the battery loses in a year."},
          Range{0, 1000});
    visit(figures.shelf_years,
          Text{"shelf-years", "Shelf life (years)", "No battery life is taken to be longer than this."},
          Range{0.01, 1000});
}

// The two sides of DEVICE=NAME. A device's own name may hold an equals sign.
std::pair<std::string, std::string> split_sensor(const std::string& entry) {
    const std::size_t mark = entry.rfind('=');
    return mark == std::string::npos ? std::pair{std::string(), entry}
                                     : std::pair{entry.substr(0, mark), entry.substr(mark + 1)};
}

std::vector<Profile> load_profiles(const std::string& path) {
    const QJsonObject file = parse_json_object(read_file(path), path);
    std::vector<Profile> profiles;
    for (const auto& entry : file["profiles"].toArray()) {
        const QJsonObject object = entry.toObject();
        Profile profile{from_json<std::string>(object["name"]), from_json<std::string>(object["title"])};
        if (object.contains("like")) {
            profile.figures = find_profile(profiles, from_json<std::string>(object["like"])).figures;
        }
        profile.radio = object["radio"].toBool(true);
        profile.eight_bit = object["eight_bit"].toBool();
        profile.lora_payloads = from_json<std::vector<double>>(object["lora_payloads"].toArray());
        profile.caution = object["caution"]["text"].toString().toStdString();
        profile.caution_bytes = object["caution"]["above_bytes"].toDouble();
        const QJsonObject figures = object["figures"].toObject();
        for (const QString& name : figures.keys()) {
            profile.figures[name.toStdString()] = {from_json<double>(figures[name]["value"]),
                                                   from_json<std::string>(figures[name]["source"])};
        }
        profiles.push_back(std::move(profile));
    }
    return profiles;
}

template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& profiles) {
    std::vector<std::string> names(profiles.size());
    std::ranges::transform(profiles, names.begin(), &Named::name);
    return names;
}

} // namespace

const std::vector<Profile>& radios() {
    static const std::vector<Profile> profiles = load_profiles(":/hardware/radios.json");
    return profiles;
}

const std::vector<Profile>& batteries() {
    static const std::vector<Profile> profiles = load_profiles(":/hardware/batteries.json");
    return profiles;
}

const Profile& find_profile(const std::vector<Profile>& profiles, const std::string& name) {
    const auto found = std::ranges::find(profiles, name, &Profile::name);
    if (found == profiles.end()) {
        throw InputError("There is no hardware profile named \"{}\".", name);
    }
    return *found;
}

const SourcedFigure& profile_figure(const EnergySettings& settings, const std::string& field_name) {
    const Profile& radio = find_profile(radios(), settings.radio);
    const Profile& battery = find_profile(batteries(), settings.battery);
    return (radio.figures.contains(field_name) ? radio : battery).figures.at(field_name);
}

Settings EnergySettings::main_fields() {
    return {
        setting({"radio", "Radio",
                 "The radio and processor of each device. none and uno are processors alone, for one board "
                 "that sends nothing."},
                radio, names_of(radios())),
        setting({"battery", "Battery", "The battery of each device."}, battery, names_of(batteries())),
        setting({"sampling-rate", "Sampling rate (Hz)",
                 "Rows that each device records in a second. Auto is the data's own rate if known, and "
                 "otherwise 25. Below a known rate, the data is resampled and the model trained for that; "
                 "a higher rate is refused."},
                sampling_hz, {1e-5, 1e5}),
    };
}

Setting EnergySettings::sensor_field(const std::string& device) {
    Setting field{{device.empty() ? "sensor" : "sensor of " + device, device.empty() ? "Sensor" : device,
                   "What the readings come from. Auto guesses that from the names of the columns."},
                  Setting::Kind::choice};
    field.choices = {"auto"};
    std::ranges::transform(sensor_profiles(), std::back_inserter(field.choices), &SensorProfile::name);
    field.get = [this, device] {
        std::string names = "auto";
        for (const std::string& entry : sensors) {
            names = split_sensor(entry).first == device ? split_sensor(entry).second : names;
        }
        return to_json(names);
    };
    field.store = [this, device](const QJsonValue& value) {
        std::erase_if(sensors, [&](const std::string& entry) { return split_sensor(entry).first == device; });
        if (value != "auto") {
            sensors.push_back((device.empty() ? "" : device + "=") + value.toString().toStdString());
        }
    };
    return field;
}

std::optional<std::string> EnergySettings::sensors_of(const std::string& device) const {
    for (const std::string& wanted : {device, std::string()}) {
        for (auto entry = sensors.rbegin(); entry != sensors.rend(); ++entry) {
            if (const auto [owner, names] = split_sensor(*entry); owner == wanted) {
                return names;
            }
        }
    }
    // A current that the user gives stands for the sensor, which must not be counted twice.
    return sensor_ua > 0 ? std::optional<std::string>("none") : std::nullopt;
}

void EnergySettings::check_devices(const InputSpec& input) const {
    std::vector<std::string> devices(input.devices.size());
    std::ranges::transform(input.devices, devices.begin(), &DeviceInput::name);
    for (const std::string& entry : sensors) {
        const std::string device = split_sensor(entry).first;
        if (!device.empty() && std::ranges::count(devices, device) == 0) {
            throw InputError("--sensor names the device \"{}\", but the data has {}.", device,
                             join(devices, ", "));
        }
    }
}

Settings EnergySettings::edit_fields() {
    Settings result{
        setting({"reading-uj", "One reading (µJ)",
                 "What it costs to take one value from a sensor. The default is an assumption."},
                reading_uj, {0, 1e7}),
        setting(
            {"sensor-ua", "Own sensor (µA)",
             "Current that a device's sensors draw all the time. It replaces a guessed sensor, and adds to "
             "a chosen one."},
            sensor_ua, {0, 1e6}),
        setting(
            {"sensor-mode", "Sensor mode",
             "The power mode of sensors that have several. Lower modes are noisier. Auto is low-power for "
             "parts that draw over 50 µA without it, and normal for the others."},
            sensor_mode, std::vector<std::string>{"auto", "normal", "low-power", "ultra-low-power"})};
    each_figure(edits, [&](std::optional<double>& member, SettingText text, Range range) {
        result.push_back(setting(std::move(text), member, range));
    });
    return result;
}

Settings EnergySettings::fields() {
    Settings all = main_fields();
    Setting& sensor = all.emplace_back(setting(
        {"sensor", "Sensor",
         fmt::format(
             "The sensor profile of every device, or of one as in wrist=bmi160: {}, or several joined by +. "
             "Repeatable. By default it is guessed from the names of the columns.",
             join(names_of(sensor_profiles()), ", "))},
        sensors));
    sensor.store = [store = sensor.store](const QJsonValue& entries) {
        for (const auto& entry : entries.toArray()) {
            find_sensors(split_sensor(entry.toString().toStdString()).second);
        }
        store(entries);
    };
    std::ranges::move(edit_fields(), std::back_inserter(all));
    return all;
}

bool EnergySettings::has_radio() const {
    return find_profile(radios(), radio).radio;
}

Hardware EnergySettings::hardware() const {
    check_ranges(*this);
    EnergySettings copy = *this;
    const QJsonObject edited = settings_to_json(copy.edit_fields());
    Hardware result;
    each_figure(result, [&](double& member, const SettingText& text, Range) {
        member = edited[QString::fromStdString(text.name)].toDouble(profile_figure(*this, text.name).value);
    });
    const double factor = result.spreading_factor;
    if (factor != 0 && (factor < 7 || factor != std::floor(factor))) {
        throw InputError("spreading-factor is {}, but must be 0 or a whole number from 7 to 12.", factor);
    }
    // LoRaWAN shortens the packets of its slow data rates.
    const std::vector<double>& payloads = find_profile(radios(), radio).lora_payloads;
    if (factor != 0 && !payloads.empty()) {
        const auto step = static_cast<std::size_t>(factor - 7);
        if (step >= payloads.size()) {
            throw InputError("spreading-factor is {}, but {} allows at most {}.", factor, radio,
                             6 + payloads.size());
        }
        result.payload_bytes = edits.payload_bytes.value_or(payloads[step]);
    }
    return result;
}

} // namespace tacet::energy
