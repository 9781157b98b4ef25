#include "data/recipe.h"

#include "data/catalogue/catalogue.h"
#include "data/limits.h"
#include "data/read/cells.h"
#include "data/source.h"
#include "support/files.h"
#include "support/text.h"

#include <QFileInfo>
#include <QJsonDocument>

#include <array>
#include <set>

namespace tacet {
namespace {

// A choice that may also be left empty, as "auto".
Setting choice(SettingText text, std::string& member, std::vector<std::string> choices) {
    choices.insert(choices.begin(), "auto");
    Setting result = setting(std::move(text), member, std::move(choices));
    result.get = [&member] { return QString::fromStdString(member.empty() ? "auto" : member); };
    result.store = [&member](const QJsonValue& value) {
        member = value == "auto" ? "" : value.toString().toStdString();
    };
    return result;
}

// People write 3 for "3", and one item for a list of one.
QJsonValue as_text(const QJsonValue& value) {
    return value.isDouble() ? QJsonValue(QString::fromStdString(fmt::format("{}", value.toDouble()))) : value;
}

QJsonArray as_texts(const QJsonValue& value) {
    QJsonArray texts;
    for (const auto& item : value.isArray() ? value.toArray() : QJsonArray{value}) {
        texts.append(as_text(item));
    }
    return texts;
}

std::map<std::string, std::string> read_map(const QJsonValue& value) {
    std::map<std::string, std::string> map;
    const auto object = from_json<QJsonObject>(value);
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
        map[entry.key().toStdString()] = from_json<std::string>(entry.value());
        json_detail::expect(!entry.key().isEmpty() && !entry.value().toString().isEmpty(),
                            "names that are not empty");
    }
    return map;
}

std::vector<DeviceColumns> read_devices(const QJsonValue& value) {
    std::vector<DeviceColumns> devices;
    std::set<std::string> names;
    for (const QJsonObject& device : from_json<std::vector<QJsonObject>>(value)) {
        devices.push_back({device["name"].toString().toStdString(),
                           from_json<std::vector<std::string>>(as_texts(device["columns"]))});
        json_detail::expect(!devices.back().name.empty() && !devices.back().columns.empty(),
                            "a name and columns");
        if (!names.insert(devices.back().name).second) {
            throw InputError("two are named \"{}\".", devices.back().name);
        }
    }
    return devices;
}

std::map<std::string, FilePair> read_pairs(const QJsonValue& value) {
    std::map<std::string, FilePair> pairs;
    const auto object = from_json<QJsonObject>(value);
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
        std::map<std::string, std::string> names = read_map(entry.value());
        pairs[entry.key().toStdString()] = {names["device"], names["recording"]};
        json_detail::expect(names.size() == 2, "a device and a recording");
    }
    return pairs;
}

QJsonObject pairs_to_json(const std::map<std::string, FilePair>& pairs) {
    QJsonObject object;
    for (const auto& [path, pair] : pairs) {
        QJsonObject names;
        for (const auto& [key, name] :
             {std::pair("device", pair.device), std::pair("recording", pair.recording)}) {
            if (!name.empty()) {
                names.insert(QLatin1String(key), to_json(name));
            }
        }
        object.insert(QString::fromStdString(path), names);
    }
    return object;
}

void read_key(Recipe& recipe, const Settings& fields, const std::string& key, const QJsonValue& value) {
    const auto field = std::ranges::find(fields, key, &Setting::name);
    if (field != fields.end() && field->kind != Setting::Kind::texts) {
        field->set(field->kind == Setting::Kind::text ? as_text(value) : value);
        return;
    }
    try {
        if (field != fields.end()) {
            field->set(as_texts(value));
        } else if (key == "devices") {
            recipe.devices = read_devices(value);
        } else if (key == "alongside" || key == "classes") {
            (key == "classes" ? recipe.classes : recipe.alongside) = read_map(value);
        } else if (key == "pairs") {
            recipe.layout.pairs = read_pairs(value);
        } else if (key == "column-names" && value.isArray()) {
            recipe.names = from_json<std::vector<std::string>>(value);
        } else if (key == "column-names") {
            recipe.column_names = from_json<std::string>(value);
        } else if (key != "version" && key != "about") {
            throw InputError("there is no such key.");
        }
    } catch (const InputError& error) {
        throw InputError("{}: {}", key, error.what());
    }
}

