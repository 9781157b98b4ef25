#include "experiment/design/search.h"

#include "energy/runs.h"
#include "experiment/design/design_space.h"
#include "experiment/design/validation.h"
#include "gating/methods/methods.h"
#include "gating/model/sensing.h"
#include "gating/training.h"
#include "support/selection.h"
#include "support/text.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

namespace tacet {
namespace {

constexpr double trial_noise = 0.003; // A design that leads by less is not worth varying.
constexpr double event_noise = 0.02;  // Events are far fewer than rows.

double criterion_of(const gating::GatingRun& run) {
    return run.stream ? run.stream->criterion() : run.accuracy;
}

// How many events of each rare class a run finds, or without a clock how many samples of each class.
std::vector<EventScores> finds_of(const gating::GatingRun& run) {
    if (run.stream) {
        return run.stream->rare;
    }
    std::vector<EventScores> finds;
    const std::size_t classes = run.model.classes.size();
    for (std::size_t truth = 0; truth < classes; ++truth) {
        const auto row = std::span(run.confusion).subspan(truth * classes, classes);
        finds.push_back({run.model.classes[truth], std::reduce(row.begin(), row.end()), row[truth]});
    }
    return finds;
}

// A class is given up if the share of it that is found falls by a third of the ordinary design's, and by more
// than two standard errors.
std::vector<std::string> classes_given_up(const gating::GatingRun& run, const gating::GatingRun& ordinary) {
    std::vector<std::string> names;
    const std::vector<EventScores> finds = finds_of(run);
    for (const EventScores& usual : finds_of(ordinary)) {
        const auto own = std::ranges::find(finds, usual.name, &EventScores::name);
        const bool is_learnt = std::ranges::count(run.model.classes, usual.name) > 0;
        if (usual.events == 0 || (is_learnt && (own == finds.end() || own->events == 0))) {
            continue;
        }
        const double before = 1.0 * usual.found / usual.events;
        const double now = is_learnt ? 1.0 * own->found / own->events : 0;
        const double mean = (before + now) / 2;
        if (before - now > std::max(before / 3, 2 * std::sqrt(2 * mean * (1 - mean) / usual.events))) {
            names.push_back(usual.name);
        }
    }
    return names;
}

// Says why a run is no use, or nothing if it beats the plainest rival.
std::string why_useless(const gating::GatingRun& run) {
    if (run.stream && run.stream->event_merit) {
        const bool finds = std::ranges::any_of(
            run.stream->rare, [](const EventScores& each) { return each.limit && each.found > 0; });
        return finds ? "" : "it finds no event";
    }
    const bool timed = run.stream && run.stream->time_accuracy;
    const bool better = timed ? run.stream->time_accuracy > run.stream->time_majority
                              : run.accuracy > run.scores().majority_accuracy;
    return better ? ""
                  : "it does no better than always answering the commonest class (for a rare class, give "
                    "--event)";
}

std::string held_out_sentence(const gating::GatingRun& run) {
    if (!run.stream || !run.stream->time_accuracy) {
        const ClassScores scores = run.scores();
        return fmt::format("Its held-out accuracy is {:.1f}% (balanced {:.1f}%, commonest class {:.1f}%).",
                           100 * scores.accuracy, 100 * scores.balanced_accuracy,
                           100 * scores.majority_accuracy);
    }
    const StreamScores& stream = *run.stream;
    std::string text =
        fmt::format("On held-out data it is right for {:.1f}% of the time ({}commonest class {:.1f}%).",
                    100 * *stream.time_accuracy,
                    stream.shuffled_time_accuracy
                        ? fmt::format("in shuffled order {:.1f}%, ", 100 * *stream.shuffled_time_accuracy)
                        : "",
                    100 * stream.time_majority.value_or(0));
    for (const EventScores& events : stream.rare) {
        if (events.limit || stream.rare.size() == 1) {
            text += fmt::format(" {}: {}.", events.name, events.text(stream.hours));
        }
    }
    return text;
}

// The held-out figures of a board that senses in doubt, had it run its dear sensors on a timer within the
// same budget.
std::optional<StreamScores> on_timer(const gating::GatingRun& run) {
    if (!run.sensing_curve || run.model.sensing.value().rule != gating::SensingRule::doubt) {
        return std::nullopt;
    }
    gating::GatedModel model = run.model;
    gating::GatingSettings settings = run.settings;
    settings.sensing = gating::Sensing::timer;
    gating::choose_sensing(model, settings);
    return std::ranges::find(*run.sensing_curve, model.sensing, &gating::SensingPoint::plan)->stream;
}

class DesignSearch {
public:
    DesignSearch(const Setup& setup, const Dataset& data, const Target& target, int threads,
                 const Progress& progress, const DesignPreview& preview)
        : setup_(setup), threads_(threads), progress_(progress), preview_(preview),
          space_(setup, data, target), given_(space_.as_given()), validation_(data, setup.gating.seed) {}

