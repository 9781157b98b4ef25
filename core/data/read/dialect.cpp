#include "data/read/dialect.h"

#include "data/infer/column_names.h"
#include "data/read/cells.h"
#include "data/read/field_splitter.h"
#include "data/read/header_rows.h"
#include "data/read/known_columns.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

namespace tacet {
namespace {

// A record is a line or, where quotes run on, several: a spreadsheet wraps the cells of its header so.
struct Record {
    std::string text;
    int number = 0;
    bool stamped = false;
    bool undecodable = false;
};
using Records = std::vector<Record>;

Records join_quoted_lines(const std::vector<Line>& lines) {
    const auto ends_inside_quotes = [](std::string_view line) {
        return line[0] != '#' && std::ranges::count(line, '"') % 2 == 1 &&
               std::ranges::any_of(std::string_view(",;\t"),
                                   [&](char mark) { return !FieldSplitter(mark).split(line); });
    };
    Records records;
    for (const Line& line : lines) {
        if (!records.empty() && line.number - records.back().number < 20 &&
            ends_inside_quotes(records.back().text)) {
            records.back().text.append("\n").append(line.text);
        } else {
            records.push_back(
                {std::string(line.text), line.number, !std::isnan(line.time), line.undecodable});
        }
    }
    return records;
}

// When several separators fit equally well, the earliest is taken.
constexpr std::array<std::pair<std::string_view, char>, 5> separators{
    {{"tab", '\t'}, {"semicolon", ';'}, {"bar", '|'}, {"comma", ','}, {"spaces", ' '}}};

bool is_value(std::string_view text) {
    return parse_reading(text, 0) || parse_time(text);
}

int filled_width(const Fields& fields) {
    return static_cast<int>(
        fields.rend() - std::find_if_not(fields.rbegin(), fields.rend(), std::mem_fn(&std::string::empty)));
}

// Orange's row of roles says "class" too, but it names no column.
bool names_label(const Fields& fields) {
    std::vector<Declared> unused;
    return std::ranges::any_of(fields,
                               [](const auto& field) { return name_kind(field) == NameKind::label; }) &&
           read_orange_rows(std::span(&fields, 1), unused) == 0;
}

// A grid holds the lines as one separator splits them, and the width at which most text reads as numbers.
struct Grid {
    char separator = ',';
    std::vector<Fields> rows; // A comment has no fields.
    int width = 0;
    std::pair<std::size_t, int> score; // This counts the characters of numbers, then the rows.

    bool fits(std::size_t row) const { return std::ssize(rows[row]) == width; }
};

Grid make_grid(const Records& lines, char separator) {
    Grid grid{separator};
    std::map<int, std::pair<std::size_t, int>> scores;
    for (const Record& line : lines) {
        const bool comment =
            line.text[0] == '#' && !means_missing(line.text.substr(0, line.text.find(separator)));
        const Fields& fields =
            grid.rows.emplace_back(comment ? Fields() : split_fields(line.text, separator));
        if (filled_width(fields) > 0) {
            auto& score = scores[static_cast<int>(fields.size())];
            ++score.second;
            for (const std::string& field : fields) {
                // Split at its spaces, "452, 420" would pass for two numbers with a decimal comma.
                score.first += is_value(field) && !field.ends_with(',') ? field.size() : 0;
            }
        }
    }
    for (const auto& [width, score] : scores) {
        // A lone column of "1,5" is two columns, and is only taken when nothing else fits.
        const auto weighed = width == 1 ? std::pair(score.first / 2, 0) : score;
        if (weighed > grid.score) {
            grid.width = width;
            grid.score = weighed;
        }
    }
    return grid;
}

// Tells header from data by what the lines hold in the columns that are mostly numbers.
class HeaderFinder {
public:
    explicit HeaderFinder(const Grid& grid) : grid_(grid), numeric_(grid.width) {
        std::vector<int> votes(grid.width);
        // The rows of a tall header would outvote the first row of a stream.
        constexpr std::size_t tallest_header = 5;
        std::size_t row = 0;
        while (row < std::min(tallest_header, grid.rows.size()) &&
               std::ranges::none_of(grid.rows[row], is_value)) {
            ++row;
        }
        for (; row < grid.rows.size(); ++row) {
            for (int column = 0; grid.fits(row) && column < grid.width; ++column) {
                const std::string& field = grid.rows[row][column];
                votes[column] += is_value(field) ? 3 : means_missing(field) ? 0 : -1;
            }
        }
        std::transform(votes.begin(), votes.end(), numeric_.begin(), [](int vote) { return vote > 0; });
    }

