#pragma once

#include "data/recordings/table.h"

namespace tacet {

// A hash of the values read. Separators, line ends, packing and the order of files do not change it.
// `labels` are those of the sheet's rows. What is digested depends on the version of the recipe, so that
// saved runs still know their data.
std::string digest(const Table& table, const Codes& labels, const std::vector<int>& group_of_recording);

} // namespace tacet
