// Audacity writes a label's start, end and text with tabs between them. A line that starts with a backslash
// gives the frequencies of the label above.
#include "data/read/dialect.h"
#include "data/read/field_splitter.h"
#include "data/read/formats/annotations.h"

#include <QRegularExpression>

namespace tacet {
namespace {

// Audacity itself always writes six decimals. Other tools and people use the same columns for rows or clocks.
bool has_audacity_decimals(const Line& line) {
    static const QRegularExpression bounds(R"(^\d+[.,]\d{6}\t\d+[.,]\d{6}(\t|$))");
    return bounds.match(QString::fromUtf8(line.text)).hasMatch();
}

bool is_audacity(const Head& head) {
    std::vector<Annotation> labels;
    for (const Line& line : head.lines) {
        if (line.text.starts_with("\\\t")) {
            continue;
        }
        const std::vector<std::string> fields = split_fields(line.text, '\t');
        const bool fits = fields.size() == 3 && (has_audacity_decimals(line) || !parse_seconds(fields[2]));
        const std::optional<double> start = fits ? parse_seconds(fields[0]) : std::nullopt;
        const std::optional<double> end = fits ? parse_seconds(fields[1]) : std::nullopt;
        if (!start || !end) {
            return false;
        }
        labels.push_back({*start, *end});
    }
    return !head.more_to_come && head.format.header != "yes" && follow_each_other(labels);
}

class AudacityParser : public LineParser {
public:
    // The columns have no names, as those of any file without a header.
    AudacityParser(const Head& head, RowWriter& rows)
        : table_(open_dialect({.separator = '\t', .width = 3, .least_width = 2}, rows)) {
        rows.state_units(
            std::vector(has_audacity_decimals(head.lines[0]) ? 2 : 0, std::string(elapsed_seconds)));
        rows.sheet().lists_intervals = true;
    }

    void parse(const Line& line) override {
        if (!line.text.starts_with("\\\t")) {
            table_->parse(line);
        }
    }

    void finish() override { table_->finish(); }

private:
    std::unique_ptr<LineParser> table_;
};

} // namespace

extern const FileFormat audacity_format{"txt", false, is_audacity, open_parser<AudacityParser>};

} // namespace tacet
