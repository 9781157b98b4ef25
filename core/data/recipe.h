// A recipe says how to read some files as a data set. docs/recipes.md describes the format.
#pragma once

#include "data/samples/dataset.h"
#include "support/setting.h"

#include <QJsonObject>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tacet {

inline constexpr int recipe_version = 3;

// How the text of a file is laid out. What is empty is worked out for each file.
struct TextFormat {
    std::string encoding;
    std::string separator; // It is "comma", "semicolon", "tab", "bar" or "spaces".
    std::string decimal;   // It is "point" or "comma".
    std::string header;    // It is "yes" or "no".
    std::string dates;     // It is "day-first" or "month-first".

    bool operator==(const TextFormat&) const = default;
};

struct DeviceColumns {
    std::string name;
    std::vector<std::string> columns; // Each is a name, a number from 1, a glob or a range.

    bool operator==(const DeviceColumns&) const = default;
};

// The device that a file is from, and the recording that it is part of.
struct FilePair {
    std::string device;
    std::string recording;

    bool operator==(const FilePair&) const = default;
};

// How files are put together into recordings. What is empty is guessed.
struct LayoutSettings {
    std::string device_from;               // This is a part of the path, columns of a long table or "@none".
    std::string recording_from;            // This is a part of the path or "@time".
    std::map<std::string, FilePair> pairs; // These correct the two above for single files, by path.
    std::string join;
    std::string time_unit;
    std::optional<double> rate; // It is in hertz.
    std::string downsample;     // How a lower rate takes rows: "pick", as when it is empty, or "average".
    std::string gaps;
    std::optional<double> longest_gap; // It is in seconds.

    std::vector<std::string> intervals; // These are patterns of files, or "@none".
    std::vector<std::string> interval_columns;
    std::string interval_unit;
    std::vector<std::string> interval_match; // Each is "COLUMN=SOURCE", or "@none".
    std::string interval_label;              // This is the class of intervals that have no label column.
    std::string background;                  // This is the class of the rows outside every interval.

    std::optional<int> row_values; // Each line holds a whole window, and this many of its values make a row.

    bool operator==(const LayoutSettings&) const = default;

    Settings fields();
};

struct Recipe {
    std::vector<std::string> files; // These are patterns of paths.
    TextFormat format;
    std::string column_names;                     // This file names the columns of files with no header.
    std::vector<std::string> names;               // The recipe may list those names itself instead.
    std::map<std::string, std::string> alongside; // This maps a column's name to the files that hold it.
    LayoutSettings layout;

    // Each is a column, something such as "@folder", "@none", or empty to have it guessed.
    std::string label;
    std::string group;
    std::string time;

    std::vector<DeviceColumns> devices;
    bool one_device = false;        // What would have been devices are the sensors of one, named "board".
    std::vector<std::string> axes;  // Each lists the three columns of a sensor, or is "@none".
    std::string magnitude;          // It is "yes" or "no", or empty to choose.
    std::vector<std::string> units; // Each is "COLUMNS=UNIT".
    std::vector<std::string> ignore;
    std::vector<std::string> categorical;       // The numbers in these columns are codes.
    std::vector<std::string> missing;           // These numbers stand for no reading.
    std::map<std::string, std::string> classes; // This gives labels new names.
    std::vector<std::string> unlabelled;        // These values of the label mean that a row has none.
    std::vector<std::string> drop;              // These classes are neither learnt nor scored.

    std::optional<int> window;
    std::optional<int> stride;
    std::vector<std::string> features;
    std::optional<double> period; // It is the seconds from row to row.
    std::string split;
    std::vector<std::string> hold_out; // These groups are tested on.

    // A recipe of version 2 keeps its meaning, and its saved runs their data: no devices are guessed to be
    // one, no magnitude is chosen, and the digest is the one of that version.
    int version = recipe_version;

    bool operator==(const Recipe&) const = default;

    // The keys that are also options of the command line, under the same names.
    Settings fields();

    // Throws an InputError that names the key at fault.
    static Recipe from_json(const QJsonObject& json);
    QJsonObject to_json() const; // It holds only what is set, and the version.

    // The new name of each label that has one. It is empty for those that count as no label.
    std::map<std::string, std::string> label_names() const;

    int window_length() const { return window.value_or(1); }
    int window_stride() const { return stride.value_or(window_length()); }
    bool averages() const { return layout.downsample == "average"; }
    bool chooses_features() const; // on validation samples, starting from statistics()
    FeatureSet statistics() const;
};

std::string split_name(SplitKind kind);

// Reads and checks a recipe, given as the name of a built-in one, a file or JSON itself.
QJsonObject load_recipe(const std::string& name_file_or_json);

// Replaces a recipe, but throws InputError rather than replace any other file.
void save_recipe(const std::string& file, const Recipe& recipe);

// Splits the text at the commas that are not in brackets.
std::vector<std::string> split_list(std::string_view text);

// Reads "wrist=wrist_x,wrist_y", as --device takes it.
DeviceColumns parse_device(const std::string& text);

} // namespace tacet
