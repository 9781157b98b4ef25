// A run as one HTML file that needs nothing else: a lab hand-in, or the notes for a methods section.
#pragma once

#include "charts/scene.h"

namespace tacet::ui {

// It names no folder or person, and holds no rows of the data. It draws, so it needs a QApplication.
QByteArray html_report(const Scene& scene);

bool is_report(const QByteArray& content);

} // namespace tacet::ui
