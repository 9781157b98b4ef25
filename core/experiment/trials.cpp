#include "experiment/trials.h"

#include "data/read/sheet.h"
#include "experiment/kinds.h"
#include "support/parallel.h"
#include "support/text.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <numeric>

namespace tacet {
namespace {

Trial trial_of(const Run& run, int seed) {
    Trial trial{seed, run.data().test_groups.value_or(std::vector<std::string>())};
    for (const auto& [name, value] : describe(run.kind()).figures(run)) {
        trial.figures[QString::fromStdString(name)] = to_json(value);
    }
    if (const auto scores = run.scores()) {
        TrialCounts& counts = trial.counts.emplace();
        for (std::size_t label = 0; label < scores->classes.size(); ++label) {
            const double samples = counts.samples.emplace_back(static_cast<double>(scores->samples[label]));
            counts.right.push_back(samples > 0 ? std::round(samples * scores->recall[label]) : 0);
        }
        if (const StreamScores* stream = stream_of(run)) {
            counts.hours = stream->hours;
            for (const EventScores& each : stream->rare) {
                counts.events.push_back({each.name, each.events, each.found, each.false_alarms});
            }
            for (const auto& [name, value] : stream->figures()) {
                trial.figures[QString::fromStdString(name)] = value;
            }
        }
    }
    return trial;
}

std::vector<double> values_of(const Run& run, const QString& figure) {
    std::vector<double> values;
    for (const Trial& trial : run.trials) {
        if (trial.figures[figure].isDouble()) {
            values.push_back(trial.figures[figure].toDouble());
        }
    }
    return values;
}

// In a trial's JSON, "accuracy" is the held-out one wherever there is one.
QJsonObject as_reported(QJsonObject figures) {
    figures["accuracy"] = figures.take("headline_accuracy");
    return figures;
}

} // namespace

Settings TrialSettings::fields() {
    return {setting({"folds", "Folds",
                     "Cross-validate: deal the groups into this many parts, and test on each in turn. As "
                     "many folds as "
                     "groups leaves one out at a time. auto does not cross-validate."},
                    folds, {2, 1000}),
            setting({"repeats", "Repeats",
                     "Train with this many seeds, counting up from the seed, and report the spread."},
                    repeats, {1, 100})};
}

std::string TrialSettings::describe() const {
    const std::string seeds = fmt::format("{} seeds", repeats);
    return !folds ? seeds : fmt::format("{} folds{}", *folds, repeats > 1 ? " × " + seeds : "");
}

void check_trials(const TrialSettings& settings, const Dataset& data, int seed) {
    if (settings.folds) {
        make_dataset(data.table, seed, {}, Fold{0, *settings.folds});
    }
}

Run with_trials(Run run, const TrialSettings& settings, const Dataset& data, int threads,
                const Progress& progress) {
    run.trial_settings = settings;
    run.trials.assign(settings.count() > 1 ? settings.count() : 0, {});
    const Setup own = run.applied_to({});
    std::atomic<int> done = 0;
    const Progress stage([&](double, std::string_view) {
        progress.report(1.0 * done / settings.count(), fmt::format("Repeating over {}", settings.describe()));
        return true;
    });
    parallel_for(run.trials.size(), threads, [&](std::size_t index) {
        const int folds = settings.folds.value_or(1);
        const int seed = own.seed(run.kind()) + static_cast<int>(index) / folds;
        Setup setup = own;
        find_setting(setup.method_fields(run.kind()), "seed").set(seed);
        const auto fold =
            settings.folds ? std::optional(Fold{static_cast<int>(index) % folds, folds}) : std::nullopt;
        const bool is_own = index == 0 && !fold;
        run.trials[index] = trial_of(
            is_own ? run
                   : run_method(run.kind(), setup, make_dataset(data.table, seed, stage, fold), 1, stage),
            seed);
        ++done;
    });
    return run;
}

std::optional<Summary> spread_of(const Run& run, const std::string& figure) {
    const std::vector<double> values = values_of(run, QString::fromStdString(figure));
    return values.size() > 1 && values.size() == run.trials.size() ? std::optional(summarise(values))
                                                                   : std::nullopt;
}

const StreamScores* stream_of(const Run& run) {
    return run.visit([](const auto& result) { return result.stream ? &*result.stream : nullptr; });
}

std::optional<Pooled> pooled_of(const Run& run) {
    const std::size_t classes = run.classes().size();
    std::vector<double> samples(classes);
    std::vector<double> right(classes);
    Pooled pooled;
    std::map<std::string, TrialCounts::Events> sums;
    std::map<std::string, std::size_t> counted_in;
    const double seeds = run.trial_settings.repeats;
    for (const Trial& trial : run.trials) {
        if (!trial.counts || trial.counts->samples.size() != classes ||
            trial.counts->right.size() != classes) {
            return std::nullopt;
        }
        std::ranges::transform(samples, trial.counts->samples, samples.begin(), std::plus());
        std::ranges::transform(right, trial.counts->right, right.begin(), std::plus());
        pooled.hours += trial.counts->hours / seeds;
        for (const TrialCounts::Events& each : trial.counts->events) {
            sums[each.name].events += each.events;
            sums[each.name].found += each.found;
            sums[each.name].false_alarms += each.false_alarms;
            ++counted_in[each.name];
        }
        // A fold with no sample of a class lists it only if it has false alarms.
        for (std::size_t label = 0; label < classes; ++label) {
            const std::string name = run.classes()[label];
            if (trial.counts->samples[label] == 0 &&
                std::ranges::count(trial.counts->events, name, &TrialCounts::Events::name) == 0) {
                ++counted_in[name];
            }
        }
    }
    const double total = std::reduce(samples.begin(), samples.end());
    if (total <= 0) {
        return std::nullopt;
    }
    pooled.accuracy = std::reduce(right.begin(), right.end()) / total;
    pooled.majority_accuracy = std::ranges::max(samples) / total;
    const auto tested = static_cast<double>(classes - std::ranges::count(samples, 0));
    for (std::size_t label = 0; label < classes; ++label) {
        pooled.balanced_accuracy += samples[label] > 0 ? right[label] / samples[label] / tested : 0;
    }
    const auto mean = [seeds](int sum) { return static_cast<int>(std::lround(sum / seeds)); };
    if (const StreamScores* stream = stream_of(run)) {
        for (const EventScores& own : stream->rare) {
            // A class that is rare in only some of the trials was not counted in the others.
            if (const TrialCounts::Events& sum = sums[own.name]; counted_in[own.name] == run.trials.size()) {
                pooled.events.push_back({.name = own.name,
                                         .events = mean(sum.events),
                                         .found = mean(sum.found),
                                         .false_alarms = mean(sum.false_alarms),
                                         .limit = own.limit});
            }
        }
    }
    return pooled;
}

void add_trials_json(const Run& run, QJsonObject& json) {
    if (run.trials.empty()) {
        return;
    }
    QJsonArray trials;
    for (const Trial& trial : run.trials) {
        QJsonObject entry = as_reported(trial.figures);
        entry["seed"] = trial.seed;
        entry["test_groups"] = to_json(trial.test_groups);
        trials.append(entry);
    }
    QJsonObject spreads;
    for (const QString& figure : run.trials.front().figures.keys()) {
        if (const auto spread = spread_of(run, figure.toStdString())) {
            spreads[figure] = QJsonObject{{"mean", spread->mean},
                                          {"deviation", spread->deviation},
                                          {"lowest", spread->lowest},
                                          {"highest", spread->highest}};
        }
    }
    json[run.trial_settings.folds ? "folds" : "repeats"] = trials;
    json["spread"] = as_reported(spreads);
    if (const auto pooled = pooled_of(run)) {
        QJsonObject events;
        for (const EventScores& each : pooled->events) {
            events[QString::fromStdString(each.name)] = each.json(pooled->hours);
        }
        json["pooled"] = QJsonObject{{"accuracy", pooled->accuracy},
                                     {"balanced_accuracy", pooled->balanced_accuracy},
                                     {"majority_accuracy", pooled->majority_accuracy},
                                     {"hours", pooled->hours},
                                     {"events", events}};
    }
}

std::string trials_text(const Run& run, bool named) {
    const auto accuracy = spread_of(run, "headline_accuracy");
    if (!accuracy) {
        return "";
    }
    std::string text =
        fmt::format("Over {}: accuracy {:.1f} ± {:.1f}% (mean ± standard deviation; {:.1f} to {:.1f})\n",
                    run.trial_settings.describe(), 100 * accuracy->mean, 100 * accuracy->deviation,
                    100 * accuracy->lowest, 100 * accuracy->highest);
    if (const auto majority = spread_of(run, "majority_accuracy")) {
        const bool better =
            paired_verdict(values_of(run, "headline_accuracy"), values_of(run, "majority_accuracy")) > 0;
        text += fmt::format("Always answering the commonest class scores {:.1f} ± {:.1f}%. The paired "
                            "differences {} the model to be better.\n",
                            100 * majority->mean, 100 * majority->deviation, better ? "show" : "do not show");
    }
    if (const auto time = spread_of(run, "time_accuracy")) {
        text += fmt::format("The standing answer is right {:.1f} ± {:.1f}% of the time.\n", 100 * time->mean,
                            100 * time->deviation);
    }
    if (const auto pooled = pooled_of(run)) {
        text +=
            fmt::format("Over all of their samples together: accuracy {:.1f}%, balanced accuracy {:.1f}%.\n",
                        100 * pooled->accuracy, 100 * pooled->balanced_accuracy);
        for (const EventScores& each : pooled->events) {
            text += fmt::format("Events of \"{}\"{}: {}.\n", excerpt(each.name),
                                run.trial_settings.repeats > 1 ? ", for a mean seed" : " in all folds",
                                each.text(pooled->hours));
        }
    }
    text += "Seed  Accuracy  Held out\n";
    for (const Trial& trial : run.trials) {
        text += fmt::format(
            "{:4}  {:7.1f}%  {}\n", trial.seed, 100 * trial.figures["headline_accuracy"].toDouble(),
            named || trial.test_groups.empty() ? listed(trial.test_groups, 6)
                                               : counted(std::ssize(trial.test_groups), "group"));
    }
    return text + "\n";
}

} // namespace tacet
