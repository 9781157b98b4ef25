#include "data/read/times.h"

#include "data/read/scanner.h"

#include <QDate>
#include <QLocale>
#include <QRegularExpression>

#include <array>
#include <cmath>
#include <string>
#include <unordered_map>

namespace tacet {
namespace {

constexpr double day_seconds = 86400;

// The stand-in for an open date counts 32 x 32 days a year. Negated, it lies below every real date.
constexpr double latest_open_date = -1900.0 * 32 * 32 * day_seconds;

double midnight(QDate date) {
    return static_cast<double>(QDate(1970, 1, 1).daysTo(date)) * day_seconds;
}

// Takes "Z", "+01:00" or "UTC-5", and returns how many seconds the zone is ahead. A name alone counts as UTC.
int take_zone(Scanner& scanner) {
    Scanner named = scanner;
    const std::string_view name =
        named.take_while([](char letter) { return letter >= 'A' && letter <= 'Z'; });
    if (name.size() >= 3 && name.size() <= 4 && name.ends_with('T')) {
        scanner = named;
    }
    for (const char* zone : {"z", "utc", "gmt"}) {
        scanner.take(zone);
    }
    Scanner offset = scanner;
    const char sign = offset.take_one_of("+-");
    const int hours = offset.number(2);
    offset.take(":");
    const std::string_view minutes = offset.digits();
    if (sign == 0 || hours < 0 || hours > 14 || (minutes.size() != 2 && !minutes.empty())) {
        return 0;
    }
    scanner = offset;
    return (sign == '+' ? 60 : -60) * (hours * 60 + std::max(0, Scanner{minutes}.number(2)));
}

// Reads "10:00", "10:00:00.25 PM", "10:00:00+01:00" or the minutes and seconds "59:07.5". QTime drops what is
// finer than a millisecond, and with it the whole read of a stamped log takes 1.2 times as long.
std::optional<double> parse_clock(Scanner scanner) {
    int first = scanner.number(3);
    const int second = scanner.take(":") ? scanner.number(2) : -1;
    // In "59:07:500" the third part counts milliseconds.
    const bool has_third =
        Scanner{scanner.rest.substr(scanner.rest.empty() ? 0 : 1)}.digits().size() != 3 && scanner.take(":");
    double seconds = has_third ? scanner.number(2) : 0;
    const bool has_fraction = scanner.take("::") || scanner.take_one_of(".,:") != 0;
    if (first < 0 || second < 0 || second > 59 || seconds < 0 || seconds > 60 ||
        (first > 99 && !has_third && !has_fraction)) {
        return std::nullopt;
    }
    double weight = 1;
    // Zephyr puts a comma between the milliseconds and the microseconds.
    for (bool more = has_fraction; more;) {
        const std::string_view digits = scanner.digits();
        for (const char digit : digits) {
            seconds += (digit - '0') * (weight /= 10);
        }
        more = digits.size() == 3 && scanner.rest.size() == 4 && scanner.take(",");
    }
    if (!scanner.rest.empty()) {
        scanner.take_all_of(" \xC2\xA0\xE2\x80\xAF"); // These include the two no-break spaces.
        if (const bool afternoon = scanner.take("pm"); afternoon || scanner.take("am")) {
            first = first % 12 + (afternoon ? 12 : 0);
        }
        scanner.take_all_of(" ");
        seconds -= take_zone(scanner);
    }
    const int unit = has_fraction && !has_third ? 1 : 60;
    return scanner.rest.empty() ? std::optional((first * 60 + second) * unit + seconds) : std::nullopt;
}

QDate date_in(const QString& text, std::initializer_list<const char*> formats) {
    for (const char* format : formats) {
        if (const QDate date = QLocale::c().toDate(text, format); date.isValid()) {
            return date;
        }
    }
    return {};
}

// Reads what passes for a date only in front of a clock: "20240305T", "Mar 5 ", "03-05 " or "2 days, ".
std::optional<double> parse_partial_date(const QString& text) {
    static const QRegularExpression shape(
        R"(^(?:(\d{1,5}) days?,? |((?:19|20)\d{6})[T_ ]|([A-Za-z]{3} +\d\d?|\d\d-\d\d) )$)");
    const QRegularExpressionMatch match = shape.match(text);
    if (match.capturedLength(1) > 0) {
        return match.capturedView(1).toInt() * day_seconds;
    }
    // A missing year is a leap year, so that every day exists.
    const QString whole =
        match.captured(2) + (match.capturedLength(3) > 0 ? "1972 " + match.captured(3).simplified() : "");
    const QDate date = match.hasMatch() ? date_in(whole, {"yyyyMMdd", "yyyy MMM d", "yyyy MM-dd"}) : QDate();
    return date.isValid() ? std::optional(midnight(date)) : std::nullopt;
}

// Returns the date's midnight, or its stand-in if the day and the month could be either way round.
std::optional<double> parse_date(std::string_view spelling) {
    static const QRegularExpression weekday(
        R"(\(?\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b\)?,? ?)");
    static const QRegularExpression shape(
        R"(^(\d{1,4}|[A-Za-z]+)[-/., \x{5E74}] ?(\d{1,2}|[A-Za-z]+)([-/., \x{6708}]) ?(\d{1,4})(?:[T,_\x{65E5}]|[/.-] | - )? *$)");
    const QString text = QString::fromUtf8(spelling).remove(weekday);
    const QRegularExpressionMatch match = shape.match(text);
    if (!match.hasMatch()) {
        return parse_partial_date(text);
    }
    const int first = match.capturedView(1).toInt();
    const QString mark = match.captured(3);
    const QString century = first <= 31 && match.capturedLength(4) == 2 ? "20" : "";
    const QString words = match.captured(1) + ' ' + match.captured(2) + ' ' + century + match.captured(4);
    QDate date;
    if (words[0].isLetter() || match.capturedView(2)[0].isLetter()) {
        date = date_in(
            words, {"d MMM yyyy", "d MMMM yyyy", "MMM d yyyy", "MMMM d yyyy", "yyyy MMM d", "yyyy MMMM d"});
    } else if (mark == " " || mark == ",") {
        return std::nullopt;
    } else if (first > 31 || mark == ".") {
        date = date_in(words, {"yyyy M d", "d M yyyy"});
    } else if (const int year = date_in(words, {"d M yyyy", "M d yyyy"}).year(); year > 1900) {
        return -((year * 32 + first) * 32 + match.capturedView(2).toInt()) * day_seconds;
    }
    return date.isValid() ? std::optional(midnight(date)) : std::nullopt;
}

// Qt takes over a microsecond for a date, and a log has few different ones, so they are remembered.
std::optional<double> remembered_date(std::string_view text) {
    constexpr std::size_t most_dates = 50'000;
    thread_local std::unordered_map<std::string, std::optional<double>> dates;
    if (dates.size() > most_dates) {
        dates.clear();
    }
    const auto [entry, added] = dates.try_emplace(std::string(text));
    if (added) {
        entry->second = parse_date(text);
    }
    return entry->second;
}

std::optional<double> parse_date_then_clock(std::string_view text) {
    const std::size_t colon = text.find(':');
    std::size_t start = std::min(colon, text.size());
    while (colon < text.size() && start > 0 && is_digit(text[start - 1])) {
        --start;
    }
    const std::optional<double> clock = colon < text.size() ? parse_clock({text.substr(start)}) : 0;
    if (!clock || start == 0) {
        return clock;
    }
    const std::optional<double> date = remembered_date(text.substr(0, start));
    if (date && *date <= latest_open_date) {
        return *clock >= 0 && *clock < day_seconds ? std::optional(*date - *clock) : std::nullopt;
    }
    return date ? std::optional(*date + *clock) : std::nullopt;
}

// Rewrites the rarer spellings as a date and then a clock.
std::optional<double> parse_respelt(std::string_view spelling) {
    static const std::array<std::pair<QRegularExpression, QString>, 5> spellings{{
        // These are "20240305T100000.25" and "2024-03-05_10-00-00".
        {QRegularExpression(R"(^(\d{8})[T_ -](\d\d)(\d\d)(\d\d)[._-]?(\d*)(Z|[+-]\d{4})?$)"),
         R"(\1 \2:\3:\4.\5\6)"},
        {QRegularExpression(R"(^(\d+[-/.]\d+[-/.]\d+)[T_ -](\d\d?)[-._](\d\d)[-._](\d\d)(?:[-._,](\d+))?$)"),
         R"(\1 \2:\3:\4.\5)"},
        // C and Java write "Tue Mar  5 10:00:00 2024".
        {QRegularExpression(R"(^(?:\w{3} )?([A-Za-z]{3}) +(\d\d?) (\d+:\S+(?: \S+)?) (\d{4})$)"),
         R"(\1 \2 \4 \3)"},
        {QRegularExpression(R"(^(\d+:[\d:.]+(?: ?[AP]M)?),? (\d+[-/.]\d+[-/.]\d+)$)"), R"(\2 \1)"},
        {QRegularExpression(R"(^(\d+)h ?(\d\d?)m(?:in)? ?(\d\d?(?:\.\d+)?)s$)"), R"(\1:\2:\3)"},
    }};
    QString text = QString::fromUtf8(spelling);
    for (const auto& [pattern, replacement] : spellings) {
        if (pattern.match(text).hasMatch()) {
            return parse_date_then_clock(text.replace(pattern, replacement).toStdString());
        }
    }
    return std::nullopt;
}

// Most text that is tried for a time is a row of numbers, split at the wrong separator. This spares it Qt.
bool starts_like_date(std::string_view text) {
    const auto is_letter = [](char letter) { return static_cast<unsigned char>(letter) >= 'A'; };
    Scanner scanner{text};
    const std::size_t digits = scanner.digits().size();
    const bool marked = scanner.take_one_of("-/.") != 0;
    scanner.take(" ");
    return digits == 8 || std::ranges::any_of(text.substr(0, 6), is_letter) ||
           (marked && !scanner.digits().empty() && scanner.at_one_of("-/."));
}

} // namespace

std::optional<double> parse_time(std::string_view text) {
    constexpr std::size_t longest = 64;
    constexpr std::size_t longest_respelt = 35; // This spares a column of UUIDs the search.
    if (text.size() < 4 || text.size() > longest || std::ranges::none_of(text, is_digit) ||
        (text.find(':') == std::string_view::npos && !starts_like_date(text))) {
        return std::nullopt;
    }
    if (const std::optional<double> time = parse_date_then_clock(text)) {
        return time;
    }
    const bool plausible =
        text.size() <= longest_respelt && (is_digit(text[0]) || text.find(':') != std::string_view::npos);
    return plausible ? parse_respelt(text) : std::nullopt;
}

double epoch_tick(std::span<const double> cells) {
    const auto first = std::ranges::find_if(cells, [](double cell) { return !std::isnan(cell); });
    for (const double tick : {1.0, 1e-3, 1e-6, 1e-9}) {
        // These are the years 2011 to 2039. A counter since boot seldom starts within so narrow a range.
        if (first != cells.end() && *first * tick > 1.3e9 && *first * tick < 2.2e9) {
            return tick;
        }
    }
    return 0;
}

std::optional<OpenDate> open_date(double time) {
    if (!(time <= latest_open_date && time > 6 * latest_open_date)) {
        return std::nullopt;
    }
    const int days = static_cast<int>(-time / day_seconds);
    return OpenDate{days / 32 % 32, days % 32, days / (32 * 32), -time - days * day_seconds};
}

std::optional<double> settle_date(const OpenDate& date, bool day_first) {
    const QDate day(date.year, day_first ? date.second : date.first, day_first ? date.first : date.second);
    return day.isValid() ? std::optional(midnight(day) + date.seconds) : std::nullopt;
}

} // namespace tacet
