#include "fleet/learner.h"

#include "cli/data_options.h"
#include "commands/fleet_options.h"
#include "fleet/state_files.h"

namespace tacet::cli {
namespace {

class LearnerCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return {
            fleet_.experiment.argument(),
            {"DATA",
             "Labelled rows to learn from at the learner's own pace; - for standard input. Without it, the "
             "learner replays its share of the experiment's data in lock step.",
             &data_.path, false}};
    }

    std::vector<OptionGroup> options() override {
        Setting id = setting({"id", "Id", "Which learner this is, from 0. Required."}, id_,
                             {0, federated::max_learners - 1});
        id.optional = false;
        id.get = [] { return QJsonValue(""); }; // there is no default to show
        return {{"Learner",
                 {id, serial_.fields().front(),
                  setting({"state", "State",
                           "With DATA: the file that keeps what this learner has counted from one run to the "
                           "next. By default it lies beside the experiment."},
                          state_.file),
                  setting({"fresh", "Fresh",
                           "With DATA: start from the trained counts again, and replace the kept ones."},
                          state_.fresh)}},
                {"Broker", fleet_.broker.fields()},
                {"Experiment", fleet_.experiment.fields()},
                {"Data", data_.fields()}};
    }

    int run(Console& console) override {
        if (!id_) {
            throw InputError("Say which learner this is with --id N, from 0.");
        }
        const Run loaded = fleet_.load();
        const federated::FederatedRun& run = loaded.federated();
        fleet::check_learner_id(run, *id_);
        const Progress progress = console.progress();
        const fleet::Note note = notes_to(console, fmt::format("[{}] ", *id_));
        fleet::LearnerSummary summary;
        if (data_.path.empty()) {
            refuse_data_options(console);
            summary = fleet::replay_learner(
                run, *id_, fleet::read_share(loaded.source, run, *id_, console.threads, progress),
                fleet_.broker, progress, note);
        } else {
            run.model.input.refuse_filtered();
            if (state_.file.empty() && !run.model.floating) {
                state_.file = fleet::learner_state_path(fleet_.experiment.path(), fleet_.broker.fleet,
                                                        fleet::Codec(run), *id_);
            }
            summary = fleet::run_learner(
                run, *id_, fleet::open_feed(data_.source(loaded.source.recipe), run.model, serial_, progress),
                state_, fleet_.broker, progress, note);
        }
        QJsonObject json = summary.json();
        json["skipped_lines"] = to_json(serial_.skipped_lines);
        if (serial_.skipped_lines > 0) {
            note(fmt::format("Bad lines from the serial port, which were skipped: {}.",
                             serial_.skipped_lines));
        }
        console.result(json, summary.text());
        return summary.finished || !summary.lock_step ? 0 : 1;
    }

private:
    void refuse_data_options(const Console& console) {
        if (!state_.file.empty()) {
            throw InputError("--state needs DATA: a replay starts blank, as the simulation did.");
        }
        for (const Setting& option : data_.fields()) {
            if (console.given.contains(option.name)) {
                throw InputError("--{} needs DATA: a replay reads the data just as the experiment did.",
                                 option.name);
            }
        }
    }

    FleetOptions fleet_;
    DataOptions data_;
    fleet::SerialPort serial_;
    std::optional<int> id_;
    fleet::LearnerState state_;
};

const Registration<LearnerCommand>
    learner_registration("learner", "Runs one learner of a real fleet, through an MQTT broker.");

} // namespace
} // namespace tacet::cli