    bool numeric(int column) const { return numeric_[column]; }
    bool has_numbers() const { return std::ranges::count(numeric_, true) > 0; }

    // Counts the row's numbers, and its texts, in the numeric columns.
    std::pair<int, int> count(std::size_t row) const {
        std::pair<int, int> counts;
        for (int column = 0; column < std::min<std::ptrdiff_t>(grid_.width, std::ssize(grid_.rows[row]));
             ++column) {
            const std::string& field = grid_.rows[row][column];
            if (numeric_[column] && !means_missing(field)) {
                ++(is_value(field) ? counts.first : counts.second);
            }
        }
        return counts;
    }

    // Whether a column of text, such as the label, has this row's value further down too.
    bool shares_text(std::size_t row) const {
        for (std::size_t other = row + 1; grid_.fits(row) && other < grid_.rows.size(); ++other) {
            for (int column = 0; grid_.fits(other) && column < grid_.width; ++column) {
                const std::string& field = grid_.rows[row][column];
                if (!numeric_[column] && !means_missing(field) && field == grid_.rows[other][column] &&
                    count(other).first > 0) {
                    return true;
                }
            }
        }
        return false;
    }

    // Finds the first line with numbers in most numeric columns or, where readings are sparse, in any.
    int first_data() const {
        const auto columns = std::ranges::count(numeric_, true);
        for (const auto least : {columns / 2 + 1, std::min<std::ptrdiff_t>(columns, 1)}) {
            for (std::size_t row = below_settings(); row < grid_.rows.size(); ++row) {
                if (grid_.fits(row) && count(row).first >= least && filled_width(grid_.rows[row]) > 0) {
                    return static_cast<int>(row);
                }
            }
        }
        return -1;
    }

    // Whether a line that passes for data names the columns after all: "0,1,2,3", or "400,410,label".
    bool is_header_after_all(int row) const {
        const Fields& fields = grid_.rows[row];
        std::vector<double> numbers;
        int texts = 0;
        int own_texts = 0;
        bool role = false;
        for (int column = 0; column < grid_.width; ++column) {
            if (const std::optional<double> number = parse_number(fields[column])) {
                numbers.push_back(*number);
            } else if (!fields[column].empty() && !is_value(fields[column])) {
                const auto repeats = [&](const Fields& other) {
                    return std::ssize(other) == grid_.width && other[column] == fields[column];
                };
                const bool own = std::none_of(grid_.rows.begin() + row + 1, grid_.rows.end(), repeats);
                ++texts;
                own_texts += own ? 1 : 0;
                role = role || (own && name_kind(fields[column]) != NameKind::other);
            }
        }
        const bool counting =
            numbers.size() >= 3 && (numbers[0] == 0 || numbers[0] == 1) && own_texts == texts &&
            std::ranges::adjacent_find(numbers, [](double a, double b) { return b != a + 1; }) ==
                numbers.end();
        return role || counting || (!has_numbers() && own_texts == texts);
    }

    // Finds the line above `first` with the most different words, which titles, settings and units lack.
    // Of lines with as many, the first that names a label or a time wins, or else the first, since units come
    // below.
    int header_above(int first) const {
        const auto kind_of = [](const std::string& word) { return name_kind(word); };
        int best = -1;
        std::tuple<std::size_t, bool, bool> most;
        for (int row = 0; row < first; ++row) {
            std::set<std::string> words(grid_.rows[row].begin(), grid_.rows[row].end());
            std::erase_if(words, [](const std::string& word) { return word.empty() || is_value(word); });
            const auto size = std::ssize(grid_.rows[row]);
            const bool wide_enough =
                size >= grid_.width - 1 && filled_width(grid_.rows[row]) * 2 > data_width(first);
            // A capture that starts in mid-line has the end of a row here, with its label too far left.
            const bool end_of_row =
                size > 0 && size < grid_.width &&
                (count(row).first >= count(row).second || grid_.rows[row].back() == grid_.rows[first].back());
            // Split at its spaces, a greeting such as "Sensor test started!" would pass for names.
            const bool sentence =
                grid_.separator == ' ' && size > 0 &&
                (grid_.rows[row].back().ends_with('!') || grid_.rows[row].back().ends_with(".."));
            if (!wide_enough || sentence || end_of_row || filled_width(grid_.rows[row]) > grid_.width ||
                count(row).second == 0) {
                continue;
            }
            if (const std::tuple rank(words.size(), names_label(grid_.rows[row]),
                                      std::ranges::count(words, NameKind::time, kind_of) > 0);
                rank > most) {
                best = row;
                most = rank;
            }
        }
        return best;
    }

