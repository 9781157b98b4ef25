#include "stream/watcher.h"

#include "data/infer/column_names.h"
#include "stream/simulated_board.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tacet::stream {
namespace {

void drop_first_rows(Batch& batch, int count) {
    std::vector<int> rest(batch.rows.rows() - count);
    std::iota(rest.begin(), rest.end(), count);
    batch.rows = select_rows(batch.rows, rest);
    batch.seconds.erase(batch.seconds.begin(), batch.seconds.begin() + count);
}

} // namespace

Watcher::Watcher(Classifier& classifier, QJsonObject recipe,
                 const std::vector<std::unique_ptr<Board>>& boards)
    : classifier_(classifier), recipe_(std::move(recipe)), boards_(boards), waiting_(boards.size()) {}

void Watcher::add(std::size_t board, const Batch& batch) {
    for (const RadioMessage& message : batch.messages) {
        ++(classifier_.hear(message) ? taken_messages_ : refused_messages_);
    }
    if (batch.rows.rows() == 0) {
        return;
    }
    Batch& waiting = waiting_[board];
    if (!std::ranges::equal(waiting.rows.columns, batch.rows.columns, {}, &Column::name, &Column::name)) {
        waiting = {};
    }
    append_rows(waiting.rows, batch.rows);
    waiting.rows.warnings = {}; // The board counts its dropped lines.
    waiting.seconds.insert(waiting.seconds.end(), batch.seconds.begin(), batch.seconds.end());
    first_row_ = first_row_.value_or(batch.seconds.front());
}

Watched Watcher::answer(double now) {
    Watched watched;
    if (hears_messages()) {
        classify_heard(now, watched);
    } else if (cutter_ || start_cutting(now)) {
        Samples samples = cutter_->add(boards_.size() == 1 ? lone_rows() : joined_rows(now));
        watched = {classifier_.play(samples), std::move(samples.labels), std::move(samples.warnings)};
    }
    return watched;
}

// Rows wait until their rate has been measured.
bool Watcher::start_cutting(double now) {
    constexpr double patience_seconds = 3;
    const bool overdue = first_row_ && now - *first_row_ > patience_seconds;
    std::optional<double> period;
    for (std::size_t board = 0; board < boards_.size(); ++board) {
        const std::optional<double> own = boards_[board]->clock().row_seconds(overdue);
        if (!first_row_ || (!own && !overdue)) {
            return false;
        }
        if (boards_[board]->rows() == 0) {
            throw InputError("{} sends no rows.", boards_[board]->port());
        }
        if (own && (!period || *own < *period)) {
            period = own;
            lead_ = board;
        }
    }
    SampleOptions options = classifier_.sample_options();
    options.row_seconds = period;
    cutter_.emplace(recipe_, classifier_.input(), classifier_.classes(), options);
    return true;
}

Sheet Watcher::lone_rows() {
    Sheet rows = std::exchange(waiting_[0], {}).rows;
    const SourceColumns& known = classifier_.input().columns;
    if (const int clock = boards_[0]->clock().column(); !rows.named && clock >= 0 && rows.rows() > 0) {
        rows.columns.erase(rows.columns.begin() + clock);
    }
    const ColumnFinder finder(rows);
    if (const int label = finder.named(SimulatedBoard::label_column);
        label >= 0 && !known.label.empty() && finder.named(known.label) < 0) {
        rows.columns[label].name = known.label;
    }
    return rows;
}

// Each row of the fastest board is completed by the latest rows of the others. Ports stand for the model's
// devices in order, unless their columns have the model's very names.
Sheet Watcher::joined_rows(double now) {
    const InputSpec& input = classifier_.input();
    const std::vector<double> instants = waiting_[lead_].seconds;
    Sheet joined{.lines = waiting_[lead_].rows.lines, .files = {{"the boards"}}, .named = true};
    for (std::size_t board = 0; board < boards_.size(); ++board) {
        Batch& waiting = waiting_[board];
        const double longest_gap = 0.2 + 5 * boards_[board]->clock().row_seconds(true).value_or(1);
        std::vector<int> latest;
        latest.reserve(instants.size());
        for (const double instant : instants) {
            const auto after = std::ranges::upper_bound(waiting.seconds, instant) - waiting.seconds.begin();
            const int row =
                board == lead_ ? static_cast<int>(latest.size()) : std::max(0, static_cast<int>(after) - 1);
            latest.push_back(row < waiting.rows.rows() && instant - waiting.seconds[row] < longest_gap ? row
                                                                                                       : -1);
        }
        for (const int index : boards_[board]->channels()) {
            const std::string& name = boards_[board]->columns()[index];
            const bool known = std::ranges::count(input.columns.names, name) > 0;
            const std::string& device =
                board < input.devices.size() ? input.devices[board].name : boards_[board]->port();
            Column& column = joined.columns.emplace_back(known ? name : fmt::format("{}_{}", device, name));
            for (const int row : latest) {
                column.cells.push_back(row < 0 || std::isnan(waiting.rows.columns[index].cells[row])
                                           ? Column::empty
                                           : waiting.rows.columns[index].cells[row]);
            }
        }
        // The lead's next rows may be stamped a little before now.
        const auto old = std::ranges::lower_bound(waiting.seconds, now - 1) - waiting.seconds.begin();
        drop_first_rows(waiting,
                        board == lead_ ? waiting.rows.rows() : std::max(0, static_cast<int>(old) - 1));
    }
    return joined;
}

// The exported sketches take a sample a second if the model has no period.
void Watcher::classify_heard(double now, Watched& watched) {
    const InputSpec& input = classifier_.input();
    const double period = input.row_seconds > 0 ? input.row_seconds * input.window_stride : 1;
    if (taken_messages_ == 0) {
        return;
    }
    // Samples end a little after their messages are due, so that jitter does not move those to the next.
    constexpr double longest_wait = 0.1;
    constexpr double most_samples_to_catch_up = 1000;
    next_sample_ = std::max(next_sample_.value_or(now + std::min(period / 2, longest_wait)),
                            now - most_samples_to_catch_up * period);
    for (; *next_sample_ <= now; *next_sample_ += period) {
        classifier_.classify_heard(watched.answers);
        watched.labels.push_back(-1);
    }
}

} // namespace tacet::stream
