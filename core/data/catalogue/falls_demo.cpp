#include "data/catalogue/falls_demo.h"

#include "support/random.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <string>

namespace tacet {

// A fall is a blow with a turn of the hip. Knocks and sitting down hard each have one of the two, and are ten
// times as common, so the gentlest falls cannot be found without some false alarms.
Sheet falls_demo(const Progress& /*progress*/) {
    constexpr int subjects = 9;
    constexpr int seconds = 3000;
    using Readings = std::array<double, 4>; // The unit is the deviation of the noise.
    constexpr Readings fall{3.4, 2.2, 3.2, 3.6};
    constexpr std::array<Readings, 2> lookalikes{{{3.8, 2.2, 1.6, 0.6}, {1.4, 1.0, 2.4, 2.8}}};
    Random random(8);
    // Whole numbers alone give the same rows on every machine.
    const auto hundredths_of_noise = [&random] {
        std::int64_t sum = -198;
        for (int term = 0; term < 4; ++term) {
            sum += static_cast<std::int64_t>(random.below(100));
        }
        const std::int64_t whole = sum * 173 / 100;
        return static_cast<double>(whole);
    };
    Sheet sheet;
    sheet.name_columns(
        {"subject", "seconds", "activity", "wrist_impact", "wrist_turn", "hip_impact", "hip_turn"});
    const auto add_text = [&sheet](int column, const std::string& text) {
        sheet.columns[column].cells.push_back(sheet.columns[column].text_cell(text));
    };
    for (int subject = 1; subject <= subjects; ++subject) {
        Readings shape{};
        double strength = 0;
        bool falls = false;
        for (int second = 0, next = 10, end = 0; second < seconds; ++second) {
            if (second == next) {
                falls = random.below(11) == 0;
                shape = falls ? fall : lookalikes[random.below(lookalikes.size())];
                strength = 65 + static_cast<double>(random.below(70));
                end = second + 2;
                next = end + 8 + static_cast<int>(random.below(17));
            }
            add_text(0, fmt::format("subject {}", subject));
            sheet.columns[1].cells.push_back(second);
            add_text(2, falls && second < end ? "fall" : "normal");
            for (std::size_t channel = 0; channel < shape.size(); ++channel) {
                const double signal = second < end ? std::round(strength * shape[channel]) : 0;
                sheet.columns[3 + channel].cells.push_back((400 + signal + hundredths_of_noise()) / 100);
            }
        }
    }
    return sheet;
}

} // namespace tacet
