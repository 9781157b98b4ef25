#include "federated/planning/structure.h"

#include "federated/planning/bins.h"
#include "federated/planning/class_weights.h"
#include "support/parallel.h"
#include "support/random.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace tacet::federated {
namespace {

constexpr std::uint64_t holdout_stream = 0x401D;
constexpr int fewest_held = 20; // The holdout has this many samples of a rare class, or a third of them.
constexpr int neighbours = 128; // A parent is at most this many columns away, so time is linear.
constexpr std::int64_t largest_automatic_model = 250'000; // This counts parameters.
constexpr double worth_a_larger_model = 0.005;            // This is a gain in validation accuracy.

// A binned feature over the holdout.
struct Column {
    int feature = 0;
    std::vector<std::int16_t> cuts;
    std::vector<std::uint8_t> values;

    int bins() const { return static_cast<int>(cuts.size()) + 1; }
    int bin_of(std::int16_t value) const {
        return static_cast<int>(std::ranges::lower_bound(cuts, value) - cuts.begin());
    }
};

struct Sample {
    std::vector<Column> columns;
    std::vector<int> labels;
    int classes = 0;
};

using CutRule = std::function<std::vector<std::int16_t>(const std::vector<std::int16_t>& values,
                                                        std::span<const int> labels)>;

Sample bin_holdout(const Dataset& data, const std::vector<int>& holdout, const CutRule& cut, int threads,
                   const Progress& progress) {
    Sample sample{std::vector<Column>(data.input.feature_count()), {}, static_cast<int>(data.classes.size())};
    for (const int row : holdout) {
        sample.labels.push_back(data.labels[row]);
    }
    const std::size_t width = sample.columns.size();
    parallel_for(width, threads, [&](std::size_t feature) {
        progress.report(static_cast<double>(feature) / static_cast<double>(width), "Choosing bins");
        std::vector<std::int16_t> values(holdout.size());
        std::ranges::transform(holdout, values.begin(),
                               [&](int row) { return data.features[row * width + feature]; });
        Column& column = sample.columns[feature];
        column.feature = static_cast<int>(feature);
        column.cuts = cut(values, sample.labels);
        for (const std::int16_t value : values) {
            column.values.push_back(column.bin_of(value));
        }
    });
    const auto constant = [](const Column& column) { return column.cuts.empty(); };
    if (std::ranges::all_of(sample.columns, constant)) {
        sample.columns.resize(1); // One table still learns how common each class is.
    } else {
        std::erase_if(sample.columns, constant);
    }
    if (std::ssize(sample.columns) > max_nodes) {
        throw InputError("A federated model takes at most {} features, and this data has {}. Use window "
                         "statistics instead of raw samples, or ignore some columns.",
                         max_nodes, sample.columns.size());
    }
    return sample;
}

// Entropies over the holdout, as sums of c log c over the counts of joint states. They are kept in fixed
// point, so that equal ones compare as equal on every machine.
class EntropySums {
public:
    explicit EntropySums(std::size_t rows) : gains_(rows) {
        const auto term = [](double count) {
            return std::llround(count * std::log(std::max(count, 1.0)) * 65536);
        };
        for (std::size_t count = 0; count < rows; ++count) {
            gains_[count] = term(static_cast<double>(count + 1)) - term(static_cast<double>(count));
        }
    }

