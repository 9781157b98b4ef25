#include "energy/estimate.h"

#include "support/json.h"

namespace tacet::energy {
namespace {

// Gives two or three significant digits, and never an exponent.
std::string rounded(double value) {
    return fmt::format("{:.{}f}", value, value < 0.995 && value > 0 ? 2 : value < 9.95 ? 1 : 0);
}

QJsonObject network_json(const NetworkEstimate& network) {
    QJsonArray devices;
    for (const DeviceEstimate& device : network.devices) {
        QJsonObject parts;
        for (const Breakdown::Part& part : device.power.parts()) {
            parts[part.key] = part.watts;
        }
        QJsonObject duties;
        for (const SensorDuty& sensor : device.sensors) {
            duties[QString::fromStdString(sensor.name)] = sensor.duty;
        }
        devices.append(QJsonObject{{"name", to_json(device.name)},
                                   {"sensor", to_json(device.sensor)},
                                   {"watts", device.power.total()},
                                   {"breakdown_watts", parts},
                                   {"awake_share", device.busy_share},
                                   {"sensor_duty", duties},
                                   {"life_days", to_json(device.life_days)}});
    }
    return {{"life_days", to_json(network.life_days)},
            {"first_to_die", network.first_to_die},
            {"watts", network.watts},
            {"devices", devices}};
}

// The devices that die first: a fleet of a thousand learners does not fit a terminal.
std::string device_table(std::vector<DeviceEstimate> devices) {
    constexpr std::size_t most_rows = 8;
    const std::size_t hidden = devices.size() - std::min(devices.size(), most_rows);
    if (hidden > 0) {
        std::ranges::stable_sort(devices, {}, &DeviceEstimate::life_days);
        devices.resize(most_rows);
    }
    std::size_t width = 6;
    for (const DeviceEstimate& device : devices) {
        width = std::max(width, device.name.size());
    }
    std::vector<std::string> lines{fmt::format("  {:<{}}", "", width)};
    for (const DeviceEstimate& device : devices) {
        lines.push_back(fmt::format("  {:<{}}", device.name, width));
    }
    const auto add_column = [&](const char* heading, const auto& cell) {
        const std::size_t column = std::max<std::size_t>(8, std::string_view(heading).size());
        lines[0] += fmt::format(" {:>{}}", heading, column);
        for (std::size_t row = 0; row < devices.size(); ++row) {
            lines[row + 1] += fmt::format(" {:>{}}", cell(devices[row]), column);
        }
    };
    add_column("Messages",
               [](const DeviceEstimate& device) { return format_power(device.power.messages()); });
    const auto parts = Breakdown().parts();
    for (std::size_t part = 3; part < parts.size(); ++part) {
        add_column(parts.at(part).label, [&](const DeviceEstimate& device) {
            return format_power(device.power.parts().at(part).watts);
        });
    }
    std::string text = lines[0] + fmt::format(" {:>10}  Sensor\n", "Life");
    for (std::size_t row = 0; row < devices.size(); ++row) {
        text += fmt::format("{} {:>10}  {}\n", lines[row + 1], format_life(devices[row].life_days),
                            devices[row].sensor);
    }
    return hidden > 0 ? text + fmt::format("  and {} that last at least as long\n", hidden) : text;
}

} // namespace

std::string format_life(double days) {
    if (days < 2) {
        return rounded(days * 24) + " hours";
    }
    return days < 730 ? rounded(days) + " days" : rounded(days / 365.25) + " years";
}

std::string format_power(double watts) {
    if (watts >= 0.9995) {
        return rounded(watts) + " W";
    }
    return watts >= 0.9995e-3 ? rounded(watts * 1e3) + " mW" : rounded(watts * 1e6) + " µW";
}

QJsonObject report_json(const Estimate& estimate) {
    QJsonObject object = network_json(estimate.network);
    object["hardware"] = to_json(estimate.hardware);
    object["sensor"] = to_json(estimate.sensor);
    object["largest_drain"] = QJsonObject{{"part", to_json(estimate.drain.key)},
                                          {"share", estimate.drain.share},
                                          {"silence_gain", estimate.drain.silence_gain},
                                          {"advice", to_json(estimate.drain.advice)}};
    object["auto"] = estimate.auto_settings;
    object["sampling_hz"] = estimate.sampling_hz;
    object["period_seconds"] = estimate.period_seconds;
    object["baseline"] = to_json(estimate.baseline);
    object["always"] = network_json(estimate.always);
    object["transmission_saving"] = to_json(estimate.transmission_saving);
    object["life_gain"] = to_json(estimate.life_gain);
    object["problems"] = to_json(estimate.problems);
    object["notes"] = to_json(estimate.notes);
    return object;
}

std::string report_text(const Estimate& estimate) {
    std::string text = fmt::format("Estimated energy ({})\n", estimate.hardware);
    text += device_table(estimate.network.devices);
    text += fmt::format("  The first battery lasts {} with {}, against {} when {}.\n",
                        format_life(estimate.network.life_days), estimate.sensor,
                        format_life(estimate.always.life_days), estimate.baseline);
    text += std::isfinite(estimate.transmission_saving)
                ? fmt::format("  Transmission saving {:.2f}×", estimate.transmission_saving)
                : "  Nothing is transmitted";
    text += fmt::format("; gain in battery life {:.2f}×.\n", estimate.life_gain);
    if (estimate.network.devices.size() == 1) {
        const DeviceEstimate& board = estimate.network.devices.front();
        text += fmt::format("  The processor is awake for {}% of the time", rounded(100 * board.busy_share));
        for (const SensorDuty& sensor : board.sensors) {
            text += fmt::format("; {} is read for {}%", sensor.name, rounded(100 * sensor.duty));
        }
        text += ".\n";
    }
    text += "  " + estimate.drain.sentence() + "\n";
    for (const std::string& problem : estimate.problems) {
        text += "  Impossible set-up: " + problem + "\n";
    }
    for (const std::string& note : estimate.notes) {
        text += "  " + note + "\n";
    }
    return text;
}

} // namespace tacet::energy
