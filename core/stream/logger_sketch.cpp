#include "stream/logger_sketch.h"

#include "support/error.h"
#include "support/files.h"

#include <QDir>
#include <QFile>

namespace tacet::stream {

std::string write_logger_sketch(const std::string& folder) {
    const QDir own(QDir(QString::fromStdString(folder)).filePath("Logger"));
    const std::string path = own.filePath("Logger.ino").toStdString();
    const QByteArray sketch = read_file(":/logger/Logger.ino");
    if (own.exists("Logger.ino") && read_file(path) != sketch) {
        throw InputError("{} holds another sketch. Choose another folder.", path);
    }
    QDir().mkpath(own.path());
    write_file(path, sketch);
    return path;
}

} // namespace tacet::stream
