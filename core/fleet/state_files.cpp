#include "fleet/state_files.h"

#include "support/files.h"

#include <QDir>
#include <QJsonDocument>
#include <QStandardPaths>

namespace tacet::fleet {
namespace {

constexpr const char* format_name = "tacet-fleet-state";
constexpr int format_version = 1;

} // namespace

std::string state_stem(const std::string& experiment_path, const std::string& folder,
                       const std::string& fleet, const Codec& codec) {
    const QFileInfo experiment(QString::fromStdString(experiment_path));
    const QDir place = folder.empty() ? experiment.dir() : QDir(QString::fromStdString(folder));
    return place.filePath(experiment.fileName()).toStdString() + "." + fleet + "-" + codec.fingerprint();
}

std::string state_path(const std::string& stem, bool lock_step) {
    return stem + (lock_step ? ".replay.json" : ".live.json");
}

std::string learner_state_path(const std::string& experiment_path, const std::string& fleet,
                               const Codec& codec, int id) {
    QString folder = QFileInfo(QString::fromStdString(experiment_path)).absolutePath();
    if (!QFileInfo(folder).isWritable()) {
        folder = QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation);
        QDir().mkpath(folder);
    }
    return fmt::format("{}.learner-{}.state", state_stem(experiment_path, folder.toStdString(), fleet, codec),
                       id);
}

SavedState read_state(const std::string& file, const Codec& codec, bool lock_step) {
    const QJsonObject json = QJsonDocument::fromJson(read_file(file)).object();
    if (json["format_version"].toInt() > format_version) {
        throw InputError("{} was saved by a newer Tacet. Update Tacet to resume from it.", file);
    }
    try {
        if (json["format"] != format_name) {
            throw InputError("it is not a coordinator's state");
        }
        auto state = from_json<SavedState>(json);
        if (!codec.fits(state.statistics.figures) || state.statistics.figures.lock_step != lock_step) {
            throw InputError("it does not fit the experiment");
        }
        return state;
    } catch (const InputError& error) {
        throw InputError("{} is damaged: {}. Restore it, or start over with --fresh.", file, error.what());
    }
}

StateFiles::StateFiles(std::string stem, const Codec& codec)
    : codec_(codec), stem_(std::move(stem)), lock_(QString::fromStdString(stem_ + ".lock")) {
    lock_.setStaleLockTime(0); // Only the death of its process frees the lock.
    if (lock_.tryLock()) {
        return;
    }
    // A crash or a full disk can leave a lock that names no process. A live one is written within a moment.
    constexpr int milliseconds_to_write = 1000;
    if (lock_.error() == QLockFile::LockFailedError && !lock_.getLockInfo(nullptr, nullptr, nullptr) &&
        (lock_.tryLock(milliseconds_to_write) ||
         (!lock_.getLockInfo(nullptr, nullptr, nullptr) && lock_.removeStaleLockFile() && lock_.tryLock()))) {
        return;
    }
    if (lock_.error() == QLockFile::LockFailedError) {
        throw InputError(
            "Another coordinator is running this fleet: it holds {}.lock. Stop it, or give this one "
            "another --fleet.",
            stem_);
    }
    throw InputError("Cannot write {}.lock: {}. Name a folder for the coordinator's state with --state-dir.",
                     stem_, qt_error_string().toStdString());
}

std::string StateFiles::path(bool lock_step) const {
    return state_path(stem_, lock_step);
}

std::optional<SavedState> StateFiles::load(bool lock_step) const {
    const std::string file = path(lock_step);
    if (!QFile::exists(QString::fromStdString(file))) {
        return std::nullopt;
    }
    return read_state(file, codec_, lock_step);
}

void StateFiles::save(const SavedState& state) const {
    QJsonObject json = to_json(state).toObject();
    json["format"] = format_name;
    json["format_version"] = format_version;
    write_file(path(state.statistics.figures.lock_step),
               QJsonDocument(json).toJson(QJsonDocument::Compact) + '\n');
}

void StateFiles::remove(bool lock_step) const {
    QFile::remove(QString::fromStdString(path(lock_step)));
}

} // namespace tacet::fleet
