// A sample of Edge Impulse is JSON or CBOR. Its payload has the period, the names and units of the sensors,
// and an array of values for each row.
#include "data/read/documents/edge_impulse.h"

#include "data/infer/column_names.h"
#include "data/infer/path_parts.h"
#include "data/read/documents/document.h"

#include <QCborArray>
#include <QCborMap>
#include <QCborValue>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

#include <algorithm>

namespace tacet {
namespace {

bool is_cbor_map(std::string_view bytes) {
    return !bytes.empty() && (static_cast<unsigned char>(bytes[0]) & 0xE0U) == 0xA0U;
}

bool is_edge_impulse(std::string_view first_bytes) {
    const auto has = [&](std::string_view word) { return first_bytes.find(word) != std::string_view::npos; };
    const std::size_t start =
        first_bytes.find_first_not_of("\xEF\xBB\xBF \t\r\n"); // A byte-order mark may lead.
    return ((start < first_bytes.size() && first_bytes[start] == '{') || is_cbor_map(first_bytes)) &&
           has("payload") && (has("interval_ms") ? has("sensors") : has("protected") && has("signature"));
}

void read_edge_impulse(const QByteArray& bytes, RowWriter& rows) {
    const QCborValue document = is_cbor_map({bytes.data(), 1})
                                    ? QCborValue::fromCbor(bytes)
                                    : QCborMap::fromJsonObject(QJsonDocument::fromJson(bytes).object());
    const QCborValue payload = document[QLatin1String("payload")];
    const double period = payload[QLatin1String("interval_ms")].toDouble() / 1000;
    std::vector<std::string> names;
    std::vector<std::string> units;
    for (const QCborValue sensor : payload[QLatin1String("sensors")].toArray()) {
        const QString unit = sensor[QLatin1String("units")].toString();
        names.push_back(sensor[QLatin1String("name")].toString().toStdString());
        units.push_back(unit == "N/A" ? "" : unit.toStdString());
    }
    const QCborArray values = payload[QLatin1String("values")].toArray();
    if (names.empty() || !std::isnormal(period) || period < 0) {
        throw InputError("{} starts like a sample of Edge Impulse, but is damaged or lacks its sensors or "
                         "its interval_ms.",
                         rows.file());
    }
    check_size(values.size(), std::ssize(names));
    rows.has_times = rows.times_are_seconds = true;
    rows.start(names, names.size());
    rows.state_units(units);
    for (int row = 0; row < values.size(); ++row) {
        // A lone sensor's values need no arrays around them.
        const QCborArray cells = values[row].isArray() ? values[row].toArray() : QCborArray{values[row]};
        if (cells.size() != std::ssize(names)) {
            rows.reject(row + 1,
                        fmt::format("{} values where there should be {}", cells.size(), names.size()));
            continue;
        }
        for (qsizetype column = 0; column < cells.size(); ++column) {
            const double cell = cells[column].toDouble(Column::empty);
            rows.columns()[column].cells.push_back(std::isfinite(cell) ? cell : Column::empty);
        }
        rows.end_row({.number = row + 1, .time = row * period});
    }
}

} // namespace

extern const DocumentFormat edge_impulse_format{"json|cbor", true, is_edge_impulse, read_edge_impulse};

void EdgeImpulseLabels::read(const std::string& path, const QByteArray& bytes) {
    const QJsonDocument document = QJsonDocument::fromJson(bytes);
    if (document.isNull() && bytes.startsWith('{')) {
        throw InputError("{} should hold the labels of Edge Impulse, but is not whole JSON.", path);
    }
    const auto key = [&](const QString& name) {
        return without_extension(path.substr(0, path.rfind('/') + 1) + name.toStdString());
    };
    for (const QJsonValue file : document["files"].toArray()) {
        labels_.try_emplace(key(file["path"].toString()), file["label"].toObject());
    }
    const QJsonObject structured = document["structuredLabels"].toObject();
    for (auto file = structured.begin(); file != structured.end(); ++file) {
        labels_[key(file.key())] = {{"labels", file.value()}};
    }
}

void EdgeImpulseLabels::add_to(Sheet& sheet) const {
    const auto is_listed = [&](const SheetFile& file) {
        return labels_.contains(without_extension(file.path));
    };
    const auto is_exported = [](const SheetFile& file) {
        static const QRegularExpression exported(R"((^|/)(training|testing)/[^/.]+\.[^/]+\.csv$)");
        return exported.match(QString::fromStdString(file.path)).hasMatch();
    };
    const bool any_listed = !labels_.empty() && std::ranges::any_of(sheet.files, is_listed);
    if (Column& first = sheet.columns[0];
        first.name == "timestamp" && first.cells.size() > 1 && first.cells[0] == 0 &&
        (any_listed || (first.cells[1] > 1 && std::ranges::all_of(sheet.files, is_exported)))) {
        first.unit = "ms";
    }
    if (!any_listed || ColumnFinder(sheet).named("label") >= 0) {
        return;
    }
    Column& column = sheet.columns.emplace_back("label");
    for (int file = 0; file < std::ssize(sheet.files); ++file) {
        const auto found = labels_.find(without_extension(sheet.files[file].path));
        const QJsonObject label = found == labels_.end() ? QJsonObject() : found->second;
        column.cells.resize(sheet.end_of_file(file),
                            column.text_cell(label["label"].toString().toStdString()));
        const auto rows = std::span(column.cells).subspan(sheet.files[file].first_row);
        // The stretches of one sample count its rows from 0, and include their ends.
        for (const QJsonValue stretch : label["labels"].toArray()) {
            const auto end = std::clamp<qint64>(stretch["endIndex"].toInt() + qint64{1}, 0, std::ssize(rows));
            std::fill(rows.begin() + std::clamp<qint64>(stretch["startIndex"].toInt(), 0, end),
                      rows.begin() + end, column.text_cell(stretch["label"].toString().toStdString()));
        }
    }
}

} // namespace tacet