    TargetAnswer run() {
        stage_ = "Trying the design as it was given";
        const BoardActivity expected = space_.activity_of(given_, trial(given_, 0, true));
        stage_ = "Trying rates and sensors";
        std::vector<Design> designs = ranked(space_.starts(expected), {});
        if (designs.empty()) {
            return out_of_reach(expected);
        }
        stage_ = "Varying the best design";
        const double noise = setup_.gating.alarms.events.empty() ? trial_noise : event_noise;
        for (int round = 0; round < 2; ++round) {
            const Design start = designs.front();
            std::ranges::copy(space_.neighbours(start, activity_of(start)), std::back_inserter(designs));
            designs = ranked(designs, {.tolerance = noise});
            if (designs.front() == start) {
                break;
            }
        }

        // The same design with no limit on the battery shows what the target costs.
        stage_ = "Comparing the best designs";
        Design unlimited = designs.front();
        unlimited.parts = given_.parts;
        unlimited.saving = unlimited.sensor_duty = 1;
        unlimited.rests = false;
        if (timer_ = space_.on_a_timer(designs.front(), activity_of(designs.front())); timer_) {
            designs.push_back(*timer_);
        }
        designs.push_back(unlimited);
        return finish(ranked(designs, {.folds = 3, .hopeless = 3 * noise, .most_kept = 3}).front());
    }

private:
    // The first fold's run is kept for each design, whose point is on the plot.
    const gating::GatingRun& trial(const Design& design, int fold, bool alone = false) {
        std::unique_lock lock(mutex_);
        if (const auto known = trials_.find({design, fold}); known != trials_.end()) {
            return known->second;
        }
        lock.unlock();
        const Progress polling([&](double, std::string_view) {
            constexpr double usual_trials = 10; // How many there will be is not known in advance.
            progress_.report(0.8 * (1 - std::exp(-done_ / usual_trials)), stage_);
            return true;
        });
        gating::GatingRun result =
            validation_.validate(space_.trial_setup_of(design), fold, alone ? threads_ : 1, polling);
        lock.lock();
        ++done_;
        const gating::GatingRun& kept =
            trials_.emplace(std::pair(design, fold), std::move(result)).first->second;
        if (fold == 0) {
            points_[design] = point_of(design, kept);
            if (preview_) {
                preview_(points());
            }
        }
        return kept;
    }

    DesignPoint point_of(const Design& design, const gating::GatingRun& result) const {
        const Setup setup = space_.setup_of(design);
        const energy::Estimate estimate = energy::estimate(result, setup.energy);
        return {.setup = setup,
                .description = space_.describe(design),
                .sensor = estimate.sensor,
                .measure = !result.stream               ? Measure::accuracy
                           : result.stream->event_merit ? Measure::events
                                                        : Measure::time,
                .accuracy = criterion_of(result),
                .life_days = estimate.network.life_days,
                .delay_seconds = space_.delay_seconds(result.model),
                .within_target = space_.meets_target(result.model, estimate),
                .given = design == given_,
                .timer = design == timer_};
    }

    std::vector<DesignPoint> points() const {
        std::vector<DesignPoint> all;
        std::ranges::transform(points_, std::back_inserter(all),
                               [](const auto& entry) { return entry.second; });
        std::ranges::stable_sort(all, {}, &DesignPoint::life_days);
        return all;
    }

    // Under --event, the criterion itself looks after the classes that matter.
    std::vector<std::string> given_up(const Design& design) {
        return setup_.gating.alarms.events.empty() ? classes_given_up(trial(design, 0), trial(given_, 0))
                                                   : std::vector<std::string>();
    }

    BoardActivity activity_of(const Design& design) { return space_.activity_of(design, trial(design, 0)); }

    // The design that spends what the target allows, now that its trial has shown how busy it is.
    std::optional<Design> affordable_form(const Design& design) {
        return space_.afford(design, activity_of(design));
    }

    // Leaves out designs that the data cannot bear or the battery cannot feed. One that gives up a class
    // ranks below all that do not.
    std::vector<Design> ranked(std::vector<Design> designs, SelectionRules rules) {
        for (auto design = designs.begin(); design != designs.end(); ++design) {
            designs.erase(std::remove(design + 1, designs.end(), *design), designs.end());
        }
        rules.threads = threads_;
        const auto score = [&](std::size_t index, int fold) -> double {
            const Design& design = designs[index];
            try {
                const double criterion = criterion_of(trial(design, fold));
                const std::optional<Design> form = affordable_form(design);
                const bool near = form && form->saving <= 1.25 * design.saving &&
                                  2 * form->sensor_duty >= design.sensor_duty;
                return near ? criterion - static_cast<double>(given_up(design).size()) : NAN;
            } catch (const InputError&) {
                return fold == 0 ? NAN : 0;
            }
        };
        std::vector<Design> best;
        for (const RankedCandidate& candidate : select_candidates(designs.size(), rules, score)) {
            if (!std::isnan(candidate.score)) {
                best.push_back(designs[candidate.index]);
            }
        }
        return best;
    }

