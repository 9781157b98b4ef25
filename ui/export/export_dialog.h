#pragma once

#include "common/job_runner.h"
#include "firmware/export/export.h"
#include "firmware/verify/verify.h"

#include <QDialog>

#include <memory>

class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace tacet::ui {

class FootprintTable;

// Shows a model's headers and what they take on a chip, writes them to a folder, and verifies them.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    // The run is copied, so training may go on behind the dialog.
    explicit ExportDialog(const gating::GatingRun& run, QWidget* parent = nullptr);
    explicit ExportDialog(const federated::FederatedRun& run, QWidget* parent = nullptr);

    // Of the model's files and identifiers; at first, that of its data.
    void set_name(const QString& name);

signals:
    void measured();
    void exported(const QString& folder);
    void verified(bool passed);

private:
    using BundleMaker = std::function<firmware::Bundle(const firmware::ExportSettings&)>;

    ExportDialog(BundleMaker make, const std::string& name, const QString& fidelity, bool has_boards,
                 QWidget* parent);

    QLayout* make_form(bool has_boards);
    QLayout* make_buttons();
    firmware::ExportSettings export_settings() const;
    firmware::VerifySettings verify_settings() const;

    void choose_board();
    void regenerate();
    void start_export();
    void start_verify();
    void choose_folder();

    void show_bundle(std::shared_ptr<const firmware::Bundle> bundle);
    void show_header();
    void show_report(const firmware::Report& report);
    void show_status(const QString& text, bool bad = false);
    void update_controls();

    BundleMaker make_;
    std::shared_ptr<const firmware::Bundle> bundle_; // null while it is being made, or if it cannot be
    QString exported_folder_;                        // that holds bundle_, if any does

    std::vector<firmware::ProgramReport> programs_; // the rows of the table

    QLineEdit* name_ = nullptr;
    QComboBox* packaging_ = nullptr;
    QComboBox* board_ = nullptr;
    QLineEdit* units_ = nullptr;
    QComboBox* target_ = nullptr;
    QComboBox* only_ = nullptr;
    QLineEdit* folder_ = nullptr;
    QWidget* form_ = nullptr;
    FootprintTable* table_ = nullptr;
    QLabel* header_path_ = nullptr;
    QPlainTextEdit* header_ = nullptr;
    QLabel* status_ = nullptr;
    QProgressBar* progress_ = nullptr;
    QPushButton* verify_ = nullptr;
    QPushButton* export_ = nullptr;

    JobRunner building_; // measuring or verifying
    JobRunner writing_;  // apart, so that nothing cancels an export
};

} // namespace tacet::ui
