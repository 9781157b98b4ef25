#include "data/read/formats/annotations.h"

#include "data/read/cells.h"

#include <algorithm>

namespace tacet {

void start_annotations(RowWriter& rows, const std::vector<std::string>& further, std::string_view unit) {
    std::vector<std::string> names{"start", "end", "label"};
    names.insert(names.end(), further.begin(), further.end());
    rows.has_times = rows.has_topics = false;
    rows.start(names, names.size());
    rows.state_units(std::vector(2, std::string(unit)));
    rows.sheet().lists_intervals = true;
}

void add_annotation(RowWriter& rows, const Annotation& annotation, int line) {
    std::vector<std::string> fields{fmt::format("{}", annotation.start), fmt::format("{}", annotation.end)};
    fields.insert(fields.end(), annotation.texts.begin(), annotation.texts.end());
    rows.add_row(fields, {.number = line});
}

std::optional<double> parse_seconds(std::string_view text) {
    return text.find(':') == std::string_view::npos ? parse_reading(text, 0) : parse_time(text);
}

bool follow_each_other(std::span<const Annotation> annotations) {
    std::size_t following = 0;
    for (std::size_t index = 1; index < annotations.size(); ++index) {
        following += annotations[index].start >= annotations[index - 1].end ? 1 : 0;
    }
    return !annotations.empty() && 2 * following + 1 >= annotations.size() &&
           std::ranges::all_of(annotations,
                               [](const Annotation& one) { return one.start >= 0 && one.start <= one.end; });
}

} // namespace tacet
