// ELAN's export as text. A line has the tier, the participant, the start, the end and the duration, each in
// up to three spellings, and the annotation. With a header, each tier has a column of annotations instead.
#include "data/read/cells.h"
#include "data/read/field_splitter.h"
#include "data/read/formats/annotations.h"
#include "data/read/formats/format.h"

#include <algorithm>
#include <cmath>

namespace tacet {
namespace {

using ElanFields = std::span<const std::string>;

// A whole number counts milliseconds.
double elan_seconds(ElanFields fields, std::size_t index) {
    const std::string_view text = index < fields.size() ? std::string_view(fields[index]) : "";
    return parse_seconds(text).value_or(Column::empty) /
           (text.find_first_of(".:") == std::string_view::npos ? 1000 : 1);
}

// `sure` tells whether the line has more than a table of readings would have by chance.
std::optional<Annotation> read_elan_line(ElanFields fields, bool& sure) {
    constexpr double rounding = 0.0015;
    const std::size_t first = std::isnan(elan_seconds(fields, 1)) ? 2 : 1;
    const double start = elan_seconds(fields, first);
    std::size_t spellings = 1;
    while (std::abs(elan_seconds(fields, first + spellings) - start) < rounding) {
        ++spellings;
    }
    const double end = elan_seconds(fields, first + spellings);
    std::size_t text = first + 2 * spellings;
    const bool has_duration =
        text + spellings < fields.size() && std::abs(elan_seconds(fields, text) - (end - start)) < rounding;
    text += has_duration ? spellings : 0;
    if (std::isnan(start + end) || text >= fields.size() || fields.size() > text + 3 || fields[0].empty() ||
        parse_seconds(fields[0])) {
        return std::nullopt;
    }
    sure = has_duration || spellings > 1 || (first == 2 && fields[1].empty()) ||
           (text + 1 == fields.size() && !parse_seconds(fields[text]) &&
            fields[first].find_first_of(".:") != std::string::npos && end > start);
    // Where each class has a tier of its own, the annotations are left empty.
    return Annotation{
        start, end, {fields[text].empty() ? fields[0] : fields[text], fields[text].empty() ? "" : fields[0]}};
}

const Line* elan_header(const Head& head) {
    const auto lines = std::span(head.lines).first(std::min<std::size_t>(head.lines.size(), 5));
    const auto found = std::ranges::find_if(lines, [](const Line& line) {
        return line.text.substr(0, 16).find("Begin Time - ") != std::string_view::npos;
    });
    return found == lines.end() ? nullptr : &*found;
}

// Lines that start with a hash name the media files.
bool is_elan_comment(const Line& line) {
    return line.text.starts_with('#') || line.text.starts_with("\"#") || is_blank_line(line.text);
}

char elan_separator(const Head& head) {
    const std::string_view last = head.lines.back().text;
    return last.find('\t') != std::string_view::npos  ? '\t'
           : last.find(';') != std::string_view::npos ? ';'
                                                      : ',';
}

bool is_elan(const Head& head) {
    if (head.more_to_come || head.lines.empty() || elan_header(head) != nullptr) {
        return !head.more_to_come && !head.lines.empty();
    }
    std::vector<Annotation> annotations;
    for (const Line& line : head.lines) {
        if (bool sure = false; !is_elan_comment(line)) {
            std::optional<Annotation> annotation =
                read_elan_line(split_fields(line.text, elan_separator(head)), sure);
            if (!annotation || !sure || annotation->start > annotation->end) {
                return false;
            }
            // Each tier starts from the beginning again.
            if (annotations.empty() || annotation->texts[1] == annotations[0].texts[1]) {
                annotations.push_back(std::move(*annotation));
            }
        }
    }
    return follow_each_other(annotations);
}

class ElanParser : public LineParser {
public:
    ElanParser(const Head& head, RowWriter& rows) : rows_(rows), separator_(elan_separator(head)) {
        start_annotations(rows, {std::string(tier_column)});
        if (const Line* header = elan_header(head)) {
            names_ = split_fields(header->text, separator_);
            header_line_ = header->number;
        }
    }

    void parse(const Line& line) override {
        if (line.number <= header_line_ || is_elan_comment(line)) {
            return;
        }
        const std::vector<std::string> fields = split_fields(line.text, separator_);
        bool sure = false;
        const std::optional<Annotation> annotation =
            names_.empty() ? read_elan_line(fields, sure)
                           : Annotation{elan_seconds(fields, 0), elan_seconds(fields, column_of("End Time"))};
        if (!annotation || std::isnan(annotation->start + annotation->end)) {
            throw InputError("{}, line {}: this is no annotation with a start and an end.", rows_.file(),
                             line.number);
        }
        if (names_.empty()) {
            add_annotation(rows_, *annotation, line.number);
        }
        for (std::size_t column = 0; column < std::min(names_.size(), fields.size()); ++column) {
            const std::string& tier = names_[column];
            if (!fields[column].empty() && tier.find(" - ") == std::string::npos && tier != "File" &&
                tier != "File Path") {
                add_annotation(rows_, {annotation->start, annotation->end, {fields[column], tier}},
                               line.number);
            }
        }
    }

private:
    std::size_t column_of(std::string_view start) const {
        return std::ranges::find_if(names_,
                                    [&](const std::string& name) { return name.starts_with(start); }) -
               names_.begin();
    }

    RowWriter& rows_;
    char separator_;
    std::vector<std::string> names_;
    int header_line_ = 0;
};

} // namespace

extern const FileFormat elan_format{"txt", false, is_elan, open_parser<ElanParser>};

} // namespace tacet