// The options that turn `base` into `wanted`, if options can.
std::optional<std::vector<std::string>> options_between(Recipe base, Recipe wanted) {
    Recipe blank;
    const Settings unset = blank.fields();
    const Settings base_fields = base.fields();
    std::vector<std::string> options = settings_to_arguments(wanted.fields(), base_fields);
    for (const Setting& field : wanted.fields()) {
        if (field.get() != find_setting(unset, field.name).get()) {
            find_setting(base_fields, field.name).store(field.get());
        }
    }
    if (base.devices != wanted.devices && !wanted.devices.empty()) {
        base.devices.clear();
        for (const DeviceColumns& device : wanted.devices) {
            options.insert(options.end(),
                           {"--device", fmt::format("{}={}", device.name, join(device.columns, ","))});
            base.devices.push_back(parse_device(options.back()));
        }
    }
    const auto is_name = [&](const std::string& option) {
        return option == "--device" ||
               std::ranges::any_of(unset, [&](const Setting& field) { return option == "--" + field.name; });
    };
    for (const std::string& option : options) {
        if (option.starts_with('-') && !is_name(option)) {
            return std::nullopt; // This value would pass for an option.
        }
    }
    return base == wanted ? std::optional(options) : std::nullopt;
}

} // namespace

Settings LayoutSettings::fields() {
    return {
        setting({"device-from", "Devices from",
                 "What names the device of each file or row: a part of the path such as @file or @part1, "
                 "the column of a long table, or @none if every file is a recording of its own."},
                device_from),
        setting({"recording-from", "Pair files by",
                 "What the files of one recording share: a part of the path, or @time for clocks that "
                 "overlap. By default, all of the path but the device."},
                recording_from),
        choice(
            {"join", "Join by",
             "How the rows of devices go together: by their clocks, by the time since each one's start, or "
             "row for row. By default by their clocks, if they have any."},
            join, {"time", "start", "rows"}),
        choice({"time-unit", "Time unit", "What the time column counts, if its name does not say."},
               time_unit, {"s", "ms", "us", "ns"}),
        setting({"rate", "Rate (Hz)",
                 "Resample to this many rows a second, which is at most the rate of the fastest device."},
                rate, {1e-9, 1e9}),
        choice(
            {"downsample", "Lower rate by",
             "Whether a row at a lower rate is the latest reading (pick, the default), or the average of the "
             "readings since the row before. The firmware's sensor must do the same."},
            downsample, {"pick", "average"}),
        choice({"gaps", "Gaps",
                "Whether a device that falls silent gives missing values or breaks the recording."},
               gaps, {"missing", "break"}),
        setting({"longest-gap", "Longest gap (s)",
                 "The seconds for which a reading stands in for later ones. By default five of its device's "
                 "periods."},
                longest_gap, {1e-9, 1e9}),
        setting({"intervals", "Interval files",
                 "The files that list labels as intervals, such as labels.csv, or @none. Repeatable."},
                intervals),
        setting({"interval-columns", "Their columns",
                 "The columns of each interval's start, end and label, as in 4,5,3. Without an end, each "
                 "lasts until the next."},
                interval_columns),
        choice({"interval-unit", "Their unit",
                "What intervals count: the readings' clock, seconds elapsed since the first row, rows from 1 "
                "or from 0 with the last included, or offsets from 0 with the last left out."},
               interval_unit, {"clock", "elapsed", "rows", "rows-from-0", "offsets"}),
        setting({"interval-match", "Matched by",
                 "A column of the intervals, and the column or part of the path that it must equal, as in "
                 "subject=@folder; or @none. Repeatable."},
                interval_match),
        setting({"interval-label", "Their class",
                 "The class of intervals that have no label column, such as fall."},
                interval_label),
        setting({"background", "Class between",
                 "The class of the rows outside every interval. By default they are unlabelled."},
                background),
        setting({"row-values", "Values in a row",
                 "Each line holds a whole window, as NanoEdge AI Studio writes it: this many values make one "
                 "row."},
                row_values, {1, 20000}),
    };
}

