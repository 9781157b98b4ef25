#include "data/read/text_reader.h"

#include "data/read/cells.h"
#include "data/read/documents/document.h"
#include "data/read/line_noise.h"

#include <QRegularExpression>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tacet {

extern const FileFormat campbell_format, empatica_format, labview_format, esphome_format, sktime_format,
    audacity_format, elan_format, boris_format, label_studio_format, arff_format, json_lines_format,
    libsvm_format, name_value_format, delimited_format;

namespace {

// A file has the first of these formats that recognises its head.
constexpr std::array file_formats{&campbell_format,     &empatica_format, &labview_format,    &esphome_format,
                                  &sktime_format,       &audacity_format, &elan_format,       &boris_format,
                                  &label_studio_format, &arff_format,     &json_lines_format, &libsvm_format,
                                  &name_value_format,   &delimited_format};

// The head ends after this many lines or, where rows are wide, after this many bytes and a few lines.
constexpr std::size_t head_lines = 300;
constexpr std::size_t head_size = 24 << 10;
constexpr std::size_t head_wide_lines = 12;

// A file with this many bad lines before any table is no text at all.
constexpr int most_noise_lines = 1000;

constexpr std::string_view log_message = "this is a message of the log";

} // namespace

bool is_named_like_data(const std::string& path, bool fallback) {
    constexpr auto any_case = QRegularExpression::CaseInsensitiveOption;
    const auto pattern = [&](bool of_fallbacks) {
        std::vector<std::string_view> extensions;
        for (const FileFormat* format : file_formats) {
            if (format->fallback == of_fallbacks) {
                extensions.push_back(format->extensions);
            }
        }
        for (const DocumentFormat* format : document_formats()) {
            if (format->fallback == of_fallbacks) {
                extensions.push_back(format->extensions);
            }
        }
        extensions.emplace_back(of_fallbacks ? "xls[xm]" : "csv");
        const std::string text =
            fmt::format(R"({}\.({})$)", of_fallbacks ? "" : "^[^.]*$|", fmt::join(extensions, "|"));
        return QRegularExpression(QString::fromStdString(text), any_case);
    };
    static const std::array patterns{pattern(false), pattern(true)};
    static const QRegularExpression prose(
        R"(^(read.?me|licen[cs]e|copying|changelog|notes?|description|makefile)\b)", any_case);
    const QString name = QString::fromStdString(path.substr(path.rfind('/') + 1));
    return patterns[fallback ? 1 : 0].match(name).hasMatch() && !prose.match(name).hasMatch();
}

TextReader::TextReader(const std::string& file, const TextFormat& format, bool endless, StreamOptions stream)
    : format_(format), endless_(endless), stream_(std::move(stream)),
      rows_(sheet, format.encoding, stream_.skip_bad_lines),
      lines_(file, format.encoding, [this](std::string_view line, int number) { take_line(line, number); }) {
    sheet.files.push_back({file});
    lines_.replaces_bad_bytes = true;
    if (stream_.skip_bad_lines) {
        lines_.skip_long_line = [this](int number) { rows_.reject(number, "this is far too long"); };
    }
}

void TextReader::feed(std::string_view bytes) {
    const std::size_t held = head_.size();
    lines_.feed(bytes);
    if (endless_ && head_.size() > held) {
        choose_format(true);
    }
    if (!parser_ && rows_.saw_undecodable && !stream_.skip_bad_lines &&
        (no_table_ || bad_lines() > most_noise_lines)) {
        rows_.refuse_encoding();
    }
    if (endless_ && no_table_) {
        throw InputError("{} holds no table of readings.", rows_.file());
    }
    // Lines count too, so that endless empty ones are refused.
    check_size(endless_ ? 0 : last_line_ / 2, 0);
    check_size(sheet.rows(), std::ssize(sheet.columns));
}

