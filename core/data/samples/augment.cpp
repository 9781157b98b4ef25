#include "data/samples/augment.h"

#include "data/recordings/table.h"
#include "data/samples/block_features.h"
#include "data/samples/channels.h"
#include "data/samples/turning.h"
#include "data/samples/windows.h"
#include "support/parallel.h"
#include "support/random.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

namespace tacet {
namespace {

// This many samples on end share one turn, so that even a few long recordings give many.
constexpr int samples_of_a_turn = 128;

// Positions on end in one recording.
struct RowSpan {
    int first = 0;
    int count = 0;
    int group = 0;
};

// Spans that are played one after the other, with no break.
using Splice = std::vector<RowSpan>;

std::vector<RowSpan> spans_of(const Dataset& data, std::span<const int> samples) {
    const SampleIndex& index = data.table->samples;
    std::vector<RowSpan> spans;
    for (const Stretch& stretch : data.stretches(samples)) {
        const int first = index.starts[stretch.first];
        spans.push_back({first, index.starts[stretch.first + stretch.count - 1] + index.window_length - first,
                         index.groups[stretch.first]});
    }
    return spans;
}

// Random pieces of the spans, which give at most `most` samples.
std::vector<RowSpan> some_spans(const std::vector<RowSpan>& spans, const SampleIndex& index,
                                std::int64_t most, Random& random) {
    const std::int64_t step = std::min<std::int64_t>(samples_of_a_turn, most) * index.window_stride;
    std::vector<RowSpan> pieces;
    for (const RowSpan& span : spans) {
        for (std::int64_t first = 0; first + index.window_length <= span.count; first += step) {
            const std::int64_t count =
                std::min(step - index.window_stride + index.window_length, span.count - first);
            pieces.push_back({span.first + static_cast<int>(first), static_cast<int>(count), span.group});
        }
    }
    random.shuffle(pieces);
    pieces.resize(std::min<std::size_t>(pieces.size(), most * index.window_stride / step));
    std::ranges::sort(pieces, {}, &RowSpan::first);
    return pieces;
}

// Each group's stretches of one label, in random order. Groups that have only one class are joined with one
// another, since their own order hides nothing.
std::vector<Splice> shuffled_stretches(const std::vector<RowSpan>& spans, const std::vector<int>& labels,
                                       Random& random) {
    std::map<int, Splice> stretches;
    std::map<int, std::set<int>> classes;
    for (const RowSpan& span : spans) {
        Splice& own = stretches[span.group];
        for (int position = span.first; position < span.first + span.count; ++position) {
            if (position == span.first || labels[position] != labels[position - 1]) {
                own.push_back({position, 0, span.group});
                classes[span.group].insert(labels[position]);
            }
            ++own.back().count;
        }
    }
    std::vector<Splice> splices(1);
    for (auto& [group, own] : stretches) {
        classes[group].erase(unlabelled);
        std::ranges::copy(
            own, std::back_inserter(classes[group].size() > 1 ? splices.emplace_back() : splices[0]));
    }
    for (Splice& splice : splices) {
        random.shuffle(splice);
    }
    std::erase_if(splices, [](const Splice& splice) { return splice.empty(); });
    return splices;
}

class Copier {
public:
    Copier(const Dataset& data, Dataset& copies)
        : table_(*data.table), index_(table_.samples), copies_(copies) {
        labels_.names.resize(data.classes.size() + 1);
        labels_.of_row = index_.row_labels.of_position;
        std::ranges::replace(labels_.of_row, unlearnt_label, static_cast<int>(data.classes.size()));
    }

    // Adds the samples of a splice, all but their features. The first begins `shift` rows into it, if one
    // still fits.
    void cut(const Splice& splice, int shift, std::size_t most_samples) {
        std::vector<int> positions;
        for (const RowSpan& span : splice) {
            for (int position = span.first; position < span.first + span.count; ++position) {
                positions.push_back(position);
            }
        }
        const int length = index_.window_length;
        const int rows = static_cast<int>(positions.size());
        std::vector<int> starts;
        for (int start = rows < length ? 0 : shift % (rows - length + 1);
             start + length <= rows && copies_.labels.size() + starts.size() < most_samples;
             start += index_.window_stride) {
            starts.push_back(start);
        }
        if (starts.empty()) {
            return;
        }
        const int first = static_cast<int>(copies_.labels.size());
        copies_.breaks.push_back(first);
        copies_.groups.resize(first + starts.size(), splice[0].group);
        label(positions, starts);
        for (int row = starts[0]; row < starts[0] + length - 1; ++row) {
            index_.row_labels.append(positions[row], copies_.leading_rows);
        }
        end_entry(copies_.leading_rows);
        for (const int start : starts) {
            const int last = start + length - 1;
            for (int row = last; row < std::min(rows, last + index_.window_stride); ++row) {
                index_.row_labels.append(positions[row], copies_.standing_rows);
            }
            copies_.standing_labels.push_back(commonest_class(
                std::span(copies_.standing_rows.runs).subspan(copies_.standing_rows.firsts.back())));
            end_entry(copies_.standing_rows);
            centres_.push_back(positions[start + length / 2]);
        }
        for (std::size_t done = 0; done < starts.size(); done += samples_of_a_turn) {
            const std::size_t count = std::min<std::size_t>(samples_of_a_turn, starts.size() - done);
            Block& block = blocks_.emplace_back(Block{first + done, count});
            for (int row = starts[done]; row < starts[done + count - 1] + length; ++row) {
                if (block.spans.empty() || positions[row] != positions[row - 1] + 1) {
                    block.spans.push_back({positions[row]});
                }
                ++block.spans.back().count;
            }
        }
    }

