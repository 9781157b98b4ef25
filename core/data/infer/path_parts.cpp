#include "data/infer/path_parts.h"

#include "data/infer/column_names.h"
#include "data/read/sheet.h"
#include "support/error.h"
#include "support/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <map>
#include <set>

namespace tacet {
namespace {

// A run of characters within a path.
struct PathSpan {
    qsizetype begin = 0;
    qsizetype end = 0;

    QString in(const QString& path) const { return path.mid(begin, end - begin); }
};

bool has_digit(const QString& text) {
    return std::ranges::any_of(text, [](QChar letter) { return letter.isDigit(); });
}

// The file's name without its extension.
PathSpan name_span(const QString& path) {
    const qsizetype begin = path.lastIndexOf('/') + 1;
    const qsizetype dot = path.lastIndexOf('.');
    return {begin, dot >= begin ? dot : path.size()};
}

// `name` is that of the file or of a folder.
std::vector<PathSpan> name_parts(const QString& path, PathSpan name) {
    static const QRegularExpression part(R"([^\s_.()-]+)");
    std::vector<PathSpan> parts;
    for (const QRegularExpressionMatch& match : part.globalMatch(path.left(name.end), name.begin)) {
        parts.push_back({match.capturedStart(), match.capturedEnd()});
    }
    return parts;
}

// The parts with digits, or those without. Beside a year, "Mar" and "PM" count as digits.
std::vector<PathSpan> words_or_numbers(const QString& path, PathSpan name, bool numbers) {
    static const QRegularExpression year(R"((?<!\d)(19|20)\d\d(?!\d))");
    static const QRegularExpression calendar(
        "^(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|"
        "nov(ember)?|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|"
        "am|pm|at|um|utc|gmt|[ecmp][sd]t|ces?t|bst)$",
        QRegularExpression::CaseInsensitiveOption);
    const bool dated = name.in(path).contains(year);
    std::vector<PathSpan> parts = name_parts(path, name);
    const qsizetype first = parts.empty() ? 0 : parts[0].begin;
    std::erase_if(parts, [&](const PathSpan& part) {
        const QString text = part.in(path);
        const bool of_date = dated && part.begin != first && text.contains(calendar);
        const bool of_copy = part.begin != first && text == "Copy"; // Windows names copies so.
        return text == "*" || (has_digit(text) || of_date || of_copy) != numbers;
    });
    return parts;
}

PathSpan folder_span(const QString& path, int levels_up) {
    PathSpan span = name_span(path);
    for (int level = 0; level < levels_up; ++level) {
        if (span.begin == 0) {
            return {};
        }
        span = {path.left(span.begin - 1).lastIndexOf('/') + 1, span.begin - 1};
    }
    return span;
}

PathSpan pattern_span(const QString& pattern, const QString& path) {
    // The same pattern is applied to every file in turn, so it is compiled once.
    thread_local QRegularExpression expression({}, QRegularExpression::CaseInsensitiveOption);
    if (expression.pattern() != pattern) {
        expression.setPattern(pattern);
    }
    if (!expression.isValid() || expression.captureCount() < 1) {
        throw InputError("\"@{}\" is not a valid pattern: {}.", pattern.toStdString(),
                         expression.isValid() ? "it needs brackets around the part to pick"
                                              : expression.errorString().toStdString());
    }
    const QRegularExpressionMatch match = expression.match(path);
    return match.capturedStart(1) < 0 ? PathSpan() : PathSpan{match.capturedStart(1), match.capturedEnd(1)};
}

// The first run of parts without digits.
PathSpan first_words(const QString& path, PathSpan name) {
    const std::vector<PathSpan> words = words_or_numbers(path, name, false);
    PathSpan span = words.empty() ? PathSpan() : words[0];
    for (const PathSpan& word : words) {
        const PathSpan between{span.end, word.begin};
        span.end = word.begin > span.end && name_parts(path, between).empty() ? word.end : span.end;
    }
    return span;
}

// The last part that names a sensor, with any words such as "left" or "linear" before it.
PathSpan sensor_span(const QString& path, PathSpan name) {
    const auto is_sensor = [&](PathSpan span) { return names_device(span.in(path).toStdString()); };
    const std::vector<PathSpan> parts = name_parts(path, name);
    auto part = std::find_if(parts.rbegin(), parts.rend(), is_sensor);
    PathSpan span = part == parts.rend() ? PathSpan() : *part++;
    for (; part != parts.rend() && part->end - part->begin > 1 && !has_digit(part->in(path)) &&
           !is_sensor(*part) && is_sensor({part->begin, span.end});
         ++part) {
        span.begin = part->begin;
    }
    return span;
}

const QRegularExpression& rate_pattern() {
    static const QRegularExpression rate(R"([ _-]*\d+([.,]\d+)? ?k?Hz(?![^/]*/))",
                                         QRegularExpression::CaseInsensitiveOption);
    return rate;
}

// Reads "part2", "last1", "part2+" or "part1-last2".
PathSpan counted_span(const std::vector<PathSpan>& parts, const QRegularExpressionMatch& match) {
    const auto place = [&](const QString& from, const QString& number) {
        return from == "last" ? std::ssize(parts) - number.toInt() : number.toInt() - 1;
    };
    const auto first = place(match.captured("from"), match.captured("first"));
    const auto last = match.captured("rest") == "+" ? std::ssize(parts) - 1
                      : match.captured("rest").isEmpty()
                          ? first
                          : place(match.captured("to"), match.captured("last"));
    return first < 0 || first > last || last >= std::ssize(parts)
               ? PathSpan()
               : PathSpan{parts[first].begin, parts[last].end};
}

std::optional<std::vector<PathSpan>> find_part(const std::string& source, const QString& path) {
    static const QRegularExpression syntax(
        R"(^@(?:(?<folder>folder(?<level>\d?))(?::(?=.)|$))?(?<part>|path|file|stem|name|words|number|sensor|)"
        R"((?<from>part|last)(?<first>\d\d?)(?<rest>\+|-(?<to>last|)(?<last>\d\d?)|))$)");
    const QString text = QString::fromStdString(source);
    const QRegularExpressionMatch match = syntax.match(text);
    if (!match.hasMatch() || source == "@") {
        return text.startsWith('@') && text.contains('(')
                   ? std::optional(std::vector{pattern_span(text.mid(1), path)})
                   : std::nullopt;
    }
    const QString part = match.captured("part");
    PathSpan span = match.capturedLength("folder") > 0
                        ? folder_span(path, std::max(1, match.captured("level").toInt()))
                        : name_span(path);
    if (part == "name" || part == "number") {
        return words_or_numbers(path, span, part == "number");
    }
    if (part == "path") {
        span = {0, path.size()};
    } else if (part == "stem") {
        span.end = span.begin + span.in(path).section('.', 0, 0).size();
    } else if (part == "words") {
        span = first_words(path, span);
    } else if (part == "sensor") {
        span = sensor_span(path, span);
    } else if (match.capturedLength("from") > 0) {
        span = counted_span(name_parts(path, span), match);
    }
    return std::vector{span};
}

// Whether a name holds a date, or a long run of digits or of letters and digits.
bool has_date_or_id(const std::string& name) {
    static const QRegularExpression id(
        R"((19|20)\d\d[-_. ]\w+[-_. ]\d\d?|\d\d?[-_. ]\w+[-_. ](19|20)\d\d|\d{6}|\d[a-z]+\d+[a-z]|[a-z]\d+[a-z]+\d)",
        QRegularExpression::CaseInsensitiveOption);
    return QString::fromStdString(name).contains(id);
}

// The one part of a logger's long names that tells the classes. The rest is then the same in all, as
// "MetaWear" is, or the first part is a letter that stands for a person.
std::optional<std::string> telling_part(const std::vector<std::string>& paths) {
    const auto values = [&](const char* source) {
        std::set<std::string> found;
        for (const std::string& path : paths) {
            found.insert(path_part(source, path).value_or(""));
        }
        return found;
    };
    const auto is_word = [](const std::string& text) {
        return text.size() > 1 && !has_digit(QString::fromStdString(text));
    };
    const std::set<std::string> names = values("@name");
    const std::set<std::string> firsts = values("@part1");
    const std::set<std::string> seconds = values("@part2");
    if (firsts.size() > 1 && firsts.size() == names.size() && firsts != names &&
        std::ranges::all_of(firsts, is_word) && std::ranges::all_of(names, [&](const std::string& name) {
            return name.substr(name.find('_') + 1) == names.begin()->substr(names.begin()->find('_') + 1);
        })) {
        return "@part1";
    }
    if (firsts.size() > 1 &&
        std::ranges::all_of(firsts, [](const std::string& text) { return text.size() == 1; }) &&
        seconds.size() > 1 && std::ranges::all_of(seconds, is_word)) {
        return "@part2";
    }
    return std::nullopt;
}

// Whether the texts have one length, and some mix letters with digits while others have no digit.
bool are_random_ids(const QStringList& texts) {
    constexpr int shortest_id = 4;
    const auto mixed = [](const QString& text) {
        return has_digit(text) && text.toUpper() != text.toLower();
    };
    const auto other_length = [&](const QString& text) { return text.size() != texts[0].size(); };
    return !texts.empty() && texts[0].size() >= shortest_id && std::ranges::none_of(texts, other_length) &&
           std::ranges::any_of(texts, mixed) && !std::ranges::all_of(texts, has_digit);
}

} // namespace

std::optional<std::string> path_part(const std::string& source, const std::string& path) {
    const QString text = QString::fromStdString(path);
    const std::optional<std::vector<PathSpan>> spans = find_part(source, text);
    if (!spans) {
        return std::nullopt;
    }
    QStringList parts;
    for (const PathSpan& span : *spans) {
        parts.append(span.in(text));
    }
    if (source == "@name" && parts.empty()) { // "walk1.csv" gives "walk".
        for (const PathSpan& span : words_or_numbers(text, name_span(text), true)) {
            return span.in(text).removeIf([](QChar letter) { return letter.isDigit(); }).toStdString();
        }
    }
    return parts.join('_').toStdString();
}

std::string without_part(const std::string& source, const std::string& path) {
    static const QRegularExpression letters(R"([^\d]+)");
    static const QRegularExpression stars(R"(\*([\s_.-]\*)+)");
    QString text = QString::fromStdString(path);
    const std::vector<PathSpan> spans = find_part(source, text).value_or(std::vector<PathSpan>());
    if (const PathSpan name = name_span(text); source == "@name" && spans.empty()) {
        const QRegularExpressionMatch word =
            letters.match(name_parts(text, name).empty() ? "" : name_parts(text, name)[0].in(text));
        if (word.hasMatch()) {
            text.replace(name.begin + word.capturedStart(), word.capturedLength(), "*");
        }
    }
    for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
        text.replace(span->begin, span->end - span->begin, span->end > span->begin ? "*" : "");
    }
    // Each sensor has a rate of its own.
    return (source == "@sensor" ? text.remove(rate_pattern()) : text).replace(stars, "*").toStdString();
}

