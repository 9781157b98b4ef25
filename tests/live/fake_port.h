// A serial port with a simulated board at its other end.
#pragma once

#include "support/random.h"

#include <QByteArray>
#include <QString>

#include <fmt/format.h>

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <string>
#include <string_view>
#include <utility>

namespace tacet::testing {

class FakePort {
public:
    FakePort() {
        grantpt(board_);
        unlockpt(board_);
        termios settings{};
        tcgetattr(board_, &settings);
        cfmakeraw(&settings);
        tcsetattr(board_, TCSANOW, &settings);
    }
    FakePort(const FakePort&) = delete;
    FakePort& operator=(const FakePort&) = delete;
    ~FakePort() { unplug(); }

    QString path() const { return ptsname(board_); }
    int handle() const { return board_; }
    void unplug() { close(std::exchange(board_, -1)); }

    // Like a UART, it drops what is not read in time. Returns whether all was sent.
    bool print(std::string_view text) const {
        return ::write(board_, text.data(), text.size()) == std::ssize(text);
    }

private:
    int board_ = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
};

inline constexpr std::array gestures{"idle", "wave", "shake"};

// Six simulated readings in g and degrees a second. A wave repeats after 0.8 s, and a shake after 0.2 s.
inline std::string gesture_row(int gesture, double seconds, Random& random, char separator = ',') {
    const double wave = gesture == 1 ? std::sin(2 * std::numbers::pi * seconds / 0.8) : 0;
    const double shake = gesture == 2 ? std::sin(2 * std::numbers::pi * seconds / 0.2) : 0;
    std::string row;
    for (const double value : {0.6 * wave, 1.5 * shake, 1 + 0.2 * wave}) {
        row += fmt::format("{:.3f}{}", value + 0.02 * random.normal(), separator);
    }
    for (const double value : {40 * shake, 20 * wave, 90 * wave}) {
        row += fmt::format("{:.2f}{}", value + random.normal(), separator);
    }
    row.back() = '\n';
    return row;
}

} // namespace tacet::testing
