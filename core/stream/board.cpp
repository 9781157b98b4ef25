#include "stream/board.h"

#include "data/infer/column_names.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace tacet::stream {
namespace {

// An exported sketch prints each message as this word and then its bytes in hexadecimal.
constexpr std::string_view message_word = "send ";
constexpr std::size_t longest_message_line = 1 << 16;

std::optional<RadioMessage> parse_message(std::string_view line) {
    RadioMessage message;
    for (const char* next = line.data() + message_word.size() - 1; next != line.data() + line.size();) {
        const auto [end, error] =
            std::from_chars(next + 1, line.data() + line.size(), message.emplace_back(), 16);
        if (*next != ' ' || error != std::errc()) {
            return std::nullopt;
        }
        next = end;
    }
    return message;
}

bool holds_readings(const Column& column) {
    return name_kind(column.name) == NameKind::other && !column.has_dates &&
           std::ranges::any_of(column.cells, [](double cell) { return !std::isnan(cell); });
}

} // namespace

Board::Board(std::string port, std::unique_ptr<ByteSource> source)
    : port_(std::move(port)), source_(std::move(source)), stream_(port_, {}, {.skip_bad_lines = true}) {}

std::optional<Batch> Board::poll() {
    const std::optional<Arrival> arrival = ended_ ? std::nullopt : source_->take();
    if (!arrival) {
        ended_ = true;
        return std::nullopt;
    }
    Batch batch;
    bytes_ += arrival->bytes.size();
    find_messages(arrival->bytes, batch.messages);
    if (arrival->bytes.empty() || sends_messages_) {
        return batch;
    }
    // What precedes the first row is the board's start-up, so until then each line is taken alone.
    std::string_view bytes = arrival->bytes;
    while (rows_ == 0 && batch.rows.rows() == 0 && !bytes.empty()) {
        const std::size_t length = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
        batch.rows = stream_.feed(bytes.substr(0, length));
        bytes.remove_prefix(length);
        early_bad_lines_ = stream_.bad_lines();
    }
    Sheet rest = stream_.feed(bytes);
    if (batch.rows.rows() > 0 &&
        std::ranges::equal(batch.rows.columns, rest.columns, {}, &Column::name, &Column::name)) {
        append_rows(batch.rows, rest);
    } else if (rest.rows() > 0 || batch.rows.rows() == 0) {
        batch.rows = std::move(rest);
    }
    const int count = batch.rows.rows();
    if (count == 0) {
        return batch;
    }
    follow_columns(batch.rows);
    clock_.add(batch.rows, arrival->seconds);
    rows_ += count;

    // USB hands rows over in bursts, so they are spread back over the time since the last burst.
    const double since = arrival->seconds - std::exchange(last_arrival_, arrival->seconds);
    constexpr double longest_burst_seconds = 0.1;
    const double step =
        std::min(since / count, 2 * clock_.row_seconds().value_or(longest_burst_seconds / count));
    for (int row = 0; row < count; ++row) {
        batch.seconds.push_back(arrival->seconds - step * (count - 1 - row));
    }
    return batch;
}

void Board::find_messages(std::string_view bytes, std::vector<RadioMessage>& messages) {
    while (!bytes.empty()) {
        const std::size_t end = bytes.find_first_of("\r\n");
        line_ += bytes.substr(0, std::min(end, longest_message_line - line_.size()));
        if (end == std::string_view::npos) {
            return;
        }
        if (auto message = line_.starts_with(message_word) ? parse_message(line_) : std::nullopt) {
            messages.push_back(std::move(*message));
            sends_messages_ = true;
        }
        line_.clear();
        bytes.remove_prefix(end + 1);
    }
}

void Board::follow_columns(Sheet& rows) {
    sends_names_ = rows.named;
    if (!rows.named && given_names.size() == rows.columns.size()) {
        rows.name_columns(given_names);
        rows.named = true;
    }
    if (!std::ranges::equal(columns_, rows.columns, {}, {}, &Column::name)) {
        columns_.resize(rows.columns.size());
        std::ranges::transform(rows.columns, columns_.begin(), &Column::name);
        readings_.assign(columns_.size(), false);
        clock_ = {};
    }
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        readings_[column] = readings_[column] || holds_readings(rows.columns[column]);
    }
}

std::vector<int> Board::channels() const {
    std::vector<int> found;
    for (int column = 0; column < std::ssize(columns_); ++column) {
        if (readings_[column] && column != clock_.column()) {
            found.push_back(column);
        }
    }
    return found;
}

std::int64_t Board::dropped_lines() const {
    return rows_ == 0 ? 0 : std::max(stream_.bad_lines() - early_bad_lines_, clock_.missing_rows());
}

std::string Board::status() const {
    if (ended_) {
        return "The port has gone";
    }
    if (sends_messages_) {
        return "It sends the messages of a model";
    }
    if (rows_ == 0) {
        return looks_like_noise(stream_.bad_lines(), bytes_)
                   ? "Nothing that it sends is a row of readings. Check the baud rate"
                   : "Waiting for rows";
    }
    const std::optional<double> period = clock_.row_seconds();
    return fmt::format("{}{}, {}", counted(std::ssize(channels()), "channel"),
                       period ? fmt::format(" at {:.4g} Hz", 1 / *period) : "",
                       dropped_lines() == 0 ? "no dropped lines" : counted(dropped_lines(), "dropped line"));
}

} // namespace tacet::stream
