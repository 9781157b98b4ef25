#include "experiment/lesson.h"

#include "gating/studies/recovery.h"
#include "support/files.h"

#include <QDir>

namespace tacet {
namespace {

// A misspelt key would otherwise pass for an optional one left out.
void refuse_unread_keys(const QJsonValue& given, const QJsonValue& understood) {
    for (const QString& key : given.toObject().keys()) {
        if (!understood.toObject().contains(key)) {
            throw InputError("a lesson has no key \"{}\".", key.toStdString());
        }
        refuse_unread_keys(given[key], understood[key]);
    }
    for (qsizetype index = 0; index < given.toArray().size(); ++index) {
        refuse_unread_keys(given[index], understood[index]);
    }
}

// The final loss and distance of the gate weights: relu_loss_1, sigmoid_distance_4 and so on.
Figures recovery_figures(const std::vector<gating::RecoveryCurve>& curves) {
    Figures figures;
    for (const gating::RecoveryCurve& curve : curves) {
        const char* gate = curve.gate == gating::SoftGate::relu ? "relu" : "sigmoid";
        figures[fmt::format("{}_loss_{}", gate, curve.noise_level)] = curve.loss.back();
        figures[fmt::format("{}_distance_{}", gate, curve.noise_level)] = curve.w_distance.back();
    }
    return figures;
}

Settings lesson_fields(Setup& setup, const std::string& page) {
    Settings fields = setup.method_fields(kind_named(page));
    std::ranges::copy(setup.energy.fields(), std::back_inserter(fields));
    return fields;
}

double figure(const Figures& figures, const std::string& name) {
    const auto found = figures.find(name);
    if (found == figures.end()) {
        throw InputError("This page has no figure named \"{}\".", name);
    }
    return found->second;
}

} // namespace

Setup Lesson::setup(int step) const {
    Setup setup{{steps.at(step).data.value_or(data), recipe.value_or(QJsonObject())}};
    const Settings fields = lesson_fields(setup, page);
    for (const Setting& field : fields) {
        if (field.former && version.value_or(1) == 1) {
            field.set(*field.former);
        }
    }
    apply_settings(fields, settings.value_or(QJsonObject()));
    apply_settings(fields, steps[step].settings.value_or(QJsonObject()));
    return setup;
}

std::string Lesson::view_of(int step) const {
    return steps.at(step).view.value_or(view.value_or("overview"));
}

std::vector<SettingChange> Lesson::changes(int step) const {
    Setup before = step > 0 ? setup(step - 1) : Setup();
    Setup after = setup(step);
    const Settings earlier = lesson_fields(before, page);
    std::vector<SettingChange> changed;
    for (const Setting& field : lesson_fields(after, page)) {
        if (field.get() != find_setting(earlier, field.name).get()) {
            changed.push_back({field.name, field.label, field.text().empty() ? "none" : field.text()});
        }
    }
    return changed;
}

Lesson load_lesson(const std::string& path) {
    const QJsonObject json = parse_json_object(read_file(path), path);
    const auto resolve = [folder = QFileInfo(QString::fromStdString(path)).absoluteDir()](std::string& data) {
        data = is_demo(data) ? data : folder.absoluteFilePath(QString::fromStdString(data)).toStdString();
    };
    try {
        auto lesson = from_json<Lesson>(json);
        refuse_unread_keys(json, to_json(lesson));
        if (const int version = lesson.version.value_or(1); version != 1 && version != 2) {
            throw InputError("the version is {}, but this Tacet reads 1 and 2.", version);
        }
        if (lesson.steps.empty()) {
            throw InputError("a lesson needs a step.");
        }
        resolve(lesson.data);
        for (int index = 0; LessonStep & step : lesson.steps) {
            if (step.data) {
                resolve(*step.data);
            }
            for (const Claim& claim : step.claims.value_or(std::vector<Claim>())) {
                if (!claim.above && !claim.below) {
                    throw InputError("the claim on {} needs \"above\" or \"below\".", claim.figure);
                }
                if (claim.times_step && (*claim.times_step < 1 || *claim.times_step > index)) {
                    throw InputError("times_step is {}, which is no earlier step.", *claim.times_step);
                }
            }
            lesson.setup(index++);
        }
        return lesson;
    } catch (const InputError& error) {
        throw InputError("{}: {}", path, error.what());
    }
}

std::vector<std::string> built_in_lessons() {
    std::vector<std::string> paths;
    for (const QFileInfo& file : QDir(":/lessons").entryInfoList(QDir::Files, QDir::Name)) {
        paths.push_back(file.filePath().toStdString());
    }
    return paths;
}

std::vector<Verdict> check_claims(const Lesson& lesson, int threads, const Progress& progress) {
    const RunKind kind = kind_named(lesson.page);
    const auto count = static_cast<double>(lesson.steps.size());
    std::vector<Figures> figures;
    std::vector<Verdict> verdicts;
    std::optional<std::pair<int, Figures>> recovery; // by seed, which is all that it depends on
    for (int step = 0; step < count; ++step) {
        const Progress part = progress.part(step / count, (step + 1) / count);
        const Setup setup = lesson.setup(step);
        if (lesson.view_of(step) == "recovery") {
            if (!recovery || recovery->first != setup.gating.seed) {
                recovery = {setup.gating.seed,
                            recovery_figures(gating::recover({.seed = setup.gating.seed}, threads, part))};
            }
            figures.push_back(recovery->second);
        } else {
            const Dataset data = make_dataset(read_table(setup.source), setup.seed(kind));
            figures.push_back(figures_of(run_method(kind, setup, data, threads, part)));
        }
        for (const Claim& claim : lesson.steps[step].claims.value_or(std::vector<Claim>())) {
            const double value = figure(figures.back(), claim.figure);
            const double unit =
                claim.times_step ? figure(figures.at(*claim.times_step - 1), claim.figure) : 1;
            const auto judge = [&](bool holds, const char* side, double bound) {
                verdicts.push_back({holds, fmt::format("Step {}: {} is {:.4g}, and should be {} {:.4g}.",
                                                       step + 1, claim.figure, value, side, bound)});
            };
            if (claim.above) {
                judge(value > *claim.above * unit, "above", *claim.above * unit);
            }
            if (claim.below) {
                judge(value < *claim.below * unit, "below", *claim.below * unit);
            }
        }
    }
    return verdicts;
}

} // namespace tacet
