#include "data/samples/range_check.h"
#include "device/tacet_coordinator.h"
#include "device/tacet_counting_learner.h"
#include "federated/run.h"
#include "firmware/export/footprint.h"
#include "firmware/export/front_end.h"
#include "firmware/export/package.h"
#include "firmware/export/reading_helper.h"
#include "firmware/export/selftest_trace.h"
#include "firmware/export/test_readings.h"

#include <set>

namespace tacet::firmware {
namespace {

using federated::FederatedModel;

// A learner reads every device's sensors itself, so its row is the devices' rows side by side.
InputSpec as_one_device(const InputSpec& input) {
    InputSpec merged = input;
    merged.devices.assign(1, {});
    for (const DeviceInput& device : input.devices) {
        std::ranges::copy(device.channels, std::back_inserter(merged.devices.front().channels));
    }
    return merged;
}

// For values that lie device after device, with `rows` rows of `counts[device]` values in all: where each
// lies when they go row after row instead.
std::vector<std::uint32_t> places_by_row(const std::vector<int>& counts, int rows) {
    int row_width = 0;
    for (const int count : counts) {
        row_width += count / rows;
    }
    std::vector<std::uint32_t> places;
    int first = 0;
    for (const int count : counts) {
        const int width = count / rows;
        for (int index = 0; index < count; ++index) {
            places.push_back(index / width * row_width + first + index % width);
        }
        first += width;
    }
    return places;
}

// One of each class, the edge cases, and as many more as leave the table small enough for an AVR.
std::vector<Example> learner_samples(const federated::FederatedRun& run) {
    constexpr std::size_t room_bytes = 12'000;
    const std::size_t room = room_bytes / (sizeof(std::int32_t) * run.model.input.reading_count());
    std::vector<Example> kept;
    std::set<int> seen;
    for (Example& sample : with_edge_cases(run.model.input, covering_samples(run.model))) {
        if (seen.insert(sample.label).second || sample.label < 0 || kept.size() < room) {
            kept.push_back(std::move(sample));
        }
    }
    return kept;
}

class FederatedExport {
public:
    FederatedExport(const federated::FederatedRun& run, const ExportSettings& settings)
        : run_(run), model_(run.model), device_(model_), row_input_(as_one_device(model_.input)),
          package_(settings, {"federated", to_json(run.settings).toObject(), run.data, model_.classes,
                              model_.sha256()}),
          samples_(learner_samples(run)), trace_(trace_selftest(model_, samples_)) {}

    Bundle bundle() {
        add_learner();
        add_coordinator();
        add_examples();
        const std::string summary = fmt::format(
            "A federated learner with {} parameters of {} bits ({} structure), and the "
            "coordinator for {} of them. "
            "In simulation the fleet reached {:.1f}% {}.",
            model_.parameter_count(), model_.bits, structure_name(model_.structure), model_.rules.learners,
            100 * run_.test_accuracy.value_or(run_.final_accuracy),
            run_.test_accuracy ? "on the test samples" : "on its own stream, with no samples held out");
        return package_.finish(
            summary, readme() + (package_.has_cmake() ? "\n" + package_.fill("fleet/readme.md", {}) : ""));
    }

private:
    std::vector<int> per_device(int (InputSpec::*count)(int) const) const {
        std::vector<int> counts(model_.input.devices.size());
        for (int device = 0; device < std::ssize(counts); ++device) {
            counts[device] = (model_.input.*count)(device);
        }
        return counts;
    }

    // "{label, {readings row after row}}," for each.
    std::string sample_rows(std::span<const Example> samples) const {
        const auto places = places_by_row(per_device(&InputSpec::reading_count), model_.input.window_length);
        std::string text;
        for (const Example& sample : samples) {
            std::vector<std::int32_t> readings(places.size());
            for (std::size_t index = 0; index < places.size(); ++index) {
                readings[places[index]] = sample.readings[index];
            }
            text += fmt::format("    {{{}, {}}},\n", c::number(sample.label), c::braced(readings));
        }
        return text;
    }

