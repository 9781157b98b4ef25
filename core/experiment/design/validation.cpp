#include "experiment/design/validation.h"

#include "energy/runs.h"
#include "gating/training.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <set>

namespace tacet {
namespace {

constexpr double validation_share = 0.3;

} // namespace

DesignValidation::DesignValidation(const Dataset& given, int seed) : given_(given), seed_(seed) {}

Dataset DesignValidation::dataset(const DataSource& source, const Progress& progress) {
    const Recipe recipe = effective_recipe(source);
    const QJsonArray identity{source.recipe.value("rate"), source.recipe.value("devices")};
    std::unique_lock lock(mutex_);
    std::shared_ptr<const Files>& known = files_[QJsonDocument(identity).toJson()];
    if (!known) {
        const LoadedSheet sheet = load_sheet(source.path, recipe, progress);
        known = std::make_shared<Files>(Files{sheet, assign_roles(*sheet.sheet, recipe, progress)});
    }
    const std::shared_ptr<const Files> files = known;
    lock.unlock();
    return make_dataset(make_table(files->sheet, recipe, files->roles, progress), seed_, progress);
}

Holdout DesignValidation::split(const Dataset& data, int fold) const {
    const Holdout parts = hold_out(given_, validation_share, seed_ + fold);
    std::set<std::string> held;
    for (const int sample : parts.held) {
        held.insert(given_.group_names[given_.groups[sample]]);
    }
    const auto is_held = [&](const Dataset& of, int sample) {
        return held.contains(of.group_names[of.groups[sample]]);
    };
    if (std::ranges::any_of(parts.kept, [&](int sample) { return is_held(given_, sample); })) {
        return hold_out(data, validation_share, seed_ + fold);
    }
    Holdout by_group;
    for (const int sample : data.train) {
        (is_held(data, sample) ? by_group.held : by_group.kept).push_back(sample);
    }
    return by_group;
}

gating::GatingRun DesignValidation::validate(const Setup& setup, int fold, int threads,
                                             const Progress& progress) {
    Dataset data = dataset(setup.source, progress);
    Holdout parts = split(data, fold);
    if (parts.kept.empty() || parts.held.empty()) {
        throw InputError("Too few samples are left to compare designs on.");
    }
    data.train = std::move(parts.kept);
    data.test = std::move(parts.held);
    return gating::train_trial(data, energy::with_hardware(setup.gating, data, setup.energy), threads,
                               progress);
}

} // namespace tacet
