// Small logs, and somewhere to put them.
#pragma once

#include "data/recordings/assemble.h"
#include "data/recordings/table.h"
#include "support/files.h"
#include "support/random.h"
#include "testing.h"

#include <QDir>
#include <QTemporaryDir>

namespace tacet::testing {

class Folder {
public:
    std::string path(const QString& name = {}) const { return folder_.filePath(name).toStdString(); }

    std::string add(const QString& name, const QByteArray& content) const {
        QFileInfo(folder_.filePath(name)).dir().mkpath(".");
        write_file(path(name), content);
        return path(name);
    }

private:
    QTemporaryDir folder_;
};

inline QJsonObject json(const char* text) {
    return parse_json_object(QByteArray(text).replace('\'', '"'), "the test's recipe");
}

inline std::shared_ptr<const Table> table_of(const QByteArray& content, const char* recipe = "{}") {
    const Folder folder;
    return read_table({folder.add("log.csv", content), json(recipe)});
}

// 180 rows: six subjects each sit, walk and run for ten seconds.
inline QByteArray gait_log() {
    std::string text = "time,subject,wrist_x,wrist_y,ankle_x,ankle_y,activity\n";
    Random random(1);
    for (int row = 0; row < 180; ++row) {
        const int activity = row / 10 % 3;
        text += fmt::format("2024-03-05 10:{:02}:{:02},p{}", row / 60, row % 60, row / 30 + 1);
        for (const double base : {20.0, 0.0, -3.0, 1.0}) {
            text += fmt::format(",{:.2f}", base + 2 * activity + random.normal());
        }
        text += fmt::format(",{}\n", std::array{"sit", "walk", "run"}[activity]);
    }
    return QByteArray::fromStdString(text);
}

// Lines of two readings, each followed by `tail`.
inline QByteArray noise_rows(int rows, int seed, const std::string& tail = {}) {
    std::string text;
    Random random(seed);
    for (int row = 0; row < rows; ++row) {
        const double first = random.normal();
        text += fmt::format("{:.4f},{:.4f}{}\n", first, random.normal(), tail);
    }
    return QByteArray::fromStdString(text);
}

inline QString joined(const std::vector<std::string>& texts) {
    QStringList list;
    for (const std::string& text : texts) {
        list << QString::fromStdString(text);
    }
    return list.join('|');
}

inline Sheet sheet_of(const std::string& path, const char* recipe = "{}") {
    return read_recordings(path, Recipe::from_json(json(recipe)), {});
}

// "-*10|sit*10", for the runs of the last column.
inline QString runs_of(const Sheet& sheet) {
    const Column& labels = sheet.columns.back();
    std::vector<std::string> runs;
    for (int row = 0, first = 0; row < sheet.rows(); ++row) {
        const std::string name = labels.text(labels.cells[row]);
        if (row + 1 == sheet.rows() || labels.text(labels.cells[row + 1]) != name) {
            runs.push_back(
                fmt::format("{}*{}", name.empty() ? "-" : name, row + 1 - std::exchange(first, row + 1)));
        }
    }
    return joined(runs);
}

// "wrist:2|ankle:2"
inline QString devices_of(const Table& table) {
    std::vector<std::string> devices;
    devices.reserve(table.roles.devices.size());
    for (const DeviceRoles& device : table.roles.devices) {
        devices.push_back(fmt::format("{}:{}", device.name, device.columns.size()));
    }
    return joined(devices);
}

} // namespace tacet::testing

#define VERIFY_WARNED(warnings, text)                                                                        \
    QVERIFY2(tacet::testing::joined(warnings).contains(text), qPrintable(tacet::testing::joined(warnings)))
