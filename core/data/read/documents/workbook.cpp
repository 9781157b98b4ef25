#include "data/read/documents/workbook.h"

#include "data/limits.h"
#include "data/read/sheet.h"
#include "support/text.h"

#include <QDateTime>
#include <QHash>
#include <QRegularExpression>
#include <QTimeZone>
#include <QXmlStreamReader>

#include <cmath>
#include <functional>

namespace tacet {
namespace {

bool is_date_format(int number, const QHash<int, QString>& codes) {
    static const QRegularExpression literal(R"("[^"]*"|\\.|\[(?![hms]+\])[^\]]*\])");
    static const QRegularExpression date_part("[ymdhs]", QRegularExpression::CaseInsensitiveOption);
    // These are the built-in formats of dates and times, with the East Asian ones.
    return codes.contains(number) ? codes.value(number).remove(literal).contains(date_part)
                                  : (number >= 14 && number <= 22) || (number >= 27 && number <= 36) ||
                                        (number >= 45 && number <= 47) || (number >= 50 && number <= 58);
}

// The text of an element such as <si>, without any hints for its pronunciation.
QString rich_text(QXmlStreamReader& xml, int depth = 0) {
    QString text;
    while (xml.readNextStartElement()) {
        if (xml.name() == u"t" || xml.name() == u"v") {
            text += xml.readElementText();
        } else if ((xml.name() == u"is" || xml.name() == u"r") && depth < 2) {
            text += rich_text(xml, depth + 1);
        } else {
            xml.skipCurrentElement();
        }
    }
    return text;
}

std::string as_field(const QString& text) {
    QString field = text.simplified();
    return (field.contains('"') ? '"' + field.replace('"', "\"\"") + '"' : field).toStdString();
}

class Workbook {
public:
    Workbook(const std::string& path, const std::map<std::string, QByteArray>& parts)
        : path_(path), parts_(parts) {}

    std::vector<Worksheet> read() {
        read_shared_parts();
        QHash<QString, QString> targets;
        for_elements("xl/_rels/workbook.xml.rels", [&](QXmlStreamReader& xml) {
            const QString target = attribute(xml, u"Target");
            targets[attribute(xml, u"Id")] = target.startsWith('/') ? target.mid(1) : "xl/" + target;
        });
        std::vector<Worksheet> sheets;
        for_elements("xl/workbook.xml", [&](QXmlStreamReader& xml) {
            if (xml.name() == u"workbookPr" &&
                (attribute(xml, u"date1904") == "1" || attribute(xml, u"date1904") == "true")) {
                day_zero_ = QDate(1904, 1, 1);
            } else if (xml.name() == u"sheet" && !attribute(xml, u"state").endsWith("idden")) {
                if (std::string text = read_cells(targets.take(attribute(xml, u"id")).toStdString());
                    !text.empty()) {
                    sheets.push_back({attribute(xml, u"name").toStdString(), std::move(text)});
                }
            }
        });
        if (sheets.empty()) {
            throw InputError("{} has no worksheet with cells in it.", path_);
        }
        return sheets;
    }

private:
    static QString attribute(const QXmlStreamReader& xml, QStringView name) {
        for (const QXmlStreamAttribute& entry : xml.attributes()) {
            if (entry.name() == name) {
                return entry.value().toString();
            }
        }
        return {};
    }

    void for_elements(const std::string& part, const std::function<void(QXmlStreamReader&)>& visit) const {
        const auto found = parts_.find(part);
        if (found == parts_.end()) {
            return;
        }
        QXmlStreamReader xml(found->second);
        while (!xml.atEnd()) {
            if (xml.readNext() == QXmlStreamReader::StartElement) {
                visit(xml);
            }
        }
        if (xml.hasError()) {
            throw InputError("The workbook {} is damaged in {}. {}", path_, part,
                             xml.errorString().toStdString());
        }
    }

