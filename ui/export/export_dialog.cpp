#include "export/export_dialog.h"

#include "common/theme.h"
#include "common/window_size.h"
#include "export/footprint_table.h"
#include "federated/run.h"
#include "firmware/export/boards.h"
#include "firmware/export/c_text.h"
#include "gating/run.h"
#include "support/text.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <algorithm>

namespace tacet::ui {
namespace {

using firmware::Bundle;
using firmware::Packaging;

template <class Run>
auto bundle_maker(const Run& run) {
    return [copy = std::make_shared<const Run>(run)](const firmware::ExportSettings& settings) {
        return firmware::make_bundle(*copy, settings);
    };
}

QString fidelity_of(const gating::GatingRun& run) {
    return qt(fmt::format("The {}-bit model answers differently from floating point on {:.1f}% of the test "
                          "samples. Its accuracy is {:.1f}%, against {:.1f}%.",
                          run.model.bits, 100 * run.disagreement, 100 * run.accuracy,
                          100 * run.float_accuracy));
}

QString fidelity_of(const federated::FederatedRun& run) {
    return run.disagreement ? qt(fmt::format("The {}-bit model answers differently from one fitted in "
                                             "floating point on {:.1f}% of the {} samples.",
                                             run.model.bits, 100 * *run.disagreement,
                                             run.test_accuracy ? "test" : "training"))
                            : QString();
}

// Calls `examine` with a temporary folder that holds the bundle.
firmware::Report in_scratch_folder(const Bundle& bundle, const auto& examine) {
    const QTemporaryDir folder;
    if (!folder.isValid()) {
        throw JobError("Cannot make a temporary folder: {}.", folder.errorString().toStdString());
    }
    firmware::write_bundle(bundle, folder.path().toStdString());
    return examine(folder.path().toStdString());
}

template <class Widget>
Widget* named(const char* name, const QString& description) {
    auto* widget = new Widget;
    widget->setObjectName(name);
    widget->setAccessibleName(description);
    return widget;
}

} // namespace

ExportDialog::ExportDialog(const gating::GatingRun& run, QWidget* parent)
    : ExportDialog(bundle_maker(run), run.data.name, fidelity_of(run), true, parent) {}

ExportDialog::ExportDialog(const federated::FederatedRun& run, QWidget* parent)
    : ExportDialog(bundle_maker(run), run.data.name, fidelity_of(run), false, parent) {}

ExportDialog::ExportDialog(BundleMaker make, const std::string& name, const QString& fidelity,
                           bool has_boards, QWidget* parent)
    : QDialog(parent), make_(std::move(make)), form_(new QWidget), table_(new FootprintTable),
      header_path_(plain_label()), header_(named<QPlainTextEdit>("header", "The selected program's header")),
      status_(plain_label({}, true)) {
    setWindowTitle("Export firmware");
    form_->setLayout(make_form(has_boards));
    header_->setReadOnly(true);
    header_->setTabChangesFocus(true);
    header_->setLineWrapMode(QPlainTextEdit::NoWrap);
    header_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    status_->setObjectName("status");
    status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QLabel* fidelity_label = plain_label(fidelity, true);
    fidelity_label->setObjectName("fidelity");

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(form_);
    layout->addWidget(fidelity_label);
    layout->addWidget(table_);
    layout->addWidget(header_path_);
    layout->addWidget(header_, 1);
    layout->addWidget(status_);
    layout->addLayout(make_buttons());
    export_->setDefault(true); // only once it is in the dialog
    resize_within_screen(*this, {940, 700});

    connect(table_, &QTableWidget::itemSelectionChanged, this, &ExportDialog::show_header);
    for (JobRunner* runner : {&building_, &writing_}) {
        connect(runner, &JobRunner::failed, this,
                [this](const QString& message) { show_status(message, true); });
        connect(runner, &JobRunner::busy_changed, this, &ExportDialog::update_controls);
    }
    connect(&building_, &JobRunner::progressed, this,
            [this](double fraction) { progress_->setValue(static_cast<int>(100 * fraction)); });
    connect(this, &QDialog::finished, &building_, &JobRunner::cancel);
    set_name(qt(name));
}

void ExportDialog::set_name(const QString& name) {
    name_->setText(qt(firmware::c::model_prefix(name.toStdString())));
    regenerate();
}

QLayout* ExportDialog::make_form(bool has_boards) {
    name_ = named<QLineEdit>("name", "Name");
    name_->setToolTip(
        plain_tooltip("Starts every identifier and file name, so that several models link together."));
    packaging_ = named<QComboBox>("packaging", "Packaging");
    packaging_->addItem("CMake and Arduino", static_cast<int>(Packaging::both));
    packaging_->addItem("Plain C with CMake", static_cast<int>(Packaging::cmake));
    packaging_->addItem("Arduino or PlatformIO library", static_cast<int>(Packaging::arduino));
    board_ = named<QComboBox>("board", "Board");
    board_->addItem("Any board, with generated readings", firmware::generic_board);
    for (const firmware::Board& board : firmware::boards()) {
        board_->addItem(qt(board.title) + (board.simulated ? "" : " (not built)"), qt(board.name));
        board_->setItemData(board_->count() - 1, plain_tooltip(qt(board.testing_sentence())),
                            Qt::ToolTipRole);
    }
    board_->setToolTip(
        plain_tooltip("The Arduino sketch reads this board's sensor, and switches it as the model asks."));
    units_ = named<QLineEdit>("units", "Units");
    units_->setPlaceholderText("As in the data, or such as m/s2, rad/s");
    units_->setToolTip(plain_tooltip("The units of the data's accelerometer and gyroscope, to which the "
                                     "sketch converts the board's readings."));
    target_ = named<QComboBox>("target", "Target");
    for (const firmware::Target& chip : firmware::targets()) {
        target_->addItem(chip.name == "host" ? "This computer" : qt(chip.chip), qt(chip.name));
    }
    // The smallest chip says most about a model, where its compiler is there.
    const QString smallest = firmware::find_target("avr").compiler();
    target_->setCurrentIndex(QStandardPaths::findExecutable(smallest).isEmpty() ? 0
                                                                                : target_->findData("avr"));
    target_->setToolTip(
        plain_tooltip("The chip to measure and verify for. The exported files suit them all."));
    only_ = named<QComboBox>("only", "Programs that run on the target");
    only_->addItem("Devices and centre", "all");
    only_->addItem("Devices", "devices");
    only_->addItem("Centre", "centre");
    folder_ = named<QLineEdit>("folder", "Folder");
    folder_->setPlaceholderText("A new folder, or that of an earlier export");
    auto* browse = new QPushButton("&Browse…");
    browse->setAutoDefault(false);

    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    const auto add = [&](const QString& text, QWidget* editor, int row, int column, int span) {
        auto* label = new QLabel(text);
        label->setBuddy(editor);
        grid->addWidget(label, row, column);
        grid->addWidget(editor, row, column + 1, 1, span);
        return label;
    };
    add("&Name", name_, 0, 0, 1);
    add("&Packaging", packaging_, 0, 2, 2);
    const QList<QWidget*> board_row{add("B&oard", board_, 1, 0, 1), add("&Units", units_, 1, 2, 2), board_,
                                    units_};
    if (!has_boards) {
        std::ranges::for_each(board_row, &QWidget::hide);
    }
    add("&Target", target_, 2, 0, 1);
    add("&Runs on it", only_, 2, 2, 2);
    add("&Folder", folder_, 3, 0, 3);
    grid->addWidget(browse, 3, 4);
    grid->setColumnStretch(1, 4);
    grid->setColumnStretch(3, 3);

    connect(name_, &QLineEdit::textEdited, this, &ExportDialog::regenerate);
    connect(packaging_, &QComboBox::currentIndexChanged, this, &ExportDialog::regenerate);
    connect(board_, &QComboBox::currentIndexChanged, this, &ExportDialog::choose_board);
    connect(units_, &QLineEdit::textEdited, this, &ExportDialog::regenerate);
    for (QComboBox* box : {target_, only_}) {
        connect(box, &QComboBox::currentIndexChanged, this, [this] {
            if (bundle_) {
                show_bundle(bundle_);
            }
        });
    }
    connect(folder_, &QLineEdit::textChanged, this, &ExportDialog::update_controls);
    connect(browse, &QPushButton::clicked, this, &ExportDialog::choose_folder);
    return grid;
}

QLayout* ExportDialog::make_buttons() {
    progress_ = named<QProgressBar>("progress", "Progress");
    progress_->setTextVisible(false);
    progress_->setFixedSize(160, 8);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    verify_ = buttons->addButton("&Verify", QDialogButtonBox::ActionRole);
    verify_->setObjectName("verify");
    verify_->setToolTip(plain_tooltip("Builds the firmware for the target, runs it under emulation, and "
                                      "compares every answer with the desktop's."));
    export_ = buttons->addButton("&Export", QDialogButtonBox::ActionRole);
    export_->setObjectName("export");
    buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);
    verify_->setAutoDefault(false);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(verify_, &QPushButton::clicked, this, &ExportDialog::start_verify);
    connect(export_, &QPushButton::clicked, this, &ExportDialog::start_export);
    auto* row = new QHBoxLayout;
    row->addWidget(progress_);
    row->addWidget(buttons, 1);
    return row;
}

