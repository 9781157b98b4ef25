// New data for a trained model. Columns are matched by name, so their order and any others do not matter,
// and labels are optional. A missing column is an InputError that names it.
#pragma once

#include "data/samples/label_track.h"
#include "data/source.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tacet {

struct Sheet;
class RowStream;

struct Samples {
    std::vector<std::int16_t> features; // samples x input.feature_count()

    // One entry per sample. With a clock, samples come as in a Dataset: in time order, recording after
    // recording. Otherwise there is one for every row, in the order of the files.
    std::vector<int> labels;    // -1 if there is none, or the model does not know the class
    std::vector<int> files;     // indexes into file_names
    std::vector<int> lines;     // of the sample's last row in its file, from 1
    std::vector<bool> restarts; // The sample begins a recording or follows a pause, so memory starts anew.
    std::vector<bool>
        suspect; // Its readings are far off or missing (see RangeCheck), so nothing may learn from it.

    std::optional<LabelTrack> track; // Only files have this, and only for a model with a clock.

    bool has_label_column = false;
    std::vector<std::string> file_names;
    std::vector<std::string> suspect_channels; // The warnings name them too.
    std::vector<std::string> warnings;
};

struct SampleOptions {
    bool remembers = false;            // The model keeps a state, so the rate matters even without windows.
    std::optional<double> row_seconds; // This is the period of a stream that has no clock.

    // If this is set, it is shown the raw readings of each sample in turn, laid out as in InputSpec.
    std::function<void(std::span<const std::int32_t>)> see_readings;
};

// `source` is the new path ("-" for standard input) with the recipe of the training data. Where the rate
// matters, faster rows are brought to the model's, and slower ones are an InputError.
Samples read_samples(const DataSource& source, const InputSpec& input,
                     const std::vector<std::string>& classes, const Progress& progress = {},
                     const SampleOptions& options = {});

// The same for rows that arrive a few at a time, in constant memory. They are taken in the order in which
// they come.
class SampleCutter {
public:
    SampleCutter(const QJsonObject& recipe, const InputSpec& input, const std::vector<std::string>& classes,
                 const SampleOptions& options = {});
    ~SampleCutter();

    // Throws InputError if the rows lack a column of the model.
    void check_columns(const Sheet& rows) const;

    // Returns the samples that the rows complete.
    Samples add(const Sheet& rows, bool last = false);

private:
    struct State;
    std::unique_ptr<State> state_;
};

// The same for text that arrives piece by piece.
class SampleStream {
public:
    // StreamOptions says what `skip_bad_lines` skips.
    SampleStream(const QJsonObject& recipe, const InputSpec& input, const std::vector<std::string>& classes,
                 bool skip_bad_lines = false, const SampleOptions& options = {});
    ~SampleStream();

    // Takes any number of bytes, and returns the samples that they complete. It never waits.
    Samples feed(std::string_view bytes);
    Samples finish();

    std::int64_t bad_lines() const; // This many have been left out so far.

private:
    SampleCutter cutter_;
    std::unique_ptr<RowStream> rows_;
};

} // namespace tacet