    // The tree, the rules and the trained parameters: both programs carry them.
    void add_model(Tables& tables) const {
        const tacet_tree& tree = device_.tree;
        const tacet_rules& rules = device_.rules;
        const int raw_rows = model_.input.statistics == 0 ? model_.input.window_length : 1;
        const auto places = places_by_row(per_device(&InputSpec::feature_count), raw_rows);
        std::vector<std::uint32_t> nodes = device_.nodes;
        for (std::size_t at = TACET_NODE_FEATURE; at < nodes.size(); at += TACET_NODE_FIELDS) {
            nodes[at] = places[nodes[at]];
        }
        const auto whole = [](std::uint64_t number) { return static_cast<std::int64_t>(number); };
        tables.constant(
            "tacet_tree", "tree",
            Initialiser::record({{"nodes", tables.table("nodes", nodes)},
                                 {"cuts", tables.table("cuts", device_.cuts)},
                                 {"class_weights", tables.table("class_weights", device_.class_weights)},
                                 {"node_count", whole(tree.node_count)},
                                 {"slice_size", whole(tree.slice_size)},
                                 {"parameters", whole(tree.parameters)},
                                 {"classes", tree.classes},
                                 {"slices", tree.slices},
                                 {"smoothing", tree.smoothing},
                                 {"bits", tree.bits},
                                 {"fraction_bits", tree.fraction_bits},
                                 {"companded", tree.companded}}));
        tables.constant("tacet_rules", "rules",
                        Initialiser::record({{"threshold", whole(rules.threshold)},
                                             {"model", rules.model},
                                             {"period", rules.period},
                                             {"memory", rules.memory},
                                             {"sweeps", rules.sweeps},
                                             {"protocol", rules.protocol},
                                             {"sync", rules.sync},
                                             {"settled", rules.settled},
                                             {"restarts", rules.restarts}}));
        tables.table("weights", packed_parameters(model_));
    }

    c::Fields shared_fields(const Tables& tables) const {
        return {{"message_bytes", c::number(static_cast<std::int64_t>(device_.message_bytes))},
                {"learners", c::number(model_.rules.learners)},
                {"tables", tables.declarations()},
                {"tables_match", tables.check_function()}};
    }

    // The limits that tacet_range.h holds readings to. Channels that the model ignores have none.
    void add_range(Tables& tables) const {
        constexpr std::int64_t widest = std::numeric_limits<std::int32_t>::max();
        std::vector<std::int32_t> lows;
        std::vector<std::int32_t> highs;
        std::vector<std::uint8_t> gaps;
        for (const Channel& channel : row_input_.devices.front().channels) {
            const ReadingLimits limits = channel.constant || !channel.categories.empty()
                                             ? ReadingLimits{-widest, widest}
                                             : reading_limits(channel);
            lows.push_back(static_cast<std::int32_t>(std::max(limits.low, -widest)));
            highs.push_back(static_cast<std::int32_t>(std::min(limits.high, widest)));
            gaps.push_back(channel.constant || (channel.range && channel.range->has_gaps) ? 1 : 0);
        }
        tables.constant("tacet_range", "range",
                        Initialiser::record({{"lows", tables.table("lows", lows)},
                                             {"highs", tables.table("highs", highs)},
                                             {"gaps", tables.table("gaps", gaps)},
                                             {"channels", std::ssize(lows)}}));
    }

    void add_learner() {
        const std::string name = package_.prefix() + "_learner";
        Tables tables(name);
        const FrontEndCode front =
            front_end_code(tables, row_input_, 0, row_input_.feature_count(), "state->io.");
        add_model(tables);
        add_range(tables);
        tables.table("counts", model_.counts);
        tables.constant("uint8_t", "count_scale", model_.count_scale);

        std::vector<std::uint32_t> round_digests;
        for (const SelftestTrace::Round& round : trace_.rounds) {
            round_digests.insert(round_digests.end(), {round.answers, round.learned});
        }
        Tables recorded("recorded");
        std::string synchronisations;
        for (const SelftestTrace::Synchronisation& sync : trace_.synchronisations) {
            synchronisations += fmt::format(
                "        if (round == {0}) {{\n            test_synchronisation(result, {1}, {2}, {5},\n"
                "                {3}, {4}, round == 0);\n        }}\n",
                sync.after_round, recorded.table(fmt::format("request{}", sync.after_round), sync.request),
                recorded.table(fmt::format("average{}", sync.after_round), sync.average),
                c::hexadecimal(digest_of(sync.updates.front())), c::hexadecimal(sync.learned),
                sync.average.size());
        }
        recorded.table("answers", std::vector<std::int16_t>(trace_.answers.begin(), trace_.answers.end()));
        recorded.table("scores", trace_.scores);
        recorded.table("rounds", round_digests);

        const std::vector<Channel>& channels = row_input_.devices.front().channels;
        std::string channel_cases;
        for (std::size_t index = 0; index < channels.size(); ++index) {
            channel_cases += fmt::format("    case {}:\n        return {};\n", index,
                                         c::string_literal(channels[index].name));
        }
        c::Fields fields = shared_fields(tables);
        fields.insert({{"core", model_.rules.counting() ? "tacet_counting_learner" : "tacet_learner"},
                       {"saved_bytes", c::number(std::ssize(trace_.saved))},
                       {"saved", c::hexadecimal(digest_of(trace_.saved))},
                       {"row_microseconds", fmt::format("{:.0f}UL", 1e6 * row_input_.row_seconds)},
                       {"channel_cases", channel_cases},
                       {"reading_helper", reading_helper(name, channels)},
                       {"readings", c::number(std::ssize(channels))},
                       {"readings_comment", readings_comment(channels)},
                       {"window_length", c::number(row_input_.window_length)},
                       {"batch", c::number(model_.rules.batch)},
                       {"memory_bytes", c::number(static_cast<std::int64_t>(device_.memory_bytes))},
                       {"scratch_words", c::number(static_cast<std::int64_t>(device_.scratch_words))},
                       {"members", front.stateless ? "" : front.members},
                       {"shared_members", front.stateless ? "    " + front.members : ""},
                       {"push", front.push},
                       {"restart", front.restart},
                       {"samples", sample_rows(samples_)},
                       {"recorded", recorded.declarations()},
                       {"rounds", c::number(std::ssize(trace_.rounds))},
                       {"synchronisations", synchronisations},
                       {"hello", c::hexadecimal(digest_of(trace_.hello))}});
        const std::size_t vectors = samples_.size() + trace_.rounds.size() + trace_.synchronisations.size();
        package_.add_program(
            {.name = name,
             .title = "Learner",
             .vectors = static_cast<int>(vectors),
             .table_bytes = tables.table_bytes(),
             .state_bytes =
                 (front.stateless ? 0 : front.state_bytes) +
                 static_cast<std::int64_t>(device_.memory_bytes + device_.message_bytes + channels.size()),
             .steps = {"sample", "round", "update", "adopt", "start"},
             .period_seconds = model_.input.row_seconds},
            "federated/learner", fields);
    }

