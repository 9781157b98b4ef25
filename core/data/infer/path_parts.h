// The parts of a file's path that can name its class, its group or its device.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tacet {

// What `source` takes from a file's path: "@folder", "@file" and so on, or "@" and a regular expression
// whose first brackets hold the part. Gives nothing if `source` is neither, and throws InputError if the
// expression is invalid.
std::optional<std::string> path_part(const std::string& source, const std::string& path);

// The path with a star in place of that part, as in "p1/*_walk.csv". The files of devices that recorded
// together give the same result.
std::string without_part(const std::string& source, const std::string& path);

// Whether the file's name has a rate in it, as "Gyroscope_25.000Hz.csv" has. "@sensor" takes no notice of
// that.
bool states_rate(const std::string& path);

std::string without_extension(const std::string& path);

// The words and numbers of a path without its extension, in lower case and without leading zeros.
std::vector<std::string> path_words(const std::string& path);

// Whether a folder of the path is named "test" or "testing", and whether one is named "train" or "training".
bool in_test_folder(const std::string& path);
bool in_training_folder(const std::string& path);

// Whether that part of the paths differs in more than a number, and is not just "train" and "test".
bool names_classes(const std::string& source, const std::vector<std::string>& paths);

// The source that gives the words of the files' names without their ids. That is "@name" unless some ids
// consist of letters alone, as in "walk.4f7kq2ma.csv" and "walk.qwmnbvtr.csv". Recipes before `version` 3
// keep the classes that they gave.
std::string name_without_ids(const std::vector<std::string>& paths, int version);

// The same for a folder, whose name may end in the date of a recording.
std::string folder_without_ids(const std::vector<std::string>& paths, int levels_up, int version);

// One word or number of a path, for users to point at.
struct PathPiece {
    int begin = 0; // These count UTF-16 units, as Qt does.
    int end = 0;
    int level = 0; // It lies in the file's name for 0, or so many folders up.
    int place = 0; // It is this one, from 0, of the `count` pieces of that name.
    int count = 0;
};

std::vector<PathPiece> path_pieces(const std::string& path);
bool part_covers(const std::string& source, const std::string& path, const PathPiece& piece);

// The source that takes these pieces of one name, and the like pieces of all the `paths`.
std::string source_of_pieces(const PathPiece& first, const PathPiece& last,
                             const std::vector<std::string>& paths);

} // namespace tacet