Settings Recipe::fields() {
    const Range rows{1, limits::window_length};
    Settings settings{
        setting({"label", "Label",
                 "The column that holds the class: a name, or a number from 1. Or @folder, @file or "
                 "@name (the file's name without its numbers)."},
                label),
        setting({"group", "Group",
                 "The column that names the subject or session, whose rows are held out together. "
                 "Or @path, @folder, @file or @none."},
                group),
        setting({"time", "Time", "The column that holds the time, @row for the order of the rows, or @none."},
                time),
        setting({"unlabelled", "Unlabelled",
                 "A value of the label, such as 0, that means a row has none. Repeatable."},
                unlabelled),
        setting({"drop", "Drop classes", "A class that is neither learnt nor scored. Repeatable."}, drop),
        setting({"ignore", "Ignore", "Columns to leave out. Repeatable; takes globs and ranges."}, ignore),
        setting({"one-device", "One device",
                 "All columns are read by one device, named board. What would have been devices are its "
                 "sensors."},
                one_device),
        setting(
            {"axes", "Three-axis sensors",
             "The three columns of a sensor that measures a vector, as in ax,ay,az; or @none. Repeatable. By "
             "default they are found by their names."},
            axes),
        choice(
            {"magnitude", "Magnitudes",
             "Whether the device computes the magnitude of each three-axis sensor as a further channel. By "
             "default it is chosen with the features."},
            magnitude, {"yes", "no"}),
        setting({"units", "Units",
                 "The unit of some columns, as in ax-az=m/s2, if their names do not say. Repeatable."},
                units),
        choice({"split", "Split",
                "What is held out for testing. By default whole groups, or else later rows, or else "
                "a random third. A random split flatters time series."},
               split, {"group", "time", "random", "none"}),
        setting({"hold-out", "Hold out",
                 "A group to test on, in place of those that the seed picks. Repeatable."},
                hold_out),
        setting({"window", "Window", "Rows in one sample."}, window, rows),
        setting({"stride", "Stride", "Rows from one window to the next; by default its length."}, stride,
                rows),
        setting({"features", "Features",
                 "What a window gives for each channel: raw, all, or any of " +
                     join(feature_set_names(every_feature()), ", ") +
                     ". By default (auto), those that pay on validation samples."},
                features),
        setting({"row-seconds", "Seconds per row", "The sampling period, if the time column does not tell."},
                period, {1e-9, 1e9}),
        setting({"categorical", "Categories", "Columns whose numbers are codes, not amounts. Repeatable."},
                categorical),
        setting({"missing", "Missing value",
                 "A number, such as -999, that means there was no reading. Repeatable."},
                missing),
        setting(
            {"files", "Files", "The files to read in a folder or archive, such as \"run*.csv\". Repeatable."},
            files),
        setting({"encoding", "Encoding",
                 "The encoding of the text, such as windows-1252 or UTF-16, if not UTF-8."},
                format.encoding),
        choice({"separator", "Separator", "What lies between the values of a row."}, format.separator,
               {"comma", "semicolon", "tab", "bar", "spaces"}),
        choice({"decimal", "Decimal mark", "Whether one and a half is 1.5 or 1,5."}, format.decimal,
               {"point", "comma"}),
        choice({"header", "Header", "Whether a line names the columns."}, format.header, {"yes", "no"}),
        choice({"dates", "Dates", "How to read 01/02/2024."}, format.dates, {"day-first", "month-first"}),
    };
    std::ranges::copy(layout.fields(), std::back_inserter(settings));
    return settings;
}

