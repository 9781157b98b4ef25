// A training from end to end: choose the settings, select a network, finish and quantise it, set what follows
// the scores on validation samples, and only then look at the test samples.
#include "gating/decision/tuning.h"
#include "gating/methods/methods.h"
#include "gating/model/evaluate.h"
#include "gating/model/health.h"
#include "gating/model/quantise.h"
#include "gating/model/sensing.h"
#include "gating/model/thresholds.h"
#include "gating/train/choices.h"
#include "gating/train/model_selection.h"
#include "gating/training.h"
#include "support/parallel.h"

#include <QJsonDocument>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tacet::gating {

namespace {

// All that comes of training, before the sensors and the decision are set. No test sample has shaped it.
struct TrainedNetwork {
    GatingRun run;
    Network floating;
    std::vector<Validation> validations;
};

// From 8 bits up, rounding the finished network loses next to nothing. Raw features have long tails and need
// more.
bool needs_fine_tuning(const Plan& plan, int bits) {
    return bits < (plan.shape.values > 0 ? 8 : 10);
}

// Under a budget, this also moves the thresholds of news to it, in `floating` too if that is given.
GatedModel integer_model(Trainer& trainer, const GatingSettings& settings, std::span<const int> samples,
                         int threads, const Poll& poll, Network* floating = nullptr) {
    constexpr std::size_t most_calibrated = 16'384;
    const Dataset& data = trainer.pass().inputs().data;
    const Plan& plan = trainer.plan();
    GatedModel model = quantise(trainer.network(), settings.bits, trainer.pass(), samples);
    if (plan.goal.rate && model.remembers()) {
        const Playlist some = playlist_of_some(data, samples, plan, most_calibrated);
        const std::vector<double> factors = meet_rate(model, some, encode(model, data, some, threads, poll),
                                                      *plan.goal.rate, settings.budget, poll);
        for (std::size_t device = 0; device < factors.size() && floating != nullptr; ++device) {
            floating->devices[device].threshold = static_cast<float>(factors[device]);
        }
    }
    return model;
}

// Alarms need more hours than one fold holds, so each fold of the training groups gets a sister of the
// network.
std::vector<Validation> cross_validations(const TrainingData& training, const GatingSettings& resolved,
                                          Monitor& monitor) {
    std::vector<Validation> sisters(cross_folds);
    monitor.begin("Training on folds, for the alarms", 0.9, std::int64_t{cross_folds} * *resolved.steps);
    parallel_for(sisters.size(), training.threads(), [&](std::size_t index) {
        const int fold = 1 + static_cast<int>(index);
        const ModelSelection selection(training, resolved, fold, monitor);
        Trainer trainer(selection.plan, selection.inputs, 0, monitor.poll());
        trainer.explore(selection.samples.kept, monitor.count());
        sisters[index] = {integer_model(trainer, resolved, selection.samples.kept, 1, monitor.poll()),
                          training.fold(fold)->held};
    });
    return sisters;
}

TrainedNetwork train_network(const TrainingData& training, GatingRun run, Monitor& monitor) {
    const Dataset& data = training.data();
    const int threads = training.threads();
    GatingSettings settings = run.settings;
    run.choice = choose_network(training, settings, monitor);
    if (info_of(settings.method).priced && !settings.lambda && !settings.saving &&
        !make_plan(data, settings).shape.is_board()) {
        // A point of accuracy can be every event of a rare class, so alarms pay no price unasked.
        settings.lambda = settings.alarms.events.empty() ? choose_lambda(training, settings, monitor) : 0;
    }
    auto selection = std::make_unique<ModelSelection>(training, settings, 0, monitor);
    Candidate winner = info_of(selection->plan.method).select(*selection);
    // Memory did harm with the gates open, but a tight budget may need it all the same.
    if (settings.method == Method::hard && method_for(data, run.settings) == Method::change &&
        settings.saving) {
        settings.method = Method::change;
        auto other = std::make_unique<ModelSelection>(training, settings, 0, monitor);
        if (Candidate rival = select_only(*other);
            rival.validation.weighted_accuracy > winner.validation.weighted_accuracy + validation_noise) {
            run.choice = {"memory, which this saving needs", run.choice->chosen,
                          rival.validation.weighted_accuracy, winner.validation.weighted_accuracy};
            winner = std::move(rival);
            selection = std::move(other);
        }
    }
    Trainer& trainer = *winner.trainer;
    run.fixed_subset = std::move(winner.fixed_subset);
    run.resolved = trainer.plan().resolve(run.settings);
    run.class_weights.emplace(selection->inputs.class_weights.begin(), selection->inputs.class_weights.end());
    run.timer = winner.timer;
    run.lambda = trainer.lambda();
    run.steps = trainer.plan().steps;

    std::vector<Validation> validations;
    if (settings.alarms.events.empty()) {
        validations.push_back(
            {quantise(trainer.network(), std::max(settings.bits, 8), trainer.pass(), selection->samples.kept),
             training.fold(0)->held});
    } else {
        validations = cross_validations(training, *run.resolved, monitor);
    }
    if (trainer.plan().goal.rate) {
        trainer.tighten(selection->surprise(winner));
    }

    // A narrow model is fine-tuned with its rounding. Its twin finishes in floating point, to show the cost.
    std::optional<Trainer> twin;
    if (needs_fine_tuning(trainer.plan(), settings.bits)) {
        twin = trainer;
    }
    monitor.begin("Fine-tuning", 0.95, (run.steps - trainer.steps_taken()) * (twin ? 2 : 1));
    parallel_for(twin ? 2 : 1, threads, [&](std::size_t task) {
        if (task == 0) {
            trainer.finish(data.train, twin ? settings.bits : 0, monitor.follow(winner.curve));
        } else {
            twin->finish(data.train, 0, monitor.count());
        }
    });
    run.train_seconds = trainer.seconds();
    run.curve = std::move(winner.curve);
    Network floating = (twin ? *twin : trainer).network();
    run.model = integer_model(trainer, settings, data.train, threads, monitor.poll(), &floating);
    return {std::move(run), std::move(floating), std::move(validations)};
}

// A board's lambda and all alarm settings act after training, so moving them reuses the network.
std::shared_ptr<const TrainedNetwork> kept_network(const TrainingData& training, const GatingRun& run,
                                                   const Plan& plan, Monitor& monitor) {
    static Memo<TrainedNetwork> memo(2);
    GatingSettings bearing = run.settings;
    if (!plan.shape.is_board() && bearing.alarms.events.empty()) {
        return std::make_shared<const TrainedNetwork>(train_network(training, run, monitor));
    }
    bearing.alarms = {.events = bearing.alarms.events};
    if (plan.shape.is_board()) {
        bearing.lambda = bearing.sensor_duty = std::nullopt;
        bearing.sensing = Sensing::automatic;
    }
    const QJsonArray key{to_json(training.key()), to_json(bearing), to_json(plan.shape.switched),
                         to_json(training.data().test)};
    return memo.get(QJsonDocument(key).toJson(QJsonDocument::Compact).toStdString(),
                    [&] { return train_network(training, run, monitor); });
}

// Sets the stages around the network: its sensors' checks and plan, and the decision.
void tune(GatingRun& run, const Dataset& data, std::vector<Validation> validations,
          const GatingSettings& settings, int threads, const Poll& poll, bool brief = false) {
    fit_health(run.model, data);
    const double lambda = tune_sensing(run.model, data, validations, settings, threads, poll, brief);
    if (run.model.sends_answers()) {
        run.lambda = lambda;
        run.resolved->lambda = run.price();
    }
    for (Validation& validation : validations) {
        validation.model.sensing = run.model.sensing;
    }
    tune_decision(run.model, data, validations, settings.alarms, threads, poll);
    if (const std::vector<bool> read = run.model.features_read(); std::ranges::count(read, false) > 0) {
        run.model.input.skip_unread(read);
    }
    run.model.check();
}

// The floating-point network gets the sensors that the integer one asked for.
std::vector<int> float_answers(const GatingRun& run, const Network& network, const Inputs& inputs,
                               const Playlist& playlist, int threads, const Poll& poll) {
    Pass pass(network, inputs, 4 * lane_multiple, poll);
    const std::vector<std::uint8_t> sensed =
        network.shape.switched.empty() ? std::vector<std::uint8_t>()
                                       : replay(run.model, inputs.data, playlist, threads, poll).sensed;
    std::vector<int> answers;
    for (const Stretch stretch : playlist.stretches) {
        Conditions conditions{.masked = !sensed.empty()};
        for (int first = stretch.first, end = first + stretch.count; first < end; first += pass.capacity()) {
            const int count = std::min(pass.capacity(), end - first);
            for (int sensor = 0; sensor < std::ssize(network.shape.switched); ++sensor) {
                std::copy_n(&sensed[first], count, pass.sensed(sensor));
                std::fill_n(pass.spoke(0), count, 1.F);
            }
            std::ranges::copy(
                assess(pass, network, std::span(playlist.samples).subspan(first, count), conditions)
                    .predictions,
                std::back_inserter(answers));
            conditions.timeline.restarts = 0;
        }
    }
    return answers;
}

void warn(GatingRun& run, const Dataset& data) {
    const GatingSettings& settings = run.settings;
    if (data.test.empty()) {
        run.warnings.emplace_back(
            "No samples are held out, so the figures come from the training samples and flatter the model.");
    }
    const double saving = settings.budget == Budget::busiest ? run.busiest_saving : run.saving;
    if (std::ranges::max(run.transmit_rates) == 0) {
        run.warnings.push_back(fmt::format("No device ever transmits, so the centre can only guess. {}",
                                           settings.lambda || settings.saving
                                               ? "Lower lambda or the saving."
                                               : "On validation samples, listening did no better."));
    } else if (run.model.sends_answers()) {
        if (settings.saving && saving < 0.95 * *settings.saving) {
            run.warnings.push_back(fmt::format("A single board sends whenever its answer changes, which "
                                               "saves only {:.3g}× on the test samples.",
                                               saving));
        }
    } else if (run.model.remembers()) {
        if (settings.saving && saving < 0.95 * *settings.saving) {
            run.warnings.push_back(fmt::format(
                "The test samples save only {:.3g}×. {}", saving,
                *run.resolved->heartbeat < 1.5 * *settings.saving
                    ? "Heartbeats take most of the budget; give a longer --heartbeat."
                    : "They change more often than the training samples, or their recordings are short."));
        }
    } else if (settings.saving && settings.method != Method::base && settings.method != Method::limbase &&
               settings.method != Method::open && std::abs(saving / *settings.saving - 1) > 0.05 &&
               !(run.fixed_subset && run.fixed_subset->chosen)) {
        run.warnings.push_back(fmt::format("The gates were set to save {:.3g}× on the training samples, but "
                                           "save {:.3g}× on the test samples.",
                                           *settings.saving, saving));
    } else if (settings.method == Method::paper && !settings.saving && run.lambda > 0 && saving < 1.02) {
        run.warnings.emplace_back(
            "Nothing is saved: the l1 penalty can be escaped by shrinking the gates without "
            "closing them. Ask for a saving, or use the hard method.");
    }
}

// A run keeps no figures of the hardware, which are given anew for each training.
GatingSettings without_hardware(GatingSettings settings) {
    settings.sensor_prices.clear();
    settings.start_up_seconds = 0;
    settings.wake_on_motion = false;
    return settings;
}

} // namespace

