// The files in a folder or an archive, as streams of bytes. Nothing is written to disk.
#pragma once

#include "data/read/sheet.h"
#include "support/progress.h"

#include <functional>
#include <string>
#include <string_view>

namespace tacet {

struct PackedFile {
    // The path is within the folder or archive. An inner "a.zip" counts as the folder "a", and "b.csv.gz" is
    // "b.csv".
    std::string path;
    int depth = 0;          // This many archives are around it.
    bool alone = false;     // The user named this very file.
    bool worksheet = false; // It is UTF-8 with tabs. Of several in "a.xlsx", "b" has the path "a/b.xlsx".
};

// Gives the next block, valid until the next call, or nothing at the end.
using ReadBlock = std::function<std::string_view()>;

struct FileVisitor {
    std::function<bool(const std::string& path)> wants;
    std::function<void(const PackedFile& file, const ReadBlock& read)> take;
    std::string encoding; // This reads the names in an archive that are not UTF-8.
    Warnings* warnings = nullptr;
};

// `path` may be "-" for standard input. Files come in no fixed order; hidden ones never come.
void unpack(const std::string& path, const FileVisitor& visitor, const Progress& progress);

// Whether the end of `path` fits a pattern such as "p*/s??.txt", in any letter case. With a leading
// slash, the whole path must.
std::function<bool(const std::string& path)> path_matcher(const std::string& pattern);

} // namespace tacet
