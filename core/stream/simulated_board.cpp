#include "stream/simulated_board.h"

#include "data/recordings/table.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tacet::stream {

Playback::Playback(std::shared_ptr<const Table> whole) : table(std::move(whole)), rows(table->sequence.rows) {
    Codes codes = read_codes(*table->sheet, table->roles.label, table->recipe.label_names());
    for (const int row : rows) {
        labels.push_back(codes.of_row[row]);
    }
    classes = std::move(codes.names);
}

Playback::Playback(const Dataset& data) : Playback(data.table) {
    if (data.test.empty()) {
        return;
    }
    const std::vector<int> all_rows = std::exchange(rows, {});
    const std::vector<int> all_labels = std::exchange(labels, {});
    const std::vector<int>& starts = table->samples.starts;
    for (const Stretch stretch : data.stretches(data.test)) {
        const int first = starts[stretch.first];
        const int end = starts[stretch.first + stretch.count - 1] + data.input.window_length;
        rows.insert(rows.end(), all_rows.begin() + first, all_rows.begin() + end);
        labels.insert(labels.end(), all_labels.begin() + first, all_labels.begin() + end);
    }
}

SimulatedBoard::SimulatedBoard(std::shared_ptr<const Playback> playback, bool labelled)
    : playback_(std::move(playback)), labelled_(labelled), row_seconds_(playback_->table->row_seconds) {
    constexpr double usual_row_seconds = 0.04;
    row_seconds_ = row_seconds_ > 0 ? row_seconds_ : usual_row_seconds;
    for (const DeviceRoles& device : playback_->table->roles.devices) {
        columns_.insert(columns_.end(), device.columns.begin(), device.columns.end());
    }
    std::ranges::sort(columns_);
}

void SimulatedBoard::perform(const std::string& label) {
    const auto code =
        static_cast<int>(std::ranges::find(playback_->classes, label) - playback_->classes.begin());
    performed_ = std::ranges::count(playback_->labels, code) > 0 ? code : -1;
}

std::optional<Arrival> SimulatedBoard::take() {
    // Data with a row a minute would make a dull show, so it is played faster than its clock says.
    constexpr double slowest_pace = 0.25;
    constexpr std::size_t most_bytes = 1 << 16;
    const double pace = std::min(row_seconds_, slowest_pace);
    const double now = steady_seconds();
    Arrival arrival;
    if (played_ == 0) {
        arrival.bytes = "board_time_ms";
        for (const int column : columns_) {
            arrival.bytes += ',' + csv_field(playback_->table->sheet->columns[column].name);
        }
        arrival.bytes += labelled_ ? fmt::format(",{}\n", label_column) : "\n";
    }
    for (double due = 0;
         (due = start_ + pace * static_cast<double>(played_)) <= now && arrival.bytes.size() < most_bytes;
         ++played_) {
        arrival.bytes += next_row();
        arrival.seconds = due;
    }
    return arrival;
}

std::string SimulatedBoard::next_row() {
    const Playback& playback = *playback_;
    while (performed_ >= 0 && playback.labels[place_] != performed_) {
        place_ = (place_ + 1) % playback.rows.size();
    }
    std::string line = fmt::format("{:.12g}", 1000 * row_seconds_ * static_cast<double>(played_));
    for (const int index : columns_) {
        const Column& column = playback.table->sheet->columns[index];
        const double cell = column.cells[playback.rows[place_]];
        line += ',' + (std::isnan(cell) ? csv_field(column.text(cell)) : column.text(cell));
    }
    if (const int label = playback.labels[place_]; labelled_) {
        line += ',' + (label < 0 ? "" : csv_field(playback.classes[label]));
    }
    place_ = (place_ + 1) % playback.rows.size();
    return line + '\n';
}

} // namespace tacet::stream
