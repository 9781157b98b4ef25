// Label Studio's CSV has a line for each file of readings, with all its intervals as JSON in one cell. Their
// bounds are times on the readings' clock.
#include "data/read/field_splitter.h"
#include "data/read/formats/annotations.h"
#include "data/read/formats/format.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>

#include <algorithm>

namespace tacet {
namespace {

bool is_label_studio(const Head& head) {
    return !head.more_to_come && std::ranges::any_of(head.lines, [](const Line& line) {
        return line.text.find(R"(""timeserieslabels"")") != std::string_view::npos;
    });
}

class LabelStudioParser : public LineParser {
public:
    LabelStudioParser(const Head& head, RowWriter& rows)
        : rows_(rows), separator_(head.lines[0].text.find('\t') == std::string_view::npos ? ',' : '\t') {
        start_annotations(rows, {"file"}, "");
    }

    void parse(const Line& line) override {
        // An uploaded file has eight hexadecimal digits put in front of its name.
        static const QRegularExpression address(
            R"(^[^\[].*[/=](?:[0-9a-f]{8}-)?([^/]+\.(?:csv|tsv|txt|json))$)");
        std::string file;
        QJsonArray intervals;
        for (const std::string& field : split_fields(line.text, separator_)) {
            if (const QRegularExpressionMatch match = address.match(QString::fromStdString(field));
                match.hasMatch()) {
                file = match.captured(1).toStdString();
            } else if (field.find("timeserieslabels") != std::string::npos) {
                intervals = QJsonDocument::fromJson(QByteArray::fromStdString(field)).array();
            }
        }
        const auto text = [](const QJsonValue& value) { return value.toVariant().toString().toStdString(); };
        for (const QJsonValue interval : std::as_const(intervals)) {
            rows_.add_row(std::vector{text(interval["start"]), text(interval["end"]),
                                      text(interval["timeserieslabels"][0]), file},
                          line);
        }
    }

private:
    RowWriter& rows_;
    char separator_;
};

} // namespace

extern const FileFormat label_studio_format{"csv", false, is_label_studio, open_parser<LabelStudioParser>};

} // namespace tacet
