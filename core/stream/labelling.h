// Recordings whose labels are being edited. Rows are counted in the order of time, on through all recordings.
#pragma once

#include "data/recordings/label_file.h"
#include "data/recordings/sequence.h"
#include "data/source.h"
#include "stream/classifier.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tacet::stream {

// Rows of one label, from `first` up to but not including `end`.
struct LabelSpan {
    int first = 0;
    int end = 0;
    int label = unlabelled;

    bool operator==(const LabelSpan&) const = default;
};

// What a model says of the rows around the middle of one or more windows.
struct ModelSpan {
    LabelSpan rows;
    double confidence = 0; // This is the mean probability of its class.
};

class Labelling {
public:
    // The data need have no labels yet. Throws InputError.
    Labelling(const DataSource& source, const Progress& progress);

    // Labels index these. The caller may append to them.
    std::vector<std::string> classes;

    int recordings() const { return static_cast<int>(sequence_.recordings.size()); }
    LabelSpan rows_of(int recording) const;
    int recording_of(int row) const;
    std::string name_of(int recording) const;
    double row_seconds() const { return row_seconds_; } // It is 0 if that is unknown.

    const std::vector<std::string>& channels() const { return channel_names_; }
    std::vector<float> values(std::size_t channel, int recording) const;

    // Every row of `rows` is in one of the spans, which may be unlabelled.
    std::vector<LabelSpan> spans(const LabelSpan& rows) const;
    void set(std::span<const LabelSpan> changes);

    // Writes all edits so far to label_path(). Throws JobError.
    void save() const;
    const std::string& label_path() const { return label_path_; }

    // Plays the data through a model, whose classes the spans then index. It reads no labels, so another
    // thread may set them meanwhile. `recipe` is that of the model's training data.
    std::vector<ModelSpan> ask(Classifier& classifier, const QJsonObject& recipe,
                               const Progress& progress) const;

    // In these two, the spans of `answers` must index `classes`.

    // The unlabelled rows of which the model is fairly sure.
    std::vector<LabelSpan> proposals(std::span<const ModelSpan> answers) const;

    // The rows to which the model gives another class than their label, the longest and surest first.
    std::vector<LabelSpan> disagreements(std::span<const ModelSpan> answers) const;

private:
    std::string data_path_;
    std::string label_path_;
    std::shared_ptr<const Sheet> sheet_;
    Sequence sequence_;
    double row_seconds_ = 0;
    Recipe recipe_;
    std::vector<int> channel_columns_;
    std::vector<std::string> channel_names_;
    std::vector<LabelInterval> saved_; // The label file had these when the data was read.
    std::vector<int> read_labels_;     // These two are indexed by the sheet's rows.
    std::vector<int> labels_;
};

} // namespace tacet::stream
