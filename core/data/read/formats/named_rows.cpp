#include "data/read/formats/named_rows.h"

#include "data/infer/column_names.h"
#include "data/read/cells.h"

#include <set>
#include <utility>

namespace tacet {
namespace {

using NameList = std::vector<std::string>;

class NamedRowParser : public LineParser {
public:
    NamedRowParser(const Head& head, RowWriter& rows, NamedSyntax syntax)
        : rows_(rows), syntax_(std::move(syntax)), stream_(head.stream), is_stream_(head.more_to_come),
          grouping_(head.format.decimal == "comma" ? '.' : '\0') {}

    // Learns from the head which names a row has. Returns false if it does not show that yet.
    bool learn(const Head& head) {
        std::vector<NameList> lines = names_by_line(head);
        const auto is_channel_of = [](const NameList& names) {
            return [&names](const std::string& channel) { return std::ranges::count(names, channel) > 0; };
        };
        const bool whole_row = head.more_to_come && !lines.empty() && !stream_.channels.empty() &&
                               std::ranges::all_of(stream_.channels, is_channel_of(lines.back()));
        if (whole_row) {
            lines.erase(lines.begin(), lines.end() - 1);
        }
        std::map<std::string, int> counts;
        int most = 0;
        for (const NameList& names : lines) {
            for (const std::string& name : names) {
                most = std::max(most, ++counts[name]);
            }
        }
        const auto was_seen = [&](const std::string& name) { return counts.contains(name); };
        const bool waiting = head.more_to_come && !whole_row &&
                             (most < 2 || (head.lines.size() < Head::patience &&
                                           !std::ranges::all_of(stream_.channels, was_seen)));
        if (lines.empty() || waiting) {
            return false;
        }
        // What comes before the commonest name is a title, unless it recurs.
        const auto has_commonest = [&](const NameList& names) {
            return std::ranges::any_of(names, [&](const std::string& name) { return counts[name] == most; });
        };
        lines.erase(lines.begin(), std::ranges::find_if(lines, has_commonest));
        spread_ = by_topic_ || 10 * most <= 7 * std::ssize(lines);
        if (!spread_ && lines.size() > 1 && lines[1].size() >= lines[0].size()) {
            std::swap(lines[0],
                      lines[1]); // A capture may start in mid-line, so the second line sets the order.
        }
        NameList columns;
        for (const NameList& names : lines) {
            for (const std::string& name : names) {
                const int count = counts[name];
                const bool usual = 2 * count >= most;
                if ((usual || (count > 1 && 10 * count >= most)) && !columns_.contains(name)) {
                    add_slot(name, usual);
                    columns.push_back(name);
                }
            }
        }
        rows_.has_topics = has_topics_ && !by_topic_;
        rows_.start(columns, columns.size());
        return true;
    }

    void parse(const Line& line) override {
        if (is_blank_line(line.text) || line.text[0] == '#') {
            return;
        }
        if (!split(line, false, line_)) {
            // Only a line with digits can be a damaged row. The others are the device's messages.
            if (started_ && std::ranges::any_of(line.text, is_digit)) {
                rows_.reject(line.number, syntax_.fault);
            } else {
                rows_.leave_out(line.number, syntax_.fault);
            }
            return;
        }
        name_values(line_);
        if (line_.values.empty() || !find_columns(line)) {
            return;
        }
        started_ = true;
        if (std::ranges::any_of(places_, [&](int column) {
                return column >= 0 && slots_[column].filled && !slots_[column].shared;
            })) {
            end_row();
        }
        if (filled_usual_ == 0) {
            row_.time = line.time;
            row_.topic = row_topic_ = line_.topic;
        }
        row_.number = line.number;
        row_.undecodable = row_.undecodable || line.undecodable;
        for (std::size_t index = 0; index < places_.size(); ++index) {
            if (places_[index] >= 0) {
                Slot& slot = slots_[places_[index]];
                filled_usual_ += slot.usual && !slot.filled ? 1 : 0;
                slot.filled = true;
                std::swap(slot.value, line_.values[index]);
            }
        }
        if (spread_ ? filled_usual_ == usual_ : filled_usual_ > 0) {
            end_row();
        }
    }

