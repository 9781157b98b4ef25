#include "data/infer/roles.h"

#include "data/infer/column_names.h"
#include "data/infer/motion_sensors.h"
#include "data/limits.h"
#include "data/read/cells.h"
#include "data/read/header_rows.h"
#include "data/recordings/clock.h"
#include "data/recordings/layout.h"

#include <algorithm>
#include <set>

namespace tacet {
namespace {

constexpr int most_guessed_categories = 64;

class RoleAssigner {
public:
    RoleAssigner(const Sheet& sheet, const Recipe& recipe, const Progress& progress)
        : sheet_(sheet), recipe_(recipe), finder_(sheet), width_(static_cast<int>(sheet.columns.size())),
          taken_(width_), wanted_(width_), kinds_(width_), ranks_(width_),
          states_group_(!recipe.group.empty()) {
        roles_.unused.resize(width_);
        for (const SheetFile& file : sheet.files) {
            if (paths_.empty() || paths_.back() != file.path) {
                paths_.push_back(file.path);
            }
        }
        if (const auto& layout = sheet.layout) {
            recipe_.label = recipe.label.empty() ? layout->label : recipe.label;
            recipe_.group = recipe.group.empty() ? layout->group : recipe.group;
            recipe_.time = layout->time.empty() || recipe.time.starts_with('@') ? recipe.time : layout->time;
        }
        for (int column = 0; column < width_; ++column) {
            progress.report(static_cast<double>(column) / width_, "Examining columns");
            roles_.facts.push_back(examine(sheet.columns[column]));
            roles_.categorical.push_back(roles_.facts.back().is_text() ||
                                         declared(column) == Declared::category);
            kinds_[column] = name_kind(name(column), &ranks_[column]);
        }
        find_time_parts();
    }

    Roles run() {
        roles_.label = stated(recipe_.label, "the label");
        roles_.group = stated(recipe_.group, "the group");
        roles_.time = recipe_.time == "@row" ? recipe_.time : stated(recipe_.time, "the time");
        read_selections();
        const std::vector<DeviceColumns> joined =
            recipe_.devices.empty() && sheet_.layout ? sheet_.layout->devices : std::vector<DeviceColumns>();
        keep_joined_channels(joined);
        if (recipe_.label.empty()) {
            guess_label();
        }
        if (recipe_.group.empty()) {
            guess_group();
        }
        find_test_files();
        if (recipe_.time.empty()) {
            guess_time();
        }
        for (int column = 0; column < width_; ++column) {
            if (open(column)) {
                set_aside_if_no_reading(column);
            }
        }
        make_devices(joined);
        return std::move(roles_);
    }

private:
    const std::string& name(int column) const { return sheet_.columns[column].name; }
    Declared declared(int column) const { return sheet_.columns[column].declared; }
    const ColumnFacts& facts(int column) const { return roles_.facts[column]; }

    // A column is open to guesses if the recipe neither gives it a role nor names it as a channel.
    bool open(int column) const { return !taken_[column] && !wanted_[column]; }

    std::string take(int column) {
        taken_[column] = true;
        return name(column);
    }

    void set_aside(int column, const char* reason) {
        taken_[column] = true;
        roles_.unused[column] = reason;
    }

    // Beside another part of a time stamp, "min" is no minimum, and "ms" or "seconds" is no clock of its own.
    void find_time_parts() {
        const auto is_part = [&](int c) {
            return c >= 0 && c < width_ &&
                   (kinds_[c] == NameKind::calendar || (facts(c).whole && names_time_part(name(c))));
        };
        const auto is_stamp = [&](int c) { return is_part(c) || (c >= 0 && c < width_ && is_time(c)); };
        for (int column = 0; column < width_; ++column) {
            const ColumnFacts& f = facts(column);
            const bool cycles = f.falls >= std::ssize(sheet_.files) && 2 * f.falls <= f.rises;
            if (names_time_part(name(column)) && !sheet_.columns[column].has_dates &&
                (is_time(column) ? cycles && is_part(column - 1)
                                 : f.whole && !runs_one_way(sheet_, f) &&
                                       (is_stamp(column - 1) || is_part(column + 1)))) {
                kinds_[column] = NameKind::calendar;
            }
        }
    }

    bool has_few_codes(int column) const {
        return (facts(column).whole || facts(column).is_text()) &&
               facts(column).distinct <= most_guessed_categories;
    }

