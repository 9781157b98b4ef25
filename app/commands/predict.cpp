#include "cli/data_options.h"
#include "cli/experiment_options.h"
#include "data/limits.h"
#include "data/recordings/table.h"
#include "data/samples/class_scores.h"
#include "data/samples/stream_scores.h"
#include "gating/decision/tuning.h"
#include "stream/byte_source.h"
#include "stream/classifier.h"
#include "support/files.h"
#include "support/text.h"

#include <QFile>
#include <QJsonArray>
#include <QTemporaryDir>

#include <algorithm>
#include <numeric>
#include <set>

namespace tacet::cli {
namespace {

// The answers as lines of CSV.
struct PredictionLines {
    const stream::Classifier& classifier;
    bool with_scores = false;
    bool with_labels = false;

    bool with_alarms() const {
        const gating::GatedModel* model = classifier.gated();
        return model != nullptr && model->decision && !model->decision->alarms.empty();
    }

    std::string header() const {
        std::string text =
            fmt::format("file,line,prediction{}{}{}", with_labels ? ",label" : "",
                        classifier.gated() != nullptr ? ",transmissions" : "", with_alarms() ? ",alarm" : "");
        for (std::size_t label = 0; with_scores && label < classifier.classes().size(); ++label) {
            text += "," + csv_field("score_" + classifier.classes()[label]);
        }
        return text + '\n';
    }

    std::string line(const Samples& samples, const stream::Answers& answers, std::size_t sample) const {
        std::string text = fmt::format("{},{},{}", csv_field(samples.file_names[samples.files[sample]]),
                                       samples.lines[sample], csv_field(classifier.name(answers, sample)));
        if (const int label = samples.labels[sample]; with_labels) {
            text += "," + (label < 0 ? "" : csv_field(classifier.classes()[label]));
        }
        if (const std::size_t devices = classifier.input().devices.size(); classifier.gated() != nullptr) {
            text += fmt::format(
                ",{}",
                std::ranges::count(std::span(answers.trace.spoke).subspan(sample * devices, devices), 1));
        }
        if (with_alarms()) {
            text += "," + csv_field(join(classifier.alarms(answers, sample), " "));
        }
        for (const std::int64_t score :
             with_scores ? classifier.scores(answers, sample) : std::vector<std::int64_t>()) {
            text += fmt::format(",{}", score);
        }
        return text + '\n';
    }
};

// Counts the answers to labelled samples.
struct PredictionTally {
    const std::vector<std::string>& classes;
    std::vector<std::int32_t> confusion = std::vector<std::int32_t>(classes.size() * classes.size());
    std::vector<std::int32_t> unanswered = std::vector<std::int32_t>(classes.size());
    std::int64_t labelled = 0;
    std::int64_t right = 0;

    void add(const Samples& samples, const stream::Answers& answers) {
        for (std::size_t sample = 0; sample < answers.size(); ++sample) {
            const int answer = answers.trace.answers[sample];
            if (const int label = samples.labels[sample]; label >= 0) {
                ++(answer < 0 ? unanswered[label] : confusion[label * classes.size() + answer]);
                ++labelled;
                right += answer == label ? 1 : 0;
            }
        }
    }

    std::string summary() const {
        return fmt::format("{} of the {} samples of known classes are right ({:.1f}%).", right, labelled,
                           100.0 * static_cast<double>(right) / static_cast<double>(labelled));
    }
};

// Returns nothing where the samples are independent of each other.
std::optional<bool> predictions_beat_majority(const Samples& samples, const stream::Answers& answers) {
    std::vector<int> recordings(samples.restarts.begin(), samples.restarts.end());
    std::partial_sum(recordings.begin(), recordings.end(), recordings.begin());
    return samples.track
               ? std::optional(beats_majority(samples.labels, answers.trace.answers, {}, recordings))
               : std::nullopt;
}

StreamScores score_predictions(const Run& run, const LabelTrack& track, const gating::Trace& trace) {
    if (run.kind() == RunKind::federated) {
        return score_stream(track, trace.answers, run.classes());
    }
    return gating::score_replay(track, trace.answers, trace.scores, run.classes(),
                                run.gating().model.decision.value_or(gating::Decision()).alarms,
                                run.gating().settings.alarms);
}

bool input_is_a_pipe() {
    QFile input;
    return input.open(0, QIODevice::ReadOnly) && input.isSequential();
}

// These begin a zip, gzip, xz or tar file.
bool is_packed(std::string_view head) {
    return head.starts_with("PK\3\4") || head.starts_with("\x1F\x8B") || head.starts_with("\3757zXZ") ||
           (head.size() > 262 && head.substr(257, 5) == "ustar");
}

class Predict : public Command {
public:
    std::vector<Argument> arguments() override {
        return {run_.argument(),
                {"DATA", "New data with the model's columns, or - for standard input. Labels are optional.",
                 &data_.path}};
    }

    std::vector<OptionGroup> options() override {
        return {{"Model", run_.fields()},
                {"Output",
                 {setting({"scores", "Scores", "Also print each class's score, as the device computes it."},
                          scores_)}},
                {"Data (by default, read as in training)", data_.fields()}};
    }

