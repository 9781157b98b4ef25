#include "data/samples/class_scores.h"

#include "data/read/sheet.h"
#include "data/samples/dataset.h"
#include "support/json.h"
#include "support/statistics.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace tacet {
namespace {

double share_of(double part, double whole) {
    return whole > 0 ? part / whole : std::numeric_limits<double>::quiet_NaN();
}

std::string percent_or_dash(double share) {
    return std::isnan(share) ? "-" : fmt::format("{:.1f}%", 100 * share);
}

} // namespace

ClassScores::ClassScores(std::vector<std::string> class_names, std::span<const std::int32_t> confusion,
                         std::span<const std::int32_t> unanswered, std::optional<bool> better)
    : classes(std::move(class_names)), samples(unanswered.begin(), unanswered.end()) {
    const std::size_t count = classes.size();
    if (count == 0 || confusion.size() != count * count) {
        throw InputError("The confusion matrix does not fit {} classes.", count);
    }
    samples.resize(count);
    std::vector<double> answers(count);
    for (std::size_t cell = 0; cell < confusion.size(); ++cell) {
        samples[cell / count] += confusion[cell];
        answers[cell % count] += confusion[cell];
    }
    double right = 0;
    double recalls = 0;
    for (std::size_t label = 0; label < count; ++label) {
        const double found = confusion[label * count + label];
        right += found;
        recall.push_back(share_of(found, static_cast<double>(samples[label])));
        precision.push_back(share_of(found, answers[label]));
        recalls += samples[label] > 0 ? recall.back() : 0;
    }
    const double total = std::reduce(samples.begin(), samples.end(), 0.0);
    majority = static_cast<int>(std::ranges::max_element(samples) - samples.begin());
    const auto commonest = static_cast<double>(samples[majority]);
    accuracy = share_of(right, total);
    balanced_accuracy = share_of(recalls, static_cast<double>(count - std::ranges::count(samples, 0)));
    majority_accuracy = share_of(commonest, total);

    // This is McNemar's test, at two standard deviations: only samples on which the two rivals differ count.
    const double both_right = confusion[majority * count + majority];
    const double gained = right - both_right;
    const double lost = commonest - both_right;
    no_better_than_majority =
        total > 0 && right < total && !better.value_or(gained - lost > 2 * std::sqrt(gained + lost));
}

bool beats_majority(std::span<const int> labels, std::span<const int> answers, std::span<const int> groups,
                    std::span<const int> recordings) {
    constexpr std::size_t fewest_units = 5;
    std::map<int, int> counts;
    std::vector<int> runs(labels.size());
    for (std::size_t place = 0; place < labels.size(); ++place) {
        counts[labels[place]] += labels[place] >= 0 ? 1 : 0;
        if (place > 0) {
            const bool same =
                labels[place] == labels[place - 1] && recordings[place] == recordings[place - 1];
            runs[place] = runs[place - 1] + (same ? 0 : 1);
        }
    }
    if (counts.empty()) {
        return false;
    }
    const int majority = std::ranges::max_element(counts, {}, &std::pair<const int, int>::second)->first;
    struct Unit {
        double samples = 0;
        double gain = 0; // The model is right this much more often than the majority.
    };
    std::map<int, Unit> units;
    Unit whole;
    for (const std::span<const int> unit_of : {groups, recordings, std::span<const int>(runs)}) {
        units.clear();
        whole = {};
        for (std::size_t place = 0; place < unit_of.size(); ++place) {
            if (const int label = labels[place]; label >= 0) {
                for (Unit* unit : {&units[unit_of[place]], &whole}) {
                    ++unit->samples;
                    unit->gain += (answers[place] == label ? 1 : 0) - (majority == label ? 1 : 0);
                }
            }
        }
        if (units.size() >= fewest_units) {
            break;
        }
    }
    // A unit of the mean size stands in for each, with its own residual, so that unequal sizes add no spread.
    std::vector<double> gains;
    gains.reserve(units.size());
    for (const auto& [name, unit] : units) {
        gains.push_back(unit.gain +
                        whole.gain * (1 / static_cast<double>(units.size()) - unit.samples / whole.samples));
    }
    return paired_verdict(gains, std::vector<double>(gains.size())) > 0;
}

std::optional<bool> beats_majority(const Dataset& data, std::span<const int> samples,
                                   std::span<const int> answers) {
    if (!data.clocked && data.split != SplitKind::group) {
        return std::nullopt;
    }
    std::vector<int> labels;
    std::vector<int> groups;
    std::vector<int> recordings;
    for (const int sample : samples) {
        labels.push_back(data.labels[sample]);
        groups.push_back(data.groups.empty() ? 0 : data.groups[sample]);
        recordings.push_back(
            static_cast<int>(std::ranges::upper_bound(data.breaks, sample) - data.breaks.begin()));
    }
    return beats_majority(labels, answers, groups, recordings);
}

std::string ClassScores::verdict() const {
    return no_better_than_majority
               ? fmt::format("no better than always answering \"{}\" ({})", excerpt(classes[majority]),
                             percent_or_dash(majority_accuracy))
               : "";
}

std::string ClassScores::text() const {
    std::size_t width = 5;
    for (const std::string& name : classes) {
        width = std::max(width, excerpt(name).size());
    }
    std::string lines = fmt::format("Balanced accuracy {}. Always answering \"{}\" would score {}.\n",
                                    percent_or_dash(balanced_accuracy), excerpt(classes[majority]),
                                    percent_or_dash(majority_accuracy));
    lines += fmt::format("  {:<{}}  Samples  Recall  Precision\n", "Class", width);
    for (std::size_t label = 0; label < classes.size(); ++label) {
        lines +=
            fmt::format("  {:<{}}  {:>7}  {:>6}  {:>9}\n", excerpt(classes[label]), width, samples[label],
                        percent_or_dash(recall[label]), percent_or_dash(precision[label]));
    }
    return lines;
}

void ClassScores::add_to(QJsonObject& json) const {
    const auto by_class = [&](const std::vector<double>& values) {
        QJsonObject object;
        for (std::size_t label = 0; label < classes.size(); ++label) {
            object.insert(QString::fromStdString(classes[label]), to_json(values[label]));
        }
        return object;
    };
    json["balanced_accuracy"] = to_json(balanced_accuracy);
    json["majority_accuracy"] = to_json(majority_accuracy);
    json["no_better_than_majority"] = no_better_than_majority;
    json["recall"] = by_class(recall);
    json["precision"] = by_class(precision);
}

} // namespace tacet
