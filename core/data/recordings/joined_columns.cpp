#include "data/recordings/joined_columns.h"

#include "data/infer/column_names.h"
#include "data/infer/path_parts.h"
#include "data/infer/roles.h"
#include "data/recordings/clock.h"

#include <algorithm>

namespace tacet {
namespace {

bool holds_text(const Column& column) {
    return column.texts().size() > 1 && examine(column).is_text();
}

// The column that the recipe states for a role or, if it states none, that has a name of that kind.
int role_column(const Sheet& sheet, const std::string& stated, NameKind kind) {
    if (!stated.empty()) {
        return ColumnFinder(sheet).named(stated);
    }
    std::pair best(std::numeric_limits<int>::max(), -1);
    for (int column = 0; column < std::ssize(sheet.columns); ++column) {
        if (int rank = 0;
            name_kind(sheet.columns[column].name, &rank) == kind && (best.second < 0 || rank < best.first)) {
            best = {rank, column};
        }
    }
    return best.second;
}

// Keeps the columns of a table that is only resampled. Its roles are guessed first, because averaging and
// dropping rows would hide what tells a counter or a code from a sensor.
JoinedColumns keep_columns(const Sheet& sheet, const Recipe& recipe, Layout& layout, Warnings& warnings) {
    const ColumnFinder finder(sheet);
    const auto present = [&](const std::string& stated, const std::string& settled) {
        const std::string& source = stated.empty() ? settled : stated;
        return source.empty() || source.starts_with('@') || finder.single(source) >= 0 ? source : "@none";
    };
    Recipe lenient = recipe;
    lenient.label = present(recipe.label, layout.label);
    lenient.group = present(recipe.group, layout.group);
    lenient.time = present(layout.time, recipe.time);
    lenient.devices = recipe.devices.empty() ? layout.devices : recipe.devices;
    const Roles roles = assign_roles(sheet, lenient);
    warnings.add(roles.warnings);
    layout.label = roles.label;
    layout.group = roles.group.empty() ? "@none" : roles.group;
    layout.time = roles.time.empty() ? "@none" : roles.time;
    layout.devices.clear();

    JoinedColumns joined{
        {}, finder.named(roles.time), {finder.named(roles.time)}, {finder.named(roles.group)}};
    for (int column = 0; column < std::ssize(sheet.columns); ++column) {
        const std::string& name = sheet.columns[column].name;
        joined.columns.push_back(
            {name, {{0, column}}, !roles.categorical[column] && name != roles.label && name != roles.group});
    }
    for (const DeviceRoles& device : roles.devices) {
        layout.devices.push_back({device.name});
        for (const int column : device.columns) {
            layout.devices.back().columns.push_back(sheet.columns[column].name);
        }
    }
    return joined;
}

class ColumnPlanner {
public:
    ColumnPlanner(const std::vector<DeviceSheet>& devices, const Recipe& recipe, Layout& layout,
                  Warnings& warnings)
        : devices_(devices), recipe_(recipe), layout_(layout), warnings_(warnings) {}

    JoinedColumns run() {
        for (const DeviceSheet& device : devices_) {
            joined_.clocks.push_back(clock_column(device.sheet, recipe_));
            joined_.groups.push_back(role_column(device.sheet, recipe_.group, NameKind::group));
            labels_.push_back(role_column(device.sheet, recipe_.label, NameKind::label));
            for (const Column& column : device.sheet.columns) {
                text_columns_[folded(column.name)] += device.sheet.named && holds_text(column) ? 1 : 0;
            }
        }
        joined_.time = add_common(joined_.clocks);
        add_common(joined_.groups);
        add_common(labels_);
        std::vector<std::vector<int>> channels;
        channels.reserve(devices_.size());
        for (int device = 0; device < std::ssize(devices_); ++device) {
            channels.push_back(add_own_columns(device));
        }
        settle_names();
        layout_.time = joined_.time >= 0 ? joined_.columns[joined_.time].name : "";
        name_devices(channels);
        return std::move(joined_);
    }

private:
    // Adds one column for what the given column of each device holds, and returns its index or -1.
    int add_common(const std::vector<int>& columns) {
        JoinedColumn common;
        for (int device = 0; device < std::ssize(columns); ++device) {
            if (columns[device] >= 0) {
                common.name = common.sources.empty() ? devices_[device].sheet.columns[columns[device]].name
                                                     : common.name;
                common.sources.push_back({device, columns[device]});
            }
        }
        if (common.sources.empty()) {
            return -1;
        }
        joined_.columns.push_back(std::move(common));
        return static_cast<int>(joined_.columns.size()) - 1;
    }

    // Which of a device's columns hold readings. Bookkeeping is easier to see before rows are repeated.
    std::vector<bool> find_readings(int device) const {
        const Sheet& sheet = devices_[device].sheet;
        std::vector<bool> readings(sheet.columns.size(), !recipe_.devices.empty());
        if (recipe_.devices.empty()) {
            const auto name = [&](int column) { return column < 0 ? "@none" : sheet.columns[column].name; };
            const Roles roles = assign_roles(sheet, {.label = name(labels_[device]),
                                                     .group = name(joined_.groups[device]),
                                                     .time = name(joined_.clocks[device])});
            for (std::size_t column = 0; column < readings.size(); ++column) {
                readings[column] = roles.unused[column].empty();
            }
            warnings_.add(devices_[device].from_long_table ? Warnings() : roles.warnings);
        }
        return readings;
    }

