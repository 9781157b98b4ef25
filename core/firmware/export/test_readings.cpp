#include "firmware/export/test_readings.h"

#include "federated/model.h"
#include "gating/model/model.h"
#include "support/random.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <set>

namespace tacet::firmware {
namespace {

// The multiply-adds, or a few seconds, that all the searches of one export may take together.
constexpr double search_work = 4e9;

// One channel during one window: a sine with noise about a level. That is enough to move any window feature.
// The units are those of features, in which training data deviates by 1,024 to 2,048.
struct Signal {
    double level = 0;
    double amplitude = 0;
    double cycles_per_row = 0;
    double noise = 0; // the share of the amplitude that is noise, or of the rows with a random category
    std::uint64_t seed = 0;
};

// How near a sample's features are to a wanted outcome. It is positive once they give that outcome.
using Margin = std::function<double(std::span<const std::int16_t> features)>;

// Hill climbing over the signals of all channels, with restarts.
class ReadingSearch {
public:
    // `model_work` is the multiply-adds of one margin, and `searches` is how often find() may be called.
    ReadingSearch(const InputSpec& input, std::int64_t model_work, std::size_t searches)
        : input_(input), front_end_(input), features_(input.feature_count()) {
        for (int device = 0; device < std::ssize(input.devices); ++device) {
            const std::vector<Channel>& channels = input.devices[device].channels;
            for (std::size_t index = 0; index < channels.size(); ++index) {
                columns_.push_back({&channels[index], input.first_reading(device) + index, channels.size()});
            }
        }
        const double trial_work = static_cast<double>(model_work) + 40.0 * input.reading_count();
        trials_ = static_cast<int>(
            std::clamp(search_work / (trial_work * static_cast<double>(searches)), 30.0, 6000.0));
    }

    std::vector<std::int32_t> any() { return draw().readings; }

    std::optional<std::vector<std::int32_t>> find(const Margin& margin) {
        constexpr int patience = 400;
        Sample best;
        double best_margin = 0;
        int stalled = patience;
        for (int trial = 0; trial < trials_; ++trial) {
            const bool restart = stalled >= patience;
            Sample sample = restart ? draw() : varied(best);
            front_end_.run(sample.readings, features_);
            const double reached = margin(features_);
            if (reached > 0) {
                return std::move(sample.readings);
            }
            stalled = restart || reached > best_margin ? 0 : stalled + 1;
            // An equal margin is accepted too: bins and closed gates make wide plateaus.
            if (restart || reached >= best_margin) {
                best = std::move(sample);
                best_margin = reached;
            }
        }
        return std::nullopt;
    }

private:
    struct Column {
        const Channel* channel;
        std::size_t first_reading;
        std::size_t row_width;
    };

    struct Sample {
        std::vector<Signal> of_column;
        std::vector<std::int32_t> readings;
    };

    double log_uniform(double low, double high) { return low * std::pow(high / low, random_.uniform()); }

    Signal draw_signal(double spread) {
        return {.level = spread * random_.normal(),
                .amplitude = input_.window_length > 1 ? log_uniform(10, 5000) : 0,
                .cycles_per_row = log_uniform(0.005, 0.5),
                .noise = random_.uniform(),
                .seed = random_.next()};
    }

    Sample draw() {
        Sample sample{std::vector<Signal>(columns_.size()),
                      std::vector<std::int32_t>(input_.reading_count())};
        const double spread = log_uniform(300, 2500);
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            set(sample, column, draw_signal(spread));
        }
        return sample;
    }

    // A copy in which a few channels are drawn again or nudged.
    Sample varied(Sample sample) {
        const double most = 2 + static_cast<double>(columns_.size()) / 4;
        for (auto left = static_cast<int>(log_uniform(1, most)); left > 0; --left) {
            const std::size_t column = random_.below(columns_.size());
            Signal signal = sample.of_column[column];
            if (random_.below(2) == 0) {
                signal = draw_signal(log_uniform(300, 8000));
            } else {
                signal.level += log_uniform(10, 2000) * random_.normal();
                signal.amplitude *= log_uniform(0.5, 2);
            }
            set(sample, column, signal);
        }
        return sample;
    }

