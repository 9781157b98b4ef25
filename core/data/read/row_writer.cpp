#include "data/read/row_writer.h"

#include "data/read/cells.h"
#include "data/read/line_reader.h"

#include <algorithm>

namespace tacet {

RowWriter::RowWriter(Sheet& sheet, std::string encoding, bool skip_bad_lines)
    : sheet_(sheet), encoding_(std::move(encoding)), skip_bad_lines_(skip_bad_lines) {}

void RowWriter::start(std::vector<std::string> names, std::size_t width) {
    check_size(0, static_cast<std::int64_t>(width));
    std::ranges::for_each(names, [this](const std::string& name) { check_name(name); });
    sheet_.named = !names.empty();
    sheet_.columns.resize(width);
    sheet_.name_columns(names);
    if (!has_times && !has_topics) {
        return;
    }
    // The format's columns were numbered first, so that their names do not depend on the prefix.
    names.clear();
    if (has_times) {
        names.emplace_back(line_time_column);
    }
    if (has_topics) {
        names.emplace_back(line_topic_column);
    }
    prefix_columns_ = names.size();
    for (const Column& column : sheet_.columns) {
        names.push_back(column.name);
    }
    sheet_.name_columns(names);
    sheet_.columns[0].has_dates = has_times && times_are_seconds;
}

void RowWriter::state_units(std::span<const std::string> units) {
    for (std::size_t index = 0; Column & column : columns()) {
        column.unit = index < units.size() && !units[index].empty() ? std::string_view(units[index])
                                                                    : unit_in_brackets(column.name);
        ++index;
    }
}

void RowWriter::add_row(std::span<const std::string> fields, const Line& line, char grouping) {
    for (std::size_t index = 0; Column & column : columns()) {
        column.append_text(index < fields.size() ? std::string_view(fields[index]) : "", grouping);
        ++index;
    }
    end_row(line);
}

void RowWriter::add_column(const std::string& name, double earlier_cells) {
    check_size(sheet_.rows() + 1, std::ssize(sheet_.columns));
    check_name(name);
    const bool taken = has_times && name == line_time_column;
    sheet_.columns.emplace_back(taken ? name + "_2" : name).cells.resize(sheet_.lines.size(), earlier_cells);
}

void RowWriter::remove_column(std::size_t column) {
    sheet_.columns.erase(sheet_.columns.begin() + static_cast<std::ptrdiff_t>(prefix_columns_ + column));
}

void RowWriter::end_row(const Line& line) {
    if ((line.undecodable || skip_bad_lines_ || numeric_.empty()) && is_garbled(line)) {
        for (Column& column : columns()) {
            column.cells.pop_back();
        }
        return;
    }
    if (has_times) {
        sheet_.columns[0].cells.push_back(line.time);
    }
    if (has_topics) {
        Column& topics = sheet_.columns[prefix_columns_ - 1];
        topics.cells.push_back(topics.text_cell(line.topic));
    }
    sheet_.lines.push_back(line.number);
}

// Bad bytes in a number are noise on the wire. In a label they may be a letter of another encoding, and
// leaving out such rows would lose a class, so the file is refused.
bool RowWriter::is_garbled(const Line& line) {
    numeric_.resize(columns().size());
    std::string fault;
    bool bad_text = false;
    for (std::size_t index = 0; index < numeric_.size(); ++index) {
        const Column& column = columns()[index];
        if (!std::isnan(column.cells.back())) {
            numeric_[index] = true;
            continue;
        }
        const std::string text = column.text(column.cells.back());
        if (line.undecodable && text.find(replacement_character) != std::string::npos) {
            const auto is_letter = [](char letter) { return letter >= 'A' && letter <= 'z'; };
            const bool number = std::ranges::any_of(text, is_digit) && std::ranges::none_of(text, is_letter);
            if (numeric_[index] || number || skip_bad_lines_) {
                fault = encoding_fault();
            }
            bad_text = true;
        } else if (skip_bad_lines_ && numeric_[index] && !means_missing(text)) {
            fault = fmt::format("\"{}\" is not a number", excerpt(text));
        }
    }
    if (!fault.empty()) {
        reject(line.number, fault);
    } else if (bad_text) {
        refuse_encoding();
    }
    return !fault.empty();
}

void RowWriter::leave_out(int line, std::string_view reason) {
    sheet_.warnings.add("{}, line {}: {}, so the line was left out.", file(), line, reason);
    ++left_out_;
}

void RowWriter::reject(int line, std::string_view reason) {
    sheet_.warnings.add("{}, line {}: {}; the line was left out.", file(), line, reason);
    ++left_out_;
    if (rejected_++ == 0) {
        first_fault_ = fmt::format("{}, line {}: {}.", file(), line, reason);
    }
}

void RowWriter::finish() const {
    if (rejected_ > 5 && rejected_ > sheet_.rows() / 10) {
        throw InputError("{} In all, {} rows do not fit.", first_fault_, rejected_);
    }
}

void RowWriter::check_name(std::string_view name) const {
    if (saw_undecodable && name.find(replacement_character) != std::string_view::npos) {
        refuse_encoding();
    }
}

std::string RowWriter::encoding_fault() const {
    return fmt::format("this is not text in the encoding {}", encoding_.empty() ? "UTF-8" : encoding_);
}

void RowWriter::refuse_encoding() const {
    refuse_undecodable(file(), encoding_);
}

} // namespace tacet
