// Runs side by side: their figures, and a column for each setting in which they differ. A column has one
// unit.
#pragma once

#include "experiment/experiment.h"

namespace tacet {

struct RunTable {
    struct Cell {
        std::string text;
        std::optional<double> number;    // It sorts in place of the text, and is what a CSV file holds.
        std::optional<double> deviation; // Over the run's trials, whose mean the number then is.
    };

    struct Column {
        std::string title;
        std::vector<Cell> cells; // There is one for each run, which is blank where the column does not apply.
        bool is_setting = false;
    };

    std::vector<Column> columns;     // The first holds the runs' names.
    std::vector<std::string> titles; // These are all the columns that can be chosen, which the names' is not.

    // `chosen` shows or hides columns by their titles. The others show if they hold figures, or settings that
    // differ.
    explicit RunTable(const std::vector<Run>& runs, const std::map<std::string, bool>& chosen = {});

    std::string csv() const;
    std::string latex() const; // A tabular environment that needs no package.
};

// The setting's value, with what Tacet took for it if it was left open: "auto (64)".
std::string setting_text(const Setting& field, const QJsonObject& found);

} // namespace tacet
