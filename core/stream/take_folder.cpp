#include "stream/take_folder.h"

#include "data/infer/column_names.h"
#include "data/read/cells.h"
#include "data/read/text_reader.h"
#include "data/recipe.h"
#include "stream/repeat.h"
#include "support/files.h"
#include "support/json_text.h"
#include "support/statistics.h"
#include "support/text.h"

#include <QDir>
#include <QDirIterator>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace tacet::stream {
namespace {

constexpr const char* folder_recipe_name = "tacet-recipe.json";
constexpr qint64 take_head_bytes = 1 << 18; // A take is judged by this much of it.
constexpr double assumed_row_seconds = 0.02;

QString file_name_for(const std::string& name) {
    static const QRegularExpression unsafe(R"([^\p{L}\p{N}]+)");
    constexpr int longest_name = 40;
    return QString::fromStdString(name).replace(unsafe, "-").left(longest_name);
}

// Gives nothing for a file with no rows. Without `rows`, they are counted.
std::optional<Take> read_take(const QString& path, const TakeColumns& board,
                              std::optional<std::int64_t> rows) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        throw InputError("Cannot read {}: {}.", path.toStdString(), file.errorString().toStdString());
    }
    QByteArray bytes = file.read(take_head_bytes);
    TextReader reader(path.toStdString(), {.separator = "comma", .header = "yes"});
    reader.feed({bytes.data(), static_cast<std::size_t>(bytes.lastIndexOf('\n') + 1)});
    reader.finish();
    const Sheet& sheet = reader.sheet;
    const ColumnFinder finder(sheet);
    const int label = finder.named(class_column);
    const int person = finder.named(person_column);
    if (sheet.rows() == 0 || label < 0 || person < 0) {
        return std::nullopt;
    }
    const auto first_text = [&](int column) {
        return sheet.columns[column].text(sheet.columns[column].cells[0]);
    };
    Take take{path.toStdString(), first_text(label), first_text(person), rows.value_or(-1)};
    for (; !rows && !bytes.isEmpty(); bytes = file.read(take_head_bytes)) {
        take.rows += bytes.count('\n');
    }
    std::vector<std::span<const double>> channels;
    for (const std::string& name : board.channels) {
        if (const int column = finder.named(name); column >= 0) {
            channels.emplace_back(sheet.columns[column].cells);
        }
    }
    take.repeat_rows = repeat_length(channels);
    return take;
}

} // namespace

void check_take_name(const std::string& name, const char* what) {
    static const QRegularExpression plain(R"(\A[\p{L}\p{N}]([^\p{C}]{0,98}[^\p{C}\s])?\z)");
    if (!plain.match(QString::fromStdString(name)).hasMatch()) {
        throw InputError("The name of the {} must start with a letter or a digit, and fit one short line.",
                         what);
    }
    if (means_missing(name)) {
        throw InputError("\"{}\" would be read as a missing value. Give the {} another name.", name, what);
    }
}

TakeFolder::TakeFolder(std::string path, const Progress& progress) : path_(std::move(path)) {
    const QDir folder(QString::fromStdString(path_));
    if (path_.empty() || QFileInfo(folder.path()).isFile()) {
        throw InputError("Takes need a folder, and \"{}\" is none.", path_);
    }
    if (folder.exists(folder_recipe_name)) {
        const std::string file = folder.filePath(folder_recipe_name).toStdString();
        recipe_ = parse_json_object(read_file(file), file);
    }
    const QJsonValue described = recipe_.value("about")["boards"];
    boards_ = described.isArray() ? from_json<std::vector<TakeColumns>>(described) : boards_;
    QStringList files;
    for (QDirIterator found(folder.path(), {"*.csv"}, QDir::Files, QDirIterator::Subdirectories);
         found.hasNext();) {
        progress.report(0, "Looking for takes");
        files.append(found.next());
        if (boards_.empty()) {
            throw InputError("{} holds other data, such as {}, which would be read with the takes. Choose an "
                             "empty folder.",
                             path_, folder.relativeFilePath(files[0]).toStdString());
        }
    }
    files.sort();
    for (const QString& file : std::as_const(files)) {
        progress.report(0.5, "Reading the takes");
        const bool is_first_board =
            boards_.size() == 1 || QFileInfo(file).completeBaseName().toStdString() == boards_[0].board;
        if (auto take = is_first_board ? read_take(file, boards_[0], {}) : std::nullopt) {
            takes_.push_back(std::move(*take));
        }
    }
}

std::optional<double> TakeFolder::seconds(std::int64_t rows) const {
    return boards_.empty() || !boards_[0].row_seconds
               ? std::nullopt
               : std::optional(*boards_[0].row_seconds * static_cast<double>(rows));
}

std::vector<std::string> TakeFolder::column_names(std::size_t board) const {
    return board < boards_.size() && boards_[board].named && !takes_.empty() ? boards_[board].columns
                                                                             : std::vector<std::string>();
}

