// A folder of recorded takes, and the recipe that reads them:
//
//     PERSON/CLASS_001.csv, or with several boards PERSON/CLASS_001/BOARD.csv
//     tacet-recipe.json
#pragma once

#include "support/json.h"
#include "support/progress.h"

#include <QJsonObject>

#include <cstdint>
#include <future>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tacet::stream {

// Takes have these columns besides the board's own.
inline constexpr const char* arrival_column = "host_time_ms";
inline constexpr const char* person_column = "subject";
inline constexpr const char* class_column = "label";

// How one board's files are laid out.
struct TakeColumns {
    std::string board;
    std::vector<std::string> columns;  // These are all that the board sends.
    std::vector<std::string> channels; // These of them are readings.
    bool named = false;
    std::string clock; // The board's own clock, if it has one with a known tick.
    double tick_seconds = 0;
    std::optional<double> row_seconds;

    void members(auto&& visit) {
        visit("board", board);
        visit("columns", columns);
        visit("channels", channels);
        visit("named", named);
        visit("clock", clock);
        visit("tick_seconds", tick_seconds);
        visit("row_seconds", row_seconds);
    }
};

struct Take {
    std::string path; // This is its file, or that of its first board.
    std::string label;
    std::string person;
    std::int64_t rows = 0;
    std::optional<double> repeat_rows; // Its movement repeats after this many rows.
};

struct ClassTotal {
    int takes = 0;
    int people = 0;
    std::int64_t rows = 0;
};

struct WindowAdvice {
    int rows = 1;
    std::string reason; // This is a whole sentence.
};

class TakeFolder {
public:
    // Reads what the folder holds, if it exists. Throws InputError.
    explicit TakeFolder(std::string path, const Progress& progress = {});

    const std::string& path() const { return path_; }
    const std::vector<Take>& takes() const { return takes_; }
    const std::vector<TakeColumns>& boards() const { return boards_; }
    std::optional<double> seconds(std::int64_t rows) const; // These rows are the first board's.

    // What a board called its columns in the takes so far, for one that no longer says. It may be empty.
    std::vector<std::string> column_names(std::size_t board) const;

    std::map<std::string, ClassTotal> totals() const;
    WindowAdvice window() const;
    std::string advice() const; // What to record next, in whole sentences. It may be empty.

    // Throws InputError unless these boards, as far as they are known, fit the takes so far.
    void check_boards(const std::vector<TakeColumns>& boards) const;

    // Makes empty files for the next take, one for each board. Throws InputError or JobError.
    std::vector<std::string> create_files(const std::string& label, const std::string& person,
                                          const std::vector<std::string>& boards) const;

    // These three renew the recipe in the background, and keep the keys that the user has changed in it.
    void describe(const std::vector<TakeColumns>& boards);
    void add(const std::string& file, std::int64_t rows);
    void discard(const std::string& file); // The take's files stay, with ".discarded" added to their names.

    // Waits until the recipe is written, and returns it. Throws JobError.
    QJsonObject saved_recipe();

private:
    QJsonObject suggested_recipe() const;
    void save_recipe();

    std::string path_;
    std::vector<Take> takes_;
    std::vector<TakeColumns> boards_;
    QJsonObject recipe_;
    std::future<void> saving_;
};

// Throws InputError unless this can name a class or a person. `what` says which.
void check_take_name(const std::string& name, const char* what);

} // namespace tacet::stream