firmware::ExportSettings ExportDialog::export_settings() const {
    const auto packaging = static_cast<Packaging>(packaging_->currentData().toInt());
    return {name_->text().toStdString(), packaging,
            packaging == Packaging::cmake ? firmware::generic_board
                                          : board_->currentData().toString().toStdString(),
            units_->text().toStdString()};
}

firmware::VerifySettings ExportDialog::verify_settings() const {
    return {target_->currentData().toString().toStdString(), only_->currentData().toString().toStdString()};
}

void ExportDialog::choose_board() {
    regenerate();
    if (const firmware::Board* board = firmware::find_board(export_settings().board)) {
        target_->setCurrentIndex(target_->findData(qt(board->target)));
    }
}

void ExportDialog::regenerate() {
    bundle_.reset();
    exported_folder_.clear();
    building_.start([this, make = make_, settings = export_settings()](Job& job) {
        const auto bundle = std::make_shared<const Bundle>(make(settings));
        job.deliver([this, bundle] { show_bundle(bundle); });
    });
    update_controls();
}

// Shows at once what is known without a compiler, and then measures.
void ExportDialog::show_bundle(std::shared_ptr<const Bundle> bundle) {
    bundle_ = std::move(bundle);
    const firmware::VerifySettings settings = verify_settings();
    programs_.clear();
    for (const firmware::Program& program : bundle_->manifest.programs) {
        if (settings.includes(program)) {
            programs_.push_back(firmware::ProgramReport::unbuilt(program));
        }
    }
    table_->show_programs(programs_, firmware::find_target(settings.target));
    show_header();
    if (exported_folder_.isEmpty()) {
        show_status(qt(join(bundle_->warnings, " ")));
    }
    building_.start([this, bundle = bundle_, settings](Job& job) {
        const firmware::Report report = in_scratch_folder(*bundle, [&](const std::string& folder) {
            return firmware::measure(folder, settings, 0, job.progress);
        });
        job.deliver([this, report] {
            show_report(report);
            emit measured();
        });
    });
    update_controls();
}

