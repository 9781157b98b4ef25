// Campbell Scientific's TOA5 has four lines above its rows: the logger's settings, the names, the units, and
// how each value was processed.
#include "data/read/dialect.h"
#include "data/read/field_splitter.h"

namespace tacet {
namespace {

constexpr std::size_t toa5_header_lines = 4;

bool is_toa5(const Head& head) {
    return !head.lines.empty() &&
           (head.lines[0].text.starts_with("\"TOA5\",") || head.lines[0].text.starts_with("TOA5,"));
}

std::unique_ptr<LineParser> open_toa5(const Head& head, RowWriter& rows) {
    if (head.lines.size() <= toa5_header_lines) {
        return nullptr;
    }
    Dialect dialect{.names = split_fields(head.lines[1].text, ','),
                    .units = split_fields(head.lines[2].text, ',')};
    dialect.width = dialect.least_width = static_cast<int>(dialect.names.size());
    dialect.first_line = head.lines[toa5_header_lines - 1].number + 1;
    return dialect.names.empty() ? nullptr : open_dialect(std::move(dialect), rows);
}

} // namespace

extern const FileFormat campbell_format{"dat", false, is_toa5, open_toa5};

} // namespace tacet
