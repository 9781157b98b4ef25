#include "cli/command.h"
#include "cli/data_options.h"
#include "cli/experiment_options.h"
#include "energy/runs.h"
#include "experiment/design/sampling_rate.h"
#include "experiment/trials.h"
#include "gating/methods/methods.h"
#include "gating/run.h"
#include "gating/studies/frontier.h"
#include "gating/training.h"
#include "support/text.h"

#include <algorithm>

namespace tacet::cli {

namespace {

using gating::GatingRun;
using gating::Method;

// Where several devices have several sensors each, a sensor's name starts with its device's.
std::vector<std::pair<std::string, double>> sensor_duties(const GatingRun& run) {
    const std::vector<DeviceInput>& devices = run.model.input.devices;
    std::vector<std::pair<std::string, double>> duties;
    for (std::size_t device = 0; run.sensor_duty && device < devices.size(); ++device) {
        const std::vector<SensorInput> sensors = devices[device].sensors();
        for (std::size_t sensor = 0; sensor < sensors.size(); ++sensor) {
            const bool qualified = devices.size() > 1 && sensors.size() > 1;
            duties.emplace_back((qualified ? devices[device].name + " " : "") + sensors[sensor].name,
                                (*run.sensor_duty)[device][sensor]);
        }
    }
    return duties;
}

std::string accuracy_lines(const GatingRun& run) {
    const ClassScores scores = run.scores();
    const bool by_time = run.stream && run.stream->leads();
    const auto shuffled = run.stream ? run.stream->notable_shuffled(run.accuracy) : std::nullopt;
    const std::string if_shuffled =
        shuffled ? fmt::format(", and {:.1f}% in shuffled order", 100 * *shuffled) : "";
    std::string text = by_time ? fmt::format("Right     {:.1f}% of the time{}\n",
                                             100 * *run.stream->time_accuracy, if_shuffled)
                               : "";
    text += fmt::format("Accuracy  {:.1f}%{} at {} bits ({:.1f}% in floating point){}{}\n",
                        100 * run.accuracy, by_time ? " of the windows" : "", run.model.bits,
                        100 * run.float_accuracy, by_time ? "" : if_shuffled,
                        scores.no_better_than_majority ? ": " + scores.verdict() : "");
    if (const auto open = by_time ? run.open_time_accuracy : run.open_accuracy;
        open && run.method() != Method::open) {
        text += fmt::format("Ungated   {:.1f}% for the same model with {}\n", 100 * *open,
                            run.model.sends_answers() ? "its sensors always on" : "its gates open");
    }
    if (run.choice) {
        text +=
            fmt::format("Chosen    {} ({:.1f}% in validation), over {} ({:.1f}%)\n", run.choice->chosen,
                        100 * run.choice->chosen_score, run.choice->second, 100 * run.choice->second_score);
    }
    return text;
}

QJsonObject json_of(const GatingRun& run) {
    const gating::GatedModel& model = run.model;
    QJsonArray devices;
    for (int index = 0; index < std::ssize(model.devices); ++index) {
        const gating::Cost cost = model.device_cost(index);
        devices.append(
            QJsonObject{{"name", to_json(model.input.devices[index].name)},
                        {"transmit_rate", run.transmit_rates[index]},
                        {"message_bytes", cost.message_bytes},
                        {"weight_bytes", to_json(cost.weight_bytes)},
                        {"multiply_adds", to_json(cost.multiply_adds + cost.message_multiply_adds)},
                        {"accuracy_if_dead", run.dead_device_accuracy[index]}});
    }
    QJsonObject sensor_duty;
    for (const auto& [name, duty] : sensor_duties(run)) {
        sensor_duty[QString::fromStdString(name)] = duty;
    }
    QJsonArray confusion;
    for (auto row = run.confusion.begin(); row != run.confusion.end(); row += std::ssize(model.classes)) {
        confusion.append(to_json(std::vector(row, row + std::ssize(model.classes))));
    }
    std::vector<std::string> warnings = run.data.warnings;
    warnings.insert(warnings.end(), run.warnings.begin(), run.warnings.end());
    QJsonObject json{{"method", gating::info_of(run.method()).name},
                     {"accuracy", run.accuracy},
                     {"float_accuracy", run.float_accuracy},
                     {"disagreement", run.disagreement},
                     {"saving", run.saving},
                     {"busiest_saving", run.busiest_saving},
                     {"transmit_rates", to_json(run.transmit_rates)},
                     {"lambda", to_json(run.price())},
                     {"bits", model.bits},
                     {"split", to_json(run.data.split)},
                     {"split_description", to_json(run.data.split_description)},
                     {"test_groups", to_json(run.data.test_groups.value_or(std::vector<std::string>()))},
                     {"train_samples", run.data.train_samples},
                     {"features", to_json(run.data.features)},
                     {"test_samples", run.data.test_samples},
                     {"steps", run.steps},
                     {"train_seconds", run.train_seconds},
                     {"classes", to_json(model.classes)},
                     {"devices", devices},
                     {"centre_weight_bytes", to_json(model.centre_cost().weight_bytes)},
                     {"class_rates", to_json(run.class_rates)},
                     {"confusion", confusion},
                     {"packet_loss", to_json(run.packet_loss)},
                     {"acknowledged_loss", to_json(run.acknowledged_loss)},
                     {"delay", to_json(run.delay)},
                     {"out_of_phase", to_json(run.out_of_phase)},
                     {"timer", to_json(run.timer)},
                     {"choice", to_json(run.choice)},
                     {"open_accuracy", to_json(run.open_accuracy)},
                     {"open_time_accuracy", to_json(run.open_time_accuracy)},
                     {"sensor_duty", sensor_duty},
                     {"still_share", run.still_share.value_or(0)},
                     {"heartbeat", to_json(model.remembers() ? run.resolved->heartbeat : std::nullopt)},
                     {"splice", run.splice()},
                     {"fixed_subset", to_json(run.fixed_subset)},
                     {"settings", to_json(run.settings)},
                     {"auto", run.auto_settings()},
                     {"warnings", to_json(warnings)}};
    run.scores().add_to(json);
    if (run.stream) {
        run.stream->add_to(json);
    }
    return json;
}

std::string text_of(const GatingRun& run) {
    const gating::GatedModel& model = run.model;
    const ClassScores scores = run.scores();
    std::string text = fmt::format("{}: {}, {} split ({})\n\n", run.data.name,
                                   gating::series_name(run.method()), run.data.split, run.data.held_out());
    if (run.data.features) {
        text += "Features  " + join(*run.data.features, ", ") + "\n";
    }
    text += accuracy_lines(run);
    text += fmt::format("Saving    {:.2f}x in all, {:.2f}x for the busiest device\n", run.saving,
                        run.busiest_saving);
    if (model.sends_answers()) {
        std::vector<std::string> parts;
        for (const auto& [name, duty] : sensor_duties(run)) {
            parts.push_back(fmt::format("{} on {:.1f}% of the time", name, 100 * duty));
        }
        if (run.still_share > 0) {
            parts.push_back(fmt::format("only waiting for motion {:.1f}%", 100 * *run.still_share));
        }
        text += "Sensors   " + join(parts, ", ") + "\n";
    }
    if (const auto lambda = run.price()) {
        text +=
            fmt::format("Lambda    {}{}\n", *lambda,
                        run.settings.lambda ? "" : " (chosen to cost about a point on validation samples)");
    }
    if (model.remembers()) {
        text += fmt::format("Heartbeat {} samples\n", *run.resolved->heartbeat);
    }
    text += fmt::format("Training  {} steps in {:.2f} s\n\n", run.steps, run.train_seconds);
    text += scores.text() + (run.stream ? run.stream->text() : "") +
            (model.remembers() ? run.pace_sentence() + "\n" : "") + "\n";

    std::size_t width = 6;
    for (const DeviceInput& device : model.input.devices) {
        width = std::max(width, device.name.size());
    }
    text += fmt::format("{:{}}  Transmits  Message  Weights  Accuracy if dead\n", "Device", width);
    for (int index = 0; index < std::ssize(model.devices); ++index) {
        const gating::Cost cost = model.device_cost(index);
        text += fmt::format("{:{}}  {:8.1f}%  {:>7}  {:>7}  {:15.1f}%\n", model.input.devices[index].name,
                            width, 100 * run.transmit_rates[index], format_bytes(cost.message_bytes),
                            format_bytes(static_cast<double>(cost.weight_bytes)),
                            100 * run.dead_device_accuracy[index]);
    }
    const auto add_row = [&](const char* name, const auto& points, const auto& cell) {
        text += fmt::format("\n{:22}", name);
        for (const auto& point : points) {
            text += fmt::format("{:>8}", cell(point));
        }
    };
    const auto accuracy = [](const auto& point) { return fmt::format("{:.1f}%", 100 * point.accuracy); };
    const auto late = [](const gating::LatePoint& point) { return point.late; };
    add_row("Packet loss", run.packet_loss,
            [](const gating::LossPoint& point) { return fmt::format("{:.0f}%", 100 * point.packet_loss); });
    add_row("  accuracy", run.packet_loss, accuracy);
    if (run.acknowledged_loss) {
        add_row("  if acknowledged", *run.acknowledged_loss, accuracy);
    }
    if (run.delay && run.out_of_phase) {
        add_row("Samples late, at most", *run.delay, late);
        add_row("  accuracy", *run.delay, accuracy);
        add_row("Rows out of phase", *run.out_of_phase, late);
        add_row("  accuracy", *run.out_of_phase, accuracy);
    }
    if (run.timer) {
        text += fmt::format("\n\nOn validation samples, sending on change scored {:.1f}%, and a timer that "
                            "saves as much {:.1f}%{}.",
                            100 * run.timer->change_validation_accuracy, 100 * run.timer->validation_accuracy,
                            run.timer->steps < run.steps ? " in a short trial" : "");
    }
    return text + "\n" + (run.fixed_subset ? "\n" + run.fixed_subset->sentence + "\n" : "");
}

class Gate : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"DATA", "A file, a folder, an archive or demo:NAME.", &data_.path}};
    }

    std::vector<OptionGroup> options() override {
        Settings energy = energy_.fields();
        energy.push_back(
            setting({"price-by-energy", "Price by energy",
                     "Set --message-prices from what each device's message costs on this radio."},
                    price_by_energy_));
        return {{"Gating", settings_.fields()},
                {"Data", data_.fields()},
                {"Error bars", trials_.fields()},
                {"Energy", energy},
                {"Saving to a file", save_.fields()}};
    }

    int run(Console& console) override {
        settings_.check();
        check_options(console);
        DataSource source = data_.source();
        save_.prepare();
        const Progress progress = console.progress();
        settle_sampling_rate(source, energy_, progress.part(0, 0));
        const Dataset data = make_dataset(read_table(source, progress.part(0, 0.15)), settings_.seed,
                                          progress.part(0.15, 0.2));
        console.warn(data.summary.warnings);
        energy_.check_devices(data.input);
        check_trials(trials_, data, settings_.seed);
        if (price_by_energy_) {
            settings_.message_prices =
                energy::message_prices(gating::untrained_model(data.input, data.classes, settings_), energy_);
        }
        const GatingRun run = gating::train(data, energy::with_hardware(settings_, data, energy_),
                                            console.threads, progress.part(0.2, 1));
        console.warn(run.warnings);
        const Run repeated =
            with_trials({source, energy_, make_result(run)}, trials_, data, console.threads, progress);
        save_.save(repeated);
        const energy::Estimate estimate = energy::estimate(run, energy_);
        QJsonObject json = json_of(run);
        json["energy"] = energy::report_json(estimate);
        add_trials_json(repeated, json);
        console.result(json, trials_text(repeated) + text_of(run) + "\n" + energy::report_text(estimate));
        return 0;
    }

