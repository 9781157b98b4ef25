#include "gating/studies/frontier.h"

#include "data/source.h"
#include "gating/methods/methods.h"
#include "gating/model/sensing.h"
#include "gating/run.h"
#include "gating/studies/moved_gates.h"
#include "gating/train/plan.h"
#include "support/parallel.h"
#include "support/statistics.h"
#include "support/text.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <memory>
#include <mutex>
#include <utility>

namespace tacet::gating {

namespace {

// The values rise in equal ratios, and are rounded to the three digits that someone would type.
std::vector<double> geometric_steps(double first, double last, int count) {
    std::vector<double> values;
    values.reserve(count);
    for (int index = 0; index < count; ++index) {
        const double value = first * std::pow(last / first, index / (count - 1.0));
        values.push_back(*parse_number(fmt::format("{:.3g}", value)));
    }
    return values;
}

std::vector<int> whole_geometric_steps(int first, int last, int count) {
    std::vector<int> values(std::min(count, last - first + 1));
    for (int index = 0; index < std::ssize(values); ++index) {
        const double share = index / std::max(static_cast<double>(values.size()) - 1, 1.0);
        const auto value =
            static_cast<int>(std::lround(first * std::pow(static_cast<double>(last) / first, share)));
        values[index] = index == 0 ? value : std::max(value, values[index - 1] + 1);
    }
    return values;
}

// Each rule gets the same budgets, from a dear sensor that always runs to one that never does.
std::vector<GatingSettings> board_runs(GatingSettings gating, const FrontierSettings& settings,
                                       const Dataset& data) {
    gating.lambda.reset();
    gating.saving.reset();
    std::vector<double> duties =
        settings.points > 2 ? geometric_steps(1, 0.02, settings.points - 1) : std::vector{1.0};
    duties.push_back(0);
    if (data.input.devices.front().sensors().size() == 1) {
        return {gating};
    }
    std::vector<GatingSettings> runs;
    for (const Sensing rule : {Sensing::doubt, Sensing::timer}) {
        for (const double duty :
             rule == Sensing::doubt || settings.baselines ? duties : std::vector<double>()) {
            runs.push_back(gating);
            runs.back().sensing = rule;
            runs.back().sensor_duty = duty;
        }
    }
    return runs;
}

std::vector<GatingSettings> runs_of(const GatingSettings& gating, const FrontierSettings& settings,
                                    const Dataset& data) {
    const int devices = static_cast<int>(data.input.devices.size());
    const bool busiest = gating.budget == Budget::busiest;
    GatingSettings gated = gating;
    if (!info_of(gated.method).priced && settings.over != SweepAxis::bits) {
        gated.method = Method::automatic;
    }
    gated.method = method_for(data, gated);
    // Without memory, little is left to save beyond one message a sample.
    const double most_saving = busiest ? 5 : std::clamp(1.25 * devices, 3.0, 100.0);
    const std::vector<double> savings = info_of(gated.method).remembers
                                            ? geometric_steps(2, 50, settings.points)
                                            : geometric_steps(1.2, most_saving, settings.points);
    std::vector<GatingSettings> runs;
    if (settings.over == SweepAxis::bits) {
        for (const int bits : whole_geometric_steps(2, 16, settings.points)) {
            runs.emplace_back(gated).bits = bits;
        }
    } else if (settings.over == SweepAxis::lambda) {
        gated.saving.reset();
        for (const double lambda : geometric_steps(0.003, 1, settings.points)) {
            runs.emplace_back(gated).lambda = lambda;
        }
    } else {
        for (const double saving : savings) {
            runs.emplace_back(gated).saving = saving;
        }
    }
    if (!settings.baselines) {
        return runs;
    }

    const auto baseline = [&](Method method, std::optional<double> saving) -> GatingSettings& {
        GatingSettings& run = runs.emplace_back(gating);
        run.method = method;
        run.saving = saving;
        return run;
    };
    if (settings.over == SweepAxis::bits) {
        for (const int bits : gating.method == Method::base ? std::vector<int>()
                                                            : whole_geometric_steps(2, 16, settings.points)) {
            baseline(Method::base, std::nullopt).bits = bits;
        }
        return runs;
    }
    for (const double saving : suits_memory(data) ? savings : std::vector<double>()) {
        GatingSettings& timer = baseline(Method::timer, saving);
        timer.gates = 1;
        timer.model = timer.model == Model::uncom ? Model::automatic : timer.model;
    }
    if (info_of(gated.method).remembers) {
        baseline(Method::open, std::nullopt);
    }
    baseline(Method::base, std::nullopt);
    if (!busiest && devices > 1) {
        const int fewest = static_cast<int>(std::ceil(devices / most_saving));
        const std::vector<int> sizes = whole_geometric_steps(fewest, devices - 1, settings.points);
        for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) {
            baseline(Method::limbase, std::floor(1e4 * devices / *size) / 1e4);
        }
    }
    for (const double saving : geometric_steps(1.2, most_saving, settings.points)) {
        baseline(Method::greedyent, saving);
    }
    return runs;
}

struct Outcome {
    double accuracy;
    double saving;
    double float_accuracy;
    double lambda;
    double life_days = NAN;
    double sensor_duty = NAN;
};

// One training, and the points that come from it.
struct Family {
    GatingSettings trained;
    std::vector<std::size_t> points;
};

// Gates that are moved by less than a factor of about two do as well as gates that were trained there. Where
// messages are scarce that holds only towards more of them, so such points come in pairs. The
// entropy of greedyent plays no part in its training, and a board's sensing none in its own.
std::vector<Family> families_of(const std::vector<GatingSettings>& runs, bool board, SweepAxis over) {
    constexpr double scarce_saving = 8;
    std::vector<Family> families;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        const GatingSettings& run = runs[index];
        const GatingSettings* first = families.empty() ? nullptr : &runs[families.back().points.front()];
        const bool near = first != nullptr && over != SweepAxis::bits && has_movable_gates(run.method) &&
                          first->method == run.method && run.saving && first->saving &&
                          (run.method == Method::greedyent ||
                           *run.saving <= (*run.saving < scarce_saving ? 4 : 2) * *first->saving);
        if (!near && !(board && first != nullptr)) {
            families.emplace_back();
        }
        Family& family = families.back();
        family.points.push_back(index);
        family.trained = runs[family.points[family.points.size() / 2]];
        if (board) {
            family.trained.sensing = Sensing::automatic;
        }
    }
    return families;
}

