#include "live/record_dialog.h"

#include "common/window_size.h"
#include "live/board_bar.h"
#include "live/class_list.h"
#include "live/signal_view.h"
#include "stream/logger_sketch.h"
#include "stream/recorder.h"
#include "support/text.h"

#include <QBoxLayout>
#include <QDir>
#include <QFileDialog>
#include <QFormLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>
#include <QShortcut>
#include <QSpinBox>
#include <QStandardPaths>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tacet::ui {
namespace {

constexpr const char* simulated_takes_demo = "demo:board";

QString usual_take_folder(bool simulated) {
    const QDir documents(QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation));
    return simulated ? documents.filePath("simulated-takes")
                     : QSettings().value("live/folder", documents.filePath("takes")).toString();
}

QSpinBox* seconds_box(const char* name, int seconds, int most, const QString& for_zero) {
    auto* box = new QSpinBox;
    box->setObjectName(name);
    box->setRange(0, most);
    box->setValue(seconds);
    box->setSuffix(" s");
    box->setSpecialValueText(for_zero);
    return box;
}

} // namespace

RecordDialog::RecordDialog(QWidget* parent)
    : QDialog(parent), boards_(new BoardBar), view_(new SignalView),
      classes_(new ClassList({"Takes", "Length"})), folder_name_(new QLineEdit(usual_take_folder(false))),
      browse_(new QPushButton("Choose…")), person_(new QLineEdit("p1")), columns_(new QLineEdit),
      length_(seconds_box("length", 10, 86'400, "Until stopped")),
      countdown_(seconds_box("countdown", 3, 600, "None")), record_(new QPushButton),
      discard_(new QPushButton("Discard last take")), sketch_(new QPushButton("Save a logger sketch…")),
      train_(new QPushButton("Train on these takes")), outcome_(plain_label({}, true)),
      advice_(plain_label({}, true)) {
    setObjectName("record_dialog");
    setWindowTitle("Record from a board");
    boards_->set_simulation(
        [](const Progress& progress) {
            return std::make_shared<const stream::Playback>(read_table({simulated_takes_demo}, progress));
        },
        false);
    lay_out();
    connect_parts();
    open_folder();
}

RecordDialog::~RecordDialog() {
    attempt([this] { end_take(); });
}

void RecordDialog::lay_out() {
    for (const auto& [widget, name] :
         std::initializer_list<std::pair<QWidget*, const char*>>{{view_, "signals"},
                                                                 {folder_name_, "folder"},
                                                                 {person_, "person"},
                                                                 {columns_, "columns"},
                                                                 {record_, "record"},
                                                                 {discard_, "discard"},
                                                                 {sketch_, "sketch"},
                                                                 {train_, "train"},
                                                                 {outcome_, "outcome"},
                                                                 {advice_, "advice"}}) {
        widget->setObjectName(name);
    }
    folder_name_->setAccessibleName("Folder");
    view_->set_axis_label("Time (s)");
    view_->set_placeholder("Connect a board that prints a line of numbers for each row.\nWith no board at "
                           "hand, choose the simulated one.");
    columns_->setPlaceholderText("Name them, as in ax,ay,az");
    person_->setToolTip(plain_tooltip(
        "Who is being recorded. With several people, the test uses some whom the model never saw."));
    sketch_->setToolTip(plain_tooltip("An Arduino sketch that prints the motion sensors of common boards."));
    record_->setToolTip(plain_tooltip(
        "Space records the selected class, the keys 1 to 9 their own, and Space or Esc stops."));
    advice_->setMinimumHeight(2 * fontMetrics().lineSpacing());
    advice_->setAlignment(Qt::AlignTop);
    auto* close = new QPushButton("Close");
    for (QPushButton* button : {browse_, record_, discard_, sketch_, train_, close}) {
        button->setAutoDefault(false);
    }
    connect(close, &QPushButton::clicked, this, &QDialog::reject);

    auto* place = new QHBoxLayout;
    place->addWidget(folder_name_, 1);
    place->addWidget(browse_);
    form_ = new QFormLayout;
    form_->addRow("Folder", place);
    form_->addRow("Person", person_);
    form_->addRow("Columns", columns_);
    form_->addRow("Countdown", countdown_);
    form_->addRow("Take", length_);
    auto* takes = new QHBoxLayout;
    takes->addWidget(record_, 1);
    takes->addWidget(discard_);
    auto* side = new QVBoxLayout;
    side->addLayout(form_);
    side->addWidget(classes_, 1);
    side->addLayout(takes);
    auto* main = new QVBoxLayout;
    main->addWidget(boards_);
    main->addWidget(view_, 1);
    auto* middle = new QHBoxLayout;
    middle->setSpacing(12);
    middle->addLayout(main, 2);
    middle->addLayout(side, 1);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(sketch_);
    buttons->addStretch();
    buttons->addWidget(close);
    buttons->addWidget(train_);
    auto* column = new QVBoxLayout(this);
    column->addLayout(middle, 1);
    column->addWidget(outcome_);
    column->addWidget(advice_);
    column->addLayout(buttons);
    resize_within_screen(*this, {1000, 620});
}

void RecordDialog::connect_parts() {
    const auto record_or_stop = [this] { attempt([this] { taking() ? end_take() : start_countdown(); }); };
    connect(record_, &QPushButton::clicked, this, record_or_stop);
    auto* space = new QShortcut(Qt::Key_Space, classes_, record_or_stop, Qt::WidgetWithChildrenShortcut);
    space->setAutoRepeat(false);
    connect(classes_, &ClassList::key_pressed, this, [this] {
        attempt([this] {
            end_take();
            start_countdown();
        });
    });
    connect(classes_, &ClassList::current_changed, this, &RecordDialog::perform);
    connect(classes_, &ClassList::refused, outcome_, &QLabel::setText);
    connect(discard_, &QPushButton::clicked, this, [this] { attempt([this] { discard_take(); }); });
    connect(sketch_, &QPushButton::clicked, this, [this] { attempt([this] { write_sketch(); }); });
    connect(train_, &QPushButton::clicked, this, &QDialog::accept);
    connect(browse_, &QPushButton::clicked, this, [this] {
        if (const QString chosen =
                QFileDialog::getExistingDirectory(this, "Folder of takes", folder_name_->text());
            !chosen.isEmpty()) {
            folder_name_->setText(chosen);
            open_folder();
        }
    });
    connect(folder_name_, &QLineEdit::editingFinished, this, &RecordDialog::open_folder);
    connect(columns_, &QLineEdit::editingFinished, this, &RecordDialog::name_columns);
    for (QLineEdit* field : {folder_name_, person_, columns_}) {
        connect(field, &QLineEdit::returnPressed, classes_, qOverload<>(&QWidget::setFocus));
    }
    connect(&reader_, &JobRunner::failed, outcome_, &QLabel::setText);
    connect(boards_, &BoardBar::connected, this, &RecordDialog::follow_boards);
    connect(boards_, &BoardBar::disconnecting, this, [this] { attempt([this] { end_take(); }); });
    connect(boards_, &BoardBar::arrived, this, [this](std::size_t board, const stream::Batch& batch) {
        if (recorder_) {
            attempt([&] { recorder_->add(board, batch); });
        }
    });
    connect(boards_, &BoardBar::polled, this, [this] {
        attempt([this] { advance(); });
        show_signals();
    });
}

void RecordDialog::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        attempt([this] { end_take(); });
        outcome_->setText(error.what());
    }
    enable_parts();
}