    // A logger writes its events, and people their notes, in a column that is otherwise empty.
    bool holds_events(int column) const {
        const ColumnFacts& f = facts(column);
        const bool has_no_heading = sheet_.named && name(column) == fmt::format("column{}", column + 1);
        return ((f.is_text() || has_no_heading) && f.missing > 9 * (f.is_text() ? f.texts : f.numbers)) ||
               (has_few_codes(column) && f.texts + f.missing > 0 && is_optional_name(name(column)));
    }

    std::string stated(const std::string& source, const std::string& purpose) {
        if (source.empty() || source == "@none") {
            return {};
        }
        const int column = finder_.single(source);
        if (column < 0 && !path_part(source, "")) {
            finder_.refuse(source, purpose);
        }
        if (column >= 0 && name(column) == roles_.label) {
            throw InputError("\"{}\" cannot be both the label and {}.", name(column), purpose);
        }
        return column < 0 ? source : take(column);
    }

    void read_selections() {
        for (const std::string& selector : recipe_.ignore) {
            for (const int column : finder_.select_list(selector, "ignoring")) {
                if (!taken_[column]) {
                    set_aside(column, "ignored");
                }
            }
        }
        for (const std::string& selector : recipe_.categorical) {
            for (const int column : finder_.select_list(selector, "categories")) {
                roles_.categorical[column] = true;
            }
        }
        for (const DeviceColumns& device : recipe_.devices) {
            for (const std::string& selector : device.columns) {
                const int column = finder_.single(selector);
                if (column >= 0 && taken_[column] && roles_.unused[column].empty()) {
                    throw InputError(
                        "\"{}\" is the label, group or time, so it cannot belong to the device \"{}\".",
                        name(column), device.name);
                }
                if (column >= 0) {
                    wanted_[column] = true;
                }
            }
        }
    }

    // Joining has already told readings from bookkeeping. Repeated readings must not now pass for groups.
    void keep_joined_channels(const std::vector<DeviceColumns>& joined) {
        for (const DeviceColumns& device : joined) {
            for (const std::string& channel : device.columns) {
                const int column = finder_.named(channel);
                wanted_[column] = !facts(column).is_text() && kinds_[column] != NameKind::label;
            }
        }
    }

    // The open column that passes `test` and has the most telling name, or -1.
    int best(const std::function<bool(int)>& test) const {
        int found = -1;
        for (int column = 0; column < width_; ++column) {
            if (open(column) && test(column) && (found < 0 || ranks_[column] < ranks_[found])) {
                found = column;
            }
        }
        return found;
    }

    bool repeats(int column) const {
        return facts(column).distinct >= 2 &&
               facts(column).distinct <= std::min(limits::classes, std::max(2, sheet_.rows() / 2));
    }

    std::set<std::string> path_parts(const std::string& source) const {
        std::set<std::string> parts;
        for (const std::string& path : paths_) {
            parts.insert(folded(*path_part(source, path)));
        }
        return parts;
    }

    void take_doubtful_label(int column) {
        roles_.label = take(column);
        roles_.warnings.add("The column \"{}\" is taken to be the label. If it is not, choose another label.",
                            roles_.label);
    }

    void guess_label() {
        const bool has_axes = finder_.named("x") >= 0 || finder_.named("z") >= 0;
        int column = best([&](int c) { return declared(c) == Declared::label && facts(c).distinct > 1; });
        if (column < 0) {
            column = best([&](int c) { return kinds_[c] == NameKind::label && facts(c).distinct > 0; });
        }
        if (column >= 0) {
            roles_.label = take(column);
            return;
        }
        column = best([&](int c) { return has_few_codes(c) && repeats(c) && names_annotation(name(c)); });
        if (column >= 0) {
            take_doubtful_label(column);
            return;
        }
        const auto candidate = [&](int c) {
            return open(c) && kinds_[c] == NameKind::other && repeats(c) && !sheet_.columns[c].has_dates &&
                   declared(c) != Declared::no_reading;
        };
        const int version = recipe_.version;
        for (const std::string& source :
             {folder_without_ids(paths_, 1, version), name_without_ids(paths_, version),
              folder_without_ids(paths_, 2, version)}) {
            if (roles_.label.empty() && source != recipe_.group && names_classes(source, paths_) &&
                !(candidate(width_ - 1) && facts(width_ - 1).is_text() && !holds_events(width_ - 1))) {
                roles_.label = source;
            }
        }
        for (int c = 0; c < width_; ++c) {
            column = candidate(c) && (column < 0 || !holds_events(c)) &&
                             (facts(c).is_text() || (!has_axes && folded(name(c)) == "y" && facts(c).whole))
                         ? c
                         : column;
        }
        for (const int c : {width_ - 1, 0}) {
            const bool few_codes =
                facts(c).whole && facts(c).distinct <= std::min(most_guessed_categories, sheet_.rows() / 4);
            column = column < 0 && candidate(c) && few_codes ? c : column;
        }
        if (roles_.label.empty() && column >= 0) {
            take_doubtful_label(column);
        } else if (!roles_.label.empty()) {
            roles_.warnings.add(
                "Labels are taken from the names of the {} ({}). If that is wrong, choose another label.",
                roles_.label.starts_with("@folder") ? "folders" : "files", roles_.label);
        }
    }

