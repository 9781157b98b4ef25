// The formats that are read as a whole: Edge Impulse's samples and labels, ELAN's own file, and worksheets.
#include "data/exports.h"
#include "data/read/documents/workbook.h"
#include "data/read/read_sheet.h"
#include "fuzz.h"

#include <QCborValue>
#include <QJsonDocument>

#include <utility>

namespace tacet::fuzz {

std::vector<std::string> examples(Random& random) {
    using namespace testing;
    const QByteArray sample = edge_impulse_sample(8, static_cast<int>(random.below(100)));
    std::vector<std::string> all{
        sample.toStdString(),
        QCborValue::fromJsonValue(QJsonDocument::fromJson(sample).object()).toCbor().toStdString(),
        "<sheetData>" + worksheet_rows(6).toStdString() + "</sheetData>",
        R"({"files": [{"path": "a.json", "label": {"label": "sit", "labels": [{"startIndex": 1, "endIndex": 2, "label": "walk"}]}}]})"};
    for (const auto& [name, content] : annotation_files()) {
        if (name.endsWith(".eaf")) {
            all.push_back(content.toStdString());
        }
    }
    return all;
}

void run(std::string_view input) {
    const QByteArray bytes(input.data(), std::ssize(input));
    std::string text(input);
    if (input.starts_with("<s")) {
        // The input is every part of the workbook that holds cells, texts or styles.
        text = read_workbook("a.xlsx", {{"xl/workbook.xml", "<w><sheet name='a' id='1'/></w>"},
                                        {"xl/_rels/workbook.xml.rels", "<r Id='1' Target='a.xml'/>"},
                                        {"xl/sharedStrings.xml", bytes},
                                        {"xl/styles.xml", bytes},
                                        {"xl/a.xml", bytes}})[0]
                   .text;
    } else if (input.starts_with("{\"f")) {
        text = "x,y\n1,2\n3,4\n5,6\n";
    }
    std::string_view rest = text;
    Sheet sheet = read_file_sheet(
        {"a.json", 0, true, input.starts_with("<s")}, [&] { return std::exchange(rest, {}); }, {}, 0);
    if (input.starts_with("{\"f")) {
        EdgeImpulseLabels labels;
        labels.read("info.labels", bytes);
        labels.add_to(sheet);
    }
    for (const Column& column : sheet.columns) {
        require(column.cells.size() == sheet.lines.size(), "every column has a cell in every row");
    }
}

} // namespace tacet::fuzz