    void finish() override {
        if (filled_usual_ > 0) {
            rows_.leave_out(row_.number, "the last row is unfinished");
        }
        constexpr int enough_rows = 20;
        if (is_stream_ || syntax_.shows_damage || rows_.sheet().rows() < enough_rows) {
            return;
        }
        for (std::size_t column = slots_.size(); column-- > 0;) {
            const Column& cells = rows_.columns()[column];
            if (slots_[column].uses == 1 && cells.texts().size() == 1) {
                rows_.sheet().warnings.add("{}: only one line has a value for \"{}\", which was left out.",
                                           rows_.file(), excerpt(cells.name));
                rows_.remove_column(column);
            }
        }
    }

private:
    // A slot holds a column's value for the row that is being put together.
    struct Slot {
        bool usual = false;  // Most rows have it.
        bool needed = false; // It is a channel of the stream.
        bool shared = false; // Every topic may repeat it, as they do the time or the label.
        bool filled = false;
        std::int64_t uses = 0;
        std::int64_t last_visit = 0;
        NamedValue value;
    };

    bool split(const Line& line, bool in_order, NamedLine& named) const {
        named.topic = line.topic;
        named.values.clear();
        return syntax_.split(line.text, in_order, named) &&
               (by_topic_ || in_order || named.values.empty() ||
                std::ranges::any_of(named.values,
                                    [](const NamedValue& value) { return !value.name.empty(); }));
    }

    std::vector<NameList> names_by_line(const Head& head) {
        std::vector<NamedLine> lines;
        for (const Line& line : head.lines) {
            if (NamedLine named; line.text[0] != '#' && split(line, true, named)) {
                lines.push_back(std::move(named));
            }
        }
        std::vector<std::string_view> topics;
        topics.reserve(lines.size());
        for (const NamedLine& line : lines) {
            topics.emplace_back(line.topic);
            has_topics_ = has_topics_ || !line.topic.empty();
        }
        by_topic_ = topics_take_turns(topics, stream_);
        std::vector<NameList> names;
        for (NamedLine& line : lines) {
            if (by_topic_ || std::ranges::any_of(
                                 line.values, [](const NamedValue& value) { return !value.name.empty(); })) {
                name_values(line);
                names.emplace_back();
                for (const NamedValue& value : line.values) {
                    names.back().push_back(value.name);
                }
            }
        }
        return names;
    }

    bool is_shared(const std::string& name) {
        const auto [entry, added] = shared_names_.try_emplace(name);
        if (added) {
            entry->second = name_kind(name) != NameKind::other || mentions_time(name);
        }
        const bool shared = entry->second;
        if (shared_names_.size() > 1000) {
            shared_names_.clear(); // Noise would otherwise fill the memory of an endless stream.
        }
        return shared;
    }

    void name_values(NamedLine& line) {
        for (std::size_t index = 0; index < line.values.size(); ++index) {
            std::string& name = line.values[index].name;
            if (!by_topic_ || line.topic.empty()) {
                name = name.empty() ? fmt::format("value{}", index + 1) : std::move(name);
            } else if (name.empty()) {
                name = line.values.size() == 1 ? line.topic : fmt::format("{}/{}", line.topic, index + 1);
            } else if (!is_shared(name)) {
                name = fmt::format("{}/{}", line.topic, name);
            }
        }
    }

    int add_slot(const std::string& name, bool usual) {
        const bool needed = std::ranges::count(stream_.channels, name) > 0;
        slots_.push_back(
            {usual, needed, by_topic_ && name.find('/') == std::string::npos && is_shared(name)});
        usual_ += usual ? 1 : 0;
        needed_ += needed ? 1 : 0;
        return columns_[name] = static_cast<int>(slots_.size()) - 1;
    }

