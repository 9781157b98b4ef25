// Every file format and line prefix, from bytes to a sheet: whole, in pieces, and as a stream.
#include "data/exports.h"
#include "data/read/text_reader.h"
#include "text_examples.h"

#include <algorithm>

namespace tacet::fuzz {
namespace {

void check_shape(const Sheet& sheet) {
    for (const Column& column : sheet.columns) {
        require(column.cells.size() == sheet.lines.size(), "every column has a cell in every row");
    }
    require(std::ranges::is_sorted(sheet.lines), "the rows are in the order of their lines");
}

void feed_in_pieces(TextReader& reader, std::string_view input, std::size_t size) {
    for (std::size_t at = 0; at < input.size(); at += size) {
        reader.feed(input.substr(at, size));
        check_shape(reader.sheet);
    }
    reader.finish();
    check_shape(reader.sheet);
}

} // namespace

std::vector<std::string> examples(Random& random) {
    std::vector<std::string> all = text_examples(random);
    for (const testing::Files& files : {testing::annotation_files(), testing::logger_files()}) {
        for (const auto& [name, content] : files) {
            if (!name.endsWith(".eaf")) {
                all.push_back(content.toStdString());
            }
        }
    }
    all.emplace_back(testing::label_studio_file);
    return all;
}

void run(std::string_view input) {
    const StreamOptions options{{{"x", "y", "label"}, "label"}, {"x", "y"}, true};
    TextReader stream("stream", {.decimal = "point"}, true,
                      input.size() % 2 == 0 ? options : StreamOptions());
    feed_in_pieces(stream, input, 97);

    TextReader whole("file", {});
    feed_in_pieces(whole, input, input.size());
    // Bad bytes are noticed by the piece, so only text that has none must read the same.
    if (QByteArrayView(input).isValidUtf8()) {
        TextReader pieces("file", {});
        feed_in_pieces(pieces, input, 1 + input.size() % 13);
        const auto same_cells = [](const Column& one, const Column& other) {
            const auto bits = [](double cell) { return std::bit_cast<std::uint64_t>(cell); };
            return one.name == other.name && std::ranges::equal(one.cells, other.cells, {}, bits, bits);
        };
        require(std::ranges::equal(whole.sheet.columns, pieces.sheet.columns, same_cells),
                "pieces read as the whole does");
    }
}

} // namespace tacet::fuzz
