// An .xlsx workbook is a zip of XML files. Its worksheets become delimited text, and are then read like any
// other.
#pragma once

#include <QByteArray>

#include <map>
#include <string>
#include <vector>

namespace tacet {

struct Worksheet {
    std::string name;
    std::string text; // It has a line for each row, and tabs between the cells. Dates are written out.
};

// Whether a file of this path within a workbook is needed to read it.
bool is_workbook_part(const std::string& path);

// Gives the worksheets that are neither hidden nor empty. `parts` are by their paths. Throws InputError.
std::vector<Worksheet> read_workbook(const std::string& path, const std::map<std::string, QByteArray>& parts);

} // namespace tacet