    // The arrays that tacet_coordinator points to: only those that the rules need. Returns their bytes.
    std::int64_t add_coordinator_memory(c::Fields& fields) const {
        using federated::Protocol;
        using federated::Rounding;
        const federated::Rules& rules = model_.rules;
        const std::int64_t parameters = model_.parameter_count();
        const std::int64_t vector_bytes = TACET_VECTOR_BYTES(parameters, model_.bits);
        const unsigned largest =
            rules.counting() ? TACET_LARGEST_COUNT(model_.bits) : tacet_vector_largest(model_.bits);
        const int sum_bytes = (std::bit_width(unsigned(rules.learners) * largest) + 7) / 8;
        std::int64_t bytes = 0;
        const auto array = [&](const char* type, int size, const char* name, const char* pointer,
                               std::int64_t count) {
            fields["members"] += fmt::format("    {} {}[{}];\n", type, name, count);
            fields["pointers"] += fmt::format("    state->core.{} = state->{};\n", pointer, name);
            bytes += size * count;
        };
        array("uint8_t", 1, "reference", "reference", vector_bytes);
        array("uint8_t", 1, "parameters", "parameters", vector_bytes);
        array("uint8_t", 1, "heard", "heard", rules.learners);
        if (rules.counting()) {
            array("uint8_t", 1, "sums", "sums", sum_bytes * parameters);
            array("uint32_t", 4, "scratch", "scratch", 2 * std::ssize(model_.classes));
        } else if (rules.protocol == Protocol::centralized) {
            array("uint32_t", 4, "scratch", "scratch", static_cast<std::int64_t>(device_.scratch_words));
        } else if (rules.rounding == Rounding::pairwise) {
            array("uint8_t", 1, "sums", "sums", rules.learners * vector_bytes);
            array("uint8_t*", 2, "vectors", "vectors", rules.learners);
        } else {
            array("uint8_t", 1, "sums", "sums", sum_bytes * parameters);
        }
        if (rules.protocol == Protocol::centralized || rules.protocol == Protocol::naive) {
            array("uint8_t", 1, "cells", "counts.cells", 2 * parameters);
            array("uint8_t", 1, "count_sums", "count_sums", TACET_COUNT_SUM_BYTES * parameters);
        }
        fields["core"] = rules.counting() ? "tacet_counting_coordinator" : "tacet_coordinator";
        fields["saved_bytes"] = c::number(TACET_SAVED_BYTES(1, vector_bytes));
        fields["sum_bytes"] = c::number(sum_bytes);
        fields["rounding"] = rules.rounding == Rounding::pairwise ? "TACET_ROUND_PAIRWISE"
                             : rules.rounding == Rounding::floor  ? "TACET_ROUND_FLOOR"
                                                                  : "TACET_ROUND_NEAREST";
        return bytes + static_cast<std::int64_t>(device_.message_bytes);
    }

