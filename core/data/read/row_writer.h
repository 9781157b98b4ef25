// Where a file format puts its rows, and reports the lines that make none.
#pragma once

#include "data/read/sheet.h"

#include <span>
#include <string>

namespace tacet {

// These columns hold what a tool wrote in front of each line. They come before those of the format.
inline constexpr std::string_view line_time_column = "line_time";
inline constexpr std::string_view line_topic_column = "line_topic";

struct Line {
    std::string_view text; // This is without its prefix.
    int number = 0;
    bool undecodable = false; // Some of its bytes were not text in the file's encoding.
    bool unended = false;     // It is the last line, and has no line end.
    double time = Column::empty;
    std::string_view topic; // This is an MQTT topic or the tag of a log.
};

class RowWriter {
public:
    RowWriter(Sheet& sheet, std::string encoding, bool skip_bad_lines);

    bool has_times = false;
    bool times_are_seconds = false;
    bool has_topics = false;
    bool saw_undecodable = false;

    // Makes the columns. Without names they are numbered.
    void start(std::vector<std::string> names, std::size_t width);
    // A column that has no unit here takes the one in brackets in its name.
    void state_units(std::span<const std::string> units);
    void add_column(const std::string& name, double earlier_cells);
    void remove_column(std::size_t column);

    // A format adds one cell to each of its columns, and then ends the row.
    std::span<Column> columns() { return std::span(sheet_.columns).subspan(prefix_columns_); }
    void end_row(const Line& line);

    // Does both. A column that has no field gets an empty cell. `grouping` is as for parse_reading().
    void add_row(std::span<const std::string> fields, const Line& line, char grouping = 0);

    // Both warn that a line was left out. Too many rejected lines make finish() refuse the file.
    void leave_out(int line, std::string_view reason);
    void reject(int line, std::string_view reason);
    void finish() const;

    Sheet& sheet() { return sheet_; }
    const std::string& file() const { return sheet_.files[0].path; }
    bool skips_bad_lines() const { return skip_bad_lines_; }
    std::int64_t lines_left_out() const { return left_out_; }

    std::string encoding_fault() const;
    [[noreturn]] void refuse_encoding() const;

private:
    void check_name(std::string_view name) const;
    bool is_garbled(const Line& line);

    Sheet& sheet_;
    std::string encoding_;
    bool skip_bad_lines_;
    std::size_t prefix_columns_ = 0;
    std::vector<bool> numeric_; // These columns have been seen to hold a number.
    std::int64_t left_out_ = 0;
    std::int64_t rejected_ = 0;
    std::string first_fault_;
};

} // namespace tacet
