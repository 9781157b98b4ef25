// An export in memory, and the careful way onto the disk.
#pragma once

#include "firmware/manifest.h"

#include <map>
#include <string>
#include <vector>

namespace tacet::firmware {

struct Bundle {
    Manifest manifest;                        // write_bundle() lists the files in it
    std::map<std::string, std::string> files; // by their paths within the folder
    std::vector<std::string> warnings;        // write_bundle() returns these before its own
};

// Replaces the files of an earlier export and touches no others; one that the user has edited is kept under
// another name, which the returned warnings give. Throws InputError if a stranger's file is in the way, and
// JobError if the disk refuses. Either way the folder is left as it was. Ctrl+C and requests to terminate
// wait until the files are swapped. If the process is killed outright, the next call puts the folder right.
std::vector<std::string> write_bundle(const Bundle& bundle, const std::string& folder);

} // namespace tacet::firmware