GatingRun train(const Dataset& data, const GatingSettings& settings, int threads, const Progress& progress,
                const Preview& preview) {
    const Plan plan = make_plan(data, settings);
    check_alarms(settings.alarms, data);
    const TrainingData training(data, settings, threads, progress);
    const GatingRun shown{.settings = without_hardware(settings), .data = data.summary, .steps = plan.steps};
    Monitor monitor(shown, data, plan, progress, preview);
    const auto trained = kept_network(training, {.settings = settings, .data = data.summary}, plan, monitor);

    monitor.begin("Testing the integer model", 1, 1);
    GatingRun run = trained->run;
    run.settings = shown.settings;
    run.data = data.summary;
    run.resolved = without_hardware(*run.resolved);
    run.resolved->alarms = settings.alarms;
    run.resolved->sensing = settings.sensing;
    run.resolved->sensor_duty = settings.sensor_duty;
    tune(run, data, trained->validations, settings, threads, monitor.poll());
    const Playlist playlist = run.playlist(data);
    evaluate(
        run, data, playlist,
        float_answers(run, trained->floating, training.inputs_for({}), playlist, threads, monitor.poll()),
        threads, monitor.poll());
    run.curve.push_back({run.steps, run.accuracy, run.transmit_rates});
    warn(run, data);
    return run;
}

