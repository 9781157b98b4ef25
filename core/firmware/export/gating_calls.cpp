#include "firmware/export/gating_calls.h"

#include "firmware/export/front_end.h"
#include "firmware/export/gating_readme.h"
#include "firmware/export/gating_tables.h"
#include "firmware/export/reading_helper.h"

#include <algorithm>
#include <vector>

namespace tacet::firmware {
namespace {

std::string rows_in_microseconds(const InputSpec& input, int rows) {
    return fmt::format("{:.0f}UL", 1e6 * rows * input.row_seconds);
}

// A receiver only hears of alarms, so it has no thresholds to set.
std::string alarm_calls(const Package& package, const gating::GatedModel& model, const std::string& name,
                        bool decides) {
    if (!model.decision || model.decision->alarms.empty()) {
        return {};
    }
    const std::vector<std::string> words = c::distinct_words(model.classes);
    c::Fields fields{{"name", name}, {"count", c::number(std::ssize(model.decision->alarms))}};
    for (const gating::Alarm& alarm : model.decision->alarms) {
        fields["thresholds"] +=
            fmt::format("#define {}_ALARM_{}_THRESHOLD ({})\n", c::upper(package.prefix()),
                        c::upper(words[alarm.label]), c::number(alarm.threshold));
    }
    return package.fill("gating/alarm.h", fields) +
           (decides ? package.fill("gating/threshold.h", fields) : "");
}

void add_sensor_fields(c::Fields& fields, const gating::GatedModel& model, int device,
                       const FrontEndCode& front) {
    const std::string& name = fields["name"];
    std::vector<std::string> titles;
    for (const SensorInput& sensor : model.input.devices[device].sensors()) {
        titles.push_back(sensor.name);
    }
    std::uint32_t all = 0;
    std::uint32_t unswitched = 0;
    for (int sensor = 0; const std::string& word : c::distinct_words(titles)) {
        const std::uint32_t bit = sensor_bit(sensor);
        all |= bit;
        unswitched |= model.devices[device].switches(sensor++) ? 0 : bit;
        fields["sensor_bits"] +=
            fmt::format("#define {}_SENSOR_{} 0x{:X}UL\n", c::upper(name), c::upper(word), bit);
    }
    fields["sensor_count"] = c::number(std::ssize(titles));
    fields["sensors"] =
        all == unswitched
            ? fmt::format("0x{:X}UL", all)
            : fmt::format("tacet_sensing_runs(&{0}_board.sensing, &state->core.sensing,\n        "
                          "&{0}_rows, tacet_rows_left(&{0}_rows, &state->place)) ? 0x{1:X}UL : 0x{2:X}UL",
                          name, all, unswitched);
    fields["switch_off"] = all == unswitched || front.off.empty()
                               ? ""
                               : fmt::format("        {} = (uint8_t)~{}_sensors(state);\n", front.off, name);
}

// A board runs the centre and sends its answer. Any other lone device hears its own messages.
void add_lone_fields(c::Fields& fields, Tables& tables, const Package& package,
                     const gating::GatedModel& model) {
    const std::string& name = fields["name"];
    const CentreRam ram = centre_ram(model, true);
    declare_centre(tables, model, name);
    fields["includes"] =
        fmt::format("#include \"{}_model.h\"\n#include \"tacet_board.h\"\n", package.prefix());
    fields["members"] += ram.members;
    fields["ram"] = ram.statement;
    if (model.sends_answers()) {
        declare_board(tables, model, name);
        fields["code"] = "state->core.code";
        fields["no_radio"] = "\n * Without a radio, `message` may be NULL.";
    } else {
        fields["members"] += "    uint16_t code;\n";
        fields["code"] = "state->code";
        fields["also_network"] = "state->centre.network = ";
        fields["classify"] =
            fmt::format("    tacet_centre_receive(&{0}_centre, &ram, 0U, message, length);\n"
                        "    state->code = (uint16_t)(tacet_centre_classify(&{0}_centre, &ram) + 2);\n",
                        name);
    }
    fields["calls"] = package.fill("gating/answer.h", fields) + alarm_calls(package, model, name, true);
    if (model.sensing && model.sensing->calm_samples > 0) {
        fields["members"] += "    tacet_motion_state motion;\n";
        fields["motion"] = "&state->motion";
        fields["awake"] = " && state->core.sensing.rest == 0U";
        fields["axes"] = c::numbers(model.motion_channels(), 0);
        fields["motion_step"] = c::number(model.sensing->motion);
        fields["calls"] += package.fill("gating/rest.h", fields);
    }
}

} // namespace

HeaderCode device_code(const Package& package, const gating::GatedModel& model, int device,
                       const std::string& name) {
    const gating::DeviceModel& source = model.devices[device];
    const DeviceInput& wiring = model.input.devices[device];
    const gating::Cost cost = model.device_cost(device);
    const bool board = model.sends_answers();

    // The rows between windows never reach the front end, so that a firmware can skip them.
    InputSpec gapless = model.input;
    gapless.window_stride = std::min(gapless.window_stride, gapless.window_length);
    Tables tables(name);
    const FrontEndCode front = front_end_code(tables, gapless, device, cost.work_count);
    declare_device(tables, model, device);
    c::Fields fields{
        {"name", name},
        {"NAME", c::upper(name)},
        {"title", c::comment(wiring.name)},
        {"bits", c::number(model.bits)},
        {"includes", "#include \"tacet_device.h\"\n#include \"tacet_rows.h\"\n"},
        {"id", c::number(device)},
        {"readings", c::number(std::ssize(wiring.channels))},
        {"readings_comment", readings_comment(wiring.channels)},
        {"reading_helper", reading_helper(name, wiring.channels)},
        {"window_length", c::number(model.input.window_length)},
        {"window_stride", c::number(model.input.window_stride)},
        {"row_microseconds", rows_in_microseconds(model.input, 1)},
        {"heartbeat", c::number(source.memory ? source.memory->heartbeat : 0)},
        {"message_bytes", c::number(cost.message_bytes)},
        {"clock", clock_sentence(model)},
        {"members", fmt::format("{}    int16_t kept[{}];\n    tacet_{}_state core;\n", front.members,
                                std::max(gating::kept_count(source), 1), board ? "board" : "device")},
        {"sender", board ? "state->core.device.sender" : "state->core.sender"},
        {"push", front.push},
        {"motion", "NULL"},
        {"lost_effect",
         source.memory ? "The device speaks again at its next\n * sample, and ever later if the losses go on."
                       : "This model has no memory, so it cannot repeat it."},
        {"classifies", model.devices.size() == 1 ? "1" : "0"}};
    for (const char* optional : {"ram", "classify", "calls", "awake", "also_network", "no_radio"}) {
        fields.try_emplace(optional);
    }
    add_sensor_fields(fields, model, device, front);
    if (model.devices.size() == 1) {
        add_lone_fields(fields, tables, package, model);
    }
    fields["sample"] = package.fill(board ? "gating/board_sample.h" : "gating/device_sample.h", fields);
    fields["tables"] = tables.declarations();
    fields["tables_match"] = tables.check_function();
    return {fields, tables.table_bytes(), front.state_bytes + cost.state_bytes};
}

HeaderCode centre_code(const Package& package, const gating::GatedModel& model, const std::string& name) {
    const bool receiver = model.sends_answers();
    const gating::Cost cost = model.centre_cost();
    const CentreRam ram = centre_ram(model, !receiver);
    Tables tables(name);
    if (receiver) {
        declare_receiver(tables, model);
    } else {
        declare_centre(tables, model, name);
    }
    int longest = 0;
    for (int device = 0; device < std::ssize(model.devices); ++device) {
        longest = std::max(longest, model.device_cost(device).message_bytes);
    }
    return {{{"role",
              fmt::format("{} of the model \"{}\".",
                          receiver ? "The receiver of the answers" : "The fusion centre", package.prefix())},
             {"clock", clock_sentence(model)},
             {"bits", c::number(model.bits)},
             {"library", receiver ? "board" : "centre"},
             {"kind", receiver ? "receiver" : "centre"},
             {"devices", c::number(std::ssize(model.devices))},
             {"longest_message", c::number(longest)},
             {"sample_microseconds", rows_in_microseconds(model.input, model.input.window_stride)},
             {"expiry", c::number(model.expiry())},
             {"members", ram.members},
             {"ram", ram.statement},
             {"refusal", model.remembers() ? " So does one that is repeated or overtaken." : ""},
             {"silent", model.remembers() ? ", or it has missed\n * its heartbeats or was never heard" : ""},
             {"calls", alarm_calls(package, model, name, !receiver)},
             {"tables", tables.declarations()},
             {"tables_match", tables.check_function()}},
            tables.table_bytes(),
            cost.state_bytes + (receiver ? 0 : 2 * cost.work_count)};
}

} // namespace tacet::firmware