double found_share(const StreamScores& stream) {
    int events = 0;
    int found = 0;
    for (const EventScores& each : stream.rare) {
        events += each.limit ? each.events : 0;
        found += each.limit ? each.found : 0;
    }
    return found / std::max(1.0 * events, 1.0);
}

Outcome network_outcome(const GatingRun& run) {
    return {run.accuracy, run.settings.budget == Budget::busiest ? run.busiest_saving : run.saving,
            run.float_accuracy, run.price().value_or(0)};
}

// The plan is chosen on validation samples, as training would choose it, and the run has its held-out
// figures.
Outcome board_outcome(const GatingRun& run, const Dataset& data, const GatingSettings& settings,
                      const FrontierHardware& hardware) {
    GatedModel model = run.model;
    StreamScores stream = run.stream.value();
    Usage usage{run.transmit_rates, run.sensor_duty.value(), run.still_share.value_or(0)};
    if (run.sensing_curve && !run.sensing_curve->empty()) {
        choose_sensing(model, hardware.prepare(settings, data));
        if (const auto point = std::ranges::find(*run.sensing_curve, model.sensing, &SensingPoint::plan);
            point != run.sensing_curve->end()) {
            stream = point->stream;
            usage = {{point->transmit_rate}, {point->sensor_duty}, point->still_share};
        }
    }
    const double accuracy =
        settings.alarms.events.empty() ? stream.time_accuracy.value() : found_share(stream);
    return {accuracy,
            1 / std::clamp(usage.transmit_rates.front(), 1e-6, 1.0),
            accuracy,
            0,
            hardware.life_days(model, usage, data),
            std::ranges::min(usage.sensor_duty.front())};
}

// Takes the seeds in their order, so that the sums do not depend on which finished first.
void average_seeds(FrontierPoint& point, std::span<const std::optional<Outcome>> outcomes) {
    point.seeds =
        static_cast<int>(std::ranges::count_if(outcomes, [](const auto& each) { return each.has_value(); }));
    const auto spread = [&](double Outcome::* figure) {
        Spread result{0, INFINITY, -INFINITY};
        for (const std::optional<Outcome>& outcome : outcomes) {
            if (outcome) {
                const double value = *outcome.*figure;
                result = {result.mean + value, std::min(result.lowest, value),
                          std::max(result.highest, value)};
            }
        }
        result.mean = std::clamp(result.mean / point.seeds, result.lowest, result.highest);
        return result;
    };
    point.accuracy = spread(&Outcome::accuracy);
    for (const std::optional<Outcome>& outcome : outcomes) {
        if (outcome) {
            point.accuracies.push_back(outcome->accuracy);
        }
    }
    point.saving = spread(&Outcome::saving);
    point.float_accuracy = spread(&Outcome::float_accuracy).mean;
    point.lambda = spread(&Outcome::lambda).mean;
    if (std::ranges::any_of(outcomes,
                            [](const auto& each) { return each && !std::isnan(each->life_days); })) {
        point.life_days = spread(&Outcome::life_days);
        point.sensor_duty = spread(&Outcome::sensor_duty).mean;
    }
}