    // Takes time in proportion to the rows, however many states there are.
    std::int64_t of(std::size_t states, const auto& state_of_row) const {
        thread_local std::vector<std::uint16_t> storage;
        storage.resize(std::max(storage.size(), states));
        std::uint16_t* counts = storage.data();
        std::int64_t sum = 0;
        for (std::size_t row = 0; row < gains_.size(); ++row) {
            sum += gains_[counts[state_of_row(row)]++];
        }
        if (states < gains_.size()) {
            std::fill_n(counts, states, 0);
        } else {
            for (std::size_t row = 0; row < gains_.size(); ++row) {
                counts[state_of_row(row)] = 0;
            }
        }
        return sum;
    }

private:
    std::vector<std::int64_t> gains_;
};

struct Link {
    std::int64_t information = 0;
    int first = 0;
    int second = 0;
};

// Mutual information between columns, given the class for TAN. The class is vertex columns.size(). Under TAN
// it keeps only its strongest link, which picks the root.
std::vector<Link> weigh_links(const Sample& sample, Structure structure, int threads,
                              const Progress& progress) {
    const int count = static_cast<int>(sample.columns.size());
    const EntropySums sums(sample.labels.size());
    const std::int64_t of_nothing = sums.of(1, [](std::size_t) { return 0; });
    const std::int64_t of_class =
        sums.of(sample.classes, [&](std::size_t row) { return sample.labels[row]; });
    const bool given_class = structure == Structure::tan;
    std::vector<std::int64_t> alone(count);
    std::vector<Link> links;
    for (int index = 0; index < count; ++index) {
        const Column& column = sample.columns[index];
        const std::int64_t plain =
            sums.of(column.bins(), [&](std::size_t row) { return column.values[row]; });
        const std::int64_t with_class = sums.of(sample.classes * column.bins(), [&](std::size_t row) {
            return sample.labels[row] * column.bins() + column.values[row];
        });
        alone[index] = given_class ? with_class : plain;
        links.push_back({with_class + of_nothing - plain - of_class, count, index});
    }
    if (given_class) {
        links = {*std::ranges::max_element(links, {}, &Link::information)};
    }
    std::vector<std::vector<Link>> found(count);
    parallel_for(count, threads, [&](std::size_t index) {
        progress.report(static_cast<double>(index) / count, "Learning the tree");
        const int first = static_cast<int>(index);
        const Column& column = sample.columns[first];
        std::vector<int> states(column.values.begin(), column.values.end());
        for (std::size_t row = 0; given_class && row < states.size(); ++row) {
            states[row] += sample.labels[row] * column.bins();
        }
        for (int second = first + 1; second < std::min(count, first + 1 + neighbours); ++second) {
            const int bins = sample.columns[second].bins();
            const std::uint8_t* values = sample.columns[second].values.data();
            const std::int64_t joint =
                sums.of((given_class ? sample.classes : 1) * column.bins() * bins,
                        [&](std::size_t row) { return states[row] * bins + values[row]; });
            found[index].push_back(
                {joint + (given_class ? of_class : of_nothing) - alone[first] - alone[second], first,
                 second});
        }
    });
    for (const std::vector<Link>& some : found) {
        links.insert(links.end(), some.begin(), some.end());
    }
    return links;
}

// The maximum spanning tree, depth first from the class. Features are still numbers of columns.
std::vector<Node> spanning_tree(const Sample& sample, std::vector<Link> links) {
    const int root = static_cast<int>(sample.columns.size());
    std::ranges::stable_sort(links, std::greater{}, &Link::information);
    std::vector<int> leader(root + 1);
    std::iota(leader.begin(), leader.end(), 0);
    const auto find = [&](int vertex) {
        while (leader[vertex] != vertex) {
            vertex = leader[vertex] = leader[leader[vertex]];
        }
        return vertex;
    };
    std::vector<std::vector<int>> adjacent(root + 1);
    for (const Link& link : links) {
        if (const int first = find(link.first), second = find(link.second); first != second) {
            leader[first] = second;
            adjacent[link.first].push_back(link.second);
            adjacent[link.second].push_back(link.first);
        }
    }
    std::vector<Node> nodes;
    std::vector<std::pair<int, int>> stack{{root, -1}}; // Each vertex comes with its parent's node.
    while (!stack.empty()) {
        const auto [vertex, parent] = stack.back();
        stack.pop_back();
        if (vertex != root) {
            nodes.push_back({vertex, parent, sample.columns[vertex].cuts});
        }
        std::ranges::sort(adjacent[vertex], std::greater{});
        for (const int next : adjacent[vertex]) {
            if (next != (parent < 0 ? root : nodes[parent].feature)) {
                stack.emplace_back(next, static_cast<int>(nodes.size()) - 1);
            }
        }
    }
    return nodes;
}

FederatedModel build_model(const Sample& sample, Structure structure, const FederatedSettings& settings,
                           int threads, const Progress& progress) {
    FederatedModel model;
    model.classes.resize(sample.classes);
    model.structure = structure;
    if (structure == Structure::star) {
        for (int index = 0; index < std::ssize(sample.columns); ++index) {
            model.nodes.push_back({index, -1, sample.columns[index].cuts});
        }
    } else {
        model.nodes = spanning_tree(sample, weigh_links(sample, structure, threads, progress));
    }
    int largest_table = 0;
    for (const Node& node : model.nodes) {
        const bool sees_class = node.parent < 0 || structure == Structure::tan;
        largest_table = std::max(largest_table, (sees_class ? sample.classes : 1) * node.bins() *
                                                    (node.parent < 0 ? 1 : model.nodes[node.parent].bins()));
    }
    model.smoothing = settings.smoothing.value_or(std::clamp(largest_table / 10, 1, max_smoothing));
    return model;
}

// The log likelihood of each validation sample under each class, by the unrounded model of the holdout. The
// holdout itself would flatter a tree, whose edges were chosen to fit it.
std::vector<float> validation_scores(const Dataset& data, std::span<const int> validation,
                                     const Sample& sample, const FederatedModel& model,
                                     const Progress& progress) {
    const int classes = sample.classes;
    std::vector<float> scores(validation.size() * classes);
    const Column root; // It has one bin, and stands in for a missing parent.
    for (const Node& node : model.nodes) {
        progress.report(1, "Comparing structures");
        if (node.parent >= 0 && model.structure == Structure::chow_liu) {
            continue;
        }
        const Column& own = sample.columns[node.feature];
        const Column& parent = node.parent < 0 ? root : sample.columns[model.nodes[node.parent].feature];
        const int lines = classes * parent.bins();
        std::vector<float> line_counts(lines,
                                       static_cast<float>(model.smoothing) / static_cast<float>(lines));
        std::vector<float> cells(lines * own.bins(), line_counts[0] / static_cast<float>(own.bins()));
        for (std::size_t row = 0; row < sample.labels.size(); ++row) {
            const int above = node.parent < 0 ? 0 : parent.values[row];
            ++line_counts[above * classes + sample.labels[row]];
            ++cells[(above * own.bins() + own.values[row]) * classes + sample.labels[row]];
        }
        for (int cell = 0; cell < std::ssize(cells); ++cell) {
            cells[cell] =
                std::log(cells[cell] / line_counts[cell / classes / own.bins() * classes + cell % classes]);
        }
        for (std::size_t row = 0; row < validation.size(); ++row) {
            const std::span<const std::int16_t> features = data.features_of(validation[row]);
            const int cell =
                parent.bin_of(features[parent.feature]) * own.bins() + own.bin_of(features[own.feature]);
            const std::span<float> sums(&scores[row * classes], classes);
            std::ranges::transform(sums, std::span(cells).subspan(cell * classes), sums.begin(), std::plus{});
        }
    }
    return scores;
}

// Evenly spread samples of the stream: twice as many as the holdout has, and up to 100 of each rare class.
std::vector<int> pick_validation(const Dataset& data, const Shape& shape, const ClassWeighting& weighting) {
    const double wanted = std::clamp(2.0 * static_cast<double>(shape.holdout.size()), 1000.0, 10'000.0);
    std::vector<double> rates(data.classes.size(), wanted / static_cast<double>(shape.stream.size()));
    for (const int label : weighting.rare()) {
        rates[label] = std::max(rates[label], 100.0 / weighting.training_samples(label));
    }
    std::vector<double> due(rates.size(), 0.5);
    std::vector<int> picked;
    for (const int sample : shape.stream) {
        const int label = data.labels[sample];
        due[label] += rates[label];
        if (due[label] >= 1) {
            due[label] -= 1;
            picked.push_back(sample);
        }
    }
    return picked;
}

// The features that by themselves say something about the class, by Pearson's chi-squared test.
struct Screening {
    Sample informative;
    bool rest_is_noise = false; // Even together, the others depend on the class no more than by chance.
};

Screening screen_features(const Sample& sample) {
    const auto rows = static_cast<double>(sample.labels.size());
    std::vector<double> class_sizes(sample.classes);
    for (const int label : sample.labels) {
        ++class_sizes[label];
    }
    const double present = sample.classes - static_cast<double>(std::ranges::count(class_sizes, 0.0));
    // By Laurent and Massart's bound, chance passes this with a probability of at most 1 / `odds`.
    const auto bound = [](double freedom, double odds) {
        return freedom + 2 * std::sqrt(freedom * std::log(odds)) + 2 * std::log(odds);
    };
    Screening result{{{}, sample.labels, sample.classes}};
    double rest = 0;
    double rest_freedom = 0;
    for (const Column& column : sample.columns) {
        std::vector<int> cells(sample.classes * column.bins());
        std::vector<double> bin_sizes(column.bins());
        for (std::size_t row = 0; row < sample.labels.size(); ++row) {
            ++cells[sample.labels[row] * column.bins() + column.values[row]];
            ++bin_sizes[column.values[row]];
        }
        double statistic = -rows;
        for (std::size_t row = 0; row < sample.labels.size(); ++row) {
            statistic += rows * cells[sample.labels[row] * column.bins() + column.values[row]] /
                         (class_sizes[sample.labels[row]] * bin_sizes[column.values[row]]);
        }
        const double freedom = (present - 1) * (column.bins() - 1);
        if (statistic > bound(freedom, 10.0 * static_cast<double>(sample.columns.size()))) {
            result.informative.columns.push_back(column);
        } else {
            rest += statistic;
            rest_freedom += freedom;
        }
    }
    result.rest_is_noise = rest <= bound(rest_freedom, 100);
    return result;
}

// Tries the structures that the settings allow, from the smallest up, each with its best class weights. Last
// come a star and the winner's structure with the bins of `parted`, which are cut where the classes part.
void choose_structure(Shape& shape, const Dataset& data, const Sample& sample, const Sample& parted,
                      const ClassWeighting& weighting, const FederatedSettings& settings, int threads,
                      const Progress& progress) {
    std::vector<std::pair<const Sample*, Structure>> candidates{{&sample, settings.structure}};
    Screening screening;
    if (settings.structure == Structure::automatic) {
        candidates = {{&sample, Structure::star}, {&sample, Structure::chow_liu}, {&sample, Structure::tan}};
        screening = screen_features(sample);
        const Sample* few = &screening.informative;
        if (!few->columns.empty() && 2 * few->columns.size() <= sample.columns.size()) {
            // Weak features gain most from the samples to come, so the holdout underrates them.
            candidates.insert(candidates.begin() + (screening.rest_is_noise ? 0 : 3),
                              {{few, Structure::star}, {few, Structure::tan}});
        }
    }
    candidates.emplace_back(&parted, settings.structure == Structure::automatic ? Structure::star
                                                                                : settings.structure);
    std::vector<int> labels(shape.validation.size());
    std::ranges::transform(shape.validation, labels.begin(), [&](int row) { return data.labels[row]; });
    double best = -1;
    const auto count = static_cast<double>(candidates.size() + 1);
    for (int index = 0; index < std::ssize(candidates); ++index) {
        if (index + 2 == count && shape.model.structure != candidates.back().second) {
            candidates.emplace_back(&parted, shape.model.structure);
        }
        const auto [columns, structure] = candidates[index];
        const Progress part = progress.part(index / count, (index + 1) / count);
        FederatedModel model = build_model(*columns, structure, settings, threads, part);
        if (model.parameter_count() > (index == 0 ? max_parameters : largest_automatic_model)) {
            if (index == 0) {
                throw InputError(
                    "This model would have {} parameters, and the limit is {}. Use a star, or fewer bins.",
                    model.parameter_count(), max_parameters);
            }
            continue;
        }
        const auto choice =
            weighting.choose(validation_scores(data, shape.validation, *columns, model, part), labels);
        if (choice.score > best + worth_a_larger_model) {
            best = choice.score;
            for (Node& node : model.nodes) {
                node.feature = columns->columns[node.feature].feature;
            }
            shape.model = std::move(model);
            shape.class_weight_power = choice.power;
        }
    }
}

// Moves samples of rare classes from the stream until the holdout has enough to place their bins.
void hold_rare_samples(Shape& shape, const Dataset& data, const ClassWeighting& weighting, Random& random) {
    std::vector<int> wanted(data.classes.size());
    std::vector<int> left(data.classes.size());
    for (const int label : weighting.rare()) {
        left[label] = weighting.training_samples(label);
        wanted[label] = std::min(fewest_held, left[label] / 3);
    }
    for (const int sample : shape.holdout) {
        --wanted[data.labels[sample]];
        --left[data.labels[sample]];
    }
    for (const int sample : std::exchange(shape.stream, {})) {
        const int label = data.labels[sample];
        const bool hold = wanted[label] > 0 && std::cmp_less(random.below(left[label]--), wanted[label]);
        wanted[label] -= hold ? 1 : 0;
        (hold ? shape.holdout : shape.stream).push_back(sample);
    }
    std::ranges::sort(shape.holdout);
}

} // namespace

Shape learn_shape(const Dataset& data, const FederatedSettings& settings, int threads,
                  const Progress& progress) {
    check_ranges(settings);
    const std::size_t samples = data.train.size();
    const std::size_t held =
        std::clamp<std::size_t>(samples / 10, std::min<std::size_t>(100, samples / 3), 10'000);
    Shape shape;
    Random random(settings.seed, holdout_stream);
    for (std::size_t index = 0; index < samples; ++index) {
        const bool hold = random.below(samples - index) < held - shape.holdout.size();
        (hold ? shape.holdout : shape.stream).push_back(data.train[index]);
    }
    const ClassWeighting weighting(data, settings.class_weights);
    if (settings.class_weights != ClassWeights::none) {
        hold_rare_samples(shape, data, weighting, random);
    }
    if (held == 0 || std::ssize(shape.stream) < settings.learners) {
        throw InputError("{} training samples are too few for a holdout and {} learners. Use fewer learners.",
                         samples, settings.learners);
    }
    const CutRule even = [&](const auto& values, auto labels) {
        return choose_cuts(values, labels, weighting.rare(), settings.bins);
    };
    const CutRule by_class = [&](const auto& values, auto labels) {
        return class_cuts(values, labels, settings.bins);
    };
    const Sample sample = bin_holdout(data, shape.holdout, even, threads, progress.part(0, 0.1));
    const Sample parted = bin_holdout(data, shape.holdout, by_class, threads, progress.part(0.1, 0.2));
    shape.validation = pick_validation(data, shape, weighting);
    choose_structure(shape, data, sample, parted, weighting, settings, threads, progress.part(0.2, 1));
    shape.model.input = data.input;
    shape.model.classes = data.classes;
    if (shape.class_weight_power > 0) {
        shape.model.class_weights = weighting.weights(shape.class_weight_power);
    }
    return shape;
}

} // namespace tacet::federated
