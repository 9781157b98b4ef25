#include "firmware/export/device_sketch.h"

#include "energy/runs.h"
#include "firmware/export/boards.h"
#include "firmware/export/footprint.h"
#include "firmware/export/package.h"
#include "firmware/export/sensor_code.h"
#include "gating/model/model.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tacet::firmware {
namespace {

// The sensor is read this often for each row of the model.
int readings_a_row(const InputSpec& input) {
    if (!input.resampling || input.resampling->method != "average" ||
        input.resampling->own_row_seconds <= 0) {
        return 1;
    }
    return static_cast<int>(
        std::clamp(std::round(input.row_seconds / input.resampling->own_row_seconds), 1.0, 65535.0));
}

// The readings that an Uno must buffer while it ends a sample, with room for an estimate that is a third too
// low.
int uno_backlog(const gating::GatedModel& model, int device, double reading_seconds) {
    constexpr double most = 16;
    const energy::EnergySettings uno{.radio = "uno"};
    const energy::Hardware hardware = uno.hardware();
    const energy::Workload work =
        energy::gated_network(model, std::vector<double>(model.devices.size(), 1), uno).devices[device];
    const double operations = work.operations + work.message_operations -
                              model.input.cost(device).row * (model.input.window_length - 1);
    const double seconds = operations * hardware.cycles_per_operation / (1e6 * hardware.processor_mhz);
    return static_cast<int>(std::clamp(1.5 * seconds / reading_seconds, 0.0, most));
}

// A sketch whose stack meets its variables builds, and then fails in odd ways. The figures are what a
// six-axis sketch with six kinds of feature takes beside its model, with Serial and Wire.
void check_uno_fit(Package& package, const gating::GatedModel& model, int backlog) {
    constexpr std::int64_t code_bytes = 17'700;
    constexpr std::int64_t variable_bytes = 650;
    constexpr std::int64_t stack_bytes = 250;
    const Memory own = device_memory(model);
    std::int64_t ram = own.ram_bytes + variable_bytes + stack_bytes + 24 * backlog;
    for (const std::string& name : model.classes) {
        ram += model.devices.size() == 1 ? std::ssize(name) + 3 : 0;
    }
    if (own.table_bytes + code_bytes > 32'256 || ram > 2048) {
        package.warn(fmt::format(
            "The sketch may need {:.1f} KB of flash and {:.1f} KB of RAM, and an Uno has 31.5 and 2. "
            "Train with fewer --features, or a smaller --hidden and --message-values.",
            static_cast<double>(own.table_bytes + code_bytes) / 1024, static_cast<double>(ram) / 1024));
    }
}

void check_start_up(Package& package, const gating::GatedModel& model, int device, const Board& board,
                    double reading_seconds) {
    const InputSpec& input = model.input;
    const gating::SensingPlan plan = model.sensing.value_or(gating::SensingPlan());
    const bool switches = model.devices[device].flags() > 0 && (plan.rule == gating::SensingRule::doubt ||
                                                                plan.rule == gating::SensingRule::timer);
    const bool idles = input.window_stride > input.window_length + plan.start_up_rows;
    const double allowed = plan.start_up_rows * input.row_seconds + reading_seconds;
    if ((switches || idles) && allowed < board.start_seconds) {
        package.warn(
            fmt::format("The model gives its sensors {:.0f} ms to start, and the gyroscope of the {} takes "
                        "about {:.0f} ms. "
                        "Train it again with --sensor set to that board's sensor, or to a slower one.",
                        1e3 * allowed, board.title, 1e3 * board.start_seconds));
    }
}

void add_printing(c::Fields& fields, const Package& package, const gating::GatedModel& model) {
    const bool lone = model.devices.size() == 1;
    const bool alarms = lone && model.decision && !model.decision->alarms.empty();
    fields["prints"] =
        fmt::format("{}{}each message that it would send.", lone ? "the name of each sample's class, " : "",
                    alarms ? "each alarm, and "
                    : lone ? "and "
                           : "");
    fields["answer"] = (lone ? package.fill("sketches/answer.ino", fields) : "") +
                       (alarms ? package.fill("sketches/alarm.ino", fields) : "");
}

// A board without a detector finds motion in its rows, which gives the same answers.
void add_resting(c::Fields& fields, Package& package, const gating::GatedModel& model, const Board* board,
                 const SensorCode& sensors) {
    fields["rest"] = fields["if_still"] = "";
    if (!model.sensing || model.sensing->calm_samples == 0) {
        return;
    }
    const double readings_a_g =
        sensors.readings_a_g.empty() ? 0 : sensors.readings_a_g[model.motion_channels().front()];
    if (board != nullptr && (!board->detects_motion || readings_a_g <= 0)) {
        package.warn(fmt::format(
            "The battery estimate counts on a sensor that detects motion by itself. The sketch for the {} "
            "reads its rows instead, which takes more current while it lies still.",
            board->title));
        return;
    }
    fields["motion_g"] = board != nullptr ? fmt::format("{:.6f}", model.sensing->motion / readings_a_g) : "";
    fields["detector"] = package.fill(
        fmt::format("sketches/{}-motion.ino", board != nullptr ? board->name : generic_board), fields);
    fields["rest"] = package.fill("sketches/rest.ino", fields);
    fields["if_still"] = fields["name"] + "_still(&device) ? take_rest(message) : ";
}

} // namespace

