// Rows from text that arrives piece by piece, in constant memory. It needs no model.
#pragma once

#include "data/read/text_reader.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tacet {

// Adds the rows of `more` to `sheet`, column by column. `more` may have further columns at its end.
void append_rows(Sheet& sheet, const Sheet& more);

// The columns of `sheet` with only the listed rows, and without its warnings.
Sheet select_rows(const Sheet& sheet, std::span<const int> rows);

// With StreamOptions::skip_bad_lines it outlives whatever a serial port delivers: boot messages, line noise,
// and the end of the line that was under way when the port was opened.
class RowStream {
public:
    // Messages call the stream by `name`.
    RowStream(std::string name, TextFormat format, StreamOptions options);

    // If this is set, it is shown the first rows of a table, and throws InputError if they are not the wanted
    // ones. A stream that skips bad lines then looks for another table.
    std::function<void(const Sheet&)> check_table;

    // Takes any number of bytes, and returns the rows that they complete, with the warnings about them. The
    // sheet has no columns until a table is found.
    Sheet feed(std::string_view bytes);
    Sheet finish();

    std::int64_t bad_lines() const { return earlier_bad_lines_ + reader_->bad_lines(); }

private:
    void take_line(std::string_view line);
    void start_again();
    void collect();

    std::string name_;
    TextFormat format_;
    StreamOptions options_;
    std::optional<TextReader> reader_;
    Sheet rows_;                     // These have come since the last call.
    bool has_table_ = false;         // The present reader has given rows.
    std::vector<std::string> names_; // The last table with a header had these.
    std::string since_row_;          // These bytes have come since the last row.
    std::int64_t bad_lines_at_row_ = 0;
    std::int64_t earlier_bad_lines_ = 0; // Readers that were replaced left these out.
};

} // namespace tacet
