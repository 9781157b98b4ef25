// The cells of all files as one grid, before any column has a role.
#pragma once

#include "support/progress.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tacet {

// Keeps the first few warnings of each kind, and counts the rest.
class Warnings {
public:
    template <class... Args>
    void add(fmt::format_string<Args...> message, Args&&... args) {
        const fmt::string_view kind = message;
        if (admit({kind.data(), kind.size()})) {
            shown_.push_back({{kind.data(), kind.size()}, fmt::format(message, std::forward<Args>(args)...)});
        }
    }

    void add(const Warnings& others);
    std::vector<std::string> list() const;

private:
    bool admit(std::string_view kind);

    std::vector<std::pair<std::string_view, std::string>> shown_; // A kind is its format string.
    std::map<std::string_view, int> counts_;
};

// What a file itself says of a column, as ARFF and Orange's files do.
enum class Declared { nothing, category, label, no_reading };

// A cell is a number, or a NaN that carries 0 if the cell is empty and otherwise the number of its text.
class Column {
public:
    static constexpr double empty = std::numeric_limits<double>::quiet_NaN();

    std::string name;
    std::string unit; // This is what the file states, such as "m/s2", or empty.
    std::vector<double> cells;
    bool has_dates = false;        // The cells of dates hold seconds.
    bool has_short_clocks = false; // Some are like "10:30", and were read as hours and minutes.
    Declared declared = Declared::nothing;

    explicit Column(std::string column_name = {}) : name(std::move(column_name)) {}

    static int text_number(double cell) {
        return static_cast<int>(std::bit_cast<std::uint64_t>(cell) & 0xFFFFFFU);
    }
    static bool is_empty(double cell) { return std::isnan(cell) && text_number(cell) == 0; }

    // Past limits::texts, every new text becomes an ellipsis.
    double text_cell(std::string_view text);
    bool overflowed() const { return overflowed_; }
    const std::vector<std::string>& texts() const { return texts_; } // text_number() indexes these.

    // Numbers come in their shortest form, so "+1" and "1.0" are one class.
    std::string text(double cell) const;
    std::string display(double cell) const; // This is for messages and previews.

    // Adds a number, a date or text. `grouping` is as for parse_reading().
    void append_text(std::string_view text, char grouping);
    void append(const Column& from, std::size_t first, std::size_t count);

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    std::vector<std::string> texts_{""};
    std::unordered_map<std::string, int, Hash, std::equal_to<>> numbers_;
    bool overflowed_ = false;
};

// A clock went back although time went on: a counter wrapped, or daylight saving ended. Both are in ticks.
struct ClockJump {
    double time = 0; // From this time on, `size` more is added to the stamps.
    double size = 0;
};

struct SheetFile {
    std::string path; // This is relative to the folder or archive.
    int first_row = 0;
    bool cut = false;             // Its last row has no line end, and may be unfinished.
    std::vector<ClockJump> jumps; // Joining has already taken these out of its clock.
};

struct Layout;

struct Sheet {
    std::vector<Column> columns; // Their names are distinct.
    std::vector<int> lines;      // Each row's line in its file counts from 1.
    std::vector<SheetFile> files;
    bool named = false;           // The file names its columns.
    bool sparse = false;          // A column that a file lacks is 0, as in libsvm.
    bool lists_intervals = false; // It is in the format of an annotation tool.
    Warnings warnings;
    std::shared_ptr<const Layout> layout; // This says how its files were put together. It may be null.

    int rows() const { return static_cast<int>(lines.size()); }
    int file_of(int row) const;
    int end_of_file(int file) const;
    std::string where(int row) const; // An example is "walk.csv, line 12".

    // Fills in empty names, and numbers repeated ones.
    void name_columns(const std::vector<std::string>& names);
};

// Throws InputError if a sheet of this size is past the limits.
void check_size(std::int64_t rows, std::int64_t columns);

// "file2" comes before "file10", and -2 before -1.
bool natural_less(const std::string& left, const std::string& right);

// Returns the text in a form that compares equal whatever its case.
std::string folded(std::string_view text);

// Returns at most a few dozen characters of a user's text, for a message.
std::string excerpt(std::string_view text);

} // namespace tacet
