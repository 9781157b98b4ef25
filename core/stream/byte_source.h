// Bytes that arrive over time: from a serial port, a pipe or standard input.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tacet::stream {

inline constexpr int usual_baud = 115'200;

// Seconds on a clock that never goes back.
double steady_seconds();

struct Arrival {
    std::string bytes;
    double seconds = 0; // The last of the bytes came at this steady_seconds().
};

class ByteSource {
public:
    virtual ~ByteSource() = default;

    // Gives what has come since the last call, which may be no bytes, and nothing after the end. It never
    // waits.
    virtual std::optional<Arrival> take() = 0;

    // After the end, this is its cause. It is empty if the input simply ended.
    virtual std::string error() const { return {}; }
};

struct PortInfo {
    std::string path;
    std::string description;
};

// The serial ports of this computer, those on USB first.
std::vector<PortInfo> serial_ports();

bool is_serial_port(const std::string& path);
bool is_pipe(const std::string& path); // Standard input, "-", counts as one.

// Opens a serial port or a pipe. `baud` applies only to the former. Throws InputError.
std::unique_ptr<ByteSource> open_bytes(const std::string& path, int baud);

// Whether so many lines or bytes without a row point to a wrong baud rate.
inline bool looks_like_noise(std::int64_t bad_lines, std::size_t bytes) {
    return bad_lines > 50 || bytes > 1 << 16;
}

// Waits for bytes on standard input, and gives none at its end. Throws InputError.
std::string read_standard_input();

} // namespace tacet::stream
