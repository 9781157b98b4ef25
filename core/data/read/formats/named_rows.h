// Makes rows of lines that name their values, for JSON Lines and name:value lines alike. Names may come in
// any order or be missing, and a row may be spread over several lines.
#pragma once

#include "data/read/formats/format.h"

#include <functional>

namespace tacet {

struct NamedValue {
    std::string name; // This is empty for a value that the line does not name.
    std::string text;
    double number = Column::empty; // Where this is set, it stands for the text.
    std::string_view unit;         // This comes from known_unit().
};

struct NamedLine {
    std::string topic;
    std::vector<NamedValue> values;
};

struct NamedSyntax {
    // Fills in the values, or returns false. Their order matters only with `in_order`.
    std::function<bool(std::string_view text, bool in_order, NamedLine& line)> split;
    const char* fault; // This tells the user why split() failed.
    bool shows_damage; // A line that lost some bytes no longer splits, so every name can be trusted.
};

// Whether the lines come from several topics in turn. Each topic then has columns of its own.
bool topics_take_turns(const std::vector<std::string_view>& topics, const StreamOptions& stream);

std::unique_ptr<LineParser> open_named_rows(const Head& head, RowWriter& rows, NamedSyntax syntax);

} // namespace tacet