std::string device_sketch(Package& package, const gating::GatedModel& model, int device,
                          const std::string& name, const std::string& generated) {
    const InputSpec& input = model.input;
    const DeviceInput& wiring = input.devices[device];
    const Board* board = find_board(package.settings().board);
    if (board != nullptr && input.row_seconds <= 0) {
        throw InputError("A board must know how often to read its sensor, and the data did not say. Train "
                         "with --row-seconds.");
    }
    // A model with no period takes a sample a second.
    const int count = readings_a_row(input);
    const double reading_seconds =
        input.row_seconds > 0 ? input.row_seconds / count : 1.0 / input.window_stride;
    c::Fields fields{{"name", name},
                     {"NAME", c::upper(name)},
                     {"rows", generated},
                     {"count", c::number(count)},
                     {"period", fmt::format("{:.0f}ULL", 1e6 * reading_seconds)},
                     {"sleep", package.fill("sketches/sleep.ino", {})},
                     {"read", count > 1 ? "next_means" : "next_reading"}};
    SensorCode sensors;
    if (board != nullptr) {
        sensors = sensor_code(package, *board, wiring, 1 / reading_seconds, fields);
        check_start_up(package, model, device, *board, reading_seconds);
        if (!board->simulated) {
            package.warn(board->testing_sentence());
        }
    }
    fields["sensors"] = board != nullptr ? sensors.text : package.fill("sketches/generated.ino", fields);
    fields["about"] = fmt::format(
        "The device \"{}\"{}", c::comment(wiring.name),
        board != nullptr ? fmt::format(", for the {}.\n * {}", board->title, board->testing_sentence())
                         : ". It replays two generated samples.\n * Put your sensors in switch_sensors() and "
                           "read_sensors().");
    int backlog = 0;
    if (board != nullptr && board->target == "avr") {
        backlog = uno_backlog(model, device, reading_seconds);
        check_uno_fit(package, model, backlog);
    }
    fields["backlog"] = c::number(backlog);
    fields["timing"] = package.fill(backlog > 0 ? "sketches/backlog.ino" : "sketches/timing.ino", fields);
    fields["step"] = backlog > 0 ? "step_and_keep_reading" : name + "_step";
    fields["average"] = count > 1 ? package.fill("sketches/average.ino", fields) : "";
    add_resting(fields, package, model, board, sensors);
    add_printing(fields, package, model);
    return package.fill("sketches/device.ino", fields);
}

} // namespace tacet::firmware
