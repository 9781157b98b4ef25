#include "fleet/feed.h"

#include "stream/byte_source.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

namespace tacet::fleet {
namespace {

// The samples of a serial port or a pipe.
struct LiveFeed {
    std::string path;
    SerialPort* serial; // It is null for a pipe.
    std::shared_ptr<stream::ByteSource> bytes;
    std::shared_ptr<SampleStream> text;
    std::size_t bytes_read = 0;
    bool baud_is_settled = false; // A row has come, or the user has been told to check it.

    std::optional<Samples> operator()() {
        if (!text) {
            return std::nullopt;
        }
        const std::optional<stream::Arrival> arrival = bytes->take();
        if (!arrival) {
            return finish();
        }
        if (arrival->bytes.empty()) {
            return Samples();
        }
        Samples samples = text->feed(arrival->bytes);
        if (serial != nullptr) {
            serial->skipped_lines = text->bad_lines();
            bytes_read += arrival->bytes.size();
            baud_is_settled = baud_is_settled || !samples.labels.empty();
            if (stream::looks_like_noise(serial->skipped_lines, bytes_read) &&
                !std::exchange(baud_is_settled, true)) {
                samples.warnings.insert(samples.warnings.begin(),
                                        "The serial port has given no usable row so far. Check --baud.");
            }
        }
        return samples;
    }

    Samples finish() {
        const std::shared_ptr<SampleStream> ended = std::exchange(text, nullptr);
        if (serial != nullptr) {
            return {.warnings = {fmt::format("The serial port has gone: {}.", bytes->error())}};
        }
        if (!bytes->error().empty()) {
            throw InputError("Cannot read {}: {}.", path, bytes->error());
        }
        return ended->finish();
    }
};

} // namespace

Settings SerialPort::fields() {
    return {setting({"baud", "Baud rate", "The speed of the serial port, where DATA is one."}, baud,
                    {50, 12'000'000})};
}

Feed open_feed(const DataSource& source, const federated::FederatedModel& model, SerialPort& serial,
               const Progress& progress) {
    if (const bool is_port = stream::is_serial_port(source.path); is_port || stream::is_pipe(source.path)) {
        return LiveFeed{source.path, is_port ? &serial : nullptr,
                        stream::open_bytes(source.path, serial.baud),
                        std::make_shared<SampleStream>(source.recipe, model.input, model.classes, is_port)};
    }
    std::optional samples = read_samples(source, model.input, model.classes, progress);
    if (std::ranges::all_of(samples->labels, [](int label) { return label < 0; })) {
        throw InputError(
            "There is nothing to learn from {}: no row has one of the model's classes in the column "
            "\"{}\".",
            source.path, model.input.columns.label);
    }
    return [samples = std::move(samples)]() mutable { return std::exchange(samples, std::nullopt); };
}

Samples share_of(const Dataset& data, const federated::Plan& plan, int learner) {
    Samples share;
    for (int round = 0; round < plan.rounds; ++round) {
        for (const int sample : plan.batch(learner, round)) {
            std::ranges::copy(data.features_of(sample), std::back_inserter(share.features));
            share.labels.push_back(data.labels[sample]);
        }
    }
    return share;
}

Samples read_share(const DataSource& source, const federated::FederatedRun& run, int learner, int threads,
                   const Progress& progress) {
    const Dataset data =
        make_dataset(read_table(source, progress.part(0, 0.5)), run.settings.seed, progress.part(0.5, 0.6));
    if (data.summary.sha256 != run.data.sha256) {
        throw InputError(
            "{} has changed since the experiment was saved, so it cannot be replayed. Restore it, "
            "or give it as DATA to learn from it as it is now.",
            source.path);
    }
    const federated::Plan plan = make_plan(data, run.settings, threads, progress.part(0.6, 1));
    const federated::FederatedModel& model = run.model;
    if (plan.rounds != run.planned_rounds || plan.model.rules.batch != model.rules.batch ||
        plan.model.rules.learners != model.rules.learners || data.classes != model.classes ||
        data.input.feature_count() != model.input.feature_count()) {
        throw InputError("The experiment's settings no longer give its run. Run it again, and save it.");
    }
    return share_of(data, plan, learner);
}

} // namespace tacet::fleet
