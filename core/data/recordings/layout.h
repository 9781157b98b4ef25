// How the files were put together into one sheet: the choices made, and the roles that follow from them.
#pragma once

#include "data/recipe.h"
#include "data/recordings/resample.h"

namespace tacet {

// What became of one file.
struct FileUse {
    std::string path;
    int rows = 0;
    bool intervals = false; // It holds labels for the other files.
    FilePair pair;          // Both names are empty unless devices have their own files.
};

struct Layout {
    // These are the recipe's settings with every guess filled in.
    LayoutSettings settings;

    // These roles are settled by joining or resampling. What is empty is left to be guessed.
    std::string label;
    std::string group;
    std::string time;
    std::vector<DeviceColumns> devices;

    OwnRows own = OwnRows(); // It is empty unless a whole table was brought to a lower rate.
    bool still_to_lower =
        false; // Devices were joined at a multiple of the rate, so that labels keep their own times.
    bool resampled = false;
    double row_seconds = 0;         // This is 0 unless the rows were resampled to a known rate.
    std::vector<std::string> steps; // Each says for users what was done, as in "joined row for row".
    std::vector<FileUse> files;
};

} // namespace tacet