bool states_rate(const std::string& path) {
    return QString::fromStdString(path).contains(rate_pattern());
}

std::string without_extension(const std::string& path) {
    const QString text = QString::fromStdString(path);
    return text.left(name_span(text).end).toStdString();
}

std::vector<std::string> path_words(const std::string& path) {
    static const QRegularExpression word(R"(0*(\d+)|(\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{L}+))");
    std::vector<std::string> words;
    for (const QRegularExpressionMatch& match :
         word.globalMatch(QString::fromStdString(without_extension(path)))) {
        words.push_back(match.captured(match.lastCapturedIndex()).toLower().toStdString());
    }
    return words;
}

bool in_test_folder(const std::string& path) {
    static const QRegularExpression folder(R"((^|/)test(ing)?([ _-]?(set|data))?/|_TEST\.ts$)",
                                           QRegularExpression::CaseInsensitiveOption);
    return QString::fromStdString(path).contains(folder);
}

bool in_training_folder(const std::string& path) {
    static const QRegularExpression folder(R"((^|/)train(ing)?([ _-]?(set|data))?/|_TRAIN\.ts$)",
                                           QRegularExpression::CaseInsensitiveOption);
    return QString::fromStdString(path).contains(folder);
}

bool names_classes(const std::string& source, const std::vector<std::string>& paths) {
    static const std::set<std::string> splits{"train", "training", "test",      "testing",
                                              "val",   "valid",    "validation"};
    std::set<std::string> parts;
    for (const std::string& path : paths) {
        parts.insert(path_part(source, path).value_or(""));
    }
    std::set<std::string> words;
    for (const std::string& part : parts) {
        words.insert(path_part("@name", folded(part) + ".x").value_or(""));
    }
    return words.size() >= 2 && !words.contains("") &&
           std::ranges::none_of(words, [](const std::string& word) { return splits.contains(word); });
}

