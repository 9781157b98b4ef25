// Which columns are the label, the group, the time and each device's channels: as the recipe says, or
// guessed.
#pragma once

#include "data/infer/column_facts.h"
#include "data/recipe.h"

namespace tacet {

struct DeviceRoles {
    std::string name;
    std::vector<int> columns;
};

struct Roles {
    // Each is the name of a column, something such as "@folder", or empty.
    std::string label;
    std::string group;
    std::string time;

    std::vector<DeviceRoles> devices;

    std::vector<int> events; // These columns hold a logger's events, which may have rows of their own.

    // This says for each file whether it lies in a folder for testing. It is empty unless others lie in one
    // for training, and the recipe leaves the split open.
    std::vector<bool> test_files;

    // These have an entry for each column of the sheet.
    std::vector<ColumnFacts> facts;
    std::vector<bool> categorical;
    std::vector<std::string> unused; // This says why the column has no role, or is empty.

    Warnings warnings;
};

// Leaves the label empty if nothing suggests one. A column that is not there is an InputError.
Roles assign_roles(const Sheet& sheet, const Recipe& recipe, const Progress& progress = {});

// `recipe` with every guess spelt out, so that it means the same for other files and in later releases.
Recipe pin_roles(Recipe recipe, const Sheet& sheet, const Roles& roles);

} // namespace tacet