// Sets each gated point beside the rival's most accurate one that saves at least its saving / `slack`.
std::vector<std::string> compare_with(const std::vector<FrontierPoint>& points, Method method, double slack,
                                      const char* name, const char* advice, const char* repeats) {
    std::vector<std::string> beaten;
    std::vector<std::string> matched;
    for (const FrontierPoint& gated : points) {
        const FrontierPoint* best = nullptr;
        for (const FrontierPoint& rival : points) {
            if (rival.settings.method == method && rival.saving.mean >= gated.saving.mean / slack &&
                (best == nullptr || rival.accuracy.mean > best->accuracy.mean)) {
                best = &rival;
            }
        }
        if (best == nullptr || gated.settings.method == method ||
            gated.settings.method != points.front().settings.method) {
            continue;
        }
        if (best->accuracy.mean >= gated.accuracy.mean - negligible_accuracy) {
            matched.push_back(fmt::format("{:.3g}×", gated.saving.mean));
        } else if (paired_verdict(gated.accuracies, best->accuracies) > 0) {
            beaten.push_back(fmt::format("{:.3g}×", gated.saving.mean));
        }
    }
    std::vector<std::string> sentences;
    if (!beaten.empty()) {
        sentences.push_back(fmt::format("At a saving of {}, gating beats {} in a paired test over {} {}.",
                                        join(beaten, ", "), name, points.front().seeds, repeats));
    }
    if (!matched.empty()) {
        sentences.push_back(
            fmt::format("At a saving of {}, {} is as good as gating{}.", join(matched, ", "), name, advice));
    }
    return sentences;
}

// The two rules lie side by side in `points`, with the same budgets. At the two ends they do not differ.
std::string compare_sensing(const std::vector<FrontierPoint>& points) {
    if (points.size() == 1) {
        return "This board has one sensor, so none can sleep while another watches. A search for a battery "
               "life tries "
               "lower rates.";
    }
    const std::size_t half = points.size() / 2;
    if (points.back().settings.sensing != Sensing::timer || half < 3) {
        return "";
    }
    double lead = 0;
    for (std::size_t index = 1; index + 1 < half; ++index) {
        lead += 100 * (points[index].accuracy.mean - points[half + index].accuracy.mean) /
                static_cast<double>(half - 2);
    }
    return fmt::format("Within the same budgets, sensing in doubt {} a timer by {:.1f} points on average.",
                       lead < 0 ? "trails" : "leads", std::abs(lead));
}

} // namespace

Settings FrontierSettings::fields() {
    return {
        setting({"over", "Sweep over", "The setting that changes from point to point."}, over,
                {{"saving", SweepAxis::saving}, {"lambda", SweepAxis::lambda}, {"bits", SweepAxis::bits}}),
        setting({"points", "Points", "How many values of that setting are tried."}, points, {2, 50}),
        setting({"seeds", "Seeds", "How many seeds each point is trained with, to show the spread."}, seeds,
                {1, 50}),
        setting({"baselines", "Baselines",
                 "Also train base, limbase and greedyent, and on data with a clock a timer and open gates."},
                baselines),
        setting({"folds", "Folds",
                 "In place of seeds, deal the groups into this many parts, and test on each in turn. auto "
                 "does not."},
                folds, {2, 50}),
    };
}

void Frontier::check() const {
    for (const FrontierPoint& point : points) {
        point.settings.check();
        if (!(point.accuracy.lowest >= 0 && point.accuracy.highest <= 1 && point.saving.mean >= 1 &&
              std::ssize(point.accuracies) == point.seeds)) {
            throw InputError("the frontier is damaged: a point is out of range");
        }
    }
}

std::string FrontierPoint::series() const {
    return !life_days                           ? series_name(settings.method)
           : settings.sensing == Sensing::timer ? "Sensing on a timer"
           : settings.sensing == Sensing::doubt ? "Sensing in doubt"
                                                : "One sensor";
}

std::string Frontier::measure() const {
    return !over_days()                                    ? "Held-out accuracy"
           : points.front().settings.alarms.events.empty() ? "Held-out time accuracy"
                                                           : "Held-out events found";
}

std::string series_name(Method method) {
    return info_of(method).title;
}

