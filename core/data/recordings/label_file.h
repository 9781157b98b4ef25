// Labels that were drawn on the timeline. They lie in a file of intervals beside the data, and hold over any
// labels that the data has.
#pragma once

#include "data/read/sheet.h"
#include "data/recipe.h"

#include <string>
#include <vector>

namespace tacet {

// Lines, unlike rows and times, keep their meaning under any recipe.
struct LabelInterval {
    std::string file;
    int first_line = 0; // Both count from 1, and are included.
    int last_line = 0;
    std::string label; // If it is empty, the lines have no label.

    bool operator==(const LabelInterval&) const = default;
};

// The label file of a file, an archive or a folder. It need not exist.
std::string label_file_path(const std::string& data_path);

// Gives nothing if there is no such file. Throws InputError if it is damaged.
std::vector<LabelInterval> read_label_file(const std::string& path);

// Later intervals hold over earlier ones. With no intervals, the file is removed. Throws JobError.
void write_label_file(const std::string& path, const std::vector<LabelInterval>& intervals);

// Lays the data's label files, if it has any, over the sheet's labels. For new data, `known` describes the
// training data.
void apply_label_file(Sheet& sheet, const std::string& data_path, const Recipe& recipe,
                      const SourceColumns* known);

} // namespace tacet
