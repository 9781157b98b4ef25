// Reads the files that a recipe asks for, and stacks any choice of them into one Sheet.
#pragma once

#include "data/read/documents/edge_impulse.h"
#include "data/read/sheet.h"
#include "data/read/unpack.h"
#include "data/recipe.h"

#include <deque>

namespace tacet {

// One file's rows. Files with the same columns share a pool, which spares memory when there are thousands.
struct FileTable {
    std::string path;
    const Sheet* pool = nullptr;
    int first_row = 0;
    int rows = 0;
    bool stated_intervals = false;  // The recipe says that it holds intervals of labels.
    bool named_like_labels = false; // Its path has a word such as "labels", or an annotation tool wrote it.
    std::size_t index = 0;          // This is its place among the files as they were read.
};

// Reads one file in whatever format it has. `earlier_rows` count towards the limits.
Sheet read_file_sheet(const PackedFile& file, const ReadBlock& read, TextFormat format,
                      std::int64_t earlier_rows);

class FileSet {
public:
    // For new data, `known` describes the training data, and the recipe's side files may be absent. The
    // recipe and `known` must outlive the set.
    FileSet(const std::string& path, const Recipe& recipe, const SourceColumns* known,
            const Progress& progress);

    // These are in the natural order of their paths, and there is at least one.
    const std::vector<FileTable>& files() const { return files_; }

    // These are about files that were left out.
    const Warnings& warnings() const { return warnings_; }

    // Says where files with no header get the names of their columns from. Each choice includes those before.
    enum class Naming { none, by_recipe, as_training_data };

    // Puts the files one after the other, and matches their columns by name. Their cells are moved rather
    // than copied, so each file can be stacked only once.
    Sheet stack(const std::vector<FileTable>& files, Naming naming, const Progress& progress);

private:
    using Matcher = std::function<bool(const std::string&)>;

    // What is known of a file besides its FileTable.
    struct Details {
        std::size_t pool = 0;
        bool cut = false;
        int depth = 0;
        std::size_t checksum = 0;
        Warnings warnings;
    };

    bool is_stated(const std::string& path) const;
    void take(const PackedFile& file, const ReadBlock& read);
    void take_table(const PackedFile& file, const ReadBlock& read, bool intervals);
    void read_outer_intervals(const std::string& path);
    [[noreturn]] void refuse_empty(const std::string& path) const;
    void order_files();

    std::size_t pool_of(const FileTable& file) const { return details_[file.index].pool; }
    std::vector<std::string> listed_names() const;
    void name_pools(const std::vector<FileTable>& files, Naming naming);
    std::map<std::size_t, std::vector<int>> match_columns(const std::vector<FileTable>& files,
                                                          Sheet& sheet) const;
    void move_cells(const std::vector<FileTable>& files, Sheet& sheet, const Progress& progress);
    void add_alongside(Sheet& sheet, const std::string& name, const std::string& pattern) const;

    const Recipe& recipe_;
    const SourceColumns* known_;
    std::vector<Matcher> data_patterns_;
    std::vector<Matcher> side_patterns_;
    std::vector<Matcher> interval_patterns_;

    std::deque<Sheet> pools_;
    std::map<std::pair<bool, std::vector<std::string>>, std::size_t> pool_numbers_;
    std::vector<int> unstacked_; // For each pool, this counts the files that still need it.
    std::vector<FileTable> files_;
    std::vector<Details> details_;
    std::int64_t rows_ = 0;
    std::map<std::string, std::vector<std::string>> side_files_;
    std::vector<std::string> without_table_;
    EdgeImpulseLabels edge_impulse_;
    Warnings warnings_;
};

} // namespace tacet
