#include "stream/labelling.h"

#include "data/recordings/clock.h"
#include "data/recordings/table.h"
#include "data/samples/channels.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>

namespace tacet::stream {

Labelling::Labelling(const DataSource& source, const Progress& progress)
    : data_path_(source.path), label_path_(label_file_path(source.path)) {
    if (is_demo(source.path) || source.path.empty()) {
        throw InputError(
            "Labels are kept beside the data, and a demo has no file. Open a recording of your own.");
    }
    saved_ = read_label_file(label_path_);
    recipe_ = effective_recipe(source);
    sheet_ = load_sheet(source.path, recipe_, progress.part(0, 0.8)).sheet;
    const Roles roles = assign_roles(*sheet_, recipe_, progress.part(0.8, 1));
    Codes codes = read_codes(*sheet_, roles.label, recipe_.label_names());
    codes.of_row.resize(sheet_->rows(), unlabelled);
    std::map<std::string, int>
        numbers; // Names that differ only in letter case are one class, as in training.
    std::vector<int> merged;
    for (const std::string& name : codes.names) {
        const auto [entry, added] = numbers.try_emplace(folded(name), static_cast<int>(classes.size()));
        merged.push_back(entry->second);
        if (added) {
            classes.push_back(name);
        }
    }
    std::ranges::for_each(codes.of_row, [&](int& code) { code = code < 0 ? code : merged[code]; });
    labels_ = read_labels_ = std::move(codes.of_row);

    const double tick = tick_seconds(*sheet_, roles.time, recipe_);
    sequence_ =
        arrange(*sheet_, {}, read_codes(*sheet_, roles.group).of_row, read_times(*sheet_, roles.time), tick);
    const double lowered = sheet_->layout ? sheet_->layout->row_seconds : 0;
    row_seconds_ = lowered > 0 ? lowered : recipe_.period.value_or(tick * sequence_.step);
    for (const DeviceRoles& device : roles.devices) {
        for (const int column : device.columns) {
            channel_columns_.push_back(column);
            channel_names_.push_back(sheet_->columns[column].name);
        }
    }
    if (channel_columns_.empty() || sequence_.rows.empty()) {
        throw InputError("{} has no readings to label.", source.path);
    }
}

LabelSpan Labelling::rows_of(int recording) const {
    return {sequence_.recordings[recording], sequence_.end_of_recording(recording)};
}

int Labelling::recording_of(int row) const {
    return static_cast<int>(std::ranges::upper_bound(sequence_.recordings, row) -
                            sequence_.recordings.begin()) -
           1;
}

std::string Labelling::name_of(int recording) const {
    const auto file_of = [&](int which) {
        return which < 0 || which >= recordings()
                   ? -1
                   : sheet_->file_of(sequence_.rows[sequence_.recordings[which]]);
    };
    const int file = file_of(recording);
    const bool shares_file = file_of(recording - 1) == file || file_of(recording + 1) == file;
    return shares_file ? sheet_->where(sequence_.rows[sequence_.recordings[recording]])
                       : sheet_->files[file].path;
}

std::vector<float> Labelling::values(std::size_t channel, int recording) const {
    const MissingValues missing(recipe_);
    const std::vector<double>& cells = sheet_->columns[channel_columns_[channel]].cells;
    const LabelSpan rows = rows_of(recording);
    std::vector<float> found(rows.end - rows.first);
    std::transform(
        sequence_.rows.begin() + rows.first, sequence_.rows.begin() + rows.end, found.begin(),
        [&](int row) { return static_cast<float>(missing(cells[row]) ? Column::empty : cells[row]); });
    return found;
}

std::vector<LabelSpan> Labelling::spans(const LabelSpan& rows) const {
    std::vector<LabelSpan> found;
    for (int row = rows.first; row < rows.end; ++row) {
        if (const int label = labels_[sequence_.rows[row]]; found.empty() || found.back().label != label) {
            found.push_back({row, row, label});
        }
        ++found.back().end;
    }
    return found;
}

void Labelling::set(std::span<const LabelSpan> changes) {
    for (const LabelSpan& change : changes) {
        for (int row = change.first; row < change.end; ++row) {
            labels_[sequence_.rows[row]] = change.label;
        }
    }
}

void Labelling::save() const {
    std::vector<LabelInterval> intervals = saved_;
    const std::vector<int>& lines = sheet_->lines;
    for (int file = 0; file < std::ssize(sheet_->files); ++file) {
        const int end = sheet_->end_of_file(file);
        for (int row = sheet_->files[file].first_row; row < end; ++row) {
            if (labels_[row] == read_labels_[row]) {
                continue;
            }
            const int first = row;
            while (row + 1 < end && labels_[row + 1] == labels_[first] && lines[row + 1] >= lines[row]) {
                ++row;
            }
            // At a lowered rate, a row also stands for the lines up to the next.
            const int last_line = row + 1 < end ? std::max(lines[row], lines[row + 1] - 1) : lines[row];
            intervals.push_back({sheet_->files[file].path, lines[first], last_line,
                                 labels_[first] < 0 ? "" : classes[labels_[first]]});
        }
    }
    write_label_file(label_path_, intervals);
}

std::vector<ModelSpan> Labelling::ask(Classifier& classifier, const QJsonObject& recipe,
                                      const Progress& progress) const {
    const InputSpec& input = classifier.input();
    const Samples samples = read_samples({data_path_, recipe}, input, classifier.classes(),
                                         progress.part(0, 0.7), classifier.sample_options());
    const Answers answers = classifier.play(samples, progress.part(0.7, 1));
    std::map<std::string, std::unordered_map<int, std::size_t>> sample_at_line;
    for (std::size_t sample = 0; sample < answers.size(); ++sample) {
        sample_at_line[samples.file_names[samples.files[sample]]][samples.lines[sample]] = sample;
    }
    const double slower = input.row_seconds > 0 && row_seconds_ > 0 ? input.row_seconds / row_seconds_ : 1;
    const int before =
        static_cast<int>(std::ceil(slower * (input.window_length + input.window_stride) / 2 - 1e-6));
    const int length = static_cast<int>(std::ceil(slower * input.window_stride - 1e-6));
    std::vector<ModelSpan> found;
    for (int recording = 0; recording < recordings(); ++recording) {
        const LabelSpan rows = rows_of(recording);
        const auto& lines = sample_at_line[sheet_->files[sheet_->file_of(sequence_.rows[rows.first])].path];
        for (int row = rows.first, covered = rows.first; row < rows.end; ++row) {
            const auto sample = lines.find(sheet_->lines[sequence_.rows[row]]);
            const int label = sample == lines.end() ? -1 : answers.trace.answers[sample->second];
            const LabelSpan middle{std::max(covered, row + 1 - before),
                                   std::min(rows.end, row + 1 - before + length), label};
            if (label < 0 || middle.first >= middle.end) {
                continue;
            }
            if (middle.first == rows.first || found.empty() || found.back().rows.end != middle.first ||
                found.back().rows.label != label) {
                found.push_back({{middle.first, middle.first, label}});
            }
            ModelSpan& span = found.back();
            span.rows.end = covered = middle.end;
            span.confidence =
                std::lerp(span.confidence, classifier.probabilities(answers, sample->second)[label],
                          1.0 * (middle.end - middle.first) / (span.rows.end - span.rows.first));
        }
    }
    return found;
}

std::vector<LabelSpan> Labelling::proposals(std::span<const ModelSpan> answers) const {
    constexpr double least_confidence = 0.6;
    std::vector<LabelSpan> found;
    for (const ModelSpan& answer : answers) {
        for (const LabelSpan& span : spans(answer.rows)) {
            if (span.label == unlabelled && answer.confidence >= least_confidence) {
                found.push_back({span.first, span.end, answer.rows.label});
            }
        }
    }
    return found;
}

std::vector<LabelSpan> Labelling::disagreements(std::span<const ModelSpan> answers) const {
    std::vector<ModelSpan> found;
    for (const ModelSpan& answer : answers) {
        for (const LabelSpan& span : spans(answer.rows)) {
            if (span.label != unlabelled && span.label != answer.rows.label) {
                found.push_back({{span.first, span.end, answer.rows.label}, answer.confidence});
            }
        }
    }
    std::ranges::stable_sort(found, std::greater(), [](const ModelSpan& span) {
        return span.confidence * (span.rows.end - span.rows.first);
    });
    std::vector<LabelSpan> rows(found.size());
    std::ranges::transform(found, rows.begin(), &ModelSpan::rows);
    return rows;
}

} // namespace tacet::stream
