#include "charts/design_chart.h"
#include "charts/page_description.h"
#include "cli/data_options.h"
#include "cli/experiment_options.h"
#include "cli/figure_options.h"
#include "experiment/design/sampling_rate.h"
#include "experiment/target.h"
#include "experiment/trials.h"
#include "support/text.h"

namespace tacet::cli {
namespace {

std::string table_of(const std::vector<DesignPoint>& designs) {
    std::string text =
        designs.empty()
            ? ""
            : "  validation     days    delay  design and sensor (* chosen, - outside the target)\n";
    for (const DesignPoint& design : designs) {
        text += fmt::format("{} {:9.1f}% {:8.0f} {:6.5g} s  {}; {}\n",
                            design.chosen          ? '*'
                            : design.within_target ? ' '
                                                   : '-',
                            100 * design.accuracy, design.life_days, design.delay_seconds,
                            (design.given ? "as given: " : "") + design.description, design.sensor);
    }
    return text;
}

void add_designs(const TargetAnswer& answer, const InputSpec& given, QJsonObject& json) {
    QJsonArray designs;
    for (const DesignPoint& design : answer.points) {
        designs.append(QJsonObject{{"design", to_json(design.description)},
                                   {"sensor", to_json(design.sensor)},
                                   {"validation_accuracy", design.accuracy},
                                   {"life_days", design.life_days},
                                   {"delay_seconds", design.delay_seconds},
                                   {"within_target", design.within_target},
                                   {"timer", design.timer},
                                   {"chosen", design.chosen}});
        if (design.chosen) {
            json["design"] = to_json(design.description);
            json["delay_seconds"] = design.delay_seconds;
        }
    }
    json["designs"] = designs;
    json["energy"] = energy::report_json(answer.run.estimate());
    json["test_groups"] = to_json(answer.run.data().test_groups.value_or(std::vector<std::string>()));
    if (const StreamScores* stream = stream_of(answer.run)) {
        stream->add_to(json);
    }
    if (answer.timer) {
        QJsonObject timer;
        answer.timer->add_to(timer);
        json["timer"] = timer;
    }
    if (answer.run.kind() == RunKind::gating && answer.run.gating().sensor_duty) {
        // A sensor goes by the name that it was given with. One that the design does without is never on.
        std::map<std::string, double> of_channel;
        for (std::size_t device = 0; const DeviceInput& kept : answer.run.input().devices) {
            const std::vector<double>& shares = answer.run.gating().sensor_duty->at(device++);
            for (std::size_t index = 0; const SensorInput& sensor : kept.sensors()) {
                of_channel[kept.channels[sensor.channels.front()].name] = shares.at(index++);
            }
        }
        QJsonObject duties;
        for (const DeviceInput& device : given.devices) {
            for (const SensorInput& sensor : device.sensors()) {
                duties[QString::fromStdString(sensor.name)] =
                    of_channel[device.channels[sensor.channels.front()].name];
            }
        }
        json["sensor_duty"] = duties;
    }
    if (const auto scores = answer.run.scores()) {
        json["balanced_accuracy"] = scores->balanced_accuracy;
        json["majority_accuracy"] = scores->majority_accuracy;
    }
}

std::string board_table(const gating::Frontier& frontier) {
    std::string text =
        fmt::format("{:<20}{:>16}{:>7}  {}\n", "series", "dear sensors on", "days", frontier.measure());
    for (const gating::FrontierPoint& point : frontier.points) {
        text +=
            fmt::format("{:<20}{:>15.1f}%{:>7.0f}  {:.1f}% ({:.1f} to {:.1f})\n", point.series(),
                        100 * point.sensor_duty.value_or(1), point.life_days.value_or(gating::Spread()).mean,
                        100 * point.accuracy.mean, 100 * point.accuracy.lowest, 100 * point.accuracy.highest);
    }
    return text + frontier.sentence;
}

std::string table_of(const gating::Frontier& frontier) {
    if (frontier.over_days()) {
        return board_table(frontier);
    }
    std::string text = fmt::format("{:<20}{:>6}{:>10}{:>9}{:>10}  over {}\n", "series", "bits", "lambda",
                                   "saving", "accuracy", frontier.settings.folds ? "folds" : "seeds");
    for (const gating::FrontierPoint& point : frontier.points) {
        text += fmt::format("{:<20}{:>6}{:>10}{:>8.2f}×{:>9.1f}%  {:.1f} to {:.1f}\n", point.series(),
                            point.settings.bits, point.lambda > 0 ? fmt::format("{:.3g}", point.lambda) : "",
                            point.saving.mean, 100 * point.accuracy.mean, 100 * point.accuracy.lowest,
                            100 * point.accuracy.highest);
    }
    return text + frontier.sentence;
}

std::string table_of(const federated::Frontier& frontier) {
    const bool repeated = frontier.settings.seeds > 1;
    std::string text =
        fmt::format("{:<22}{:>6}{:>11}{:>7}{:>12}{:>16}{}\n", "series", "bits", "threshold", "syncs", "bytes",
                    frontier.data.test_samples > 0 ? "held out" : "online", repeated ? "  over seeds" : "");
    for (const federated::FrontierPoint& point : frontier.points) {
        const bool dynamic = point.settings.sync == federated::Sync::dynamic;
        const Summary accuracy = point.accuracy_over_seeds();
        const std::string range =
            fmt::format("  {:.1f} to {:.1f}", 100 * accuracy.lowest, 100 * accuracy.highest);
        text +=
            fmt::format("{:<22}{:>6}{:>11}{:>7}{:>12.0f}{:>15.1f}%{}\n", federated::series_name(point.series),
                        point.settings.floating ? 32 : point.settings.bits,
                        dynamic ? fmt::format("{:g}", point.threshold) : "", point.syncs,
                        point.bytes_over_seeds().mean, 100 * accuracy.mean, repeated ? range : "");
    }
    return text;
}

// A sweep takes either kind of run, and some option names belong to both. So the method's options are
// kept as typed, and given to the right settings once the kind is known.
class EitherKind {
public:
    Settings fields(const std::function<Settings(RunKind)>& of_kind) {
        Settings merged;
        for (const RunKind kind : run_kinds) {
            for (const Setting& field : of_kind(kind)) {
                if (std::ranges::count(merged, field.name, &Setting::name) == 0) {
                    merged.push_back(field.kind == Setting::Kind::flag ? setting(field, flags_[field.name])
                                     : field.kind == Setting::Kind::texts
                                         ? setting(field, lists_[field.name])
                                         : setting(field, texts_[field.name]));
                    merged.back().help = "";
                }
                std::string& help = std::ranges::find(merged, field.name, &Setting::name)->help;
                help += fmt::format("{}[{}] {} Takes {}.", help.empty() ? "" : "\n", kind_name(kind),
                                    field.help, field.allowed());
            }
        }
        return merged;
    }

