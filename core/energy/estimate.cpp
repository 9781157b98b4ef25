#include "energy/estimate.h"

#include "energy/sensors.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

namespace tacet::energy {
namespace {

constexpr double milli = 1e-3;
constexpr double micro = 1e-6;
constexpr double year_days = 365.25;

// The packet has a preamble of 8 symbols, an explicit header, a checksum and the coding rate 4/5.
double lora_seconds(double bytes, double factor, double bandwidth_hz) {
    const double symbol_seconds = std::exp2(factor) / bandwidth_hz;
    const double bits_per_block = 4 * (symbol_seconds > 16 * milli ? factor - 2 : factor);
    const double blocks = std::max(std::ceil((8 * bytes - 4 * factor + 28 + 16) / bits_per_block), 0.0);
    return (8 + 12.25 + 5 * blocks) * symbol_seconds;
}

double packet_seconds(double payload, const Hardware& hardware) {
    const double bytes = payload + hardware.overhead_bytes;
    const double rate = hardware.kilobits_per_second / milli;
    return hardware.preamble_us * micro + (hardware.spreading_factor > 0
                                               ? lora_seconds(bytes, hardware.spreading_factor, rate)
                                               : 8 * bytes / rate);
}

double packet_count(double bytes, const Hardware& hardware) {
    return std::max(std::ceil(bytes / hardware.payload_bytes), 1.0);
}

// LoRaWAN's first receive window stays open for about five symbols, which are long at slow data rates.
double acknowledgement_seconds(const Hardware& hardware) {
    const double symbols = hardware.spreading_factor > 0 ? 5 * std::exp2(hardware.spreading_factor) : 0;
    return (hardware.acknowledgement_ms + symbols / hardware.kilobits_per_second) * milli;
}

// The seconds of one period that a device spends in each state.
struct Times {
    double waking = 0;
    double sending = 0;
    double listening = 0;
    double computing = 0;
    double polling = 0;