private:
    // A command copied from the window may carry settings that its method does not use, so these only warn.
    void check_options(Console& console) const {
        const auto idle = [&](const char* name, bool used, const char* reason) {
            if (!used && console.given.contains(name)) {
                console.warn({fmt::format("--{} has no effect {}.", name, reason)});
            }
        };
        const bool paper = settings_.method == Method::paper;
        const bool learned = gating::info_of(settings_.method).priced;
        if (settings_.saving && settings_.lambda) {
            throw InputError("give --lambda or --saving, not both");
        }
        const bool remembers =
            gating::info_of(settings_.method).remembers || settings_.method == Method::open;
        for (const char* name : {"lambda", "gates", "message-prices"}) {
            idle(name, learned, "on a baseline");
        }
        for (const char* name : {"model", "message-values"}) {
            idle(name, learned || remembers, "on a baseline");
        }
        for (const char* name : {"heartbeat", "splice", "centre-state"}) {
            idle(name, remembers || settings_.method == Method::automatic, "without memory");
        }
        idle("saving", settings_.method != Method::base && settings_.method != Method::open,
             "when every device transmits");
        idle("gate", paper, "without --method paper");
        idle("gate-threshold", paper && settings_.gate == gating::SoftGate::sigmoid,
             "without --method paper --gate sigmoid");
    }

    DataOptions data_;
    SaveOptions save_;
    gating::GatingSettings settings_;
    energy::EnergySettings energy_;
    TrialSettings trials_;
    bool price_by_energy_ = false;
};

const Registration<Gate> gate_registration("gate", "Train a network whose devices decide when to transmit.");

} // namespace

} // namespace tacet::cli