    // The width leaves out the columns that trailing separators make.
    int data_width(int first) const {
        int width = 0;
        for (std::size_t row = first; row < grid_.rows.size(); ++row) {
            width = std::max(width, grid_.fits(row) ? filled_width(grid_.rows[row]) : 0);
        }
        return width;
    }

private:
    // Settings such as "Gain,2,2,2" have numbers too, but each starts with a word, and the names come below
    // them.
    std::size_t below_settings() const {
        std::size_t below = 0;
        for (std::size_t row = 0; row + 1 < grid_.rows.size(); ++row) {
            const auto [numbers, texts] = count(row);
            if (numbers > 0 &&
                (!numeric_[0] || is_value(grid_.rows[row][0]) || means_missing(grid_.rows[row][0]))) {
                break;
            }
            below = numbers == 0 && texts > 1 && grid_.fits(row) ? row : below;
        }
        return below;
    }

    const Grid& grid_;
    std::vector<bool> numeric_;
};

// Reads the names in "# time x y" or "# Columns: time,x,y".
Fields names_in_comment(std::string_view comment, char own_separator, int width) {
    comment.remove_prefix(std::min(comment.find_first_not_of("# "), comment.size()));
    if (const std::size_t colon = comment.find(": "); colon < comment.find_first_of(",;\t|")) {
        const std::string key = folded(comment.substr(0, colon));
        if (key != "columns" && key != "fields" && key != "format") {
            return {};
        }
        comment.remove_prefix(colon + 2);
    }
    for (const char separator : {own_separator, ','}) {
        const Fields names = split_fields(comment, separator);
        if (filled_width(names) == width && std::ranges::none_of(names, is_value)) {
            return names;
        }
    }
    return {};
}

char find_grouping(const Grid& grid, const Records& lines, int first, const std::string& file) {
    std::set<char> marks;
    std::string ambiguous;
    for (std::size_t row = first; row < grid.rows.size(); ++row) {
        for (const std::string& field : grid.rows[row]) {
            if (!grid.fits(row) || field.find_first_of(".,") == std::string::npos ||
                !parse_reading(field, 0)) {
                continue;
            }
            const char mark = decimal_mark(field);
            marks.insert(mark);
            if (mark == 0 && ambiguous.empty() && field.find(',') != std::string::npos) {
                ambiguous = fmt::format("{}, line {}: \"{}\"", file, lines[row].number, field);
            }
        }
    }
    if (marks.contains('.') != marks.contains(',')) {
        return marks.contains('.') ? ',' : '.';
    }
    if (!ambiguous.empty() && !marks.contains('.')) {
        throw InputError("{} may have a decimal comma or grouped thousands.", ambiguous)
            .fixed_by("decimal", "Give --decimal comma or --decimal point.");
    }
    return 0;
}

// Mends the lines above the first row, so that the header among them lines up with the rows.
void align_header(Grid& grid, const Records& lines, int first) {
    for (int row = 0; row < first; ++row) {
        Fields& names = grid.rows[row];
        const auto starts_as_number = [](const std::string& name) {
            return Scanner{name}.at_one_of("-0123456789");
        };
        if (lines[row].undecodable &&
            2 * std::ranges::count_if(names, starts_as_number) > std::ssize(names)) {
            names.clear(); // This is a garbled row, not a header in another encoding.
        }
        if (std::ssize(names) != grid.width + 1) {
            continue;
        }
        if (lines[first].stamped && !lines[row].stamped && mentions_time(names[0])) {
            names.erase(names.begin()); // It names the monitor's time, which is no longer part of the rows.
        } else if (grid.separator == ' ' && folded(names[0]) == "date" && folded(names[1]) == "time") {
            names[0] += ' ' + names[1];
            names.erase(names.begin() + 1);
        }
    }
}

std::string header_mismatch(const std::string& file, const Record& header, int names, const Record& row,
                            int values) {
    return fmt::format("{}: line {} names {} columns, but line {} has {} values.", file, header.number, names,
                       row.number, values);
}

// A logger may write its last columns only when it has something for them. If the header is wider than most
// rows for that reason, this fills the rows of the grid up to it.
void allow_short_rows(Dialect& dialect, Grid& grid, const Records& lines, const Head& head,
                      const std::string& file) {
    const HeaderFinder finder(grid);
    int first = finder.first_data();
    while (first > 0 && finder.count(first - 1).first > finder.count(first - 1).second) {
        --first; // This row is shorter or longer than most.
    }
    const bool has_header = finder.header_above(first) >= 0;
    constexpr int most_header_rows = 3;
    for (int row = std::max(0, first - most_header_rows); row < first; ++row) {
        const Fields& names = grid.rows[row];
        const int width = filled_width(names);
        if (width <= grid.width || width > 2 * grid.width || std::ranges::any_of(names, is_value)) {
            continue;
        }
        const auto full_rows =
            std::count_if(grid.rows.begin() + row + 1, grid.rows.end(), [&](const Fields& fields) {
                return std::ssize(fields) == width && std::ranges::any_of(fields, is_value);
            });
        const bool optional =
            std::all_of(names.begin() + grid.width, names.begin() + width, [](const std::string& name) {
                return is_optional_name(name) || name_kind(name) == NameKind::label;
            });
        if (!optional && full_rows < (has_header ? 2 : 1)) {
            if (has_header || grid.separator == ' ' || head.more_to_come || row != first - 1) {
                continue;
            }
            dialect.unmatched_header = header_mismatch(file, lines[row], width, lines[first], grid.width);
        }
        for (Fields& fields : std::span(grid.rows).subspan(row + 1)) {
            if (std::ssize(fields) >= grid.width && std::ssize(fields) < width) {
                fields.resize(width);
            }
        }
        dialect.least_width = std::exchange(grid.width, width);
        return;
    }
}

// Where most rows are full, the others may still end early: before an optional name, or too often for damage.
int least_width(const Dialect& dialect, const Grid& grid, const HeaderFinder& finder, int start) {
    int least = dialect.least_width > 0 ? dialect.least_width : dialect.width;
    if (dialect.names.empty()) {
        return least;
    }
    while (2 * (least - 1) > dialect.width && is_optional_name(dialect.names[least - 1])) {
        --least;
    }
    std::map<int, int> short_rows;
    for (std::size_t row = start; row < grid.rows.size(); ++row) {
        const int width = static_cast<int>(grid.rows[row].size());
        const int count =
            2 * width > dialect.width && finder.count(row).second == 0 ? ++short_rows[width] : 0;
        if (count > 5 && 10 * count > std::ssize(grid.rows) - start) {
            least = std::min(least, width);
        }
    }
    return least;
}

// Whether a stream has sent enough to show its table: two lines of it, or one row of the expected columns.
bool shows_table(const Head& head, const Records& lines, const Grid& grid, const HeaderFinder& finder,
                 int width) {
    const std::size_t last = lines.size() - 1;
    const auto channels = std::ssize(head.stream.channels);
    if (!finder.has_numbers() || !grid.fits(last) || (width < channels && lines.size() < Head::patience)) {
        return false;
    }
    const UnnamedColumns columns{static_cast<std::size_t>(width), lines[last].stamped,
                                 !finder.numeric(std::max(width, 1) - 1)};
    return (last > 0 && std::ssize(grid.rows[last - 1]) >= width) ||
           (channels > 0 && finder.count(last).first >= channels &&
            !fitting_names(head.stream.columns, columns).empty());
}

// Sets the dialect's names, and returns the index of the first row of data.
int find_header(Dialect& dialect, const Grid& grid, const HeaderFinder& finder, const Records& lines,
                const TextFormat& format, const std::string& file) {
    const int first = finder.first_data();
    int start = first;
    int header = finder.header_above(first);
    if (header < 0 && format.header != "no" &&
        (format.header == "yes" || finder.is_header_after_all(first))) {
        header = first;
    }
    if (header < 0) {
        for (int row = first - 1; row >= 0 && dialect.names.empty() && format.header != "no"; --row) {
            if (lines[row].text[0] == '#') {
                dialect.names = names_in_comment(lines[row].text, grid.separator, dialect.width);
            } else if (const int names = filled_width(grid.rows[row]);
                       row == first - 1 && names > 2 && grid.separator != ' ' &&
                       std::ranges::none_of(grid.rows[row], is_value)) {
                throw InputError("{}", header_mismatch(file, lines[row], names, lines[first], dialect.width));
            }
        }
        // Rows with many empty cells may come before the first full one.
        while (start > 0 && grid.fits(start - 1) && finder.count(start - 1).first > 0) {
            --start;
        }
        dialect.table_line = lines[start].number;
        return start;
    }
    dialect.table_line = lines[header].number;
    dialect.header_line = lines[header].text;
    start = header + 1;
    dialect.declared.resize(grid.width);
    start +=
        read_orange_rows(std::span(grid.rows).subspan(start, std::max(0, first - start)), dialect.declared);
    const auto has_only_dashes = [&](int row) {
        return std::ranges::all_of(grid.rows[row], [](const std::string& field) {
            return field.find_first_not_of("-[]()") == std::string::npos;
        });
    };
    while (start < first && finder.count(start).first == 0 &&
           (finder.count(start).second > 0 || has_only_dashes(start)) && !finder.shares_text(start)) {
        dialect.units.resize(std::max(dialect.units.size(), grid.rows[start].size()));
        for (std::size_t column = 0;
             const std::string& field : grid.rows[start++]) { // This line holds units.
            dialect.units[column] = std::max(
                {std::string_view(dialect.units[column]), known_unit(field), unit_in_brackets(field)});
            ++column;
        }
    }
    if (format.header != "no") {
        dialect.names = grid.rows[header];
        for (int upper = std::max(0, header - 1); upper <= header && upper + 1 < start; ++upper) {
            if (Fields joined = join_header_levels(grid.rows[upper], grid.rows[upper + 1]); !joined.empty()) {
                dialect.names = std::move(joined);
                break;
            }
        }
        if (std::ssize(dialect.names) < dialect.width) {
            // R leaves out the name above its row names; a logger may leave out the one above its label.
            const bool label_last =
                !finder.numeric(dialect.width - 1) && name_kind(dialect.names.back()) != NameKind::label;
            dialect.names.insert(label_last ? dialect.names.end() : dialect.names.begin(), "");
        }
        dialect.width = std::max(dialect.width, filled_width(dialect.names));
        dialect.names.resize(dialect.width);
    }
    dialect.declared.resize(dialect.names.size());
    read_orange_prefixes(dialect.names, dialect.declared);
    for (std::string& name : dialect.names) {
        std::ranges::replace(name, '\n', ' ');
    }
    return start;
}

} // namespace

std::optional<Dialect> detect_dialect(const Head& head, const std::string& file) {
    const TextFormat& format = head.format;
    const Records lines = join_quoted_lines(head.lines);
    Grid grid;
    for (const auto& [name, separator] : separators) {
        const auto uses = [mark = separator](const Record& line) {
            return line.text.find(mark) != std::string::npos;
        };
        if (format.separator.empty() ? separator == ',' || std::ranges::any_of(lines, uses)
                                     : format.separator == name) {
            if (Grid trial = make_grid(lines, separator); trial.score > grid.score) {
                grid = std::move(trial);
            }
        }
    }
    check_size(0, grid.width);
    const int first = HeaderFinder(grid).first_data();
    if (first < 0) {
        return std::nullopt;
    }
    Dialect dialect{.separator = grid.separator};
    align_header(grid, lines, first);
    if (format.header != "no") {
        allow_short_rows(dialect, grid, lines, head, file);
    }
    const HeaderFinder finder(grid);
    if (finder.first_data() < 0) {
        return std::nullopt;
    }
    dialect.width = finder.data_width(finder.first_data());
    if ((grid.separator == ' ' && !finder.has_numbers()) ||
        (head.more_to_come && !shows_table(head, lines, grid, finder, dialect.width))) {
        return std::nullopt;
    }
    dialect.starts_with_text = !finder.numeric(0);
    const int start = find_header(dialect, grid, finder, lines, format, file);
    dialect.least_width = least_width(dialect, grid, finder, start);
    dialect.first_line = start > 0 ? lines[start - 1].number + 1 +
                                         static_cast<int>(std::ranges::count(lines[start - 1].text, '\n'))
                                   : 0;
    dialect.grouping = format.decimal.empty()      ? find_grouping(grid, lines, start, file)
                       : format.decimal == "comma" ? '.'
                                                   : ',';
    return dialect;
}

} // namespace tacet