Recipe Recipe::from_json(const QJsonObject& json) {
    Recipe recipe;
    const Settings fields = recipe.fields();
    try {
        if (json["version"].toDouble() > recipe_version) {
            throw InputError("it has version {}, so it needs a newer Tacet.", json["version"].toDouble());
        }
        if (json.contains("version") && json["version"].toInt() < 1) {
            throw InputError("version must be from 1 to {}.", recipe_version);
        }
        recipe.version = std::max(2, json["version"].toInt(recipe_version));
        for (auto entry = json.begin(); entry != json.end(); ++entry) {
            read_key(recipe, fields, entry.key().toStdString(), entry.value());
        }
        recipe.features = split_list(join(recipe.features, ","));
        const FeatureSet set = recipe.statistics();
        // In version 1, naming no features meant the basic ones. "all" is spelt out so that it too keeps its
        // meaning.
        if (set != 0 && ((json["version"] == 1 && recipe.features.empty()) ||
                         std::ranges::count(recipe.features, "all") > 0)) {
            recipe.features = feature_set_names(set);
        }
        for (const std::string& match : recipe.layout.interval_match) {
            if (match != "@none" && match.find('=') == std::string::npos) {
                throw InputError("interval-match is \"{}\", but must be like subject=@folder.", match)
                    .fixed_by("interval-match");
            }
        }
        for (const std::string& unit : recipe.units) {
            if (unit.find('=') == std::string::npos) {
                throw InputError("units is \"{}\", but must be like ax-az=m/s2.", unit).fixed_by("units");
            }
        }
        for (const std::string& text : recipe.missing) {
            if (!parse_number(text)) {
                throw InputError("missing is \"{}\", but must be a number. Text in a column of numbers "
                                 "always counts as missing.",
                                 text);
            }
        }
    } catch (const InputError& error) {
        throw InputError("In the recipe or data options, {}", error.what()).fixed_by(error.key());
    }
    return recipe;
}

QJsonObject Recipe::to_json() const {
    Recipe copy = *this;
    Recipe blank;
    const QJsonObject unset = settings_to_json(blank.fields());
    QJsonObject json{{"version", version}};
    for (const Setting& field : copy.fields()) {
        if (const QString key = QString::fromStdString(field.name); field.get() != unset[key]) {
            json.insert(key, field.get());
        }
    }
    QJsonArray device_list;
    for (const DeviceColumns& device : devices) {
        device_list.append(
            QJsonObject{{"name", tacet::to_json(device.name)}, {"columns", tacet::to_json(device.columns)}});
    }
    if (!devices.empty()) {
        json.insert("devices", device_list);
    }
    for (const auto& [key, map] : {std::pair("alongside", &alongside), std::pair("classes", &classes)}) {
        QJsonObject object;
        for (const auto& [from, to] : *map) {
            object.insert(QString::fromStdString(from), tacet::to_json(to));
        }
        if (!object.empty()) {
            json.insert(QLatin1String(key), object);
        }
    }
    if (!column_names.empty()) {
        json.insert("column-names", tacet::to_json(column_names));
    } else if (!names.empty()) {
        json.insert("column-names", tacet::to_json(names));
    }
    if (!layout.pairs.empty()) {
        json.insert("pairs", pairs_to_json(layout.pairs));
    }
    return json;
}

std::map<std::string, std::string> Recipe::label_names() const {
    std::map<std::string, std::string> renames = classes;
    for (const std::vector<std::string>* list : {&unlabelled, &drop}) {
        for (const std::string& name : *list) {
            const std::optional<double> number = parse_number(name);
            renames[number ? fmt::format("{}", *number) : name] = "";
            for (auto& [from, to] : renames) {
                to = to == name ? "" : to;
            }
        }
    }
    return renames;
}

bool Recipe::chooses_features() const {
    return window_length() > 1 && (features.empty() || features == std::vector<std::string>{"auto"});
}

