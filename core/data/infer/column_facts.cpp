#include "data/infer/column_facts.h"

#include "data/limits.h"
#include "data/read/cells.h"

#include <array>
#include <unordered_map>
#include <unordered_set>

namespace tacet {

ColumnFacts examine(const Column& column) {
    ColumnFacts facts;
    std::vector<bool> missing;
    for (const std::string& text : column.texts()) {
        missing.push_back(means_missing(text));
    }
    std::unordered_set<std::uint64_t> seen;
    std::array<std::uint64_t, 256> recent; // This cache spares most look-ups in `seen`.
    recent.fill(std::bit_cast<std::uint64_t>(Column::empty));
    double previous = Column::empty;
    auto block = std::bit_cast<std::uint64_t>(Column::empty);
    for (const double cell : column.cells) {
        const auto bits = std::bit_cast<std::uint64_t>(cell);
        facts.blocks += !Column::is_empty(cell) && std::exchange(block, bits) != bits ? 1 : 0;
        if (seen.size() <= limits::classes && !Column::is_empty(cell) &&
            std::exchange(recent[bits * 0x9E3779B97F4A7C15U >> 56U], bits) != bits) {
            seen.insert(bits);
        }
        if (std::isnan(cell)) {
            ++(missing[Column::text_number(cell)] ? facts.missing : facts.texts);
            continue;
        }
        ++facts.numbers;
        facts.rises += cell > previous ? 1 : 0;
        facts.falls += cell < previous ? 1 : 0;
        facts.unit_steps += std::abs(cell - previous) == 1 ? 1 : 0;
        facts.whole = facts.whole && cell == std::floor(cell);
        previous = cell;
    }
    facts.distinct = static_cast<int>(seen.size());
    return facts;
}

bool runs_one_way(const Sheet& sheet, const ColumnFacts& facts) {
    const auto files = std::ssize(sheet.files);
    return facts.numbers >= rows_to_see_a_trend && facts.distinct >= rows_to_see_a_trend &&
           !facts.is_text() &&
           std::max(facts.rises, facts.falls) >= 0.97 * static_cast<double>(facts.numbers - files) &&
           facts.numbers > 2 * files;
}

bool numbers_rows(const Sheet& sheet, int column, const ColumnFacts& facts) {
    // This is the unnamed index that pandas and R write, even after shuffling.
    if (column == 0 && sheet.named && sheet.columns[0].name == "column1" && facts.whole &&
        facts.distinct >= std::min(sheet.rows(), limits::classes)) {
        return true;
    }
    return facts.whole && (runs_one_way(sheet, facts)
                               ? facts.unit_steps >= 0.8 * facts.numbers
                               : facts.numbers > 4 && facts.numbers == sheet.rows() &&
                                     facts.rises == facts.numbers - 1 && facts.unit_steps == facts.rises);
}

bool determines(const Column& one, const Column& other) {
    std::unordered_map<std::uint64_t, std::uint64_t> pairs;
    for (std::size_t row = 0; row < one.cells.size(); ++row) {
        const auto key = std::bit_cast<std::uint64_t>(one.cells[row]);
        const auto value = std::bit_cast<std::uint64_t>(other.cells[row]);
        if (!Column::is_empty(one.cells[row]) && !Column::is_empty(other.cells[row]) &&
            pairs.try_emplace(key, value).first->second != value) {
            return false;
        }
    }
    return true;
}

bool one_to_one(const Column& one, const Column& other) {
    return determines(one, other) && determines(other, one); // NOLINT(readability-suspicious-call-argument)
}

} // namespace tacet