void TextReader::finish() {
    lines_.finish();
    // A stream may end before its first line.
    if (!parser_ && !no_table_ && !(endless_ && head_.empty())) {
        choose_format(false);
    }
    if (parser_) {
        parser_->finish();
    }
    if (!endless_) {
        if (sheet.rows() == 0 && rows_.saw_undecodable) {
            rows_.refuse_encoding();
        }
        rows_.finish();
    }
    sheet.files[0].cut = lines_.ends_mid_line() && sheet.rows() > 0 && sheet.lines.back() == last_line_;
}

void TextReader::take_line(std::string_view text, int number) {
    last_line_ = number;
    Line line{text, number};
    if (no_table_ || (!is_plain_ascii(text) && !remove_noise(line))) {
        return;
    }
    if (parser_) {
        if (!prefix_.strip(line)) {
            rows_.leave_out(number, log_message);
        } else if (!is_message(line)) {
            parse(line);
        }
    } else if (const Line bare = LinePrefix::without_any(line);
               !is_blank_line(bare.text) && !is_message(bare)) {
        head_.push_back({std::string(line.text), number, line.undecodable});
        head_bytes_ += line.text.size();
        if (head_.size() >= head_lines || (head_bytes_ >= head_size && head_.size() >= head_wide_lines)) {
            choose_format(false);
        }
    }
}

// Returns false if nothing of the line is left.
bool TextReader::remove_noise(Line& line) {
    line.text = without_colours(line.text, uncoloured_);
    line.undecodable = lines_.saw_bad_bytes() && line.text.find(replacement_character) != std::string::npos;
    rows_.saw_undecodable = rows_.saw_undecodable || line.undecodable;
    const std::optional<std::string_view> rest = after_noise(line.text, line.undecodable);
    if (!rest) {
        return true;
    }
    // Noise may end in what looks like a digit, so only a header is saved from behind it.
    if (parser_ || !looks_like_header(*rest)) {
        rows_.leave_out(line.number, "this is noise, not text");
        return false;
    }
    sheet.warnings.add("{}, line {}: the noise before the header was left out.", rows_.file(), line.number);
    line = {*rest, line.number};
    return true;
}

bool TextReader::is_message(const Line& line) {
    if (line.text.empty() || (line.topic.empty() && is_digit(line.text[0]))) {
        return false;
    }
    if (is_boot_message(line.text, line.topic)) {
        rows_.leave_out(line.number, "this is a start-up message");
        return true;
    }
    return is_terminal_banner(line.text);
}

void TextReader::choose_format(bool more_to_come) {
    Head head{{}, format_, stream_, more_to_come};
    for (const HeldLine& line : head_) {
        head.lines.push_back({line.text, line.number, line.undecodable});
    }
    std::vector<int> messages;
    prefix_ = LinePrefix::remove_from(head, messages);
    rows_.has_times = prefix_.has_time();
    rows_.times_are_seconds = prefix_.counts_seconds();
    rows_.has_topics = prefix_.has_topic();
    const auto recognises = [&](const FileFormat* format) { return format->recognises(head); };
    parser_ = (*std::ranges::find_if(file_formats, recognises))->open(head, rows_);
    if (!parser_ && more_to_come) {
        return;
    }
    for (const int number : messages) {
        rows_.leave_out(number, log_message);
    }
    for (const Line& line : head.lines) {
        if (parser_) {
            parse(line);
        } else if (stream_.skip_bad_lines) {
            rows_.reject(line.number, "this is no row of readings");
        }
    }
    no_table_ = !parser_ && !stream_.skip_bad_lines;
    head_ = {};
    head_bytes_ = 0;
}

void TextReader::parse(Line line) {
    line.unended = lines_.ends_mid_line() && line.number == last_line_;
    const std::int64_t accounted = sheet.rows() + bad_lines();
    parser_->parse(line);
    if (line.undecodable && sheet.rows() + bad_lines() == accounted) {
        rows_.leave_out(line.number, rows_.encoding_fault());
    }
}

} // namespace tacet