std::string name_without_ids(const std::vector<std::string>& paths, int version) {
    std::map<qsizetype, QStringList> after_dot; // The key is the number of dots before the text.
    QStringList last_parts;
    for (const std::string& path : paths) {
        const QString text = QString::fromStdString(path);
        const QStringList sections = name_span(text).in(text).split('.');
        for (qsizetype index = 1; index < sections.size(); ++index) {
            after_dot[index].append(sections[index]);
        }
        const std::vector<PathSpan> parts = name_parts(text, name_span(text));
        last_parts.append(parts.size() < 2 ? "" : parts.back().in(text));
    }
    for (const auto& [index, texts] : after_dot) {
        if (texts.size() == std::ssize(paths) && are_random_ids(texts)) {
            return "@stem";
        }
    }
    const char* usual = are_random_ids(last_parts) ? R"(@([^/]+)[ _-]\w+\.\w+$)" : "@name";
    if (version < 3) {
        return usual;
    }
    // Edge Impulse's names are like "walk.json.2k97q7c2m.ingestion-6d5f8c7b9-4f7kq.json".
    const auto has_id_after_words = [](const std::string& path) {
        const std::string stem = path_part("@stem", path).value_or("");
        return !has_digit(QString::fromStdString(stem)) &&
               has_date_or_id(path_part("@file", path).value_or("").substr(stem.size()));
    };
    const auto is_plain = [](const std::string& path) {
        return path_part("@stem", path) == path_part("@name", path);
    };
    if (std::ranges::all_of(paths, has_id_after_words) && !std::ranges::all_of(paths, is_plain) &&
        names_classes("@stem", paths)) {
        return "@stem";
    }
    const auto has_id = [](const std::string& path) {
        return has_date_or_id(path.substr(path.rfind('/') + 1));
    };
    if (const auto part = std::ranges::all_of(paths, has_id) ? telling_part(paths) : std::nullopt) {
        return *part;
    }
    // Some pieces of a long id have no digit by chance. Words that were meant come in every name, and recur.
    std::map<std::string, int> tails;
    for (const std::string& path : paths) {
        const std::size_t lead = path_words(path_part("@words", path).value_or("") + ".x").size();
        const std::vector<std::string> words = path_words(path_part("@name", path).value_or("") + ".x");
        ++tails[join({words.begin() + static_cast<std::ptrdiff_t>(std::min(lead, words.size())), words.end()},
                     " ")];
    }
    const auto length = [](const auto& tail) {
        return tail.first.empty() ? -1 : std::ranges::count(tail.first, ' ');
    };
    const auto [shortest, longest] = std::ranges::minmax_element(tails, {}, length);
    if (tails.size() > 1 && 2 * std::ranges::count_if(paths, has_id) > std::ssize(paths) &&
        (length(*shortest) != length(*longest) || tails.size() == paths.size()) &&
        names_classes("@words", paths)) {
        return "@words";
    }
    return usual;
}

