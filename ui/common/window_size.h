#pragma once

#include <QScreen>
#include <QWidget>

namespace tacet::ui {

// Gives a window the size that suits it, or as much of that as its screen has room for beside a frame.
inline void resize_within_screen(QWidget& window, QSize size) {
    window.resize(size.boundedTo(window.screen()->availableSize() - QSize(4, 32)));
}

} // namespace tacet::ui