    double busy() const { return waking + sending + listening + computing + polling; }
};

// The processor wakes for a row while any sensor is on.
struct Readings {
    double rows = 0;
    double values = 0;
    double rows_at_once = 1; // The sensors' buffers hold this many.
};

Readings readings_of(const Workload& work, double rows, const EnergySettings& settings,
                     const Hardware& hardware) {
    Readings readings{.rows_at_once = hardware.wake_rows};
    for (const SensorSet& set : work.sensing) {
        double channels = 0;
        for (const SensorUse& sensor : set.sensors) {
            readings.rows = std::max(readings.rows, rows * set.averaged * sensor.duty);
            readings.values += rows * set.averaged * sensor.duty * sensor.channels;
            channels += sensor.duty > 0 ? sensor.channels : 0;
        }
        for (const Chip& chip : chips_of(set, settings)) {
            if (!chip.profile->measures.empty() && channels > 0) {
                readings.rows_at_once =
                    std::clamp(std::floor(chip.profile->fifo_values / channels), 1.0, readings.rows_at_once);
            }
        }
    }
    return readings;
}

Times times_of(const Workload& work, const Readings& readings, const Hardware& hardware) {
    Times times;
    times.waking = work.wake_ups * hardware.wake_ms * milli;
    times.computing = (work.operations + work.message_operations) * hardware.cycles_per_operation /
                      hardware.processor_mhz * micro;
    times.polling = (readings.rows / readings.rows_at_once * hardware.row_wake_us +
                     readings.values * hardware.value_read_us) *
                    micro;
    const double attempts = 1 / (1 - hardware.retry_percent / 100);
    const auto add = [&](const Messages& messages, double& carrying, double& acknowledging) {
        carrying += attempts * messages.count * air_seconds(messages.bytes, hardware);
        acknowledging += attempts * messages.count * packet_count(messages.bytes, hardware) *
                         acknowledgement_seconds(hardware);
    };
    for (const Messages& messages : work.sent) {
        add(messages, times.sending, times.listening);
    }
    times.sending *= hardware.packet_copies;
    for (const Messages& messages : work.received) {
        add(messages, times.listening, times.sending);
    }
    return times;
}

std::vector<Chip> chips_in_use(const Workload& work, const EnergySettings& settings) {
    std::vector<Chip> chips;
    for (const SensorSet& set : work.sensing) {
        std::ranges::copy(chips_of(set, settings), std::back_inserter(chips));
    }
    std::erase_if(chips, [](const Chip& chip) { return chip.profile->name == "none"; });
    return chips;
}

std::string sensor_title(const Workload& work, const EnergySettings& settings) {
    std::vector<std::string> titles;
    const std::vector<Chip> chips = chips_in_use(work, settings);
    for (const SensorProfile& profile : sensor_profiles()) {
        if (const auto count = std::ranges::count(chips, &profile, &Chip::profile); count > 0) {
            titles.push_back(count > 1 ? fmt::format("{} × {}", count, profile.title) : profile.title);
        }
    }
    if (settings.sensor_ua > 0 && !work.sensing.empty()) {
        titles.push_back(fmt::format("sensor of {:g} µA", settings.sensor_ua));
    }
    const bool guessed = std::ranges::any_of(
        chips, [](const Chip& chip) { return chip.guessed && chip.profile->name != "generic"; });
    return titles.empty() ? "no sensor" : join(titles, " and ") + (guessed ? " (guessed)" : "");
}

std::string sensor_brief(const Workload& work, const EnergySettings& settings) {
    std::vector<std::string> names;
    const std::vector<Chip> chips = chips_in_use(work, settings);
    for (const SensorProfile& profile : sensor_profiles()) {
        if (std::ranges::count(chips, &profile, &Chip::profile) > 0) {
            names.push_back(profile.name == "generic" ? "unknown sensor"
                                                      : profile.title.substr(0, profile.title.find(' ')));
        }
    }
    return !names.empty() ? join(names, "+") : settings.sensor_ua > 0 ? "own sensor" : "no sensor";
}

double sensor_amperes(const Workload& work, double hz, const EnergySettings& settings) {
    double microamperes = work.sensing.empty() ? 0 : settings.sensor_ua;
    for (const SensorSet& set : work.sensing) {
        microamperes += sensor_microamperes(set, hz, settings);
    }
    return microamperes * micro;
}

Workload silenced(Workload work) {
    return {.name = std::move(work.name), .sensing = std::move(work.sensing), .operations = work.operations};
}

DeviceEstimate estimate_device(const Workload& asked, double period, double hz,
                               const EnergySettings& settings, const Hardware& hardware) {
    const Workload work = settings.has_radio() ? asked : silenced(asked);
    const Readings readings = readings_of(work, period * hz, settings, hardware);
    Times times = times_of(work, readings, hardware);
    const auto watts = [&](double seconds, double amperes) {
        return seconds / period * amperes * hardware.volts;
    };
    const double joining = work.wake_ups * hardware.join_ms * milli;
    const bool connected =
        work.listens || joining * hardware.wake_ma * milli > period * hardware.upkeep_ua * micro;
    times.waking += connected ? 0 : joining;
    const double waiting =
        work.listens ? std::max(period - times.sending - times.listening, 0.0) * hardware.listen_percent / 100
                     : 0;
    const double battery_ampere_hours = hardware.battery_mah * milli;

    DeviceEstimate device{work.name};
    device.power = {
        .wake_up = watts(times.waking, hardware.wake_ma * milli),
        .transmit = watts(times.sending, hardware.transmit_ma * milli),
        .receive = watts(times.listening + waiting, hardware.receive_ma * milli),
        .upkeep = watts(connected ? period : 0, hardware.upkeep_ua * micro),
        .compute = watts(times.computing, hardware.processor_ma * milli),
        .polling = watts(times.polling, hardware.processor_ma * milli),
        .sensing = readings.values * settings.reading_uj * micro / period +
                   watts(period, sensor_amperes(work, hz, settings)),
        .sleep = watts(std::max(period - times.busy(), 0.0), hardware.sleep_ua * micro),
        .self_discharge =
            watts(period, battery_ampere_hours * hardware.self_discharge_percent / 100 / (24 * year_days)),
    };
    device.life_days = std::min(battery_ampere_hours * hardware.volts / device.power.total() / 24,
                                hardware.shelf_years * year_days);
    device.air_share = times.sending / period;
    device.busy_share = times.busy() / period;
    for (const SensorSet& set : work.sensing) {
        const std::vector<Chip> chips = chips_of(set, settings);
        for (int sensor = 0; sensor < std::ssize(set.sensors); ++sensor) {
            device.sensors.push_back({set.sensors[sensor].name, duty_of(set, sensor, hz, chips)});
        }
    }
    return device;
}

std::string sensor_advice(const Workload& work, double hz, const EnergySettings& settings) {
    const std::vector<Chip> chips = chips_in_use(work, settings);
    if (std::ranges::any_of(chips, [](const Chip& chip) { return chip.gyroscope.has_value(); })) {
        return "to keep the gyroscope off for longer, as one board with an accelerometer can, or to do "
               "without it";
    }
    if (chips.empty() ||
        std::ranges::any_of(chips, [](const Chip& chip) { return chip.profile->measures.empty(); })) {
        return "a sensor that draws less. If this is not your sensor, choose yours";
    }
    return sensor_amperes(work, hz / 2, settings) < sensor_amperes(work, hz, settings)
               ? "a lower sampling rate, or a sensor that draws less"
               : "a sensor that draws less, or a lower --sensor-mode";
}

// `silent_days` is the life of the same network if it never used its radio.
Drain drain_of(const DeviceEstimate& device, const Workload& work, double silent_days, double hz,
               const EnergySettings& settings, const Hardware& hardware) {
    const Breakdown& power = device.power;
    const std::array<Drain, 7> drains{{
        {"radio", "The radio", power.messages()},
        {"sensing", "The sensor", power.sensing, 0, sensor_advice(work, hz, settings)},
        {"compute", "Computing", power.compute, 0,
         "a lower sampling rate, a longer stride or a smaller model"},
        {"polling", "Waking to read", power.polling, 0,
         "a lower sampling rate, or a sensor that buffers rows while the processor sleeps"},
        {"upkeep", "The connection", power.upkeep, 0, "a radio that needs no connection"},
        {"sleep", "Sleep", power.sleep, 0, "a chip that keeps its RAM on less current, or a larger battery"},
        {"self_discharge", "Battery leakage", power.self_discharge, 0,
         "a battery that keeps its charge longer"},
    }};
    Drain drain = std::ranges::max(drains, {}, &Drain::share);
    drain.share /= power.total();
    drain.silence_gain = std::max(silent_days / device.life_days - 1, 0.0);
    if (device.life_days >= hardware.shelf_years * year_days) {
        drain.advice =
            "The battery's shelf life is the limit, so only a battery that keeps longer would help.";
    } else if (drain.key == "radio") {
        const bool waits =
            work.listens && hardware.listen_percent > 0 && power.receive > power.messages() / 2;
        drain.advice =
            waits ? "Most of that is listening for the coordinator, which fewer messages do not shorten."
                  : "Fewer messages would lengthen the life.";
    } else {
        const std::string bound =
            fmt::format("Sending nothing at all would add at most {:.0f}% to the life. ",
                        std::ceil(100 * drain.silence_gain));
        drain.advice = fmt::format("{}Try {}.", settings.has_radio() ? bound : "", drain.advice);
    }
    return drain;
}

NetworkEstimate estimate_network(const Network& network, double period, const EnergySettings& settings,
                                 const Hardware& hardware) {
    NetworkEstimate result;
    for (const Workload& work : network.devices) {
        result.devices.push_back(
            estimate_device(work, period, network.period_rows / period, settings, hardware));
        result.devices.back().sensor = sensor_title(work, settings);
        result.watts += result.devices.back().power.total();
    }
    const auto weakest = std::ranges::max_element(
        result.devices, {}, [](const DeviceEstimate& device) { return device.power.total(); });
    if (weakest != result.devices.end()) {
        result.first_to_die = static_cast<int>(weakest - result.devices.begin());
        result.life_days = weakest->life_days;
    }
    return result;
}

double messages_sent(const Network& network) {
    double count = 0;
    for (const Workload& work : network.devices) {
        for (const Messages& messages : work.sent) {
            count += messages.count;
        }
    }
    return count / network.period_rows;
}

QJsonObject auto_settings(const Network& network, EnergySettings settings, double hz) {
    QJsonObject found;
    for (const Setting& field : settings.edit_fields()) {
        if (field.get().isNull()) {
            found[QString::fromStdString(field.name)] = profile_figure(settings, field.name).value;
        }
    }
    if (!settings.edits.payload_bytes) {
        found["packet-payload"] = settings.hardware().payload_bytes;
    }
    if (!settings.sampling_hz) {
        found["sampling-rate"] = hz;
    }
    std::set<std::string> guesses;
    for (const Workload& work : network.devices) {
        for (const Chip& chip : chips_in_use(work, settings)) {
            if (chip.guessed) {
                guesses.insert(chip.profile->name);
            }
        }
    }
    if (!guesses.empty()) {
        found["sensor"] = QString::fromStdString(join({guesses.begin(), guesses.end()}, ", "));
    }
    return found;
}

std::string format_seconds(double seconds) {
    return seconds < 1 ? fmt::format("{:.3g} ms", seconds / milli) : fmt::format("{:.4g} s", seconds);
}

// Why the network cannot keep to its schedule.
std::vector<std::string> timing_problems(const NetworkEstimate& network, double period,
                                         const Hardware& hardware) {
    if (network.devices.empty()) {
        return {};
    }
    std::vector<std::string> problems;
    const auto& busiest = *std::ranges::max_element(network.devices, {}, &DeviceEstimate::busy_share);
    const auto& loudest = *std::ranges::max_element(network.devices, {}, &DeviceEstimate::air_share);
    double shared_air = 0;
    for (const DeviceEstimate& device : network.devices) {
        shared_air += device.air_share;
    }
    if (busiest.busy_share > 1) {
        problems.push_back(fmt::format("{} needs {} for waking, air time and computing in each period of {}. "
                                       "Lower the sampling rate.",
                                       busiest.name, format_seconds(busiest.busy_share * period),
                                       format_seconds(period)));
    } else if (shared_air > 1) {
        problems.push_back(fmt::format("Together the devices need {} of air time in each period of {}, more "
                                       "than one channel has. Lower the sampling rate.",
                                       format_seconds(shared_air * period), format_seconds(period)));
    }
    if (hardware.duty_percent < 100 && 100 * loudest.air_share > hardware.duty_percent) {
        problems.push_back(fmt::format("{} needs air time for {:.1f}% of the time, but the duty cycle limit "
                                       "is {}%.",
                                       loudest.name, 100 * loudest.air_share, hardware.duty_percent));
    }
    return problems;
}

double peak_milliamperes(const Network& network, double hz, const EnergySettings& settings,
                         const Hardware& hardware) {
    double sensors = 0;
    for (Workload work : network.devices) {
        for (SensorSet& set : work.sensing) {
            for (SensorUse& sensor : set.sensors) {
                sensor.duty = std::ceil(sensor.duty);
            }
        }
        sensors = std::max(sensors, sensor_amperes(work, hz, settings));
    }
    const double radio =
        settings.has_radio() ? std::max({hardware.transmit_ma, hardware.receive_ma, hardware.wake_ma}) : 0;
    return std::max(radio, hardware.processor_ma) + sensors / milli;
}

// What the estimate takes for granted of the parts.
std::set<std::string> hardware_notes(const Network& network, const EnergySettings& settings,
                                     const Hardware& hardware) {
    std::set<std::string> notes;
    const Profile& radio = find_profile(radios(), settings.radio);
    for (const Workload& work : network.devices) {
        for (const Messages& messages : work.sent) {
            if (!radio.caution.empty() && messages.count > 0 &&
                std::min(messages.bytes, hardware.payload_bytes) > radio.caution_bytes) {
                notes.insert(radio.caution);
            }
        }
        for (const Chip& chip : chips_in_use(work, settings)) {
            if (chip.profile->mode_number(settings) > 0 && !chip.sensors.empty()) {
                notes.insert("The sensor is taken to run in a low-power mode, which is noisier. Record your "
                             "data in that mode, or give --sensor-mode normal.");
            }
        }
        if (std::ranges::any_of(work.sensing, [](const SensorSet& set) { return set.still_share > 0; })) {
            notes.insert("While the board is still, the sensor's own interrupt is taken to watch for motion. "
                         "The exported sketch reads every row until you wire that.");
        }
        if (const double rows = readings_of(work, 1, settings, hardware).rows_at_once;
            rows < hardware.wake_rows) {
            notes.insert(fmt::format(
                "The sensor's buffer is full after {:g} of the {:g} rows, so the processor wakes then.", rows,
                hardware.wake_rows));
        }
    }
    return notes;
}

} // namespace

SensorSet sensing_of(const InputSpec& input, int device, const std::string& data_title) {
    SensorSet set = sensors_of(input.devices[device], data_title);
    if (input.resampling && input.resampling->method == "average" && input.resampling->own_row_seconds > 0) {
        set.averaged = std::max(input.row_seconds / input.resampling->own_row_seconds, 1.0);
    }
    if (input.window_stride > input.window_length) {
        for (SensorUse& sensor : set.sensors) {
            sensor.starts = 1.0 / input.window_stride;
            sensor.duty = input.window_length * sensor.starts;
        }
    }
    return set;
}

std::array<Breakdown::Part, 9> Breakdown::parts() const {
    return {{{"wake_up", "Wake-up", wake_up},
             {"transmit", "Transmit", transmit},
             {"receive", "Receive", receive},
             {"upkeep", "Connection", upkeep},
             {"compute", "Compute", compute},
             {"polling", "Reading", polling},
             {"sensing", "Sensing", sensing},
             {"sleep", "Sleep", sleep},
             {"self_discharge", "Leakage", self_discharge}}};
}

double Breakdown::total() const {
    return messages() + upkeep + compute + polling + sensing + sleep + self_discharge;
}

std::string Drain::brief() const {
    return fmt::format("{} takes {:.0f}% of the power", label, 100 * share);
}

std::string Drain::sentence() const {
    return brief() + ". " + advice;
}

double air_seconds(double bytes, const Hardware& hardware) {
    const double full = packet_count(bytes, hardware) - 1;
    return full * packet_seconds(hardware.payload_bytes, hardware) +
           packet_seconds(bytes - full * hardware.payload_bytes, hardware);
}

double joules_of(const Workload& work, double seconds, double sampling_hz, const EnergySettings& settings,
                 const Hardware& hardware) {
    return seconds > 0
               ? seconds * estimate_device(work, seconds, sampling_hz, settings, hardware).power.total()
               : 0;
}

double message_joules(double bytes, const Hardware& hardware) {
    const Times times = times_of({.wake_ups = 1, .sent = {{1, bytes}}}, {}, hardware);
    return hardware.volts * milli *
           (times.waking * hardware.wake_ma + times.sending * hardware.transmit_ma +
            times.listening * hardware.receive_ma);
}

Estimate estimate(const Network& network, const Network& always, const EnergySettings& settings) {
    const Hardware hardware = settings.hardware();
    const std::string& battery = find_profile(batteries(), settings.battery).title;
    Estimate result;
    result.sampling_hz = settings.rate(network.row_seconds);
    result.hardware =
        fmt::format("{}, {}, {:.5g} Hz{}", find_profile(radios(), settings.radio).title, battery,
                    result.sampling_hz, settings.edits == EnergySettings().edits ? "" : ", edited");
    result.baseline = "always transmitting";
    result.period_seconds = network.period_rows / result.sampling_hz;
    const double always_period = always.period_rows / result.sampling_hz;
    result.network = estimate_network(network, result.period_seconds, settings, hardware);
    result.always = estimate_network(always, always_period, settings, hardware);
    result.transmission_saving = messages_sent(always) / messages_sent(network);
    result.life_gain = result.network.life_days / result.always.life_days;

    if (!network.devices.empty()) {
        const int first = result.network.first_to_die;
        result.sensor = result.network.devices[first].sensor;
        result.sensor_brief = sensor_brief(network.devices[first], settings);
        Network silent = network;
        std::ranges::transform(network.devices, silent.devices.begin(), silenced);
        const double silent_days =
            estimate_network(silent, result.period_seconds, settings, hardware).life_days;
        result.drain = drain_of(result.network.devices[first], network.devices[first], silent_days,
                                result.sampling_hz, settings, hardware);
    }

    result.auto_settings = auto_settings(network, settings, result.sampling_hz);

    if (!settings.has_radio() && network.devices.size() > 1) {
        result.problems.emplace_back(
            "Several devices need a radio. Choose one, or put all sensors on one board with --one-device.");
    }
    const double peak_ma = peak_milliamperes(network, result.sampling_hz, settings, hardware);
    if (peak_ma > hardware.battery_peak_ma) {
        result.problems.push_back(
            fmt::format("The device draws {:.4g} mA, but the battery ({}) gives {} mA at "
                        "most. Choose a larger battery.",
                        peak_ma, battery, hardware.battery_peak_ma));
    }
    const std::vector<std::string> late = timing_problems(result.network, result.period_seconds, hardware);
    result.problems.insert(result.problems.end(), late.begin(), late.end());

    std::ranges::copy(hardware_notes(network, settings, hardware), std::back_inserter(result.notes));
    if (late.empty() && !timing_problems(result.always, always_period, hardware).empty()) {
        result.notes.emplace_back("An always-transmitting network could not keep up with this sampling rate, "
                                  "so its battery life is only notional.");
    }
    if (settings.sampling_hz && std::abs(*settings.sampling_hz / result.sampling_hz - 1) > 0.01) {
        result.notes.push_back(fmt::format(
            "The model was trained for {:.5g} Hz, so the estimate is for that and not for {:g} Hz.",
            result.sampling_hz, *settings.sampling_hz));
    }
    return result;
}

} // namespace tacet::energy