std::string folder_without_ids(const std::vector<std::string>& paths, int levels_up, int version) {
    const std::string folder = levels_up == 1 ? "@folder" : fmt::format("@folder{}", levels_up);
    const auto has_id = [&](const std::string& path) {
        return has_date_or_id(path_part(folder, path).value_or(""));
    };
    return version >= 3 && std::ranges::all_of(paths, has_id) ? folder + ":words" : folder;
}

std::vector<PathPiece> path_pieces(const std::string& path) {
    const QString text = QString::fromStdString(path);
    constexpr qsizetype most_levels = 9;
    std::vector<PathPiece> pieces;
    for (int level = static_cast<int>(std::min(text.count('/'), most_levels)); level >= 0; --level) {
        const std::vector<PathSpan> parts = name_parts(text, folder_span(text, level));
        for (int place = 0; place < std::ssize(parts); ++place) {
            pieces.push_back({static_cast<int>(parts[place].begin), static_cast<int>(parts[place].end), level,
                              place, static_cast<int>(parts.size())});
        }
    }
    return pieces;
}

bool part_covers(const std::string& source, const std::string& path, const PathPiece& piece) {
    const std::vector<PathSpan> spans =
        find_part(source, QString::fromStdString(path)).value_or(std::vector<PathSpan>());
    return std::ranges::any_of(
        spans, [&](const PathSpan& span) { return span.begin < piece.end && span.end > piece.begin; });
}

std::string source_of_pieces(const PathPiece& first, const PathPiece& last,
                             const std::vector<std::string>& paths) {
    std::string name = first.level == 0   ? "@file"
                       : first.level == 1 ? "@folder"
                                          : fmt::format("@folder{}", first.level);
    if (first.place == 0 && last.place + 1 == last.count) {
        return name;
    }
    const std::string start = first.level == 0 ? "@" : name + ":";
    const bool one = first.place == last.place;
    const std::string forwards = start + (one ? fmt::format("part{}", first.place + 1)
                                              : fmt::format("part{}-{}", first.place + 1, last.place + 1));
    const std::string backwards =
        start + (one ? fmt::format("last{}", last.count - last.place)
                     : fmt::format("part{}-last{}", first.place + 1, last.count - last.place));
    // Where the names differ in length, the right count finds a part in every name, and the fewest different
    // ones.
    const auto misfit = [&](const std::string& source) {
        std::set<std::string> parts;
        for (const std::string& path : paths) {
            parts.insert(folded(path_part(source, path).value_or("")));
        }
        return std::pair(parts.contains(""), parts.size());
    };
    return misfit(backwards) < misfit(forwards) ? backwards : forwards;
}

} // namespace tacet