void ExportDialog::start_export() {
    if (folder_->text().trimmed().isEmpty()) {
        choose_folder();
    }
    QString folder = QDir::fromNativeSeparators(folder_->text().trimmed());
    if (folder.isEmpty()) {
        return;
    }
    folder = QDir(folder.startsWith("~/") ? QDir::home().filePath(folder.mid(2)) : folder).absolutePath();
    writing_.start([this, make = make_, settings = export_settings(), folder](Job& job) {
        const std::vector<std::string> warnings =
            firmware::write_bundle(make(settings), folder.toStdString());
        job.deliver([this, folder, warnings] {
            exported_folder_ = folder;
            show_status("Exported to " + QDir::toNativeSeparators(folder) + ". Start with its README.md. " +
                        qt(join(warnings, " ")));
            emit exported(folder);
        });
    });
}

// The exported files if there are any, and otherwise those that an export would write.
void ExportDialog::start_verify() {
    show_status("Building and running…");
    building_.start(
        [this, bundle = bundle_, folder = exported_folder_, settings = verify_settings()](Job& job) {
            const auto verify = [&](const std::string& path) {
                return firmware::verify(path, settings, 0, job.progress);
            };
            const firmware::Report report =
                folder.isEmpty() ? in_scratch_folder(*bundle, verify) : verify(folder.toStdString());
            job.deliver([this, report] {
                show_report(report);
                emit verified(report.passed());
            });
        });
}

void ExportDialog::choose_folder() {
    const QString chosen = QFileDialog::getExistingDirectory(this, "Export to", folder_->text());
    if (chosen.isEmpty()) {
        return;
    }
    // Among other things, the export gets a folder of its own.
    const QDir folder(chosen);
    const bool suitable = folder.isEmpty() || folder.exists(firmware::Manifest::file_name);
    folder_->setText(QDir::toNativeSeparators(
        suitable ? chosen : folder.filePath(qt(firmware::c::model_prefix(export_settings().name)))));
}

void ExportDialog::show_header() {
    constexpr std::size_t most_characters = 100'000;
    const int row = table_->currentRow();
    if (!bundle_ || row < 0 || row >= std::ssize(programs_)) {
        return;
    }
    const std::string path = firmware::header_path(programs_[row].program);
    const auto file = bundle_->files.find(path);
    if (file == bundle_->files.end()) {
        return;
    }
    const bool cut = file->second.size() > most_characters;
    header_path_->setText(qt(path) + (cut ? " (its beginning)" : ""));
    header_->setPlainText(qt(file->second.substr(0, most_characters)));
}

void ExportDialog::show_report(const firmware::Report& report) {
    if (!report.programs.empty()) {
        programs_ = report.programs;
        table_->show_programs(programs_, *report.target);
    }
    const std::vector<std::string> problems = report.problems();
    if (!problems.empty()) {
        const std::string more =
            problems.size() > 1 ? fmt::format(" Point at the results for {} more.", problems.size() - 1) : "";
        show_status(qt(problems.front() + more), true);
    } else if (report.passed()) {
        const std::vector<std::string> late = report.lateness();
        show_status(qt(firmware::verdict(report) + (late.empty() ? "" : " " + late.front())), !late.empty());
    }
}

void ExportDialog::show_status(const QString& text, bool bad) {
    QPalette colours;
    if (bad) {
        colours.setColor(QPalette::WindowText, Colour{Colour::Family::bad}.in(palette()));
    }
    status_->setPalette(colours);
    status_->setText(text);
}

void ExportDialog::update_controls() {
    form_->setEnabled(!writing_.busy());
    const firmware::ExportSettings settings = export_settings();
    board_->setEnabled(settings.packaging != Packaging::cmake);
    units_->setEnabled(settings.board != firmware::generic_board);
    export_->setEnabled(!writing_.busy() && (bundle_ || building_.busy()));
    verify_->setEnabled(!writing_.busy() && bundle_);
    progress_->setVisible(building_.busy());
}

} // namespace tacet::ui
