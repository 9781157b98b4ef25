#include "experiment/studies.h"

#include "energy/runs.h"
#include "gating/methods/methods.h"

namespace tacet {
namespace {

template <class T>
std::shared_ptr<const T> share(T value) {
    return std::make_shared<const T>(std::move(value));
}

void forget_swept(gating::GatingSettings& settings, gating::SweepAxis axis) {
    const gating::GatingSettings defaults;
    if (axis == gating::SweepAxis::bits) {
        settings.bits = defaults.bits;
        return;
    }
    settings.lambda = defaults.lambda;
    settings.saving.reset();
    settings.sensor_duty.reset();
    settings.sensing = defaults.sensing;
    settings.method = gating::info_of(settings.method).priced ? settings.method : defaults.method;
}

void forget_swept(federated::FederatedSettings& settings, federated::SweepAxis axis) {
    const federated::FederatedSettings defaults;
    settings.byte_budget.reset();
    if (axis == federated::SweepAxis::bits) {
        settings.bits = defaults.bits;
        return;
    }
    settings.delta.reset();
    settings.sync = defaults.sync;
    settings.period = defaults.period;
}

} // namespace

StudyRequest request_for(Study study, RunKind kind, const Setup& setup, const StudySettings& settings,
                         const std::string& data_sha256, bool one_board) {
    StudyRequest request{study, kind};
    if (study != Study::recovery) {
        request.setup.source = setup.source;
        request.data_sha256 = data_sha256;
    }
    request.setup.trials = study == Study::none ? setup.trials : TrialSettings();
    if (study == Study::recovery || study == Study::samples) {
        request.setup.gating.seed = setup.gating.seed;
    } else if (kind == RunKind::gating) {
        request.setup.gating = setup.gating;
        if (one_board) {
            request.setup.energy = setup.energy;
        }
        if (study == Study::frontier) {
            request.settings.gating = settings.gating;
            forget_swept(request.setup.gating, settings.gating.over);
        }
    } else {
        request.setup.federated = setup.federated;
        if (study == Study::frontier) {
            request.settings.federated = settings.federated;
            request.settings.federated.seeds = settings.gating.folds.value_or(settings.federated.seeds);
            request.settings.gating.folds = settings.gating.folds;
        }
        if (study != Study::none) {
            forget_swept(request.setup.federated, request.settings.federated.over);
        }
    }
    return request;
}

bool trains_alike(const Run& run, const energy::EnergySettings& energy) {
    const auto asked = [&](const energy::EnergySettings& hardware) {
        return energy::with_hardware({}, run.input(), run.data().name, hardware);
    };
    // A model from before sensors could sleep knows nothing of the hardware.
    return run.kind() != RunKind::gating || run.energy == energy || !run.gating().sensor_duty ||
           asked(run.energy) == asked(energy);
}

Settings StudySettings::fields(RunKind kind) {
    if (kind == RunKind::gating) {
        return gating.fields();
    }
    Settings all = federated.fields();
    all.push_back(find_setting(gating.fields(), "folds"));
    return all;
}

void StudySettings::adopt(const AnyFrontier& frontier) {
    std::visit(
        [this](const auto& held) {
            std::get<std::remove_const_t<decltype(held->settings)>&>(std::tie(gating, federated)) =
                held->settings;
        },
        frontier);
}

void Findings::take(Study study, const Findings& from) {
    switch (study) {
    case Study::none:
        break;
    case Study::timeline:
        timeline = from.timeline;
        break;
    case Study::samples:
        samples = from.samples;
        break;
    case Study::references:
        references = from.references;
        break;
    case Study::recovery:
        recovery = from.recovery;
        break;
    case Study::frontier:
        frontier = from.frontier;
        break;
    }
}

Findings run_study(const StudyRequest& request, const LoadedData* data, int threads, const Progress& progress,
                   const std::function<void(const Findings&)>& update) {
    const Setup& setup = request.setup;
    const auto dataset = [&](int seed) { return data->dataset(seed, progress.part(0, 0)); };
    const auto report = [&](const Findings& partial) {
        if (update) {
            update(partial);
        }
    };
    switch (request.study) {
    case Study::none:
        return {};
    case Study::timeline: {
        const gating::GatingRun& run = *std::get<0>(request.result.value());
        return {.timeline = share(play_timeline(run, *dataset(run.settings.seed), threads, progress))};
    }
    case Study::samples:
        return {.samples = dataset(setup.gating.seed)};
    case Study::references:
        return {.references = share(federated::references(*dataset(setup.federated.seed), setup.federated,
                                                          threads, progress))};
    case Study::recovery:
        return {.recovery = share(gating::recover({.seed = setup.gating.seed}, threads, progress))};
    case Study::frontier:
        break;
    }
    if (request.kind == RunKind::gating) {
        const gating::FrontierHardware hardware{
            [&](const gating::GatingSettings& asked, const Dataset& samples) {
                return energy::with_hardware(asked, samples, setup.energy);
            },
            [&](const gating::GatedModel& model, const gating::Usage& usage, const Dataset& samples) {
                return energy::estimate(model, usage, samples.summary.name, setup.energy).network.life_days;
            }};
        return {.frontier = share(gating::sweep(
                    [&](int seed) { return *dataset(seed); }, setup.gating, request.settings.gating, threads,
                    progress, [&](const auto& partial) { report({.frontier = share(partial)}); }, hardware))};
    }
    const auto show = [&](const federated::Frontier& partial) { report({.frontier = share(partial)}); };
    const double part = 1.0 / request.settings.federated.seeds;
    const std::optional<int> folds = request.settings.gating.folds;
    const auto seed_at = [&](int index) {
        return static_cast<int>((std::int64_t{setup.federated.seed} + (folds ? 0 : index)) % (1U << 31U));
    };
    const auto samples_at = [&](int index) {
        const auto whole = dataset(seed_at(index));
        return folds ? share(make_dataset(whole->table, seed_at(index), {}, Fold{index, *folds})) : whole;
    };
    federated::Frontier frontier = federated::sweep(
        *samples_at(0), setup.federated, request.settings.federated, threads, progress.part(0, part), show);
    for (int index = 1; index < request.settings.federated.seeds; ++index) {
        federated::add_seed(frontier, *samples_at(index), setup.federated, seed_at(index), threads,
                            progress.part(index * part, (index + 1) * part));
        show(frontier);
    }
    return {.frontier = share(std::move(frontier))};
}

} // namespace tacet
