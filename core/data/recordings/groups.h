// The group of each row: the person, machine or session that it comes from.
#pragma once

#include "data/recordings/table.h"

namespace tacet {

// Rows that name no group form one of their own.
Codes read_groups(const Table& table, const Codes& labels, Warnings& warnings);

// Says for each group whether it lies in a folder for testing. It is empty unless those are to be held out.
std::vector<bool> test_folder_groups(const Table& table);

// Fills in `table.samples.families`. Groups that share most of a recording become one family.
void unite_families(Table& table, const std::vector<int>& group_of_recording, int groups);

} // namespace tacet
