#include "firmware/export/boards.h"
#include "firmware/export/device_sketch.h"
#include "firmware/export/footprint.h"
#include "firmware/export/front_end.h"
#include "firmware/export/gating_calls.h"
#include "firmware/export/gating_readme.h"
#include "firmware/export/gating_streams.h"
#include "firmware/export/package.h"
#include "firmware/export/test_readings.h"
#include "gating/run.h"
#include "support/files.h"
#include "support/text.h"

#include <QJsonDocument>

#include <algorithm>
#include <numeric>
#include <set>

namespace tacet::firmware {
namespace {

using gating::GatedModel;
using gating::GateKind;

// Rows of a table, each of which can be left out of a build.
std::string vector_rows(const std::vector<std::string>& rows) {
    std::string text;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        text += fmt::format("#if TACET_HAS_VECTOR({})\n    {{{}}},\n#endif\n", index, rows[index]);
    }
    return text;
}

class GatingExport {
public:
    GatingExport(const gating::GatingRun& run, const ExportSettings& settings)
        : run_(run), model_(run.model), input_(run.model.input),
          package_(settings, {"gating", to_json(run.settings).toObject(), run.data, model_.classes,
                              model_sha256(model_)}),
          samples_(with_edge_cases(input_, covering_samples(model_))) {
        std::vector<std::string> names;
        for (const DeviceInput& device : input_.devices) {
            if (model_.devices[names.size()].kind != GateKind::never) {
                used_.push_back(static_cast<int>(names.size()));
            }
            names.push_back(device.name);
        }
        for (const std::string& word : c::program_words(names, {"centre", "class", "model"})) {
            names_.push_back(package_.prefix() + "_" + word);
        }
        gating::Runner runner(model_);
        for (const Example& sample : samples_) {
            runner.restart();
            gating::Prediction& answer = answers_.emplace_back(
                runner.predict(input_.features(sample.readings), runner.facts(sample.readings)));
            answer.scores = centre_scores(model_, runner);
            for (int device = 0; device < runner.devices(); ++device) {
                answer.messages.emplace_back(runner.message(device).begin(), runner.message(device).end());
            }
        }
    }

    Bundle bundle() {
        if (used_.empty()) {
            throw InputError("No device of this model ever transmits, so there is no firmware to export.");
        }
        for (const int device : used_) {
            add_device(device);
        }
        add_centre();
        add_example();
        add_sketches();
        return package_.finish(gating_summary(run_), gating_readme(run_, package_, names_));
    }

private:
    std::span<const std::int32_t> readings_of(const Example& sample, int device) const {
        return std::span(sample.readings).subspan(input_.first_reading(device), input_.reading_count(device));
    }

    std::string centre_name() const { return package_.prefix() + "_centre"; }

    void add_device(int device) {
        auto [fields, table_bytes, state_bytes] = device_code(package_, model_, device, names_[device]);
        std::vector<std::string> vectors;
        for (const std::size_t index : speaking_first(device)) {
            const std::vector<std::uint8_t>& message = answers_[index].messages[device];
            vectors.push_back(fmt::format("{},\n     {}, {}", c::braced(readings_of(samples_[index], device)),
                                          message.size(), c::braced(message)));
        }
        fields["vectors"] = vector_rows(vectors);
        fields.merge(device_stream_fields(model_, device, samples_.front().readings));
        package_.add_program(
            {.name = names_[device],
             .title = "Device " + input_.devices[device].name,
             .vectors = static_cast<int>(vectors.size()),
             .vector_bytes = 4 * input_.reading_count(device) + model_.device_cost(device).message_bytes + 8,
             .table_bytes = table_bytes,
             .state_bytes = state_bytes,
             .steps = input_.window_length > 1 ? std::vector<std::string>{"sample", "row"}
                                               : std::vector<std::string>{"sample"},
             .period_seconds = input_.row_seconds},
            "gating/device", fields);
    }

    // The numbers of all samples, with sample 0 first and one that makes the device speak among the first
    // two: only the first calls are measured, and a message is the slow path.
    std::vector<std::size_t> speaking_first(int device) const {
        std::vector<std::size_t> order(samples_.size());
        std::iota(order.begin(), order.end(), 0);
        const auto speaks = [&](std::size_t index) { return !answers_[index].messages[device].empty(); };
        const auto other = std::find_if(order.begin() + 1, order.end(),
                                        [&](std::size_t index) { return speaks(index) != speaks(0); });
        if (other != order.end()) {
            std::iter_swap(order.begin() + 1, other);
        }
        return order;
    }

    // "{lengths}, {the messages one after another}"
    static std::string heard(const gating::Prediction& answer) {
        std::vector<std::int64_t> lengths;
        std::vector<std::uint8_t> bytes;
        for (const std::vector<std::uint8_t>& message : answer.messages) {
            lengths.push_back(std::ssize(message));
            bytes.insert(bytes.end(), message.begin(), message.end());
        }
        return c::braced(lengths) + ",\n     " + c::braced(bytes);
    }

    int all_message_bytes() const {
        int bytes = 0;
        for (const int device : used_) {
            bytes += model_.device_cost(device).message_bytes;
        }
        return bytes;
    }