    int run(Console& console) override {
        const Run run = run_.load();
        if (scores_ && run.kind() == RunKind::federated && run.federated().model.floating) {
            throw InputError("--scores prints the device's integer scores, and a --float model has none.");
        }
        stream::Classifier classifier =
            run.visit([](const auto& result) { return stream::Classifier(result.model); });
        DataSource source = data_.source(effective_recipe(run.source).to_json());
        if (source.path != "-" || console.json || !input_is_a_pipe()) {
            answer_file(run, source, classifier, console);
        } else if (std::string bytes = stream::read_standard_input(); !is_packed(bytes)) {
            answer_stream(source, std::move(bytes), classifier, console);
        } else {
            for (std::string more = stream::read_standard_input(); !more.empty();
                 more = stream::read_standard_input()) {
                bytes += more;
                if (std::ssize(bytes) > limits::unpacked_bytes) {
                    throw InputError("Standard input is past the limit of {}.",
                                     format_bytes(limits::unpacked_bytes));
                }
            }
            const QTemporaryDir folder;
            source.path = folder.filePath("standard input").toStdString();
            write_file(source.path, QByteArray::fromStdString(bytes));
            answer_file(run, source, classifier, console);
        }
        return 0;
    }

private:
    void answer_file(const Run& run, const DataSource& source, stream::Classifier& classifier,
                     Console& console) const {
        const Progress progress = console.progress();
        const Samples samples = read_samples(source, run.input(), run.classes(), progress.part(0, 0.5),
                                             classifier.sample_options());
        console.warn(samples.warnings);
        const stream::Answers answers = classifier.play(samples, progress.part(0.5, 1));
        PredictionTally tally{run.classes()};
        tally.add(samples, answers);
        const PredictionLines lines{classifier, scores_, tally.labelled > 0};

        // Rows are played in time order, but listed as the files have them.
        std::vector<std::size_t> order(answers.size());
        std::iota(order.begin(), order.end(), 0);
        if (run.input().window_length == 1) {
            std::ranges::stable_sort(order, {}, [&](std::size_t sample) {
                return std::pair(samples.files[sample], samples.lines[sample]);
            });
        }
        std::string csv = lines.header();
        QJsonArray predictions;
        QJsonArray scores;
        QJsonArray alarms;
        for (const std::size_t sample : order) {
            if (!console.json) {
                csv += lines.line(samples, answers, sample);
                continue;
            }
            for (const std::string& name : classifier.alarms(answers, sample)) {
                alarms.append(QJsonObject{{"class", to_json(name)},
                                          {"sample", predictions.size()},
                                          {"file", to_json(samples.file_names[samples.files[sample]])},
                                          {"line", samples.lines[sample]}});
            }
            predictions.append(to_json(classifier.name(answers, sample)));
            if (scores_) {
                scores.append(to_json(classifier.scores(answers, sample)));
            }
        }
        const ClassScores class_scores(run.classes(), tally.confusion, tally.unanswered,
                                       tally.labelled > 0 ? predictions_beat_majority(samples, answers)
                                                          : std::nullopt);
        QJsonObject json{{"predictions", predictions},
                         {"accuracy", to_json(class_scores.accuracy)},
                         {"suspect_channels", to_json(samples.suspect_channels)}};
        if (scores_) {
            json["classes"] = to_json(run.classes());
            json["scores"] = scores;
        }
        if (lines.with_alarms()) {
            json["alarms"] = alarms;
        }
        std::string summary;
        if (tally.labelled > 0) {
            class_scores.add_to(json);
            summary = tally.summary();
        }
        if (tally.labelled > 0 && samples.track) {
            const StreamScores stream_scores = score_predictions(run, *samples.track, answers.trace);
            stream_scores.add_to(json);
            summary += '\n' + stream_scores.text();
            summary.pop_back();
        }
        console.result(json, csv);
        if (!summary.empty()) {
            console.note(summary);
        }
    }

    // Answers each row as it arrives, in constant memory.
    void answer_stream(const DataSource& source, std::string bytes, stream::Classifier& classifier,
                       Console& console) const {
        constexpr std::size_t most_warnings = 50;
        const InputSpec& input = classifier.input();
        SampleStream text(source.recipe, input, classifier.classes(), false, classifier.sample_options());
        PredictionTally tally{classifier.classes()};
        std::optional<PredictionLines> lines; // The columns are known from the first sample on.
        std::set<std::string> warned;
        while (true) {
            const Samples samples = bytes.empty() ? text.finish() : text.feed(bytes);
            for (const std::string& warning : samples.warnings) {
                if ((warned.size() < most_warnings || !samples.suspect_channels.empty()) &&
                    warned.insert(warning).second) {
                    console.warn({warning});
                }
            }
            const stream::Answers answers = classifier.play(samples);
            tally.add(samples, answers);
            std::string csv;
            for (std::size_t sample = 0; sample < answers.size(); ++sample) {
                if (!lines) {
                    csv = lines.emplace(PredictionLines{classifier, scores_, samples.has_label_column})
                              .header();
                }
                csv += lines->line(samples, answers, sample);
            }
            if (!csv.empty()) {
                console.print(csv);
            }
            if (bytes.empty()) {
                break;
            }
            bytes = stream::read_standard_input();
        }
        if (!lines) {
            throw InputError(
                "Standard input ended before the model's first sample, which takes {} of readings.",
                counted(input.window_length, "row"));
        }
        if (tally.labelled > 0) {
            console.note(tally.summary());
        }
    }

    RunOptions run_;
    DataOptions data_;
    bool scores_ = false;
};

const Registration<Predict> predict_registration("predict", "Classify new data with a saved model, as CSV.");

} // namespace
} // namespace tacet::cli
