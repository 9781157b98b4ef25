// What a table holds, for users to check before they train.
#pragma once

#include "data/recordings/table.h"

namespace tacet {

struct ColumnOverview {
    std::string name;
    std::string device;
    bool categorical = false;
    double mean = 0; // These three are NaN for categories.
    double minimum = 0;
    double maximum = 0;
    int missing = 0;
    std::optional<std::string> unit; // This is what its file or the recipe states.

    void members(auto&& visit) {
        visit("name", name);
        visit("device", device);
        visit("categorical", categorical);
        visit("mean", mean);
        visit("minimum", minimum);
        visit("maximum", maximum);
        visit("missing", missing);
        visit("unit", unit);
    }
};

struct ClassOverview {
    std::string name;
    int samples = 0;
    int train = 0;
    int test = 0;
};

struct Overview {
    DataSummary summary;
    std::vector<ColumnOverview> columns; // These are the channels, summed up over all rows in use.
    std::vector<ClassOverview> classes;
};

// The number of files that were read, which after joining is more than the number of recordings.
std::size_t count_files(const Sheet& sheet);

Overview make_overview(const Table& table, int seed, const Progress& progress = {});

} // namespace tacet
