#include "import/path_picker.h"

#include "common/theme.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QScrollBar>
#include <QToolButton>

#include <algorithm>

namespace tacet::ui {
namespace {

constexpr std::array path_role_names{"Class", "Person", "Sensor"};

QString piece_text(const std::string& path, const PathPiece& piece) {
    return qt(path).mid(piece.begin, piece.end - piece.begin);
}

} // namespace

PathPicker::PathPicker(QWidget* parent) : QScrollArea(parent) {
    setObjectName("path-parts");
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    // The row is as high as its buttons, and its scroll bar when a long path needs one.
    connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this, [this](int, int most) {
        if (widget() != nullptr) {
            setFixedHeight(widget()->sizeHint().height() +
                           (most > 0 ? horizontalScrollBar()->sizeHint().height() : 0));
        }
    });
}

void PathPicker::refresh(const Preview& preview) {
    files_ = recordings_ = {};
    const FileUse* longest = nullptr; // Its path shows a class of several words whole.
    for (const FileUse& file : preview.files) {
        if (file.intervals) {
            continue;
        }
        files_.all.push_back(file.path);
        recordings_.all.push_back(file.pair.recording.empty() ? file.path : file.pair.recording);
        constexpr std::size_t enough_files = 2000;
        if (std::vector<PathPiece> pieces = files_.all.size() > enough_files
                                                ? std::vector<PathPiece>()
                                                : path_pieces(recordings_.all.back());
            pieces.size() > recordings_.pieces.size()) {
            longest = &file;
            recordings_.example = recordings_.all.back();
            recordings_.pieces = std::move(pieces);
        }
    }
    setVisible(files_.all.size() > 1 && longest != nullptr);
    if (longest == nullptr) {
        return;
    }
    files_.example = longest->path;
    files_.pieces = path_pieces(files_.example);
    const Recipe& recipe = preview.recipe;
    sources_ = {preview.roles ? preview.roles->label : recipe.label,
                preview.roles ? preview.roles->group : recipe.group,
                preview.loaded.sheet ? preview.loaded.sheet->layout->settings.device_from
                                     : recipe.layout.device_from};

    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(plain_label("Click a part of the path\nto say what it names:"));
    layout->addSpacing(8);
    const QString path = qt(recordings_.example);
    int end = recordings_.pieces[0].begin;
    for (std::size_t piece = 0; piece < recordings_.pieces.size(); ++piece) {
        layout->addWidget(plain_label(path.mid(end, recordings_.pieces[piece].begin - end)));
        layout->addWidget(make_button(piece, qt(longest->pair.device)));
        end = recordings_.pieces[piece].end;
    }
    layout->addWidget(plain_label(path.mid(end)));
    layout->addStretch();
    // A button may be showing its menu, so it goes only once that has closed.
    if (QWidget* old = takeWidget()) {
        old->deleteLater();
    }
    setWidget(row);
    setFixedHeight(row->sizeHint().height() +
                   (horizontalScrollBar()->maximum() > 0 ? horizontalScrollBar()->sizeHint().height() : 0));
}

QWidget* PathPicker::make_button(std::size_t piece, const QString& device) {
    QString text = piece_text(recordings_.example, recordings_.pieces[piece]);
    const bool starred = text.contains('*');
    text.replace('*', device);
    auto* button = new QToolButton;
    auto* menu = new QMenu(button);
    QStringList roles;
    for (const Role role : {class_role, person_role, sensor_role}) {
        QAction* action =
            menu->addAction(path_role_names[role], this, [this, piece, role] { toggle(piece, role); });
        action->setCheckable(true);
        action->setChecked(has_role(piece, role));
        action->setEnabled(!starred || role == sensor_role);
        if (action->isChecked()) {
            roles << path_role_names[role];
        }
    }
    button->setObjectName("part " + text);
    button->setAccessibleName("What " + text + " names");
    button->setText(qt(excerpt(text.toStdString())).replace('&', "&&") + '\n' +
                    (roles.empty() ? "–" : roles.join(", ")));
    button->setFont(scaled(font(), 1, !roles.empty()));
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    return button;
}

bool PathPicker::has_role(std::size_t piece, Role role) const {
    const PathPiece& place = recordings_.pieces[piece];
    if (const bool starred = piece_text(recordings_.example, place).contains('*');
        starred || role == sensor_role) {
        return starred && role == sensor_role;
    }
    // A source that is no valid pattern has its own message.
    try {
        return sources_[role] != "@path" && part_covers(sources_[role], recordings_.example, place);
    } catch (const InputError&) {
        return false;
    }
}

void PathPicker::toggle(std::size_t piece, Role role) {
    const std::vector<PathPiece>& pieces = recordings_.pieces;
    const bool had = has_role(piece, role);
    if (role == sensor_role && !had) {
        const auto same =
            std::ranges::find(files_.pieces, piece_text(recordings_.example, pieces[piece]),
                              [&](const PathPiece& other) { return piece_text(files_.example, other); });
        if (same != files_.pieces.end()) {
            emit chosen(role, states_rate(files_.example) && part_covers("@sensor", files_.example, *same)
                                  ? "@sensor"
                                  : source_of_pieces(*same, *same, files_.all));
        }
        return;
    }
    // A role takes a run of neighbouring pieces of one name. A click beside the run extends it, and one on it
    // shortens it.
    const auto run_of = [&](Role owner, bool with_piece) {
        const auto joins = [&](std::size_t other) {
            return other < pieces.size() && pieces[other].level == pieces[piece].level &&
                   has_role(other, owner);
        };
        std::size_t first = piece;
        std::size_t last = piece;
        while (joins(first - 1)) {
            --first;
        }
        while (joins(last + 1)) {
            ++last;
        }
        if (!with_piece && first == last) {
            return std::string();
        }
        return source_of_pieces(pieces[with_piece || first < piece ? first : piece + 1],
                                pieces[with_piece || first == piece ? last : piece - 1], recordings_.all);
    };
    const Role other = role == class_role ? person_role : class_role;
    const std::optional<std::string> rest =
        !had && has_role(piece, other) ? std::optional(run_of(other, false)) : std::nullopt;
    const std::string source = role == sensor_role ? "" : run_of(role, !had);
    if (rest) {
        emit chosen(other, *rest);
    }
    emit chosen(role, source);
}

} // namespace tacet::ui
