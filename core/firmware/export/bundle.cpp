#include "firmware/export/bundle.h"

#include "support/files.h"

#include <QDir>
#include <QJsonDocument>
#include <QTemporaryDir>

#include <atomic>
#include <csignal>
#include <mutex>
#include <optional>

namespace tacet::firmware {
namespace {

bool occupied(const QString& path) {
    const QFileInfo info(path);
    return info.exists() || info.isSymLink();
}

// While any of these lives, a request to end the process waits, and is then passed on.
class DeferredSignals {
public:
    DeferredSignals() {
        const std::scoped_lock lock(mutex_);
        if (holders_++ > 0) {
            return;
        }
#ifdef SIGHUP
        const auto numbers = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
#else
        const auto numbers = {SIGINT, SIGTERM};
#endif
        for (const int number : numbers) {
            handlers_[number] = std::signal(number, [](int caught) { pending_ = caught; });
        }
    }
    DeferredSignals(const DeferredSignals&) = delete;
    DeferredSignals& operator=(const DeferredSignals&) = delete;

    ~DeferredSignals() {
        const std::scoped_lock lock(mutex_);
        if (--holders_ > 0) {
            return;
        }
        for (const auto& [number, handler] : handlers_) {
            std::signal(number, handler);
        }
        if (const int number = pending_.exchange(0); number != 0) {
            std::raise(number);
        }
    }

private:
    static inline std::mutex mutex_;
    static inline int holders_ = 0;
    static inline std::map<int, void (*)(int)> handlers_;
    static inline std::atomic<int> pending_ = 0;
};

// Changes to the disk that are undone, last first, unless they are committed.
class Journal {
public:
    Journal() = default;
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;

    ~Journal() {
        for (auto change = changes_.rbegin(); change != changes_.rend(); ++change) {
            change->from.isEmpty() ? QDir().rmdir(change->to) : QDir().rename(change->to, change->from);
        }
    }

    void make_folder(const QString& path) {
        if (QFileInfo(path).isDir()) {
            return;
        }
        if (const QString parent = QFileInfo(path).path(); parent != path) {
            make_folder(parent);
        }
        if (!QDir().mkdir(path)) {
            throw JobError("Cannot make the folder {}: {}.", path.toStdString(),
                           qt_error_string().toStdString());
        }
        changes_.push_back({{}, path});
    }

    void move(const QString& from, const QString& to) {
        make_folder(QFileInfo(to).path());
        if (!QDir().rename(from, to)) {
            throw JobError("Cannot write to the folder of {} or of {}.", to.toStdString(),
                           from.toStdString());
        }
        changes_.push_back({from, to});
    }

    void commit() { changes_.clear(); }

private:
    struct Change {
        QString from; // empty for a new folder
        QString to;
    };
    std::vector<Change> changes_;
};

std::map<std::string, std::string> with_manifest(const Bundle& bundle) {
    std::map<std::string, std::string> files = bundle.files;
    Manifest manifest = bundle.manifest;
    manifest.files.clear();
    for (const auto& [path, content] : files) {
        manifest.files.push_back({path, sha256(QByteArrayView(content))});
    }
    files[Manifest::file_name] = QJsonDocument(to_json(manifest).toObject()).toJson().toStdString();
    return files;
}

// The files of earlier exports that are still there, and whether each is as it was written. An export that
// was killed leaves a mixture of its old and new files, and the two manifests that it had staged tell them
// apart from the user's.
std::map<std::string, bool> own_files(const QDir& folder, const QStringList& abandoned) {
    std::map<std::string, bool> own;
    QStringList listed_in{"."};
    for (const QString& staging : abandoned) {
        listed_in << staging + "/old" << staging + "/new";
    }
    for (const QString& place : listed_in) {
        if (!occupied(folder.filePath(place + "/" + Manifest::file_name))) {
            continue;
        }
        if (place == ".") {
            own[Manifest::file_name] = true;
        }
        for (const ExportedFile& file :
             read_manifest(QDir::cleanPath(folder.filePath(place)).toStdString()).files) {
            const QFileInfo info(folder.filePath(QString::fromStdString(file.path)));
            if (info.isFile()) {
                own[file.path] |=
                    !info.isSymLink() && sha256(read_file(info.filePath().toStdString())) == file.sha256;
            }
        }
    }
    return own;
}

QString unused_name(const QString& wanted) {
    QString name = wanted;
    for (int number = 2; occupied(name); ++number) {
        name = wanted + QString::number(number);
    }
    return name;
}

} // namespace

std::vector<std::string> write_bundle(const Bundle& bundle, const std::string& folder) {
    const QDir destination(QDir::cleanPath(QDir(QString::fromStdString(folder)).absolutePath()));
    if (folder.empty() || (occupied(destination.path()) && !destination.exists())) {
        throw InputError("\"{}\" is not a folder.", folder);
    }
    const auto place = [&](const std::string& path) {
        return destination.filePath(QString::fromStdString(path));
    };
    const std::map<std::string, std::string> files = with_manifest(bundle);
    std::optional<DeferredSignals> deferred; // It ends last, when the folder is tidy.
    Journal parents;
    parents.make_folder(destination.path());
    const WriteLock lock(place(".tacet-export").toStdString());
    deferred.emplace();
    const QStringList abandoned =
        destination.entryList({".tacet-export-??????"}, QDir::Dirs | QDir::Hidden | QDir::NoSymLinks);
    const std::map<std::string, bool> own = own_files(destination, abandoned);
    for (const auto& [path, content] : files) {
        if (occupied(place(path)) && !own.contains(path)) {
            throw InputError("{} is in the way, and Tacet did not write it. Export to a new folder, or move "
                             "that file.",
                             place(path).toStdString());
        }
    }

    // Everything is written beside its place first, so that only renaming is left to fail.
    const QTemporaryDir staging(place(".tacet-export-XXXXXX"));
    if (!staging.isValid()) {
        throw JobError("Cannot write to {}: {}.", folder, staging.errorString().toStdString());
    }
    const auto staged = [&](const std::string& path) {
        return staging.filePath(QString::fromStdString(path));
    };
    for (const auto& [path, content] : files) {
        QDir().mkpath(QFileInfo(staged("new/" + path)).path());
        write_file(staged("new/" + path).toStdString(), QByteArray::fromStdString(content));
    }

    Journal journal;
    std::vector<std::string> warnings = bundle.warnings;
    for (const auto& [path, pristine] : own) {
        if (pristine) {
            journal.move(place(path), staged("old/" + path));
        } else if (files.contains(path)) {
            const QString kept = unused_name(place(path) + ".edited");
            journal.move(place(path), kept);
            warnings.push_back(fmt::format("{} had been edited; that version is now {}.", path,
                                           destination.relativeFilePath(kept).toStdString()));
        }
    }
    for (const auto& [path, content] : files) {
        journal.move(staged("new/" + path), place(path));
    }
    journal.commit();
    parents.commit();
    for (const QString& name : abandoned) {
        QDir(destination.filePath(name)).removeRecursively();
    }
    for (const auto& [path, pristine] : own) {
        // Removes the folders that only stale files were in; rmdir() leaves any other alone.
        for (QString parent = QFileInfo(place(path)).path(); QDir().rmdir(parent);) {
            parent = QFileInfo(parent).path();
        }
    }
    return warnings;
}

} // namespace tacet::firmware
