// Edge Impulse keeps the labels of its samples in files such as info.labels.
#pragma once

#include "data/read/sheet.h"

#include <QByteArray>
#include <QJsonObject>

#include <map>
#include <string>

namespace tacet {

class EdgeImpulseLabels {
public:
    static bool is_named_so(const std::string& path) { return path.ends_with(".labels"); }

    // Does nothing for another kind of file.
    void read(const std::string& path, const QByteArray& bytes);

    // Adds the column "label" if any of the sheet's files is listed, and says that the timestamps of an
    // export as CSV count milliseconds.
    void add_to(Sheet& sheet) const;

private:
    std::map<std::string, QJsonObject> labels_; // The key is a path without its extension.
};

} // namespace tacet
