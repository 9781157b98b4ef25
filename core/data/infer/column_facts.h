// What a column's values say about it, from which its role is guessed.
#pragma once

#include "data/read/sheet.h"

namespace tacet {

struct ColumnFacts {
    int numbers = 0;
    int texts = 0;   // Words for a missing value are not counted here.
    int missing = 0; // These cells are empty or hold such a word.
    int rises = 0;   // These three count changes from one number to the next.
    int falls = 0;
    int unit_steps = 0;
    int blocks = 0;   // A block is a stretch of rows with one value.
    int distinct = 0; // Counting stops just past limits::classes.
    bool whole = true;

    bool is_text() const { return texts > numbers; }
};

ColumnFacts examine(const Column& column);

// Fewer rows than this show no trend, and no likeness of two columns.
inline constexpr int rows_to_see_a_trend = 20;

// Whether a column runs one way in nearly every row, as no sensor does. It may start again with each file.
bool runs_one_way(const Sheet& sheet, const ColumnFacts& facts);

bool numbers_rows(const Sheet& sheet, int column, const ColumnFacts& facts);

// Whether each value of `one` always goes with the same value of `other`.
bool determines(const Column& one, const Column& other);

// Whether the two columns say the same in other words.
bool one_to_one(const Column& one, const Column& other);

} // namespace tacet
