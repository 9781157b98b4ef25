// A LabVIEW measurement file has segments, each with lines of settings and then a table. The table's first
// column holds the time, or is empty because the setting Delta_X gives the period.
#include "data/read/cells.h"
#include "data/read/field_splitter.h"
#include "data/read/formats/format.h"

#include <algorithm>

namespace tacet {
namespace {

constexpr std::string_view labview_mark = "LabVIEW Measurement";

bool is_labview(const Head& head) {
    return !head.lines.empty() && head.lines[0].text.starts_with(labview_mark);
}

class LabviewParser : public LineParser {
public:
    LabviewParser(const Head& head, RowWriter& rows)
        : rows_(rows), separator_(head.lines[0].text.ends_with(',') ? ',' : '\t') {}

    void parse(const Line& line) override {
        const std::vector<std::string> fields = split_fields(line.text, separator_);
        if (fields.size() < 2 || is_blank_line(line.text)) {
            return;
        }
        const std::optional<double> time = parse_reading(fields[0], 0);
        if (fields[0] == "Delta_X") {
            period_ = parse_reading(fields[1], 0).value_or(Column::empty);
        } else if (fields[0] == "Y_Unit_Label") {
            units_ = fields;
        } else if (fields[0] == "X_Value" && channels_.empty()) {
            start(fields);
        } else if (!channels_.empty() && (time || fields[0].empty())) {
            Line row = line;
            row.time = time.value_or(rows_.sheet().rows() * period_);
            rows_.add_row(channels_of(fields), row);
        }
    }

private:
    // Each channel may have a column of times of its own, and the last column holds comments.
    void start(const std::vector<std::string>& names) {
        for (std::size_t column = 1; column < names.size(); ++column) {
            if (names[column] != "X_Value" && names[column] != "Comment" && !names[column].empty()) {
                channels_.push_back(column);
            }
        }
        if (!channels_.empty()) {
            rows_.has_times = rows_.times_are_seconds = true;
            rows_.start(channels_of(names), channels_.size());
            rows_.state_units(channels_of(units_));
        }
    }

    std::vector<std::string> channels_of(const std::vector<std::string>& fields) const {
        std::vector<std::string> values(channels_.size());
        std::ranges::transform(channels_, values.begin(), [&](std::size_t column) {
            return column < fields.size() ? fields[column] : "";
        });
        return values;
    }

    RowWriter& rows_;
    char separator_;
    double period_ = Column::empty; // It is in seconds.
    std::vector<std::string> units_;
    std::vector<std::size_t> channels_; // These are places among a line's fields.
};

} // namespace

extern const FileFormat labview_format{"lvm", false, is_labview, open_parser<LabviewParser>};

} // namespace tacet
