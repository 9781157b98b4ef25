// What the names of columns and files suggest, and how a recipe refers to columns.
#pragma once

#include "data/infer/path_parts.h"
#include "data/read/sheet.h"
#include "data/recipe.h"

namespace tacet {

enum class NameKind { other, label, group, time, calendar, row_number };

// `rank` orders the names of a kind: 0 is the most telling.
NameKind name_kind(const std::string& name, int* rank = nullptr);

bool mentions_time(const std::string& name);
bool mentions_rows(const std::string& name); // Examples are "first_row" and "start_sample".

// Whether the name may be that of one part of a time stamp, as "hh", "msec" and "header.stamp.nanosec" may.
bool names_time_part(const std::string& name);

// Whether people or a model would have filled in such a column, as in "anomaly", "is_fault" and "label_fine".
bool names_annotation(const std::string& name);

// These recognise the columns of a long table, which has a row for each reading.
bool names_sensor(const std::string& name); // Examples are "sensor", "entity_id" and "topic".
bool names_unit(const std::string& name);   // "device" or "type" may name a sensor or a group.
bool names_value(const std::string& name);  // Examples are "value" and "state".

// These recognise a file of intervals and its columns.
bool names_labels(const std::string& word); // Examples are "labels" and "annotations".
bool names_start(const std::string& name);
bool names_end(const std::string& name);
bool names_duration(const std::string& name);
bool names_recording(const std::string& name); // Examples are "file", "subject" and "run".

// Whether the name consists of words for sensors or for where they are worn, as "left_wrist" and "Gyro2" do.
bool names_device(const std::string& name);

// Gives the unit of a name such as "time_ms" or "t (s)", or 0 if the name does not say.
double seconds_per_unit(const std::string& name);

// Columns that share a prefix make one device, and any other is its own.
std::vector<DeviceColumns> devices_by_prefix(const std::vector<std::string>& names);

class ColumnFinder {
public:
    explicit ColumnFinder(const Sheet& sheet);

    // Finds a column by its name in any letter case, or gives -1.
    int named(const std::string& name) const;

    // Finds a column by its name, or by its number from 1.
    int single(const std::string& selector) const;

    // Finds columns also by range ("3-8", "ax-gz") or glob.
    std::vector<int> find_all(const std::string& selector) const;

    // Does the same, but if there are none it throws an InputError that says what `purpose` asked for.
    std::vector<int> select(const std::string& selector, const std::string& purpose) const;

    // The same for selectors with commas between them.
    std::vector<int> select_list(const std::string& selectors, const std::string& purpose) const;

    [[noreturn]] void refuse(const std::string& selector, const std::string& purpose) const;

private:
    const Sheet& sheet_;
    std::unordered_map<std::string, int> exact_;
    std::unordered_map<std::string, int> folded_;
};

} // namespace tacet
