// Copies cells from one column to another, whose texts have other numbers.
#pragma once

#include "data/read/sheet.h"

#include <cmath>

namespace tacet {

class CellCopier {
public:
    CellCopier(const Column& from, Column& to) : from_(from), to_(to), texts_(from.texts().size(), 0) {
        to.has_dates = to.has_dates || from.has_dates;
        to.declared = from.declared;
        to.unit = from.unit;
    }

    double operator()(int row) {
        const double cell = from_.cells[row];
        if (!std::isnan(cell)) {
            return cell;
        }
        double& known = texts_[Column::text_number(cell)];
        return known = std::isnan(known) ? known : to_.text_cell(from_.text(cell));
    }

private:
    const Column& from_;
    Column& to_;
    std::vector<double> texts_; // Each is 0 until that text has been met.
};

} // namespace tacet
