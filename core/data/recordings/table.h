// A sheet whose columns have roles and whose rows are cut into samples: all that does not depend on the seed.
#pragma once

#include "data/infer/motion_sensors.h"
#include "data/recordings/layout.h"
#include "data/recordings/sequence.h"
#include "data/samples/split.h"
#include "data/source.h"

namespace tacet {

struct Table {
    std::string name;
    std::string sha256;
    Recipe recipe;
    std::shared_ptr<const Sheet> sheet;
    Roles roles;
    std::vector<DeviceSensors> sensors; // There is an entry for each device.
    std::vector<std::string> units;     // There is one for each column, which may be empty.

    std::vector<std::string> classes;
    std::vector<std::string> group_names; // It is empty if the groups are just the recordings.
    Sequence sequence;
    SampleIndex samples;
    SplitKind split = SplitKind::random;
    double row_seconds = 0;
    Warnings warnings;

    // Whether the order of rows is time. A table that is merely sorted has no clock.
    bool has_clock() const { return !roles.time.empty() || recipe.window_length() > 1 || recipe.period; }
};

// The steps of read_table(), for a caller that tries several recipes on the same files.
struct LoadedSheet {
    std::string name;
    std::shared_ptr<const Sheet> sheet;
};

Recipe
effective_recipe(const DataSource& source); // It starts from a demo's own, or a folder's tacet-recipe.json.
LoadedSheet load_sheet(const std::string& path, const Recipe& recipe, const Progress& progress = {},
                       std::vector<FileUse>* files = nullptr);
std::shared_ptr<const Table> make_table(const LoadedSheet& loaded, const Recipe& recipe, Roles roles,
                                        const Progress& progress = {});

} // namespace tacet