void RecordDialog::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && taking()) {
        attempt([this] { end_take(); });
    } else {
        QDialog::keyPressEvent(event);
    }
}

void RecordDialog::done(int result) {
    source_ = {};
    attempt([this] {
        end_take();
        if (folder_) {
            source_ = {folder_->path(), folder_->saved_recipe()};
        }
    });
    if (result != Accepted || !source_.path.empty()) {
        boards_->disconnect_boards();
        QDialog::done(result);
    }
}

void RecordDialog::open_folder() {
    const std::string path =
        folder_name_->text().isEmpty() ? "" : QDir(folder_name_->text()).absolutePath().toStdString();
    if (taking() || (folder_ && folder_->path() == path)) {
        return;
    }
    folder_ = nullptr;
    own_takes_.clear();
    outcome_->clear();
    show_takes();
    reader_.start([this, path](Job& job) {
        job.deliver([this, folder = std::make_shared<stream::TakeFolder>(path, job.progress)] {
            folder_ = folder;
            name_columns();
            show_takes();
        });
    });
}

void RecordDialog::follow_boards() {
    const stream::Playback* playback = boards_->playback();
    if (folder_name_->text() == usual_take_folder(playback == nullptr)) { // Simulated takes stay apart.
        folder_name_->setText(usual_take_folder(playback != nullptr));
        classes_->clear();
        open_folder();
    }
    if (playback != nullptr) {
        classes_->clear();
        for (const std::string& name : playback->classes) {
            classes_->add(name);
        }
    }
    name_columns();
    show_takes();
    perform();
    classes_->setFocus();
}

