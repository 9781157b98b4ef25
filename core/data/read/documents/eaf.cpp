// ELAN's own file is XML. It lists slots of time in milliseconds, and then tiers of annotations between two
// slots.
#include "data/read/documents/document.h"
#include "data/read/formats/annotations.h"

#include <QHash>
#include <QXmlStreamReader>

namespace tacet {
namespace {

bool is_eaf(std::string_view first_bytes) {
    return first_bytes.find("<ANNOTATION_DOCUMENT") != std::string_view::npos;
}

void read_eaf(const QByteArray& bytes, RowWriter& rows) {
    start_annotations(rows, {std::string(tier_column)});
    QXmlStreamReader xml(bytes);
    QHash<QString, double> seconds;
    std::string tier;
    while (!xml.atEnd()) {
        if (xml.readNext() != QXmlStreamReader::StartElement) {
            continue;
        }
        const QXmlStreamAttributes attributes = xml.attributes();
        const auto text_of = [&](const char* name) { return attributes.value(name).toString(); };
        if (xml.name() == u"TIME_SLOT" && attributes.hasAttribute("TIME_VALUE")) {
            seconds[text_of("TIME_SLOT_ID")] = text_of("TIME_VALUE").toDouble() / 1000;
        } else if (xml.name() == u"TIER") {
            tier = text_of("TIER_ID").toStdString();
        } else if (xml.name() == u"ALIGNABLE_ANNOTATION" && seconds.contains(text_of("TIME_SLOT_REF1")) &&
                   seconds.contains(text_of("TIME_SLOT_REF2"))) {
            const auto line = static_cast<int>(xml.lineNumber());
            const std::string label =
                xml.readElementText(QXmlStreamReader::IncludeChildElements).trimmed().toStdString();
            // Where each class has a tier of its own, the annotations are left empty.
            add_annotation(rows,
                           {seconds[text_of("TIME_SLOT_REF1")],
                            seconds[text_of("TIME_SLOT_REF2")],
                            {label.empty() ? tier : label, label.empty() ? "" : tier}},
                           line);
        }
    }
    if (xml.hasError()) {
        throw InputError("{}, line {}: this ELAN file is damaged. {}", rows.file(), xml.lineNumber(),
                         xml.errorString().toStdString());
    }
}

} // namespace

extern const DocumentFormat eaf_format{"eaf", false, is_eaf, read_eaf};

} // namespace tacet