    // Finds the column of each value, or makes one. Returns false, with a warning, if the line is no part of
    // a row.
    bool find_columns(const Line& line) {
        places_.clear();
        ++visits_;
        int usual = 0;
        int needed = 0;
        int known = 0;
        const std::string* unknown = nullptr;
        for (const NamedValue& value : line_.values) {
            const auto found = columns_.find(value.name);
            places_.push_back(found == columns_.end() ? -1 : found->second);
            if (found == columns_.end()) {
                unknown = &value.name;
                continue;
            }
            Slot& slot = slots_[found->second];
            if (std::exchange(slot.last_visit, visits_) == visits_) {
                rows_.reject(line.number, fmt::format("\"{}\" is named twice", excerpt(value.name)));
                return false;
            }
            usual += slot.usual ? 1 : 0;
            needed += slot.needed ? 1 : 0;
            known += slot.shared ? 0 : 1;
        }
        const bool lacking = !spread_ && usual > 0 && usual < usual_;
        if (unknown != nullptr && (known == 0 || (lacking && !syntax_.shows_damage)) &&
            !(known == 0 && line_.values.size() == 1 && name_kind(*unknown) == NameKind::label)) {
            rows_.leave_out(line.number, fmt::format("the other lines have no \"{}\"", excerpt(*unknown)));
            return false;
        }
        if (lacking && ((!syntax_.shows_damage && (line.unended || line.number == 1)) ||
                        (stream_.skip_bad_lines && needed < needed_))) {
            rows_.reject(line.number, "some values are missing");
            return false;
        }
        for (std::size_t index = 0; unknown != nullptr && index < places_.size(); ++index) {
            const std::string& name = line_.values[index].name;
            // A stream that outlives bad lines must not collect a column for each garbled name.
            const bool wanted =
                !stream_.skip_bad_lines || std::ranges::count(stream_.columns.names, name) > 0;
            if (places_[index] < 0 && wanted && !columns_.contains(name)) {
                rows_.add_column(name, Column::empty);
                places_[index] = add_slot(name, false);
            }
        }
        return true;
    }

    void end_row() {
        const bool has_readings = filled_usual_ > 0;
        const std::span<Column> columns = rows_.columns();
        for (std::size_t column = 0; column < slots_.size(); ++column) {
            Slot& slot = slots_[column];
            const bool filled = std::exchange(slot.filled, false);
            if (!has_readings) {
                continue;
            }
            if (filled && slot.uses++ == 0) {
                columns[column].unit = slot.value.unit;
            }
            if (filled && std::isnan(slot.value.number)) {
                columns[column].append_text(slot.value.text, grouping_);
            } else {
                columns[column].cells.push_back(filled ? slot.value.number : Column::empty);
            }
        }
        if (has_readings) {
            rows_.end_row(row_);
            check_size(rows_.sheet().rows(), std::ssize(slots_));
        }
        filled_usual_ = 0;
        row_ = {};
    }

    RowWriter& rows_;
    NamedSyntax syntax_;
    const StreamOptions& stream_;
    bool is_stream_;
    char grouping_;
    bool has_topics_ = false;
    bool by_topic_ = false; // Each topic has columns of its own.
    bool spread_ = false;   // A row takes several lines.
    bool started_ = false;

    std::unordered_map<std::string, int> columns_;
    std::unordered_map<std::string, bool> shared_names_;
    std::vector<Slot> slots_;
    int usual_ = 0;
    int needed_ = 0;
    int filled_usual_ = 0;
    std::int64_t visits_ = 0;
    Line row_;
    std::string row_topic_;

    NamedLine line_;
    std::vector<int> places_; // These are the columns of line_'s values, or -1.
};

} // namespace

bool topics_take_turns(const std::vector<std::string_view>& topics, const StreamOptions& stream) {
    if (!stream.channels.empty()) {
        return std::ranges::any_of(topics, [&](std::string_view topic) {
            return !topic.empty() && std::ranges::any_of(stream.channels, [&](const std::string& channel) {
                return channel.starts_with(topic) &&
                       (channel.size() == topic.size() || channel[topic.size()] == '/');
            });
        });
    }
    const std::multiset<std::string_view> uses(topics.begin(), topics.end());
    std::string_view previous;
    int changes = 0;
    for (const std::string_view topic : topics) {
        if (!topic.empty() && uses.count(topic) > 1) {
            changes += !previous.empty() && topic != previous ? 1 : 0;
            previous = topic;
        }
    }
    return changes >= 3 && 5 * changes >= std::ssize(topics);
}

std::unique_ptr<LineParser> open_named_rows(const Head& head, RowWriter& rows, NamedSyntax syntax) {
    auto parser = std::make_unique<NamedRowParser>(head, rows, std::move(syntax));
    return parser->learn(head) ? std::move(parser) : nullptr;
}

} // namespace tacet
