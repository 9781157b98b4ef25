#include "data/read/sheet.h"

#include "data/limits.h"
#include "data/read/cells.h"
#include "support/text.h"

#include <QDateTime>
#include <QTimeZone>

#include <algorithm>
#include <set>

namespace tacet {
namespace {

constexpr int warnings_of_a_kind = 5;

QString unicode(std::string_view text) {
    return QString::fromUtf8(text.data(), std::ssize(text));
}

// Pads every run of digits, so that plain comparison orders them as numbers.
std::string natural_key(const std::string& text) {
    constexpr std::size_t width = 20;
    std::string key;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t digits = std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
        key.append(digits > 0 && digits < width ? width - digits : 0, '0');
        key.append(text, at, std::max<std::size_t>(digits, 1));
        at += std::max<std::size_t>(digits, 1);
    }
    return key;
}

} // namespace

bool Warnings::admit(std::string_view kind) {
    return ++counts_[kind] <= warnings_of_a_kind;
}

void Warnings::add(const Warnings& others) {
    for (const auto& warning : others.shown_) {
        if (admit(warning.first)) {
            shown_.push_back(warning);
        }
    }
    for (const auto& [kind, count] : others.counts_) {
        counts_[kind] += std::max(0, count - warnings_of_a_kind);
    }
}

std::vector<std::string> Warnings::list() const {
    std::vector<std::string> list;
    std::map<std::string_view, int> seen;
    for (const auto& [kind, text] : shown_) {
        const int more = ++seen[kind] == warnings_of_a_kind ? counts_.at(kind) - warnings_of_a_kind : 0;
        list.push_back(more > 0 ? fmt::format("{} ({} more like this.)", text, more) : text);
    }
    return list;
}

double Column::text_cell(std::string_view text) {
    if (text.empty()) {
        return empty;
    }
    auto found = numbers_.find(text);
    if (found == numbers_.end()) {
        if (texts_.size() > limits::texts) {
            overflowed_ = true;
            text = "\xE2\x80\xA6";
        }
        bool added = false;
        std::tie(found, added) = numbers_.emplace(text, static_cast<int>(texts_.size()));
        if (added) {
            texts_.emplace_back(text);
        }
    }
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(empty) |
                                 static_cast<std::uint64_t>(found->second));
}

std::string Column::text(double cell) const {
    return std::isnan(cell) ? texts_[text_number(cell)]
           : has_dates      ? display(cell)
                            : fmt::format("{}", cell + 0.0);
}

std::string Column::display(double cell) const {
    if (!has_dates || !(std::abs(cell) < 1e12)) {
        return std::isnan(cell) ? text(cell) : fmt::format("{}", cell);
    }
    const QDateTime time = QDateTime::fromMSecsSinceEpoch(std::llround(cell * 1000), QTimeZone::utc());
    const QString clock = time.time().msec() == 0 ? "HH:mm:ss" : "HH:mm:ss.zzz";
    return time.toString(cell >= 0 && cell < 86400 ? clock : "yyyy-MM-dd " + clock).toStdString();
}

void Column::append_text(std::string_view text, char grouping) {
    if (const std::optional<double> number = parse_reading(text, grouping)) {
        cells.push_back(*number);
    } else if (texts_.size() > 1 && numbers_.contains(text)) { // NOLINT(bugprone-branch-clone)
        cells.push_back(text_cell(text));                      // A known text spares the search for a date.
    } else if (const std::optional<double> time = parse_time(text)) {
        cells.push_back(*time);
        has_dates = true;
        has_short_clocks = has_short_clocks || (text.size() <= 5 && std::ranges::count(text, ':') == 1 &&
                                                std::fmod(*time, 60) == 0 && is_digit(text[text.size() - 2]));
    } else if (const std::string_view bare = trimmed(text); bare.size() < text.size()) {
        append_text(bare, grouping);
    } else {
        cells.push_back(text_cell(text));
    }
}

void Column::append(const Column& from, std::size_t first, std::size_t count) {
    const auto begin = from.cells.begin() + static_cast<std::ptrdiff_t>(first);
    cells.insert(cells.end(), begin, begin + static_cast<std::ptrdiff_t>(count));
    has_dates = has_dates || from.has_dates;
    has_short_clocks = has_short_clocks || from.has_short_clocks;
    declared = std::max(declared, from.declared);
    unit = unit.empty() ? from.unit : unit;
    overflowed_ = overflowed_ || from.overflowed_;
    for (std::size_t row = cells.size() - count; from.texts_.size() > 1 && row < cells.size(); ++row) {
        if (std::isnan(cells[row])) {
            cells[row] = text_cell(from.texts_[text_number(cells[row])]);
        }
    }
}

int Sheet::file_of(int row) const {
    return static_cast<int>(std::ranges::upper_bound(files, row, {}, &SheetFile::first_row) - files.begin()) -
           1;
}

int Sheet::end_of_file(int file) const {
    return file + 1 < std::ssize(files) ? files[file + 1].first_row : rows();
}

std::string Sheet::where(int row) const {
    return fmt::format("{}, line {}", files[file_of(row)].path, lines[row]);
}

void Sheet::name_columns(const std::vector<std::string>& names) {
    columns.resize(std::max(columns.size(), names.size()));
    std::set<std::string> taken(names.begin(), names.end());
    std::map<std::string, int> uses;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const bool given = index < names.size() && !names[index].empty();
        const std::string base = given ? names[index] : fmt::format("column{}", index + 1);
        std::string name = base;
        int& use = ++uses[base];
        if (!given || use > 1) {
            while (!taken.insert(name).second) {
                name = fmt::format("{}_{}", base, use++);
            }
        }
        columns[index].name = name;
    }
}

void check_size(std::int64_t rows, std::int64_t columns) {
    if (columns > limits::columns) {
        throw InputError("The data has more than {} columns, which is the limit.", limits::columns);
    }
    if (rows > limits::rows) {
        throw InputError("The data has more than {} rows, which is the limit.", limits::rows);
    }
    if (rows * columns > limits::cells) {
        throw InputError("The data has more than {} cells (rows x columns), which is the limit.",
                         limits::cells);
    }
}

bool natural_less(const std::string& left, const std::string& right) {
    const auto key = [](const std::string& text) {
        return std::pair(parse_number(text).value_or(std::numeric_limits<double>::infinity()),
                         natural_key(text));
    };
    const auto order = key(left) <=> key(right);
    return order != 0 ? order < 0 : left < right;
}

std::string folded(std::string_view text) {
    return unicode(text).normalized(QString::NormalizationForm_KC).toCaseFolded().simplified().toStdString();
}

std::string excerpt(std::string_view text) {
    constexpr int longest = 40;
    const QString start = unicode(text.substr(0, 4 * longest + 4)).simplified();
    return (start.size() > longest ? start.left(longest) + "..." : start).toStdString();
}

} // namespace tacet