    void read_shared_parts() {
        for_elements("xl/sharedStrings.xml", [&](QXmlStreamReader& xml) {
            if (xml.name() == u"si") {
                strings_.push_back(as_field(rich_text(xml)));
            }
        });
        QHash<int, QString> codes;
        bool of_cells = false; // Named styles list their formats before those of the cells.
        for_elements("xl/styles.xml", [&](QXmlStreamReader& xml) {
            of_cells = of_cells || xml.name() == u"cellXfs";
            if (xml.name() == u"numFmt" && !of_cells) {
                codes[attribute(xml, u"numFmtId").toInt()] = attribute(xml, u"formatCode");
            } else if (xml.name() == u"xf" && of_cells) {
                date_styles_.push_back(is_date_format(attribute(xml, u"numFmtId").toInt(), codes));
            }
        });
    }

    // A date counts days, and one below 1 is a time of day.
    std::string date_text(double days) const {
        constexpr double day_milliseconds = 86'400'000;
        const QDateTime time = QDateTime(day_zero_, QTime(0, 0), QTimeZone::utc())
                                   .addMSecs(std::llround(days * day_milliseconds));
        return time.toString(days < 1 ? "HH:mm:ss.zzz" : "yyyy-MM-dd HH:mm:ss.zzz").toStdString();
    }

    std::string cell_text(QXmlStreamReader& xml) const {
        constexpr double last_day = 3e6;
        const QString type = attribute(xml, u"t");
        const std::size_t style = attribute(xml, u"s").toUInt();
        const QString value = rich_text(xml);
        if (type == "s") {
            return !value.isEmpty() && value.toUInt() < strings_.size() ? strings_[value.toUInt()] : "";
        }
        const bool date = (type.isEmpty() || type == "n") && style < date_styles_.size() &&
                          date_styles_[style] && !value.isEmpty() && value.toDouble() >= 0 &&
                          value.toDouble() < last_day;
        return date ? date_text(value.toDouble()) : as_field(value);
    }

    // Every line gets as many cells as the widest, since a workbook leaves out the empty ones.
    std::string read_cells(const std::string& part) {
        std::vector<std::pair<std::string, int>> lines; // Each has its text and the number of its tabs.
        int widest = 0;
        int row = 0;
        int column = 0;
        for_elements(part, [&](QXmlStreamReader& xml) {
            if (xml.name() == u"row") {
                row = std::max(row + 1, attribute(xml, u"r").toInt());
                column = 0;
                check_size(row, 0);
            } else if (xml.name() == u"c" && row > 0) {
                int stated = 0;
                for (const QChar letter : attribute(xml, u"r").left(3)) {
                    stated = letter.isUpper() ? 26 * stated + letter.unicode() - 'A' + 1 : stated;
                }
                column = std::max(column + 1, stated);
                if (const std::string text = cell_text(xml); !text.empty()) {
                    widest = std::max(widest, column - 1);
                    check_size(row, widest + 1);
                    count_bytes(std::ssize(text));
                    lines.resize(row);
                    auto& [line, tabs] = lines.back();
                    line.append(column - 1 - std::exchange(tabs, column - 1), '\t').append(text);
                }
            }
        });
        count_bytes(std::ssize(lines) * (widest + 1));
        std::string text;
        for (const auto& [line, tabs] : lines) {
            text.append(line).append(widest - tabs, '\t') += '\n';
        }
        return text;
    }

    void count_bytes(std::int64_t bytes) {
        bytes_ += bytes;
        if (bytes_ > limits::document_bytes) {
            throw InputError("The cells of {} take more than {}, which is the limit.", path_,
                             format_bytes(limits::document_bytes));
        }
    }

    const std::string& path_;
    const std::map<std::string, QByteArray>& parts_;
    std::vector<std::string> strings_;
    std::vector<bool> date_styles_;
    QDate day_zero_{1899, 12, 30};
    std::int64_t bytes_ = 0;
};

} // namespace

bool is_workbook_part(const std::string& path) {
    return path.starts_with("xl/") && (path.ends_with(".xml") || path.ends_with(".rels")) &&
           (path.starts_with("xl/worksheets/") || path.starts_with("xl/_rels/") ||
            path.find('/', 3) == std::string::npos);
}

std::vector<Worksheet> read_workbook(const std::string& path,
                                     const std::map<std::string, QByteArray>& parts) {
    return Workbook(path, parts).read();
}

} // namespace tacet
