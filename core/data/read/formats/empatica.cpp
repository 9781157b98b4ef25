// An Empatica E4 writes the time of its first reading on the first line and its rate in hertz on the second,
// once for each column.
#include "data/read/cells.h"
#include "data/read/field_splitter.h"
#include "data/read/formats/format.h"
#include "support/text.h"

#include <algorithm>
#include <array>

namespace tacet {
namespace {

// The one value that all the fields of a line hold, or NaN.
double repeated_value(const Line& line) {
    const std::vector<std::string> fields = split_fields(line.text, ',');
    if (fields.empty() || std::ranges::count(fields, fields[0]) != std::ssize(fields)) {
        return Column::empty;
    }
    return parse_number(fields[0]).value_or(parse_time(fields[0]).value_or(Column::empty));
}

bool is_empatica(const Head& head) {
    constexpr double highest_rate = 10'000;
    return head.lines.size() > 2 && head.format.header.empty() &&
           epoch_tick(std::array{repeated_value(head.lines[0])}) == 1 && repeated_value(head.lines[1]) > 0 &&
           repeated_value(head.lines[1]) <= highest_rate;
}

class EmpaticaParser : public LineParser {
public:
    EmpaticaParser(const Head& head, RowWriter& rows)
        : rows_(rows), start_(repeated_value(head.lines[0])), rate_(repeated_value(head.lines[1])),
          rate_line_(head.lines[1].number) {
        const std::size_t width = split_fields(head.lines[0].text, ',').size();
        rows.has_times = rows.times_are_seconds = true;
        using Names = std::vector<std::string>;
        rows.start(width == 3 ? Names{"x", "y", "z"} : Names(width, "value"), width);
    }

    void parse(const Line& line) override {
        if (line.number <= rate_line_ || is_blank_line(line.text)) {
            return;
        }
        Line row = line;
        row.time = start_ + static_cast<double>(readings_++) / rate_;
        if (const std::vector<std::string> fields = split_fields(line.text, ',');
            fields.size() == rows_.columns().size()) {
            rows_.add_row(fields, row);
        } else {
            rows_.reject(line.number, fmt::format("{} values where there should be {}", fields.size(),
                                                  rows_.columns().size()));
        }
    }

private:
    RowWriter& rows_;
    double start_;
    double rate_;
    int rate_line_;
    std::int64_t readings_ = 0;
};

} // namespace

extern const FileFormat empatica_format{"csv", false, is_empatica, open_parser<EmpaticaParser>};

} // namespace tacet