    Run train(const Design& design) {
        Setup setup = space_.setup_of(design);
        const Dataset data = validation_.dataset(setup.source, progress_.part(0.8, 0.82));
        if (data.input.devices.size() > 1 && gating::info_of(setup.gating.method).priced &&
            setup.gating.message_prices.empty()) {
            setup.gating.message_prices = energy::message_prices(
                gating::untrained_model(data.input, data.classes, setup.gating), setup.energy);
        }
        return run_method(RunKind::gating, setup, data, threads_, progress_.part(0.82, 1));
    }

    // The test samples only judge the result.
    TargetAnswer finish(const Design& best) {
        const Design design = affordable_form(best).value();
        TargetAnswer answer{.run = train(design)};
        const gating::GatingRun& result = answer.run.gating();
        DesignPoint& point = points_.at(best);
        const double validation = point.accuracy;
        point = point_of(design, result);
        point.setup = answer.run.applied_to(setup_);
        point.held_out = std::exchange(point.accuracy, validation);
        point.chosen = true;
        answer.points = points();

        std::string fault = why_useless(result);
        if (const std::vector<std::string> lost = given_up(best); fault.empty() && !lost.empty()) {
            fault = fmt::format("it misses {}, which the design as given finds", listed(lost, 4));
        }
        if (fault.empty() && !point.within_target) {
            fault =
                "the held-out data keeps it busier than the validation data did, so ask for a longer life";
        }
        answer.met = fault.empty();
        answer.timer = on_timer(result);
        answer.sentence =
            sentence(answer.run, design,
                     answer.met ? "Best within the target"
                                : fmt::format("Not met: the best design is no answer, as {}. It is", fault));
        if (answer.timer && !answer.timer->event_merit) {
            answer.sentence +=
                fmt::format(" With the dear sensors on a timer, it is right for {:.1f}% ({:.1f}%).",
                            100 * answer.timer->time_accuracy.value_or(0),
                            100 * answer.timer->shuffled_time_accuracy.value_or(0));
        }
        return answer;
    }

    TargetAnswer out_of_reach(const BoardActivity& activity) {
        std::vector<Design> designs = space_.ever_sparer(activity);
        TargetAnswer answer{.points = points()};
        // The data may be too short for the sparest designs.
        for (; !designs.empty(); designs.pop_back()) {
            try {
                answer.run = train(designs.back());
            } catch (const InputError&) {
                continue;
            }
            const energy::Estimate estimate = answer.run.estimate();
            answer.met = space_.meets_target(answer.run.gating().model, estimate) &&
                         why_useless(answer.run.gating()).empty() &&
                         classes_given_up(answer.run.gating(), trial(given_, 0)).empty();
            answer.sentence =
                sentence(answer.run, designs.back(),
                         answer.met ? "Best within the target"
                                    : "Out of reach: no design meets the target. The nearest is");
            if (!answer.met) {
                answer.sentence +=
                    " " + (estimate.problems.empty() ? estimate.drain.sentence() : estimate.problems.front());
            }
            return answer;
        }
        answer.run = train(given_);
        answer.sentence = "Out of reach: no design keeps within the delay and the chip's memory, whatever "
                          "its battery life.";
        return answer;
    }

    std::string sentence(const Run& found, const Design& design, const std::string& opening) const {
        const energy::Estimate estimate = found.estimate();
        return fmt::format(
            "{}: {}. It lasts an estimated {:.0f} days with {}, and its delay is at most {:.5g} s. {}",
            opening, space_.describe(design), std::floor(estimate.network.life_days), estimate.sensor,
            space_.delay_seconds(found.gating().model), held_out_sentence(found.gating()));
    }

    const Setup& setup_;
    int threads_;
    const Progress& progress_;
    const DesignPreview& preview_;
    DesignSpace space_;
    Design given_;
    std::optional<Design> timer_;
    DesignValidation validation_;
    const char* stage_ = "";
    std::atomic<int> done_ = 0;

    std::mutex mutex_;
    std::map<std::pair<Design, int>, gating::GatingRun> trials_; // The key's number is the fold.
    std::map<Design, DesignPoint> points_;
};

} // namespace

TargetAnswer search_design(const Setup& setup, const Dataset& data, const Target& target, int threads,
                           const Progress& progress, const DesignPreview& preview) {
    // What does not depend on the design is chosen once for all of them.
    Setup settled = setup;
    settled.gating = gating::settled(data, setup.gating, threads, progress.part(0, 0.1));
    settled.gating.steps = setup.gating.steps; // Other windows take another length of training.
    return DesignSearch(settled, data, target, threads, progress.part(0.1, 1), preview).run();
}

} // namespace tacet