FeatureSet Recipe::statistics() const {
    const bool automatic = features.empty() || features == std::vector<std::string>{"auto"};
    const FeatureSet set = automatic ? basic_features : feature_set(features);
    return window_length() == 1 ? 0 : set;
}

std::string split_name(SplitKind kind) {
    switch (kind) {
    case SplitKind::group:
        return "group";
    case SplitKind::time:
        return "time";
    case SplitKind::random:
        return "random";
    case SplitKind::none:
        break;
    }
    return "none";
}

QJsonObject load_recipe(const std::string& name_file_or_json) {
    const std::string& text = name_file_or_json;
    std::vector<std::string> names;
    for (const PublicSet& set : public_sets()) {
        if (set.name == text) {
            return set.recipe;
        }
        names.push_back(set.name);
    }
    const bool is_json = trimmed(text).starts_with('{');
    const QFileInfo file(QString::fromStdString(text));
    if (!is_json && !file.isFile()) {
        throw InputError("There is no recipe file \"{}\". The built-in recipes are {}.", text,
                         join(names, ", "));
    }
    if (!is_json && file.size() > 4 * qint64{limits::line_bytes}) {
        throw InputError("{} is too large to be a recipe.", text);
    }
    QJsonObject json = is_json ? parse_json_object(QByteArray::fromStdString(text), "--recipe")
                               : parse_json_object(read_file(text), text);
    if (!is_json && !json.contains("version")) {
        json.insert("version", 1);
    }
    return Recipe::from_json(json).to_json();
}

void save_recipe(const std::string& file, const Recipe& recipe) {
    if (const QFileInfo old(QString::fromStdString(file)); old.isFile() && old.size() > 0) {
        try {
            load_recipe(old.absoluteFilePath().toStdString());
        } catch (const InputError&) {
            throw InputError("{} exists and is not a recipe, so it was left as it is. Choose another name.",
                             file);
        }
    }
    write_file(file, QJsonDocument(recipe.to_json()).toJson());
}

std::vector<std::string> split_list(std::string_view text) {
    std::vector<std::string> items(1);
    int depth = 0; // This counts open brackets, since "speed (m/s, raw)" is one name.
    for (const char letter : text) {
        depth += (letter == '(' || letter == '[' ? 1 : 0) -
                 ((letter == ')' || letter == ']') && depth > 0 ? 1 : 0);
        if (letter == ',' && depth == 0) {
            items.emplace_back();
        } else {
            items.back() += letter;
        }
    }
    for (std::string& item : items) {
        item = std::string(trimmed(item));
    }
    std::erase(items, "");
    return items;
}

DeviceColumns parse_device(const std::string& text) {
    const std::size_t equals = std::min(text.find('='), text.size());
    DeviceColumns device{std::string(trimmed(text.substr(0, equals))),
                         split_list(text.substr(std::min(equals + 1, text.size())))};
    if (device.name.empty() || device.columns.empty()) {
        throw InputError("--device is \"{}\", but must be like wrist=ax,ay,az or wrist=3-8 or wrist=wrist_*.",
                         text);
    }
    return device;
}

std::vector<std::string> data_arguments(const DataSource& source) {
    const Recipe wanted = Recipe::from_json(source.recipe);
    std::vector<std::string> best{
        "--recipe", QJsonDocument(wanted.to_json()).toJson(QJsonDocument::Compact).toStdString()};
    const auto consider = [&](std::vector<std::string> arguments, const Recipe& base) {
        if (const auto options = options_between(base, wanted)) {
            arguments.insert(arguments.end(), options->begin(), options->end());
            best = join(arguments, " ").size() <= join(best, " ").size() ? arguments : best;
        }
    };
    for (const PublicSet& set : public_sets()) {
        consider({"--recipe", set.name}, Recipe::from_json(set.recipe));
    }
    consider({}, {});
    best.insert(best.begin(),
                source.path.starts_with('-') && source.path != "-" ? "./" + source.path : source.path);
    return best;
}

} // namespace tacet
