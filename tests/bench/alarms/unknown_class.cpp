// Leaves a class out of training, and prints how much of it held-out people get refused as unknown. The rival
// is a threshold on the best score, set to refuse as many samples of the known classes.
//
// Usage: unknown_class ARCHIVE RECIPE SETTINGS CLASS... where SETTINGS is JSON, such as {"unknown": "on"}.
#include "data/recipe.h"
#include "data/source.h"
#include "gating/model/replay.h"
#include "gating/run.h"
#include "support/statistics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace {

using namespace tacet;
using namespace tacet::gating;

double best_probability(std::span<const std::int16_t> scores) {
    const int best = std::ranges::max(scores);
    double sum = 0;
    for (const int score : scores) {
        sum += std::exp(1.0 * (score - best) / score_of_a_nat);
    }
    return 1 / sum;
}

void measure(const Dataset& whole, const GatingSettings& settings, const std::string& name) {
    const int left_out = AlarmSettings{.events = {name}}.labels(whole.classes).front();
    Dataset data = whole;
    for (std::vector<int>* samples : {&data.train, &data.test}) {
        std::erase_if(*samples, [&](int sample) { return data.labels[sample] == left_out; });
    }
    const GatedModel model = train(data, settings, 0).model;
    const Playlist playlist = make_playlist(whole, whole.test);
    const Trace trace = replay(model, whole, playlist);

    struct Side {
        std::vector<double> probabilities;
        double refused = 0;

        double share(double count) const { return count / static_cast<double>(probabilities.size()); }
    };
    Side known;
    Side unseen;
    double lost = 0;
    const std::size_t classes = model.classes.size();
    for (std::size_t place = 0; place < playlist.samples.size(); ++place) {
        if (const int label = whole.labels[playlist.samples[place]]; label >= 0) {
            const auto scores = std::span(trace.scores).subspan(place * classes, classes);
            Side& side = label == left_out ? unseen : known;
            side.probabilities.push_back(best_probability(scores));
            if (trace.answers[place] == unknown_class) {
                ++side.refused;
                lost +=
                    label != left_out && std::ranges::max_element(scores) - scores.begin() == label ? 1 : 0;
            }
        }
    }
    const double least = quantile(known.probabilities, known.share(known.refused));
    const auto unsure =
        std::ranges::count_if(unseen.probabilities, [least](double best) { return best < least; });
    fmt::print("| {} | {:.1f}% | {:.1f}% | {:.1f}% | {:.1f} |\n", name, 100 * unseen.share(unseen.refused),
               100 * unseen.share(static_cast<double>(unsure)), 100 * known.share(known.refused),
               100 * known.share(lost));
    std::fflush(stdout);
}

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.size() < 4) {
        throw InputError("Usage: unknown_class ARCHIVE RECIPE SETTINGS CLASS...");
    }
    GatingSettings settings;
    apply_settings(settings.fields(), parse_json_object(QByteArray::fromStdString(arguments[2]), "SETTINGS"));
    const Dataset data = make_dataset(read_table({arguments[0], load_recipe(arguments[1])}), settings.seed);
    fmt::print("| Left out | Refused | By the best score | Known classes refused | Points lost "
               "|\n|---|--:|--:|--:|--:|\n");
    for (const std::string& name : std::span(arguments).subspan(3)) {
        measure(data, settings, name);
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