    // Throws InputError for an option or a value that this kind does not have.
    void apply(const Settings& fields, RunKind kind, const std::set<std::string>& given) const {
        for (const std::string& name : given) {
            if (!texts_.contains(name) && !flags_.contains(name) && !lists_.contains(name)) {
                continue;
            }
            if (std::ranges::count(fields, name, &Setting::name) == 0) {
                throw InputError("--{} does not apply to {} runs; --kind chooses the other.", name,
                                 kind_name(kind));
            }
            if (lists_.contains(name)) {
                find_setting(fields, name).set(to_json(lists_.at(name)));
                continue;
            }
            find_setting(fields, name)
                .parse(texts_.contains(name) ? texts_.at(name)
                       : flags_.at(name)     ? "true"
                                             : "false");
        }
    }

    const std::string& text(const std::string& name) const { return texts_.at(name); }

private:
    std::map<std::string, std::string> texts_;
    std::map<std::string, std::vector<std::string>> lists_;
    std::map<std::string, bool> flags_;
};

class Sweep : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"DATA", "A file, a folder, an archive or demo:NAME.", &data_.path}};
    }

    std::vector<OptionGroup> options() override {
        Settings own{
            setting(
                {"kind", "Kind",
                 "Which method to sweep. auto is gating, unless another option is for federated runs only."},
                kind_, std::vector<std::string>{"auto", "gating", "federated"}),
            setting({"battery-days", "Battery life",
                     "In place of a frontier, find the most accurate design whose first battery lasts this "
                     "long."},
                    battery_days_, {0.01, 1e9})};
        const Settings limits = target_.fields();
        own.insert(own.end(), limits.begin() + 1, limits.end());
        return {{"Sweep", own},
                {"Method", either_.fields([this](RunKind kind) { return fields_of(kind); })},
                {"Data", data_.fields()},
                {"Energy", setup_.energy.fields()},
                {"Plot of the frontier", figure_.fields()},
                {"Model found for --battery-days", save_.fields()}};
    }

    bool draws() const override { return !figure_.path().empty(); }

    int run(Console& console) override {
        const RunKind kind = choose_kind(console.given);
        either_.apply(fields_of(kind), kind, console.given);
        if (!battery_days_ &&
            (console.given.contains("max-delay") || console.given.contains("chip") || target_.grid)) {
            throw InputError("--max-delay, --chip and --grid are for the search that --battery-days starts.");
        }
        if (battery_days_ && kind == RunKind::federated && console.given.contains("out")) {
            throw InputError(
                "--out draws a frontier, which --battery-days does not trace for federated runs.");
        }
        if (study_.gating.folds && (battery_days_ || console.given.contains("seeds"))) {
            throw InputError("--folds repeats a frontier, in place of --seeds. To cross-validate a design, "
                             "add it to the command that --battery-days prints.");
        }
        const bool over_bits = study_.federated.over == federated::SweepAxis::bits;
        if (kind == RunKind::federated &&
            (over_bits ? setup_.federated.floating : setup_.federated.sync != federated::Sync::dynamic)) {
            throw InputError("A sweep over {}.",
                             over_bits ? "bits cannot take --float" : "delta needs --sync dynamic");
        }
        figure_.check(false);
        save_.prepare();
        setup_.source = data_.source();
        const Progress progress = console.progress();
        settle_sampling_rate(setup_.source, setup_.energy, progress.part(0, 0));
        const LoadedData data(setup_.source, setup_.seed(kind), progress.part(0, 0.05));
        const auto dataset = data.dataset(setup_.seed(kind), {});
        console.warn(dataset->summary.warnings);
        setup_.energy.check_devices(dataset->input);
        const std::string heading =
            fmt::format("{}; {}\n", dataset->summary.name,
                        study_.gating.folds ? fmt::format("{} folds of groups", *study_.gating.folds)
                                            : dataset->summary.split_description);

        if (battery_days_) {
            target_.amount = *battery_days_;
            const TargetAnswer answer =
                meet_target(kind, setup_, *dataset, target_, console.threads, progress.part(0.05, 1));
            save_.save(answer.run);
            QJsonObject json{{"met", answer.met},
                             {"sentence", to_json(answer.sentence)},
                             {"command", to_json(command_line(answer.run))},
                             {"split", to_json(dataset->summary.split)}};
            for (const auto& [name, value] : figures_of(answer.run)) {
                json.insert(QString::fromStdString(name), to_json(value));
            }
            add_designs(answer, dataset->input, json);
            console.result(json, heading + table_of(answer.points) + answer.sentence + "\n" +
                                     command_line(answer.run));
            figure_.save(ui::design_chart(answer.points, target_.amount));
            return answer.met ? 0 : 1;
        }
        const ui::Scene scene{.findings = run_study(request_for(Study::frontier, kind, setup_, study_, {},
                                                                dataset->input.devices.size() == 1),
                                                    &data, console.threads, progress.part(0.05, 1))};
        if (console.given.contains("save")) {
            Run run = run_method(kind, setup_, *dataset, console.threads, progress.part(1, 1));
            run.frontier = scene.findings.frontier;
            save_.save(run);
        }
        std::visit(
            [&](const auto& frontier) {
                console.result(to_json(*frontier).toObject(), heading + table_of(*frontier));
            },
            *scene.findings.frontier);
        figure_.save(ui::page_of(kind).chart("frontier").make(scene));
        return 0;
    }

private:
    Settings fields_of(RunKind kind) {
        Settings fields = study_.fields(kind);
        std::ranges::copy(setup_.method_fields(kind), std::back_inserter(fields));
        return fields;
    }

    RunKind choose_kind(const std::set<std::string>& given) {
        if (kind_ != "auto") {
            return kind_named(kind_);
        }
        const auto fits = [&](RunKind kind) {
            try {
                either_.apply(fields_of(kind), kind, given);
                return true;
            } catch (const InputError&) {
                return false;
            }
        };
        const bool federated =
            either_.text("over") == "delta" || (!fits(RunKind::gating) && fits(RunKind::federated));
        return federated ? RunKind::federated : RunKind::gating;
    }

    std::string kind_ = "auto";
    std::optional<double> battery_days_;
    Target target_;
    Setup setup_;
    StudySettings study_;
    EitherKind either_;
    DataOptions data_;
    FigureOptions figure_;
    SaveOptions save_;
};

const Registration<Sweep>
    sweep_registration("sweep",
                       "Trace accuracy against saving, battery life, threshold or bits, with the baselines.");

} // namespace
} // namespace tacet::cli
