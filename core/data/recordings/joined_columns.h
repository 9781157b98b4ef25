// The columns of a joined sheet: their names, where their cells come from, and the roles that they keep.
#pragma once

#include "data/recordings/join.h"

namespace tacet {

struct JoinedColumn {
    struct Source {
        int device = 0;
        int column = 0;
    };

    std::string name;
    std::vector<Source> sources; // Only what devices have in common, such as the label, has several.
    bool is_signal = false;      // It holds amounts, which may be averaged, rather than codes.
};

struct JoinedColumns {
    std::vector<JoinedColumn> columns;
    int time = -1; // This is an index into `columns`.

    // For each device, these are columns of its own sheet, or -1.
    std::vector<int> clocks;
    std::vector<int> groups;
};

// Also fills in the label, group, time and devices of `layout`.
JoinedColumns plan_columns(const std::vector<DeviceSheet>& devices, const Recipe& recipe, Layout& layout,
                           Warnings& warnings);

} // namespace tacet