    void set(Sample& sample, std::size_t column, const Signal& signal) const {
        const auto& [channel, first_reading, row_width] = columns_[column];
        const std::size_t categories = channel->categories.size();
        sample.of_column[column] = signal;
        Random noise(signal.seed);
        const double phase = noise.uniform();
        for (int row = 0; row < input_.window_length; ++row) {
            std::int32_t& reading = sample.readings[first_reading + row * row_width];
            if (categories > 0) {
                const std::uint64_t code = noise.uniform() < signal.noise ? noise.next() : signal.seed;
                reading = static_cast<std::int32_t>(code % categories);
            } else if (channel->constant) {
                reading = channel->offset;
            } else {
                const double wave = std::sin(2 * std::numbers::pi * (phase + row * signal.cycles_per_row));
                const double feature =
                    signal.level + signal.amplitude * std::lerp(wave, 2 * noise.uniform() - 1, signal.noise);
                reading = channel->reading(channel->value_of_feature(
                    std::clamp<double>(feature, -TACET_INPUT_MAX, TACET_INPUT_MAX)));
            }
        }
    }

    const InputSpec& input_;
    FrontEnd front_end_;
    std::vector<std::int16_t> features_;
    std::vector<Column> columns_;
    int trials_ = 0;
    Random random_{1};
};

// By how much the class `wanted` leads the others. The model's `answer` decides a tie, and may be unknown.
double class_margin(const auto& scores, int answer, int wanted) {
    return answer == wanted ? 1 : static_cast<double>(scores[wanted]) - std::ranges::max(scores);
}

// How far the runner's last sample is from being like the training data, or 0. It counts in scores, of which
// 1,024 weigh as much as a doubled distance.
double strangeness(const gating::GatedModel& model, const gating::Runner& runner,
                   std::span<const std::int16_t> features) {
    if (!model.decision || !model.decision->novelty) {
        return 0;
    }
    const tacet_novelty novelty = model.decision->novelty->descriptor();
    const std::int16_t* input = model.sends_answers() ? features.data() : runner.held().data();
    std::uint32_t nearest = UINT32_MAX;
    for (std::uint16_t prototype = 0; prototype < novelty.prototypes; ++prototype) {
        nearest = std::min(nearest, tacet_novelty_distance(&novelty, input, prototype, nearest));
    }
    return 1024 * std::max(std::log2((1.0 + nearest) / (1.0 + novelty.limit)), 0.0);
}

// By how much a gate is open, or closed if `open` is false.
double gate_margin(const tacet_gate& gate, std::span<const std::int16_t> features, bool open) {
    std::vector<std::int16_t> work(tacet_gate_work_count(&gate));
    if ((tacet_gate_decide(&gate, features.data(), work.data()) != 0) == open) {
        return 1;
    }
    // An entropy gate opens as its best class draws ahead of the second, and the others by their best score.
    const bool entropy = gate.kind == TACET_GATE_ENTROPY;
    const tacet_dense& layer = entropy ? gate.compress : gate.gates;
    std::vector<double> scores(2, INT16_MIN);
    for (std::uint16_t output = 0; output < layer.outputs; ++output) {
        scores.push_back(tacet_dense_output(&layer, output, work.data(), INT16_MAX));
    }
    std::ranges::sort(scores, std::greater());
    const double opening = entropy ? scores[0] - scores[1] : scores[0];
    return (open ? opening : -opening) - 2 * INT16_MAX;
}

Example edge_case(const InputSpec& input, const std::function<std::int64_t(const Channel&)>& reading) {
    Example sample{.label = -1};
    for (const DeviceInput& device : input.devices) {
        for (int row = 0; row < input.window_length; ++row) {
            for (const Channel& channel : device.channels) {
                sample.readings.push_back(static_cast<std::int32_t>(
                    std::clamp<std::int64_t>(reading(channel), INT32_MIN, INT32_MAX)));
            }
        }
    }
    return sample;
}

} // namespace

