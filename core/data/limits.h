// Input past any of these is refused.
#pragma once

#include <cstdint>

namespace tacet::limits {

inline constexpr std::int64_t unpacked_bytes = std::int64_t{2} << 30;
inline constexpr int document_bytes =
    512 << 20; // of a file that is read as a whole, such as a workbook, unpacked
inline constexpr int archive_depth = 3;
inline constexpr int files = 100'000;
inline constexpr int line_bytes = 4 << 20;
inline constexpr int rows = 20'000'000;
inline constexpr int columns = 20'000;
inline constexpr std::int64_t cells = 250'000'000; // rows x columns, and samples x features
inline constexpr int classes = 1'000;
inline constexpr int texts = 100'000;  // different ones in a column, so also groups
inline constexpr int categories = 255; // of a feature
inline constexpr int window_length = 65'535;
inline constexpr int sample_size = 4'000'000; // readings, and features, of one sample

} // namespace tacet::limits
