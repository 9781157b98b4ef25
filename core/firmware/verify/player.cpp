#include "firmware/verify/player.h"

#include "firmware/export/c_text.h"
#include "firmware/verify/cross_build.h"
#include "support/error.h"
#include "support/files.h"

#include <QFile>

#include <algorithm>
#include <cstring>
#include <span>

namespace tacet::firmware {
namespace {

int readings_before(const InputSpec& input, int device) {
    return input.first_reading(device) / input.window_length;
}

std::string player_source(const Manifest& manifest, const InputSpec& input, const std::vector<int>& devices) {
    c::Fields fields{{"model", manifest.name}, {"MODEL", c::upper(manifest.name)}};
    for (std::size_t index = 0; index < devices.size(); ++index) {
        const DeviceInput& device = input.devices[devices[index]];
        const std::string& name = manifest.programs.at(index).name;
        std::vector<int> bits(device.channels.size());
        int bit = 0;
        for (const SensorInput& sensor : device.sensors()) {
            std::ranges::for_each(sensor.channels, [&](int channel) { bits[channel] = std::min(bit, 31); });
            ++bit;
        }
        fields["devices"] += c::fill("player/device.c", {{"model", manifest.name},
                                                         {"name", name},
                                                         {"NAME", c::upper(name)},
                                                         {"sensor_bits", c::numbers(bits, 8)}});
        fields["calls"] += fmt::format("    decided |= play_{}(restart, readings + {});\n", name,
                                       readings_before(input, devices[index]));
    }
    return c::fill("player/main.c",
                   {{"network", c::fill(devices.empty() ? "player/federated.c" : "player/gating.c", fields)},
                    {"readings", c::number(input.reading_count() / input.window_length)}});
}

void write_player_rows(const QString& path, const InputSpec& input, const RawSamples& samples,
                       const Progress& progress) {
    const int length = input.window_length;
    QFile file(path);
    bool written = file.open(QIODevice::WriteOnly);
    std::vector<std::int32_t> row(1 + input.reading_count() / length);
    for (std::size_t sample = 0; sample < samples.restarts.size() && written; ++sample) {
        progress.report(static_cast<double>(sample) / static_cast<double>(samples.restarts.size()),
                        "Listing the rows");
        const std::vector<std::int32_t> readings = samples.readings(sample);
        const bool restart = sample == 0 || samples.restarts[sample];
        // Places before the window's first are those between windows.
        for (int place = restart ? 0 : length - input.window_stride; place < length; ++place) {
            std::ranges::fill(row, missing_reading);
            row.front() = restart && place == 0 ? 1 : 0;
            for (int device = 0; place >= 0 && device < std::ssize(input.devices); ++device) {
                const std::size_t width = input.devices[device].channels.size();
                std::ranges::copy(
                    std::span(readings).subspan(input.first_reading(device) + place * width, width),
                    row.begin() + 1 + readings_before(input, device));
            }
            const auto bytes = static_cast<qint64>(std::span(row).size_bytes());
            written = written && file.write(reinterpret_cast<const char*>(row.data()), bytes) == bytes;
        }
    }
    if (!written || !file.flush()) {
        throw JobError("Cannot write {}: {}.", path.toStdString(), file.errorString().toStdString());
    }
}

} // namespace

std::vector<PlayedAnswer> play_export(const std::string& folder, const InputSpec& input,
                                      const std::vector<int>& devices, const RawSamples& samples,
                                      const Progress& progress) {
    const CrossBuild build(folder, find_target("host"), [&] { progress.report(0.5, "Playing the export"); });
    write_player_rows(build.path("rows"), input, samples, progress.part(0, 0.5));
    build.run_source(player_source(read_manifest(folder), input, devices), {"rows", "answers"});
    const QByteArray bytes = read_file(build.path("answers").toStdString());
    std::vector<PlayedAnswer> answers(samples.restarts.size());
    if (static_cast<std::size_t>(bytes.size()) != std::span(answers).size_bytes()) {
        throw JobError("The export gave {} answers for {} samples.", bytes.size() / sizeof(PlayedAnswer),
                       answers.size());
    }
    std::memcpy(answers.data(), bytes.data(), bytes.size());
    return answers;
}

} // namespace tacet::firmware
