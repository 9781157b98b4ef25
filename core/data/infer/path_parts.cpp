#include "data/infer/path_parts.h"

#include "data/read/sheet.h"
#include "support/error.h"

#include <QRegularExpression>

#include <algorithm>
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

std::vector<PathSpan> name_parts(const QString& path) {
    static const QRegularExpression part(R"([^\s_.()-]+)");
    const PathSpan name = name_span(path);
    std::vector<PathSpan> parts;
    for (const QRegularExpressionMatch& match : part.globalMatch(path.left(name.end), name.begin)) {
        parts.push_back({match.capturedStart(), match.capturedEnd()});
    }
    return parts;
}

// The parts with digits, or those without. Beside a year, "Mar" and "PM" count as digits.
std::vector<PathSpan> words_or_numbers(const QString& path, bool numbers) {
    static const QRegularExpression year(R"((?<!\d)(19|20)\d\d(?!\d))");
    static const QRegularExpression calendar(
        "^(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|"
        "nov(ember)?|dec(ember)?|mon|tue|wed|thu|fri|sat|sun|am|pm|at|utc|gmt)$",
        QRegularExpression::CaseInsensitiveOption);
    const bool dated = name_span(path).in(path).contains(year);
    std::vector<PathSpan> parts = name_parts(path);
    const qsizetype first = parts.empty() ? 0 : parts[0].begin;
    std::erase_if(parts, [&](const PathSpan& part) {
        const QString text = part.in(path);
        const bool of_date = dated && part.begin != first && text.contains(calendar);
        return text == "*" || (has_digit(text) || of_date) != numbers;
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

std::optional<std::vector<PathSpan>> find_part(const std::string& source, const QString& path) {
    static const QRegularExpression syntax(R"(^@(path|file|stem|name|number|folder(\d?)|part(\d)(\+?))$)");
    const QString text = QString::fromStdString(source);
    const QRegularExpressionMatch match = syntax.match(text);
    if (!match.hasMatch()) {
        return text.startsWith('@') && text.contains('(')
                   ? std::optional(std::vector{pattern_span(text.mid(1), path)})
                   : std::nullopt;
    }
    PathSpan span = name_span(path);
    if (source == "@name" || source == "@number") {
        return words_or_numbers(path, source == "@number");
    }
    if (source == "@path") {
        span = {0, path.size()};
    } else if (source == "@stem") {
        span.end = span.begin + span.in(path).section('.', 0, 0).size();
    } else if (source.starts_with("@folder")) {
        span = folder_span(path, std::max(1, match.captured(2).toInt()));
    } else if (source.starts_with("@part")) {
        const std::vector<PathSpan> parts = name_parts(path);
        const int index = match.captured(3).toInt() - 1;
        span = index < 0 || index >= std::ssize(parts)
                   ? PathSpan()
                   : PathSpan{parts[index].begin, (source.ends_with('+') ? parts.back() : parts[index]).end};
    }
    return std::vector{span};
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
        for (const PathSpan& span : words_or_numbers(text, true)) {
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
            letters.match(name_parts(text).empty() ? "" : name_parts(text)[0].in(text));
        if (word.hasMatch()) {
            text.replace(name.begin + word.capturedStart(), word.capturedLength(), "*");
        }
    }
    for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
        text.replace(span->begin, span->end - span->begin, span->end > span->begin ? "*" : "");
    }
    return text.replace(stars, "*").toStdString();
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
    static const QRegularExpression folder("(^|/)test(ing)?([ _-]?(set|data))?/",
                                           QRegularExpression::CaseInsensitiveOption);
    return QString::fromStdString(path).contains(folder);
}

bool in_training_folder(const std::string& path) {
    static const QRegularExpression folder("(^|/)train(ing)?([ _-]?(set|data))?/",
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

std::string name_without_ids(const std::vector<std::string>& paths) {
    std::map<qsizetype, QStringList> after_dot; // The key is the number of dots before the text.
    QStringList last_parts;
    for (const std::string& path : paths) {
        const QString text = QString::fromStdString(path);
        const QStringList sections = name_span(text).in(text).split('.');
        for (qsizetype index = 1; index < sections.size(); ++index) {
            after_dot[index].append(sections[index]);
        }
        const std::vector<PathSpan> parts = name_parts(text);
        last_parts.append(parts.size() < 2 ? "" : parts.back().in(text));
    }
    for (const auto& [index, texts] : after_dot) {
        if (texts.size() == std::ssize(paths) && are_random_ids(texts)) {
            return "@stem";
        }
    }
    return are_random_ids(last_parts) ? R"(@([^/]+)[ _-]\w+\.\w+$)" : "@name";
}

} // namespace tacet
