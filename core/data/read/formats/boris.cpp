// BORIS lists events below any lines of settings. A line is either a behaviour's START or STOP at some time
// or, in its aggregated export, a whole behaviour with its start and its stop.
#include "data/read/cells.h"
#include "data/read/field_splitter.h"
#include "data/read/formats/annotations.h"
#include "data/read/formats/format.h"

#include <algorithm>
#include <map>

namespace tacet {
namespace {

struct BorisHeader {
    int line = 0;
    char separator = ',';
    std::vector<std::string> names;

    std::size_t find(std::initializer_list<std::string_view> wanted) const {
        return std::ranges::find_first_of(names, wanted) - names.begin();
    }
    std::size_t status() const { return find({"Status", "Behavior type"}); }
    std::size_t start() const { return find({"Start (s)", "Start (seconds)"}); }
};

std::optional<BorisHeader> boris_header(const Head& head) {
    for (const Line& line : head.lines) {
        for (const char separator :
             std::string_view(line.text.find("Behavior") == std::string_view::npos ? "" : "\t,;")) {
            BorisHeader header{line.number, separator, split_fields(line.text, separator)};
            const std::size_t width = header.names.size();
            if (header.find({"Behavior"}) < width &&
                header.find({"Observation id", "Media file path", "Subject"}) < width &&
                (header.start() < width || (header.status() < width && header.find({"Time"}) < width))) {
                return header;
            }
        }
    }
    return std::nullopt;
}

bool is_boris(const Head& head) {
    const std::optional<BorisHeader> header = head.more_to_come ? std::nullopt : boris_header(head);
    const auto has_event = [](const Line& line) {
        return line.text.find("START") != std::string_view::npos ||
               line.text.find("POINT") != std::string_view::npos;
    };
    return header && (header->start() < header->names.size() || std::ranges::any_of(head.lines, has_event));
}

class BorisParser : public LineParser {
public:
    BorisParser(const Head& head, RowWriter& rows)
        : rows_(rows), header_(boris_header(head).value_or(BorisHeader())) {
        start_annotations(rows, {"recording", "subject"});
    }

    void parse(const Line& line) override {
        if (line.number <= header_.line || is_blank_line(line.text)) {
            return;
        }
        const std::vector<std::string> fields = split_fields(line.text, header_.separator);
        const auto text = [&](std::size_t column) {
            return column < std::min(fields.size(), header_.names.size()) ? fields[column] : "";
        };
        const auto seconds = [&](std::size_t column) {
            const std::optional<double> time = parse_seconds(text(column));
            if (!time) {
                throw InputError("{}, line {}: \"{}\" is not a time.", rows_.file(), line.number,
                                 excerpt(text(column)));
            }
            return *time;
        };
        const std::string subject = text(header_.find({"Subject"}));
        const std::vector texts{text(header_.find({"Behavior"})), text(header_.find({"Observation id"})),
                                subject == "No focal subject" ? "" : subject};
        if (const std::string status = text(header_.status()); status == "POINT") {
            rows_.leave_out(line.number, "a point event lasts for no row");
        } else if (header_.start() < header_.names.size()) {
            add_annotation(
                rows_,
                {seconds(header_.start()), seconds(header_.find({"Stop (s)", "Stop (seconds)"})), texts},
                line.number);
        } else if (const auto begun = begun_.find(texts); status == "START" && begun == begun_.end()) {
            begun_[texts] = {seconds(header_.find({"Time"})), line.number};
        } else if (status == "STOP" && begun != begun_.end()) {
            add_annotation(rows_, {begun->second.first, seconds(header_.find({"Time"})), texts}, line.number);
            begun_.erase(begun);
        } else {
            refuse_unpaired(line.number, texts[0]);
        }
    }

    void finish() override {
        if (!begun_.empty()) {
            refuse_unpaired(begun_.begin()->second.second, begun_.begin()->first[0]);
        }
    }

private:
    [[noreturn]] void refuse_unpaired(int line, const std::string& behaviour) const {
        throw InputError("{}, line {}: each START of \"{}\" needs one STOP. In BORIS, choose Observations > "
                         "Fix unpaired events.",
                         rows_.file(), line, excerpt(behaviour));
    }

    RowWriter& rows_;
    BorisHeader header_;
    std::map<std::vector<std::string>, std::pair<double, int>> begun_; // Each has its time and its line.
};

} // namespace

extern const FileFormat boris_format{"tsv", false, is_boris, open_parser<BorisParser>};

} // namespace tacet
