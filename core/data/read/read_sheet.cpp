#include "data/read/read_sheet.h"

#include "data/infer/column_names.h"
#include "data/infer/path_parts.h"
#include "data/read/cells.h"
#include "data/read/documents/document.h"
#include "data/read/known_columns.h"
#include "data/read/settle_dates.h"
#include "data/read/text_reader.h"
#include "support/text.h"

#include <QDir>
#include <QFileInfo>
#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace tacet {
namespace {

std::string_view folder_of(std::string_view path) {
    return path.substr(0, path.rfind('/') + 1);
}

std::string_view name_of(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::vector<std::string> names_of(const Sheet& sheet) {
    std::vector<std::string> names;
    names.reserve(sheet.columns.size());
    for (const Column& column : sheet.columns) {
        names.push_back(column.name);
    }
    return names;
}

// Phone apps write such files beside their readings, to describe the phone and the recording.
bool describes_recording(const std::string& path) {
    static const QRegularExpression metadata(R"((^|/)(meta/(device|time)|meta_?data( device| time)?)\.\w+$)",
                                             QRegularExpression::CaseInsensitiveOption);
    return metadata.match(QString::fromStdString(path)).hasMatch();
}

bool matches_any(const std::vector<std::function<bool(const std::string&)>>& patterns,
                 const std::string& path) {
    return std::ranges::any_of(patterns, [&](const auto& pattern) { return pattern(path); });
}

} // namespace

FileSet::FileSet(const std::string& path, const Recipe& recipe, const SourceColumns* known,
                 const Progress& progress)
    : recipe_(recipe), known_(known) {
    for (const std::string& pattern : recipe.files) {
        data_patterns_.push_back(path_matcher(pattern));
    }
    for (const auto& [column, pattern] : recipe.alongside) {
        side_patterns_.push_back(path_matcher(pattern));
    }
    if (!recipe.column_names.empty()) {
        side_patterns_.push_back(path_matcher(recipe.column_names));
    }
    for (const std::string& pattern : recipe.layout.intervals) {
        interval_patterns_.push_back(path_matcher(pattern));
    }
    bool fallback = false;
    std::string other_format;
    std::map<std::string, std::string> unread; // This has a file for each extension.
    const auto is_data = [](const std::string& file, bool of_fallback) {
        // A workbook of labels is read beside any readings.
        const bool labels = file.ends_with(".xlsx") && std::ranges::any_of(path_words(file), names_labels);
        return is_named_like_data(file, of_fallback != labels) && !describes_recording(file);
    };
    const auto wants = [&](const std::string& file) {
        if (file.ends_with(".tacet-labels.csv") || name_of(file) == "tacet-recipe.json") {
            return false;
        }
        if (EdgeImpulseLabels::is_named_so(file) && !is_stated(file)) {
            return !fallback;
        }
        if (const bool stated = is_stated(file); stated || !data_patterns_.empty()) {
            return stated && !fallback;
        }
        other_format = is_data(file, true) ? file : other_format;
        unread.try_emplace(file.substr(std::min(file.rfind('.'), file.size())), file);
        return is_data(file, fallback);
    };
    const FileVisitor visitor{wants, std::bind_front(&FileSet::take, this), recipe.format.encoding,
                              &warnings_};
    unpack(path, visitor, progress);
    const auto holds_labels = [](const FileTable& file) {
        return file.stated_intervals || file.named_like_labels;
    };
    if (!other_format.empty() && path != "-" && std::ranges::all_of(files_, holds_labels)) {
        fallback = true;
        unpack(path, visitor, progress);
    } else if (!other_format.empty() && !other_format.ends_with(".json")) { // That is usually a description.
        warnings_.add(
            "Files such as {} were left out, since there are others. To use them, name the files to read.",
            other_format);
    }
    if (files_.empty()) {
        for (const auto& [extension, file] : unread) {
            refuse_by_extension(file);
        }
        refuse_empty(path);
    }
    if (known == nullptr && std::ranges::none_of(files_, &FileTable::stated_intervals)) {
        read_outer_intervals(path);
    }
    order_files();
    std::ranges::sort(without_table_);
    for (const std::string& file : without_table_) {
        warnings_.add("{} holds no rows of readings, and was left out.", file);
    }
}

Sheet FileSet::stack(const std::vector<FileTable>& files, Naming naming, const Progress& progress) {
    if (naming != Naming::none) {
        name_pools(files, naming);
    }
    Sheet sheet{.named = files[0].pool->named, .sparse = files[0].pool->sparse};
    for (const FileTable& file : files) {
        sheet.files.push_back({file.path, sheet.rows(), details_[file.index].cut});
        const auto lines = file.pool->lines.begin() + file.first_row;
        sheet.lines.insert(sheet.lines.end(), lines, lines + file.rows);
        sheet.warnings.add(details_[file.index].warnings);
        --unstacked_[pool_of(file)];
    }
    move_cells(files, sheet, progress);
    for (const auto& [column, pattern] : recipe_.alongside) {
        if (naming != Naming::none) {
            add_alongside(sheet, column, pattern);
        }
    }
    if (naming != Naming::none) {
        edge_impulse_.add_to(sheet);
    }
    settle_dates(sheet, recipe_.format);
    return sheet;
}

void FileSet::refuse_empty(const std::string& path) const {
    if (!without_table_.empty()) {
        throw InputError("{} holds no rows of readings. Tacet reads delimited text such as CSV, name:value "
                         "lines, JSON Lines, workbooks and the exports of several tools.",
                         without_table_[0]);
    }
    if (!recipe_.files.empty()) {
        throw InputError("{} has no file that matches {}.", path, join(recipe_.files, " or "));
    }
    throw InputError("{} has no data files, such as .csv or .txt.", path)
        .fixed_by("files", "Name others with --files.");
}

void FileSet::take(const PackedFile& file, const ReadBlock& read) {
    if (!file.alone && EdgeImpulseLabels::is_named_so(file.path) && !is_stated(file.path)) {
        edge_impulse_.read(file.path, read_document(file.path, read));
        return;
    }
    if (file.alone || !matches_any(side_patterns_, file.path)) {
        take_table(file, read, !file.alone && matches_any(interval_patterns_, file.path));
        return;
    }
    std::vector<std::string>& lines = side_files_[file.path] = {};
    LineReader reader(file.path, recipe_.format.encoding, [&](std::string_view line, int number) {
        check_size(number, 1);
        if (!trimmed(line).empty()) {
            lines.emplace_back(trimmed(line));
        }
    });
    for (std::string_view block; !(block = read()).empty();) {
        reader.feed(block);
    }
    reader.finish();
}

bool FileSet::is_stated(const std::string& path) const {
    return matches_any(side_patterns_, path) || matches_any(interval_patterns_, path) ||
           matches_any(data_patterns_, path);
}

Sheet read_file_sheet(const PackedFile& file, const ReadBlock& read, TextFormat format,
                      std::int64_t earlier_rows) {
    std::string_view first = read();
    if (const DocumentFormat* document = find_document_format(first)) {
        Sheet sheet{.files = {{file.path}}};
        RowWriter rows(sheet, {}, false);
        document->read(
            read_document(file.path, [&] { return first.empty() ? read() : std::exchange(first, {}); }),
            rows);
        rows.finish();
        check_size(earlier_rows + sheet.rows(), std::ssize(sheet.columns));
        return sheet;
    }
    refuse_by_signature(file.path, first);
    if (file.worksheet) {
        format = {.separator = "tab", .header = format.header, .dates = format.dates};
    }
    TextReader reader(file.path, format);
    for (std::string_view block = first; !block.empty(); block = read()) {
        reader.feed(block);
        check_size(earlier_rows + reader.sheet.rows(), std::ssize(reader.sheet.columns));
    }
    reader.finish();
    return std::move(reader.sheet);
}

void FileSet::take_table(const PackedFile& file, const ReadBlock& read, bool intervals) {
    // What a recipe says of the readings' layout need not hold for a file of intervals.
    const TextFormat& format = recipe_.format;
    Sheet sheet = read_file_sheet(
        file, read, intervals ? TextFormat{.encoding = format.encoding, .decimal = format.decimal} : format,
        rows_);
    if (sheet.rows() == 0) {
        without_table_.push_back(file.path);
        return;
    }
    rows_ += sheet.rows();
    FileTable& table = files_.emplace_back(FileTable{
        file.path, nullptr, 0, sheet.rows(), intervals,
        sheet.lists_intervals || std::ranges::any_of(path_words(file.path), names_labels), details_.size()});
    Details& details = details_.emplace_back(Details{0, sheet.files[0].cut, file.depth, 0, sheet.warnings});
    for (const Column& column : sheet.columns) {
        const std::string_view bytes(reinterpret_cast<const char*>(column.cells.data()),
                                     column.cells.size() * sizeof(double));
        details.checksum = details.checksum * 31 + (file.alone ? 0 : std::hash<std::string_view>()(bytes));
    }
    std::vector<std::string> header = names_of(sheet);
    std::ranges::transform(sheet.columns, std::back_inserter(header), &Column::unit);
    const auto [found, added] =
        pool_numbers_.emplace(std::pair(intervals || table.named_like_labels, header), pools_.size());
    details.pool = found->second;
    if (added) {
        pools_.push_back(std::move(sheet));
    } else {
        Sheet& pool = pools_[details.pool];
        table.first_row = pool.rows();
        for (std::size_t column = 0; column < pool.columns.size(); ++column) {
            pool.columns[column].append(sheet.columns[column], 0, table.rows);
        }
        pool.files.push_back({file.path, table.first_row});
        pool.lines.insert(pool.lines.end(), sheet.lines.begin(), sheet.lines.end());
    }
    table.pool = &pools_[details.pool];
}

// A file of intervals may also lie beside the data, or be named by its own path.
void FileSet::read_outer_intervals(const std::string& path) {
    for (const std::string& name : recipe_.layout.intervals) {
        const QFileInfo beside(QFileInfo(QString::fromStdString(path)).dir(), QString::fromStdString(name));
        if (const QFileInfo file = beside.isFile() ? beside : QFileInfo(QString::fromStdString(name));
            file.isFile()) {
            unpack(
                file.filePath().toStdString(),
                {[](const std::string&) { return true; },
                 [this](const PackedFile& packed, const ReadBlock& read) { take_table(packed, read, true); }},
                {});
        }
    }
}

// An archive that lies beside what was unpacked from it is read once.
void FileSet::order_files() {
    std::map<std::pair<std::string, std::size_t>, int> shallowest;
    const auto key = [&](const FileTable& file) {
        return std::pair(std::string(name_of(file.path)), details_[file.index].checksum);
    };
    for (const FileTable& file : files_) {
        int& depth = shallowest.emplace(key(file), details_[file.index].depth).first->second;
        depth = std::min(depth, details_[file.index].depth);
    }
    std::erase_if(files_,
                  [&](const FileTable& file) { return details_[file.index].depth > shallowest[key(file)]; });
    // Beside its sensors, an Empatica E4 lists heartbeats and presses of its button, which are no readings.
    std::set<std::string> empatica_folders;
    for (const FileTable& file : files_) {
        if (name_of(file.path) == "ACC.csv" && file.pool->columns[0].name == line_time_column) {
            empatica_folders.emplace(folder_of(file.path));
        }
    }
    std::erase_if(files_, [&](const FileTable& file) {
        const std::string_view name = name_of(file.path);
        return (name == "IBI.csv" || name == "tags.csv" || name == "info.txt") && !is_stated(file.path) &&
               empatica_folders.contains(std::string(folder_of(file.path)));
    });
    std::ranges::stable_sort(files_, natural_less, &FileTable::path);
    unstacked_.resize(pools_.size());
    for (const FileTable& file : files_) {
        ++unstacked_[pool_of(file)];
    }
}

std::vector<std::string> FileSet::listed_names() const {
    if (recipe_.column_names.empty()) {
        return recipe_.names;
    }
    const Matcher pattern = path_matcher(recipe_.column_names);
    const auto file =
        std::ranges::find_if(side_files_, [&](const auto& side) { return pattern(side.first); });
    if (file == side_files_.end()) {
        if (known_ != nullptr) {
            return {};
        }
        throw InputError("The file of column names, {}, is missing.", recipe_.column_names);
    }
    std::vector<std::string> names;
    for (const std::string& line : file->second) {
        const std::string number = fmt::format("{} ", names.size() + 1);
        names.emplace_back(
            trimmed(std::string_view(line).substr(line.starts_with(number) ? number.size() : 0)));
    }
    return names;
}

void FileSet::name_pools(const std::vector<FileTable>& files, Naming naming) {
    const std::vector<std::string> listed = listed_names();
    std::set<const Sheet*> in_use;
    for (const FileTable& file : files) {
        in_use.insert(file.pool);
    }
    for (const FileTable& file : files) {
        Sheet& pool = pools_[pool_of(file)];
        if (pool.named) {
            continue;
        }
        if (!listed.empty() && listed.size() != pool.columns.size()) {
            throw InputError("{} names {} columns, but {} has {}.",
                             recipe_.names.empty() ? recipe_.column_names : "The recipe", listed.size(),
                             file.path, pool.columns.size());
        }
        const auto twin = std::ranges::find_if(pools_, [&](const Sheet& other) {
            return other.named && other.columns.size() == pool.columns.size() && in_use.contains(&other);
        });
        if (!listed.empty() || twin != pools_.end()) {
            pool.name_columns(listed.empty() ? names_of(*twin) : listed);
            pool.named = true;
        } else if (known_ != nullptr && naming == Naming::as_training_data) {
            adopt_names(pool, *known_, recipe_);
        }
    }
}

// Gives each pool in use its column for each of the sheet's, or -1.
std::map<std::size_t, std::vector<int>> FileSet::match_columns(const std::vector<FileTable>& files,
                                                               Sheet& sheet) const {
    std::map<std::size_t, std::vector<int>> sources;
    std::map<std::string, std::size_t> places;
    std::map<std::string, std::size_t> folded_places;
    const Sheet& first = *files[0].pool;
    for (const FileTable& file : files) {
        if (sources.contains(pool_of(file))) {
            continue;
        }
        const Sheet& pool = *file.pool;
        std::vector<int>& source = sources[pool_of(file)] = std::vector(sheet.columns.size(), -1);
        std::size_t shared = 0;
        for (int index = 0; index < std::ssize(pool.columns); ++index) {
            const std::string& name = pool.columns[index].name;
            std::size_t place = places.contains(name)
                                    ? places[name]
                                    : folded_places.emplace(folded(name), source.size()).first->second;
            if (place == source.size() || source[place] >= 0) {
                places[name] = place = source.size();
                source.push_back(-1);
                sheet.columns.emplace_back(name);
            }
            source[place] = index;
            if (const std::string& unit = pool.columns[index].unit; sheet.columns[place].unit.empty()) {
                sheet.columns[place].unit = unit;
            } else if (!unit.empty() && unit != sheet.columns[place].unit && !pool.lists_intervals) {
                sheet.warnings.add(
                    "{} has \"{}\" in {}, but earlier files have it in {}. The numbers are not converted.",
                    file.path, name, excerpt(unit), excerpt(sheet.columns[place].unit));
            }
            shared += place < first.columns.size() ? 1 : 0;
        }
        const std::size_t widest = std::max(pool.columns.size(), first.columns.size());
        if (shared < widest && !(pool.sparse && first.sparse)) {
            if (!pool.named || !first.named || 2 * shared <= widest) {
                throw InputError("{} ({} columns) and {} ({} columns) do not hold the same table.",
                                 files[0].path, first.columns.size(), file.path, pool.columns.size())
                    .fixed_by("files", "Choose the files to read with --files. Files of different devices "
                                       "need --device-from, and a file of labels --intervals.");
            }
            sheet.warnings.add("{} and {} differ in their columns. What a file lacks counts as missing.",
                               files[0].path, file.path);
        }
        check_size(sheet.rows(), std::ssize(sheet.columns));
    }
    return sources;
}

// Goes column by column, and frees each that no other file needs, so that the cells are never held twice.
void FileSet::move_cells(const std::vector<FileTable>& files, Sheet& sheet, const Progress& progress) {
    const auto sources = match_columns(files, sheet);
    const auto in_order = [](const FileTable& one, const FileTable& other) {
        return one.first_row < other.first_row;
    };
    if (sources.size() == 1 && files[0].pool->rows() == sheet.rows() &&
        std::ranges::is_sorted(files, in_order)) {
        sheet.columns = std::move(pools_[pool_of(files[0])].columns);
        return;
    }
    for (std::size_t index = 0; index < sheet.columns.size(); ++index) {
        progress.report(static_cast<double>(index) / static_cast<double>(sheet.columns.size()),
                        "Joining files");
        Column& column = sheet.columns[index];
        column.cells.reserve(sheet.lines.size());
        const auto source_of = [&](std::size_t pool) {
            const std::vector<int>& source = sources.at(pool);
            return index < source.size() && source[index] >= 0 ? &pools_[pool].columns[source[index]]
                                                               : nullptr;
        };
        for (const FileTable& file : files) {
            if (const Column* source = source_of(pool_of(file))) {
                column.append(*source, file.first_row, file.rows);
            } else {
                column.cells.resize(column.cells.size() + file.rows, sheet.sparse ? 0 : Column::empty);
            }
        }
        for (const auto& entry : sources) {
            if (Column* source = source_of(entry.first); source != nullptr && unstacked_[entry.first] == 0) {
                *source = Column();
            }
        }
    }
}

// "y_*.txt" belongs to the data file in its folder whose name has what the star stands for.
void FileSet::add_alongside(Sheet& sheet, const std::string& name, const std::string& pattern) const {
    const Matcher matcher = path_matcher(pattern);
    const std::string_view shape = name_of(pattern);
    const std::size_t prefix = std::min(shape.find('*'), shape.size());
    const std::size_t suffix = prefix < shape.size() ? shape.size() - shape.rfind('*') - 1 : 0;
    Column column(name);
    for (int file = 0; file < std::ssize(sheet.files); ++file) {
        const std::string& path = sheet.files[file].path;
        const decltype(side_files_)::value_type* best = nullptr;
        for (auto side = side_files_.lower_bound(std::string(folder_of(path)));
             side != side_files_.end() && side->first.starts_with(folder_of(path)); ++side) {
            const std::string_view side_name = name_of(side->first);
            if (folder_of(side->first) == folder_of(path) && side_name.size() >= prefix + suffix &&
                name_of(path).find(side_name.substr(prefix, side_name.size() - prefix - suffix)) !=
                    std::string::npos &&
                matcher(side->first) && (best == nullptr || side->first.size() > best->first.size())) {
                best = &*side;
            }
        }
        if (best == nullptr && known_ != nullptr) {
            return;
        }
        if (best == nullptr) {
            throw InputError("{} has no file {} beside it, which should hold \"{}\".", path, pattern, name);
        }
        const std::size_t rows = sheet.end_of_file(file) - sheet.files[file].first_row;
        const std::span lines(best->second);
        if (lines.size() != rows && !(lines.size() == rows + 1 && folded(lines[0]) == folded(name))) {
            throw InputError("{} has {} lines, but {} has {} rows.", best->first, lines.size(), path, rows);
        }
        for (const std::string& line : lines.last(rows)) {
            column.append_text(line, 0);
        }
    }
    sheet.columns.push_back(std::move(column));
    sheet.name_columns(names_of(sheet));
}

} // namespace tacet