Frontier sweep(const DatasetOfSeed& dataset, const GatingSettings& gating, const FrontierSettings& settings,
               int threads, const Progress& progress, const std::function<void(const Frontier&)>& update,
               const FrontierHardware& hardware) {
    gating.check();
    check_ranges(settings);
    const auto seed_of = [&](std::size_t index) {
        return static_cast<int>((gating.seed + (settings.folds ? 0 : index)) % (1U << 31U));
    };

    // Runs start seed after seed, and each seed's data goes when its last run ends.
    const std::size_t seeds = settings.folds.value_or(settings.seeds);
    std::vector<std::shared_ptr<const Dataset>> data(seeds);
    std::vector<std::once_flag> loaded(seeds);
    const auto load = [&](std::size_t seed) {
        std::call_once(loaded[seed], [&] {
            Dataset made = dataset(seed_of(seed));
            if (settings.folds) {
                made = make_dataset(made.table, seed_of(seed), {},
                                    Fold{static_cast<int>(seed), *settings.folds});
            }
            data[seed] = std::make_shared<const Dataset>(std::move(made));
        });
        return data[seed];
    };
    const DataSummary summary = load(0)->summary;
    const bool board = hardware.life_days && data[0]->clocked && data[0]->input.devices.size() == 1 &&
                       settings.over != SweepAxis::bits &&
                       (gating.method == Method::automatic || info_of(gating.method).remembers);
    const std::vector<GatingSettings> runs =
        board ? board_runs(gating, settings, *data[0]) : runs_of(gating, settings, *data[0]);
    const std::vector<Family> families = families_of(runs, board, settings.over);

    std::mutex mutex;
    std::vector<std::optional<Outcome>> outcomes(runs.size() * seeds); // Each run's seeds lie together.
    std::vector<std::size_t> finished(seeds);
    std::atomic<std::int64_t> thousandths = 0;
    Frontier frontier{settings, summary};
    const std::size_t tasks = families.size() * seeds;
    parallel_for(tasks, threads, [&](std::size_t task) {
        const std::size_t seed = task / families.size();
        const Family& family = families[task % families.size()];
        std::int64_t counted = 0;
        const Progress shared([&](double fraction, std::string_view /*stage*/) {
            const std::int64_t now = std::max(counted, static_cast<std::int64_t>(1000 * fraction));
            const std::int64_t all = thousandths += now - std::exchange(counted, now);
            progress.report(static_cast<double>(all) / 1000 / static_cast<double>(tasks), "Sweeping");
            return true;
        });
        const std::shared_ptr<const Dataset> samples = load(seed);
        const auto seeded = [&](GatingSettings asked) {
            asked.seed = seed_of(seed);
            return hardware.prepare ? hardware.prepare(asked, *samples) : asked;
        };
        const GatingRun run = train(*samples, seeded(family.trained), 1, shared);
        const Poll poll = [&] { shared.report(1, ""); };
        std::vector<Outcome> found;
        found.reserve(family.points.size());
        for (const std::size_t index : family.points) {
            found.push_back(board ? board_outcome(run, *samples, runs[index], hardware)
                            : runs[index] == family.trained ? network_outcome(run)
                                                            : network_outcome(with_moved_gates(
                                                                  run, *samples, seeded(runs[index]), poll)));
        }
        poll();

        const std::scoped_lock lock(mutex);
        for (std::size_t place = 0; place < found.size(); ++place) {
            outcomes[family.points[place] * seeds + seed] = found[place];
        }
        if (++finished[seed] == families.size()) {
            data[seed].reset();
        }
        frontier.points.clear();
        for (std::size_t each = 0; each < runs.size(); ++each) {
            const auto over_seeds = std::span(outcomes).subspan(each * seeds, seeds);
            if (std::ranges::any_of(over_seeds, [](const auto& outcome) { return outcome.has_value(); })) {
                average_seeds(frontier.points.emplace_back(runs[each]), over_seeds);
            }
        }
        if (update) {
            update(frontier);
        }
    });
    if (board) {
        frontier.sentence = compare_sensing(frontier.points);
        return frontier;
    }
    const char* repeats = settings.folds ? "folds" : "seeds";
    // A timer's periods are whole numbers, so its savings fall between those of the gates.
    std::vector<std::string> sentences =
        compare_with(frontier.points, Method::timer, 1.25, "a timer", "", repeats);
    std::ranges::move(compare_with(frontier.points, Method::limbase, 1.03, "a fixed subset of devices",
                                   ": you could buy fewer sensors", repeats),
                      std::back_inserter(sentences));
    frontier.sentence = join(sentences, " ");
    return frontier;
}

} // namespace tacet::gating
