#include "firmware/export/gating_readme.h"

#include "firmware/export/front_end.h"

#include <algorithm>

namespace tacet::firmware {
namespace {

std::string sample_period(const InputSpec& input) {
    const std::string rows = input.window_stride == 1 ? "row" : fmt::format("{} rows", input.window_stride);
    return input.row_seconds > 0 ? fmt::format("{:.4g} s", input.row_seconds * input.window_stride) : rows;
}

bool is_used(const gating::DeviceModel& device) {
    return device.kind != gating::GateKind::never;
}

std::string sensor_rows(const gating::GatingRun& run, int device) {
    const DeviceInput& source = run.model.input.devices[device];
    std::string rows;
    for (std::size_t index = 0; const SensorInput& sensor : source.sensors()) {
        rows += fmt::format("| {} | {} | `0x{:X}` | {} |\n", c::markdown(source.name),
                            c::markdown(sensor.name), sensor_bit(index),
                            run.sensor_duty ? fmt::format("{:.1f}%", 100 * (*run.sensor_duty)[device][index])
                                            : "");
        ++index;
    }
    return rows;
}

} // namespace

std::uint32_t sensor_bit(std::size_t sensor) {
    return std::uint32_t{1} << std::min<std::size_t>(sensor, 31);
}

std::string clock_sentence(const gating::GatedModel& model) {
    return model.remembers()
               ? "The nodes need no shared clock."
               : fmt::format("The nodes need a shared clock: all complete a sample together, every {}.",
                             sample_period(model.input));
}

std::string gating_summary(const gating::GatingRun& run) {
    const auto devices = std::ranges::count_if(run.model.devices, is_used);
    const std::string what = run.model.sends_answers()
                                 ? "One board that classifies its own readings"
                                 : fmt::format("A gated sensor network of {} device{} and a fusion centre",
                                               devices, devices == 1 ? "" : "s");
    const std::string in_time =
        run.stream && run.stream->time_accuracy
            ? fmt::format(", and right for {:.1f}% of the time,", 100 * *run.stream->time_accuracy)
            : "";
    return fmt::format(
        "{}, with {}-bit weights. On its test samples it is {:.1f}% accurate{} at a transmission saving "
        "of {:.2f}x.",
        what, run.model.bits, 100 * run.accuracy, in_time, run.saving);
}

std::string gating_readme(const gating::GatingRun& run, const Package& package,
                          const std::vector<std::string>& names) {
    const gating::GatedModel& model = run.model;
    const bool board = model.sends_answers();
    const auto first = std::ranges::find_if(model.devices, is_used);
    const std::string& name = names[first - model.devices.begin()];
    c::Fields fields{{"name", name},
                     {"NAME", c::upper(name)},
                     {"node", model.devices.size() == 1 ? name : package.prefix() + "_centre"},
                     {"period", sample_period(model.input)},
                     {"heartbeat", c::number(first->memory ? first->memory->heartbeat : 0)},
                     {"expiry", c::number(model.expiry())},
                     {"window", window_sentence(model.input)},
                     {"disagreement", fmt::format("{:.2f}", 100 * run.disagreement)},
                     {"bound", c::number(model.prove_ranges())}};
    for (int device = 0; device < std::ssize(model.devices); ++device) {
        const std::string title = c::markdown(model.input.devices[device].name);
        if (!is_used(model.devices[device])) {
            fields["devices"] +=
                fmt::format("| {} | {} | none: the model does without this device | | | |\n", device, title);
            continue;
        }
        fields["devices"] += fmt::format(
            "| {} | {} | `{}.h` | {:.1f}% | {}, {} bytes | `0x{:04X}` |\n", device, title, names[device],
            100 * run.transmit_rates[device],
            board ? "its answer" : fmt::format("{} values", model.devices[device].values()),
            model.device_cost(device).message_bytes, model.device_descriptor(device).checksum_seed);
        fields["readings"] += readings_rows(model.input.devices[device], 0);
        fields["sensors"] += sensor_rows(run, device);
    }
    const bool alarms = model.decision && !model.decision->alarms.empty();
    fields["calls"] = package.fill(board ? "gating/readme_board.md" : "gating/readme_network.md", fields);
    fields["time"] =
        package.fill(first->memory ? "gating/readme_memory.md" : "gating/readme_clock.md", fields);
    fields["alarms"] = alarms ? package.fill("gating/readme_alarms.md", fields) : "";
    fields["rest"] =
        model.sensing && model.sensing->calm_samples > 0
            ? fmt::format(" While `{0}_still()` is true, let the sensor wait for motion, and call "
                          "`{0}_rest()` once a sample.",
                          name)
            : "";
    fields["unwatched"] =
        first->health ? "" : " This model was saved without the limits that this needs, so train it again.";
    fields["content"] =
        board ? "A message starts with a code in two bytes, least significant first: 0 for a faulty sensor, "
                "1 for "
                "unknown, and otherwise the class plus 2. Each alarm then has a byte, which is 0 or a tag "
                "that all "
                "messages about one alarm share."
              : fmt::format(
                    "A message holds two's-complement values of {} bits, least significant bit first and "
                    "padded with zeros to a byte.",
                    model.bits);
    fields["number"] =
        first->memory ? " Its number comes next, in three bytes, least significant first." : "";
    fields["notice"] =
        board ? "" : " A notice of a faulty sensor has no values, and its checksum's start is inverted.";
    return package.fill("gating/readme.md", fields);
}

} // namespace tacet::firmware