    // Whether values stay for many rows and never come back, as the number of a run does and a sensor does
    // not.
    bool marks_blocks(int column) const {
        constexpr int fewest_blocks = 3;
        constexpr int shortest_block = 5;
        const ColumnFacts& f = facts(column);
        return (f.whole || f.is_text()) && f.blocks == f.distinct && f.blocks >= fewest_blocks &&
               f.numbers + f.texts >= shortest_block * f.blocks && !is_time(column);
    }

    void guess_group() {
        const auto usable = [&](int c) {
            // An "entry_id" that counts the rows would put neighbours on both sides of the split.
            return facts(c).distinct >= 2 && facts(c).distinct < sheet_.rows() &&
                   !runs_one_way(sheet_, facts(c));
        };
        int column = best([&](int c) { return kinds_[c] == NameKind::group && usable(c); });
        if (column < 0) {
            column = best([&](int c) { return folded(name(c)) == "id" && repeats(c); });
        }
        if (column < 0 && paths_.size() == 1) {
            column = best([&](int c) { return marks_blocks(c) && !restates(c, roles_.label); });
            if (column >= 0) {
                roles_.warnings.add("\"{}\" marks blocks of rows, so it is taken to be the group. If it is a "
                                    "sensor, give it a device.",
                                    name(column));
            }
        }
        if (column >= 0) {
            roles_.group = take(column);
        } else if (paths_.size() > 1) {
            // What recurs across the classes, as in "p1/walk.csv", "walk/p1.csv" and "walk_p1.csv", is a
            // subject.
            roles_.group = "@path";
            const bool by_folder = roles_.label == "@folder" || roles_.label.starts_with("@folder:");
            const bool by_id = recipe_.label.empty() && roles_.label != "@name" &&
                               roles_.label == name_without_ids(paths_, recipe_.version);
            for (const char* source :
                 {by_folder ? "@file" : "@folder", roles_.label == "@name" ? "@number" : "@path"}) {
                const std::set<std::string> parts = path_parts(source);
                if (source != roles_.label && parts.size() >= 2 && !parts.contains("")) {
                    // A joined recording has a star in its path, so its folder makes the better name.
                    const bool joined = paths_[0].find('*') != std::string::npos;
                    roles_.group = parts.size() < paths_.size() || (joined && !by_folder) ? source : "@path";
                    break;
                }
            }
            for (const char* source : {"@part1", "@part2", "@part3"}) { // An example is "walk/p1_walk.csv".
                if ((by_folder || by_id) && roles_.group == "@path" && recurs_across_classes(source)) {
                    roles_.group = source;
                }
            }
        }
    }

    // Folders for training and testing decide the split, so no group may lie in both.
    void find_test_files() {
        const auto tests = [](const std::string& path) {
            return in_test_folder(path) && !in_training_folder(path);
        };
        if (!recipe_.split.empty() || !recipe_.hold_out.empty() ||
            (states_group_ && recipe_.group != "@path") || std::ranges::none_of(paths_, tests) ||
            std::ranges::none_of(paths_, in_training_folder)) {
            return;
        }
        std::map<std::uint64_t, bool> sides;
        const int column = finder_.named(roles_.group);
        bool straddles = column < 0;
        for (int file = 0; file < std::ssize(sheet_.files); ++file) {
            const bool side = tests(sheet_.files[file].path);
            roles_.test_files.push_back(side);
            for (int row = sheet_.files[file].first_row; !straddles && row < sheet_.end_of_file(file);
                 ++row) {
                straddles =
                    sides.try_emplace(std::bit_cast<std::uint64_t>(sheet_.columns[column].cells[row]), side)
                        .first->second != side;
            }
        }
        if (straddles && column >= 0) {
            set_aside(column, "a group");
        }
        roles_.group = straddles ? "@path" : roles_.group;
    }

    bool recurs_across_classes(const std::string& source) const {
        std::set<std::pair<std::string, std::string>> pairs;
        for (const std::string& path : paths_) {
            pairs.emplace(folded(*path_part(source, path)), *path_part(roles_.label, path));
        }
        const std::set<std::string> parts = path_parts(source);
        return parts.size() >= 2 && !parts.contains("") && pairs.size() >= 2 * parts.size();
    }

