// The pieces of one file's path as buttons, with which users say what names the class, the person or the
// sensor.
#pragma once

#include "data/infer/path_parts.h"
#include "import/preview.h"

#include <QScrollArea>

#include <array>
#include <string>
#include <vector>

namespace tacet::ui {

class PathPicker : public QScrollArea {
    Q_OBJECT

public:
    enum Role { class_role, person_role, sensor_role, role_count };

    explicit PathPicker(QWidget* parent = nullptr);

    // Hides itself unless there are several files of readings.
    void refresh(const Preview& preview);

signals:
    // `source` is a part of the path as a recipe writes it, or is empty if no part has the role any more.
    void chosen(tacet::ui::PathPicker::Role role, const std::string& source);

private:
    // The paths that a role is read from, and the one of them that is shown.
    struct Paths {
        std::vector<std::string> all;
        std::string example;
        std::vector<PathPiece> pieces;
    };

    QWidget* make_button(std::size_t piece, const QString& device);
    bool has_role(std::size_t piece, Role role) const;
    void toggle(std::size_t piece, Role role);

    Paths files_;
    Paths recordings_; // These differ from the files only where a star stands for the sensor.
    std::array<std::string, role_count> sources_;
};

} // namespace tacet::ui