    void add_coordinator() {
        const std::string name = package_.prefix() + "_coordinator";
        Tables tables(name);
        add_model(tables);
        const std::string start_counts =
            model_.rules.counting()
                ? fmt::format("    state->core.start_counts = {};\n    state->core.start_scale = {};\n",
                              tables.table("counts", model_.counts), model_.count_scale)
                : "";
        c::Fields fields = shared_fields(tables);
        fields["pointers"] = start_counts;
        const std::int64_t state_bytes = add_coordinator_memory(fields);

        Tables recorded("recorded");
        int vectors = 0;
        const auto exchange = [&](const federated::Message& message, const federated::Message& reply) {
            fields["exchanges"] += fmt::format("    test_message(result, {}, {}, {});\n",
                                               recorded.table(fmt::format("message{}", vectors++), message),
                                               message.size(), c::hexadecimal(digest_of(reply)));
        };
        for (const SelftestTrace::Synchronisation& sync : trace_.synchronisations) {
            for (int learner = 0; learner < std::ssize(sync.updates); ++learner) {
                const bool last_of_fleet = learner + 1 == model_.rules.learners;
                exchange(sync.updates[learner], last_of_fleet  ? sync.average
                                                : learner == 0 ? sync.request
                                                               : federated::Message());
            }
            const bool waiting = std::ssize(sync.updates) < model_.rules.learners;
            fields["exchanges"] += fmt::format("    test_give_up(result, {});\n",
                                               c::hexadecimal(waiting ? digest_of(sync.average) : 0));
        }
        exchange(trace_.hello, trace_.whole_model);
        fields["recorded"] = recorded.declarations();
        package_.add_program({.name = name,
                              .title = "Coordinator",
                              .on_device = false,
                              .vectors = vectors,
                              .table_bytes = tables.table_bytes(),
                              .state_bytes = state_bytes,
                              .steps = {"receive", "average"}},
                             "federated/coordinator", fields);
    }

    void add_examples() {
        constexpr std::size_t sketch_bytes = 4000;
        const auto shown = std::span(samples_).first(std::max<std::size_t>(
            1, std::ranges::count_if(samples_, [](const Example& sample) { return sample.label >= 0; })));
        const std::size_t fitting = sketch_bytes / (sizeof(std::int32_t) * row_input_.reading_count());
        const c::Fields fields{{"samples", sample_rows(shown)}};
        package_.add_example("example", package_.fill("federated/example.c", fields));
        package_.add_example("mqtt_learner", package_.fill("fleet/mqtt_learner.c", fields),
                             package_.fill("fleet/cmake.txt", {}));
        package_.add_sketch(
            "Learner",
            package_.fill(
                "federated/learner.ino",
                {{"sleep", package_.fill("sketches/sleep.ino", {})},
                 {"samples", sample_rows(shown.first(std::clamp<std::size_t>(fitting, 1, shown.size())))}}));
    }

    std::string readme() const {
        std::string readings;
        int position = 0;
        for (const DeviceInput& device : model_.input.devices) {
            readings += readings_rows(device, position);
            position += static_cast<int>(device.channels.size());
        }
        return package_.fill(
            "federated/readme.md",
            {{"readings", readings},
             {"window", window_sentence(model_.input)},
             {"batch", c::number(model_.rules.batch)},
             {"last_id", c::number(model_.rules.learners - 1)},
             {"bits", c::number(model_.bits)},
             {"reveals", model_.rules.counting() || model_.rules.protocol != federated::Protocol::privacy
                             ? "An update tells how often its learner has seen each class, and each range of "
                               "readings within a class."
                             : "An update tells the share of each class at its learner, and of each range of "
                               "readings within a class."},
             {"message_bytes", c::number(static_cast<std::int64_t>(device_.message_bytes))},
             {"model_id", fmt::format("0x{:04X}", device_.rules.model)},
             {"bound", c::number(std::ssize(model_.nodes) * tacet_vector_largest(model_.bits) *
                                 (1 + device_.tree.companded))}});
    }

    const federated::FederatedRun& run_;
    const FederatedModel& model_;
    const federated::DeviceTables device_;
    const InputSpec row_input_;
    Package package_;
    const std::vector<Example> samples_;
    const SelftestTrace trace_;
};

} // namespace

Bundle make_bundle(const federated::FederatedRun& run, const ExportSettings& settings) {
    if (run.model.floating) {
        throw InputError("A floating-point run is only a reference, and cannot be exported: firmware has no "
                         "floating point. Run it again with a bit width in place of --float.");
    }
    if (!run.finished()) {
        throw InputError("These learners are still learning. Export them when the run has finished.");
    }
    run.model.input.refuse_filtered();
    // Within the limits that this checks, no score or sum of the device code can leave 32 bits.
    run.model.check();
    return FederatedExport(run, settings).bundle();
}

std::size_t table_bytes(const federated::FederatedRun& run) {
    return static_cast<std::size_t>(run.model.flash_bytes()) +
           input_table_bytes(as_one_device(run.model.input), 0);
}

} // namespace tacet::firmware