    void add_centre() {
        auto [fields, table_bytes, state_bytes] = centre_code(package_, model_, centre_name());
        std::vector<std::string> vectors;
        for (const std::size_t index : speaking_first(used_.front())) {
            const gating::Prediction& answer = answers_[index];
            vectors.push_back(
                fmt::format("{}, {},\n     {}", answer.label, c::braced(answer.scores), heard(answer)));
        }
        fields["vectors"] = vector_rows(vectors);
        fields["all_message_bytes"] = c::number(all_message_bytes());
        fields.merge(centre_stream_fields(model_, used_.front(), samples_));
        package_.add_program(
            {.name = centre_name(),
             .title = model_.sends_answers() ? "Receiver" : "Fusion centre",
             .on_device = false,
             .vectors = static_cast<int>(vectors.size()),
             .vector_bytes = static_cast<int>(2 * model_.classes.size() + 4 * model_.devices.size()) +
                             all_message_bytes() + 8,
             .table_bytes = table_bytes,
             .state_bytes = state_bytes,
             .steps = {"receive", "classify"},
             .period_seconds = input_.row_seconds * input_.window_stride},
            "gating/centre", fields);
    }

    // One sample for each class that the model answers, so that a demonstration shows it telling them apart.
    std::vector<std::size_t> shown_samples(std::size_t most) const {
        std::set<int> answers;
        std::vector<std::size_t> shown;
        for (std::size_t index = 0; index < samples_.size() && shown.size() < most; ++index) {
            if (samples_[index].label >= 0 && answers.insert(samples_[index].label).second) {
                shown.push_back(index);
            }
        }
        return shown.empty() ? std::vector<std::size_t>{0} : shown;
    }

    void add_example() {
        c::Fields fields;
        for (const int device : used_) {
            fields["includes"] += fmt::format("#include \"{}.h\"\n", names_[device]);
            fields["devices"] += package_.fill("gating/example_device.c",
                                               {{"name", names_[device]},
                                                {"NAME", c::upper(names_[device])},
                                                {"first", c::number(input_.first_reading(device))},
                                                {"title", c::string_literal(input_.devices[device].name)}});
            fields["calls"] += fmt::format("        run_{}(samples[sample].readings);\n", names_[device]);
        }
        for (const std::size_t index : shown_samples(32)) {
            fields["samples"] +=
                fmt::format("    {{{}, {}}},\n", samples_[index].label, c::braced(samples_[index].readings));
        }
        fields["readings"] = c::number(input_.reading_count());
        package_.add_example("example", package_.fill("gating/example.c", fields));
    }

    void add_sketches() {
        for (const int device : used_) {
            const std::vector<std::size_t> order = speaking_first(device);
            const std::string generated = c::numbers(readings_of(samples_[order[0]], device)) + ",\n" +
                                          c::numbers(readings_of(samples_[order[1]], device));
            const bool first = device == used_.front();
            if (first || find_board(package_.settings().board) != nullptr) {
                package_.add_sketch(first ? "Device" : fmt::format("Device{}", device),
                                    device_sketch(package_, model_, device, names_[device], generated));
            }
        }
        std::string recorded;
        gating::Runner runner(model_);
        for (const std::size_t index : shown_samples(8)) {
            // A state needs a few samples to settle.
            for (int left = model_.remembers() ? 4 : 1; left > 0; --left) {
                gating::Prediction answer{runner.predict(input_.features(samples_[index].readings))};
                for (int each = 0; each < std::ssize(model_.devices); ++each) {
                    answer.messages.emplace_back(runner.message(each).begin(), runner.message(each).end());
                }
                recorded += "    {" + heard(answer) + "},\n";
            }
        }
        package_.add_sketch("Centre", package_.fill("sketches/centre.ino",
                                                    {{"recorded", recorded},
                                                     {"sleep", package_.fill("sketches/sleep.ino", {})},
                                                     {"bytes", c::number(all_message_bytes())}}));
    }

    const gating::GatingRun& run_;
    const GatedModel& model_;
    const InputSpec& input_;
    Package package_;
    std::vector<Example> samples_;
    std::vector<gating::Prediction> answers_; // the desktop's, for each sample
    std::vector<std::string> names_;          // of each device's program
    std::vector<int> used_;                   // the devices that ever speak
};

} // namespace

std::string model_sha256(const gating::GatedModel& model) {
    return sha256(QJsonDocument(to_json(model).toObject()).toJson(QJsonDocument::Compact));
}

Bundle make_bundle(const gating::GatingRun& run, const ExportSettings& settings) {
    if (run.preview) {
        throw InputError("This model is still training. Export it when the run has finished.");
    }
    run.model.input.refuse_filtered();
    run.model.check();
    return GatingExport(run, settings).bundle();
}

std::size_t table_bytes(const gating::GatingRun& run) {
    std::size_t most = 0;
    for (int device = 0; device < std::ssize(run.model.devices); ++device) {
        if (run.model.devices[device].kind != GateKind::never) {
            most = std::max(most, input_table_bytes(run.model.input, device) +
                                      static_cast<std::size_t>(run.model.device_cost(device).weight_bytes));
        }
    }
    return most;
}

} // namespace tacet::firmware
