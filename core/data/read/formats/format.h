// What a file format implements. The table of formats is in text_reader.cpp.
#pragma once

#include "data/read/row_writer.h"
#include "data/recipe.h"

#include <memory>

namespace tacet {

// What the reader of a stream knows in advance. With it, even the first row is given as soon as it arrives.
struct StreamOptions {
    SourceColumns columns;             // These are the columns of the training data.
    std::vector<std::string> channels; // Every row should have these.

    // A stream always leaves out a line that makes no row. With this it also leaves out, and outlives, a row
    // with a garbled number, a line that is too long or in another encoding, and a quote that is not closed.
    bool skip_bad_lines = false;
};

// The first lines of a file that are not blank, from which its format is recognised.
struct Head {
    std::vector<Line> lines;
    const TextFormat& format;
    const StreamOptions& stream; // For a file, this is empty.
    bool more_to_come = false;   // A stream has sent only these lines so far.

    // A stream that has sent this many lines is no longer held to the columns that were expected of it.
    static constexpr std::size_t patience = 40;

    // Titles and start-up messages come first, so the later lines decide what the file is.
    std::span<const Line> later_lines() const {
        const bool few = more_to_come && lines.size() < patience;
        return std::span(lines).last(few ? std::min<std::size_t>(lines.size(), 1) : (lines.size() + 1) / 2);
    }

    bool most_lines(const auto& passes) const {
        return 2 * std::ranges::count_if(later_lines(), passes) > std::ssize(later_lines());
    }
};

// A parser is given every line in turn, starting with those of the head.
class LineParser {
public:
    virtual ~LineParser() = default;
    virtual void parse(const Line& line) = 0;
    virtual void finish() {}
};

struct FileFormat {
    // A folder is searched for files with these extensions, which bars separate. Those of a `fallback` format
    // are read only if there are no others, since a data set often comes in both.
    std::string_view extensions;
    bool fallback;

    bool (*recognises)(const Head& head);

    // Returns null if the head holds no table, or does not show its shape yet.
    std::unique_ptr<LineParser> (*open)(const Head& head, RowWriter& rows);
};

// The `open` of a format whose signature is all that it needs to see.
template <class Parser>
std::unique_ptr<LineParser> open_parser(const Head& head, RowWriter& rows) {
    return std::make_unique<Parser>(head, rows);
}

} // namespace tacet