std::vector<Example> covering_samples(const gating::GatedModel& model) {
    constexpr std::size_t fewest = 16;
    const InputSpec& input = model.input;
    const int devices = static_cast<int>(model.devices.size());
    ReadingSearch search(input, model.centre_cost().multiply_adds + model.device_multiply_adds(),
                         model.classes.size() + 2);
    gating::Runner runner(model);

    std::vector<Example> samples;
    std::set<std::pair<int, bool>> gate_outcomes;
    const auto keep = [&](const std::optional<std::vector<std::int32_t>>& readings) {
        if (readings) {
            runner.restart();
            samples.push_back({*readings, runner.predict(input.features(*readings))});
            for (int device = 0; device < devices; ++device) {
                gate_outcomes.emplace(device, runner.spoke(device));
            }
        }
    };
    for (int wanted = 0; wanted < std::ssize(model.classes); ++wanted) {
        keep(search.find([&](std::span<const std::int16_t> features) {
            runner.restart();
            const int answer = runner.predict(features);
            return class_margin(runner.scores(), answer, wanted) -
                   (answer < 0 ? strangeness(model, runner, features) : 0);
        }));
    }
    while (samples.size() < fewest) {
        keep(search.any());
    }
    for (int device = 0; device < devices; ++device) {
        const tacet_gate gate = model.device_descriptor(device);
        const int first = input.first_feature(device);
        const bool gated = gate.gates.outputs > 0 || gate.kind == TACET_GATE_ENTROPY;
        for (const bool open : {false, true}) {
            if (gated && !gate_outcomes.contains({device, open})) {
                keep(search.find([&](std::span<const std::int16_t> features) {
                    return gate_margin(gate, features.subspan(first), open);
                }));
            }
        }
    }
    return samples;
}

std::vector<Example> covering_samples(const federated::FederatedModel& model) {
    constexpr std::size_t fewest = 32;
    const std::size_t classes = model.classes.size();
    const std::size_t turns = (fewest + classes - 1) / classes;
    ReadingSearch search(model.input, 4 * std::ssize(model.nodes) * std::ssize(model.classes),
                         turns * classes);
    federated::Predictor predictor(model);

    std::vector<Example> samples;
    std::set<int> unreachable;
    for (std::size_t turn = 0; turn < turns * classes; ++turn) {
        const auto wanted = static_cast<int>(turn % classes);
        if (unreachable.contains(wanted)) {
            continue;
        }
        const auto readings = search.find([&](std::span<const std::int16_t> features) {
            const int answer = predictor.predict(features);
            return class_margin(predictor.scores(), answer, wanted);
        });
        if (readings) {
            samples.push_back({*readings, wanted});
        } else {
            unreachable.insert(wanted);
        }
    }
    if (samples.empty()) {
        const std::vector<std::int32_t> readings = search.any();
        samples.push_back({readings, predictor.predict(model.input.features(readings))});
    }
    return samples;
}

std::vector<Example> with_edge_cases(const InputSpec& input, std::vector<Example> samples) {
    for (const std::int64_t fixed : {INT32_MAX, -INT32_MAX, missing_reading}) {
        samples.push_back(edge_case(input, [fixed](const Channel&) { return fixed; }));
    }
    Random random(1);
    samples.push_back(
        edge_case(input, [&](const Channel&) { return random.below(2) ? INT32_MAX : -INT32_MAX; }));
    for (const int spread_bits : {11, 12, 13, 16}) {
        samples.push_back(edge_case(input, [&](const Channel& channel) -> std::int64_t {
            if (!channel.categories.empty()) {
                return static_cast<std::int64_t>(random.below(channel.categories.size() + 1));
            }
            const std::int64_t spread = std::int64_t{1} << std::clamp(spread_bits - channel.exponent, 0, 30);
            return channel.offset - spread + static_cast<std::int64_t>(random.below(2 * spread + 1));
        }));
    }
    return samples;
}

} // namespace tacet::firmware