std::map<std::string, ClassTotal> TakeFolder::totals() const {
    std::map<std::string, ClassTotal> totals;
    std::set<std::pair<std::string, std::string>> performed;
    for (const Take& take : takes_) {
        ClassTotal& total = totals[take.label];
        ++total.takes;
        total.rows += take.rows;
        total.people += performed.emplace(take.label, take.person).second ? 1 : 0;
    }
    return totals;
}

// A window that holds a whole repeat of every movement gives the same features wherever it starts.
WindowAdvice TakeFolder::window() const {
    const double period = seconds(1).value_or(assumed_row_seconds);
    std::map<std::string, std::vector<double>> repeats;
    std::vector<double> lengths;
    for (const Take& take : takes_) {
        lengths.push_back(static_cast<double>(take.rows));
        repeats[take.label].push_back(take.repeat_rows.value_or(0));
    }
    double rows = 0;
    std::string reason = "No movement repeats, so this is the usual length.";
    for (auto& [label, found] : repeats) {
        if (const double repeat = quantile(found, 0.5); repeat > rows) {
            rows = repeat;
            reason = fmt::format("It holds one repeat of \"{}\", the slowest movement.", label);
        }
    }
    constexpr double usual_seconds = 1;
    constexpr double fewest_rows = 8; // Fewer say little of a channel's spread.
    constexpr double windows_in_a_take = 4;
    rows = std::max(rows > 0 ? rows : usual_seconds / period, fewest_rows);
    if (!lengths.empty() && rows * windows_in_a_take > quantile(lengths, 0.5)) {
        rows = quantile(lengths, 0.5) / windows_in_a_take;
        reason = "Longer takes would allow a longer one.";
    }
    double fastest = period; // Several boards are joined at the rate of the fastest.
    for (const TakeColumns& board : boards_) {
        fastest = std::min(fastest, board.row_seconds.value_or(period));
    }
    return {2 * std::clamp(static_cast<int>(std::lround(rows * period / fastest / 2)), 1, 10'000), reason};
}

std::string TakeFolder::advice() const {
    constexpr int enough_takes = 3;
    const std::map<std::string, ClassTotal> classes = totals();
    if (classes.size() < 2) {
        return "Training needs two classes or more. Make one of them \"idle\", with the board at rest or "
               "just carried.";
    }
    static const QRegularExpression at_rest(
        R"(idle|rest|still|nothing|normal|other|background|noise|^sit|^stand)",
        QRegularExpression::CaseInsensitiveOption);
    std::vector<std::string> sentences;
    if (std::ranges::none_of(classes, [](const auto& entry) {
            return at_rest.match(QString::fromStdString(entry.first)).hasMatch();
        })) {
        sentences.emplace_back(
            "Record \"idle\" too, or the model will name a class even while nothing happens.");
    }
    const auto [least, most] =
        std::ranges::minmax_element(classes, {}, [](const auto& entry) { return entry.second.rows; });
    const auto fewest =
        std::ranges::min_element(classes, {}, [](const auto& entry) { return entry.second.takes; });
    if (2 * least->second.rows < most->second.rows) {
        sentences.push_back(fmt::format("Record more of \"{}\", which has under half as much as \"{}\".",
                                        least->first, most->first));
    } else if (fewest->second.takes < enough_takes) {
        sentences.push_back(fmt::format(
            "With {} takes of each class, whole takes can be held out for the test.", enough_takes));
    } else if (std::ranges::all_of(takes_,
                                   [&](const Take& take) { return take.person == takes_[0].person; })) {
        sentences.emplace_back("Takes by other people would show how well the model carries over to them.");
    }
    return join(sentences, " ");
}

void TakeFolder::check_boards(const std::vector<TakeColumns>& boards) const {
    constexpr double same_rate_factor = 1.15;
    if (takes_.empty()) {
        return;
    }
    if (boards.size() != boards_.size()) {
        throw InputError("The takes in {} are from {}. Connect as many, or choose another folder.", path_,
                         counted(std::ssize(boards_), "board"));
    }
    for (std::size_t index = 0; index < boards.size(); ++index) {
        const TakeColumns& old = boards_[index];
        const TakeColumns& board = boards[index];
        if (!board.columns.empty() && board.columns != old.columns) {
            throw InputError(
                "The takes in {} have the columns {}, but the board sends {}. Choose another folder.", path_,
                listed(old.columns, 8), listed(board.columns, 8));
        }
        if (board.row_seconds && old.row_seconds &&
            std::abs(std::log(*board.row_seconds / *old.row_seconds)) > std::log(same_rate_factor)) {
            throw InputError(
                "The takes in {} are at {:.4g} Hz, but the board sends {:.4g} Hz. Choose another folder.",
                path_, 1 / *old.row_seconds, 1 / *board.row_seconds);
        }
    }
}

std::vector<std::string> TakeFolder::create_files(const std::string& label, const std::string& person,
                                                  const std::vector<std::string>& boards) const {
    const QDir own(QDir(QString::fromStdString(path_)).filePath(file_name_for(person)));
    for (int number = 1;; ++number) {
        const QString stem = file_name_for(label) + QString("_%1").arg(number, 3, 10, QChar('0'));
        if (own.exists(stem) || own.exists(stem + ".csv") || own.exists(stem + ".csv.discarded")) {
            continue;
        }
        std::vector<std::string> paths;
        for (const std::string& board : boards) {
            QFile file(
                own.filePath(stem + (boards.size() > 1 ? '/' + QString::fromStdString(board) : "") + ".csv"));
            if (!QDir().mkpath(QFileInfo(file).path()) ||
                !file.open(QIODevice::WriteOnly | QIODevice::NewOnly)) {
                throw JobError("Cannot write {}: {}.", file.fileName().toStdString(),
                               qt_error_string().toStdString());
            }
            paths.push_back(file.fileName().toStdString());
        }
        return paths;
    }
}

void TakeFolder::describe(const std::vector<TakeColumns>& boards) {
    if (takes_.empty() ||
        std::ranges::any_of(boards_, [](const TakeColumns& board) { return !board.row_seconds; })) {
        boards_ = boards;
        save_recipe();
    }
}

void TakeFolder::add(const std::string& file, std::int64_t rows) {
    if (std::optional<Take> take = read_take(QString::fromStdString(file), boards_.at(0), rows)) {
        takes_.push_back(std::move(*take));
        save_recipe();
    }
}

void TakeFolder::discard(const std::string& file) {
    const QFileInfo first(QString::fromStdString(file));
    const bool has_own_folder =
        first.dir().dirName().contains('_'); // No person's folder has that in its name.
    for (const QFileInfo& part :
         has_own_folder ? first.dir().entryInfoList({"*.csv"}) : QFileInfoList{first}) {
        if (!QFile::rename(part.filePath(), part.filePath() + ".discarded")) {
            throw JobError("Cannot rename {}: {}.", part.filePath().toStdString(),
                           qt_error_string().toStdString());
        }
    }
    std::erase_if(takes_, [&](const Take& take) { return take.path == file; });
    save_recipe();
}

QJsonObject TakeFolder::suggested_recipe() const {
    Recipe recipe;
    recipe.files = {"*.csv"};
    recipe.label = class_column;
    const bool one_person =
        std::ranges::all_of(takes_, [&](const Take& take) { return take.person == takes_[0].person; });
    recipe.group = one_person ? "@none" : person_column;
    recipe.window = window().rows;
    recipe.stride = *recipe.window / 2;
    recipe.layout.intervals = {"@none"};
    recipe.time = arrival_column;
    const TakeColumns& first = boards_.front();
    if (boards_.size() > 1) {
        recipe.layout.device_from = "@file";
        recipe.layout.join = "time";
    } else {
        recipe.layout.device_from = "@none";
        recipe.time = first.clock.empty() ? "@row" : first.clock;
        recipe.period = first.clock.empty() ? first.row_seconds : std::nullopt;
        if (!first.clock.empty() && seconds_per_unit(first.clock) == 0) {
            recipe.layout.time_unit = first.tick_seconds > 0.1    ? "s"
                                      : first.tick_seconds > 1e-4 ? "ms"
                                      : first.tick_seconds > 1e-7 ? "us"
                                                                  : "ns";
        }
    }
    if (boards_.size() > 1 || !first.named) {
        for (const TakeColumns& board : boards_) {
            recipe.devices.push_back({board.board, board.channels});
        }
    } else { // The names tell the board's sensors apart.
        recipe.one_device = true;
        recipe.ignore = {arrival_column};
        std::ranges::copy_if(
            first.columns, std::back_inserter(recipe.ignore), [&](const std::string& column) {
                return column != first.clock && std::ranges::count(first.channels, column) == 0;
            });
        if (one_person) {
            recipe.ignore.emplace_back(person_column);
        }
    }
    return recipe.to_json();
}

void TakeFolder::save_recipe() {
    saved_recipe();
    const QJsonObject suggested = suggested_recipe();
    QJsonObject about = recipe_["about"].toObject();
    const QJsonObject earlier = about["suggested"].toObject();
    for (const QString& key : earlier.keys() + suggested.keys()) {
        if (recipe_.value(key) == earlier.value(key)) {
            recipe_.insert(key, suggested.value(key)); // An undefined value removes the key.
        }
    }
    about["boards"] = to_json(boards_);
    about["suggested"] = suggested;
    recipe_["about"] = about;
    saving_ = std::async(std::launch::async, write_file, path_ + '/' + folder_recipe_name,
                         QJsonDocument(recipe_).toJson());
}

QJsonObject TakeFolder::saved_recipe() {
    if (saving_.valid()) {
        saving_.get();
    }
    QJsonObject recipe = recipe_;
    recipe.remove("about");
    return recipe;
}

} // namespace tacet::stream
