#include "experiment/file.h"

#include "experiment/data_paths.h"
#include "support/files.h"
#include "support/json.h"

#include <QJsonDocument>

namespace tacet {
namespace {

constexpr const char* format_name = "tacet-experiment";

struct Stored {
    std::string saved_in; // The folder_key() of the file's folder. Format 1 has the folder itself.
    std::string page;
    Setup setup;
    std::vector<Run> latest;
    std::vector<Run> pinned;

    void members(auto&& visit) {
        visit("saved_in", saved_in);
        visit("page", page);
        visit("setup", setup);
        visit("latest", latest);
        visit("pinned", pinned);
    }

    void change_data_paths(const std::function<QString(const QString&)>& change) {
        change_sources([&](DataSource& source) {
            if (is_demo(source.path)) {
                return;
            }
            source.path = change(QString::fromStdString(source.path)).toStdString();
            // A file of label intervals may lie outside the data. Its absolute path is stored behind a mark.
            const QString mark = "@path:";
            QStringList files = source.recipe.value("intervals").toVariant().toStringList();
            for (QString& file : files) {
                file = file.startsWith(mark)        ? change(file.mid(mark.size()))
                       : QDir::isAbsolutePath(file) ? mark + change(file)
                                                    : file;
            }
            if (!files.empty()) {
                source.recipe["intervals"] = QJsonArray::fromStringList(files);
            }
        });
    }

    void change_sources(const std::function<void(DataSource&)>& change) {
        change(setup.source);
        for (auto* runs : {&latest, &pinned}) {
            for (Run& run : *runs) {
                change(run.source);
            }
        }
    }
};

QDir folder_of(const std::string& path) {
    return QFileInfo(QString::fromStdString(path)).absoluteDir();
}

// Two names of one file must share a lock.
std::string real_path(const std::string& path) {
    const QFileInfo file(QString::fromStdString(path));
    return file.isSymLink() ? file.symLinkTarget().toStdString() : path;
}

QJsonObject read_checked(const std::string& path) {
    const QByteArray text = read_file(path);
    const QJsonObject json = QJsonDocument::fromJson(text).object();
    // "format" sorts before the other keys, so even a short piece of an experiment starts with it.
    const QByteArray opening = QByteArray(R"({"format":")") + format_name;
    if (json.isEmpty() && opening.startsWith(text.left(opening.size()))) {
        throw InputError("{} is cut short or damaged: it is not complete JSON.", path);
    }
    if (json["format"] != format_name) {
        throw InputError("{} is not a Tacet experiment.", path);
    }
    const int version = json["format_version"].toInt();
    if (version > experiment_format_version) {
        throw InputError(
            "{} was saved by a newer Tacet (format {}; this one reads up to {}). Update Tacet to open it.",
            path, version, experiment_format_version);
    }
    if (version < 1) {
        throw InputError("{} is damaged: it has no format version.", path);
    }
    return json;
}

// Warnings about the data quote its cells and its folders. They come back whenever the data is read.
template <class Held>
void drop_data_warnings(std::shared_ptr<const Held>& held) {
    if (!held->data.warnings.empty()) {
        Held copy = *held;
        copy.data.warnings.clear();
        held = std::make_shared<const Held>(std::move(copy));
    }
}

void write_experiment(const Experiment& experiment, const std::string& path) {
    Stored stored{{}, kind_name(experiment.page), experiment.setup, {}, experiment.pinned};
    for (const Run& run : experiment.latest_runs) {
        if (run) {
            stored.latest.push_back(run);
        }
    }
    for (auto* runs : {&stored.latest, &stored.pinned}) {
        for (Run& run : *runs) {
            const auto drop = [](auto& held) { drop_data_warnings(held); };
            std::visit(drop, *run.result);
            if (run.frontier) {
                std::visit(drop, *run.frontier);
            }
        }
    }
    const QDir folder = folder_of(path);
    stored.change_data_paths([&](const QString& data) {
        stored.saved_in = folder_key(folder).toStdString();
        return store_data_path(data, folder);
    });
    QJsonObject json = to_json(stored).toObject();
    json["format"] = format_name;
    json["format_version"] = experiment_format_version;
    write_file(path, QJsonDocument(json).toJson(QJsonDocument::Compact) + '\n');
}

} // namespace

std::string retraining_reason(const Run& run) {
    return run && run.input().filtered() ? "This model was trained on filtered readings, which no firmware "
                                           "has. It still plots, but it must "
                                           "be trained again before it predicts or exports."
                                         : "";
}

void save_experiment(const Experiment& experiment, const std::string& path) {
    const WriteLock lock(real_path(path));
    write_experiment(experiment, path);
}

void update_experiment(const std::string& path, const std::function<void(Experiment&)>& change) {
    const WriteLock lock(real_path(path));
    Experiment experiment =
        QFileInfo(QString::fromStdString(path)).size() > 0 ? load_experiment(path) : Experiment();
    change(experiment);
    write_experiment(experiment, path);
}

Experiment load_experiment(const std::string& path) {
    const QJsonObject json = read_checked(path);
    try {
        auto stored = from_json<Stored>(json);
        const QString saved_in = QString::fromStdString(stored.saved_in);
        stored.change_data_paths([&](const QString& data) {
            return locate_data(data, folder_of(path),
                               json["format_version"] == 1 ? QDir::cleanPath(QDir(saved_in).filePath(data))
                                                           : remembered_data_path(data, saved_in));
        });
        stored.change_sources([&](DataSource& source) {
            // Runs of format 1 never joined devices. A recipe that lists its devices says so already.
            if (json["format_version"] == 1 && !is_demo(source.path) && !source.recipe.contains("devices")) {
                source.recipe["device-from"] = "@none";
            }
            // A recipe with no version meant that of its day, with that day's devices and features.
            if (json["format_version"].toInt() < 3 && !source.recipe.contains("version")) {
                source.recipe["version"] = 2;
            }
        });
        Experiment experiment{stored.setup, kind_named(stored.page), {}, stored.pinned};
        for (const Run& run : stored.latest) {
            experiment.latest(run.kind()) = run;
        }
        return experiment;
    } catch (const InputError& error) {
        throw InputError("{} is damaged: {}", path, error.what());
    }
}

} // namespace tacet