    // The sample among `samples` whose middle is nearest to that of each copy.
    void find_origins(std::span<const int> samples) {
        const auto middle = [&](int sample) { return index_.starts[sample] + index_.window_length / 2; };
        for (const int centre : centres_) {
            const auto after = std::ranges::lower_bound(samples, centre, {}, middle);
            const bool before =
                after == samples.end() ||
                (after != samples.begin() && centre - middle(after[-1]) <= middle(*after) - centre);
            copies_.origins.push_back(before ? after[-1] : *after);
        }
    }

    void compute_features(const CopySettings& settings, int threads) {
        const InputSpec& input = copies_.input;
        const std::size_t width = input.feature_count();
        copies_.features.resize(copies_.labels.size() * width);
        std::atomic<std::size_t> next = 0;
        parallel_for(thread_count(threads), threads, [&](std::size_t) {
            SampleReader reader(*table_.sheet, input, table_.recipe);
            BlockFeatures front_end(input);
            std::vector<int> rows;
            std::vector<std::int32_t> readings;
            for (std::size_t number = next++; number < blocks_.size(); number = next++) {
                const Block& block = blocks_[number];
                rows.clear();
                for (const RowSpan& span : block.spans) {
                    std::ranges::copy(std::span(table_.sequence.rows).subspan(span.first, span.count),
                                      std::back_inserter(rows));
                }
                readings = reader.readings(rows);
                if (Random random(settings.seed, 0x7094'0000U + number);
                    settings.degrees > 0 || settings.scale > 0) {
                    turn_readings(readings, rows.size(), input, settings, random);
                }
                front_end.run(readings, input.window_stride,
                              std::span(copies_.features).subspan(block.first * width, block.count * width));
            }
        });
    }

private:
    // Samples on end, and their rows.
    struct Block {
        std::size_t first = 0;
        std::size_t count = 0;
        Splice spans;
    };

    void label(const std::vector<int>& positions, const std::vector<int>& starts) {
        WindowLabels windows = label_windows(positions, labels_, starts, index_.window_length);
        std::ranges::replace(windows.labels, index_.classes, unlabelled);
        std::ranges::copy(windows.labels, std::back_inserter(copies_.labels));
        std::ranges::copy(windows.ages, std::back_inserter(copies_.ages));
    }

    const Table& table_;
    const SampleIndex& index_;
    Dataset& copies_;
    Codes labels_; // These are by position, with the unlearnt label as a last class.
    std::vector<Block> blocks_;
    std::vector<int> centres_; // This is the position of each sample's middle row.
};

} // namespace

bool has_axes(const Dataset& data) {
    return data.table && std::ranges::any_of(data.input.devices, [](const DeviceInput& device) {
               return device.axes.has_value();
           });
}

Dataset make_copies(const Dataset& data, std::span<const int> samples, const CopySettings& settings,
                    int threads) {
    Dataset copies{.summary = data.summary,
                   .split = data.split,
                   .input = data.input,
                   .classes = data.classes,
                   .group_names = data.group_names,
                   .clocked = data.clocked,
                   .own_row_seconds = data.own_row_seconds};
    const std::size_t most_samples = settings.most_values / data.input.feature_count();
    if (!data.table || samples.empty() || most_samples == 0) {
        return copies;
    }
    const SampleIndex& index = data.table->samples;
    const std::vector<RowSpan> spans = spans_of(data, samples);
    std::size_t in_a_copy = 0;
    for (const RowSpan& span : spans) {
        in_a_copy += 1 + (span.count - index.window_length) / index.window_stride;
    }
    const bool turned = has_axes(data) && (settings.degrees > 0 || settings.scale > 0);
    const int wanted_splices = !data.clocked      ? 0
                               : settings.shuffle ? settings.copies
                                                  : std::min(settings.splice, settings.copies);
    // Without turning, there are only as many different copies as rows to start at.
    const int wanted =
        turned ? settings.copies : std::min(settings.copies, wanted_splices + index.window_stride - 1);
    const int count =
        std::min<int>(wanted, static_cast<int>(std::clamp<std::size_t>(most_samples / in_a_copy, 1, 1000)));
    const int splices = count <= 0 ? 0 : (wanted_splices * count + wanted / 2) / wanted;

    Copier copier(data, copies);
    Random random(settings.seed, 0xC091);
    for (int copy = 0; copy < count; ++copy) {
        const std::vector<RowSpan> used =
            in_a_copy <= most_samples
                ? spans
                : some_spans(spans, index, static_cast<std::int64_t>(most_samples), random);
        const int shift = (copy + 1) * index.window_stride / (count - splices + 1) % index.window_stride;
        if (copy < count - splices) {
            for (const RowSpan& span : used) {
                copier.cut({span}, shift, most_samples);
            }
            continue;
        }
        for (const Splice& splice : shuffled_stretches(used, index.row_labels.of_position, random)) {
            copier.cut(splice, static_cast<int>(random.below(index.window_stride)), most_samples);
        }
    }
    copier.find_origins(samples);
    copier.compute_features(settings, threads);
    for (int sample = 0; sample < std::ssize(copies.labels); ++sample) {
        if (copies.labels[sample] != unlabelled) {
            copies.train.push_back(sample);
        }
    }
    return copies;
}

} // namespace tacet
