// What the import dialog shows of some data under one recipe.
#pragma once

#include "common/chart.h"
#include "data/overview.h"

namespace tacet::ui {

// Goes as far as it can: the columns are there to correct even if they make no data set yet.
struct Preview {
    std::string path;
    Recipe recipe;
    LoadedSheet loaded;
    std::optional<Roles> roles;
    std::shared_ptr<const Table> table; // It is null if there is an error.
    Overview overview;
    std::string error;
    std::string error_key; // This is the recipe's key that mends the error, if one does.

    std::vector<FileUse> files;
    Codes labels;
    std::vector<double> seconds; // This is the time of each row, if the clock's unit is known.

    std::vector<std::string> warnings() const;
    bool has_columns_of(const Preview& other) const;
};

// Reads the files again only if `earlier`, which may be null, read others or read them differently.
Preview make_preview(const std::string& path, const Recipe& recipe, const Preview* earlier,
                     const Progress& progress);

enum class Use { number, categories, label, group, time, unused };

struct ColumnUse {
    Use use = Use::unused;
    std::string device; // Only numbers and categories have one.
    int device_number = -1;
};

std::vector<ColumnUse> column_uses(const Preview& preview);

// The recipe after giving `columns` a use. With no device named, a channel stays in its own or gets one.
Recipe with_use(const Preview& preview, const std::vector<int>& columns, Use use,
                const std::string& device = {});

// Joining renames the columns, so this also forgets what the recipe says of single columns.
void take_devices_from(Recipe& recipe, const std::string& source);

Chart class_chart(const Preview& preview);

} // namespace tacet::ui
