// Delimited text, such as CSV, has one row on each line, with a separator between its values.
#include "data/limits.h"
#include "data/read/cells.h"
#include "data/read/dialect.h"
#include "data/read/field_splitter.h"

#include <algorithm>
#include <array>

namespace tacet {
namespace {

class DelimitedParser : public LineParser {
public:
    DelimitedParser(Dialect dialect, RowWriter& rows)
        : dialect_(std::move(dialect)), rows_(rows), splitter_(dialect_.separator) {
        rows.start(dialect_.names, dialect_.width);
        rows.state_units(dialect_.units);
        for (std::size_t column = 0; column < dialect_.declared.size(); ++column) {
            rows.columns()[column].declared = dialect_.declared[column];
        }
    }

    void parse(const Line& line) override {
        last_line_ = line.number;
        if (!splitter_.inside_quotes()) {
            if (is_blank_line(line.text) || line.text == dialect_.header_line || is_comment(line.text)) {
                return;
            }
            if (line.number < dialect_.first_line) {
                if (line.number < dialect_.table_line && rows_.skips_bad_lines()) {
                    rows_.reject(line.number, "this is no row of readings");
                }
                return;
            }
            undecodable_ = false;
            row_line_ = line.number;
            row_bytes_ = 0;
        }
        row_bytes_ += line.text.size() + 1;
        if (splitter_.inside_quotes() && row_bytes_ > limits::line_bytes) {
            refuse_open_quote();
        }
        undecodable_ = undecodable_ || line.undecodable;
        if (splitter_.split(line.text)) {
            add_row(splitter_.fields(), {{}, row_line_, undecodable_, false, line.time, line.topic});
        } else if (rows_.skips_bad_lines() || (line.undecodable && line.number == row_line_)) {
            rows_.reject(row_line_,
                         line.undecodable ? rows_.encoding_fault() : "a quotation mark is not closed");
            splitter_.restart(dialect_.separator);
        }
    }

    void finish() override {
        if (splitter_.inside_quotes()) {
            if (row_line_ != last_line_) {
                refuse_open_quote();
            }
            rows_.leave_out(row_line_, "the last line is unfinished");
        }
        if (!dialect_.unmatched_header.empty() && !saw_full_row_) {
            throw InputError("{}", dialect_.unmatched_header);
        }
    }

private:
    [[noreturn]] void refuse_open_quote() const {
        throw InputError("{}, line {}: a quotation mark is never closed.", rows_.file(), row_line_);
    }

    // "#N/A,2,3" is no comment, and neither is a row whose first column holds text such as "#1".
    bool is_comment(std::string_view line) const {
        return line[0] == '#' && (line.size() == 1 || line[1] == ' ' ||
                                  !(dialect_.starts_with_text ||
                                    means_missing(line.substr(0, line.find(dialect_.separator)))) ||
                                  std::ranges::count(line, dialect_.separator) + 1 < dialect_.width);
    }

    // A spreadsheet may have totals below its rows. They have a word in place of the time, or no label.
    bool is_summary(std::span<const std::string_view> fields) const {
        const auto is_first = [&](std::string_view word) { return equal_ignoring_case(fields[0], word); };
        return fields.size() > 1 && (!dialect_.starts_with_text || fields.back().empty()) &&
               std::ranges::any_of(
                   std::array<std::string_view, 5>{"total", "totals", "sum", "mean", "average"}, is_first);
    }

    void add_row(std::span<const std::string_view> fields, const Line& line) {
        const std::span<Column> columns = rows_.columns();
        while (fields.size() > columns.size() && trimmed(fields.back()).empty()) {
            fields = fields.first(fields.size() - 1);
        }
        if (fields.size() > columns.size() || std::ssize(fields) < dialect_.least_width) {
            const std::string fault =
                fmt::format("{} values where there should be {}", fields.size(), columns.size());
            // A line with no separator is a message of the device, such as "Connected", unless it is a
            // number.
            if (fields.size() == 1 && !Scanner{trimmed(fields[0])}.at_one_of("-0123456789")) {
                rows_.leave_out(row_line_, fault);
            } else {
                rows_.reject(row_line_, fault);
            }
            return;
        }
        if (is_summary(fields)) {
            rows_.leave_out(row_line_, "this sums up the other rows");
            return;
        }
        for (std::size_t column = 0; column < fields.size(); ++column) {
            columns[column].append_text(fields[column], dialect_.grouping);
        }
        for (Column& column : columns.subspan(fields.size())) {
            column.cells.push_back(Column::empty);
        }
        saw_full_row_ = saw_full_row_ || fields.size() == columns.size();
        rows_.end_row(line);
    }

    Dialect dialect_;
    RowWriter& rows_;
    FieldSplitter splitter_;
    int row_line_ = 0; // A quoted value may carry a row on from this line to later ones.
    int last_line_ = 0;
    std::size_t row_bytes_ = 0;
    bool undecodable_ = false;
    bool saw_full_row_ = false;
};

std::unique_ptr<LineParser> open_delimited(const Head& head, RowWriter& rows) {
    std::optional<Dialect> dialect = detect_dialect(head, rows.file());
    return dialect ? open_dialect(std::move(*dialect), rows) : nullptr;
}

} // namespace

std::unique_ptr<LineParser> open_dialect(Dialect dialect, RowWriter& rows) {
    return std::make_unique<DelimitedParser>(std::move(dialect), rows);
}

extern const FileFormat delimited_format{"csv|tsv|tab|txt|dat|data|train|test|\\d+", false,
                                         [](const Head&) { return true; }, open_delimited};

} // namespace tacet
