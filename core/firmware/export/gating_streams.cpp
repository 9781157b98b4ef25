#include "firmware/export/gating_streams.h"

#include "device/tacet_selftest.h"

#include <algorithm>
#include <iterator>

namespace tacet::firmware {

// The sample's rows go round again and again, which tests the overlap of windows and the gaps between them.
// Each window is cut out of that stream here, in the way that training cuts it. A device with memory gets
// news from five stretches in which readings go missing, and then a calm that lasts until its heartbeat.
c::Fields device_stream_fields(const gating::GatedModel& model, int device,
                               std::vector<std::int32_t> readings) {
    const InputSpec& input = model.input;
    const auto& memory = model.devices[device].memory;
    const int length = input.window_length;
    const int stretch_rows = length + 4 * input.window_stride;
    const int varied_rows = memory ? 5 * stretch_rows : 0;
    const int rows = varied_rows + 2 * length +
                     (2 + (memory ? std::min(memory->heartbeat, 100) : 0)) * input.window_stride;
    const int channels = static_cast<int>(input.devices[device].channels.size());
    const std::span window =
        std::span(readings).subspan(input.first_reading(device), input.reading_count(device));
    const std::vector<std::int32_t> source(window.begin(), window.end());

    gating::Runner runner(model);
    std::uint32_t digest = 0;
    int messages = 0;
    for (int start = 0; start + length <= rows; start += input.window_stride) {
        for (int at = 0; at < std::ssize(window); ++at) {
            const int row = start + at / channels;
            const bool missing = row < varied_rows && (row / stretch_rows >> at % channels % 2 & 1) != 0;
            window[at] = missing ? missing_reading : source[row % length * channels + at % channels];
        }
        const int answer = runner.predict(input.features(readings), runner.facts(readings));
        digest = tacet_digest(digest, start + length - 1);
        if (runner.devices() == 1) {
            digest = tacet_digest(digest, answer + 1);
            for (const std::int16_t score : runner.scores()) {
                digest = tacet_digest(digest, static_cast<std::uint16_t>(score));
            }
        }
        digest = tacet_digest_bytes(digest, runner.message(device).data(), runner.message(device).size());
        if (runner.spoke(device) && ++messages == 2) {
            runner.lost(device);
        }
    }
    return {{"stream_rows", c::number(rows)},
            {"varied_rows", c::number(varied_rows)},
            {"stretch_rows", c::number(stretch_rows)},
            {"stream_digest", c::hexadecimal(digest)}};
}

// The device sends three messages, restarts and sends two more. They arrive late, twice and out of
// order. Then it falls silent until its message expires.
c::Fields centre_stream_fields(gating::GatedModel model, int device, std::span<const Example> samples) {
    if (!model.remembers()) {
        return {{"stream_device", "0"},
                {"stream_messages", "0"},
                {"stream_arrivals", "0"},
                {"stream_samples", "0"},
                {"stream_digest", "0"}};
    }
    model.devices[device].health.reset(); // A notice would be shorter than the other messages.
    gating::Runner runner(model);
    std::vector<std::vector<std::uint8_t>> sent;
    for (std::size_t index = 0; index < 5; ++index) {
        if (index == 3) {
            runner.restart();
        }
        runner.lost(device);
        runner.predict(model.input.features(samples[index].readings));
        sent.emplace_back(runner.message(device).begin(), runner.message(device).end());
    }
    const std::vector<std::size_t> arrivals{0, 2, 1, 2, 4, 1, 3};
    std::vector<std::uint8_t> bytes;
    const std::size_t count = arrivals.size() + 1 + std::min(model.expiry(), 250);
    std::uint32_t digest = 0;
    runner.restart();
    for (std::size_t sample = 0; sample < count; ++sample) {
        if (sample < arrivals.size()) {
            std::ranges::copy(sent[arrivals[sample]], std::back_inserter(bytes));
            digest = tacet_digest(digest, runner.receive(device, sent[arrivals[sample]]) ? 1 : 0);
        }
        digest = tacet_digest(digest, runner.classify() + 1);
        digest = tacet_digest(digest, static_cast<std::uint16_t>(centre_scores(model, runner).front()));
        digest = tacet_digest(digest, runner.age(device) + 1);
    }
    return {{"stream_device", c::number(device)},
            {"stream_messages", c::numbers(bytes)},
            {"stream_arrivals", c::number(std::ssize(arrivals))},
            {"stream_samples", c::number(static_cast<std::int64_t>(count))},
            {"stream_digest", c::hexadecimal(digest)}};
}

std::vector<std::int16_t> centre_scores(const gating::GatedModel& model, const gating::Runner& runner) {
    std::vector<std::int16_t> scores = runner.scores();
    for (int label = 0; model.sends_answers() && label < std::ssize(scores); ++label) {
        scores[label] = label == runner.answer() ? TACET_DENSE_ONE : 0;
    }
    return scores;
}

} // namespace tacet::firmware