GatingSettings settled(const Dataset& data, GatingSettings settings, int threads, const Progress& progress) {
    const GatingRun unseen;
    const Preview none;
    Monitor monitor(unseen, data, make_plan(data, settings), progress, none);
    choose_network(TrainingData(data, settings, threads, progress), settings, monitor);
    return settings;
}

GatingRun train_trial(const Dataset& data, const GatingSettings& settings, int threads,
                      const Progress& progress) {
    const Poll poll = [&] { progress.report(0, "Training briefly"); };
    Plan plan = make_plan(data, settings);
    check_alarms(settings.alarms, data);
    plan.steps = settings.steps.value_or(trial_steps(plan));
    const TrainingData training(data, settings, threads, progress);
    training.fit(plan, -1);
    const Inputs inputs = training.inputs_for(plan);
    Trainer trainer(plan, inputs, 0, poll);
    trainer.explore(data.train);
    if (needs_fine_tuning(plan, settings.bits)) {
        trainer.finish(data.train, settings.bits);
    }
    GatingRun run{.settings = without_hardware(settings),
                  .data = data.summary,
                  .lambda = trainer.lambda(),
                  .steps = plan.steps,
                  .train_seconds = trainer.seconds()};
    run.resolved = plan.resolve(run.settings);
    run.class_weights.emplace(inputs.class_weights.begin(), inputs.class_weights.end());
    run.model = integer_model(trainer, settings, data.train, threads, poll);
    tune(run, data, {{run.model, reported_samples(data)}}, settings, threads, poll, true);
    evaluate(run, data, run.playlist(data), {}, threads, poll, Figures::orders);
    return run;
}

GatedModel untrained_model(const InputSpec& input, const std::vector<std::string>& classes,
                           const GatingSettings& settings) {
    constexpr int samples = 16;
    Dataset blank{.input = input, .classes = classes, .clocked = input.has_clock()};
    blank.breaks = {0};
    blank.labels.resize(samples);
    blank.groups.resize(samples);
    blank.features.resize(std::size_t{samples} * input.feature_count());
    blank.train.resize(samples);
    std::iota(blank.train.begin(), blank.train.end(), 0);
    const Inputs inputs(blank);
    Trainer trainer(make_plan(blank, settings), inputs, 0, [] {});
    return quantise(trainer.network(), settings.bits, trainer.pass(), blank.train);
}

} // namespace tacet::gating
