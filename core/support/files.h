#pragma once

#include <QByteArray>
#include <QLockFile>

#include <string>

namespace tacet {

// Paths are UTF-8, and may name a Qt resource (":/..."). Throws InputError.
QByteArray read_file(const std::string& path);

// Replaces the file atomically: after a failure or a crash, the old content is still there. Throws JobError,
// also for a pipe or a device.
void write_file(const std::string& path, const QByteArray& content);

// By default, a write past the system's limit on file sizes ends the process without a word.
void report_file_size_limit_as_error();

// Keeps other Tacet processes from changing `path` while it lives, through the file `path`.writing. It waits
// for its turn, and takes over a lock whose process has died. Throws JobError.
class WriteLock {
public:
    explicit WriteLock(const std::string& path);

private:
    QLockFile file_;
};

// Throws InputError if write_file() is sure to fail, so that a long job need not run first.
void check_output_path(const std::string& path);

// In lower-case hexadecimal.
std::string sha256(QByteArrayView bytes);

} // namespace tacet
