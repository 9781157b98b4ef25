#include "support/files.h"

#include "support/error.h"

#include <QCryptographicHash>
#include <QFileInfo>
#include <QSaveFile>

#include <csignal>

namespace tacet {
namespace {

// Renaming a new file into place would remove it.
bool is_pipe_or_device(const QFileInfo& file) {
    return file.exists() && !file.isFile() && !file.isDir();
}

} // namespace

QByteArray read_file(const std::string& path) {
    QFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::ReadOnly)) {
        throw InputError("Cannot read {}: {}.", path, file.errorString().toStdString());
    }
    return file.readAll();
}

void write_file(const std::string& path, const QByteArray& content) {
    if (is_pipe_or_device(QFileInfo(QString::fromStdString(path)))) {
        throw JobError("Cannot write {}: it is a pipe or a device, not a file.", path);
    }
    QSaveFile file(QString::fromStdString(path));
    if (!file.open(QIODevice::WriteOnly)) {
        throw JobError("Cannot write {}: {}.", path, file.errorString().toStdString());
    }
    // commit() alone would overlook a buffered write that fails, and replace the file with a short one.
    if (file.write(content) != content.size() || !file.flush() || !file.commit()) {
        // This is the system's own error, because Qt has none to give after a partial write.
        throw JobError("Cannot write {}: {}.", path, qt_error_string().toStdString());
    }
}

void report_file_size_limit_as_error() {
#ifdef SIGXFSZ
    std::signal(SIGXFSZ, SIG_IGN);
#endif
}

WriteLock::WriteLock(const std::string& path) : file_(QString::fromStdString(path + ".writing")) {
    if (!file_.tryLock(std::chrono::minutes(2))) {
        const QString cause = file_.error() == QLockFile::LockFailedError
                                  ? "another program holds " + file_.fileName()
                                  : qt_error_string();
        throw JobError("Cannot write {}: {}.", path, cause.toStdString());
    }
}

void check_output_path(const std::string& path) {
    const QFileInfo file(QString::fromStdString(path));
    if (is_pipe_or_device(file)) {
        throw InputError("Cannot save as {}: it is a pipe or a device, not a file.", path);
    }
    if (file.isDir() || !QFileInfo(file.absolutePath()).isDir()) {
        throw InputError("Cannot save as {}: {}.", path,
                         file.isDir() ? "it is a folder" : "its folder does not exist");
    }
}

std::string sha256(QByteArrayView bytes) {
    return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().toStdString();
}

} // namespace tacet
