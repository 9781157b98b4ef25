#include "data/read/row_stream.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tacet {
namespace {

// After this many bad lines in a row, the table was a start-up message or the board has another sketch.
constexpr int bad_lines_that_end_a_table = 16;
constexpr std::size_t most_bytes_read_again = 1 << 16;

Column emptied(const Column& column) {
    Column result(column.name);
    result.unit = column.unit;
    result.has_dates = column.has_dates;
    result.has_short_clocks = column.has_short_clocks;
    result.declared = column.declared;
    return result;
}

} // namespace

void append_rows(Sheet& sheet, const Sheet& more) {
    sheet.warnings.add(more.warnings);
    if (more.columns.empty()) {
        return;
    }
    for (std::size_t index = 0; index < more.columns.size(); ++index) {
        const Column& column = more.columns[index];
        if (index == sheet.columns.size()) {
            sheet.columns.push_back(emptied(column));
            sheet.columns.back().cells.resize(sheet.lines.size(), Column::empty);
        }
        sheet.columns[index].append(column, 0, column.cells.size());
    }
    sheet.lines.insert(sheet.lines.end(), more.lines.begin(), more.lines.end());
    for (Column& column : sheet.columns) {
        column.cells.resize(sheet.lines.size(), Column::empty);
    }
    sheet.files = more.files;
    sheet.named = more.named;
    sheet.sparse = more.sparse;
}

Sheet select_rows(const Sheet& sheet, std::span<const int> rows) {
    Sheet result{.files = sheet.files, .named = sheet.named, .sparse = sheet.sparse};
    for (const Column& column : sheet.columns) {
        Column& copy = result.columns.emplace_back(emptied(column));
        for (const int row : rows) {
            const double cell = column.cells[row];
            copy.cells.push_back(
                std::isnan(cell) && !Column::is_empty(cell) ? copy.text_cell(column.text(cell)) : cell);
        }
    }
    for (const int row : rows) {
        result.lines.push_back(sheet.lines[row]);
    }
    return result;
}

RowStream::RowStream(std::string name, TextFormat format, StreamOptions options)
    : name_(std::move(name)), format_(std::move(format)), options_(std::move(options)) {
    reader_.emplace(name_, format_, true, options_);
}

Sheet RowStream::feed(std::string_view bytes) {
    if (!options_.skip_bad_lines) {
        reader_->feed(std::exchange(bytes, {}));
    }
    while (!bytes.empty()) {
        const std::size_t length = std::min(bytes.find_first_of("\r\n"), bytes.size() - 1) + 1;
        take_line(bytes.substr(0, length));
        bytes.remove_prefix(length);
    }
    collect();
    return std::exchange(rows_, {});
}

Sheet RowStream::finish() {
    // A port that has gone may have stopped in the middle of a number.
    if (!options_.skip_bad_lines) {
        reader_->finish();
    }
    return feed({});
}

void RowStream::take_line(std::string_view line) {
    try {
        const int rows_before = reader_->sheet.rows();
        reader_->feed(line);
        if (reader_->sheet.rows() == rows_before && has_table_ && since_row_.size() < most_bytes_read_again) {
            since_row_ += line;
            if (reader_->bad_lines() - bad_lines_at_row_ >= bad_lines_that_end_a_table) {
                const std::string again = since_row_;
                collect();
                earlier_bad_lines_ += bad_lines_at_row_;
                start_again();
                reader_->feed(again);
            }
        } else {
            since_row_.clear();
            bad_lines_at_row_ = reader_->bad_lines();
        }
        if (!has_table_ && reader_->sheet.rows() > 0) {
            collect();
        }
    } catch (const InputError& error) {
        rows_.warnings.add("{}", error.what());
        earlier_bad_lines_ = bad_lines() + 1;
        start_again();
    }
}

void RowStream::start_again() {
    reader_.emplace(name_, format_, true, options_);
    has_table_ = false;
    since_row_.clear();
    bad_lines_at_row_ = 0;
}

// Moves the reader's rows and warnings to rows_.
void RowStream::collect() {
    Sheet& sheet = reader_->sheet;
    if (!has_table_ && sheet.rows() > 0) {
        if (!sheet.named && sheet.columns.size() == names_.size()) { // A header is sent only once.
            sheet.name_columns(names_);
            sheet.named = true;
        }
        if (check_table) {
            check_table(sheet);
        }
        has_table_ = true;
        names_.resize(sheet.named ? sheet.columns.size() : 0);
        for (std::size_t index = 0; index < names_.size(); ++index) {
            names_[index] = sheet.columns[index].name;
        }
        if (!std::ranges::equal(rows_.columns, sheet.columns, {}, &Column::name, &Column::name)) {
            earlier_bad_lines_ += rows_.rows();
            rows_ = {.warnings = rows_.warnings};
        }
    }
    if (has_table_) {
        append_rows(rows_, sheet);
        std::ranges::transform(sheet.columns, sheet.columns.begin(), emptied);
        sheet.lines.clear();
    } else {
        rows_.warnings.add(sheet.warnings);
    }
    sheet.warnings = {};
}

} // namespace tacet
