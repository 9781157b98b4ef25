#include "gating/model/evaluate.h"
#include "gating/model/thresholds.h"
#include "gating/run.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tacet::gating {

std::optional<GatingRun> preview_from(const GatingRun& last, const Dataset& data,
                                      const GatingSettings& settings, int threads, const Progress& progress) {
    const Poll poll = [&] { progress.report(0, "Moving the thresholds"); };
    if (last.model.sends_answers()) {
        return retune_sensing(last, data, settings, threads, poll);
    }
    GatingSettings same_network = settings;
    same_network.lambda = last.settings.lambda;
    same_network.saving = last.settings.saving;
    if (last.method() != Method::change || same_network != last.settings ||
        last.data.sha256 != data.summary.sha256 || !(settings.saving || settings.lambda) ||
        to_json(last.model.input) != to_json(data.input)) {
        return std::nullopt;
    }
    GatingRun run{.settings = settings,
                  .resolved = last.resolved,
                  .data = data.summary,
                  .model = last.model,
                  .preview = true,
                  .lambda = settings.lambda.value_or(0),
                  .steps = last.steps,
                  .curve = last.curve};
    const Playlist playlist = make_playlist(data, data.train, last.splice(), settings.seed).excerpt(1024);
    const Encoded encoded = encode(run.model, data, playlist, threads, poll);
    const std::vector<double> rates = transmit_rates(run.model, playlist, encoded);
    const bool busiest = settings.budget == Budget::busiest;
    const double rate = busiest ? std::ranges::max(rates)
                                : std::reduce(rates.begin(), rates.end()) / static_cast<double>(rates.size());
    // A trained network's transmissions fall with about the square root of their price.
    constexpr double least_price = 0.001;
    const double change = settings.saving
                              ? (busiest ? last.busiest_saving : last.saving) / *settings.saving
                              : std::sqrt((last.lambda + least_price) / (*settings.lambda + least_price));
    meet_rate(run.model, playlist, encoded, rate * change, settings.budget, poll);
    evaluate(run, data, run.playlist(data).excerpt(3072), {}, threads, poll);
    return run;
}

} // namespace tacet::gating
