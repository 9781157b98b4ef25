// What a board prints: rows of readings in any of Tacet's line formats, or the messages of a flashed model.
#pragma once

#include "data/read/row_stream.h"
#include "stream/board_clock.h"
#include "stream/byte_source.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tacet::stream {

using RadioMessage = std::vector<std::uint8_t>;

// What came from a board since the last look.
struct Batch {
    Sheet rows;
    std::vector<double> seconds; // Each row arrived at about this steady_seconds().
    std::vector<RadioMessage> messages;
};

class Board {
public:
    // `port` is what messages call it.
    Board(std::string port, std::unique_ptr<ByteSource> source);

    // These name the columns of a board that sends no names, if there are as many.
    std::vector<std::string> given_names;

    // It never waits, and gives nothing once the port has gone.
    std::optional<Batch> poll();

    const std::string& port() const { return port_; }
    ByteSource& source() { return *source_; }
    bool ended() const { return ended_; }
    bool sends_messages() const { return sends_messages_; }
    bool sends_names() const { return sends_names_; }

    const std::vector<std::string>& columns() const { return columns_; } // It is empty until a row has come.
    std::vector<int> channels() const;                                   // These columns hold readings.
    const BoardClock& clock() const { return clock_; }

    std::int64_t rows() const { return rows_; }

    // Since the first row: the lines that made no row or, if they are more, the rows that the board's own
    // clock shows to be missing.
    std::int64_t dropped_lines() const;

    // For example "6 channels at 100 Hz, no dropped lines", or what to check if no rows come.
    std::string status() const;

private:
    void find_messages(std::string_view bytes, std::vector<RadioMessage>& messages);
    void follow_columns(Sheet& rows);

    std::string port_;
    std::unique_ptr<ByteSource> source_;
    RowStream stream_;
    BoardClock clock_;
    std::string line_; // This is the unfinished line, as far as it could be a message.
    std::vector<std::string> columns_;
    std::vector<bool> readings_; // Each column's name and first values fit a reading.
    std::int64_t rows_ = 0;
    std::int64_t early_bad_lines_ = 0;
    std::size_t bytes_ = 0;
    double last_arrival_ = steady_seconds();
    bool sends_messages_ = false;
    bool sends_names_ = false;
    bool ended_ = false;
};

} // namespace tacet::stream
