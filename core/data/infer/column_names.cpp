#include "data/infer/column_names.h"

#include "support/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <charconv>
#include <set>

namespace tacet {
namespace {

// "subjectID (raw)" gives "subject", "id", "raw".
QStringList words_of(const std::string& name) {
    static const QRegularExpression boundary(R"([^\p{L}\p{N}#]+|(?<=\p{Ll})(?=\p{Lu}))");
    QStringList words = QString::fromStdString(name).split(boundary, Qt::SkipEmptyParts);
    for (QString& word : words) {
        word = word.toLower();
    }
    return words;
}

QStringList list(const char* words) {
    return QString::fromUtf8(words).split(' ');
}

const QStringList& time_words() {
    static const QStringList words =
        list("timestamp datetime time date ts millis micros elapsed uptime clock zeit "
             "zeitstempel uhrzeit datum seconds milliseconds ticks tick epoch");
    return words;
}

bool has_word(const std::string& name, const QStringList& known) {
    return std::ranges::any_of(words_of(name), [&](const QString& word) { return known.contains(word); });
}

// Whether the name has one of the `known` words, and otherwise only `fillers` and numbers.
bool consists_of(const std::string& name, const QStringList& known, const QStringList& fillers) {
    static const QRegularExpression digits(R"(\d+)");
    bool found = false;
    for (QString word : words_of(name)) {
        found = known.contains(word.remove(digits)) || found;
        if (!word.isEmpty() && !known.contains(word) && !fillers.contains(word)) {
            return false;
        }
    }
    return found;
}

std::optional<int> whole_number(std::string_view text) {
    int number = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && stop == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// The first `words` words of a name, as written. A side such as "left" is no device by itself.
QString prefix_of(const QString& name, int words) {
    static const QRegularExpression boundary(
        R"([\s_.:/(\[-]+|(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=^[aAgGmM]|^acc|^gyr|^gyro|^mag)(?=[xyzXYZ]$))");
    static const QStringList sides = list("left right l r upper lower front rear");
    for (auto matches = boundary.globalMatch(name, 1); matches.hasNext();) {
        const QString prefix = name.left(matches.next().capturedStart());
        if (!(matches.hasNext() && sides.contains(prefix.toLower())) && --words == 0) {
            return prefix;
        }
    }
    return name;
}

std::vector<DeviceColumns> group_by_prefix(const std::vector<std::string>& names, int words) {
    std::vector<DeviceColumns> devices;
    std::map<QString, std::size_t> places;
    for (const std::string& name : names) {
        const QString prefix = prefix_of(QString::fromStdString(name), words);
        const auto [place, added] = places.emplace(prefix.toCaseFolded(), devices.size());
        if (added) {
            devices.push_back({prefix.toStdString()});
        }
        devices[place->second].columns.push_back(name);
    }
    return devices;
}

} // namespace

NameKind name_kind(const std::string& name, int* rank) {
    static const QStringList fillers = list("id no nr num number name code idx index");
    static const QStringList time_fillers = list("s ms us µs ns sec utc unix local stamp rel relative in t");
    static const std::vector<std::pair<NameKind, QStringList>> kinds{
        {NameKind::label,
         list("label labels class activity target gesture klasse category action posture outcome")},
        {NameKind::group,
         list("subject participant person user patient volunteer proband subj group animal session "
              "recording trial batch experiment file filename")},
        {NameKind::time, time_words()},
        {NameKind::calendar, list("year month day hour minute second weekday dt")},
        {NameKind::row_number,
         list("# row line sample seq sequence frame packet record unnamed uuid table counter crc checksum")}};
    QStringList words = words_of(name);
    if (words.size() == 1 && words[0].size() > 5 && words[0].endsWith("id")) {
        words = {words[0].chopped(2), "id"};
    }
    const bool identifies = words.size() > 1 && words.back() == "id";
    const bool numbering = words.removeIf([](const QString& word) { return fillers.contains(word); }) > 0;
    if (words.empty() || words[0] == "unnamed") {
        return numbering || !words.empty() ? NameKind::row_number : NameKind::other;
    }
    for (const auto& [kind, known] : kinds) {
        const auto fits = [&, is_time = kind == NameKind::time, &own = known](const QString& word) {
            return own.contains(word) || (is_time && time_fillers.contains(word));
        };
        const auto telling =
            std::ranges::find_if(known, [&](const QString& word) { return words.contains(word); });
        if (telling != known.end() && std::ranges::all_of(words, fits)) {
            if (rank != nullptr) {
                *rank = 2 * static_cast<int>(telling - known.begin()) + (numbering ? 1 : 0);
            }
            return kind;
        }
    }
    if (identifies && words_of(name).size() > 1) { // This takes "cow_id", but not "liquid".
        if (rank != nullptr) {
            *rank = std::numeric_limits<int>::max();
        }
        return NameKind::group;
    }
    return NameKind::other;
}

bool mentions_time(const std::string& name) {
    const QStringList words = words_of(name);
    return words.value(0) == "t" || words == QStringList("ms") ||
           std::ranges::any_of(words, [](const QString& word) { return time_words().contains(word); });
}

bool mentions_rows(const std::string& name) {
    return has_word(name, list("row rows sample samples index idx frame line"));
}

bool names_time_part(const std::string& name) {
    static const QStringList parts = list(
        "year yr yyyy month mon day dd doy dow week hour hours hr hh minute minutes min mm second "
        "seconds sec secs ss ms msec millis millisecond milliseconds us usec microsecond "
        "microseconds ns nsec nsecs nanosec nanoseconds subsec subseconds fraction milli micro nano nanos");
    static const QStringList fillers = list("time stamp timestamp header field rtc gps utc of julian");
    return consists_of(name, parts, fillers);
}

bool names_annotation(const std::string& name) {
    // Those of the first list are so in any company, as in "label_rater2" and "Machine failure".
    static const QStringList sure =
        list("label labels anomaly anomalies anomalous changepoint failure annotation "
             "annotated annotator rater truth groundtruth");
    static const QStringList marks =
        list("class activity gesture outlier fault attack gt behaviour behavior prediction predicted") + sure;
    static const QStringList fillers =
        list("is has flag id code type name true ground manual fine coarse sub main binary");
    return consists_of(name, marks, fillers) || has_word(name, sure) || folded(name) == "change_point";
}

bool names_sensor(const std::string& name) {
    return consists_of(name,
                       list("sensor entity channel signal variable metric measurement field tag topic "
                            "parameter quantity series"),
                       list("id name type key"));
}

bool names_unit(const std::string& name) {
    return consists_of(name, list("device node source type name key id location position placement axis"),
                       {});
}

bool names_value(const std::string& name) {
    return consists_of(name, list("value val state reading payload wert"), list("sensor raw"));
}

bool names_labels(const std::string& word) {
    static const QStringList words = list("label labels annotation annotations annot events intervals "
                                          "segments truth groundtruth activities markers");
    return words.contains(QString::fromStdString(word));
}

bool names_start(const std::string& name) {
    return has_word(name, list("start begin from onset first starttime tstart t0 started beginning"));
}

bool names_end(const std::string& name) {
    return has_word(name, list("end stop to until offset last finish endtime tend t1 ended"));
}

bool names_duration(const std::string& name) {
    return has_word(name, list("duration length dur"));
}

bool names_recording(const std::string& name) {
    return name_kind(name) == NameKind::group ||
           consists_of(name, list("run take path exp"), list("id no name"));
}

bool names_device(const std::string& name) {
    static const QStringList devices = list(
        "acc accel accelerometer acceleration gyr gyro gyroscope mag magn magnetometer compass imu gravity "
        "orientation "
        "rotation quaternion baro barometer pressure temp temperature humidity light lux gps location mic "
        "microphone "
        "ecg emg eeg eda gsr ppg bvp hr heart heartrate pedometer proximity co voltage current vibration "
        "sensor device dev node "
        "watch smartwatch phone smartphone band earbud glasses ring insole wrist ankle hip waist chest trunk "
        "torso "
        "thigh shin shank knee foot shoe hand arm forearm upperarm leg head neck back shoulder pocket belt");
    static const QStringList fillers = list(
        "a b c d left right l r upper lower front rear raw data log linear total uncalibrated rate worn");
    return consists_of(name, devices, fillers);
}

double seconds_per_unit(const std::string& name) {
    static const std::vector<std::pair<QStringList, double>> units{
        {list("s sec secs second seconds"), 1},
        {list("ms msec msecs millis millisec millisecond milliseconds"), 1e-3},
        {list("us µs μs usec usecs micros microsec microsecond microseconds"), 1e-6},
        {list("ns nsec nanos nanosecond nanoseconds"), 1e-9},
        {list("min mins minute minutes"), 60},
        {list("h hr hrs hour hours"), 3600},
        {list("days"), 86400}};
    for (const QString& word : words_of(name)) {
        for (const auto& [spellings, seconds] : units) {
            if (spellings.contains(word)) {
                return seconds;
            }
        }
    }
    return 0;
}

std::vector<DeviceColumns> devices_by_prefix(const std::vector<std::string>& names) {
    std::vector<DeviceColumns> devices = group_by_prefix(names, 1);
    if (devices.size() == 1) {
        // "imu_1_x" and "imu_2_x" are two devices, as are "sonar_1" and "sonar_2"; "wrist_x" and "wrist_y"
        // are one.
        std::vector<DeviceColumns> finer = group_by_prefix(names, 2);
        const auto numbered = [](const std::string& name) {
            return name.back() >= '0' && name.back() <= '9';
        };
        if (finer.size() > 1 && (finer.size() < names.size() || std::ranges::all_of(names, numbered))) {
            devices = std::move(finer);
        }
    }
    for (DeviceColumns& device : devices) {
        if (device.columns.size() == 1) {
            device.name = device.columns[0];
        }
    }
    return devices;
}

ColumnFinder::ColumnFinder(const Sheet& sheet) : sheet_(sheet) {
    for (int index = 0; index < std::ssize(sheet.columns); ++index) {
        exact_.emplace(sheet.columns[index].name, index);
        folded_.emplace(folded(sheet.columns[index].name), index);
    }
}

int ColumnFinder::named(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) {
        return found->second;
    }
    const auto found = folded_.find(folded(name));
    return found == folded_.end() ? -1 : found->second;
}

int ColumnFinder::single(const std::string& selector) const {
    const int column = named(selector);
    const int number = whole_number(selector).value_or(0);
    return column < 0 && number >= 1 && number <= std::ssize(sheet_.columns) ? number - 1 : column;
}

std::vector<int> ColumnFinder::find_all(const std::string& selector) const {
    if (const int column = single(selector); column >= 0) {
        return {column};
    }
    std::vector<int> columns;
    for (std::size_t dash = 0;
         columns.empty() && (dash = selector.find('-', dash + 1)) != std::string::npos;) {
        const int last = single(selector.substr(dash + 1));
        for (int column = single(selector.substr(0, dash)); column >= 0 && column <= last; ++column) {
            columns.push_back(column);
        }
    }
    if (columns.empty()) {
        // Qt's wildcards stop at a slash, which means nothing in "speed (m/s)".
        const auto flat = [](const std::string& text) {
            return QString::fromStdString(text).replace('/', QChar(1));
        };
        const QRegularExpression glob = QRegularExpression::fromWildcard(flat(selector), Qt::CaseInsensitive);
        for (int column = 0; glob.isValid() && column < std::ssize(sheet_.columns); ++column) {
            if (glob.match(flat(sheet_.columns[column].name)).hasMatch()) {
                columns.push_back(column);
            }
        }
    }
    return columns;
}

std::vector<int> ColumnFinder::select(const std::string& selector, const std::string& purpose) const {
    std::vector<int> columns = find_all(selector);
    if (columns.empty()) {
        refuse(selector, purpose);
    }
    return columns;
}

std::vector<int> ColumnFinder::select_list(const std::string& selectors, const std::string& purpose) const {
    std::vector<int> columns;
    for (const std::string& selector :
         single(selectors) >= 0 ? std::vector{selectors} : split_list(selectors)) {
        std::ranges::copy(select(selector, purpose), std::back_inserter(columns));
    }
    return columns;
}

void ColumnFinder::refuse(const std::string& selector, const std::string& purpose) const {
    std::vector<std::string> names(sheet_.columns.size());
    std::ranges::transform(sheet_.columns, names.begin(), excerpt, &Column::name);
    throw InputError("There is no column \"{}\" for {}. {}", selector, purpose,
                     sheet_.named ? fmt::format("The columns are {}.", listed(names, 12))
                                  : fmt::format("The data has no header, so give a number from 1 to {}.",
                                                sheet_.columns.size()));
}

} // namespace tacet
