// Lines such as "ax:5.18,ay:2.03" or "Temp = 21.5 C", which sketches print for people and for serial
// plotters.
#include "data/read/cells.h"
#include "data/read/formats/named_rows.h"

#include <QRegularExpression>

#include <set>

namespace tacet {
namespace {

bool is_unit(std::string_view word) {
    return !known_unit(word).empty();
}

bool is_name_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
           is_digit(letter);
}

// Whether a word and then ':' or '=' come next.
bool at_name(Scanner scanner) {
    const std::string_view word = scanner.take_while(is_name_letter);
    scanner.take_all_of(" ");
    return !word.empty() && !is_digit(word[0]) && scanner.take_one_of(":=") != 0 && !scanner.at_one_of("/\\");
}

class PairSplitter {
public:
    PairSplitter(std::string_view text, bool decimal_comma, std::vector<NamedValue>& values)
        : scanner_{text}, decimal_comma_(decimal_comma || text.find(';') != std::string_view::npos),
          values_(values) {}

    void split() {
        scanner_.take(">"); // Teleplot starts its lines so.
        while (scanner_.take_all_of(" \t,;|&)]"), !scanner_.rest.empty()) {
            Scanner ahead = scanner_;
            const std::string_view name = at_number() ? "" : trimmed(ahead.take_until(":=,;|\t"));
            if (!name.empty() && ahead.take_one_of(":=") != 0) {
                scanner_ = ahead;
                take_pair(name);
            } else {
                take_bare_value();
            }
            check_size(0, std::ssize(values_));
        }
    }

    int pairs() const { return pairs_; }

private:
    bool at_number() const { return scanner_.at_one_of("0123456789-+."); }

    void take_pair(std::string_view name) {
        scanner_.take_all_of(" \t([");
        if (at_name(scanner_)) { // In "Gyro: x=1 y=2", the heading belongs to every name after it.
            heading_ = name;
            return;
        }
        // In "Gyro X: 1, Y: 2", the first name's start belongs to the axes after it.
        if (name.size() > 2 && name[name.size() - 2] == ' ') {
            axes_ = name.substr(0, name.size() - 1);
        } else if (name.size() > 1) {
            axes_ = {};
        }
        NamedValue& value = values_.emplace_back();
        if (!heading_.empty()) {
            value.name.append(heading_).append(" ");
        }
        value.name.append(name.size() == 1 ? axes_ : "").append(name);
        take_value(value);
        list_length_ = std::isnan(value.number) ? 0 : 1;
        pairs_ += 1;
    }

    // The numbers in "Gyro: 1, 2, 3" are named Gyro_1, Gyro_2 and Gyro_3.
    void take_bare_value() {
        const std::size_t before = scanner_.rest.size();
        NamedValue value;
        take_value(value);
        scanner_.take_first(scanner_.rest.size() == before ? 1 : 0);
        if (list_length_ == 1 && !std::isnan(value.number)) {
            list_name_ = values_.back().name;
            values_.back().name += "_1";
        }
        list_length_ = list_length_ == 0 || std::isnan(value.number) ? 0 : list_length_ + 1;
        value.name = list_length_ == 0 ? "" : fmt::format("{}_{}", list_name_, list_length_);
        values_.push_back(std::move(value));
    }

    void take_value(NamedValue& value) {
        if (const char quote = scanner_.take_one_of("\"'")) {
            value.text = scanner_.take_until({&quote, 1});
            scanner_.take_first(1);
        } else if (!at_number() || !take_number(value)) {
            value.text = take_words();
        }
    }

    // A number may have a unit after it, or run straight into the next name.
    bool take_number(NamedValue& value) {
        constexpr std::string_view ends = " \t,;|&)]";
        Scanner ahead = scanner_;
        ahead.take_one_of("-+");
        ahead.take_while([](char letter) { return is_digit(letter) || letter == '.'; });
        if (decimal_comma_ && ahead.rest.size() > 1 && ahead.rest[0] == ',' && is_digit(ahead.rest[1]) &&
            taken(ahead).find('.') == std::string_view::npos) {
            ahead.take_first(1);
            ahead.digits();
        }
        Scanner word = ahead;
        const std::string_view suffix = word.take_until(ends);
        if (!suffix.empty() && !is_unit(suffix) && !at_name(ahead)) {
            ahead = word; // This may be an exponent or hexadecimal.
        }
        const std::optional<double> number = parse_reading(taken(ahead), 0);
        if (!number) {
            return false;
        }
        value.number = *number;
        scanner_ = ahead;
        ahead.take_all_of(" ");
        if (!ahead.rest.empty() && !ahead.at_one_of(ends) && !at_name(ahead)) {
            value.unit = known_unit(ahead.take_until(ends));
            scanner_ = value.unit.empty() ? scanner_ : ahead;
        }
        return true;
    }