void RecordDialog::name_columns() {
    const std::vector<std::string> typed = split_list(columns_->text().remove(' ').toStdString());
    for (std::size_t index = 0; index < boards_->boards().size() && !taking(); ++index) {
        boards_->boards()[index]->given_names =
            columns_->text().isEmpty() && folder_ ? folder_->column_names(index) : typed;
    }
}

// The simulated board does what the selected class says, as a person would.
void RecordDialog::perform() {
    if (boards_->playback() != nullptr && !taking() && classes_->current() >= 0) {
        dynamic_cast<stream::SimulatedBoard&>(boards_->boards()[0]->source())
            .perform(classes_->names()[classes_->current()]);
    }
}

void RecordDialog::write_sketch() {
    if (const QString chosen =
            QFileDialog::getExistingDirectory(this, "Folder for the sketch", QDir::homePath());
        !chosen.isEmpty()) {
        outcome_->setText(qt(fmt::format("Wrote {}. Choose your board at its top, and upload it.",
                                         stream::write_logger_sketch(chosen.toStdString()))));
    }
}

void RecordDialog::start_countdown() {
    if (!record_->isEnabled()) {
        return;
    }
    take_class_ = classes_->current();
    const std::string& label = classes_->names().at(take_class_);
    if (const stream::Playback* playback = boards_->playback();
        playback != nullptr && std::ranges::count(playback->classes, label) == 0) {
        throw InputError("The simulated board can play only {}.", listed(playback->classes, 12));
    }
    for (const auto& board : boards_->boards()) {
        if (!board->sends_names() && !columns_->text().isEmpty() &&
            board->given_names.size() != board->columns().size()) {
            throw InputError("Columns has {}, but {} sends {}.",
                             counted(std::ssize(board->given_names), "name"), board->port(),
                             counted(std::ssize(board->columns()), "value"));
        }
    }
    stream::check_take_name(person_->text().trimmed().toStdString(), "person");
    perform();
    outcome_->clear();
    classes_->setFocus();
    take_due_ = stream::steady_seconds() + countdown_->value();
    advance();
}

void RecordDialog::advance() {
    if (take_due_ && stream::steady_seconds() >= *take_due_) {
        take_due_.reset();
        recorder_ = std::make_unique<stream::Recorder>(
            *folder_, boards_->boards(),
            stream::TakeRequest{classes_->names()[take_class_], person_->text().trimmed().toStdString(),
                                length_->value() > 0 ? std::optional<double>(length_->value())
                                                     : std::nullopt});
    }
    if (recorder_ && recorder_->complete()) {
        end_take();
    }
}

