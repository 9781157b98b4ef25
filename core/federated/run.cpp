#include "federated/run.h"

#include "support/text.h"

#include <algorithm>

namespace tacet::federated {

Totals& Totals::operator+=(const Totals& other) {
    samples += other.samples;
    messages_sent += other.messages_sent;
    bytes_sent += other.bytes_sent;
    messages_received += other.messages_received;
    bytes_received += other.bytes_received;
    wake_ups += other.wake_ups;
    syncs += other.syncs;
    sweeps += other.sweeps;
    updates += other.updates;
    return *this;
}

void FederatedRun::check() const {
    const auto is_class = [&](int label) { return label >= 0 && label < std::ssize(model.classes); };
    const auto is_sound = [](Totals totals) {
        bool sound = true;
        totals.members(
            [&](const char*, std::int64_t value) { sound = sound && value >= 0 && value >> 52 == 0; });
        return sound;
    };
    if (std::ssize(learners) != model.rules.learners || !std::ranges::all_of(learners, is_sound)) {
        throw InputError("the learners' totals do not fit the model");
    }
    if (rounds < 1 || rounds > planned_rounds || history.empty() || history.back().round != rounds) {
        throw InputError("the history does not fit the number of rounds");
    }
    if (!(lowest_threshold > 0 && lowest_threshold <= highest_threshold && highest_threshold <= max_delta)) {
        throw InputError("the range of thresholds is impossible");
    }
    if (baseline &&
        (baseline->learners.size() != learners.size() || baseline->history.size() != history.size() ||
         !std::ranges::all_of(baseline->learners, is_sound) ||
         !std::ranges::all_of(baseline->history, is_sound))) {
        throw InputError("the baseline does not fit the run");
    }
    if (confusion && (confusion->size() != model.classes.size() * model.classes.size() ||
                      std::ranges::min(*confusion) < 0)) {
        throw InputError("the confusion matrix does not fit the classes");
    }
    int previous = 0;
    for (const HistoryEntry& entry : history) {
        if (entry.round <= std::exchange(previous, entry.round) ||
            entry.divergence.size() != learners.size() || entry.synced.size() != learners.size() ||
            entry.learner < 0 || entry.learner >= std::ssize(learners) || !is_class(entry.truth) ||
            !is_class(entry.prediction) || !is_sound(entry.totals)) {
            throw InputError("the history is damaged at round {}", entry.round);
        }
    }
}

std::optional<ClassScores> FederatedRun::class_scores() const {
    return confusion ? std::optional(ClassScores(model.classes, *confusion, {}, beats_majority))
                     : std::nullopt;
}

FederatedSettings FederatedRun::resolved_settings() const {
    FederatedSettings resolved = settings;
    resolved.structure = model.structure;
    resolved.fraction_bits = model.floating ? std::nullopt : std::optional(model.fraction_bits);
    resolved.smoothing = model.smoothing;
    resolved.delta = model.rules.threshold;
    resolved.method = model.rules.method;
    resolved.protocol = model.rules.protocol;
    resolved.rounding = model.rules.rounding;
    resolved.balancing = model.rules.balancing ? Balancing::partial : Balancing::none;
    return resolved;
}

QJsonObject FederatedRun::auto_settings() const {
    const QJsonObject asked = to_json(settings).toObject();
    const QJsonObject resolved = to_json(resolved_settings()).toObject();
    QJsonObject taken;
    for (const QString& name : asked.keys()) {
        if (asked[name] != resolved[name]) {
            taken[name] = resolved[name];
        }
    }
    if (settings.class_weights == ClassWeights::automatic) {
        taken["class-weights"] =
            class_weight_power > 0 ? to_json(fmt::format("power {}", *class_weight_power)) : "none";
    }
    return taken;
}

QJsonObject report_json(const FederatedRun& run) {
    const FederatedModel& model = run.model;
    Totals all;
    for (const Totals& learner : run.learners) {
        all += learner;
    }
    QJsonArray edges;
    for (const Edge& edge : model.edges()) {
        edges.append(QJsonArray{to_json(edge.from_name), to_json(edge.to_name)});
    }
    std::vector<std::string> warnings = run.data.warnings;
    warnings.insert(warnings.end(), run.warnings.begin(), run.warnings.end());
    QJsonObject json{
        {"method", to_json(run.resolved_settings())["method"]},
        {"accuracy", run.accuracy},
        {"final_accuracy", run.final_accuracy},
        {"test_accuracy", to_json(run.test_accuracy)},
        {"disagreement", to_json(run.disagreement)},
        {"loss", 1 - run.accuracy},
        {"bytes", to_json(run.bytes)},
        {"bytes_up", to_json(all.bytes_sent)},
        {"bytes_down", to_json(all.bytes_received)},
        {"messages", to_json(all.messages())},
        {"syncs", run.syncs},
        {"partial_syncs", run.partial_syncs},
        {"rounds", run.rounds},
        {"learners", model.rules.learners},
        {"batch", model.rules.batch},
        {"holdout_samples", run.holdout_samples},
        {"parameters", to_json(model.parameter_count())},
        {"structure", to_json(structure_name(model.structure))},
        {"edges", edges},
        {"float", model.floating},
        {"bits", model.floating ? 32 : model.bits},
        {"fraction_bits", model.floating ? QJsonValue() : model.fraction_bits},
        {"delta", run.threshold()},
        {"delta_range", QJsonArray{run.lowest_threshold, run.highest_threshold}},
        {"flash_bytes", to_json(model.flash_bytes())},
        {"ram_bytes", to_json(model.ram_bytes())},
        {"model_sha256", to_json(model.sha256())},
        {"split", to_json(run.data.split)},
        {"split_description", to_json(run.data.split_description)},
        {"settings", to_json(run.settings)},
        {"auto", run.auto_settings()},
        {"class_weight_power", run.class_weight_power.value_or(0)},
        {"test_groups", to_json(run.data.test_groups.value_or(std::vector<std::string>()))},
        {"warnings", to_json(warnings)},
    };
    if (const std::optional<ClassScores> scores = run.class_scores()) {
        scores->add_to(json);
    }
    if (run.stream) {
        run.stream->add_to(json);
    }
    return json;
}

std::string report_text(const FederatedRun& run) {
    const FederatedModel& model = run.model;
    std::string text;
    const auto line = [&](const char* label, const std::string& value) {
        text += fmt::format("{:<18}{}\n", label, value);
    };
    line("Data", fmt::format("{} (split {}: {})", run.data.name, run.data.split, run.data.held_out()));
    const std::optional<ClassScores> scores = run.class_scores();
    const std::string verdict = scores && scores->no_better_than_majority ? ", " + scores->verdict() : "";
    if (run.test_accuracy) {
        line("Held-out accuracy", fmt::format("{:.1f}% on {} samples{}", 100 * *run.test_accuracy,
                                              run.data.test_samples, verdict));
        text += scores ? scores->text() : "";
        text += run.stream ? run.stream->text() : "";
    }
    line("Online accuracy",
         fmt::format("{:.1f}% in the last quarter of the rounds{}; {:.1f}% over all",
                     100 * run.final_accuracy, run.test_accuracy ? "" : verdict, 100 * run.accuracy));
    text += scores && !run.test_accuracy ? scores->text() : "";
    line("Model", fmt::format("{}, {}, {} parameters of {}",
                              to_json(run.resolved_settings())["method"].toString().toStdString(),
                              structure_name(model.structure), model.parameter_count(),
                              model.floating ? "32-bit floating point"
                                             : fmt::format("{}, {} of them fractional",
                                                           counted(model.bits, "bit"), model.fraction_bits)));
    line("Rounds", fmt::format("{}, with {} learners and batches of {}", run.rounds, model.rules.learners,
                               model.rules.batch));
    if (run.class_weight_power > 0) {
        line("Class weights",
             fmt::format("rare classes are favoured, with the power {}", *run.class_weight_power));
    }
    line("Synchronisations", run.partial_syncs > 0
                                 ? fmt::format("{}, {} of them partial", run.syncs, run.partial_syncs)
                                 : fmt::format("{}", run.syncs));
    if (model.rules.sync == Sync::dynamic) {
        line("Threshold", fmt::format("{} (useful from {} to {})", run.threshold(), run.lowest_threshold,
                                      run.highest_threshold));
    }
    line("Bytes", fmt::format("{} in both directions", format_bytes(static_cast<double>(run.bytes))));
    line("Model SHA-256", model.sha256());
    return text;
}

} // namespace tacet::federated