    // Text runs up to the next separator, name or number. A date keeps the clock that follows it.
    std::string_view take_words() {
        constexpr std::string_view ends = " \t,;|&";
        Scanner end = scanner_;
        end.take_until(ends);
        for (Scanner ahead = end; !ahead.take_all_of(" ").empty() && !ahead.rest.empty() && !at_name(ahead);
             end = ahead) {
            const std::string_view word = ahead.take_until(ends);
            if (word.empty() || (is_digit(word.back()) && !parse_time(taken(ahead)))) {
                break;
            }
        }
        const std::string_view words = taken(end);
        scanner_ = end;
        return words;
    }

    std::string_view taken(const Scanner& ahead) const {
        return scanner_.rest.substr(0, scanner_.rest.size() - ahead.rest.size());
    }

    Scanner scanner_;
    bool decimal_comma_;
    std::vector<NamedValue>& values_;
    std::string_view heading_;
    std::string_view axes_;
    std::string list_name_;
    int list_length_ = 0;
    int pairs_ = 0;
};

// A table may hold a pair among its cells, so pairs must make up most of a line, and one must be a number.
struct PairCount {
    std::string first_name;
    bool mostly_pairs = false;
    bool only_pairs = false;

    explicit PairCount(std::string_view text) {
        std::vector<NamedValue> values;
        PairSplitter splitter(text, false, values);
        if (text[0] != '#' && text.find_first_of(":=") != std::string_view::npos) {
            splitter.split();
        }
        const auto has_name = [](const NamedValue& value) { return !value.name.empty(); };
        const auto is_reading = [&](const NamedValue& value) {
            return has_name(value) && !std::isnan(value.number);
        };
        // The colon in "5 Mar 10:30" or "walk 10:30" belongs to a clock.
        static const QRegularExpression clock(R"((^|[ ,;\t])[A-Za-z][^:=,;\t]* \d\d?:\d\d(?![\d.]))");
        if (splitter.pairs() == 1 && clock.match(QString::fromUtf8(text)).hasMatch()) {
            return;
        }
        only_pairs = splitter.pairs() > 0 && splitter.pairs() == std::ssize(values);
        mostly_pairs = (only_pairs || std::ranges::any_of(values, is_reading)) &&
                       2 * std::ranges::count_if(values, has_name) >= std::ssize(values);
        first_name = mostly_pairs ? std::ranges::find_if(values, has_name)->name : "";
    }
};

// A header with as many separators as a line shows that the line's pairs are the cells of a table.
bool is_header_of(std::string_view header, std::string_view line) {
    return !is_digit(header[0]) && header.find_first_of(":=") == std::string_view::npos &&
           std::ranges::any_of(std::string_view(",;\t "), [&](char separator) {
               const auto count = std::ranges::count(line, separator);
               return count >= (separator == ' ' ? 4 : 1) && count == std::ranges::count(header, separator);
           });
}

bool is_name_value(const Head& head) {
    if (!head.format.separator.empty()) {
        return false;
    }
    std::vector<std::string_view> topics;
    std::multiset<std::string> first_names;
    bool found = false;
    for (std::size_t index = 0; index < head.lines.size(); ++index) {
        const std::string_view text = head.lines[index].text;
        const PairCount count(text);
        topics.push_back(head.lines[index].topic);
        first_names.insert(count.first_name);
        if (count.mostly_pairs && !std::exchange(found, true) && !count.only_pairs && index > 0 &&
            is_header_of(head.lines[index - 1].text, text)) {
            return false;
        }
    }
    // The settings above a table are pairs too, but their names do not recur.
    return topics_take_turns(topics, head.stream) || head.most_lines([&](const Line& line) {
        const PairCount count(line.text);
        return count.mostly_pairs &&
               (head.more_to_come || head.lines.size() == 1 || first_names.count(count.first_name) > 1);
    });
}

std::unique_ptr<LineParser> open_name_value(const Head& head, RowWriter& rows) {
    const auto split = [decimal_comma = head.format.decimal == "comma"](std::string_view text, bool,
                                                                        NamedLine& line) {
        PairSplitter(text, decimal_comma, line.values).split();
        // A rule such as "-----" holds nothing, and deserves no warning.
        if (text.find_first_not_of("-=*_ ") == std::string_view::npos) {
            line.values.clear();
        }
        return true;
    };
    return open_named_rows(head, rows, {split, "this has no name:value pairs", false});
}

} // namespace

extern const FileFormat name_value_format{"log", false, is_name_value, open_name_value};

} // namespace tacet