void RecordDialog::end_take() {
    take_due_.reset();
    if (const std::unique_ptr<stream::Recorder> recorder = std::move(recorder_)) {
        const std::vector<std::string> files = recorder->finish();
        if (files.empty()) {
            outcome_->setText("A board gave no rows, so there is no take.");
        } else {
            own_takes_.push_back(files[0]);
            outcome_->setText(qt(fmt::format("Saved {} with {}: {}", counted(recorder->rows(), "row"),
                                             counted(recorder->dropped_lines(), "dropped line"), files[0])));
        }
        if (boards_->playback() == nullptr) {
            QSettings().setValue("live/folder", folder_name_->text());
        }
        show_takes();
    }
    perform();
}

void RecordDialog::discard_take() {
    folder_->discard(own_takes_.back());
    outcome_->setText(qt(fmt::format("Renamed {} so that it ends in .discarded.", own_takes_.back())));
    own_takes_.pop_back();
    show_takes();
}

void RecordDialog::show_takes() {
    std::map<std::string, stream::ClassTotal> totals;
    if (folder_) {
        totals = folder_->totals();
    }
    if (classes_->names().empty()) {
        classes_->add("idle");
    }
    for (const auto& [label, total] : totals) {
        classes_->add(label);
    }
    for (int place = 0; place < std::ssize(classes_->names()); ++place) {
        const stream::ClassTotal total = totals[classes_->names()[place]];
        const std::optional<double> seconds = total.takes == 0 ? 0 : folder_->seconds(total.rows);
        classes_->set_details(place,
                              {QString::number(total.takes),
                               qt(seconds ? fmt::format("{:.0f} s", *seconds) : counted(total.rows, "row"))});
    }
    std::string advice = folder_ ? folder_->advice() : "";
    if (folder_ && !folder_->takes().empty()) {
        const stream::WindowAdvice window = folder_->window();
        advice += fmt::format("{}Suggested window: {} rows. {}", advice.empty() ? "" : "\n", window.rows,
                              window.reason);
    }
    advice_->setText(qt(advice));
    enable_parts();
}

void RecordDialog::show_signals() {
    view_->set_signals(boards_->recent_signals());
    view_->set_span(-boards_->shown_seconds(), 0);
    const QString label = taking() ? qt(classes_->names()[take_class_]) : "";
    SignalView::Band take{"Take", {}, true};
    if (recorder_) {
        take.marks.push_back({-recorder_->seconds(), 0, Colour::category(take_class_), label});
    }
    view_->set_bands(boards_->boards().empty() ? std::vector<SignalView::Band>() : std::vector{take});
    view_->set_banner(
        take_due_
            ? QString("Get ready for %2: %1").arg(std::ceil(*take_due_ - stream::steady_seconds())).arg(label)
        : recorder_ ? QString("Recording %2: %1 s").arg(std::floor(recorder_->seconds())).arg(label)
                    : QString());
}

void RecordDialog::enable_parts() {
    const auto& boards = boards_->boards();
    const bool flowing = !boards.empty() && std::ranges::all_of(boards, [](const auto& board) {
        return board->rows() > 0 && !board->ended() && !board->sends_messages();
    });
    record_->setText(taking() ? "Stop" : "Record");
    record_->setEnabled(taking() || (flowing && folder_));
    discard_->setEnabled(!taking() && !own_takes_.empty());
    train_->setEnabled(!taking() && folder_ &&
                       std::ranges::any_of(folder_->takes(), [&](const stream::Take& take) {
                           return take.label != folder_->takes()[0].label;
                       }));
    for (QWidget* field : std::initializer_list<QWidget*>{folder_name_, browse_, person_, columns_, length_,
                                                          countdown_, sketch_}) {
        field->setEnabled(!taking());
    }
    const bool unnamed = flowing && !std::ranges::all_of(boards, &stream::Board::sends_names);
    if (unnamed != form_->isRowVisible(columns_)) {
        form_->setRowVisible(columns_, unnamed);
    }
}

} // namespace tacet::ui