    // The columns that are the device's alone, without those that a long table leaves empty for it.
    std::vector<int> own_columns(int device) {
        const DeviceSheet& source = devices_[device];
        std::vector<int> own;
        for (int index = 0; index < std::ssize(source.sheet.columns); ++index) {
            const Column& column = source.sheet.columns[index];
            if (index == joined_.clocks[device] || index == joined_.groups[device] ||
                index == labels_[device] ||
                (source.from_long_table &&
                 (column.has_dates || std::ranges::all_of(column.cells, Column::is_empty)))) {
                continue;
            }
            // Text that several devices log under one name, such as "state", describes the recording.
            if (text_columns_[folded(column.name)] > 1 &&
                !(source.from_long_table && names_value(column.name))) {
                const auto [place, added] =
                    common_texts_.emplace(folded(column.name), joined_.columns.size());
                if (added) {
                    joined_.columns.push_back({column.name});
                }
                joined_.columns[place->second].sources.push_back({device, index});
            } else {
                own.push_back(index);
            }
        }
        return own;
    }

    // Returns the indexes of the new columns that are the device's channels.
    std::vector<int> add_own_columns(int device) {
        const DeviceSheet& source = devices_[device];
        const std::vector<int> own = own_columns(device);
        const std::vector<bool> readings = find_readings(device);
        std::vector<int> channels;
        for (const int index : own) {
            const Column& column = source.sheet.columns[index];
            const bool is_value = source.from_long_table && (own.size() == 1 || names_value(column.name));
            if (is_value || readings[index]) {
                channels.push_back(static_cast<int>(joined_.columns.size()));
            }
            const std::string name = is_value              ? source.name
                                     : !source.sheet.named ? fmt::format("{}_{}", source.name, index + 1)
                                     : folded(column.name).starts_with(folded(source.name))
                                         ? column.name
                                         : source.name + "_" + column.name;
            joined_.columns.push_back({name, {{device, index}}, !holds_text(column)});
        }
        return channels;
    }

    // Makes the names distinct, and marks the columns that the recipe says hold codes.
    void settle_names() {
        std::vector<std::string> names;
        names.reserve(joined_.columns.size());
        for (const JoinedColumn& column : joined_.columns) {
            names.push_back(column.name);
        }
        Sheet header{.named = true};
        header.name_columns(names);
        for (std::size_t index = 0; index < names.size(); ++index) {
            joined_.columns[index].name = header.columns[index].name;
        }
        const ColumnFinder finder(header);
        std::vector<int> codes{finder.single(recipe_.label), finder.single(recipe_.group)};
        for (const std::string& selector : recipe_.categorical) {
            std::ranges::copy(finder.select_list(selector, "categories"), std::back_inserter(codes));
        }
        for (const int column : codes) {
            if (column >= 0) {
                joined_.columns[column].is_signal = false;
            }
        }
    }

    // The sensors of a long table that give one value each are grouped by their names, as columns are.
    void name_devices(const std::vector<std::vector<int>>& channels) {
        std::vector<std::string> single_values;
        for (std::size_t device = 0; device < devices_.size(); ++device) {
            DeviceColumns entry{devices_[device].name};
            for (const int column : channels[device]) {
                entry.columns.push_back(joined_.columns[column].name);
            }
            if (devices_[device].from_long_table && entry.columns == std::vector{entry.name}) {
                single_values.push_back(entry.name);
            } else if (!entry.columns.empty()) {
                layout_.devices.push_back(std::move(entry));
            }
        }
        for (DeviceColumns& entry : devices_by_prefix(single_values)) {
            const auto same = std::ranges::find(layout_.devices, entry.name, &DeviceColumns::name);
            if (same == layout_.devices.end()) {
                layout_.devices.push_back(std::move(entry));
            } else {
                std::ranges::copy(entry.columns, std::back_inserter(same->columns));
            }
        }
    }

    const std::vector<DeviceSheet>& devices_;
    const Recipe& recipe_;
    Layout& layout_;
    Warnings& warnings_;
    JoinedColumns joined_;
    std::vector<int> labels_;                 // For each device, this is its label column or -1.
    std::map<std::string, int> text_columns_; // This counts the devices that hold text under each name.
    std::map<std::string, std::size_t> common_texts_;
};

} // namespace

JoinedColumns plan_columns(const std::vector<DeviceSheet>& devices, const Recipe& recipe, Layout& layout,
                           Warnings& warnings) {
    return devices[0].name.empty() ? keep_columns(devices[0].sheet, recipe, layout, warnings)
                                   : ColumnPlanner(devices, recipe, layout, warnings).run();
}

} // namespace tacet
