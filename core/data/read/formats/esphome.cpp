// ESPHome logs each reading as a sentence: "[D][sensor:094]: 'Accel X': Sending state 4.86 m/s² with ...", or
// in later versions "[S][sensor]: 'Accel X' >> 4.86 m/s²". Its other messages hold no readings.
#include "data/read/cells.h"
#include "data/read/formats/named_rows.h"

#include <QRegularExpression>

#include <algorithm>

namespace tacet {
namespace {

QRegularExpressionMatch match_sentence(std::string_view text) {
    static const QRegularExpression sentence(
        R"(^\[[A-Z]\]\[(?:binary_)?sensor[:\d]*\]: '(.+?)'(?:: Sending state|: New state is| >>) (\S+) ?(\S*))");
    return sentence.match(QString::fromUtf8(text));
}

bool is_esphome(const Head& head) {
    return std::ranges::any_of(head.lines, [](const Line& line) {
        return line.text.starts_with('[') && match_sentence(line.text).hasMatch();
    });
}

bool split_sentence(std::string_view text, bool, NamedLine& line) {
    if (const QRegularExpressionMatch match = match_sentence(text); match.hasMatch()) {
        const QString state = match.captured(2);
        line.values.push_back({match.captured(1).toStdString(),
                               state == "ON"    ? "1"
                               : state == "OFF" ? "0"
                                                : state.toStdString(),
                               Column::empty, known_unit(match.captured(3).toStdString())});
    }
    return true;
}

std::unique_ptr<LineParser> open_esphome(const Head& head, RowWriter& rows) {
    return open_named_rows(head, rows, {split_sentence, "this is no reading", true});
}

} // namespace

extern const FileFormat esphome_format{"log", false, is_esphome, open_esphome};

} // namespace tacet