    bool is_time(int column) const { return holds_times(sheet_.columns[column], facts(column)); }

    void guess_time() {
        if (const int column = find_clock(
                sheet_,
                [&](int c) { return open(c) && facts(c).distinct > 1 && kinds_[c] != NameKind::calendar; });
            column >= 0) {
            roles_.time = take(column);
            if (!is_time(column)) {
                roles_.warnings.add(
                    "\"{}\" runs one way from row to row, so it is taken to be the time. If it is a "
                    "sensor, give it a device.",
                    name(column));
            }
        } else if (const int unread =
                       best([&](int c) { return kinds_[c] == NameKind::time && facts(c).is_text(); });
                   unread >= 0) {
            roles_.time = "@row";
            roles_.warnings.add(
                "The times in \"{}\" cannot be read, so the order of the rows stands for time.",
                name(unread));
        } else if (best([&](int c) { return kinds_[c] == NameKind::calendar; }) >= 0) {
            roles_.time = "@row";
        }
    }

    bool restates(int column, const std::string& role) const {
        const int other = role.empty() ? -1 : finder_.named(role);
        return other >= 0 && repeats(column) && facts(column).distinct == facts(other).distinct &&
               sheet_.rows() >= rows_to_see_a_trend &&
               one_to_one(sheet_.columns[column], sheet_.columns[other]);
    }

    // Text that only divides the classes more finely or more coarsely, or that names them, was written by
    // whoever labelled them. So were numbers for three classes or more; two may be those of a switch.
    bool is_another_label(int column) const {
        if (kinds_[column] == NameKind::label || (has_few_codes(column) && names_annotation(name(column)))) {
            return true;
        }
        const int label = finder_.named(roles_.label);
        if (label < 0 || !repeats(column) || sheet_.rows() < rows_to_see_a_trend) {
            return false;
        }
        if (!facts(column).is_text()) {
            return facts(column).whole && facts(column).distinct > 2 && recipe_.version >= 3 &&
                   restates(column, roles_.label);
        }
        const auto is_class = [&](const std::string& text) {
            return text.size() > 1 && std::ranges::count(sheet_.columns[label].texts(), text) > 0;
        };
        return (restates(column, roles_.label) ||
                std::ranges::count_if(sheet_.columns[column].texts(), is_class) > 2 ||
                (sheet_.rows() >= rows_to_see_a_trend * facts(column).distinct && !marks_blocks(column) &&
                 (determines(sheet_.columns[column], sheet_.columns[label]) ||
                  determines(sheet_.columns[label], sheet_.columns[column]))));
    }

    void set_aside_if_no_reading(int column) {
        const ColumnFacts& f = facts(column);
        const NameKind kind = kinds_[column];
        if (f.numbers + f.texts == 0) {
            set_aside(column, "empty");
        } else if (declared(column) > Declared::category) {
            set_aside(column, "no reading, as its file says");
        } else if (is_time(column) || kind == NameKind::calendar) {
            set_aside(column, "a time");
        } else if (kind ==
                   NameKind::group) { // NOLINT(bugprone-branch-clone): the order of the reasons matters
            set_aside(column, "a group");
        } else if (numbers_rows(sheet_, column, f) ||
                   (kind == NameKind::row_number && (f.whole || f.is_text()))) {
            set_aside(column, "a row number");
        } else if (runs_one_way(sheet_, f)) {
            set_aside(column, "a counter");
            roles_.warnings.add(
                "\"{}\" runs one way from row to row, like a clock, and is not used. If it is a "
                "sensor, give it a device.",
                name(column));
        } else if (holds_events(column) && kind != NameKind::label) {
            set_aside(column, "a list of events");
            roles_.events.push_back(column);
        } else if (is_another_label(column)) {
            set_aside(column, "another label");
            roles_.warnings.add(
                "\"{}\" looks like another label, and is not used. If it is a sensor, give it a device.",
                name(column));
        } else if (restates(column, roles_.group) && (f.is_text() || f.whole) && f.distinct > 2) {
            set_aside(column, "a group");
        } else if (marks_blocks(column)) {
            set_aside(column, "a group");
            roles_.warnings.add("\"{}\" marks blocks of rows, like a group, and is not used. If it is a "
                                "sensor, give it a device.",
                                name(column));
        } else if (f.is_text() && f.distinct == 1 && f.missing == 0) {
            set_aside(column, "always the same");
        } else if (f.is_text() &&
                   (f.distinct > most_guessed_categories || (f.distinct > 8 && f.distinct > f.texts / 2))) {
            set_aside(column, "free text");
            const auto& cells = sheet_.columns[column].cells;
            const auto row = std::ranges::find_if(
                cells, [](double cell) { return std::isnan(cell) && !Column::is_empty(cell); });
            roles_.warnings.add(
                "{}: \"{}\" holds text such as \"{}\", which is neither a number nor one of a few "
                "categories. The column is not used.",
                sheet_.where(static_cast<int>(row - cells.begin())), name(column),
                excerpt(sheet_.columns[column].text(*row)));
        } else if (restates(column, roles_.label)) {
            roles_.warnings.add("\"{}\" gives the label away. If it is no sensor, ignore it.", name(column));
        }
    }

    void make_devices(std::vector<DeviceColumns> joined) {
        for (DeviceColumns& device : joined) {
            std::erase_if(device.columns,
                          [&](const std::string& channel) { return taken_[finder_.named(channel)]; });
        }
        std::erase_if(joined, [](const DeviceColumns& device) { return device.columns.empty(); });
        std::vector<DeviceColumns> devices = recipe_.devices.empty() ? std::move(joined) : recipe_.devices;
        if (devices.empty()) {
            std::vector<std::string> names;
            for (int column = 0; column < width_; ++column) {
                if (!taken_[column]) {
                    names.push_back(name(column));
                }
            }
            devices = devices_by_prefix(names);
        }
        if (recipe_.devices.empty()) {
            // Files with their own clocks are of one device only if their names say who wears both.
            std::vector<DeviceColumns> united = unite_motion_sensors(devices, recipe_);
            const bool own_files = sheet_.layout && path_part(sheet_.layout->settings.device_from, "");
            if (!own_files || std::ranges::count(united, lone_device_name, &DeviceColumns::name) == 0) {
                devices = std::move(united);
            }
        }
        std::vector<const DeviceColumns*> owners(width_);
        for (const DeviceColumns& device : devices) {
            std::vector<int> columns;
            for (const std::string& selector : device.columns) {
                for (const int column :
                     finder_.select(selector, fmt::format("the device \"{}\"", device.name))) {
                    if (owners[column] != nullptr && owners[column] != &device) {
                        throw InputError("\"{}\" belongs to both \"{}\" and \"{}\".", name(column),
                                         owners[column]->name, device.name);
                    }
                    if (!taken_[column] && std::exchange(owners[column], &device) == nullptr) {
                        columns.push_back(column);
                    }
                }
            }
            if (columns.empty()) {
                throw InputError("The device \"{}\" has no column that holds readings.", device.name);
            }
            roles_.devices.push_back({device.name, std::move(columns)});
        }
        for (int column = 0; column < width_; ++column) {
            if (!taken_[column] && owners[column] == nullptr) {
                set_aside(column, "in no device");
            }
        }
    }

    const Sheet& sheet_;
    Recipe recipe_; // It also holds the roles that joining devices settled.
    std::vector<std::string> paths_;
    ColumnFinder finder_;
    int width_;
    std::vector<bool> taken_;
    std::vector<bool> wanted_;
    std::vector<NameKind> kinds_;
    std::vector<int> ranks_;
    bool states_group_;
    Roles roles_;
};

} // namespace

Roles assign_roles(const Sheet& sheet, const Recipe& recipe, const Progress& progress) {
    return RoleAssigner(sheet, recipe, progress).run();
}

Recipe pin_roles(Recipe recipe, const Sheet& sheet, const Roles& roles) {
    constexpr std::size_t long_run = 12; // More neighbouring columns than this are written as a range.
    recipe.layout = sheet.layout ? sheet.layout->settings : recipe.layout;
    recipe.label = roles.label;
    // A stated column of groups would set the folder for testing aside.
    if (roles.test_files.empty() || roles.group == "@path") {
        recipe.group = roles.group.empty() ? "@none" : roles.group;
    }
    recipe.time = roles.time.empty() ? "@none" : roles.time;
    recipe.devices.clear();
    for (const DeviceRoles& device : roles.devices) {
        std::vector<std::string> names;
        names.reserve(device.columns.size());
        for (const int column : device.columns) {
            names.push_back(sheet.columns[column].name);
        }
        const auto apart = [](int column, int next) { return next != column + 1; };
        if (names.size() > long_run &&
            std::ranges::adjacent_find(device.columns, apart) == device.columns.end()) {
            names = {names.front() + "-" + names.back()};
        }
        recipe.devices.push_back({device.name, std::move(names)});
    }
    return recipe;
}

} // namespace tacet
